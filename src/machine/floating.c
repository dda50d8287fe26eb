// Floating-point constants. A value is unpacked into a sign, an exponent and 128 bits, and `pack`
// is the only place that rounds. MPFR does arithmetic and long numerals, toward zero; whether that
// was inexact is kept in the lowest bit, which is all that a later rounding needs to be right.
#include "machine/floating.h"

#include <mpfr.h>

typedef unsigned __int128 Bits;
enum { WORKING_BITS = 128 };
#define TOP_BIT ((Bits)1 << (WORKING_BITS - 1))
static_assert(GMP_NUMB_BITS == 64, "a significand is two limbs");

typedef struct {
    uint8_t precision;
    uint8_t exponent_bits;
    uint8_t stored_bits; // of the significand: all, or all but the leading one
} Layout;

static const Layout layouts[] = {
    [FLOAT_BINARY16] = {11, 5, 10},     [FLOAT_BINARY32] = {24, 8, 23},
    [FLOAT_BINARY64] = {53, 11, 52},    [FLOAT_EXTENDED80] = {64, 15, 64},
    [FLOAT_BINARY128] = {113, 15, 112},
};

// significand / 2^127 * 2^exponent. The top bit is set unless it is zero; a NaN's payload follows.
typedef struct {
    FloatClass class;
    bool is_negative;
    int64_t exponent;
    Bits significand;
} Number;

static Bits low_bits(unsigned count) {
    return count >= WORKING_BITS ? ~(Bits)0 : ((Bits)1 << count) - 1;
}

static unsigned leading_zeros(Bits bits) {
    return bits >> 64 ? __builtin_clzll((uint64_t)(bits >> 64))
                      : 64 + __builtin_clzll((uint64_t)bits);
}

// integer * 2^exponent.
static Number scaled(bool is_negative, Bits integer, int64_t exponent) {
    if (integer == 0)
        return (Number){FLOAT_ZERO, is_negative, 0, 0};
    unsigned shift = leading_zeros(integer);
    return (Number){FLOAT_NORMAL, is_negative, exponent + WORKING_BITS - 1 - shift,
                    integer << shift};
}

static Number unpack(FloatFormat format, FloatBits value) {
    Layout layout = layouts[format];
    Bits bits = (Bits)value.high << 64 | value.low;
    Bits fraction = bits & low_bits(layout.precision - 1);
    Bits leading = (Bits)1 << (layout.precision - 1);
    int64_t most = (int64_t)low_bits(layout.exponent_bits);
    int64_t biased = (int64_t)(bits >> layout.stored_bits) & most;
    bool is_negative = bits >> (layout.stored_bits + layout.exponent_bits) & 1;
    if (biased == most)
        return (Number){fraction != 0 ? FLOAT_NAN : FLOAT_INFINITE, is_negative, INT32_MAX,
                        (leading | fraction) << (WORKING_BITS - layout.precision)};
    Number number = scaled(is_negative, biased != 0 ? leading | fraction : fraction,
                           MAX(biased, 1) - most / 2 - (layout.precision - 1));
    if (biased == 0 && fraction != 0)
        number.class = FLOAT_SUBNORMAL;
    return number;
}

// bits / 2^count, to nearest even.
static Bits round_off(Bits bits, int64_t count) {
    if (count > WORKING_BITS)
        return 0;
    Bits kept = bits >> 1 >> (count - 1);
    Bits rest = bits & low_bits(count);
    Bits half = (Bits)1 << (count - 1);
    return kept + (rest > half || (rest == half && kept & 1));
}

static FloatBits pack(FloatFormat format, Number number) {
    Layout layout = layouts[format];
    int64_t most = (int64_t)low_bits(layout.exponent_bits);
    int64_t biased = 0;
    Bits significand = 0;
    if (number.class == FLOAT_NAN) {
        biased = most;
        significand = number.significand >> (WORKING_BITS - layout.precision);
    } else if (number.class != FLOAT_ZERO) {
        biased = number.exponent + most / 2;
        significand =
            round_off(number.significand, WORKING_BITS - layout.precision + MAX(1 - biased, 0));
        // The leading bit tells whether rounding carried, or whether the number is subnormal.
        biased = MAX(biased, 1) - 1 + (int64_t)(significand >> (layout.precision - 1));
        if (significand >> layout.precision != 0 || biased >= most)
            significand = (Bits)1 << (layout.precision - 1);
        biased = MIN(biased, most);
    }
    Bits bits = (Bits)number.is_negative << layout.exponent_bits | (Bits)biased;
    bits = bits << layout.stored_bits | (significand & low_bits(layout.stored_bits));
    return (FloatBits){(uint64_t)bits, (uint64_t)(bits >> 64)};
}

static Number infinity(bool is_negative) {
    return (Number){FLOAT_INFINITE, is_negative, INT32_MAX, TOP_BIT};
}

static Number quieted(Number number) {
    if (number.class == FLOAT_NAN)
        number.significand |= TOP_BIT >> 1;
    return number;
}

