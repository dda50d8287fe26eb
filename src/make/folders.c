// What the folders hold, in summary, so that most names an implicit rule asks about can be ruled
// out with no system call. A name's tail is its last part from the first dot on: a folder of ten
// thousand files has only a handful of tails, and no `parse.y` unless ".y" is one of them. A hidden
// name's leading dot does not count, and such names are summed up apart.
//
// A wildcard's listing of a folder serves for the summary too.
//
// The same grouping by folder lets a large graph's time stamps be read on all processors, each by a
// short path from an open folder.
#include "make/crew.h"
#include "make/graph_state.h"
#include "make/job.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_TAILS = 256,          // beyond this a folder may hold anything
    READ_AHEAD_MINIMUM = 400, // targets
    TIMES_PER_TASK = 256,
    LISTING_MINIMUM = 16, // targets with no recipe, for a folder to be listed ahead of need
    LISTING_BYTES = 32 << 10,
};

typedef struct {
    Str path;         // empty, or ending in a slash; a NUL follows
    Words tails[2];   // of ordinary names, and of hidden ones
    uint64_t letters; // a set of those that are all of some name's head
    bool is_varied;   // there were too many tails, or it cannot be listed
    bool is_listed;
    bool was_asked;
    uint64_t generation; // of the listing
    uint32_t entry_count;
    uint32_t stale_questions;
    uint32_t searches;  // how many of its targets have no recipe
    TargetList targets; // those whose times are read ahead
} Folder;

struct Folders {
    Map by_path;
    Vector(Folder *) all;
    Folder *last;
    uint32_t targets_seen;
    uint64_t additions; // of tails
};

static bool is_hidden(Str base) {
    return base.length != 0 && base.text[0] == '.';
}

static Str tail_of(Str base) {
    size_t head = is_hidden(base);
    while (head < base.length && !starts_tail(base.text[head]))
        head++;
    return str_after(base, head);
}

static bool has_tail(const Words *tails, Str tail) {
    for (uint32_t i = tails->count; i-- > 0;)
        if (str_equal(tails->items[i], tail))
            return true;
    return false;
}

// The built-in rules ask after "s.NAME" for every name, which the tails alone seldom rule out.
static uint64_t lone_letter(Str base) {
    return base.length > 1 && base.text[1] == '.' ? (uint64_t)1 << (base.text[0] & 63) : 0;
}

// Returns whether the summary has changed.
static bool add_name(Arena *arena, Folder *folder, Str base) {
    Str tail = tail_of(base);
    Words *tails = &folder->tails[is_hidden(base)];
    bool is_new_letter = (lone_letter(base) & ~folder->letters) != 0;
    folder->letters |= lone_letter(base);
    if (folder->is_varied || has_tail(tails, tail))
        return is_new_letter;
    PUSH(arena, tails, arena_str(arena, tail));
    folder->is_varied = tails->count > MAX_TAILS;
    return true;
}

static int open_folder(const Folder *folder, int flags) {
    return open(folder->path.length != 0 ? folder->path.text : ".",
                flags | O_DIRECTORY | O_CLOEXEC);
}

// The entries of one folder that a wildcard picks.
typedef struct {
    Folder *folder;
    Str prefix; // the folder as the wildcard has it
    const char *wildcard;
    Str ending; // what follows the star, if the wildcard is a star and plain text; or a NULL text
    Words paths;
} Selection;

static void select_name(Arena *arena, Selection *selection, Str base) {
    if (selection->ending.text ? is_hidden(base) || !str_ends_with(base, selection->ending)
                               : fnmatch(selection->wildcard, base.text, FNM_PERIOD) != 0)
        return;
    Str prefix = selection->prefix;
    char *path = arena_allocate(arena, prefix.length + base.length + 1);
    memcpy(mempcpy(path, prefix.text, prefix.length), base.text, base.length + 1);
    PUSH(arena, &selection->paths, (Str){path, prefix.length + base.length});
}

