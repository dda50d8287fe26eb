// Floating-point constants agree, bit for bit, with the host's own arithmetic and its C library.
#include "machine/floating.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROUNDS = 20000 };

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 32;
}

static FloatBits of_float(float value) {
    FloatBits bits = {0};
    memcpy(&bits, &value, sizeof value);
    return bits;
}

static FloatBits of_double(double value) {
    FloatBits bits = {0};
    memcpy(&bits, &value, sizeof value);
    return bits;
}

static void numerals_round_once(void **unused) {
    (void)unused;
    uint64_t state = 1;
    for (int i = 0; i < ROUNDS; i++) {
        char text[80];
        unsigned long whole = next_random(&state) >> (i % 64);
        snprintf(text, sizeof text, i % 2 ? "%lu.%ue%d" : "%lu.%u", whole,
                 (unsigned)next_random(&state) >> (i % 31), i % 700 - 360);
        FloatBits bits;
        assert_int_equal(float_parse(FLOAT_BINARY64, text, &bits), strlen(text));
        assert_int_equal(bits.low, of_double(strtod(text, NULL)).low);
        float_parse(FLOAT_BINARY32, text, &bits);
        assert_int_equal(bits.low, of_float(strtof(text, NULL)).low);
    }
}

static void arithmetic_rounds_once(void **unused) {
    (void)unused;
    uint64_t state = 2;
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t words[] = {next_random(&state), next_random(&state)};
        float x[2];
        memcpy(x, words, sizeof x);
        float results[] = {x[0] + x[1], x[0] - x[1], x[0] * x[1], x[0] / x[1]};
        if (isnan(results[0]))
            continue;
        for (FloatOperation operation = FLOAT_ADD; operation <= FLOAT_DIVIDE; operation++)
            assert_int_equal(
                float_arithmetic(FLOAT_BINARY32, operation, of_float(x[0]), of_float(x[1])).low,
                of_float(results[operation]).low);
        assert_int_equal(float_compare(FLOAT_BINARY32, of_float(x[0]), of_float(x[1])) ==
                             FLOAT_LESS,
                         x[0] < x[1]);
        FloatBits wide = float_convert(FLOAT_EXTENDED80, FLOAT_BINARY32, of_float(x[0]));
        assert_int_equal(float_convert(FLOAT_BINARY64, FLOAT_EXTENDED80, wide).low,
                         of_double(x[0]).low);
        assert_int_equal(float_from_integer(FLOAT_BINARY64, words[1], false).low,
                         of_double((double)words[1]).low);
    }
}

static void integers_saturate(void **unused) {
    (void)unused;
    assert_int_equal((int64_t)float_to_integer(FLOAT_BINARY64, of_double(-2.9), 32, true), -2);
    assert_int_equal((int64_t)float_to_integer(FLOAT_BINARY64, of_double(-1e300), 32, true),
                     INT32_MIN);
    assert_int_equal((int64_t)float_to_integer(FLOAT_BINARY64, of_double(256), 8, false), 255);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numerals_round_once),
                                       cmocka_unit_test(arithmetic_rounds_once),
                                       cmocka_unit_test(integers_saturate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
