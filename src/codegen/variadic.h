// Variable arguments in SSA form.
#pragma once

#include "codegen/convention.h"
#include "ir/ssa.h"

// Makes plain instructions of every IR_VA_START and the common IR_VA_ARGs of a tidy function.
// Returns whether there were any. Calls ssa_reserve.
bool variadic_expand(Ssa *ssa, const Convention *convention);
