// The predefined macros, which are those of gcc 12 for all that Kiln offers.
#pragma once

#include "base/buffer.h"
#include "machine/machine.h"

typedef struct {
    bool is_assembly;
    bool only_standard; // -undef
    bool is_small_pic;
} MacroChoices;

// Appends a line for each macro, as it would follow the word #define.
void list_predefined_macros(const Dialect *dialect, MacroChoices choices, Buffer *lines);
