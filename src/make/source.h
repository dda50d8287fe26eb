// The inside of the reader: a makefile on its way from lines to statements.
#pragma once

#include "make/evaluate.h"
#include "make/graph.h"
#include "make/reader.h"

struct Reader {
    MakefileList makefiles;
    StringList include_folders;
    Variable *makefile_list; // three variables that are consulted too often to be looked up
    Variable *default_goal;
    Variable *recipe_prefix;
    unsigned depth;                      // of includes and evals
    struct Worker *workers;              // for reading ahead
    const struct ReadAhead *batch_owner; // whose batch the workers hold
};

typedef enum { BRANCH_TAKEN, BRANCH_AWAITED, BRANCH_PAST } Branch;

typedef struct {
    Branch branch;
    bool has_else;
} Conditional;

// A makefile, or the text of an $(eval).
typedef struct {
    Make *make;
    const Scope *scope;
    Str rest;           // what has not been read
    uint32_t next_line; // the number of the first line of `rest`
    bool is_file;       // if not, all its lines are at the place of the $(eval)
    bool sets_default_goal;
    Vector(Conditional) conditionals;

    // The rule whose recipe lines may follow. Its text is in `rule_text`.
    bool has_rule;
    RuleLine rule;
    Buffer *rule_text;
} Source;

// Takes the next line with its continuations, as it is written, and sets `make->reading` to it.
bool source_next_line(Source *source, Str *line);
// Returns `line` with each backslash-newline turned into a space; in `storage`, if it has any.
Str join_continuations(const Make *make, Str line, Buffer *storage);
// Returns the first `#`, or also `;`, that is neither quoted nor inside a reference, or else NULL.
// `before` gets the text up to there with the quoting undone; in `storage`, if it has any.
const char *find_line_end(Str line, bool at_semicolon, Buffer *storage, Str *before);
// Returns the last character of the reference that begins at `dollar`.
const char *skip_reference(const char *dollar, const char *end);
char recipe_prefix(const Make *make);

// Reads every statement of the source.
void read_source(Source *source);

typedef enum { STATEMENT_OTHER, STATEMENT_ASSIGN, STATEMENT_DEFINE, STATEMENT_UNDEFINE } Statement;
// Recognises an assignment with its `export`, `override` and `private`. For a `define` or
// `undefine`, the rest of the line is left in the assignment's name.
Statement parse_definition(const Make *make, Str line, Assignment *assignment);

// Obeys the line and returns true if `keyword` is that of a conditional.
bool read_conditional(Source *source, Str keyword, Str rest);

static inline bool is_skipping(const Source *source) {
    return source->conditionals.count > 0 && LAST(&source->conditionals).branch != BRANCH_TAKEN;
}

// Reads a rule or a target-specific assignment, from the line as it is written.
void read_rule_line(Source *source, Str written);
void add_recipe_line(Source *source, Str line);
// Hands the open rule, if there is one, to the graph.
void finish_rule(Source *source);

void read_include(Source *source, Str text, bool is_optional);

// A file that has been read ahead and found to hold nothing but `target: prerequisites` lines with
// plain names, as a compiler writes them.
typedef struct DependencyFile DependencyFile;
typedef struct ReadAhead ReadAhead;

ReadAhead *read_ahead_create(Make *make, const Words *names);
// Returns the file at `index` among the names, or NULL if it needs the whole reader. It is good
// until the next call, whose index must be greater.
const DependencyFile *read_ahead_get(ReadAhead *ahead, size_t index);
void dependency_file_record(Make *make, const DependencyFile *file, const char *name);
