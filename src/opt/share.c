// Doing in one place what several ways do alike: at the start of both arms of a branch, and at the
// end of the blocks that lead to one place.
#include "ir/access.h"
#include "ir/story.h"
#include "opt/predicate.h"

enum {
    MOST_LOOKED_AT = 10, // at the start of each arm
    LONGEST_TAIL = 32,
    MOST_PHIS = 32,
    CALL_WEIGHT = 3,
    LEAST_PARTIAL_WEIGHT = 3, // of a tail that is worth a block of its own
};

static bool are_calls_alike(const IrFunction *function, uint32_t first, uint32_t second) {
    const IrCall *a = &function->calls.items[first];
    const IrCall *b = &function->calls.items[second];
    if (a->argument_count != b->argument_count || a->flags != b->flags ||
        a->result.shape != b->result.shape || a->result.is_signed != b->result.is_signed ||
        a->flags & IR_CALL_RETURNS_TWICE)
        return false;
    for (uint32_t i = 0; i < a->argument_count; i++) {
        const IrPassed *x = &function->arguments.items[a->first_argument + i];
        const IrPassed *y = &function->arguments.items[b->first_argument + i];
        if (x->shape != y->shape || x->loan != y->loan || x->is_signed != y->is_signed ||
            x->may_be_wide != y->may_be_wide)
            return false;
    }
    return true;
}

// Whether two instructions are the same but for their operands and what they promise.
static bool are_alike(const Ssa *ssa, IrValue first, IrValue second) {
    const IrInstruction *a = ssa_at(ssa, first);
    const IrInstruction *b = ssa_at(ssa, second);
    if (a->operation != b->operation || a->type != b->type || a->mode != b->mode ||
        a->operation == IR_RESULT)
        return false;
    const uint32_t fields[][2] = {{a->a, b->a}, {a->b, b->b}, {a->c, b->c}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const IrWide *wides = ssa->function.wides.items;
        switch (ir_operations[a->operation].fields[i]) {
        case IR_FIELD_NONE:
            break;
        case IR_FIELD_VALUE:
            if ((fields[i][0] == IR_NO_VALUE) != (fields[i][1] == IR_NO_VALUE))
                return false;
            break;
        case IR_FIELD_LIST:
            if (a->operation != IR_CALL || !are_calls_alike(&ssa->function, a->b, b->b))
                return false;
            break;
        case IR_FIELD_WIDE:
            if (wides[fields[i][0]].low != wides[fields[i][1]].low)
                return false;
            break;
        default:
            if (fields[i][0] != fields[i][1])
                return false;
        }
    }
    return true;
}

// `kept` is to stand for both.
static void unite(Ssa *ssa, IrValue kept, IrValue other) {
    ssa_at(ssa, kept)->notes &= ssa_at(ssa, other)->notes;
    ssa_links(ssa, kept)->access =
        access_merge(ssa_links(ssa, kept)->access, ssa_links(ssa, other)->access);
    story_unite(ssa, kept, other);
    ssa_replace(ssa, other, kept);
}

// ---- Hoisting

// The instructions at the start of an arm that could stand above the branch.
static uint32_t list_candidates(const Ssa *ssa, BlockId arm, IrValue *candidates) {
    uint32_t count = 0;
    FOR_EACH_VALUE (value, ssa, arm) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        if (count == MOST_LOOKED_AT || ssa_has_effect(ssa, instruction) ||
            instruction->operation == IR_CALL)
            break;
        // A comparison is made again by each branch on it.
        if (!is_comparison(instruction->operation))
            candidates[count++] = value;
    }
    return count;
}

static bool have_same_operands(const Ssa *ssa, IrValue first, IrValue second) {
    uint32_t cursor = 0;
    FOR_EACH_OPERAND (operand, ssa, first)
        if (ssa_resolve(ssa, *operand) != ssa_resolve(ssa, *ssa_next_operand(ssa, second, &cursor)))
            return false;
    return true;
}

