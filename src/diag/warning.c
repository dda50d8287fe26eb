// The meaning of -W options.
#include "diag/warning.h"

#include <stdlib.h>

typedef struct {
    Str name;
    WarningGroup group;
    const char *help;
} WarningRow;

static const WarningRow rows[] = {
#define WARNING(id, name, group, help) {{name, sizeof(name) - 1}, GROUP_##group, help},
#include "diag/warnings.def"
#undef WARNING
};

static const char *const gcc_names[] = {
#include "diag/gcc_warnings.def"
};

static const char *const group_names[GROUP_NONE] = {[GROUP_DEFAULT] = "",
                                                    [GROUP_ALL] = "all",
                                                    [GROUP_EXTRA] = "extra",
                                                    [GROUP_PEDANTIC] = "pedantic"};

// Options that stand for other warnings besides any of their own name.
static const struct {
    const char *name;
    const char *member;
} families[] = {
    {"comments", "comment"},
    {"conversion", "float-conversion"},
    {"conversion", "sign-conversion"},
    {"format", "format-extra-args"},
    {"format", "format-zero-length"},
    {"format", "nonnull"},
    {"format=2", "format-nonliteral"},
    {"format=2", "format-security"},
    {"implicit", "implicit-function-declaration"},
    {"implicit", "implicit-int"},
    {"uninitialized", "maybe-uninitialized"},
    {"unused", "unused-but-set-variable"},
    {"unused", "unused-const-variable"},
    {"unused", "unused-function"},
    {"unused", "unused-label"},
    {"unused", "unused-local-typedefs"},
    {"unused", "unused-value"},
    {"unused", "unused-variable"},
};

enum { HELP_COLUMN = 36 };

// Returns WARNING_ALWAYS if there is no such warning.
static Warning find_warning(Str name) {
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (str_equal(rows[warning].name, name))
            return warning;
    }
    return WARNING_ALWAYS;
}

// Returns GROUP_DEFAULT if there is no such group.
static WarningGroup find_group(Str name) {
    for (WarningGroup group = GROUP_ALL; group < GROUP_NONE; group++) {
        if (str_equal(str_from(group_names[group]), name))
            return group;
    }
    return GROUP_DEFAULT;
}

static int compare_names(const void *name, const void *element) {
    return str_compare_text(*(const Str *)name, *(const char *const *)element);
}

static bool is_gcc_name(Str name) {
    return bsearch(&name, gcc_names, COUNT_OF(gcc_names), sizeof gcc_names[0], compare_names);
}

// Returns "format" for "format=2", and any name that takes no value unchanged.
static Str without_value(Str name) {
    const char *equals = memchr(name.text, '=', name.length);
    if (!equals)
        return name;
    size_t length = (size_t)(equals - name.text);
    return is_gcc_name((Str){name.text, length + 1}) ? (Str){name.text, length} : name;
}

// Sets the switches of the warning called `name` and of its family. Returns whether it is known.
static bool set_switches(uint8_t switches[WARNING_COUNT], Str name, bool on) {
    Str stem = without_value(name);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        Str family = str_from(families[i].name);
        if (!str_equal(family, name) && !str_equal(family, stem))
            continue;
        Warning member = find_warning(str_from(families[i].member));
        if (member != WARNING_ALWAYS && switches[member] < TOGGLE_OFF)
            switches[member] = on ? TOGGLE_FAMILY_ON : TOGGLE_FAMILY_OFF;
    }
    Warning warning = find_warning(stem);
    if (warning != WARNING_ALWAYS)
        switches[warning] = on ? TOGGLE_ON : TOGGLE_OFF;
    return warning != WARNING_ALWAYS || stem.length < name.length || is_gcc_name(name);
}

static bool is_level(Str value, char highest) {
    return value.length == 1 && value.text[0] >= '0' && value.text[0] <= highest;
}

// A level replaces the one before it. Returns false if `name` has one that is out of range.
static bool set_level(WarningSettings *settings, Str name) {
    if (str_take_prefix(&name, STR("implicit-fallthrough=")) && name.length) {
        settings->fallthrough_level = (uint8_t)(name.text[0] - '0');
        return is_level(name, '5');
    }
    if (!str_take_prefix(&name, STR("format=")) || name.length == 0)
        return true;
    set_switches(settings->is_on, STR("format=2"), false);
    return is_level(name, '2');
}

