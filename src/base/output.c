// Output files. Each is drafted in its own folder as a file with no name, which the kernel removes
// however the process ends, and takes its place in one step when it is whole.
#include "base/output.h"

#include "base/fail.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // as in the kernel

static _Noreturn void fail_to_write(const Output *output) {
    fail("cannot write '%s': %s", output->path, strerror(errno));
}

static void close_quietly(int descriptor) {
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
}

// If a standard stream is closed, a file that took its number would get the messages.
static int past_standard_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close_quietly(descriptor);
    return moved;
}

static int open_file(const char *path, int flags, OutputMode mode) {
    return past_standard_streams(open(path, flags | O_CLOEXEC, mode & ACCESSPERMS));
}

// ---- Where an output goes

// Names such as /dev/stdout lead to an open file, which a rename would not reach.
static bool names_a_stream(const char *path) {
    Str name = str_from(path);
    return str_equal(name, STR("-")) || str_starts_with(name, STR("/dev/std")) ||
           str_starts_with(name, STR("/dev/fd/")) || str_starts_with(name, STR("/proc/"));
}

static const char *beside(Arena *arena, const char *path, const char *name) {
    return arena_format(arena, "%.*s%s", (int)(path_base_name(path) - path), path, name);
}

// Returns the end of a chain of symbolic links, which need not exist, or NULL for all but a regular
// file.
static const char *follow_links(Output *output) {
    const char *path = output->path;
    for (unsigned links = 0; links < MOST_LINKS && !names_a_stream(path); links++) {
        if (lstat(path, &output->old) != 0) {
            output->old = (struct stat){0};
            return path;
        }
        if (!S_ISLNK(output->old.st_mode))
            return S_ISREG(output->old.st_mode) ? path : NULL;
        char target[PATH_MAX + 1] = "";
        if (readlink(path, target, PATH_MAX) < 0)
            fail_to_write(output);
        path = beside(output->arena, target[0] == '/' ? "" : path, target);
    }
    return NULL;
}

bool output_is_file(Arena *arena, const char *path) {
    return follow_links(&(Output){.arena = arena, .path = path}) != NULL;
}

static void refuse_input(const Heap *heap, const struct stat *status) {
    const char *input = file_find_input(heap, status);
    if (input)
        fail("input file '%s' is the same as output file", input);
}

