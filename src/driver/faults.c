// SIGXFSZ and SIGBUS, which would otherwise end a tool without a word.
#include "driver/faults.h"

#include "base/core.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// Returns the path of the file that is mapped at `address`, which is left in `line`, or NULL.
static const char *mapped_file(uintptr_t address, char *line, int size) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return NULL;
    const char *path = NULL;
    while (!path && fgets(line, size, maps)) {
        char *rest;
        line[strcspn(line, "\n")] = '\0';
        if (strtoumax(line, &rest, 16) <= address && address < strtoumax(rest + 1, NULL, 16))
            path = strchr(line, '/');
    }
    fclose(maps);
    return path;
}

// The fault comes from reading an input, and so never from within malloc. Nothing needs cleaning
// up, since unfinished outputs have no name.
static void handle(int number, siginfo_t *details, void *context) {
    (void)context;
    if (number == SIGXFSZ)
        return;
    if (details->si_code != BUS_ADRERR) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    char line[2 * PATH_MAX];
    const char *path = mapped_file((uintptr_t)details->si_addr, line, sizeof line);
    dprintf(STDERR_FILENO, "kiln: error: %s shrank while it was being read\n",
            path ? path : "an input file");
    _exit(1);
}

void catch_file_faults(void) {
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO};
    sigaction(SIGXFSZ, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}
