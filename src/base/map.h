// A hash table from byte strings to pointers. `(Map){.arena = arena}` is an empty one. Keys are
// not copied, and the table has no order: keep a vector beside it for anything that is output.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *key; // NULL in a free entry
    uint32_t length;
    uint32_t hash;
    void *value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count;
    uint32_t capacity; // zero or a power of two
    Arena *arena;
} Map;

uint64_t hash_bytes(Str bytes);

// Returns the value for `key`, or NULL.
void *map_get(const Map *map, Str key);
// Returns the entry for `key`, added with a NULL value if need be. It is good until the next entry
// is added. A caller whose key is short-lived points a new entry's `key` at a lasting copy.
MapEntry *map_entry(Map *map, Str key);
// The same two, for a caller that has kept the low half of the key's hash_bytes.
void *map_get_hashed(const Map *map, Str key, uint32_t hash);
MapEntry *map_entry_hashed(Map *map, Str key, uint32_t hash);
// Start fetching from memory the entry where a search for `hash` begins; and, once that has had
// time to arrive, its key and value if the hash is the same.
static inline void map_prefetch_entry(const Map *map, uint32_t hash) {
    __builtin_prefetch(&map->entries[hash & (map->capacity - 1)].hash);
}

static inline void map_prefetch_contents(const Map *map, uint32_t hash) {
    const MapEntry *entry = &map->entries[hash & (map->capacity - 1)];
    if (entry->hash == hash) {
        __builtin_prefetch(entry->key);
        __builtin_prefetch(entry->value);
    }
}

// Makes room for `count` entries in all, which saves growing step by step.
void map_reserve(Map *map, size_t count);
