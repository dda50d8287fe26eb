// Operations on the lanes of vectors, from the IR's own and from the machine's table.
#include "opt/loop/lanes.h"
#include "opt/bits.h"

enum { NO_IMMEDIATE = -1 };

IrType lanes_type(const LaneBuilder *b, unsigned size, bool is_float) {
    IrType type = is_float ? (size == 4 ? IR_F32X4 : IR_F64X2) : IR_I8X16 + __builtin_ctz(size);
    return b->bytes == WIDE_VECTOR ? type + (IR_I8X32 - IR_I8X16) : type;
}

static const LaneInstruction *find(const LaneBuilder *b, LaneOperation operation, unsigned size) {
    if (b->bytes == WIDE_VECTOR && operation >= LANES_INTERLEAVE_LOW)
        return NULL;
    return lane_instruction(b->o->dialect->machine->lanes, b->ssa->function.features, operation,
                            size);
}

bool lanes_have(const LaneBuilder *b, LaneOperation operation, unsigned size) {
    return find(b, operation, size) != NULL;
}

static IrValue request(LaneBuilder *b, const LaneInstruction *row, IrType type, IrValue left,
                       IrValue right, int immediate) {
    b->cost++;
    b->has_failed |= !row;
    if (!b->before || !row)
        return IR_NO_VALUE;
    IrFunction *function = &b->ssa->function;
    immediate = row->immediate ? row->immediate : immediate;
    PUSH(function->arena, &function->intrinsics,
         (IrIntrinsic){str_from(row->name), .values = {left, right}, .value_count = right ? 2 : 1,
                       .largest = immediate == NO_IMMEDIATE ? 0 : UINT8_MAX,
                       .immediate = MAX(immediate, 0)});
    return ssa_insert(b->ssa, b->before, IR_INTRINSIC, type, function->intrinsics.count - 1, 0, 0);
}

IrValue lanes_apply(LaneBuilder *b, LaneOperation operation, unsigned size, IrValue left,
                    IrValue right) {
    bool is_float = operation == LANES_SQUARE_ROOT || operation == LANES_TO_FLOAT;
    bool is_widening =
        size < 8 && operation >= LANES_INTERLEAVE_LOW && operation <= LANES_WIDEN_HIGH_SIGNED;
    bool is_narrowing = operation == LANES_CUT || operation == LANES_PACK;
    unsigned result = is_widening ? 2 * size : is_narrowing ? size / 2 : size;
    return request(b, find(b, operation, size), lanes_type(b, result, is_float), left, right,
                   NO_IMMEDIATE);
}

IrValue lanes_shift(LaneBuilder *b, LaneOperation operation, unsigned size, IrValue vector,
                    unsigned count) {
    if (operation <= LANES_SHIFT_SIGNED && count == 0)
        return vector;
    if (operation <= LANES_SHIFT_SIGNED && count >= 8 * size) {
        if (operation != LANES_SHIFT_SIGNED)
            return lanes_number(b, 0, size);
        count = 8 * size - 1;
    }
    return request(b, find(b, operation, size), lanes_type(b, size, false), vector, IR_NO_VALUE,
                   (int)count);
}

IrValue lanes_cast(LaneBuilder *b, IrValue vector, IrType type) {
    if (!b->before || ssa_type(b->ssa, vector) == type)
        return vector;
    if (ssa_at(b->ssa, vector)->operation == IR_BITCAST &&
        ssa_type(b->ssa, ssa_at(b->ssa, vector)->a) == type)
        return ssa_at(b->ssa, vector)->a;
    bool is_set_up = ssa_block_of(b->ssa, vector) == ssa_block_of(b->ssa, b->setup);
    return ssa_insert(b->ssa, is_set_up ? b->setup : b->before, IR_BITCAST, type, vector, 0, 0);
}

