// Inputs that are turned into objects, and then read like any other: a file of any kind under
// -b binary, and the addresses in a linked file under --just-symbols.
#include "link/passes.h"
#include "obj/binary_name.h"
#include "obj/elf_header.h"

enum { DATA = 1, SYMBOLS, NAMES, SECTION_COUNT };

typedef struct {
    Buffer symbols;
    Buffer names;
} Draft;

static Draft start_draft(Arena *arena) {
    Draft draft = {{.arena = arena}, {.arena = arena}};
    buffer_fill(&draft.symbols, 0, sizeof(Elf64_Sym));
    buffer_append(&draft.names, "\0.data", sizeof "\0.data");
    return draft;
}

static void add_symbol(Draft *draft, const char *name, Elf64_Sym symbol) {
    symbol.st_name = (uint32_t)draft->names.length;
    buffer_append(&draft->symbols, &symbol, sizeof symbol);
    buffer_append(&draft->names, name, strlen(name) + 1);
}

static Str finish_draft(const Link *link, const Draft *draft, Str data) {
    Elf64_Ehdr header = elf_file_header(ET_REL, link->target->machine, false);
    Elf64_Shdr sections[SECTION_COUNT] = {
        [DATA] = {.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_WRITE},
        [SYMBOLS] = {.sh_type = SHT_SYMTAB, .sh_link = NAMES},
        [NAMES] = {.sh_type = SHT_STRTAB},
    };
    Str contents[SECTION_COUNT] = {[DATA] = data,
                                   [SYMBOLS] = buffer_contents(&draft->symbols),
                                   [NAMES] = buffer_contents(&draft->names)};
    Buffer image = {.arena = draft->names.arena};
    buffer_fill(&image, 0, sizeof header + sizeof sections);
    for (int i = DATA; i < SECTION_COUNT; i++) {
        sections[i].sh_offset = image.length;
        sections[i].sh_size = contents[i].length;
        buffer_str(&image, contents[i]);
    }
    elf_set_section_table(&header, sections, sizeof header, SECTION_COUNT, NAMES);
    memcpy(image.bytes, &header, sizeof header);
    memcpy(image.bytes + sizeof header, sections, sizeof sections);
    return buffer_contents(&image);
}

Str object_from_data(const Link *link, Arena *arena, const char *path, Str data) {
    static const struct {
        const char *suffix;
        uint16_t section;
    } marks[] = {{"start", DATA}, {"end", DATA}, {"size", SHN_ABS}};
    Draft draft = start_draft(arena);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        add_symbol(&draft, binary_symbol_name(arena, path, marks[i].suffix),
                   (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                               .st_shndx = marks[i].section,
                               .st_value = i == 0 ? 0 : data.length});
    return finish_draft(link, &draft, data);
}

Str object_from_addresses(const Link *link, Arena *arena, const char *path, Str image) {
    ElfFile file = open_for_link(link, path, image);
    ElfSymbols table = elf_symbols(&file, SHT_SYMTAB);
    Draft draft = start_draft(arena);
    for (uint32_t i = table.first_global; i < table.count; i++) {
        Elf64_Sym symbol = table.items[i];
        bool has_address = symbol.st_shndx == SHN_ABS || elf_symbol_section(&file, &table, i) != 0;
        if (!has_address || ELF64_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        symbol.st_shndx = SHN_ABS;
        add_symbol(&draft, elf_string(&file, table.names, symbol.st_name), symbol);
    }
    return finish_draft(link, &draft, STR(""));
}
