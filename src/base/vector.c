// The growth of vectors, by doubling.
#include "base/vector.h"

#include "base/fail.h"

enum { FIRST_CAPACITY = 8 };
enum { LEAP_FROM = 512 << 10, LEAP_UNTIL = 5 << 20 };

void *vector_grow(Arena *arena, void *items, size_t item_size, uint32_t *capacity, size_t needed) {
    if (needed > UINT32_MAX)
        fail("a table has grown past %u entries", UINT32_MAX);
    size_t old_capacity = *capacity;
    // Whole pages that stay unused cost nothing, but each copy touches fresh ones.
    size_t bytes = old_capacity * item_size;
    size_t factor = bytes >= LEAP_FROM && bytes < LEAP_UNTIL ? 8 : 2;
    size_t grown = MIN(MAX(factor * old_capacity, FIRST_CAPACITY), UINT32_MAX);
    *capacity = (uint32_t)MAX(grown, needed);
    return arena_grow(arena, items, old_capacity * item_size, *capacity * item_size);
}
