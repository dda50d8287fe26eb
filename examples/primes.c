// Threads, thread-local data and atomics: counts the primes below a million.
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum { THREADS = 4, LIMIT = 1000000 };

static atomic_int next_candidate = 2;
static atomic_int total;
static _Thread_local int found;

static bool is_prime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return true;
}

static void *count_primes(void *unused) {
    for (int number; (number = atomic_fetch_add(&next_candidate, 1)) < LIMIT;)
        found += is_prime(number);
    total += found;
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, count_primes, NULL) != 0)
            return 1;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("There are %d primes below %d.\n", atomic_load(&total), LIMIT);
    return 0;
}
