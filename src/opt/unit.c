// Optimising a whole file. Each function is optimised in its turn, and leaves a summary for its
// callers. What is needed is then found from the optimised code alone.
#include "opt/unit.h"

#include "base/jobserver.h"

// A thread is started only if it can expect a few milliseconds of work.
enum { INSTRUCTIONS_FOR_THREAD = 3000, MOST_THREADS = 16 };
// Room in a workspace, by the longest function. With this ssa_reserve seldom has to move anything.
enum { ROOM_FACTOR = 12, LEAST_ROOM = 1 << 14, MOST_ROOM = 1 << 23, VALUES_FOR_BLOCK = 4 };
enum { INLINING_ROUNDS = 2, FLATTENING_ROUNDS = 8 };

const Summary *opt_summary_for(Program *program, IrSymbol caller, IrSymbol callee) {
    const Entity *entity = &program->entities[callee];
    if (entity->turn == 0 || entity->turn >= program->entities[caller].turn ||
        !program->unit->symbols[callee].is_final)
        return NULL;
    if (!__atomic_load_n(&entity->has_had_turn, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&program->lock);
        while (!entity->has_had_turn)
            pthread_cond_wait(&program->has_changed, &program->lock);
        pthread_mutex_unlock(&program->lock);
    }
    return &entity->summary;
}

static void end_turn(Program *program, IrSymbol function) {
    pthread_mutex_lock(&program->lock);
    __atomic_store_n(&program->entities[function].has_had_turn, true, __ATOMIC_RELEASE);
    pthread_cond_broadcast(&program->has_changed);
    pthread_mutex_unlock(&program->lock);
}

// Were the long arrays left to grow in the arena, each larger function would touch fresh pages.
static void make_room(Workspace *space, const Program *program) {
    Heap *heap = space->arena.heap;
    size_t room = space->room = MIN(ROOM_FACTOR * program->longest + LEAST_ROOM, MOST_ROOM);
    space->instructions = heap_take(heap, room * sizeof(IrInstruction), _Alignof(Workspace));
    space->links = heap_take(heap, room * sizeof(SsaLinks), _Alignof(Workspace));
    space->blocks =
        heap_take(heap, room / VALUES_FOR_BLOCK * sizeof(BasicBlock), _Alignof(Workspace));
}

void opt_prepare_workspace(const Program *program, Workspace *space, Arena *scratch,
                           IrSymbol function) {
    const OptSymbol *symbol = &program->unit->symbols[function];
    if (!space->instructions)
        make_room(space, program);
    arena_reset(&space->arena);
    arena_reset(scratch);
    space->ssa = (Ssa){
        .function = {.instructions = {space->instructions, 0, space->room}, .arena = &space->arena},
        .links = {space->links, 0, space->room},
        .blocks = {space->blocks, 0, space->room / VALUES_FOR_BLOCK},
        .symbols = &program->unit->facts,
        .scratch = scratch};
    space->dialect = *program->unit->dialect;
    dialect_restrain(&space->dialect, symbol->restraints);
    if (symbol->is_cold && space->dialect.optimization.level > OPTIMIZE_SIZE)
        space->dialect.optimization.level = OPTIMIZE_SIZE;
}

// Simplifying may show more calls to be worth inlining, as when a pointer turns out to be constant.
static void optimize(Optimizer *o, const OptSymbol *symbol) {
    Activity outer = activity_enter_pass("build");
    ssa_build(o->ssa, symbol->code);
    activity_enter(outer);
    opt_begin_function(o);
    opt_observe(o, "build");
    opt_run_step(o, "parameters", opt_bind_parameters);
    opt_run_step(o, "calls", opt_inform_calls);
    opt_run_phase(o, PHASE_EARLY);
    opt_run_step(o, "inline", opt_inline_calls);
    opt_run_phase(o, PHASE_MAIN);
    for (int round = 1; round < (symbol->flattens ? FLATTENING_ROUNDS : INLINING_ROUNDS); round++) {
        opt_run_step(o, "calls", opt_inform_calls);
        if (!opt_run_step(o, "inline", opt_inline_calls))
            break;
        opt_run_phase(o, PHASE_MAIN);
    }
    if (opt_run_step(o, "inline-self", opt_inline_self))
        opt_run_phase(o, PHASE_MAIN);
}

