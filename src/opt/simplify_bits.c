// Rewrites that look further than a pattern can: bits that nothing wants, pairs of comparisons that
// test one interval, and bytes that are swapped by hand.
#include "opt/predicate.h"
#include "opt/simplifier.h"

// ---- Unwanted bits

// A value that agrees with `value` in the bits that are wanted, and is simpler if it is another.
static IrValue keep_only(Simplifier *s, IrValue value, uint64_t wanted, unsigned depth) {
    Ssa *ssa = s->ssa;
    const IrInstruction *definition = ssa_at(ssa, value);
    IrOperation operation = definition->operation;
    IrType type = definition->type;
    IrValue a = definition->a;
    IrValue b = definition->b;
    if (operation < IR_ADD || operation > IR_SEXT || depth == 0 || wanted == 0)
        return value;
    int64_t number;
    bool has_constant = ssa_is_constant(ssa, b, &number);
    bool is_mine = definition->uses <= 1;
    switch (operation) {
    case IR_AND:
        if (has_constant && (wanted & number) == 0)
            return ssa_integer(ssa, type, 0);
        if (has_constant && (wanted & ~number) == 0)
            return is_mine ? keep_only(s, a, wanted, depth - 1) : value;
        break;
    case IR_OR:
    case IR_XOR:
        if ((simplify_bounds(s, b).bits & wanted) == 0)
            return keep_only(s, a, wanted, is_mine ? depth - 1 : 0);
        if (!has_constant && (simplify_bounds(s, a).bits & wanted) == 0)
            return keep_only(s, b, wanted, is_mine ? depth - 1 : 0);
        break;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
        wanted = UINT64_MAX >> __builtin_clzll(wanted);
        if (operation == IR_ADD && has_constant && (wanted & number) == 0)
            return a;
        break;
    case IR_SAR:
        if (is_mine && has_constant && (uint64_t)number < ir_width(type) &&
            wanted <= ir_all_ones(type) >> number)
            return simplify_pair(s, IR_SHR, a, b);
        return value;
    case IR_SEXT:
        return is_mine && wanted <= ir_all_ones(ssa_type(ssa, a))
                   ? simplify_convert(s, IR_ZEXT, type, a)
                   : value;
    default:
        return value;
    }
    if (!is_mine)
        return value;
    a = keep_only(s, a, wanted, depth - 1);
    b = keep_only(s, b, wanted, depth - 1);
    return a == definition->a && b == definition->b ? value : simplify_pair(s, operation, a, b);
}

IrValue simplify_unwanted_bits(Simplifier *s) {
    IrInstruction user = *ssa_at(s->ssa, s->here);
    uint64_t wanted = ir_all_ones(user.type);
    int64_t number;
    if (!ir_is_small_integer(ssa_type(s->ssa, user.a)))
        return IR_NO_VALUE;
    if (user.operation != IR_TRUNCATE) {
        if (!ssa_is_constant(s->ssa, user.b, &number))
            return IR_NO_VALUE;
        wanted &= user.operation == IR_AND ? (uint64_t)number : UINT64_MAX << (number & 63);
    }
    IrValue simpler = s->o->rewrites_left != 0 ? keep_only(s, user.a, wanted, 3) : user.a;
    if (simpler == user.a || !opt_may_rewrite(s->o))
        return IR_NO_VALUE;
    user.a = simpler;
    return simplify_add(s, user);
}

// ---- Intervals

// Where a comparison with a constant has the given truth.
static bool read_interval(const Ssa *ssa, IrValue value, bool holds, Predicate *interval) {
    int64_t number;
    if (!ir_is_comparison(ssa_at(ssa, value)->operation) ||
        !ssa_is_constant(ssa, ssa_at(ssa, value)->b, &number))
        return false;
    *interval = holds ? predicate_of(ssa, value) : predicate_negate(predicate_of(ssa, value));
    return interval->other == IR_NO_VALUE && interval->subject != IR_NO_VALUE;
}

// Extends `a` by `b`, if that begins inside it or just after, and the two are not all values.
static bool extend_interval(Predicate *a, const Predicate *b, uint64_t ones) {
    uint64_t start = (b->low - a->low) & ones;
    if (start > a->span + 1 || b->span >= ones - start)
        return false;
    a->span = MAX(a->span, start + b->span);
    return true;
}

// An IR_AND is false in the union of where its operands are false.
IrValue simplify_intervals(Simplifier *s) {
    const IrInstruction *both = ssa_at(s->ssa, s->here);
    bool holds = both->operation == IR_OR;
    Predicate a;
    Predicate b;
    if (!read_interval(s->ssa, both->a, holds, &a) || !read_interval(s->ssa, both->b, holds, &b) ||
        a.subject != b.subject)
        return IR_NO_VALUE;
    uint64_t ones = ir_all_ones(ssa_type(s->ssa, a.subject));
    Predicate *united = extend_interval(&a, &b, ones)   ? &a
                        : extend_interval(&b, &a, ones) ? &b
                                                        : NULL;
    uint64_t difference = (a.low ^ b.low) & ones;
    bool differ_by_bit = a.span == 0 && b.span == 0 && is_power_of_two(difference);
    if ((!united && !differ_by_bit) || !opt_may_rewrite(s->o))
        return IR_NO_VALUE;
    if (!united)
        return simplify_with(s, holds ? IR_EQ : IR_NE,
                             simplify_with(s, IR_OR, a.subject, difference), a.low | difference);
    // The shorter side has the smaller constants.
    if (united->span > ones / 2) {
        *united = predicate_negate(*united);
        holds = !holds;
    }
    return simplify_with(s, holds ? IR_ULE : IR_UGT,
                         simplify_with(s, IR_ADD, a.subject, -united->low), united->span);
}

