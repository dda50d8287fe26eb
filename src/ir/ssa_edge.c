// Changing the control-flow graph. Each end of an edge knows its index at the other end, so that an
// edge is added or dropped in constant time, however many its blocks have.
#include "ir/ssa.h"

#include "base/fail.h"
#include "ir/story.h"

BlockId ssa_add_block(Ssa *ssa) {
    if (UNLIKELY(ssa->blocks.count == ssa->blocks.capacity))
        fail("a function has grown too large to optimise");
    ssa->blocks.items[ssa->blocks.count] = (BasicBlock){.rank = UINT32_MAX};
    ssa->is_analysed = false;
    return ssa->blocks.count++;
}

// Most blocks have one or two edges each way, which is less than a vector starts with.
static void push_edge(Ssa *ssa, EdgeList *list, Edge edge) {
    if (list->capacity == 0)
        *list = (EdgeList){arena_allocate(ssa->function.arena, 2 * sizeof edge), 0, 2};
    PUSH(ssa->function.arena, list, edge);
}

static void add_input(Ssa *ssa, IrValue phi, uint32_t index) {
    IrInstruction *instruction = ssa_at(ssa, phi);
    if (index == instruction->b) {
        instruction->b = 2 * index + 1;
        RESERVE(ssa->function.arena, &ssa->inputs, instruction->b);
        memcpy(ssa->inputs.items + ssa->inputs.count, ssa_inputs(ssa, phi), index * sizeof phi);
        instruction->a = ssa->inputs.count;
        ssa->inputs.count += instruction->b;
    }
    ssa_inputs(ssa, phi)[index] = IR_NO_VALUE;
}

// Returns the near end of the edge.
static Edge attach(Ssa *ssa, BlockId from, uint32_t index, BlockId to) {
    EdgeList *predecessors = &ssa_block(ssa, to)->predecessors;
    FOR_EACH_PHI (phi, ssa, to)
        add_input(ssa, phi, predecessors->count);
    push_edge(ssa, predecessors, (Edge){from, index});
    ssa->is_analysed = false;
    return (Edge){to, predecessors->count - 1};
}

static void detach(Ssa *ssa, Edge edge) {
    EdgeList *predecessors = &ssa_block(ssa, edge.block)->predecessors;
    uint32_t last = --predecessors->count;
    ssa->is_analysed = false;
    if (edge.index == last)
        return;
    Edge moved = predecessors->items[edge.index] = predecessors->items[last];
    ssa_block(ssa, moved.block)->successors.items[moved.index].index = edge.index;
    FOR_EACH_PHI (phi, ssa, edge.block)
        ssa_inputs(ssa, phi)[edge.index] = ssa_inputs(ssa, phi)[last];
}

void ssa_add_edge(Ssa *ssa, BlockId from, BlockId to) {
    EdgeList *successors = &ssa_block(ssa, from)->successors;
    push_edge(ssa, successors, attach(ssa, from, successors->count, to));
}

// A jump has no place of its own in the source.
static void append_goto(Ssa *ssa, BlockId block) {
    ssa_move_to_end(ssa, ssa_create(ssa, (IrInstruction){.operation = IR_GOTO}), block);
}

void ssa_add_goto(Ssa *ssa, BlockId from, BlockId to) {
    append_goto(ssa, from);
    ssa_add_edge(ssa, from, to);
}

void ssa_redirect(Ssa *ssa, BlockId from, uint32_t index, BlockId to) {
    Edge *edge = &ssa_block(ssa, from)->successors.items[index];
    if (UNLIKELY(ssa_block(ssa, edge->block)->marks))
        story_redirect(ssa, from, edge->block, to);
    detach(ssa, *edge);
    *edge = attach(ssa, from, index, to);
}

void ssa_keep_successor(Ssa *ssa, BlockId block, uint32_t index) {
    EdgeList *successors = &ssa_block(ssa, block)->successors;
    for (uint32_t i = 0; i < successors->count; i++)
        if (i != index)
            detach(ssa, successors->items[i]);
    Edge kept = successors->items[0] = successors->items[index];
    successors->count = 1;
    ssa_block(ssa, kept.block)->predecessors.items[kept.index].index = 0;
    IrInstruction *last = ssa_terminator(ssa, block);
    *last = (IrInstruction){IR_GOTO, .position = last->position};
}

void ssa_keep_successors(Ssa *ssa, BlockId block, const bool *is_kept) {
    EdgeList *successors = &ssa_block(ssa, block)->successors;
    for (uint32_t i = 0; i < successors->count; i++)
        if (!is_kept[i])
            detach(ssa, successors->items[i]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < successors->count; i++) {
        if (!is_kept[i])
            continue;
        Edge kept = successors->items[count] = successors->items[i];
        ssa_block(ssa, kept.block)->predecessors.items[kept.index].index = count++;
    }
    successors->count = count;
}

void ssa_drop_successors(Ssa *ssa, BlockId block) {
    EdgeList *successors = &ssa_block(ssa, block)->successors;
    while (successors->count != 0)
        detach(ssa, successors->items[--successors->count]);
}

BlockId ssa_split_edge(Ssa *ssa, BlockId from, uint32_t index) {
    BlockId middle = ssa_add_block(ssa);
    Edge *edge = &ssa_block(ssa, from)->successors.items[index];
    append_goto(ssa, middle);
    push_edge(ssa, &ssa_block(ssa, middle)->predecessors, (Edge){from, index});
    push_edge(ssa, &ssa_block(ssa, middle)->successors, *edge);
    ssa_block(ssa, edge->block)->predecessors.items[edge->index] = (Edge){middle, 0};
    *edge = (Edge){middle, 0};
    return middle;
}

// Moves the instructions from `value` on, and the successors, from one block to another.
static void move_tail(Ssa *ssa, IrValue value, BlockId from, BlockId to) {
    for (IrValue next; value != IR_NO_VALUE; value = next) {
        next = ssa_links(ssa, value)->next;
        ssa_move_to_end(ssa, value, to);
    }
    EdgeList successors = ssa_block(ssa, to)->successors = ssa_block(ssa, from)->successors;
    ssa_block(ssa, from)->successors = (EdgeList){0};
    for (uint32_t i = 0; i < successors.count; i++) {
        Edge edge = successors.items[i];
        ssa_block(ssa, edge.block)->predecessors.items[edge.index].block = to;
    }
    ssa->is_analysed = false;
}

BlockId ssa_split_block(Ssa *ssa, IrValue value) {
    BlockId rest = ssa_add_block(ssa);
    move_tail(ssa, value, ssa_block_of(ssa, value), rest);
    return rest;
}

void ssa_join(Ssa *ssa, BlockId block) {
    BlockId next = ssa_successor(ssa, block, 0);
    FOR_EACH_PHI (phi, ssa, next)
        ssa_replace(ssa, phi, ssa_inputs(ssa, phi)[0]);
    ssa_remove(ssa, ssa_block(ssa, block)->last);
    if (UNLIKELY(ssa_block(ssa, next)->marks))
        story_join(ssa, block, next);
    ssa_block(ssa, next)->predecessors.count = 0;
    move_tail(ssa, ssa_block(ssa, next)->first, next, block);
}
