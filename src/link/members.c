// Choosing archive members. They are taken in the order of GNU ld, which goes through the index
// from top to bottom, again and again, until a round takes nothing. Here a round visits only the
// entries that have been marked as their symbols became wanted, and an archive is not even indexed
// while nothing is wanted.
#include "link/passes.h"

typedef struct {
    ArchiveSymbols symbols; // with lengths that leave out any "@@VERSION"
    uint32_t *hashes;
    uint32_t *buckets, *chains; // a hash table of the symbols, numbered from 1
    uint32_t bucket_mask;
} Index;

struct ArchiveSearch {
    Errand indexing;
    Archive archive;
    bool is_mapped; // and its members with it
    Index index;
    uint64_t *marks;      // a bit for each symbol; NULL until the index is in hand
    uint32_t wanted_seen; // how far into the link's list the marks are up to date
    Map members;          // those that may be taken, by the bytes of their offsets
};

typedef struct {
    Errand reading;
    const ArchiveSearch *search;
    size_t offset;
    bool is_taken;
} Member;

static void *read_index(const Link *link, const Errand *errand, Arena *arena) {
    (void)link;
    Index *index = NEW(arena, Index);
    index->symbols = archive_symbols(arena, &((const ArchiveSearch *)errand)->archive);
    uint32_t count = index->symbols.count;
    while (index->bucket_mask < count)
        index->bucket_mask = 2 * index->bucket_mask + 1;
    index->hashes = arena_allocate(arena, count * sizeof(uint32_t));
    index->buckets = NEW_ARRAY(arena, uint32_t, (size_t)index->bucket_mask + 1);
    index->chains = arena_allocate(arena, count * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        NameKey key = name_key(index->symbols.items[i].name);
        index->symbols.items[i].length = key.length;
        index->hashes[i] = key.hash;
        index->chains[i] = index->buckets[key.hash & index->bucket_mask];
        index->buckets[key.hash & index->bucket_mask] = i + 1;
    }
    return index;
}

ArchiveSearch *open_archive(Arena *arena, const InputFile *file) {
    ArchiveSearch *search = NEW(arena, ArchiveSearch);
    search->indexing.run = read_index;
    search->archive = archive_open(file->path, file->file.contents);
    search->is_mapped = file->file.is_mapped && !search->archive.is_thin;
    return search;
}

void expect_search(Link *link, ArchiveSearch *search) {
    post_errand(link, &search->indexing);
}

static void require_index(Link *link, ArchiveSearch *search) {
    if (search->marks)
        return;
    search->index = *(const Index *)errand_result(link, &search->indexing);
    search->marks = NEW_ARRAY(link->arena, uint64_t, search->index.symbols.count / 64 + 1);
}

static ElfFile open_member(const Link *link, const Member *member, Arena *arena) {
    ArchiveMember stored = archive_member(&member->search->archive, member->offset);
    archive_load(arena, &member->search->archive, &stored);
    return open_for_link(link, archive_label(arena, member->search->archive.path, &stored),
                         stored.contents);
}

static void *read_member(const Link *link, const Errand *errand, Arena *arena) {
    const Member *member = (const Member *)errand;
    ElfFile file = open_member(link, member, arena);
    Object *object = read_object(link, arena, &file);
    object->archive = member->search->archive.path;
    object->is_mapped = member->search->is_mapped;
    return object;
}

// Returns the member at `*offset`, which outlives the link, and has it read ahead.
static Member *expect_member(Link *link, ArchiveSearch *search, const size_t *offset) {
    search->members.arena = link->arena;
    MapEntry *entry = map_entry(&search->members, BYTES_OF(*offset));
    if (!entry->value) {
        Member *member = entry->value = NEW(link->arena, Member);
        *member = (Member){{.run = read_member}, search, *offset, false};
        post_errand(link, &member->reading);
    }
    return entry->value;
}

static Str entry_name(const ArchiveSearch *search, uint32_t entry) {
    return (Str){search->index.symbols.items[entry].name,
                 search->index.symbols.items[entry].length};
}

static void mark(Link *link, ArchiveSearch *search, uint32_t entry) {
    search->marks[entry / 64] |= (uint64_t)1 << entry % 64;
    if (link->workers > 1)
        expect_member(link, search, &search->index.symbols.items[entry].member);
}

