// Register allocation from start to end, and its last steps: choosing where values are stored,
// giving out slots and putting the code together.
#include "codegen/allocate/allocator.h"

#include <stdlib.h>

enum { MOST_HOISTED_MOVES = 4 };

static void add_spares(Allocator *a) {
    uint8_t sizes[BANK_COUNT] = {0};
    for (Virtual value = 1; value < a->mir->virtuals.count; value++)
        sizes[facts_of(a, value)->bank] =
            MAX(sizes[facts_of(a, value)->bank], facts_of(a, value)->size);
    for (Bank bank = 0; bank < BANK_COUNT; bank++)
        for (size_t i = 0; i < COUNT_OF(a->spare[bank]); i++)
            a->spare[bank][i] = mir_new_virtual(a->mir, bank, sizes[bank]);
}

static void begin(Allocator *a) {
    const Mir *mir = a->mir;
    add_spares(a);
    uint32_t count = mir->virtuals.count;
    a->values = arena_allocate(a->arena, count * sizeof *a->values);
    a->webs = arena_allocate(a->arena, count * sizeof *a->webs);
    for (Virtual value = 0; value < count; value++) {
        a->values[value] =
            (Value){.web = value, .next_use = NEVER, .reg = NO_REGISTER, .first_reg = IN_SLOT};
        a->webs[value] = (Web){.hint = NO_REGISTER, .home = NO_REGISTER};
    }
    a->blocks = NEW_ARRAY(a->arena, BlockFacts, a->ssa->blocks.count);
    a->next_uses = arena_allocate(a->arena, mir->operands.count * sizeof *a->next_uses);
    a->phi_uses = arena_allocate(a->arena, mir->phis.count * sizeof *a->phi_uses);
    RESERVE(a->arena, &a->steps, 2 * mir->instructions.count);
}

// ---- Stores

// One store at the definition may run a little more often than several, and still be better.
static bool is_stored_at_once(const Allocator *a, Virtual value) {
    const Value *facts = &a->values[value];
    float allowance = facts->stores > 1 && !a->mir->blocks[facts->block].is_early ? 0.4F : 1.01F;
    return facts->first_reg != IN_SLOT &&
           (a->webs[value].is_resident ||
            (facts->stores != 0 && facts->store_cost > allowance * frequency_of(a, facts->block)));
}

static const MirInstruction *instruction_of(const Allocator *a, uint32_t step) {
    uint32_t count = a->mir->instructions.count;
    return step < count ? &a->mir->instructions.items[step] : &a->added.items[step - count];
}

static const MirOperand *added_operands_of(const Allocator *a, const MirInstruction *added) {
    return &a->added_operands.items[added->first_operand - a->mir->operands.count];
}

static bool is_needless_store(const Allocator *a, const MirInstruction *instruction) {
    return instruction->opcode == MIR_MOVE && instruction->details[0] &&
           is_stored_at_once(a, added_operands_of(a, instruction)->value);
}

static void store_if_chosen(Allocator *a, Virtual value) {
    if (is_stored_at_once(a, value))
        emit_move(a, (Location){value, IN_SLOT}, (Location){value, a->values[value].first_reg});
}

static void copy_steps(Allocator *a, uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; i++) {
        uint32_t step = a->steps.items[i];
        const MirInstruction *instruction = instruction_of(a, step);
        if (is_needless_store(a, instruction))
            continue;
        PUSH(a->arena, &a->steps, step);
        a->source = instruction->source;
        if (step < a->mir->instructions.count)
            FOR_EACH_MIR_OPERAND (operand, a->mir, instruction)
                if (operand->role & MIR_DEFINES)
                    store_if_chosen(a, operand->value);
    }
}

static bool has_edge_moves(const Allocator *a, BlockId block) {
    return ssa_terminator(a->ssa, block)->operation == IR_GOTO &&
           ssa_block(a->ssa, ssa_successor(a->ssa, block, 0))->predecessors.count > 1;
}

