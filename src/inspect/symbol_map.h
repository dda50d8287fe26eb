// From addresses to the symbols that name them.
#pragma once

#include "inspect/symbol_list.h"

typedef struct {
    uint64_t value;
    const ListedSymbol *symbol;
} MappedSymbol;

// Sorted by value. Of the symbols with one value, the best name for it comes first.
typedef Vector(MappedSymbol) SymbolRun;

typedef struct {
    SymbolRun all;
    SymbolRun *of_section; // for each section of the file
} SymbolMap;

// `all` is in any order, and becomes part of the map.
SymbolMap symbol_map_create(Arena *arena, const ElfFile *file, SymbolRun all);

// Returns the best of the nearest symbols at or below `address`; or, if there is none, the first
// symbol; or NULL if the run is empty.
const MappedSymbol *symbol_run_find(const SymbolRun *run, uint64_t address);
// Returns the first symbol after `symbol` that has a greater value, or NULL.
const MappedSymbol *symbol_run_next(const SymbolRun *run, const MappedSymbol *symbol);
