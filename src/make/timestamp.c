// The times of files and of archive members: reading them, and setting them for -t.
#include "make/graph_state.h"
#include "make/job.h"
#include "obj/archive.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

// An archive's members by name, as they were when its file had this time.
typedef struct {
    Timestamp time;
    ArchiveMembers members;
    Map by_name;
} ArchiveListing;

static Timestamp timestamp_of(struct timespec time) {
    if (time.tv_sec < 0)
        return TIME_EPOCH;
    return TIME_EPOCH + (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

Timestamp file_time_at(int folder, const char *path) {
    struct stat status;
    if (fstatat(folder, path, &status, 0) == 0)
        return timestamp_of(status.st_mtim);
    return errno == ENOENT || errno == ENOTDIR ? TIME_MISSING : TIME_UNKNOWN;
}

bool file_exists(const char *path) {
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

// For -L: the newest of `time` and the times of the symbolic links that `path` leads through.
static Timestamp newest_link_time(Make *make, const char *path, Timestamp time) {
    struct stat status;
    for (int i = 0; i < MAX_LINKS && lstat(path, &status) == 0 && S_ISLNK(status.st_mode); i++) {
        time = MAX(time, timestamp_of(status.st_mtim));
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            break;
        const char *folder = link[0] == '/' ? "" : path_folder(make->arena, path);
        path = arena_format(make->arena, "%s%.*s", folder, (int)length, link);
    }
    return time;
}

static Timestamp file_time(Make *make, const char *path) {
    Timestamp time = file_time_at(AT_FDCWD, path);
    if (time == TIME_UNKNOWN) {
        make_error(make, NOWHERE, "stat: %s: %s", path, strerror(errno));
        return TIME_MISSING;
    }
    return make->options.check_symlink_times ? newest_link_time(make, path, time) : time;
}

bool split_member(Str name, Str *archive, Str *member) {
    if (name.length < 4 || str_end(name)[-1] != ')')
        return false;
    const char *open = memchr(name.text, '(', name.length - 2);
    if (!open || open == name.text)
        return false;
    *archive = str_between(name.text, open);
    *member = str_between(open + 1, str_end(name) - 1);
    return true;
}

static const ArchiveListing *archive_listing(Make *make, const char *path) {
    MapEntry *entry = map_entry(&make->graph->archives, str_from(path));
    if (!entry->value) {
        entry->key = arena_string(make->arena, str_from(path));
        entry->value = NEW(make->arena, ArchiveListing);
    }
    ArchiveListing *listing = entry->value;
    Timestamp time = file_time(make, path);
    if (listing->time == time)
        return listing;
    *listing = (ArchiveListing){time, .by_name.arena = make->arena};
    File file;
    if (!file_map(make->heap, path, &file) || !archive_has_magic(file.contents))
        return listing;
    Archive archive = archive_open(path, file.contents);
    ArchiveMembers members = listing->members = archive_members(make->arena, &archive);
    for (uint32_t i = members.count; i-- > 0;) {
        Str *name = &members.items[i].name;
        name->text = arena_string(make->arena, *name); // the file may be rewritten in place
        map_entry(&listing->by_name, *name)->value = &members.items[i];
    }
    return listing;
}

static const ArchiveMember *find_member(Make *make, const char *archive, Str member) {
    const char *name = path_base_name(arena_string(make->arena, member));
    return map_get(&archive_listing(make, archive)->by_name, str_from(name));
}

// Appends the members that `archive(wildcard)` matches, and returns whether there were any.
static bool add_matching_members(Make *make, Str name, Words *names) {
    Str archive;
    Str member;
    if (!split_member(name, &archive, &member))
        return false;
    const char *wildcard = arena_string(make->arena, member);
    if (!strpbrk(wildcard, "*?["))
        return false;
    const char *path = arena_string(make->arena, archive);
    const ArchiveMembers *members = &archive_listing(make, path)->members;
    uint32_t first = names->count;
    for (uint32_t i = 0; i < members->count; i++) {
        const char *found = members->items[i].name.text;
        if (fnmatch(wildcard, found, FNM_PATHNAME | FNM_PERIOD) == 0)
            PUSH(make->arena, names, str_from(arena_format(make->arena, "%s(%s)", path, found)));
    }
    if (names->count == first)
        return false;
    qsort(names->items + first, names->count - first, sizeof *names->items, compare_strings);
    return true;
}

void expand_member_wildcards(Make *make, Words *names) {
    bool has_members = false;
    for (uint32_t i = 0; i < names->count; i++)
        has_members |= str_ends_with(names->items[i], STR(")"));
    if (!has_members)
        return;
    Words expanded = {0};
    for (uint32_t i = 0; i < names->count; i++)
        if (!add_matching_members(make, names->items[i], &expanded))
            PUSH(make->arena, &expanded, names->items[i]);
    *names = expanded;
}

static Timestamp member_time(Make *make, Str archive_name, Str name) {
    Target *archive = graph_target(make, archive_name);
    if (!file_exists(archive->path.text))
        locate_target(make, archive);
    const ArchiveMember *member = find_member(make, target_resolve(archive)->path.text, name);
    // A deterministic archive has no dates, so its members are always out of date.
    if (!member || member->modified == 0)
        return TIME_MISSING;
    return timestamp_of((struct timespec){.tv_sec = (time_t)member->modified});
}

static void check_not_in_future(Make *make, const Target *target) {
    Graph *graph = make->graph;
    if (target->time <= graph->now || graph->has_clock_skew || target->was_remade)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    graph->now = timestamp_of(now);
    if (target->time <= graph->now)
        return;
    double seconds = (double)(target->time - graph->now) / NANOSECONDS;
    make_error(make, NOWHERE,
               seconds >= 99 ? "Warning: File '%s' has modification time %.0f s in the future"
                             : "Warning: File '%s' has modification time %.2g s in the future",
               target->path.text, seconds);
    graph->has_clock_skew = true;
}

void read_target_time(Make *make, Target *target) {
    Str archive;
    Str member;
    if (split_member(target->path, &archive, &member)) {
        target->time = member_time(make, archive, member);
        target->has_coarse_time = true;
        return;
    }
    bool is_early = target->early_time != TIME_UNKNOWN && !target->was_remade &&
                    make->graph->early_generation == jobs_generation(make);
    target->time = is_early ? target->early_time : file_time(make, target->path.text);
    if (target->time == TIME_MISSING && !target->is_made_here && locate_target(make, target)) {
        if (target->renamed) {
            target->time = target_time(make, target->renamed);
            return;
        }
        const Target *found = graph_find(make, target->path); // -o or -W may have named it
        bool is_set = found && (found->time == TIME_OLDEST || found->time == TIME_NEWEST);
        target->time = is_set ? found->time : file_time(make, target->path.text);
    }
    check_not_in_future(make, target);
    // A file that was there before is not make's to skip or to delete.
    if (target->time != TIME_MISSING && target->state == TARGET_UNSEEN)
        target->is_intermediate = false;
    // Every `::` rule is judged by the time that the file had before any of them ran.
    for (Target *rule = target->next_rule; rule; rule = rule->next_rule) {
        if (rule->time == TIME_UNKNOWN) {
            rule->time = target->time;
            rule->path = target->path;
        }
    }
}

static bool touch_member(Make *make, const char *archive, Str name) {
    if (!file_exists(archive)) {
        make_error(make, NOWHERE, "touch: Archive '%s' does not exist", archive);
        return false;
    }
    const ArchiveMember *member = find_member(make, archive, name);
    if (!member) {
        make_error(make, NOWHERE, "touch: Member '%.*s' does not exist in '%s'", STR_ARGS(name),
                   archive);
        return false;
    }
    struct ar_hdr header;
    const char *date =
        arena_format(make->arena, "%-*lld", (int)sizeof header.ar_date, (long long)time(NULL));
    int descriptor = open(archive, O_WRONLY | O_CLOEXEC);
    off_t place = (off_t)(member->offset + offsetof(struct ar_hdr, ar_date));
    bool is_done = descriptor >= 0 && pwrite(descriptor, date, sizeof header.ar_date, place) > 0;
    if (!is_done)
        make_error(make, NOWHERE, "touch: %s: %s", archive, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return is_done;
}

bool touch_target(Make *make, const Target *target) {
    const char *path = target->path.text;
    if (!make->options.silent && !make->graph->is_silent)
        make_print(make, "touch %s\n", path);
    if (make->options.dry_run)
        return true;
    Str archive;
    Str member;
    if (split_member(target->path, &archive, &member))
        return touch_member(make, arena_string(make->arena, archive), member);
    if (utimensat(AT_FDCWD, path, NULL, 0) == 0)
        return true;
    int descriptor = errno == ENOENT ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0) {
        make_error(make, NOWHERE, "touch: open: %s: %s", path, strerror(errno));
        return false;
    }
    close(descriptor);
    return true;
}
