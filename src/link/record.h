// What a finished link decided, as plain data for `kiln explain`. It lasts as long as the link's
// heap.
#pragma once

#include "link/target.h"

typedef struct {
    const char *definer; // the path of the file that defines it; NULL if none does, or the linker
    uint64_t address;    // if `is_defined`
    bool is_defined;     // in the output itself
    bool is_shared;      // a shared library defines it
} RecordedSymbol;

// Where a section of an object went, whole. `output` is NULL if it was dropped or taken apart.
typedef struct {
    const char *output;
    uint64_t address;
    uint64_t offset; // in the image
} RecordedSection;

typedef struct {
    ElfFile file;
    const char *archive;       // or NULL
    const char *taken_for;     // the symbol for which a member was taken, or NULL
    const char *taken_by;      // the object that needed it, or NULL
    RecordedSection *sections; // numbered as in the file
    RecordedSymbol *symbols;   // likewise
} RecordedObject;

typedef struct LinkRecord {
    Str image;
    Vector(RecordedObject) objects;
} LinkRecord;
