// Bounds and known bits of integers. Nothing is worked out until it is asked for, and then only
// from the nearest few definitions and from the branches that were taken on the way.
#include "opt/fold.h"
#include "opt/relation.h"

enum { DEPTH = 5, MOST_CONDITIONS = 6, MOST_INPUTS = 6 };

typedef struct {
    const Ssa *ssa;
    const Conditions *conditions;
} Query;

static Bounds range_of(const Query *query, IrValue value, int depth);

static int64_t signed_most(IrType type) {
    return (int64_t)(ir_all_ones(type) >> 1);
}

static Bounds whole(IrType type) {
    return (Bounds){~signed_most(type), signed_most(type), 0, ir_all_ones(type), ir_all_ones(type)};
}

static Bounds exactly(IrType type, int64_t number) {
    uint64_t bits = ir_without_sign(type, number);
    return (Bounds){number, number, bits, bits, bits};
}

static uint64_t bits_up_to(uint64_t most) {
    return most == 0 ? 0 : UINT64_MAX >> __builtin_clzll(most);
}

static unsigned trailing_zeros(uint64_t bits) {
    return __builtin_ctzll(bits | (uint64_t)1 << 63);
}

// Has each of the three views gain from the others. An empty range belongs to code that never runs.
static void reconcile(Bounds *range, IrType type) {
    range->most = MIN(range->most, range->bits);
    if ((range->low ^ range->high) >= 0) {
        range->least = MAX(range->least, ir_without_sign(type, range->low));
        range->most = MIN(range->most, ir_without_sign(type, range->high));
    }
    if ((range->least ^ range->most) <= (uint64_t)signed_most(type)) {
        range->low = MAX(range->low, ir_with_sign(type, range->least));
        range->high = MIN(range->high, ir_with_sign(type, range->most));
    }
    range->bits &= bits_up_to(range->most);
    if (range->low > range->high || range->least > range->most)
        *range = whole(type);
}

static void unite(Bounds *range, const Bounds *other) {
    *range = (Bounds){MIN(range->low, other->low), MAX(range->high, other->high),
                      MIN(range->least, other->least), MAX(range->most, other->most),
                      range->bits | other->bits};
}

// Narrows a range to what compares so with something in `other`.
static void constrain(Bounds *range, IrOperation comparison, const Bounds *other) {
    switch (comparison) {
    case IR_AND:
        range->bits &= ~other->bits;
        break;
    case IR_EQ:
        *range = (Bounds){MAX(range->low, other->low), MIN(range->high, other->high),
                          MAX(range->least, other->least), MIN(range->most, other->most),
                          range->bits & other->bits};
        break;
    case IR_NE:
        if (other->low == other->high && range->low < range->high) {
            range->low += range->low == other->low;
            range->high -= range->high == other->low;
            range->least += range->least == other->least;
            range->most -= range->most == other->least;
        }
        break;
    case IR_SLT:
    case IR_SLE:
        range->high =
            MIN(range->high, other->high - (comparison == IR_SLT && other->high != INT64_MIN));
        break;
    case IR_SGT:
    case IR_SGE:
        range->low =
            MAX(range->low, other->low + (comparison == IR_SGT && other->low != INT64_MAX));
        break;
    case IR_ULT:
    case IR_ULE:
        range->most = MIN(range->most, other->most - (comparison == IR_ULT));
        break;
    default:
        range->least = MAX(range->least, other->least + (comparison == IR_UGT));
        break;
    }
}

// ---- What each operation gives. The range starts as that of the whole type.

// Takes the signed bounds of the exact result, if it cannot have wrapped.
static void bound_signed(Bounds *range, const IrInstruction *instruction, __int128 low,
                         __int128 high) {
    bool fits = low >= range->low && high <= range->high;
    if (fits ||
        (instruction->notes & IR_NO_SIGNED_WRAP && low <= range->high && high >= range->low)) {
        range->low = (int64_t)MAX(low, range->low);
        range->high = (int64_t)MIN(high, range->high);
    }
}

