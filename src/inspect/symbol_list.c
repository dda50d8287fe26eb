// Reading a table of symbols into a list.
#include "inspect/symbol_list.h"

#include "inspect/debug_file.h"

static void add_version(ListedSymbol *symbol, const ElfVersions *versions, uint32_t index) {
    const ElfVersion *version = elf_version_of(versions, index);
    bool is_base = (versions->of_symbols[index] & ~ELF_VERSION_HIDDEN) == VER_NDX_GLOBAL;
    symbol->version = version ? version->name : is_base ? "Base" : "";
    symbol->is_hidden_version = version && strcmp(elf_version_joint(versions, index), "@") == 0;
}

static ListedSymbol list_symbol(const ElfFile *file, const ElfSymbols *table, uint32_t index) {
    const ElfSymbol *raw = &table->items[index];
    return (ListedSymbol){.name = elf_symbol_name(file, table, index),
                          .value = raw->st_value,
                          .size = raw->st_size,
                          .section = elf_symbol_section(file, table, index),
                          .raw_section = raw->st_shndx,
                          .type = ELF64_ST_TYPE(raw->st_info),
                          .binding = ELF64_ST_BIND(raw->st_info),
                          .other = raw->st_other};
}

SymbolList symbol_list_read(Arena *arena, const ElfFile *file, uint32_t type) {
    ElfSymbols table = elf_symbols(file, type);
    ElfVersions versions =
        type == SHT_DYNSYM ? elf_versions(arena, file, &table) : (ElfVersions){0};
    bool has_versions = elf_find_section(file, SHT_GNU_versym);
    const char *source = NULL;
    bool has_one_source = true; // from which even the global symbols come
    const LinkTarget *target = processor_of(file)->link;
    SymbolList list = {0};
    RESERVE(arena, &list, table.count);
    for (uint32_t i = 0; i < table.count; i++) {
        ListedSymbol symbol = list_symbol(file, &table, i);
        symbol.marker = (uint8_t)marker_named(target, symbol.name);
        if (symbol.type == STT_FILE) {
            source = symbol.name;
            has_one_source &= i == 1;
        }
        symbol.source = symbol.binding == STB_LOCAL || has_one_source ? source : NULL;
        symbol.version = has_versions ? "" : NULL;
        if (versions.of_symbols)
            add_version(&symbol, &versions, i);
        list.items[list.count++] = symbol;
    }
    return list;
}

SymbolList symbol_list_read_full(Arena *arena, const ElfFile *file) {
    ElfFile debug;
    if (elf_find_section(file, SHT_SYMTAB) || !debug_file_find(arena, file, &debug))
        return symbol_list_read(arena, file, SHT_SYMTAB);
    uint32_t *own_index = NEW_ARRAY(arena, uint32_t, debug.section_count);
    for (uint32_t i = 1; i < debug.section_count; i++) {
        const ElfSection *own =
            elf_find_named_section(file, elf_section_name(&debug, &debug.sections[i]));
        own_index[i] = own ? (uint32_t)(own - file->sections) : 0;
    }
    SymbolList list = symbol_list_read(arena, &debug, SHT_SYMTAB);
    for (uint32_t i = 0; i < list.count; i++)
        list.items[i].section = own_index[list.items[i].section];
    return list;
}

uint32_t section_around(const ElfFile *file, uint64_t address) {
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        bool takes_no_room = section->sh_type == SHT_NOBITS && (section->sh_flags & SHF_TLS);
        if ((section->sh_flags & SHF_ALLOC) && !takes_no_room &&
            address - section->sh_addr < section->sh_size)
            return i;
    }
    return 0;
}
