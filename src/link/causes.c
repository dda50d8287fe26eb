// Why a symbol is undefined. The causes are tried from the most certain to the least, and the first
// that fits is told, with its cure.
#include "link/inquiry.h"

// The libraries that come with the system or its compiler, by the files that hold their symbols.
static const struct {
    const char *file;
    const char *cure;
} standard_libraries[] = {
    {"libc.so.6", "'-lc'"},
    {"libm.so.6", "'-lm'"},
    {"libmvec.so.1", "'-lmvec'"},
    {"libpthread.so.0", "'-pthread'"},
    {"libdl.so.2", "'-ldl'"},
    {"librt.so.1", "'-lrt'"},
    {"libutil.so.1", "'-lutil'"},
    {"libresolv.so.2", "'-lresolv'"},
    {"libcrypt.so.1", "'-lcrypt'"},
    {"libstdc++.so.6", "'-lstdc++', or link with a C++ compiler"},
    {"libgcc_s.so.1", "'-lgcc_s' or '-lgcc'"},
    {"libatomic.so.1", "'-latomic'"},
    {"libquadmath.so.0", "'-lquadmath'"},
    {"libgomp.so.1", "'-fopenmp' or '-lgomp'"},
    {"libz.so.1", "'-lz'"},
};

// What a compiler's option makes code call, in a library that the same option links.
static const struct {
    const char *prefix;
    const char *option;
} instrumentations[] = {
    {"__asan_", "-fsanitize=address"},
    {"__ubsan_", "-fsanitize=undefined"},
    {"__tsan_", "-fsanitize=thread"},
    {"__gcov_", "--coverage"},
};

// Returns an input as the command line has it: "-lm" for libm.so, or for libm.so.6 which that
// names.
static const char *as_written(const Link *link, const char *path) {
    const InputList *inputs = &link->options->inputs;
    const char *base = path_base_name(path), *written = path;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const char *name = inputs->items[i].name;
        if (inputs->items[i].kind == INPUT_FILE && strcmp(name, path) == 0)
            return path;
        if (inputs->items[i].kind != INPUT_LIBRARY)
            continue;
        const char *stem = arena_format(link->arena, "lib%s", name);
        if (!str_starts_with(str_from(base), str_from(stem)))
            continue;
        const char *rest = base + strlen(stem);
        if (rest[0] == '.' || (rest[0] == '-' && rest[1] >= '0' && rest[1] <= '9'))
            written = arena_format(link->arena, "-l%s", name);
    }
    return written;
}

static bool explain_by_order(Link *link, Symbol *symbol, const char *user) {
    for (uint32_t i = 0; i < link->searched.count; i++) {
        const InputFile *file = link->searched.items[i];
        if (file->archive ? !archive_defines(link, file->archive, symbol)
                          : !library_definition(file->library, symbol))
            continue;
        if (file->library && symbol->visibility != STV_DEFAULT)
            link_note(link,
                      "'%s' defines it, but a hidden symbol must be defined in the link itself",
                      file->path);
        else if (strcmp(file->path, user) == 0)
            link_note(link, "the index of '%s' is out of date; run ranlib on it", file->path);
        else
            link_note(
                link,
                "'%s' defines it, but comes too early on the command line; move '%s' after '%s'",
                file->path, as_written(link, file->path), as_written(link, user));
        return true;
    }
    return false;
}

static bool explain_by_dependency(Link *link, Symbol *symbol) {
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        const Library *library = link->dependencies.items[i];
        if (!library->is_needed && library_definition(library, symbol)) {
            link_note(link, "'%s' defines it, but is missing from the command line",
                      library->elf.file.name);
            return true;
        }
    }
    return false;
}

// Returns NULL if the system lacks it.
static Library *open_standard_library(Link *link, const char *name) {
    StringList folders = {0};
    add_default_folders(link, &folders);
    return search_for_library(link, &folders, name);
}

static bool explain_by_standard_library(Link *link, Symbol *symbol) {
    Inquiry *inquiry = link_inquiry(link);
    for (size_t i = inquiry->standard_libraries.count; i < COUNT_OF(standard_libraries); i++)
        PUSH(link->arena, &inquiry->standard_libraries,
             open_standard_library(link, standard_libraries[i].file));
    for (size_t i = 0; i < COUNT_OF(standard_libraries); i++) {
        const Library *library = inquiry->standard_libraries.items[i];
        if (library && library_definition(library, symbol)) {
            link_note(link, "%s defines it, but is missing from the command line; add %s",
                      standard_libraries[i].file, standard_libraries[i].cure);
            return true;
        }
    }
    return false;
}

static bool explain_by_name(Link *link, const Symbol *symbol) {
    Str name = symbol_key(symbol);
    for (size_t i = 0; i < COUNT_OF(instrumentations); i++) {
        if (str_starts_with(name, str_from(instrumentations[i].prefix))) {
            link_note(link, "code compiled with '%s' must be linked with it too",
                      instrumentations[i].option);
            return true;
        }
    }
    if (str_starts_with(name, STR("_ZTV")))
        link_note(link, "a class's vtable goes with its first virtual function that is not inline; "
                        "define that function, or link its file");
    else if (str_starts_with(name, STR("__real_")))
        link_note(link, "this name has a meaning only with '--wrap=%s'",
                  symbol->name + strlen("__real_"));
    else
        return false;
    return true;
}

typedef struct {
    Link *link;
    Symbol *symbol;
    const char *user;
} Case;

static void find_cause(void *argument) {
    const Case *missing = argument;
    Link *link = missing->link;
    Symbol *symbol = missing->symbol;
    if (explain_by_order(link, symbol, missing->user))
        return;
    if (strcmp(symbol->name, "main") == 0)
        link_note(link,
                  "no input defines 'main', where a program starts; add the file that does, or "
                  "make an object with '-c' or a library with '-shared'");
    if (!explain_by_standard_library(link, symbol) && !explain_by_dependency(link, symbol) &&
        !explain_by_name(link, symbol))
        explain_by_lookalike(link, symbol);
}

// The search reads files that the link had no need of, and damage there only ends the search.
void explain_undefined(Link *link, Symbol *symbol, const char *user) {
    attempt(find_cause, &(Case){link, symbol, user}, &(Failure){0});
}
