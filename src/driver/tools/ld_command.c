// Reading GNU ld's command line. Most options only store something in LinkOptions, and say in
// their row of ld_options.def what and where; the rest are SPECIAL, and have a case here.
#include "driver/tools/ld_command.h"

#include "base/fail.h"
#include "base/options.h"
#include "driver/tools.h"
#include "driver/triple.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

// Tools find the script in the output of --verbose between two of these.
#define RULER "==================================================\n"

enum { MOST_THREADS = 64, LARGEST_PAGE = 1 << 30 };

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

#define PLAIN(name, id, help)                                                                      \
    { name, id, 0, NULL, help }
enum { MAYBE_VALUE = VALUE_EQUALS | VALUE_OPTIONAL };

#include "driver/tools/ld_options.def"

static const PropertyKeyword indirect_access = {
    .type = GNU_PROPERTY_1_NEEDED, .bits = GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS};

static const OptionTable option_table = {option_rows, COUNT_OF(option_rows), true};
static const OptionTable keyword_table = {keyword_rows, COUNT_OF(keyword_rows), false};

// Build systems know a linker that takes GNU's options by the first line.
static void print_version(bool in_full) {
    puts("GNU ld (compatible: Kiln) " BINUTILS_VERSION);
    if (in_full)
        puts("This is the linker of Kiln " KILN_VERSION ", which takes GNU ld's options.");
}

static void describe_row(Buffer *text, const char *name, const char *help) {
    options_describe(&(OptionTable){&(Option)PLAIN(name, 0, help), 1, false}, text);
}

static void print_help(Arena *arena) {
    Buffer text = {.arena = arena};
    buffer_text(&text, "Usage: kiln-ld [OPTION...] FILE...\n\n"
                       "Options (a long one may start with one dash or two):\n");
    options_describe(&option_table, &text);
    buffer_text(&text, "\nKeywords for -z:\n");
    options_describe(&keyword_table, &text);
    Buffer formats = {.arena = arena}, emulations = {.arena = arena};
    for (const LinkTarget *const *each = link_targets; *each; each++) {
        const LinkTarget *target = *each;
        buffer_format(&text, "\nKeywords for -z on %s:\n", target->name);
        for (const PropertyKeyword *row = target->property_keywords; row->name; row++)
            describe_row(&text, row->name, row->help);
        describe_row(&text, arena_format(arena, "%s=LEVEL", target->report_keyword),
                     "none, warning or error for objects without the protections");
        buffer_format(&formats, " %s", target->format);
        buffer_format(&emulations, " %s", target->system->linker_emulation);
        if (target->other_emulation)
            buffer_format(&emulations, " %s", target->other_emulation);
    }
    buffer_format(&text, "\nkiln-ld: supported targets:%s\nkiln-ld: supported emulations:%s\n",
                  buffer_terminate(&formats), buffer_terminate(&emulations));
    fputs(buffer_terminate(&text), stdout);
}

static void refuse_if_embedded(const Command *command, const char *option) {
    if (command->is_embedded)
        fail("libkiln does not take the linker's '%s', which prints", option);
}

static _Noreturn void refuse_value(const Argument *argument) {
    fail("'%s' is not supported as the value of '%s'", argument->value, argument->option->name);
}

// Returns the position of the option's value among `names`, which end in NULL.
static int choose(const Argument *argument, const char *const *names) {
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], argument->value) == 0)
            return i;
    }
    refuse_value(argument);
}

#define CHOOSE(argument, ...) choose(argument, (const char *const[]){__VA_ARGS__, NULL})

static uint64_t number_value(const Argument *argument, uint64_t least, uint64_t most) {
    char *end;
    uint64_t value = strtoull(argument->value, &end, 0);
    if (!isdigit((unsigned char)argument->value[0]) || *end || value < least || value > most)
        refuse_value(argument);
    return value;
}

