// readelf's tables of symbols.
#include "inspect/readelf_part.h"

#include "inspect/section_kind.h"

enum {
    NAME_WIDTH = 21,

    LARGEST_DECIMAL_SIZE = 99999
};

VersionedSymbols display_read_symbols(const Display *display, uint32_t type) {
    VersionedSymbols table = {type, elf_symbols(display->file, type), {0}};
    if (type == SHT_DYNSYM)
        table.versions = elf_versions(display->arena, display->file, &table.symbols);
    return table;
}

const char *display_version_suffix(const Display *display, const VersionedSymbols *table,
                                   uint32_t index, bool shows_index) {
    const ElfVersion *version = elf_version_of(&table->versions, index);
    if (!version || (!version->library &&
                     version->name == elf_symbol_name(display->file, &table->symbols, index)))
        return "";
    if (version->library && shows_index)
        return arena_format(display->arena, "@%s (%u)", version->name, version->index);
    return arena_format(display->arena, "%s%s", elf_version_joint(&table->versions, index),
                        version->name);
}

static void put_kind(const Display *display, const ElfSymbol *symbol) {
    static const char *const bindings[] = {"LOCAL", "GLOBAL", "WEAK"};
    static const char *const visibilities[] = {"DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"};
    Buffer *out = display->out;
    unsigned type = ELF64_ST_TYPE(symbol->st_info), binding = ELF64_ST_BIND(symbol->st_info);
    bool is_gnu = display->file->header->e_ident[EI_OSABI] == ELFOSABI_GNU;
    put_padded(
        out, type == STT_GNU_IFUNC && is_gnu ? "IFUNC" : symbol_type_name(display->arena, type), 7);
    buffer_byte(out, ' ');
    if (binding < COUNT_OF(bindings))
        put_padded(out, bindings[binding], 6);
    else if (binding == STB_GNU_UNIQUE && is_gnu)
        buffer_text(out, "UNIQUE");
    else
        buffer_format(out, "<%s>: %u",
                      binding >= STB_LOPROC ? "processor specific"
                      : binding >= STB_LOOS ? "OS specific"
                                            : "unknown",
                      binding);
    buffer_byte(out, ' ');
    unsigned visibility = ELF64_ST_VISIBILITY(symbol->st_other);
    put_padded(out, visibilities[visibility], 7);
    const char *mark =
        name_of_value(display->processor->symbol_marks, symbol->st_other ^ visibility);
    if (mark)
        buffer_format(out, " [%s] ", mark);
    else if (symbol->st_other != visibility)
        buffer_format(out, " [<other>: %x] ", symbol->st_other ^ visibility);
}

static void put_place(const Display *display, const VersionedSymbols *table, uint32_t index) {
    const ElfSymbol *symbol = &table->symbols.items[index];
    uint32_t place = elf_symbol_section(display->file, &table->symbols, index);
    if (place != 0)
        put_number(display->out, place, 10, 4, ' ');
    else if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
        buffer_text(display->out, symbol->st_shndx == SHN_ABS ? " ABS" : " UND");
    else if (symbol_is_common(display->file, symbol))
        buffer_text(display->out, symbol->st_shndx == SHN_COMMON ? " COM" : "LARGE_COM");
    else
        buffer_format(display->out, "%s[0x%04x]",
                      symbol->st_shndx <= SHN_HIPROC ? "PRC"
                      : symbol->st_shndx <= SHN_HIOS ? "OS "
                                                     : "RSV",
                      symbol->st_shndx);
}

static void put_symbol(const Display *display, const VersionedSymbols *table, uint32_t index) {
    const ElfSymbol *symbol = &table->symbols.items[index];
    Buffer *out = display->out;
    put_number(out, index, 10, 6, ' ');
    buffer_text(out, ": ");
    put_hex(out, symbol->st_value, 16);
    bool is_large = symbol->st_size > LARGEST_DECIMAL_SIZE;
    buffer_text(out, is_large ? " 0x" : " ");
    put_number(out, symbol->st_size, is_large ? 16 : 10, 5, ' ');
    buffer_byte(out, ' ');
    put_kind(display, symbol);
    buffer_byte(out, ' ');
    put_place(display, table, index);
    buffer_byte(out, ' ');
    const char *suffix = display_version_suffix(display, table, index, true);
    display_name(display, elf_symbol_name(display->file, &table->symbols, index),
                 NAME_WIDTH - (display->is_wide ? 0 : (int)strlen(suffix)));
    buffer_text(out, suffix);
    buffer_byte(out, '\n');
    inspection_drain(display->inspection);
}

void display_symbols(const Display *display) {
    const ElfFile *file = display->file;
    bool shows_all = display->options->flags & READELF_SYMBOLS;
    if (file->section_count == 0 && shows_all)
        buffer_text(display->out,
                    "\nDynamic symbol information is not available for displaying symbols.\n");
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type != SHT_DYNSYM && !(section->sh_type == SHT_SYMTAB && shows_all))
            continue;
        if (section != elf_find_section(file, section->sh_type))
            elf_fail_damaged(file, "it has two symbol tables of one kind");
        VersionedSymbols table = display_read_symbols(display, section->sh_type);
        buffer_format(display->out,
                      "\nSymbol table '%s' contains %u %s:\n   Num:    Value          Size Type    "
                      "Bind   Vis      Ndx Name\n",
                      display_section_name(display, section), table.symbols.count,
                      entries_word(table.symbols.count));
        for (uint32_t j = 0; j < table.symbols.count; j++)
            put_symbol(display, &table, j);
    }
}
