// Merged sections: equal strings and constants are kept once. The sections of one kind form a pool.
// A large pool is divided into shards by hash, which threads fill without meeting; within a shard
// pieces keep the order of the inputs.
#include "link/passes.h"

enum { SHARD_BITS = 4, MOST_SHARDS = 1 << SHARD_BITS, SHARDED_PIECES = 20000 };

typedef struct {
    uint32_t start; // in its section
    uint32_t hash;
} Piece;

struct Pieces {
    Pool *pool;
    uint32_t count;
    Piece *items;     // and one more, which starts at the section's end
    uint32_t *places; // of each in its shard
};

typedef struct {
    Map places; // of its distinct pieces; each value is an offset plus one
    uint64_t size;
    uint64_t offset;  // in the pool
    char padding[24]; // keeps each thread's counters on their own cache line
} Shard;

struct Pool {
    Section *section;
    SectionList members;
    uint64_t piece_count;
    uint32_t shard_count;
    Shard shards[MOST_SHARDS];
};

// Returns the length of the string at `start`, with its terminator, in characters of `width` bytes.
static size_t string_length(const Section *section, size_t start, size_t width) {
    const char *text = section->bytes + start;
    size_t room = section->size - start;
    if (width == 1) {
        const char *end = memchr(text, '\0', room);
        return end ? (size_t)(end - text) + 1 : room;
    }
    size_t length = 0;
    for (bool is_end = false; !is_end && length < room; length += width)
        is_end = text[length] == '\0' && memcmp(text + length, text + length + 1, width - 1) == 0;
    return length;
}

void split_pieces(Section *section, Arena *arena) {
    Pieces *pieces = section->pieces = NEW(arena, Pieces);
    Vector(Piece) list = {0};
    size_t width = section->entry_size;
    for (size_t start = 0, length; start < section->size; start += length) {
        length = section->flags & SHF_STRINGS ? string_length(section, start, width) : width;
        uint32_t hash = (uint32_t)hash_bytes((Str){section->bytes + start, length});
        PUSH(arena, &list, (Piece){(uint32_t)start, hash});
    }
    pieces->count = list.count;
    PUSH(arena, &list, (Piece){.start = (uint32_t)section->size});
    pieces->items = list.items;
    pieces->places = arena_allocate(arena, pieces->count * sizeof(uint32_t));
}

static bool belongs_in(const Section *section, const char *name, const Pool *pool) {
    const Section *first = pool->members.items[0];
    return section->entry_size == first->entry_size &&
           section->alignment_log == first->alignment_log &&
           !((section->flags ^ first->flags) & (SHF_ALLOC | SHF_STRINGS)) &&
           strcmp(name, pool->section->name) == 0;
}

void join_pool(Link *link, Section *section) {
    const char *name = output_name(section);
    Pool *pool = NULL;
    for (uint32_t i = 0; !pool && i < link->pools.count; i++)
        pool = belongs_in(section, name, link->pools.items[i]) ? link->pools.items[i] : NULL;
    if (!pool) {
        pool = NEW(link->arena, Pool);
        pool->section = NEW(link->arena, Section);
        *pool->section = (Section){.name = name,
                                   .type = SHT_PROGBITS,
                                   .flags = section->flags,
                                   .entry_size = section->entry_size,
                                   .alignment_log = section->alignment_log,
                                   .is_live = true};
        place_section(link, pool->section);
        PUSH(link->arena, &link->pools, pool);
    }
    PUSH(link->arena, &pool->members, section);
    pool->piece_count += section->pieces->count;
    section->pieces->pool = pool;
    section->output = pool->section->output;
}

// The high bits choose the shard, since the low ones choose the place in its table.
static uint32_t shard_of(const Pool *pool, const Piece *piece) {
    return piece->hash >> (32 - SHARD_BITS) & (pool->shard_count - 1);
}

static uint32_t add_piece(Shard *shard, const Section *section, const Piece *piece) {
    Str bytes = {section->bytes + piece->start, piece[1].start - piece->start};
    MapEntry *entry = map_entry_hashed(&shard->places, bytes, piece->hash);
    if (!entry->value) {
        uint64_t place = align_up(shard->size, section_alignment(section));
        shard->size = place + bytes.length;
        if (shard->size > UINT32_MAX)
            fail("the merged section '%s' is too large", section->name);
        entry->value = (void *)(uintptr_t)(place + 1);
    }
    return (uint32_t)((uintptr_t)entry->value - 1);
}

static uint32_t team_size(const Link *link) {
    return MIN(MAX(link->workers, 1), MOST_SHARDS);
}

// Each member of the team takes every so-manieth shard, and passes over the pieces once.
static void fill_shards(Link *link, size_t index, Arena *arena) {
    uint32_t team = team_size(link);
    Pool *pool = link->pools.items[index / team];
    uint32_t mine = 0;
    for (uint32_t i = index % team; i < pool->shard_count; i += team) {
        mine |= 1U << i;
        pool->shards[i].places.arena = arena;
        map_reserve(&pool->shards[i].places, pool->piece_count / pool->shard_count / 4);
    }
    for (uint32_t i = 0; mine != 0 && i < pool->members.count; i++) {
        const Section *section = pool->members.items[i];
        Pieces *pieces = section->pieces;
        for (uint32_t j = 0; j < pieces->count; j++) {
            uint32_t shard = shard_of(pool, &pieces->items[j]);
            if (mine >> shard & 1)
                pieces->places[j] = add_piece(&pool->shards[shard], section, &pieces->items[j]);
        }
    }
}

void merge_pieces(Link *link) {
    for (uint32_t i = 0; i < link->pools.count; i++) {
        Pool *pool = link->pools.items[i];
        pool->shard_count = pool->piece_count >= SHARDED_PIECES ? MOST_SHARDS : 1;
    }
    for_each(link, (size_t)link->pools.count * team_size(link), fill_shards);
    for (uint32_t i = 0; i < link->pools.count; i++) {
        Pool *pool = link->pools.items[i];
        for (Shard *shard = pool->shards; shard < pool->shards + pool->shard_count; shard++)
            shard->offset =
                extend_section(pool->section, shard->size, section_alignment(pool->section));
    }
}

uint64_t merged_address(const Section *section, uint64_t offset) {
    const Pieces *pieces = section->pieces;
    if (offset > section->size)
        fail("%s: a reference lies outside the merged section '%s'", section->object->file.name,
             section->name);
    const Piece *piece = pieces->items;
    for (uint32_t count = pieces->count; count > 1; count -= count / 2)
        piece += piece[count / 2].start <= offset ? count / 2 : 0;
    const Pool *pool = pieces->pool;
    return pool->section->address + pool->shards[shard_of(pool, piece)].offset +
           pieces->places[piece - pieces->items] + (offset - piece->start);
}

void write_pool(const Link *link, const Pool *pool) {
    for (const Shard *shard = pool->shards; shard < pool->shards + pool->shard_count; shard++) {
        char *out = section_image(link, pool->section) + shard->offset;
        for (uint32_t i = 0; i < shard->places.capacity; i++) {
            const MapEntry *entry = &shard->places.entries[i];
            if (entry->key)
                memcpy(out + ((uintptr_t)entry->value - 1), entry->key, entry->length);
        }
    }
}
