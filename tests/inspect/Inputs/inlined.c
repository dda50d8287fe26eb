#include <stdio.h>

int counter = 1;
static __thread int calls;

static inline __attribute__((always_inline)) int square(int x) {
    return x * x + calls++;
}

int main(int count, char **words) {
    for (int i = 0; i < count; i++)
        puts(words[i]);
    return square(count + counter);
}
