// Guessing how often blocks run: a chance for each branch from its shape, and from those a count
// for each block, after Wu and Larus, "Static Branch Frequency and Program Profile Analysis".
#include "ir/access.h"
#include "ir/arithmetic.h"
#include "ir/ssa.h"

#define COLD_SHARE 0.001F
#define EXIT_SHARE 0.1F
#define LEAST_EXIT_SHARE 0.02F
#define MOST_ROUNDS 50.0F
#define MOST_FREQUENT 1e12F
// A block that is this much less likely than the other way is set apart.
enum { COLD_CHANCE = 100 };
enum { MOST_WAYS_COMPARED = 8, LEAST_TAG_OFFSET = 8 };

static bool is_rare(const Ssa *ssa, BlockId id) {
    FOR_EACH_VALUE (value, ssa, id) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        if (instruction->operation == IR_CALL &&
            ssa_call_of(ssa, instruction)->flags & IR_CALL_COLD)
            return true;
    }
    const BasicBlock *block = ssa_block(ssa, id);
    for (uint32_t i = 0; i < block->successors.count; i++)
        if (!ssa_block(ssa, block->successors.items[i].block)->is_cold)
            return false;
    return ssa_terminator(ssa, id)->operation != IR_RETURN;
}

// Flags are mostly clear, and pointers mostly not null. A call may report success either way.
static float guess_not_zero(const Ssa *ssa, IrValue value) {
    const IrInstruction *source = ssa_at(ssa, value);
    if (source->operation == IR_AND)
        return 0.35F;
    if (source->type == IR_POINTER)
        return 0.65F;
    return source->operation == IR_CALL ? 0.5F : 0.4F;
}

// Whether a value is read from a member of a struct, and so is more likely a kind than a character.
static bool is_tag(const Ssa *ssa, IrValue value) {
    if (ssa_at(ssa, value)->operation == IR_SEXT || ssa_at(ssa, value)->operation == IR_ZEXT)
        value = ssa_at(ssa, value)->a;
    const IrInstruction *load = ssa_at(ssa, value);
    return load->operation == IR_LOAD && load->type != IR_POINTER &&
           (access_record(ssa_links(ssa, value)->access) != 0 ||
            (int32_t)load->c >= LEAST_TAG_OFFSET);
}

// Things are seldom equal, seldom negative, and mostly in range.
static float guess_condition(const Ssa *ssa, IrValue value) {
    const IrInstruction *condition = ssa_at(ssa, value);
    IrOperation operation = condition->operation;
    int64_t bits = 0;
    bool is_constant = ir_is_comparison(operation) && ssa_is_constant(ssa, condition->b, &bits);
    float chance;
    switch (operation) {
    case IR_EQ:
    case IR_NE:
        if (is_constant && bits != 0)
            chance = is_tag(ssa, condition->a) ? 0.52F : 0.25F;
        else
            chance = is_constant ? 1 - guess_not_zero(ssa, condition->a) : 0.35F;
        return operation == IR_EQ ? chance : 1 - chance;
    case IR_SLT ... IR_SLE:
        chance = is_constant && bits >= -1 && bits <= 1 ? 0.35F : 0.5F;
        return operation == IR_SLT || operation == IR_SLE ? chance : 1 - chance;
    case IR_ULT ... IR_ULE:
        chance = is_constant ? 0.6F : 0.5F;
        return operation == IR_ULT || operation == IR_ULE ? chance : 1 - chance;
    case IR_FEQ:
        return 0.35F;
    case IR_FNE:
        return 0.65F;
    case IR_FLT ... IR_FGE:
        return 0.5F;
    case IR_UNORDERED:
    case IR_SADD_OVERFLOWS ... IR_UMUL_OVERFLOWS:
        return 0.02F;
    default:
        return guess_not_zero(ssa, value);
    }
}

// The constant that a block, entered by `edge`, goes straight on to return; or IR_NO_VALUE.
static IrValue returned_constant(const Ssa *ssa, Edge edge) {
    if (ssa_terminator(ssa, edge.block)->operation == IR_GOTO)
        edge = ssa_block(ssa, edge.block)->successors.items[0];
    const IrInstruction *last = ssa_terminator(ssa, edge.block);
    if (last->operation != IR_RETURN)
        return IR_NO_VALUE;
    IrValue result = last->a;
    if (ssa_is_phi_of(ssa, result, edge.block))
        result = ssa_inputs(ssa, result)[edge.index];
    return ssa_at(ssa, result)->operation == IR_CONSTANT ? result : IR_NO_VALUE;
}