static bool set_on(WarningSettings *settings, Str name, bool on) {
    if (on && !set_level(settings, name))
        return false;
    WarningGroup group = find_group(name);
    if (group != GROUP_DEFAULT)
        settings->group_is_on[group] = on;
    on = on && !str_ends_with(name, STR("=0"));
    return set_switches(settings->is_on, name, on) || group != GROUP_DEFAULT;
}

static bool set_error(WarningSettings *settings, Str name, bool on) {
    bool named[WARNING_COUNT] = {0};
    if (!warning_select(name, named))
        return false;
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (named[warning])
            settings->is_error[warning] = on ? TOGGLE_ON : TOGGLE_OFF;
    }
    return !on || set_on(settings, name, true);
}

bool warning_apply(WarningSettings *settings, const char *option) {
    Str name = *option ? str_from(option) : STR("extra");
    bool on = !str_take_prefix(&name, STR("no-"));
    if (str_take_prefix(&name, STR("error=")))
        return set_error(settings, name, on);
    if (str_equal(name, STR("error-implicit-function-declaration")))
        return set_error(settings, STR("implicit-function-declaration"), on);
    if (str_equal(name, STR("error")))
        settings->all_are_errors = on;
    else if (str_equal(name, STR("system-headers")))
        settings->in_system_headers = on;
    else if (str_equal(name, STR("fatal-errors")))
        settings->errors_are_fatal = on;
    else // Turning off an unknown warning is harmless, and builds rely on gcc's allowing it.
        return set_on(settings, name, on) || !on;
    return true;
}

bool warning_select(Str name, bool named[WARNING_COUNT]) {
    uint8_t switches[WARNING_COUNT] = {0};
    WarningGroup group = find_group(name);
    bool is_known = set_switches(switches, name, true);
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        named[warning] = switches[warning] != TOGGLE_UNSET ||
                         (group != GROUP_DEFAULT && rows[warning].group == group);
    }
    return is_known || group != GROUP_DEFAULT;
}

bool warning_is_on(const WarningSettings *settings, Warning warning) {
    Toggle state = settings->is_on[warning];
    if (state != TOGGLE_UNSET)
        return state == TOGGLE_ON || state == TOGGLE_FAMILY_ON;
    WarningGroup group = rows[warning].group;
    return group == GROUP_DEFAULT || (group != GROUP_NONE && settings->group_is_on[group]);
}

const char *warning_name(Warning warning) {
    return rows[warning].name.text;
}

const char *warning_help(Warning warning) {
    return rows[warning].help;
}

static bool is_family(const char *name) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strcmp(families[i].name, name) == 0 &&
            find_warning(str_from(families[i].member)) != WARNING_ALWAYS)
            return true;
    }
    return false;
}

static void consider_name(Arena *arena, Str prefix, Str name, Speller *speller) {
    speller_consider(speller,
                     str_from(arena_format(arena, "%.*s%.*s", STR_ARGS(prefix), STR_ARGS(name))));
}

void warning_consider_names(Arena *arena, Str prefix, Speller *speller) {
    for (const WarningRow *row = rows; row < rows + WARNING_COUNT; row++)
        consider_name(arena, prefix, row->name, speller);
    for (size_t i = 0; i < COUNT_OF(gcc_names); i++)
        consider_name(arena, prefix, without_value(str_from(gcc_names[i])), speller);
    for (size_t i = 0; i < COUNT_OF(group_names); i++)
        if (group_names[i])
            consider_name(arena, prefix, str_from(group_names[i]), speller);
    consider_name(arena, prefix, STR("error"), speller);
}

void warning_describe_all(Buffer *text) {
    buffer_text(text, "Warnings:\n");
    for (const WarningRow *row = rows; row < rows + WARNING_COUNT; row++) {
        if (row->name.length == 0)
            continue;
        buffer_format(text, "  -W%-*s %s", HELP_COLUMN, row->name.text, row->help);
        if (row->group == GROUP_DEFAULT)
            buffer_text(text, " (on by default)");
        else if (row->group != GROUP_NONE)
            buffer_format(text, " (in -W%s)", group_names[row->group]);
        buffer_byte(text, '\n');
    }
    buffer_text(text, "\nAccepted for gcc's sake:\n");
    for (size_t i = 0; i < COUNT_OF(gcc_names); i++) {
        const char *name = gcc_names[i];
        if (find_warning(without_value(str_from(name))) == WARNING_ALWAYS && !is_family(name))
            buffer_format(text, "  -W%-*s checks nothing\n", HELP_COLUMN, name);
    }
}
