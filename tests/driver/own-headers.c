// Kiln's own headers give the standard's values, with the C library's and without.
// RUN: %cc %s -o %t && %t
// RUN: %cc -std=c11 -ffreestanding %s -o %t && %t
#define __need_size_t
#include <stddef.h>
#if defined offsetof || defined NULL
#error "__need_size_t gave more than size_t"
#endif

#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h> // NOLINT(readability-duplicate-include): now all of it
#include <stdint.h>
#include <stdnoreturn.h>

_Static_assert(alignof(max_align_t) == 16 and sizeof(max_align_t) == 32, "the ABI's max_align_t");
_Static_assert(INT_MIN + 1 == -2147483647 and ULLONG_MAX + 1 == 0 and CHAR_MIN == -128, "limits");
_Static_assert(sizeof(int_fast16_t) == 8 and UINT64_C(1) << 63 > INT64_MAX, "exact types");
_Static_assert(FLT_MANT_DIG == 24 and DBL_DIG == 15 and LDBL_MAX_EXP == 16384, "floating types");

static int second(int count, ...) {
    va_list list;
    va_start(list, count);
    int value = 0;
    while (count-- > 0)
        value = va_arg(list, int);
    va_end(list);
    return value;
}

static bool atomics_work(void) {
    static long cells[4];
    _Atomic(long *) cursor = cells;
    atomic_int number = 1;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 2;
    atomic_fetch_add(&cursor, 3);
    atomic_store(&number, atomic_exchange(&number, 5) + 1);
    return atomic_load(&cursor) == &cells[3] &&
           atomic_compare_exchange_strong(&number, &expected, 7) && number == 7 &&
           !atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag);
}

int main(void) {
    return not(second(2, 10, 20) == 20 && atomics_work() && 1 + DBL_EPSILON > 1);
}
