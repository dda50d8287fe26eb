// RUN: %cc %s -o %t && %exec %t
#include <assert.h>
#include <complex.h>
#include <math.h>

typedef int ints __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(8)));
typedef double doubles __attribute__((vector_size(32)));

int main(void) {
    double complex z = 3 + 4 * I;
    z *= z;
    assert(z == -7 + 24 * I && z / (3 + 4 * I) == 3 + 4 * I && conj(z) == -7 - 24 * I);
    double complex infinite = __builtin_complex((double)INFINITY, 1.0);
    assert(cimag(infinite * 2) == 2);
    _Complex int whole = 5 + 5i;
    assert(whole / (1 + 2i) == 3 - 1i);

    ints a = {1, 2, 3, 4};
    ints b = (a * a + 1 > 5) & -a;
    assert(b[1] == 0 && b[2] == -3);
    bytes c = {200, 100};
    c = (c + 100) / 2;
    assert(c[0] == 22 && c[1] == 100);
    doubles d = __builtin_convertvector(__builtin_shufflevector(a, b, 7, 0, 1, 2), doubles) / 2;
    assert(d[0] == -2 && d[1] == 0.5);
}
