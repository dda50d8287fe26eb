// kiln-ar and kiln-ranlib. An archive is read into a list of members, an operation changes the
// list or shows it, and a changed archive is written anew, so that a failure leaves the old one.

#include "base/fail.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output.h"
#include "driver/tools.h"
#include "driver/tools/ar_command.h"
#include "obj/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DETERMINISTIC_MODE = 0644, PERMISSIONS = 0777 };

typedef struct {
    Arena *arena;
    const ArCommand *command;
    Archive archive;
    ArchiveMembers members;
    ArchiveStyle style;
    bool is_missing;
    int status;
} Job;

static void announce(const Job *job, char action, Str name) {
    if (job->command->letters['v'])
        printf("%c - %.*s\n", action, STR_ARGS(name));
}

static File read_file(const Job *job, const char *path) {
    File file;
    if (!file_map(job->arena->heap, path, &file))
        fail("cannot read '%s': %s", path, strerror(errno));
    return file;
}

static void open_archive(Job *job) {
    job->style =
        (ArchiveStyle){job->command->letters['T'], !job->command->letters['S'], OUTPUT_EDITED};
    if (job->is_missing && strchr("rq", job->command->operation)) {
        if (!job->command->letters['c'])
            fprintf(stderr, "kiln-ar: creating %s\n", job->command->path);
        job->style.mode |= OUTPUT_YIELDS;
        return;
    }
    File file = read_file(job, job->command->path);
    file_note_input(job->arena->heap, job->command->path, &file);
    if (file.contents.length == 0) // as mktemp leaves it
        return;
    job->archive = archive_open(job->command->path, file.contents);
    job->members = archive_members(job->arena, &job->archive);
    if (job->style.is_thin && !job->archive.is_thin && job->members.count != 0)
        fail("cannot turn '%s' into a thin archive", job->command->path);
    job->style.is_thin |= job->archive.is_thin;
}

// Returns false if another command has created the archive meanwhile.
static bool save_archive(Job *job) {
    for (uint32_t i = 0; i < job->members.count; i++)
        archive_load(job->arena, &job->archive, &job->members.items[i]);
    return archive_write(job->arena, job->command->path, job->members, job->style);
}

// Returns the real path of the folder that holds `path`, with a slash at its end.
static const char *real_folder(Arena *arena, const char *path) {
    char folder[PATH_MAX];
    if (!realpath(arena_format(arena, "%s.", path_folder(arena, path)), folder))
        fail("cannot find the folder of '%s': %s", path, strerror(errno));
    return arena_format(arena, "%s%s", folder, folder[1] ? "/" : "");
}

// A thin archive names a file by the way to it from the archive's own folder.
static Str path_from_archive(const Job *job, const char *path) {
    const char *from = real_folder(job->arena, job->command->path);
    const char *to = real_folder(job->arena, path);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    Buffer way = {.arena = job->arena};
    for (const char *rest = from + shared; *rest; rest++)
        buffer_text(&way, *rest == '/' ? "../" : "");
    buffer_format(&way, "%s%s", to + shared, path_base_name(path));
    return buffer_contents(&way);
}

// Returns the name of the member that stands for a file.
static Str member_name(const Job *job, const char *path) {
    if (job->style.is_thin)
        return path[0] == '/' ? str_from(path) : path_from_archive(job, path);
    return str_from(job->command->letters['P'] ? path : path_base_name(path));
}

static const char *shown_name(const Job *job, ArchiveMember *member) {
    if (member->origin != 0)
        archive_load(job->arena, &job->archive, member);
    return archive_shown_name(job->arena, job->command->path, job->style.is_thin, member);
}

// The members of one name that no operand has claimed yet.
typedef struct {
    Vector(uint32_t) positions;
    uint32_t claimed;
} Namesakes;

static Map index_members(const Job *job) {
    Map names = {.arena = job->arena};
    for (uint32_t i = 0; i < job->members.count; i++) {
        MapEntry *entry = map_entry(&names, job->members.items[i].name);
        if (!entry->value)
            entry->value = NEW(job->arena, Namesakes);
        PUSH(job->arena, &((Namesakes *)entry->value)->positions, i);
    }
    return names;
}

// Returns the next member of that name, or NULL.
static ArchiveMember *claim(const Job *job, const Map *names, Str name) {
    Namesakes *namesakes = map_get(names, name);
    if (!namesakes || job->command->instance > namesakes->positions.count - namesakes->claimed)
        return NULL;
    return &job->members.items[namesakes->positions
                                   .items[namesakes->claimed++ + job->command->instance - 1]];
}