void output_spare_inputs(const Heap *heap, const char *path) {
    struct stat status;
    if (!names_a_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        refuse_input(heap, &status);
}

// GNU's assembler and linker start afresh, in place of any link, unless the old file is empty.
static void find_place(Output *output) {
    output->place = follow_links(output);
    if (!output->place || !output->old.st_mode)
        return;
    bool is_edit = output->mode & OUTPUT_MAY_BE_INPUT;
    if (!is_edit)
        refuse_input(output->arena->heap, &output->old);
    if (output->mode & OUTPUT_UPDATES) {
        if (!is_edit && !(output->old.st_mode & S_IWUSR) && access(output->place, W_OK) != 0)
            fail_to_write(output);
    } else if (output->old.st_size != 0) {
        output->place = output->path;
    }
}

// ---- The draft

static void abandon(void *resource) {
    Output *output = resource;
    close_quietly(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    output->descriptor = -1;
    output->temporary = NULL;
}

// Before Linux 6.10, only root may link a descriptor without going through /proc.
static bool link_draft(Output *output, const char *name) {
    if (linkat(output->descriptor, "", AT_FDCWD, name, AT_EMPTY_PATH) == 0)
        return true;
    char draft[32];
    snprintf(draft, sizeof draft, "/proc/self/fd/%d", output->descriptor);
    return errno != EEXIST && linkat(AT_FDCWD, draft, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool create_draft(Output *output, const char *name) {
    output->descriptor = open_file(name, O_RDWR | O_CREAT | O_EXCL, output->mode);
    return output->descriptor >= 0;
}

static bool take_temporary_name(Output *output, bool (*take)(Output *, const char *name)) {
    for (unsigned serial = 0;; serial++) {
        const char *name =
            beside(output->arena, output->place, arena_format(output->arena, ".kiln-%u", serial));
        if (take(output, name))
            output->temporary = name;
        if (output->temporary || errno != EEXIST)
            return output->temporary != NULL;
    }
}

// Some file systems, such as NFS, have no files without a name.
static void start_draft(Output *output) {
    output->descriptor =
        open_file(beside(output->arena, output->place, "."), O_RDWR | O_TMPFILE, output->mode);
    if (output->descriptor < 0)
        take_temporary_name(output, create_draft);
}

Output *output_open(Arena *arena, const char *path, OutputMode mode) {
    Output *output = NEW(arena, Output);
    *output = (Output){.arena = arena, .path = path, .descriptor = -1, .mode = mode};
    heap_defer(arena->heap, abandon, output);
    find_place(output);
    if (output->place)
        start_draft(output);
    else if (strcmp(path, "-") == 0)
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else
        output->descriptor = open_file(path, O_WRONLY | O_TRUNC, 0);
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

// The bytes may lie in a mapped input, whose lost pages are a bad address to the kernel.
static _Noreturn void fail_to_fill(const Output *output) {
    if (errno == EFAULT)
        fail("cannot write '%s': an input file shrank while it was being read", output->path);
    fail_to_write(output);
}

void output_write(Output *output, Str bytes) {
    if (!write_fully(output->descriptor, bytes))
        fail_to_fill(output);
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
            fail_to_fill(output);
        done += (size_t)MAX(count, 0);
    }
}

// ---- Putting it in its place. Each of these returns false, with errno set, if it cannot.

static bool close_draft(Output *output) {
    int descriptor = output->descriptor;
    output->descriptor = -1;
    return close(descriptor) == 0;
}

// Room is found first, so that a full disk leaves the old contents.
static bool copy_contents(int from, int to) {
    off_t size = lseek(from, 0, SEEK_END);
    if (size != 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
        return false;
    for (off_t done = 0; done < size;) {
        if (sendfile(to, from, &done, (size_t)(size - done)) <= 0)
            return false;
    }
    return ftruncate(to, size) == 0;
}

// The old file has other names, or is an empty one from mktemp, which its maker may hold open.
static bool must_keep_inode(const Output *output) {
    return output->old.st_mode && (output->old.st_size == 0 ||
                                   (output->mode & OUTPUT_UPDATES && output->old.st_nlink > 1));
}

// A program gains the right to be run. Writing clears the set-id bits, which are put back.
static bool overwrite_old(Output *output, int old) {
    struct stat draft;
    if (fstat(output->descriptor, &draft) != 0 || !copy_contents(output->descriptor, old)) {
        close_quietly(old);
        return false;
    }
    mode_t gained = output->old.st_size == 0 ? draft.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH) : 0;
    fchmod(old, (output->old.st_mode & ALLPERMS) | gained);
    return close(old) == 0;
}

// A file that cannot keep its owner loses its set-id bits, which would now grant another's rights.
static bool inherit_owner_and_mode(const Output *output) {
    const struct stat *old = &output->old;
    struct stat draft;
    if (!old->st_mode || !(output->mode & OUTPUT_UPDATES))
        return true;
    if (fstat(output->descriptor, &draft) != 0)
        return false;
    bool is_same_owner = (draft.st_uid == old->st_uid && draft.st_gid == old->st_gid) ||
                         fchown(output->descriptor, old->st_uid, old->st_gid) == 0;
    mode_t mode = old->st_mode & (is_same_owner ? ALLPERMS : ACCESSPERMS);
    return ((draft.st_mode & ALLPERMS) == mode || fchmod(output->descriptor, mode) == 0) &&
           is_same_owner;
}

// Where the draft cannot be linked, as in a chroot with no /proc, a copy of it gets the name.
static bool name_draft(Output *output) {
    if (output->temporary || take_temporary_name(output, link_draft))
        return true;
    int draft = output->descriptor;
    bool is_copied =
        take_temporary_name(output, create_draft) && copy_contents(draft, output->descriptor);
    close_quietly(draft);
    if (is_copied)
        inherit_owner_and_mode(output);
    return is_copied;
}

// Renaming over a file makes ext4 start writing the new one to disk there and then, which takes
// as long as all the rest of a small link. Exchanging the two is as atomic, and does not; the old
// file is left with the temporary name.
static bool replace_old(Output *output) {
    if (!name_draft(output) || !close_draft(output))
        return false;
    unsigned manner = output->mode & OUTPUT_YIELDS ? RENAME_NOREPLACE : RENAME_EXCHANGE;
    bool is_moved = renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->place, manner) == 0;
    if (is_moved && manner == RENAME_EXCHANGE)
        return true;
    if (!is_moved && (errno == EEXIST || rename(output->temporary, output->place) != 0))
        return false;
    output->temporary = NULL;
    return true;
}

// A file that cannot be opened, such as a running program, can still be replaced. One that is
// mounted by itself, as into a container, can only be overwritten.
static bool take_place(Output *output) {
    int old = must_keep_inode(output) ? open_file(output->place, O_WRONLY, 0) : -1;
    if (old < 0 && !inherit_owner_and_mode(output))
        old = open_file(output->place, O_WRONLY, 0);
    if (old < 0) {
        bool is_replaced = replace_old(output);
        if (is_replaced || errno != EBUSY)
            return is_replaced;
        output->descriptor = open_file(output->temporary, O_RDONLY, 0);
        old = open_file(output->place, O_WRONLY, 0);
    }
    return old >= 0 && overwrite_old(output, old);
}

bool output_commit(Output *output) {
    if (output->old.st_mode && output->mode & OUTPUT_YIELDS)
        return false;
    if (!output->place ||
        (!output->old.st_mode && !output->temporary && link_draft(output, output->place))) {
        if (!close_draft(output))
            fail_to_write(output);
        return true;
    }
    // This takes several steps, between which only SIGKILL can stop it.
    sigset_t interrupts = interrupting_signals(), before;
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    int cause = take_place(output) ? 0 : errno;
    abandon(output);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    if (cause != 0 && !(cause == EEXIST && output->mode & OUTPUT_YIELDS))
        fail_to_write(output);
    return cause == 0;
}

// The lock is not flock's, which a build may hold already, as in `flock lib.a ar r lib.a x.o`.
// Whoever had it before may have put another file in the place of the one that was locked.
int output_lock(const char *path) {
    for (;;) {
        int descriptor = open_file(path, O_RDWR, 0);
        struct stat locked, current;
        if (descriptor < 0 ||
            fcntl(descriptor, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}) != 0 ||
            (fstat(descriptor, &locked) == 0 && stat(path, &current) == 0 &&
             locked.st_ino == current.st_ino))
            return descriptor;
        close(descriptor);
    }
}

void file_write(Arena *arena, const char *path, OutputMode mode, Str bytes) {
    Output *output = output_open(arena, path, mode);
    output_write(output, bytes);
    output_commit(output);
}

int file_write_to_memory(const char *name, Str bytes) {
    char label[250]; // the kernel takes no more
    snprintf(label, sizeof label, "%s", name);
    int descriptor = past_standard_streams(memfd_create(label, MFD_CLOEXEC));
    if (descriptor >= 0 && write_fully(descriptor, bytes))
        return descriptor;
    close_quietly(descriptor);
    fail("cannot make a memory file: %s", strerror(errno));
}
