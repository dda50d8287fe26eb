// Operands that are numbers, addresses, shifts and names: into a word and out of it. Each codec is
// a pair of functions, side by side.
#include "target/aarch64/fixup.h"
#include "target/aarch64/table.h"

static unsigned bits_of(const A64Coding *coding) {
    return 8 << coding->scale;
}

static uint64_t low_ones(unsigned count) {
    return UINT64_MAX >> (64 - count);
}

static uint32_t field_of(const A64Coding *coding, const A64Kind *kind) {
    return (coding->word & kind->mask) >> kind->position;
}

static int64_t sign_extended(uint64_t field, unsigned width) {
    return (int64_t)(field << (64 - width)) >> (64 - width);
}

// ---- Plain numbers, alone or in an address

static unsigned scale_of(const A64Coding *coding, const A64Kind *kind) {
    return kind->scale == A64_OF_ACCESS ? a64_access_scale(coding->word)
           : kind->scale == A64_OF_PAIR ? a64_pair_scale(coding->word)
                                        : kind->scale;
}

static bool encode_number(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    if (operand->modifier)
        return true;
    unsigned scale = scale_of(coding, kind), width = kind->width;
    int64_t step = 1 << scale, span = step << width, value = operand->value.addend;
    int64_t least = kind->traits & A64_SIGNED ? -span / 2 : 0;
    if (!a64_is_within(coding, value, least, least + span - step, step))
        return false;
    if (kind->twin) {
        coding->word |= (uint32_t)(value < 0) << kind->twin;
        width--;
    }
    coding->word |= a64_bits_at((uint32_t)value, scale, width) << kind->position;
    return true;
}

static bool decode_number(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    unsigned width = kind->width - (kind->twin != 0);
    int64_t value = a64_bits_at(coding->word, kind->position, width);
    if (kind->twin)
        value |= a64_bits_at(coding->word, kind->twin, 1) << width;
    if (kind->traits & A64_SIGNED)
        value = sign_extended(value, kind->width);
    operand->value.addend = value * (1 << scale_of(coding, kind));
    return true;
}

static bool encode_base(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    coding->word |= a64_field(MIN(operand->reg, A64_SP), A64_FIELD_N);
    return operand->has_index == (kind->codec == A64_CODEC_INDEXED) &&
           operand->writes_back == ((kind->traits & A64_WRITES_BACK) != 0);
}

static void decode_base(const A64Coding *coding, A64Operand *operand) {
    unsigned base = a64_bits_at(coding->word, A64_FIELD_N, 5);
    operand->reg = base == A64_SP ? A64_WRITTEN_SP : base;
}

static bool encode_offset(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    return encode_base(coding, kind, operand) && encode_number(coding, kind, operand);
}

static bool decode_offset(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    decode_base(coding, operand);
    decode_number(coding, kind, operand);
    operand->writes_back = kind->traits & A64_WRITES_BACK;
    operand->has_value = operand->value.addend != 0 || (operand->writes_back && !kind->twin);
    return true;
}

static bool encode_indexed(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    if (!encode_base(coding, kind, operand))
        return false;
    int64_t scale = a64_access_scale(coding->word), count = operand->value.addend;
    unsigned extension =
        operand->shift == A64_LSL ? A64_UXTX : operand->shift - A64_FIRST_EXTENSION;
    if (extension > A64_SXTX || (extension & 3) != operand->scale)
        return a64_refuse(coding, "needs lsl or sxtx for an x register, and uxtw or sxtw for a w");
    if (!a64_is_within(coding, count, 0, scale, MAX(scale, 1)))
        return a64_refuse(coding, "has a shift that");
    coding->word |= a64_field(operand->index, A64_FIELD_M) |
                    a64_indexed(extension, operand->has_value && count == scale);
    return true;
}

static bool decode_indexed(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    (void)kind;
    unsigned extension = a64_bits_at(coding->word, 13, 3);
    decode_base(coding, operand);
    operand->has_index = true;
    operand->index = a64_bits_at(coding->word, A64_FIELD_M, 5);
    operand->scale = extension & 3;
    operand->shift = extension == A64_UXTX ? A64_LSL : A64_FIRST_EXTENSION + extension;
    operand->has_value = a64_bits_at(coding->word, 12, 1);
    operand->value.addend = a64_access_scale(coding->word);
    return operand->scale >= 2;
}

// ---- Numbers in a range that depends on the instruction

// The field holds origin + slope * (number - least) / step.
typedef struct {
    int least, most, step, origin, slope;
} Span;

