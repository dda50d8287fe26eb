// Threads, on pthreads.
#include "base/thread.h"

#include "base/stack.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { MOST_WORKERS = 64 };
// Waking a thread takes longer than most waits within a team, so it first looks this many times.
enum { PATIENCE = 200000 };

// Under a cap on memory, the threads' stacks may take a quarter of it.
static size_t affordable_threads(void) {
    return memory_cap() / 4 / STACK_BYTES;
}

unsigned processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

// The file reads "0.20 0.18 0.12 1/80 11206", where the 1 counts the threads that can run. The C
// library's streams would cost more than the kernel does.
bool has_idle_processor(void) {
    char text[128] = "";
    int descriptor = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)!read(descriptor, text, sizeof text - 1);
        close(descriptor);
    }
    text[strcspn(text, "/")] = '\0';
    const char *space = strrchr(text, ' ');
    long running = space ? strtol(space, NULL, 10) : 0;
    return running < processor_count() || running < get_nprocs();
}

static void *run_thread(void *argument) {
    Thread *thread = argument;
    stopwatch_inherit(thread->creators);
    thread->succeeded = attempt(thread->work, thread->argument, &thread->failure);
    activity_enter(ACTIVITY_OTHER);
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

sigset_t interrupting_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static bool create_thread(Thread *thread, void (*work)(void *), void *argument) {
    thread->creators = own_stopwatch;
    thread->work = work;
    thread->argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    keep_off_this_processor(&attributes);
    sigset_t held = interrupting_signals();
    pthread_attr_setsigmask_np(&attributes, &held);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_start(Thread *thread, void (*work)(void *), void *argument) {
    return affordable_threads() != 0 && create_thread(thread, work, argument);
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
    Activity activity;
    size_t failed_index; // `count` if none has failed
    Failure failure;
} Loop;

typedef struct {
    Thread thread;
    Team *team;
    Loop *loop;
    size_t index; // the one in hand
    unsigned number;
} Worker;

// A loop waits only for the workers that have joined it, and so never for one that is not running.
struct Team {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    Loop *loop;     // that may be joined
    unsigned round; // counts the loops, and the end
    unsigned busy;
    unsigned size;
    bool is_ending;
    Worker workers[MOST_WORKERS];
};

static void take_indices(void *argument) {
    Worker *worker = argument;
    Loop *loop = worker->loop;
    while ((worker->index = __atomic_fetch_add(&loop->next, 1, __ATOMIC_RELAXED)) < loop->count)
        loop->work(loop->argument, worker->index, worker->number);
}

// The lock is held on entry to each of the next three, and on return.
static void announce(Team *team, unsigned *field, unsigned value) {
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
    pthread_cond_broadcast(&team->has_changed);
}

static void await_change(Team *team, const unsigned *field, unsigned value) {
    pthread_mutex_unlock(&team->lock);
    for (unsigned i = 0; i < PATIENCE && __atomic_load_n(field, __ATOMIC_RELAXED) == value; i++)
        continue;
    pthread_mutex_lock(&team->lock);
    while (*field == value)
        pthread_cond_wait(&team->has_changed, &team->lock);
}

static void join_loop(Team *team, Worker *worker) {
    Loop *loop = worker->loop = team->loop;
    __atomic_store_n(&team->busy, team->busy + 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&team->lock);
    Failure failure;
    activity_enter(loop->activity);
    bool succeeded = attempt(take_indices, worker, &failure);
    activity_enter(ACTIVITY_WAITING);
    pthread_mutex_lock(&team->lock);
    if (!succeeded && worker->index < loop->failed_index) {
        loop->failed_index = worker->index;
        loop->failure = failure;
    }
    announce(team, &team->busy, team->busy - 1);
}

static void serve_team(void *argument) {
    Worker *worker = argument;
    Team *team = worker->team;
    activity_enter(ACTIVITY_WAITING);
    pthread_mutex_lock(&team->lock);
    while (!team->is_ending) {
        unsigned round = team->round;
        if (team->loop)
            join_loop(team, worker);
        await_change(team, &team->round, round);
    }
    pthread_mutex_unlock(&team->lock);
}

static void start_team(Team *team, size_t size) {
    memset(team, 0, offsetof(Team, workers));
    team->workers[0].number = 0;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->has_changed, NULL);
    if (size > 1)
        size = MIN(size, 1 + affordable_threads());
    for (team->size = 1; team->size < MIN(size, MOST_WORKERS); team->size++) {
        Worker *worker = &team->workers[team->size];
        worker->team = team;
        worker->number = team->size;
        if (!create_thread(&worker->thread, serve_team, worker))
            return;
    }
}

void team_dismiss(Team *team) {
    pthread_mutex_lock(&team->lock);
    team->is_ending = true;
    announce(team, &team->round, team->round + 1);
    pthread_mutex_unlock(&team->lock);
}

static void end_team(void *argument) {
    Team *team = argument;
    team_dismiss(team);
    for (unsigned i = 1; i < team->size; i++)
        thread_join(&team->workers[i].thread);
}

// Returns false if a call gave up.
static bool run_loop(Team *team, Loop *loop) {
    loop->failed_index = loop->count;
    loop->activity = activity_enter(ACTIVITY_WAITING);
    pthread_mutex_lock(&team->lock);
    team->loop = loop;
    announce(team, &team->round, team->round + 1);
    join_loop(team, team->workers);
    team->loop = NULL;
    while (team->busy != 0)
        await_change(team, &team->busy, team->busy);
    pthread_mutex_unlock(&team->lock);
    activity_enter(loop->activity);
    return loop->failed_index == loop->count;
}

Team *team_create(Heap *heap, unsigned workers) {
    Team *team = heap_take(heap, sizeof *team, CACHE_LINE);
    heap_defer(heap, end_team, team);
    start_team(team, workers);
    return team;
}

void team_for(Team *team, size_t count, ParallelWork *work, void *argument) {
    Loop loop = {.work = work, .argument = argument, .count = count};
    if (!run_loop(team, &loop))
        fail("%s", loop.failure.message);
}

static NO_INLINE void loop_in_new_team(Loop *loop, size_t size) {
    Team team; // mostly room for failures, which is best left untouched
    start_team(&team, size);
    bool succeeded = run_loop(&team, loop);
    end_team(&team);
    if (!succeeded)
        fail("%s", loop->failure.message);
}

void parallel_for(size_t count, unsigned workers, ParallelWork *work, void *argument) {
    if (count > 1 && workers > 1) {
        loop_in_new_team(&(Loop){.work = work, .argument = argument, .count = count},
                         MIN(count, workers));
        return;
    }
    for (size_t index = 0; index < count; index++)
        work(argument, index, 0);
}