// Keeps the function in its last form, with a list of what that needs.
static void finish(OptThread *thread, Entity *entity) {
    opt_begin_function(&thread->optimizer);
    opt_run_phase(&thread->optimizer, PHASE_LATE);
    entity->result = ssa_freeze(&thread->space.ssa, &thread->kept);
    const IrFunction *code = &entity->result->function;
    for (IrValue value = 1; value < code->instructions.count; value++) {
        Need need = opt_need_of(code, &code->instructions.items[value]);
        if (need.symbol)
            PUSH(&thread->kept, &entity->needs, need);
    }
}

typedef struct {
    Program *program;
    OptThread *thread;
    IrSymbol function;
} Turn;

// A function that cannot vanish by being inlined is finished at once, while it is in the cache.
static void take_turn(void *argument) {
    const Turn *turn = argument;
    Program *program = turn->program;
    OptThread *thread = turn->thread;
    const OptSymbol *symbol = &program->unit->symbols[turn->function];
    Entity *entity = &program->entities[turn->function];
    opt_prepare_workspace(program, &thread->space, &thread->scratch, turn->function);
    optimize(&thread->optimizer, symbol);
    opt_infer_effects(&thread->optimizer, &entity->summary);
    if (opt_weigh_for_inlining(&thread->optimizer, &entity->summary))
        entity->summary.body = ssa_freeze(&thread->space.ssa, &thread->kept);
    end_turn(program, turn->function);
    if (symbol->emission != EMIT_NEVER &&
        (!entity->summary.body || symbol->emission == EMIT_ALWAYS))
        finish(thread, entity);
}

// Even a turn that fails must end, or its callers would wait for ever.
static void take_turn_at(void *argument, size_t index, unsigned thread) {
    Program *program = argument;
    Turn turn = {program, &program->threads[thread], program->turns.items[index]};
    Failure failure;
    if (attempt(take_turn, &turn, &failure))
        return;
    end_turn(program, turn.function);
    fail("%s", failure.message);
}

// ---- What is needed

typedef struct {
    Program *program;
    Vector(IrSymbol) emitted;
    uint32_t followed;           // how many of those have had their own needs noted
    Vector(IrSymbol) unfinished; // emitted too, but what they need is not known yet
} Demand;

static void note_need(Demand *demand, Need need) {
    OptUnit *unit = demand->program->unit;
    OptSymbol *symbol = &unit->symbols[need.symbol];
    symbol->is_used = true;
    if (need.call != NO_POSITION && symbol->first_call == NO_POSITION)
        symbol->first_call = need.call;
    if (symbol->is_emitted || symbol->emission == EMIT_NEVER ||
        (symbol->emission == EMIT_IF_CALLED && need.call == NO_POSITION))
        return;
    symbol->is_emitted = true;
    const Entity *entity = &demand->program->entities[need.symbol];
    if (symbol->code && !symbol->is_opaque && !entity->result)
        PUSH(unit->arena, &demand->unfinished, need.symbol);
    else
        PUSH(unit->arena, &demand->emitted, need.symbol);
}

static void follow_needs(Demand *demand) {
    while (demand->followed < demand->emitted.count) {
        IrSymbol id = demand->emitted.items[demand->followed++];
        const OptSymbol *symbol = &demand->program->unit->symbols[id];
        const Entity *entity = &demand->program->entities[id];
        for (uint32_t i = 0; i < symbol->mentions.count; i++)
            note_need(demand, (Need){symbol->mentions.items[i], NO_POSITION});
        for (uint32_t i = 0; i < entity->needs.count; i++)
            note_need(demand, entity->needs.items[i]);
    }
}

