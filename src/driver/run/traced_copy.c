// The copy of a program that a debugger reads, and the process that waits to remove it.
#include "driver/run/traced_copy.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_traced(void) {
    char status[512] = ""; // the line is among the first
    int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = read(descriptor, status, sizeof status - 1) > 0;
    close(descriptor);
    return is_read && strstr(status, "\nTracerPid:") && !strstr(status, "\nTracerPid:\t0\n");
}

// The remover is no child of the program, holds none of its descriptors and gets none of its
// terminal's signals.
static bool start_remover(const char *path) {
    int process = (int)syscall(SYS_pidfd_open, getpid(), 0);
    pid_t child = process < 0 ? -1 : fork();
    if (child > 0)
        waitpid(child, NULL, 0);
    if (child != 0)
        return child > 0;
    setsid();
    if (fork() == 0) {
        dup2(process, STDIN_FILENO);
        syscall(SYS_close_range, STDIN_FILENO + 1, ~0u, 0);
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        unlink(path);
    }
    _exit(0);
}

const char *copy_for_tracer(Arena *arena, int program) {
    File image;
    if (!is_traced() || lseek(program, 0, SEEK_SET) != 0 ||
        !file_read_descriptor(arena->heap, program, &image))
        return NULL;
    const char *folder = getenv("TMPDIR");
    char *path = arena_format(arena, "%s/kiln-run-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        fail("cannot make '%s' for the debugger: %s", path, strerror(errno));
    close(descriptor);
    if (!start_remover(path)) {
        unlink(path);
        return NULL;
    }
    file_write(arena, path, OUTPUT_EXECUTABLE & S_IRWXU, image.contents);
    return path;
}
