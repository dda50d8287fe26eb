// Giving webs their homes, for the whole function and then loop by loop. In order of worth, each
// takes the cheapest register that is nobody's home while it is live, unless memory is cheaper.
#include "codegen/allocate/allocator.h"

#include "codegen/weight.h"

enum {
    GROUP = 32,
    STRETCH = GROUP * GROUP,
    LOOK_AHEAD = 24,     // in time
    BRIEF = 12,          // in time: such a web would need a register even if it had a slot
    DEEPEST_REGION = 10, // each level scans its blocks again
};

// What memory costs in place of a register, and the price of some choices, in instructions.
#define USE_COST 1.0F
#define FOLDED_USE_COST 0.6F
#define DEFINITION_COST 1.2F
#define RECIPE_COST 0.5F
#define CALL_COST 1.6F
#define OPENING_COST 1.2F

typedef struct {
    uint32_t from; // in time
    uint32_t to;
    float entries; // 0 for the whole function
    RegisterSet residents;
} Region;

// ---- Tracks

static Track new_track(Allocator *a, uint32_t length) {
    return (Track){NEW_ARRAY(a->arena, RegisterSet, length + 1),
                   NEW_ARRAY(a->arena, RegisterSet, (length / STRETCH + 1) * GROUP),
                   NEW_ARRAY(a->arena, RegisterSet, length / STRETCH + 1)};
}

static void track_add(Track track, uint32_t from, uint32_t to, RegisterSet registers) {
    for (uint32_t i = from; i < to; i++)
        track.cells[i] |= registers;
    for (uint32_t i = from / GROUP; i * GROUP < to; i++)
        track.groups[i] |= registers;
    for (uint32_t i = from / STRETCH; i * STRETCH < to; i++)
        track.stretches[i] |= registers;
}

// May stop once it has found all of `enough`.
static RegisterSet track_union(Track track, uint32_t from, uint32_t to, RegisterSet enough) {
    RegisterSet found = 0;
    while (from < to && enough & ~found) {
        if (UNLIKELY(to - from >= STRETCH) && from % STRETCH == 0) {
            found |= track.stretches[from / STRETCH];
            from += STRETCH;
            continue;
        }
        uint32_t next = from / GROUP * GROUP + GROUP;
        RegisterSet group = track.groups[from / GROUP];
        if (next - from == GROUP && next <= to)
            found |= group;
        else if (group & enough & ~found)
            for (uint32_t i = from; i < MIN(next, to); i++)
                found |= track.cells[i];
        from = next;
    }
    return found;
}

// The groups at its ends lose what lies outside, which no later region of this loop asks about;
// those of the next loop get it back from the cells.
static void track_clear(Track track, uint32_t from, uint32_t to, uint32_t length) {
    memset(track.cells + from, 0, (to - from) * sizeof *track.cells);
    memset(track.groups + from / GROUP, 0, (to / GROUP - from / GROUP + 1) * sizeof *track.groups);
    for (uint32_t i = to; i < MIN(to / GROUP * GROUP + GROUP, length); i++)
        track.groups[to / GROUP] |= track.cells[i];
    for (uint32_t i = from / STRETCH; length >= STRETCH && i <= to / STRETCH; i++) {
        track.stretches[i] = 0;
        for (uint32_t j = 0; j < GROUP; j++)
            track.stretches[i] |= track.groups[i * GROUP + j];
    }
}

static void add_obstacle(Obstacles *obstacles, uint32_t point, RegisterSet registers,
                         float frequency) {
    obstacles->before[point + 1] = obstacles->before[point] + (registers != 0 ? frequency : 0);
    obstacles->registers.cells[point] = registers;
    obstacles->registers.groups[point / GROUP] |= registers;
}

static RegisterSet wanted_by(const Allocator *a, const MirInstruction *instruction) {
    RegisterSet wanted = mir_lost_across(instruction);
    FOR_EACH_MIR_OPERAND (operand, a->mir, instruction)
        wanted |= set_of(operand->reg);
    return wanted;
}

