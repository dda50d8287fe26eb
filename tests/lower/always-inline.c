// An always_inline function needs no external definition, and its constant arguments may be
// immediates.
// RUN: %cc %s -o %t && %t | FileCheck %s
#include <stdio.h>

#define INLINE extern inline __attribute__((always_inline, gnu_inline))

struct pair {
    long first, second;
};

INLINE int plus(int value, int constant) {
    __asm__("addl %1, %0" : "+r"(value) : "i"(constant));
    return value;
}

INLINE struct pair sorted(struct pair pair) {
    if (pair.first < pair.second)
        goto done;
    return (struct pair){pair.second, pair.first};
done:
    return pair;
}

INLINE int report(const char *format, ...) {
    printf("%d: ", __builtin_va_arg_pack_len());
    return printf(format, __builtin_va_arg_pack());
}

int main(void) {
    // CHECK: 3: 42 3 0.5
    report("%d %ld %g\n", plus(plus(30, 10), 2), sorted(sorted((struct pair){7, 3})).first, 0.5);
}
