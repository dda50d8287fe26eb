// The command line of kiln-size.
#include "inspect/size.h"

#include "driver/tools.h"
#include "driver/tools/object_command.h"

enum {
    BERKELEY = SIZE_BERKELEY,
    SYSV = SIZE_SYSV,
    GNU = SIZE_GNU,
    FORMAT,
    OCTAL,
    DECIMAL,
    HEX,
    RADIX,
    TOTALS,
    COMMON
};

static const Option options[] = {
    {"-B", BERKELEY, 0, NULL, "one line for each file, with constants as text (default)"},
    {"-G", GNU, 0, NULL, "the same, with constants as data"},
    {"-A", SYSV, 0, NULL, "one line for each section"},
    {"--format", FORMAT, VALUE_LONG, "NAME", "berkeley, gnu or sysv: -B, -G or -A"},
    {"-o", OCTAL, 0, NULL, "numbers in octal"},
    {"-d", DECIMAL, 0, NULL, "in decimal (default)"},
    {"-x", HEX, 0, NULL, "in hexadecimal"},
    {"--radix", RADIX, VALUE_LONG, "NUMBER", "8, 10 or 16"},
    OBJECT_FLAG("-t", "--totals", TOTALS, "add a line of totals"),
    {"--common", COMMON, 0, NULL, "count common symbols"},
    OBJECT_QUESTIONS("-h", "-V"),
    {"-v", OBJECT_VERSION, 0, NULL, NULL},
};

static const ObjectTool tool = {
    "size", "[OPTION...] [FILE...]\n\nLists the sizes of the sections of each file, or of a.out.",
    .table = {options, COUNT_OF(options), false}};

int size_main(Arena *arena, StringList arguments) {
    static const char *const formats[] = {"berkeley", "sysv", "gnu", NULL};
    static const char *const radix_names[] = {"8", "10", "16", NULL};
    static const unsigned radixes[] = {8, 10, 16};
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    SizeOptions chosen = {.radix = 10};
    for (uint32_t i = 0; i < command.options.count; i++) {
        const Argument *argument = &command.options.items[i];
        int id = argument->option->id;
        if (id <= FORMAT)
            chosen.format = id == FORMAT ? object_command_choice(argument, formats) : (unsigned)id;
        else if (id <= RADIX)
            chosen.radix = radixes[id == RADIX ? object_command_choice(argument, radix_names)
                                               : (unsigned)(id - OCTAL)];
        chosen.shows_totals |= id == TOTALS;
        chosen.counts_common |= id == COMMON;
    }
    if (command.operands.count == 0)
        PUSH(arena, &command.operands, "a.out");
    return size_list(inspection_create(arena, tool.name), command.operands, &chosen);
}
