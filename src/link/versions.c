// The tables of symbol versions: those that the output defines, those that it needs from each
// library, and the version of each dynamic symbol. One numbering runs through all three.
#include "link/passes.h"

static void append_name(Link *link, Buffer *table, Str name, bool is_last) {
    Elf64_Verdaux record = {add_dynamic_name(link, name), is_last ? 0 : sizeof record};
    buffer_append(table, &record, sizeof record);
}

static void append_definition(Link *link, Buffer *table, const Version *version, uint32_t index) {
    uint32_t name_count = 1 + version->parents.count;
    bool is_last = index == VER_NDX_GLOBAL + link->versions.count;
    Elf64_Verdef record = {
        .vd_version = VER_DEF_CURRENT,
        .vd_flags = index == VER_NDX_GLOBAL ? VER_FLG_BASE : 0,
        .vd_ndx = (uint16_t)index,
        .vd_cnt = (uint16_t)name_count,
        .vd_hash = elf_sysv_hash(version->name),
        .vd_aux = sizeof record,
        .vd_next = is_last ? 0 : sizeof record + name_count * sizeof(Elf64_Verdaux),
    };
    buffer_append(table, &record, sizeof record);
    append_name(link, table, version->name, name_count == 1);
    for (uint32_t i = 0; i < version->parents.count; i++)
        append_name(link, table, version->parents.items[i], i + 2 == name_count);
}

static void make_defined_versions(Link *link) {

    Buffer table = {.arena = link->arena};
    Version base = {.name = str_from(options_own_name(link->options))};
    append_definition(link, &table, &base, VER_NDX_GLOBAL);
    for (uint32_t i = 0; i < link->versions.count; i++)
        append_definition(link, &table, &link->versions.items[i], VER_NDX_GLOBAL + 1 + i);
    link->tables.defined_versions =
        make_dynamic_table(link, ".gnu.version_d", SHT_GNU_verdef, 0, table.bytes, table.length);
    link->tables.defined_versions->output->header.sh_info = link->versions.count + 1;
}

// Returns the output's index for a library's version, which it numbers at its first use.
static uint16_t number_version(Link *link, Library *library, uint16_t version, uint32_t *last) {
    if (!elf_version_name(&library->elf, version))
        return VER_NDX_GLOBAL;
    if (!library->versions)
        library->versions = NEW_ARRAY(link->arena, uint16_t, library->elf.version_names.count);
    if (library->versions[version] == 0) {
        if (++*last == ELF_VERSION_HIDDEN)
            fail("more than %d versions", ELF_VERSION_HIDDEN - 1);
        library->versions[version] = (uint16_t)*last;
        library->used_version_count++;
    }
    return library->versions[version];
}

// This keeps a glibc that would pass over .relr.dyn from loading the output.
static void need_packing_version(Link *link, uint32_t *last) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        Library *library = link->libraries.items[i];
        const StringList *names = &library->elf.version_names;
        for (uint32_t j = 0; j < names->count; j++) {
            if (names->items[j] && strcmp(names->items[j], "GLIBC_ABI_DT_RELR") == 0)
                number_version(link, library, (uint16_t)j, last);
        }
    }
}

static void append_needs(Link *link, Buffer *table, const Library *library, bool is_last) {
    uint32_t count = library->used_version_count;
    Elf64_Verneed file = {
        .vn_version = VER_NEED_CURRENT,
        .vn_cnt = (uint16_t)count,
        .vn_file = library->name_offset,
        .vn_aux = sizeof file,
        .vn_next = is_last ? 0 : sizeof file + count * sizeof(Elf64_Vernaux),
    };
    buffer_append(table, &file, sizeof file);
    for (uint32_t i = 0; count != 0; i++) {
        if (library->versions[i] == 0)
            continue;
        Str name = str_from(library->elf.version_names.items[i]);
        Elf64_Vernaux need = {.vna_hash = elf_sysv_hash(name),
                              .vna_other = library->versions[i],
                              .vna_name = add_dynamic_name(link, name),
                              .vna_next = --count ? sizeof need : 0};
        buffer_append(table, &need, sizeof need);
    }
}

static void make_needed_versions(Link *link) {
    LibraryList libraries = {0};
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        if (link->libraries.items[i]->versions)
            PUSH(link->arena, &libraries, link->libraries.items[i]);
    }
    if (libraries.count == 0)
        return;
    Buffer table = {.arena = link->arena};
    for (uint32_t i = 0; i < libraries.count; i++)
        append_needs(link, &table, libraries.items[i], i + 1 == libraries.count);
    link->tables.needed_versions =
        make_dynamic_table(link, ".gnu.version_r", SHT_GNU_verneed, 0, table.bytes, table.length);
    link->tables.needed_versions->output->header.sh_info = libraries.count;
}

void make_version_tables(Link *link) {
    size_t count = (size_t)link->dynamic_symbols.count + 1;
    uint16_t *indices = NEW_ARRAY(link->arena, uint16_t, count);
    uint32_t last = VER_NDX_GLOBAL + link->versions.count;
    for (size_t i = 1; i < count; i++) {
        const Symbol *symbol = link->dynamic_symbols.items[i - 1];
        indices[i] = symbol->kind == SYMBOL_SHARED
                         ? number_version(link, symbol->library, symbol->version, &last)
                         : symbol->version;
    }
    if (link->tables.packed_relocations)
        need_packing_version(link, &last);
    if (last == VER_NDX_GLOBAL)
        return;
    link->tables.symbol_versions = make_dynamic_table(
        link, ".gnu.version", SHT_GNU_versym, sizeof *indices, indices, count * sizeof *indices);
    if (link->versions.count != 0)
        make_defined_versions(link);
    make_needed_versions(link);
}
