// Copies that share no memory with their originals, except shapes and the names of intrinsics.
#pragma once

#include "ir/ir.h"

IrAsm ir_keep_asm(Arena *arena, IrAsm statement);
// For a function as the builder has made it.
IrFunction *ir_keep(const IrFunction *function, Arena *arena);
