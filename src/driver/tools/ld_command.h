// GNU ld's command line.
#pragma once

#include "link/link.h"
#include "link/memory_input.h"

// An operand whose pointer is the `name` of one of `inputs` is taken from memory. The result has no
// inputs if the arguments only ask for information, which is printed, or refused if `is_embedded`.
LinkOptions ld_read_command(Arena *arena, StringList arguments, const MemoryInput *inputs,
                            size_t count, bool is_embedded);
