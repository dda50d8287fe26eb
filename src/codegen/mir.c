// Readying a function for selection: its returns, its edges and its frequencies.
#include "codegen/mir.h"

static bool has_ordinary_call(const Ssa *ssa, BlockId block) {
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        if (instruction->operation == IR_CALL &&
            !(ssa->function.calls.items[instruction->b].flags & IR_CALL_TAIL))
            return true;
    }
    return false;
}

// Marks the blocks that have a call or lie in a loop, and all that may come after those.
static bool *find_late_blocks(const Ssa *ssa, Arena *arena) {
    bool *is_late = NEW_ARRAY(arena, bool, ssa->blocks.count);
    FOR_EACH_BLOCK (id, ssa) {
        const BasicBlock *block = ssa_block(ssa, id);
        is_late[id] = is_late[id] || block->loop != 0 || has_ordinary_call(ssa, id);
        for (uint32_t i = 0; i < block->successors.count; i++)
            is_late[block->successors.items[i].block] |= is_late[id];
    }
    return is_late;
}

static bool only_returns(const Ssa *ssa, BlockId block) {
    return ssa_terminator(ssa, block)->operation == IR_RETURN &&
           ssa_after_phis(ssa, block) == ssa_block(ssa, block)->last;
}

// A way out that needs no frame must not meet one that does.
static bool separate_early_returns(Ssa *ssa, const bool *is_late, BlockId block) {
    bool is_changed = false;
    for (uint32_t i = ssa_block(ssa, block)->predecessors.count; i-- != 0;) {
        Edge edge = ssa_block(ssa, block)->predecessors.items[i];
        if (is_late[edge.block] || ssa_block(ssa, block)->predecessors.count == 1)
            continue;
        BlockId own = ssa_split_edge(ssa, edge.block, edge.index);
        IrValue copy = ssa_clone(ssa, ssa_block(ssa, block)->last);
        FOR_EACH_OPERAND (operand, ssa, copy)
            if (ssa_block_of(ssa, *operand) == block)
                *operand = ssa_inputs(ssa, *operand)[i];
        ssa_drop_successors(ssa, own);
        ssa_remove(ssa, ssa_block(ssa, own)->last);
        ssa_move_to_end(ssa, copy, own);
        is_changed = true;
    }
    return is_changed;
}

static bool is_plain_return(const Ssa *ssa, BlockId block) {
    const IrInstruction *last = ssa_terminator(ssa, block);
    const IrInstruction *before =
        ssa_at(ssa, ssa_links(ssa, ssa_block(ssa, block)->last)->previous);
    IrType type = ssa->function.result.type;
    return last->operation == IR_RETURN && last->b == IR_NO_VALUE && !ssa->function.result.shape &&
           (last->a == IR_NO_VALUE || ssa_type(ssa, last->a) == type) &&
           !(before->operation == IR_CALL &&
             ssa->function.calls.items[before->b].flags & IR_CALL_TAIL);
}

// The other returns share one epilogue.
static bool gather_late_returns(Ssa *ssa, const bool *is_late) {
    Vector(BlockId) returns = {0};
    FOR_EACH_BLOCK (block, ssa)
        if (is_late[block] && is_plain_return(ssa, block))
            PUSH(ssa->scratch, &returns, block);
    if (returns.count < 2)
        return false;
    IrType type = ssa->function.result.type;
    BlockId shared = ssa_add_block(ssa);
    IrValue last = ssa_clone(ssa, ssa_block(ssa, LAST(&returns))->last);
    ssa_links(ssa, last)->is_moved = true;
    ssa_move_to_end(ssa, last, shared);
    IrValue phi = ssa_at(ssa, last)->a =
        type == IR_VOID ? IR_NO_VALUE : ssa_add_phi(ssa, shared, type);
    for (uint32_t i = 0; i < returns.count; i++) {
        IrInstruction *old = ssa_terminator(ssa, returns.items[i]);
        ssa_add_edge(ssa, returns.items[i], shared);
        if (phi != IR_NO_VALUE)
            ssa_inputs(ssa, phi)[i] = old->a ? old->a : ssa_undefined(ssa, type);
        *old = (IrInstruction){IR_GOTO, .position = old->position};
    }
    return true;
}

static void split_critical_edges(Ssa *ssa) {
    FOR_EACH_BLOCK (block, ssa)
        for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++)
            if (ssa_terminator(ssa, block)->operation != IR_GOTO &&
                ssa_block(ssa, ssa_successor(ssa, block, i))->predecessors.count > 1)
                ssa_split_edge(ssa, block, i);
    ssa_analyse(ssa);
}

static void mark_early_blocks(Mir *mir) {
    const Ssa *ssa = mir->ssa;
    const bool *is_late = find_late_blocks(ssa, mir->arena);
    for (uint32_t rank = ssa->order.count; rank-- != 0;) {
        BlockId id = ssa->order.items[rank];
        bool leads_out = ssa_terminator(ssa, id)->operation == IR_RETURN;
        for (uint32_t i = 0; i < ssa_block(ssa, id)->successors.count; i++)
            leads_out |= mir->blocks[ssa_successor(ssa, id, i)].is_early;
        mir->blocks[id].is_early = leads_out && !is_late[id];
    }
}

void mir_begin(Mir *mir, Ssa *ssa, Arena *arena) {
    ssa_reserve(ssa, ssa->blocks.count);
    const bool *is_late = find_late_blocks(ssa, arena);
    bool is_changed = false;
    FOR_EACH_BLOCK (block, ssa)
        if (only_returns(ssa, block))
            is_changed |= separate_early_returns(ssa, is_late, block);
    if (gather_late_returns(ssa, is_late) || is_changed)
        ssa_tidy(ssa);
    split_critical_edges(ssa);
    ssa_estimate_frequencies(ssa);

    *mir =
        (Mir){.ssa = ssa, .arena = arena, .blocks = NEW_ARRAY(arena, MirBlock, ssa->blocks.count)};
    mark_early_blocks(mir);
    PUSH(arena, &mir->instructions, (MirInstruction){0});
    RESERVE(arena, &mir->operands, 1); // so that even an empty list of them has an address
    PUSH(arena, &mir->virtuals, (VirtualFacts){0});
}