static bool hoist_from_arms(Optimizer *o, BlockId block) {
    Ssa *ssa = o->ssa;
    IrValue candidates[2][MOST_LOOKED_AT];
    uint32_t counts[2];
    for (uint32_t i = 0; i < 2; i++) {
        BlockId arm = ssa_successor(ssa, block, i);
        if (predecessor_count(ssa, arm) != 1 ||
            (counts[i] = list_candidates(ssa, arm, candidates[i])) == 0)
            return false;
    }
    bool has_changed = false;
    for (uint32_t i = 0; i < counts[0]; i++)
        for (uint32_t j = 0; j < counts[1]; j++) {
            IrValue first = candidates[0][i];
            IrValue second = candidates[1][j];
            if (ssa_at(ssa, first)->operation != ssa_at(ssa, second)->operation ||
                !are_alike(ssa, first, second) || !have_same_operands(ssa, first, second) ||
                !opt_may_rewrite(o))
                continue;
            ssa_move_before(ssa, first, ssa_block(ssa, block)->last);
            unite(ssa, first, second);
            has_changed = true;
            break;
        }
    return has_changed;
}

bool opt_hoist(Optimizer *o) {
    bool has_changed = false;
    for (uint32_t rank = o->ssa->order.count; rank-- != 0;)
        if (ends_in(o->ssa, o->ssa->order.items[rank], IR_IF))
            has_changed |= hoist_from_arms(o, o->ssa->order.items[rank]);
    return has_changed;
}

// ---- Tails

// Two blocks' last instructions, from the end backwards.
typedef struct {
    IrValue values[2][LONGEST_TAIL];
    uint32_t length;
} Tails;

// Whether the two are the same value, or stand at the same place in the tails.
static bool correspond(const Ssa *ssa, const Tails *tails, IrValue first, IrValue second) {
    first = ssa_resolve(ssa, first);
    second = ssa_resolve(ssa, second);
    for (uint32_t i = 0; first != second && i < tails->length; i++)
        if (tails->values[0][i] == first)
            return tails->values[1][i] == second;
    return first == second;
}

static bool operands_correspond(const Ssa *ssa, const Tails *tails, uint32_t place) {
    uint32_t cursor = 0;
    FOR_EACH_OPERAND (operand, ssa, tails->values[0][place])
        if (!correspond(ssa, tails, *operand,
                        *ssa_next_operand(ssa, tails->values[1][place], &cursor)))
            return false;
    return true;
}

// Finds the longest tails that do the same and hand on the same values.
static void match_tails(const Ssa *ssa, Tails *tails, BlockId first, BlockId second) {
    IrValue a = ssa_block(ssa, first)->last;
    IrValue b = ssa_block(ssa, second)->last;
    for (tails->length = 0; tails->length < LONGEST_TAIL && a && b && are_alike(ssa, a, b);
         a = ssa_links(ssa, a)->previous, b = ssa_links(ssa, b)->previous) {
        tails->values[0][tails->length] = a;
        tails->values[1][tails->length++] = b;
    }
    for (uint32_t place = tails->length; place-- != 0;)
        if (!operands_correspond(ssa, tails, place))
            tails->length = place;
    if (!ends_in(ssa, first, IR_GOTO))
        return;
    Edge one = edge_out(ssa, first, 0);
    Edge other = edge_out(ssa, second, 0);
    FOR_EACH_PHI (phi, ssa, one.block)
        if (!correspond(ssa, tails, ssa_inputs(ssa, phi)[one.index],
                        ssa_inputs(ssa, phi)[other.index]))
            tails->length = 0;
}

static bool is_whole(const Ssa *ssa, IrValue start) {
    return ssa_links(ssa, start)->previous == IR_NO_VALUE;
}

// A shared tail costs one of its users a jump, which a loop should not pay for a few bytes.
static bool repays_sharing(const Optimizer *o, const Tails *tails, BlockId block) {
    const Ssa *ssa = o->ssa;
    if (tails->length == 0)
        return false;
    if (is_whole(ssa, tails->values[0][tails->length - 1]) &&
        is_whole(ssa, tails->values[1][tails->length - 1]))
        return true;
    uint32_t weight = 0;
    bool calls = false;
    for (uint32_t i = 1; i < tails->length; i++) {
        bool is_call = ssa_at(ssa, tails->values[0][i])->operation == IR_CALL;
        weight += is_call ? CALL_WEIGHT : 1;
        calls |= is_call;
    }
    return weight >= LEAST_PARTIAL_WEIGHT &&
           (calls || ssa_block(ssa, block)->loop == 0 || opt_favours_size(o));
}

