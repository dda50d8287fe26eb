// AArch64 instructions in a text stream. Each stands in for a function in instruction.h.
#pragma once

#include "target/aarch64/instruction.h"

// The immediate comes from `value` if that has a symbol.
void a64_print_line(Stream *stream, uint32_t word, A64Modifier modifier, ObjValue value);
void a64_print_branch(Stream *stream, uint32_t word, Stretch branch);
void a64_print_address_load(Stream *stream, unsigned reg, ObjSymbol symbol);
