// Following the dynamic linker's search, as ld.so(8) describes it. Libraries load breadth first,
// and a name that is loaded already is not searched for again, so who asks first matters.
#include "inspect/ldd.h"

#include "base/fail.h"
#include "base/map.h"
#include "inspect/processor.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>

typedef struct Loaded Loaded;

typedef struct {
    const char *name;
    const Loaded *library;
    bool is_first; // it is this request that loads the library
} Request;

struct Loaded {
    const char *path; // NULL if it is not found
    const char *reason;
    const char *origin;
    const Loaded *loader;
    ElfFile file;
    ElfDynamic dynamic;
    Vector(Request) requests;
    bool is_requested;
};

typedef struct {
    Inspection *inspection;
    Arena *arena;
    const LddOptions *options;
    const Processor *processor;
    StringList levels; // the folders of glibc-hwcaps
    const char
        *cross_root; // where a cross toolchain has the libraries; NULL on their own processor
    Str cache;
    Loaded *program;
    Vector(Loaded *) queue;
    Map by_name, by_inode;
} Search;

// Returns the string of the first entry with a tag, or NULL.
static const char *dynamic_text(const Loaded *object, int64_t tag) {
    for (uint32_t i = 0; i < object->dynamic.count; i++) {
        if (object->dynamic.items[i].d_tag == tag)
            return elf_string(&object->file, object->dynamic.strings,
                              object->dynamic.items[i].d_un.d_val);
    }
    return NULL;
}

static void add_name(Search *search, const char *name, Loaded *object) {
    MapEntry *entry = map_entry(&search->by_name, str_from(name));
    entry->value = entry->value ? entry->value : object;
}

static const char *folder_of(Arena *arena, const char *path) {
    if (path[0] != '/')
        path = arena_format(arena, "%s/%s", path_current_folder(arena->heap), path);
    return arena_string(arena, (Str){path, MAX((size_t)(path_base_name(path) - path) - 1, 1)});
}

static Loaded *add_object(Search *search, ElfFile file, const char *reason) {
    Loaded *object = NEW(search->arena, Loaded);
    *object = (Loaded){file.name, reason, folder_of(search->arena, file.name), .file = file,
                       .dynamic = elf_dynamic(&file)};
    const char *soname = dynamic_text(object, DT_SONAME);
    if (soname)
        add_name(search, soname, object);
    return object;
}

// Returns NULL if there is no such file, or it is for another processor.
static Loaded *try_file(Search *search, const char *path, const char *reason) {
    Str key = path_identity(search->arena, path);
    if (key.length == 0)
        return NULL;
    File file;
    Loaded *object = map_get(&search->by_inode, key);
    if (object || !file_map(search->arena->heap, path, &file))
        return object;
    Str image = file.contents;
    if (elf_has_magic(image) && image.length >= sizeof(ElfHeader) &&
        (!elf_is_readable(image) ||
         ((const ElfHeader *)image.text)->e_machine != search->program->file.header->e_machine))
        return NULL;
    object = add_object(search, elf_open(path, image), reason);
    map_entry(&search->by_inode, key)->value = object;
    return object;
}

static Loaded *try_folder(Search *search, const char *folder, const char *name,
                          const char *reason) {
    Str start = str_from(folder);
    while (str_ends_with(start, STR("/")))
        start.length--;
    folder = *folder ? arena_format(search->arena, "%.*s/", STR_ARGS(start)) : "";
    Loaded *found = NULL;
    for (uint32_t i = 0; !found && i < search->levels.count; i++)
        found = try_file(search,
                         arena_format(search->arena, "%sglibc-hwcaps/%s/%s", folder,
                                      search->levels.items[i], name),
                         reason);
    return found ? found
                 : try_file(search, arena_format(search->arena, "%s%s", folder, name), reason);
}

// Returns the length of $NAME or ${NAME} at the start of `text`, or 0.
static size_t token_length(const char *text, const char *name) {
    size_t length = strlen(name), start = text[0] == '$' && text[1] == '{' ? 2 : 1;
    if (text[0] != '$' || strncmp(text + start, name, length) != 0)
        return 0;
    char after = text[start + length];
    if (start == 2)
        return after == '}' ? length + 3 : 0;
    return isalnum((uint8_t)after) || after == '_' ? 0 : length + 1;
}

