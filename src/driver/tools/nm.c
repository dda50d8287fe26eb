// The command line of kiln-nm.
#include "inspect/nm.h"

#include "driver/tools.h"
#include "driver/tools/object_command.h"

#include <locale.h>

// An id below FORMAT is the offset in NmOptions of a flag that the option sets.
#define FLAG(field) offsetof(NmOptions, field)
enum {
    FORMAT = sizeof(NmOptions),
    BSD,
    POSIX,
    NAMES,
    BY_ADDRESS,
    BY_SIZE,
    UNSORTED,
    RADIX,
    DEFINED,
    UNDEFINED,
    DEMANGLE,
    NO_DEMANGLE,
    VERSIONS
};

static const Option options[] = {
    OBJECT_FLAG("-a", "--debug-syms", FLAG(shows_debugging),
                "include the symbols of files and sections"),
    OBJECT_FLAG("-D", "--dynamic", FLAG(is_dynamic), "list the dynamic symbols"),
    OBJECT_FLAG("-g", "--extern-only", FLAG(only_external), "only external symbols"),
    OBJECT_FLAG("-u", "--undefined-only", UNDEFINED, "only undefined symbols"),
    OBJECT_FLAG("-U", "--defined-only", DEFINED, "only defined symbols"),
    OBJECT_FLAG("-W", "--no-weak", FLAG(omits_weak), "no weak symbols"),
    OBJECT_FLAG("-n", "--numeric-sort", BY_ADDRESS, "sort by address"),
    {"-v", BY_ADDRESS, 0, NULL, NULL},
    {"--size-sort", BY_SIZE, 0, NULL, "sort by size"},
    OBJECT_FLAG("-p", "--no-sort", UNSORTED, "keep the file's order"),
    OBJECT_FLAG("-r", "--reverse-sort", FLAG(is_reversed), "reverse the sort"),
    OBJECT_VALUED("-f", "--format", FORMAT, "NAME", "bsd (default), posix, sysv or just-symbols"),
    {"-B", BSD, 0, NULL, "the format bsd"},
    OBJECT_FLAG("-P", "--portability", POSIX, "the format posix"),
    OBJECT_FLAG("-j", "--just-symbols", NAMES, "only names"),
    OBJECT_FLAG("-A", "--print-file-name", FLAG(names_file_on_each_line),
                "name the file on each line"),
    {"-o", FLAG(names_file_on_each_line), 0, NULL, NULL},
    OBJECT_FLAG("-S", "--print-size", FLAG(shows_sizes), "show sizes"),
    OBJECT_FLAG("-l", "--line-numbers", FLAG(shows_lines),
                "show where each is defined or first used"),
    OBJECT_FLAG("-s", "--print-armap", FLAG(shows_index), "show an archive's index"),
    OBJECT_VALUED("-t", "--radix", RADIX, "LETTER", "x (default), d or o"),
    {"--demangle", DEMANGLE, VALUE_EQUALS | VALUE_OPTIONAL, "STYLE",
     "spell C++ names as in the source (-C)"},
    {"-C", DEMANGLE, 0, NULL, NULL},
    {"--no-demangle", NO_DEMANGLE, 0, NULL, "do not (default)"},
    {"--without-symbol-versions", FLAG(omits_versions), 0, NULL, "leave out versions"},
    {"--with-symbol-versions", VERSIONS, 0, NULL, "do not (default)"},
    {"--quiet", FLAG(is_quiet), 0, NULL, "do not remark on a file with no symbols"},
    {"-e", OBJECT_NO_EFFECT, 0, NULL, NULL},
    {"--special-syms", FLAG(shows_markers), 0, NULL, "include those that mark code and data"},
    OBJECT_QUESTIONS("-h", "-V"),
};

static const ObjectTool tool = {
    "nm", "[OPTION...] [FILE...]\n\nLists the symbols of each file, or of a.out.",
    .table = {options, COUNT_OF(options), false}};

static void apply(NmOptions *chosen, const Argument *argument) {
    // As in GNU nm, a format may be given by its initial.
    static const char *const formats[] = {"bsd", "posix", "sysv", "just-symbols", "b", "p",
                                          "s",   "j",     NULL};
    static const char *const radix_names[] = {"o", "d", "x", NULL};
    static const char *const styles[] = {"none", "auto", "gnu-v3", NULL};
    int id = argument->option->id;
    if (id < FORMAT) {
        *((bool *)chosen + id) = true;
    } else if (id == FORMAT) {
        chosen->format = object_command_choice(argument, formats) % (NM_NAMES + 1);
    } else if (id <= NAMES) {
        chosen->format = id == BSD ? NM_BSD : id == POSIX ? NM_POSIX : NM_NAMES;
    } else if (id <= UNSORTED) {
        chosen->order = id == BY_ADDRESS ? NM_BY_ADDRESS : id == BY_SIZE ? NM_BY_SIZE : NM_UNSORTED;
    } else if (id == RADIX) {
        chosen->radix = (unsigned[]){8, 10, 16}[object_command_choice(argument, radix_names)];
    } else if (id <= UNDEFINED) {
        chosen->only_defined = id == DEFINED;
        chosen->only_undefined = id == UNDEFINED;
    } else if (id <= NO_DEMANGLE) {
        chosen->demangles =
            id == DEMANGLE && (!argument->value || object_command_choice(argument, styles) != 0);
    } else {
        chosen->omits_versions = false;
    }
}

int nm_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    NmOptions chosen = {.radix = 16, .names_each_file = command.operands.count > 1};
    for (uint32_t i = 0; i < command.options.count; i++)
        apply(&chosen, &command.options.items[i]);
    const char *locale = setlocale(LC_COLLATE, "");
    chosen.collates = locale && strcmp(locale, "C") != 0 && strncmp(locale, "C.", 2) != 0;
    if (command.operands.count == 0)
        PUSH(arena, &command.operands, "a.out");
    return nm_list(inspection_create(arena, tool.name), command.operands, &chosen);
}
