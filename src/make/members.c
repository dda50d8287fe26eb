// Targets of the form `archive(member)`, whose times stand in the archive.
#include "make/graph_state.h"
#include "obj/archive.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// An archive's members by name, as they were when its file had this time.
typedef struct {
    Timestamp time;
    ArchiveMembers members;
    Map by_name;
} ArchiveListing;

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
        entry->key = arena_duplicate(make->arena, path);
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

Timestamp member_time(Make *make, Str archive_name, Str name) {
    Target *archive = graph_target(make, archive_name);
    if (!file_exists(archive->path.text))
        locate_target(make, archive);
    const ArchiveMember *member = find_member(make, target_resolve(archive)->path.text, name);
    // A deterministic archive has no dates, so its members are always out of date.
    if (!member || member->modified == 0)
        return TIME_MISSING;
    return timestamp_of((struct timespec){.tv_sec = (time_t)member->modified});
}

bool touch_member(Make *make, const char *archive, Str name) {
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
