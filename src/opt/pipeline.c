// The passes in their order. Each -O level is a choice of rows from the same three tables.
#include "opt/pipeline.h"
#include "base/stopwatch.h"
#include "ir/listing.h"

// Sets of levels.
enum {
    AT_OG = 1 << OPTIMIZE_FOR_DEBUGGING,
    AT_O1 = 1 << OPTIMIZE_SOME,
    AT_OS = 1 << OPTIMIZE_SIZE,
    AT_O2 = 1 << OPTIMIZE_SPEED,
    AT_O3 = 1 << OPTIMIZE_MOST,
    FOR_SPEED = AT_O2 | AT_O3,
    FROM_O2 = AT_OS | FOR_SPEED,
    FROM_O1 = AT_O1 | FROM_O2,
    ALWAYS = AT_OG | FROM_O1,
    // Added to a set: the row only clears up, and is passed over if nothing has changed since the
    // same pass last ran.
    IF_CHANGED = 1 << 8,
    // Added to a set: if the pass changes anything, the main steps run again to make use of that.
    THEN_MAIN = 1 << 9,
    // Added to a set: the row runs only if the nearest before it without this changed anything.
    IN_SEQUEL = 1 << 10,
    // Added to a set: the row is only for a function that asks for the size of an object.
    IF_MEASURING = 1 << 11,
    // Added to a set: selection cannot do without the row, whatever -fpasses says.
    NEEDED = 1 << 12,
};

// A row is {name, pass, levels}, below the reason for its place.
typedef struct {
    const char *name;
    Pass *run;
    unsigned levels;
} Step;

// clang-format off

// Cheap passes, so that dead calls are not inlined and the inliner sees constant arguments.
static const Step early_steps[] = {
    // ---- Hints, which stand in the way of all else. Members are marked only until now.
    {"expect", opt_take_expectations, ALWAYS},
    {"propagate", opt_propagate_constants, ALWAYS | IF_MEASURING},
    {"sizes", opt_measure_objects, ALWAYS},
    // A memcpy that is a load or a store does not keep a variable in memory.
    {"library", opt_fold_library_calls, ALWAYS},

    // ---- Variables out of memory
    {"asm", opt_free_asm_operands, ALWAYS},
    {"split", opt_split_aggregates, FROM_O1},

    // ---- Values
    {"simplify", opt_simplify, ALWAYS},

    // ---- Branches
    {"graph", opt_simplify_graph, ALWAYS},
    // A function that no longer calls itself can be inlined.
    {"recursion", opt_loop_tail_recursion, FROM_O2},

    {0},
};

static const Step main_steps[] = {
    // ---- Hints that inlining has brought in or can settle
    {"expect", opt_take_expectations, ALWAYS},
    {"sizes", opt_measure_objects, ALWAYS},
    {"is-constant", opt_confirm_constants, ALWAYS},

    // ---- Variables out of memory, now that inlining has shown where their addresses go
    {"split", opt_split_aggregates, FROM_O1 | IF_CHANGED},

    // ---- Constants
    {"propagate", opt_propagate_constants, FROM_O1},
    {"graph", opt_simplify_graph, ALWAYS | IF_CHANGED},

    // ---- Values
    {"simplify", opt_simplify, ALWAYS | IF_CHANGED},

    // ---- Library calls
    {"library", opt_fold_library_calls, ALWAYS | IF_CHANGED},

    // ---- Memory
    // Constant indices, calls of memcpy and addresses that were kept in structs are plain by now.
    {"split", opt_split_aggregates, FROM_O1 | IF_CHANGED},
    // Before forwarding, which sees through the loads and stores that it makes.
    {"copies", opt_shorten_copies, FROM_O1},
    {"loads", opt_forward_loads, FROM_O1},
    // Forwarding leaves stores with no readers.
    {"stores", opt_drop_dead_stores, FROM_O1},
    // Makes functions that read a number byte by byte small enough to inline.
    {"merge-loads", opt_merge_loads, FROM_O2},

    // ---- Branches
    // Threading needs equal values to be one, and loads to have become phis.
    {"simplify", opt_simplify, FROM_O1 | IF_CHANGED},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    // Threading would part the two ends of a range.
    {"tests", opt_merge_tests, FROM_O1},
    {"thread", opt_thread_jumps, FROM_O1},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    {"idle-loops", opt_drop_idle_loops, FROM_O1},

    {0},
};