static void report_missing(Job *job, const char *name) {
    fprintf(stderr, "kiln-ar: error: no entry '%s' in archive '%s'\n", name, job->command->path);
    job->status = 1;
}

// Returns the position at which new members go.
static uint32_t insertion_point(const Job *job) {
    for (uint32_t i = 0; job->command->anchor && i < job->members.count; i++) {
        if (str_equal(job->members.items[i].name, member_name(job, job->command->anchor)))
            return i + job->command->letters['a'];
    }
    if (job->command->anchor)
        fail("no entry '%s' in archive '%s'", job->command->anchor, job->command->path);
    return job->members.count;
}

// Puts `added` in at `position`, and drops the members whose names have been taken away.
static void splice_members(Job *job, uint32_t position, ArchiveMembers added) {
    ArchiveMembers members = {0};
    for (uint32_t i = 0; i <= job->members.count; i++) {
        for (uint32_t j = 0; i == position && j < added.count; j++)
            PUSH(job->arena, &members, added.items[j]);
        if (i < job->members.count && job->members.items[i].name.text)
            PUSH(job->arena, &members, job->members.items[i]);
    }
    job->members = members;
}

// A member on its way in.
typedef struct {
    ArchiveMember member;
    const char *shown;
    const char *source; // the operand that it came from
} Newcomer;

typedef Vector(Newcomer) Newcomers;

static Newcomer newcomer_of_file(const Job *job, const char *path, const File *file) {
    ArchiveMember member = {member_name(job, path), file->contents, .mode = DETERMINISTIC_MODE};
    struct stat status;
    if (job->command->letters['U'] && stat(path, &status) == 0) {
        member.modified = (uint64_t)MAX(status.st_mtime, 0);
        member.user = status.st_uid;
        member.group = status.st_gid;
        member.mode = status.st_mode;
    }
    return (Newcomer){member, path, path};
}

// A thin archive takes in the members of another archive, and not the archive itself.
static void read_operand(const Job *job, const char *path, Newcomers *newcomers) {
    File file = read_file(job, path);
    if (!job->style.is_thin || !archive_has_magic(file.contents)) {
        PUSH(job->arena, newcomers, newcomer_of_file(job, path, &file));
        return;
    }
    Archive inner = archive_open(path, file.contents);
    ArchiveMembers members = archive_members(job->arena, &inner);
    for (uint32_t i = 0; i < members.count; i++) {
        ArchiveMember member = members.items[i];
        const char *source =
            inner.is_thin ? archive_member_path(job->arena, path, member.name) : path;
        archive_load(job->arena, &inner, &member);
        const char *shown = archive_shown_name(job->arena, path, inner.is_thin, &member);
        if (!inner.is_thin) {
            member.origin = member.offset;
            member.inner_name = member.name;
        }
        member.name = member_name(job, source);
        PUSH(job->arena, newcomers, (Newcomer){member, shown, path});
    }
}

static void insert_files(Job *job) {
    Newcomers newcomers = {0};
    for (uint32_t i = 0; i < job->command->names.count; i++)
        read_operand(job, job->command->names.items[i], &newcomers);
    Map names = job->command->operation == 'r' ? index_members(job) : (Map){0};
    uint32_t position = insertion_point(job);
    ArchiveMembers added = {0};
    for (uint32_t i = 0; i < newcomers.count; i++) {
        const Newcomer *newcomer = &newcomers.items[i];
        ArchiveMember *old = claim(job, &names, newcomer->member.name);
        if (old && job->command->letters['u'] && old->modified != 0 &&
            path_modified(newcomer->source) <= (int64_t)old->modified)
            continue;
        announce(job, old ? 'r' : 'a', str_from(newcomer->shown));
        if (old)
            *old = job->command->anchor ? (ArchiveMember){0} : newcomer->member;
        if (!old || job->command->anchor)
            PUSH(job->arena, &added, newcomer->member);
    }
    // What an ordinary archive has lost since it was last taken in would be a stale offset.
    for (uint32_t i = 0; job->command->operation == 'r' && i < newcomers.count; i++) {
        const ArchiveMember *member = &newcomers.items[i].member;
        for (ArchiveMember *old; member->origin != 0 && (old = claim(job, &names, member->name));)
            *old = (ArchiveMember){0};
    }
    splice_members(job, position, added);
}

