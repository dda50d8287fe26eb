// Open addressing with linear probing, at most half full.
#include "base/map.h"

#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

uint64_t hash_bytes(Str bytes) {
    return XXH3_64bits(bytes.text, bytes.length);
}

// Returns the entry that holds `key`, or the free one where it belongs.
static MapEntry *probe(const Map *map, Str key, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && str_equal((Str){entry->key, entry->length}, key)))
            return entry;
    }
}

void map_reserve(Map *map, size_t count) {
    if (2 * count <= map->capacity)
        return;
    Map old = *map;
    map->capacity = MAX(old.capacity, FIRST_CAPACITY);
    while (map->capacity < 2 * count)
        map->capacity *= 2;
    map->entries = NEW_ARRAY(map->arena, MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (!entry->key)
            continue;
        uint32_t at = entry->hash;
        while (map->entries[at & (map->capacity - 1)].key)
            at++;
        map->entries[at & (map->capacity - 1)] = *entry;
    }
}

void *map_get(const Map *map, Str key) {
    return map->count ? probe(map, key, (uint32_t)hash_bytes(key))->value : NULL;
}

void *map_get_hashed(const Map *map, Str key, uint32_t hash) {
    return map->count ? probe(map, key, hash)->value : NULL;
}

MapEntry *map_entry(Map *map, Str key) {
    return map_entry_hashed(map, key, (uint32_t)hash_bytes(key));
}

MapEntry *map_entry_hashed(Map *map, Str key, uint32_t hash) {
    if (UNLIKELY(2 * (size_t)map->count >= map->capacity))
        map_reserve(map, (size_t)map->count + 1);
    MapEntry *entry = probe(map, key, hash);
    if (!entry->key) {
        *entry = (MapEntry){key.text ? key.text : "", (uint32_t)key.length, hash, NULL};
        map->count++;
    }
    return entry;
}