// ---- Rotations and byte swaps

static const IrInstruction *low_bits_of(const Ssa *ssa, IrValue count, unsigned width) {
    const IrInstruction *inner = ssa_at(ssa, count);
    int64_t mask;
    for (unsigned depth = 0; depth < 3; depth++)
        if ((inner->operation >= IR_SEXT && inner->operation <= IR_TRUNCATE) ||
            (inner->operation == IR_AND && ssa_is_constant(ssa, inner->b, &mask) &&
             (~mask & (width - 1)) == 0))
            inner = ssa_at(ssa, inner->a);
    return inner;
}

static bool is_negation(const Ssa *ssa, const IrInstruction *a, const IrInstruction *b,
                        unsigned width) {
    int64_t number;
    if (a->operation == IR_SUB && ssa_is_constant(ssa, a->a, &number) && number % width == 0)
        return low_bits_of(ssa, a->b, width) == b;
    return a->operation == IR_NEG && low_bits_of(ssa, a->a, width) == b;
}

bool simplify_counts_complement(const Ssa *ssa, IrValue a, IrValue b, unsigned width) {
    const IrInstruction *one = low_bits_of(ssa, a, width);
    const IrInstruction *other = low_bits_of(ssa, b, width);
    if (one->operation == IR_CONSTANT && other->operation == IR_CONSTANT)
        return (one->a + other->a) % width == 0;
    return is_negation(ssa, one, other, width) || is_negation(ssa, other, one, width);
}

// Each byte of a map says which byte of the source is there, counting from 1, or is 0 for zeros.
typedef struct {
    IrValue source;
    unsigned steps_left;
} ByteTrace;

static const uint64_t IN_ORDER = 0x0807060504030201;
static const uint64_t UNTRACED = UINT64_MAX;

static uint64_t nonzero_bytes(uint64_t map) {
    const uint64_t lowest = UINT64_MAX / 255;
    return ((map + 127 * lowest) >> 7 & lowest) * 255;
}

static uint64_t trace_bytes(const Ssa *ssa, ByteTrace *trace, IrValue value) {
    const IrInstruction *step = ssa_at(ssa, value);
    if (!ir_is_small_integer(step->type) || trace->steps_left == 0)
        return UNTRACED;
    trace->steps_left--;
    uint64_t ones = ir_all_ones(step->type);
    unsigned width = ir_width(step->type);
    IrOperation operation = step->operation;
    int64_t number = 0;
    bool has_constant = (operation == IR_AND || operation == IR_SHL || operation == IR_SHR ||
                         operation == IR_ROTATE) &&
                        ssa_is_constant(ssa, step->b, &number);
    bool is_by_bytes = operation == IR_AND
                           ? nonzero_bytes(number & UINT64_MAX / 255) == (uint64_t)number
                           : number % 8 == 0 && (uint64_t)number < width;
    if (!(has_constant && is_by_bytes) && operation != IR_OR && operation != IR_ZEXT &&
        operation != IR_TRUNCATE && operation != IR_BSWAP) {
        bool is_source = trace->source == IR_NO_VALUE || trace->source == value;
        trace->source = value;
        return is_source ? IN_ORDER & ones : UNTRACED;
    }
    uint64_t map = trace_bytes(ssa, trace, step->a);
    if (map == UNTRACED)
        return UNTRACED;
    switch (operation) {
    case IR_OR: {
        uint64_t other = trace_bytes(ssa, trace, step->b);
        return other == UNTRACED || nonzero_bytes(map) & other ? UNTRACED : map | other;
    }
    case IR_AND:
        return map & number;
    case IR_SHL:
        return map << number & ones;
    case IR_SHR:
        return map >> number;
    case IR_ROTATE:
        return (map << number | map >> (-number & (width - 1))) & ones;
    case IR_BSWAP:
        return __builtin_bswap64(map) >> (64 - width);
    default:
        return map & ones;
    }
}

IrValue simplify_byte_swap(Simplifier *s) {
    ByteTrace trace = {.steps_left = 64};
    uint64_t map = trace_bytes(s->ssa, &trace, s->here);
    IrType type = ssa_type(s->ssa, s->here);
    for (IrType part = IR_I16; part <= type; part++)
        if (map == __builtin_bswap64(IN_ORDER) >> (64 - ir_width(part)) && opt_may_rewrite(s->o)) {
            IrValue bytes = simplify_convert(s, IR_TRUNCATE, part, trace.source);
            return simplify_convert(s, IR_ZEXT, type,
                                    simplify_pair(s, IR_BSWAP, bytes, IR_NO_VALUE));
        }
    return IR_NO_VALUE;
}
