// Registers for one instruction's operands: first those that are fixed, then the other uses, and
// then the definitions.
#include "codegen/allocate/allocator.h"

#include <float.h>

enum { PLENTY = 10 }; // of free registers

typedef struct {
    Allocator *a;
    const MirInstruction *instruction;
    MirOperand *operands;
    uint32_t *next_uses;
    RegisterSet fixed_uses;
    RegisterSet destroyed; // by the time that it ends, apart from free definitions
    RegisterSet spoiled;   // before it has read its uses
    RegisterSet read;      // by the uses that have their places
    RegisterSet written;   // by the definitions that have theirs
    RegisterSet dying;     // hold values that are not wanted afterwards
    uint64_t tied;         // bit n is set if a definition must overwrite use n
} Step;

static bool is_dirty(const Allocator *a, unsigned reg) {
    return a->dirty & register_bit(reg);
}

static void make_clean(Allocator *a, unsigned reg) {
    if (is_dirty(a, reg))
        emit_store(a, a->holders[reg], reg);
    a->dirty &= ~register_bit(reg);
}

static void evict(Allocator *a, unsigned reg) {
    make_clean(a, reg);
    vacate(a, reg);
}

// The lowest is evicted: first what this block is done with, and of the rest what it wants last.
static float worth_of(const Allocator *a, unsigned reg) {
    Virtual value = a->holders[reg];
    const Web *web = web_of(a, value);
    float cost = has_recipe(a, value) ? 0.5F + 0.5F * (float)facts_of(a, value)->surcharge
                 : is_dirty(a, reg)   ? 1.5F
                                      : 1;
    uint32_t next_use = a->values[value].next_use;
    if (next_use != NEVER)
        return 4 + cost / (float)(next_use - a->point + 1);
    float weight = cost * (web->region == a->region ? web->weight : 0);
    return (web->home == reg ? 2.0F : 0) + cost / 4 + weight / (weight + a->frequency);
}

static unsigned find_victim(const Allocator *a, RegisterSet registers) {
    unsigned victim = NO_REGISTER;
    float least = FLT_MAX;
    FOR_EACH_REGISTER (reg, registers) {
        float worth = worth_of(a, reg);
        if (worth < least) {
            least = worth;
            victim = reg;
        }
    }
    return victim;
}

static unsigned evict_one_of(Allocator *a, RegisterSet registers) {
    unsigned victim = find_victim(a, registers);
    evict(a, victim);
    return victim;
}

// A free register among those allowed, or NO_REGISTER. An early block spares the preserved ones.
static unsigned find_free(Allocator *a, Virtual value, RegisterSet allowed, RegisterSet liked) {
    const Web *web = web_of(a, value);
    RegisterSet free = allowed & ~a->occupied & ~a->unopened;
    if (a->mir->blocks[a->block].is_early && free & ~a->file->preserved)
        free &= ~a->file->preserved;
    if (free & set_of(web->home))
        return web->home;
    if (free & (liked | set_of(web->hint)))
        return best_of(a, free & liked ? free & liked : set_of(web->hint));
    if (free == 0)
        return NO_REGISTER;
    RegisterSet quiet = free & ~homes_ahead(a);
    return best_of(a, quiet != 0 ? quiet : free);
}

static unsigned obtain(Allocator *a, Virtual value, RegisterSet blocked, RegisterSet liked) {
    RegisterSet allowed = bank_of(a, value) & ~blocked;
    unsigned reg = find_free(a, value, allowed, liked);
    if (reg != NO_REGISTER)
        return reg;
    if (allowed & a->occupied)
        return evict_one_of(a, allowed & a->occupied);
    a->has_failed |= allowed == 0;
    reg = best_of(a, allowed != 0 ? allowed : bank_of(a, value));
    a->unopened &= ~register_bit(reg);
    return reg;
}

// Queues a move of the value in `reg`, which leaves that register at once.
static void relocate(Allocator *a, unsigned reg, unsigned target) {
    Virtual value = a->holders[reg];
    bool was_dirty = is_dirty(a, reg);
    PUSH(a->arena, &a->moves, (Move){{value, target}, {value, reg}});
    vacate(a, reg);
    occupy(a, target, value, was_dirty);
}

void send_home(Allocator *a, RegisterSet registers) {
    for (RegisterSet before = 0; registers != before;) {
        before = registers;
        FOR_EACH_REGISTER (reg, registers & a->occupied) {
            const Web *web = web_of(a, a->holders[reg]);
            if (web->is_local || !(set_of(web->home) & ~a->occupied))
                continue;
            relocate(a, reg, web->home);
            emit_moves(a, ~(RegisterSet)0);
            registers &= ~register_bit(reg);
        }
    }
}

// ---- Fixed registers

