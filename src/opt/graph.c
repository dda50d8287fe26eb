// Simplifying the control-flow graph. A sweep forwards settles the branches whose outcome is known
// and joins blocks; one backwards steps over empty blocks and drops the branches that choose
// nothing. Counts of uses are kept from falling below the truth, so that what a dropped branch
// tested can go at once, and leave its block empty for the branch above.
#include "opt/branch.h"

// Merging a block of phis into its successor gives each of that one's phis more inputs.
enum { MOST_MERGED_PHIS = 8 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    // For each block, one more than its index among the successors of the switch in hand.
    uint32_t *labels;
    bool has_changed;
} Sweeper;

static bool may_change(Sweeper *s) {
    bool may = opt_may_rewrite(s->o);
    s->has_changed |= may;
    return may;
}

// Leaves a block one successor, and removes the end of it that served only to choose.
static void settle(Ssa *ssa, BlockId block, uint32_t index) {
    ssa_at(ssa, tested_value(ssa, block))->uses--;
    branch_settle(ssa, block, index);
    for (IrValue value; (value = ssa_links(ssa, ssa_block(ssa, block)->last)->previous);) {
        if (ssa_at(ssa, value)->uses != 0 || ssa_has_effect(ssa, ssa_at(ssa, value)))
            return;
        FOR_EACH_OPERAND (operand, ssa, value)
            ssa_at(ssa, ssa_resolve(ssa, *operand))->uses--;
        ssa_remove(ssa, value);
    }
}

static bool is_reached(const Ssa *ssa, BlockId block) {
    return block == ENTRY_BLOCK || predecessor_count(ssa, block) != 0;
}

// ---- Forwards

static uint32_t known_successor(const Ssa *ssa, BlockId block) {
    if (ends_in(ssa, block, IR_GOTO) || successor_count(ssa, block) == 0)
        return NO_SUCCESSOR;
    return branch_decide(ssa, block, tested_value(ssa, block));
}

static void absorb_successors(Sweeper *s, BlockId block) {
    Ssa *ssa = s->ssa;
    for (;;) {
        uint32_t index = known_successor(ssa, block);
        if (index != NO_SUCCESSOR && may_change(s))
            settle(ssa, block, index);
        if (!ends_in(ssa, block, IR_GOTO))
            return;
        BlockId next = ssa_successor(ssa, block, 0);
        // The one way into a block leads backwards only in a cycle that has been cut off.
        if (predecessor_count(ssa, next) != 1 ||
            ssa_block(ssa, next)->rank <= ssa_block(ssa, block)->rank || !may_change(s))
            return;
        ssa_join(ssa, block);
    }
}

static void sweep_forwards(Sweeper *s) {
    FOR_EACH_BLOCK (block, s->ssa)
        if (is_reached(s->ssa, block))
            absorb_successors(s, block);
        else
            ssa_drop_successors(s->ssa, block);
}

// ---- Backwards

static bool is_empty(const Ssa *ssa, BlockId block) {
    return starts_with(ssa, block, IR_GOTO) && !is_loop_header(ssa, block) &&
           ssa_successor(ssa, block, 0) != block;
}

// The edge by which successor number `index` leads to a block that does something.
static Edge far_edge(const Ssa *ssa, BlockId block, uint32_t index) {
    Edge edge = edge_out(ssa, block, index);
    return is_empty(ssa, edge.block) ? edge_out(ssa, edge.block, 0) : edge;
}

// Whether a block holds only phis that serve only its successor's.
static bool only_merges(const Ssa *ssa, BlockId block) {
    if (!starts_with(ssa, block, IR_PHI) || !ends_in(ssa, block, IR_GOTO) ||
        is_loop_header(ssa, block))
        return false;
    uint32_t uses = 0;
    uint32_t count = 0;
    FOR_EACH_VALUE (value, ssa, block) {
        if (ssa_at(ssa, value)->operation != IR_PHI && value != ssa_block(ssa, block)->last)
            return false;
        uses += ssa_at(ssa, value)->uses;
        if (++count > MOST_MERGED_PHIS)
            return false;
    }
    Edge onward = edge_out(ssa, block, 0);
    count = 0;
    FOR_EACH_PHI (phi, ssa, onward.block) {
        uses -= ssa_block_of(ssa, phi_input(ssa, phi, onward.index)) == block;
        if (++count > MOST_MERGED_PHIS)
            return false;
    }
    return uses == 0 && onward.block != block;
}

// A block where several ways meet stays if it is the one way into a loop or round it, or if each
// way would need its own copy of the moves that phis become.
static bool may_skip(const Ssa *ssa, BlockId block) {
    if (!ends_in(ssa, block, IR_GOTO))
        return false;
    BlockId next = ssa_successor(ssa, block, 0);
    bool is_shared = predecessor_count(ssa, block) > 1;
    if (is_shared && is_loop_header(ssa, next))
        return false;
    if (is_empty(ssa, block))
        return !is_shared || !starts_with(ssa, next, IR_PHI);
    return only_merges(ssa, block);
}

