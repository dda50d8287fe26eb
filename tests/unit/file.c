// Files come back whole and padded, and one that is not committed leaves nothing behind.
#include "base/output.h"

#include <stdlib.h>
#include <unistd.h>

#include <setjmp.h>

#include <cmocka.h>

static void reads_what_was_written(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, PAGE_BYTES, 256 << 10, (256 << 10) + 1};
    static const char zeros[FILE_PADDING];
    char folder[] = "/tmp/kiln-test-XXXXXX";
    Arena arena = {.heap = heap_create()};
    const char *path = arena_format(&arena, "%s/file", mkdtemp(folder));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Str bytes = {memset(arena_allocate(&arena, sizes[i]), 'x', sizes[i]), sizes[i]};
        file_write(&arena, path, OUTPUT_EDITED, bytes);
        File file;
        assert_true(file_read(arena.heap, path, &file));
        assert_true(str_equal(file.contents, bytes));
        assert_memory_equal(file.contents.text + sizes[i], zeros, FILE_PADDING);
    }
    unlink(path);
    heap_destroy(arena.heap);
    assert_int_equal(rmdir(folder), 0);
}

static void abandons_what_is_not_committed(void **state) {
    (void)state;
    char folder[] = "/tmp/kiln-test-XXXXXX";
    Arena arena = {.heap = heap_create()};
    const char *path = arena_format(&arena, "%s/file", mkdtemp(folder));
    output_write(output_open(&arena, path, OUTPUT_DATA), STR("half"));
    heap_destroy(arena.heap);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_was_written),
        cmocka_unit_test(abandons_what_is_not_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