// The likelier successor of a branch if all that it does is fill registers which the other way has
// no use for. That is better done before the branch, which can then go straight on.
static BlockId find_hoisted_way(const Allocator *a, BlockId block, const uint32_t *edge_steps) {
    if (ssa_terminator(a->ssa, block)->operation != IR_IF)
        return NO_BLOCK;
    bool is_second = frequency_of(a, ssa_successor(a->ssa, block, 1)) >
                     frequency_of(a, ssa_successor(a->ssa, block, 0));
    BlockId way = ssa_successor(a->ssa, block, is_second);
    BlockId other = ssa_successor(a->ssa, block, !is_second);
    uint32_t first = edge_steps[ssa_block(a->ssa, way)->rank];
    uint32_t count = edge_steps[ssa_block(a->ssa, way)->rank + 1] - first;
    RegisterSet needed = a->blocks[other].entry.occupied;
    if (a->blocks[way].step_count != 0 || count == 0 || count > MOST_HOISTED_MOVES ||
        a->mir->blocks[block].is_early)
        return NO_BLOCK;
    const BlockFacts *facts = &a->blocks[block];
    FOR_EACH_MIR_OPERAND (
        tested, a->mir,
        instruction_of(a, a->steps.items[facts->first_step + facts->step_count - 1]))
        needed |= set_of(tested->reg);
    for (uint32_t i = first; i < first + count; i++) {
        const MirInstruction *move = instruction_of(a, a->steps.items[i]);
        unsigned reg = added_operands_of(a, move)->reg;
        if (move->opcode != MIR_MOVE || reg == IN_SLOT || needed & register_bit(reg))
            return NO_BLOCK;
    }
    return way;
}

static void copy_edge_steps(Allocator *a, BlockId block, const uint32_t *edge_steps) {
    uint32_t rank = ssa_block(a->ssa, block)->rank;
    if (!a->blocks[block].has_edge_steps_placed)
        copy_steps(a, edge_steps[rank], edge_steps[rank + 1] - edge_steps[rank]);
    a->blocks[block].has_edge_steps_placed = true;
}

// Lists each block's steps anew, after all the others, with its edge's and with the chosen stores.
static void finish_steps(Allocator *a) {
    uint32_t *edge_steps = arena_allocate(a->arena, (a->ssa->order.count + 1) * sizeof *edge_steps);
    edge_steps[0] = a->steps.count;
    FOR_EACH_BLOCK (block, a->ssa) {
        if (has_edge_moves(a, block))
            connect_edge(a, block);
        edge_steps[block_rank + 1] = a->steps.count;
    }
    FOR_EACH_BLOCK (block, a->ssa) {
        BlockFacts *facts = &a->blocks[block];
        uint32_t first = a->steps.count;
        a->source = IR_NO_VALUE;
        for (uint32_t i = 0; i < a->mir->blocks[block].phi_count; i++)
            store_if_chosen(a, phi_of(a, block, i)->result);
        BlockId way = find_hoisted_way(a, block, edge_steps);
        uint32_t before = facts->step_count - (way != NO_BLOCK);
        copy_steps(a, facts->first_step, before);
        copy_edge_steps(a, way != NO_BLOCK ? way : block, edge_steps);
        copy_steps(a, facts->first_step + before, facts->step_count - before);
        facts->first_step = first;
        facts->step_count = a->steps.count - first;
    }
}

// ---- Slots

// A phi's slot is written on the edges, where the other values of the predecessors are still live.
static void widen_to_edges(Allocator *a) {
    FOR_EACH_BLOCK (block, a->ssa)
        for (uint32_t i = 0; i < a->mir->blocks[block].phi_count; i++) {
            Web *web = web_of(a, phi_of(a, block, i)->result);
            for (uint32_t j = 0; web->has_slot && j < ssa_block(a->ssa, block)->predecessors.count;
                 j++) {
                uint32_t end = 2 * a->blocks[ssa_predecessor(a->ssa, block, j)].end;
                web->from = MIN(web->from, end - 1);
                web->to = MAX(web->to, end);
            }
        }
    for (Bank bank = 0; bank < BANK_COUNT; bank++)
        for (size_t i = 0; i < COUNT_OF(a->spare[bank]); i++)
            a->webs[a->spare[bank][i]].to = 2 * a->point_count;
}

