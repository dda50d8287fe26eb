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

void string_list_append(Arena *arena, StringList *list, const char *const *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        PUSH(arena, list, items[i]);
}

void string_list_split(Arena *arena, StringList *list, const char *text, const char *separators) {
    char *rest = arena_duplicate(arena, text);
    for (const char *word; (word = strtok_r(rest, separators, &rest));)
        PUSH(arena, list, word);
}

size_t string_list_packed_size(StringList list) {
    size_t size = (list.count + 1) * sizeof(char *);
    for (uint32_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + 1;
    return size;
}

void string_list_pack(StringList list, char **block) {
    char *text = (char *)(block + list.count + 1);
    for (uint32_t i = 0; i < list.count; i++) {
        block[i] = text;
        text = stpcpy(text, list.items[i]) + 1;
    }
    block[list.count] = NULL;
}
