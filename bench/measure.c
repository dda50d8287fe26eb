// Times commands in turn, so that a change in the machine's load falls on all alike. Prints one
// line for each run: the command's number, nanoseconds on the clock and of processor time, and peak
// KiB. It is a small C program because a child's peak memory starts at that of its parent.
//
//   measure ROUNDS COMMAND... [';' COMMAND...]...
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long nanoseconds(struct timeval time) {
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

static bool run(int number, char **command, const posix_spawn_file_actions_t *actions) {
    pid_t child;
    int status;
    struct rusage usage;
    long long start = now();
    if (posix_spawn(&child, command[0], actions, NULL, command, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "measure: %s failed\n", command[0]);
        return false;
    }
    long long elapsed = now() - start;
    printf("%d %lld %lld %ld\n", number, elapsed,
           nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), usage.ru_maxrss);
    return true;
}

int main(int count, char **words) {
    if (count < 3)
        return 2;
    for (int i = 2; i < count; i++) {
        if (strcmp(words[i], ";") == 0)
            words[i] = NULL;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    for (long round = strtol(words[1], NULL, 10); round > 0; round--) {
        for (int i = 2, number = 0; i < count; i++) {
            if (words[i] && (i == 2 || !words[i - 1]) && !run(number++, words + i, &actions))
                return 1;
        }
    }
    return 0;
}
