// Reading gcc's command line. Each row of cc_options.def gives an option's syntax, its help and its
// effect on the Command. The effects that shape the code are in code_options.c.
#include "driver/cc/command.h"
#include "base/make_name.h"

#include "base/fail.h"
#include "base/options.h"
#include "driver/cc/effect.h"
#include "driver/triple.h"

#include <stdlib.h>

static const Choice colors[] = {
    {"always", TOGGLE_ON}, {"never", TOGGLE_OFF}, {"auto", TOGGLE_UNSET}, {0}};

static const Choice message_formats[] = {{"text", MESSAGES_TEXT},
                                         {"sarif", MESSAGES_SARIF},
                                         {"sarif-stderr", MESSAGES_SARIF},
                                         {"sarif-file", MESSAGES_SARIF_FILE},
                                         {0}};

static const OptionTable table;

static void *member_of(const Use *use) {
    return (char *)use->command + use->offset;
}

int choice_given(const Use *use, const Choice *choices) {
    for (; choices->name; choices++) {
        if (strcmp(choices->name, use->value) == 0)
            return choices->value;
    }
    fail("unrecognized argument '%s' to option '%s'", use->value, use->name);
}

bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

unsigned number_given(const Use *use) {
    if (!is_number(use->value))
        fail("argument to '%s' should be a non-negative integer", use->name);
    enum { LARGEST_NUMBER = 1000000 };
    return MIN(strtoul(use->value, NULL, 10), LARGEST_NUMBER);
}

static void set_flag(const Use *use) {
    *(bool *)member_of(use) = use->number;
}

static void set_enumeration(const Use *use) {
    *(unsigned *)member_of(use) = use->number;
}

static void set_text(const Use *use) {
    if (!*use->value)
        fail("missing argument to '%s'", use->name);
    *(const char **)member_of(use) = use->value;
}

static void append(const Use *use) {
    StringList *list = member_of(use);
    PUSH(use->command->arena, list, use->value);
}

static void split_into(const Use *use) {
    string_list_split(use->command->arena, (StringList *)((char *)use->command + use->number),
                      use->value, ",");
}

static void accept(const Use *use) {
    (void)use;
}

void leave_to_target(const Use *use) {
    PUSH(use->command->arena, &use->command->machine_options, use->word);
}

static void ask_for_pie(const Use *use) {
    use->command->is_pie = use->command->asks_for_pie = true;
}

static void refuse(const Use *use) {
    fail("'%s' is not supported", use->word);
}

void pass_over_foreign(const Use *use) {
    PUSH(use->command->arena, &use->command->foreign_options, use->word);
}

void accept_tuning(const Use *use) {
    Tuning tuning = classify_tuning_option(use->command->dialect.machine, use->word);
    if (tuning == TUNING_REFUSED)
        refuse(use);
    if (tuning == TUNING_FOREIGN)
        pass_over_foreign(use);
    if (tuning != TUNING_UNKNOWN)
        return;
    Speller speller = options_speller(use->word);
    consider_tuning_options(use->command->arena, use->command->dialect.machine, use->word,
                            &speller);
    options_fail_unknown(&table, use->word, speller);
}

// The next two check a value, which changes nothing.
static void choose_lto_jobs(const Use *use) {
    static const Choice counts[] = {{"auto", 0}, {"jobserver", 0}, {0}};
    if (use->value && !is_number(use->value))
        choice_given(use, counts);
}

static void choose_linker(const Use *use) {
    static const Choice linkers[] = {{"bfd", 0},  {"gold", 0}, {"lld", 0},
                                     {"mold", 0}, {"kiln", 0}, {0}};
    choice_given(use, linkers);
}

static void add_prefixed_folder(const Use *use) {
    Command *command = use->command;
    if (!command->header_prefix)
        fail("'%s' needs an '-iprefix' before it", use->name);
    const char *folder = arena_format(command->arena, "%s%s", command->header_prefix, use->value);
    StringList *list = use->number ? &command->pp.user_folders : &command->pp.system_folders;
    PUSH(command->arena, list, folder);
}