static bool dies(const Allocator *a, const MirOperand *use, uint32_t next_use) {
    if (!has_recipe(a, use->value))
        return use->role & MIR_DIES;
    unsigned reg = a->values[use->value].reg;
    if (next_use != NEVER || reg == NO_REGISTER)
        return next_use == NEVER;
    // Where registers are plentiful, it stays for the blocks that follow.
    RegisterSet free = a->file->banks[BANK_GENERAL] & ~a->occupied & ~a->file->preserved;
    return reg != web_of(a, use->value)->home && count_registers(free) < PLENTY;
}

// A register to which a value may go to be out of an instruction's way, or NO_REGISTER.
static unsigned find_refuge(const Step *s, unsigned reg, RegisterSet blocked) {
    Allocator *a = s->a;
    Virtual value = a->holders[reg];
    RegisterSet allowed = bank_of(a, value) & ~blocked;
    unsigned home = web_of(a, value)->home;
    if (has_recipe(a, value))
        return NO_REGISTER;
    if (!(s->instruction->traits & MIR_CALLS)) {
        unsigned refuge = find_free(a, value, allowed, 0);
        if (refuge != NO_REGISTER || a->moves.count != 0 || a->values[value].next_use == NEVER)
            return refuge;
        refuge = find_victim(a, allowed & a->occupied);
        return refuge != NO_REGISTER && a->values[a->holders[refuge]].next_use == NEVER
                   ? evict_one_of(a, register_bit(refuge))
                   : NO_REGISTER;
    }
    if (set_of(home) & allowed & a->occupied && a->moves.count == 0 &&
        web_of(a, a->holders[home])->home != home &&
        a->values[a->holders[home]].next_use != a->point)
        evict(a, home);
    if (set_of(home) & allowed & ~a->occupied)
        return home;
    if (!(allowed & ~a->occupied & ~a->unopened) ||
        (!is_dirty(a, reg) && a->values[value].next_use == NEVER))
        return NO_REGISTER;
    return best_of(a, allowed & ~a->occupied & ~a->unopened & ~homes_ahead(a));
}

// Moves or stores each value that is still wanted and lies in a register that will not keep it.
// `overwritten` are those that other values go to, and `wanted` those that free uses would read.
static void clear_the_way(Step *s, RegisterSet overwritten, RegisterSet wanted) {
    Allocator *a = s->a;
    RegisterSet doomed = a->occupied & (((s->destroyed | overwritten) & ~s->dying) |
                                        ((overwritten | s->spoiled) & wanted));
    RegisterSet homed = 0;
    FOR_EACH_REGISTER (reg, doomed)
        if (set_of(web_of(a, a->holders[reg])->home) & ~s->destroyed)
            homed |= register_bit(reg);
    for (unsigned round = 0; round < 2; round++)
        FOR_EACH_REGISTER (reg, round == 0 ? homed : doomed & ~homed) {
            bool is_dying = s->dying & register_bit(reg);
            unsigned refuge = find_refuge(
                s, reg, doomed | s->fixed_uses | (is_dying ? s->spoiled : s->destroyed));
            if (refuge == NO_REGISTER) {
                make_clean(a, reg);
                continue;
            }
            relocate(a, reg, refuge);
            s->dying = (s->dying & ~register_bit(reg)) | (RegisterSet)is_dying << refuge;
        }
}

static void meet_constraints(Step *s) {
    Allocator *a = s->a;
    RegisterSet overwritten = 0;
    RegisterSet wanted = 0;
    Location sources[MOST_REGISTERS];
    FOR_EACH_MIR_OPERAND (use, a->mir, s->instruction) {
        if (use->role & (MIR_DEFINES | MIR_IN_SLOT))
            continue;
        if (use->reg == ANY_REGISTER) {
            wanted |= set_of(a->values[use->value].reg);
        } else if (a->holders[use->reg] != use->value) {
            overwritten |= register_bit(use->reg);
            sources[use->reg] = location_of(a, use->value);
        }
    }
    clear_the_way(s, overwritten, wanted);
    FOR_EACH_REGISTER (reg, a->occupied & (overwritten | (s->spoiled & wanted)))
        vacate(a, reg);
    FOR_EACH_REGISTER (reg, overwritten)
        PUSH(a->arena, &a->moves, (Move){{sources[reg].value, reg}, sources[reg]});
    emit_moves(a, ~(RegisterSet)0);
    s->dying &= a->occupied;
    s->read = s->fixed_uses;
}

// ---- Uses

