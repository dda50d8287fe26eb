// What every writer of ELF files puts in their headers alike.
#pragma once

#include "base/core.h"

#include <elf.h>

// Returns the header of a file that has no sections, segments or entry point yet.
static inline Elf64_Ehdr elf_file_header(uint16_t type, uint16_t machine,
                                         bool uses_gnu_extensions) {
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    uses_gnu_extensions ? ELFOSABI_GNU : ELFOSABI_NONE},
        .e_type = type,
        .e_machine = machine,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof(Elf64_Ehdr),
    };
}

// Returns what a field of 16 bits holds for a section's index.
static inline uint16_t elf_short_index(uint32_t index) {
    return index < SHN_LORESERVE ? (uint16_t)index : SHN_XINDEX;
}

// Has `header` point at a table of `count` sections, of which number `names` holds their names.
// Numbers too large for the header go in `first`, the unused first entry of that table.
static inline void elf_set_section_table(Elf64_Ehdr *header, Elf64_Shdr *first, uint64_t offset,
                                         uint32_t count, uint32_t names) {
    header->e_shoff = offset;
    header->e_shentsize = sizeof *first;
    header->e_shnum = count < SHN_LORESERVE ? (uint16_t)count : 0;
    header->e_shstrndx = elf_short_index(names);
    first->sh_size = count < SHN_LORESERVE ? 0 : count;
    first->sh_link = names < SHN_LORESERVE ? 0 : names;
}
