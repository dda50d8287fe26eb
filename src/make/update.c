// The two rounds of updating, first of the makefiles and then of the goals, and the clearing up
// after them.
#include "make/update.h"

#include "make/crew.h"
#include "make/job.h"
#include "make/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_RESTARTS = 200 };

typedef Vector(Goal) Goals;

static void report_idle_goal(Make *make, const Goal *goal) {
    const Target *target = goal->target;
    if (goal->makefile || goal->ran_commands || goal->outcome != OUTCOME_SUCCESS ||
        make->options.silent || make->graph->is_silent || make->options.question)
        return;
    make_message(make,
                 target->is_phony || !target->recipe ? "Nothing to be done for '%s'."
                                                     : "'%s' is up to date.",
                 target->path.text);
}

static Outcome reach_goals(Make *make, Goals *goals, bool always_make) {
    Walk walk = {make, .always_make = always_make};
    Outcome outcome = OUTCOME_SUCCESS;
    for (uint32_t left = goals->count; left != 0; collect_jobs(make, true)) {
        make->graph->pass++;
        jobs_order_so_far(make);
        for (uint32_t i = 0; i < goals->count; i++) {
            Goal *goal = &goals->items[i];
            if (goal->is_done || !advance_goal(&walk, goal))
                continue;
            goal->is_done = true;
            left--;
            report_idle_goal(make, goal);
            outcome = MAX(outcome, goal->outcome);
        }
    }
    while (collect_jobs(make, true)) // those that a failed optional makefile has left behind
        continue;
    return outcome;
}

static void pretend_files_are_new(Make *make) {
    for (uint32_t i = 0; i < make->options.new_files.count; i++)
        graph_target(make, str_from(make->options.new_files.items[i]))->time = TIME_NEWEST;
}

// A `::` rule with no prerequisites always runs, so make would start again for ever.
static bool is_always_remade(const Target *target) {
    for (const Target *rule = target->first_rule; rule; rule = rule->next_rule)
        if (rule->recipe && rule->prerequisites.count == 0)
            return true;
    return false;
}

// Returns the makefiles that have a rule, or need one, with the last that was read first.
static Goals makefiles_to_remake(Make *make) {
    const MakeOptions *options = &make->options;
    const MakefileList *makefiles = reader_makefiles(make);
    Target **targets = NEW_ARRAY(make->arena, Target *, makefiles->count);
    for (uint32_t i = 0; i < makefiles->count; i++)
        targets[i] = graph_target(make, str_from(makefiles->items[i].name));
    read_times_ahead(make);

    Goals goals = {0};
    bool is_pretence = options->dry_run || options->question || options->touch;
    for (uint32_t i = makefiles->count; i-- > 0;) {
        Target *target = targets[i];
        const Makefile *makefile = &makefiles->items[i];
        if (is_always_remade(target) || (target->is_goal && is_pretence))
            continue;
        if (makefile->error == 0 && !target->is_target) {
            if (!target->was_searched)
                find_implicit_rule(make, target);
            if (!target->recipe)
                continue;
        }
        PUSH(make->arena, &goals, (Goal){target, makefile, .old_time = target_time(make, target)});
    }
    return goals;
}

MakefileStatus update_makefiles(Make *make, const TargetList *goals) {
    for (uint32_t i = 0; i < goals->count; i++)
        goals->items[i]->is_goal = goals->items[i]->is_mentioned = true;
    // After a restart, -W and -B would have the makefiles remade for ever.
    if (make->restarts == 0)
        pretend_files_are_new(make);
    Goals makefiles = makefiles_to_remake(make);
    crew_dismiss(make);

    MakeOptions *options = &make->options;
    MakeOptions asked = *options;
    options->dry_run = options->question = options->touch = false;
    reach_goals(make, &makefiles, options->always_make && make->restarts == 0);
    *options = asked;

    bool any_remade = false;
    bool any_failed = false;
    for (uint32_t i = 0; i < makefiles.count; i++) {
        const Goal *goal = &makefiles.items[i];
        Timestamp time = final_time(make, goal->target);
        if (goal->outcome != OUTCOME_SUCCESS) {
            if (goal->makefile->is_optional)
                continue;
            make_error(make, NOWHERE, "Failed to remake makefile '%s'.", goal->target->name.text);
            any_failed = true;
        }
        if (time == goal->old_time || time == TIME_MISSING)
            continue;
        if (make->restarts == MOST_RESTARTS)
            make_fatal(make, goal->target->where,
                       "makefile '%s' is still out of date after %d restarts",
                       goal->target->name.text, MOST_RESTARTS);
        any_remade = true;
    }
    return any_remade ? MAKEFILES_REMADE : any_failed ? MAKEFILES_FAILED : MAKEFILES_CURRENT;
}

