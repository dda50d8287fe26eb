// Reading symbol versions. Both those defined and those needed are a chain of records, each with a
// chain of names; every link is a distance forward.
#include "obj/elf_read.h"

typedef Elf64_Verdef Definition ELF_UNALIGNED;
typedef Elf64_Verdaux DefinedName ELF_UNALIGNED;
typedef Elf64_Verneed Need ELF_UNALIGNED;
typedef Elf64_Vernaux NeededName ELF_UNALIGNED;

typedef struct {
    Arena *arena;
    const ElfFile *file;
    Str bytes, strings;
    ElfVersionList list;
} Reader;

// Chains that overlap could name more versions than the section has bytes.
static const void *part_at(const Reader *reader, uint64_t offset, size_t size) {
    if (offset + size > MIN(reader->bytes.length, UINT32_MAX) ||
        reader->list.count > reader->bytes.length)
        elf_fail_damaged(reader->file, "a version lies outside its section");
    return reader->bytes.text + offset;
}

// These two return the distance to the next record.

static uint32_t read_definition(Reader *reader, uint64_t at) {
    const Definition *record = part_at(reader, at, sizeof *record);
    ElfVersion version = {.record = at,
                          .revision = record->vd_version,
                          .name_count = record->vd_cnt,
                          .index = record->vd_ndx,
                          .flags = record->vd_flags};
    at += record->vd_aux;
    do {
        const DefinedName *name = part_at(reader, at, sizeof *name);
        version.offset = at;
        version.name = elf_string(reader->file, reader->strings, name->vda_name);
        PUSH(reader->arena, &reader->list, version);
        at += name->vda_next;
    } while (++version.position < record->vd_cnt);
    return record->vd_next;
}

static uint32_t read_need(Reader *reader, uint64_t at) {
    const Need *record = part_at(reader, at, sizeof *record);
    ElfVersion version = {.record = at,
                          .revision = record->vn_version,
                          .name_count = record->vn_cnt,
                          .library = elf_string(reader->file, reader->strings, record->vn_file)};
    for (at += record->vn_aux; version.position < record->vn_cnt; version.position++) {
        const NeededName *name = part_at(reader, at, sizeof *name);
        version.offset = at;
        version.name = elf_string(reader->file, reader->strings, name->vna_name);
        version.index = name->vna_other;
        version.flags = name->vna_flags;
        PUSH(reader->arena, &reader->list, version);
        at += name->vna_next;
    }
    return record->vn_next;
}

ElfVersionList elf_version_list(Arena *arena, const ElfFile *file, const ElfSection *section) {
    Reader reader = {
        arena, file, elf_section_bytes(file, section), elf_strings(file, section->sh_link), {0}};
    for (uint64_t at = 0, step = reader.bytes.length; step != 0; at += step)
        step = section->sh_type == SHT_GNU_verdef ? read_definition(&reader, at)
                                                  : read_need(&reader, at);
    return reader.list;
}

ElfVersionList elf_find_version_list(Arena *arena, const ElfFile *file, uint32_t type) {
    const ElfSection *section = elf_find_section(file, type);
    return section ? elf_version_list(arena, file, section) : (ElfVersionList){0};
}

const ElfHalf *elf_symbol_versions(const ElfFile *file, const ElfSymbols *dynamic_symbols) {
    const ElfSection *section = elf_find_section(file, SHT_GNU_versym);
    if (!section)
        return NULL;
    uint32_t count;
    const ElfHalf *versions = elf_records(file, section, sizeof *versions, &count);
    if (count < dynamic_symbols->count)
        elf_fail_damaged(file, "its table of versions is too short");
    return versions;
}

static void index_versions(Arena *arena, const ElfFile *file, uint32_t type,
                           ElfVersions *versions) {
    ElfVersionList list = elf_find_version_list(arena, file, type);
    for (uint32_t i = 0; i < list.count; i++) {
        const ElfVersion *version = &list.items[i];
        uint32_t index = version->index & ~ELF_VERSION_HIDDEN;
        while (versions->by_index.count <= index)
            PUSH(arena, &versions->by_index, NULL);
        if (version->library || version->position == 0)
            versions->by_index.items[index] = version;
    }
}

ElfVersions elf_versions(Arena *arena, const ElfFile *file, const ElfSymbols *dynamic_symbols) {
    ElfVersions versions = {.of_symbols = elf_symbol_versions(file, dynamic_symbols)};
    if (!versions.of_symbols)
        return versions;
    index_versions(arena, file, SHT_GNU_verdef, &versions);
    index_versions(arena, file, SHT_GNU_verneed, &versions);
    return versions;
}

const ElfVersion *elf_version_of(const ElfVersions *versions, uint32_t symbol) {
    uint32_t index = versions->of_symbols ? versions->of_symbols[symbol] & ~ELF_VERSION_HIDDEN : 0;
    return index > VER_NDX_GLOBAL && index < versions->by_index.count
               ? versions->by_index.items[index]
               : NULL;
}

const char *elf_version_joint(const ElfVersions *versions, uint32_t symbol) {
    const ElfVersion *version = elf_version_of(versions, symbol);
    return !version || version->library || versions->of_symbols[symbol] & ELF_VERSION_HIDDEN ? "@"
                                                                                             : "@@";
}
