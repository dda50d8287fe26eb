// What objdump shows of symbols and relocations.
#include "inspect/objdump_file.h"

static const char *home_of(const Dump *dump, const ListedSymbol *symbol) {
    return symbol->section ? elf_section_name(dump->file, &dump->file->sections[symbol->section])
           : symbol->raw_section == SHN_UNDEF  ? "*UND*"
           : symbol->raw_section == SHN_ABS    ? "*ABS*"
           : symbol->raw_section == SHN_COMMON ? "*COM*"
                                               : "LARGE_COMMON";
}

static void put_symbol_flags(Buffer *out, const ListedSymbol *symbol, bool is_dynamic) {
    static const char kinds[] = {
        [STT_FUNC] = 'F', [STT_FILE] = 'f', [STT_OBJECT] = 'O', [STT_COMMON] = 'O', [15] = 0};
    bool is_defined = symbol->section || symbol->raw_section == SHN_ABS;
    const char flags[] = {' ',
                          symbol->binding == STB_LOCAL                  ? 'l'
                          : symbol->binding == STB_GNU_UNIQUE           ? 'u'
                          : symbol->binding == STB_GLOBAL && is_defined ? 'g'
                                                                        : ' ',
                          symbol->binding == STB_WEAK ? 'w' : ' ',
                          ' ',
                          ' ',
                          symbol->type == STT_GNU_IFUNC ? 'i' : ' ',
                          symbol->type == STT_SECTION || symbol->type == STT_FILE ? 'd'
                          : is_dynamic                                            ? 'D'
                                                                                  : ' ',
                          kinds[symbol->type] ? kinds[symbol->type] : ' ',
                          ' '};
    buffer_append(out, flags, sizeof flags);
}

static void put_symbol(const Dump *dump, const ListedSymbol *symbol, bool is_dynamic) {
    static const char *const visibilities[] = {" ", " .internal ", " .hidden ", " .protected "};
    Buffer *out = dump->out;
    // A common symbol has its size first, and then its alignment.
    bool is_common =
        !symbol->section && symbol->raw_section != SHN_UNDEF && symbol->raw_section != SHN_ABS;
    put_hex(out, is_common ? symbol->size : symbol->value, 16);
    put_symbol_flags(out, symbol, is_dynamic);
    buffer_text(out, home_of(dump, symbol));
    buffer_byte(out, '\t');
    put_hex(out, is_common ? symbol->value : symbol->size, 16);
    if (symbol->version && symbol->is_hidden_version) {
        put_padded(out, arena_format(dump->arena, " (%s)", symbol->version), 13);
    } else if (symbol->version) {
        buffer_text(out, "  ");
        put_padded(out, symbol->version, 11);
    }
    if (symbol->other < COUNT_OF(visibilities))
        buffer_text(out, visibilities[symbol->other]);
    else
        buffer_format(out, " 0x%02x ", symbol->other);
    buffer_text(out, dump_name(dump, symbol->name));
    buffer_byte(out, '\n');
}

void dump_symbols(const Dump *dump, bool is_dynamic) {
    const SymbolList *list = is_dynamic ? &dump->dynamic_symbols : &dump->symbols;
    buffer_text(dump->out, is_dynamic ? "DYNAMIC SYMBOL TABLE:\n" : "SYMBOL TABLE:\n");
    buffer_text(dump->out, list->count > 1 ? "" : "no symbols\n");
    for (uint32_t i = 1; i < list->count; i++) {
        const ListedSymbol *symbol = &list->items[i];
        if (symbol->marker && !dump_wants(dump, DUMP_MARKERS))
            continue;
        if (dump->options->sections.count == 0 ||
            dump_selects(dump, &dump->file->sections[symbol->section]))
            put_symbol(dump, symbol, is_dynamic);
        inspection_drain(dump->inspection);
    }
    buffer_text(dump->out, "\n\n");
}

