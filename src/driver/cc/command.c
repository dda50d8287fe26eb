// Reading gcc's command line. Each row of cc_options.def gives an option's syntax, its help and its
// effect on the Command.
#include "driver/cc/command.h"
#include "base/make_name.h"

#include "base/charset.h"
#include "base/fail.h"
#include "base/options.h"
#include "driver/triple.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *name;
    int value;
} Choice;

enum { LARGEST_FUNCTION_ALIGNMENT = 1 << 16 };
enum { STRICT = 0x100, UNKNOWN = -1, LARGEST_NUMBER = 1000000 };

static const Choice standards[] = {
    {"gnu89", STANDARD_C89},
    {"gnu90", STANDARD_C89},
    {"gnu99", STANDARD_C99},
    {"gnu9x", STANDARD_C99},
    {"gnu11", STANDARD_C11},
    {"gnu1x", STANDARD_C11},
    {"gnu17", STANDARD_C17},
    {"gnu18", STANDARD_C17},
    {"gnu2x", STANDARD_C23},
    {"gnu23", STANDARD_C23},
    {"c89", STANDARD_C89 | STRICT},
    {"c90", STANDARD_C89 | STRICT},
    {"c99", STANDARD_C99 | STRICT},
    {"c9x", STANDARD_C99 | STRICT},
    {"c11", STANDARD_C11 | STRICT},
    {"c1x", STANDARD_C11 | STRICT},
    {"c17", STANDARD_C17 | STRICT},
    {"c18", STANDARD_C17 | STRICT},
    {"c2x", STANDARD_C23 | STRICT},
    {"c23", STANDARD_C23 | STRICT},
    {"iso9899:1990", STANDARD_C89 | STRICT},
    {"iso9899:199409", STANDARD_C94 | STRICT},
    {"iso9899:1999", STANDARD_C99 | STRICT},
    {"iso9899:199x", STANDARD_C99 | STRICT},
    {"iso9899:2011", STANDARD_C11 | STRICT},
    {"iso9899:2017", STANDARD_C17 | STRICT},
    {"iso9899:2018", STANDARD_C17 | STRICT},
    {0},
};

static const Choice visibilities[] = {
    {"default", VISIBILITY_DEFAULT},
    {"hidden", VISIBILITY_HIDDEN},
    {"protected", VISIBILITY_PROTECTED},
    {"internal", VISIBILITY_INTERNAL},
    {0},
};

static const Choice profile_updates[] = {
    {"single", false}, {"atomic", true}, {"prefer-atomic", true}, {0}};

static const Choice tls_models[] = {{"global-dynamic", TLS_GLOBAL_DYNAMIC},
                                    {"local-dynamic", TLS_LOCAL_DYNAMIC},
                                    {"initial-exec", TLS_INITIAL_EXEC},
                                    {"local-exec", TLS_LOCAL_EXEC},
                                    {0}};

static const Choice flow_protections[] = {{"none", 0},
                                          {"branch", PROTECTS_BRANCHES},
                                          {"return", PROTECTS_RETURNS},
                                          {"full", PROTECTS_BRANCHES | PROTECTS_RETURNS},
                                          {0}};

static const Choice fills[] = {
    {"uninitialized", FILL_NOTHING}, {"zero", FILL_ZERO}, {"pattern", FILL_PATTERN}, {0}};

static const Choice colors[] = {
    {"always", TOGGLE_ON}, {"never", TOGGLE_OFF}, {"auto", TOGGLE_UNSET}, {0}};

static const Choice message_formats[] = {{"text", MESSAGES_TEXT},
                                         {"sarif", MESSAGES_SARIF},
                                         {"sarif-stderr", MESSAGES_SARIF},
                                         {"sarif-file", MESSAGES_SARIF_FILE},
                                         {0}};

static int find_choice(const Choice *choices, const char *name) {
    for (; choices->name; choices++) {
        if (strcmp(choices->name, name) == 0)
            return choices->value;
    }
    return UNKNOWN;
}

