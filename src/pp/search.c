// Finding headers: the chain of folders in gcc's order, and a memory of every path that was tried.
#include "pp/state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { PART_QUOTE, PART_USER, PART_SYSTEM } SearchPart;

typedef struct {
    const char *path;
    SearchPart part;
    uint64_t identity[2];
    bool is_builtin;
    const char *flaw; // why it is left out, or NULL
} Candidate;

typedef Vector(Candidate) Candidates;

// A folder counts once in each part, and only as a system folder if it is named as one.
static void add_candidates(Arena *arena, const PpOptions *options, SearchPart part,
                           Candidates *all) {
    const StringList *lists[] = {&options->quote_folders, &options->user_folders,
                                 &options->system_folders};
    for (uint32_t i = 0; i < lists[part]->count; i++) {
        Candidate new = {.path = lists[part]->items[i], .part = part};
        struct stat status;
        new.is_builtin =
            options->builtin_folder &&strcmp(new.path, options->builtin_folder->path) == 0;
        if (!new.is_builtin && stat(new.path, &status) == 0 && S_ISDIR(status.st_mode)) {
            new.identity[0] = status.st_dev;
            new.identity[1] = status.st_ino;
        } else if (!new.is_builtin) {
            new.flaw = "nonexistent";
        }
        for (uint32_t j = 0; j < all->count && !new.flaw; j++) {
            Candidate *old = &all->items[j];
            if (old->flaw || memcmp(old->identity, new.identity, sizeof new.identity) != 0)
                continue;
            if (old->part == part)
                new.flaw = "duplicate";
            else if (part == PART_SYSTEM)
                old->flaw = "duplicate";
        }
        PUSH(arena, all, new);
    }
}

static Candidates list_candidates(Arena *arena, const PpOptions *options) {
    Candidates all = {0};
    for (SearchPart part = PART_QUOTE; part <= PART_SYSTEM; part++)
        add_candidates(arena, options, part, &all);
    return all;
}

void pp_print_search_list(Arena *arena, const PpOptions *options, Buffer *text) {
    Candidates all = list_candidates(arena, options);
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i].flaw)
            buffer_format(text, "ignoring %s directory \"%s\"\n", all.items[i].flaw,
                          all.items[i].path);
    for (int is_quote = 1; is_quote >= 0; is_quote--) {
        buffer_format(text, "#include %s search starts here:\n", is_quote ? "\"...\"" : "<...>");
        for (uint32_t i = 0; i < all.count; i++)
            if (!all.items[i].flaw && (all.items[i].part == PART_QUOTE) == is_quote)
                buffer_format(text, " %s\n", all.items[i].path);
    }
    buffer_text(text, "End of search list.\n");
}

// Copies member by member, since stray padding would make a precompiled header differ by run.
static Folder *make_folder(Preprocessor *pp, Folder folder) {
    Folder *made = NEW(&pp->arena, Folder);
    made->next = folder.next;
    made->prefix = folder.prefix;
    made->is_system = folder.is_system;
    made->builtin = folder.builtin;
    return made;
}

void build_search_chains(Preprocessor *pp, Arena *scratch) {
    if (pp->working_folder)
        return;
    Candidates all = list_candidates(scratch, pp->options);
    for (uint32_t i = all.count; i-- > 0;) {
        const Candidate *candidate = &all.items[i];
        if (candidate->flaw)
            continue;
        bool has_slash = str_ends_with(str_from(candidate->path), STR("/"));
        Str prefix = str_from(arena_format(&pp->arena, has_slash ? "%s" : "%s/", candidate->path));
        pp->quote_chain =
            make_folder(pp, (Folder){pp->quote_chain, prefix, candidate->part == PART_SYSTEM,
                                     candidate->is_builtin ? pp->options->builtin_folder : NULL});
        if (candidate->part != PART_QUOTE)
            pp->bracket_chain = pp->quote_chain;
    }
    pp->working_folder = make_folder(pp, (Folder){.next = pp->quote_chain, .prefix = STR("./")});
}

// Returns the entry for the first `length` bytes of the path that is being tried.
static MapEntry *remembered(Preprocessor *pp, Map *map, size_t length) {
    MapEntry *entry = map_entry(map, (Str){pp->path.bytes, length});
    if (!entry->value)
        entry->key = arena_string(&pp->arena, (Str){entry->key, length});
    return entry;
}

