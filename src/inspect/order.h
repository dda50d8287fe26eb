// Stable sorts, of items that stand for whatever is being ordered.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t key;
    const void *subject;
} OrderItem;

// Sorts by key, lowest first.
void order_by_key(Arena *arena, OrderItem *items, size_t count);

// Sorts items whose subjects start with a Str, which holds no NUL, in the order of its bytes or,
// with `collates`, of the locale. The Str must then end in one. The keys are overwritten.
void order_by_name(Arena *arena, OrderItem *items, size_t count, bool is_reversed, bool collates);
