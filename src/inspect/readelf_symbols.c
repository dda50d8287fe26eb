// readelf's tables of symbols, and the relocations that refer to them.
#include "inspect/readelf_part.h"

#include "inspect/section_kind.h"

enum {
    NAME_WIDTH = 21,
    RELOCATED_NAME_WIDTH = 22,
    RESOLVER_WIDTH = 14,
    LARGEST_DECIMAL_SIZE = 99999
};

typedef struct {
    uint32_t type; // SHT_SYMTAB or SHT_DYNSYM
    ElfSymbols symbols;
    ElfVersions versions;
} Table;

static Table read_table(const Display *display, uint32_t type) {
    Table table = {type, elf_symbols(display->file, type), {0}};
    if (type == SHT_DYNSYM)
        table.versions = elf_versions(display->arena, display->file, &table.symbols);
    return table;
}

static const char *symbol_name(const ElfFile *file, const Table *table, uint32_t index) {
    const ElfSymbol *symbol = &table->symbols.items[index];
    if (symbol->st_name == 0 && ELF64_ST_TYPE(symbol->st_info) == STT_SECTION)
        return elf_section_name(file,
                                &file->sections[elf_symbol_section(file, &table->symbols, index)]);
    return elf_string(file, table->symbols.names, symbol->st_name);
}

