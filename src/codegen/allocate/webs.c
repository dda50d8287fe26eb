// Joining values that are never live together into webs, where that saves a move: a phi with its
// inputs, and then a result with the operand that it overwrites. The most frequent go first.
#include "codegen/allocate/allocator.h"

#include "codegen/weight.h"

// A join that would compare more ranges than this is passed over.
enum { LONGEST_COMPARISON = 1000 };

typedef struct {
    Virtual result;
    Virtual source;
    float frequency;
} Affinity;

static Virtual find_web(Allocator *a, Virtual value) {
    while (a->values[value].web != value)
        value = a->values[value].web = a->values[a->values[value].web].web;
    return value;
}

// Where in `early`, which starts first, to begin comparing with `late`.
static LiveRange *meeting_point(const Web *early, const Web *late) {
    return early->finger && early->finger->from <= late->from ? early->finger : early->ranges;
}

static bool overlap(const LiveRange *x, const LiveRange *y) {
    for (unsigned steps = 0; x && y; steps++) {
        if (steps == LONGEST_COMPARISON || (x->to > y->from && y->to > x->from))
            return true;
        if (x->to <= y->from)
            x = x->next;
        else
            y = y->next;
    }
    return false;
}

// Two ranges become one unless that would seem to cross an instruction which clobbers.
static bool are_continuous(const Allocator *a, const LiveRange *first, const LiveRange *second) {
    uint32_t point = first->to / 2;
    return first->to == second->from &&
           (first->to % 2 == 0 ||
            (a->calls.registers.cells[point] | a->others.registers.cells[point]) == 0);
}

// Returns the range that took in the last of those that were merged.
static LiveRange *merge_ranges(const Allocator *a, LiveRange *last, LiveRange *y) {
    for (LiveRange *x = last->next; y;) {
        LiveRange **earlier = x && x->from < y->from ? &x : &y;
        LiveRange *range = *earlier;
        *earlier = range->next;
        if (are_continuous(a, last, range))
            last->to = range->to;
        else
            last = last->next = range;
        last->next = x;
    }
    if (last->next && are_continuous(a, last, last->next))
        *last = (LiveRange){last->next->next, last->from, last->next->to};
    return last;
}

static void note_partner(Web *web, Virtual partner, float frequency) {
    if (frequency > web->partner_weight) {
        web->partner = partner;
        web->partner_weight = frequency;
    }
}

// Returns whether the two are now of one web.
static bool join(Allocator *a, Affinity affinity) {
    Virtual x = find_web(a, affinity.result);
    Virtual y = find_web(a, affinity.source);
    if (x == y)
        return true;
    if (has_recipe(a, y) || a->webs[x].is_resident || a->webs[y].is_resident ||
        facts_of(a, x)->bank != facts_of(a, y)->bank)
        return false;
    Virtual kept = a->webs[x].from <= a->webs[y].from ? x : y;
    Web *early = &a->webs[kept];
    Web *late = &a->webs[x ^ y ^ kept];
    LiveRange *start = meeting_point(early, late);
    // After a second return from setjmp, a slot must still hold what it did at the first.
    if (facts_of(a, x)->size != facts_of(a, y)->size || a->ssa->function.calls_returns_twice ||
        overlap(start, late->ranges)) {
        note_partner(&a->webs[x], y, affinity.frequency);
        note_partner(&a->webs[y], x, affinity.frequency);
        return false;
    }
    early->finger = merge_ranges(a, start, late->ranges);
    early->to = MAX(early->to, late->to);
    note_partner(early, late->partner, late->partner_weight);
    a->values[x].web = a->values[y].web = kept;
    return true;
}

static void join_phis(Allocator *a) {
    uint32_t count = 0;
    Affinity *affinities = arena_allocate(a->arena, a->mir->inputs.count * sizeof *affinities);
    uint64_t *keys = arena_allocate(a->arena, a->mir->inputs.count * sizeof *keys);
    FOR_EACH_BLOCK (block, a->ssa)
        for (uint32_t i = 0; i < a->mir->blocks[block].phi_count; i++)
            for (uint32_t j = 0; j < ssa_block(a->ssa, block)->predecessors.count; j++, count++) {
                const MirPhi *phi = phi_of(a, block, i);
                float frequency = frequency_of(a, ssa_predecessor(a->ssa, block, j));
                affinities[count] = (Affinity){phi->result, input_of(a, phi, j), frequency};
                keys[count] = weighted_key(frequency, count);
            }
    sort_by_weight(a->arena, keys, count);
    for (uint32_t i = 0; i < count; i++)
        join(a, affinities[(uint32_t)keys[i]]);
}

static void join_ties(Allocator *a, const MirInstruction *instruction, float frequency) {
    const MirOperand *operands = mir_operands(a->mir, instruction);
    if (instruction->traits & MIR_TIE_IS_A_WISH)
        frequency /= 8;
    FOR_EACH_MIR_OPERAND (operand, a->mir, instruction) {
        if (operand->tie == 0)
            continue;
        Affinity first = {operand->value, operands[operand->tie - 1].value, frequency};
        if (!(instruction->traits & MIR_COMMUTES)) {
            join(a, first);
        } else if (find_web(a, operands[2].value) != find_web(a, operand->value) &&
                   !((operands[1].role & MIR_DIES || !(operands[2].role & MIR_DIES)) &&
                     join(a, first))) {
            join(a, (Affinity){operand->value, operands[2].value, frequency});
        }
    }
}

void join_webs(Allocator *a) {
    join_phis(a);
    FOR_EACH_BLOCK (id, a->ssa) {
        const MirBlock *block = &a->mir->blocks[id];
        for (uint32_t i = 0; i < block->count; i++)
            join_ties(a, &a->mir->instructions.items[block->first + i], frequency_of(a, id));
    }
    for (Virtual value = 1; value < a->mir->virtuals.count; value++)
        a->values[value].web = find_web(a, value);
}
