// Variables and their expansion. A name is looked up along a chain of scopes, and then among the
// global variables; a NULL scope is the global one alone.
#pragma once

#include "base/map.h"
#include "make/make.h"

// In order of strength: a definition does not replace one from a stronger origin.
typedef enum {
    ORIGIN_DEFAULT,
    ORIGIN_ENVIRONMENT,
    ORIGIN_FILE,
    ORIGIN_ENVIRONMENT_OVERRIDE,
    ORIGIN_COMMAND_LINE,
    ORIGIN_OVERRIDE,
    ORIGIN_AUTOMATIC,
} Origin;

typedef enum { FLAVOR_RECURSIVE, FLAVOR_SIMPLE } Flavor;
typedef enum { EXPORT_DEFAULT, EXPORT_ALWAYS, EXPORT_NEVER, EXPORT_IF_SET } Export;

typedef struct Variable Variable;
struct Variable {
    Str name;
    Str value;       // ends in a NUL
    size_t capacity; // of the value's storage if `+=` may write there, or else 0
    Location where;
    Origin origin;
    Flavor flavor;
    Export export;
    bool is_private;
    bool appends; // a target's `+=`: the value follows that of the outer scopes
    bool is_expanding;
    bool is_undefined;
    Variable *next; // in its set
};

typedef struct VariableSet VariableSet;

typedef struct Scope Scope;
struct Scope {
    VariableSet *set; // may be NULL
    const Scope *parent;
    bool inherits; // `parent` is another target's, so private variables are hidden from there on
    // Gives the value of an automatic variable, whose name is one of the characters @%<?^+|*.
    // Returns false if it has none. The D and F forms are derived from these. May be NULL.
    bool (*automatic)(Make *make, void *context, char name, Str *value);
    void *context;
};

// Creates `make->variables` with the variables of `environment` and make's own (MAKE_VERSION,
// SHELL, .SHELLFLAGS, CURDIR, MAKELEVEL, .FEATURES and so on). The driver defines MAKE,
// MAKE_COMMAND, MAKEFLAGS, MFLAGS, MAKEOVERRIDES, MAKECMDGOALS and MAKE_RESTARTS.
void variables_create(Make *make, char **environment);
// Defines CC, COMPILE.c and their kin, unless -R was given; or removes them, for a late -R.
void variables_define_builtin(Make *make);
void variables_remove_builtin(Make *make);
// Gives the built-in variables the values that .POSIX asks for.
void variables_define_posix(Make *make);

// Defines a global variable, copying both strings, unless it has a stronger origin. Returns it.
Variable *variable_define(Make *make, Str name, Str value, Origin origin, Flavor flavor);
// Returns NULL if there is no such variable.
Variable *variable_find(Make *make, const Scope *scope, Str name);
// If `word` is an assignment, carries it out and returns the variable; or else returns NULL.
Variable *variable_assign_argument(Make *make, const char *word, Origin origin);

// Returns the scope of the target `name`: `own` (its target-specific variables, or NULL), then
// those of the patterns that it matches, then `parent`, the scope of the target that needs it.
// The result is never NULL. For automatic variables, put a Scope of your own in front of it.
const Scope *scope_for_target(Make *make, Str name, VariableSet *own, const Scope *parent);

// Appends the expansion of `text`. Errors are reported at `make->reading`.
void expand_into(Make *make, const Scope *scope, Str text, Buffer *result);
// These return text that lasts as long as the run and ends in a NUL.
Str expand(Make *make, const Scope *scope, Str text);
Str expand_variable(Make *make, const Scope *scope, Str name); // never warns that it is undefined

// Returns the environment for a recipe's commands, with MAKELEVEL one higher; it ends in NULL.
char **variables_environment(Make *make, const Scope *scope);

// For -p: the global and pattern-specific variables; and one target's, each line after `prefix`.
void variables_print(Make *make);
void variable_set_print(Make *make, const VariableSet *set, const char *prefix);

enum { LONGEST_TEXT = 256 << 20 };
_Noreturn COLD void refuse_length(Make *make);

// Stops the run if a value or an expansion has grown past the limit.
static inline void check_length(Make *make, size_t length) {
    if (UNLIKELY(length > LONGEST_TEXT))
        refuse_length(make);
}
