// Contexts work side by side, and deep nesting needs none of a thread's small stack.
// RUN: %cc %s %libkiln -o %t && %t
// RUN: gcc -fsanitize=thread %s %libkiln -o %t.tsan && setarch -R %t.tsan 2>&1 | count 0
// RUN: gcc -fsanitize=address %s %libkiln -o %t.asan && %t.asan 2>&1 | count 0
#include "Inputs/host.h"

#include <pthread.h>
#include <sys/resource.h>

enum { THREADS = 4, ROUNDS = 10, SMALL_STACK = 64 << 10 };

static int evaluate_nested(KilnContext *context, size_t depth) {
    char *text = calloc(2 * depth + 100, 1);
    char *end = stpcpy(text, "int f(void) { return ");
    end = stpcpy((char *)memset(end, '(', depth) + depth, "9");
    stpcpy((char *)memset(end, ')', depth) + depth, "; }");
    KilnModule *module = load(context, text);
    int result = module ? call(module, "f") : -1;
    kiln_unload(module);
    free(text);
    return result;
}

static void *work(void *number) {
    KilnContext *context = kiln_create(NULL, NULL);
    assert(kiln_add_symbol(context, "number", number));
    for (int i = 0; i < ROUNDS; i++) {
        assert(kiln_set_options(context, OPTIONS(i % 2 ? "-O2" : "-g")));
        assert(evaluate(context, "extern int number; int f(void) { return number * 1.0L; }") ==
               *(int *)number);
        assert(!load(context, "#include <missing.h>"));
    }
    assert(evaluate_nested(context, 2000) == 9);
    assert(evaluate_nested(context, 300000) == -1);
    kiln_destroy(context);
    return NULL;
}

int main(void) {
    struct rlimit before, after;
    getrlimit(RLIMIT_STACK, &before);
    pthread_t threads[THREADS];
    int numbers[THREADS] = {1, 2, 3, 4};
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SMALL_STACK);
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], &small, work, &numbers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert(getrlimit(RLIMIT_STACK, &after) == 0 && after.rlim_cur == before.rlim_cur);
}
