// Finding a file that is not where its name says: `vpath`, VPATH, GPATH and `-lNAME`.
#include "make/graph_state.h"

static const char *const library_folders[] = {"/lib", "/usr/lib", "/usr/local/lib"};

// Folders are set apart by colons or blanks.
static Words split_folders(Make *make, Str text) {
    Words folders = {0};
    StringList names = {0};
    string_list_split(make->arena, &names, arena_string(make->arena, text), ": \t\n");
    for (uint32_t i = 0; i < names.count; i++) {
        Str folder = str_from(names.items[i]);
        if (folder.length > 1 && str_end(folder)[-1] == '/')
            folder.length--;
        if (!str_equal(folder, STR(".")))
            PUSH(make->arena, &folders, folder);
    }
    return folders;
}

static void add_search_path(Make *make, Pattern pattern, Str folders) {
    SearchPath path = {pattern, split_folders(make, folders)};
    if (path.folders.count != 0)
        PUSH(make->arena, &make->graph->search_paths, path);
}

void graph_vpath(Make *make, Str arguments) {
    Graph *graph = make->graph;
    Str word;
    if (!next_word(&arguments, &word)) {
        graph->search_paths.count = 0;
        return;
    }
    word = arena_str(make->arena, word);
    Pattern pattern = pattern_parse(make->arena, word);
    if (trim(arguments).length != 0) {
        add_search_path(make, pattern, arguments);
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < graph->search_paths.count; i++) {
        if (!pattern_equal(&graph->search_paths.items[i].pattern, &pattern))
            graph->search_paths.items[kept++] = graph->search_paths.items[i];
    }
    graph->search_paths.count = kept;
}

void finish_search_paths(Make *make) {
    Pattern anything = {STR(""), STR(""), true};
    add_search_path(make, anything, expand_variable(make, NULL, STR("VPATH")));
    make->graph->build_folders = split_folders(make, expand_variable(make, NULL, STR("GPATH")));
}

static Str path_in(Buffer *buffer, Str folder, Str name) {
    buffer->length = 0;
    buffer_str(buffer, folder);
    buffer_byte(buffer, '/');
    buffer_str(buffer, name);
    return (Str){buffer_terminate(buffer), buffer->length};
}

// `rank` receives how many folders come before the one that has the file.
static Str search(Make *make, Str name, uint32_t *rank) {
    Graph *graph = make->graph;
    *rank = 0;
    if (graph->search_paths.count == 0 || name.text[0] == '/')
        return (Str){0};
    const Target *own = graph_find(make, name);
    bool is_target = own && own->is_target;
    Buffer buffer = {.arena = &graph->scratch};
    for (uint32_t i = 0; i < graph->search_paths.count; i++) {
        const SearchPath *search_path = &graph->search_paths.items[i];
        Str stem;
        bool applies = pattern_match(&search_path->pattern, name, &stem);
        for (uint32_t j = 0; j < search_path->folders.count; j++, ++*rank) {
            if (!applies)
                continue;
            Str path = path_in(&buffer, search_path->folders.items[j], name);
            const Target *known = graph_find(make, path);
            if ((known && (!is_target || known->is_target)) ||
                (name_may_exist(make, path) && file_exists(path.text)))
                return path;
        }
    }
    return (Str){0};
}

Str search_paths_find(Make *make, Str name) {
    uint32_t rank;
    return search(make, name, &rank);
}

bool search_paths_may_find(Make *make, Str name) {
    Graph *graph = make->graph;
    Buffer buffer = {.arena = &graph->scratch};
    for (uint32_t i = 0; name.text[0] != '/' && i < graph->search_paths.count; i++) {
        const Words *folders = &graph->search_paths.items[i].folders;
        for (uint32_t j = 0; j < folders->count; j++)
            if (name_may_exist(make, path_in(&buffer, folders->items[j], name)))
                return true;
    }
    return false;
}

// Of the names that .LIBPATTERNS gives, the one in the earliest folder wins.
static Str find_library(Make *make, Str library) {
    Arena *scratch = &make->graph->scratch;
    Str patterns = expand_variable(make, NULL, STR(".LIBPATTERNS"));
    Str best = {0};
    uint32_t best_rank = UINT32_MAX;
    for (Str word; next_word(&patterns, &word);) {
        Pattern pattern = pattern_parse(scratch, word);
        if (!pattern.has_percent) {
            make_error(make, NOWHERE, ".LIBPATTERNS element '%.*s' is not a pattern",
                       STR_ARGS(word));
            continue;
        }
        Buffer name = {.arena = scratch};
        pattern_fill(&pattern, library, &name);
        if (file_exists(buffer_terminate(&name)))
            return buffer_contents(&name);
        uint32_t rank;
        Str found = search(make, buffer_contents(&name), &rank);
        for (size_t i = 0; !found.text && i < COUNT_OF(library_folders); i++, rank++) {
            const char *path = arena_format(scratch, "%s/%s", library_folders[i], name.bytes);
            if (file_exists(path))
                found = str_from(path);
        }
        if (found.text && rank < best_rank) {
            best = found;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_in_build_folder(const Graph *graph, Str path, Str name) {
    for (uint32_t i = 0; path.length > name.length && i < graph->build_folders.count; i++)
        if (str_equal(graph->build_folders.items[i],
                      (Str){path.text, path.length - name.length - 1}))
            return true;
    return false;
}

// Makes `from` another name for `to`, which gains its rules.
static void merge_targets(Make *make, Target *from, Target *to) {
    if (!to->recipe) {
        to->recipe = from->recipe;
        to->stem = from->stem;
    } else if (from->recipe && from->recipe != to->recipe) {
        Location where = from->recipe->where;
        Location other = to->recipe->where;
        make_error(make, where, "Recipe was specified for file '%s' at %s:%u,", from->name.text,
                   other.file ? other.file : "<builtin>", other.line);
        make_error(make, where, "but '%s' is now considered the same file as '%s'.",
                   from->name.text, to->name.text);
        make_error(make, where, "Recipe for '%s' will be ignored in favor of the one for '%s'.",
                   to->name.text, from->name.text);
    }
    target_add_prerequisites(make, to, &from->prerequisites, false);
    if (!to->variables)
        to->variables = from->variables;
    to->is_target |= from->is_target;
    to->is_precious |= from->is_precious;
    to->is_goal |= from->is_goal;
    from->renamed = to;
}

bool locate_target(Make *make, Target *target) {
    Graph *graph = make->graph;
    ArenaMark mark = arena_mark(&graph->scratch);
    Str found = search_paths_find(make, target->name);
    if (!found.text && str_starts_with(target->name, STR("-l")))
        found = find_library(make, str_after(target->name, 2));
    if (found.text) {
        Target *other = is_in_build_folder(graph, found, target->name) ? graph_target(make, found)
                                                                       : graph_find(make, found);
        // A file that no rule makes keeps the spelling of the search path, with any "./".
        bool is_same = other && (other->is_target || str_equal(other->name, found));
        if (is_same && !target->first_rule && target_resolve(other) != target)
            merge_targets(make, target, target_resolve(other));
        else
            target->path = arena_str(make->arena, found);
    }
    arena_rewind(&graph->scratch, mark);
    return found.text != NULL;
}
