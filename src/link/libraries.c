// Shared libraries. Their definitions never enter the symbol table wholesale: each undefined symbol
// is looked up in the libraries' own hash tables.
#include "link/passes.h"

uint32_t library_definition(const Library *library, Symbol *symbol) {
    const char *version = symbol->has_version ? symbol_version_name(symbol) : NULL;
    return elf_find_export(&library->elf, symbol_bare_name(symbol), symbol_gnu_hash(symbol),
                           version);
}

const ElfSection *library_section(const Library *library, uint32_t index) {
    const ElfFile *file = &library->elf.file;
    return elf_section(file, elf_symbol_section(file, &library->elf.symbols, index));
}

uint64_t library_alignment(const Library *library, uint32_t index) {
    uint64_t bits = MAX(library_section(library, index)->sh_addralign, 1) |
                    library->elf.symbols.items[index].st_value;
    return bits & -bits;
}

void bind_to_library(Symbol *symbol, Library *library, uint32_t index) {
    const ElfSymbol *record = &library->elf.symbols.items[index];
    uint8_t type = ELF64_ST_TYPE(record->st_info);
    symbol->kind = SYMBOL_SHARED;
    symbol->library = library;
    symbol->marks |= record->st_other >> MARKS_SHIFT;
    symbol->value = record->st_value;
    symbol->size = record->st_size;
    symbol->type = type == STT_GNU_IFUNC ? STT_FUNC : type;
    symbol->binding = ELF64_ST_BIND(record->st_info);
    symbol->version = elf_symbol_version(&library->elf, index) & ~ELF_VERSION_HIDDEN;
}

static bool try_library(Library *library, Symbol *symbol) {
    uint32_t index = symbol->visibility == STV_DEFAULT ? library_definition(library, symbol) : 0;
    if (index != 0)
        bind_to_library(symbol, library, index);
    return index != 0;
}

bool find_in_libraries(Link *link, Symbol *symbol) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        if (try_library(link->libraries.items[i], symbol))
            return true;
    }
    return false;
}

// Whether a library that the output needs already brings in the one called `name`.
static bool is_implied(const Link *link, const char *name) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        const StringList *needed = &link->libraries.items[i]->elf.needed;
        for (uint32_t j = 0; j < needed->count; j++) {
            if (strcmp(needed->items[j], name) == 0)
                return true;
        }
    }
    return false;
}

// The test of --as-needed: it defines something that, as things stand, is missing or only common.
static bool fills_a_need(const Link *link, const Library *library) {
    for (uint32_t i = 0; link->has_commons && i < link->wanted.count; i++) {
        Symbol *symbol = link->wanted.items[i];
        uint32_t index = symbol->kind == SYMBOL_COMMON ? library_definition(library, symbol) : 0;
        if (index != 0 && ELF64_ST_TYPE(library->elf.symbols.items[index].st_info) == symbol->type)
            return true;
    }
    bool serves_libraries = !is_implied(link, library->name);
    for (uint32_t i = 0; i < link->unresolved.count; i++) {
        Symbol *symbol = link->unresolved.items[i];
        if (symbol->kind == SYMBOL_UNDEFINED && symbol->visibility == STV_DEFAULT &&
            (symbol->is_required || (symbol->is_wanted && serves_libraries)) &&
            library_definition(library, symbol))
            return true;
    }
    return false;
}

// Returns the name of the library's symbol `index` if it is undefined, and otherwise NULL.
static const char *import_name(const ElfLibrary *library, uint32_t index) {
    const ElfSymbol *record = &library->symbols.items[index];
    if (record->st_shndx != SHN_UNDEF)
        return NULL;
    return elf_string(&library->file, library->symbols.names, record->st_name);
}

static bool is_weak(const ElfLibrary *library, uint32_t index) {
    return ELF64_ST_BIND(library->symbols.items[index].st_info) == STB_WEAK;
}

// A reference with a version is to a library that this one names, and asks nothing of the link.
static void want_imports(Link *link, const ElfLibrary *library) {
    for (uint32_t i = library->symbols.first_global; i < library->import_end; i++) {
        const char *name = import_name(library, i);
        if (name && !is_weak(library, i) && elf_symbol_version(library, i) <= VER_NDX_GLOBAL)
            want_symbol(link, intern_symbol(link, name));
    }
}

static void forget_resolved(Link *link) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < link->unresolved.count; i++) {
        if (link->unresolved.items[i]->kind == SYMBOL_UNDEFINED)
            link->unresolved.items[kept++] = link->unresolved.items[i];
    }
    link->unresolved.count = kept;
}

void add_library(Link *link, Library *library, bool as_needed) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        if (strcmp(link->libraries.items[i]->name, library->name) == 0)
            return;
    }
    forget_resolved(link);
    if (as_needed && !fills_a_need(link, library))
        return;
    library->is_needed = true;
    PUSH(link->arena, &link->libraries, library);
    for (uint32_t i = 0; i < link->unresolved.count; i++)
        try_library(library, link->unresolved.items[i]);
    want_imports(link, &library->elf);
}

// Marks a symbol for export if the output defines it, and returns whether others can see it.
static bool offer(Symbol *symbol) {
    if (!symbol || symbol->kind != SYMBOL_DEFINED)
        return false;
    symbol->is_exported = true;
    return symbol->visibility == STV_DEFAULT || symbol->visibility == STV_PROTECTED;
}

static bool is_defined_at_run_time(const Link *link, Str name) {
    uint32_t hash = elf_gnu_hash(name);
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        if (elf_find_export(&link->dependencies.items[i]->elf, name, hash, ""))
            return true;
    }
    return false;
}

static void serve_imports(Link *link, const Library *library, bool must_resolve) {
    const ElfLibrary *elf = &library->elf;
    for (uint32_t i = elf->symbols.first_global; i < elf->import_end; i++) {
        const char *name = import_name(elf, i);
        if (name && !offer(find_symbol(link, str_from(name))) && must_resolve && !is_weak(elf, i) &&
            !is_defined_at_run_time(link, str_from(name)))
            report_library_reference(link, library, intern_symbol(link, name));
    }
}

// A program's definition takes the place of a library's, as with malloc. The names that they share
// are found by going through the smaller of the two tables.
static void export_overrides(Link *link, const Library *library) {
    const ElfLibrary *elf = &library->elf;
    if (elf->symbols.count < link->symbols.count) {
        for (uint32_t i = elf->symbols.first_global; i < elf->symbols.count; i++) {
            uint32_t name = elf->symbols.items[i].st_name;
            offer(find_symbol(link, str_from(elf_string(&elf->file, elf->symbols.names, name))));
        }
        return;
    }
    FOR_EACH_GLOBAL (symbol, link) {
        if (symbol->kind == SYMBOL_DEFINED && !symbol->has_version &&
            elf_find_export(elf, symbol_key(symbol), symbol_gnu_hash(symbol), ""))
            offer(symbol);
    }
}

void serve_libraries(Link *link) {
    Choice allowed = link->options->allow_library_undefined;
    bool must_resolve = allowed == CHOICE_DEFAULT ? !link->is_shared : allowed == CHOICE_NO;
    if (link->is_shared && !must_resolve)
        return;
    load_dependencies(link);
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        serve_imports(link, link->dependencies.items[i], must_resolve);
        export_overrides(link, link->dependencies.items[i]);
    }
}
