// Rotating loops: the tests at the top are copied to before the loop, so that each round ends with
// them and takes only one branch.
#include "opt/loop/loop.h"

enum { MOST_ROTATED_BLOCKS = 4, ROTATED_SIZE = 20, ROTATED_SIZE_WHEN_SMALL = 3 };

// The tests at the top of a loop, each of which either leaves or goes on to the next.
typedef struct {
    BlockId blocks[MOST_ROTATED_BLOCKS];
    uint32_t count;
    BlockId preheader;
} Top;

// Where a block that may leave the loop goes otherwise, or NO_BLOCK if it is not such a block.
static BlockId way_on(const Ssa *ssa, LoopId loop, BlockId block) {
    if (ssa_terminator(ssa, block)->operation != IR_IF)
        return NO_BLOCK;
    bool first_stays = ssa_in_loop(ssa, loop, ssa_successor(ssa, block, 0));
    if (first_stays == ssa_in_loop(ssa, loop, ssa_successor(ssa, block, 1)))
        return NO_BLOCK;
    return ssa_successor(ssa, block, !first_stays);
}

static bool is_tested_at_bottom(const Ssa *ssa, LoopId loop) {
    const EdgeList *edges = &ssa_block(ssa, ssa->loops.items[loop].header)->predecessors;
    for (uint32_t i = 0; i < edges->count; i++)
        if (ssa_in_loop(ssa, loop, edges->items[i].block) &&
            way_on(ssa, loop, edges->items[i].block) == NO_BLOCK)
            return false;
    return true;
}

static bool has_effects(const Ssa *ssa, BlockId block) {
    FOR_EACH_VALUE (value, ssa, block)
        if (value != ssa_block(ssa, block)->last && ssa_has_effect(ssa, ssa_at(ssa, value)))
            return true;
    return false;
}

// Later tests go with the first if they join it in leaving for the same place, as `&&` does.
static Top find_top(const Optimizer *o, LoopId loop) {
    const Ssa *ssa = o->ssa;
    Top top = {0};
    if (is_tested_at_bottom(ssa, loop))
        return top;
    uint32_t room = opt_favours_size(o) ? ROTATED_SIZE_WHEN_SMALL : ROTATED_SIZE;
    BlockId exit = NO_BLOCK;
    for (BlockId block = ssa->loops.items[loop].header; top.count < MOST_ROTATED_BLOCKS;) {
        BlockId next = way_on(ssa, loop, block);
        uint32_t size = loop_block_size(ssa, block, room);
        if (next == NO_BLOCK || size > room || next == ssa->loops.items[loop].header)
            break;
        BlockId out = ssa_successor(ssa, block, ssa_successor(ssa, block, 0) == next);
        if (top.count != 0 && (out != exit || has_effects(ssa, block)))
            break;
        // An inner loop's header would become this one's too.
        if (ssa_block(ssa, next)->loop != loop || ssa_block(ssa, next)->predecessors.count != 1)
            break;
        top.blocks[top.count++] = block;
        room -= size;
        exit = out;
        block = next;
    }
    return top;
}

// Whether `sum` is `value` plus a constant, and if so which.
static bool is_step_from(const Ssa *ssa, IrValue sum, IrValue value, int64_t *step) {
    const IrInstruction *instruction = ssa_at(ssa, ssa_resolve(ssa, sum));
    return instruction->operation == IR_ADD &&
           ssa_resolve(ssa, instruction->a) == ssa_resolve(ssa, value) &&
           ssa_is_constant(ssa, instruction->b, step);
}

// Rotating `while (n--)` leaves a phi that is always one step behind another, and need be no phi.
static void drop_lagging_phis(Ssa *ssa, BlockId header) {
    if (ssa_block(ssa, header)->predecessors.count != 2)
        return;
    bool back = ssa_dominates(ssa, header, ssa_predecessor(ssa, header, 1));
    FOR_EACH_PHI (phi, ssa, header) {
        IrValue leader = ssa_resolve(ssa, ssa_inputs(ssa, phi)[back]);
        if (!ssa_is_phi_of(ssa, leader, header))
            continue;
        IrValue first = ssa_resolve(ssa, ssa_inputs(ssa, leader)[!back]);
        IrValue next = ssa_resolve(ssa, ssa_inputs(ssa, leader)[back]);
        int64_t step;
        int64_t lead;
        if (!is_step_from(ssa, next, leader, &step) ||
            !is_step_from(ssa, first, ssa_inputs(ssa, phi)[!back], &lead) || lead != step)
            continue;
        IrValue behind = ssa_insert(ssa, ssa_after_phis(ssa, header), IR_SUB, ssa_type(ssa, phi),
                                    leader, ssa_at(ssa, next)->b, 0);
        ssa_at(ssa, behind)->notes = ssa_at(ssa, first)->notes & ssa_at(ssa, next)->notes;
        ssa_replace(ssa, phi, behind);
    }
}

bool opt_rotate_loops(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->loops.count == 1)
        return false;
    loop_prepare(o);
    Vector(Top) tops = {0};
    bool *is_chosen = NEW_ARRAY(o->scratch, bool, ssa->blocks.count);
    for (LoopId loop = 1; loop < ssa->loops.count; loop++) {
        Top top = find_top(o, loop);
        top.preheader = loop_preheader(ssa, loop);
        if (top.count == 0 || !opt_may_rewrite(o))
            continue;
        for (uint32_t i = 0; i < top.count; i++)
            is_chosen[top.blocks[i]] = true;
        PUSH(o->scratch, &tops, top);
    }
    if (tops.count == 0)
        return false;
    ssa_demote(ssa, is_chosen);
    ssa_reserve(ssa, 0);
    BlockId *copies = NEW_ARRAY(o->scratch, BlockId,
                                ssa->blocks.count + (size_t)tops.count * MOST_ROTATED_BLOCKS);
    IrValue *values = NEW_ARRAY(o->scratch, IrValue, ssa_value_count(ssa));
    for (const Top *top = tops.items; top != tops.items + tops.count; top++) {
        ssa_clone_blocks(ssa, top->blocks, top->count, copies, values);
        ssa_redirect(ssa, top->preheader, 0, copies[top->blocks[0]]);
        for (uint32_t i = 0; i < top->count; i++)
            copies[top->blocks[i]] = NO_BLOCK;
    }
    ssa_promote(ssa);
    for (LoopId loop = 1; loop < ssa->loops.count; loop++)
        drop_lagging_phis(ssa, ssa->loops.items[loop].header);
    return true;
}
