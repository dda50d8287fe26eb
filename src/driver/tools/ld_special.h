// A linker command while it is read, and the options that do more than store something in it.
#pragma once

#include "base/options.h"
#include "link/link.h"

typedef struct {
    LinkOptions options;
    InputMode mode;
    Vector(InputMode) saved_modes;
    Vector(Argument) deferred; // those whose meaning depends on the target
    unsigned open_groups;
    bool shows_version;
    bool shows_script;
    bool has_script_option;
    const char *default_script;
    bool is_embedded;
    bool is_done; // --help or --version has been answered
} Command;

// An option's id holds its action, the offset of a field of Command, and a small value.
typedef enum { DO_SPECIAL, DO_FLAG, DO_CHOICE, DO_TEXT, DO_LIST, DO_DYNAMIC_FLAG } Action;
#define ID(action, offset, value) ((int)((offset) << 16 | (value) << 4 | (action)))
#define FLAG(field, value) ID(DO_FLAG, offsetof(Command, field), value)
#define CHOICE(field, value) ID(DO_CHOICE, offsetof(Command, options.field), value)
#define TEXT(field) ID(DO_TEXT, offsetof(Command, options.field), 0)
#define LIST(field) ID(DO_LIST, offsetof(Command, options.field), 0)
#define DYNAMIC_FLAG(flag) ID(DO_DYNAMIC_FLAG, 0, flag)
#define SPECIAL(name) ID(DO_SPECIAL, 0, SPECIAL_##name)

typedef enum {
    SPECIAL_NO_EFFECT, // it asks for what is done anyway, or only tunes another linker
    SPECIAL_REFUSED,   // it is listed so that it is not read as a one-letter option with a value
    SPECIAL_ASSIGNMENT,
    SPECIAL_BUILD_ID,
    SPECIAL_COMPRESSION,
    SPECIAL_EMULATION,
    SPECIAL_END_GROUP,
    SPECIAL_ERRATUM,
    SPECIAL_EXCLUDE_LIBS,
    SPECIAL_FORMAT,
    SPECIAL_HASH_STYLE,
    SPECIAL_HELP,
    SPECIAL_INDIRECT_ACCESS,
    SPECIAL_JUST_SYMBOLS,
    SPECIAL_KEYWORD,
    SPECIAL_LIBRARY,
    SPECIAL_ORPHANS,
    SPECIAL_OUTPUT_FORMAT,
    SPECIAL_PAGE_SIZE,
    SPECIAL_POP_STATE,
    SPECIAL_PRINT_MAP,
    SPECIAL_PUSH_STATE,
    SPECIAL_RUN_PATH,
    SPECIAL_SCRIPT,
    SPECIAL_SECTION_START,
    SPECIAL_SORT_COMMON,
    SPECIAL_SORT_SECTION,
    SPECIAL_STACK_SIZE,
    SPECIAL_START,
    SPECIAL_START_GROUP,
    SPECIAL_SYSROOT,
    SPECIAL_TARGET,
    SPECIAL_THREADS,
    SPECIAL_UNRESOLVED,
    SPECIAL_VERBOSE,
    SPECIAL_VERSION,
} Special;

// Adds an input, in the mode that the options before it have set.
void ld_add_input(Arena *arena, Command *command, InputKind kind, const char *name);
// Fails if the option's value is not one that it takes. -z and the options that print are not here.
void ld_apply_special(Arena *arena, Command *command, Special special, const Argument *argument);
// After the last argument: chooses the target if none did, and applies the deferred options.
void ld_settle_target(Arena *arena, Command *command);
