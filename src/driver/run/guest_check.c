// Deciding whether a program can be a guest. Everything here is a list of what is allowed, so that
// whatever is unusual gets a process of its own.
#include "driver/run/guest.h"

#include "driver/cc/system.h"
#include "driver/run/guest_imports.h"
#include "obj/elf_read.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <unistd.h>

// Naming a variable here brings it into Kiln's own data, which a guest's code can reach.
static const struct {
    const char *name;
    void *address;
} own_imports[] = {
    {"stdin", &stdin},   {"stdout", &stdout},   {"stderr", &stderr},
    {"optarg", &optarg}, {"optind", &optind},   {"opterr", &opterr},
    {"optopt", &optopt}, {"environ", &environ}, {"atexit", (void *)atexit},
};

typedef struct {
    Map *imports;
    Map definitions;
    bool links_libm;
    void *libm; // once a function of it is needed
} Check;

static bool has_default_start(const Command *command) {
    return command->is_pie && !command->asks_for_pie && !command->is_static &&
           !command->is_static_pie && !command->no_start_files && !command->no_default_libraries &&
           !command->no_libc && !command->dialect.sanitizers.enabled && !command->lower.profiles &&
           !command->lower.coverage.counts;
}

static bool has_default_libraries(const Command *command) {
    static const char *const names[] = {"libc.so", "libc.a", "libm.so", "libm.a"};
    StringList folders = environment_library_folders(command->arena);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (find_in_folders(command->arena, folders, names[i]) != names[i])
            return false;
    }
    return !command->libc.is_musl && !*command->system.sysroot && command->prefixes.count == 0 &&
           command->library_folders.count == 0;
}

// The link words must be the objects, in their order, and -lm.
static bool has_plain_link(const Command *command, MemoryInputs objects, Check *check) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < command->link_words.count; i++) {
        const char *word = command->link_words.items[i];
        if (seen < objects.count && word == objects.items[seen].name)
            seen++;
        else if (strcmp(word, "-lm") == 0 && seen == objects.count)
            check->links_libm = true;
        else
            return false;
    }
    return true;
}

// There a process can learn which program it runs.
static bool mentions_proc(Str text) {
    return memmem(text.text, text.length, "/proc", strlen("/proc"));
}

static bool has_plain_surroundings(const char *const *arguments) {
    for (; *arguments; arguments++) {
        if (mentions_proc(str_from(*arguments)))
            return false;
    }
    for (char **variable = environ; *variable; variable++) {
        Str text = str_from(*variable);
        if (mentions_proc(text) ||
            (str_starts_with(text, STR("LD_")) && !str_starts_with(text, STR("LD_LIBRARY_PATH="))))
            return false;
    }
    // Once there has been a second thread, the C library takes locks for good.
    return __libc_single_threaded;
}

// This leaves out constructors and thread-local data.
static bool is_plain_section(const ElfFile *file, const ElfSection *section) {
    static const char *const kinds[] = {".text", ".data", ".bss", ".rodata", ".eh_frame", ".note"};
    if (!(section->sh_flags & SHF_ALLOC))
        return true;
    if (section->sh_flags & SHF_TLS ||
        (section->sh_type != SHT_NOBITS &&
         mentions_proc((Str){file->image.text + section->sh_offset, section->sh_size})))
        return false;
    Str name = str_from(elf_section_name(file, section));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (str_starts_with(name, str_from(kinds[i])))
            return true;
    }
    return false;
}

static int compare_names(const void *name, const void *row) {
    return strcmp(name, row);
}

static bool is_listed(const char *name, const ImportName *list, size_t count) {
    return bsearch(name, list, count, sizeof *list, compare_names);
}

static bool is_mathematics(const char *name) {
    ImportName stem = "";
    size_t length = strlen(name);
    if (length != 0 && length < sizeof stem && strchr("fl", name[length - 1]))
        memcpy(stem, name, length - 1);
    return is_listed(name, guest_mathematics, COUNT_OF(guest_mathematics)) ||
           is_listed(stem, guest_mathematics, COUNT_OF(guest_mathematics));
}

// Returns NULL for a name that a guest may not use.
static void *find_import(Check *check, const char *name) {
    for (size_t i = 0; i < COUNT_OF(own_imports); i++) {
        if (strcmp(own_imports[i].name, name) == 0)
            return (uintptr_t)own_imports[i].address <= INT32_MAX ? own_imports[i].address : NULL;
    }
    if (is_listed(name, guest_functions, COUNT_OF(guest_functions)))
        return dlsym(RTLD_DEFAULT, name);
    if (!check->links_libm || !is_mathematics(name))
        return NULL;
    if (!check->libm)
        check->libm = dlopen(LIBM_SO, RTLD_LAZY);
    return check->libm ? dlsym(check->libm, name) : NULL;
}

static bool note_definitions(Check *check, const ElfFile *file) {
    for (uint32_t i = 0; i < file->section_count; i++) {
        if (!is_plain_section(file, elf_section(file, i)))
            return false;
    }
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (uint32_t i = 0; i < symbols.count; i++) {
        const ElfSymbol *symbol = &symbols.items[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
            return false;
        if (i >= symbols.first_global && symbol->st_shndx != SHN_UNDEF) {
            const char *name = elf_string(file, symbols.names, symbol->st_name);
            map_entry(&check->definitions, str_from(name))->value = check;
        }
    }
    return true;
}

static bool note_imports(Check *check, const ElfFile *file) {
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (uint32_t i = symbols.first_global; i < symbols.count; i++) {
        Str name = str_from(elf_string(file, symbols.names, symbols.items[i].st_name));
        if (map_get(&check->definitions, name) || str_equal(name, STR("_GLOBAL_OFFSET_TABLE_")))
            continue;
        MapEntry *entry = map_entry(check->imports, name);
        if (!entry->value && !(entry->value = find_import(check, name.text)))
            return false;
    }
    return true;
}

// A library that is loaded already cannot be made to use the program's malloc, say. Names that
// start with an underscore may be those of the start files.
static bool replaces_nothing(Check *check, const ElfFile *file) {
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (uint32_t i = symbols.first_global; i < symbols.count; i++) {
        const char *name = elf_string(file, symbols.names, symbols.items[i].st_name);
        if (symbols.items[i].st_shndx != SHN_UNDEF && strcmp(name, "main") != 0 &&
            (*name == '_' || dlsym(check->libm ? check->libm : RTLD_DEFAULT, name)))
            return false;
    }
    return true;
}

bool can_be_guest(const Command *command, MemoryInputs objects, const char *const *arguments,
                  Map *imports) {
    static bool (*const passes[])(Check *, const ElfFile *) = {note_definitions, note_imports,
                                                               replaces_nothing};
    Check check = {imports, {.arena = command->arena}, false, NULL};
    // Whoever asks for full debug information wants a file that every tool can read.
    if (command->dialect.debug > DEBUG_LINES || !has_default_start(command) ||
        !has_plain_link(command, objects, &check) || !has_plain_surroundings(arguments) ||
        !has_default_libraries(command))
        return false;
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (uint32_t i = 0; i < objects.count; i++) {
            ElfFile file = elf_open(objects.items[i].name, objects.items[i].image);
            if (!passes[pass](&check, &file))
                return false;
        }
    }
    return true;
}
