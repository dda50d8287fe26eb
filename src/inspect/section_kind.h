// How GNU's nm and size see sections and symbols, which is not quite as ELF has them.
#pragma once

#include "obj/elf_read.h"

// Whether a section counts as one. The symbol table, its names and an object's relocations are
// instead taken as properties of the file.
bool section_is_listed(const ElfFile *file, const ElfSection *section);

// Whether a section of this name holds debugging information, if it is not loaded.
bool is_debug_name(const char *name);

bool symbol_is_common(const ElfFile *file, const ElfSymbol *symbol);

// Returns the name of an STT_ value, or a description if it has none in plain ELF.
const char *symbol_type_name(Arena *arena, unsigned type);
