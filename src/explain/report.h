// The form in which the stages from assembly onwards tell their story: notes and tables, in parts
// that may be folded. Each is written once, and comes out as JSON or as text.
#pragma once

#include "explain/explain.h"

enum { MOST_COLUMNS = 7 };

// A line of one of the user's files. Line 0 is none.
typedef struct {
    uint32_t source, line;
} SourceLine;

typedef struct {
    SourceLine at;
    const char *cells[MOST_COLUMNS]; // a row with only the first is a caption across the table
} ReportRow;

// A column is "Title", or "Title:class" to say how the page sets it. In one of class `bytes`,
// square brackets mark what a relocation fills in.
typedef struct {
    const char *style; // a drawing that the page makes of the rows, or NULL for a table
    const char *columns[MOST_COLUMNS];
    Vector(ReportRow) rows;
} ReportTable;

typedef enum { PART_PLAIN, PART_OPEN, PART_FOLDED } PartKind;

#define ADD_ROW(explanation, table, at, ...)                                                       \
    PUSH((explanation)->arena, &(table)->rows, (ReportRow){at, {__VA_ARGS__}})
#define NO_LINE ((SourceLine){0})

// A stage's value is one part with no title, and parts nest.
void report_begin(Explanation *explanation, PartKind kind, const char *title);
void report_end(Explanation *explanation);
void report_note(Explanation *explanation, const char *text);
// Writes nothing if there are no rows.
void report_table(Explanation *explanation, const ReportTable *table);

const char *show_hex(Arena *arena, uint64_t value);
// As "1 byte" or "2 bytes".
const char *show_count(Arena *arena, uint64_t count, const char *noun);
// In pairs of digits, with `marked` of them from number `first` in square brackets.
const char *show_bytes(Arena *arena, Str bytes, size_t first, size_t marked);
// As "name+0x10", or "name" if `offset` is 0.
const char *show_offset(Arena *arena, const char *name, int64_t offset);