// Looking at a file ahead of the walk must not settle its time, which a recipe may yet change.
static Timestamp peek_time(const Target *target) {
    if (target->early_time != TIME_UNKNOWN)
        return target->early_time;
    return file_time_at(AT_FDCWD, target->path.text);
}

// Estimates the recipes that will run for `target`, and sets its mark to `stale` if it will change.
static uint32_t count_recipes(Make *make, Target *target, uint32_t stale) {
    if (target->mark >= stale - 1 || target->state == TARGET_FINISHED)
        return 0;
    target->mark = stale - 1;
    Timestamp time = target->is_phony ? TIME_MISSING : peek_time(target);
    bool is_stale = time == TIME_MISSING || make->options.always_make;
    uint32_t count = 0;
    for (const Target *rule = target; rule; rule = rule->next_rule) {
        for (uint32_t i = 0; i < rule->prerequisites.count; i++) {
            const Prerequisite *needed = &rule->prerequisites.items[i];
            count += count_recipes(make, needed->target, stale);
            is_stale |= !needed->is_order_only &&
                        (needed->target->mark == stale || peek_time(needed->target) > time);
        }
    }
    if (is_stale)
        target->mark = stale;
    return count + (is_stale && (target->recipe || !target->is_phony));
}

Outcome update_goals(Make *make, const TargetList *targets) {
    Graph *graph = make->graph;
    if (make->restarts != 0)
        pretend_files_are_new(make);
    Goals goals = {0};
    uint32_t expected = 0;
    graph->mark += 2;
    for (uint32_t i = 0; i < targets->count; i++) {
        targets->items[i]->is_goal = true;
        PUSH(make->arena, &goals, (Goal){.target = targets->items[i]});
        if (jobs_show_progress(make))
            expected += count_recipes(make, targets->items[i], graph->mark);
    }
    jobs_expect(make, expected);
    Outcome outcome = reach_goals(make, &goals, make->options.always_make);
    if (graph->has_clock_skew)
        make_error(make, NOWHERE, "warning:  Clock skew detected.  Your build may be incomplete.");
    return outcome;
}

void remove_intermediates(Make *make, bool interrupted) {
    Graph *graph = make->graph;
    const MakeOptions *options = &make->options;
    if (!graph || options->question || options->touch || graph->is_all_secondary ||
        (interrupted && options->dry_run))
        return;
    Buffer removed = {.arena = make->arena};
    TargetList made = graph->intermediates;
    graph->intermediates.count = 0;
    for (uint32_t i = 0; i < made.count; i++) {
        const Target *target = made.items[i];
        const char *path = target->path.text;
        if (target->is_precious || target->is_secondary || target->is_goal || target->is_phony)
            continue;
        if (!options->dry_run && unlink(path) != 0) {
            if (errno != ENOENT)
                make_error(make, NOWHERE, "unlink: %s: %s", path, strerror(errno));
        } else if (interrupted) {
            make_error(make, NOWHERE, "*** Deleting intermediate file '%s'", path);
        } else {
            buffer_format(&removed, " %s", path);
        }
    }
    if (removed.length != 0 && !options->silent && !graph->is_silent)
        make_print(make, "rm%s\n", buffer_terminate(&removed));
}
