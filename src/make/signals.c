// Signals, read from a signalfd.
#include "make/signals.h"

#include "base/fail.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORPHAN_ROUNDS = 200, ROUND_MICROSECONDS = 5000 };

void signals_die(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    __builtin_trap();
}

// A signal that the main thread holds may land on a worker, which hands it back.
static void handle(int number) {
    if (gettid() != getpid())
        tgkill(getpid(), getpid(), number);
    else if (number != SIGCHLD)
        signals_die(number);
}

static void install(Signals *signals) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    sigemptyset(&signals->held);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler == SIG_IGN && numbers[i] != SIGCHLD)
            continue;
        action = (struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART};
        sigaction(numbers[i], &action, NULL);
        sigaddset(&signals->held, numbers[i]);
    }
    int descriptor = signalfd(-1, &signals->held, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        fail("cannot wait for commands: %m");
    signals->descriptor = descriptor;
}

void signals_hold(Signals *signals) {
    if (signals->descriptor == 0)
        install(signals);
    pthread_sigmask(SIG_BLOCK, &signals->held, NULL);
}

void signals_release(const Signals *signals) {
    pthread_sigmask(SIG_UNBLOCK, &signals->held, NULL);
}

Interrupt signals_read(const Signals *signals) {
    struct signalfd_siginfo arrived[8];
    ssize_t size = read(signals->descriptor, arrived, sizeof arrived);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *arrived; i++) {
        if (arrived[i].ssi_signo != SIGCHLD)
            return (Interrupt){(int)arrived[i].ssi_signo, arrived[i].ssi_code == SI_KERNEL};
    }
    return (Interrupt){0};
}

void orphans_adopt(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void signal_children(int number) {
    FILE *children = fopen("/proc/thread-self/children", "re");
    if (!children)
        return;
    for (int child; fscanf(children, "%d", &child) == 1;)
        kill(child, number);
    fclose(children);
}

// They are asked for the first half of the time, and then made to.
void orphans_end(void) {
    for (unsigned round = 0; round < ORPHAN_ROUNDS; round++) {
        pid_t ended;
        while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (ended < 0)
            return;
        signal_children(round < ORPHAN_ROUNDS / 2 ? SIGTERM : SIGKILL);
        usleep(ROUND_MICROSECONDS);
    }
}
