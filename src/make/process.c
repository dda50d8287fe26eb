// Finding a program, and starting it with as few system calls as can be.
#include "make/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *program_find(Arena *arena, const char *name, char *const *environment) {
    if (strchr(name, '/'))
        return name;
    const char *folder = "/bin:/usr/bin";
    for (; *environment; environment++) {
        if (strncmp(*environment, "PATH=", 5) == 0)
            folder = *environment + 5;
    }
    int error = ENOENT;
    for (;; folder++) {
        int length = (int)strcspn(folder, ":");
        const char *path =
            arena_format(arena, "%.*s/%s", MAX(length, 1), length ? folder : ".", name);
        struct stat status;
        if (stat(path, &status) == 0) {
            if (!S_ISDIR(status.st_mode) && eaccess(path, X_OK) == 0)
                return path;
            error = EACCES;
        }
        folder += length;
        if (!*folder)
            break;
    }
    errno = error;
    return NULL;
}

// Runs in the child of a vfork. Returns only if the program cannot be run.
static void become(const char *path, StringList words, char *const *environment,
                   const int streams[3], const int kept[2]) {
    for (int i = 0; i < 3; i++) {
        if (streams[i] != i && dup2(streams[i], i) < 0)
            return;
    }
    for (int i = 0; kept && i < 2; i++)
        fcntl(kept[i], F_SETFD, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(path, (char *const *)words.items, environment);
}

// posix_spawn would map a stack and make two system calls for each of 64 signals. Make's one
// handler needs no such care: in the child it does what the signal would have done.
static int spawn(const char *path, StringList words, char *const *environment, const int streams[3],
                 const int kept[2]) {
    volatile int error = 0;
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t process = vfork();
    if (process == 0) {
        become(path, words, environment, streams, kept);
        error = errno;
        _exit(CANNOT_RUN);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (error == 0)
        return process;
    waitpid(process, NULL, 0);
    errno = error;
    return -1;
}

int process_start(Arena *arena, StringList words, char *const *environment, const int streams[3],
                  const int kept[2]) {
    const char *path = program_find(arena, words.items[0], environment);
    if (!path)
        return -1;
    int process = spawn(path, words, environment, streams, kept);
    if (process >= 0 || errno != ENOEXEC)
        return process;
    // A file that is not a program is a script with no #! line.
    StringList script = {0};
    PUSH(arena, &script, DEFAULT_SHELL);
    for (uint32_t i = 0; i < words.count; i++)
        PUSH(arena, &script, i == 0 ? path : words.items[i]);
    PUSH(arena, &script, NULL);
    return spawn(DEFAULT_SHELL, script, environment, streams, kept);
}
