// `kiln env`: prints the shell commands that point a build at this copy of Kiln.
#include "base/fail.h"
#include "base/file.h"
#include "base/shell_word.h"
#include "driver/tools.h"
#include "driver/tools/object_command.h"
#include "driver/triple.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// CPP is left out: its default, "$CC -E", follows any options that are added to CC.
static const struct {
    const char *variable;
    const char *tool;
    bool takes_target;
} settings[] = {
    {"CC", "cc", true},
    {"AS", "as", true},
    {"LD", "ld", true},
    {"AR", "ar", false},
    {"RANLIB", "ranlib", false},
    {"NM", "nm", false},
    {"STRIP", "strip", false},
    {"OBJCOPY", "objcopy", false},
    {"OBJDUMP", "objdump", false},
    {"READELF", "readelf", false},
    {"MAKE", "make", false},
};

static const Option options[] = {
    {"--target", 0, VALUE_LONG, "TRIPLE", "have the build compile for this target"},
    OBJECT_QUESTIONS("-h", "-V")};

static const ObjectTool tool = {
    "env",
    "\n\nPrints shell commands that set CC, AR, MAKE and the like to Kiln's tools, and that let a "
    "build\nfind them by their plain names where it finds no others. Run: eval \"$(kiln env)\"",
    .is_own = true, .table = {options, COUNT_OF(options), false}};

// Returns `folder` as a part of PATH in a shell's command.
static const char *path_entry(Arena *arena, const char *folder) {
    if (strchr(folder, ':'))
        fail("'%s' cannot be put on PATH, because it has a colon", folder);
    return quote_for_shell(arena, folder);
}

// Returns what tells a tool the target, which is nothing for the host.
static const char *target_option(Arena *arena, const ObjectCommand *command) {
    const char *triple = command->options.count != 0 ? LAST(&command->options).value : NULL;
    const Machine *machine = choose_machine(triple);
    if (!triple && machine == host_machine)
        return "";
    return arena_format(arena, " --target=%s", triple ? triple : machine->triple);
}

int env_main(Arena *arena, StringList arguments) {
    ObjectCommand command;
    if (!object_command_read(arena, &tool, arguments, &command))
        return 0;
    if (command.operands.count != 0)
        fail("unexpected argument '%s'", command.operands.items[0]);
    const char *program = path_of_program(arena);
    const char *name = path_base_name(program);
    const char *folder = arena_string(arena, (Str){program, (size_t)(name - program - 1)});
    bool has_links = access(arena_format(arena, "%s-cc", program), X_OK) == 0;
    const char *target = target_option(arena, &command);
    Buffer text = {.arena = arena};
    // Builds split $CC into words, so a folder that needs quotes can be reached only through PATH.
    if (quote_for_shell(arena, program) != program) {
        buffer_format(&text, "export PATH=%s:\"$PATH\"\n", path_entry(arena, folder));
        program = name;
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = arena_format(arena, "%s%c%s%s", program, has_links ? '-' : ' ',
                                         settings[i].tool, settings[i].takes_target ? target : "");
        buffer_format(&text, "export %s=%s\n", settings[i].variable, quote_for_shell(arena, value));
    }
    // These come last on PATH, so that g++ keeps the assembler and the linker that it was made for.
    char plain_names[PATH_MAX];
    if (realpath(arena_format(arena, "%s/../libexec/kiln", folder), plain_names))
        buffer_format(&text, "export PATH=\"$PATH\":%s\n", path_entry(arena, plain_names));
    fputs(buffer_terminate(&text), stdout);
    return 0;
}