static void set_build_id(Arena *arena, LinkOptions *options, const Argument *argument) {
    const char *style = argument->value;
    if (!style || strncmp(style, "0x", 2) != 0) {
        options->build_id_style =
            style ? CHOOSE(argument, "none", "fast", "sha1", "md5", "uuid") : BUILD_ID_FAST;
        return;
    }
    options->build_id_style = BUILD_ID_GIVEN;
    size_t length = strlen(style);
    if (length < 4 || length % 2 != 0 || strspn(style + 2, "0123456789abcdefABCDEF") != length - 2)
        refuse_value(argument);
    Buffer bytes = {.arena = arena};
    for (const char *pair = style + 2; *pair; pair += 2)
        buffer_byte(&bytes, (int)strtol((char[]){pair[0], pair[1], '\0'}, NULL, 16));
    options->build_id = buffer_contents(&bytes);
}

static void set_sysroot(Arena *arena, LinkOptions *options, const char *folder) {
    char real[PATH_MAX];
    const char *path = realpath(folder, real) ? real : folder;
    options->sysroot = strcmp(path, "/") == 0 ? "" : arena_duplicate(arena, path);
}

static void set_unresolved(LinkOptions *options, const Argument *argument) {
    enum { IN_LIBRARIES = 1, IN_OBJECTS = 2 };
    int ignored = CHOOSE(argument, "report-all", "ignore-in-shared-libs", "ignore-in-object-files",
                         "ignore-all");
    options->ignore_unresolved = ignored & IN_OBJECTS;
    options->no_undefined = !options->ignore_unresolved;
    options->allow_library_undefined = ignored & IN_LIBRARIES ? CHOICE_YES : CHOICE_NO;
}

// Finds the target that -m or the name of a format stands for.
static const LinkTarget *named_target(const Argument *argument) {
    const char *name = argument->value;
    bool is_emulation = argument->option->id == SPECIAL(EMULATION);
    for (const LinkTarget *const *each = link_targets; *each; each++) {
        const LinkTarget *target = *each;
        if (strcmp(name, is_emulation ? target->system->linker_emulation : target->format) == 0 ||
            (is_emulation && target->other_emulation && strcmp(name, target->other_emulation) == 0))
            return target;
    }
    refuse_value(argument);
}

// Returns whether the option's value is "binary". The name of a format chooses its target.
static bool read_format(LinkOptions *options, const Argument *argument) {
    if (strcmp(argument->value, "binary") == 0)
        return true;
    const LinkTarget *target = named_target(argument);
    if (options->target && options->target != target)
        refuse_value(argument);
    options->target = target;
    return false;
}

static void add_input(Arena *arena, Command *command, InputKind kind, const char *name) {
    PUSH(arena, &command->options.inputs,
         (Input){.kind = kind, .mode = command->mode, .name = name});
}

static Start parse_start(const Argument *argument, const char *name, const char *digits) {
    char *end;
    errno = 0;
    Start start = {name, strtoull(digits, &end, 16)};
    if (!isxdigit((unsigned char)digits[0]) || *end || errno != 0)
        refuse_value(argument);
    return start;
}

// The options that stand for a script or a part of one. Returns false for any other.
static bool apply_scripting(Arena *arena, Command *command, Special special,
                            const Argument *argument) {
    LinkOptions *options = &command->options;
    const char *value = argument->value;
    if (special == SPECIAL_SCRIPT || special == SPECIAL_ASSIGNMENT) {
        add_input(arena, command, special == SPECIAL_SCRIPT ? INPUT_SCRIPT : INPUT_ASSIGNMENT,
                  value);
        options->has_scripts = true;
        command->has_script_option |= special == SPECIAL_SCRIPT;
    } else if (special == SPECIAL_ORPHANS) {
        options->orphans = CHOOSE(argument, "place", "warn", "error", "discard");
    } else if (special == SPECIAL_OUTPUT_FORMAT) {
        options->is_flat = read_format(options, argument);
        options->names_format = true;
    } else if (special == SPECIAL_SECTION_START) {
        size_t length = strcspn(value, "=");
        PUSH(arena, &options->section_starts,
             parse_start(argument, arena_string(arena, (Str){value, length}),
                         value + length + (value[length] != 0)));
    } else if (special == SPECIAL_START) {
        const char *name = argument->option->name + strlen("-T");
        PUSH(arena, &options->segment_starts, parse_start(argument, name, value));
        if (!strchr(name, '-'))
            PUSH(arena, &options->section_starts,
                 parse_start(argument, arena_format(arena, ".%s", name), value));
    } else {
        return false;
    }
    return true;
}

