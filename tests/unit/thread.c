// Parallel loops visit each index once, and bring back the first failure.
#include "base/thread.h"

#include <setjmp.h>

#include <cmocka.h>
#undef fail // cmocka has a macro of this name

enum { INDICES = 1000, WORKERS = 4 };

static void visit(void *visits, size_t index, unsigned worker) {
    ((int *)visits)[index] += worker < WORKERS;
}

static void visits_each_index_once(void **state) {
    (void)state;
    int visits[INDICES] = {0};
    parallel_for(INDICES, WORKERS, visit, visits);
    for (size_t i = 0; i < INDICES; i++)
        assert_int_equal(visits[i], 1);
}

static void fail_from_halfway(void *argument, size_t index, unsigned worker) {
    (void)argument;
    (void)worker;
    if (index >= INDICES / 2)
        fail("index %zu", index);
}

static void run_failing_loop(void *argument) {
    parallel_for(INDICES, WORKERS, fail_from_halfway, argument);
}

static void reports_the_lowest_failure(void **state) {
    (void)state;
    Failure failure;
    assert_false(attempt(run_failing_loop, NULL, &failure));
    assert_string_equal(failure.message, "index 500");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visits_each_index_once),
        cmocka_unit_test(reports_the_lowest_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
