// Returns that follow little or no work are brought together, so that their results meet in a phi
// and the branches between them can become selects or tables.
#include "opt/branch.h"

enum { LONGEST_ARM = 4 };

static bool is_short_return(const Optimizer *o, BlockId block) {
    const Ssa *ssa = o->ssa;
    if (!ends_in(ssa, block, IR_RETURN) || ssa_terminator(ssa, block)->a == IR_NO_VALUE)
        return false;
    uint32_t count = 0;
    FOR_EACH_VALUE (value, ssa, block)
        if (ssa_at(ssa, value)->operation != IR_PHI && value != ssa_block(ssa, block)->last &&
            (++count > LONGEST_ARM || !opt_may_speculate(o, ssa_at(ssa, value))))
            return false;
    return true;
}

// Whether a block chooses between two or more such returns.
static bool chooses_result(const Optimizer *o, BlockId block) {
    uint32_t count = 0;
    for (uint32_t i = 0; count < 2 && i < successor_count(o->ssa, block); i++)
        count += is_short_return(o, ssa_successor(o->ssa, block, i));
    return count == 2;
}

bool opt_join_returns(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool pays = false;
    FOR_EACH_BLOCK (block, ssa)
        pays = pays || (successor_count(ssa, block) > 1 && chooses_result(o, block));
    if (!pays || ssa->function.result.shape || !opt_may_rewrite(o))
        return false;
    BlockId shared = ssa_add_block(ssa);
    IrValue phi = IR_NO_VALUE;
    FOR_EACH_BLOCK (block, ssa) {
        if (!is_short_return(o, block))
            continue;
        IrInstruction *last = ssa_terminator(ssa, block);
        if (phi == IR_NO_VALUE) {
            ssa_move_to_end(ssa, ssa_create(ssa, (IrInstruction){.operation = IR_RETURN}), shared);
            phi = ssa_terminator(ssa, shared)->a =
                ssa_add_phi(ssa, shared, ssa->function.result.type);
        }
        ssa_add_edge(ssa, block, shared);
        ssa_inputs(ssa, phi)[edge_out(ssa, block, 0).index] = last->a;
        *last = (IrInstruction){IR_GOTO, .position = last->position};
    }
    return true;
}
