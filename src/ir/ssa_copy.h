// What building SSA form shares with copying it.
#pragma once

#include "ir/ssa.h"

// Copies the facts, parameters, slots and scopes of a function into an empty one.
void ssa_copy_heading(Ssa *ssa, const IrFunction *from);
// Copies an instruction that is no phi, with its lists. Its operands are still those of `from`, and
// its slots are `first_slot` further on. A fixed one becomes the one value that there is for it.
IrValue ssa_copy_instruction(Ssa *ssa, const IrFunction *from, IrValue value, IrSlot first_slot);