void find_obstacles(Allocator *a) {
    a->calls =
        (Obstacles){new_track(a, a->point_count), NEW_ARRAY(a->arena, double, a->point_count + 1)};
    a->others =
        (Obstacles){new_track(a, a->point_count), NEW_ARRAY(a->arena, double, a->point_count + 1)};
    FOR_EACH_BLOCK (id, a->ssa) {
        const MirBlock *block = &a->mir->blocks[id];
        for (uint32_t i = 0; i <= block->count; i++) {
            const MirInstruction *instruction =
                &a->mir->instructions.items[i == 0 ? 0 : block->first + i - 1];
            RegisterSet wanted = wanted_by(a, instruction);
            bool is_call = instruction->traits & MIR_CALLS;
            uint32_t point = a->blocks[id].start + i;
            add_obstacle(&a->calls, point, is_call ? wanted : 0, frequency_of(a, id));
            add_obstacle(&a->others, point, is_call ? 0 : wanted, frequency_of(a, id));
        }
    }
}

// ---- Weighing

static Web *mention(Allocator *a, Virtual value, float cost) {
    Web *web = web_of(a, value);
    if (web->region != a->region) {
        web->region = a->region;
        web->weight = web->hint_weight = 0;
        PUSH(a->arena, &a->mentioned, a->values[value].web);
    }
    web->weight += cost;
    return web;
}

static void note_hint(Web *web, unsigned reg, float frequency) {
    if (reg == web->hint) {
        web->hint_weight += frequency;
    } else if (frequency > web->hint_weight) {
        web->hint = reg;
        web->hint_weight = frequency;
    }
}

static void weigh_operand(Allocator *a, const MirInstruction *instruction,
                          const MirOperand *operand, float frequency) {
    bool is_fixed = operand->reg != ANY_REGISTER;
    float cost = operand->role & MIR_IN_SLOT   ? 0
                 : operand->role & MIR_DEFINES ? DEFINITION_COST
                 : has_recipe(a, operand->value)
                     ? !is_fixed * RECIPE_COST + (float)facts_of(a, operand->value)->surcharge
                 : is_fixed || operand->role & MIR_MAY_BE_IN_SLOT ? FOLDED_USE_COST
                                                                  : USE_COST;
    // A value that is copied to be overwritten could as well be made in that place.
    if (has_recipe(a, operand->value))
        FOR_EACH_MIR_OPERAND (other, a->mir, instruction)
            if (other->tie == operand - mir_operands(a->mir, instruction) + 1 &&
                !(instruction->traits & MIR_TIE_IS_A_WISH))
                cost = 0;
    Web *web = mention(a, operand->value, cost * frequency);
    if (is_fixed && !has_recipe(a, operand->value))
        note_hint(web, operand->reg, frequency);
}

static void weigh_webs(Allocator *a, LoopId loop) {
    a->region++;
    a->mentioned.count = 0;
    FOR_EACH_BLOCK_IN (id, a->ssa, loop) {
        const MirBlock *block = &a->mir->blocks[id];
        const EdgeList *predecessors = &ssa_block(a->ssa, id)->predecessors;
        for (uint32_t i = 0; i < block->phi_count; i++)
            for (uint32_t j = 0; j < predecessors->count; j++) {
                const MirPhi *phi = phi_of(a, id, i);
                Virtual input = input_of(a, phi, j);
                BlockId from = predecessors->items[j].block;
                if (!ssa_in_loop(a->ssa, loop, from))
                    continue;
                bool moves = a->values[input].web != a->values[phi->result].web;
                mention(a, phi->result, moves ? frequency_of(a, from) : 0);
                if (moves && !has_recipe(a, input))
                    mention(a, input, FOLDED_USE_COST * frequency_of(a, from));
            }
        for (uint32_t i = 0; i < block->count; i++) {
            const MirInstruction *instruction = &a->mir->instructions.items[block->first + i];
            FOR_EACH_MIR_OPERAND (operand, a->mir, instruction)
                weigh_operand(a, instruction, operand, frequency_of(a, id));
        }
    }
}

// ---- Choosing

// What lies in the way of a web within a region.
typedef struct {
    RegisterSet homes;
    RegisterSet wishes;
    RegisterSet by_calls;
    RegisterSet by_others;
    float calls;
    float others;
} Survey;

// A value with a recipe is live throughout the region. Regions never start earlier than the last.
static const LiveRange *ranges_in(Allocator *a, Virtual id, const Region *region,
                                  LiveRange *whole) {
    Web *web = &a->webs[id];
    *whole = (LiveRange){NULL, region->from, region->to};
    while (web->ranges && web->ranges->to <= region->from)
        web->ranges = web->ranges->next;
    return has_recipe(a, id) ? whole : web->ranges;
}

