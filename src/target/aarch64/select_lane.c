// The lanes of vectors. A run of insertions that fills a vector is selected as one: as a splat, a
// permutation, or else as its constant lanes and the others one by one.
#include "codegen/tuned/lanes.h"
#include "target/aarch64/intrinsic.h"
#include "target/aarch64/select.h"

enum { VECTOR_SIZE = HALF_SIZE, FIELD_SOURCE_BYTE = 11 };

static Virtual new_vector(Selection *s) {
    return select_temporary(s, IR_I8X16);
}

static Virtual load_constant(Selection *s, Virtual result, const uint8_t *bytes) {
    uint64_t halves[2];
    memcpy(halves, bytes, sizeof halves);
    uint32_t word = halves[0] == halves[1] ? a64_vector_constant(halves[0]) : A64_NO_ENCODING;
    return word != A64_NO_ENCODING
               ? a64_make(s, result, word | A64_FULL, NO_VIRTUAL, NO_VIRTUAL)
               : a64_select_load(s, result, IR_I8X16,
                                 select_literal(s, VECTOR_SIZE, halves[0], halves[1]));
}

// Where a scalar can be read from: a lane of a vector register, or else a general register.
typedef struct {
    Virtual reg;
    bool is_general;
    unsigned lane;
} Source;

static Source source_of(Selection *s, IrValue scalar) {
    A64Lane lane = a64_lane_of(s, scalar);
    return (Source){select_virtual(s, lane.vector), select_type(s, lane.vector) <= IR_I64,
                    lane.index};
}

Virtual a64_in_vector(Selection *s, IrValue scalar) {
    IrType type = select_type(s, scalar);
    if (type > IR_I64 && a64_lane_of(s, scalar).index != 0)
        return select_virtual(s, scalar);
    Source from = source_of(s, scalar);
    if (!from.is_general && from.lane == 0)
        return from.reg;
    uint32_t word = from.is_general ? A64_FMOV_FROM_GENERAL | a64_between_banks(type)
                                    : A64_V_DUP_SCALAR | a64_lane(size_of(type), from.lane);
    return a64_make(s, select_temporary(s, IR_F64), word, from.reg, NO_VIRTUAL);
}

void a64_splat(Selection *s, Virtual result, IrValue scalar, unsigned size) {
    unsigned lane_size = size_of(select_type(s, scalar));
    uint32_t width = size == VECTOR_SIZE ? A64_FULL : 0;
    int64_t number;
    if (ssa_is_constant(s->ssa, scalar, &number)) {
        uint64_t lane_mask = UINT64_MAX >> (64 - 8 * lane_size);
        uint32_t word = a64_vector_constant((number & lane_mask) * (UINT64_MAX / lane_mask));
        if (word != A64_NO_ENCODING) {
            a64_make(s, result, word | A64_FULL, NO_VIRTUAL, NO_VIRTUAL);
            return;
        }
    }
    Source from = source_of(s, scalar);
    a64_make(s, result,
             (from.is_general ? A64_V_DUP_GENERAL : A64_V_DUP_LANE) | width |
                 a64_lane(lane_size, from.lane),
             from.reg, NO_VIRTUAL);
}

static Virtual insert(Selection *s, Virtual result, Virtual vector, IrValue scalar, unsigned lane) {
    unsigned size = size_of(select_type(s, scalar));
    Source from = source_of(s, scalar);
    uint32_t word = from.is_general ? A64_V_INS_GENERAL
                                    : A64_V_INS_LANE | from.lane * size << FIELD_SOURCE_BYTE;
    return a64_update(s, result, word | a64_lane(size, lane), vector, from.reg, NO_VIRTUAL);
}

// ---- Permutations

// Which of the `2 * count` lanes of its two operands a permuting instruction puts in a lane.
static unsigned permuted_lane(uint32_t opcode, unsigned lane, unsigned count) {
    unsigned is_second = opcode >= A64_V_UZP2;
    switch (opcode) {
    case A64_V_UZP1:
    case A64_V_UZP2:
        return 2 * lane + is_second;
    case A64_V_TRN1:
    case A64_V_TRN2:
        return (lane & ~1U) + is_second + lane % 2 * count;
    case A64_V_ZIP1:
    case A64_V_ZIP2:
        return lane / 2 + is_second * count / 2 + lane % 2 * count;
    default:
        return lane + (opcode >> FIELD_SOURCE_BYTE & 15) * count / VECTOR_SIZE;
    }
}

