// Where an address came from: what DWARF says, in the file or in its debug file, and failing that
// what the symbols do.
#pragma once

#include "dwarf/read.h"
#include "inspect/symbol_map.h"

typedef struct {
    const ElfSection *sections;
    DwarfReader *dwarf; // or NULL
    SymbolList symbols;
    SymbolMap map; // of those that may be functions
} Locator;

typedef struct {
    const char *function;       // or NULL
    const DwarfFunction *scope; // or NULL
    SourcePlace place;
} Location;

// Returns the DWARF of the file or of its debug file, or NULL.
DwarfReader *locator_open_dwarf(Arena *arena, const ElfFile *file);

Locator locator_create(Arena *arena, const ElfFile *file);
// `value` is as a symbol's in section number `section`. Returns false if nothing is known.
bool locator_find(const Locator *locator, uint32_t section, uint64_t value, Location *location);
