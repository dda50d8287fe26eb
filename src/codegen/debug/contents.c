// What the registers and spill slots hold after allocation. A place holds a value at the top of a
// block only if it does on every way there, so it never holds one from an earlier round of a loop.
#include "codegen/debug/whereabouts.h"

static unsigned place_of(const Contents *contents, Virtual value, unsigned reg) {
    if (reg != IN_SLOT)
        return reg;
    uint32_t place = MOST_REGISTERS + contents->mir->virtuals.items[value].slot / 8;
    return place < contents->place_count ? place : NO_PLACE;
}

void contents_pass(const Contents *contents, const MirInstruction *instruction, Virtual *held) {
    const MirOperand *operands = mir_operands(contents->mir, instruction);
    if (instruction->opcode >= MIR_MOVE) {
        unsigned to = place_of(contents, operands[0].value, operands[0].reg);
        unsigned from = place_of(contents, operands[1].value, operands[1].reg);
        Virtual moved = from != NO_PLACE ? held[from] : NO_VIRTUAL;
        if (instruction->opcode == MIR_SWAP)
            held[from] = held[to];
        if (to != NO_PLACE)
            held[to] = moved;
        return;
    }
    FOR_EACH_REGISTER (reg, mir_lost_across(instruction))
        held[reg] = NO_VIRTUAL;
    FOR_EACH_MIR_OPERAND (operand, contents->mir, instruction) {
        unsigned place = operand->role & MIR_DEFINES
                             ? place_of(contents, operand->value, operand->reg)
                             : NO_PLACE;
        if (place != NO_PLACE)
            held[place] = operand->value;
    }
}

// Predecessors that have not been seen yet are taken to agree.
static void join_predecessors(const Contents *contents, BlockId block, Virtual *held) {
    const Mir *mir = contents->mir;
    bool is_first = true;
    for (uint32_t i = 0; i < ssa_block(mir->ssa, block)->predecessors.count; i++) {
        const Virtual *before = contents->at_exit[ssa_predecessor(mir->ssa, block, i)];
        if (before && is_first)
            memcpy(held, before, contents->place_count * sizeof *held);
        else if (before)
            for (uint32_t place = 0; place < contents->place_count; place++)
                held[place] = held[place] == before[place] ? held[place] : NO_VIRTUAL;
        is_first &= !before;
    }
    if (is_first)
        memset(held, 0, contents->place_count * sizeof *held);
    for (uint32_t i = 0; i < mir->blocks[block].phi_count; i++) {
        const MirPhi *phi = &mir->phis.items[mir->blocks[block].first_phi + i];
        if (phi->reg == ANY_REGISTER)
            continue;
        unsigned place = place_of(contents, phi->result, phi->reg);
        if (place != NO_PLACE)
            held[place] = phi->result;
    }
}

// A block that is copied is entered once for each of its predecessors, so its join is kept.
void contents_enter(const Contents *contents, BlockId block, Virtual *held) {
    size_t size = contents->place_count * sizeof *held;
    if (contents->at_copy[block]) {
        memcpy(held, contents->at_copy[block], size);
        return;
    }
    join_predecessors(contents, block, held);
    if (contents->mir->blocks[block].is_copied)
        contents->at_copy[block] = arena_copy(contents->mir->ssa->scratch, held, size);
}

Contents contents_find(const Mir *mir) {
    const Ssa *ssa = mir->ssa;
    Contents contents = {mir, MOST_REGISTERS + MIN(mir->spill_size / 8, MOST_SPILL_PLACES),
                         NEW_ARRAY(ssa->scratch, Virtual *, ssa->blocks.count),
                         NEW_ARRAY(ssa->scratch, Virtual *, ssa->blocks.count)};
    size_t size = contents.place_count * sizeof(Virtual);
    bool *is_settled = NEW_ARRAY(ssa->scratch, bool, ssa->blocks.count);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        FOR_EACH_BLOCK (block, ssa) {
            if (is_settled[block])
                continue;
            is_settled[block] = true;
            Virtual held[MOST_PLACES];
            join_predecessors(&contents, block, held);
            for (uint32_t i = 0; i < mir->blocks[block].count; i++)
                contents_pass(&contents, mir_instruction_in(mir, block, i), held);
            Virtual **known = &contents.at_exit[block];
            if (*known && memcmp(*known, held, size) == 0)
                continue;
            *known = memcpy(*known ? *known : arena_allocate(ssa->scratch, size), held, size);
            for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++) {
                is_settled[ssa_successor(ssa, block, i)] = false;
                goes_on |= ssa_block(ssa, ssa_successor(ssa, block, i))->rank <= block_rank;
            }
        }
    }
    return contents;
}