static const char *expand_tokens(const Search *search, const Loaded *owner, const char *text) {
    Buffer path = {.arena = search->arena};
    for (size_t length; *text; text += MAX(length, 1)) {
        if ((length = token_length(text, "ORIGIN")))
            buffer_text(&path, owner->origin);
        else if ((length = token_length(text, "LIB")))
            buffer_format(&path, "lib/%s", search->processor->link->system->triple);
        else if ((length = token_length(text, "PLATFORM")))
            buffer_text(&path, (const char *)getauxval(AT_PLATFORM));
        else
            buffer_byte(&path, *text);
    }
    return buffer_terminate(&path);
}

static StringList split(Arena *arena, const char *list, const char *separators) {
    StringList parts = {0};
    char *rest = list && *list ? arena_duplicate(arena, list) : NULL;
    while (rest)
        PUSH(arena, &parts, strsep(&rest, separators));
    return parts;
}

static Loaded *try_folders(Search *search, const Loaded *owner, StringList folders,
                           const char *name, const char *reason) {
    Loaded *found = NULL;
    for (uint32_t i = 0; !found && i < folders.count; i++)
        found = try_folder(search, expand_tokens(search, owner, folders.items[i]), name, reason);
    return found;
}

static Loaded *try_own_path(Search *search, const Loaded *owner, int64_t tag, const char *name) {
    const char *reason =
        arena_format(search->arena, "%s of %s", tag == DT_RPATH ? "RPATH" : "RUNPATH",
                     path_base_name(owner->path));
    return try_folders(search, owner, split(search->arena, dynamic_text(owner, tag), ":"), name,
                       reason);
}

// Returns the path that ld.so.cache has for a name, or NULL. The cache is a header, entries, and
// strings at offsets from its start.
static const char *cached_path(const Search *search, const char *name) {
    enum { COUNT_OFFSET = 20, HEADER_BYTES = 48 };
    typedef struct {
        int32_t flags;
        uint32_t name, path, unused;
        uint64_t capabilities;
    } Entry;
    Str cache = search->cache;
    if (cache.length < HEADER_BYTES || !str_starts_with(cache, STR("glibc-ld.so.cache1.1")))
        return NULL;
    const Entry *entries = (const Entry *)(cache.text + HEADER_BYTES);
    size_t count = MIN(*(const ElfWord *)(cache.text + COUNT_OFFSET),
                       (cache.length - HEADER_BYTES) / sizeof(Entry));
    const StringList *levels = &search->levels;
    const char *best = NULL;
    uint32_t best_rank = UINT32_MAX;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        if (entry->flags != search->processor->cache_flags ||
            MAX(entry->name, entry->path) >= cache.length ||
            strcmp(cache.text + entry->name, name) != 0)
            continue;
        const char *path = cache.text + entry->path;
        uint32_t rank = entry->capabilities ? UINT32_MAX : levels->count;
        for (uint32_t i = 0; entry->capabilities && i < levels->count; i++)
            rank = strstr(path, levels->items[i]) ? i : rank;
        best = rank < best_rank ? path : best;
        best_rank = MIN(rank, best_rank);
    }
    return best;
}

static Loaded *try_system(Search *search, const Loaded *requester, const char *name) {
    bool may_use_defaults = !(elf_dynamic_value(&requester->dynamic, DT_FLAGS_1) & DF_1_NODEFLIB);
    const char *path = cached_path(search, name);
    bool is_default = path && (str_starts_with(str_from(path), STR("/lib/")) ||
                               str_starts_with(str_from(path), STR("/usr/lib/")));
    Loaded *found =
        path && (may_use_defaults || !is_default) ? try_file(search, path, "ld.so.cache") : NULL;
    if (found || !may_use_defaults)
        return found;
    found =
        try_folders(search, requester, split(search->arena, "/$LIB:/usr/$LIB:/lib:/usr/lib", ":"),
                    name, "default folder");
    if (found || !search->cross_root)
        return found;
    return try_folder(search, arena_format(search->arena, "%s/lib", search->cross_root), name,
                      "cross toolchain");
}