// Returns the block that holds the shared tail.
static BlockId share_tail(Ssa *ssa, const Tails *tails, BlockId first, BlockId second) {
    IrValue start = tails->values[0][tails->length - 1];
    BlockId shared = first;
    if (!is_whole(ssa, start) || ssa_block(ssa, first)->symbol != 0 || first == ENTRY_BLOCK) {
        shared = ssa_split_block(ssa, start);
        ssa_block(ssa, shared)->loop = ssa_block(ssa, first)->loop;
        ssa_add_goto(ssa, first, shared);
    }
    ssa_drop_successors(ssa, second);
    story_unite(ssa, tails->values[0][0], tails->values[1][0]);
    ssa_remove(ssa, tails->values[1][0]);
    for (uint32_t i = 1; i < tails->length; i++)
        unite(ssa, tails->values[0][i], tails->values[1][i]);
    ssa_add_goto(ssa, second, shared);
    return shared;
}

static uint32_t mix_operand(const Ssa *ssa, uint32_t hash, IrValue operand, BlockId block) {
    operand = ssa_resolve(ssa, operand);
    return ssa_block_of(ssa, operand) == block ? hash : opt_mix(hash, operand);
}

// Equal for blocks that go the same way after the same instruction. 0 if a block shares nothing.
static uint32_t hash_end(const Ssa *ssa, BlockId block) {
    const IrInstruction *last = ssa_terminator(ssa, block);
    uint32_t hash = last->operation;
    if (last->operation == IR_GOTO) {
        Edge edge = edge_out(ssa, block, 0);
        uint32_t count = 0;
        // Each handler of an interpreter keeps its own jump, which is then easier to predict.
        if (ends_in(ssa, edge.block, IR_INDIRECT_JUMP))
            return 0;
        hash = opt_mix(hash, edge.block);
        FOR_EACH_PHI (phi, ssa, edge.block) {
            if (++count > MOST_PHIS)
                return 0;
            hash = mix_operand(ssa, hash, ssa_inputs(ssa, phi)[edge.index], block);
        }
    } else if (last->operation == IR_RETURN) {
        hash = mix_operand(ssa, hash, last->a, block);
    } else if (last->operation != IR_UNREACHABLE || starts_with(ssa, block, IR_UNREACHABLE)) {
        return 0;
    }
    IrValue previous = ssa_links(ssa, ssa_block(ssa, block)->last)->previous;
    if (ssa_at(ssa, previous)->operation == IR_PHI)
        return 0;
    hash = opt_mix(hash, ssa_at(ssa, previous)->operation);
    FOR_EACH_OPERAND (operand, ssa, previous)
        hash = mix_operand(ssa, hash, *operand, block);
    return hash | 1;
}

static bool end_alike(const Ssa *ssa, BlockId first, BlockId second) {
    if (!ends_in(ssa, second, IR_GOTO))
        return !ends_in(ssa, first, IR_GOTO);
    return ends_in(ssa, first, IR_GOTO) &&
           ssa_successor(ssa, first, 0) == ssa_successor(ssa, second, 0) &&
           ssa_block(ssa, first)->loop == ssa_block(ssa, second)->loop;
}

bool opt_share_tails(Optimizer *o) {
    Ssa *ssa = o->ssa;
    if (ssa->order.count < 3 || ssa->function.calls_returns_twice)
        return false;
    uint32_t size = 4U << (32 - __builtin_clz(ssa->order.count));
    BlockId *latest = NEW_ARRAY(o->scratch, BlockId, size); // by hash
    bool has_changed = false;
    Tails tails;
    FOR_EACH_BLOCK (block, ssa) {
        uint32_t hash = hash_end(ssa, block);
        if (hash == 0)
            continue;
        BlockId *entry = &latest[(hash >> 1 ^ hash >> 17) & (size - 1)];
        tails.length = 0;
        if (*entry != NO_BLOCK && end_alike(ssa, *entry, block))
            match_tails(ssa, &tails, *entry, block);
        bool shares = repays_sharing(o, &tails, block) && opt_may_rewrite(o);
        *entry = shares ? share_tail(ssa, &tails, *entry, block) : block;
        has_changed |= shares;
    }
    return has_changed;
}
