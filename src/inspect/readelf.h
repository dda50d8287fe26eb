// The tables of ELF files, as GNU readelf lays them out.
#pragma once

#include "inspect/inspection.h"

// The parts that can be shown, and how: a set of these.
enum {
    READELF_HEADER = 1 << 0,
    READELF_SECTIONS = 1 << 1,
    READELF_GROUPS = 1 << 2,
    READELF_SEGMENTS = 1 << 3,
    READELF_DYNAMIC = 1 << 4,
    READELF_RELOCATIONS = 1 << 5,
    READELF_UNWIND = 1 << 6,
    READELF_SYMBOLS = 1 << 7,
    READELF_DYNAMIC_SYMBOLS = 1 << 8,
    READELF_HISTOGRAM = 1 << 9,
    READELF_VERSIONS = 1 << 10,
    READELF_NOTES = 1 << 11,
    READELF_ATTRIBUTES = 1 << 12,
    READELF_PARTS = (1 << 13) - 1,
    READELF_WIDE = 1 << 13,
    READELF_SILENT_TRUNCATION = 1 << 14,
    READELF_DEMANGLE = 1 << 15,
    READELF_DECOMPRESS = 1 << 16,
};

typedef struct {
    unsigned flags;
    StringList hex_dumps, string_dumps; // names or numbers of sections
    bool names_each_file;
} ReadelfOptions;

// Shows the files, and returns the exit status.
int readelf_show(Inspection *inspection, StringList paths, const ReadelfOptions *options);

// Returns the name of a DT_ tag, or NULL, and sets whether its value is the offset of a string.
const char *dynamic_tag_name(int64_t tag, bool *is_string);
