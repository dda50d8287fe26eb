// The command line of kiln-ldd.
#include "inspect/ldd.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/tools/object_command.h"

#include <stdlib.h>

static const Option options[] = {
    OBJECT_FLAG("-a", "--all", 0, "show a library under each file that needs it"),
    OBJECT_QUESTIONS("-h", "-V"),
};

static const ObjectTool tool = {"ldd",
                                "[OPTION...] FILE...\n\nShows the libraries that each file would "
                                "load, and why, without running it.",
                                .is_own = true, .table = {options, COUNT_OF(options), false}};

int ldd_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    if (command.operands.count == 0)
        fail("no input files");
    LddOptions chosen = {getenv("LD_LIBRARY_PATH"), getenv("LD_PRELOAD"),
                         .shows_repeats = command.options.count != 0,
                         .names_each_file = command.operands.count > 1};
    return ldd_show(inspection_create(arena, tool.name), command.operands, &chosen);
}