enum { MAPS_MACROS = 1, MAPS_DEBUG = 2 };

static void add_prefix_map(const Use *use) {
    Command *command = use->command;
    if (!strchr(use->value, '='))
        fail("invalid argument '%s' to '%s'", use->value, use->name);
    if (use->number & MAPS_MACROS)
        PUSH(command->arena, &command->pp.prefix_maps, use->value);
    if (use->number & MAPS_DEBUG)
        PUSH(command->arena, &command->lower.debug_prefix_maps, use->value);
}

static void stop_after(const Use *use) {
    use->command->last_stage = MIN(use->command->last_stage, (Stage)use->number);
}

static void choose_language(const Use *use) {
    use->command->language = language_named(use->value);
}

static void add_macro(const Use *use) {
    PUSH(use->command->arena, &use->command->pp.macros, (MacroOption){use->value, use->number});
}

static void set_include_depth(const Use *use) {
    use->command->pp.max_include_depth = number_given(use);
}

static void write_dependencies(const Use *use) {
    use->command->wants_dependencies = true;
    use->command->dependencies.omits_system_headers = use->number;
}

static void print_dependencies(const Use *use) {
    write_dependencies(use);
    use->command->last_stage = STAGE_PREPROCESS;
    use->command->print.no_text = true;
    use->command->warnings.inhibited = true;
}

static void add_quoted_target(const Use *use) {
    Command *command = use->command;
    const char *target = quote_target(command->arena, use->value);
    PUSH(command->arena, &command->dependencies.targets, target);
}

static void set_warning(const Use *use) {
    if (warning_apply(&use->command->warnings, use->value))
        return;
    const char *error = strstr(use->word, "error=");
    Str prefix = {use->word, error ? (size_t)(error - use->word) + strlen("error=") : 2};
    Speller speller =
        speller_for((Str){use->word, prefix.length + strcspn(use->word + prefix.length, "=")});
    warning_consider_names(use->command->arena, prefix, &speller);
    options_fail_unknown(&table, use->word, speller);
}

static void warn_of_group(const Use *use) {
    warning_apply(&use->command->warnings, use->number == GROUP_ALL ? "all" : "extra");
}

static void be_pedantic(const Use *use) {
    warning_apply(&use->command->warnings, "pedantic");
    use->command->warnings.pedantic_errors |= use->number;
}

static void set_threads(const Use *use) {
    use->command->threads = number_given(use);
}

static void set_most_errors(const Use *use) {
    use->command->warnings.most_errors = number_given(use);
}

static void choose_color(const Use *use) {
    use->command->warnings.color = use->value ? choice_given(use, colors) : TOGGLE_ON;
}

static void choose_message_format(const Use *use) {
    use->command->message_format = choice_given(use, message_formats);
}

static void add_link_word(Command *command, const char *word) {
    PUSH(command->arena, &command->link_words, word);
}

static void add_library(const Use *use) {
    add_link_word(use->command, arena_format(use->command->arena, "-l%s", use->value));
    use->command->has_link_input = true;
}

static void add_linker_words(const Use *use) {
    if (use->number)
        string_list_split(use->command->arena, &use->command->link_words, use->value, ",");
    else
        add_link_word(use->command, use->value);
    use->command->has_link_input = true;
}

static void pass_to_linker(const Use *use) {
    add_link_word(use->command, use->word);
    if (use->value && strcmp(use->word, use->name) == 0)
        add_link_word(use->command, use->value);
}

static void export_dynamic(const Use *use) {
    add_link_word(use->command, "--export-dynamic");
}

static void compress_debug_sections(const Use *use) {
    use->command->as.compression = compression_named(use->value);
    add_link_word(use->command, arena_format(use->command->arena, "--compress-debug-sections=%s",
                                             use->value ? use->value : "zlib"));
}

static void use_threads(const Use *use) {
    use->command->uses_threads = true;
    PUSH(use->command->arena, &use->command->pp.macros, (MacroOption){"_REENTRANT", false});
}

