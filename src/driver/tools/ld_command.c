// Reading GNU ld's command line. Most options only store something in LinkOptions, and say in
// their row of ld_options.def what and where; the rest are SPECIAL. Those that print, and -z,
// have a case here, and the others in ld_special.c.
#include "driver/tools/ld_command.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/tools/ld_special.h"

#include <stdio.h>

// Tools find the script in the output of --verbose between two of these.
#define RULER "==================================================\n"

#define PLAIN(name, id, help)                                                                      \
    { name, id, 0, NULL, help }
enum { MAYBE_VALUE = VALUE_EQUALS | VALUE_OPTIONAL };

#include "driver/tools/ld_options.def"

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
        if (value == SPECIAL_KEYWORD)
            apply_keyword(arena, command, argument);
        else if (!apply_question(arena, command, value))
            ld_apply_special(arena, command, value, argument);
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
        ld_add_input(arena, &command, INPUT_FILE, argument.value);
        for (size_t i = 0; i < count; i++) {
            if (inputs[i].name == argument.value)
                LAST(&command.options.inputs).image = inputs[i].image;
        }
    }
    if (command.is_done)
        return (LinkOptions){0};
    ld_settle_target(arena, &command);
    if (command.options.map_file && strcmp(command.options.map_file, "-") == 0)
        refuse_if_embedded(&command, "--print-map");
    if (command.shows_version) {
        refuse_if_embedded(&command, "-v");
        print_version(false);
    }
    if (command.default_script && !command.has_script_option)
        ld_apply_special(arena, &command, SPECIAL_SCRIPT,
                         &(Argument){.value = command.default_script});
    if (command.shows_script && !command.has_script_option)
        printf("using internal linker script:\n" RULER "%s" RULER,
               built_in_script(arena, &command.options));
    if (command.options.inputs.count == 0 && !command.shows_version)
        fail("no input files");
    for (; command.open_groups != 0; command.open_groups--)
        ld_add_input(arena, &command, INPUT_GROUP_END, NULL);
    reconcile(&command.options);
    return command.options;
}