static void bound_sum(Bounds *range, const IrInstruction *sum, const Bounds *a, const Bounds *b) {
    uint64_t ones = range->most;
    bool adds = sum->operation == IR_ADD;
    if (adds)
        bound_signed(range, sum, (__int128)a->low + b->low, (__int128)a->high + b->high);
    else
        bound_signed(range, sum, (__int128)a->low - b->high, (__int128)a->high - b->low);
    uint64_t least = (adds ? a->least + b->least : a->least - b->most) & ones;
    uint64_t most = (adds ? a->most + b->most : a->most - b->least) & ones;
    if (a->most - a->least <= ones - (b->most - b->least) && least <= most) {
        range->least = least;
        range->most = most;
    }
    range->bits &= adds && (a->bits & b->bits) == 0 ? a->bits | b->bits
                                                    : ones << trailing_zeros(a->bits | b->bits);
}

static void bound_product(Bounds *range, const IrInstruction *product, const Bounds *a,
                          const Bounds *b) {
    if (b->low >= 0)
        bound_signed(range, product, (__int128)a->low * (a->low < 0 ? b->high : b->low),
                     (__int128)a->high * (a->high < 0 ? b->low : b->high));
    if ((unsigned __int128)a->most * b->most <= range->most) {
        range->least = a->least * b->least;
        range->most = a->most * b->most;
    }
    range->bits &= UINT64_MAX << trailing_zeros(a->bits) << trailing_zeros(b->bits);
}

static void bound_shift(Bounds *range, const IrInstruction *shift, const Bounds *a,
                        const Bounds *b) {
    IrType type = shift->type;
    if (b->least >= ir_width(type))
        return;
    unsigned least = b->least;
    unsigned most = MIN(b->most, ir_width(type) - 1);
    if (shift->operation == IR_SHL) {
        if (most < ir_width(type) - 1) {
            int64_t low = (int64_t)1 << least;
            int64_t high = (int64_t)1 << most;
            bound_product(range, shift, a, &(Bounds){low, high, low, high, UINT64_MAX << least});
        }
        range->bits &= least == most ? a->bits << least : UINT64_MAX << least;
    } else if (shift->operation == IR_SHR) {
        range->least = a->least >> most;
        range->most = a->most >> least;
        range->bits &= least == most ? a->bits >> least : UINT64_MAX;
    } else {
        range->low = a->low >> (a->low < 0 ? least : most);
        range->high = a->high >> (a->high < 0 ? most : least);
    }
}

static void bound_pair(Bounds *range, const IrInstruction *instruction, const Bounds *a,
                       const Bounds *b) {
    switch (instruction->operation) {
    case IR_ADD:
    case IR_SUB:
        bound_sum(range, instruction, a, b);
        break;
    case IR_MUL:
        bound_product(range, instruction, a, b);
        break;
    case IR_AND:
        range->bits = a->bits & b->bits;
        range->most = MIN(a->most, b->most);
        break;
    case IR_OR:
    case IR_XOR:
        range->bits = a->bits | b->bits;
        range->least = instruction->operation == IR_OR ? MAX(a->least, b->least) : 0;
        break;
    case IR_UDIV:
        range->most = a->most / MAX(b->least, 1);
        break;
    case IR_UREM:
        range->most = MIN(a->most, b->most - 1);
        break;
    case IR_SDIV:
        if (b->low >= 0) {
            range->low = MIN(a->low, 0) / MAX(b->low, 1);
            range->high = MAX(a->high, 0) / MAX(b->low, 1);
        }
        break;
    case IR_SREM: {
        int64_t limit = b->low >= 0 && b->high > 0 ? b->high - 1 : range->high;
        range->low = MAX(MIN(a->low, 0), -limit);
        range->high = MIN(MAX(a->high, 0), limit);
        break;
    }
    default:
        bound_shift(range, instruction, a, b);
        break;
    }
}

static void bound_conversion(Bounds *range, IrOperation operation, IrType from, const Bounds *a) {
    if (operation == IR_SEXT) {
        range->bits &= ir_with_sign(from, a->bits);
        range->least = a->least;
    } else {
        range->bits &= a->bits;
    }
    if (operation != IR_ZEXT && a->low >= range->low && a->high <= range->high) {
        range->low = a->low;
        range->high = a->high;
    }
    if (operation != IR_SEXT && a->most <= range->most) {
        range->least = a->least;
        range->most = a->most;
    }
}

