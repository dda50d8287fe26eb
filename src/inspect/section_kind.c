// Telling sections and symbols apart as GNU's tools do.
#include "inspect/section_kind.h"

#include "inspect/processor.h"

bool section_is_listed(const ElfFile *file, const ElfSection *section) {
    if (section->sh_type != SHT_NULL && section->sh_flags & SHF_ALLOC)
        return true;
    switch (section->sh_type) {
    case SHT_NULL:
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
        return false;
    case SHT_STRTAB: {
        const char *name = elf_section_name(file, section);
        return strcmp(name, ".strtab") != 0 && strcmp(name, ".shstrtab") != 0;
    }
    case SHT_REL:
    case SHT_RELA:
        return section->sh_info == 0 || elf_section(file, section->sh_link)->sh_type != SHT_SYMTAB;
    default:
        return true;
    }
}

bool is_debug_name(const char *name) {
    static const char *const starts[] = {
        ".debug", ".zdebug",   ".gnu.debuglto_.debug_", ".gnu.linkonce.wi.", ".line",
        ".stab",  ".gdb_index"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}

bool symbol_is_common(const ElfFile *file, const ElfSymbol *symbol) {
    return symbol->st_shndx == SHN_COMMON ||
           (symbol->st_shndx >= SHN_LOPROC &&
            symbol->st_shndx == processor_of(file)->link->large_common_index);
}

const char *symbol_type_name(Arena *arena, unsigned type) {
    static const char *const names[] = {"NOTYPE", "OBJECT", "FUNC", "SECTION",
                                        "FILE",   "COMMON", "TLS"};
    if (type < COUNT_OF(names))
        return names[type];
    return arena_format(arena, "<%s>: %u",
                        type >= STT_LOPROC ? "processor specific"
                        : type >= STT_LOOS ? "OS specific"
                                           : "unknown",
                        type);
}
