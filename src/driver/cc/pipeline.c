// At first each function is lowered as soon as it is parsed, and its tree's memory is used again
// while it is in cache. Once the file has proved large, trees gather in batches, which go round a
// ring to a worker. The threads meet once for each batch, at a pair of semaphores.
#include "driver/cc/pipeline.h"

#include "base/jobserver.h"
#include "base/thread.h"

#include <semaphore.h>

enum {
    RING_SIZE = 4,
    // In bytes of tree. Starting the worker and moving trees between caches cost about as much as
    // lowering a file of a few thousand lines. Waking the worker costs time, and so does waiting
    // for its last batch, so batches grow with the file.
    SMALLEST_FOR_WORKER = 512 << 10,
    SMALLEST_HUGE = 2 << 20,
    SMALLEST_BATCH = 64 << 10,
    LARGEST_BATCH = 512 << 10,
    BATCH_SHARE = 16,
    // In bytes of the main file. One that has this many, and a batch of trees, need prove no more.
    SMALLEST_LARGE_SOURCE = 256 << 10,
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
    sem_t full_batches;
    sem_t free_batches;
    // These belong to the thread that lowers.
    _Alignas(CACHE_LINE) bool lowering_gave_up;
    Failure lowering_failure;
} Pipeline;

static Batch *next_batch(Pipeline *pipeline, Batch *batch) {
    return batch + 1 < pipeline->ring + RING_SIZE ? batch + 1 : pipeline->ring;
}

static void wait_for(sem_t *semaphore) {
    Activity outer = activity_enter(ACTIVITY_WAITING);
    while (sem_wait(semaphore) != 0)
        continue;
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
            return;
        sem_post(&pipeline->free_batches);
    }
}

// On a busy machine a worker only adds waiting, so then the question is put again later.
static void try_worker(Pipeline *pipeline) {
    pipeline->next_try = MAX(pipeline->next_try + pipeline->next_try / 2, SMALLEST_FOR_WORKER);
    if (pipeline->policy != WORKER_IF_LARGE &&
        (!has_idle_processor() || jobserver_claim(pipeline->heap, 1) == 0))
        return;
    sem_init(&pipeline->full_batches, 0, 0);
    sem_init(&pipeline->free_batches, 0, RING_SIZE - 1);
    pipeline->has_worker = thread_start(&pipeline->worker, empty_batches, pipeline);
    pipeline->next_try = SIZE_MAX;
}

static void offer_batch(Pipeline *pipeline) {
    size_t size = arena_size(&pipeline->filling->arena);
    if (pipeline->tree_bytes + size >= pipeline->next_try)
        try_worker(pipeline);
    if (!pipeline->has_worker) {
        empty_batch(pipeline, pipeline->filling);
    } else if (size >= MIN(SMALLEST_BATCH + pipeline->tree_bytes / BATCH_SHARE, LARGEST_BATCH)) {
        sem_post(&pipeline->full_batches);
        wait_for(&pipeline->free_batches);
        pipeline->filling = next_batch(pipeline, pipeline->filling);
    } else {
        return;
    }
    pipeline->tree_bytes += size;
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
                         : source_size >= SMALLEST_LARGE_SOURCE ? SMALLEST_BATCH
                                                                : SMALLEST_FOR_WORKER;

    Failure failure;
    bool parsed = attempt(fill_batches, pipeline, &failure);
    if (pipeline->has_worker) {
        pipeline->filling->is_last = true;
        sem_post(&pipeline->full_batches);
        thread_join(&pipeline->worker);
    }
    if (!parsed || pipeline->lowering_gave_up)
        fail("%s", failure.message[0] ? failure.message : pipeline->lowering_failure.message);
}
