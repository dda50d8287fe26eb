// Make's options. One table gives the parsing, the --help text and the contents of MAKEFLAGS, in
// which the options stand in the table's order.
#include "make/flags.h"

#include "base/options.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

typedef enum { SET, CLEAR, IGNORED, TEXT, LIST, JOBS, LOAD } Kind;
// Which sub-makes hear of an option.
typedef enum { PRIVATE, PASSED, PASSED_FOR_GOALS } Reach;

typedef struct {
    char letter;      // or 0
    const char *name; // or NULL
    Kind kind;
    bool is_in_flags; // `offset` is into Flags, not MakeOptions
    size_t offset;
    Reach reach;
    const char *help;
    const char *value_name;
    const char *implied; // makes the value optional
} Switch;

#define OPTION(field) false, offsetof(MakeOptions, field)
#define FLAG(field) true, offsetof(Flags, field)
#define ROW(letter, name, kind, field, reach, ...)                                                 \
    { letter, name, kind, field, reach, .help = __VA_ARGS__ }

static const Switch switches[] = {
#include "make/flags.def"
};

enum { FIRST_LONG_CODE = 256 };

static void *field_of(Make *make, const Flags *flags, const Switch *row) {
    return (row->is_in_flags ? (char *)flags : (char *)&make->options) + row->offset;
}

static int code_of(const Switch *row) {
    return row->letter ? row->letter : FIRST_LONG_CODE + (int)(row - switches);
}

static int argument_kind(const Switch *row) {
    return !row->value_name ? no_argument : row->implied ? optional_argument : required_argument;
}

void flags_print_usage(Make *make, int descriptor) {
    Option options[COUNT_OF(switches)] = {0};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const Switch *row = &switches[i];
        const char *letter = row->letter ? arena_format(make->arena, "-%c, ", row->letter) : "";
        const char *name = row->name ? arena_format(make->arena, "%s--%s", letter, row->name)
                                     : arena_format(make->arena, "-%c", row->letter);
        unsigned forms = !row->value_name ? 0
                         : row->implied   ? VALUE_EQUALS | VALUE_OPTIONAL
                                          : VALUE_EQUALS;
        options[i] = (Option){name, 0, forms, row->value_name, row->help};
    }
    Buffer text = {.arena = make->arena};
    buffer_format(&text, "Usage: %s [options] [target] ...\nOptions:\n", make->program);
    options_describe(&(OptionTable){.options = options, .count = COUNT_OF(options)}, &text);
    make_write(make, descriptor, buffer_contents(&text));
}

static bool set_jobs(Make *make, Flags *flags, const char *value) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*value && (*end || count < 1 || count > INT_MAX)) {
        make_error(make, NOWHERE, "the '-j' option requires a positive integer argument");
        return false;
    }
    flags->jobs = (unsigned)count;
    flags->has_jobs = true;
    return true;
}

static bool apply(Make *make, Flags *flags, const Switch *row, const char *value) {
    void *field = field_of(make, flags, row);
    if ((row->kind == TEXT || row->kind == LIST) && !*value) {
        make_error(make, NOWHERE, "the '%s%s' option requires a non-empty string argument",
                   row->letter ? "-" : "--", row->letter ? (char[]){row->letter, 0} : row->name);
        return false;
    }
    if (row->kind == SET || row->kind == CLEAR)
        *(bool *)field = row->kind == SET;
    else if (row->kind == TEXT)
        *(const char **)field = value;
    else if (row->kind == LIST)
        PUSH(make->arena, (StringList *)field, value);
    else if (row->kind == LOAD)
        *(double *)field = strtod(value, NULL);
    return row->kind != JOBS || set_jobs(make, flags, value);
}

static void read_operand(Make *make, Flags *flags, const char *word, bool may_be_goal) {
    Variable *variable = variable_assign_argument(make, word, ORIGIN_COMMAND_LINE);
    if (!variable) {
        if (may_be_goal && *word && strcmp(word, "-") != 0)
            PUSH(make->arena, &make->options.goals, word);
        return;
    }
    for (uint32_t i = 0; i < flags->assignments.count; i++) {
        if (flags->assignments.items[i] == variable)
            return;
    }
    PUSH(make->arena, &flags->assignments, variable);
}