static bool permute_by(Selection *s, Virtual result, const Lanes *lanes, uint32_t opcode,
                       uint32_t shape) {
    unsigned count = VECTOR_SIZE / lanes->size;
    IrValue sources[2] = {0};
    for (unsigned i = 0; i < count; i++) {
        const IrInstruction *lane = &s->code[lanes->values[i]];
        unsigned wanted = permuted_lane(opcode, i, count);
        IrValue *source = &sources[wanted / count];
        if (lane->operation != IR_EXTRACT || lane->b != wanted % count ||
            (*source && *source != lane->a))
            return false;
        *source = lane->a;
    }
    Virtual first = select_virtual(s, sources[0]);
    Virtual second = sources[1] ? select_virtual(s, sources[1]) : first;
    a64_make(s, result, opcode | shape | A64_FULL, first, second);
    return true;
}

static bool permute(Selection *s, Virtual result, const Lanes *lanes) {
    static const uint32_t opcodes[] = {A64_V_UZP1, A64_V_UZP2, A64_V_TRN1,
                                       A64_V_TRN2, A64_V_ZIP1, A64_V_ZIP2};
    unsigned size = lanes->size;
    const IrInstruction *first = &s->code[lanes->values[0]];
    if (first->operation != IR_EXTRACT)
        return false;
    if (permute_by(s, result, lanes, A64_V_EXT | first->b * size << FIELD_SOURCE_BYTE, 0))
        return true;
    for (unsigned i = 0; i < COUNT_OF(opcodes); i++)
        if (permute_by(s, result, lanes, opcodes[i], a64_lanes(size)))
            return true;
    uint8_t places[VECTOR_SIZE];
    IrValue source = select_sole_source(s, lanes->values, size, VECTOR_SIZE / size, places);
    if (source == IR_NO_VALUE)
        return false;
    Virtual table = select_virtual(s, source);
    a64_make(s, result, A64_V_TBL | A64_FULL, table, load_constant(s, new_vector(s), places));
    return true;
}

// ---- Insertions and extractions

static void build(Selection *s, Virtual result, const Lanes *lanes) {
    unsigned count = VECTOR_SIZE / lanes->size;
    if (lanes->values[0] && are_same(lanes->values, count)) {
        a64_splat(s, result, lanes->values[0], VECTOR_SIZE);
        return;
    }
    if (permute(s, result, lanes))
        return;
    uint32_t varying = 0;
    for (unsigned i = 0; i < count; i++)
        varying |= (uint32_t)(lanes->values[i] != IR_NO_VALUE) << i;
    Virtual vector;
    if (varying > 1 && varying & 1 && (varying | lanes->undefined) == (1U << count) - 1) {
        vector = a64_in_vector(s, lanes->values[0]);
        varying--;
    } else {
        vector = load_constant(s, varying ? new_vector(s) : result, lanes->bytes);
    }
    while (varying != 0) {
        unsigned lane = __builtin_ctz(varying);
        varying &= varying - 1;
        vector = insert(s, varying ? new_vector(s) : result, vector, lanes->values[lane], lane);
    }
}

void a64_select_insert(Selection *s, IrValue value) {
    const IrInstruction *insertion = &s->code[value];
    Virtual result = select_virtual(s, value);
    Lanes lanes;
    if (select_find_lanes(s, value, &lanes))
        build(s, result, &lanes);
    else
        insert(s, result, select_virtual(s, insertion->a), insertion->b, insertion->c);
}

void a64_select_extract(Selection *s, IrValue value) {
    const IrInstruction *extraction = &s->code[value];
    IrType type = extraction->type;
    uint32_t opcode =
        type > IR_I64 ? A64_V_DUP_SCALAR : A64_V_UMOV | (type == IR_I64 ? A64_FULL : 0);
    Virtual vector = select_virtual(s, extraction->a);
    a64_make(s, select_virtual(s, value), opcode | a64_lane(size_of(type), extraction->b), vector,
             NO_VIRTUAL);
}