static Span range_of(const A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    int bits = (int)bits_of(coding);
    switch ((A64Range)kind->style) {
    case A64_RANGE_LEFT:
    case A64_RANGE_UP:
        return (Span){0, bits - 1, 1, bits, -1};
    case A64_RANGE_UP_WIDTH:
        return (Span){1, bits - (int)operand[-1].value.addend, 1, 0, 1};
    case A64_RANGE_DOWN_WIDTH:
        return (Span){1, bits - (int)operand[-1].value.addend, 1, (int)operand[-1].value.addend, 1};
    case A64_RANGE_FRACTION:
        return (Span){1, 8 << kind->scale, 1, 63, -1};
    case A64_RANGE_LANES_LEFT:
        return (Span){0, kind->traits & A64_IMPLIED ? 0 : bits - 1, 1, bits, 1};
    case A64_RANGE_LANES_RIGHT:
        return (Span){1, bits, 1, 2 * bits - 1, -1};
    case A64_RANGE_LANE_BITS:
        return (Span){bits, bits, 1, 0, 1};
    case A64_RANGE_BYTE_INDEX:
        return (Span){0, (8 << coding->is_full) - 1, 1, 0, 1};
    case A64_RANGE_ROTATION:
        return kind->width == 1 ? (Span){90, 270, 180, 0, 1} : (Span){0, 270, 90, 0, 1};
    default:
        return (Span){0, bits - 1, 1, 0, 1};
    }
}

// A shift by a constant is a move of a bit field, whose top bit this gives.
static uint32_t top_bit_field(const A64Coding *coding, const A64Kind *kind, int64_t count) {
    return (uint32_t)(bits_of(coding) - 1 - (kind->style == A64_RANGE_LEFT ? count : 0)) << 10;
}

static bool encode_range(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    Span range = range_of(coding, kind, operand);
    int64_t value = operand->value.addend;
    if (!a64_is_within(coding, value, range.least, range.most, range.step))
        return false;
    uint32_t field = range.origin + range.slope * (value - range.least) / range.step;
    if (kind->style == A64_RANGE_LEFT || kind->style == A64_RANGE_UP)
        field %= bits_of(coding);
    if (kind->style == A64_RANGE_LEFT || kind->style == A64_RANGE_RIGHT)
        coding->word |= top_bit_field(coding, kind, value);
    if (kind->style == A64_RANGE_TESTED)
        coding->word = (coding->word & ~A64_WIDE) | a64_tested_bit(field);
    else
        coding->word |= field << kind->position;
    return true;
}

static bool decode_range(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    Span range = range_of(coding, kind, operand);
    int field = (int)field_of(coding, kind);
    if (kind->style == A64_RANGE_TESTED)
        field |= (int)(coding->word >> 31) << 5;
    if (range.slope < 0 && range.least == 0 && field == range.origin)
        return false; // a rotation by all the bits
    int value = range.least + (field - range.origin) * range.slope * range.step;
    operand->value.addend = value;
    if ((kind->style == A64_RANGE_LEFT || kind->style == A64_RANGE_RIGHT) &&
        (coding->word & 63 << 10) != top_bit_field(coding, kind, value))
        return false;
    return value >= range.least && value <= range.most;
}

// ---- The immediates of arithmetic, logic and moves