// Webs whose spans do not touch share a slot. An event is a time, whether a span ends, and its web.
static void give_slots(Allocator *a) {
    Mir *mir = a->mir;
    widen_to_edges(a);
    Vector(uint64_t) events = {0};
    for (Virtual id = 1; id < mir->virtuals.count; id++) {
        if (!a->webs[id].has_slot)
            continue;
        PUSH(a->arena, &events, (uint64_t)a->webs[id].from << 33 | id);
        if (!a->ssa->function.calls_returns_twice)
            PUSH(a->arena, &events, ((uint64_t)a->webs[id].to << 1 | 1) << 32 | id);
    }
    if (events.count == 0)
        return;
    qsort(events.items, events.count, sizeof *events.items, compare_uint64);
    Vector(uint32_t) free[3] = {{0}};
    for (uint32_t i = 0; i < events.count; i++) {
        VirtualFacts *facts = &mir->virtuals.items[(uint32_t)events.items[i]];
        __typeof__(&free[0]) list = &free[facts->size / 16];
        if (events.items[i] >> 32 & 1)
            PUSH(a->arena, list, facts->slot);
        else
            facts->slot = list->count != 0 ? list->items[--list->count]
                                           : (mir->spill_size += facts->size) - facts->size;
    }
    for (Virtual value = 1; value < mir->virtuals.count; value++)
        mir->virtuals.items[value].slot = facts_of(a, a->values[value].web)->slot;
}

static void replace_code(Allocator *a) {
    Mir *mir = a->mir;
    RESERVE(a->arena, &mir->operands, a->added_operands.count);
    for (uint32_t i = 0; i < a->added_operands.count; i++)
        mir->operands.items[mir->operands.count++] = a->added_operands.items[i];
    uint32_t first = a->blocks[ENTRY_BLOCK].first_step;
    uint32_t count = 1 + a->steps.count - first;
    MirInstruction *code = arena_allocate(a->arena, count * sizeof *code);
    code[0] = (MirInstruction){0};
    for (uint32_t i = 1; i < count; i++) {
        code[i] = *instruction_of(a, a->steps.items[first + i - 1]);
        mir->written |= code[i].clobbers;
        FOR_EACH_MIR_OPERAND (operand, mir, &code[i])
            if (operand->role & MIR_DEFINES || code[i].opcode == MIR_SWAP)
                mir->written |= set_of(operand->reg);
    }
    FOR_EACH_BLOCK (id, a->ssa) {
        mir->blocks[id].first = 1 + a->blocks[id].first_step - first;
        mir->blocks[id].count = a->blocks[id].step_count;
    }
    for (uint32_t i = 0; mir->ssa->story && i < mir->phis.count; i++) {
        MirPhi *phi = &mir->phis.items[i];
        phi->reg = a->values[phi->result].first_reg;
        if (phi->reg == IN_SLOT && !web_of(a, phi->result)->has_slot)
            phi->reg = ANY_REGISTER;
    }
    mir->instructions.items = code;
    mir->instructions.count = mir->instructions.capacity = count;
}

bool mir_allocate(Mir *mir, const RegisterFile *registers) {
    Allocator a = {.mir = mir, .ssa = mir->ssa, .arena = mir->arena, .file = registers};
    begin(&a);
    find_liveness(&a);
    find_obstacles(&a);
    join_webs(&a);
    choose_homes(&a);
    walk_blocks(&a);
    if (a.has_failed)
        return false;
    finish_steps(&a);
    give_slots(&a);
    replace_code(&a);
    return true;
}
