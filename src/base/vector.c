// The growth of vectors, by doubling.
#include "base/vector.h"

#include "base/fail.h"

enum { FIRST_CAPACITY = 8 };

void *vector_grow(Arena *arena, void *items, size_t item_size, uint32_t *capacity, size_t needed) {
    if (needed > UINT32_MAX)
        fail("a table has grown past %u entries", UINT32_MAX);
    size_t old_capacity = *capacity;
    size_t doubled = MIN(MAX(2 * old_capacity, FIRST_CAPACITY), UINT32_MAX);
    *capacity = (uint32_t)MAX(doubled, needed);
    return arena_grow(arena, items, old_capacity * item_size, *capacity * item_size);
}
