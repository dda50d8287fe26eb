// Ordering things by their estimated worth, roughly and in linear time.
#pragma once

#include "base/arena.h"

// The weight, which is positive, is the key's high half, and the item its low half.
static inline uint64_t weighted_key(float weight, uint32_t item) {
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return (uint64_t)bits << 32 | item;
}

// Orders keys from the heaviest down. Those that differ by less than one part in 128 may stay as
// they were.
void sort_by_weight(Arena *arena, uint64_t *keys, uint32_t count);
