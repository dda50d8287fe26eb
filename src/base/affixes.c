// A word is looked up once for each pair of lengths that the patterns' affixes have.
#include "base/affixes.h"

#include <stdlib.h>

static uint64_t hash_affixes(Str prefix, Str suffix) {
    return hash_bytes(prefix) * 3 + hash_bytes(suffix);
}

static void note_lengths(Affixes *index, AffixLengths lengths) {
    for (uint32_t i = 0; i < index->lengths.count; i++)
        if (memcmp(&index->lengths.items[i], &lengths, sizeof lengths) == 0)
            return;
    PUSH(index->lists.arena, &index->lengths, lengths);
}

void affixes_add(Affixes *index, Str prefix, Str suffix) {
    Arena *arena = index->lists.arena;
    uint64_t hash = hash_affixes(prefix, suffix);
    MapEntry *entry =
        map_entry(&index->lists, (Str){arena_copy(arena, &hash, sizeof hash), sizeof hash});
    if (!entry->value)
        entry->value = NEW(arena, Candidates);
    Candidates *list = entry->value;
    PUSH(arena, list, index->count);
    index->count++;
    note_lengths(index, (AffixLengths){prefix.length, suffix.length});
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return THREE_WAY(first, second);
}

void affixes_find(const Affixes *index, Str word, Arena *arena, Candidates *found) {
    for (uint32_t i = 0; i < index->lengths.count; i++) {
        AffixLengths lengths = index->lengths.items[i];
        if (lengths.prefix + lengths.suffix > word.length)
            continue;
        uint64_t hash =
            hash_affixes((Str){word.text, lengths.prefix},
                         (Str){word.text + word.length - lengths.suffix, lengths.suffix});
        const Candidates *list = map_get(&index->lists, BYTES_OF(hash));
        for (uint32_t j = 0; list && j < list->count; j++)
            PUSH(arena, found, list->items[j]);
    }
    if (found->count < 2)
        return;
    qsort(found->items, found->count, sizeof *found->items, compare_numbers);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < found->count; i++)
        if (found->items[i] != found->items[kept - 1])
            found->items[kept++] = found->items[i];
    found->count = kept;
}
