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
         ? (void)((vector)->items =                                                                \
                      vector_grow(arena, (vector)->items, sizeof(__typeof__(*(vector)->items)),    \
                                  &(vector)->capacity, (size_t)(vector)->count + (extra)))         \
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
