// Arrays that grow, in an arena. A zeroed vector is empty. Growth may move the items.
#pragma once

#include "base/arena.h"

#define Vector(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

typedef Vector(const char *) StringList;

// Returns storage for at least `needed` items, with the old ones in it, and updates `*capacity`.
void *vector_grow(Arena *arena, void *items, size_t item_size, uint32_t *capacity, size_t needed);

// These evaluate `vector` more than once.

// Makes room for `extra` more items.
#define RESERVE(arena, vector, extra)                                                              \
    (UNLIKELY((size_t)(vector)->count + (extra) > (vector)->capacity)                              \
         ? (void)((vector)->items = vector_grow(                                                   \
                      arena, (vector)->items, ARENA_SIZE_OF(__typeof__(*(vector)->items)),         \
                      &(vector)->capacity, (size_t)(vector)->count + (extra)))                     \
         : (void)0)

// Appends an item, whose expression must not change the vector.
#define PUSH(arena, vector, ...)                                                                   \
    (RESERVE(arena, vector, 1), (vector)->items[(vector)->count] = (__VA_ARGS__),                  \
     (void)(vector)->count++)

// Moves the items to storage of their own, with no room to spare.
#define KEEP(arena, vector)                                                                        \
    ((vector)->capacity = (vector)->count,                                                         \
     (vector)->items = arena_copy(arena, (vector)->items,                                          \
                                  (vector)->count * sizeof(__typeof__(*(vector)->items))))

#define LAST(vector) ((vector)->items[(vector)->count - 1])

void string_list_append(Arena *arena, StringList *list, const char *const *items, size_t count);
// Appends the parts of `text` that lie between any of `separators` and are not empty.
void string_list_split(Arena *arena, StringList *list, const char *text, const char *separators);

// Copies a list into one block of the packed size: its pointers, NULL, and then its text.
size_t string_list_packed_size(StringList list);
void string_list_pack(StringList list, char **block);