// Negative numbers and null pointers report failure, and other constants special cases.
static float guess_return(const Ssa *ssa, Edge edge) {
    int64_t bits;
    IrValue result = returned_constant(ssa, edge);
    if (!ssa_is_constant(ssa, result, &bits))
        return 0.5F;
    if (bits < 0 && ir_is_integer(ssa_type(ssa, result)))
        return 0.15F;
    return bits == 0 && ssa_type(ssa, result) == IR_POINTER ? 0.3F : 0.4F;
}

// Whether `other` can get to where a block goes without passing through it.
static bool is_bypassed(const Ssa *ssa, BlockId id, BlockId other) {
    if (ssa_block(ssa, id)->predecessors.count == 1)
        return true;
    if (ssa_block(ssa, id)->successors.count != 1 || ssa_dominates(ssa, other, id))
        return false;
    const EdgeList *ways = &ssa_block(ssa, ssa_successor(ssa, id, 0))->predecessors;
    for (uint32_t i = 0; i < MIN(ways->count, MOST_WAYS_COMPARED); i++)
        if (ssa_dominates(ssa, other, ways->items[i].block))
            return true;
    return false;
}

// Whether a block is only there to make a call that `other` may do without, as a slow path is.
static bool is_detour(const Ssa *ssa, BlockId id, BlockId other) {
    if (ssa_block(ssa, id)->successors.count > 1 || !is_bypassed(ssa, id, other))
        return false;
    IrValue value = ssa_block(ssa, id)->last;
    for (unsigned steps = 0; value != IR_NO_VALUE && steps < 16; steps++) {
        if (ssa_at(ssa, value)->operation == IR_CALL)
            return ssa_has_effect(ssa, ssa_at(ssa, value));
        value = ssa_links(ssa, value)->previous;
    }
    return false;
}

// The chance that two independent guesses give together.
static float combine(float a, float b) {
    return a * b / (a * b + (1 - a) * (1 - b));
}

static bool enters_loop(const Ssa *ssa, BlockId from, BlockId to) {
    if (ssa_terminator(ssa, to)->operation == IR_GOTO &&
        ssa_block(ssa, to)->predecessors.count == 1)
        to = ssa_successor(ssa, to, 0);
    return !ssa_in_loop(ssa, ssa_block(ssa, to)->loop, from);
}

// `exits` has the number of branches that may well leave each loop.
static float chance_of_first(const Ssa *ssa, BlockId id, const uint32_t *exits) {
    const IrInstruction *branch = ssa_terminator(ssa, id);
    const Edge *edges = ssa_block(ssa, id)->successors.items;
    BlockId first = edges[0].block;
    BlockId second = edges[1].block;
    if (branch->b != CHANCE_UNKNOWN)
        return (float)branch->b / CHANCE_CERTAIN;
    if (ssa_block(ssa, first)->is_cold != ssa_block(ssa, second)->is_cold)
        return ssa_block(ssa, first)->is_cold ? COLD_SHARE : 1 - COLD_SHARE;
    LoopId loop = ssa_block(ssa, id)->loop;
    if (ssa_in_loop(ssa, loop, first) != ssa_in_loop(ssa, loop, second)) {
        float share = MAX(EXIT_SHARE / (float)exits[loop], LEAST_EXIT_SHARE);
        return ssa_in_loop(ssa, loop, first) ? 1 - share : share;
    }
    float chance = guess_condition(ssa, branch->a);
    chance = combine(chance, guess_return(ssa, edges[0]));
    chance = combine(chance, 1 - guess_return(ssa, edges[1]));
    if (enters_loop(ssa, id, first) != enters_loop(ssa, id, second))
        return combine(chance, enters_loop(ssa, id, first) ? 0.7F : 0.3F);
    bool is_first_slow = is_detour(ssa, first, second);
    if (is_first_slow != is_detour(ssa, second, first))
        return combine(chance, is_first_slow ? 0.25F : 0.75F);
    return chance;
}

