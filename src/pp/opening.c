// The openings of a file: the inclusions that come before all else, and that a precompiled header
// may therefore stand for. They are those of -include, and then an #include that begins the file.
#include "pp/precompiled.h"
#include "pp/state.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

// Any other token is left unread, since a faulty one could end the compile.
static bool accept_spelling(Preprocessor *pp, const char *spelling) {
    skip_space(pp);
    return *pp->lexer.cursor == *spelling && is_spelled(pp, lex_token(pp), spelling);
}

// Reads a little of the main file, and leaves no trace. Returns whether it has any token.
static bool peek_at_main_file(Preprocessor *pp, HeaderName *included) {
    Diagnostics *diag = pp->diag;
    Lexer lexer = pp->lexer;
    bool has_warned_of_comment = pp->has_warned_of_comment;
    pp->diag = diag_fork(diag);
    pp->lexer = lexer_for(pp->main_file->text, NO_POSITION, false);
    skip_space(pp);
    bool has_token = pp->lexer.cursor != pp->lexer.end;
    pp->lexer.in_directive = true;
    Buffer spelling = {.arena = &pp->arena};
    if (accept_spelling(pp, "#") && accept_spelling(pp, "include") &&
        scan_header_name(pp, included, &spelling) && spelling.length != 0)
        included->text = buffer_terminate(&spelling);
    included->position = NO_POSITION;
    pp->diag = diag;
    pp->lexer = lexer;
    pp->has_warned_of_comment = has_warned_of_comment;
    return has_token;
}

bool main_file_is_blank(Preprocessor *pp) {
    return !peek_at_main_file(pp, &(HeaderName){0});
}

Opening opening_numbered(Preprocessor *pp, uint32_t index) {
    const StringList *forced = &pp->options->forced_includes;
    if (index < forced->count)
        return (Opening){.name = {.text = forced->items[index]}};
    if (index == forced->count)
        return (Opening){pp->main_files_opening, {.file = pp->main_file}};
    return (Opening){0};
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// `path` may be a folder of candidates.
static void add_precompiled(Arena *arena, const char *path, StringList *found) {
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode))
        PUSH(arena, found, path);
    DIR *folder = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
    if (!folder)
        return;
    uint32_t first = found->count;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *inner = arena_format(arena, "%s/%s", path, entry->d_name);
        if (stat(inner, &status) == 0 && S_ISREG(status.st_mode))
            PUSH(arena, found, inner);
    }
    closedir(folder);
    if (found->count > first)
        qsort((void *)(found->items + first), found->count - first, sizeof *found->items,
              compare_paths);
}

// Looks in each folder up to the one that holds the header itself.
static void list_precompiled(Preprocessor *pp, Folder *folder, HeaderName name, StringList *found) {
    const Folder *last = search_from(pp, folder, name).folder;
    bool is_absolute = name.text[0] == '/';
    for (; folder; folder = folder->next) {
        Buffer path = {.arena = &pp->arena};
        buffer_str(&path, is_absolute ? STR("") : folder->prefix);
        buffer_text(&path, name.text);
        buffer_text(&path, ".gch");
        if (!folder->builtin || is_absolute)
            add_precompiled(&pp->arena, buffer_terminate(&path), found);
        if (folder == last || is_absolute)
            return;
    }
}

StringList pp_list_precompiled(Preprocessor *pp) {
    StringList found = {0};
    if (pp->options->language != PP_C)
        return found;
    build_search_chains(pp, &pp->arena);
    peek_at_main_file(pp, &pp->main_files_opening);
    for (uint32_t i = pp->options->forced_includes.count + 1; i-- > 0;) {
        Opening opening = opening_numbered(pp, i);
        if (opening.name.text)
            list_precompiled(pp, first_folder(pp, opening.includer, opening.name, false),
                             opening.name, &found);
    }
    return found;
}

// A label is this line, the hash of the header's contents, and its path with a NUL after it.
#define LABEL_START "Kiln precompiled header\n"

void pp_append_label(const Preprocessor *pp, Buffer *bytes) {
    const SourceFile *header = pp->recording->last_opening;
    uint64_t hash = hash_bytes(header->saved);
    buffer_text(bytes, LABEL_START);
    buffer_append(bytes, &hash, sizeof hash);
    buffer_append(bytes, header->path, strlen(header->path) + 1);
}

size_t pp_label_length(Str bytes) {
    size_t path = sizeof LABEL_START - 1 + sizeof(uint64_t);
    if (bytes.length < path || !str_starts_with(bytes, STR(LABEL_START)))
        return 0;
    const char *end = memchr(bytes.text + path, '\0', bytes.length - path);
    return end ? (size_t)(end + 1 - bytes.text) : 0;
}

SourceFile *find_by_label(Preprocessor *pp, Folder *folder, HeaderName name) {
    StringList found = {0};
    list_precompiled(pp, folder, name, &found);
    for (uint32_t i = 0; i < found.count; i++) {
        File file;
        if (!file_map(pp->arena.heap, found.items[i], &file) || !pp_label_length(file.contents))
            continue;
        const char *hash = file.contents.text + sizeof LABEL_START - 1;
        name.text = hash + sizeof(uint64_t);
        SourceFile *header = find_by_path(pp, name);
        if (header && hash_bytes(header->saved) == load_word(hash))
            return header;
    }
    return NULL;
}
