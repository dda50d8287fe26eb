// Threads, on pthreads.
#include "base/thread.h"

#include <sched.h>

enum { MOST_WORKERS = 64 };

unsigned processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static void *run_thread(void *argument) {
    Thread *thread = argument;
    thread->succeeded = attempt(thread->work, thread->argument, &thread->failure);
    return NULL;
}

bool thread_start(Thread *thread, void (*work)(void *), void *argument) {
    thread->work = work;
    thread->argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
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
