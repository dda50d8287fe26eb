// The words that `kiln cc` gives the linker: the kind of output, start files and libraries.
#include "base/fail.h"
#include "driver/cc/system.h"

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

StringList link_arguments(const Command *command, const char *output) {
    const OutputKind *kind = output_kind(command);
    const Machine *machine = command->dialect.machine;
    StringList folders = standard_library_folders(command);
    LinkLine line = {.arena = command->arena, .folders = standard_file_folders(command, folders)};
    if (!command->no_start_files && kind != &object && !command->is_dry_run)
        require_start_files(command, line.folders);
    add(&line, (Words){"-m", machine->linker_emulation, "-o", output});
    add(&line, kind->options);
    add(&line, (Words){"--eh-frame-hdr", "--hash-style=gnu", "--as-needed"});
    if (kind != &object) {
        add(&line, (Words){"--build-id"}); // by which debuggers and packagers find the symbols
        add_errata(&line, command);
    }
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
    string_list_append(line.arena, &line.words, command->link_words.items,
                       command->link_words.count);
    if (has_libraries) {
        add_ubsan(&line, command);
        add_default_libraries(&line, command, kind);
    }
    if (!command->no_start_files)
        add_files(&line, kind->end_files);
    return line.words;
}