// Returns "@VERSION" or its like, which the symbol that names a version goes without.
static const char *version_suffix(const Display *display, const Table *table, uint32_t index,
                                  bool shows_index) {
    const ElfVersion *version = elf_version_of(&table->versions, index);
    if (!version ||
        (!version->library && version->name == symbol_name(display->file, table, index)))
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

static void put_place(const Display *display, const Table *table, uint32_t index) {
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

static void put_symbol(const Display *display, const Table *table, uint32_t index) {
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
    const char *suffix = version_suffix(display, table, index, true);
    display_name(display, symbol_name(display->file, table, index),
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
        Table table = read_table(display, section->sh_type);
        buffer_format(display->out,
                      "\nSymbol table '%s' contains %u %s:\n   Num:    Value          Size Type    "
                      "Bind   Vis      Ndx Name\n",
                      display_section_name(display, section), table.symbols.count,
                      entries_word(table.symbols.count));
        for (uint32_t j = 0; j < table.symbols.count; j++)
            put_symbol(display, &table, j);
    }
}

static void put_relocated_symbol(const Display *display, const Table *table, uint32_t index) {
    if (index >= table->symbols.count)
        elf_fail_damaged(display->file, "a relocation names a symbol that it lacks");
    const ElfSymbol *symbol = &table->symbols.items[index];
    const char *name = symbol_name(display->file, table, index);
    const char *suffix = version_suffix(display, table, index, false);
    Buffer *out = display->out;
    buffer_byte(out, ' ');
    // The value of an indirect function is what a call returns.
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) {
        size_t length = display_name(display, name, RESOLVER_WIDTH);
        buffer_format(out, "%s()", suffix);
        buffer_fill(out, ' ', RESOLVER_WIDTH - MIN(length, RESOLVER_WIDTH));
    } else {
        put_hex(out, symbol->st_value, 16);
    }
    buffer_byte(out, ' ');
    display_name(display, *name ? name : "<null>", RELOCATED_NAME_WIDTH);
    buffer_text(out, suffix);
}

static void put_relocation(const Display *display, const Table *table,
                           const ElfRelocation *relocation, bool has_addend) {
    enum { WIDE_TYPE = 22, NARROW_TYPE = 17, ADDEND_INDENT = 20 };
    Buffer *out = display->out;
    put_hex(out, relocation->r_offset, display->is_wide ? 16 : 12);
    buffer_text(out, "  ");
    put_hex(out, relocation->r_info, display->is_wide ? 16 : 12);
    buffer_byte(out, ' ');
    uint32_t type = ELF64_R_TYPE(relocation->r_info), symbol = ELF64_R_SYM(relocation->r_info);
    const char *name = display->processor->link->relocation_name(type);
    size_t narrow_end = out->length + NARROW_TYPE;
    if (name)
        put_padded(out, name, WIDE_TYPE);
    else
        buffer_format(out, "unrecognized: %-7x", type);
    if (name && !display->is_wide)
        out->length = narrow_end;
    if (symbol != 0)
        put_relocated_symbol(display, table, symbol);
    if (has_addend) {
        bool is_negative = relocation->r_addend < 0;
        buffer_fill(out, ' ', symbol ? 0 : ADDEND_INDENT);
        buffer_text(out, is_negative ? (symbol ? " - " : "-") : (symbol ? " + " : ""));
        put_hex(out, is_negative ? -(uint64_t)relocation->r_addend : (uint64_t)relocation->r_addend,
                0);
    }
    buffer_byte(out, '\n');
    inspection_drain(display->inspection);
}

// An even word is an address. An odd one is a bitmap of the 63 words that come next.
static void put_packed_relocations(const Display *display, const ElfLong *words, uint32_t count) {
    uint64_t total = 0, next = 0;
    for (uint32_t i = 0; i < count; i++)
        total += words[i] & 1 ? (unsigned)__builtin_popcountll(words[i]) - 1 : 1;
    buffer_format(display->out, "  %" PRIu64 " offset%s\n", total, total == 1 ? "" : "s");
    for (uint32_t i = 0; i < count; i++) {
        bool is_bitmap = words[i] & 1;
        uint64_t start = is_bitmap ? next : words[i];
        for (uint64_t bits = is_bitmap ? words[i] >> 1 : 1; bits != 0; bits &= bits - 1) {
            put_hex(display->out, start + sizeof *words * (unsigned)__builtin_ctzll(bits), 16);
            buffer_byte(display->out, '\n');
        }
        next = start + sizeof *words * (is_bitmap ? 63 : 1);
        inspection_drain(display->inspection);
    }
}

// `table` is the one last used, since nearly all sections share it.
static void put_relocation_section(const Display *display, const ElfSection *section,
                                   Table *table) {
    bool has_addends = section->sh_type == SHT_RELA, is_packed = section->sh_type == SHT_RELR;
    size_t size = has_addends ? sizeof(Elf64_Rela)
                  : is_packed ? sizeof(ElfLong)
                              : sizeof(Elf64_Rel);
    uint32_t count;
    const char *records = elf_records(display->file, section, size, &count);
    buffer_format(
        display->out, "\nRelocation section '%s' at offset %#" PRIx64 " contains %u %s:\n",
        display_section_name(display, section), section->sh_offset, count, entries_word(count));
    if (is_packed) {
        put_packed_relocations(display, (const ElfLong *)records, count);
        return;
    }
    uint32_t type = elf_section(display->file, section->sh_link)->sh_type;
    if (type != table->type && (type == SHT_SYMTAB || type == SHT_DYNSYM))
        *table = read_table(display, type);
    buffer_text(display->out,
                display->is_wide
                    ? "    Offset             Info             Type               Symbol's Value  "
                      "Symbol's Name"
                    : "  Offset          Info           Type           Sym. Value    Sym. Name");
    buffer_text(display->out, has_addends ? " + Addend\n" : "\n");
    for (uint32_t i = 0; i < count; i++)
        put_relocation(display, table, (const ElfRelocation *)(records + i * size), has_addends);
}

void display_relocations(const Display *display) {
    const ElfFile *file = display->file;
    Table table = {0};
    bool has_any = false;
    for (uint32_t i = 1; i < file->section_count; i++) {
        uint32_t type = file->sections[i].sh_type;
        if ((type == SHT_RELA || type == SHT_REL || type == SHT_RELR) &&
            file->sections[i].sh_size != 0) {
            put_relocation_section(display, &file->sections[i], &table);
            has_any = true;
        }
    }
    if (has_any)
        return;
    ElfDynamic dynamic = elf_dynamic(file);
    if (elf_dynamic_value(&dynamic, DT_RELASZ) || elf_dynamic_value(&dynamic, DT_PLTRELSZ))
        buffer_text(display->out,
                    "\nThere are no static relocations in this file.\n"
                    "To see the dynamic relocations add --use-dynamic to the command line.\n");
    else
        buffer_text(display->out, "\nThere are no relocations in this file.\n");
}