static void interpret_words(Make *make, const Flags *flags) {
    static const char *const sync_names[] = {[SYNC_NONE] = "none",
                                             [SYNC_LINE] = "line",
                                             [SYNC_TARGET] = "target",
                                             [SYNC_RECURSE] = "recurse"};
    MakeOptions *options = &make->options;
    options->no_builtin_rules |= options->no_builtin_variables;
    options->debug = flags->debug_all;
    for (uint32_t i = 0; i < flags->debug_words.count; i++) {
        const char *word = flags->debug_words.items[i];
        if (!strchr("abijmnv", tolower((unsigned char)*word)))
            make_fatal(make, NOWHERE, "unknown debug level specification '%s'", word);
        options->debug = tolower((unsigned char)*word) != 'n';
    }
    if (!flags->output_sync)
        return;
    for (options->output_sync = 0; options->output_sync < COUNT_OF(sync_names);
         options->output_sync++) {
        if (strcmp(flags->output_sync, sync_names[options->output_sync]) == 0)
            return;
    }
    options->output_sync = SYNC_NONE;
    make_fatal(make, NOWHERE, "unknown output-sync type '%s'", flags->output_sync);
}

// -j and -l take the next word only if it is a number.
static bool takes_next_word(const Switch *row, const char *word) {
    return word && *word && (row->kind == JOBS || row->kind == LOAD) &&
           !word[strspn(word, row->kind == JOBS ? "0123456789" : "0123456789.")];
}

static const char *describe_for_getopt(Arena *arena, struct option *names) {
    Buffer letters = {.arena = arena};
    buffer_byte(&letters, '-');
    for (const Switch *row = switches; row < switches + COUNT_OF(switches); row++) {
        if (row->name)
            *names++ = (struct option){row->name, argument_kind(row), NULL, code_of(row)};
        if (row->letter) {
            buffer_byte(&letters, row->letter);
            buffer_fill(&letters, ':', (size_t)argument_kind(row));
        }
    }
    return buffer_terminate(&letters);
}

static bool read_words(Make *make, Flags *flags, StringList words, bool is_command_line) {
    struct option names[COUNT_OF(switches) + 1] = {0};
    const char *letters = describe_for_getopt(make->arena, names);
    int count = (int)words.count + 1;
    char **vector = NEW_ARRAY(make->arena, char *, words.count + 2);
    for (int i = 0; i < count; i++)
        vector[i] = (char *)(i == 0 ? make->program : words.items[i - 1]);
    bool is_valid = true;
    opterr = is_command_line;
    optind = 0;
    for (int code; (code = getopt_long(count, vector, letters, names, NULL)) != -1;) {
        const Switch *row = switches;
        while (row < switches + COUNT_OF(switches) && code_of(row) != code)
            row++;
        if (code == 1) {
            read_operand(make, flags, optarg, is_command_line);
        } else if (row == switches + COUNT_OF(switches)) {
            is_valid = false;
        } else if (is_command_line || !row->letter || !strchr("CfhoW", row->letter)) {
            const char *value = optarg                                 ? optarg
                                : takes_next_word(row, vector[optind]) ? vector[optind++]
                                                                       : row->implied;
            is_valid &= apply(make, flags, row, value ? value : "");
        }
    }
    for (int i = optind; i < count; i++)
        read_operand(make, flags, vector[i], is_command_line);
    interpret_words(make, flags);
    return is_valid;
}

bool flags_read_arguments(Make *make, Flags *flags, StringList words) {
    return read_words(make, flags, words, true);
}

void flags_read_variable(Make *make, Flags *flags, const char *name) {
    Str text = expand_variable(make, NULL, str_from(name));
    StringList words = {0};
    char *out = arena_allocate(make->arena, text.length + 1);
    for (const char *at = text.text; text.length != 0 && *(at += strspn(at, " \t"));) {
        PUSH(make->arena, &words, out);
        for (; *at && !isblank((unsigned char)*at); at++)
            *out++ = *at == '\\' && at[1] ? *++at : *at;
        *out++ = '\0';
    }
    if (words.count == 0)
        return;
    if (words.items[0][0] != '-' && !strchr(words.items[0], '='))
        words.items[0] = arena_format(make->arena, "-%s", words.items[0]);
    read_words(make, flags, words, false);
}

static void append_quoted(Buffer *text, Str word) {
    for (size_t i = 0; i < word.length; i++) {
        if (word.text[i] == '$')
            buffer_byte(text, '$');
        else if (isblank((unsigned char)word.text[i]) || word.text[i] == '\\')
            buffer_byte(text, '\\');
        buffer_byte(text, word.text[i]);
    }
}

