// Writing an edited ELF file. Sections in segments stay where they were, the others follow in their
// order, and new tables of symbols and names come last.
#include "base/buffer.h"
#include "inspect/edit_model.h"
#include "obj/elf_header.h"

// A section that only claims to hold zeros may not make a larger file than this.
#define MOST_ZEROS ((uint64_t)1 << 30)

static uint32_t new_index(const Edit *edit, uint32_t old) {
    return edit->sections.items[old].index;
}

// Returns how many sections stay, with the empty first one.
static uint32_t number_sections(Edit *edit) {
    uint32_t count = 1;
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        if (!edit->sections.items[i].is_removed)
            edit->sections.items[i].index = count++;
    }
    return count;
}

static void renumber_dynamic_symbols(Edit *edit, EditSection *table) {
    Elf64_Sym *symbols = edit_own_contents(edit, table);
    for (size_t i = 0; i < table->contents.length / sizeof *symbols; i++) {
        uint32_t old = symbols[i].st_shndx;
        if (old == SHN_UNDEF || old >= MIN(SHN_LORESERVE, edit->file.section_count))
            continue;
        if (!new_index(edit, old) && ELF64_ST_TYPE(symbols[i].st_info) != STT_SECTION)
            fail("%s: section '%s' cannot be removed: it holds a dynamic symbol", edit->file.name,
                 edit->sections.items[old].name);
        symbols[i].st_shndx = (uint16_t)new_index(edit, old);
    }
}

static void renumber_references(Edit *edit, EditSection *section) {
    Elf64_Shdr *header = &section->header;
    header->sh_link = new_index(edit, header->sh_link);
    if (header->sh_flags & SHF_INFO_LINK || is_relocation_table(header))
        header->sh_info = new_index(edit, header->sh_info);
    if (header->sh_type == SHT_DYNSYM)
        renumber_dynamic_symbols(edit, section);
    if (header->sh_type == SHT_GROUP) {
        uint32_t *words = edit_own_contents(edit, section);
        for (size_t i = 1; i < section->contents.length / sizeof *words; i++)
            words[i] = new_index(edit, words[i]);
    }
}

static uint32_t add_name(const Edit *edit, Buffer *names, const char *name) {
    if (names->length > UINT32_MAX)
        fail("%s: the names take more than 4 GB", edit->file.name);
    uint32_t offset = (uint32_t)names->length;
    if (!*name && offset != 0)
        return 0;
    buffer_append(names, name, strlen(name) + 1);
    return offset;
}

static void add_table(Edit *edit, uint32_t *count, const char *name, Elf64_Shdr header,
                      const void *bytes) {
    EditSection *table = edit_add_section(edit, name, 0, (Str){bytes, header.sh_size});
    table->header = header;
    table->header.sh_addralign = MAX(1, MIN(header.sh_entsize, sizeof(uint64_t)));
    table->index = (*count)++;
}

static void add_symbol_table(Edit *edit, uint32_t *count) {
    size_t total = edit->kept_symbol_count;
    Elf64_Sym *records = NEW_ARRAY(edit->arena, Elf64_Sym, total);
    uint32_t *wide = *count >= SHN_LORESERVE ? NEW_ARRAY(edit->arena, uint32_t, total) : NULL;
    Buffer names = {.arena = edit->arena};
    add_name(edit, &names, "");
    for (uint32_t i = 1; i < edit->symbols.count; i++) {
        const EditSymbol *symbol = &edit->symbols.items[i];
        if (!symbol->index)
            continue;
        Elf64_Sym *record = &records[symbol->index];
        *record = symbol->record;
        record->st_name = add_name(edit, &names, symbol->name);
        uint32_t section = new_index(edit, symbol->section);
        if (section)
            record->st_shndx = elf_short_index(section);
        if (wide && section >= SHN_LORESERVE)
            wide[symbol->index] = section;
    }
    uint32_t table = *count;
    add_table(edit, count, ".symtab",
              (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                           .sh_size = total * sizeof *records,
                           .sh_link = table + (wide ? 2 : 1),
                           .sh_info = edit->first_global,
                           .sh_entsize = sizeof *records},
              records);
    if (wide)
        add_table(edit, count, ".symtab_shndx",
                  (Elf64_Shdr){.sh_type = SHT_SYMTAB_SHNDX,
                               .sh_size = total * sizeof *wide,
                               .sh_link = table,
                               .sh_entsize = sizeof *wide},
                  wide);
    add_table(edit, count, ".strtab", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = names.length},
              names.bytes);
}

