// The quick way through dependency files, which are most of what a large build reads. When an
// `include` names many files, all processors read a batch of them, split them into names and look
// the names up, while the graph stands still. One thread then adds the edges in the order written.
// A file with anything but plain names, colons and comments is left to the ordinary reader.
#include "base/bytes.h"
#include "make/crew.h"
#include "make/graph_state.h"
#include "make/job.h"
#include "make/source.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    BATCH_FILES = 1024, // few enough that a batch stays in the cache
    FILES_PER_TASK = 32,
    TARGETS_PER_FILE = 3, // itself, an object and a source
    FILES_PER_FOLDER = 8, // for which it pays to open it
    FIRST_HEADER = 2,     // among a file's names, after the object and the source
    READ_BYTES = 16 << 10,
};

// A name of a file, and its place among them.
typedef struct {
    Str name;
    uint32_t hash;
    uint32_t index;
} NewName;

// The next so many of a file's names.
typedef struct {
    uint32_t targets;
    uint32_t prerequisites;
    uint32_t line;
} PlainRule;

struct DependencyFile {
    bool is_plain;
    Target **names;
    Vector(NewName) new_names; // those that the graph did not have when the file was read
    Vector(PlainRule) rules;
    uint32_t echo_line; // where an empty rule for each header begins, or 0
    uint32_t echo_step; // the lines that each takes
};

typedef struct Worker {
    Arena lasting;
    Arena batch;
    Buffer text;
    DependencyFile file; // the one being scanned, whose storage is used again
    Str folder;          // that `folder_descriptor` stands for; empty for the current one
    int folder_descriptor;
    char padding[64]; // keeps two workers off one cache line
} Worker;

struct ReadAhead {
    Make *make;
    const Words *names;
    size_t first; // the batch in `files`
    size_t count;
    uint64_t changes; // how often the disk may have changed before the batch was read
    DependencyFile *files;
};

// All that may end a name or need the whole reader: anything but letters, digits and -./_
static ALWAYS_INLINE unsigned unusual_bytes(const char *text) {
    Bytes bytes = bytes_load(text);
    Bytes letters = bytes_between(bytes_or(bytes, bytes_splat(0x20)), 'a', 'z');
    Bytes others = bytes_or(bytes_between(bytes, '-', '9'), bytes_equal(bytes, '_'));
    return bytes_mask(bytes_or(letters, others)) ^ BYTES_ALL;
}

static const char *skip_name(const char *at) {
    for (;;) {
        unsigned mask = unusual_bytes(at);
        at += mask ? mask_first(mask) : BYTES_WIDTH;
        if (mask && *at != '+' && *at != '@' && *at != ',' && (unsigned char)*at < 0x80)
            return at;
        at += mask != 0;
    }
}

// Special targets and suffix rules begin with a dot, and directives have no dot or slash at all.
static bool is_ordinary_target(Str name) {
    return str_find(name, '/') || (name.text[0] != '.' && str_find(name, '.'));
}

// A table as large as the graph's is not in the cache, so all of a file's names are looked up
// together, in steps whose waits for memory overlap.
static void add_name(const Make *make, Worker *worker, Str name) {
    DependencyFile *file = &worker->file;
    uint32_t hash = (uint32_t)hash_bytes(name);
    map_prefetch_entry(&make->graph->by_name, hash);
    PUSH(&worker->lasting, &file->new_names, (NewName){name, hash, file->new_names.count});
}

static void look_up_names(const Make *make, Worker *worker, DependencyFile *file) {
    const Map *by_name = &make->graph->by_name;
    NewName *names = file->new_names.items;
    uint32_t count = file->new_names.count;
    for (uint32_t i = 0; i < count; i++)
        map_prefetch_contents(by_name, names[i].hash);
    file->names = arena_allocate(&worker->batch, count * sizeof(Target *));
    file->new_names.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        NewName entry = names[i];
        if ((file->names[i] = map_get_hashed(by_name, entry.name, entry.hash)))
            continue;
        entry.name.text = arena_copy(&worker->batch, entry.name.text, entry.name.length);
        names[file->new_names.count++] = entry;
    }
}

