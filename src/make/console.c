// Standard output and standard error, which make shares with its commands and with other makes.
#include "make/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The mark stands at the right margin and the cursor stays where it was, so that commands can keep
// the terminal to themselves.
void console_show_progress(Make *make, uint32_t done, uint32_t total) {
    char mark[32];
    int width = snprintf(mark, sizeof mark, "[%u/%u]", done, total);
    dprintf(STDERR_FILENO, "\0337\033[999C\033[%dD%s\0338", width, mark);
    make->console->shows_progress = true;
}

void console_hide_progress(Make *make) {
    if (make->console->shows_progress)
        fputs("\033[K", stderr);
    make->console->shows_progress = false;
}

static void announce(Make *make, const char *verb) {
    printf("%s%s", make->options.print_database ? "# " : "", make->program);
    if (make->level != 0)
        printf("[%u]", make->level);
    printf(": %s directory '%s'\n", verb, make->folder);
    fflush(stdout);
}

static bool announces_each_piece(const Make *make) {
    return make->options.output_sync == SYNC_LINE || make->options.output_sync == SYNC_TARGET;
}

static void enter(Make *make) {
    console_hide_progress(make);
    if (make->console->has_entered || !make->options.print_directory || announces_each_piece(make))
        return;
    make->console->has_entered = true;
    announce(make, "Entering");
}

void console_leave(Make *make) {
    console_hide_progress(make);
    if (make->console->has_entered)
        announce(make, "Leaving");
    make->console->has_entered = false;
}

static int open_holder(Make *make) {
    int file = memfd_create("output", MFD_CLOEXEC);
    if (file < 0) {
        make->console->capture = NULL;
        make_fatal(make, NOWHERE, "cannot hold output back: %s", strerror(errno));
    }
    fcntl(file, F_SETFL, O_APPEND);
    return file;
}

static const int *capture_files(Make *make) {
    int *files = make->console->capture->files;
    if (files[0] != 0)
        return files;
    struct stat output;
    struct stat error;
    bool is_shared = fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
                     output.st_dev == error.st_dev && output.st_ino == error.st_ino;
    files[0] = files[1] = open_holder(make);
    if (!is_shared)
        files[1] = open_holder(make);
    return files;
}

void console_streams(Make *make, int *output, int *error) {
    enter(make);
    fflush(stdout);
    *output = make->console->capture ? capture_files(make)[0] : STDOUT_FILENO;
    *error = make->console->capture ? capture_files(make)[1] : STDERR_FILENO;
}

void console_write(Make *make, int descriptor, Str text) {
    enter(make);
    if (text.length == 0)
        return;
    if (make->console->capture &&
        write(capture_files(make)[descriptor - 1], text.text, text.length) >= 0)
        return;
    if (descriptor == STDERR_FILENO)
        fflush(stdout);
    fwrite(text.text, 1, text.length, descriptor == STDERR_FILENO ? stderr : stdout);
    if (!make->options.print_database && !make->options.dry_run)
        fflush(stdout);
}

static void copy_out(int file, FILE *stream) {
    char bytes[1 << 14];
    off_t offset = 0;
    for (ssize_t size; (size = pread(file, bytes, sizeof bytes, offset)) > 0; offset += size)
        fwrite(bytes, 1, (size_t)size, stream);
    fflush(stream);
}

static void lock_output(short type) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
    fcntl(STDOUT_FILENO, F_SETLKW, &lock);
}

void console_release(Make *make, Capture *capture) {
    const int *files = capture->files;
    if (files[0] == 0)
        return;
    if (lseek(files[0], 0, SEEK_END) > 0 || lseek(files[1], 0, SEEK_END) > 0) {
        bool announces = make->options.print_directory && announces_each_piece(make);
        console_hide_progress(make);
        lock_output(F_WRLCK);
        if (announces)
            announce(make, "Entering");
        copy_out(files[0], stdout);
        if (files[1] != files[0])
            copy_out(files[1], stderr);
        if (announces)
            announce(make, "Leaving");
        lock_output(F_UNLCK);
    }
    close(files[0]);
    if (files[1] != files[0])
        close(files[1]);
    *capture = (Capture){0};
}