// Narrows the range of `value` by the truth of `condition`, if that is about it.
static void constrain_by(const Query *query, Bounds *range, IrValue value, IrValue condition,
                         bool holds, int depth) {
    const Ssa *ssa = query->ssa;
    const IrInstruction *test = ssa_at(ssa, ssa_resolve(ssa, condition));
    if (!ir_is_comparison(test->operation) || (test->a != value && test->b != value) ||
        ssa_at(ssa, value)->operation == IR_UNDEFINED)
        return;
    IrOperation comparison = holds ? test->operation : ir_inverted(test->operation);
    Bounds other = range_of(query, test->a == value ? test->b : test->a, depth);
    constrain(range, test->a == value ? comparison : ir_mirrored(comparison), &other);
    reconcile(range, ssa_type(ssa, value));
}

static Bounds select_range(const Query *query, const IrInstruction *select, int depth) {
    Bounds range = range_of(query, select->b, depth);
    Bounds other = range_of(query, select->c, depth);
    constrain_by(query, &range, select->b, select->a, true, depth - 1);
    constrain_by(query, &other, select->c, select->a, false, depth - 1);
    unite(&range, &other);
    return range;
}

// An input that is the phi plus a constant, without wrapping, leaves the bound on one side alone.
static Bounds phi_range(const Ssa *ssa, IrValue phi, int depth) {
    IrType type = ssa_type(ssa, phi);
    const EdgeList *edges = &ssa_block(ssa, ssa_block_of(ssa, phi))->predecessors;
    if (edges->count > MOST_INPUTS || edges->count == 0)
        return whole(type);
    // An input may be from an earlier turn of a loop than the conditions are about.
    Query plain = {ssa, NULL};
    Bounds range = {INT64_MAX, INT64_MIN, UINT64_MAX, 0, 0};
    for (uint32_t i = 0; i < edges->count; i++) {
        IrValue value = ssa_resolve(ssa, ssa_inputs(ssa, phi)[i]);
        const IrInstruction *step = ssa_at(ssa, value);
        int64_t stride = 0;
        bool is_step =
            step->operation == IR_ADD && step->a == phi && ssa_is_constant(ssa, step->b, &stride);
        if (value == phi)
            continue;
        Bounds input = is_step ? whole(type) : range_of(&plain, value, depth);
        const IrInstruction *end = ssa_terminator(ssa, edges->items[i].block);
        if (end->operation == IR_IF)
            constrain_by(&plain, &input, value, end->a, edges->items[i].index == 0, depth - 1);
        if (is_step)
            input.bits &= UINT64_MAX << trailing_zeros(stride);
        if (is_step && step->notes & IR_NO_SIGNED_WRAP)
            *(stride > 0 ? &input.low : &input.high) = stride > 0 ? INT64_MAX : INT64_MIN;
        unite(&range, &input);
        if (range.bits == ir_all_ones(type) && range.least == 0 &&
            range.most == ir_all_ones(type) && range.low == ~signed_most(type) &&
            range.high == signed_most(type))
            break;
    }
    return range;
}

// Returns whether the range may have changed.
static bool bound_definition(const Query *query, Bounds *range, IrValue value, int depth) {
    const Ssa *ssa = query->ssa;
    const IrInstruction *instruction = ssa_at(ssa, value);
    switch (instruction->operation) {
    case IR_SYMBOL_ADDRESS:
        range->least = ir_symbol_facts(ssa->symbols, instruction->a)->is_not_null;
        return false;
    case IR_SLOT_ADDRESS:
    case IR_ALLOCA:
        range->least = 1;
        return false;
    case IR_EQ ... IR_UMUL_OVERFLOWS:
        *range = (Bounds){0, 1, 0, 1, 1};
        return false;
    case IR_CLZ ... IR_POPCOUNT:
        range->most = ir_width(instruction->type);
        return true;
    case IR_SEXT ... IR_TRUNCATE: {
        IrType from = ssa_type(ssa, instruction->a);
        if (from == IR_I128 || (depth < 0 && instruction->operation == IR_TRUNCATE))
            return false;
        Bounds a = range_of(query, instruction->a, depth);
        bound_conversion(range, instruction->operation, from, &a);
        return true;
    }
    case IR_ADD ... IR_SAR: {
        if (depth < 0)
            return false;
        Bounds b = range_of(query, instruction->b, depth - 1);
        Bounds a = range_of(query, instruction->a, depth - (b.low != b.high));
        bound_pair(range, instruction, &a, &b);
        return true;
    }
    case IR_SELECT:
        if (depth > 0)
            *range = select_range(query, instruction, depth - 2);
        return depth > 0;
    case IR_PHI:
        if (depth >= 0)
            *range = phi_range(ssa, value, MIN(depth, 3) - 2);
        return depth >= 0;
    default:
        return false;
    }
}

