// The dynamic section, which tells the dynamic linker what to load and where the other tables are.
#include "link/passes.h"

#include <stdlib.h>

uint32_t add_dynamic_name(Link *link, Str name) {
    uint32_t offset = (uint32_t)link->dynamic_names.length;
    buffer_str(&link->dynamic_names, name);
    buffer_byte(&link->dynamic_names, '\0');
    return offset;
}

Section *make_dynamic_table(Link *link, const char *name, uint32_t type, uint32_t entry_size,
                            const void *bytes, uint64_t size) {
    bool is_text = type == SHT_STRTAB || type == SHT_PROGBITS;
    bool is_writable = type == SHT_DYNAMIC && !link->options->read_only_dynamic;
    uint32_t flags = SHF_ALLOC | (is_writable ? SHF_WRITE : 0);
    Section *section = make_section(link, name, type, flags, is_text ? 1 : WORD, size);
    section->bytes = bytes;
    section->output->header.sh_entsize = entry_size;
    return section;
}

typedef struct {
    ElfDynamicEntry *out; // NULL to count only
    size_t count;
} Entries;

static void add(Entries *entries, int64_t tag, uint64_t value) {
    if (entries->out)
        entries->out[entries->count] = (Elf64_Dyn){.d_tag = tag, .d_un.d_val = value};
    entries->count++;
}

// `size_tag` is DT_NULL for a table whose size is not recorded.
static void add_table(Entries *entries, const Section *table, int64_t tag, int64_t size_tag) {
    if (!table || !(table->output->header.sh_flags & SHF_ALLOC)) // a script may discard it
        return;
    add(entries, tag, table->address);
    if (size_tag != DT_NULL)
        add(entries, size_tag, table->size);
}

static void add_array(const Link *link, Entries *entries, Str name, int64_t tag, int64_t size_tag) {
    const OutputSection *output = map_get(&link->outputs_by_name, name);
    if (output) {
        add(entries, tag, output->header.sh_addr);
        add(entries, size_tag, output->header.sh_size);
    }
}

static void add_function(const Link *link, Entries *entries, const char *name, int64_t tag) {
    const Symbol *symbol = find_symbol(link, str_from(name));
    if (symbol && symbol->kind == SYMBOL_DEFINED && symbol->section && symbol->section->is_live)
        add(entries, tag, symbol->value);
}

static void add_flags(const Link *link, Entries *entries) {
    const LinkOptions *options = link->options;
    bool is_symbolic = link->is_shared && options->symbolic == SYMBOLIC_ALL &&
                       !options->lists_data &&
                       link->dynamic_list.names.count + link->dynamic_list.globs.count == 0;
    uint64_t flags = (options->bind_now ? DF_BIND_NOW : 0) |
                     (options->dynamic_flags & DF_1_ORIGIN ? DF_ORIGIN : 0) |
                     (is_symbolic ? DF_SYMBOLIC : 0) |
                     (link->has_text_relocations ? DF_TEXTREL : 0) |
                     (link->is_shared && link->has_static_tls ? DF_STATIC_TLS : 0);
    uint64_t more_flags = options->dynamic_flags | (options->bind_now ? DF_1_NOW : 0) |
                          (options->product == PRODUCT_PIE ? DF_1_PIE : 0);
    if (link->has_text_relocations)
        add(entries, DT_TEXTREL, 0);
    if (flags != 0)
        add(entries, DT_FLAGS, flags);
    if (more_flags != 0)
        add(entries, DT_FLAGS_1, more_flags);
}

static void add_plt_tags(const Link *link, Entries *entries) {
    const LinkTarget *target = link->target;
    for (size_t i = 0; i < COUNT_OF(link->plt_form->tags) && link->plt_form->tags[i] != 0; i++)
        add(entries, link->plt_form->tags[i], 0);
    for (uint32_t i = 0; target->eager_mark != 0 && i < link->plt_symbols.count; i++) {
        if (link->plt_symbols.items[i]->marks << MARKS_SHIFT & target->eager_mark) {
            add(entries, target->eager_tag, 0);
            return;
        }
    }
}

static void add_tables(const Link *link, Entries *entries) {
    const Tables *tables = &link->tables;
    add_table(entries, tables->sysv_hash, DT_HASH, DT_NULL);
    add_table(entries, tables->gnu_hash, DT_GNU_HASH, DT_NULL);
    add_table(entries, tables->dynamic_names, DT_STRTAB, DT_STRSZ);
    add_table(entries, tables->dynamic_symbols, DT_SYMTAB, DT_NULL);
    add(entries, DT_SYMENT, sizeof(Elf64_Sym));
    add_table(entries, tables->plt_got, DT_PLTGOT, DT_NULL);
    add_table(entries, tables->plt_relocations, DT_JMPREL, DT_PLTRELSZ);
    if (tables->plt_relocations) {
        add(entries, DT_PLTREL, DT_RELA);
        add_plt_tags(link, entries);
    }
    add_table(entries, tables->dynamic_relocations, DT_RELA, DT_RELASZ);
    if (tables->dynamic_relocations)
        add(entries, DT_RELAENT, sizeof(Elf64_Rela));
    add_table(entries, tables->packed_relocations, DT_RELR, DT_RELRSZ);
    if (tables->packed_relocations)
        add(entries, DT_RELRENT, WORD);
    if (link->relative_count != 0)
        add(entries, DT_RELACOUNT, link->relative_count);
    add_table(entries, tables->symbol_versions, DT_VERSYM, DT_NULL);
    add_table(entries, tables->defined_versions, DT_VERDEF, DT_NULL);
    if (tables->defined_versions)
        add(entries, DT_VERDEFNUM, tables->defined_versions->output->header.sh_info);
    add_table(entries, tables->needed_versions, DT_VERNEED, DT_NULL);
    if (tables->needed_versions)
        add(entries, DT_VERNEEDNUM, tables->needed_versions->output->header.sh_info);
}

