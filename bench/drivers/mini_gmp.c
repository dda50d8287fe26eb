// Factorials, modular powers, roots, inverses and conversion to decimal with mini-gmp.
#include <mini-gmp.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

static void sum_decimal(const mpz_t number) {
    char *digits = mpz_get_str(NULL, 10, number);
    sum_bytes(digits, strlen(digits));
    free(digits);
}

void run(int percent) {
    mpz_t factorial, modulus, root, result;
    mpz_init(factorial);
    mpz_init(modulus);
    mpz_init(root);
    mpz_init(result);
    for (int i = 0; i < percent; i++) {
        mpz_fac_ui(factorial, 1500 + i % 100);
        sum_decimal(factorial);
        mpz_ui_pow_ui(modulus, 10007, 90);
        mpz_tdiv_r(root, factorial, modulus);
        mpz_sqrt(root, root);
        mpz_powm(result, root, modulus, modulus);
        sum_decimal(result);
        if (mpz_invert(result, result, modulus))
            sum_decimal(result);
    }
}
