// RUN: for level in -Og -O1 -O2 -O3 -Os "-O2 -g" "-O2 -fPIC"; do %cc $level %s -o %t && %t; done
// RUN: %cc -O2 -fsanitize=address,undefined -fno-sanitize-recover %s -o %t && %t
// RUN: %cc -O2 -mcmodel=medium %s -o %t && %t
#include <assert.h>
#include <string.h>

typedef struct {
    long parts[5];
} Large;

static volatile int one = 1;
static int written_through_pointer = 1;
static int written_by_index[2];

__attribute__((noipa)) static void fill(char *bytes, int byte) {
    memset(bytes, byte, 64);
}

static inline Large changed(Large copy, int index) {
    if (index > 4)
        return (Large){0};
    copy.parts[index]++;
    return copy;
}

static inline int uses_own_buffer(int byte) {
    char own[64];
    fill(own, byte);
    return own[one];
}

__attribute__((noipa)) static void set(int *place) {
    *place = 7;
}

static inline void *here(void) {
label:
    return &&label;
}

__attribute__((noipa)) static void *elsewhere(void) {
    return here();
}

static int is_odd(int n);

static int is_even(int n) {
    return n == 0 || is_odd(n - 1);
}

static int is_odd(int n) {
    return n != 0 && is_even(n - 1);
}

int main(void) {
    Large original = {{1, 2, 3, 4, 5}};
    Large result = changed(changed(original, one), one);
    assert(original.parts[1] == 2 && result.parts[1] == 4 && result.parts[4] == 5);
    if (one) {
        char outer[64];
        fill(outer, 3);
        assert(uses_own_buffer(4) + uses_own_buffer(5) == 9 && outer[one] == 3);
    }
    set(&written_through_pointer);
    written_by_index[one] = 8;
    assert(written_through_pointer == 7 && written_by_index[1] == 8);
    assert(is_even(10 * one) && is_odd(7 * one));
    assert(here() && elsewhere());
    return 0;
}
