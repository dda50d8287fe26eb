// The line table, which maps code to places in source files, and its encoding as .debug_line.
#pragma once

#include "obj/object.h"

typedef struct {
    Str directory; // may be empty
    Str name;      // empty if no file has this number
    bool has_checksum;
    uint8_t checksum[16]; // MD5
} LineFile;

enum {
    LINE_IS_STATEMENT = 1,
    LINE_BASIC_BLOCK = 2,
    LINE_PROLOGUE_END = 4,
    LINE_EPILOGUE_BEGIN = 8,
    LINE_RESETS_VIEW = 16,
    // The compiler's own.
    LINE_IS_POSITION = 32, // `line` holds a Position until the end of the file
    LINE_STARTS_FUNCTION = 64,
};

typedef struct {
    ObjSymbol label;
    uint32_t mark;  // if not zero, the row is at this mark in the label's section
    ObjSymbol view; // if any, is defined as the number of earlier rows at the same address
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    uint8_t flags;
    uint8_t isa;
} LineRow;

typedef struct {
    Vector(LineFile) files; // by number
    Vector(LineRow) rows;
    unsigned version; // of DWARF; from 5 on, there is a file 0
} LineTable;

// Splits a path into its directory and its name.
LineFile line_file_at(Str path);

// Appends the table to .debug_line and defines its view symbols. The code must be settled.
void dwarf_write_lines(Object *object, const LineTable *table);
