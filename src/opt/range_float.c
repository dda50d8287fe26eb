// Comparisons of floats. Each is a set of the four ways in which two floats can be ordered, and
// constants and the branches on the way may rule some of those out.
#include "opt/fold.h"

enum {
    LESS = 1 << FLOAT_LESS,
    EQUAL = 1 << FLOAT_EQUAL,
    GREATER = 1 << FLOAT_GREATER,
    UNORDERED = 1 << FLOAT_UNORDERED,
    ANY_ORDER = LESS | EQUAL | GREATER | UNORDERED,
    MOST_CONDITIONS = 12,
};

unsigned opt_orders_of(IrOperation comparison) {
    static const uint8_t orders[] = {
        [IR_FEQ] = EQUAL,          [IR_FNE] = ANY_ORDER - EQUAL, [IR_FLT] = LESS,
        [IR_FLE] = LESS | EQUAL,   [IR_FGT] = GREATER,           [IR_FGE] = GREATER | EQUAL,
        [IR_UNORDERED] = UNORDERED};
    return orders[comparison];
}

static unsigned mirror(unsigned orders) {
    return (orders & (EQUAL | UNORDERED)) | (orders & LESS ? GREATER : 0) |
           (orders & GREATER ? LESS : 0);
}

void opt_assume_order(const Optimizer *o, Conditions *conditions, BlockId block,
                      const IrInstruction *test, bool holds) {
    IrValue left = ssa_resolve(o->ssa, test->a);
    IrValue right = ssa_resolve(o->ssa, test->b);
    unsigned orders = opt_orders_of(test->operation) ^ (holds ? 0 : ANY_ORDER);
    opt_assume(o, conditions, (Condition){left, right, .block = block, .orders = orders});
    opt_assume(o, conditions, (Condition){right, left, .block = block, .orders = mirror(orders)});
}

// The orders that `right` allows, if it is a constant.
static unsigned orders_by_constant(const Ssa *ssa, IrValue left, IrValue right) {
    switch (opt_order_to_zero(ssa, right)) {
    case FLOAT_UNORDERED:
        return UNORDERED;
    case FLOAT_LESS:
    case FLOAT_EQUAL:
        return ssa_at(ssa, left)->operation == IR_FABS ? ANY_ORDER - LESS : ANY_ORDER;
    default:
        return ANY_ORDER;
    }
}

// Asking whether a NaN is less or greater raises "invalid". As in gcc, that is given up only where
// a constant settles the answer, and then not in code that says it watches the environment.
Truth opt_decide_order(const Optimizer *o, const Conditions *conditions,
                       const IrInstruction *test) {
    const Ssa *ssa = o->ssa;
    if (o->dialect->signaling_nans || o->dialect->rounding_math)
        return TRUTH_UNKNOWN;
    unsigned holding = opt_orders_of(test->operation);
    unsigned orders = orders_by_constant(ssa, test->a, test->b) &
                      mirror(orders_by_constant(ssa, test->b, test->a));
    if (opt_judge(orders, holding) != TRUTH_UNKNOWN)
        return opt_judge(orders, holding);
    uint32_t index = opt_latest_condition(conditions, test->a);
    for (unsigned seen = 0; index != 0 && seen < MOST_CONDITIONS; seen++) {
        const Condition *condition = &conditions->stack.items[index];
        orders &= condition->other == test->b ? condition->orders : ANY_ORDER;
        index = condition->earlier;
    }
    bool may_raise = orders & UNORDERED && test->operation >= IR_FLT && test->operation <= IR_FGE;
    return may_raise && !o->dialect->ignores_traps ? TRUTH_UNKNOWN : opt_judge(orders, holding);
}
