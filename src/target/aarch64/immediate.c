// The constants that fit inside an AArch64 instruction, and the shortest ways to make the others.
#include "target/aarch64/instruction.h"

static uint64_t rotate_right(uint64_t value, unsigned count) {
    return value >> (count & 63) | value << (-count & 63);
}

uint32_t a64_logical_immediate(uint64_t value, unsigned size) {
    if (size < 8)
        value = (uint32_t)value | value << 32;
    if (value == 0 || value == UINT64_MAX)
        return A64_NO_ENCODING;
    // Once a run of ones starts at bit zero, it and the zeros at the top make one period.
    uint64_t later_runs = value & (value + 1);
    unsigned rotation = later_runs ? __builtin_ctzll(later_runs) : 0;
    uint64_t normal = rotate_right(value, rotation);
    unsigned ones = __builtin_ctzll(~normal), period = ones + __builtin_clzll(normal);
    if (rotate_right(value, period) != value)
        return A64_NO_ENCODING;
    return (period & 64) << 16 | (-rotation & (period - 1)) << 16 |
           ((-2 * period | (ones - 1)) & 63) << 10;
}

// The eight bits are a sign, three bits of exponent around the bias, and four of fraction.
uint32_t a64_float_immediate(uint64_t bits, unsigned size) {
    unsigned exponent_bits = size == 2 ? 5 : size == 4 ? 8 : 11;
    unsigned dropped = 8 * size - 1 - exponent_bits - 4;
    unsigned exponent = bits >> (dropped + 4) & ((1 << exponent_bits) - 1);
    if (bits & (((uint64_t)1 << dropped) - 1) || exponent + 4 - (1 << (exponent_bits - 1)) >= 8)
        return A64_NO_ENCODING;
    return (uint32_t)((bits >> (8 * size - 1) & 1) << 7 | (bits >> dropped & 127)) << 13;
}

// A byte shifted into lanes of 2 or 4 bytes, with zeros or ones below it.
static uint32_t shifted_byte(uint32_t lane) {
    enum { MOVI = 0x0f000400, HALVES = 8 << 12, ONES_BELOW = 12 << 12 };
    for (unsigned place = 0; place < 4; place++) {
        uint8_t byte = (uint8_t)(lane >> 8 * place);
        uint32_t alone = (uint32_t)byte << 8 * place, bits = MOVI | a64_vector_byte(byte);
        if (lane == alone)
            return bits | place << 13;
        if (place < 2 && lane == alone * 0x10001)
            return bits | HALVES | place << 13;
        if ((place == 1 || place == 2) && lane == (alone | ((1u << 8 * place) - 1)))
            return bits | ONES_BELOW | (place - 1) << 12;
    }
    return A64_NO_ENCODING;
}

uint32_t a64_vector_constant(uint64_t bits) {
    enum { INVERTED = 1 << 29, FMOV_SINGLES = 0x0f00f400 };
    const uint64_t each_byte = 0x0101010101010101;
    if (bits == (bits & each_byte) * 0xff)
        return A64_V_MOVI_MASK | a64_vector_byte((bits & each_byte) * 0x0102040810204080 >> 56);
    if (bits == (uint8_t)bits * each_byte)
        return A64_V_MOVI_BYTES | a64_vector_byte((uint8_t)bits);
    uint32_t lane = (uint32_t)bits, word;
    if (bits >> 32 != lane)
        return A64_NO_ENCODING;
    if ((word = shifted_byte(lane)) != A64_NO_ENCODING)
        return word;
    if ((word = shifted_byte(~lane)) != A64_NO_ENCODING)
        return word | INVERTED;
    word = a64_float_immediate(lane, 4);
    return word == A64_NO_ENCODING ? word : FMOV_SINGLES | a64_vector_byte((uint8_t)(word >> 13));
}

// Appends a movk for each half word in which `value` differs from what the register holds.
static unsigned patch(uint32_t *words, uint64_t held, uint64_t value, uint32_t width) {
    unsigned count = 0;
    for (unsigned shift = 0; shift < 64; shift += 16)
        if ((uint16_t)((held ^ value) >> shift))
            words[count++] = A64_MOVK | width | a64_half_word((uint16_t)(value >> shift), shift);
    return count;
}

// A logical immediate that differs from `value` in one half word at most, or else zero.
static uint64_t pattern_near(uint64_t value) {
    for (unsigned shift = 0; shift < 64; shift += 16) {
        uint64_t half = (uint64_t)0xffff << shift, rest = value & ~half;
        uint64_t guesses[] = {rest, rest | half, rest | (rotate_right(value, 32) & half)};
        for (size_t i = 0; i < COUNT_OF(guesses); i++)
            if (a64_logical_immediate(guesses[i], 8) != A64_NO_ENCODING)
                return guesses[i];
    }
    return 0;
}

unsigned a64_constant_words(uint32_t words[A64_LONGEST_CONSTANT], uint64_t value, unsigned size) {
    size = size < 8 || value >> 32 == 0 ? 4 : 8;
    uint64_t all = size == 8 ? UINT64_MAX : UINT32_MAX;
    uint32_t width = a64_width(size);
    value &= all;
    unsigned zeros = 0, ones = 0;
    for (unsigned shift = 0; shift < 8 * size; shift += 16) {
        zeros += (uint16_t)(value >> shift) == 0;
        ones += (uint16_t)(value >> shift) == 0xffff;
    }
    unsigned needed = size / 2 - MAX(zeros, ones);
    uint64_t held = 0;
    if (needed > 1 && a64_logical_immediate(value, size) != A64_NO_ENCODING)
        held = value;
    else if (needed > 2)
        held = pattern_near(value);
    if (held) {
        words[0] = a64_dn(A64_ORR_IMMEDIATE | width, 0, A64_ZR) | a64_logical_immediate(held, size);
    } else {
        uint64_t background = ones > zeros ? all : 0, marks = value ^ background;
        unsigned shift = marks ? __builtin_ctzll(marks) & 48 : 0;
        words[0] = (background ? A64_MOVN : A64_MOVZ) | width |
                   a64_half_word((uint16_t)(marks >> shift), shift);
        held = background ^ (marks & (uint64_t)0xffff << shift);
    }
    return 1 + patch(words + 1, held, value, width);
}
