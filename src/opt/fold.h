// What any pass may ask about a value: whether it is a constant, and what bounds it.
#pragma once

#include "machine/floating.h"
#include "opt/pass.h"

// ---- Constants: fold.c

// The value of a pure instruction, which need not be in the function, if its operands are constants
// and nothing would be lost by not running it; or IR_NO_VALUE. Its operands are resolved.
IrValue opt_fold(const Optimizer *o, const IrInstruction *instruction);
// What a load from constant data gives, or IR_NO_VALUE. An address that lies `*addend` bytes into a
// symbol is returned as that of the symbol.
IrValue opt_fold_load(const Optimizer *o, IrType type, IrSymbol symbol, int64_t offset,
                      int64_t *addend);
// How a float that is a constant compares with zero. FLOAT_GREATER for any other value.
FloatOrder opt_order_to_zero(const Ssa *ssa, IrValue value);

// ---- Ranges and known bits: range.c

// What a small integer may be. All three hold at once.
typedef struct {
    int64_t low; // read as signed
    int64_t high;
    uint64_t least; // read as unsigned
    uint64_t most;
    uint64_t bits; // those that may be set
} Bounds;

// That `value` compares so with `other`, or with 0 if that is IR_NO_VALUE. With IR_AND for a
// comparison, that it has none of the bits of the constant `other`.
typedef struct {
    IrValue value;
    IrValue other;
    IrOperation comparison;
    uint32_t earlier; // the one before it about the same value
    BlockId block;    // it holds in what this dominates
    uint8_t orders;   // in place of the comparison, for floats: a bit for each FloatOrder
} Condition;

// What holds at one point of a walk down the tree of dominators.
typedef struct {
    Vector(Condition) stack; // the first is unused
    uint32_t *latest;        // for each value below `value_count`, an index in that
    uint32_t value_count;
} Conditions;

static inline uint32_t opt_latest_condition(const Conditions *conditions, IrValue value) {
    return conditions && value < conditions->value_count ? conditions->latest[value] : 0;
}

typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

// Of the ways in which two values can be ordered, some are `possible`, and a test holds in some.
static inline Truth opt_judge(unsigned possible, unsigned holding) {
    return !(possible & holding) ? TRUTH_FALSE : possible & ~holding ? TRUTH_UNKNOWN : TRUTH_TRUE;
}

// These look a few definitions deep, and need no preparation. `conditions` may be NULL.
Bounds opt_range(const Optimizer *o, const Conditions *conditions, IrValue value);
// Whether a comparison of integers holds. IR_NO_VALUE on the right stands for 0.
Truth opt_decide(const Optimizer *o, const Conditions *conditions, IrOperation comparison,
                 IrValue left, IrValue right);

// Arithmetic may have been moved to where it breaks its promises, and its bounds then do not hold.
// Unless this is so of a value, it must not come to matter where the source did not use it.
bool opt_is_always_defined(const Ssa *ssa, IrValue value);

// ---- Learning from branches: range_condition.c

// In the scratch arena.
Conditions opt_no_conditions(const Optimizer *o);
// Forgets what does not hold in `block`, and learns from the branch that leads to it.
void opt_enter_block(const Optimizer *o, Conditions *conditions, BlockId block);
// Adds a condition, unless it is about a value that is fixed, too wide or newer than the walk.
void opt_assume(const Optimizer *o, Conditions *conditions, Condition condition);

// ---- Comparisons of floats: range_float.c

// A bit for each FloatOrder in which it holds.
unsigned opt_orders_of(IrOperation comparison);
// Whether a comparison of floats holds, if it may be left out.
Truth opt_decide_order(const Optimizer *o, const Conditions *conditions, const IrInstruction *test);
// Adds that the comparison `test` holds, or does not, in what `block` dominates.
void opt_assume_order(const Optimizer *o, Conditions *conditions, BlockId block,
                      const IrInstruction *test, bool holds);