static void commute_if_better(Step *s) {
    const Allocator *a = s->a;
    MirOperand *first = &s->operands[1];
    MirOperand *second = &s->operands[2];
    unsigned first_reg = a->values[first->value].reg;
    unsigned second_reg = a->values[second->value].reg;
    bool is_better =
        s->dying & set_of(second_reg)
            ? !(s->dying & set_of(first_reg)) || second_reg == web_of(a, s->operands[0].value)->home
            : second_reg == NO_REGISTER && !(s->dying & set_of(first_reg)) &&
                  has_recipe(a, second->value);
    if (!is_better)
        return;
    MirOperand old = *first;
    uint32_t next_use = s->next_uses[1];
    first->value = second->value;
    first->role = (first->role & ~MIR_DIES) | (second->role & MIR_DIES);
    s->next_uses[1] = s->next_uses[2];
    second->value = old.value;
    second->role = (second->role & ~MIR_DIES) | (old.role & MIR_DIES);
    s->next_uses[2] = next_use;
}

static bool is_tied(const Step *s, uint32_t index) {
    return index < 64 && s->tied >> index & 1;
}

static bool is_free_use(const MirOperand *operand) {
    return !(operand->role & MIR_DEFINES) && operand->reg == ANY_REGISTER;
}

// Reading a slot where it lies is better than a load, unless that would serve later uses too.
static bool stays_in_slot(const Step *s, uint32_t index) {
    const Allocator *a = s->a;
    const MirOperand *use = &s->operands[index];
    RegisterSet free = bank_of(a, use->value) & ~a->occupied & ~a->unopened & ~s->read;
    return use->role & MIR_MAY_BE_IN_SLOT && !has_recipe(a, use->value) &&
           (s->next_uses[index] == NEVER || (free & (free - 1)) == 0 ||
            a->calls.before[s->next_uses[index]] != a->calls.before[a->point]);
}

static void place_uses(Step *s) {
    Allocator *a = s->a;
    RegisterSet held = s->read;
    for (uint32_t i = 0; i < s->instruction->operand_count; i++)
        if (is_free_use(&s->operands[i]))
            held |= set_of(a->values[s->operands[i].value].reg);
    bool has_slot = false;
    for (uint32_t i = 0; i < s->instruction->operand_count; i++) {
        MirOperand *use = &s->operands[i];
        if (!is_free_use(use) || is_tied(s, i))
            continue;
        unsigned reg = a->values[use->value].reg;
        if (reg == NO_REGISTER && !has_slot && stays_in_slot(s, i)) {
            has_slot = true;
            reg = IN_SLOT;
        } else if (reg == NO_REGISTER) {
            reg = obtain(a, use->value, held | s->spoiled, 0);
            if (a->holders[reg] != use->value)
                emit_move(a, (Location){use->value, reg}, location_of(a, use->value));
            occupy(a, reg, use->value, false);
            s->dying &= ~register_bit(reg);
            s->dying |= (RegisterSet)dies(a, use, s->next_uses[i]) << reg;
        }
        use->reg = reg;
        held |= set_of(reg);
        s->read |= set_of(reg);
    }
}

// ---- Definitions

// The registers of the tied uses that have no place yet.
static RegisterSet still_to_copy(const Step *s) {
    RegisterSet registers = 0;
    for (uint64_t rest = s->tied; rest != 0; rest &= rest - 1)
        registers |= set_of(s->a->values[s->operands[__builtin_ctzll(rest)].value].reg);
    return registers;
}

// A lasting value drives whatever does not belong there out of its home.
static void clear_home(Step *s, Virtual value) {
    Allocator *a = s->a;
    const Web *web = web_of(a, value);
    RegisterSet blocked = s->read | s->written | s->destroyed | still_to_copy(s);
    if (!(set_of(web->home) & a->occupied & ~blocked & ~s->dying) || web->is_local ||
        a->mir->blocks[a->block].is_early)
        return;
    Virtual other = a->holders[web->home];
    unsigned refuge =
        has_recipe(a, other) ? NO_REGISTER : find_free(a, other, bank_of(a, other) & ~blocked, 0);
    if (refuge != NO_REGISTER &&
        (a->values[other].next_use != NEVER || refuge == web_of(a, other)->home)) {
        relocate(a, web->home, refuge);
        emit_moves(a, ~(RegisterSet)0);
    } else if (a->values[other].next_use == NEVER) {
        evict(a, web->home);
    }
}

static void place_tied(Step *s, MirOperand *definition) {
    Allocator *a = s->a;
    MirOperand *use = &s->operands[definition->tie - 1];
    const Web *web = web_of(a, definition->value);
    Location source = location_of(a, use->value);
    s->tied &= ~(UINT64_C(1) << (definition->tie - 1));
    RegisterSet own = set_of(source.reg);
    RegisterSet blocked = s->read | s->written | s->destroyed | still_to_copy(s);
    // Another use may read the register that is overwritten, if it does so first.
    if (!(definition->role & MIR_EARLY))
        blocked &= ~(own & s->dying & ~s->written & ~s->destroyed & ~still_to_copy(s));
    bool goes_home = !web->is_local && !a->mir->blocks[a->block].is_early &&
                     set_of(web->home) & ~a->occupied & ~blocked;
    unsigned reg = source.reg;
    if (own & s->dying & ~blocked && !goes_home)
        vacate(a, reg);
    else
        reg = obtain(a, definition->value, blocked | (own & s->dying), 0);
    if (reg != source.reg && a->holders[reg] != use->value)
        emit_move(a, (Location){use->value, reg}, source);
    use->reg = definition->reg = reg;
    s->dying &= ~register_bit(reg);
    s->read |= register_bit(reg);
    s->written |= register_bit(reg);
}

