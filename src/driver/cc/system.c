// Where headers, libraries and libgcc are sought.
#include "driver/cc/system.h"

#include "base/fail.h"
#include "driver/cc/builtin_headers.h"
#include "driver/triple.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static void append_all(Arena *arena, StringList *list, StringList more) {
    string_list_append(arena, list, more.items, more.count);
}

// Appends the folders in a variable such as CPATH, where an empty one is the current folder.
static void append_from_environment(Arena *arena, StringList *list, const char *variable) {
    const char *value = getenv(variable);
    for (char *rest = value && *value ? arena_duplicate(arena, value) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        PUSH(arena, list, *folder ? folder : ".");
    }
}

static bool is_cross(const Command *command) {
    return command->dialect.machine != host_machine;
}

// `package` is how the name of Debian's package starts.
static const char *describe_absence(const Command *command, const char *what, const char *package) {
    const char *triple = command->libc.triple;
    if (*command->system.sysroot)
        return arena_format(command->arena, "'%s' has no %s for %s", command->system.sysroot, what,
                            triple);
    if (command->libc.is_musl)
        return arena_format(command->arena, "no %s for %s is installed: name one with '--sysroot'",
                            what, triple);
    return arena_format(
        command->arena,
        "no %s for %s is installed: install %s-%s-cross, or name one with '--sysroot'", what,
        triple, package, command->dialect.machine->debian_name);
}

static bool is_in_folders(Arena *arena, StringList folders, const char *name) {
    return find_in_folders(arena, folders, name) != name;
}

void add_standard_header_folders(Command *command) {
    Arena *arena = command->arena;
    StringList *system = &command->pp.system_folders;
    append_from_environment(arena, &command->pp.user_folders, "CPATH");
    append_from_environment(arena, system, "C_INCLUDE_PATH");
    command->pp.builtin_folder = &builtin_headers;
    if (!command->no_standard_includes) {
        const char *own = command->libc.is_musl ? "bits/alltypes.h" : "bits/wordsize.h";
        if (is_cross(command) && !is_in_folders(arena, command->libc.header_folders, own))
            command->pp.missing_header_hint = describe_absence(command, "C library", "libc6-dev");
        // glibc counts on the compiler's headers, while musl's are whole and share private guards.
        if (command->libc.is_musl)
            append_all(arena, system, command->libc.header_folders);
        PUSH(arena, system, builtin_headers.path);
        if (!command->libc.is_musl)
            append_all(arena, system, command->libc.header_folders);
    }
    append_all(arena, system, command->late_folders);
}

// Returns the folder in `parent` of the newest libgcc that has its start files, or NULL.
static const char *newest_libgcc(const Command *command, const char *parent) {
    DIR *versions = opendir(parent);
    if (!versions)
        return NULL;
    const char *newest = NULL;
    for (const struct dirent *entry; (entry = readdir(versions));) {
        if (entry->d_name[0] == '.')
            continue;
        const char *folder = arena_format(command->arena, "%s%s", parent, entry->d_name);
        if ((!newest || strverscmp(folder, newest) > 0) &&
            access(arena_format(command->arena, "%s/crtbegin.o", folder), F_OK) == 0)
            newest = folder;
    }
    closedir(versions);
    return newest;
}

static const char *find_gnu_libgcc(const Command *command, const char *root) {
    const char *triple = command->dialect.machine->triple;
    const char *own =
        newest_libgcc(command, arena_format(command->arena, "%s/usr/lib/gcc/%s/", root, triple));
    return own ? own
               : newest_libgcc(command, arena_format(command->arena, "%s/usr/lib/gcc-cross/%s/",
                                                     root, triple));
}

// A musl system has libgcc under a triple with any vendor.
static const char *find_libgcc_folder(const Command *command) {
    Arena *arena = command->arena;
    const char *parent = arena_format(arena, "%s/usr/lib/gcc/", command->system.sysroot);
    if (!command->libc.is_musl) {
        const char *own = find_gnu_libgcc(command, command->system.sysroot);
        // A root for cross-compiling seldom has a compiler in it.
        return !own && is_cross(command) ? find_gnu_libgcc(command, "") : own;
    }
    const char *own = NULL;
    DIR *targets = opendir(parent);
    for (const struct dirent *entry; targets && !own && (entry = readdir(targets));) {
        Triple triple = triple_read(str_from(entry->d_name));
        if (triple.is_musl && triple.machine == command->dialect.machine)
            own = newest_libgcc(command, arena_format(arena, "%s%s/", parent, entry->d_name));
    }
    if (targets)
        closedir(targets);
    return own;
}

StringList environment_library_folders(Arena *arena) {
    StringList folders = {0};
    append_from_environment(arena, &folders, "LIBRARY_PATH");
    return folders;
}

StringList standard_library_folders(const Command *command) {
    Arena *arena = command->arena;
    StringList folders = {0};
    append_all(arena, &folders, command->prefixes);
    append_all(arena, &folders, environment_library_folders(arena));
    const char *libgcc = find_libgcc_folder(command);
    if (libgcc)
        PUSH(arena, &folders, libgcc);
    append_all(arena, &folders, command->libc.library_folders);
    return folders;
}

// The host's libgcc serves musl too, but the libraries beside it need glibc, so -l must not see
// them.
StringList standard_file_folders(const Command *command, StringList library_folders) {
    if (!command->libc.is_musl)
        return library_folders;
    Arena *arena = command->arena;
    StringList folders = {0};
    append_all(arena, &folders, library_folders);
    const char *host = find_gnu_libgcc(command, "");
    if (host)
        PUSH(arena, &folders, host);
    return folders;
}

const char *find_in_folders(Arena *arena, StringList folders, const char *name) {
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folders.items[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return name;
}

void require_start_files(const Command *command, StringList folders) {
    if (!is_cross(command))
        return;
    if (!is_in_folders(command->arena, folders, "crti.o"))
        fail("%s", describe_absence(command, "C library", "libc6-dev"));
    if (!is_in_folders(command->arena, folders, "crtbegin.o"))
        fail("%s", describe_absence(command, "libgcc", "libgcc-12-dev"));
}