static void append_option(Buffer *text, const Switch *row, const char *value) {
    if (row->letter)
        buffer_format(text, " -%c", row->letter);
    else
        buffer_format(text, *value ? " --%s=" : " --%s", row->name);
    append_quoted(text, str_from(value));
}

static void append_values(Make *make, const Flags *flags, const Switch *row, Buffer *text) {
    const void *field = field_of(make, flags, row);
    if (row->kind == TEXT && *(const char *const *)field)
        append_option(text, row, *(const char *const *)field);
    else if (row->kind == JOBS && (flags->jobs != 1 || flags->has_jobs))
        append_option(text, row, flags->jobs ? arena_format(make->arena, "%u", flags->jobs) : "");
    else if (row->kind == LOAD && *(const double *)field > 0)
        append_option(text, row, arena_format(make->arena, "%g", *(const double *)field));
    for (uint32_t i = 0; row->kind == LIST && i < ((const StringList *)field)->count; i++)
        append_option(text, row, ((const StringList *)field)->items[i]);
}

// Text that must survive the expansion of MAKEFLAGS goes into a simple variable of its own.
static void append_evaluations(Make *make, Buffer *text) {
    Buffer words = {.arena = make->arena};
    for (uint32_t i = 0; i < make->options.evaluations.count; i++) {
        buffer_text(&words, i == 0 ? "--eval=" : " --eval=");
        append_quoted(&words, str_from(make->options.evaluations.items[i]));
    }
    if (words.length == 0)
        return;
    variable_define(make, STR("-*-eval-flags-*-"), buffer_contents(&words), ORIGIN_AUTOMATIC,
                    FLAVOR_SIMPLE);
    buffer_text(text, " $(-*-eval-flags-*-)");
}

void flags_define(Make *make, const Flags *flags, FlagsUse use) {
    Buffer text = {.arena = make->arena};
    Buffer words = {.arena = make->arena};
    for (const Switch *row = switches; row < switches + COUNT_OF(switches); row++) {
        if (row->reach == PRIVATE || (row->reach == PASSED_FOR_GOALS && use == FLAGS_FOR_MAKEFILES))
            continue;
        bool is_set = row->kind == SET && *(bool *)field_of(make, flags, row);
        if (is_set && row->letter)
            buffer_byte(&text, row->letter);
        else if (is_set)
            append_option(&words, row, "");
        else if (use != FLAGS_FOR_READING)
            append_values(make, flags, row, &words);
    }
    buffer_str(&text, buffer_contents(&words));
    const char *plain = buffer_terminate(&text);
    plain = *plain == ' ' ? plain + 1 : *plain ? arena_format(make->arena, "-%s", plain) : plain;
    Origin origin = make->options.environment_overrides ? ORIGIN_ENVIRONMENT_OVERRIDE : ORIGIN_FILE;
    variable_define(make, STR("MFLAGS"), str_from(plain),
                    origin == ORIGIN_FILE ? ORIGIN_ENVIRONMENT : origin, FLAVOR_RECURSIVE)
        ->export = EXPORT_ALWAYS;
    if (use != FLAGS_FOR_READING) {
        append_evaluations(make, &text);
        const Variable *overrides = variable_find(make, NULL, STR("MAKEOVERRIDES"));
        if (overrides && overrides->value.length != 0)
            buffer_text(&text, " -- $(MAKEOVERRIDES)");
    }
    Variable *variable =
        variable_define(make, STR("MAKEFLAGS"), buffer_contents(&text), origin, FLAVOR_RECURSIVE);
    if (use == FLAGS_FOR_READING)
        variable->export = EXPORT_ALWAYS;
}

void flags_define_overrides(Make *make, const Flags *flags) {
    Buffer text = {.arena = make->arena};
    for (uint32_t i = flags->assignments.count; i-- != 0;) {
        const Variable *variable = flags->assignments.items[i];
        append_quoted(&text, variable->name);
        buffer_text(&text, variable->flavor == FLAVOR_SIMPLE ? ":=" : "=");
        append_quoted(&text, variable->value);
        buffer_text(&text, i != 0 ? " " : "");
    }
    if (text.length == 0)
        return;
    variable_define(make, STR("-*-command-variables-*-"), buffer_contents(&text), ORIGIN_AUTOMATIC,
                    FLAVOR_SIMPLE);
    variable_define(make, STR("MAKEOVERRIDES"), STR("${-*-command-variables-*-}"),
                    ORIGIN_ENVIRONMENT, FLAVOR_RECURSIVE);
}
