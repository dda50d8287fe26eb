// A file's symbols as objdump and addr2line use them: checked, named, and with their versions.
#pragma once

#include "inspect/processor.h"

typedef struct {
    const char *name;    // a section's symbol has the section's
    const char *version; // NULL if the file has no versions, and "" if the symbol has none
    const char *source;  // the file that the table says it came from, or NULL
    uint64_t value;
    uint64_t size;
    uint32_t section; // 0 unless it lies in one
    uint16_t raw_section;
    uint8_t type, binding, other;
    bool is_hidden_version;
    bool is_plt_entry;
    uint8_t marker; // a MarkerKind
} ListedSymbol;

// Indices are those of the file's table.
typedef Vector(ListedSymbol) SymbolList;

// Reads the table of type SHT_SYMTAB or SHT_DYNSYM.
SymbolList symbol_list_read(Arena *arena, const ElfFile *file, uint32_t type);
// Returns the file's full table or, if it is stripped, that of its debug file, or else an empty
// one.
SymbolList symbol_list_read_full(Arena *arena, const ElfFile *file);

// Returns the index of the section that holds an address of a program, or 0.
uint32_t section_around(const ElfFile *file, uint64_t address);