static float cross(const Obstacles *obstacles, uint32_t from, uint32_t to, RegisterSet bank,
                   RegisterSet *found) {
    from = (from + 1) / 2;
    to /= 2;
    if (from >= to || obstacles->before[to] == obstacles->before[from])
        return 0;
    *found |= track_union(obstacles->registers, from, to, bank & ~*found);
    return (float)(obstacles->before[to] - obstacles->before[from]);
}

static Survey survey(Allocator *a, Virtual id, const Region *region, RegisterSet bank) {
    Survey found = {0};
    LiveRange whole;
    for (const LiveRange *range = ranges_in(a, id, region, &whole);
         range && range->from < region->to && bank & ~found.homes; range = range->next) {
        uint32_t from = MAX(range->from, region->from);
        uint32_t to = MIN(range->to, region->to);
        found.homes |= track_union(a->homes, from, to, bank & ~found.homes);
        if (!(bank & ~found.homes))
            break;
        found.wishes |= track_union(a->wishes, from, to, bank & ~found.wishes);
        found.calls += cross(&a->calls, from, to, bank, &found.by_calls);
        found.others += cross(&a->others, from, to, bank, &found.by_others);
    }
    return found;
}

static void claim(Allocator *a, Track track, Virtual id, const Region *region, unsigned reg) {
    LiveRange whole;
    for (const LiveRange *range = ranges_in(a, id, region, &whole);
         range && range->from < region->to; range = range->next)
        track_add(track, MAX(range->from, region->from), MIN(range->to, region->to),
                  register_bit(reg));
}

static float cost_of(const Allocator *a, const Web *web, const Region *region, const Survey *found,
                     unsigned reg) {
    RegisterSet bit = register_bit(reg);
    float cost = 0;
    if (bit & found->by_calls)
        cost += CALL_COST * found->calls;
    else if (reg == web->hint)
        cost -= MIN(web->hint_weight, web->weight) / 2;
    // The instructions that want its own value there are no obstacle.
    if (bit & found->by_others)
        cost += MIN(MAX(found->others - (reg == web->hint ? web->hint_weight : 0), 0),
                    0.9F * web->weight);
    if (bit & a->unopened)
        cost += a->opening_cost;
    if (web->partner != NO_VIRTUAL && reg == web_of(a, web->partner)->home)
        cost -= MIN(web->partner_weight, web->weight) / 2;
    if (reg != web->home)
        cost += region->entries * (bit & region->residents ? 2 : 1);
    return cost;
}

static unsigned choose_home(Allocator *a, Virtual id, const Region *region) {
    const Web *web = &a->webs[id];
    RegisterSet bank = bank_of(a, id);
    Survey found = survey(a, id, region, bank);
    RegisterSet open = bank & ~found.homes;
    RegisterSet clear = open & ~found.by_calls & ~found.by_others;
    RegisterSet plain = ~a->unopened & ~region->residents;
    RegisterSet partner = web->partner != NO_VIRTUAL ? set_of(web_of(a, web->partner)->home) : 0;
    const RegisterSet candidates[] = {set_of(web->home),
                                      set_of(web->hint),
                                      partner,
                                      clear & plain & ~found.wishes & ~a->file->preserved,
                                      clear & plain,
                                      clear & ~a->unopened,
                                      clear,
                                      open & plain & ~found.by_others & ~found.wishes,
                                      open & plain,
                                      open & ~a->unopened};
    unsigned best = NO_REGISTER;
    // A brief web's register is better chosen here than by an eviction.
    float least = web->is_local ? 2 * web->weight + 2 * region->entries : web->weight;
    for (size_t i = 0; i < COUNT_OF(candidates) && (i <= 2 || least > region->entries); i++) {
        unsigned reg = best_of(a, candidates[i] & open);
        float cost = reg == NO_REGISTER ? least : cost_of(a, web, region, &found, reg);
        if (cost < least) {
            least = cost;
            best = reg;
        }
    }
    return best;
}

static float priority_of(const Web *web) {
    return !web->is_local ? web->weight
                          : web->weight * (web->to - web->from <= BRIEF ? 8.0F : 2.0F);
}

