// Giving each loop the preheader that the passes need, and measuring loops that are to be copied.
// Back edges are left as they are, so an interpreter's handlers each keep their own.
#include "opt/loop/loop.h"

enum { CALL_SIZE = 4 };

BlockId loop_preheader(const Ssa *ssa, LoopId loop) {
    const BasicBlock *header = ssa_block(ssa, ssa->loops.items[loop].header);
    const BasicBlock *above = ssa_block(ssa, header->dominator);
    bool leads_only_there = ssa_at(ssa, above->last)->operation == IR_GOTO &&
                            above->successors.items[0].block == ssa->loops.items[loop].header;
    return leads_only_there ? header->dominator : NO_BLOCK;
}

// Moves the edges that enter a loop to a new block, with phis for what they bring.
static void gather_entries(Optimizer *o, BlockId header, const Edge *entries, uint32_t count) {
    Ssa *ssa = o->ssa;
    Vector(IrValue) brought = {0};
    FOR_EACH_PHI (phi, ssa, header)
        for (uint32_t i = 0; i < count; i++) {
            Edge edge = ssa_block(ssa, entries[i].block)->successors.items[entries[i].index];
            PUSH(o->scratch, &brought, ssa_inputs(ssa, phi)[edge.index]);
        }
    BlockId preheader = ssa_add_block(ssa);
    for (uint32_t i = 0; i < count; i++)
        ssa_redirect(ssa, entries[i].block, entries[i].index, preheader);
    ssa_add_goto(ssa, preheader, header);
    uint32_t index = ssa_block(ssa, header)->predecessors.count - 1;
    const IrValue *inputs = brought.items;
    FOR_EACH_PHI (phi, ssa, header) {
        IrValue merged = ssa_add_phi(ssa, preheader, ssa_type(ssa, phi));
        assert(inputs);
        memcpy(ssa_inputs(ssa, merged), inputs, count * sizeof *inputs);
        ssa_inputs(ssa, phi)[index] = merged;
        inputs += count;
    }
}

// A block that is added for one loop has no rank, and so is rightly outside those that follow.
void loop_prepare(Optimizer *o) {
    Ssa *ssa = o->ssa;
    bool has_new_phis = false;
    Vector(Edge) entries = {0};
    for (LoopId loop = 1; loop < ssa->loops.count; loop++) {
        if (loop_preheader(ssa, loop) != NO_BLOCK)
            continue;
        BlockId header = ssa->loops.items[loop].header;
        const EdgeList *predecessors = &ssa_block(ssa, header)->predecessors;
        entries.count = 0;
        for (uint32_t i = 0; i < predecessors->count; i++)
            if (!ssa_in_loop(ssa, loop, predecessors->items[i].block))
                PUSH(o->scratch, &entries, predecessors->items[i]);
        if (entries.count == 1)
            ssa_split_edge(ssa, entries.items[0].block, entries.items[0].index);
        else
            gather_entries(o, header, entries.items, entries.count);
        has_new_phis |= entries.count != 1;
    }

    if (has_new_phis)
        ssa_tidy(ssa);
    ssa_analyse(ssa);
}

uint32_t loop_block_size(const Ssa *ssa, BlockId block, uint32_t limit) {
    uint32_t size = 0;
    FOR_EACH_VALUE (value, ssa, block) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        switch (instruction->operation) {
        case IR_PHI:
        case IR_GOTO:
        case IR_TRUNCATE:
            break;
        case IR_CALL:
            if (ssa_call_of(ssa, instruction)->flags & IR_CALL_RETURNS_TWICE)
                return limit + 1;
            size += CALL_SIZE + ssa_call_of(ssa, instruction)->argument_count;
            break;
        case IR_SWITCH:
            size += CALL_SIZE + ssa->function.switches.items[instruction->b].case_count;
            break;
        case IR_ASM:
        case IR_INDIRECT_JUMP:
            return limit + 1;
        default:
            size++;
        }
        if (size > limit)
            break;
    }
    return ssa_block(ssa, block)->symbol ? limit + 1 : size;
}

uint32_t loop_size(const Ssa *ssa, LoopId loop, uint32_t limit) {
    uint32_t size = 0;
    FOR_EACH_BLOCK_IN (block, ssa, loop)
        if ((size += loop_block_size(ssa, block, limit)) > limit)
            break;
    return size;
}