static void link_nothing_standard(const Use *use) {
    use->command->no_start_files = use->command->no_default_libraries = true;
}

// Of several questions the first is answered, as `-dumpfullversion -dumpversion` expects.
static void ask(const Use *use) {
    if (use->command->question != ASK_NOTHING)
        return;
    use->command->question = use->number;
    use->command->subject = use->value;
}

static const Option options[] = {
#define SET(name, member, value, help) {name, 0, 0, "", help},
#define TEXT(name, forms, value_name, member, help) {name, 0, forms, value_name, help},
#define LIST TEXT
#define CALL(name, forms, value_name, function, number, help) {name, 0, forms, value_name, help},
#include "driver/cc/cc_options.def"
#undef SET
#undef TEXT
#undef LIST
#undef CALL
};

// In step with `options`.
static const struct {
    Effect *apply;
    uint32_t offset;
    int number;
} effects[] = {
#define SETTER(member) _Generic(((Command *)0)->member, bool : set_flag, unsigned : set_enumeration)
#define SET(name, member, value, help) {SETTER(member), offsetof(Command, member), value},
#define TEXT(name, forms, value_name, member, help) {set_text, offsetof(Command, member), 0},
#define LIST(name, forms, value_name, member, help) {append, offsetof(Command, member), 0},
#define CALL(name, forms, value_name, function, number, help) {function, 0, number},
#include "driver/cc/cc_options.def"
};

static const OptionTable table = {options, COUNT_OF(options), false};

static void add_input(Command *command, const char *path) {
    Language language =
        command->language != LANGUAGE_NONE ? command->language : language_of_file(path);
    Input input = {path, language, command->link_words.count};
    PUSH(command->arena, &command->inputs, input);
    if (input.language != LANGUAGE_HEADER)
        add_link_word(command, path);
    command->has_link_input = true;
}

// In -Wp, the preprocessor's own -MD and -MMD are followed by a file.
static void read_words(Command *command, StringList words, bool are_for_preprocessor) {
    OptionReader reader = {.table = &table, .words = words};
    for (Argument argument; reader.next < words.count;) {
        if (str_starts_with(str_from(words.items[reader.next]), STR("--print-")))
            words.items[reader.next]++;
        options_next(&reader, &argument);
        if (!argument.option && are_for_preprocessor)
            fail("'%s' is not an option of the preprocessor", argument.word);
        if (!argument.option) {
            add_input(command, argument.value);
            continue;
        }
        size_t row = (size_t)(argument.option - options);
        Use use = {command,        argument.option->name, argument.word,
                   argument.value, effects[row].offset,   effects[row].number};
        effects[row].apply(&use);
        if (use.name[1] == 'm' && use.name[2] != '\0') // it is for some machines only
            leave_to_target(&use);
        if (are_for_preprocessor && effects[row].apply == write_dependencies) {
            if (reader.next == words.count)
                fail("missing filename after '%s'", argument.word);
            command->dependency_file = words.items[reader.next++];
        }
    }
}

void command_read(Command *command, StringList arguments) {
    command->dialect = (Dialect){.standard = STANDARD_C17,
                                 .pic = command->is_embedded ? PIC_LIBRARY : PIC_PROGRAM,
                                 .optimization.ignores_preemption = command->is_embedded};
    command->pp.dialect = &command->dialect;
    command->dialect.sanitizers.recovered = SANITIZE_BY_UBSAN;
    command->is_pie = true;
    command->lower.dwarf_version = 5;
    command->system.sysroot = "";
    read_words(command, arguments, false);
    read_words(command, command->preprocessor_words, true);
    const Machine *machine = command->dialect.machine = choose_machine(command->system.target);
    const char *unknown = read_machine_options(command);
    if (unknown)
        accept_tuning(&(Use){.command = command, .word = unknown});
    command_settle(command);
    command->libc = libc_find(command->arena, machine, &command->system);
}

void command_describe_options(Buffer *text) {
    options_describe(&table, text);
}
