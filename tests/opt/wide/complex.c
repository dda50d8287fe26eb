// A product of complex numbers is worked out in line, and still recovers infinities.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -S %s -o - | FileCheck %s
#include <complex.h>
#include <math.h>

// CHECK-LABEL: product:
// CHECK: mulsd
// CHECK: __muldc3
__attribute__((noinline)) double complex product(double complex a, double complex b) {
    return a * b;
}

int main(void) {
    double complex infinite = product(__builtin_complex((double)INFINITY, (double)NAN), 1 + I);
    return product(1 + 2 * I, 3 + 4 * I) != -5 + 10 * I || !isinf(creal(infinite));
}
