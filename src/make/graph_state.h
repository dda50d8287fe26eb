// What the files that build and walk the graph share among themselves.
#pragma once

#include "make/graph.h"
#include "make/text.h"
#include "make/variable.h"

#include <time.h>

typedef Vector(Pattern) PatternList;

typedef struct {
    PatternList targets;
    PatternList prerequisites; // the normal ones, and then the order-only ones
    uint32_t normal_count;
    Str deferred;   // instead of those, text for a second expansion; otherwise its text is NULL
    Recipe *recipe; // NULL cancels a rule; or, with no prerequisites, names a kind of file
    bool is_terminal;
    bool has_wildcards; // in its prerequisites, to be matched once the stem is in them
    bool is_in_use;     // by the chain that is being tried
} PatternRule;

typedef struct {
    Pattern pattern;
    Words folders;
} SearchPath;

typedef struct Folders Folders;
typedef struct RuleIndex RuleIndex;

struct Graph {
    Map by_name;
    TargetList targets; // in order of first mention
    Vector(PatternRule *) pattern_rules;
    Map pattern_rule_hashes;         // a rule whose hash is not here repeats none of those
    Vector(SearchPath) search_paths; // those of `vpath`, and last that of VPATH
    Words build_folders;             // GPATH
    Target *suffixes;
    Recipe *default_recipe;
    PrerequisiteList extra_prerequisites; // the global .EXTRA_PREREQS

    Folders *folders;
    RuleIndex *rule_index;
    Map impossible; // names that no chain of rules can make
    Map archives;
    Arena scratch;

    TargetList intermediates;  // those whose recipes have been started
    uint64_t early_generation; // when the early times were read
    Timestamp now;
    uint32_t mark;
    uint32_t pass;
    uint32_t explanations; // of missing rules and cycles, so far
    bool is_finished;
    bool has_clock_skew;

    bool deletes_on_error;
    bool is_silent;
    bool ignores_errors;
    bool is_all_secondary;
};

// graph.c

Target *graph_find(const Make *make, Str name);
// Returns a target that is in no table.
Target *target_create(Make *make, Str name);
// Puts `added` before or after the prerequisites that `target` has.
void target_add_prerequisites(Make *make, Target *target, const PrerequisiteList *added,
                              bool in_front);

// Returns the target that the name stands for, of which each later `::` rule is only a part.
static inline Target *first_rule(const Target *target) {
    return target->first_rule ? target->first_rule : (Target *)target;
}

static inline Target *target_resolve(Target *target) {
    while (UNLIKELY(target->renamed))
        target = target->renamed;
    return target;
}

// rule.c

// Appends the targets that expanded text names. If `stem` has text, it replaces each name's %.
void parse_prerequisites(Make *make, Str text, Str stem, PrerequisiteList *list);
// Of two rules with the same patterns, the new one stays only if it `replaces`.
void add_pattern_rule(Make *make, PatternRule rule, bool replaces);
PatternRule parse_pattern_rule(Make *make, Str targets, Str prerequisites);
// Appends `text` with the first % of each word changed to `reference`.
void refer_to_stem(Str text, const char *reference, Buffer *result);

// builtin_rules.c

void add_builtin_suffixes(Make *make);
// Adds the pattern rules that suffix rules stand for, and the built-in ones.
void add_implied_pattern_rules(Make *make);

// automatic.c

// Returns the variables that the target's recipe sees. `stem`, if it has text, stands for $*.
Scope *recipe_scope(Make *make, Target *target, Str stem);
// Returns the value of an automatic variable.
Str automatic_value(Make *make, Target *target, char name);

// implicit.c

// Gives the target the recipe and prerequisites of the best pattern rule, if any applies.
void find_implicit_rule(Make *make, Target *target);

// folders.c

// In a name, this stands for any text with no slash in it and nothing that starts a tail.
enum { ANY_HEAD = 1 };

// The comma is for the built-in rules that ask after "NAME,v".
static inline bool starts_tail(char c) {
    return c == '.' || c == ',';
}

// Returns false only if no file and no target has this name, which may hold one ANY_HEAD.
bool name_may_exist(Make *make, Str name);
// A number that changes whenever name_may_exist might change a "no" to a "yes".
uint64_t folders_version(Make *make);
// Appends in order the paths in the sorted `folders`, each empty or ending in a slash, whose last
// parts match `wildcard`, which has no backslash.
void folders_match(Make *make, const Words *folders, const char *wildcard, Words *names);
// In a large graph, reads on all processors the times and listings that the walk will ask for.
void read_times_ahead(Make *make);

// vpath.c

// Reads VPATH and GPATH.
void finish_search_paths(Make *make);
// Returns where the search paths find `name`, as a file or a target, or else a NULL text.
Str search_paths_find(Make *make, Str name);
// As name_may_exist, for the places where the search paths would look.
bool search_paths_may_find(Make *make, Str name);
// Looks elsewhere for a target that is not under its own name, and sets its path or renames it.
// Returns whether it was found.
bool locate_target(Make *make, Target *target);

// members.c

// Splits `archive(member)`. Returns false for any other name.
bool split_member(Str name, Str *archive, Str *member);
// Replaces each `archive(wildcard)` by the members that it matches, if there are any.
void expand_member_wildcards(Make *make, Words *names);

// Returns TIME_MISSING for a member that is absent, or has no date.
Timestamp member_time(Make *make, Str archive_name, Str name);
// Returns false after reporting an error.
bool touch_member(Make *make, const char *archive, Str name);

// timestamp.c

enum { NANOSECONDS = 1000000000 };

Timestamp timestamp_of(struct timespec time);
// Reports a real error, and takes the file for missing.
Timestamp file_time(Make *make, const char *path);
// `folder` is a descriptor, or AT_FDCWD. Returns TIME_UNKNOWN, with errno set, on a real error.
Timestamp file_time_at(int folder, const char *path);
bool file_exists(const char *path);
// Finds the target's file and sets its time. The target may be renamed by this.
void read_target_time(Make *make, Target *target);
// Does the work of -t. Returns false after reporting an error.
bool touch_target(Make *make, const Target *target);

static inline Timestamp target_time(Make *make, Target *target) {
    if (UNLIKELY(target->time == TIME_UNKNOWN))
        read_target_time(make, target);
    return target->time;
}

// explain.c: the lines that GNU make does not print.

void explain_no_rule(Make *make, const Target *target);
// `target` needs `prerequisite`, for whose sake it is itself being made.
void explain_cycle(Make *make, const Target *target, const Target *prerequisite);
// Says why the recipe is about to run, for --why, --trace and --debug.
void explain_remaking(Make *make, Target *target);