static Loaded *find_library(Search *search, const Loaded *requester, const char *name) {
    if (strchr(name, '/'))
        return try_file(search, name, "named by its path");
    Loaded *found = NULL;
    // An RPATH serves all that is loaded on its owner's behalf, and a RUNPATH only its owner.
    for (const Loaded *owner = dynamic_text(requester, DT_RUNPATH) ? NULL : requester;
         owner && !found; owner = owner->loader)
        found =
            dynamic_text(owner, DT_RUNPATH) ? NULL : try_own_path(search, owner, DT_RPATH, name);
    if (!found)
        found = try_folders(search, search->program,
                            split(search->arena, search->options->library_path, ":;"), name,
                            "LD_LIBRARY_PATH");
    if (!found)
        found = try_own_path(search, requester, DT_RUNPATH, name);
    return found ? found : try_system(search, requester, name);
}

static Loaded *request(Search *search, Loaded *requester, const char *name) {
    const char *expanded = expand_tokens(search, requester, name);
    Loaded *library = map_get(&search->by_name, str_from(expanded));
    if (!library && (library = find_library(search, requester, expanded)))
        add_name(search, expanded, library);
    if (!library)
        library = NEW(search->arena, Loaded);
    PUSH(search->arena, &requester->requests, (Request){name, library, !library->is_requested});
    if (!library->is_requested) {
        library->is_requested = true;
        library->loader = requester;
        PUSH(search->arena, &search->queue, library);
    }
    return library;
}

static void preload(Search *search, const char *list, const char *source) {
    StringList names = split(search->arena, list, ": \t\n");
    for (uint32_t i = 0; i < names.count; i++) {
        if (*names.items[i])
            request(search, search->program, names.items[i])->reason = source;
    }
}

static void load_all(Search *search) {
    File file;
    if (file_read(search->arena->heap, "/etc/ld.so.cache", &file))
        search->cache = file.contents;
    preload(search, search->options->preload, "LD_PRELOAD");
    if (file_read(search->arena->heap, "/etc/ld.so.preload", &file))
        preload(search, file.contents.text, "ld.so.preload");
    for (uint32_t i = 0; i < search->queue.count; i++) {
        Loaded *object = search->queue.items[i];
        for (uint32_t j = 0; j < object->dynamic.count; j++) {
            const ElfDynamicEntry *entry = &object->dynamic.items[j];
            if (entry->d_tag == DT_NEEDED || entry->d_tag == DT_FILTER)
                request(search, object,
                        elf_string(&object->file, object->dynamic.strings, entry->d_un.d_val));
        }
    }
}

static void check_versions(const Search *search, const Loaded *object) {
    ElfVersionList needed = elf_find_version_list(search->arena, &object->file, SHT_GNU_verneed),
                   defined = {0};
    for (uint32_t i = 0; i < needed.count; i++) {
        const ElfVersion *version = &needed.items[i];
        const Loaded *library = map_get(&search->by_name, str_from(version->library));
        if (!library)
            continue;
        if (version->position == 0)
            defined = elf_find_version_list(search->arena, &library->file, SHT_GNU_verdef);
        bool is_met = defined.count == 0 || version->flags & VER_FLG_WEAK;
        for (uint32_t j = 0; !is_met && j < defined.count; j++)
            is_met = strcmp(defined.items[j].name, version->name) == 0;
        if (!is_met)
            buffer_format(&search->inspection->out,
                          "%s: %s: version `%s' not found (required by %s)\n",
                          search->program->path, library->path, version->name, object->path);
    }
}

