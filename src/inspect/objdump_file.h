// What the parts of objdump share while they show one file.
#pragma once

#include "base/map.h"
#include "inspect/locator.h"
#include "inspect/objdump.h"

typedef struct {
    Inspection *inspection;
    const ObjdumpOptions *options;
    bool *found_sections; // for each of the options' sections
    Decoder *decoder;     // kept from file to file
    const Processor *processor;
    const Disassembler *target; // the processor's

    // The rest starts anew with each file.
    Arena *arena;
    Buffer *out;
    const ElfFile *file;
    Map *demangled;
    SymbolList symbols;
    SymbolList dynamic_symbols;
    const ElfSection **relocation_tables; // for each section, or NULL
} Dump;

typedef struct {
    uint64_t address;
    int64_t addend;
    const ListedSymbol *symbol; // or NULL
    uint32_t type;
    uint32_t position; // in the file's order
} ListedRelocation;

typedef Vector(ListedRelocation) RelocationList;

static inline bool dump_wants(const Dump *dump, unsigned flags) {
    return dump->options->flags & flags;
}

// Whether a section is one that is listed and that the options ask for.
bool dump_selects(const Dump *dump, const ElfSection *section);
// Returns the part of a section that lies between the options' addresses, as offsets.
void dump_clip(const Dump *dump, const ElfSection *section, uint64_t *start, uint64_t *stop);
// Returns a name as it is to be shown, demangled or not.
const char *dump_name(const Dump *dump, const char *name);

void dump_file_header(const Dump *dump);
void dump_private_headers(const Dump *dump);
void dump_section_headers(const Dump *dump);

RelocationList dump_read_relocations(const Dump *dump, uint32_t section);
RelocationList dump_read_dynamic_relocations(const Dump *dump);
// Appends a symbol's name with its version. NULL stands for no symbol.
void dump_symbol_name(const Dump *dump, const ListedSymbol *symbol);
// Appends "+0x" or "-0x" and `width` digits, unless the distance is zero.
void dump_distance(Buffer *out, uint64_t from, uint64_t to, unsigned width);
// Appends the symbol and the addend.
void dump_relocation_value(const Dump *dump, const ListedRelocation *relocation, unsigned width);
const char *dump_relocation_type(const Dump *dump, uint32_t type);
void dump_symbols(const Dump *dump, bool is_dynamic);
void dump_relocations(const Dump *dump);
void dump_dynamic_relocations(const Dump *dump);

void dump_code(Dump *dump);

// What -l and -S have shown so far.
typedef struct {
    Locator locator;
    Map files;
    const char *function;
    SourcePlace place;
} SourceListing;

// Appends the function, place and text of the source of an instruction, where they have changed.
void dump_source(const Dump *dump, SourceListing *listing, uint32_t section, uint64_t address);
