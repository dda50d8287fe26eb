// Copy relocations. Code that holds the address of a library's variable needs that address at link
// time, so the variable moves into the program, and the library is made to use it there under every
// name that it has for it.
#include "link/passes.h"

static Str address_key(const void *address) {
    return (Str){address, sizeof(uint64_t)};
}

// Whether the library keeps this section read-only, at least after its relocation.
static bool is_constant(const ElfFile *file, const ElfSection *section) {
    return !(section->sh_flags & SHF_WRITE) ||
           str_starts_with(str_from(elf_section_name(file, section)), STR(".data.rel.ro"));
}

static void check_variable(Link *link, Symbol *symbol) {
    const ElfLibrary *library = &symbol->library->elf;
    const ElfFile *file = &library->file;
    uint32_t index = library_definition(symbol->library, symbol);
    if (ELF64_ST_VISIBILITY(library->symbols.items[index].st_other) == STV_PROTECTED)
        link_error(link,
                   "%s: its protected variable '%s' cannot be copied into the program; compile "
                   "the code that uses it with -fPIC",
                   file->name, symbol->name);
    if (symbol->size == 0)
        link_warning(link, "%s: the variable '%s' has no size, so nothing of it is copied",
                     file->name, symbol->name);
}

static void make_copy(Link *link, Symbol *symbol) {
    const ElfFile *file = &symbol->library->elf.file;
    uint32_t index = library_definition(symbol->library, symbol);
    uint64_t alignment = library_alignment(symbol->library, index);
    check_extent(file, symbol->size, alignment);
    bool is_relro = is_constant(file, library_section(symbol->library, index));
    symbol->section =
        make_section(link, is_relro ? ".data.rel.ro" : ".bss", is_relro ? SHT_PROGBITS : SHT_NOBITS,
                     SHF_ALLOC | SHF_WRITE, alignment, symbol->size);
    add_dynamic_relocation(
        link->arena, &link->dynamic,
        (DynamicRelocation){.section = symbol->section, .symbol = symbol, .kind = DYNAMIC_COPY});
}

// `copies` leads from each address in the library to the largest variable there, which is the one
// to be copied.
static void add_name(Link *link, Symbol *symbol, Map *copies, SymbolList *names) {
    MapEntry *entry = map_entry(copies, address_key(&symbol->value));
    const Symbol *largest = entry->value;
    if (!largest || symbol->size > largest->size)
        entry->value = symbol;
    PUSH(link->arena, names, symbol);
}

static void add_aliases(Link *link, Library *library, Map *copies, SymbolList *names) {
    const ElfLibrary *elf = &library->elf;
    uint64_t filter = 0;
    for (uint32_t i = 0; i < copies->capacity; i++) {
        if (copies->entries[i].key)
            filter |= (uint64_t)1 << *(const uint64_t *)copies->entries[i].key / WORD % 64;
    }
    for (uint32_t i = elf->symbols.first_global; i < elf->symbols.count; i++) {
        const ElfSymbol *record = &elf->symbols.items[i];
        if (ELF64_ST_TYPE(record->st_info) != STT_OBJECT ||
            !(filter >> record->st_value / WORD % 64 & 1))
            continue;
        if (!map_get(copies, address_key(&record->st_value)) || record->st_shndx == SHN_UNDEF ||
            elf_symbol_version(elf, i) & ELF_VERSION_HIDDEN)
            continue;
        Symbol *alias =
            intern_symbol(link, elf_string(&elf->file, elf->symbols.names, record->st_name));
        if (alias->kind == SYMBOL_UNDEFINED && alias->visibility == STV_DEFAULT)
            bind_to_library(alias, library, i);
        if (alias->kind == SYMBOL_SHARED && alias->library == library) {
            add_name(link, alias, copies, names);
            alias->is_preemptible = true;
            alias->needs |= NEEDS_ADDRESS;
        }
    }
}

void make_copies(Link *link, SymbolList variables) {
    for (uint32_t i = 0; i < link->libraries.count; i++) {
        Library *library = link->libraries.items[i];
        Map copies = {.arena = link->arena};
        SymbolList names = {0};
        for (uint32_t j = 0; j < variables.count; j++) {
            if (variables.items[j]->library == library) {
                check_variable(link, variables.items[j]);
                add_name(link, variables.items[j], &copies, &names);
            }
        }
        if (names.count != 0)
            add_aliases(link, library, &copies, &names);
        for (uint32_t j = 0; j < names.count; j++) {
            Symbol *largest = map_get(&copies, address_key(&names.items[j]->value));
            if (!largest->section)
                make_copy(link, largest);
            names.items[j]->section = largest->section;
        }
    }
}
