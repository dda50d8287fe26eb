// Merged sections: equal strings and constants are kept once. The sections of one kind form a pool.
// A large pool is divided into shards by hash, which threads fill without meeting; within a shard
// pieces keep the order of the inputs.
#include "link/passes.h"
#include "link/script/script.h"

enum { SHARD_BITS = 4, MOST_SHARDS = 1 << SHARD_BITS, SHARDED_PIECES = 20000, SPAN = 32 };

typedef struct {
    uint32_t start; // in its section
    uint32_t hash;
} Piece;

// For SPAN bytes of a section: a bit where each piece starts, and how many started earlier.
typedef struct {
    uint32_t starts;
    uint32_t earlier;
} Span;

struct Pieces {
    Pool *pool;
    uint32_t count;
    Piece *items; // and one more, which starts at the section's end
    // Of each in its shard; once the pool is complete, how far it has moved, modulo 2^32.
    uint32_t *places;
    Span *spans;
};

typedef struct {
    uint32_t hash;
    uint32_t place; // plus one; 0 in a free slot
} Slot;

// Pieces are compared with their copies, which lie far closer together than the originals. That
// also makes the hash table a third the size of a Map.
typedef struct {
    Buffer bytes;
    Slot *slots;
    uint32_t mask, count;
    uint64_t share;  // about how many bytes it would hold if no two pieces were equal
    uint64_t offset; // in the pool
} Shard;

struct Pool {
    Section *section;
    SectionList members;
    uint64_t piece_count, byte_count;
    uint32_t shard_count;
    Shard shards[MOST_SHARDS];
};

// The builtin would be a call, on the oldest processors that Kiln is built for.
static inline uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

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
    size_t span_count = section->size / SPAN + 1;
    Span *spans = pieces->spans = NEW_ARRAY(arena, Span, span_count);
    Vector(Piece) list = {0};
    size_t width = section->entry_size;
    for (size_t start = 0, length; start < section->size; start += length) {
        length = section->flags & SHF_STRINGS ? string_length(section, start, width) : width;
        uint32_t hash = (uint32_t)hash_bytes((Str){section->bytes + start, length});
        PUSH(arena, &list, (Piece){(uint32_t)start, hash});
        spans[start / SPAN].starts |= 1U << start % SPAN;
    }
    for (size_t i = 1; i < span_count; i++)
        spans[i].earlier = spans[i - 1].earlier + count_bits(spans[i - 1].starts);
    pieces->count = list.count;
    PUSH(arena, &list, (Piece){.start = (uint32_t)section->size});
    pieces->items = list.items;
    pieces->places = arena_allocate(arena, pieces->count * sizeof(uint32_t));
}

static bool belongs_in(const Section *section, const char *name, const Pool *pool) {
    const Section *first = pool->members.items[0];
    return section->entry_size == first->entry_size &&
           section->alignment_log == first->alignment_log &&
           section->address == first->address && // the same pattern of a script takes them
           !((section->flags ^ first->flags) & (SHF_ALLOC | SHF_STRINGS)) &&
           strcmp(name, pool->section->name) == 0;
}

void join_pool(Link *link, Section *section) {
    const char *name = section->address == NO_PATTERN ? section->name : output_name(section);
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
                                   .address = section->address,
                                   .pool = pool,
                                   .is_live = true};
        place_section(link, pool->section);
        PUSH(link->arena, &link->pools, pool);
    }
    PUSH(link->arena, &pool->members, section);
    pool->byte_count += section->size;
    pool->piece_count += section->pieces->count;
    section->pieces->pool = pool;
    section->output = pool->section->output;
}

// The high bits choose the shard, since the low ones choose the place in its table.
static uint32_t shard_of(const Pool *pool, const Piece *piece) {
    return piece->hash >> (32 - SHARD_BITS) & (pool->shard_count - 1);
}

static _Noreturn COLD void fail_too_large(const Section *section) {
    fail("the merged section '%s' is too large", section->name);
}

static void resize(Shard *shard, uint64_t count) {
    Shard old = *shard;
    while (shard->mask < 2 * count)
        shard->mask = 2 * shard->mask + 1;
    shard->slots = NEW_ARRAY(shard->bytes.arena, Slot, (size_t)shard->mask + 1);
    for (size_t i = 0; old.slots && i <= old.mask; i++) {
        uint32_t at = old.slots[i].hash;
        while (old.slots[i].place && shard->slots[at & shard->mask].place)
            at++;
        if (old.slots[i].place)
            shard->slots[at & shard->mask] = old.slots[i];
    }
}

// Each copy that is left behind stays in memory, so the steps are long and end at the full share.
static COLD void make_room(Shard *shard) {
    enum { FIRST_STEP = 32 << 10, STEP = 4 };
    uint64_t size = MAX(STEP * shard->bytes.length, FIRST_STEP);
    if (2 * size >= shard->share)
        size = MAX(shard->share, shard->bytes.length);
    buffer_reserve(&shard->bytes, size - shard->bytes.length);
}

static uint32_t add_piece(Shard *shard, const Section *section, const Piece *piece) {
    Str bytes = {section->bytes + piece->start, piece[1].start - piece->start};
    Buffer *kept = &shard->bytes;
    Slot *slot;
    for (uint32_t at = piece->hash; (slot = &shard->slots[at & shard->mask])->place; at++) {
        uint32_t place = slot->place - 1;
        if (slot->hash == piece->hash &&
            str_starts_with((Str){kept->bytes + place, kept->length - place}, bytes))
            return place;
    }
    uint64_t place = align_up(kept->length, section_alignment(section));
    if (place + bytes.length > INT32_MAX)
        fail_too_large(section);
    if (place + bytes.length >= kept->capacity)
        make_room(shard);
    if (place != kept->length)
        buffer_fill(kept, 0, place - kept->length);
    buffer_str(kept, bytes);
    *slot = (Slot){piece->hash, (uint32_t)place + 1};
    if (++shard->count > shard->mask / 2)
        resize(shard, shard->count);
    return (uint32_t)place;
}

