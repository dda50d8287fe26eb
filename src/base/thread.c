// Threads, on pthreads.
#include "base/thread.h"

#include <sched.h>
#include <stdio.h>
#include <sys/sysinfo.h>

enum { MOST_WORKERS = 64 };

unsigned processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

bool has_idle_processor(void) {
    FILE *load = fopen("/proc/loadavg", "re");
    int running = 0;
    if (load) {
        running = fscanf(load, "%*s %*s %*s %d", &running) == 1 ? running : 0;
        fclose(load);
    }
    return running < get_nprocs();
}

static void *run_thread(void *argument) {
    Thread *thread = argument;
    thread->succeeded = attempt(thread->work, thread->argument, &thread->failure);
    return NULL;
}

// Left to itself, the kernel may queue a new thread behind its creator for milliseconds, which is
// as long as a whole job takes here.
static void keep_off_this_processor(pthread_attr_t *attributes) {
    cpu_set_t others;
    if (sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2)
        return;
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

bool thread_start(Thread *thread, void (*work)(void *), void *argument) {
    thread->work = work;
    thread->argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    keep_off_this_processor(&attributes);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_join(Thread *thread) {
    // The other processors may be busy, and this one is about to be free.
    cpu_set_t all;
    if (pthread_tryjoin_np(thread->handle, NULL) != 0) {
        if (sched_getaffinity(0, sizeof all, &all) == 0)
            pthread_setaffinity_np(thread->handle, sizeof all, &all);
        pthread_join(thread->handle, NULL);
    }
    return thread->succeeded;
}

typedef struct {
    ParallelWork *work;
    void *argument;
    size_t count;
    size_t next;
} Loop;

typedef struct {
    Thread thread;
    Loop *loop;
    size_t index; // the one in hand
    unsigned number;
} Worker;

static void take_indices(void *argument) {
    Worker *worker = argument;
    Loop *loop = worker->loop;
    while ((worker->index = __atomic_fetch_add(&loop->next, 1, __ATOMIC_RELAXED)) < loop->count)
        loop->work(loop->argument, worker->index, worker->number);
}

void parallel_for(size_t count, unsigned workers, ParallelWork *work, void *argument) {
    Loop loop = {work, argument, count, 0};
    Worker team[MOST_WORKERS];
    size_t wanted = MIN(MIN(count, workers), MOST_WORKERS);
    unsigned size = 1;
    for (; size < wanted; size++) {
        team[size] = (Worker){.loop = &loop, .number = size};
        if (!thread_start(&team[size].thread, take_indices, &team[size]))
            break;
    }
    team[0] = (Worker){.loop = &loop};
    const Worker *failed = attempt(take_indices, team, &team[0].thread.failure) ? NULL : team;
    for (unsigned i = 1; i < size; i++) {
        if (!thread_join(&team[i].thread) && (!failed || team[i].index < failed->index))
            failed = &team[i];
    }
    if (failed)
        fail("%s", failed->thread.failure.message);
}