// Returns how many entries there are.
static size_t list_entries(const Link *link, ElfDynamicEntry *out) {
    Entries entries = {.out = out};
    for (uint32_t i = 0; i < link->dynamic_strings.count; i++)
        add(&entries, link->dynamic_strings.items[i].d_tag,
            link->dynamic_strings.items[i].d_un.d_val);
    add_function(link, &entries, link->options->init_function, DT_INIT);
    add_function(link, &entries, link->options->fini_function, DT_FINI);
    add_array(link, &entries, STR(".preinit_array"), DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    add_array(link, &entries, STR(".init_array"), DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    add_array(link, &entries, STR(".fini_array"), DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    add_tables(link, &entries);
    if (!link->is_shared && !link->options->read_only_dynamic)
        add(&entries, DT_DEBUG, 0);
    add_flags(link, &entries);
    add(&entries, DT_NULL, 0);
    return entries.count;
}

static uint32_t add_string_entry(Link *link, int64_t tag, Str text) {
    Elf64_Dyn entry = {.d_tag = tag, .d_un.d_val = add_dynamic_name(link, text)};
    PUSH(link->arena, &link->dynamic_strings, entry);
    return (uint32_t)entry.d_un.d_val;
}

// Adds one entry with the distinct ones among `paths`, joined by colons.
static void add_path_list(Link *link, int64_t tag, StringList paths) {
    Buffer list = {.arena = link->arena};
    Map seen = {.arena = link->arena};
    for (uint32_t i = 0; i < paths.count; i++) {
        MapEntry *entry = map_entry(&seen, str_from(paths.items[i]));
        if (!entry->value && *paths.items[i])
            buffer_format(&list, "%s%s", list.length ? ":" : "", paths.items[i]);
        entry->value = &seen;
    }
    if (list.length != 0)
        add_string_entry(link, tag, buffer_contents(&list));
}

static void add_run_path(Link *link) {
    StringList paths = link->options->run_paths;
    const char *inherited = paths.count == 0 ? getenv("LD_RUN_PATH") : NULL;
    if (inherited)
        PUSH(link->arena, &paths, inherited);
    add_path_list(link, link->options->old_run_path_tag ? DT_RPATH : DT_RUNPATH, paths);
}

static void add_auditors_and_filtees(Link *link) {
    const LinkOptions *options = link->options;
    StringList inherited = options->dependency_auditors;
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        if (link->libraries.items[i]->elf.auditors)
            PUSH(link->arena, &inherited, link->libraries.items[i]->elf.auditors);
    }
    add_path_list(link, DT_AUDIT, options->auditors);
    add_path_list(link, DT_DEPAUDIT, inherited);
    for (uint32_t i = 0; i < options->filtees.count; i++)
        add_string_entry(link, DT_FILTER, str_from(options->filtees.items[i]));
    for (uint32_t i = 0; i < options->auxiliary_filtees.count; i++)
        add_string_entry(link, DT_AUXILIARY, str_from(options->auxiliary_filtees.items[i]));
}

static void link_tables(const Tables *tables) {
    const Section *with_symbols[] = {tables->dynamic_relocations, tables->plt_relocations,
                                     tables->gnu_hash, tables->sysv_hash, tables->symbol_versions};
    const Section *with_names[] = {tables->dynamic, tables->dynamic_symbols,
                                   tables->defined_versions, tables->needed_versions};
    for (size_t i = 0; i < COUNT_OF(with_symbols); i++) {
        if (with_symbols[i])
            with_symbols[i]->output->linked = tables->dynamic_symbols;
    }
    for (size_t i = 0; i < COUNT_OF(with_names); i++) {
        if (with_names[i])
            with_names[i]->output->linked = tables->dynamic_names;
    }
}

void make_dynamic_tables(Link *link) {
    const LinkOptions *options = link->options;
    Tables *tables = &link->tables;
    if (!link->is_dynamic)
        return;
    if (link->is_shared && map_get(&link->outputs_by_name, STR(".preinit_array")))
        link_error(link, "a shared library cannot have a .preinit_array section");
    if (!link->is_shared && !options->no_interpreter) {
        const char *path =
            options->interpreter ? options->interpreter : link->target->system->dynamic_linker;
        tables->interpreter =
            make_dynamic_table(link, ".interp", SHT_PROGBITS, 0, path, strlen(path) + 1);
    }
    add_dynamic_name(link, STR(""));
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        Library *library = link->libraries.items[i];
        library->name_offset = add_string_entry(link, DT_NEEDED, str_from(library->name));
    }
    if (options->soname)
        add_string_entry(link, DT_SONAME, str_from(options->soname));
    add_run_path(link);
    add_auditors_and_filtees(link);
    make_dynamic_symbols(link);
    make_version_tables(link);
    tables->dynamic_names = make_dynamic_table(
        link, ".dynstr", SHT_STRTAB, 0, link->dynamic_names.bytes, link->dynamic_names.length);
    tables->dynamic = make_dynamic_table(link, ".dynamic", SHT_DYNAMIC, sizeof(Elf64_Dyn), NULL,
                                         list_entries(link, NULL) * sizeof(Elf64_Dyn));
    link_tables(tables);
}

void write_dynamic_section(Link *link) {
    list_entries(link, (ElfDynamicEntry *)section_image(link, link->tables.dynamic));
}