// A loop runs about as long however many ways there are out of it.
static void guess_branches(Ssa *ssa) {
    uint32_t *exits = NEW_ARRAY(ssa->scratch, uint32_t, ssa->loops.count);
    FOR_EACH_BLOCK (id, ssa) {
        LoopId loop = ssa_block(ssa, id)->loop;
        for (uint32_t i = 0; loop != 0 && ssa_terminator(ssa, id)->operation == IR_IF && i < 2; i++)
            exits[loop] += !ssa_in_loop(ssa, loop, ssa_successor(ssa, id, i)) &&
                           !ssa_block(ssa, ssa_successor(ssa, id, i))->is_cold;
    }
    for (LoopId loop = 0; loop < ssa->loops.count; loop++)
        exits[loop] = MAX(exits[loop], 1);
    FOR_EACH_BLOCK (id, ssa)
        if (ssa_terminator(ssa, id)->operation == IR_IF)
            ssa_block(ssa, id)->chance = chance_of_first(ssa, id, exits);
}

float ssa_probability(const Ssa *ssa, BlockId block, uint32_t index) {
    if (ssa_terminator(ssa, block)->operation == IR_IF)
        return index == 0 ? ssa_block(ssa, block)->chance : 1 - ssa_block(ssa, block)->chance;
    uint32_t count = ssa_block(ssa, block)->successors.count;
    bool is_avoided = count > 1 && ssa_block(ssa, ssa_successor(ssa, block, index))->is_cold &&
                      !ssa_block(ssa, block)->is_cold;
    return (is_avoided ? COLD_SHARE : 1) / (float)count;
}

// Spreads one run of a loop's header over its blocks, and returns how much of it comes round again.
static float spread(Ssa *ssa, LoopId loop, const float *rounds) {
    BlockId header = ssa->loops.items[loop].header;
    FOR_EACH_BLOCK_IN (id, ssa, loop)
        ssa_block(ssa, id)->frequency = id == header ? 1 : 0;
    float again = 0;
    FOR_EACH_BLOCK_IN (id, ssa, loop) {
        BasicBlock *block = ssa_block(ssa, id);
        if (id != header && ssa->loops.items[block->loop].header == id)
            block->frequency = MIN(block->frequency * rounds[block->loop], MOST_FREQUENT);
        block->frequency = MAX(block->frequency, 1 / MOST_FREQUENT);
        bool is_branch = ssa_terminator(ssa, id)->operation == IR_IF;
        float share = 0;
        for (uint32_t i = 0; i < block->successors.count; i++) {
            BlockId next = block->successors.items[i].block;
            share = is_branch && i == 1 ? 1 - share : ssa_probability(ssa, id, i);
            if (next == header)
                again += block->frequency * share;
            else if (ssa_block(ssa, next)->rank > block->rank && ssa_in_loop(ssa, loop, next))
                ssa_block(ssa, next)->frequency += block->frequency * share;
        }
    }
    return again;
}

// A block is also cold if each way to it is, or is said to be unlikely.
static bool is_reached_coldly(const Ssa *ssa, const BasicBlock *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Edge edge = block->predecessors.items[i];
        const BasicBlock *from = ssa_block(ssa, edge.block);
        const IrInstruction *last = ssa_at(ssa, from->last);
        bool is_unlikely = last->operation == IR_IF && last->b != CHANCE_UNKNOWN &&
                           (edge.index == 0 ? last->b : CHANCE_CERTAIN - last->b) <= COLD_CHANCE &&
                           from->loop == block->loop;
        if (from->rank < block->rank && !from->is_cold && !is_unlikely)
            return false;
    }
    return block->predecessors.count != 0;
}

void ssa_estimate_frequencies(Ssa *ssa) {
    FOR_EACH_BLOCK (id, ssa)
        ssa_block(ssa, id)->is_cold = false;
    for (uint32_t rank = ssa->order.count - 1; rank != 0; rank--)
        ssa_block(ssa, ssa->order.items[rank])->is_cold = is_rare(ssa, ssa->order.items[rank]);
    ArenaMark mark = arena_mark(ssa->scratch);
    guess_branches(ssa);
    float *rounds = NEW_ARRAY(ssa->scratch, float, ssa->loops.count);
    for (LoopId loop = ssa->loops.count; loop-- != 0;) {
        float leaves = 1 - spread(ssa, loop, rounds);
        rounds[loop] = 1 / MAX(leaves, 1 / MOST_ROUNDS);
    }
    arena_rewind(ssa->scratch, mark);
    FOR_EACH_BLOCK (id, ssa)
        ssa_block(ssa, id)->is_cold |= is_reached_coldly(ssa, ssa_block(ssa, id));
}