static void add_just_symbols(Arena *arena, Command *command, const char *path) {
    add_input(arena, command, INPUT_FILE, path);
    LAST(&command->options.inputs).mode.is_just_symbols = true;
}

static void apply(Arena *arena, Command *command, const Argument *argument);

static void apply_keyword(Arena *arena, Command *command, const Argument *argument) {
    const char *keyword = argument->value;
    size_t length = strcspn(keyword, "=");
    for (const Option *row = keyword_rows; row < keyword_rows + COUNT_OF(keyword_rows); row++) {
        if (str_equal(str_from(row->name), (Str){keyword, length}) &&
            !row->forms == !keyword[length]) {
            apply(arena, command, &(Argument){row, keyword + length + (row->forms != 0), keyword});
            return;
        }
    }
    PUSH(arena, &command->deferred, *argument);
}

static void apply_target_keyword(Arena *arena, LinkOptions *options, const char *keyword) {
    const LinkTarget *target = options->target;
    size_t length = strcspn(keyword, "=");
    if (keyword[length] && str_equal(str_from(target->report_keyword), (Str){keyword, length})) {
        Argument level = {&(Option){.name = target->report_keyword}, keyword + length + 1, keyword};
        options->missing_protections = CHOOSE(&level, "none", "warning", "error");
        return;
    }
    for (const PropertyKeyword *row = target->property_keywords; row->name; row++) {
        if (strcmp(row->name, keyword) == 0) {
            PUSH(arena, &options->properties, row);
            return;
        }
    }
    fail("'-z %s' is not supported for %s", keyword, target->name);
}

static void add_erratum(LinkOptions *options, const Argument *argument) {
    const ShortBranches *branches = options->target->short_branches;
    for (unsigned i = 0; branches && branches->errata[i].name; i++) {
        if (strcmp(branches->errata[i].name, argument->value) == 0) {
            options->errata |= 1U << i;
            return;
        }
    }
    fail("'%s' is not supported for %s", argument->word, options->target->name);
}

static void settle_target(Arena *arena, Command *command) {
    LinkOptions *options = &command->options;
    const Machine *named = options->target ? NULL : triple_of_program().machine;
    if (!options->target)
        options->target =
            named ? link_target_for(named->elf_machine) : target_of_inputs(arena, options->inputs);
    if (options->page_size == 0) {
        options->page_size = options->target->page_size;
        options->file_page_size = options->target->common_page_size;
    }
    for (uint32_t i = 0; i < command->deferred.count; i++) {
        const Argument *argument = &command->deferred.items[i];
        if (argument->option->id == SPECIAL(ERRATUM))
            add_erratum(options, argument);
        else
            apply_target_keyword(arena, options, argument->value);
    }
}

// The options that act on the list of inputs. Returns false for any other.
static bool apply_positional(Arena *arena, Command *command, Special special,
                             const Argument *argument) {
    if (special == SPECIAL_LIBRARY) {
        add_input(arena, command, INPUT_LIBRARY, argument->value);
    } else if (special == SPECIAL_START_GROUP) {
        command->open_groups++;
        add_input(arena, command, INPUT_GROUP_START, NULL);
    } else if (special == SPECIAL_END_GROUP) {
        if (command->open_groups-- == 0)
            fail("'%s' without '--start-group'", argument->word);
        add_input(arena, command, INPUT_GROUP_END, NULL);
    } else if (special == SPECIAL_PUSH_STATE) {
        PUSH(arena, &command->saved_modes, command->mode);
    } else if (special == SPECIAL_POP_STATE) {
        if (command->saved_modes.count == 0)
            fail("'%s' without '--push-state'", argument->word);
        command->mode = command->saved_modes.items[--command->saved_modes.count];
    } else {
        return false;
    }
    return true;
}

