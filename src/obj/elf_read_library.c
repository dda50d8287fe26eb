// Reading a shared library: its name, what it needs, its versions, and its exports, which are found
// through its own hash table so that a large library costs only the names that are asked of it.
#include "obj/elf_read.h"

#include "base/fail.h"

uint32_t elf_gnu_hash(Str name) {
    uint32_t hash = 5381;
    for (size_t i = 0; i < name.length; i++)
        hash = hash * 33 + (uint8_t)name.text[i];
    return hash;
}

uint32_t elf_sysv_hash(Str name) {
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++) {
        hash = (hash << 4) + (uint8_t)name.text[i];
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void read_dynamic_section(Arena *arena, ElfLibrary *library, const ElfSection *section) {
    const ElfFile *file = &library->file;
    uint32_t count;
    const ElfDynamicEntry *entries = elf_records(file, section, sizeof *entries, &count);
    Str strings = elf_strings(file, section->sh_link);
    for (uint32_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++) {
        int64_t tag = entries[i].d_tag;
        uint64_t value = entries[i].d_un.d_val;
        if (tag == DT_SONAME)
            library->soname = elf_string(file, strings, value);
        else if (tag == DT_AUDIT)
            library->auditors = elf_string(file, strings, value);
        else if (tag == DT_NEEDED)
            PUSH(arena, &library->needed, elf_string(file, strings, value));
        else if (tag == DT_RUNPATH || (tag == DT_RPATH && !library->run_path))
            library->run_path = elf_string(file, strings, value);
        else if (tag == DT_FLAGS_1 && value & DF_1_PIE)
            fail("%s: this is a program, not a shared library", file->name);
    }
}

static void read_version_names(Arena *arena, ElfLibrary *library) {
    ElfVersionList versions = elf_find_version_list(arena, &library->file, SHT_GNU_verdef);
    StringList *names = &library->version_names;
    for (uint32_t i = 0; i < versions.count; i++) {
        uint32_t index = versions.items[i].index & ~ELF_VERSION_HIDDEN;
        while (names->count <= index)
            PUSH(arena, names, NULL);
        if (versions.items[i].position == 0)
            names->items[index] = versions.items[i].name;
    }
}

static ElfHashTable read_gnu_hash(const ElfFile *file, const ElfWord *words, uint32_t count) {
    enum { BUCKET_COUNT, FIRST_SYMBOL, FILTER_COUNT, FILTER_SHIFT, HEADER_WORDS };
    if (count < HEADER_WORDS || words[BUCKET_COUNT] == 0 || !is_power_of_two(words[FILTER_COUNT]) ||
        HEADER_WORDS + 2 * (uint64_t)words[FILTER_COUNT] + words[BUCKET_COUNT] > count)
        elf_fail_damaged(file, "its hash table is malformed");
    ElfHashTable table = {0};
    table.is_gnu = true;
    table.bucket_count = words[BUCKET_COUNT];
    table.first_symbol = words[FIRST_SYMBOL];
    table.filter_mask = words[FILTER_COUNT] - 1;
    table.filter_shift = words[FILTER_SHIFT] % 32;
    table.filter = (const ElfLong *)(words + HEADER_WORDS);
    table.buckets = words + HEADER_WORDS + 2 * (size_t)words[FILTER_COUNT];
    table.chains = table.buckets + words[BUCKET_COUNT];
    table.chain_count = (uint32_t)(words + count - table.chains);
    return table;
}

static ElfHashTable read_sysv_hash(const ElfFile *file, const ElfWord *words, uint32_t count) {
    enum { BUCKET_COUNT, CHAIN_COUNT, HEADER_WORDS };
    if (count < HEADER_WORDS || words[BUCKET_COUNT] == 0 ||
        HEADER_WORDS + (uint64_t)words[BUCKET_COUNT] + words[CHAIN_COUNT] > count)
        elf_fail_damaged(file, "its hash table is malformed");
    ElfHashTable table = {0};
    table.bucket_count = words[BUCKET_COUNT];
    table.chain_count = words[CHAIN_COUNT];
    table.buckets = words + HEADER_WORDS;
    table.chains = table.buckets + words[BUCKET_COUNT];
    return table;
}

ElfHashTable elf_hash_table(const ElfFile *file, Str bytes, bool is_gnu) {
    const ElfWord *words = (const ElfWord *)bytes.text;
    uint32_t count = (uint32_t)MIN(bytes.length / sizeof *words, UINT32_MAX);
    return is_gnu ? read_gnu_hash(file, words, count) : read_sysv_hash(file, words, count);
}

ElfLibrary elf_open_library(Arena *arena, const ElfFile *file) {
    ElfLibrary library = {.file = *file, .symbols = elf_symbols(file, SHT_DYNSYM)};
    library.import_end = library.symbols.count;
    const ElfSection *section = elf_find_section(file, SHT_DYNAMIC);
    if (!section)
        fail("%s: the shared library has no dynamic section in its section table", file->name);
    read_dynamic_section(arena, &library, section);
    if (!(section = elf_find_section(file, SHT_GNU_HASH)) &&
        !(section = elf_find_section(file, SHT_HASH)))
        elf_fail_damaged(file, "it has no hash table");
    library.hash =
        elf_hash_table(file, elf_section_bytes(file, section), section->sh_type == SHT_GNU_HASH);
    if (library.hash.is_gnu && library.hash.chain_count != 0)
        library.import_end = MIN(library.import_end, library.hash.first_symbol);
    read_version_names(arena, &library);
    library.versions = elf_symbol_versions(file, &library.symbols);
    return library;
}

const char *elf_version_name(const ElfLibrary *library, uint16_t version) {
    uint32_t index = version & ~ELF_VERSION_HIDDEN;
    bool is_named = index > VER_NDX_GLOBAL && index < library->version_names.count;
    return is_named ? library->version_names.items[index] : NULL;
}

static bool is_export(const ElfLibrary *library, uint32_t index, Str name, const char *version) {
    if (index >= library->symbols.count)
        elf_fail_damaged(&library->file, "its hash table names a symbol that it lacks");
    const ElfSymbol *symbol = &library->symbols.items[index];
    const char *text = elf_string(&library->file, library->symbols.names, symbol->st_name);
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        strncmp(text, name.text, name.length) != 0 || text[name.length] != '\0')
        return false;
    uint16_t found = elf_symbol_version(library, index);
    if (!version)
        return found != VER_NDX_LOCAL && !(found & ELF_VERSION_HIDDEN);
    const char *found_name = elf_version_name(library, found);
    return !*version || (found_name && strcmp(found_name, version) == 0);
}

