// Inline assembly for AArch64.
#pragma once

#include "codegen/asm/asm.h"
#include "target/aarch64/quick.h"

extern const AsmSyntax a64_asm_syntax;