static void put_tree(const Search *search, const Loaded *object, unsigned depth) {
    Buffer *out = &search->inspection->out;
    for (uint32_t i = 0; i < object->requests.count; i++) {
        const Request *need = &object->requests.items[i];
        if (!need->is_first && !search->options->shows_repeats)
            continue;
        buffer_format(out, "\t%*s%s => ", (int)(4 * depth), "", need->name);
        if (need->library->path)
            buffer_format(out, "%s (%s)\n", need->library->path,
                          need->is_first ? need->library->reason : "already loaded");
        else
            buffer_text(out, "not found\n");
        inspection_drain(search->inspection);
        if (need->is_first)
            put_tree(search, need->library, depth + 1);
    }
}

// The kernel loads the interpreter, so it is there before anything is searched for.
static void load_interpreter(Search *search) {
    const ElfFile *file = &search->program->file;
    const ElfSegment *segment = elf_find_segment(file, PT_INTERP);
    const char *path = segment ? arena_string(search->arena, elf_segment_bytes(file, segment))
                               : search->processor->link->system->dynamic_linker;
    if (!try_file(search, path, "interpreter") &&
        !(search->cross_root &&
          try_file(search, arena_format(search->arena, "%s%s", search->cross_root, path),
                   "interpreter")))
        buffer_format(&search->inspection->out, "\t%s => not found\n", path);
}

static void load_program(Search *search) {
    const Processor *processor = search->processor = processor_of(&search->program->file);
    if (processor->add_levels)
        processor->add_levels(search->arena, &search->levels);
    if (processor->link->system != host_machine)
        search->cross_root =
            arena_format(search->arena, "/usr/%s", processor->link->system->triple);
    search->program->is_requested = true;
    PUSH(search->arena, &search->queue, search->program);
    load_interpreter(search);
    load_all(search);
}

NeededLibraries ldd_list(Arena *arena, const ElfFile *file, const LddOptions *options) {
    Search search = {inspection_create(arena, "ldd"), arena, options, .by_name = {.arena = arena},
                     .by_inode = {.arena = arena}};
    search.program = add_object(&search, *file, "the file itself");
    if (dynamic_text(search.program, DT_NEEDED) && processor_of(file)->title)
        load_program(&search);
    NeededLibraries libraries = {0};
    for (uint32_t i = 0; i < search.queue.count; i++) {
        const Loaded *object = search.queue.items[i];
        for (uint32_t j = 0; j < object->requests.count; j++) {
            const Request *need = &object->requests.items[j];
            if (need->is_first)
                PUSH(arena, &libraries,
                     (NeededLibrary){need->name, i ? object->path : NULL, need->library->path,
                                     need->library->reason});
        }
    }
    return libraries;
}

static void show_file(Inspection *inspection, const InspectedFile *input, const void *context) {
    Arena *arena = &inspection->scratch;
    Search search = {inspection, arena, context, .by_name = {.arena = arena},
                     .by_inode = {.arena = arena}};
    if (search.options->names_each_file)
        buffer_format(&inspection->out, "%s:\n", input->path);
    Loaded *program = search.program = add_object(&search, input->file, "the file itself");
    if (program->dynamic.count == 0)
        fail("%s: not a dynamic executable", input->path);
    if (!processor_of(&input->file)->title)
        fail("%s: the dynamic linker of its processor is not known", input->path);
    if (!dynamic_text(program, DT_NEEDED)) {
        buffer_text(&inspection->out, "\tstatically linked\n");
        return;
    }
    // A running program's $ORIGIN comes from the kernel, which has followed every link.
    char real_path[PATH_MAX];
    if (elf_find_segment(&input->file, PT_INTERP) && realpath(input->path, real_path))
        program->origin = folder_of(arena, real_path);
    load_program(&search);
    for (uint32_t i = 0; i < search.queue.count; i++)
        check_versions(&search, search.queue.items[i]);
    put_tree(&search, program, 0);
}

static void refuse_archive(Inspection *inspection, const Archive *archive, const void *context) {
    (void)inspection;
    (void)context;
    fail("%s: not a dynamic executable", archive->path);
}

int ldd_show(Inspection *inspection, StringList paths, const LddOptions *options) {
    return inspection_walk(inspection, paths,
                           (InspectionVisitor){show_file, refuse_archive, options});
}
