// The operations that only inform or question the optimiser. Its passes do away with them.
#pragma once

#include "ir/ir.h"

// The number of an IR_OBJECT_SIZE. The first two bits are those of __builtin_object_size.
enum { IR_SIZE_OF_MEMBER = 1, IR_SIZE_AT_LEAST = 2, IR_SIZE_MAY_VARY = 4 };
// The number of an IR_PREFETCH is a locality from 0 to 3, and this bit.
enum { IR_PREFETCH_TO_WRITE = 4, IR_PREFETCH_KINDS = 8 };

// The answer for an object that cannot be seen.
static inline int64_t ir_unknown_size(unsigned mode) {
    return mode & IR_SIZE_AT_LEAST ? 0 : -1;
}

// Builds one of them. Each field is as operation.def says. The second operand of an IR_EXPECT or
// an IR_MEMBER is a constant that has no other use.
IrValue ir_hint(IrFunction *function, IrOperation operation, IrType type, uint32_t a, uint32_t b,
                uint32_t c);
// Does away with them in a function that will not be optimised after all. Questions get the answers
// that are plain to see, and the branches that those decide are folded.
void ir_settle_hints(IrFunction *function);
