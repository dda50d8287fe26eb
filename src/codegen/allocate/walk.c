// The walk from block to block: what the registers hold where paths meet, and the moves on the
// edges that lead there.
#include "codegen/allocate/allocator.h"

// A value stays in a register where paths meet if this share of the arrivals have it in one.
#define SHARE_IF_HOMED 0.4F
#define SHARE_IF_HOMELESS 0.85F

// A value that is live where paths meet, as the predecessors have it.
typedef struct {
    Virtual value;
    float share;    // of the arrivals that have it in a register
    uint32_t votes; // how many predecessors have it in `reg`
    uint8_t reg;    // where the most frequent one that has it does
    bool is_dirty;
} Arrival;

typedef struct {
    Vector(Arrival) arrivals;
    uint32_t *numbers; // for each value, its index there if it has one
    uint32_t predecessors;
    float frequency;
} Meeting;

static State save_state(Allocator *a) {
    Virtual *holders =
        arena_allocate(a->arena, __builtin_popcountll(a->occupied) * sizeof *holders);
    State state = {a->occupied, a->dirty, holders};
    FOR_EACH_REGISTER (reg, a->occupied)
        *holders++ = a->holders[reg];
    return state;
}

static void load_state(Allocator *a, State state) {
    FOR_EACH_REGISTER (reg, a->occupied)
        vacate(a, reg);
    memset(a->holders, 0, sizeof a->holders);
    FOR_EACH_REGISTER (reg, state.occupied)
        occupy(a, reg, *state.holders++, state.dirty & register_bit(reg));
}

static bool is_live(const Allocator *a, Virtual value) {
    return a->values[value].stamp == a->block || has_recipe(a, value);
}

static void note_live_in(Allocator *a) {
    for (const LiveValue *live = a->blocks[a->block].live_in; live; live = live->next) {
        a->values[live->value].stamp = a->block;
        a->values[live->value].next_use = live->first_use;
    }
    const MirBlock *block = &a->mir->blocks[a->block];
    for (uint32_t i = 0; i < block->phi_count; i++)
        a->values[phi_of(a, a->block, i)->result].next_use = a->phi_uses[block->first_phi + i];
}

static void inherit(Allocator *a, BlockId from) {
    load_state(a, a->blocks[from].exit);
    FOR_EACH_REGISTER (reg, a->occupied)
        if (!is_live(a, a->holders[reg]))
            vacate(a, reg);
    a->blocks[a->block].entry.occupied = a->occupied;
    if (a->mir->blocks[from].is_early && !a->mir->blocks[a->block].is_early)
        send_home(a, a->occupied);
}

// ---- Where paths meet

static Arrival *arrival_of(Allocator *a, Meeting *meeting, Virtual value) {
    uint32_t *number = &meeting->numbers[value];
    if (*number >= meeting->arrivals.count || meeting->arrivals.items[*number].value != value) {
        *number = meeting->arrivals.count;
        PUSH(a->arena, &meeting->arrivals, (Arrival){value, .reg = NO_REGISTER});
    }
    return &meeting->arrivals.items[*number];
}

static void count_arrival(Arrival *arrival, unsigned reg, bool is_dirty, float frequency) {
    if (arrival->reg == NO_REGISTER)
        arrival->reg = reg;
    arrival->votes += reg != NO_REGISTER && reg == arrival->reg;
    arrival->share += frequency;
    arrival->is_dirty |= is_dirty;
}

// A phi's input that must be moved anyway counts as being in a register.
static void meet(Allocator *a, Meeting *meeting, uint32_t index) {
    BlockId from = ssa_predecessor(a->ssa, a->block, index);
    float frequency = frequency_of(a, from);
    load_state(a, a->blocks[from].exit);
    meeting->predecessors++;
    meeting->frequency += frequency;
    for (uint32_t i = 0; i < a->mir->blocks[a->block].phi_count; i++) {
        const MirPhi *phi = phi_of(a, a->block, i);
        const Value *input = &a->values[input_of(a, phi, index)];
        Arrival *arrival = arrival_of(a, meeting, phi->result);
        arrival->is_dirty = true;
        if (input->reg != NO_REGISTER || input->web != a->values[phi->result].web)
            count_arrival(arrival, input->reg, true, frequency);
    }
    FOR_EACH_REGISTER (reg, a->occupied)
        if (is_live(a, a->holders[reg]))
            count_arrival(arrival_of(a, meeting, a->holders[reg]), reg,
                          a->dirty & register_bit(reg), frequency);
}