static void colour(Allocator *a, const Region *region) {
    uint32_t count = a->mentioned.count;
    uint64_t *keys = arena_allocate(a->arena, count * sizeof *keys);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = weighted_key(priority_of(&a->webs[a->mentioned.items[i]]), a->mentioned.items[i]);
    sort_by_weight(a->arena, keys, count);
    for (uint32_t i = 0; i < count; i++) {
        Virtual id = (uint32_t)keys[i];
        Web *web = &a->webs[id];
        bool is_candidate =
            web->weight > 0 && !web->is_resident && (region->entries > 0 || !has_recipe(a, id));
        unsigned home = is_candidate ? choose_home(a, id, region) : NO_REGISTER;
        if (region->entries > 0 && home != web->home)
            PUSH(a->arena, &a->former_homes, (FormerHome){id, web->home, region->to / 2});
        web->home = home;
        if (home != NO_REGISTER) {
            a->unopened &= ~register_bit(home);
            claim(a, a->homes, id, region, home);
        }
    }
}

// How often the frame is opened, if it is only on the ways that need it.
static float frame_frequency(const Allocator *a) {
    float frequency = 0;
    FOR_EACH_BLOCK (block, a->ssa)
        if (a->mir->blocks[block].is_early && ssa_terminator(a->ssa, block)->operation == IR_RETURN)
            frequency += frequency_of(a, block);
    return MAX(1 - frequency, 0.25F);
}

void choose_homes(Allocator *a) {
    const Region whole = {0, 2 * a->point_count, 0, 0};
    a->homes = new_track(a, whole.to);
    a->wishes = new_track(a, whole.to);
    a->unopened = a->file->preserved;
    a->opening_cost = OPENING_COST * frame_frequency(a);
    weigh_webs(a, 0);
    for (uint32_t i = 0; i < a->mentioned.count; i++) {
        Virtual id = a->mentioned.items[i];
        Web *web = &a->webs[id];
        if (has_recipe(a, id) || web->is_resident)
            continue;
        RegisterSet clobbered = 0;
        bool crosses_calls = cross(&a->calls, web->from, web->to, ~clobbered, &clobbered) != 0;
        web->is_local = !crosses_calls && web->to < 2 * a->blocks[a->values[id].block].end &&
                        web->from > 2 * a->blocks[a->values[id].block].start;
        if (web->hint != NO_REGISTER && !crosses_calls)
            claim(a, a->wishes, id, &whole, web->hint);
    }
    colour(a, &whole);
}

// ---- Loops

static Region region_of(const Allocator *a, LoopId id, float entries, RegisterSet residents) {
    const Loop *loop = &a->ssa->loops.items[id];
    return (Region){2 * a->blocks[loop->header].start,
                    2 * a->blocks[a->ssa->order.items[loop->end - 1]].end, entries, residents};
}

// What calls clobber in a region, if they are more frequent than its entries.
static RegisterSet clobbered_in(const Allocator *a, const Region *region) {
    RegisterSet clobbered = 0;
    float calls = cross(&a->calls, region->from, region->to, ~clobbered, &clobbered);
    return calls > region->entries ? clobbered : 0;
}

static bool wants_new_homes(Allocator *a, const Region *region, RegisterSet clobbered) {
    for (uint32_t i = 0; i < a->mentioned.count; i++) {
        Virtual id = a->mentioned.items[i];
        const Web *web = &a->webs[id];
        if (web->weight > region->entries &&
            (web->home == NO_REGISTER ||
             (set_of(web->home) & clobbered && web->from <= region->from)))
            return true;
    }
    return false;
}

RegisterSet choose_loop_homes(Allocator *a, LoopId loop, float entries, RegisterSet residents) {
    if (a->ssa->loops.items[loop].depth > DEEPEST_REGION)
        return 0;
    Region region = region_of(a, loop, entries, residents);
    RegisterSet clobbered = clobbered_in(a, &region);
    weigh_webs(a, loop);
    if (wants_new_homes(a, &region, clobbered)) {
        track_clear(a->homes, region.from, region.to, 2 * a->point_count);
        colour(a, &region);
    }
    RegisterSet used = clobbered;
    for (uint32_t i = 0; i < a->mentioned.count; i++)
        used |= set_of(a->webs[a->mentioned.items[i]].home);
    return ~used;
}

void restore_homes(Allocator *a) {
    for (; a->former_homes.count != 0 && LAST(&a->former_homes).until <= a->point;
         a->former_homes.count--)
        a->webs[LAST(&a->former_homes).web].home = LAST(&a->former_homes).home;
}

RegisterSet homes_ahead(const Allocator *a) {
    return track_union(a->homes, 2 * a->point, MIN(2 * a->point + LOOK_AHEAD, 2 * a->point_count),
                       ~(RegisterSet)0);
}