// Deletes or moves. As in GNU ar, deleting what is not there is no error.
static void take_out_members(Job *job) {
    Map names = index_members(job);
    uint32_t position = insertion_point(job);
    ArchiveMembers moved = {0};
    for (uint32_t i = 0; i < job->command->names.count; i++) {
        ArchiveMember *member = claim(job, &names, member_name(job, job->command->names.items[i]));
        if (!member && job->command->operation == 'm')
            fail("no entry '%s' in archive '%s'", job->command->names.items[i], job->command->path);
        if (!member)
            continue;
        announce(job, job->command->operation, member->name);
        if (job->command->operation == 'm')
            PUSH(job->arena, &moved, *member);
        member->name = (Str){0};
    }
    splice_members(job, position, moved);
}

static void list_member(const Job *job, ArchiveMember *member) {
    if (job->command->letters['v'])
        fputs(archive_describe(job->arena, member), stdout);
    puts(shown_name(job, member));
}

// Only the last part of a name counts, so that no archive can write outside the folder.
static void extract_member(const Job *job, const ArchiveMember *member) {
    if (job->style.is_thin)
        fail("'%s' is a thin archive, whose members are files already", job->command->path);
    const char *name = path_base_name(arena_string(job->arena, member->name));
    const char *path =
        arena_format(job->arena, "%s/%s", job->command->folder ? job->command->folder : ".", name);
    announce(job, 'x', member->name);
    file_write(job->arena, path, member->mode & PERMISSIONS, member->contents);
    struct timespec recorded = {.tv_sec = (time_t)member->modified};
    if (job->command->letters['o'] &&
        utimensat(AT_FDCWD, path, (struct timespec[]){recorded, recorded}, 0) != 0)
        fail("cannot set the time of '%s': %s", path, strerror(errno));
}

static void show_member(const Job *job, ArchiveMember *member) {
    if (job->command->operation == 't') {
        list_member(job, member);
    } else if (job->command->operation == 'x') {
        extract_member(job, member);
    } else {
        archive_load(job->arena, &job->archive, member);
        if (job->command->letters['v'])
            printf("\n<%s>\n\n", shown_name(job, member));
        fwrite(member->contents.text, 1, member->contents.length, stdout);
    }
}

static void show_members(Job *job) {
    for (uint32_t i = 0; job->command->names.count == 0 && i < job->members.count; i++)
        show_member(job, &job->members.items[i]);
    Map names = job->command->names.count ? index_members(job) : (Map){0};
    for (uint32_t i = 0; i < job->command->names.count; i++) {
        ArchiveMember *member = claim(job, &names, member_name(job, job->command->names.items[i]));
        if (member)
            show_member(job, member);
        else
            report_missing(job, job->command->names.items[i]);
    }
}

static bool only_reads(const Job *job) {
    return strchr("tpx", job->command->operation) && !job->command->letters['s'];
}

// Returns false if the job must start again.
static bool try_job(Job *job) {
    open_archive(job);
    if (strchr("tpx", job->command->operation))
        show_members(job);
    else if (strchr("rq", job->command->operation))
        insert_files(job);
    else if (strchr("dm", job->command->operation))
        take_out_members(job);
    return only_reads(job) || save_archive(job);
}

static void unlock(void *resource) {
    int *lock = resource;
    if (*lock >= 0)
        close(*lock);
    *lock = -1;
}

// Commands that change one archive take turns, so that none undoes the work of another.
static int run_command(Arena *arena, const ArCommand *command) {
    for (;;) {
        Job job = {arena, .command = command};
        int *lock = NEW(arena, int);
        *lock = only_reads(&job) ? -1 : output_lock(command->path);
        job.is_missing = !only_reads(&job) && *lock < 0 && errno == ENOENT;
        heap_defer(arena->heap, unlock, lock);
        bool is_done = try_job(&job);
        unlock(lock);
        if (is_done)
            return job.status;
    }
}

int ar_main(Arena *arena, StringList arguments) {
    ArCommand command;
    return ar_read_command(arena, arguments, &command) ? run_command(arena, &command) : 0;
}

int ranlib_main(Arena *arena, StringList arguments) {
    StringList paths = ranlib_read_command(arena, arguments);
    for (uint32_t i = 0; i < paths.count; i++)
        run_command(arena, &(ArCommand){.operation = 's', .path = paths.items[i]});
    return 0;
}
