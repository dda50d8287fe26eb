// Times rounds of compile, load, call and unload in libkiln and libtcc, in turn. Prints the medians
// in microseconds: for Kiln with one context, for Kiln with a new one each round, and for libtcc,
// whose contexts serve once.
//   embedding SECONDS SOURCE    SOURCE is the text, and defines `int entry(int)`
#include <kiln.h>
#include <libtcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WAYS = 3, MOST_ROUNDS = 20000, TURN = 10, ARGUMENT = 3 };

typedef int Entry(int);

static void show(const KilnDiagnostic *diagnostic, void *stream) {
    fputs(diagnostic->text, stream);
}

static int with_kiln(KilnContext *kept, const char *text) {
    KilnContext *context = kept ? kept : kiln_create(show, stderr);
    KilnModule *module = kiln_compile_string(context, "text.c", text) ? kiln_load(context) : NULL;
    if (!module)
        exit(1);
    int result = ((Entry *)kiln_lookup(module, "entry"))(ARGUMENT);
    kiln_unload(module);
    if (!kept)
        kiln_destroy(context);
    return result;
}

static int with_tcc(const char *text) {
    TCCState *state = tcc_new();
    tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): libtcc's own constant
    if (tcc_compile_string(state, text) < 0 || tcc_relocate(state, TCC_RELOCATE_AUTO) < 0)
        exit(1);
    int result = ((Entry *)tcc_get_symbol(state, "entry"))(ARGUMENT);
    tcc_delete(state);
    return result;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    static double times[WAYS][MOST_ROUNDS];
    const char *text = words[2];
    KilnContext *kept = kiln_create(show, stderr);
    int expected = with_tcc(text);
    int rounds = 0;
    for (double end = now() + strtod(words[1], NULL); now() < end && rounds < MOST_ROUNDS;
         rounds += TURN) {
        for (int i = 0; i < WAYS * TURN; i++) {
            int way = i / TURN;
            double start = now();
            if ((way == 2 ? with_tcc(text) : with_kiln(way == 0 ? kept : NULL, text)) != expected)
                return 1;
            times[way][rounds + i % TURN] = now() - start;
        }
    }
    for (int way = 0; way < WAYS; way++) {
        qsort(times[way], (size_t)rounds, sizeof(double), compare);
        printf("%.1f\n", times[way][rounds / 2] * 1e6);
    }
    kiln_destroy(kept);
}
