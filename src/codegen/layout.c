// The order of blocks, and where the frame begins. Blocks are strung into chains along the edges
// that gain most from falling through, after Pettis and Hansen, "Profile Guided Code Positioning".
#include "codegen/mir.h"

#include "codegen/weight.h"

enum {
    MOST_WIDENINGS = 4,   // of the framed region, before it becomes the whole function
    LONGEST_DISPATCH = 8, // in instructions, that is copied in place of a jump to it
    LONGEST_RETURN = 2,
    LONGEST_TEST = 5,
};
// Falling through saves a jump its whole cost, but a branch only part of it.
#define JUMP_FACTOR 2.0F
#define LEAST_COPIED_RETURN 0.3F
#define LEAST_COPIED_SHARE 0.15F
#define LEAST_COPIED_BIAS 0.75F
#define LEAST_ALIGNED_ROUNDS 3.0F

typedef struct {
    BlockId next;
    BlockId other_end; // of its chain, if it is at an end
    bool has_previous;
    bool is_placed;
} Link;

typedef struct {
    BlockId from;
    BlockId to;
} Passage;

typedef struct {
    Mir *mir;
    const Ssa *ssa;
    Link *links;
    uint32_t *pieces; // of each loop: how many chains its blocks that are not cold lie in
} Layout;

// ---- The frame

static bool needs_frame(const Mir *mir, BlockId block, RegisterSet preserved) {
    for (uint32_t i = 0; i < mir->blocks[block].count; i++) {
        const MirInstruction *instruction = mir_instruction_in(mir, block, i);
        if (instruction->traits & MIR_NEEDS_FRAME || instruction->clobbers & preserved)
            return true;
        FOR_EACH_MIR_OPERAND (operand, mir, instruction)
            if (operand->reg == IN_SLOT || set_of(operand->reg) & preserved)
                return true;
    }
    return false;
}

// A block that dominates `top` and all that it leads to, and that nothing leads back to.
static BlockId widen(const Ssa *ssa, BlockId top) {
    BlockId wider = top;
    FOR_EACH_BLOCK (block, ssa)
        for (uint32_t i = 0;
             ssa_dominates(ssa, top, block) && i < ssa_block(ssa, block)->successors.count; i++)
            wider = ssa_common_dominator(ssa, wider,
                                         ssa_block(ssa, ssa_successor(ssa, block, i))->dominator);
    return wider;
}

static BlockId find_frame(const Mir *mir, RegisterSet preserved) {
    const Ssa *ssa = mir->ssa;
    BlockId top = NO_BLOCK;
    FOR_EACH_BLOCK (block, ssa)
        if ((top == NO_BLOCK || !ssa_dominates(ssa, top, block)) &&
            needs_frame(mir, block, preserved))
            top = top == NO_BLOCK ? block : ssa_common_dominator(ssa, top, block);
    for (unsigned i = 0; top > ENTRY_BLOCK; i++) {
        BlockId wider = i == MOST_WIDENINGS ? ENTRY_BLOCK : widen(ssa, top);
        if (wider == top)
            break;
        top = wider;
    }
    return top;
}

// ---- Chains

static bool does_nothing(const Mir *mir, BlockId block) {
    return mir->blocks[block].count == 0 && !mir->blocks[block].opens_frame &&
           block != ENTRY_BLOCK && ssa_terminator(mir->ssa, block)->operation == IR_GOTO &&
           ssa_block(mir->ssa, block)->symbol == 0;
}

// Every cycle has an edge that goes back, and the block that such an edge leads to is not skipped.
static void find_destinations(Mir *mir) {
    const Ssa *ssa = mir->ssa;
    bool *is_returned_to = NEW_ARRAY(mir->arena, bool, ssa->blocks.count);
    for (uint32_t rank = ssa->order.count; rank-- != 0;) {
        BlockId block = ssa->order.items[rank];
        BlockId *destination = &mir->blocks[block].destination;
        *destination = block;
        if (!does_nothing(mir, block) || is_returned_to[block])
            continue;
        BlockId next = ssa_successor(ssa, block, 0);
        is_returned_to[next] |= ssa_block(ssa, next)->rank <= rank;
        *destination = ssa_block(ssa, next)->rank <= rank ? next : mir->blocks[next].destination;
    }
}