static const Step late_steps[] = {
    // ---- Questions that inlining can no longer answer
    {"last-expect", opt_end_expectations, ALWAYS | NEEDED},
    // Fortified headers ask whether sizes are constant, so the sizes come first.
    {"last-sizes", opt_give_up_on_objects, ALWAYS | THEN_MAIN | NEEDED},
    {"is-constant", opt_confirm_constants, ALWAYS | THEN_MAIN},
    {"not-constant", opt_deny_constants, ALWAYS | THEN_MAIN | NEEDED},
    // Forwarded loads may have given sizes.
    {"library", opt_fold_library_calls, FROM_O1 | IF_CHANGED},

    // ---- Loops
    // Before invariants are moved.
    {"regroup", opt_group_invariants, FROM_O2},
    // What a loop is sure to do, and how often, shows once its test is at the bottom.
    {"rotate", opt_rotate_loops, FROM_O1},
    {"simplify", opt_simplify, FROM_O1 | IF_CHANGED},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    // Bounds and bases have to be outside a loop for it to be counted.
    {"invariants", opt_hoist_invariants, FROM_O1},
    {"unswitch", opt_unswitch_loops, AT_O3},
    {"graph", opt_simplify_graph, AT_O3 | IF_CHANGED},
    {"idioms", opt_replace_loops, FROM_O2},
    // The second time for a loop whose inner one has gone.
    {"unroll", opt_unroll_loops, FROM_O1 | THEN_MAIN},
    {"unroll", opt_unroll_loops, FROM_O2 | IF_CHANGED | THEN_MAIN},
    // After unrolling, which often settles the branches that it makes.
    {"variadic", opt_expand_variadic, FROM_O1 | THEN_MAIN},

    // ---- Neighbouring accesses
    // Late, since a wide store says less about its type than its parts did.
    {"merge", opt_merge_accesses, FROM_O2},

    // ---- Selects, switches and tail calls
    // What the first threading copied, and the tests that rotation put before loops, give more.
    {"simplify", opt_simplify, FROM_O2 | IF_CHANGED},
    {"graph", opt_simplify_graph, FROM_O2 | IF_CHANGED},
    {"thread", opt_thread_jumps, FROM_O2 | IF_CHANGED},
    {"returns", opt_join_returns, FROM_O1},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    // Before selects take the last test of a run.
    {"tests", opt_merge_tests, FROM_O1},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    {"switches", opt_lower_switches, ALWAYS},
    // These two leave the arms of branches shorter.
    {"hoist", opt_hoist, FROM_O2},
    {"tails", opt_share_tails, FROM_O2},
    {"graph", opt_simplify_graph, ALWAYS | IF_CHANGED},
    {"selects", opt_make_selects, FROM_O1},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    // These two need to know the objects, and take no loop that could be vectorised.
    {"carry", opt_carry_stores, FOR_SPEED},
    {"pack", opt_pack_lanes, FOR_SPEED},
    // Selects leave more loops with one block. From here on, addresses hide their objects.
    {"vectorize", opt_vectorize_loops, FOR_SPEED},
    {"carry-vectors", opt_carry_vectors, FOR_SPEED | IN_SEQUEL},
    {"group", opt_group_rounds, FOR_SPEED},
    {"reduce", opt_reduce_strength, FROM_O1},
    // Before sinking, since it makes equal values one again.
    {"last-simplify", opt_simplify_late, ALWAYS},
    {"graph", opt_simplify_graph, FROM_O1 | IF_CHANGED},
    // After selects, whose arms it would fill.
    {"sink", opt_sink, FROM_O1},
    // After the last simplifying, which gathers constants outermost.
    {"chains", opt_shorten_chains, FROM_O2},
    {"extremes", opt_regroup_extremes, FOR_SPEED},
    {"steps", opt_delay_steps, FROM_O1},
    {"tail-calls", opt_mark_tail_calls, FROM_O2},

    // ---- Readying for selection
    // After tail calls and shared tails, which know of only one result.
    {"passing", opt_expand_passing, ALWAYS | NEEDED},
    {"split", opt_split_aggregates, FROM_O1 | IN_SEQUEL},
    {"last-simplify", opt_simplify_late, FROM_O1 | IN_SEQUEL},
    {"halves", opt_split_halves, ALWAYS | NEEDED},
    // Late, since an intrinsic that has an effect may write any memory.
    {"prefetches", opt_issue_prefetches, ALWAYS | NEEDED},

    {0},
};

