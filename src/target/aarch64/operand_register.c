// Operands that are registers, their lanes, or lists of them: into a word and out of it.
#include "target/aarch64/table.h"

// The operand that a kind asks for in this shape, less its numbers.
static A64Operand outline(const A64Coding *coding, const A64Kind *kind) {
    unsigned scale = kind->scale < A64_SAME ? kind->scale : coding->scale + kind->scale - A64_SAME;
    unsigned bytes = 8 << coding->is_full, style = kind->style;
    A64Operand operand = {.scale = scale};
    if (kind->codec == A64_CODEC_GENERAL) {
        operand.class = A64_IS_GENERAL;
        operand.scale = MAX(scale, 2);
    } else if (kind->codec == A64_CODEC_SCALAR) {
        operand.class = A64_IS_SCALAR;
    } else if (kind->codec == A64_CODEC_VECTOR) {
        operand.class = A64_IS_VECTOR;
        operand.lanes = style == A64_TWO_LANES ? 2
                        : style == A64_AS_MANY ? bytes >> coding->scale
                                               : (style == A64_ALWAYS_FULL ? 16 : bytes) >> scale;
    } else if (kind->codec == A64_CODEC_ELEMENT) {
        operand.class = A64_IS_ELEMENT;
        operand.lanes = style == A64_GROUP ? 4 >> scale : 0;
    } else {
        operand.class = A64_IS_LIST;
        operand.count = kind->width;
        operand.lanes = style == A64_ONE_LANE ? 0 : style == A64_LOOKED_UP ? 16 : bytes >> scale;
        operand.lane = style == A64_ONE_LANE ? 0 : A64_NO_LANE;
    }
    return operand;
}

// ---- The number of a lane

// The logarithm of the size of what a lane's number counts.
static unsigned lane_unit(const A64Kind *kind, unsigned scale) {
    if (kind->codec == A64_CODEC_LIST)
        return scale;
    return kind->style == A64_GROUP ? 2 : scale + (kind->style == A64_COMPLEX);
}

static unsigned last_lane(const A64Coding *coding, const A64Kind *kind, unsigned scale) {
    bool is_short =
        kind->codec == A64_CODEC_ELEMENT && kind->style == A64_COMPLEX && !coding->is_full;
    return ((is_short ? 8 : 16) >> lane_unit(kind, scale)) - 1;
}

// A factor of 2-byte lanes gives the top bit of its register's number to the lane.
static bool has_short_register(const A64Kind *kind, unsigned scale) {
    return kind->codec == A64_CODEC_ELEMENT && kind->style == A64_FACTOR && scale == 1;
}

static uint32_t lane_field(const A64Kind *kind, unsigned scale, unsigned lane) {
    unsigned offset = lane << lane_unit(kind, scale);
    if (kind->codec == A64_CODEC_LIST)
        return (offset >> 3) << 30 | (offset & 7) << 10 | (scale == 3) << 10;
    switch (kind->style) {
    case A64_COPIED:
        return a64_lane(1 << scale, lane);
    case A64_INSERTED:
        return offset << 11;
    case A64_UPPER:
        return 0;
    case A64_ROUND:
        return lane << 12;
    default:
        return (offset >> 3) << 11 | (offset >> 1 & 3) << 20;
    }
}

// Tries each lane, of which there are few.
static bool decode_lane(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    unsigned register_width = has_short_register(kind, operand->scale) ? 4 : 5;
    uint32_t field = coding->word & kind->mask & ~(((1u << register_width) - 1) << kind->position);
    operand->reg = a64_bits_at(coding->word, kind->position, register_width);
    operand->lane = kind->codec == A64_CODEC_ELEMENT && kind->style == A64_UPPER;
    for (; operand->lane <= last_lane(coding, kind, operand->scale); operand->lane++)
        if (lane_field(kind, operand->scale, operand->lane) == field)
            return true;
    return false;
}

static bool encode_lane(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    bool is_upper = kind->codec == A64_CODEC_ELEMENT && kind->style == A64_UPPER;
    if (has_short_register(kind, operand->scale) && operand->reg > 15)
        return a64_refuse(coding, "must be one of v0 to v15");
    if (!a64_is_within(coding, operand->lane, is_upper, last_lane(coding, kind, operand->scale), 1))
        return a64_refuse(coding, "has a lane that");
    coding->word |= lane_field(kind, operand->scale, operand->lane);
    return true;
}

