// At first each function is lowered as soon as it is parsed, and its tree's memory is used again
// while it is in cache. Once the file has proved large, trees gather in batches, which go round a
// ring to a worker. The threads meet once for each batch, at a pair of semaphores.
#include "driver/cc/pipeline.h"

#include "base/jobserver.h"
#include "base/thread.h"

#include <semaphore.h>

enum {
    RING_SIZE = 4,
    // In bytes of tree: how much of it proves a file large, and how much is worth handing over.
    // The last batch must be waited for, so batches begin small and grow with the file.
    SMALLEST_FOR_WORKER = 512 << 10,
    SMALLEST_HUGE = 2 << 20,
    SMALLEST_BATCH = 4 << 10,
    LARGEST_BATCH = 512 << 10,
    BATCH_SHARE = 32,
    // In bytes of the main file. Starting the worker and moving trees between caches cost about as
    // much as lowering the code of a file this long.
    SMALLEST_LARGE_SOURCE = 32 << 10,
    // A sleeping thread takes longer to wake than a small batch takes to fill or to lower, so a
    // thread first asks this many times, which is about a tenth of a millisecond.
    PATIENCE = 40000,
};

typedef struct {
    _Alignas(CACHE_LINE) Arena arena;
    Vector(const Function *) functions;
    Lowering *lowering;
    bool is_last;
} Batch;

typedef struct {
    Batch ring[RING_SIZE];
    Heap *heap;
    Parser *parser;
    Batch *filling;
    size_t tree_bytes; // in the batches so far
    size_t next_try;   // at how many of them to think of starting the worker
    WorkerPolicy policy;
    bool has_worker;
    Thread worker;
    _Alignas(CACHE_LINE) sem_t full_batches;
    _Alignas(CACHE_LINE) sem_t free_batches;
    sem_t last_batch; // has been emptied
    // These belong to the thread that lowers.
    _Alignas(CACHE_LINE) bool lowering_gave_up;
    Failure lowering_failure;
} Pipeline;

static Batch *next_batch(Pipeline *pipeline, Batch *batch) {
    return batch + 1 < pipeline->ring + RING_SIZE ? batch + 1 : pipeline->ring;
}

static bool comes_soon(sem_t *semaphore) {
    for (unsigned i = 0; i < PATIENCE; i++) {
        if (sem_trywait(semaphore) == 0)
            return true;
    }
    return false;
}

static void wait_for(sem_t *semaphore) {
    Activity outer = activity_enter(ACTIVITY_WAITING);
    if (!comes_soon(semaphore)) {
        while (sem_wait(semaphore) != 0)
            continue;
    }
    activity_enter(outer);
}

static void lower_functions(void *argument) {
    const Batch *batch = argument;
    for (uint32_t i = 0; i < batch->functions.count; i++)
        lower_function(batch->lowering, batch->functions.items[i]);
}

// If lowering gives up, parsing goes on, as it would have for a while beside a worker.
static void empty_batch(Pipeline *pipeline, Batch *batch) {
    Activity outer = activity_enter(ACTIVITY_LOWERING);
    if (!pipeline->lowering_gave_up)
        pipeline->lowering_gave_up = !attempt(lower_functions, batch, &pipeline->lowering_failure);
    arena_reset(&batch->arena);
    memset(&batch->functions, 0, sizeof batch->functions);
    activity_enter(outer);
}

static void empty_batches(void *argument) {
    Pipeline *pipeline = argument;
    activity_enter(ACTIVITY_WAITING);
    for (Batch *batch = pipeline->ring;; batch = next_batch(pipeline, batch)) {
        if (sem_trywait(&pipeline->full_batches) != 0) {
            heap_prepare(pipeline->heap);
            wait_for(&pipeline->full_batches);
        }
        empty_batch(pipeline, batch);
        if (batch->is_last)
            break;
        sem_post(&pipeline->free_batches);
    }
    sem_post(&pipeline->last_batch);
}

// On a busy machine a worker only adds waiting, so then the question is put again later.
static void try_worker(Pipeline *pipeline) {
    pipeline->next_try = MAX(pipeline->next_try + pipeline->next_try / 2, SMALLEST_FOR_WORKER);
    if (pipeline->policy != WORKER_IF_LARGE &&
        (!has_idle_processor() || jobserver_claim(pipeline->heap, 1) == 0))
        return;
    sem_init(&pipeline->full_batches, 0, 0);
    sem_init(&pipeline->last_batch, 0, 0);
    sem_init(&pipeline->free_batches, 0, RING_SIZE - 1);
    pipeline->has_worker = thread_start(&pipeline->worker, empty_batches, pipeline);
    pipeline->next_try = SIZE_MAX;
}

// While the worker is behind, the batch in hand goes on growing.
static bool take_free_batch(Pipeline *pipeline, size_t size) {
    if (size < LARGEST_BATCH)
        return size >= SMALLEST_BATCH + pipeline->tree_bytes / BATCH_SHARE &&
               sem_trywait(&pipeline->free_batches) == 0;
    wait_for(&pipeline->free_batches);
    return true;
}

static void offer_batch(Pipeline *pipeline) {
    size_t size = arena_size(&pipeline->filling->arena);
    if (pipeline->tree_bytes + size >= pipeline->next_try)
        try_worker(pipeline);
    if (!pipeline->has_worker) {
        empty_batch(pipeline, pipeline->filling);
    } else if (take_free_batch(pipeline, size)) {
        sem_post(&pipeline->full_batches);
        pipeline->filling = next_batch(pipeline, pipeline->filling);
    } else {
        return;
    }
    pipeline->tree_bytes += size;
}

static void join_worker(void *thread) {
    thread_join(thread);
}

// A thread takes a while to end, for which the rest of the job need not wait.
static void finish_batches(Pipeline *pipeline) {
    pipeline->filling->is_last = true;
    sem_post(&pipeline->full_batches);
    Activity outer = activity_enter(ACTIVITY_WAITING);
    if (comes_soon(&pipeline->last_batch))
        heap_defer(pipeline->heap, join_worker, &pipeline->worker);
    else
        thread_join(&pipeline->worker);
    activity_enter(outer);
}

static void fill_batches(void *argument) {
    Pipeline *pipeline = argument;
    for (;;) {
        Batch *batch = pipeline->filling;
        const Function *function = parse_next_function(pipeline->parser, &batch->arena);
        if (!function)
            return;
        PUSH(&batch->arena, &batch->functions, function);
        offer_batch(pipeline);
    }
}

void pipeline_run(Heap *heap, Parser *parser, Lowering *lowering, WorkerPolicy policy,
                  size_t source_size) {
    Pipeline *pipeline = heap_take(heap, sizeof *pipeline, CACHE_LINE);
    for (size_t i = 0; i < RING_SIZE; i++)
        pipeline->ring[i] = (Batch){.arena = {.heap = heap}, .lowering = lowering};
    pipeline->heap = heap;
    pipeline->parser = parser;
    pipeline->filling = pipeline->ring;
    pipeline->policy = policy;
    pipeline->next_try = policy == WORKER_NEVER                 ? SIZE_MAX
                         : policy == WORKER_IF_HUGE             ? SMALLEST_HUGE
                         : source_size >= SMALLEST_LARGE_SOURCE ? 0
                                                                : SMALLEST_FOR_WORKER;

    Failure failure;
    bool parsed = attempt(fill_batches, pipeline, &failure);
    if (pipeline->has_worker)
        finish_batches(pipeline);
    if (!parsed || pipeline->lowering_gave_up)
        fail("%s", failure.message[0] ? failure.message : pipeline->lowering_failure.message);
}
