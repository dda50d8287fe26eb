// What variables, expansion and the functions share with each other and with the reader.
#pragma once

#include "base/affixes.h"
#include "make/text.h"
#include "make/variable.h"

// A list in order of definition. The global set has its index beside it.
struct VariableSet {
    Variable *first;
    Variable *last;
    Map *index; // NULL while the list is short
    uint32_t count;
};

typedef enum {
    ASSIGN_RECURSIVE,   // =
    ASSIGN_SIMPLE,      // := and ::=
    ASSIGN_APPEND,      // +=
    ASSIGN_CONDITIONAL, // ?=
    ASSIGN_SHELL,       // !=
} Operator;

typedef struct {
    Str name;
    Str value;
    Operator kind;
    Origin origin;
    Location where;
    bool exports;
    bool is_private;
} Assignment;

typedef struct {
    Str text;
    Pattern pattern;
    Assignment assignment; // a simple one has its value expanded already
} PatternVariable;

// What an expansion has gone through.
typedef struct {
    uint64_t texts;
    uint64_t bytes;
    size_t memory_before; // what was in use when it began
} Work;

static inline size_t memory_in_use(const Make *make) {
    return __atomic_load_n(&make->heap->used, __ATOMIC_RELAXED);
}

struct Variables {
    VariableSet globals;
    Map index;
    Vector(PatternVariable) patterns; // the shortest first, so that the most specific has its way
    Affixes pattern_index;            // in step with them, or empty until it is needed
    const char *outer_shell;          // "SHELL=..." from the environment, or NULL
    Variable *names;                  // .VARIABLES
    Scope plain_target;               // shared by top targets with no variables of their own

    Location expanding;      // where the variable being expanded was defined
    unsigned depth;          // of expansions within expansions
    Work work;               // of the outermost, so far
    bool is_in_loop;         // of $(foreach)
    size_t call_arguments;   // how many numbered variables the enclosing calls define
    const Scope *call_scope; // that of the innermost call
    Vector(Buffer *) spare;  // scratch buffers that are not in use
    Arena temporary;         // for a function that expands nothing, which resets it
};

// Temporary text lives in buffers that are used again and again, so expansion leaves no garbage.
Buffer *scratch_take(Make *make);
void scratch_release(Make *make, Buffer *buffer);
// Returns a scratch buffer with the expansion of `text`.
Buffer *scratch_expand(Make *make, const Scope *scope, Str text);

// Where an error in an expansion is reported.
Location expansion_place(const Make *make);
// Appends what `$(name)` stands for.
void expand_name(Make *make, const Scope *scope, Str name, Buffer *result);
// Appends the value of `variable`, expanded if it is recursive.
void expand_value(Make *make, const Scope *scope, Variable *variable, Buffer *result);
// Appends `words` with each one that matches `pattern` replaced.
void substitute_words(Make *make, const Pattern *pattern, const Pattern *replacement, Str words,
                      Buffer *result);
// Returns the bracket that closes `open`, counting only brackets of its kind; or NULL.
const char *find_closing(const char *open, const char *end);
// The same, and stops the run if what lies between is nested too deeply to expand.
const char *find_closing_to_expand(Make *make, const char *open, const char *end);

// Finds the variables called `name`, from the innermost outwards.
typedef struct {
    Str name;
    const Scope *scope;
    bool hides_private;
    bool is_over;
    Variable automatic; // storage for a result that is in no set
} Search;
Variable *search_next(Make *make, Search *search);

// If `text` is an assignment, fills in the name, which is not expanded, the operator and the value.
bool assignment_parse(Str text, Assignment *assignment);
// Returns a lasting copy of the expanded name. Fails if it is empty.
Str assignment_name(Make *make, const Scope *scope, Str name, Location where);
// These take an expanded name. The first defines a global variable.
Variable *assign(Make *make, const Scope *scope, const Assignment *assignment);
void assign_for_target(Make *make, const Scope *scope, VariableSet **set,
                       const Assignment *assignment);
void assign_for_pattern(Make *make, const Scope *scope, Str pattern, const Assignment *assignment);
void variable_undefine(Make *make, Str name, Origin origin);
// Adds `text` to the value, after a space unless the value is empty.
void variable_append(Make *make, Variable *variable, Str text);
const char *origin_name(Origin origin);

// If a function call opens at the bracket `open`, appends its result and returns its last bracket.
const char *function_expand(Make *make, const Scope *scope, const char *open, const char *end,
                            Buffer *result);
// Appends the output of `command` as one line, less its last newline or all of the last ones.
void shell_output(Make *make, const Scope *scope, Str command, bool trims_all, Buffer *result);
