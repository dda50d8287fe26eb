// Generating code in parallel, and emitting it in order. The functions go round a ring of
// workspaces, so that memory is used again while it is in the cache. Whichever thread makes the
// oldest function ready emits it, and all after it that are ready too.
#include "opt/unit.h"

enum { BERTHS_FOR_THREAD = 4 };

typedef struct {
    Workspace space;
    Arena scratch;
    Mir *mir;
    bool is_ready;
} Berth;

// The program's lock guards `is_ready` and the last three members.
typedef struct {
    Program *program;
    Vector(IrSymbol) functions;
    Berth *berths;
    size_t berth_count;
    size_t emitted;
    bool is_emitting;
    bool has_failed;
} Ring;

typedef struct {
    Ring *ring;
    size_t index;
} Task;

// Returns false if the function's berth will never be free.
static bool await_berth(Ring *ring, size_t index) {
    Program *program = ring->program;
    pthread_mutex_lock(&program->lock);
    while (index >= ring->emitted + ring->berth_count && !ring->has_failed)
        pthread_cond_wait(&program->has_changed, &program->lock);
    bool is_free = index < ring->emitted + ring->berth_count;
    pthread_mutex_unlock(&program->lock);
    return is_free;
}

static void emit_what_is_ready(Ring *ring, Berth *newest) {
    Program *program = ring->program;
    pthread_mutex_lock(&program->lock);
    newest->is_ready = true;
    for (Berth *berth; !ring->is_emitting &&
                       (berth = &ring->berths[ring->emitted % ring->berth_count])->is_ready;) {
        ring->is_emitting = true;
        pthread_mutex_unlock(&program->lock);
        program->unit->emit(program->unit->context, ring->functions.items[ring->emitted],
                            berth->mir);
        pthread_mutex_lock(&program->lock);
        ring->is_emitting = berth->is_ready = false;
        ring->emitted++;
        pthread_cond_broadcast(&program->has_changed);
    }
    pthread_mutex_unlock(&program->lock);
}

static void generate(void *argument) {
    const Task *task = argument;
    Ring *ring = task->ring;
    if (!await_berth(ring, task->index))
        return;
    IrSymbol function = ring->functions.items[task->index];
    const Ssa *result = ring->program->entities[function].result;
    Berth *berth = &ring->berths[task->index % ring->berth_count];
    berth->mir = NULL;
    if (result) {
        Workspace *space = &berth->space;
        opt_prepare_workspace(ring->program, space, &berth->scratch, function);
        ssa_assign(&space->ssa, result);
        berth->mir =
            target_for(space->dialect.machine)->select(&space->ssa, &space->dialect, &space->arena);
    }
    emit_what_is_ready(ring, berth);
}

static void generate_at(void *argument, size_t index, unsigned thread) {
    (void)thread;
    Ring *ring = argument;
    Failure failure;
    if (attempt(generate, &(Task){ring, index}, &failure))
        return;
    pthread_mutex_lock(&ring->program->lock);
    ring->has_failed = true;
    pthread_cond_broadcast(&ring->program->has_changed);
    pthread_mutex_unlock(&ring->program->lock);
    fail("%s", failure.message);
}

void opt_emit_functions(Program *program, Team *team) {
    const OptUnit *unit = program->unit;
    Ring ring = {.program = program,
                 .berth_count = 1 + BERTHS_FOR_THREAD * (size_t)(program->thread_count - 1)};
    for (uint32_t i = 0; i < unit->order.count; i++)
        if (unit->symbols[unit->order.items[i]].is_emitted)
            PUSH(unit->arena, &ring.functions, unit->order.items[i]);
    Heap *heap = unit->arena->heap;
    ring.berths = heap_take(heap, ring.berth_count * sizeof(Berth), _Alignof(Berth));
    // The threads have done with their own memory, which serves again here.
    for (size_t i = 0; i < ring.berth_count; i++) {
        bool is_inherited = i < program->thread_count;
        ring.berths[i].space =
            is_inherited ? program->threads[i].space : (Workspace){.arena.heap = heap};
        ring.berths[i].scratch = is_inherited ? program->threads[i].scratch : (Arena){.heap = heap};
    }
    team_for(team, ring.functions.count, generate_at, &ring);
}
