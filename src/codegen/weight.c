// Sorting by weight: by insertion for a few keys, and else by two digits of a byte each.
#include "codegen/weight.h"

enum { LONGEST_INSERTION_SORT = 24 };

void sort_by_weight(Arena *arena, uint64_t *keys, uint32_t count) {
    if (count <= LONGEST_INSERTION_SORT) {
        for (uint32_t i = 1; i < count; i++) {
            uint64_t key = keys[i];
            uint32_t j = i;
            for (; j != 0 && keys[j - 1] >> 48 < key >> 48; j--)
                keys[j] = keys[j - 1];
            keys[j] = key;
        }
        return;
    }
    uint64_t *other = arena_allocate(arena, count * sizeof *keys);
    for (unsigned shift = 48; shift < 64; shift += 8) {
        const uint64_t *from = shift == 48 ? keys : other;
        uint64_t *to = shift == 48 ? other : keys;
        uint32_t starts[UINT8_MAX + 2] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(uint8_t) ~(from[i] >> shift) + 1]++;
        for (unsigned digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            to[starts[(uint8_t) ~(from[i] >> shift)]++] = from[i];
    }
}
