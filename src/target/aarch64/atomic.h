// The instructions for atomic operations, whichever generator has chosen their registers.
#pragma once

#include "ir/ir.h"
#include "target/aarch64/instruction.h"

// An operation from IR_ATOMIC_EXCHANGE to IR_COMPARE_EXCHANGE. The result's register is none of the
// others.
typedef struct {
    IrOperation operation;
    IrOrder order;
    unsigned size;
    unsigned result, address, operand;
    unsigned desired; // of a compare-and-exchange, whose operand is the expected value
} A64Atomic;

// May change x16, x17 and the flags.
void a64_emit_atomic(Stream *stream, FeatureSet features, const A64Atomic *atomic);

// These two are less their registers d and n.
static inline uint32_t a64_atomic_load(unsigned size, IrOrder order) {
    return order == IR_RELAXED ? a64_at_offset(a64_load(size, false), 0)
                               : A64_LDAR | a64_access_size(size);
}

static inline uint32_t a64_atomic_store(unsigned size, IrOrder order) {
    return order == IR_RELAXED ? a64_at_offset(a64_store(size, false), 0)
                               : A64_STLR | a64_access_size(size);
}

// For any order but IR_RELAXED.
static inline uint32_t a64_fence(IrOrder order) {
    return order <= IR_ACQUIRE ? A64_DMB_ISHLD : A64_DMB_ISH;
}
