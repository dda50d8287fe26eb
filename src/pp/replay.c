// Deciding whether a precompiled header still holds. Preprocessing learns of the world only by
// searching for files and by a few macros, so those questions are recorded and later put again. A
// file may then be found by another path, which takes the place of the old one everywhere.
#include "pp/precompiled.h"
#include "pp/state.h"

void pp_record(Preprocessor *pp, Arena *scratch) {
    Recording *recording = pp->recording = NEW(&pp->arena, Recording);
    SourceFile *header = pp->main_file;
    header->path = arena_string(&pp->arena, str_from(header->path));
    map_entry(&pp->paths, str_from(header->path))->value = header;
    // CMake compiles an empty file, with the header given by -include.
    if (pp->options->forced_includes.count == 0 || !main_file_is_blank(pp))
        recording->header = header;
    pp->main_file = make_source_file(pp, header->path, STR(""));
    build_search_chains(pp, scratch);
}

Found record_search(Preprocessor *pp, HeaderName name, bool is_next, Found found) {
    Recording *recording = pp->recording;
    name.text = arena_string(&pp->arena, str_from(name.text));
    found.search = recording->searches.count + 1;
    PUSH(&pp->arena, &recording->searches,
         (Search){.name = name.text,
                  .is_angled = name.is_angled,
                  .is_next = is_next,
                  .includer = LAST(&pp->inclusions).found.search,
                  .found = found});
    return found;
}

void record_opening(Preprocessor *pp, Found found) {
    Recording *recording = pp->recording;
    recording->searches.items[found.search - 1].opening = ++recording->opening_count;
    recording->last_opening = found.file;
    recording->last_opening_start = pp->inclusions.count > 1 ? LAST(&pp->inclusions).start : 0;
}

bool include_recorded_header(Preprocessor *pp) {
    SourceFile *header = pp->recording->header;
    if (!header)
        return false;
    pp->recording->header = NULL;
    HeaderName name = {header->path, false, position_of(pp, pp->lexer.cursor)};
    Found found = record_search(pp, name, false, (Found){.file = header});
    include_file(pp, found, name);
    record_opening(pp, found);
    return true;
}

// ---- Asking again

typedef struct {
    Preprocessor *pp;
    const Recording *recording;
    Found *answers; // to each search, from 1
    Map new_paths;  // by the old, where they differ
} Replay;

static Found search_again(const Replay *replay, const Search *search) {
    Preprocessor *pp = replay->pp;
    Opening asked = {{search->name, search->is_angled, NO_POSITION},
                     replay->answers[search->includer]};
    if (search->opening)
        asked = opening_numbered(pp, search->opening - 1);
    if (!asked.name.text)
        return (Found){0};
    LAST(&pp->inclusions).found = asked.includer;
    return search->is_inclusion ? search_inclusion(pp, asked.name, search->is_next)
                                : search_header(pp, asked.name, search->is_next);
}

static bool is_in_system_folder(Found found) {
    return found.folder && found.folder->is_system;
}

// Has `new` take the place of `old`. Returns false if it cannot.
static bool succeed(Replay *replay, SourceFile *old, SourceFile *new) {
    if (old->successor)
        return old->successor == new;
    old->successor = new;
    if (strcmp(old->path, new->path) != 0)
        map_entry(&replay->new_paths, str_from(old->path))->value = (void *)new->path;
    if (old->guard)
        new->guard = old->guard;
    return old->is_builtin == new->is_builtin &&str_equal(old->saved, new->saved);
}

static bool has_same_answer(Replay *replay, const Search *search, Found new) {
    Found old = search->found;
    if (!old.file || !new.file)
        return old.file == new.file;
    if (is_in_system_folder(old) != is_in_system_folder(new) ||
        !succeed(replay, old.file, new.file))
        return false;
    if (old.file->is_once)
        mark_once(replay->pp, new.file);
    if (!search->is_inclusion)
        return true;
    // Two files that say `#pragma once` are one if their times are the same, and times change.
    bool was_passed_over = was_read_once(replay->pp, new.file);
    new.file->was_entered |= old.file->was_entered && !was_passed_over;
    return was_passed_over == search->was_read_once;
}

static const char *repeat_searches(Replay *replay) {
    Preprocessor *pp = replay->pp;
    uint32_t count = replay->recording->searches.count;
    replay->answers = NEW_ARRAY(&pp->arena, Found, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Search *search = &replay->recording->searches.items[i];
        Found found = replay->answers[i + 1] = search_again(replay, search);
        if (!has_same_answer(replay, search, found))
            return arena_format(&pp->arena, "'%s' has changed, or another file takes its place",
                                search->found.file ? search->found.file->path : search->name);
    }
    LAST(&pp->inclusions).found = (Found){0};
    return NULL;
}

static void change_paths(const Replay *replay) {
    Preprocessor *pp = replay->pp;
    sources_rename(pp->sources, &replay->new_paths);
    for (uint32_t i = 0; i < pp->visits.count; i++) {
        const char *path = map_get(&replay->new_paths, str_from(pp->visits.items[i].path));
        if (path)
            pp->visits.items[i].path = path;
    }
}

static const char *repeat_macros(const Replay *replay) {
    Preprocessor *pp = replay->pp;
    for (uint32_t i = 0; i < replay->recording->strings.count; i++) {
        RecordedString old = replay->recording->strings.items[i];
        if (strcmp(dynamic_string(pp, old.kind, old.token), old.value) != 0)
            return arena_format(&pp->arena, "it uses %s, which is no longer \"%s\"",
                                name_of(pp, old.token)->text, old.value);
    }
    return NULL;
}

const char *pp_resume(Preprocessor *pp, const Preprocessor *fresh) {
    Replay replay = {pp, pp->recording, .new_paths = {.arena = &pp->arena}};
    if (replay.recording->reads_times)
        return "it depends on the time, or on that of a file";
    pp->recording = NULL;
    pp->main_file = arena_copy(&pp->arena, fresh->main_file, sizeof *pp->main_file);
    pp->main_files_opening = fresh->main_files_opening;
    pp->quote_chain = fresh->quote_chain;
    pp->bracket_chain = fresh->bracket_chain;
    pp->working_folder = fresh->working_folder;
    uint32_t path_count = pp->paths.count;
    pp->paths = pp->subfolders = pp->once_files = (Map){.arena = &pp->arena};
    map_reserve(&pp->paths, path_count);

    const char *flaw = repeat_searches(&replay);
    if (flaw)
        return flaw;
    change_paths(&replay);
    uint32_t forced = pp->options->forced_includes.count;
    pp->forced_includes_done = MIN(forced, replay.recording->opening_count);
    pp->opening_is_read = replay.recording->opening_count > forced;
    pp->opening_start = replay.recording->last_opening_start;
    return repeat_macros(&replay);
}
