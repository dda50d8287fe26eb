// Inline assembly for x86-64.
#pragma once

#include "codegen/asm/asm.h"
#include "target/x86_64/quick.h"

extern const AsmSyntax x86_asm_syntax;

X86Operand x86_asm_operand(AsmPlace place);