static bool is_current(const Folder *folder, uint64_t generation) {
    return folder->is_listed && folder->generation == generation;
}

// `selection` may be NULL.
static void list_folder(Arena *arena, Folder *folder, uint64_t generation, Selection *selection) {
    folder->is_listed = true;
    folder->generation = generation;
    folder->entry_count = folder->stale_questions = 0;
    int descriptor = open_folder(folder, O_RDONLY);
    if (descriptor < 0) {
        folder->is_varied |= errno != ENOENT && errno != ENOTDIR;
        return;
    }
    _Alignas(struct dirent64) char bytes[LISTING_BYTES];
    ssize_t size = 0;
    while ((selection || !folder->is_varied) &&
           (size = getdents64(descriptor, bytes, sizeof bytes)) > 0) {
        for (ssize_t at = 0; at < size; folder->entry_count++) {
            const struct dirent64 *entry = (const struct dirent64 *)(bytes + at);
            Str base = str_from(entry->d_name);
            add_name(arena, folder, base);
            if (selection)
                select_name(arena, selection, base);
            at += entry->d_reclen;
        }
    }
    folder->is_varied |= size < 0;
    close(descriptor);
}

static Folders *folders_of(Make *make) {
    Graph *graph = make->graph;
    if (!graph->folders) {
        graph->folders = NEW(make->arena, Folders);
        graph->folders->by_path.arena = make->arena;
    }
    return graph->folders;
}

static Folder *folder_of(Make *make, Str name) {
    Folders *folders = folders_of(make);
    Str path = folder_part(name);
    if (folders->last && str_equal(folders->last->path, path))
        return folders->last;
    MapEntry *entry = map_entry(&folders->by_path, path);
    if (!entry->value) {
        Folder *folder = entry->value = NEW(make->arena, Folder);
        entry->key = arena_string(make->arena, path);
        folder->path = (Str){entry->key, path.length};
        PUSH(make->arena, &folders->all, folder);
    }
    return folders->last = entry->value;
}

// Takes account of the targets that have been added since the last call.
static Folders *notice_targets(Make *make, bool will_read_ahead) {
    Graph *graph = make->graph;
    Folders *folders = folders_of(make);
    while (folders->targets_seen < graph->targets.count) {
        Target *target = graph->targets.items[folders->targets_seen++];
        Folder *folder = folder_of(make, target->name);
        folders->additions +=
            add_name(make->arena, folder, str_after(target->name, folder->path.length));
        if (!will_read_ahead || target->time != TIME_UNKNOWN || target->name.text[0] == 0)
            continue;
        folder->searches += !target->recipe;
        if (target->is_mentioned && target->name.length > folder->path.length)
            PUSH(make->arena, &folder->targets, target);
    }
    return folders;
}

uint64_t folders_version(Make *make) {
    return 1 + notice_targets(make, false)->additions + jobs_ordered_generation(make);
}

bool name_may_exist(Make *make, Str name) {
    notice_targets(make, false);
    name = without_dot_slash(name);
    Folder *folder = folder_of(make, name);
    Str base = str_after(name, folder->path.length);
    if (base.length == 0 || memchr(folder->path.text, ANY_HEAD, folder->path.length))
        return true;
    // Any command may have added files. The folder is listed again only once that has become
    // cheaper than asking about each name.
    uint64_t generation = jobs_ordered_generation(make);
    if (!is_current(folder, generation)) {
        if (folder->was_asked && folder->stale_questions++ < 8 + folder->entry_count / 4)
            return true;
        list_folder(make->arena, folder, generation, NULL);
    }
    folder->was_asked = true;
    if (folder->is_varied)
        return true;
    if (base.text[0] != ANY_HEAD && (lone_letter(base) & ~folder->letters) != 0)
        return false;
    Str tail = tail_of(base);
    const Words *tails = &folder->tails[is_hidden(base)];
    const char *head = memchr(tail.text, ANY_HEAD, tail.length);
    if (!head)
        return has_tail(tails, tail);
    Pattern pattern = {str_between(tail.text, head), str_between(head + 1, str_end(tail)), true};
    Str stem;
    for (uint32_t i = 0; i < tails->count; i++)
        if (pattern_match(&pattern, tails->items[i], &stem))
            return true;
    return false;
}

