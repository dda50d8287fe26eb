// Files in and out.
#include "base/file.h"

#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Below this size, copying a file is cheaper than mapping it and taking the faults.
enum { SMALLEST_MAPPED = 256 << 10, FILE_ALIGNMENT = 64, STREAM_BLOCK = 64 << 10 };
// The same for a file of which only a part will be touched.
enum { SMALLEST_MAPPED_BINARY = 16 << 10 };

// Reads until `size` bytes have come or the input ends. Returns the count, or -1.
static ssize_t read_fully(int descriptor, char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, bytes + done, size - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += (size_t)MAX(count, 0);
    }
    return (ssize_t)done;
}

File file_from_text(Heap *heap, Str text) {
    char *bytes = heap_take(heap, text.length + FILE_PADDING, FILE_ALIGNMENT);
    return (File){.contents = {memcpy(bytes, text.text, text.length), text.length}};
}

Str file_padded(Buffer *text) {
    memset(buffer_reserve(text, FILE_PADDING), 0, FILE_PADDING);
    return buffer_contents(text);
}

static bool read_stream(Heap *heap, int descriptor, Str *contents) {
    Arena arena = {.heap = heap};
    Buffer buffer = {.arena = &arena};
    for (ssize_t count = STREAM_BLOCK; count == STREAM_BLOCK; buffer.length += (size_t)count) {
        count = read_fully(descriptor, buffer_reserve(&buffer, STREAM_BLOCK), STREAM_BLOCK);
        if (count < 0)
            return false;
    }
    *contents = file_from_text(heap, buffer_contents(&buffer)).contents;
    return true;
}

static bool read_regular(Heap *heap, int descriptor, size_t size, Str *contents) {
    if (size < SMALLEST_MAPPED || heap->holds_all_files) {
        char *bytes = heap_take(heap, size + FILE_PADDING, FILE_ALIGNMENT);
        ssize_t count = read_fully(descriptor, bytes, size);
        *contents = (Str){bytes, (size_t)count};
        return count >= 0;
    }
    // Mapped outside the heap, whose huge pages it would split, over zeros that supply the padding.
    char *bytes = mmap(NULL, size + FILE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    heap_adopt(heap, bytes, size + FILE_PADDING);
    *contents = (Str){bytes, size};
    return mmap(bytes, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, descriptor, 0) !=
           MAP_FAILED;
}

static bool map_regular(Heap *heap, int descriptor, size_t size, Str *contents) {
    if (size < SMALLEST_MAPPED_BINARY)
        return read_regular(heap, descriptor, size, contents);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    heap_adopt(heap, bytes, size);
    *contents = (Str){bytes, size};
    return true;
}

typedef bool RegularLoader(Heap *heap, int descriptor, size_t size, Str *contents);

static bool load_descriptor(Heap *heap, int descriptor, File *file, RegularLoader *load_regular) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    *file = (File){.device = status.st_dev, .inode = status.st_ino, .modified = status.st_mtime};
    if (S_ISREG(status.st_mode) && status.st_size > 0 && descriptor != STDIN_FILENO)
        return load_regular(heap, descriptor, (size_t)status.st_size, &file->contents);
    return read_stream(heap, descriptor, &file->contents);
}

static bool load_path(Heap *heap, const char *path, File *file, RegularLoader *load_regular) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool succeeded = load_descriptor(heap, descriptor, file, load_regular);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return succeeded;
}

bool file_read_descriptor(Heap *heap, int descriptor, File *file) {
    return load_descriptor(heap, descriptor, file, read_regular);
}

bool file_read(Heap *heap, const char *path, File *file) {
    if (strcmp(path, "-") == 0)
        return file_read_descriptor(heap, STDIN_FILENO, file);
    return load_path(heap, path, file, read_regular);
}

File file_read_or_fail(Heap *heap, const char *path) {
    File file;
    if (!file_read(heap, path, &file))
        fail("cannot read '%s': %s", path, strerror(errno));
    return file;
}

bool file_map(Heap *heap, const char *path, File *file) {
    if (!load_path(heap, path, file, map_regular))
        return false;
    file->is_mapped = (uintptr_t)file->contents.text - (uintptr_t)heap->base >=
                      __atomic_load_n(&heap->size, __ATOMIC_RELAXED);
    return true;
}

void file_release(Str part) {
    size_t page = (size_t)getpagesize();
    size_t skipped = -(uintptr_t)part.text % page;
    if (part.length >= skipped + page)
        madvise((char *)part.text + skipped, (part.length - skipped) / page * page, MADV_DONTNEED);
}

