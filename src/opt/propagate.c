// Conditional constant propagation, after Wegman and Zadeck, "Constant Propagation with Conditional
// Branches". No edge is thought to be taken until a branch is seen to take it, so a constant is
// found even if it passes round a loop. Blocks are visited in order, and a loop again whenever its
// end has changed what its header assumed. A phi that only ever passes on one value is found too.
#include "opt/branch.h"
#include "opt/fold.h"

enum { NONE_TAKEN = NO_SUCCESSOR - 1, ALL_TAKEN = NO_SUCCESSOR, MOST_VISITS_PER_BLOCK = 4 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    // What each value equals: a fixed value, itself if it varies, or for a phi any value.
    // IR_NO_VALUE until it is visited.
    IrValue *equals;
    uint32_t *taken;     // for each block: the index of a successor, ALL_TAKEN or NONE_TAKEN
    int64_t visits_left; // until nothing more is assumed about loops
} Propagator;

static IrValue equal_of(const Propagator *p, IrValue value) {
    return ssa_block_of(p->ssa, value) == NO_BLOCK ? value : p->equals[value];
}

static bool is_fixed(const Ssa *ssa, IrValue value) {
    return ir_operations[ssa_at(ssa, value)->operation].traits & IR_FIXED;
}

static bool is_taken(const Propagator *p, Edge edge) {
    return p->taken[edge.block] == ALL_TAKEN || p->taken[edge.block] == edge.index;
}

static IrValue meet(const Propagator *p, IrValue phi, BlockId block) {
    const Ssa *ssa = p->ssa;
    IrValue result = IR_NO_VALUE;
    IrValue undefined = IR_NO_VALUE;
    for (uint32_t i = 0; i < predecessor_count(ssa, block); i++) {
        IrValue input = ssa_inputs(ssa, phi)[i];
        const IrInstruction *source = ssa_at(ssa, input);
        // A counter is seen to vary without a second visit.
        if ((source->operation == IR_ADD || source->operation == IR_SUB) && source->a == phi &&
            ssa_block(ssa, ssa_block_of(ssa, input))->loop == ssa_block(ssa, block)->loop &&
            is_loop_header(ssa, block))
            return phi;
        if (!is_taken(p, edge_in(ssa, block, i)) || input == phi)
            continue;
        input = equal_of(p, input);
        if (ssa_at(ssa, input)->operation == IR_UNDEFINED)
            undefined = input;
        else if (result != IR_NO_VALUE && input != result)
            return phi;
        else
            result = input;
    }
    // Another value might not dominate the edges that bring nothing.
    if (undefined != IR_NO_VALUE && (result == IR_NO_VALUE || !is_fixed(ssa, result)))
        return result == IR_NO_VALUE ? undefined : phi;
    return result != IR_NO_VALUE ? result : phi;
}

static IrValue evaluate(const Propagator *p, IrValue value) {
    const Ssa *ssa = p->ssa;
    IrInstruction instruction = *ssa_at(ssa, value);
    const IrOperationFacts *facts = &ir_operations[instruction.operation];
    if (!(facts->traits & IR_PURE) || facts->fields[0] != IR_FIELD_VALUE ||
        !is_fixed(ssa, instruction.a = equal_of(p, instruction.a)))
        return value;
    if (facts->fields[1] == IR_FIELD_VALUE)
        instruction.b = equal_of(p, instruction.b);
    if (facts->fields[2] == IR_FIELD_VALUE)
        instruction.c = equal_of(p, instruction.c);
    IrValue result = opt_fold(p->o, &instruction);
    return result != IR_NO_VALUE && is_fixed(ssa, result) ? result : value;
}

// Whether an edge comes from later in the order, and no second visit will allow for it.
static bool has_unseen_entry(const Propagator *p, BlockId block) {
    const Ssa *ssa = p->ssa;
    if (!ssa->is_irreducible)
        return false;
    for (uint32_t i = 0; i < predecessor_count(ssa, block); i++) {
        BlockId from = ssa_predecessor(ssa, block, i);
        if (ssa_block(ssa, from)->rank > ssa_block(ssa, block)->rank &&
            !ssa_dominates(ssa, block, from))
            return true;
    }
    return false;
}

