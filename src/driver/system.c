// The layout of a Debian system, and the link line that follows from it.
#include "driver/system.h"

#include "driver/builtin_headers.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static void append_all(Arena *arena, StringList *list, StringList more) {
    for (uint32_t i = 0; i < more.count; i++)
        PUSH(arena, list, more.items[i]);
}

// Appends the folders in a variable such as CPATH, where an empty one is the current folder.
static void append_from_environment(Arena *arena, StringList *list, const char *variable) {
    const char *value = getenv(variable);
    for (char *rest = value && *value ? arena_string(arena, str_from(value)) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        PUSH(arena, list, *folder ? folder : ".");
    }
}

// A folder is `before`, then the target's name if `after` is not NULL, then `after`.
typedef struct {
    const char *before;
    const char *after;
} Folder;

static const Folder header_folders[] = {
    {"/usr/local/include", NULL}, {"/usr/include/", ""}, {"/usr/include", NULL}};
static const Folder library_folders[] = {
    {"/usr/lib/", ""}, {"/lib/", ""}, {"/usr/lib", NULL}, {"/lib", NULL}};

static const char *path_of(const Command *command, Folder folder) {
    Buffer path = {.arena = command->arena};
    buffer_text(&path, command->sysroot);
    buffer_text(&path, folder.before);
    if (folder.after) {
        buffer_text(&path, command->dialect.machine->triple);
        buffer_text(&path, folder.after);
    }
    return buffer_terminate(&path);
}

void add_standard_header_folders(Command *command) {
    Arena *arena = command->arena;
    StringList *system = &command->pp.system_folders;
    append_from_environment(arena, &command->pp.user_folders, "CPATH");
    append_from_environment(arena, system, "C_INCLUDE_PATH");
    command->pp.builtin_folder = &builtin_headers;
    if (!command->no_standard_includes) {
        PUSH(arena, system, builtin_headers.path);
        for (size_t i = 0; i < COUNT_OF(header_folders); i++)
            PUSH(arena, system, path_of(command, header_folders[i]));
    }
    append_all(arena, system, command->late_folders);
}

// Returns the folder of the newest libgcc that has its start files, or NULL.
static const char *find_libgcc_folder(const Command *command) {
    const char *parent = path_of(command, (Folder){"/usr/lib/gcc/", "/"});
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

StringList standard_library_folders(const Command *command) {
    Arena *arena = command->arena;
    StringList folders = {0};
    append_all(arena, &folders, command->prefixes);
    append_from_environment(arena, &folders, "LIBRARY_PATH");
    const char *libgcc = find_libgcc_folder(command);
    if (libgcc)
        PUSH(arena, &folders, libgcc);
    for (size_t i = 0; i < COUNT_OF(library_folders); i++)
        PUSH(arena, &folders, path_of(command, library_folders[i]));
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

enum { MOST_WORDS = 6 };
typedef const char *Words[MOST_WORDS];

// What sets one kind of output apart on the link line.
typedef struct {
    Words options;
    Words start_files;
    Words end_files;
    bool is_static;
    bool has_interpreter;
} OutputKind;

static const OutputKind shared_library = {
    {"-shared"}, {"crti.o", "crtbeginS.o"}, {"crtendS.o", "crtn.o"}, false, false};
static const OutputKind object = {{"-r"}, {NULL}, {NULL}, true, false};
static const OutputKind movable_program = {
    {"-pie"}, {"Scrt1.o", "crti.o", "crtbeginS.o"}, {"crtendS.o", "crtn.o"}, false, true};
static const OutputKind fixed_program = {
    {NULL}, {"crt1.o", "crti.o", "crtbegin.o"}, {"crtend.o", "crtn.o"}, false, true};
static const OutputKind static_program = {
    {"-static"}, {"crt1.o", "crti.o", "crtbeginT.o"}, {"crtend.o", "crtn.o"}, true, false};
static const OutputKind movable_static_program = {{"-static", "-pie", "--no-dynamic-linker"},
                                                  {"rcrt1.o", "crti.o", "crtbeginS.o"},
                                                  {"crtendS.o", "crtn.o"},
                                                  true,
                                                  false};

static const OutputKind *output_kind(const Command *command) {
    if (command->is_relocatable)
        return &object;
    if (command->is_shared)
        return &shared_library;
    if (command->is_static_pie)
        return &movable_static_program;
    if (command->is_static)
        return &static_program;
    return command->is_pie ? &movable_program : &fixed_program;
}

typedef struct {
    Arena *arena;
    StringList words;
    StringList folders;
} LinkLine;

static void add(LinkLine *line, const Words words) {
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        PUSH(line->arena, &line->words, words[i]);
}

static void add_files(LinkLine *line, const Words names) {
    for (size_t i = 0; i < MOST_WORDS && names[i]; i++)
        add(line, (Words){find_in_folders(line->arena, line->folders, names[i])});
}

static void add_folders(LinkLine *line, StringList folders) {
    for (uint32_t i = 0; i < folders.count; i++)
        add(line, (Words){arena_format(line->arena, "-L%s", folders.items[i])});
}

static void add_default_libraries(LinkLine *line, const Command *command, const OutputKind *kind) {
    const char *libc = command->no_libc ? NULL : "-lc";
    if (command->uses_threads)
        add(line, (Words){"-lpthread"});
    if (kind->is_static || command->is_static || command->static_libgcc) {
        add(line, (Words){"--start-group", "-lgcc", "-lgcc_eh", libc});
        add(line, (Words){"--end-group"});
    } else {
        add(line, (Words){"-lgcc", libc});
        add(line, (Words){"--as-needed", "-lgcc_s"});
    }
}

StringList link_arguments(const Command *command, const char *output) {
    const OutputKind *kind = output_kind(command);
    const Machine *machine = command->dialect.machine;
    LinkLine line = {.arena = command->arena, .folders = standard_library_folders(command)};
    add(&line, (Words){"-m", machine->linker_emulation, "-o", output});
    add(&line, kind->options);
    add(&line, (Words){"--eh-frame-hdr", "--hash-style=gnu", "--as-needed"});
    if (kind == &shared_library && command->is_static)
        add(&line, (Words){"-Bstatic"});
    if (kind->has_interpreter)
        add(&line, (Words){"-dynamic-linker", machine->dynamic_linker});
    if (*command->sysroot)
        add(&line, (Words){arena_format(line.arena, "--sysroot=%s", command->sysroot)});
    add_folders(&line, command->library_folders);
    add_folders(&line, line.folders);
    if (!command->no_start_files)
        add_files(&line, kind->start_files);
    append_all(line.arena, &line.words, command->link_words);
    if (!command->no_default_libraries && kind != &object)
        add_default_libraries(&line, command, kind);
    if (!command->no_start_files)
        add_files(&line, kind->end_files);
    return line.words;
}
