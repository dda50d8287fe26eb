// The lanes of vectors. A run of insertions that fills a vector is selected as one: as a constant,
// a broadcast, a shuffle, or else by interleaving its lanes.
#include "codegen/tuned/lanes.h"
#include "target/x86_64/select.h"

// Immediates for pshufd.
enum { FIRST_OF_FOUR = 0x00, FIRST_OF_TWO = 0x44 };

static Virtual new_half(Selection *s) {
    return select_temporary(s, IR_I8X16);
}

static Virtual with_immediate(Selection *s, Virtual result, unsigned number) {
    MirInstruction *newest = select_newest(s);
    bool has_two_sources =
        details_of(newest)->vector_length != 0 && x86_has_second_source(newest->opcode);
    x86_add_source(s, 2 + has_two_sources, immediate(number));
    return result;
}

static Virtual permute(Selection *s, Virtual result, X86Opcode opcode, Virtual source,
                       unsigned order) {
    return with_immediate(
        s, x86_vector_make(s, select_or_new(s, result, IR_I8X16), opcode, 0, pinned(source)),
        order);
}

static Virtual combine(Selection *s, Virtual result, X86Opcode opcode, Virtual left,
                       Operand right) {
    return x86_vector_update(s, select_or_new(s, result, IR_I8X16), opcode, 0, left, right);
}

static Operand literal(Selection *s, const uint8_t *bytes) {
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    return select_literal(s, HALF_SIZE, words[0], words[1]);
}

static Virtual load_constant(Selection *s, Virtual result, const uint8_t *bytes) {
    static const uint8_t zeros[HALF_SIZE];
    return memcmp(bytes, zeros, HALF_SIZE) == 0
               ? x86_make(s, select_or_new(s, result, IR_I8X16), TUNED_VECTOR_ZERO, 0, (Operand){0})
               : x86_select_load(s, result, IR_I8X16, literal(s, bytes));
}

// A register whose first lane is a scalar.
static Virtual first_lane(Selection *s, IrValue scalar) {
    IrType type = select_type(s, scalar);
    if (type > IR_I64)
        return select_virtual(s, scalar);
    return x86_vector_make(s, new_half(s), type == IR_I64 ? X86_MOVQ_X_RM : X86_MOVD_X_RM, 0,
                           pinned(select_virtual(s, scalar)));
}

static Virtual join(Selection *s, Virtual result, Virtual low, Virtual high) {
    return with_immediate(
        s, x86_vector_update(s, result, X86_VINSERTF128, 2 * HALF_SIZE, low, pinned(high)), 1);
}

static Virtual broadcast(Selection *s, Virtual result, IrValue scalar, unsigned whole_size) {
    unsigned size = size_of(select_type(s, scalar));
    Virtual lane = first_lane(s, scalar);
    if (s->features & X86_HAS_AVX2)
        return x86_vector_make(s, select_or_new(s, result, IR_I8X16),
                               X86_VPBROADCASTB + __builtin_ctz(size), whole_size, pinned(lane));
    if (size == 1)
        lane = combine(s, NO_VIRTUAL, X86_PUNPCKLBW, lane, pinned(lane));
    if (size <= 2)
        lane = permute(s, NO_VIRTUAL, X86_PSHUFLW, lane, FIRST_OF_FOUR);
    lane = permute(s, whole_size == HALF_SIZE ? result : NO_VIRTUAL, X86_PSHUFD, lane,
                   size == 8 ? FIRST_OF_TWO : FIRST_OF_FOUR);
    return whole_size == HALF_SIZE ? lane : join(s, result, lane, lane);
}

// ---- Whole vectors

static Virtual shuffle(Selection *s, Virtual result, const IrValue *values, unsigned size) {
    uint8_t places[HALF_SIZE];
    unsigned half = HALF_SIZE / size / 2, order = 0;
    IrValue low = select_sole_source(s, values, size, half, places);
    IrValue high = select_sole_source(s, values + half, size, half, places + HALF_SIZE / 2);
    if (!low || !high || (size < 4 && (low != high || !(s->features & X86_HAS_SSSE3))))
        return NO_VIRTUAL;
    Virtual first = select_virtual(s, low), second = select_virtual(s, high);
    if (size < 4)
        return combine(s, result, X86_PSHUFB, first, literal(s, places));
    for (unsigned i = 0; i < 4; i++)
        order |= places[4 * i] / 4 << 2 * i;
    return low == high
               ? permute(s, result, X86_PSHUFD, first, order)
               : with_immediate(s, combine(s, result, X86_SHUFPS, first, pinned(second)), order);
}

// Puts `count` lanes at the start of a register.
static Virtual interleave(Selection *s, Virtual result, const Lanes *lanes, unsigned first,
                          unsigned count) {
    if (lanes->values[first] == IR_NO_VALUE && are_same(lanes->values + first, count)) {
        uint8_t bytes[HALF_SIZE] = {0};
        memcpy(bytes, &lanes->bytes[first * lanes->size], count * lanes->size);
        return load_constant(s, result, bytes);
    }
    if (count == 1)
        return first_lane(s, lanes->values[first]);
    Virtual low = interleave(s, NO_VIRTUAL, lanes, first, count / 2);
    Virtual high = interleave(s, NO_VIRTUAL, lanes, first + count / 2, count / 2);
    return combine(s, result, X86_PUNPCKLBW + __builtin_ctz(lanes->size * count / 2), low,
                   pinned(high));
}

