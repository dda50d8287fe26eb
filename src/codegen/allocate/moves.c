// Moves between registers and slots, one at a time or many at once.
#include "codegen/allocate/allocator.h"

static void add_instruction(Allocator *a, MirInstruction instruction, const Location *places) {
    instruction.first_operand = a->mir->operands.count + a->added_operands.count;
    instruction.source = a->source;
    for (uint32_t i = 0; i < instruction.operand_count; i++) {
        MirOperand operand = {places[i].value, i == 0 ? MIR_DEFINES : MIR_USE, places[i].reg, 0, 0};
        if (places[i].reg == IN_SLOT)
            web_of(a, places[i].value)->has_slot = true;
        PUSH(a->arena, &a->added_operands, operand);
    }
    PUSH(a->arena, &a->steps, a->mir->instructions.count + a->added.count);
    PUSH(a->arena, &a->added, instruction);
}

void emit_move(Allocator *a, Location to, Location from) {
    if (to.reg != IN_SLOT)
        a->holders[to.reg] = to.value;
    if (from.reg != NO_REGISTER) {
        add_instruction(a, (MirInstruction){MIR_MOVE, .operand_count = 2}, (Location[]){to, from});
        return;
    }
    const MirInstruction *recipe = &a->mir->instructions.items[facts_of(a, from.value)->recipe];
    add_instruction(a, *recipe, &(Location){from.value, to.reg});
    LAST(&a->added_operands).field = mir_operands(a->mir, recipe)->field;
}

void emit_store(Allocator *a, Virtual value, unsigned reg) {
    emit_move(a, (Location){value, IN_SLOT}, (Location){value, reg});
    LAST(&a->added).details[0] = true;
    a->values[value].store_cost += a->frequency;
    a->values[value].stores += a->values[value].stores != UINT16_MAX;
}

typedef struct {
    Allocator *a;
    RegisterSet settled; // hold what they must at the end
    uint32_t readers[MOST_REGISTERS];
} Shuffler;

static uint32_t *readers_of(Shuffler *s, Location place) {
    return place.reg < MOST_REGISTERS ? &s->readers[place.reg]
                                      : &web_of(s->a, place.value)->readers;
}

static unsigned find_spare(const Shuffler *s, Virtual value) {
    RegisterSet spare = bank_of(s->a, value) & ~s->settled & ~s->a->unopened;
    FOR_EACH_REGISTER (reg, spare)
        if (s->readers[reg] != 0)
            spare &= ~register_bit(reg);
    return best_of(s->a, spare);
}

// What goes to a slot from anywhere but a register passes through one, which may be borrowed.
static void make_move(Shuffler *s, Move move) {
    Allocator *a = s->a;
    if (move.to.reg != IN_SLOT || move.from.reg < MOST_REGISTERS) {
        emit_move(a, move.to, move.from);
    } else {
        unsigned reg = find_spare(s, move.to.value);
        Location lent = {a->spare[facts_of(a, move.to.value)->bank][0], IN_SLOT};
        bool is_borrowed = reg == NO_REGISTER;
        if (is_borrowed) {
            reg = best_of(a, bank_of(a, move.to.value));
            emit_move(a, lent, (Location){lent.value, reg});
        }
        emit_move(a, (Location){move.from.value, reg}, move.from);
        emit_move(a, move.to, (Location){move.from.value, reg});
        if (is_borrowed)
            emit_move(a, (Location){lent.value, reg}, lent);
    }
    --*readers_of(s, move.from);
    s->settled |= set_of(move.to.reg);
}

// Makes the moves whose targets nothing is still to read, and returns whether there were any.
static bool make_ready_moves(Shuffler *s, bool only_to_slots) {
    Allocator *a = s->a;
    uint32_t left = 0;
    for (uint32_t i = 0; i < a->moves.count; i++) {
        Move move = a->moves.items[i];
        if (*readers_of(s, move.to) == 0 && (!only_to_slots || move.to.reg == IN_SLOT))
            make_move(s, move);
        else
            a->moves.items[left++] = move;
    }
    bool has_moved = left != a->moves.count;
    a->moves.count = left;
    return has_moved;
}

// Does the last move by an exchange, after which the one that read its target reads its source.
static void swap(Shuffler *s) {
    Allocator *a = s->a;
    Move move = a->moves.items[--a->moves.count];
    Move *reader = a->moves.items;
    while (reader->from.reg != move.to.reg)
        reader++;
    Virtual widest = facts_of(a, move.to.value)->size >= facts_of(a, reader->to.value)->size
                         ? move.to.value
                         : reader->to.value;
    add_instruction(a, (MirInstruction){MIR_SWAP, .operand_count = 2},
                    (Location[]){{widest, move.to.reg}, {widest, move.from.reg}});
    a->holders[move.to.reg] = move.to.value;
    a->holders[move.from.reg] = reader->to.value;
    s->readers[move.to.reg] = 0;
    s->settled |= register_bit(move.to.reg);
    reader->from.reg = move.from.reg;
    if (reader->to.reg == reader->from.reg) {
        s->readers[reader->to.reg] = 0;
        s->settled |= register_bit(reader->to.reg);
        *reader = a->moves.items[--a->moves.count];
    }
}

// Only cycles are left. One source steps aside, to a register or else a slot.
static void break_cycle(Shuffler *s) {
    Move *move = &LAST(&s->a->moves);
    Virtual value = move->from.value;
    Bank bank = facts_of(s->a, value)->bank;
    unsigned reg = find_spare(s, value);
    if (move->to.reg != IN_SLOT && move->from.reg != IN_SLOT &&
        (reg == NO_REGISTER || bank == BANK_GENERAL)) {
        swap(s);
        return;
    }
    Location aside =
        reg != NO_REGISTER ? (Location){value, reg} : (Location){s->a->spare[bank][1], IN_SLOT};
    make_move(s, (Move){aside, move->from});
    s->settled &= ~set_of(aside.reg);
    ++*readers_of(s, move->from = aside);
}

void emit_moves(Allocator *a, RegisterSet kept) {
    if (a->moves.count == 0)
        return;
    Shuffler s = {a, kept, {0}};
    for (uint32_t i = 0; i < a->moves.count; i++)
        ++*readers_of(&s, a->moves.items[i].from);
    make_ready_moves(&s, true);
    while (a->moves.count != 0)
        if (!make_ready_moves(&s, false))
            break_cycle(&s);
}
