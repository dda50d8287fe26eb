// readelf's tables of relocations, plain and packed.
#include "inspect/readelf_part.h"

enum { RELOCATED_NAME_WIDTH = 22, RESOLVER_WIDTH = 14 };

static void put_relocated_symbol(const Display *display, const VersionedSymbols *table,
                                 uint32_t index) {
    if (index >= table->symbols.count)
        elf_fail_damaged(display->file, "a relocation names a symbol that it lacks");
    const ElfSymbol *symbol = &table->symbols.items[index];
    const char *name = elf_symbol_name(display->file, &table->symbols, index);
    const char *suffix = display_version_suffix(display, table, index, false);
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

static void put_relocation(const Display *display, const VersionedSymbols *table,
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
                                   VersionedSymbols *table) {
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
        *table = display_read_symbols(display, type);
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
    VersionedSymbols table = {0};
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