// Most headers are in a subfolder such as bits/, which one failed call can rule out for them all.
static bool lacks_subfolder(Preprocessor *pp, const Folder *folder, const char *name) {
    const char *slash = strchr(name, '/');
    if (!slash || slash == name)
        return false;
    MapEntry *entry =
        remembered(pp, &pp->subfolders, folder->prefix.length + (size_t)(slash - name));
    if (!entry->value)
        entry->value = access(entry->key, F_OK) != 0 && errno == ENOENT ? (void *)&pp->absent : pp;
    return entry->value == &pp->absent;
}

static SourceFile *load_builtin(Preprocessor *pp, const BuiltinFolder *folder, Str name,
                                const char *path) {
    for (size_t i = 0; i < folder->count; i++) {
        const Machine *machine = folder->files[i].machine;
        if (str_equal(folder->files[i].name, name) &&
            (!machine || machine == pp->dialect->machine)) {
            SourceFile *file = make_source_file(pp, path, folder->files[i].contents);
            file->is_builtin = true;
            return file;
        }
    }
    return NULL;
}

static SourceFile *load(Preprocessor *pp, const char *path, Position at) {
    File file;
    if (file_read(pp->arena.heap, strcmp(path, "-") == 0 ? "./-" : path, &file))
        return make_source_file(pp, path, file.contents);
    if (errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
        diag_fatal(pp->diag, at, "%s: %s", path, strerror(errno));
    return NULL;
}

static SourceFile *find_in(Preprocessor *pp, const Folder *folder, HeaderName name) {
    pp->path.length = 0;
    buffer_str(&pp->path, folder->prefix);
    buffer_text(&pp->path, name.text);
    if (!folder->builtin && lacks_subfolder(pp, folder, name.text))
        return NULL;
    MapEntry *entry = remembered(pp, &pp->paths, pp->path.length);
    if (!entry->value) {
        SourceFile *file = folder->builtin
                               ? load_builtin(pp, folder->builtin, str_from(name.text), entry->key)
                               : load(pp, entry->key, name.position);
        entry->value = file ? (void *)file : &pp->absent;
    }
    return entry->value == &pp->absent ? NULL : entry->value;
}

SourceFile *find_by_path(Preprocessor *pp, HeaderName name) {
    return find_in(pp, &(Folder){.prefix = STR("")}, name);
}

Found search_from(Preprocessor *pp, Folder *folder, HeaderName name) {
    if (name.text[0] == '/')
        return (Found){.file = find_by_path(pp, name)};
    for (; folder; folder = folder->next) {
        SourceFile *file = find_in(pp, folder, name);
        if (file)
            return (Found){.file = file, .folder = folder};
    }
    return (Found){0};
}

Folder *first_folder(Preprocessor *pp, Found includer, HeaderName name, bool is_next) {
    if (is_next && includer.folder)
        return includer.folder->next;
    if (name.is_angled)
        return pp->bracket_chain;
    SourceFile *file = includer.file;
    if (!file)
        return pp->working_folder;
    if (!file->own_folder) {
        Str prefix = {file->path, (size_t)(path_base_name(file->path) - file->path)};
        file->own_folder =
            make_folder(pp, (Folder){pp->quote_chain, prefix, false,
                                     file->is_builtin ? pp->options->builtin_folder : NULL});
    }
    return file->own_folder;
}

static Found search(Preprocessor *pp, HeaderName name, bool is_next, bool reads_labels) {
    Folder *folder = first_folder(pp, LAST(&pp->inclusions).found, name, is_next);
    pp->first_searched = folder;
    Found found = search_from(pp, folder, name);
    if (!found.file && reads_labels)
        found.file = find_by_label(pp, folder, name);
    return UNLIKELY(pp->recording) ? record_search(pp, name, is_next, found) : found;
}

Found search_header(Preprocessor *pp, HeaderName name, bool is_next) {
    return search(pp, name, is_next, false);
}

Found search_inclusion(Preprocessor *pp, HeaderName name, bool is_next) {
    return search(pp, name, is_next, true);
}

void report_missing_header(Preprocessor *pp, HeaderName name) {
    const BuiltinFolder *folder = pp->options->builtin_folder;
    const char *hint = pp->options->missing_header_hint;
    for (size_t i = 0; folder && i < folder->count; i++) {
        const Machine *machine = folder->files[i].machine;
        if (machine && machine != pp->dialect->machine &&
            str_equal(folder->files[i].name, str_from(name.text)))
            hint = arena_format(&pp->arena, "it is for %s, and the target is %s", machine->triple,
                                pp->dialect->machine->triple);
    }
    diag_fatal(pp->diag, name.position, "%s: No such file or directory%s%s", name.text,
               hint ? "; " : "", hint ? hint : "");
}