static void add_section_names(Edit *edit, uint32_t *count) {
    add_table(edit, count, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB}, NULL);
    Buffer names = {.arena = edit->arena};
    for (uint32_t i = 0; i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        if (!section->is_removed)
            section->header.sh_name = add_name(edit, &names, section->name);
    }
    LAST(&edit->sections).contents = buffer_contents(&names);
    LAST(&edit->sections).header.sh_size = names.length;
}

static bool needs_symbol_table(const Edit *edit) {
    for (uint32_t i = 1; edit->symbol_table && i < edit->sections.count; i++) {
        const EditSection *section = &edit->sections.items[i];
        if (!section->is_removed && holds_link_relocations(edit, section))
            return true;
    }
    return edit->kept_symbol_count > 1;
}

// Returns where the sections end.
static uint64_t place_sections(Edit *edit) {
    uint64_t end = sizeof(Elf64_Ehdr);
    if (edit->segments.count)
        end = MAX(end, edit->header.e_phoff + edit->segments.count * sizeof(Elf64_Phdr));
    for (uint32_t i = 0; i < edit->segments.count; i++) {
        const Elf64_Phdr *segment = &edit->segments.items[i];
        end = MAX(end, segment->p_filesz ? segment->p_offset + segment->p_filesz : 0);
    }
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        const EditSection *section = &edit->sections.items[i];
        if (!section->is_removed && section->is_pinned && section->contents.length != 0)
            end = MAX(end, section->header.sh_offset + section->contents.length);
    }
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        EditSection *section = &edit->sections.items[i];
        Elf64_Shdr *header = &section->header;
        if (section->is_removed || section->is_pinned)
            continue;
        uint64_t alignment = is_power_of_two(header->sh_addralign) ? header->sh_addralign : 1;
        header->sh_offset = align_up(end, MIN(alignment, PAGE_BYTES));
        if (header->sh_type == SHT_NOBITS)
            continue;
        if (header->sh_size - section->contents.length > MOST_ZEROS)
            fail("%s: section '%s' would hold more than 1 GB of zeros", edit->file.name,
                 section->name);
        end = header->sh_offset + header->sh_size;
    }
    return end;
}

static void write_headers(const Edit *edit, char *image, uint64_t table_offset, uint32_t count) {
    Elf64_Ehdr header = edit->header;
    elf_set_section_table(&header, (Elf64_Shdr *)(image + table_offset), table_offset, count,
                          count - 1);
    if (edit->segments.count)
        memcpy(image + header.e_phoff, edit->segments.items,
               edit->segments.count * sizeof(Elf64_Phdr));
    memcpy(image, &header, sizeof header);
}

Str edit_write_elf(Edit *edit) {
    uint32_t count = number_sections(edit);
    bool has_symbols = needs_symbol_table(edit);
    if (has_symbols && edit->symbol_table)
        edit->sections.items[edit->symbol_table].index = count;
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        if (!edit->sections.items[i].is_removed)
            renumber_references(edit, &edit->sections.items[i]);
    }
    if (has_symbols)
        add_symbol_table(edit, &count);
    add_section_names(edit, &count);

    uint64_t table_offset = align_up(place_sections(edit), sizeof(uint64_t));
    uint64_t size = table_offset + count * sizeof(Elf64_Shdr);
    char *image = heap_take(edit->arena->heap, size, 64);
    for (uint32_t i = 1; i < edit->sections.count; i++) {
        const EditSection *section = &edit->sections.items[i];
        if (section->is_removed)
            continue;
        ((Elf64_Shdr *)(image + table_offset))[section->index] = section->header;
        if (section->contents.length != 0)
            memcpy(image + section->header.sh_offset, section->contents.text,
                   section->contents.length);
    }
    write_headers(edit, image, table_offset, count);
    return (Str){image, size};
}