static Virtual build_half(Selection *s, Virtual result, const Lanes *lanes, unsigned first) {
    unsigned count = HALF_SIZE / lanes->size;
    Virtual shuffled = shuffle(s, result, lanes->values + first, lanes->size);
    if (shuffled != NO_VIRTUAL)
        return shuffled;
    while (count > 2 && (~lanes->undefined >> (first + count / 2) & ((1U << count / 2) - 1)) == 0)
        count /= 2;
    return lanes->values[first] && are_same(lanes->values + first, count)
               ? broadcast(s, result, lanes->values[first], HALF_SIZE)
               : interleave(s, result, lanes, first, count);
}

static Virtual build(Selection *s, Virtual result, const Lanes *lanes, unsigned whole_size) {
    unsigned count = whole_size / lanes->size;
    if (whole_size == HALF_SIZE)
        return build_half(s, result, lanes, 0);
    if (lanes->values[0] && are_same(lanes->values, count))
        return broadcast(s, result, lanes->values[0], whole_size);
    Virtual low = build_half(s, NO_VIRTUAL, lanes, 0);
    return join(s, result, low, build_half(s, NO_VIRTUAL, lanes, count / 2));
}

// ---- Single lanes

// Flips the bits in which the lane differs from the scalar.
static void blend(Selection *s, Virtual result, const IrInstruction *insertion) {
    IrType type = insertion->type;
    unsigned size = size_of(type);
    Lanes lanes = {.size = size_of(select_type(s, insertion->b))};
    memset(&lanes.bytes[insertion->c * lanes.size], UINT8_MAX, lanes.size);
    Virtual old = select_virtual(s, insertion->a);
    Virtual mask = build(s, select_temporary(s, type), &lanes, size);
    Virtual bits = broadcast(s, select_temporary(s, type), insertion->b, size);
    bits = x86_vector_update(s, select_temporary(s, type), X86_XORPS, size, bits, pinned(old));
    bits = x86_vector_update(s, select_temporary(s, type), X86_ANDPS, size, bits, pinned(mask));
    x86_vector_update(s, result, X86_XORPS, size, bits, pinned(old));
}

static bool has_lane_instructions(const Selection *s, IrType type) {
    return type == IR_I16 || (type <= IR_I64 && s->features & X86_HAS_SSE4_1);
}

void x86_select_insert(Selection *s, IrValue value) {
    const IrInstruction *insertion = &s->code[value];
    IrType type = select_type(s, insertion->b);
    Virtual result = select_virtual(s, value);
    Lanes lanes;
    if (select_find_lanes(s, value, &lanes)) {
        build(s, result, &lanes, size_of(insertion->type));
    } else if (has_lane_instructions(s, type) && !ir_is_wide_vector(insertion->type)) {
        Operand scalar = pinned(select_virtual(s, insertion->b));
        combine(s, result, X86_PINSRB + (type - IR_I8), select_virtual(s, insertion->a), scalar);
        with_immediate(s, result, insertion->c);
    } else {
        blend(s, result, insertion);
    }
}

void x86_select_extract(Selection *s, IrValue value) {
    const IrInstruction *extraction = &s->code[value];
    IrType type = extraction->type;
    unsigned size = size_of(type), offset = extraction->b * size;
    Virtual result = select_virtual(s, value), vector = select_virtual(s, extraction->a);
    if (offset >= HALF_SIZE) {
        vector = x86_vector_make(s, new_half(s), X86_VEXTRACTF128, 2 * HALF_SIZE, pinned(vector));
        with_immediate(s, vector, 1);
        offset -= HALF_SIZE;
    }
    if (type > IR_I64 && offset == 0) {
        x86_vector_make(s, result, X86_MOVAPS_LOAD, 0, pinned(vector));
    } else if (type > IR_I64) {
        permute(s, result, X86_PSHUFD, vector, offset / 4 | (offset / 4 + 1) << 2);
    } else if (offset != 0 && has_lane_instructions(s, type)) {
        permute(s, result, X86_PEXTRB + (type - IR_I8), vector, offset / size);
    } else if (offset != 0 && type == IR_I8) {
        Virtual pair = permute(s, offset % 2 ? select_temporary(s, type) : result, X86_PEXTRW,
                               vector, offset / 2);
        if (offset % 2)
            x86_update(s, result, X86_SHR_RM_I, 4, pair, immediate(8));
    } else {
        if (offset != 0)
            vector = permute(s, NO_VIRTUAL, X86_PSHUFD, vector, offset / 4 | (offset / 4 + 1) << 2);
        x86_vector_make(s, result, size == 8 ? X86_MOVQ_RM_X : X86_MOVD_RM_X, 0, pinned(vector));
    }
}
