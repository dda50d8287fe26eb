// What `kiln cc` says of itself. Build systems read these texts, so they keep gcc's form.
#include "base/fail.h"
#include "driver/cc/builtin_headers.h"
#include "driver/cc/system.h"
#include "driver/tools.h"

#include <stdio.h>
#include <unistd.h>

#define GCC_MAJOR "12"
#define GCC_VERSION GCC_MAJOR ".2.0"

// gcc's classes of options all get the one list.
static bool is_class_of_options(const char *name) {
    static const char *const classes[] = {"c", "common", "optimizers", "params", "target"};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strcmp(name, classes[i]) == 0)
            return true;
    return false;
}

static void print_help(const Command *command) {
    Buffer text = {.arena = command->arena};
    if (!command->subject || is_class_of_options(command->subject)) {
        bool is_cpp = strcmp(command->tool, "kiln-cpp") == 0;
        bool is_run = strcmp(command->tool, "kiln-run") == 0;
        buffer_format(&text, "Usage: %s [OPTION...] %s\n\nOptions:\n", command->tool,
                      is_cpp   ? "[INPUT [OUTPUT]]"
                      : is_run ? "FILE... [-- ARGUMENT...]"
                               : "FILE...");
        command_describe_options(&text);
    } else if (strcmp(command->subject, "warnings") == 0) {
        warning_describe_all(&text);
    } else {
        fail("unrecognized argument '%s' to option '--help'", command->subject);
    }
    fputs(buffer_terminate(&text), stdout);
}

// Kiln's own tool of that name if its link is beside the program, or else one under -B, or else the
// name.
static const char *find_program(const Command *command, const char *name) {
    Arena *arena = command->arena;
    const Machine *machine = command->dialect.machine;
    const char *prefix = machine == host_machine ? "" : arena_format(arena, "%s-", machine->triple);
    const char *path = arena_format(arena, "%s%skiln-%s",
                                    path_folder(arena, path_of_program(arena)), prefix, name);
    return access(path, X_OK) == 0 ? path : find_in_folders(arena, command->prefixes, name);
}

static const char *find_file(const Command *command, const char *name) {
    if (strcmp(name, "include") == 0)
        return builtin_headers.path;
    // With no name, the question is for the compiler's own folder.
    const char *path = find_in_folders(
        command->arena, standard_file_folders(command, standard_library_folders(command)),
        *name ? name : "libgcc.a");
    return *name ? path : path_folder(command->arena, path);
}

static void print_search_folders(const Command *command) {
    const char *home = path_folder(command->arena, path_of_program(command->arena));
    printf("install: %s\nprograms: =%s\nlibraries: =", home, home);
    StringList folders = standard_library_folders(command);
    for (uint32_t i = 0; i < folders.count; i++)
        printf("%s/%c", folders.items[i], i + 1 < folders.count ? ':' : '\n');
}

// Returns the answer to a question that has a short one.
static const char *short_answer(const Command *command) {
    switch (command->question) {
    case ASK_VERSION:
        return arena_format(command->arena,
                            "%s (Kiln " KILN_VERSION ", compatible with gcc) " GCC_VERSION "\n"
                            "Kiln is under the MIT licence, and is no product of the "
                            "Free Software Foundation.",
                            command->tool);
    case ASK_GCC_MAJOR:
        return GCC_MAJOR;
    case ASK_GCC_VERSION:
        return GCC_VERSION;
    case ASK_MACHINE:
        return command->libc.triple;
    case ASK_FILE:
        return find_file(command, command->subject);
    case ASK_LIBGCC:
        return find_file(command, "libgcc.a");
    case ASK_PROGRAM:
        return find_program(command, command->subject);
    case ASK_MULTI_DIRECTORY:
        return ".";
    case ASK_MULTI_OS_DIRECTORY:
        return "../lib";
    case ASK_MULTI_LIB:
        return ".;";
    default:
        return command->system.sysroot;
    }
}

void answer_question(const Command *command) {
    if (command->question == ASK_HELP)
        print_help(command);
    else if (command->question == ASK_SEARCH_FOLDERS)
        print_search_folders(command);
    else
        puts(short_answer(command));
}

// Hand-written configure scripts, such as FFmpeg's, look for a line that starts "gcc version".
void print_configuration(const Command *command) {
    fprintf(stderr,
            "Target: %s\nThread model: posix\n"
            "gcc version " GCC_VERSION " (compatible: Kiln " KILN_VERSION ")\n",
            command->libc.triple);
}
