// The linker's options whose value must be parsed or checked, or which act on its inputs or target.
#include "driver/tools/ld_special.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/triple.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_THREADS = 64, LARGEST_PAGE = 1 << 30 };

static const PropertyKeyword indirect_access = {
    .type = GNU_PROPERTY_1_NEEDED, .bits = GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS};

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

void ld_add_input(Arena *arena, Command *command, InputKind kind, const char *name) {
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
        ld_add_input(arena, command, special == SPECIAL_SCRIPT ? INPUT_SCRIPT : INPUT_ASSIGNMENT,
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
    ld_add_input(arena, command, INPUT_FILE, path);
    LAST(&command->options.inputs).mode.is_just_symbols = true;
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

void ld_settle_target(Arena *arena, Command *command) {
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
        ld_add_input(arena, command, INPUT_LIBRARY, argument->value);
    } else if (special == SPECIAL_START_GROUP) {
        command->open_groups++;
        ld_add_input(arena, command, INPUT_GROUP_START, NULL);
    } else if (special == SPECIAL_END_GROUP) {
        if (command->open_groups-- == 0)
            fail("'%s' without '--start-group'", argument->word);
        ld_add_input(arena, command, INPUT_GROUP_END, NULL);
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
    default:
        return false;
    }
    return true;
}

// The options that shape the output file. Returns false for any other.
static bool apply_layout(Arena *arena, LinkOptions *options, Special special,
                         const Argument *argument) {
    switch (special) {
    case SPECIAL_BUILD_ID:
        set_build_id(arena, options, argument);
        break;
    case SPECIAL_COMPRESSION:
        options->compression = compression_named(argument->value);
        break;
    case SPECIAL_HASH_STYLE:
        options->gnu_hash = CHOOSE(argument, "sysv", "gnu", "both") != 0;
        options->sysv_hash = strcmp(argument->value, "gnu") != 0;
        break;
    case SPECIAL_PAGE_SIZE:
        options->page_size = options->file_page_size = number_value(argument, 1, LARGEST_PAGE);
        if (!is_power_of_two(options->page_size))
            refuse_value(argument);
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
    default:
        return false;
    }
    return true;
}

void ld_apply_special(Arena *arena, Command *command, Special special, const Argument *argument) {
    LinkOptions *options = &command->options;
    if (apply_positional(arena, command, special, argument) ||
        apply_scripting(arena, command, special, argument) ||
        apply_targeting(arena, command, special, argument) ||
        apply_layout(arena, options, special, argument))
        return;
    struct stat status;
    switch (special) {
    case SPECIAL_REFUSED:
        fail("unrecognized command-line option '%s'", argument->word);
    case SPECIAL_EXCLUDE_LIBS:
        string_list_split(arena, &options->excluded_archives, argument->value, ",:");
        break;
    case SPECIAL_INDIRECT_ACCESS:
        PUSH(arena, &options->properties, &indirect_access);
        options->copy_relocations = false;
        break;
    case SPECIAL_JUST_SYMBOLS:
        add_just_symbols(arena, command, argument->value);
        break;
    case SPECIAL_RUN_PATH:
        if (stat(argument->value, &status) == 0 && !S_ISDIR(status.st_mode))
            add_just_symbols(arena, command, argument->value);
        else
            PUSH(arena, &options->run_paths, argument->value);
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
