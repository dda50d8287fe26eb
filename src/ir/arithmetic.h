// What the IR's integer operations mean, for the builder and the optimiser alike.
#pragma once

#include "ir/ir.h"

static inline bool ir_is_small_integer(IrType type) {
    return type >= IR_I8 && type <= IR_I64;
}

// These four are for small integers.
static inline unsigned ir_width(IrType type) {
    return 4U << type;
}

static inline uint64_t ir_all_ones(IrType type) {
    return UINT64_MAX >> (64 - ir_width(type));
}

static inline uint64_t ir_without_sign(IrType type, uint64_t bits) {
    return bits & ir_all_ones(type);
}

static inline int64_t ir_with_sign(IrType type, uint64_t bits) {
    unsigned excess = 64 - ir_width(type);
    return (int64_t)(bits << excess) >> excess;
}

static inline bool ir_is_float(IrType type) {
    return type >= IR_F16 && type <= IR_F128;
}

// Whether it works out a value from nothing but its operands.
static inline bool ir_is_arithmetic(IrOperation operation) {
    return (operation >= IR_ADD && operation <= IR_BITCAST) ||
           (operation >= IR_SELECT && operation <= IR_UMUL_HIGH);
}

static inline bool ir_compares_floats(IrOperation operation) {
    return operation >= IR_FEQ && operation <= IR_UNORDERED;
}

// Whether it gives 0 or 1: any comparison, or a test for overflow.
static inline bool ir_is_test(IrOperation operation) {
    return operation >= IR_EQ && operation <= IR_UMUL_OVERFLOWS;
}

// Of integers.
static inline bool ir_is_comparison(IrOperation operation) {
    return operation >= IR_EQ && operation <= IR_ULE;
}

static inline bool ir_is_signed_comparison(IrOperation operation) {
    return operation >= IR_SLT && operation <= IR_SLE;
}

// The same order between unsigned integers. Any other comparison is left as it is.
static inline IrOperation ir_as_unsigned(IrOperation comparison) {
    return ir_is_signed_comparison(comparison) ? comparison + (IR_ULT - IR_SLT) : comparison;
}

// The comparison of integers that holds when this one does not.
static inline IrOperation ir_inverted(IrOperation comparison) {
    return IR_EQ + ((comparison - IR_EQ) ^ 1);
}

// The comparison of integers that holds when the operands change places.
static inline IrOperation ir_mirrored(IrOperation comparison) {
    return comparison < IR_SLT ? comparison : IR_SLT + ((comparison - IR_SLT) ^ 2);
}

// Works out IR_ADD to IR_SAR, or a comparison, on sign-extended operands of a small integer type.
// Returns false where the operation is left for run time. The result's upper bits may be any.
bool ir_fold(IrOperation operation, IrType type, int64_t left, int64_t right, uint64_t *result);
