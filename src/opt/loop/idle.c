// Dropping loops that do nothing, leave nothing behind and certainly end.
#include "ir/story.h"
#include "opt/branch.h"
#include "opt/relation.h"

// Whether the loop has no effect, and nothing outside it uses its values.
static bool is_idle(const Ssa *ssa, LoopId loop) {
    int64_t outside_uses = 0;
    FOR_EACH_BLOCK_IN (block, ssa, loop) {
        if (ends_in(ssa, block, IR_INDIRECT_JUMP))
            return false;
        FOR_EACH_VALUE (value, ssa, block) {
            if (ssa_has_effect(ssa, ssa_at(ssa, value)) && value != ssa_block(ssa, block)->last)
                return false;
            outside_uses += ssa_at(ssa, value)->uses;
            FOR_EACH_OPERAND (operand, ssa, value)
                outside_uses -= ssa_in_loop(ssa, loop, ssa_block_of(ssa, *operand));
        }
    }
    return outside_uses == 0;
}

// If `value` is a phi of the header, or its next value, and grows by a constant: the addition.
static const IrInstruction *step_of(const Ssa *ssa, IrValue value, BlockId header, uint32_t latch) {
    IrValue phi = ssa_at(ssa, value)->operation == IR_ADD ? ssa_at(ssa, value)->a : value;
    if (!ssa_is_phi_of(ssa, phi, header))
        return NULL;
    IrValue next = ssa_inputs(ssa, phi)[latch];
    const IrInstruction *step = ssa_at(ssa, next);
    int64_t size;
    bool counts = step->operation == IR_ADD && step->a == phi && (value == phi || value == next) &&
                  ssa_is_constant(ssa, step->b, &size) && size != 0;
    return counts ? step : NULL;
}

// A counter with an odd step comes to every value, and one that may not wrap cannot go on for ever.
static bool must_end(const Ssa *ssa, LoopId loop, Edge exit) {
    BlockId header = ssa->loops.items[loop].header;
    uint32_t latch = ssa_in_loop(ssa, loop, ssa_predecessor(ssa, header, 1));
    const IrInstruction *test = ssa_at(ssa, ssa_terminator(ssa, exit.block)->a);
    if (!ends_in(ssa, exit.block, IR_IF) ||
        !ssa_dominates(ssa, exit.block, ssa_predecessor(ssa, header, latch)))
        return false;
    bool compares = ir_is_comparison(test->operation);
    IrValue counter = compares ? test->a : ssa_terminator(ssa, exit.block)->a;
    IrValue bound = compares ? test->b : IR_NO_VALUE;
    if (!step_of(ssa, counter, header, latch)) {
        bound = counter;
        counter = compares ? test->b : IR_NO_VALUE;
    }
    const IrInstruction *step = step_of(ssa, counter, header, latch);
    if (!step || ssa_in_loop(ssa, loop, ssa_block_of(ssa, bound)))
        return false;
    bool holds_if_equal = compares && relations_of[test->operation - IR_EQ] & EQUAL;
    return step->notes & IR_PROMISES ||
           (ssa_at(ssa, step->b)->a % 2 != 0 && exit.index == !holds_if_equal);
}

bool opt_drop_idle_loops(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool has_changed = false;
    for (LoopId loop = 1; loop < ssa->loops.count && !ssa->is_irreducible; loop++) {
        BlockId header = ssa->loops.items[loop].header;
        if (!ssa->loops.items[loop].is_innermost || predecessor_count(ssa, header) != 2 ||
            !is_idle(ssa, loop))
            continue;
        Edge exit = ssa_sole_exit(ssa, loop);
        if (exit.block == NO_BLOCK || !must_end(ssa, loop, exit) || !opt_may_rewrite(o))
            continue;
        if (!has_changed)
            story_refresh(ssa);
        story_forget_loop(ssa, loop, true);
        ssa_keep_successor(ssa, exit.block, exit.index);
        has_changed = true;
    }
    return has_changed;
}
