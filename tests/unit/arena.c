// Arenas hand out blocks that do not overlap, and use their memory again after a reset.
#include "base/buffer.h"
#include "base/fail.h"
#include "base/vector.h"

#include <setjmp.h>

#include <cmocka.h>

enum { BLOCKS = 2000 };

static size_t block_size(size_t index) {
    return index % 97 == 0 ? 200000 : index * 7919 % 700;
}

static void blocks_keep_their_contents(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    unsigned char *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = memset(arena_allocate(&arena, block_size(i)), (int)(i % 251), block_size(i));
        assert_int_equal((uintptr_t)blocks[i] % ARENA_ALIGNMENT, 0);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        for (size_t at = 0; at < block_size(i); at += 13)
            assert_int_equal(blocks[i][at], i % 251);
    }
    heap_destroy(arena.heap);
}

static void reset_uses_chunks_again(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    size_t used = 0;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < BLOCKS; i++)
            arena_allocate(&arena, 104);
        assert_in_range(arena_size(&arena), BLOCKS * 104, BLOCKS * 105);
        assert_true(round == 0 || arena.heap->used == used);
        used = arena.heap->used;
        arena_reset(&arena);
        assert_int_equal(arena_size(&arena), 0);
    }
    heap_destroy(arena.heap);
}

static void vectors_and_buffers_grow_side_by_side(void **state) {
    (void)state;
    Arena arena = {.heap = heap_create()};
    Vector(int) numbers = {0};
    Buffer quick = {.arena = &arena};
    Buffer formatted = {.arena = &arena};
    for (int i = -BLOCKS; i < BLOCKS; i++) {
        PUSH(&arena, &numbers, i);
        buffer_decimal(&quick, i);
        buffer_format(&formatted, "%d", i);
    }
    for (uint32_t i = 0; i < numbers.count; i++)
        assert_int_equal(numbers.items[i] + BLOCKS, i);
    assert_string_equal(buffer_terminate(&quick), buffer_terminate(&formatted));
    heap_destroy(arena.heap);
}

static void take_too_much(void *heap) {
    heap_take(heap, SIZE_MAX - 8, 64);
}

static void exhaustion_is_a_failure(void **state) {
    (void)state;
    Heap *heap = heap_create();
    Failure failure;
    assert_false(attempt(take_too_much, heap, &failure));
    assert_string_equal(failure.message, "out of memory: one job may use at most 16 GiB");
    heap_destroy(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_their_contents),
        cmocka_unit_test(reset_uses_chunks_again),
        cmocka_unit_test(vectors_and_buffers_grow_side_by_side),
        cmocka_unit_test(exhaustion_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
