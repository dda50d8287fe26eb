// Reading the header, sections and symbols of an ELF file. Each table is checked when it is asked
// for, so that opening a file touches little of it.
#include "obj/elf_read.h"

#include "base/fail.h"

void elf_fail_damaged(const ElfFile *file, const char *what) {
    fail("%s: damaged ELF file: %s", file->name, what);
}

bool elf_has_magic(Str image) {
    return str_starts_with(image, STR(ELFMAG));
}

bool elf_is_readable(Str image) {
    return image.length >= sizeof(ElfHeader) && elf_has_magic(image) &&
           image.text[EI_CLASS] == ELFCLASS64 && image.text[EI_DATA] == ELFDATA2LSB;
}

ElfFile elf_open(const char *name, Str image) {
    ElfFile file = {.name = name, .image = image, .header = (const ElfHeader *)image.text};
    if (!elf_has_magic(image))
        fail("%s: file format not recognized", name);
    if (image.length < sizeof(ElfHeader))
        elf_fail_damaged(&file, "it ends inside its header");
    if (!elf_is_readable(image))
        fail("%s: only 64-bit little-endian ELF files are supported", name);
    const ElfHeader *header = file.header;
    if (header->e_shoff == 0)
        return file;
    if (header->e_shentsize != sizeof(ElfSection))
        elf_fail_damaged(&file, "its section headers have the wrong size");
    size_t room = (image.length - MIN(header->e_shoff, image.length)) / sizeof(ElfSection);
    if (room == 0)
        elf_fail_damaged(&file, "it ends before its section table");
    file.sections = (const ElfSection *)(image.text + header->e_shoff);
    // Numbers too large for the header stand in the first, unused, section header.
    uint64_t count = header->e_shnum ? header->e_shnum : file.sections->sh_size;
    if (count > MIN(room, UINT32_MAX))
        elf_fail_damaged(&file, "it ends inside its section table");
    file.section_count = (uint32_t)count;
    file.section_names = elf_strings(
        &file, header->e_shstrndx == SHN_XINDEX ? file.sections->sh_link : header->e_shstrndx);
    return file;
}

Str elf_strings(const ElfFile *file, uint64_t index) {
    const ElfSection *section = elf_section(file, index);
    if (section->sh_type != SHT_STRTAB)
        elf_fail_damaged(file, "a string table is missing");
    Str table = elf_section_bytes(file, section);
    if (table.length != 0 && table.text[table.length - 1] != '\0')
        elf_fail_damaged(file, "a string table has no end");
    return table.length ? table : (Str){"", 1};
}

const void *elf_records(const ElfFile *file, const ElfSection *section, size_t size,
                        uint32_t *count) {
    Str bytes = elf_section_bytes(file, section);
    if (bytes.length % size != 0 || bytes.length / size > UINT32_MAX)
        elf_fail_damaged(file, "a table ends inside a record");
    *count = (uint32_t)(bytes.length / size);
    return bytes.text;
}

const ElfSection *elf_find_section(const ElfFile *file, uint32_t type) {
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].sh_type == type)
            return &file->sections[i];
    }
    return NULL;
}

const ElfSection *elf_find_named_section(const ElfFile *file, const char *name) {
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (strcmp(elf_section_name(file, &file->sections[i]), name) == 0)
            return &file->sections[i];
    }
    return NULL;
}

ElfSymbols elf_symbols(const ElfFile *file, uint32_t type) {
    ElfSymbols symbols = {0};
    const ElfSection *section = elf_find_section(file, type);
    if (!section)
        return symbols;
    symbols.items = elf_records(file, section, sizeof(ElfSymbol), &symbols.count);
    symbols.names = elf_strings(file, section->sh_link);
    symbols.first_global = MAX(section->sh_info, MIN(symbols.count, 1));
    if (symbols.first_global > symbols.count)
        elf_fail_damaged(file, "it counts more local symbols than symbols");
    if (type == SHT_SYMTAB && file->section_count >= SHN_LORESERVE &&
        (section = elf_find_section(file, SHT_SYMTAB_SHNDX))) {
        uint32_t count;
        symbols.wide_sections = elf_records(file, section, sizeof(ElfWord), &count);
        if (count < symbols.count)
            elf_fail_damaged(file, "its table of section indices is too short");
    }
    return symbols;
}

uint32_t elf_symbol_section(const ElfFile *file, const ElfSymbols *symbols, uint32_t index) {
    uint32_t section = symbols->items[index].st_shndx;
    if (section == SHN_XINDEX)
        section = symbols->wide_sections ? symbols->wide_sections[index] : UINT32_MAX;
    else if (section >= SHN_LORESERVE)
        return 0;
    elf_section(file, section);
    return section;
}

static const char *home_name(const ElfFile *file, const ElfSymbols *symbols, uint32_t index) {
    return elf_section_name(file, &file->sections[elf_symbol_section(file, symbols, index)]);
}

const char *elf_symbol_name(const ElfFile *file, const ElfSymbols *symbols, uint32_t index) {
    const ElfSymbol *symbol = &symbols->items[index];
    const char *name = elf_string(file, symbols->names, symbol->st_name);
    return ELF64_ST_TYPE(symbol->st_info) == STT_SECTION && !*name ? home_name(file, symbols, index)
                                                                   : name;
}

const char *elf_group_signature(const ElfFile *file, const ElfSymbols *symbols,
                                const ElfSection *group) {
    if (group->sh_info >= symbols->count)
        elf_fail_damaged(file, "a group names a symbol that it lacks");
    const ElfSymbol *symbol = &symbols->items[group->sh_info];
    return ELF64_ST_TYPE(symbol->st_info) == STT_SECTION
               ? home_name(file, symbols, group->sh_info)
               : elf_string(file, symbols->names, symbol->st_name);
}