// A negative number turns an addition into a subtraction, and the reverse.
static bool encode_arithmetic(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    (void)kind;
    if (operand->modifier)
        return true;
    int64_t value = operand->value.addend;
    uint32_t field = a64_arithmetic_immediate(value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
    if (field == A64_NO_ENCODING || (field & A64_TIMES_4096 && operand[1].class != A64_IS_ABSENT))
        return a64_refuse(coding, "must be from 0 to 4095, perhaps times 4096");
    coding->word = (coding->word ^ (value < 0) * A64_SUBTRACTS) | field;
    return true;
}

// A 4-byte value may be written as negative.
static bool fits_register(const A64Coding *coding, int64_t value) {
    return coding->scale == 3 || value >> 32 == 0 || value >> 32 == -1;
}

static bool encode_logical(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    int64_t value = kind->traits & A64_INVERTED ? ~operand->value.addend : operand->value.addend;
    uint32_t field = a64_logical_immediate(value, 1 << coding->scale);
    if (field == A64_NO_ENCODING || !fits_register(coding, value))
        return a64_refuse(coding, "must be a run of ones, perhaps rotated and repeated");
    coding->word |= field;
    return true;
}

static bool decode_logical(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    uint32_t field = field_of(coding, kind), lengths = (field >> 6 & 64) | (~field & 63);
    unsigned period = 1u << (31 - __builtin_clz(lengths | 1));
    unsigned ones = (field & (period - 1)) + 1, rotation = field >> 6 & (period - 1);
    if (ones == period || period > bits_of(coding))
        return false;
    uint64_t run = low_ones(ones);
    uint64_t value = (run >> rotation | run << ((period - rotation) & 63)) & low_ones(period);
    for (; period < bits_of(coding); period *= 2)
        value |= value << period;
    operand->value.addend = (int64_t)value;
    return true;
}

// The fields with which movz gives `value`, or A64_NO_ENCODING.
static uint32_t half_word_for(const A64Coding *coding, uint64_t value) {
    value &= low_ones(bits_of(coding));
    unsigned shift = value ? __builtin_ctzll(value) & 48 : 0;
    return value >> shift >> 16 ? A64_NO_ENCODING
                                : a64_half_word((uint16_t)(value >> shift), shift);
}

// mov stands for movz, movn or orr, whichever is the first that can give the value.
static bool encode_move(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    int64_t value = operand->value.addend;
    uint32_t field = kind->position == 10
                         ? a64_logical_immediate(value, 1 << coding->scale)
                         : half_word_for(coding, kind->traits & A64_INVERTED ? ~value : value);
    if (field == A64_NO_ENCODING || !fits_register(coding, value))
        return a64_refuse(coding, "cannot be made by one instruction");
    coding->word |= field;
    return true;
}

static bool decode_move(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    if (kind->position == 10)
        return decode_logical(coding, kind, operand) &&
               (operand[-1].reg == A64_WRITTEN_SP ||
                (half_word_for(coding, operand->value.addend) == A64_NO_ENCODING &&
                 half_word_for(coding, ~operand->value.addend) == A64_NO_ENCODING));
    uint32_t field = field_of(coding, kind);
    uint64_t value = (uint64_t)(field & 0xffff) << 16 * (field >> 16);
    if (half_word_for(coding, value) != field << kind->position)
        return false;
    bool is_inverted = kind->traits & A64_INVERTED;
    operand->value.addend = (int64_t)((is_inverted ? ~value : value) & low_ones(bits_of(coding)));
    return !is_inverted || half_word_for(coding, ~value) == A64_NO_ENCODING;
}

// ---- The immediates of vectors and of floating point

static uint8_t vector_byte_of(uint32_t word) {
    return a64_bits_at(word, 16, 3) << 5 | a64_bits_at(word, 5, 5);
}

static bool encode_bytes(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    int64_t value = operand->value.addend;
    if (kind->scale == 0) {
        coding->word |= a64_vector_byte((uint8_t)value);
        return a64_is_within(coding, value, INT8_MIN, UINT8_MAX, 1);
    }
    uint32_t word = a64_vector_constant(value);
    coding->word |= word & kind->mask;
    return (word & ~kind->mask) == A64_V_MOVI_MASK ||
           a64_refuse(coding, "must have only bytes of 0 and 0xff");
}

static bool decode_bytes(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    uint64_t byte = vector_byte_of(coding->word), mask = 0;
    for (unsigned i = 0; i < 8; i++)
        mask |= (byte >> i & 1) * 0xff << 8 * i;
    operand->value.addend = (int64_t)(kind->scale == 0 ? byte : mask);
    return true;
}

// A number in hexadecimal is the bits of a single or, for 8-byte lanes, of a double.
static bool encode_real(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    uint64_t bits = operand->value.addend;
    if (kind->width == 0)
        return bits == 0 || a64_refuse(coding, "must be zero");
    bool is_single = operand->is_hexadecimal && coding->scale < 3;
    uint32_t field = a64_float_immediate(bits, is_single ? 4 : 8);
    if (field == A64_NO_ENCODING || (is_single && bits >> 32))
        return a64_refuse(coding, "must be n/16 times 2 to the power r, or the negative of that, "
                                  "with n from 16 to 31 and r from -3 to 4");
    coding->word |= kind->position == 13 ? field : a64_vector_byte((uint8_t)(field >> 13));
    return true;
}

static bool decode_real(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    uint64_t byte = kind->position == 13 ? field_of(coding, kind) : vector_byte_of(coding->word);
    uint64_t exponent = byte & 64 ? 0x3f80 : 0x4000;
    if (kind->width != 0)
        operand->value.addend = (int64_t)(((byte & 128) << 8 | exponent | (byte & 127)) << 48);
    return true;
}

// ---- Shifts and extensions

static Span shift_range(const A64Coding *coding, const A64Kind *kind) {
    int bits = (int)bits_of(coding);
    switch (kind->style) {
    case A64_BY_4096:
        return (Span){.most = 12, .step = 12};
    case A64_BY_HALF_WORDS:
        return (Span){.most = bits - 16, .step = 16};
    case A64_BY_BYTES:
        return (Span){.most = bits - 8, .step = 8};
    case A64_BY_ONES:
        return (Span){.least = 8, .most = 16, .step = 8};
    default:
        return (Span){.most = bits - 1, .step = 1};
    }
}

static bool allows_shift(const A64Kind *kind, unsigned shift) {
    if (kind->style == A64_BY_REGISTER)
        return shift <= (kind->traits & A64_ROTATES ? A64_ROR : A64_ASR);
    return shift == (kind->style == A64_BY_ONES ? A64_MSL : A64_LSL);
}

// The modifier of the operand before may imply the shift.
static bool encode_shift(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    Span range = shift_range(coding, kind);
    int64_t implied = a64_modifiers[operand[-1].modifier].shift;
    int64_t count = operand->class == A64_IS_ABSENT ? implied : operand->value.addend;
    if (!allows_shift(kind, operand->shift))
        return false;
    if (operand[-1].modifier && count != implied)
        return a64_refuse(coding, "does not agree with the modifier");
    if (!a64_is_within(coding, count, range.least, range.most, range.step))
        return false;
    coding->word |= (uint32_t)(count - range.least) / range.step << kind->position;
    coding->word |= kind->style == A64_BY_REGISTER ? a64_shifted(operand->shift, 0) : 0;
    return true;
}

static bool decode_shift(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    Span range = shift_range(coding, kind);
    int count =
        range.least + (int)a64_bits_at(coding->word, kind->position, kind->width) * range.step;
    operand->shift = kind->style == A64_BY_REGISTER ? a64_bits_at(coding->word, 22, 2)
                     : kind->style == A64_BY_ONES   ? A64_MSL
                                                    : A64_LSL;
    operand->value.addend = count;
    operand->has_value = true;
    if (count == 0 && operand->shift == A64_LSL)
        operand->class = A64_IS_ABSENT;
    return count <= range.most && allows_shift(kind, operand->shift);
}

// Beside the stack pointer, the extension that does nothing is written as lsl.
static bool has_stack_pointer(const A64Coding *coding) {
    return coding->operands[0].reg == A64_WRITTEN_SP || coding->operands[1].reg == A64_WRITTEN_SP;
}

static bool encode_extension(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    (void)kind;
    bool is_plain = operand->shift == A64_LSL && has_stack_pointer(coding);
    unsigned extension =
        is_plain ? operand[-1].scale : (unsigned)operand->shift - A64_FIRST_EXTENSION;
    if (extension > A64_SXTX)
        return a64_refuse(coding, "must be an extension, such as uxtw or sxtw");
    if (!a64_is_within(coding, operand->value.addend, 0, 4, 1))
        return false;
    coding->word |= a64_extended(extension, (unsigned)operand->value.addend);
    return true;
}

static bool decode_extension(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    unsigned extension = field_of(coding, kind) >> 3, count = field_of(coding, kind) & 7;
    bool is_plain = extension == coding->scale && has_stack_pointer(coding);
    operand->class = is_plain && count == 0 ? A64_IS_ABSENT : A64_IS_SHIFT;
    operand->shift = is_plain ? A64_LSL : A64_FIRST_EXTENSION + extension;
    operand->value.addend = count;
    operand->has_value = count != 0;
    return count <= 4;
}

// ---- Names and targets

static bool encode_name(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    if (operand->class == A64_IS_NUMBER)
        return encode_number(coding, kind, operand);
    int value = a64_value_of_name(kind->style, operand->name);
    if (value < 0)
        return a64_refuse(coding, "is not a name that this instruction knows");
    if (kind->traits & A64_INVERTED && value >= A64_ALWAYS)
        return a64_refuse(coding, "cannot be al or nv");
    coding->word |= (uint32_t)(kind->traits & A64_INVERTED ? value ^ 1 : value) << kind->position;
    return true;
}

// A system register with no name is left to the printer, which spells out its number.
static bool decode_name(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    unsigned value = field_of(coding, kind) ^ ((kind->traits & A64_INVERTED) != 0);
    const char *name = a64_name_of_value(kind->style, value);
    operand->value.addend = value;
    operand->name = str_from(name ? name : "");
    if (!name && kind->traits & A64_OR_NUMBER) {
        operand->class = A64_IS_NUMBER;
        operand->is_hexadecimal = true;
        return true;
    }
    if (kind->traits & A64_INVERTED)
        return value < A64_ALWAYS;
    return name || kind->style == A64_SYSTEM_REGISTERS;
}

// A fix-up fills in every target, even one that is a number.
static bool encode_target(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    (void)coding, (void)kind, (void)operand;
    return true;
}

static bool decode_target(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    uint32_t field = field_of(coding, kind);
    if (kind->scale != 2)
        field = a64_bits_at(field, 0, 19) << 2 | a64_bits_at(coding->word, 29, 2);
    operand->value.addend = sign_extended(field, kind->width) * (1 << kind->scale);
    return true;
}

// ---- Dispatch

static const struct {
    bool (*encode)(A64Coding *coding, const A64Kind *kind, const A64Operand *operand);
    bool (*decode)(const A64Coding *coding, const A64Kind *kind, A64Operand *operand);
    uint8_t class;
} codecs[A64_CODEC_COUNT] = {
    [A64_CODEC_GENERAL] = {a64_encode_register, a64_decode_register, A64_IS_GENERAL},
    [A64_CODEC_SCALAR] = {a64_encode_register, a64_decode_register, A64_IS_SCALAR},
    [A64_CODEC_VECTOR] = {a64_encode_register, a64_decode_register, A64_IS_VECTOR},
    [A64_CODEC_ELEMENT] = {a64_encode_register, a64_decode_register, A64_IS_ELEMENT},
    [A64_CODEC_LIST] = {a64_encode_register, a64_decode_register, A64_IS_LIST},
    [A64_CODEC_STEP] = {a64_encode_register, a64_decode_register, A64_IS_GENERAL},
    [A64_CODEC_NUMBER] = {encode_number, decode_number, A64_IS_NUMBER},
    [A64_CODEC_OFFSET] = {encode_offset, decode_offset, A64_IS_ADDRESS},
    [A64_CODEC_INDEXED] = {encode_indexed, decode_indexed, A64_IS_ADDRESS},
    [A64_CODEC_RANGE] = {encode_range, decode_range, A64_IS_NUMBER},
    [A64_CODEC_ARITHMETIC] = {encode_arithmetic, decode_number, A64_IS_NUMBER},
    [A64_CODEC_LOGICAL] = {encode_logical, decode_logical, A64_IS_NUMBER},
    [A64_CODEC_MOVE] = {encode_move, decode_move, A64_IS_NUMBER},
    [A64_CODEC_BYTES] = {encode_bytes, decode_bytes, A64_IS_NUMBER},
    [A64_CODEC_REAL] = {encode_real, decode_real, A64_IS_REAL},
    [A64_CODEC_SHIFT] = {encode_shift, decode_shift, A64_IS_SHIFT},
    [A64_CODEC_EXTENSION] = {encode_extension, decode_extension, A64_IS_SHIFT},
    [A64_CODEC_NAME] = {encode_name, decode_name, A64_IS_NAME},
    [A64_CODEC_TARGET] = {encode_target, decode_target, A64_IS_TARGET},
};

unsigned a64_classes_of(const A64Kind *kind) {
    unsigned class = codecs[kind->codec].class;
    bool may_be_absent = kind->traits & A64_OPTIONAL || class == A64_IS_SHIFT;
    if (kind->traits & A64_IMPLIED)
        return 1 << A64_IS_ABSENT;
    return 1 << class | may_be_absent << A64_IS_ABSENT |
           (kind->traits & A64_OR_NUMBER ? 1 << A64_IS_NUMBER : 0);
}

bool a64_encode_operand(A64Coding *coding, const A64Kind *kind, const A64Operand *operand) {
    if (operand->class == A64_IS_ABSENT && kind->traits & A64_OPTIONAL) {
        coding->word |= kind->mask;
        return true;
    }
    if (operand->modifier && !(kind->traits & A64_SYMBOLIC) && operand->class != A64_IS_TARGET)
        return a64_refuse(coding, "cannot have a modifier");
    return codecs[kind->codec].encode(coding, kind, operand);
}

bool a64_decode_operand(const A64Coding *coding, const A64Kind *kind, A64Operand *operand) {
    operand->class = codecs[kind->codec].class;
    operand->is_hexadecimal = kind->traits & A64_HEXADECIMAL;
    if (!codecs[kind->codec].decode(coding, kind, operand))
        return false;
    if (kind->traits & A64_IMPLIED ||
        (kind->traits & A64_OPTIONAL && (coding->word & kind->mask) == kind->mask))
        operand->class = A64_IS_ABSENT;
    return true;
}