static bool is_kept(const Layout *l, BlockId block) {
    return l->mir->blocks[block].destination == block;
}

static bool is_cold(const Layout *l, BlockId block) {
    return ssa_block(l->ssa, block)->is_cold;
}

// A jump back falls through only to a test that may end the loop, which then stands at the bottom.
static bool may_fall_through(const Layout *l, BlockId from, BlockId to) {
    const Ssa *ssa = l->ssa;
    if (is_cold(l, from) != is_cold(l, to) || to == ENTRY_BLOCK)
        return false;
    if (ssa_block(ssa, to)->rank > ssa_block(ssa, from)->rank)
        return true;
    LoopId loop = ssa_block(ssa, to)->loop;
    IrOperation test = ssa_terminator(ssa, to)->operation;
    return ssa_terminator(ssa, from)->operation == IR_GOTO &&
           (test == IR_IF ? !ssa_in_loop(ssa, loop, ssa_successor(ssa, to, 0)) ||
                                !ssa_in_loop(ssa, loop, ssa_successor(ssa, to, 1))
                          : test != IR_GOTO);
}

// A chain leaves a loop only once it has all of it, so that a loop's blocks stay together.
static void chain(Layout *l, Passage passage) {
    Link *from = &l->links[passage.from];
    Link *to = &l->links[passage.to];
    if (from->next != NO_BLOCK || to->has_previous || from->other_end == passage.to)
        return;
    const Loop *loops = l->ssa->loops.items;
    LoopId loop = ssa_block(l->ssa, passage.from)->loop;
    for (; !ssa_in_loop(l->ssa, loop, passage.to); loop = loops[loop].parent)
        if (l->pieces[loop] > 1 && !is_cold(l, passage.from))
            return;
    for (; loop != 0 && !is_cold(l, passage.from); loop = loops[loop].parent)
        l->pieces[loop]--;
    BlockId head = from->other_end;
    BlockId tail = to->other_end;
    from->next = passage.to;
    to->has_previous = true;
    l->links[head].other_end = tail;
    l->links[tail].other_end = head;
}

static void make_chains(Layout *l) {
    const Ssa *ssa = l->ssa;
    Passage *passages =
        arena_allocate(l->mir->arena, 2 * (size_t)ssa->order.count * sizeof *passages);
    uint64_t *keys = arena_allocate(l->mir->arena, 2 * (size_t)ssa->order.count * sizeof *keys);
    uint32_t count = 0;
    FOR_EACH_BLOCK (block, ssa) {
        IrOperation operation = ssa_terminator(ssa, block)->operation;
        l->links[block].other_end = block;
        l->pieces[ssa_block(ssa, block)->loop] += is_kept(l, block) && !is_cold(l, block);
        for (uint32_t i = 0;
             is_kept(l, block) && i < (operation == IR_IF ? 2U : operation == IR_GOTO); i++) {
            BlockId next = ssa_successor(ssa, block, i);
            passages[count] = (Passage){block, l->mir->blocks[next].destination};
            float weight = operation == IR_GOTO ? JUMP_FACTOR * ssa_block(ssa, block)->frequency
                                                : ssa_block(ssa, next)->frequency;
            keys[count] = weighted_key(weight, count);
            count += may_fall_through(l, block, passages[count].to);
        }
    }
    for (LoopId loop = ssa->loops.count - 1; loop != 0; loop--)
        l->pieces[ssa->loops.items[loop].parent] += l->pieces[loop];
    sort_by_weight(l->mir->arena, keys, count);
    for (uint32_t i = 0; i < count; i++)
        chain(l, passages[(uint32_t)keys[i]]);
}

// Each chain goes where the first of its blocks would, and the cold ones after all others.
static void place_chains(Layout *l) {
    BlockId *heads = NEW_ARRAY(l->mir->arena, BlockId, l->ssa->blocks.count);
    FOR_EACH_BLOCK (head, l->ssa)
        for (BlockId block = head; block && !l->links[head].has_previous;
             block = l->links[block].next)
            heads[block] = head;
    for (unsigned round = 0; round < 2; round++)
        FOR_EACH_BLOCK (first, l->ssa) {
            if (!is_kept(l, first) || l->links[first].is_placed || is_cold(l, first) != round)
                continue;
            for (BlockId block = heads[first]; block != NO_BLOCK; block = l->links[block].next) {
                l->links[block].is_placed = true;
                PUSH(l->mir->arena, &l->mir->layout, block);
            }
        }
}

