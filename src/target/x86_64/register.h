// The names of the registers.
#pragma once

#include "target/x86_64/table.h"

enum { LONGEST_REGISTER_NAME = 5 };

// A register as it is named, which gives it a width.
typedef struct {
    uint8_t reg;
    uint8_t class; // CLASS_NONE if there is no such register
    uint8_t bytes; // of a general or vector register, or of %rip
} NamedRegister;

// `name` has no '%', and may be in either case. It does not read "st(1)" and the like.
NamedRegister x86_find_register(Str name);
void x86_append_register(Buffer *text, X86Register reg, unsigned bytes);
