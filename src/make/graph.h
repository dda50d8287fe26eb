// The dependency graph: targets, what they need and their recipes, and the calls by which the
// reader records rules.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "make/make.h"

typedef struct Target Target;
typedef Vector(Target *) TargetList;

typedef struct Recipe {
    Location where;    // of the first line
    Vector(Str) lines; // logical lines, not expanded, without the tab before and the newline after
} Recipe;

typedef struct {
    Target *target;
    bool is_order_only;
    bool is_extra;    // from .EXTRA_PREREQS, so no automatic variable has it
    bool is_deferred; // `target` only holds the text, and any stem, for a second expansion
} Prerequisite;

typedef Vector(Prerequisite) PrerequisiteList;

// Nanoseconds since 1970, moved up to leave room for the values below.
typedef uint64_t Timestamp;
enum { TIME_UNKNOWN, TIME_MISSING, TIME_OLDEST, TIME_EPOCH };
#define TIME_NEWEST UINT64_MAX

typedef enum { TARGET_UNSEEN, TARGET_WAITING, TARGET_RUNNING, TARGET_FINISHED } TargetState;
// From best to worst. OUTCOME_STALE is the answer of -q.
typedef enum { OUTCOME_SUCCESS, OUTCOME_STALE, OUTCOME_FAILED } Outcome;

struct Target {
    Str name;       // as the makefile has it; ends in a NUL
    Str path;       // where the file is: the name, unless VPATH found it elsewhere; ends in a NUL
    Timestamp time; // as last seen
    PrerequisiteList prerequisites;
    Recipe *recipe;                // or NULL
    struct VariableSet *variables; // the target-specific ones, or NULL: the reader's to fill
    const struct Scope *scope;     // once it has been needed
    Target *parent;                // the target for whose sake this one is being made, or NULL
    Target *first_rule;            // of a `::` target: the one that the name stands for; or NULL
    Target *last_rule;             // kept by the first
    Target *next_rule;             // each later `::` rule is a Target of its own
    TargetList *group;             // all that one run of the recipe makes, or NULL
    Str stem;
    struct TargetJob *job; // once its recipe has been started
    Target *renamed;       // the target that VPATH has shown this one to be, or NULL
    Timestamp early_time;  // read ahead of need, and good until a command has run
    Location where;        // of its latest rule
    uint32_t pass;         // the last pass of the walk that came here
    uint32_t mark;         // for finding duplicates
    uint8_t state;         // a TargetState
    uint8_t outcome;       // an Outcome
    bool is_target : 1;    // stands to the left of a colon
    bool is_phony : 1;
    bool is_precious : 1;
    bool is_silent : 1;      // named by .SILENT
    bool ignores_errors : 1; // named by .IGNORE
    bool is_intermediate : 1;
    bool is_secondary : 1;
    bool is_goal : 1;
    bool is_built_in : 1;
    bool is_mentioned : 1; // some rule names it
    bool has_coarse_time : 1;
    bool was_searched : 1; // for an implicit rule
    bool is_visiting : 1;
    bool was_remade : 1;
    bool is_made_here : 1; // what VPATH found was out of date
    bool has_default_recipe : 1;
    bool has_unreported_failure : 1;
};

// A rule line. All the text has been expanded once, and is otherwise as written, with its
// backslashes, wildcards, `lib(a b)` and `|`. None of it needs to outlive the call.
typedef struct {
    Location where;
    Str targets;
    Str pattern; // the middle part of a static pattern rule; otherwise its text is NULL
    Str prerequisites;
    Recipe *recipe; // or NULL; this one must last
    bool is_double_colon;
    bool is_grouped; // &:
} RuleLine;

// Sets `make->graph`, with the built-in suffixes and rules unless the options say -r.
void graph_create(Make *make);

// Returns the target called `name`, less any leading "./", which is added if it is new. The name
// is copied.
Target *graph_target(Make *make, Str name);
// The same for a name with no leading "./", given the low half of its hash_bytes.
Target *graph_target_hashed(Make *make, Str name, uint32_t hash);
// Returns NULL for a new name. Many threads may call it while none adds a target.
Target *graph_find_hashed(const Make *make, Str name, uint32_t hash);

// Makes room for so many more targets.
void graph_reserve(Make *make, size_t count);

// Records a rule of any kind, once its recipe is complete.
void graph_add_rule(Make *make, const RuleLine *line);
// Returns the first name in a rule's `targets` that may be the default goal, or NULL. The reader
// asks at each rule line for as long as .DEFAULT_GOAL is empty. This is also where .POSIX is seen.
const char *graph_default_goal(Make *make, Str targets);
// The quick way to record `target: prerequisites`, for plain names and no recipe.
void graph_add_dependencies(Make *make, Target *target, Target *const *prerequisites, size_t count,
                            Location where);
// Obeys `vpath ARGUMENTS`, given the expanded arguments.
void graph_vpath(Make *make, Str arguments);

// Ends the reading: obeys the special targets, VPATH, -o and -W, turns suffix rules into pattern
// rules and does the second expansion. After this a new rule is an error.
void graph_finish(Make *make);

// The rules part of -p, --list and --graph, on standard output.
void graph_print_rules(Make *make);
void graph_print_targets(Make *make);
void graph_print_graphviz(Make *make, const TargetList *goals);
