// The quick way through dependency files, which are most of what a large build reads. When an
// `include` names many files, all processors read a batch of them, split them into names and look
// the names up, while the graph stands still. One thread then adds the edges in the order written.
// A file with anything but plain names, colons and comments is left to the ordinary reader.
#include "base/bytes.h"
#include "base/thread.h"
#include "make/job.h"
#include "make/source.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    BATCH_FILES = 1024, // few enough that a batch stays in the cache
    FILES_PER_TASK = 16,
    FILES_PER_WORKER = 64,
    MOST_WORKERS = 16,
    READ_BYTES = 16 << 10,
};

// A name that the graph did not have when the file was read.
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
    Vector(Target *) names;
    Vector(NewName) new_names;
    Vector(PlainRule) rules;
};

typedef struct Worker {
    Arena lasting;
    Arena batch;
    Buffer text;
    DependencyFile file; // the one being scanned, whose storage is used again
    char padding[64];    // keeps two workers off one cache line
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

static void add_name(const Make *make, Worker *worker, Str name) {
    DependencyFile *file = &worker->file;
    uint32_t hash = (uint32_t)hash_bytes(name);
    Target *target = graph_find_hashed(make, name, hash);
    if (!target) {
        name.text = arena_copy(&worker->batch, name.text, name.length);
        PUSH(&worker->lasting, &file->new_names, (NewName){name, hash, file->names.count});
    }
    PUSH(&worker->lasting, &file->names, target);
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
        if (is_blank(*at)) {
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

// Three system calls for a small file: a short read is the end of a regular file, and a file that
// cannot be read at an offset, such as a pipe, is left untouched.
static bool load(const char *path, Buffer *text) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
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

static DependencyFile scan_file(const Make *make, Worker *worker, const char *path) {
    if (!load(path, &worker->text))
        return (DependencyFile){0};
    worker->file.names.count = worker->file.new_names.count = worker->file.rules.count = 0;
    const char *end = str_end(buffer_contents(&worker->text));
    uint32_t line = 1;
    for (const char *at = worker->text.bytes; at < end;)
        if (!(at = scan_line(make, worker, at, &line)))
            return (DependencyFile){0};
    DependencyFile file = worker->file;
    file.is_plain = true;
    KEEP(&worker->batch, &file.names);
    KEEP(&worker->batch, &file.new_names);
    KEEP(&worker->batch, &file.rules);
    return file;
}

static void scan_task(void *argument, size_t task, unsigned worker) {
    const ReadAhead *ahead = argument;
    size_t end = MIN((task + 1) * FILES_PER_TASK, ahead->count);
    for (size_t i = task * FILES_PER_TASK; i < end; i++)
        ahead->files[i] = scan_file(ahead->make, &ahead->make->reader->workers[worker],
                                    ahead->names->items[ahead->first + i].text);
}

static uint64_t disk_changes(const Make *make) {
    return jobs_generation(make) + make->variables->files_written;
}

static void read_batch(ReadAhead *ahead, size_t first, size_t most) {
    Make *make = ahead->make;
    Reader *reader = make->reader;
    if (!reader->workers)
        reader->workers = NEW_ARRAY(make->arena, Worker, MOST_WORKERS);
    for (Worker *worker = reader->workers; worker < reader->workers + MOST_WORKERS; worker++) {
        worker->lasting.heap = worker->batch.heap = make->heap;
        worker->text.arena = &worker->lasting;
        arena_reset(&worker->batch);
    }
    reader->batch_owner = ahead;
    ahead->first = first;
    ahead->count = MIN(ahead->names->count - first, most);
    ahead->changes = disk_changes(make);
    ahead->files = NEW_ARRAY(&reader->workers[0].batch, DependencyFile, ahead->count);
    unsigned workers = (unsigned)MIN(ahead->count / FILES_PER_WORKER + 1, MOST_WORKERS);
    parallel_for((ahead->count + FILES_PER_TASK - 1) / FILES_PER_TASK,
                 workers > 1 ? MIN(workers, processor_count()) : 1, scan_task, ahead);
}

ReadAhead *read_ahead_create(Make *make, const Words *names) {
    ReadAhead ahead = {.make = make, .names = names};
    return arena_copy(make->arena, &ahead, sizeof ahead);
}

// A batch is spoilt if one of its makefiles runs a command or includes others. Batches then start
// small again, so that no more is read in vain than was read to some purpose.
const DependencyFile *read_ahead_get(ReadAhead *ahead, size_t index) {
    if (ahead->make->reader->batch_owner != ahead || ahead->changes != disk_changes(ahead->make))
        read_batch(ahead, index, 1);
    else if (index >= ahead->first + ahead->count)
        read_batch(ahead, index, MIN(4 * ahead->count, BATCH_FILES));
    const DependencyFile *file = &ahead->files[index - ahead->first];
    return file->is_plain ? file : NULL;
}

void dependency_file_record(Make *make, const DependencyFile *file, const char *name) {
    Target **names = file->names.items;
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
}