static Bounds range_of(const Query *query, IrValue value, int depth) {
    value = ssa_resolve(query->ssa, value);
    const IrInstruction *instruction = ssa_at(query->ssa, value);
    if (value == IR_NO_VALUE)
        return (Bounds){0};
    IrType type = instruction->type;
    if (instruction->operation == IR_CONSTANT)
        return exactly(type, ir_constant_bits(instruction));
    Bounds range = whole(type);
    if (bound_definition(query, &range, value, depth - 1))
        reconcile(&range, type);
    uint32_t index = depth >= 0 ? opt_latest_condition(query->conditions, value) : 0;
    for (unsigned seen = 0; index != 0 && seen < MOST_CONDITIONS; seen++) {
        const Condition *condition = &query->conditions->stack.items[index];
        Bounds other = range_of(query, condition->other, depth - 4);
        constrain(&range, condition->comparison, &other);
        reconcile(&range, type);
        index = condition->earlier;
    }
    return range;
}

Bounds opt_range(const Optimizer *o, const Conditions *conditions, IrValue value) {
    return range_of(&(Query){o->ssa, conditions}, value, DEPTH);
}

static bool is_always_defined(const Ssa *ssa, IrValue value, int depth) {
    const IrInstruction *at = ssa_at(ssa, value = ssa_resolve(ssa, value));
    if (!ir_is_arithmetic(at->operation))
        return true;
    bool has_count = at->operation >= IR_SHL && at->operation <= IR_SAR;
    if (depth == 0 || at->notes & (IR_NO_SIGNED_WRAP | IR_EXACT) || at->operation == IR_CLZ ||
        at->operation == IR_CTZ || (has_count && ssa_at(ssa, at->b)->operation != IR_CONSTANT))
        return false;
    FOR_EACH_OPERAND (operand, ssa, value)
        if (!is_always_defined(ssa, *operand, depth - 1))
            return false;
    return true;
}

bool opt_is_always_defined(const Ssa *ssa, IrValue value) {
    return is_always_defined(ssa, value, DEPTH);
}

// ---- Comparisons

static unsigned relations_between(const Bounds *a, const Bounds *b) {
    unsigned relations = ANY_RELATION;
    if (a->high <= b->low)
        relations &= a->high < b->low ? SIGNED_LESS : SIGNED_LESS | EQUAL;
    if (a->low >= b->high)
        relations &= a->low > b->high ? SIGNED_MORE : SIGNED_MORE | EQUAL;
    if (a->most <= b->least)
        relations &= a->most < b->least ? UNSIGNED_LESS : UNSIGNED_LESS | EQUAL;
    if (a->least >= b->most)
        relations &= a->least > b->most ? UNSIGNED_MORE : UNSIGNED_MORE | EQUAL;
    return b->least == b->most && (b->least & ~a->bits) != 0 ? relations & ~EQUAL : relations;
}

Truth opt_decide(const Optimizer *o, const Conditions *conditions, IrOperation comparison,
                 IrValue left, IrValue right) {
    if (!ir_is_small_integer(ssa_type(o->ssa, left)))
        return TRUTH_UNKNOWN;
    unsigned holding = relations_of[comparison - IR_EQ];
    unsigned relations = left == right ? EQUAL : ANY_RELATION;
    uint32_t index = opt_latest_condition(conditions, left);
    // Nothing is known of most of what is compared.
    IrOperation source = ssa_at(o->ssa, left)->operation;
    if (index == 0 && relations != EQUAL && comparison <= IR_NE &&
        (source == IR_LOAD || source == IR_CALL || source == IR_PARAMETER))
        return TRUTH_UNKNOWN;
    for (unsigned seen = 0; index != 0 && seen < 2 * MOST_CONDITIONS; seen++) {
        const Condition *condition = &conditions->stack.items[index];
        if (condition->other == right && condition->comparison != IR_AND)
            relations &= relations_of[condition->comparison - IR_EQ];
        index = condition->earlier;
    }
    if (opt_judge(relations, holding) == TRUTH_UNKNOWN) {
        Bounds a = opt_range(o, conditions, left);
        Bounds b = opt_range(o, conditions, right);
        relations &= relations_between(&a, &b);
    }
    return opt_judge(relations, holding);
}
