// Headers, tables, contents and code of files, in the layouts of GNU objdump.
#pragma once

#include "inspect/inspection.h"
#include "inspect/processor.h"

// What to show, and how.
enum {
    DUMP_FILE_HEADER = 1 << 0,
    DUMP_PRIVATE_HEADERS = 1 << 1,
    DUMP_SECTION_HEADERS = 1 << 2,
    DUMP_SYMBOLS = 1 << 3,
    DUMP_DYNAMIC_SYMBOLS = 1 << 4,
    DUMP_RELOCATIONS = 1 << 5,
    DUMP_DYNAMIC_RELOCATIONS = 1 << 6,
    DUMP_CONTENTS = 1 << 7,
    DUMP_CODE = 1 << 8,
    DUMP_ARCHIVE_HEADER = 1 << 9,
    DUMP_ANYTHING = (1 << 10) - 1,
    DUMP_SOURCE = 1 << 10,
    DUMP_LINES = 1 << 11,
    DUMP_WIDE = 1 << 12,
    DUMP_DEMANGLED = 1 << 13,
    DUMP_ZEROS = 1 << 14,
    DUMP_NO_BYTES = 1 << 15,
    DUMP_NO_ADDRESSES = 1 << 16,
    DUMP_ALL_AS_CODE = 1 << 17,
    DUMP_MARKERS = 1 << 18,
    DUMP_ALL_HEADERS = DUMP_ARCHIVE_HEADER | DUMP_FILE_HEADER | DUMP_PRIVATE_HEADERS |
                       DUMP_SECTION_HEADERS | DUMP_SYMBOLS | DUMP_RELOCATIONS,
};

typedef struct {
    unsigned flags;
    const char *syntax;  // or NULL
    StringList sections; // if there are any, the only ones to show
    StringList symbols;  // likewise, to disassemble
    uint64_t start, stop;
} ObjdumpOptions;

// Returns the exit status.
int objdump_run(Inspection *inspection, StringList paths, const ObjdumpOptions *options);
