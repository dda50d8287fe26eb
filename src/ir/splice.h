// Adding instructions in the midst of a finished function. The list is built again: the caller
// copies each old instruction in turn, and uses the builder in between.
//
// New code may stand only next to an effect, since the notes on old values assume that there is
// none elsewhere. It uses no old value.
#pragma once

#include "ir/builder.h"

typedef struct {
    IrFunction *function;
    const IrInstruction *old;
    uint32_t old_count;
    IrValue *new_values; // for each old one that has been copied, and at the end for `old_count`
} IrSplice;

// Leaves the function with instruction 0 alone.
IrSplice ir_begin_splice(IrFunction *function, Arena *scratch);
// Appends the old instruction `value`, and returns the copy, which is good until the next is added.
IrInstruction *ir_splice_copy(const IrSplice *splice, IrValue value);
// Comes when all have been copied.
void ir_end_splice(const IrSplice *splice);