// The options that ask for information. Returns false for any other.
static bool apply_question(Arena *arena, Command *command, Special special) {
    LinkOptions *options = &command->options;
    switch (special) {
    case SPECIAL_HELP:
        refuse_if_embedded(command, "--help");
        print_help(arena);
        command->is_done = true;
        break;
    case SPECIAL_VERSION:
        refuse_if_embedded(command, "--version");
        print_version(true);
        command->is_done = true;
        break;
    case SPECIAL_VERBOSE:
        command->shows_version = command->shows_script = options->trace = true;
        break;
    case SPECIAL_PRINT_MAP:
        options->map_file = "-";
        break;
    default:
        return false;
    }
    return true;
}

// The options that choose the target, or depend on it. Returns false for any other.
static bool apply_targeting(Arena *arena, Command *command, Special special,
                            const Argument *argument) {
    LinkOptions *options = &command->options;
    switch (special) {
    case SPECIAL_EMULATION:
        options->target = named_target(argument);
        break;
    case SPECIAL_TARGET:
        options->target = link_target_for(choose_machine(argument->value)->elf_machine);
        break;
    case SPECIAL_FORMAT:
        command->mode.is_raw =
            strcmp(argument->value, "default") != 0 && read_format(options, argument);
        break;
    case SPECIAL_ERRATUM:
        PUSH(arena, &command->deferred, *argument);
        break;
    case SPECIAL_KEYWORD:
        apply_keyword(arena, command, argument);
        break;
    default:
        return false;
    }
    return true;
}

static void apply_special(Arena *arena, Command *command, Special special,
                          const Argument *argument) {
    LinkOptions *options = &command->options;
    struct stat status;
    switch (special) {
    case SPECIAL_REFUSED:
        fail("unrecognized command-line option '%s'", argument->word);
    case SPECIAL_BUILD_ID:
        set_build_id(arena, options, argument);
        break;
    case SPECIAL_COMPRESSION:
        options->compression = compression_named(argument->value);
        break;
    case SPECIAL_EXCLUDE_LIBS:
        string_list_split(arena, &options->excluded_archives, argument->value, ",:");
        break;
    case SPECIAL_INDIRECT_ACCESS:
        PUSH(arena, &options->properties, &indirect_access);
        options->copy_relocations = false;
        break;
    case SPECIAL_HASH_STYLE:
        options->gnu_hash = CHOOSE(argument, "sysv", "gnu", "both") != 0;
        options->sysv_hash = strcmp(argument->value, "gnu") != 0;
        break;
    case SPECIAL_JUST_SYMBOLS:
        add_just_symbols(arena, command, argument->value);
        break;
    case SPECIAL_PAGE_SIZE:
        options->page_size = options->file_page_size = number_value(argument, 1, LARGEST_PAGE);
        if (!is_power_of_two(options->page_size))
            refuse_value(argument);
        break;
    case SPECIAL_RUN_PATH:
        if (stat(argument->value, &status) == 0 && !S_ISDIR(status.st_mode))
            add_just_symbols(arena, command, argument->value);
        else
            PUSH(arena, &options->run_paths, argument->value);
        break;
    case SPECIAL_SORT_COMMON:
        options->common_order = COMMONS_DESCENDING +
                                (argument->value ? CHOOSE(argument, "descending", "ascending") : 0);
        break;
    case SPECIAL_SORT_SECTION:
        options->section_order = SECTIONS_BY_NAME + CHOOSE(argument, "name", "alignment");
        break;
    case SPECIAL_STACK_SIZE:
        options->stack_size = number_value(argument, 0, INT64_MAX);
        break;
    case SPECIAL_SYSROOT:
        set_sysroot(arena, options, argument->value);
        break;
    case SPECIAL_THREADS:
        options->threads = (unsigned)number_value(argument, 1, MOST_THREADS);
        break;
    case SPECIAL_UNRESOLVED:
        set_unresolved(options, argument);
        break;
    default:
        break;
    }
}