// The even lanes and the odd ones are multiplied apart, as halves of lanes of twice the size.
static IrValue multiply_by_halves(LaneBuilder *b, unsigned size, IrValue left, IrValue right) {
    LaneOperation multiply = size == 1 ? LANES_MULTIPLY : LANES_MULTIPLY_HALVES;
    unsigned pair = 2 * size;
    IrValue even = lanes_apply(b, multiply, pair, left, right);
    left = lanes_shift(b, LANES_SHIFT_RIGHT, pair, left, 8 * size);
    right = lanes_shift(b, LANES_SHIFT_RIGHT, pair, right, 8 * size);
    IrValue odd = lanes_apply(b, multiply, pair, left, right);
    odd = lanes_shift(b, LANES_SHIFT_LEFT, pair, odd, 8 * size);
    even =
        lanes_combine(b, IR_AND, pair, even, lanes_number(b, ((int64_t)1 << 8 * size) - 1, pair));
    return lanes_combine(b, IR_OR, size, even, odd);
}

IrValue lanes_combine(LaneBuilder *b, IrOperation operation, unsigned size, IrValue left,
                      IrValue right) {
    if (operation == IR_MUL)
        return size == 8 || lanes_have(b, LANES_MULTIPLY, size)
                   ? lanes_apply(b, LANES_MULTIPLY, size, left, right)
                   : multiply_by_halves(b, size, left, right);
    b->cost++;
    if (!b->before)
        return IR_NO_VALUE;
    IrType type = lanes_type(b, size, operation >= IR_FADD);
    left = lanes_cast(b, left, type);
    return ssa_insert(b->ssa, b->before, operation, type, left, lanes_cast(b, right, type), 0);
}

IrValue lanes_compare(LaneBuilder *b, IrOperation relation, unsigned size, IrValue left,
                      IrValue right, bool *is_inverted) {
    static const struct {
        uint8_t operation;
        bool is_turned;
        bool is_inverted;
    } ways[] = {
        [IR_EQ] = {LANES_EQUAL, false, false},
        [IR_NE] = {LANES_EQUAL, false, true},
        [IR_SLT] = {LANES_GREATER, true, false},
        [IR_SGE] = {LANES_GREATER, true, true},
        [IR_SGT] = {LANES_GREATER, false, false},
        [IR_SLE] = {LANES_GREATER, false, true},
        [IR_FEQ] = {LANES_FLOAT_EQUAL, false, false},
        [IR_FNE] = {LANES_FLOAT_UNEQUAL, false, false},
        [IR_FLT] = {LANES_FLOAT_LESS, false, false},
        [IR_FLE] = {LANES_FLOAT_NOT_GREATER, false, false},
        [IR_FGT] = {LANES_FLOAT_LESS, true, false},
        [IR_FGE] = {LANES_FLOAT_NOT_GREATER, true, false},
    };
    bool is_unsigned = relation >= IR_ULT && relation <= IR_ULE;
    relation -= is_unsigned ? IR_ULT - IR_SLT : 0;
    LaneOperation operation = ways[relation].operation;
    if (is_unsigned && lanes_have(b, LANES_GREATER_UNSIGNED, size)) {
        operation = LANES_GREATER_UNSIGNED;
    } else if (is_unsigned) {
        IrValue sign = lanes_number(b, (int64_t)((uint64_t)1 << (8 * size - 1)), size);
        left = lanes_combine(b, IR_XOR, size, left, sign);
        right = lanes_combine(b, IR_XOR, size, right, sign);
    }
    *is_inverted = ways[relation].is_inverted;
    bool is_turned = ways[relation].is_turned;
    return lanes_apply(b, operation, size, is_turned ? right : left, is_turned ? left : right);
}

