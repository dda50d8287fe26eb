// An object, read once for all the stages that show it: its symbols, its relocations in order,
// where its instructions begin, and the source line of each place.
#pragma once

#include "dwarf/read.h"
#include "explain/report.h"
#include "inspect/disassembler.h"
#include "inspect/symbol_map.h"
#include "link/record.h"

typedef struct {
    const char *name;
    Str bytes;                      // empty if the file holds none
    Vector(Elf64_Rela) relocations; // by offset; only those that fill in bytes of a loaded section
    Vector(uint64_t) starts; // of its instructions, and then its end; empty unless it is code
    uint32_t described;      // its number in the file of `lines`, or 0
} ExaminedSection;

struct ExaminedObject {
    Explanation *explanation;
    ElfFile file;
    SymbolList symbols;
    SymbolMap labels;
    ExaminedSection *sections;
    DwarfReader *lines; // or NULL
};

// The bytes around a relocation: its instruction, or in data only its field.
typedef struct {
    uint64_t start, size;
    const RelocationType *type;
} Patch;

// Returns NULL if the unit did not compile.
const ExaminedObject *examine_unit(Explanation *explanation, ExplainedUnit *unit);
// Makes a stage of `tell`, which is called for each unit that compiled. Returns whether any did.
typedef void ExaminedTeller(Explanation *explanation, const ExaminedObject *object);
bool explain_each_object(Explanation *explanation, ExaminedTeller *tell);
// Returns the unit whose object this is, or NULL.
ExplainedUnit *unit_of_object(Explanation *explanation, const ElfFile *file);
const ExaminedObject *examine_object(Explanation *explanation, const ElfFile *file);

DecodedInstruction decode_instruction(Explanation *explanation, const ElfFile *file, Str code,
                                      uint64_t address);
// Returns its text, with `target` as the name of what it refers to, if that is not NULL.
const char *show_instruction(Arena *arena, const DecodedInstruction *instruction,
                             const char *target);

SourceLine line_of_place(const ExaminedObject *object, uint32_t section, uint64_t offset);
// Returns, for each symbol, the line of its definition or else that of its first use.
SourceLine *lines_of_symbols(const ExaminedObject *object);
// As "main+0x12".
const char *name_of_place(const ExaminedObject *object, uint32_t section, uint64_t offset);

Patch patch_of(const ExaminedObject *object, uint32_t section, const Elf64_Rela *relocation);
// Returns a patch's bytes as they stand in `contents`, its section before or after the link.
const char *show_patch(Arena *arena, const char *contents, Patch patch,
                       const Elf64_Rela *relocation);
// Says what a relocation refers to as the programmer would: by its name, or by quoting a string.
const char *name_of_target(const ExaminedObject *object, uint32_t section,
                           const Elf64_Rela *relocation);
