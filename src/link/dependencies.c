// The libraries that the needed ones need in turn. They are found much as the dynamic linker will
// find them, so that the link can tell which symbols will be there and which must be exported.
#include "link/passes.h"
#include "link/script_reader.h"

#include <glob.h>
#include <stdlib.h>

enum { DEEPEST_INCLUDE = 8 };

// Appends the folders of a list with colons in it. $ORIGIN is the folder of the file `origin`.
static void add_folders(Link *link, StringList *folders, const char *list, const char *origin) {
    uint32_t first = folders->count;
    string_list_split(link->arena, folders, list ? list : "", ":");
    for (uint32_t i = first; i < folders->count; i++) {
        Str rest = str_from(folders->items[i]);
        if (str_take_prefix(&rest, STR("$ORIGIN")) || str_take_prefix(&rest, STR("${ORIGIN}")))
            folders->items[i] =
                arena_format(link->arena, "%s.%s", path_folder(link->arena, origin), rest.text);
    }
}

static void add_configured_folders(Link *link, StringList *folders, const char *path,
                                   unsigned depth) {
    File file;
    if (depth == DEEPEST_INCLUDE || !file_read(link->arena->heap, path, &file))
        return;
    for (ScriptReader reader = script_open(path, file.contents, ""); reader.token.text;) {
        if (!script_accept(&reader, "include")) {
            PUSH(link->arena, folders, arena_string(link->arena, script_advance(&reader)));
            continue;
        }
        // A star after a slash would read as the start of a comment, so the pattern is cut by hand.
        const char *pattern = reader.token.text ? reader.token.text : "";
        Str whole = {pattern, strcspn(pattern, " \t\r\n")};
        reader.position += whole.length - reader.token.length;
        script_advance(&reader);
        glob_t found;
        const char *folder = pattern[0] == '/' ? "" : "/etc/";
        if (glob(arena_format(link->arena, "%s%.*s", folder, STR_ARGS(whole)), 0, NULL, &found) !=
            0)
            continue;
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_configured_folders(link, folders, found.gl_pathv[i], depth + 1);
        globfree(&found);
    }
}

static Library *open_dependency(Link *link, const char *path) {
    const InputFile *file = open_candidate(link, link->arena, path);
    if (!file || !elf_has_magic(file->file.contents))
        return NULL;
    ElfFile elf = elf_open(path, file->file.contents);
    Library *library = NEW(link->arena, Library);
    library->elf = elf_open_library(link->arena, &elf);
    return library;
}

Library *search_for_library(Link *link, const StringList *folders, const char *name) {
    Library *library = NULL;
    for (uint32_t i = 0; !library && i < folders->count; i++)
        library =
            open_dependency(link, arena_format(link->arena, "%s/%s", folders->items[i], name));
    return library;
}

static Library *search_dependency(Link *link, const Library *user, const char *name,
                                  StringList *system_folders) {
    const LinkOptions *options = link->options;
    if (strchr(name, '/'))
        return open_dependency(link, name);
    StringList folders = {0};
    for (uint32_t i = 0; i < options->dependency_folders.count; i++)
        add_folders(link, &folders, options->dependency_folders.items[i], user->elf.file.name);
    for (uint32_t i = 0; i < options->run_paths.count; i++)
        add_folders(link, &folders, options->run_paths.items[i], options->output);
    add_folders(link, &folders, getenv("LD_RUN_PATH"), options->output);
    add_folders(link, &folders, getenv("LD_LIBRARY_PATH"), options->output);
    add_folders(link, &folders, user->elf.run_path, user->elf.file.name);
    Library *library = search_for_library(link, &folders, name);
    if (library)
        return library;
    if (system_folders->count == 0) {
        if (!*options->sysroot)
            add_configured_folders(link, system_folders, "/etc/ld.so.conf", 0);
        add_default_folders(link, system_folders);
    }
    library = search_for_library(link, system_folders, name);
    return library ? library : search_for_library(link, &link->library_folders, name);
}

// Returns the library of this name that is already open, or NULL.
static Library *known_library(const Link *link, const char *name) {
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        if (strcmp(link->dependencies.items[i]->name, name) == 0)
            return link->dependencies.items[i];
    }
    for (uint32_t i = 0; i < link->files.count; i++) {
        Library *library = link->files.items[i]->library;
        if (library && (strcmp(library->name, name) == 0 ||
                        strcmp(path_base_name(library->elf.file.name), name) == 0))
            return library;
    }
    return NULL;
}

static void load(Link *link, Library *library) {
    if (!library->is_loaded)
        PUSH(link->arena, &link->dependencies, library);
    library->is_loaded = true;
}

void load_dependencies(Link *link) {
    StringList system_folders = {0};
    for (uint32_t i = 0; i < link->libraries.count; i++)
        load(link, link->libraries.items[i]);
    for (uint32_t i = 0; i < link->dependencies.count; i++) {
        const Library *user = link->dependencies.items[i];
        for (uint32_t j = 0; j < user->elf.needed.count; j++) {
            const char *name = user->elf.needed.items[j];
            Library *library = known_library(link, name);
            if (!library && (library = search_dependency(link, user, name, &system_folders)))
                library->name = name;
            if (library)
                load(link, library);
            else
                link_warning(link, "%s, needed by %s, not found (try using -rpath or -rpath-link)",
                             name, user->elf.file.name);
        }
    }
}