// ---- General registers

static bool encode_general(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    bool is_sp = operand->reg == A64_WRITTEN_SP;
    bool means_sp = kind->style == A64_OR_SP || kind->style == A64_ONLY_SP;
    if (kind->style == A64_ONLY_SP && !is_sp)
        return false;
    if (operand->reg >= A64_ZR && is_sp != means_sp)
        return a64_refuse(coding,
                          is_sp ? "cannot be the stack pointer" : "cannot be the zero register");
    if (kind->style == A64_EVEN && operand->reg % 2)
        return a64_refuse(coding, "must be an even register");
    if (kind->style == A64_FOLLOWING)
        return operand->reg == operand[-1].reg + 1 ||
               a64_refuse(coding, "must be the register after the one before it");
    coding->word |= a64_field(MIN(operand->reg, A64_SP), kind->position);
    return true;
}

static bool decode_general(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    if ((kind->style == A64_OR_SP || kind->style == A64_ONLY_SP) && operand->reg == A64_SP)
        operand->reg = A64_WRITTEN_SP;
    if (kind->style == A64_EXTENDED && a64_bits_at(coding->word, 13, 2) != 3)
        operand->scale = 2;
    operand->reg += kind->style == A64_FOLLOWING;
    return kind->style == A64_ONLY_SP ? operand->reg == A64_WRITTEN_SP
                                      : kind->style != A64_EVEN || operand->reg % 2 == 0;
}

// ---- What the base of a list moves by

static int64_t list_size(const A64Coding *coding, const A64Kind *step) {
    return coding->operands[0].count
           << (step->style == A64_WHOLE ? 3 + coding->is_full : coding->scale);
}

static bool encode_step(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    int64_t size = list_size(coding, kind);
    bool is_number = operand->class == A64_IS_NUMBER;
    coding->word |= a64_field(is_number ? A64_ZR : operand->reg, kind->position);
    return is_number ? a64_is_within(coding, operand->value.addend, size, size, 1)
                     : operand->scale == 3 && operand->reg < A64_ZR;
}

bool a64_encode_register(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    if (kind->codec == A64_CODEC_STEP)
        return encode_step(coding, kind, operand);
    A64Operand wanted = outline(coding, kind);
    bool is_general = kind->codec == A64_CODEC_GENERAL;
    if (operand->scale != wanted.scale &&
        !(is_general && kind->style == A64_EXTENDED && operand->scale < wanted.scale))
        return false;
    if (kind->twin)
        coding->word |= a64_field(operand->reg, kind->twin);
    if (is_general)
        return encode_general(coding, kind, operand);
    coding->word |= a64_field(operand->reg, kind->position);
    bool has_lane = kind->codec >= A64_CODEC_ELEMENT && wanted.lane != A64_NO_LANE;
    // A single lane may be written with the whole arrangement, as in v0.4s[1].
    bool names_whole = has_lane && !wanted.lanes && operand->lanes << operand->scale >= 8;
    if ((operand->lanes != wanted.lanes && !names_whole) || operand->count != wanted.count ||
        has_lane != (operand->lane != A64_NO_LANE))
        return false;
    return !has_lane || encode_lane(coding, kind, operand);
}

bool a64_decode_register(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    unsigned reg = a64_bits_at(coding->word, kind->position, 5);
    if (kind->codec == A64_CODEC_STEP) {
        *operand = (A64Operand){.class = reg == A64_ZR ? A64_IS_NUMBER : A64_IS_GENERAL,
                                .reg = reg,
                                .scale = 3,
                                .value.addend = list_size(coding, kind)};
        return true;
    }
    *operand = outline(coding, kind);
    operand->reg = reg;
    if (kind->twin && a64_bits_at(coding->word, kind->twin, 5) != reg)
        return false;
    if (kind->codec == A64_CODEC_GENERAL)
        return decode_general(coding, kind, operand);
    return kind->codec < A64_CODEC_ELEMENT || operand->lane == A64_NO_LANE ||
           decode_lane(coding, kind, operand);
}