// Marks the entries for `symbol`, and returns whether there are any.
static bool mark_symbol(Link *link, ArchiveSearch *search, const Symbol *symbol) {
    require_index(link, search);
    const Index *index = &search->index;
    uint32_t hash = (uint32_t)hash_bytes(symbol_key(symbol));
    bool is_found = false;
    for (uint32_t at = index->buckets[hash & index->bucket_mask]; at; at = index->chains[at - 1]) {
        if (index->hashes[at - 1] == hash &&
            str_equal(entry_name(search, at - 1), symbol_key(symbol))) {
            mark(link, search, at - 1);
            is_found = true;
        }
    }
    return is_found;
}

bool archive_defines(Link *link, ArchiveSearch *search, const Symbol *symbol) {
    return mark_symbol(link, search, symbol);
}

static bool is_open(const Symbol *symbol) {
    return symbol->kind == SYMBOL_COMMON || (symbol->kind == SYMBOL_UNDEFINED && symbol->is_wanted);
}

static Symbol *entry_symbol(const Link *link, const ArchiveSearch *search, uint32_t entry) {
    return map_get_hashed(&link->symbols, entry_name(search, entry), search->index.hashes[entry]);
}

// Brings the marks up to date, by going through the wanted symbols or the index, whichever is less.
static void mark_wanted(Link *link, ArchiveSearch *search) {
    uint32_t first = MAX(search->wanted_seen, link->wanted_settled);
    search->wanted_seen = link->wanted.count;
    for (; first < link->wanted.count && !is_open(link->wanted.items[first]); first++)
        link->wanted_settled += first == link->wanted_settled;
    if (first == link->wanted.count)
        return;
    require_index(link, search);
    if (link->wanted.count - first < search->index.symbols.count) {
        for (uint32_t i = first; i < link->wanted.count; i++) {
            if (is_open(link->wanted.items[i]))
                mark_symbol(link, search, link->wanted.items[i]);
        }
        return;
    }
    for (uint32_t i = 0; i < search->index.symbols.count; i++) {
        const Symbol *symbol = entry_symbol(link, search, i);
        if (symbol && is_open(symbol))
            mark(link, search, i);
    }
}

static bool gives_value(const ElfFile *file, const Symbol *common) {
    ElfSymbols table = elf_symbols(file, SHT_SYMTAB);
    for (uint32_t i = table.first_global; i < table.count; i++) {
        const ElfSymbol *symbol = &table.items[i];
        if (strcmp(elf_string(file, table.names, symbol->st_name), common->name) == 0)
            return elf_symbol_section(file, &table, i) != 0 &&
                   ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
                   ELF64_ST_TYPE(symbol->st_info) != STT_FUNC;
    }
    return false;
}

// Adds the member for the sake of `symbol`, or of none.
static void take_member(Link *link, Member *member, const Symbol *symbol) {
    if (member->is_taken)
        return;
    if (symbol && symbol->kind == SYMBOL_COMMON) {
        ElfFile file = open_member(link, member, link->arena);
        if (!gives_value(&file, symbol))
            return;
    }
    member->is_taken = true;
    Object *object = errand_result(link, &member->reading);
    if (link->options->trace)
        buffer_format(link->report, "%s\n", object->file.name);
    weigh_objects(link, object->file.image.length);
    object->taken_for = symbol;
    if (symbol && (symbol->is_required || symbol->kind == SYMBOL_COMMON))
        object->taken_by = symbol->object;
    add_object(link, object);
}

// Returns the first marked entry from `start` on, or the number of entries.
static uint32_t next_mark(const ArchiveSearch *search, uint32_t start) {
    for (uint32_t at = start; at < search->index.symbols.count; at = (at | 63) + 1) {
        uint64_t bits = search->marks[at / 64] >> at % 64;
        if (bits != 0)
            return at + (uint32_t)__builtin_ctzll(bits);
    }
    return search->index.symbols.count;
}

void search_archive(Link *link, ArchiveSearch *search) {
    for (uint32_t at = 0;; at++) {
        mark_wanted(link, search);
        at = next_mark(search, at);
        if (at == search->index.symbols.count &&
            (at = next_mark(search, 0)) == search->index.symbols.count)
            return;
        search->marks[at / 64] &= ~((uint64_t)1 << at % 64);
        const Symbol *symbol = entry_symbol(link, search, at);
        if (is_open(symbol))
            take_member(link, expect_member(link, search, &search->index.symbols.items[at].member),
                        symbol);
    }
}

void add_whole_archive(Link *link, ArchiveSearch *search) {
    ArchiveMembers members = archive_members(link->arena, &search->archive);
    for (uint32_t i = 0; i < members.count; i++)
        expect_member(link, search, &members.items[i].offset);
    for (uint32_t i = 0; i < members.count; i++)
        take_member(link, expect_member(link, search, &members.items[i].offset), NULL);
}