static void apply(Arena *arena, Command *command, const Argument *argument) {
    int id = argument->option->id;
    void *field = (char *)command + (id >> 16);
    unsigned value = id >> 4 & 0xfff;
    switch ((Action)(id & 0xf)) {
    case DO_FLAG:
        *(bool *)field = value;
        break;
    case DO_CHOICE:
        memcpy(field, &value, sizeof value);
        break;
    case DO_TEXT:
        *(const char **)field = argument->value;
        break;
    case DO_LIST:
        PUSH(arena, (StringList *)field, argument->value);
        break;
    case DO_DYNAMIC_FLAG:
        command->options.dynamic_flags |= value;
        break;
    case DO_SPECIAL:
        if (!apply_positional(arena, command, value, argument) &&
            !apply_scripting(arena, command, value, argument) &&
            !apply_question(arena, command, value) &&
            !apply_targeting(arena, command, value, argument))
            apply_special(arena, command, value, argument);
        break;
    }
}

static const char default_output[] = "a.out";

static Command default_command(void) {
    return (Command){.options = {.output = default_output,
                                 .check_sections = true,
                                 .warn_writable_code = true,
                                 .init_function = "_init",
                                 .fini_function = "_fini",
                                 .gnu_hash = true,
                                 .sysv_hash = true,
                                 .relro = true,
                                 .relax = true,
                                 .sysroot = "",
                                 .copy_relocations = true,
                                 .dynamic_undefined_weak = true,
                                 .warn_executable_stack = true,
                                 .discard = DISCARD_TEMPORARY}};
}

// Settles what options mean for each other, whatever their order.
static void reconcile(LinkOptions *options) {
    if (options->product != PRODUCT_SHARED &&
        options->filtees.count + options->auxiliary_filtees.count != 0)
        fail("only a shared library can be a filter");
    options->names_output = options->output != default_output;
    for (uint32_t i = 0; options->paging != PAGING_DEMAND && i < options->inputs.count; i++)
        options->inputs.items[i].mode.is_static = true;
    if (!options->relocatable) {
        if (options->keep_relocations && options->strip == STRIP_ALL)
            fail("'--emit-relocs' needs the symbols that '-s' leaves out");
        return;
    }
    if (options->product != PRODUCT_FIXED)
        fail("'-r' and '%s' may not be used together",
             options->product == PRODUCT_PIE ? "-pie" : "-shared");
    if (options->gc_sections && !options->entry && options->undefined.count == 0)
        fail("'--gc-sections' with '-r' needs a symbol to keep; name one with -e or -u");
    options->keep_relocations = true;
    if (options->strip == STRIP_ALL) {
        options->strip = STRIP_DEBUG;
        options->discard = DISCARD_ALL;
    }
    for (uint32_t i = 0; i < options->inputs.count; i++)
        options->inputs.items[i].mode.is_static = true;
}

LinkOptions ld_read_command(Arena *arena, StringList arguments, const MemoryInput *inputs,
                            size_t count, bool is_embedded) {
    Command command = default_command();
    command.is_embedded = is_embedded;
    OptionReader reader = {.table = &option_table, .words = arguments};
    for (Argument argument; !command.is_done && options_next(&reader, &argument);) {
        if (argument.option) {
            apply(arena, &command, &argument);
            continue;
        }
        add_input(arena, &command, INPUT_FILE, argument.value);
        for (size_t i = 0; i < count; i++) {
            if (inputs[i].name == argument.value)
                LAST(&command.options.inputs).image = inputs[i].image;
        }
    }
    if (command.is_done)
        return (LinkOptions){0};
    settle_target(arena, &command);
    if (command.options.map_file && strcmp(command.options.map_file, "-") == 0)
        refuse_if_embedded(&command, "--print-map");
    if (command.shows_version) {
        refuse_if_embedded(&command, "-v");
        print_version(false);
    }
    if (command.default_script && !command.has_script_option)
        apply_scripting(arena, &command, SPECIAL_SCRIPT,
                        &(Argument){.value = command.default_script});
    if (command.shows_script && !command.has_script_option)
        printf("using internal linker script:\n" RULER "%s" RULER,
               built_in_script(arena, &command.options));
    if (command.options.inputs.count == 0 && !command.shows_version)
        fail("no input files");
    for (; command.open_groups != 0; command.open_groups--)
        add_input(arena, &command, INPUT_GROUP_END, NULL);
    reconcile(&command.options);
    return command.options;
}
