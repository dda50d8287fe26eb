// Reading ahead. Symbols are resolved on one thread, since the order decides the result; other
// threads meanwhile parse what it will probably ask for. That is only ever a head start: the
// resolver never waits, and an errand that failed is run again, so that errors come in order.
#include "base/thread.h"
#include "link/passes.h"

enum { MOST_RUNNERS = 3 }; // more would outrun the resolver

typedef struct {
    Thread thread;
    Errands *errands;
    Arena *arena;
} Runner;

struct Errands {
    const Link *link;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    Errand *first, **last;
    bool is_closed;
    unsigned runner_count;
    Runner runners[MOST_RUNNERS];
};

typedef struct {
    const Link *link;
    Errand *errand;
    Arena *arena;
} Trip;

static bool claim(Errand *errand) {
    return !__atomic_exchange_n(&errand->is_claimed, true, __ATOMIC_RELAXED);
}

static void make_trip(void *argument) {
    const Trip *trip = argument;
    Errand *errand = trip->errand;
    __atomic_store_n(&errand->result, errand->run(trip->link, errand, trip->arena),
                     __ATOMIC_RELEASE);
}

// Returns false if there is none.
static bool run_next(Errands *errands, Arena *arena, bool may_wait) {
    pthread_mutex_lock(&errands->lock);
    while (may_wait && !errands->first && !errands->is_closed)
        pthread_cond_wait(&errands->has_news, &errands->lock);
    Errand *errand = errands->is_closed ? NULL : errands->first;
    if (errand && !(errands->first = errand->next))
        errands->last = &errands->first;
    pthread_mutex_unlock(&errands->lock);
    Failure ignored;
    if (errand && claim(errand))
        attempt(make_trip, &(Trip){errands->link, errand, arena}, &ignored);
    return errand;
}

static void run_errands(void *argument) {
    const Runner *runner = argument;
    while (run_next(runner->errands, runner->arena, true))
        continue;
}

static void start_runners(Link *link) {
    Errands *errands = link->errands;
    for (; errands->runner_count < MIN(link->workers - 1, MOST_RUNNERS); errands->runner_count++) {
        Runner *runner = &errands->runners[errands->runner_count];
        runner->errands = errands;
        runner->arena = link->worker_arenas[errands->runner_count + 1];
        if (!thread_start(&runner->thread, run_errands, runner))
            return;
    }
}

void post_errand(Link *link, Errand *errand) {
    Errands *errands = link->errands;
    if (!errands)
        return;
    pthread_mutex_lock(&errands->lock);
    *errands->last = errand;
    errands->last = &errand->next;
    pthread_mutex_unlock(&errands->lock);
    pthread_cond_signal(&errands->has_news);
    if (link->workers > 1 && errands->runner_count == 0)
        start_runners(link);
}

void *errand_result(Link *link, Errand *errand) {
    bool is_elsewhere = !claim(errand) && link->errands;
    void *result;
    while (!(result = __atomic_load_n(&errand->result, __ATOMIC_ACQUIRE))) {
        if (!is_elsewhere || !run_next(link->errands, link->arena, false))
            return errand->run(link, errand, link->arena);
    }
    return result;
}

void with_errands(Link *link, void (*work)(void *link)) {
    Errands errands = {.link = link,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_news = PTHREAD_COND_INITIALIZER,
                       .last = &errands.first};
    link->errands = &errands;
    Failure failure;
    bool succeeded = attempt(work, link, &failure);
    pthread_mutex_lock(&errands.lock);
    errands.is_closed = true;
    pthread_mutex_unlock(&errands.lock);
    pthread_cond_broadcast(&errands.has_news);
    for (unsigned i = 0; i < errands.runner_count; i++)
        thread_join(&errands.runners[i].thread);
    link->errands = NULL;
    if (!succeeded)
        fail("%s", failure.message);
}
