// Hash tables keep every key through growth, and tell apart keys that share a prefix.
#include "base/map.h"

#include <setjmp.h>

#include <cmocka.h>

enum { KEY_COUNT = 5000 };

static void keeps_keys_through_growth(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    Map map = {.arena = &arena};
    for (int i = 0; i < KEY_COUNT; i++) {
        char *key = arena_format(&arena, "%d", i);
        MapEntry *entry = map_entry(&map, str_from(key));
        assert_null(entry->value);
        entry->value = key;
    }
    assert_int_equal(map.count, KEY_COUNT);
    for (int i = 0; i < KEY_COUNT; i++) {
        const char *key = arena_format(&arena, "%d", i);
        assert_string_equal(map_get(&map, str_from(key)), key);
    }
    assert_null(map_get(&map, STR("-1")));
    heap_destroy(arena.heap);
}

static void empty_map_has_no_keys(void **state) {
    (void)state;
    assert_null(map_get(&(Map){0}, STR("key")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_keys_through_growth),
        cmocka_unit_test(empty_map_has_no_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
