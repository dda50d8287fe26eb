// Modular powers, long products, divisions and conversion to decimal with LibTomMath.
#include <string.h>
#include <tommath.h>

#include "workload.h"

static void randomize(mp_int *number, size_t size) {
    unsigned char bytes[4096];
    for (size_t i = 0; i < size; i++)
        bytes[i] = random_below(256) | 1;
    require(mp_from_ubin(number, bytes, size) == MP_OKAY);
}

static void sum_decimal(const mp_int *number) {
    char digits[4096];
    require(mp_to_radix(number, digits, sizeof digits, NULL, 10) == MP_OKAY);
    sum_bytes(digits, strlen(digits));
}

void run(int percent) {
    mp_int a, b, modulus, result;
    require(mp_init_multi(&a, &b, &modulus, &result, NULL) == MP_OKAY);
    for (int i = 0; i < percent; i++) {
        randomize(&a, 192);
        randomize(&b, 192);
        randomize(&modulus, 192);
        require(mp_exptmod(&a, &b, &modulus, &result) == MP_OKAY);
        sum_decimal(&result);
        require(mp_gcd(&a, &b, &result) == MP_OKAY);
        sum_decimal(&result);
        randomize(&a, 4096);
        randomize(&b, 3000);
        for (int round = 0; round < 4; round++)
            require(mp_mul(&a, &b, &result) == MP_OKAY);
        require(mp_mod(&result, &modulus, &result) == MP_OKAY);
        sum_decimal(&result);
    }
}