// ---- Copies and padding

// A test that mostly jumps on, as a loop's last does, is better made where the jump to it would be.
static bool mostly_jumps(const Layout *l, BlockId block) {
    BlockId first = ssa_successor(l->ssa, block, 0);
    BlockId second = ssa_successor(l->ssa, block, 1);
    BlockId likely =
        ssa_block(l->ssa, first)->frequency > ssa_block(l->ssa, second)->frequency ? first : second;
    return l->mir->blocks[likely].destination != l->links[block].next &&
           ssa_block(l->ssa, likely)->frequency >=
               LEAST_COPIED_BIAS * ssa_block(l->ssa, block)->frequency;
}

static uint32_t longest_copy(const Layout *l, BlockId from, BlockId to) {
    float frequency = ssa_block(l->ssa, from)->frequency;
    switch (ssa_terminator(l->ssa, to)->operation) {
    case IR_INDIRECT_JUMP:
        return LONGEST_DISPATCH;
    case IR_RETURN:
        return frequency >= LEAST_COPIED_RETURN || !l->mir->blocks[to].has_frame ? LONGEST_RETURN
                                                                                 : 0;
    case IR_IF:
        return frequency >= 1 &&
                       frequency >= LEAST_COPIED_SHARE * ssa_block(l->ssa, to)->frequency &&
                       mostly_jumps(l, to)
                   ? LONGEST_TEST
                   : 0;
    default:
        return 0;
    }
}

static bool is_worth_copying(const Layout *l, BlockId from, BlockId to) {
    const Mir *mir = l->mir;
    uint32_t longest = longest_copy(l, from, to);
    if (longest == 0 || mir->blocks[to].count > longest || mir->blocks[to].opens_frame)
        return false;
    for (uint32_t i = 0; i < mir->blocks[to].count; i++)
        if (mir_instruction_in(mir, to, i)->traits & MIR_STAYS_SINGLE)
            return false;
    return true;
}

static void refine(const Layout *l) {
    Mir *mir = l->mir;
    const Ssa *ssa = mir->ssa;
    bool *is_begun = NEW_ARRAY(mir->arena, bool, ssa->loops.count);
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        BlockId id = mir->layout.items[i];
        const BasicBlock *block = ssa_block(ssa, id);
        const Loop *loop = &ssa->loops.items[block->loop];
        float entries = ssa_block(ssa, ssa_block(ssa, loop->header)->dominator)->frequency;
        mir->blocks[id].is_aligned =
            block->loop != 0 && loop->is_innermost && !is_begun[block->loop] && !block->is_cold &&
            block->frequency > 1 && block->frequency >= LEAST_ALIGNED_ROUNDS * entries;
        is_begun[block->loop] = true;
        if (ssa_terminator(ssa, id)->operation != IR_GOTO)
            continue;
        BlockId next = mir->blocks[ssa_successor(ssa, id, 0)].destination;
        bool follows = i + 1 < mir->layout.count && mir->layout.items[i + 1] == next;
        if (!follows && is_worth_copying(l, id, next)) {
            mir->blocks[id].continuation = next;
            mir->blocks[next].is_copied = true;
        }
    }
}

void mir_lay_out(Mir *mir, const RegisterFile *registers, bool may_shrink_wrap, bool favours_size) {
    const Ssa *ssa = mir->ssa;
    BlockId top = may_shrink_wrap ? find_frame(mir, registers->preserved) : ENTRY_BLOCK;
    FOR_EACH_BLOCK (block, ssa) {
        mir->blocks[block].has_frame = top != NO_BLOCK && ssa_dominates(ssa, top, block);
        mir->blocks[block].opens_frame = block == top;
    }
    find_destinations(mir);
    Layout layout = {mir, ssa, NEW_ARRAY(mir->arena, Link, ssa->blocks.count),
                     NEW_ARRAY(mir->arena, uint32_t, ssa->loops.count)};
    make_chains(&layout);
    place_chains(&layout);
    if (!favours_size)
        refine(&layout);
}
