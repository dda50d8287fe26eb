// Input files, and paths.
#include "base/file.h"

#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

// Below this size, copying a file is cheaper than mapping it and taking the faults.
enum { SMALLEST_MAPPED = 256 << 10, FILE_ALIGNMENT = 64, STREAM_BLOCK = 64 << 10 };
// The same for a file of which only a part will be touched.
enum { SMALLEST_MAPPED_BINARY = 16 << 10 };

// A pipe or a device may never end.
enum { LARGEST_STREAM = 1 << 30 };

// Reads until `size` bytes have come or the input ends. Returns the count, or -1.
static ssize_t read_fully(int descriptor, char *bytes, size_t size, bool is_stream) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = is_stream ? read(descriptor, bytes + done, size - done)
                                  : pread(descriptor, bytes + done, size - done, (off_t)done);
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

// The bytes gather in a mapping, which grows without being copied.
static bool read_stream(Heap *heap, int descriptor, Str *contents) {
    size_t size = STREAM_BLOCK, length = 0;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    ssize_t count;
    while ((count = read_fully(descriptor, bytes + length, size - length, true)) >= 0 &&
           (length += (size_t)count) == size) {
        errno = EFBIG;
        char *grown =
            size < LARGEST_STREAM ? mremap(bytes, size, 2 * size, MREMAP_MAYMOVE) : MAP_FAILED;
        if (grown == MAP_FAILED)
            break;
        bytes = grown;
        size *= 2;
    }
    heap_adopt(heap, bytes, size);
    if (count < 0 || length == size)
        return false;
    *contents = file_from_text(heap, (Str){bytes, length}).contents;
    return true;
}

static bool read_regular(Heap *heap, int descriptor, size_t size, Str *contents) {
    if (size < SMALLEST_MAPPED || heap->holds_all_files) {
        char *bytes = heap_take(heap, size + FILE_PADDING, FILE_ALIGNMENT);
        ssize_t count = read_fully(descriptor, bytes, size, false);
        *contents = (Str){bytes, (size_t)count};
        return count >= 0;
    }
    // Mapped outside the heap, whose huge pages it would split, over zeros that supply the padding.
    char *bytes = mmap(NULL, size + FILE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    heap_adopt(heap, bytes, size + FILE_PADDING);
    *contents = (Str){bytes, size};
    int eagerness = size < LARGEST_STREAM ? MAP_POPULATE : 0; // a larger one may yet be refused
    return mmap(bytes, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | eagerness, descriptor, 0) !=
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

// Seeking gives the size in a third of the time that fstat takes, which counts with a hundred
// headers. What it gives for a folder or a disk is either too large to be read, or fails to be.
static bool load_descriptor(Heap *heap, int descriptor, File *file, RegularLoader *load_regular) {
    off_t size = descriptor == STDIN_FILENO ? 0 : lseek(descriptor, 0, SEEK_END);
    *file = (File){.size = (size_t)MAX(size, 0)};
    struct stat status;
    if (size <= 0)
        return read_stream(heap, descriptor, &file->contents);
    if (size < SMALLEST_MAPPED_BINARY ||
        (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)))
        return load_regular(heap, descriptor, (size_t)size, &file->contents);
    return lseek(descriptor, 0, SEEK_SET) == 0 && read_stream(heap, descriptor, &file->contents);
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

struct InputNote {
    InputNote *older;
    size_t size;
    char path[];
};

void file_note_input(Heap *heap, const char *path, const File *file) {
    heap = heap->owner ? heap->owner : heap;
    size_t size = strlen(path) + 1;
    InputNote *note = heap_take(heap, sizeof *note + size, FILE_ALIGNMENT);
    note->size = file->size;
    memcpy(note->path, path, size);
    note->older = __atomic_load_n(&heap->inputs, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&heap->inputs, &note->older, note, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

// The sizes rule out nearly all inputs, with no call.
const char *file_find_input(const Heap *heap, const struct stat *status) {
    const InputNote *note = __atomic_load_n(&heap->inputs, __ATOMIC_ACQUIRE);
    for (struct stat input; note; note = note->older) {
        if (note->size == (size_t)status->st_size && stat(note->path, &input) == 0 &&
            input.st_dev == status->st_dev && input.st_ino == status->st_ino)
            return note->path;
    }
    return NULL;
}

void file_pass_on_input(const Heap *from, Heap *to, const char *path) {
    struct stat status;
    if (path && stat(path, &status) == 0 && file_find_input(from, &status))
        file_note_input(to, path, &(File){.size = (size_t)status.st_size});
}

bool file_read_descriptor(Heap *heap, int descriptor, File *file) {
    return load_descriptor(heap, descriptor, file, read_regular);
}

bool file_read(Heap *heap, const char *path, File *file) {
    if (strcmp(path, "-") == 0)
        return file_read_descriptor(heap, STDIN_FILENO, file);
    if (!load_path(heap, path, file, read_regular))
        return false;
    file_note_input(heap, path, file);
    return true;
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

File file_map_or_fail(Heap *heap, const char *path) {
    File file;
    if (!file_map(heap, path, &file))
        fail("cannot read '%s': %s", path, strerror(errno));
    return file;
}

bool file_map_regular(Heap *heap, const char *path, File *file) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && file_map(heap, path, file);
}

void file_release(Str part) {
    size_t page = (size_t)getpagesize();
    size_t skipped = -(uintptr_t)part.text % page;
    if (part.length >= skipped + page)
        madvise((char *)part.text + skipped, (part.length - skipped) / page * page, MADV_DONTNEED);
}

Str path_identity(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (Str){0};
    uint64_t identity[] = {0, status.st_dev, status.st_ino};
    return (Str){arena_copy(arena, identity, sizeof identity), sizeof identity};
}

int64_t path_modified(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtime : 0;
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
    return arena_duplicate(arena, path);
}
