// Each built-in gives the same when it is folded as when it runs.
// RUN: %cc %s -o %t && %t
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>

#define CHECK(function, argument, result)                                                          \
    do {                                                                                           \
        static const long folded = function(argument);                                             \
        volatile __typeof__(argument) hidden = argument;                                           \
        assert(folded == (result) && function(hidden) == (result));                                \
    } while (0)
#define IS_BELOW_ONE(x) isless(x, 1)
#define SIGN_OF(x) __builtin_copysignl(2, x)
#define DOUBLING_OVERFLOWS(x) __builtin_mul_overflow_p(x, 2, (short)0)

int main(void) {
    CHECK(__builtin_clzl, 5L, 61);
    CHECK(__builtin_ctz, 40, 3);
    CHECK(__builtin_clrsb, -4, 29);
    CHECK(__builtin_ffs, 0, 0);
    CHECK(__builtin_ffsll, LLONG_MIN, 64);
    CHECK(__builtin_popcount, -2, 31);
    CHECK(__builtin_parityl, 7L, 1);
    CHECK(__builtin_bswap16, 0x12f4, 0xf412);
    CHECK(__builtin_labs, -9L, 9);
    CHECK(DOUBLING_OVERFLOWS, -16384, 0);
    CHECK(DOUBLING_OVERFLOWS, 16384, 1);
    CHECK(isnan, NAN, 1);
    CHECK(isinf, -HUGE_VALL, -1);
    CHECK(isnormal, DBL_MIN, 1);
    CHECK(fpclassify, FLT_MIN / 2, FP_SUBNORMAL);
    CHECK(fpclassify, -0.0L, FP_ZERO);
    CHECK(signbit, -0.0L, 1);
    CHECK(IS_BELOW_ONE, NAN, 0);
    CHECK(SIGN_OF, -0.0, -2);

    __int128 wide;
    unsigned __int128 top = (unsigned __int128)1 << 127;
    assert(!__builtin_mul_overflow(top, -1, &wide) && __builtin_mul_overflow(top, 2, &wide));
    assert(!__builtin_sub_overflow(top, 1, &wide) && __builtin_add_overflow(top, 0, &wide));
    unsigned narrow;
    assert(__builtin_sub_overflow(1, 2, &narrow) && narrow == UINT_MAX);
}