static uint32_t find_by_sysv_hash(const ElfLibrary *library, Str name, const char *version) {
    uint32_t index = library->hash.buckets[elf_sysv_hash(name) % library->hash.bucket_count];
    for (uint32_t steps = 0; index != 0; index = library->hash.chains[index]) {
        if (index >= library->hash.chain_count || ++steps > library->hash.chain_count)
            elf_fail_damaged(&library->file, "its hash table is malformed");
        if (is_export(library, index, name, version))
            break;
    }
    return index;
}

uint32_t elf_find_export(const ElfLibrary *library, Str name, uint32_t gnu_hash,
                         const char *version) {
    if (!library->hash.is_gnu)
        return find_by_sysv_hash(library, name, version);
    uint64_t filter = library->hash.filter[gnu_hash / 64 & library->hash.filter_mask];
    if (!(filter >> gnu_hash % 64 & filter >> (gnu_hash >> library->hash.filter_shift) % 64 & 1))
        return 0;
    uint32_t index = library->hash.buckets[gnu_hash % library->hash.bucket_count];
    for (uint32_t chain = 0; index != 0 && !(chain & 1); index++) {
        if (index - library->hash.first_symbol >= library->hash.chain_count)
            elf_fail_damaged(&library->file, "its hash table is malformed");
        chain = library->hash.chains[index - library->hash.first_symbol];
        if ((chain | 1) == (gnu_hash | 1) && is_export(library, index, name, version))
            return index;
    }
    return 0;
}
