// -b binary: a file of any kind becomes the data of an object, between symbols named after it.
#include "link/passes.h"

#include <ctype.h>

enum { DATA = 1, SYMBOLS, NAMES, SECTION_COUNT, SYMBOL_COUNT = 4 };

// The object up to its names, which the data follow.
typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym symbols[SYMBOL_COUNT];
} Prefix;

static Elf64_Sym name_symbol(Buffer *names, const char *path, const char *suffix, uint16_t section,
                             uint64_t value) {
    Elf64_Sym symbol = {.st_name = (uint32_t)names->length,
                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                        .st_shndx = section,
                        .st_value = value};
    buffer_text(names, "_binary_");
    for (; *path; path++)
        buffer_byte(names, isalnum((unsigned char)*path) ? *path : '_');
    buffer_append(names, suffix, strlen(suffix) + 1);
    return symbol;
}

Str wrap_raw_input(const Link *link, Arena *arena, const char *path, Str data) {
    Prefix prefix = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                   .e_type = ET_REL,
                   .e_machine = link->target->machine,
                   .e_shoff = offsetof(Prefix, sections),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = SECTION_COUNT,
                   .e_shstrndx = NAMES}};
    Buffer names = {.arena = arena};
    buffer_append(&names, "\0.data", sizeof "\0.data");
    prefix.symbols[1] = name_symbol(&names, path, "_start", DATA, 0);
    prefix.symbols[2] = name_symbol(&names, path, "_end", DATA, data.length);
    prefix.symbols[3] = name_symbol(&names, path, "_size", SHN_ABS, data.length);
    prefix.sections[DATA] = (Elf64_Shdr){.sh_name = 1,
                                         .sh_type = SHT_PROGBITS,
                                         .sh_flags = SHF_ALLOC | SHF_WRITE,
                                         .sh_offset = sizeof prefix + names.length,
                                         .sh_size = data.length};
    prefix.sections[SYMBOLS] = (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                                            .sh_offset = offsetof(Prefix, symbols),
                                            .sh_size = sizeof prefix.symbols,
                                            .sh_link = NAMES};
    prefix.sections[NAMES] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = sizeof prefix, .sh_size = names.length};
    Buffer image = {.arena = arena};
    buffer_append(&image, &prefix, sizeof prefix);
    buffer_str(&image, buffer_contents(&names));
    buffer_str(&image, data);
    return buffer_contents(&image);
}