static bool is_entered(const Propagator *p, BlockId block) {
    for (uint32_t i = 0; i < predecessor_count(p->ssa, block); i++)
        if (is_taken(p, edge_in(p->ssa, block, i)))
            return true;
    return block == ENTRY_BLOCK;
}

static void visit(Propagator *p, BlockId block) {
    const Ssa *ssa = p->ssa;
    bool assumes = p->visits_left-- > 0 || !is_loop_header(ssa, block);
    if (has_unseen_entry(p, block)) {
        assumes = false;
        // Its dominators must have given their values.
        if (p->taken[ssa_block(ssa, block)->dominator] == NONE_TAKEN)
            return;
    } else if (!is_entered(p, block)) {
        return;
    }
    FOR_EACH_VALUE (value, ssa, block) {
        if (p->equals[value] == value)
            continue;
        if (ssa_at(ssa, value)->operation == IR_PHI)
            p->equals[value] = assumes ? meet(p, value, block) : value;
        else
            p->equals[value] = evaluate(p, value);
    }
    uint32_t taken = ALL_TAKEN;
    if (ends_in(ssa, block, IR_IF) || ends_in(ssa, block, IR_SWITCH))
        taken = branch_decide(ssa, block, equal_of(p, ssa_terminator(ssa, block)->a));
    p->taken[block] = p->taken[block] == NONE_TAKEN || p->taken[block] == taken ? taken : ALL_TAKEN;
}

// Gives up what a loop's latches have disproved, and returns whether there was any.
static bool revise_header(const Propagator *p, BlockId header) {
    bool has_changed = false;
    if (p->taken[header] == NONE_TAKEN)
        return false;
    FOR_EACH_PHI (phi, p->ssa, header) {
        IrValue assumed = p->equals[phi];
        IrValue found = assumed == phi ? phi : meet(p, phi, header);
        if (found == assumed)
            continue;
        p->equals[phi] = phi;
        has_changed = true;
    }
    return has_changed;
}

static void solve(Propagator *p) {
    const Ssa *ssa = p->ssa;
    for (uint32_t rank = 0; rank < ssa->order.count;) {
        BlockId block = ssa->order.items[rank++];
        visit(p, block);
        for (LoopId id = ssa_block(ssa, block)->loop; id != 0 && ssa->loops.items[id].end == rank;
             id = ssa->loops.items[id].parent)
            if (revise_header(p, ssa->loops.items[id].header)) {
                rank = ssa->loops.items[id].first;
                break;
            }
    }
}

static bool has_news(const Propagator *p) {
    FOR_EACH_BLOCK (block, p->ssa) {
        if (p->taken[block] != ALL_TAKEN)
            return true;
        FOR_EACH_VALUE (value, p->ssa, block)
            if (p->equals[value] != value)
                return true;
    }
    return false;
}

bool opt_propagate_constants(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->order.count == 1)
        return false;
    Propagator p = {o, ssa, NEW_ARRAY(o->scratch, IrValue, ssa_value_count(ssa)),
                    arena_allocate(o->scratch, ssa->blocks.count * sizeof *p.taken),
                    (int64_t)ssa->order.count * MOST_VISITS_PER_BLOCK};
    FOR_EACH_BLOCK (block, ssa)
        p.taken[block] = NONE_TAKEN;
    solve(&p);
    // The findings depend on each other, so they count as one rewrite.
    if (!has_news(&p) || !opt_may_rewrite(o))
        return false;
    FOR_EACH_BLOCK (block, ssa) {
        if (p.taken[block] == NONE_TAKEN)
            continue;
        FOR_EACH_VALUE (value, ssa, block)
            if (p.equals[value] != value)
                ssa_replace(ssa, value, p.equals[value]);
        if (p.taken[block] != ALL_TAKEN)
            ssa_keep_successor(ssa, block, p.taken[block]);
    }
    return true;
}