// One option as it is met.
typedef struct {
    Command *command;
    const char *name;
    const char *word;
    const char *value;
    size_t offset; // of a member of the Command
    int number;
} Use;

static const OptionTable table;

static void *member_of(const Use *use) {
    return (char *)use->command + use->offset;
}

static int chosen(const Use *use, const Choice *choices) {
    int value = find_choice(choices, use->value);
    if (value == UNKNOWN)
        fail("unrecognized argument '%s' to option '%s'", use->value, use->name);
    return value;
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static unsigned number_given(const Use *use) {
    if (!is_number(use->value))
        fail("argument to '%s' should be a non-negative integer", use->name);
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

static void split(Arena *arena, StringList *list, const char *text) {
    for (char *rest = arena_string(arena, str_from(text)); rest;) {
        const char *word = strsep(&rest, ",");
        if (*word)
            PUSH(arena, list, word);
    }
}

static void split_into(const Use *use) {
    split(use->command->arena, (StringList *)((char *)use->command + use->number), use->value);
}

static void accept(const Use *use) {
    (void)use;
}

static void leave_to_target(const Use *use) {
    PUSH(use->command->arena, &use->command->machine_options, use->word);
}

static void ask_for_pie(const Use *use) {
    use->command->is_pie = use->command->asks_for_pie = true;
}

static void refuse(const Use *use) {
    fail("'%s' is not supported", use->word);
}

static void pass_over_foreign(const Use *use) {
    PUSH(use->command->arena, &use->command->foreign_options, use->word);
}

static void tune(const Use *use) {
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
        chosen(use, counts);
}

static void choose_linker(const Use *use) {
    static const Choice linkers[] = {{"bfd", 0},  {"gold", 0}, {"lld", 0},
                                     {"mold", 0}, {"kiln", 0}, {0}};
    chosen(use, linkers);
}

static void choose_optimization(const Use *use) {
    static const OptimizationLevel numbered[] = {OPTIMIZE_NOTHING, OPTIMIZE_SOME, OPTIMIZE_SPEED,
                                                 OPTIMIZE_MOST};
    static const Choice named[] = {{"", OPTIMIZE_SOME},     {"g", OPTIMIZE_FOR_DEBUGGING},
                                   {"s", OPTIMIZE_SIZE},    {"z", OPTIMIZE_SIZE},
                                   {"fast", OPTIMIZE_MOST}, {0}};
    use->command->dialect.optimization.level =
        is_number(use->value) ? numbered[MIN(number_given(use), COUNT_OF(numbered) - 1)]
                              : (OptimizationLevel)chosen(use, named);
    use->command->choices.is_fast_level = strcmp(use->value, "fast") == 0;
}

static void require_pass(const Use *use, const char *name) {
    if (!opt_is_pass(name))
        fail("'%s' is not a pass, in '%s'", name, use->word);
}

static void show_ir(const Use *use) {
    Command *command = use->command;
    if (use->value)
        require_pass(use, use->value);
    command->lower.opt.prints = true;
    command->lower.opt.shown_pass = use->value;
    command->last_stage = MIN(command->last_stage, STAGE_COMPILE);
}

static void choose_passes(const Use *use) {
    OptOptions *options = &use->command->lower.opt;
    options->has_pass_list = true;
    split(use->command->arena, &options->passes, use->value);
    for (uint32_t i = 0; i < options->passes.count; i++)
        require_pass(use, options->passes.items[i]);
}

static void limit_rewrites(const Use *use) {
    number_given(use);
    use->command->lower.opt.has_rewrite_limit = true;
    use->command->lower.opt.rewrite_limit = strtoull(use->value, NULL, 10);
}

static void choose_code_model(const Use *use) {
    use->command->dialect.has_far_data = strcmp(use->value, "medium") == 0;
}

static void choose_stack_reuse(const Use *use) {
    static const Choice reuses[] = {{"all", false}, {"named_vars", true}, {"none", true}, {0}};
    use->command->lower.keeps_slots_apart = chosen(use, reuses);
}

static void pack_structs(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    if (!use->value) {
        dialect->packs_structs = true;
        return;
    }
    dialect->packing = number_given(use);
    if (!is_power_of_two(dialect->packing) || dialect->packing > LARGEST_PACKING)
        fail("structure alignment must be a small power of two, not %s", use->value);
}

// What follows a colon only limits the padding.
static void align_functions(const Use *use) {
    if (!use->value)
        return;
    Use first = *use;
    first.value = arena_string(use->command->arena, (Str){use->value, strcspn(use->value, ":")});
    unsigned least = number_given(&first);
    if (least > LARGEST_FUNCTION_ALIGNMENT)
        fail("'%s' is not between 0 and %d", use->word, LARGEST_FUNCTION_ALIGNMENT);
    unsigned alignment = 1;
    while (alignment < least)
        alignment *= 2;
    use->command->lower.function_alignment = alignment;
}

// UTF-8 needs no conversion, and so has no name.
static const char *charset_given(const Use *use) {
    if (strcasecmp(use->value, "UTF-8") == 0 || strcasecmp(use->value, "UTF8") == 0)
        return NULL;
    if (!*use->value || !charset_extends_ascii(use->command->arena, use->value))
        fail("'%s' is not supported: the character set is unknown or does not extend ASCII",
             use->word);
    return use->value;
}

static void choose_input_charset(const Use *use) {
    use->command->dialect.input_charset = charset_given(use);
}

static void choose_execution_charset(const Use *use) {
    use->command->dialect.execution_charset = charset_given(use);
}

static void add_prefixed_folder(const Use *use) {
    Command *command = use->command;
    if (!command->header_prefix)
        fail("'%s' needs an '-iprefix' before it", use->name);
    const char *folder = arena_format(command->arena, "%s%s", command->header_prefix, use->value);
    StringList *list = use->number ? &command->pp.user_folders : &command->pp.system_folders;
    PUSH(command->arena, list, folder);
}

// A bare -g never lowers the level.
static void choose_debug_level(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    const char *level = use->value ? use->value : "";
    if (level[0] == '\0')
        dialect->debug = MAX(dialect->debug, DEBUG_VARIABLES);
    else if (level[0] >= '0' && level[0] <= '0' + DEBUG_MACROS && level[1] == '\0')
        dialect->debug = level[0] - '0';
    else
        tune(use);
}

static void choose_dwarf(const Use *use) {
    unsigned version = number_given(use);
    if (version < 2 || version > 5)
        fail("DWARF version %u is not supported", version);
    use->command->lower.dwarf_version = version;
    choose_debug_level(&(Use){.command = use->command});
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
    const char *target = quote_for_make(command->arena, use->value);
    PUSH(command->arena, &command->dependencies.targets, target);
}

static void choose_standard(const Use *use) {
    if (use->value && strstr(use->value, "++")) {
        pass_over_foreign(use);
        return;
    }
    int choice = use->value ? chosen(use, standards) : STANDARD_C89 | STRICT;
    use->command->dialect.standard = choice & ~STRICT;
    use->command->dialect.is_strict = choice & STRICT;
}

// Knowing fewer functions than was asked changes no program's meaning.
static void turn_off_builtins(const Use *use) {
    use->command->dialect.no_builtin = true;
}

static void choose_visibility(const Use *use) {
    use->command->dialect.visibility = chosen(use, visibilities);
}

static void choose_flow_protection(const Use *use) {
    leave_to_target(use);
    use->command->dialect.hardening.flow =
        use->value ? chosen(use, flow_protections) : PROTECTS_BRANCHES | PROTECTS_RETURNS;
}

static void choose_branch_protection(const Use *use) {
    if (!read_branch_protection(str_from(use->value), &use->command->dialect.hardening.flow))
        fail("unrecognized argument '%s' to option '%s'", use->value, use->name);
}

static void choose_signed_returns(const Use *use) {
    static const Choice scopes[] = {{"none", 0},
                                    {"non-leaf", PROTECTS_RETURNS},
                                    {"all", PROTECTS_RETURNS | SIGNS_IN_LEAVES},
                                    {0}};
    FlowProtection *flow = &use->command->dialect.hardening.flow;
    *flow = (*flow & PROTECTS_BRANCHES) | chosen(use, scopes);
}

static void choose_fill(const Use *use) {
    use->command->dialect.hardening.fill = chosen(use, fills);
}

// The other parameters tune gcc's passes.
static void set_parameter(const Use *use) {
    if (!strchr(use->value, '='))
        fail("'--param' needs NAME=VALUE, and not '%s'", use->value);
    const Str name = STR("ssp-buffer-size=");
    if (str_starts_with(str_from(use->value), name))
        use->command->dialect.hardening.smallest_text_buffer =
            number_given(&(Use){.name = use->value, .value = use->value + name.length});
}

static void choose_coverage(const Use *use) {
    use->command->lower.coverage.counts = use->command->lower.coverage.writes_notes = true;
}

static void choose_profile_update(const Use *use) {
    use->command->lower.coverage.is_atomic = chosen(use, profile_updates);
    use->command->chose_profile_update = true;
}

static void choose_tls_model(const Use *use) {
    use->command->lower.tls_model = chosen(use, tls_models);
}

static void choose_pic(const Use *use) {
    use->command->dialect.pic = use->number;
    use->command->pp.is_small_pic = str_starts_with(str_from(use->name), STR("-fp"));
}

enum { CHECKS_ENABLED, CHECKS_RECOVERED, CHECKS_TRAPPED };

static uint32_t checks_named(const Use *use, const char *name, bool turns_on) {
    uint32_t checks;
    if (!sanitizer_named(str_from(name), &checks))
        fail("unrecognized argument to '%s=' option: '%s'", use->name, name);
    bool is_all = checks == SANITIZE_ALL;
    if (turns_on && use->number == CHECKS_ENABLED && checks & SANITIZE_UNSUPPORTED)
        fail(is_all ? "'%s=%s' option is not valid" : "'%s=%s' is not supported", use->name, name);
    if (turns_on && use->number == CHECKS_TRAPPED && !is_all && checks & ~SANITIZE_BY_UBSAN)
        fail("'%s=%s' is not supported", use->name, name);
    return !turns_on && checks & SANITIZE_BOUNDS_STRICT && !is_all ? SANITIZE_BOUNDS_STRICT
                                                                   : checks;
}

// With no list, an option speaks of the checks for undefined behaviour.
static void choose_checks(const Use *use) {
    Sanitizers *sanitizers = &use->command->dialect.sanitizers;
    uint32_t *sets[] = {&sanitizers->enabled, &sanitizers->recovered, &sanitizers->trapped};
    bool turns_on = !str_starts_with(str_from(use->name), STR("-fno-"));
    uint32_t checks = use->value ? 0 : SANITIZE_BY_UBSAN;
    StringList names = {0};
    split(use->command->arena, &names, use->value ? use->value : "");
    if (use->value && names.count == 0)
        fail("missing argument to '%s='", use->name);
    for (uint32_t i = 0; i < names.count; i++)
        checks |= checks_named(use, names.items[i], turns_on);
    *sets[use->number] = turns_on ? *sets[use->number] | checks : *sets[use->number] & ~checks;
}

static void trap_on_overflow(const Use *use) {
    Dialect *dialect = &use->command->dialect;
    dialect->sanitizers.enabled &= ~SANITIZE_TRAPV;
    dialect->sanitizers.enabled |= use->number;
    dialect->wraps &= !use->number;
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
    use->command->warnings.color = use->value ? chosen(use, colors) : TOGGLE_ON;
}

static void choose_message_format(const Use *use) {
    use->command->message_format = chosen(use, message_formats);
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
        split(use->command->arena, &use->command->link_words, use->value);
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
    void (*apply)(const Use *use);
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
        tune(&(Use){.command = command, .word = unknown});
    command_settle(command);
    command->libc = libc_find(command->arena, machine, &command->system);
}

void command_describe_options(Buffer *text) {
    options_describe(&table, text);
}
