// kiln-ar and kiln-ranlib. An archive is read into a list of members, an operation changes the
// list or shows it, and a changed archive is written anew, so that a failure leaves the old one.

#include "base/fail.h"
#include "base/file.h"
#include "base/map.h"
#include "base/options.h"
#include "base/output.h"
#include "driver/tools.h"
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
    char operation;
    bool letters[UCHAR_MAX + 1]; // the modifiers that were given
    const char *anchor;          // the member that a and b refer to
    unsigned long instance;      // of a name, for N; counts from 1
    const char *folder;          // to extract into
    const char *path;
    StringList names;
    Archive archive;
    ArchiveMembers members;
    ArchiveStyle style;
    bool is_missing;
    int status;
} Job;

static const char ar_help[] =
    "Usage: kiln-ar [-]OPERATION[MODIFIERS] [MEMBER] [COUNT] ARCHIVE [FILE...]\n\n"
    "Operations:\n"
    "  r    insert files, in place of members of the same name\n"
    "  q    append files\n"
    "  d    delete members\n"
    "  m    move members, to the end unless a or b is given\n"
    "  t    list members\n"
    "  p    print members\n"
    "  x    extract members\n"
    "  s    write the index, as ranlib does\n\n"
    "Modifiers:\n"
    "  [a]  put files after MEMBER\n"
    "  [b]  put files before MEMBER; the same as [i]\n"
    "  [c]  create the archive without saying so\n"
    "  [D]  record no times, owners or modes (default)\n"
    "  [U]  record them\n"
    "  [N]  act on instance COUNT of a name\n"
    "  [o]  give extracted files their recorded times\n"
    "  [P]  match and record whole paths\n"
    "  [s]  write an index (default)\n"
    "  [S]  write none\n"
    "  [T]  make a thin archive, which only names its members; the same as --thin\n"
    "  [u]  replace only the members that are older than their files\n"
    "  [v]  say what is done\n\n"
    "  --output=FOLDER  extract into FOLDER\n"
    "  @<file>          read more arguments from a file\n"
    "  --help           print this\n"
    "  --version        print the version\n";

static const char ranlib_help[] = "Usage: kiln-ranlib [-D | -U | -t] ARCHIVE...\n\n"
                                  "Writes the index of each archive, which holds no time stamp.\n";

static void announce(const Job *job, char action, Str name) {
    if (job->letters['v'])
        printf("%c - %.*s\n", action, STR_ARGS(name));
}

static File read_file(const Job *job, const char *path) {
    File file;
    if (!file_map(job->arena->heap, path, &file))
        fail("cannot read '%s': %s", path, strerror(errno));
    return file;
}

static void open_archive(Job *job) {
    job->style = (ArchiveStyle){job->letters['T'], !job->letters['S'], OUTPUT_EDITED};
    if (job->is_missing && strchr("rq", job->operation)) {
        if (!job->letters['c'])
            fprintf(stderr, "kiln-ar: creating %s\n", job->path);
        job->style.mode |= OUTPUT_YIELDS;
        return;
    }
    File file = read_file(job, job->path);
    file_note_input(job->arena->heap, job->path, &file);
    if (file.contents.length == 0) // as mktemp leaves it
        return;
    job->archive = archive_open(job->path, file.contents);
    job->members = archive_members(job->arena, &job->archive);
    if (job->style.is_thin && !job->archive.is_thin && job->members.count != 0)
        fail("cannot turn '%s' into a thin archive", job->path);
    job->style.is_thin |= job->archive.is_thin;
}

// Returns false if another command has created the archive meanwhile.
static bool save_archive(Job *job) {
    for (uint32_t i = 0; i < job->members.count; i++)
        archive_load(job->arena, &job->archive, &job->members.items[i]);
    return archive_write(job->arena, job->path, job->members, job->style);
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
    const char *from = real_folder(job->arena, job->path);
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
    return str_from(job->letters['P'] ? path : path_base_name(path));
}

static const char *shown_name(const Job *job, ArchiveMember *member) {
    if (member->origin != 0)
        archive_load(job->arena, &job->archive, member);
    return archive_shown_name(job->arena, job->path, job->style.is_thin, member);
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
    if (!namesakes || job->instance > namesakes->positions.count - namesakes->claimed)
        return NULL;
    return &job->members
                .items[namesakes->positions.items[namesakes->claimed++ + job->instance - 1]];
}

static void report_missing(Job *job, const char *name) {
    fprintf(stderr, "kiln-ar: error: no entry '%s' in archive '%s'\n", name, job->path);
    job->status = 1;
}