// Scans the line at `at`. Returns the start of the next one, or NULL if this one is not plain.
static const char *scan_line(const Make *make, Worker *worker, const char *at, uint32_t *line) {
    PlainRule rule = {.line = (*line)++};
    bool has_colon = false;
    if (*at == '#')
        at += strcspn(at, "\\\n");
    else if (*at == '\t')
        return NULL;
    while (*at != '\n') {
        if (memcmp(at, " \\\n ", 4) == 0 && rule.targets > 0) {
            at += 4;
            ++*line;
        } else if (is_blank(*at)) {
            at++;
        } else if (at[0] == '\\' && at[1] == '\n' && rule.targets > 0) {
            at += 2;
            ++*line;
        } else if (*at == ':' && !has_colon && rule.targets > 0) {
            at++;
            has_colon = true;
        } else {
            Str name = str_between(at, skip_name(at));
            at = str_end(name);
            name = name.text[0] == '.' ? without_dot_slash(name) : name;
            if (name.length == 0 || (!has_colon && !is_ordinary_target(name)))
                return NULL;
            add_name(make, worker, name);
            ++*(has_colon ? &rule.prerequisites : &rule.targets);
        }
    }
    if (has_colon)
        PUSH(&worker->lasting, &worker->file.rules, rule);
    return has_colon || rule.targets == 0 ? at + 1 : NULL;
}

// Under -MP a compiler ends with an empty rule for each header, in the same order and perhaps with
// a blank line before it. Those names need no second scan and no second search.
static bool scan_echo(DependencyFile *file, Str rest, uint32_t line) {
    if (file->rules.count != 1 || file->rules.items->targets != 1)
        return false;
    bool is_spaced = rest.text[0] == '\n';
    for (uint32_t i = FIRST_HEADER; i < file->new_names.count; i++) {
        Str name = file->new_names.items[i].name;
        if (rest.length < is_spaced + name.length + 2 || (is_spaced && rest.text[0] != '\n'))
            return false;
        rest = str_after(rest, is_spaced);
        if (!str_starts_with(rest, name) || memcmp(rest.text + name.length, ":\n", 2) != 0 ||
            !is_ordinary_target(name))
            return false;
        rest = str_after(rest, name.length + 2);
    }
    if (rest.length > 1)
        return false;
    file->echo_line = line + is_spaced;
    file->echo_step = 1 + is_spaced;
    return true;
}

static void leave_folder(Worker *worker) {
    if (worker->folder.length != 0)
        close(worker->folder_descriptor);
    worker->folder.length = 0;
}

