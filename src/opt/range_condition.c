// What the branches on the way to a block have found. A walk down the tree of dominators keeps
// those conditions on a stack, where range.c and range_float.c look them up by value.
#include "opt/fold.h"

Conditions opt_no_conditions(const Optimizer *o) {
    uint32_t count = ssa_value_count(o->ssa);
    Conditions conditions = {.latest = NEW_ARRAY(o->scratch, uint32_t, count),
                             .value_count = count};
    PUSH(o->scratch, &conditions.stack, (Condition){.block = ENTRY_BLOCK});
    return conditions;
}

void opt_assume(const Optimizer *o, Conditions *conditions, Condition condition) {
    const IrInstruction *subject = ssa_at(o->ssa, condition.value);
    if (condition.value >= conditions->value_count ||
        !(ir_is_small_integer(subject->type) || condition.orders) ||
        ir_operations[subject->operation].traits & IR_FIXED)
        return;
    condition.earlier = conditions->latest[condition.value];
    conditions->latest[condition.value] = conditions->stack.count;
    PUSH(o->scratch, &conditions->stack, condition);
}

static void assume_truth(const Optimizer *o, Conditions *conditions, BlockId block, IrValue value,
                         bool holds, unsigned depth);

static void assume_parts(const Optimizer *o, Conditions *conditions, BlockId block, IrValue value,
                         bool holds, unsigned depth) {
    const IrInstruction *both = ssa_at(o->ssa, value);
    if (ir_compares_floats(both->operation)) {
        opt_assume_order(o, conditions, block, both, holds);
    } else if (both->operation == (holds ? IR_AND : IR_OR) && depth != 0) {
        assume_truth(o, conditions, block, both->a, holds, depth - 1);
        assume_truth(o, conditions, block, both->b, holds, depth - 1);
    } else if (both->operation == IR_AND && !holds &&
               ssa_at(o->ssa, both->b)->operation == IR_CONSTANT) {
        opt_assume(o, conditions, (Condition){both->a, both->b, IR_AND, .block = block});
    }
}

static void assume_truth(const Optimizer *o, Conditions *conditions, BlockId block, IrValue value,
                         bool holds, unsigned depth) {
    const Ssa *ssa = o->ssa;
    const IrInstruction *test = ssa_at(ssa, value = ssa_resolve(ssa, value));
    if (ir_is_comparison(test->operation)) {
        IrOperation comparison = holds ? test->operation : ir_inverted(test->operation);
        IrValue left = ssa_resolve(ssa, test->a);
        IrValue right = ssa_resolve(ssa, test->b);
        opt_assume(o, conditions, (Condition){left, right, comparison, .block = block});
        opt_assume(o, conditions,
                   (Condition){right, left, ir_mirrored(comparison), .block = block});
        int64_t number;
        if (comparison <= IR_NE && depth != 0 && ssa_is_constant(ssa, right, &number) &&
            number == 0)
            assume_parts(o, conditions, block, left, comparison == IR_NE, depth);
        return;
    }
    opt_assume(o, conditions,
               (Condition){value, IR_NO_VALUE, holds ? IR_NE : IR_EQ, .block = block});
    assume_parts(o, conditions, block, value, holds, depth);
}

void opt_enter_block(const Optimizer *o, Conditions *conditions, BlockId block) {
    const Ssa *ssa = o->ssa;
    for (; !ssa_dominates(ssa, LAST(&conditions->stack).block, block); conditions->stack.count--)
        conditions->latest[LAST(&conditions->stack).value] = LAST(&conditions->stack).earlier;
    const EdgeList *edges = &ssa_block(ssa, block)->predecessors;
    if (edges->count == 0 || edges->count > 2)
        return;
    Edge edge = edges->items[0];
    // An edge back from a loop that the block heads cannot change what was known on entering it.
    if (edges->count == 2) {
        bool first_is_back = ssa_dominates(ssa, block, edge.block);
        if (first_is_back == ssa_dominates(ssa, block, edges->items[1].block))
            return;
        edge = edges->items[first_is_back];
    }
    const IrInstruction *end = ssa_terminator(ssa, edge.block);
    if (end->operation == IR_IF)
        assume_truth(o, conditions, block, end->a, edge.index == 0, 2);
}
