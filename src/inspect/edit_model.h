// An ELF file while it is edited. Sections and symbols keep the numbers that they had in the input,
// and are only marked as removed; the writer numbers those that are left.
#pragma once

#include "base/fail.h"
#include "inspect/edit.h"
#include "obj/elf_read.h"

typedef struct {
    const char *name;
    Elf64_Shdr header;
    Str contents;               // shorter than the section if zeros follow
    const ElfSection *original; // NULL if it is new
    uint64_t load_address;
    uint32_t index; // in the output
    bool is_removed;
    bool is_rebuilt; // a table of symbols or names, for which the writer makes a new one
    bool is_pinned;  // a segment holds it, so it cannot move
    bool is_not_loaded;
} EditSection;

typedef struct {
    const char *name;
    Elf64_Sym record;
    uint32_t section; // 0 if it is undefined, absolute or common
    uint32_t index;   // in the output; 0 if it is removed
    bool is_needed;   // by a relocation or a group
} EditSymbol;

typedef struct {
    Arena *arena;
    Inspection *inspection;
    const EditOptions *options;
    Shedding shedding; // never SHED_USUAL
    ElfFile file;
    Elf64_Ehdr header;
    Vector(Elf64_Phdr) segments;
    Vector(EditSection) sections;
    Vector(EditSymbol) symbols;
    uint32_t symbol_table; // its section in the input, or 0
    uint32_t kept_symbol_count, first_global;
} Edit;

static inline bool is_relocation_table(const Elf64_Shdr *header) {
    return header->sh_type == SHT_RELA || header->sh_type == SHT_REL;
}

// Whether a section holds relocations for a linker. Those for the dynamic linker are mere data.
static inline bool holds_link_relocations(const Edit *edit, const EditSection *section) {
    return is_relocation_table(&section->header) &&
           (edit->header.e_type == ET_REL || !(section->header.sh_flags & SHF_ALLOC));
}

// edit.c

// Fails if the file cannot be read.
Str edit_read_file(Arena *arena, const char *path);
// Returns a copy of the section's contents, which takes their place and may be changed.
void *edit_own_contents(Edit *edit, EditSection *section);

// edit_sections.c

// Returns a new last section, which is good until the next is added.
EditSection *edit_add_section(Edit *edit, const char *name, uint32_t type, Str contents);
void edit_dump_sections(const Edit *edit);
void edit_sections(Edit *edit);

// edit_symbols.c

// Renames, binds and numbers the symbols, and puts the new numbers into relocations and groups.
void edit_symbols(Edit *edit);

// edit_segments.c

// Reads the segments, and finds the sections that they hold.
void edit_read_segments(Edit *edit);
// Shrinks the segments that have lost something.
void edit_fit_segments(Edit *edit);

// edit_write.c

Str edit_write_elf(Edit *edit);

// edit_binary.c

// Makes an object whose one section holds `bytes`.
void edit_read_binary(Edit *edit, Str bytes);
// Returns the image of memory, from the lowest address that is loaded.
Str edit_write_binary(const Edit *edit);