// Returns the position at which new members go.
static uint32_t insertion_point(const Job *job) {
    for (uint32_t i = 0; job->anchor && i < job->members.count; i++) {
        if (str_equal(job->members.items[i].name, member_name(job, job->anchor)))
            return i + job->letters['a'];
    }
    if (job->anchor)
        fail("no entry '%s' in archive '%s'", job->anchor, job->path);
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
    int64_t modified; // of its file
} Newcomer;

typedef Vector(Newcomer) Newcomers;

static Newcomer newcomer_of_file(const Job *job, const char *path, const File *file) {
    ArchiveMember member = {member_name(job, path), file->contents, .mode = DETERMINISTIC_MODE};
    struct stat status;
    if (job->letters['U'] && stat(path, &status) == 0) {
        member.modified = (uint64_t)MAX(status.st_mtime, 0);
        member.user = status.st_uid;
        member.group = status.st_gid;
        member.mode = status.st_mode;
    }
    return (Newcomer){member, path, file->modified};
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
        PUSH(job->arena, newcomers, (Newcomer){member, shown, file.modified});
    }
}

static void insert_files(Job *job) {
    Newcomers newcomers = {0};
    for (uint32_t i = 0; i < job->names.count; i++)
        read_operand(job, job->names.items[i], &newcomers);
    Map names = job->operation == 'r' ? index_members(job) : (Map){0};
    uint32_t position = insertion_point(job);
    ArchiveMembers added = {0};
    for (uint32_t i = 0; i < newcomers.count; i++) {
        const Newcomer *newcomer = &newcomers.items[i];
        ArchiveMember *old = claim(job, &names, newcomer->member.name);
        if (old && job->letters['u'] && old->modified != 0 &&
            newcomer->modified <= (int64_t)old->modified)
            continue;
        announce(job, old ? 'r' : 'a', str_from(newcomer->shown));
        if (old)
            *old = job->anchor ? (ArchiveMember){0} : newcomer->member;
        if (!old || job->anchor)
            PUSH(job->arena, &added, newcomer->member);
    }
    // What an ordinary archive has lost since it was last taken in would be a stale offset.
    for (uint32_t i = 0; job->operation == 'r' && i < newcomers.count; i++) {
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
    for (uint32_t i = 0; i < job->names.count; i++) {
        ArchiveMember *member = claim(job, &names, member_name(job, job->names.items[i]));
        if (!member && job->operation == 'm')
            fail("no entry '%s' in archive '%s'", job->names.items[i], job->path);
        if (!member)
            continue;
        announce(job, job->operation, member->name);
        if (job->operation == 'm')
            PUSH(job->arena, &moved, *member);
        member->name = (Str){0};
    }
    splice_members(job, position, moved);
}

static void list_member(const Job *job, ArchiveMember *member) {
    if (job->letters['v'])
        fputs(archive_describe(job->arena, member), stdout);
    puts(shown_name(job, member));
}

// Only the last part of a name counts, so that no archive can write outside the folder.
static void extract_member(const Job *job, const ArchiveMember *member) {
    if (job->style.is_thin)
        fail("'%s' is a thin archive, whose members are files already", job->path);
    const char *name = path_base_name(arena_string(job->arena, member->name));
    const char *path = arena_format(job->arena, "%s/%s", job->folder ? job->folder : ".", name);
    announce(job, 'x', member->name);
    file_write(job->arena, path, member->mode & PERMISSIONS, member->contents);
    struct timespec recorded = {.tv_sec = (time_t)member->modified};
    if (job->letters['o'] &&
        utimensat(AT_FDCWD, path, (struct timespec[]){recorded, recorded}, 0) != 0)
        fail("cannot set the time of '%s': %s", path, strerror(errno));
}

static void show_member(const Job *job, ArchiveMember *member) {
    if (job->operation == 't') {
        list_member(job, member);
    } else if (job->operation == 'x') {
        extract_member(job, member);
    } else {
        archive_load(job->arena, &job->archive, member);
        if (job->letters['v'])
            printf("\n<%s>\n\n", shown_name(job, member));
        fwrite(member->contents.text, 1, member->contents.length, stdout);
    }
}

static void show_members(Job *job) {
    for (uint32_t i = 0; job->names.count == 0 && i < job->members.count; i++)
        show_member(job, &job->members.items[i]);
    Map names = job->names.count ? index_members(job) : (Map){0};
    for (uint32_t i = 0; i < job->names.count; i++) {
        ArchiveMember *member = claim(job, &names, member_name(job, job->names.items[i]));
        if (member)
            show_member(job, member);
        else
            report_missing(job, job->names.items[i]);
    }
}

static bool only_reads(const Job *job) {
    return strchr("tpx", job->operation) && !job->letters['s'];
}

// Returns false if the job must start again.
static bool try_job(Job *job) {
    open_archive(job);
    if (strchr("tpx", job->operation))
        show_members(job);
    else if (strchr("rq", job->operation))
        insert_files(job);
    else if (strchr("dm", job->operation))
        take_out_members(job);
    return only_reads(job) || save_archive(job);
}

// Commands that change one archive take turns, so that none undoes the work of another.
static int run_job(const Job *request) {
    for (;;) {
        Job job = *request;
        int lock = only_reads(&job) ? -1 : output_lock(job.path);
        job.is_missing = !only_reads(&job) && lock < 0 && errno == ENOENT;
        bool is_done = try_job(&job);
        if (lock >= 0)
            close(lock);
        if (is_done)
            return job.status;
    }
}

// Answers --help or --version, if the word is one of them.
static bool answer(const char *word, const char *tool, const char *help) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        fputs(help, stdout);
    else if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0 || strcmp(word, "V") == 0)
        printf("%s (Kiln) " KILN_VERSION "\n", tool);
    else
        return false;
    return true;
}