// `limbs` holds the significand for as long as `real` is in use.
static void to_mpfr(mpfr_t real, mp_limb_t limbs[2], Number number) {
    int kind = number.class == FLOAT_ZERO       ? MPFR_ZERO_KIND
               : number.class == FLOAT_INFINITE ? MPFR_INF_KIND
                                                : MPFR_REGULAR_KIND;
    limbs[0] = (mp_limb_t)number.significand;
    limbs[1] = (mp_limb_t)(number.significand >> 64);
    (mpfr_custom_init_set)(real, number.is_negative ? -kind : kind, number.exponent + 1,
                           WORKING_BITS, limbs);
}

static Number from_mpfr(mpfr_t real, bool is_inexact) {
    bool is_negative = mpfr_signbit(real);
    if (mpfr_nan_p(real))
        return quieted((Number){FLOAT_NAN, false, INT32_MAX, TOP_BIT});
    if (!mpfr_regular_p(real))
        return mpfr_inf_p(real) ? infinity(is_negative) : scaled(is_negative, 0, 0);
    const mp_limb_t *limbs = mpfr_custom_get_significand(real);
    return (Number){FLOAT_NORMAL, is_negative, mpfr_get_exp(real) - 1,
                    (Bits)limbs[1] << 64 | limbs[0] | is_inexact};
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Reads a numeral such as 0.25, with few digits and no exponent, by one division, whose quotient
// has at least 64 bits. Returns its length, or zero if it is of another kind.
static size_t parse_short(const char *text, Number *number) {
    enum { MOST_DIGITS = 19 };
    uint64_t digits = 0;
    uint64_t divisor = 1;
    bool has_point = false;
    size_t length = 0;
    for (; is_digit(text[length]) || (text[length] == '.' && !has_point); length++) {
        if (length == MOST_DIGITS)
            return 0;
        if (text[length] == '.') {
            has_point = true;
        } else {
            digits = digits * 10 + (text[length] - '0');
            divisor *= has_point ? 10 : 1;
        }
    }
    if ((text[length] | 0x20) == 'e' || (text[length] | 0x20) == 'x')
        return 0;
    Number whole = scaled(false, digits, 0);
    *number = scaled(false, whole.significand / divisor | (whole.significand % divisor != 0),
                     whole.exponent - (WORKING_BITS - 1));
    return length;
}

size_t float_parse(FloatFormat format, const char *text, FloatBits *value) {
    Number number;
    size_t length = format <= FLOAT_BINARY64 ? parse_short(text, &number) : 0;
    if (length == 0) {
        MPFR_DECL_INIT(real, WORKING_BITS);
        char *end;
        int base = text[0] == '0' && (text[1] | 0x20) == 'x' ? 16 : 10;
        bool is_inexact = mpfr_strtofr(real, text, &end, base, MPFR_RNDZ) != 0;
        number = from_mpfr(real, is_inexact);
        length = end - text;
    }
    *value = pack(format, number);
    return length;
}

FloatBits float_from_integer(FloatFormat format, unsigned __int128 value, bool is_signed) {
    bool is_negative = is_signed && value & TOP_BIT;
    return pack(format, scaled(is_negative, is_negative ? -value : value, 0));
}

unsigned __int128 float_to_integer(FloatFormat format, FloatBits value, unsigned width,
                                   bool is_signed) {
    Number number = unpack(format, value);
    if (number.class == FLOAT_NAN || number.exponent < 0 || (number.is_negative && !is_signed))
        return 0;
    Bits limit = low_bits(width - is_signed) + number.is_negative;
    Bits magnitude = number.exponent >= WORKING_BITS
                         ? limit
                         : number.significand >> (WORKING_BITS - 1 - number.exponent);
    magnitude = MIN(magnitude, limit);
    return number.is_negative ? -magnitude : magnitude;
}

FloatBits float_convert(FloatFormat to, FloatFormat from, FloatBits value) {
    return to == from ? value : pack(to, quieted(unpack(from, value)));
}

FloatBits float_infinity(FloatFormat format) {
    return pack(format, infinity(false));
}

FloatBits float_smallest_normal(FloatFormat format) {
    return pack(format, scaled(false, 1, 2 - ((int64_t)1 << (layouts[format].exponent_bits - 1))));
}

FloatBits float_nan(FloatFormat format, uint64_t payload, bool is_quiet) {
    unsigned precision = layouts[format].precision;
    Bits bits = (payload & low_bits(precision - 2)) << (WORKING_BITS - precision);
    // With no bit set it would be an infinity.
    if (bits == 0 && !is_quiet)
        bits = TOP_BIT >> 2;
    Number number = {FLOAT_NAN, false, INT32_MAX, TOP_BIT | bits};
    return pack(format, is_quiet ? quieted(number) : number);
}

FloatBits float_arithmetic(FloatFormat format, FloatOperation operation, FloatBits left,
                           FloatBits right) {
    static int (*const functions[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr,
                                    mpfr_rnd_t) = {[FLOAT_ADD] = mpfr_add,
                                                   [FLOAT_SUBTRACT] = mpfr_sub,
                                                   [FLOAT_MULTIPLY] = mpfr_mul,
                                                   [FLOAT_DIVIDE] = mpfr_div};
    Number a = unpack(format, left);
    Number b = unpack(format, right);
    if (a.class == FLOAT_NAN || b.class == FLOAT_NAN)
        return pack(format, quieted(a.class == FLOAT_NAN ? a : b));
    mpfr_t operands[2];
    mp_limb_t limbs[2][2];
    to_mpfr(operands[0], limbs[0], a);
    to_mpfr(operands[1], limbs[1], b);
    MPFR_DECL_INIT(result, WORKING_BITS);
    bool is_inexact = functions[operation](result, operands[0], operands[1], MPFR_RNDZ) != 0;
    return pack(format, from_mpfr(result, is_inexact));
}

static const struct {
    const char *name;
    int (*of_one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*of_two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} math_functions[] = {
    {"acos", mpfr_acos, NULL},        {"acosh", mpfr_acosh, NULL},
    {"asin", mpfr_asin, NULL},        {"asinh", mpfr_asinh, NULL},
    {"atan", mpfr_atan, NULL},        {"atanh", mpfr_atanh, NULL},
    {"cbrt", mpfr_cbrt, NULL},        {"cos", mpfr_cos, NULL},
    {"cosh", mpfr_cosh, NULL},        {"exp", mpfr_exp, NULL},
    {"exp2", mpfr_exp2, NULL},        {"exp10", mpfr_exp10, NULL},
    {"expm1", mpfr_expm1, NULL},      {"log", mpfr_log, NULL},
    {"log10", mpfr_log10, NULL},      {"log1p", mpfr_log1p, NULL},
    {"log2", mpfr_log2, NULL},        {"sin", mpfr_sin, NULL},
    {"sinh", mpfr_sinh, NULL},        {"sqrt", mpfr_sqrt, NULL},
    {"tan", mpfr_tan, NULL},          {"tanh", mpfr_tanh, NULL},
    {"ceil", mpfr_rint_ceil, NULL},   {"floor", mpfr_rint_floor, NULL},
    {"round", mpfr_rint_round, NULL}, {"trunc", mpfr_rint_trunc, NULL},
    {"atan2", NULL, mpfr_atan2},      {"fmod", NULL, mpfr_fmod},
    {"hypot", NULL, mpfr_hypot},      {"pow", NULL, mpfr_pow},
    {"fmax", NULL, mpfr_max},         {"fmin", NULL, mpfr_min},
};

const char *float_function_name(unsigned function) {
    return function < COUNT_OF(math_functions) ? math_functions[function].name : NULL;
}

bool float_function(FloatFormat format, unsigned function, const FloatBits *operands,
                    unsigned count, FloatBits *result) {
    if (count != (math_functions[function].of_one ? 1 : 2))
        return false;
    mpfr_t reals[2];
    mp_limb_t limbs[2][2];
    for (unsigned i = 0; i < count; i++) {
        Number number = unpack(format, operands[i]);
        if (number.class == FLOAT_NAN || number.class == FLOAT_INFINITE)
            return false;
        to_mpfr(reals[i], limbs[i], number);
    }
    MPFR_DECL_INIT(value, WORKING_BITS);
    bool is_inexact =
        (count == 1 ? math_functions[function].of_one(value, reals[0], MPFR_RNDZ)
                    : math_functions[function].of_two(value, reals[0], reals[1], MPFR_RNDZ)) != 0;
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    *result = pack(format, from_mpfr(value, is_inexact));
    return float_classify(format, *result) == FLOAT_NORMAL || (mpfr_zero_p(value) && !is_inexact);
}

FloatBits float_negate(FloatFormat format, FloatBits value) {
    Bits sign = (Bits)1 << (layouts[format].stored_bits + layouts[format].exponent_bits);
    return (FloatBits){value.low ^ (uint64_t)sign, value.high ^ (uint64_t)(sign >> 64)};
}

// An integer that is ordered as the number is.
static __int128 rank(FloatFormat format, FloatBits value) {
    bool is_negative = float_is_negative(format, value);
    if (is_negative)
        value = float_negate(format, value);
    __int128 magnitude = (__int128)value.high << 64 | value.low;
    return is_negative ? -magnitude : magnitude;
}

FloatOrder float_compare(FloatFormat format, FloatBits left, FloatBits right) {
    if (float_classify(format, left) == FLOAT_NAN || float_classify(format, right) == FLOAT_NAN)
        return FLOAT_UNORDERED;
    __int128 a = rank(format, left);
    __int128 b = rank(format, right);
    return a < b ? FLOAT_LESS : a > b ? FLOAT_GREATER : FLOAT_EQUAL;
}

FloatClass float_classify(FloatFormat format, FloatBits value) {
    return unpack(format, value).class;
}

bool float_is_negative(FloatFormat format, FloatBits value) {
    return unpack(format, value).is_negative;
}
