// The command line of kiln-objdump.
#include "inspect/objdump.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/tools/object_command.h"

// The id of an option without a value is the flags that it sets.
enum { SECTION = 1 << 24, SYMBOL, SYNTAX, START, STOP, SHOW_BYTES };

static const Option options[] = {
    {"-d", DUMP_CODE, 0, NULL, "disassemble code"},
    {"--disassemble", SYMBOL, VALUE_EQUALS | VALUE_OPTIONAL, "NAME",
     "the same, or only this symbol"},
    OBJECT_FLAG("-D", "--disassemble-all", DUMP_CODE | DUMP_ALL_AS_CODE,
                "disassemble all sections"),
    OBJECT_FLAG("-S", "--source", DUMP_CODE | DUMP_SOURCE, "disassemble, with the source between"),
    OBJECT_FLAG("-l", "--line-numbers", DUMP_LINES, "name functions and lines in code"),
    OBJECT_FLAG("-r", "--reloc", DUMP_RELOCATIONS, "relocations"),
    OBJECT_FLAG("-R", "--dynamic-reloc", DUMP_DYNAMIC_RELOCATIONS, "dynamic relocations"),
    OBJECT_FLAG("-t", "--syms", DUMP_SYMBOLS, "symbols"),
    OBJECT_FLAG("-T", "--dynamic-syms", DUMP_DYNAMIC_SYMBOLS, "dynamic symbols"),
    {"--special-syms", DUMP_MARKERS, 0, NULL, "with those that mark code and data"},
    OBJECT_FLAG("-x", "--all-headers", DUMP_ALL_HEADERS, "the same as -afphtr"),
    OBJECT_FLAG("-a", "--archive-headers", DUMP_ARCHIVE_HEADER,
                "a member's mode, owner, size and date"),
    OBJECT_FLAG("-f", "--file-headers", DUMP_FILE_HEADER, "the file's header"),
    OBJECT_FLAG("-p", "--private-headers", DUMP_PRIVATE_HEADERS,
                "segments, libraries and versions"),
    OBJECT_FLAG("-h", "--section-headers", DUMP_SECTION_HEADERS, "sections"),
    {"--headers", DUMP_SECTION_HEADERS, 0, NULL, NULL},
    OBJECT_FLAG("-s", "--full-contents", DUMP_CONTENTS, "the bytes of sections"),
    OBJECT_VALUED("-j", "--section", SECTION, "NAME", "only this section; may be repeated"),
    {"--start-address", START, VALUE_LONG, "ADDRESS", "only from this address"},
    {"--stop-address", STOP, VALUE_LONG, "ADDRESS", "only up to this one"},
    OBJECT_VALUED("-M", "--disassembler-options", SYNTAX, "SYNTAX",
                  "where the processor has several"),
    OBJECT_FLAG("-C", "--demangle", DUMP_DEMANGLED, "demangle C++ names"),
    OBJECT_FLAG("-w", "--wide", DUMP_WIDE, "do not break long lines"),
    OBJECT_FLAG("-z", "--disassemble-zeroes", DUMP_ZEROS, "do not skip runs of zeros"),
    {"--no-show-raw-insn", DUMP_NO_BYTES, 0, NULL, "leave out the bytes of instructions"},
    {"--show-raw-insn", SHOW_BYTES, 0, NULL, NULL},
    {"--no-addresses", DUMP_NO_ADDRESSES, 0, NULL, "leave out their addresses"},
    OBJECT_QUESTIONS("-H", "-V"),
    {"-v", OBJECT_VERSION, 0, NULL, NULL},
};

static const ObjectTool tool = {
    "objdump",
    "OPTION... [FILE...]\n\nShows the parts of each file, or of a.out, that the options name.",
    .table = {options, COUNT_OF(options), false}};

static const char *read_syntax(const Argument *argument) {
    for (const Processor *const *each = processors; *each; each++) {
        for (const char *const *name = (*each)->disassembler->syntaxes; *name; name++) {
            if (strcasecmp(*name, argument->value) == 0)
                return *name;
        }
    }
    object_command_refuse(argument);
}

static void apply(Arena *arena, ObjdumpOptions *chosen, const Argument *argument) {
    switch (argument->option->id) {
    case SECTION:
        PUSH(arena, &chosen->sections, argument->value);
        break;
    case SYMBOL:
        chosen->flags |= DUMP_CODE;
        if (argument->value)
            PUSH(arena, &chosen->symbols, argument->value);
        break;
    case SYNTAX:
        chosen->syntax = read_syntax(argument);
        break;
    case START:
        chosen->start = object_command_number(argument, argument->value, UINT64_MAX);
        break;
    case STOP:
        chosen->stop = object_command_number(argument, argument->value, UINT64_MAX);
        break;
    case SHOW_BYTES:
        chosen->flags &= ~(unsigned)DUMP_NO_BYTES;
        break;
    default:
        chosen->flags |= (unsigned)argument->option->id;
    }
}

int objdump_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    ObjdumpOptions chosen = {.stop = UINT64_MAX};
    for (uint32_t i = 0; i < command.options.count; i++)
        apply(arena, &chosen, &command.options.items[i]);
    if (!(chosen.flags & DUMP_ANYTHING))
        fail("no option says what to show; 'kiln-objdump --help' lists them");
    if (chosen.stop <= chosen.start)
        fail("the stop address is not after the start address");
    if (command.operands.count == 0)
        PUSH(arena, &command.operands, "a.out");
    return objdump_run(inspection_create(arena, tool.name), command.operands, &chosen);
}