// Opens the first of `count` paths. Their folder is opened first, if that spares the kernel a walk
// down to it for the next few too.
static int open_first(Worker *worker, const Str *paths, size_t count) {
    Str folder = folder_part(*paths);
    if (!str_equal(folder, worker->folder)) {
        leave_folder(worker);
        if (folder.length != 0 && count >= FILES_PER_FOLDER &&
            str_starts_with(paths[FILES_PER_FOLDER - 1], folder)) {
            worker->folder_descriptor =
                open(arena_string(&worker->batch, folder), O_PATH | O_DIRECTORY | O_CLOEXEC);
            if (worker->folder_descriptor >= 0)
                worker->folder = folder;
        }
    }
    return openat(worker->folder.length != 0 ? worker->folder_descriptor : AT_FDCWD,
                  paths->text + worker->folder.length, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

// Three system calls for a small file: a short read is the end of a regular file, and a file that
// cannot be read at an offset, such as a pipe, is left untouched.
static bool load(int descriptor, Buffer *text) {
    if (descriptor < 0)
        return false;
    text->length = 0;
    ssize_t count;
    do {
        char *space = buffer_reserve(text, READ_BYTES + 2 * BYTES_WIDTH);
        count = pread(descriptor, space, READ_BYTES, (off_t)text->length);
        text->length += (size_t)MAX(count, 0);
    } while (count == READ_BYTES);
    close(descriptor);
    buffer_byte(text, '\n');
    memset(text->bytes + text->length, 0, BYTES_WIDTH);
    return count >= 0;
}

static DependencyFile scan_file(const Make *make, Worker *worker, int descriptor) {
    if (!load(descriptor, &worker->text))
        return (DependencyFile){0};
    worker->file.new_names.count = worker->file.rules.count = worker->file.echo_line = 0;
    const char *end = str_end(buffer_contents(&worker->text));
    uint32_t line = 1;
    for (const char *at = worker->text.bytes; at < end;) {
        uint32_t rules = worker->file.rules.count;
        if (!(at = scan_line(make, worker, at, &line)))
            return (DependencyFile){0};
        if (rules == 0 && scan_echo(&worker->file, str_between(at, end), line))
            break;
    }
    DependencyFile file = worker->file;
    file.is_plain = true;
    look_up_names(make, worker, &file);
    KEEP(&worker->batch, &file.new_names);
    KEEP(&worker->batch, &file.rules);
    return file;
}

static void scan_task(void *argument, size_t task, unsigned number) {
    const ReadAhead *ahead = argument;
    Worker *worker = &ahead->make->reader->workers[number];
    const Str *paths = ahead->names->items + ahead->first;
    size_t end = MIN((task + 1) * FILES_PER_TASK, ahead->count);
    for (size_t i = task * FILES_PER_TASK; i < end; i++)
        ahead->files[i] = scan_file(ahead->make, worker, open_first(worker, paths + i, end - i));
    leave_folder(worker);
}

static void read_batch(ReadAhead *ahead, size_t first, size_t most) {
    Make *make = ahead->make;
    Reader *reader = make->reader;
    if (!reader->workers)
        reader->workers = NEW_ARRAY(make->arena, Worker, CREW_SIZE);
    for (Worker *worker = reader->workers; worker < reader->workers + CREW_SIZE; worker++) {
        worker->lasting.heap = worker->batch.heap = make->heap;
        worker->text.arena = &worker->lasting;
        arena_reset(&worker->batch);
    }
    reader->batch_owner = ahead;
    ahead->first = first;
    ahead->count = MIN(ahead->names->count - first, most);
    ahead->changes = jobs_generation(make);
    ahead->files = NEW_ARRAY(&reader->workers[0].batch, DependencyFile, ahead->count);
    crew_for(make, (ahead->count + FILES_PER_TASK - 1) / FILES_PER_TASK, scan_task, ahead);
}

ReadAhead *read_ahead_create(Make *make, const Words *names) {
    graph_reserve(make, (size_t)names->count * TARGETS_PER_FILE);
    ReadAhead ahead = {.make = make, .names = names};
    return arena_copy(make->arena, &ahead, sizeof ahead);
}

// A batch is spoilt if one of its makefiles runs a command or includes others. Batches then start
// small again, so that no more is read in vain than was read to some purpose.
const DependencyFile *read_ahead_get(ReadAhead *ahead, size_t index) {
    if (ahead->make->reader->batch_owner != ahead || ahead->changes != jobs_generation(ahead->make))
        read_batch(ahead, index, 1);
    else if (index >= ahead->first + ahead->count)
        read_batch(ahead, index, MIN(4 * ahead->count, BATCH_FILES));
    const DependencyFile *file = &ahead->files[index - ahead->first];
    if (index + 1 < ahead->first + ahead->count)
        for (uint32_t i = 0; i < file[1].new_names.count; i++)
            map_prefetch_entry(&ahead->make->graph->by_name, file[1].new_names.items[i].hash);
    return file->is_plain ? file : NULL;
}

void dependency_file_record(Make *make, const DependencyFile *file, const char *name) {
    Target **names = file->names;
    for (uint32_t i = 0; i < file->new_names.count; i++) {
        const NewName *entry = &file->new_names.items[i];
        names[entry->index] = graph_target_hashed(make, entry->name, entry->hash);
    }
    for (uint32_t i = 0; i < file->rules.count; i++) {
        PlainRule rule = file->rules.items[i];
        for (uint32_t j = 0; j < rule.targets; j++)
            graph_add_dependencies(make, names[j], names + rule.targets, rule.prerequisites,
                                   (Location){name, rule.line});
        names += rule.targets + rule.prerequisites;
    }
    Location where = {name, file->echo_line};
    for (uint32_t i = FIRST_HEADER; where.line != 0 && file->names + i < names; i++) {
        graph_add_dependencies(make, file->names[i], NULL, 0, where);
        where.line += file->echo_step;
    }
}
