// The least or greatest of three, where one comes round the loop. The other two are compared first,
// so that each round waits for only one comparison.
#include "opt/loop/vector.h"

// For a select of the lesser or greater of its arms, with a comparison of its own: that relation,
// as a strict one. Otherwise IR_NOTHING.
static IrOperation extreme_of(const Ssa *ssa, IrValue value) {
    const IrInstruction *select = ssa_at(ssa, value);
    if (select->operation != IR_SELECT || ssa_at(ssa, select->a)->uses != 1)
        return IR_NOTHING;
    IrOperation relation = vector_extreme(ssa, value);
    if (relation == IR_NOTHING)
        return IR_NOTHING;
    return (loop_is_less(relation) ? IR_SLT : IR_SGT) + (relation >= IR_ULT ? IR_ULT - IR_SLT : 0);
}

// Whether a value is a phi of the block, or a constant away from one.
static bool is_carried(const Ssa *ssa, IrValue value, BlockId block) {
    const IrInstruction *at = ssa_at(ssa, value);
    if (at->operation == IR_ADD && ssa_at(ssa, at->b)->operation == IR_CONSTANT)
        value = at->a;
    return ssa_is_phi_of(ssa, value, block);
}

static IrValue insert_extreme(Ssa *ssa, IrValue before, IrOperation relation, IrValue a,
                              IrValue b) {
    IrValue test = ssa_insert(ssa, before, relation, IR_I32, a, b, 0);
    return ssa_insert(ssa, before, IR_SELECT, ssa_type(ssa, a), test, a, b);
}

// Makes min(min(x, z), carried) of min(min(x, carried), z), where `inner` is the first of these.
static bool delay_carried(Optimizer *o, IrValue root, IrValue inner, IrValue other) {
    Ssa *ssa = o->ssa;
    BlockId block = ssa_block_of(ssa, root);
    IrOperation relation = extreme_of(ssa, root);
    const IrInstruction *first = ssa_at(ssa, inner);
    if (relation == IR_NOTHING || extreme_of(ssa, inner) != relation || first->uses != 2 ||
        ssa_block_of(ssa, inner) != block || is_carried(ssa, other, block) ||
        is_carried(ssa, first->b, block) == is_carried(ssa, first->c, block) || !opt_may_rewrite(o))
        return false;
    IrValue carried = is_carried(ssa, first->b, block) ? first->b : first->c;
    IrValue rest = insert_extreme(ssa, root, relation, first->b ^ first->c ^ carried, other);
    IrValue result = insert_extreme(ssa, root, relation, carried, rest);
    ssa_at(ssa, result)->uses = ssa_at(ssa, root)->uses;
    ssa_replace(ssa, root, result);
    return true;
}

bool opt_regroup_extremes(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool changed = false;
    for (LoopId loop = 1; loop < ssa->loops.count; loop++)
        FOR_EACH_VALUE (value, ssa, ssa->loops.items[loop].header) {
            const IrInstruction *at = ssa_at(ssa, value);
            if (at->operation != IR_SELECT)
                continue;
            ssa_resolve_operands(ssa, value);
            ssa_resolve_operands(ssa, at->a);
            changed |=
                delay_carried(o, value, at->b, at->c) || delay_carried(o, value, at->c, at->b);
        }
    return changed;
}