typedef struct {
    const Make *make;
    Selection *selections;
} Matching;

static void match_task(void *argument, size_t index, unsigned worker) {
    const Matching *matching = argument;
    Selection selection = matching->selections[index];
    list_folder(crew_arena(matching->make, worker), selection.folder,
                jobs_ordered_generation(matching->make), &selection);
    if (selection.paths.count > 1)
        qsort(selection.paths.items, selection.paths.count, sizeof(Str), compare_strings);
    matching->selections[index] = selection;
}

void folders_match(Make *make, const Words *folders, const char *wildcard, Words *names) {
    Matching matching = {make, NEW_ARRAY(make->arena, Selection, folders->count)};
    bool is_ending = wildcard[0] == '*' && !strpbrk(wildcard + 1, "*?[");
    Str ending = is_ending ? str_from(wildcard + 1) : (Str){0};
    for (uint32_t i = 0; i < folders->count; i++) {
        Str prefix = folders->items[i];
        matching.selections[i] = (Selection){folder_of(make, without_dot_slash(prefix)), prefix,
                                             wildcard, .ending = ending};
    }
    crew_for(make, folders->count, match_task, &matching);
    for (uint32_t i = 0; i < folders->count; i++)
        for (uint32_t j = 0; j < matching.selections[i].paths.count; j++)
            PUSH(make->arena, names, matching.selections[i].paths.items[j]);
}

// Lists a folder, if `count` is 0, or else reads the times of some of its targets.
typedef struct {
    Folder *folder;
    uint32_t first;
    uint32_t count;
} Task;

typedef struct {
    const Make *make;
    Vector(Task) tasks;
    uint64_t generation;
} TimeReading;

static void run_task(void *argument, size_t index, unsigned worker) {
    TimeReading *work = argument;
    const Task *task = &work->tasks.items[index];
    Folder *folder = task->folder;
    if (task->count == 0) {
        list_folder(crew_arena(work->make, worker), folder, work->generation, NULL);
        return;
    }
    int descriptor = open_folder(folder, O_PATH);
    if (descriptor < 0)
        return;
    for (uint32_t i = 0; i < task->count; i++) {
        Target *target = folder->targets.items[task->first + i];
        target->early_time = file_time_at(descriptor, target->name.text + folder->path.length);
    }
    close(descriptor);
}

void read_times_ahead(Make *make) {
    Graph *graph = make->graph;
    if (graph->targets.count < READ_AHEAD_MINIMUM || make->options.check_symlink_times)
        return;
    const Folders *folders = notice_targets(make, true);
    graph->early_generation = jobs_generation(make);
    TimeReading work = {make, .generation = jobs_ordered_generation(make)};
    // Listings cannot be split, so they go first.
    for (uint32_t i = 0; graph->pattern_rules.count != 0 && i < folders->all.count; i++)
        if (folders->all.items[i]->searches >= LISTING_MINIMUM &&
            !is_current(folders->all.items[i], work.generation))
            PUSH(make->arena, &work.tasks, (Task){folders->all.items[i], 0, 0});
    for (uint32_t i = 0; i < folders->all.count; i++) {
        Folder *folder = folders->all.items[i];
        for (uint32_t first = 0; first < folder->targets.count; first += TIMES_PER_TASK)
            PUSH(make->arena, &work.tasks,
                 (Task){folder, first, MIN(folder->targets.count - first, TIMES_PER_TASK)});
    }
    crew_for(make, work.tasks.count, run_task, &work);
}