// Looks at the predecessors that have been walked, the most frequent first, and empties the state.
static void gather(Allocator *a, Meeting *meeting) {
    const EdgeList *predecessors = &ssa_block(a->ssa, a->block)->predecessors;
    uint32_t first = NEVER;
    for (uint32_t i = 0; i < predecessors->count; i++)
        if (a->blocks[predecessors->items[i].block].is_walked &&
            (first == NEVER || frequency_of(a, predecessors->items[i].block) >
                                   frequency_of(a, predecessors->items[first].block)))
            first = i;
    meeting->arrivals.count = meeting->predecessors = 0;
    meeting->frequency = 0;
    meet(a, meeting, first);
    for (uint32_t i = 0; i < predecessors->count; i++)
        if (i != first && a->blocks[predecessors->items[i].block].is_walked)
            meet(a, meeting, i);
    load_state(a, (State){0});
}

static void settle(Allocator *a, const Arrival *arrival, RegisterSet choices) {
    choices &= bank_of(a, arrival->value) & ~a->occupied;
    if (choices != 0 && a->values[arrival->value].reg == NO_REGISTER)
        occupy(a, best_of(a, choices), arrival->value, arrival->is_dirty);
}

static bool is_kept(const Allocator *a, const Meeting *meeting, const Arrival *arrival) {
    bool is_homed = web_of(a, arrival->value)->home != NO_REGISTER;
    if (has_recipe(a, arrival->value) && !is_homed)
        return false;
    return arrival->share >= meeting->frequency * (is_homed ? SHARE_IF_HOMED : SHARE_IF_HOMELESS);
}

// A value goes home, unless all agree on another place. The rest stay where they most often are.
static void enter_join(Allocator *a, Meeting *meeting) {
    bool is_early = a->mir->blocks[a->block].is_early;
    RegisterSet allowed = ~a->unopened & ~(is_early ? a->file->preserved : 0);
    for (unsigned round = 0; round < 3; round++)
        for (uint32_t i = 0; i < meeting->arrivals.count; i++) {
            const Arrival *arrival = &meeting->arrivals.items[i];
            RegisterSet home = set_of(web_of(a, arrival->value)->home);
            RegisterSet present = set_of(arrival->reg);
            bool is_agreed = arrival->votes == meeting->predecessors;
            if (a->values[arrival->value].reg != NO_REGISTER || !is_kept(a, meeting, arrival))
                continue;
            if (round == 0)
                settle(a, arrival, is_agreed ? home & present : home & allowed);
            else if (round == 1)
                settle(a, arrival, present);
            else
                settle(a, arrival, home & ~a->occupied ? home : allowed);
        }
}

// What the loop uses starts at home, if it has one. The rest keep what the loop leaves alone.
static void enter_loop(Allocator *a, Meeting *meeting, LoopId loop) {
    RegisterSet residents = 0;
    for (uint32_t i = 0; i < meeting->arrivals.count; i++)
        residents |= set_of(meeting->arrivals.items[i].reg);
    RegisterSet quiet = choose_loop_homes(a, loop, meeting->frequency, residents);
    for (const LiveValue *live = a->blocks[a->block].live_in; live; live = live->next)
        arrival_of(a, meeting, live->value);
    for (uint32_t i = 0; i < a->mentioned.count; i++)
        if (has_recipe(a, a->mentioned.items[i]))
            arrival_of(a, meeting, a->mentioned.items[i]);
    for (unsigned round = 0; round < 3; round++)
        for (uint32_t i = 0; i < meeting->arrivals.count; i++) {
            const Arrival *arrival = &meeting->arrivals.items[i];
            const Web *web = web_of(a, arrival->value);
            if (round == 0 && web->region == a->region)
                settle(a, arrival, set_of(web->home));
            else if (round != 0 && arrival->reg != NO_REGISTER && is_kept(a, meeting, arrival))
                settle(a, arrival, quiet & set_of(round == 1 ? web->home : arrival->reg));
        }
}