// Adds those of a section's pieces that belong in the shards `mine`, a handful at a time: they are
// picked without branching, and their slots are fetched together.
static void add_pieces(Shard *shards, uint32_t mine, const Section *section) {
    enum { HANDFUL = 32 };
    const Pieces *pieces = section->pieces;
    const Pool *pool = pieces->pool;
    for (uint32_t next = 0; next < pieces->count;) {
        const Piece *picked[HANDFUL];
        uint32_t count = 0;
        for (; next < pieces->count && count < HANDFUL; next++) {
            picked[count] = &pieces->items[next];
            count += mine >> shard_of(pool, picked[count]) & 1;
        }
        for (uint32_t i = 0; i < count; i++) {
            const Shard *shard = &shards[shard_of(pool, picked[i])];
            __builtin_prefetch(&shard->slots[picked[i]->hash & shard->mask]);
            __builtin_prefetch(section->bytes + picked[i]->start);
        }
        for (uint32_t i = 0; i < count; i++)
            pieces->places[picked[i] - pieces->items] =
                add_piece(&shards[shard_of(pool, picked[i])], section, picked[i]);
    }
}

static uint32_t team_size(const Link *link) {
    return MIN(MAX(link->workers, 1), MOST_SHARDS);
}

// Each member of the team takes its share of the shards, and passes over the pieces once.
static void fill_shards(Link *link, size_t index, Arena *arena) {
    uint32_t team = team_size(link);
    Pool *pool = link->pools.items[index / team];
    uint32_t mine = 0;
    Shard shards[MOST_SHARDS]; // kept apart from other threads' until they are full
    for (uint32_t i = index % team; i < pool->shard_count; i += team) {
        mine |= 1U << i;
        shards[i] =
            (Shard){.bytes.arena = arena, .share = pool->byte_count / pool->shard_count * 9 / 8};
        resize(&shards[i], pool->piece_count / pool->shard_count / 8 + 1);
    }
    for (uint32_t i = 0; mine != 0 && i < pool->members.count; i++)
        add_pieces(shards, mine, pool->members.items[i]);
    for (uint32_t i = index % team; i < pool->shard_count; i += team)
        pool->shards[i] = shards[i];
}

// The strings can be half of all debug information, and the rest of that has yet to be touched.
static void release_original(const Section *section) {
    enum { WORTH_A_CALL = 32 << 10 };
    Str image = section->object->file.image;
    if (section->size >= WORTH_A_CALL && section->object->is_mapped &&
        (uintptr_t)section->bytes - (uintptr_t)image.text < image.length)
        file_release((Str){section->bytes, section->size});
}

static void settle_pieces(Link *link, size_t index, Arena *arena) {
    (void)arena;
    const Pool *pool = link->pools.items[index / team_size(link)];
    for (uint32_t i = index % team_size(link); i < pool->members.count; i += team_size(link)) {
        release_original(pool->members.items[i]);
        Pieces pieces = *pool->members.items[i]->pieces;
        for (uint32_t j = 0; j < pieces.count; j++)
            pieces.places[j] += (uint32_t)pool->shards[shard_of(pool, &pieces.items[j])].offset -
                                pieces.items[j].start;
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
            shard->offset = extend_section(pool->section, shard->bytes.length,
                                           section_alignment(pool->section));
        if (pool->section->size > UINT32_MAX)
            fail_too_large(pool->section);
    }
    for_each(link, (size_t)link->pools.count * team_size(link), settle_pieces);
}

uint64_t merged_address(const Section *section, uint64_t offset) {
    const Pieces *pieces = section->pieces;
    if (offset > section->size)
        fail("%s: a reference lies outside the merged section '%s'", section->object->file.name,
             section->name);
    Span span = pieces->spans[offset / SPAN];
    uint32_t piece = span.earlier + count_bits(span.starts << (SPAN - 1 - offset % SPAN)) - 1;
    return pieces->pool->section->address + (uint32_t)(offset + pieces->places[piece]);
}

void prefetch_pieces(const Section *section, uint32_t reference_count) {
    const Pieces *pieces = section->pieces;
    size_t span_bytes = section->size / SPAN * sizeof(Span);
    if (span_bytes / CACHE_LINE > reference_count)
        return;
    for (size_t at = 0; at < span_bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)pieces->spans + at);
    for (size_t at = 0; at < pieces->count; at += CACHE_LINE / sizeof(uint32_t))
        __builtin_prefetch(&pieces->places[at]);
}

void copy_pool(const Pool *pool, char *out) {
    for (const Shard *shard = pool->shards; shard < pool->shards + pool->shard_count; shard++) {
        if (shard->bytes.length != 0)
            memcpy(out + shard->offset, shard->bytes.bytes, shard->bytes.length);
    }
}

void write_pool(Link *link, const Pool *pool) {
    for (const Shard *shard = pool->shards; shard < pool->shards + pool->shard_count; shard++)
        write_stretch(link, section_offset(pool->section) + shard->offset,
                      buffer_contents(&shard->bytes));
}