IrValue lanes_choose(LaneBuilder *b, unsigned size, IrValue mask, IrValue chosen, IrValue other) {
    if (lanes_have(b, LANES_CHOOSE, size)) {
        IrValue choice = lanes_apply(b, LANES_CHOOSE, size, mask, chosen);
        if (choice != IR_NO_VALUE) {
            IrIntrinsic *made = &LAST(&b->ssa->function.intrinsics);
            made->values[made->value_count++] = other;
        }
        return choice;
    }
    chosen = lanes_combine(b, IR_AND, size, chosen, mask);
    return lanes_combine(b, IR_OR, size, chosen, lanes_apply(b, LANES_AND_NOT, size, mask, other));
}

IrValue lanes_extreme(LaneBuilder *b, IrOperation relation, unsigned size, IrValue left,
                      IrValue right) {
    LaneOperation direct = relation < IR_ULT ? LANES_LEAST_SIGNED : LANES_LEAST_UNSIGNED;
    direct += !loop_is_less(relation);
    if (lanes_have(b, direct, size))
        return lanes_apply(b, direct, size, left, right);
    bool is_inverted;
    IrValue mask = lanes_compare(b, relation, size, left, right, &is_inverted);
    return lanes_choose(b, size, mask, is_inverted ? right : left, is_inverted ? left : right);
}

// ---- Between scalars and vectors

IrValue lanes_series(LaneBuilder *b, int64_t first, int64_t step, unsigned size) {
    b->has_failed |= b->bytes != NARROW_VECTOR;
    if (!b->before)
        return IR_NO_VALUE;
    uint64_t halves[2] = {0, 0};
    for (unsigned byte = 0; byte < NARROW_VECTOR; byte += size, first = wrapping_sum(first, step))
        halves[byte / 8] |= (first & UINT64_MAX >> (64 - 8 * size)) << 8 * (byte % 8);
    return ssa_constant(b->ssa, lanes_type(b, size, false), halves[0], halves[1]);
}

static IrValue into_first_lane(LaneBuilder *b, IrValue scalar, unsigned size) {
    IrType type = ssa_type(b->ssa, scalar);
    IrType wanted = ir_sized_integer(MAX(size, 4));
    if (type != wanted)
        scalar = ssa_insert(b->ssa, b->before,
                            !ir_is_integer(type) ? IR_BITCAST
                            : type < wanted      ? IR_ZEXT
                                                 : IR_TRUNCATE,
                            wanted, scalar, 0, 0);
    return lanes_apply(b, LANES_FROM_SCALAR, MAX(size, 4), scalar, IR_NO_VALUE);
}

IrValue lanes_splat(LaneBuilder *b, IrValue scalar, unsigned size) {
    if (!b->before)
        return IR_NO_VALUE;
    LaneBuilder once = *b;
    once.before = b->setup;
    once.bytes = NARROW_VECTOR;
    int64_t bits;
    bool is_constant = ssa_is_constant(b->ssa, scalar, &bits);
    IrValue vector =
        is_constant ? lanes_series(&once, bits, 0, size) : into_first_lane(&once, scalar, size);
    once.bytes = b->bytes;
    if (b->bytes == WIDE_VECTOR)
        return lanes_apply(&once, LANES_BROADCAST, size, vector, IR_NO_VALUE);
    if (!is_constant && lanes_have(b, LANES_SPLAT, size))
        return lanes_apply(&once, LANES_SPLAT, size, vector, IR_NO_VALUE);
    for (unsigned filled = size; filled < NARROW_VECTOR && !is_constant; filled *= 2)
        vector = lanes_apply(&once, LANES_INTERLEAVE_LOW, filled, vector, vector);
    return lanes_cast(&once, vector, lanes_type(b, size, false));
}

IrValue lanes_number(LaneBuilder *b, int64_t number, unsigned size) {
    return b->before ? lanes_splat(b, ssa_integer(b->ssa, IR_I64, number), size) : IR_NO_VALUE;
}

