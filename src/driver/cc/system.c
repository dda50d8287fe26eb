// Where headers, libraries and libgcc are sought, and the link line that follows from that.
#include "driver/cc/system.h"

#include "base/fail.h"
#include "driver/cc/builtin_headers.h"
#include "driver/triple.h"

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

// Under -pg, a program starts in a file that has the profile written at exit.
static void add_start_files(LinkLine *line, const Command *command, const OutputKind *kind) {
    Words names;
    memcpy(names, kind->start_files, sizeof names);
    if (command->lower.profiles && kind != &shared_library && kind != &object)
        names[0] = kind == &movable_static_program ? "grcrt1.o" : "gcrt1.o";
    add_files(line, names);
}

static void add_folders(LinkLine *line, StringList folders) {
    for (uint32_t i = 0; i < folders.count; i++)
        add(line, (Words){arena_format(line->arena, "-L%s", folders.items[i])});
}

static void add_default_libraries(LinkLine *line, const Command *command, const OutputKind *kind) {
    const char *libc = command->no_libc ? NULL : "-lc";
    if (command->lower.coverage.counts)
        add(line, (Words){"-lgcov"});
    if (command->uses_threads)
        add(line, (Words){"-lpthread"});
    if (command->libc.is_musl) {
        add(line, (Words){"--start-group", libc});
        add_files(line, (Words){"libgcc.a", "libgcc_eh.a"});
        add(line, (Words){"--end-group"});
    } else if (kind->is_static || command->is_static || command->static_libgcc) {
        add(line, (Words){"--start-group", "-lgcc", "-lgcc_eh", libc});
        add(line, (Words){"--end-group"});
    } else {
        add(line, (Words){"-lgcc", libc});
        add(line, (Words){"--as-needed", "-lgcc_s"});
    }
}

// The checks that need a library.
static uint32_t reported_checks(const Command *command) {
    const Sanitizers *asked = &command->dialect.sanitizers;
    uint32_t checks = asked->enabled & ~(asked->trapped & SANITIZE_BY_UBSAN) &
                      ~(SANITIZE_BOUNDS_STRICT | SANITIZE_TRAPV);
    if (checks != 0 && command->libc.is_musl)
        fail("the sanitizers' libraries are not supported with musl; '-fsanitize=undefined "
             "-fsanitize-trap' needs none");
    return checks;
}

// The library that takes over malloc must come before all others, and starts before them too.
static void add_allocator(LinkLine *line, const Command *command, const OutputKind *kind) {
    uint32_t enabled = reported_checks(command);
    if (!(enabled & (SANITIZE_ADDRESS | SANITIZE_LEAK)))
        return;
    bool is_address = enabled & SANITIZE_ADDRESS;
    const char *library = is_address ? "-lasan" : "-llsan";
    if (kind->is_static)
        fail("cannot specify '-static' with '-fsanitize=%s'", is_address ? "address" : "leak");
    if (kind != &shared_library)
        add_files(line, (Words){is_address ? "libasan_preinit.o" : "liblsan_preinit.o"});
    if (!(is_address ? command->static_libasan : command->static_liblsan))
        add(line, (Words){"--push-state", "--no-as-needed", library, "--pop-state"});
    else if (kind != &shared_library)
        add(line,
            (Words){"--push-state", "-Bstatic", "--whole-archive", library, "--pop-state", "-lm"});
}

static void add_ubsan(LinkLine *line, const Command *command) {
    if (reported_checks(command) & SANITIZE_BY_UBSAN)
        add(line, (Words){"--push-state", command->static_libubsan ? "-Bstatic" : "--no-as-needed",
                          "-lubsan", "--pop-state", "-lm"});
}

static void add_errata(LinkLine *line, const Command *command) {
    for (Str names = str_from(command->dialect.machine->errata); names.length != 0;) {
        Str name = str_take_until(&names, ' ');
        bool is_fixed = true;
        for (uint32_t i = 0; i < command->machine_options.count; i++) {
            Str word = str_from(command->machine_options.items[i]);
            if (str_ends_with(word, name))
                is_fixed = str_starts_with(word, STR("-mfix-"));
        }
        if (is_fixed)
            add(line, (Words){arena_format(line->arena, "--fix-%.*s", STR_ARGS(name))});
    }
}

static void require_start_files(const Command *command, StringList folders) {
    if (!is_in_folders(command->arena, folders, "crti.o"))
        fail("%s", describe_absence(command, "C library", "libc6-dev"));
    if (!is_in_folders(command->arena, folders, "crtbegin.o"))
        fail("%s", describe_absence(command, "libgcc", "libgcc-12-dev"));
}

StringList link_arguments(const Command *command, const char *output) {
    const OutputKind *kind = output_kind(command);
    const Machine *machine = command->dialect.machine;
    StringList folders = standard_library_folders(command);
    LinkLine line = {.arena = command->arena, .folders = standard_file_folders(command, folders)};
    if (is_cross(command) && !command->no_start_files && kind != &object && !command->is_dry_run)
        require_start_files(command, line.folders);
    add(&line, (Words){"-m", machine->linker_emulation, "-o", output});
    add(&line, kind->options);
    add(&line, (Words){"--eh-frame-hdr", "--hash-style=gnu", "--as-needed"});
    if (kind != &object) // debuggers, profilers and packagers find a program's symbols by it
        add(&line, (Words){"--build-id"});
    if (kind != &object)
        add_errata(&line, command);
    if (kind == &shared_library && command->is_static)
        add(&line, (Words){"-Bstatic"});
    if (kind->has_interpreter)
        add(&line, (Words){"-dynamic-linker", command->libc.dynamic_linker});
    if (command->libc.is_musl) // the linker's own folders may hold glibc
        add(&line, (Words){"-nostdlib"});
    if (*command->system.sysroot)
        add(&line, (Words){arena_format(line.arena, "--sysroot=%s", command->system.sysroot)});
    add_folders(&line, command->library_folders);
    add_folders(&line, folders);
    if (!command->no_start_files)
        add_start_files(&line, command, kind);
    bool has_libraries = !command->no_default_libraries && kind != &object;
    if (has_libraries)
        add_allocator(&line, command, kind);
    append_all(line.arena, &line.words, command->link_words);
    if (has_libraries) {
        add_ubsan(&line, command);
        add_default_libraries(&line, command, kind);
    }
    if (!command->no_start_files)
        add_files(&line, kind->end_files);
    return line.words;
}