static void skip(Ssa *ssa, BlockId block, uint32_t index) {
    Edge near = edge_out(ssa, block, index);
    Edge onward = edge_out(ssa, near.block, 0);
    IrValue inputs[MOST_MERGED_PHIS] = {0};
    uint32_t count = 0;
    bool merges = starts_with(ssa, near.block, IR_PHI);
    if (merges)
        FOR_EACH_PHI (phi, ssa, onward.block) {
            IrValue input = phi_input(ssa, phi, onward.index);
            bool is_local = ssa_block_of(ssa, input) == near.block;
            inputs[count++] = is_local ? phi_input(ssa, input, near.index) : input;
        }
    ssa_redirect(ssa, block, index, onward.block);
    uint32_t arrival = edge_out(ssa, block, index).index;
    count = 0;
    FOR_EACH_PHI (phi, ssa, onward.block) {
        IrValue input = merges ? inputs[count++] : phi_input(ssa, phi, onward.index);
        ssa_at(ssa, ssa_inputs(ssa, phi)[arrival] = input)->uses++;
    }
    if (predecessor_count(ssa, near.block) == 0)
        ssa_drop_successors(ssa, near.block);
}

static void simplify_if(Sweeper *s, BlockId block) {
    Ssa *ssa = s->ssa;
    for (uint32_t i = 0; i < 2; i++) {
        BlockId next = ssa_successor(ssa, block, i);
        if (may_skip(ssa, next) && ssa_successor(ssa, next, 0) != ssa_successor(ssa, block, !i) &&
            may_change(s))
            skip(ssa, block, i);
    }
    Edge first = far_edge(ssa, block, 0);
    Edge second = far_edge(ssa, block, 1);
    bool avoids_first = starts_with(ssa, first.block, IR_UNREACHABLE);
    if (!(avoids_first || starts_with(ssa, second.block, IR_UNREACHABLE) ||
          branch_edges_agree(ssa, first, second)) ||
        !may_change(s))
        return;
    BlockId dropped = ssa_successor(ssa, block, !avoids_first);
    settle(ssa, block, avoids_first);
    if (predecessor_count(ssa, dropped) == 0)
        ssa_drop_successors(ssa, dropped);
}

// Returns the label that should stand for `index`.
static uint32_t shorten_case(Sweeper *s, BlockId block, uint32_t index) {
    Ssa *ssa = s->ssa;
    BlockId next = ssa_successor(ssa, block, index);
    uint32_t otherwise = switch_of(ssa, block)->otherwise;
    if (index != otherwise && starts_with(ssa, next, IR_UNREACHABLE))
        return may_change(s) ? otherwise : index;
    if (!ends_in(ssa, next, IR_GOTO))
        return index;
    Edge onward = edge_out(ssa, next, 0);
    uint32_t twin = s->labels[onward.block];
    if (twin != 0) {
        bool is_same =
            is_empty(ssa, next) && branch_edges_agree(ssa, onward, edge_out(ssa, block, twin - 1));
        return is_same && may_change(s) ? twin - 1 : index;
    }
    if (may_skip(ssa, next) && may_change(s)) {
        skip(ssa, block, index);
        s->labels[next] = 0;
        s->labels[onward.block] = index + 1;
    }
    return index;
}

static void simplify_switch(Sweeper *s, BlockId block) {
    Ssa *ssa = s->ssa;
    uint32_t count = successor_count(ssa, block);
    if (!s->labels)
        s->labels = NEW_ARRAY(s->o->scratch, uint32_t, ssa->blocks.count);
    uint32_t *renamed = NEW_ARRAY(s->o->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        s->labels[ssa_successor(ssa, block, i)] = i + 1;
    bool is_renamed = count == 1 && may_change(s);
    for (uint32_t i = 0; i < count; i++)
        is_renamed |= (renamed[i] = shorten_case(s, block, i)) != i;
    for (uint32_t i = 0; i < count; i++)
        s->labels[ssa_successor(ssa, block, i)] = 0;
    IrSwitch *choice = switch_of(ssa, block);
    if (is_renamed) {
        choice->otherwise = renamed[choice->otherwise];
        for (uint32_t i = 0; i < choice->case_count; i++)
            cases_of(ssa, choice)[i].label = renamed[cases_of(ssa, choice)[i].label];
        branch_prune_switch(ssa, block);
    }
    if (successor_count(ssa, block) == 2 &&
        starts_with(ssa, ssa_successor(ssa, block, choice->otherwise), IR_UNREACHABLE) &&
        may_change(s))
        settle(ssa, block, !choice->otherwise);
}

// Returns whether there may be more blocks to join.
static bool sweep_backwards(Sweeper *s) {
    Ssa *ssa = s->ssa;
    bool had_changed = s->has_changed;
    s->has_changed = false;
    for (uint32_t rank = ssa->order.count; rank-- != 0;) {
        BlockId block = ssa->order.items[rank];
        if (successor_count(ssa, block) == 0)
            continue;
        if (ends_in(ssa, block, IR_IF))
            simplify_if(s, block);
        else if (ends_in(ssa, block, IR_SWITCH))
            simplify_switch(s, block);
        if (ends_in(ssa, block, IR_GOTO) && may_skip(ssa, ssa_successor(ssa, block, 0)) &&
            may_change(s))
            skip(ssa, block, 0);
    }
    bool has_changed = s->has_changed;
    s->has_changed |= had_changed;
    return has_changed;
}

bool opt_simplify_graph(Optimizer *o) {
    Sweeper s = {o, .ssa = o->ssa};
    if (o->ssa->order.count == 1)
        return false;
    sweep_forwards(&s);
    if (sweep_backwards(&s))
        sweep_forwards(&s);
    return s.has_changed;
}
