// Printing instructions to a text stream, in AT&T syntax.
#pragma once

#include "target/x86_64/table.h"

void x86_print(Stream *stream, const X86Instruction *instruction);
void x86_print_branch(Stream *stream, const X86Row *row, ObjSymbol target);
void x86_print_load_address(Stream *stream, X86Register destination, ObjSymbol symbol);
