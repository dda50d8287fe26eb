// RUN: %cc -pthread %s -o %t -latomic && %t
#include <assert.h>
#include <pthread.h>

enum { ROUNDS = 20000 };
static _Atomic short small;
static _Atomic double real;
static _Atomic long double large;
static char *_Atomic pointer;
static long counter;
static char text[2 * ROUNDS];

static void *count(void *argument) {
    for (int i = 0; i < ROUNDS; i++) {
        small--;
        real += 0.5;
        large++;
        pointer++;
        __sync_fetch_and_add(&counter, 1);
    }
    return argument;
}

int main(void) {
    pointer = text;
    pthread_t thread;
    pthread_create(&thread, 0, count, 0);
    count(0);
    pthread_join(thread, 0);
    assert(small == (short)(-2 * ROUNDS) && real == ROUNDS && large == 2 * ROUNDS);
    assert(pointer == text + 2 * ROUNDS);

    long expected = 0;
    assert(!__atomic_compare_exchange_n(&counter, &expected, 1, 0, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED));
    assert(__sync_val_compare_and_swap(&counter, expected, 6) == 2 * ROUNDS);
    assert(__atomic_nand_fetch(&counter, 3, __ATOMIC_RELAXED) == ~2L);
    struct {
        char bytes[3];
    } odd = {{1, 2, 3}}, next = {{4, 5, 6}}, old;
    __atomic_exchange(&odd, &next, &old, __ATOMIC_SEQ_CST);
    assert(odd.bytes[2] == 6 && old.bytes[2] == 3);
}
