// Choosing archive members. They are taken in the order of GNU ld, which goes through the index
// from top to bottom, again and again, until a round takes nothing. Here a round visits only the
// entries that have been marked as their symbols became wanted, and an archive is not even indexed
// while nothing is wanted.
#include "link/passes.h"

struct ArchiveSearch {
    Archive archive;
    ArchiveSymbols symbols; // with lengths that leave out any "@@VERSION"
    uint32_t *hashes;
    uint64_t *marks;            // a bit for each symbol
    uint32_t *buckets, *chains; // a hash table of the symbols, numbered from 1; made on demand
    uint32_t bucket_mask;
    uint32_t wanted_seen; // how far into the link's list the marks are up to date
    Map taken;            // by the bytes of the member's offset
};

ArchiveSearch *open_archive(Arena *arena, const char *path, Str image) {
    ArchiveSearch *search = NEW(arena, ArchiveSearch);
    search->archive = archive_open(path, image);
    return search;
}

static void read_index(Arena *arena, ArchiveSearch *search) {
    search->symbols = archive_symbols(arena, &search->archive);
    uint32_t count = search->symbols.count;
    search->hashes = arena_allocate(arena, count * sizeof(uint32_t));
    search->marks = NEW_ARRAY(arena, uint64_t, count / 64 + 1);
    for (uint32_t i = 0; i < count; i++) {
        NameKey key = name_key(search->symbols.items[i].name);
        search->symbols.items[i].length = key.length;
        search->hashes[i] = key.hash;
    }
}

static void make_hash_table(Arena *arena, ArchiveSearch *search) {
    uint32_t count = search->symbols.count;
    while (search->bucket_mask < count)
        search->bucket_mask = 2 * search->bucket_mask + 1;
    search->buckets = NEW_ARRAY(arena, uint32_t, (size_t)search->bucket_mask + 1);
    search->chains = arena_allocate(arena, count * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *bucket = &search->buckets[search->hashes[i] & search->bucket_mask];
        search->chains[i] = *bucket;
        *bucket = i + 1;
    }
}

static Str entry_name(const ArchiveSearch *search, uint32_t entry) {
    return (Str){search->symbols.items[entry].name, search->symbols.items[entry].length};
}

static void mark(ArchiveSearch *search, uint32_t entry) {
    search->marks[entry / 64] |= (uint64_t)1 << entry % 64;
}

// Marks the entries for `symbol`, and returns whether there are any.
static bool mark_symbol(Link *link, ArchiveSearch *search, const Symbol *symbol) {
    if (!search->marks)
        read_index(link->arena, search);
    if (!search->buckets)
        make_hash_table(link->arena, search);
    uint32_t hash = (uint32_t)hash_bytes(symbol_key(symbol));
    bool is_found = false;
    for (uint32_t at = search->buckets[hash & search->bucket_mask]; at;
         at = search->chains[at - 1]) {
        if (search->hashes[at - 1] == hash &&
            str_equal(entry_name(search, at - 1), symbol_key(symbol))) {
            mark(search, at - 1);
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
    return map_get_hashed(&link->symbols, entry_name(search, entry), search->hashes[entry]);
}

// Brings the marks up to date, by going through the wanted symbols or the index, whichever is less.
static void mark_wanted(Link *link, ArchiveSearch *search) {
    uint32_t first = MAX(search->wanted_seen, link->wanted_settled);
    search->wanted_seen = link->wanted.count;
    for (; first < link->wanted.count && !is_open(link->wanted.items[first]); first++)
        link->wanted_settled += first == link->wanted_settled;
    if (first == link->wanted.count)
        return;
    if (!search->marks)
        read_index(link->arena, search);
    if (link->wanted.count - first < search->symbols.count) {
        for (uint32_t i = first; i < link->wanted.count; i++) {
            if (is_open(link->wanted.items[i]))
                mark_symbol(link, search, link->wanted.items[i]);
        }
        return;
    }
    for (uint32_t i = 0; i < search->symbols.count; i++) {
        const Symbol *symbol = entry_symbol(link, search, i);
        if (symbol && is_open(symbol))
            mark(search, i);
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

// Adds the member at `*offset`, which outlives the link, for the sake of `symbol` or of none.
static void take_member(Link *link, ArchiveSearch *search, const size_t *offset,
                        const Symbol *symbol) {
    search->taken.arena = link->arena;
    MapEntry *taken = map_entry(&search->taken, (Str){(const char *)offset, sizeof *offset});
    if (taken->value)
        return;
    ArchiveMember member = archive_member(&search->archive, *offset);
    archive_load(link->arena, &search->archive, &member);
    const char *label = archive_label(link->arena, search->archive.path, &member);
    ElfFile file = open_for_link(link, label, member.contents);
    if (symbol && symbol->kind == SYMBOL_COMMON && !gives_value(&file, symbol))
        return;
    if (link->options->trace)
        buffer_format(link->report, "%s\n", label);
    Object *object = taken->value = read_object(link, link->arena, &file);
    object->archive = search->archive.path;
    weigh_objects(link, member.contents.length);
    add_object(link, object);
}

// Returns the first marked entry from `start` on, or the number of entries.
static uint32_t next_mark(const ArchiveSearch *search, uint32_t start) {
    for (uint32_t at = start; at < search->symbols.count; at = (at | 63) + 1) {
        uint64_t bits = search->marks[at / 64] >> at % 64;
        if (bits != 0)
            return at + (uint32_t)__builtin_ctzll(bits);
    }
    return search->symbols.count;
}

void search_archive(Link *link, ArchiveSearch *search) {
    for (uint32_t at = 0;; at++) {
        mark_wanted(link, search);
        at = next_mark(search, at);
        if (at == search->symbols.count && (at = next_mark(search, 0)) == search->symbols.count)
            return;
        search->marks[at / 64] &= ~((uint64_t)1 << at % 64);
        const Symbol *symbol = entry_symbol(link, search, at);
        if (is_open(symbol))
            take_member(link, search, &search->symbols.items[at].member, symbol);
    }
}

void add_whole_archive(Link *link, ArchiveSearch *search) {
    ArchiveMembers members = archive_members(link->arena, &search->archive);
    for (uint32_t i = 0; i < members.count; i++)
        take_member(link, search, &members.items[i].offset, NULL);
}
