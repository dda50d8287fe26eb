// The names that objdump gives to addresses in code: symbols, PLT entries and GOT slots.
#pragma once

#include "inspect/objdump_file.h"

typedef struct {
    const Dump *dump;
    SymbolMap map;
    SymbolMap markers; // and functions, which start code too; empty if the processor has none
    RelocationList dynamic_relocations; // sorted
} Labels;

// The dump must have its decoder.
Labels labels_create(const Dump *dump);
// Appends "<NAME+OFFSET>" for an address, by `symbol` or, if that is NULL, by the section.
void labels_put(const Labels *labels, uint32_t section, const ListedSymbol *symbol,
                uint64_t address);
// Appends an address that an instruction in `section` refers to, and the best name for it.
// `relocated` is a symbol that `address` counts from, or NULL.
void labels_put_target(const Labels *labels, uint32_t section, uint64_t address,
                       const ListedSymbol *relocated);

void relocations_sort(RelocationList list);
// Returns the index of the first relocation at or after `address` in a sorted list.
uint32_t relocations_find(RelocationList list, uint64_t address);