const char *path_map_prefix(Arena *arena, const StringList *maps, const char *path) {
    for (uint32_t i = maps->count; i-- > 0;) {
        const char *equals = strrchr(maps->items[i], '=');
        size_t length = equals ? (size_t)(equals - maps->items[i]) : 0;
        if (equals && strncmp(path, maps->items[i], length) == 0)
            return arena_format(arena, "%s%s", equals + 1, path + length);
    }
    return path;
}

const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path) {
    return arena_string(arena, (Str){path, (size_t)(path_base_name(path) - path)});
}

static _Noreturn void fail_to_write(const Output *output) {
    fail("cannot write '%s': %s", output->path, strerror(errno));
}

static void abandon_output(void *resource) {
    Output *output = resource;
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
}

// Names such as /dev/stdout lead to an open file, which a rename would not reach.
bool output_is_file(const char *path) {
    struct stat status;
    Str name = str_from(path);
    if (str_equal(name, STR("-")) || str_starts_with(name, STR("/dev/std")) ||
        str_starts_with(name, STR("/dev/fd/")) || str_starts_with(name, STR("/proc/")))
        return false;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

const char *path_through_link(Arena *arena, const char *path) {
    char target[PATH_MAX];
    struct stat status;
    bool is_link = output_is_file(path) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
                   realpath(path, target);
    return is_link ? arena_string(arena, str_from(target)) : path;
}

static void create_temporary(Arena *arena, Output *output, OutputMode mode) {
    int folder_length = (int)(path_base_name(output->path) - output->path);
    unsigned serial = 0;
    char *name;
    do {
        name =
            arena_format(arena, "%.*s.kiln-%d-%u", folder_length, output->path, gettid(), serial++);
        output->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (output->descriptor < 0 && errno == EEXIST);
    if (output->descriptor >= 0)
        output->temporary = name;
}

Output *output_open(Arena *arena, const char *path, OutputMode mode) {
    Output *output = NEW(arena, Output);
    *output = (Output){.path = path, .descriptor = -1};
    heap_defer(arena->heap, abandon_output, output);
    if (strcmp(path, "-") == 0)
        output->descriptor = dup(STDOUT_FILENO);
    else if (output_is_file(path))
        create_temporary(arena, output, mode);
    else
        output->descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (output->descriptor < 0)
        fail_to_write(output);
    return output;
}

static bool write_fully(int descriptor, Str bytes) {
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = write(descriptor, bytes.text + done, bytes.length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

void output_write(Output *output, Str bytes) {
    if (!write_fully(output->descriptor, bytes))
        fail_to_write(output);
}

// This is only advice: if there is no room, the writes will say so.
void output_reserve(Output *output, uint64_t size) {
    fallocate(output->descriptor, 0, 0, (off_t)size);
}

void output_write_at(const Output *output, uint64_t offset, Str bytes) {
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = pwrite(output->descriptor, bytes.text + done, bytes.length - done,
                               (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            fail_to_write(output);
        done += (size_t)MAX(count, 0);
    }
}

// Renaming over a file makes ext4 start writing the new one to disk there and then, which takes
// as long as all the rest of a small link. Exchanging the two is as atomic, and does not.
static bool move_into_place(const Output *output) {
    if (renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->path, RENAME_EXCHANGE) == 0)
        return unlink(output->temporary) == 0;
    return rename(output->temporary, output->path) == 0;
}

void output_commit(Output *output) {
    int descriptor = output->descriptor;
    output->descriptor = -1;
    if (close(descriptor) != 0 || (output->temporary && !move_into_place(output)))
        fail_to_write(output);
    output->temporary = NULL;
}

void file_write(Arena *arena, const char *path, OutputMode mode, Str bytes) {
    Output *output = output_open(arena, path, mode);
    output_write(output, bytes);
    output_commit(output);
}

int file_write_to_memory(const char *name, Str bytes) {
    char label[250]; // the kernel takes no more
    snprintf(label, sizeof label, "%s", name);
    int descriptor = memfd_create(label, MFD_CLOEXEC);
    if (descriptor >= 0 && write_fully(descriptor, bytes))
        return descriptor;
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    fail("cannot make a memory file: %s", strerror(cause));
}

const char *path_current_folder(Heap *heap) {
    char *directory = get_current_dir_name();
    if (!directory)
        fail("cannot name the current folder: %s", strerror(errno));
    heap_defer(heap, free, directory);
    return directory;
}

const char *path_of_program(Arena *arena) {
    char path[PATH_MAX];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives this address as a number
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    // A bare chroot has no /proc.
    if (!realpath("/proc/self/exe", path) && !realpath(started_as, path))
        fail("cannot find this program's path: %s", strerror(errno));
    return arena_string(arena, str_from(path));
}
