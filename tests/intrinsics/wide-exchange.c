// With -mcx16, the __sync functions on 16 bytes need no library.
// REQUIRES: cx16
// RUN: %cc -mcx16 %s -o %t && %t
#include <assert.h>

int main(void) {
    const __int128 high = (__int128)1 << 100;
    __int128 object = high;
    assert(!__sync_bool_compare_and_swap(&object, 0, 1) && object == high);
    assert(__sync_val_compare_and_swap(&object, 1, 2) == high);
    assert(__sync_bool_compare_and_swap(&object, high, -1) && object == -1);
    assert(__sync_add_and_fetch(&object, high) == high - 1);
    assert(__sync_lock_test_and_set(&object, 7) == high - 1 && object == 7);
    __sync_lock_release(&object);
    assert(object == 0);
}
