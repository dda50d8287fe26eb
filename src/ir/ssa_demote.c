// Values to variables, so that a pass may copy blocks and move edges with no phis to mend.
#include "ir/story.h"

// The variable's old value is read at the top of the block, so that no later set can disturb it.
static void demote_phi(Ssa *ssa, IrValue phi) {
    IrType type = ssa_type(ssa, phi);
    IrSlot slot = ssa_new_slot(ssa, type, 0, 0);
    ssa_reserve(ssa, ssa_input_count(ssa, phi));
    const EdgeList *predecessors = &ssa_block(ssa, ssa_block_of(ssa, phi))->predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++)
        ssa_insert(ssa, ssa_block(ssa, predecessors->items[i].block)->last, IR_SET, IR_VOID, slot,
                   ssa_inputs(ssa, phi)[i], 0);
    IrInstruction *instruction = ssa_at(ssa, phi);
    instruction->operation = IR_GET;
    instruction->a = slot;
    instruction->b = 0;
}

static void demote_phis(Ssa *ssa, BlockId block) {
    IrValue first = ssa_after_phis(ssa, block);
    for (IrValue phi; (phi = ssa_links(ssa, first)->previous) != IR_NO_VALUE; first = phi)
        demote_phi(ssa, phi);
}

// `slots` has one more than the variable of each value that has been given one.
static void demote_operand(Ssa *ssa, IrSlot *slots, IrValue *operand, IrValue before) {
    IrType type = ssa_type(ssa, *operand);
    if (slots[*operand] == 0) {
        slots[*operand] = ssa_new_slot(ssa, type, 0, 0) + 1;
        ssa_insert(ssa, ssa_links(ssa, *operand)->next, IR_SET, IR_VOID, slots[*operand] - 1,
                   *operand, 0);
    }
    *operand = ssa_insert(ssa, before, IR_GET, type, slots[*operand] - 1, 0, 0);
}

void ssa_demote(Ssa *ssa, const bool *is_chosen) {
    ArenaMark mark = arena_mark(ssa->scratch);
    if (UNLIKELY(ssa->story))
        story_name_values(ssa, is_chosen);
    for (BlockId block = ENTRY_BLOCK; block < ssa->blocks.count; block++) {
        if (!is_chosen[block] || ssa_block(ssa, block)->first == IR_NO_VALUE)
            continue;
        demote_phis(ssa, block);
        for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++)
            demote_phis(ssa, ssa_successor(ssa, block, i));
    }
    ssa_reserve(ssa, ssa->inputs.count);
    IrSlot *slots = NEW_ARRAY(ssa->scratch, IrSlot, ssa_value_count(ssa));
    for (BlockId block = ENTRY_BLOCK; block < ssa->blocks.count; block++)
        FOR_EACH_VALUE (value, ssa, block) {
            bool is_phi = ssa_at(ssa, value)->operation == IR_PHI;
            uint32_t index = 0;
            FOR_EACH_OPERAND (operand, ssa, value) {
                BlockId user = is_phi ? ssa_predecessor(ssa, block, index++) : block;
                BlockId definer = ssa_block_of(ssa, *operand);
                if (definer != NO_BLOCK && definer != user && is_chosen[definer])
                    demote_operand(ssa, slots, operand,
                                   is_phi ? ssa_block(ssa, user)->last : value);
            }
        }
    arena_rewind(ssa->scratch, mark);
}
