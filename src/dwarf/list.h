// Lists of ranges and of locations (2.17.3 and 2.6.2), in the sections that hold them.
#pragma once

#include "dwarf/info.h"

// Writes the spans' ranges, with their homes or without, and returns where the list begins.
ObjValue dwarf_write_list(Object *object, unsigned version, const DwarfSpans *spans,
                          bool has_homes);
// Appends an expression for a span's value, after its size.
void dwarf_write_value(Object *object, ObjSection *section, const DwarfSpan *span);
