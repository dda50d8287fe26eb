// Threads. A failure on another thread comes back as a value, and is raised again by the joiner.
#pragma once

#include "base/arena.h"
#include "base/fail.h"
#include "base/stopwatch.h"

#include <pthread.h>
#include <signal.h>

typedef struct {
    pthread_t handle;
    void (*work)(void *);
    void *argument;
    Stopwatch creators;
    bool succeeded;
    Failure failure;
} Thread;

// How many processors this process may use.
unsigned processor_count(void);
// Whether the machine has a processor with nothing to run at this moment.
bool has_idle_processor(void);

// Starts `work(argument)`. Returns false if the system has no thread to spare.
bool thread_start(Thread *thread, void (*work)(void *), void *argument);
// Waits for the thread. Returns false, with `thread->failure` filled in, if its work gave up.
bool thread_join(Thread *thread);

// Calls `work(argument, index, worker)` for each index below `count`, on at most `workers` threads
// of which the caller's is one. `worker` numbers the thread from 0. If calls give up, so does this,
// once all threads have stopped, with the failure of the lowest index.
typedef void ParallelWork(void *argument, size_t index, unsigned worker);
void parallel_for(size_t count, unsigned workers, ParallelWork *work, void *argument);

// The same for a job with many short loops, whose threads stay until the heap's cleanups run.
typedef struct Team Team;
Team *team_create(Heap *heap, unsigned workers);
void team_for(Team *team, size_t count, ParallelWork *work, void *argument);
// Lets the threads end sooner, without waiting for them. The caller then runs any loop alone.
void team_dismiss(Team *team);

// The signals by which a user or a build stops a tool. Threads that are started here hold them
// back, so that the first thread can put them off for the whole process.
sigset_t interrupting_signals(void);
