// The command line of kiln-addr2line.
#include "inspect/addr2line.h"

#include "driver/tools.h"
#include "driver/tools/object_command.h"

enum { FILE_NAME, SECTION, ADDRESSES, FUNCTIONS, INLINES, PRETTY, BASE_NAMES, DEMANGLE };

static const Option options[] = {
    OBJECT_VALUED("-e", "--exe", FILE_NAME, "FILE", "the program, library or object, if not a.out"),
    OBJECT_VALUED("-j", "--section", SECTION, "NAME", "addresses are offsets into this section"),
    OBJECT_FLAG("-a", "--addresses", ADDRESSES, "show each address"),
    OBJECT_FLAG("-f", "--functions", FUNCTIONS, "show its function"),
    OBJECT_FLAG("-i", "--inlines", INLINES, "show the calls that it was inlined through"),
    OBJECT_FLAG("-p", "--pretty-print", PRETTY, "one line for each place"),
    OBJECT_FLAG("-s", "--basenames", BASE_NAMES, "leave out folders"),
    OBJECT_FLAG("-C", "--demangle", DEMANGLE, "demangle C++ names"),
    OBJECT_QUESTIONS("-h", "-V"),
    {"-H", OBJECT_HELP, 0, NULL, NULL},
    {"-v", OBJECT_VERSION, 0, NULL, NULL},
};

static const ObjectTool tool = {
    "addr2line",
    "[OPTION...] [ADDRESS...]\n\nFinds the source line of each address, or of each line of "
    "standard input.\nAn address is a hexadecimal number, SYMBOL or SYMBOL+OFFSET.",
    .table = {options, COUNT_OF(options), false}};

int addr2line_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    Addr2lineOptions chosen = {.path = "a.out", .addresses = command.operands};
    for (uint32_t i = 0; i < command.options.count; i++) {
        const Argument *argument = &command.options.items[i];
        int id = argument->option->id;
        if (id == FILE_NAME)
            chosen.path = argument->value;
        if (id == SECTION)
            chosen.section = argument->value;
        chosen.shows_addresses |= id == ADDRESSES;
        chosen.shows_functions |= id == FUNCTIONS;
        chosen.shows_inlines |= id == INLINES;
        chosen.is_pretty |= id == PRETTY;
        chosen.base_names |= id == BASE_NAMES;
        chosen.demangles |= id == DEMANGLE;
    }
    return addr2line_run(inspection_create(arena, tool.name), &chosen);
}
