// Command lines. A tool states its options once, in a table that gives both parsing and --help.
#pragma once

#include "base/buffer.h"
#include "base/spelling.h"
#include "base/vector.h"

// How an option takes its value: a set of these, or none for a plain flag.
enum {
    VALUE_JOINED = 1,   // -Ivalue; may be empty unless VALUE_SEPARATE is allowed too
    VALUE_SEPARATE = 2, // -I value
    VALUE_EQUALS = 4,   // --name=value
    VALUE_OPTIONAL = 8, // with VALUE_EQUALS: --name alone is allowed too
    VALUE_SHORT = VALUE_JOINED | VALUE_SEPARATE,
    VALUE_LONG = VALUE_EQUALS | VALUE_SEPARATE,
};

typedef struct {
    const char *name; // with its dashes
    int id;           // the tool's own; rows that are synonyms share one
    unsigned forms;
    const char *value_name;
    const char *help; // NULL keeps a synonym out of --help
} Option;

typedef struct {
    const Option *options;
    size_t count;
    bool either_dashes; // "--name" may also be written "-name", as for a linker
} OptionTable;

enum { MOST_OPTIONS = 1024 };

typedef struct {
    const OptionTable *table;
    StringList words;
    uint32_t next;
    char letters[MOST_OPTIONS + 1]; // the first of each option's name, once an option is met
} OptionReader;

typedef struct {
    const Option *option; // NULL for an operand
    const char *value;    // the option's value or the operand; NULL if there is none
    const char *word;     // the first word, as written
} Argument;

// Reads the next option or operand; the longest name that fits wins. Returns false at the end.
// Fails on an unknown option or a missing value.
bool options_next(OptionReader *reader, Argument *argument);

// A speller for the part of `word` before any '='.
Speller options_speller(const char *word);
// Fails, and suggests the nearest of the table's names and of any that `speller` has been offered.
_Noreturn void options_fail_unknown(const OptionTable *table, const char *word, Speller speller);

// Appends one line for each option that has help. scripts/describe-tools makes the manual pages and
// shell completion of these lines: two spaces stand before the option, and two or more after it.
void options_describe(const OptionTable *table, Buffer *text);

// Returns `words` with each @FILE that can be read replaced by the words in it.
StringList expand_response_files(Arena *arena, StringList words);
