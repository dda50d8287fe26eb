// The history of a unit's macros, encoded as .debug_macro.
#pragma once

#include "dwarf/info.h"

// DWARF 5, table 7.28.
typedef enum {
    MACRO_STEP_END,        // of the history
    MACRO_STEP_DEFINE,     // a line and "NAME BODY" or "NAME(PARAMETERS) BODY"
    MACRO_STEP_UNDEFINE,   // a line and "NAME"
    MACRO_STEP_ENTER_FILE, // the line of the inclusion, and the number of the file that it reads
    MACRO_STEP_LEAVE_FILE,
} MacroStep;

// Returns the section, to which steps are added until MACRO_STEP_END.
ObjSection *dwarf_begin_macros(Object *object, unsigned version);
void dwarf_macro_step(ObjSection *section, MacroStep step, DwarfPlace place, Str text);
