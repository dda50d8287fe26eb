// The command line of kiln-readelf.
#include "inspect/readelf.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/tools/object_command.h"

// Any other id is the set of flags that its option turns on.
enum { HEX_DUMP = 1 << 20, STRING_DUMP, NO_DEMANGLE };

static const Option options[] = {
    OBJECT_FLAG("-a", "--all", READELF_PARTS, "all but the dumps"),
    OBJECT_FLAG("-h", "--file-header", READELF_HEADER, "the file header"),
    OBJECT_FLAG("-l", "--program-headers", READELF_SEGMENTS, "the segments"),
    {"--segments", READELF_SEGMENTS, 0, NULL, NULL},
    OBJECT_FLAG("-S", "--section-headers", READELF_SECTIONS, "the sections"),
    {"--sections", READELF_SECTIONS, 0, NULL, NULL},
    OBJECT_FLAG("-e", "--headers", READELF_HEADER | READELF_SEGMENTS | READELF_SECTIONS,
                "all three"),
    OBJECT_FLAG("-g", "--section-groups", READELF_GROUPS, "the groups of sections"),
    OBJECT_FLAG("-s", "--syms", READELF_SYMBOLS, "the symbols"),
    {"--symbols", READELF_SYMBOLS, 0, NULL, NULL},
    {"--dyn-syms", READELF_DYNAMIC_SYMBOLS, 0, NULL, "only the dynamic symbols"},
    OBJECT_FLAG("-r", "--relocs", READELF_RELOCATIONS, "the relocations"),
    OBJECT_FLAG("-d", "--dynamic", READELF_DYNAMIC, "the dynamic section"),
    OBJECT_FLAG("-V", "--version-info", READELF_VERSIONS, "the versions of symbols"),
    OBJECT_FLAG("-n", "--notes", READELF_NOTES, "the notes"),
    OBJECT_FLAG("-I", "--histogram", READELF_HISTOGRAM, "the lengths of hash chains"),
    OBJECT_FLAG("-u", "--unwind", READELF_UNWIND, "the processor's own unwind tables"),
    OBJECT_FLAG("-A", "--arch-specific", READELF_ATTRIBUTES, "the processor's attributes"),
    OBJECT_VALUED("-x", "--hex-dump", HEX_DUMP, "SECTION",
                  "the bytes of a section, by name or number"),
    OBJECT_VALUED("-p", "--string-dump", STRING_DUMP, "SECTION", "its strings"),
    OBJECT_FLAG("-z", "--decompress", READELF_DECOMPRESS, "expand a section before dumping it"),
    OBJECT_FLAG("-W", "--wide", READELF_WIDE, "let lines pass 80 columns"),
    OBJECT_FLAG("-T", "--silent-truncation", READELF_SILENT_TRUNCATION,
                "cut names short with no mark"),
    OBJECT_FLAG("-C", "--demangle", READELF_DEMANGLE, "spell C++ names as in the source"),
    {"--no-demangle", NO_DEMANGLE, 0, NULL, "do not (default)"},
    OBJECT_QUESTIONS("-H", "-v"),
};

static const ObjectTool tool = {"readelf", "OPTION... FILE...\n\nShows the tables of ELF files.",
                                .table = {options, COUNT_OF(options), false}};

int readelf_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    ReadelfOptions chosen = {.names_each_file = command.operands.count > 1};
    for (uint32_t i = 0; i < command.options.count; i++) {
        const Argument *argument = &command.options.items[i];
        int id = argument->option->id;
        if (id == HEX_DUMP)
            PUSH(arena, &chosen.hex_dumps, argument->value);
        else if (id == STRING_DUMP)
            PUSH(arena, &chosen.string_dumps, argument->value);
        else if (id == NO_DEMANGLE)
            chosen.flags &= ~READELF_DEMANGLE;
        else
            chosen.flags |= (unsigned)id;
    }
    if (!(chosen.flags & READELF_PARTS) && chosen.hex_dumps.count + chosen.string_dumps.count == 0)
        fail("nothing to show; 'kiln-readelf --help' lists the parts");
    if (command.operands.count == 0)
        fail("no input files");
    return readelf_show(inspection_create(arena, tool.name), command.operands, &chosen);
}
