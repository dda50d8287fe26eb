// Runs the calls in calls.h on seeded inputs, and prints a hash of what each gives and writes.
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 64, WIDTH = 32, INDICES_32 = 33, INDICES_64, INPUT_COUNT };

static _Alignas(WIDTH) unsigned char rounds[ROUNDS][INPUT_COUNT][WIDTH], memory[8 * WIDTH];
static unsigned char (*inputs)[WIDTH];
static unsigned long long state, hash;

static unsigned next(void) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

// Any bits, or small counts, or numbers that are often equal. No NaN, whose payload and whose
// scalar comparisons differ between versions of gcc.
static void fill(unsigned char *bytes, int round) {
    for (int i = 0; i < WIDTH; i++)
        bytes[i] = round % 4 == 1 ? (i % 8 == 0) * next() % 70 : next() & (i % 2 ? 0xbf : 0xff);
    for (int i = 0; i < WIDTH / 4 && round % 4 == 2; i++)
        ((float *)bytes)[i] = (int)(next() % 7 - 3) * 100.25f;
    for (int i = 0; i < WIDTH / 8 && round % 4 == 3; i++)
        ((double *)bytes)[i] = (int)(next() % 7 - 3) * 100.25;
}

static void fill_rounds(void) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < INDICES_32; i++)
            fill(rounds[round][i], round);
        for (int i = 0; i < WIDTH / 4; i++)
            ((int *)rounds[round][INDICES_32])[i] = (int)(next() % 31) - 15;
        for (int i = 0; i < WIDTH / 8; i++)
            ((long long *)rounds[round][INDICES_64])[i] = (int)(next() % 31) - 15;
    }
}

static void note(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 1099511628211;
}

static void repeat(const char *name, void (*step)(void)) {
    hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        inputs = rounds[round];
        memcpy(memory, inputs[20], sizeof memory);
        step();
        if (memcmp(memory, inputs[20], sizeof memory) != 0)
            note(memory, sizeof memory);
    }
    printf("%s %llx\n", name, hash);
}

#define INPUT(type, index) (*(type *)inputs[index])
#define JOIN(a, b) a##b
#define STEP(number, name, ...)                                                                    \
    static void JOIN(step, number)(void) {                                                         \
        __VA_ARGS__;                                                                                \
    }                                                                                              \
    static const Step JOIN(row, number)                                                            \
        __attribute__((used, section("steps"))) = {name, JOIN(step, number)};
#define EFFECT(name, ...) STEP(__COUNTER__, name, __VA_ARGS__)
#define VALUE(name, call) EFFECT(name, __auto_type value = call; note(&value, sizeof value))
#define HALF(name, call) EFFECT(name, __auto_type value = call; note(&value, sizeof value / 2))

typedef struct {
    const char *name;
    void (*run)(void);
} Step;
extern const Step __start_steps[], __stop_steps[];

#define CONSTANT 5
#include "calls.h"
#undef CONSTANT
#define CONSTANT 0x9e
#include "calls.h"

int main(void) {
    fill_rounds();
    for (const Step *step = __start_steps; step != __stop_steps; step++)
        repeat(step->name, step->run);
}