static void add_relocations(const Dump *dump, const ElfSection *table, const SymbolList *symbols,
                            uint64_t base, RelocationList *list) {
    uint32_t count;
    const ElfRelocation *relocation = elf_records(dump->file, table, sizeof *relocation, &count);
    RESERVE(dump->arena, list, count);
    for (; count--; relocation++) {
        uint32_t symbol = ELF64_R_SYM(relocation->r_info);
        if (symbol && symbol >= symbols->count)
            elf_fail_damaged(dump->file, "a relocation's symbol is out of range");
        PUSH(dump->arena, list,
             (ListedRelocation){relocation->r_offset - base, relocation->r_addend,
                                symbol ? &symbols->items[symbol] : NULL,
                                ELF64_R_TYPE(relocation->r_info), list->count});
    }
}

RelocationList dump_read_relocations(const Dump *dump, uint32_t section) {
    RelocationList list = {0};
    uint64_t base =
        dump->file->header->e_type == ET_REL ? 0 : dump->file->sections[section].sh_addr;
    if (dump->relocation_tables[section])
        add_relocations(dump, dump->relocation_tables[section], &dump->symbols, base, &list);
    return list;
}

RelocationList dump_read_dynamic_relocations(const Dump *dump) {
    RelocationList list = {0};
    for (uint32_t i = 1; i < dump->file->section_count; i++) {
        const ElfSection *table = &dump->file->sections[i];
        if (table->sh_type == SHT_RELA &&
            elf_section(dump->file, table->sh_link)->sh_type == SHT_DYNSYM)
            add_relocations(dump, table, &dump->dynamic_symbols, 0, &list);
    }
    return list;
}

void dump_symbol_name(const Dump *dump, const ListedSymbol *symbol) {
    buffer_text(dump->out, symbol ? dump_name(dump, symbol->name) : "*ABS*");
    if (symbol && symbol->version && *symbol->version && symbol->type != STT_SECTION) {
        buffer_text(dump->out,
                    symbol->is_hidden_version || symbol->raw_section == SHN_UNDEF ? "@" : "@@");
        buffer_text(dump->out, symbol->version);
    }
}

void dump_distance(Buffer *out, uint64_t from, uint64_t to, unsigned width) {
    if (from != to) {
        buffer_append(out, to < from ? "-0x" : "+0x", 3);
        put_hex(out, to < from ? from - to : to - from, width);
    }
}

void dump_relocation_value(const Dump *dump, const ListedRelocation *relocation, unsigned width) {
    uint64_t middle = UINT64_C(1) << 63; // from which every signed distance can be gone
    dump_symbol_name(dump, relocation->symbol);
    dump_distance(dump->out, middle, middle + (uint64_t)relocation->addend, width);
}

const char *dump_relocation_type(const Dump *dump, uint32_t type) {
    const char *name = dump->processor->link->relocation_name(type);
    return name ? name : "UNKNOWN";
}

static void put_relocations(const Dump *dump, RelocationList list) {
    Buffer *out = dump->out;
    buffer_text(out, list.count ? "\nOFFSET           TYPE              VALUE\n" : " (none)\n\n");
    for (uint32_t i = 0; i < list.count; i++) {
        const ListedRelocation *relocation = &list.items[i];
        if (relocation->address < dump->options->start || relocation->address > dump->options->stop)
            continue;
        put_hex(out, relocation->address, 16);
        buffer_byte(out, ' ');
        put_padded(out, dump_relocation_type(dump, relocation->type), 16);
        buffer_text(out, "  ");
        dump_relocation_value(dump, relocation, 16);
        buffer_byte(out, '\n');
        inspection_drain(dump->inspection);
    }
    buffer_text(out, list.count ? "\n\n" : "");
}

void dump_relocations(const Dump *dump) {
    for (uint32_t i = 1; i < dump->file->section_count; i++) {
        const ElfSection *section = &dump->file->sections[i];
        if (dump_selects(dump, section) && dump->relocation_tables[i]) {
            buffer_format(dump->out,
                          "RELOCATION RECORDS FOR [%s]:", elf_section_name(dump->file, section));
            put_relocations(dump, dump_read_relocations(dump, i));
        }
    }
}

void dump_dynamic_relocations(const Dump *dump) {
    buffer_text(dump->out, "DYNAMIC RELOCATION RECORDS");
    put_relocations(dump, dump_read_dynamic_relocations(dump));
}