static Lanes double_size(LaneBuilder *b, const Lanes *lanes, bool is_signed) {
    Lanes result = {.size = 2 * lanes->size};
    IrValue *next = result.parts;
    for (unsigned i = 0; i < lanes_part_count(b, lanes->size); i++) {
        LaneOperation widen = is_signed ? LANES_WIDEN_LOW_SIGNED : LANES_WIDEN_LOW;
        if (lanes_have(b, widen, lanes->size)) {
            *next++ = lanes_apply(b, widen, lanes->size, lanes->parts[i], IR_NO_VALUE);
            *next++ = lanes_apply(b, widen + 1, lanes->size, lanes->parts[i], IR_NO_VALUE);
            continue;
        }
        IrValue upper = lanes_number(b, 0, 1);
        if (is_signed)
            upper = lanes_apply(b, LANES_GREATER, lanes->size, upper, lanes->parts[i]);
        *next++ = lanes_apply(b, LANES_INTERLEAVE_LOW, lanes->size, lanes->parts[i], upper);
        *next++ = lanes_apply(b, LANES_INTERLEAVE_HIGH, lanes->size, lanes->parts[i], upper);
    }
    return result;
}

Lanes lanes_resize(LaneBuilder *b, Lanes lanes, unsigned size, bool is_signed) {
    while (lanes.size < size)
        lanes = double_size(b, &lanes, is_signed);
    for (bool fits = false; lanes.size > size; lanes.size /= 2) {
        unsigned count = lanes_part_count(b, lanes.size);
        unsigned excess = 8 * (lanes.size - size);
        LaneOperation join = lanes_have(b, LANES_CUT, lanes.size) ? LANES_CUT : LANES_PACK;
        for (unsigned i = 0; i < count && join == LANES_PACK && !fits && lanes.size < 8; i++) {
            IrValue raised = lanes_shift(b, LANES_SHIFT_LEFT, lanes.size, lanes.parts[i], excess);
            lanes.parts[i] = lanes_shift(b, LANES_SHIFT_SIGNED, lanes.size, raised, excess);
        }
        fits = lanes.size < 8;
        for (unsigned i = 0; i < count; i += 2)
            lanes.parts[i / 2] =
                lanes_apply(b, join, lanes.size, lanes.parts[i], lanes.parts[i + 1]);
    }
    return lanes;
}

static IrValue merge(LaneBuilder *b, IrOperation operation, unsigned size, IrValue left,
                     IrValue right) {
    return ir_is_comparison(operation) ? lanes_extreme(b, operation, size, left, right)
                                       : lanes_combine(b, operation, size, left, right);
}

IrValue lanes_reduce(LaneBuilder *b, IrOperation operation, Lanes lanes, IrType type) {
    LaneBuilder narrow = *b;
    narrow.bytes = NARROW_VECTOR;
    unsigned size = lanes.size;
    IrValue total = lanes.parts[0];
    for (unsigned i = 1; i < lanes_part_count(b, size); i++)
        total = merge(b, operation, size, total, lanes.parts[i]);
    if (b->bytes == WIDE_VECTOR) {
        IrValue low = lanes_shift(&narrow, LANES_HALF, size, total, 0);
        total =
            merge(&narrow, operation, size, low, lanes_shift(&narrow, LANES_HALF, size, total, 1));
    }
    bool is_summed = operation == IR_ADD && lanes_have(&narrow, LANES_SUM, size);
    if (is_summed)
        total = lanes_apply(&narrow, LANES_SUM, size, total, IR_NO_VALUE);
    for (unsigned distance = NARROW_VECTOR / 2; distance >= size && !is_summed; distance /= 2)
        total = merge(&narrow, operation, size, total,
                      lanes_shift(&narrow, LANES_SLIDE_DOWN, size, total, distance));
    IrType word = ir_sized_integer(MAX(size, 4));
    total = request(&narrow, find(&narrow, LANES_TO_SCALAR, MAX(size, 4)), word, total, IR_NO_VALUE,
                    NO_IMMEDIATE);
    return word == type ? total : ssa_insert(b->ssa, b->before, IR_TRUNCATE, type, total, 0, 0);
}