static void place_definitions(Step *s) {
    Allocator *a = s->a;
    FOR_EACH_MIR_OPERAND (definition, a->mir, s->instruction) {
        if (!(definition->role & MIR_DEFINES) || definition->reg != ANY_REGISTER)
            continue;
        clear_home(s, definition->value);
        if (definition->tie != 0 && is_tied(s, definition->tie - 1)) {
            place_tied(s, definition);
        } else if (definition->role & MIR_EARLY) {
            definition->reg = obtain(a, definition->value,
                                     s->read | s->written | s->destroyed | still_to_copy(s), 0);
            s->written |= register_bit(definition->reg);
        }
    }
    FOR_EACH_REGISTER (reg, a->occupied & (s->dying | s->destroyed))
        vacate(a, reg);
    FOR_EACH_MIR_OPERAND (definition, a->mir, s->instruction) {
        if (!(definition->role & MIR_DEFINES) || definition->reg != ANY_REGISTER)
            continue;
        RegisterSet liked = definition->tie != 0 ? set_of(s->operands[definition->tie - 1].reg) : 0;
        definition->reg = obtain(a, definition->value, s->written | s->destroyed, liked);
        s->written |= register_bit(definition->reg);
    }
}

// Notes what the operands ask for, and settles those that must be in slots.
static void read_operands(Step *s) {
    Allocator *a = s->a;
    const MirInstruction *instruction = s->instruction;
    s->destroyed = mir_lost_across(instruction);
    s->spoiled = instruction->traits & MIR_CLOBBERS_EARLY ? instruction->clobbers : 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        MirOperand *operand = &s->operands[i];
        unsigned reg = a->values[operand->value].reg;
        if (operand->role & MIR_DEFINES) {
            s->destroyed |= set_of(operand->reg);
            s->spoiled |= operand->role & MIR_EARLY ? set_of(operand->reg) : 0;
            if (operand->tie != 0 && !(instruction->traits & MIR_TIE_IS_A_WISH))
                s->tied |= UINT64_C(1) << (operand->tie - 1);
        } else {
            a->values[operand->value].next_use = a->point;
            s->fixed_uses |= set_of(operand->reg);
            s->dying |= dies(a, operand, s->next_uses[i]) ? set_of(reg) : 0;
        }
        if (UNLIKELY(operand->role & MIR_IN_SLOT)) {
            if (reg != NO_REGISTER)
                make_clean(a, reg);
            operand->reg = IN_SLOT;
            web_of(a, operand->value)->has_slot = true;
        }
    }
}

static void record_results(Step *s) {
    Allocator *a = s->a;
    FOR_EACH_REGISTER (reg, s->destroyed)
        a->holders[reg] = NO_VIRTUAL;
    for (uint32_t i = 0; i < s->instruction->operand_count; i++) {
        const MirOperand *operand = &s->operands[i];
        a->values[operand->value].next_use = s->next_uses[i];
        if (!(operand->role & MIR_DEFINES))
            continue;
        a->values[operand->value].first_reg = operand->reg;
        if (operand->reg == IN_SLOT)
            continue;
        occupy(a, operand->reg, operand->value, true);
        if (operand->role & MIR_DIES)
            vacate(a, operand->reg);
    }
}

void assign_instruction(Allocator *a, uint32_t index) {
    const MirInstruction *instruction = &a->mir->instructions.items[index];
    Step s = {a, instruction, mir_operands(a->mir, instruction),
              .next_uses = &a->next_uses[instruction->first_operand]};
    a->source = instruction->source;
    read_operands(&s);
    if (instruction->traits & MIR_COMMUTES)
        commute_if_better(&s);
    if ((s.fixed_uses | s.destroyed) != 0)
        meet_constraints(&s);
    place_uses(&s);
    place_definitions(&s);
    PUSH(a->arena, &a->steps, index);
    record_results(&s);
    bool is_last = a->point + 1 == a->blocks[a->block].end &&
                   ssa_terminator(a->ssa, a->block)->operation != IR_GOTO;
    if (s.destroyed & a->occupied && !a->mir->blocks[a->block].is_early && !is_last)
        send_home(a, s.destroyed & a->occupied);
}
