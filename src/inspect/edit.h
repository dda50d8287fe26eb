// Editing objects, archives, programs and libraries: all that strip and objcopy do.
#pragma once

#include "base/map.h"
#include "inspect/inspection.h"
#include "obj/compress.h"

// Names, and shell patterns. A pattern that starts with '!' takes what it matches out of the set.
typedef struct {
    Map names;
    StringList patterns;
} NameSet;

void name_set_add(Arena *arena, NameSet *set, const char *text, bool is_pattern);
bool name_set_has(const NameSet *set, const char *name);

static inline bool name_set_is_empty(const NameSet *set) {
    return set->names.count == 0 && set->patterns.count == 0;
}

typedef enum {
    SHED_NOTHING,
    SHED_DEBUG,
    SHED_UNNEEDED, // that, and the symbols that no link needs
    SHED_ALL,      // that, and the symbols that no relocation names
    SHED_USUAL,    // SHED_UNNEEDED for an object, which then still links; otherwise SHED_ALL
    SHED_ALL_BUT_DEBUG,
} Shedding;

typedef enum { LOCALS_STAY, LOCALS_TEMPORARY_GO, LOCALS_GO } LocalsFate;

typedef enum {
    SYMBOLS_KEPT,
    SYMBOLS_STRIPPED,
    SYMBOLS_STRIPPED_IF_UNNEEDED,
    SYMBOLS_LOCALIZED,
    SYMBOLS_KEPT_GLOBAL,
    SYMBOLS_GLOBALIZED,
    SYMBOLS_WEAKENED,
    SYMBOL_SET_COUNT,
} SymbolSet;

typedef enum { SECTIONS_REMOVED, SECTIONS_ONLY, SECTIONS_KEPT, SECTION_SET_COUNT } SectionSet;

typedef struct {
    uint64_t bits; // SHF_*
    bool is_given;
    bool has_contents;
    bool is_not_loaded;
} SectionFlags;

// A change to the sections that have, or match, `name` in the input.
typedef struct {
    const char *name;
    const char *new_name; // or NULL; with one, `name` is no pattern
    SectionFlags flags;
    uint64_t alignment; // or 0
} SectionChange;

typedef struct {
    const char *name;
    const char *path;
} SectionFile;

typedef Vector(SectionFile) SectionFiles;

typedef struct {
    Shedding shedding;
    LocalsFate locals;
    NameSet symbols[SYMBOL_SET_COUNT];
    Map new_symbol_names;
    const char *symbol_prefix;
    bool keeps_file_symbols, localizes_hidden, weakens;

    NameSet sections[SECTION_SET_COUNT];
    Vector(SectionChange) changes;
    SectionFiles added, updated, dumped;
    const char *debug_link;
    bool sets_compression;
    Compression compression; // of the debug sections

    bool reads_binary, writes_binary;
    uint16_t machine; // that the output must be for, or 0
    uint8_t gap_fill;
    uint64_t pad_to;
    bool keeps_dates, keeps_member_details;
} EditOptions;

// Writes the edited `input` to `output`, which may be the same file. Any trouble is reported to
// `inspection`, and leaves both as they were.
void edit_file(Inspection *inspection, const EditOptions *options, const char *input,
               const char *output);
