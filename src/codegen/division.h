// Division by a constant as multiplication by its reciprocal, after Granlund and Montgomery,
// "Division by Invariant Integers using Multiplication". Every divisor is 2 or more.
#pragma once

#include "base/core.h"

typedef struct {
    uint64_t multiplier;
    unsigned shift;
} Reciprocal;

static inline unsigned ceiling_log2(uint64_t value) {
    return 64 - __builtin_clzll(value - 1);
}

// n / divisor is the high half of the 128-bit product of n and this.
static inline uint64_t reciprocal_unsigned32(uint32_t divisor) {
    return UINT64_MAX / divisor + 1;
}

// n / divisor is (n * multiplier >> shift) + (n < 0), in signed 64-bit arithmetic.
static inline Reciprocal reciprocal_signed32(uint32_t divisor) {
    unsigned shift = 31 + ceiling_log2(divisor);
    return (Reciprocal){((uint64_t)1 << shift) / divisor + 1, shift};
}

// With t the high half of n * multiplier, n / divisor is (t + (n - t) / 2) >> shift.
static inline Reciprocal reciprocal_unsigned64(uint64_t divisor) {
    unsigned bits = ceiling_log2(divisor);
    unsigned __int128 excess = ((unsigned __int128)1 << bits) - divisor;
    return (Reciprocal){(uint64_t)((excess << 64) / divisor) + 1, bits - 1};
}

// With t the high half of the signed n * multiplier, n / divisor is ((t + n) >> shift) + (n < 0).
static inline Reciprocal reciprocal_signed64(uint64_t divisor) {
    unsigned shift = ceiling_log2(divisor) - 1;
    return (Reciprocal){(uint64_t)(((unsigned __int128)1 << (64 + shift)) / divisor) + 1, shift};
}

// The least multiplier for which n / divisor is n * multiplier >> shift for every n up to `most`,
// with a shift of at least `shift`. It is 0 if it would take more than 64 bits.
static inline Reciprocal reciprocal_up_to(uint64_t divisor, uint64_t most, unsigned shift) {
    for (; shift < 128; shift++) {
        unsigned __int128 power = (unsigned __int128)1 << shift;
        unsigned __int128 multiplier = (power - 1) / divisor + 1;
        if (multiplier > UINT64_MAX)
            break;
        if ((multiplier * divisor - power) * most < power)
            return (Reciprocal){(uint64_t)multiplier, shift};
    }
    return (Reciprocal){0};
}

// What gives 1 when multiplied by an odd number. Each step doubles the bits that are right.
static inline uint64_t odd_inverse(uint64_t odd) {
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}