static void enter_block(Allocator *a, Meeting *meeting) {
    const BasicBlock *block = ssa_block(a->ssa, a->block);
    note_live_in(a);
    if (block->predecessors.count == 1)
        inherit(a, block->predecessors.items[0].block);
    if (block->predecessors.count <= 1)
        return;
    gather(a, meeting);
    if (a->ssa->loops.items[block->loop].header == a->block)
        enter_loop(a, meeting, block->loop);
    else
        enter_join(a, meeting);
    a->blocks[a->block].entry = save_state(a);
    for (uint32_t i = 0; i < a->mir->blocks[a->block].phi_count; i++) {
        Value *result = &a->values[phi_of(a, a->block, i)->result];
        result->first_reg = result->reg != NO_REGISTER ? result->reg : IN_SLOT;
        if (result->next_use == UNUSED && result->reg != NO_REGISTER)
            vacate(a, result->reg);
    }
}

void walk_blocks(Allocator *a) {
    Meeting meeting = {.numbers = NEW_ARRAY(a->arena, uint32_t, a->mir->virtuals.count)};
    FOR_EACH_BLOCK (id, a->ssa) {
        BlockFacts *facts = &a->blocks[id];
        const MirBlock *block = &a->mir->blocks[id];
        a->block = id;
        a->frequency = frequency_of(a, id);
        a->point = facts->start;
        a->source = IR_NO_VALUE;
        facts->first_step = a->steps.count;
        restore_homes(a);
        enter_block(a, &meeting);
        for (uint32_t i = 0; i < block->count && !a->has_failed; i++) {
            a->point++;
            assign_instruction(a, block->first + i);
        }
        if (a->has_failed)
            return;
        facts->step_count = a->steps.count - facts->first_step;
        facts->exit = save_state(a);
        facts->is_walked = true;
    }
}

// ---- Edges

// Queues what brings `source` to where the successor wants `target`.
static RegisterSet bring(Allocator *a, Location target, Virtual source) {
    Location from = location_of(a, source);
    bool shares_slot = a->values[source].web == a->values[target.value].web;
    if (target.reg == IN_SLOT && shares_slot) {
        if (a->dirty & set_of(from.reg))
            emit_store(a, source, from.reg);
        a->dirty &= ~set_of(from.reg);
    } else if (target.reg == from.reg && from.reg != IN_SLOT) {
        return register_bit(from.reg);
    } else {
        PUSH(a->arena, &a->moves, (Move){target, from});
    }
    return 0;
}

void connect_edge(Allocator *a, BlockId block) {
    Edge edge = ssa_block(a->ssa, block)->successors.items[0];
    State entry = a->blocks[edge.block].entry;
    a->frequency = frequency_of(a, block);
    a->source = IR_NO_VALUE;
    load_state(a, a->blocks[block].exit);
    RegisterSet kept = 0;
    RegisterSet may_stay_dirty = 0;
    FOR_EACH_REGISTER (reg, entry.occupied) {
        Virtual value = *entry.holders++;
        if (a->values[value].block == edge.block)
            continue;
        kept |= bring(a, (Location){value, reg}, value);
        may_stay_dirty |= entry.dirty & register_bit(reg) ? set_of(a->values[value].reg) : 0;
    }
    for (const LiveValue *live = a->blocks[edge.block].live_in; live && a->dirty & ~may_stay_dirty;
         live = live->next)
        if (set_of(a->values[live->value].reg) & ~may_stay_dirty)
            bring(a, (Location){live->value, IN_SLOT}, live->value);
    for (uint32_t i = 0; i < a->mir->blocks[edge.block].phi_count; i++) {
        const MirPhi *phi = phi_of(a, edge.block, i);
        kept |= bring(a, (Location){phi->result, a->values[phi->result].first_reg},
                      input_of(a, phi, edge.index));
    }
    load_state(a, (State){0});
    emit_moves(a, kept);
}
