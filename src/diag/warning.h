// Warning switches: which warnings are on, which are errors, and how messages look.
#pragma once

#include "base/buffer.h"
#include "base/spelling.h"

typedef enum {
#define WARNING(id, name, group, help) WARNING_##id,
#include "diag/warnings.def"
#undef WARNING
    WARNING_COUNT
} Warning;

typedef enum { GROUP_DEFAULT, GROUP_ALL, GROUP_EXTRA, GROUP_PEDANTIC, GROUP_NONE } WarningGroup;

// A warning's own option outranks that of a family such as -Wunused, in whichever order they come.
typedef enum {
    TOGGLE_UNSET,
    TOGGLE_FAMILY_OFF,
    TOGGLE_FAMILY_ON,
    TOGGLE_OFF,
    TOGGLE_ON,
} Toggle;

// What the command line asked for. All zeros are the defaults.
typedef struct WarningSettings {
    uint8_t is_on[WARNING_COUNT];    // each a Toggle
    uint8_t is_error[WARNING_COUNT]; // each a Toggle
    bool group_is_on[GROUP_NONE];
    bool inhibited;            // -w
    bool all_are_errors;       // -Werror
    bool pedantic_errors;      // -pedantic-errors
    bool in_system_headers;    // -Wsystem-headers
    bool errors_are_fatal;     // -Wfatal-errors
    uint8_t fallthrough_level; // zero if none was given
    bool hides_source;         // -fno-diagnostics-show-caret
    bool hides_option;         // -fno-diagnostics-show-option
    Toggle color;              // if unset, only on a terminal
    unsigned most_errors;      // zero for no limit
} WarningSettings;

// Applies what follows -W, such as "all", "no-shadow" or "error=format". Returns false if gcc
// would refuse it.
bool warning_apply(WarningSettings *settings, const char *option);

// Marks, in `named`, the warnings that a name such as "shadow", "unused" or "all" stands for.
// Returns false if the name is unknown.
bool warning_select(Str name, bool named[WARNING_COUNT]);

bool warning_is_on(const WarningSettings *settings, Warning warning);
// Returns what follows -W, which is empty for a warning without a switch.
const char *warning_name(Warning warning);
const char *warning_help(Warning warning);

// Offers `speller` each name that may follow -W, after `prefix`.
void warning_consider_names(Arena *arena, Str prefix, Speller *speller);

// Appends the text of --help=warnings.
void warning_describe_all(Buffer *text);