static void read_letters(Job *job, const char *letters) {
    static const char opposites[] = "DUsSab";
    for (; *letters; letters++) {
        char letter = *letters == 'i' ? 'b' : *letters;
        const char *paired = strchr(opposites, letter);
        if (paired)
            job->letters[(unsigned char)opposites[(paired - opposites) ^ 1]] = false;
        if (paired || strchr("cNoPTuv", letter))
            job->letters[(unsigned char)letter] = true;
        else if (!strchr("rqdmtpx", letter))
            fail("'%c' is not a supported operation or modifier; 'kiln-ar --help' lists them",
                 letter);
        else if (job->operation && job->operation != letter)
            fail("two different operations: '%c' and '%c'", job->operation, letter);
        else
            job->operation = letter;
    }
}

static const char *take_word(StringList *words, const char *what) {
    if (words->count == 0)
        fail("missing %s; 'kiln-ar --help' shows the usage", what);
    words->count--;
    return *words->items++;
}

static void read_operands(Job *job, StringList words) {
    if (!job->operation && !job->letters['s'])
        fail("no operation given; 'kiln-ar --help' lists them");
    job->operation = job->operation ? job->operation : 's';
    if (job->letters['a'] || job->letters['b'])
        job->anchor = take_word(&words, "the member for 'a' or 'b'");
    if (job->letters['N']) {
        char *end;
        job->instance = strtoul(take_word(&words, "the count for 'N'"), &end, 10);
        if (job->instance == 0 || *end || !strchr("xd", job->operation))
            fail("'N' takes a positive count, and goes with 'x' or 'd'");
    }
    job->path = take_word(&words, "the archive");
    job->names = words;
}

int ar_main(Arena *arena, StringList arguments) {
    Job job = {.arena = arena, .instance = 1};
    StringList operands = {0};
    bool has_letters = false;
    for (bool options_ended = false; arguments.count != 0;) {
        const char *word = take_word(&arguments, "");
        if (options_ended || (word[0] != '-' && has_letters)) {
            PUSH(arena, &operands, word);
        } else if (answer(word, "kiln-ar", ar_help)) {
            return 0;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--thin") == 0) {
            job.letters['T'] = true;
        } else if (strcmp(word, "--output") == 0) {
            job.folder = take_word(&arguments, "the folder for '--output'");
        } else if (str_starts_with(str_from(word), STR("--output="))) {
            job.folder = strchr(word, '=') + 1;
        } else if (str_starts_with(str_from(word), STR("--"))) {
            fail("unrecognized command-line option '%s'", word);
        } else {
            read_letters(&job, word + (word[0] == '-'));
            has_letters = true;
        }
    }
    read_operands(&job, operands);
    return run_job(&job);
}

int ranlib_main(Arena *arena, StringList arguments) {
    StringList paths = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (word[0] != '-')
            PUSH(arena, &paths, word);
        else if (answer(strcmp(word, "-v") == 0 ? "-V" : word, "kiln-ranlib", ranlib_help))
            return 0;
        else if (!word[1] || word[1 + strspn(word + 1, "DUt")])
            fail("unrecognized command-line option '%s'", word);
    }
    if (paths.count == 0)
        fail("no archive given");
    for (uint32_t i = 0; i < paths.count; i++)
        run_job(&(Job){.arena = arena, .operation = 's', .path = paths.items[i]});
    return 0;
}