static void finish_at(void *argument, size_t index, unsigned number) {
    const Demand *demand = argument;
    IrSymbol function = demand->unfinished.items[index];
    Entity *entity = &demand->program->entities[function];
    OptThread *thread = &demand->program->threads[number];
    opt_prepare_workspace(demand->program, &thread->space, &thread->scratch, function);
    ssa_assign(&thread->space.ssa, entity->summary.body);
    finish(thread, entity);
}

static void find_what_is_needed(Program *program, Team *team) {
    OptUnit *unit = program->unit;
    Demand demand = {.program = program};
    for (IrSymbol id = 1; id < unit->facts.count; id++)
        if (unit->symbols[id].emission == EMIT_ALWAYS)
            note_need(&demand, (Need){id, NO_POSITION});
    for (follow_needs(&demand); demand.unfinished.count != 0; follow_needs(&demand)) {
        team_for(team, demand.unfinished.count, finish_at, &demand);
        for (uint32_t i = 0; i < demand.unfinished.count; i++)
            PUSH(unit->arena, &demand.emitted, demand.unfinished.items[i]);
        demand.unfinished.count = 0;
    }
}

// ---- Threads

static unsigned count_threads(const Program *program) {
    const OptOptions *options = program->unit->options;
    size_t useful = MIN(program->instruction_count / INSTRUCTIONS_FOR_THREAD, MOST_THREADS);
    useful = MIN(useful, program->turns.count);
    if (useful < 2 || options->has_rewrite_limit || options->shown_pass)
        return 1;
    if (options->threads != 0)
        return MIN(useful, options->threads);
    if (!has_idle_processor())
        return 1;
    return 1 + jobserver_claim(program->unit->arena->heap, MIN(useful, processor_count()) - 1);
}

static Team *start_threads(Program *program) {
    const OptUnit *unit = program->unit;
    Heap *heap = unit->arena->heap;
    program->thread_count = count_threads(program);
    program->threads =
        heap_take(heap, program->thread_count * sizeof(OptThread), _Alignof(OptThread));
    for (unsigned i = 0; i < program->thread_count; i++) {
        OptThread *thread = &program->threads[i];
        thread->space.arena.heap = thread->scratch.heap = thread->kept.heap = heap;
        thread->optimizer = (Optimizer){.ssa = &thread->space.ssa,
                                        .library = unit->library,
                                        .scratch = &thread->scratch,
                                        .dialect = &thread->space.dialect,
                                        .rewrites_left = opt_rewrites_allowed(unit->options),
                                        .options = unit->options,
                                        .program = program,
                                        .text = unit->text};
    }
    return team_create(heap, program->thread_count);
}

static void print_results(const Program *program) {
    const OptUnit *unit = program->unit;
    for (uint32_t i = 0; !unit->options->shown_pass && i < unit->order.count; i++) {
        IrSymbol id = unit->order.items[i];
        if (unit->symbols[id].is_emitted && unit->symbols[id].is_opaque) {
            unit->emit(unit->context, id, NULL);
        } else if (unit->symbols[id].is_emitted) {
            OptThread *thread = program->threads;
            opt_prepare_workspace(program, &thread->space, &thread->scratch, id);
            ssa_assign(&thread->space.ssa, program->entities[id].result);
            ssa_print(&thread->space.ssa, unit->text);
        }
    }
}

void opt_unit(OptUnit *unit) {
    Activity outer = activity_enter(ACTIVITY_OPTIMIZING);
    Program program = {.unit = unit,
                       .entities = NEW_ARRAY(unit->arena, Entity, unit->facts.count),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_changed = PTHREAD_COND_INITIALIZER};
    opt_survey(&program);
    opt_order_turns(&program);
    Team *team = start_threads(&program);
    team_for(team, program.turns.count, take_turn_at, &program);
    find_what_is_needed(&program, team);
    activity_enter(ACTIVITY_GENERATING);
    if (unit->text)
        print_results(&program);
    else
        opt_emit_functions(&program, team);
    activity_enter(outer);
}