// clang-format on

static const Step *const phases[PHASE_COUNT] = {early_steps, main_steps, late_steps};

// The steps that work between functions, and so are in no table.
static const char *const other_steps[] = {"all",   "build",  "parameters",
                                          "calls", "inline", "inline-self"};

static const Step *find_step(const char *name) {
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        for (const Step *step = phases[phase]; step->name; step++)
            if (strcmp(step->name, name) == 0)
                return step;
    return NULL;
}

bool opt_is_pass(const char *name) {
    for (size_t i = 0; i < COUNT_OF(other_steps); i++)
        if (strcmp(other_steps[i], name) == 0)
            return true;
    return find_step(name) != NULL;
}

void opt_begin_function(Optimizer *o) {
    memset(o->runs, 0, sizeof o->runs);
}

void opt_observe(Optimizer *o, const char *name) {
    if (UNLIKELY(o->options->verifies))
        ssa_verify(o->ssa, name);
    if (UNLIKELY(o->options->watcher))
        ssa_show(o->ssa, o->options->watcher, name);
    const char *shown = o->options->shown_pass;
    if (UNLIKELY(shown) && (strcmp(shown, name) == 0 || strcmp(shown, "all") == 0)) {
        if (strcmp(shown, name) != 0)
            buffer_format(o->text, "; after %s\n", name);
        ssa_print(o->ssa, o->text);
    }
}

void opt_observe_result(Optimizer *o) {
    if (o->options->prints && !o->options->shown_pass)
        ssa_print(o->ssa, o->text);
}

static bool run_pass(Optimizer *o, const char *name, Pass *pass) {
    Activity outer = activity_enter_pass(name);
    ArenaMark mark = arena_mark(o->scratch);
    ssa_reserve(o->ssa, 0);
    bool changed = pass(o);
    arena_rewind(o->scratch, mark);
    if (changed)
        ssa_tidy(o->ssa);
    o->changes += changed;
    activity_enter(outer);
    opt_observe(o, name);
    return changed;
}

bool opt_run_step(Optimizer *o, const char *name, Pass *pass) {
    bool is_wanted = !o->options->has_pass_list;
    for (uint32_t i = 0; i < o->options->passes.count; i++)
        is_wanted |= strcmp(o->options->passes.items[i], name) == 0;
    return is_wanted && run_pass(o, name, pass);
}

// The count of changes to the function just after `pass` last ran on it.
static uint64_t *changes_seen_by(Optimizer *o, Pass *pass) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(o->runs) && o->runs[i].pass && o->runs[i].pass != pass)
        i++;
    if (o->runs[i].pass != pass)
        o->runs[i] = (PassRun){pass, UINT64_MAX};
    return &o->runs[i].changes;
}

static void run_list(Optimizer *o) {
    for (uint32_t i = 0; i < o->options->passes.count; i++) {
        const Step *step = find_step(o->options->passes.items[i]);
        if (step)
            run_pass(o, step->name, step->run);
    }
}

void opt_run_phase(Optimizer *o, Phase phase) {
    if (UNLIKELY(o->options->has_pass_list)) {
        if (phase == PHASE_MAIN)
            run_list(o);
        for (const Step *step = phases[phase]; step->name && !o->options->prints; step++)
            if (step->levels & NEEDED)
                run_pass(o, step->name, step->run);
        return;
    }
    bool has_sequel = false;
    for (const Step *step = phases[phase]; step->name; step++) {
        if (!(step->levels & 1U << o->dialect->optimization.level) ||
            (step->levels & IN_SEQUEL && !has_sequel))
            continue;
        if (step->levels & IF_MEASURING &&
            !opt_has_operation(o->ssa, IR_OBJECT_SIZE, IR_OBJECT_SIZE))
            continue;
        uint64_t *seen = changes_seen_by(o, step->run);
        if (step->levels & IF_CHANGED && *seen == o->changes)
            continue;
        bool has_changed = run_pass(o, step->name, step->run);
        *seen = o->changes;
        has_sequel = has_changed || step->levels & IN_SEQUEL;
        if (has_changed && step->levels & THEN_MAIN)
            opt_run_phase(o, PHASE_MAIN);
    }
}
