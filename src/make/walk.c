// The walk that brings targets up to date. Each pass goes depth first from the goals and starts
// every recipe that is ready. A serial run needs one pass; a parallel one makes another, over what
// is not yet finished, whenever a job ends.
#include "make/walk.h"

#include "base/fail.h"
#include "make/job.h"

enum { MAX_DEPTH = 100000 };

typedef struct TargetJob {
    Job job;
    Goal *goal;
} TargetJob;

// What has been learnt from the prerequisites of one target.
typedef struct {
    Timestamp time; // of that target
    Outcome outcome;
    bool is_waiting;
    bool is_stale;
    bool is_order_only; // of the way by which the present prerequisite was reached
    uint32_t mark;      // of the intermediate files seen so far; one less if seen only for order
} Verdict;

static uint32_t group_size(const Target *target) {
    return target->group ? target->group->count : 1;
}

static Target *group_member(Target *target, uint32_t index) {
    return target->group ? target->group->items[index] : target;
}

static bool is_optional(const Goal *goal) {
    return goal->makefile && goal->makefile->is_optional;
}

// An included makefile that is missing is reported only when it turns out that it cannot be made.
static void report_missing_include(Make *make, Goal *goal) {
    const Makefile *makefile = goal->makefile;
    if (makefile && makefile->is_included && makefile->error != 0 && !goal->is_reported)
        make_error(make, makefile->where, "%s: %s", makefile->name, strerror(makefile->error));
    goal->is_reported = true;
}

static void before_job_error(Make *make, void *owner) {
    report_missing_include(make, ((Target *)owner)->job->goal);
}

static void report_no_rule(Walk *walk, Target *target) {
    Make *make = walk->make;
    target->has_unreported_failure = false;
    for (uint32_t i = 0; i < target->prerequisites.count; i++) {
        Target *cause = target->prerequisites.items[i].target;
        if (cause->has_unreported_failure) {
            cause->parent = target;
            report_no_rule(walk, cause);
            return;
        }
    }
    report_missing_include(make, walk->goal);
    const char *text = arena_format(make->arena, "No rule to make target '%s'", target->name.text);
    if (target->parent)
        text = arena_format(make->arena, "%s, needed by '%s'", text, target->parent->name.text);
    if (make->options.keep_going)
        make_error(make, NOWHERE, "*** %s.", text);
    else
        make_report_fatal(make, NOWHERE, "%s", text);
    if (make->explain)
        explain_no_rule(make, target);
    if (!make->options.keep_going)
        unwind();
}

static void finish(Target *target, Outcome outcome) {
    target->state = TARGET_FINISHED;
    target->outcome = outcome;
}

static void finish_recipe(Make *make, Target *target) {
    const MakeOptions *options = &make->options;
    const Job *job = &target->job->job;
    Outcome outcome = job->status == JOB_SUCCEEDED     ? OUTCOME_SUCCESS
                      : job->status == JOB_OUT_OF_DATE ? OUTCOME_STALE
                                                       : OUTCOME_FAILED;
    bool is_pretence =
        (options->dry_run || options->question || options->touch) && !job->is_all_recursive;
    if (options->touch && is_pretence && outcome == OUTCOME_SUCCESS && !target->is_phony) {
        target->job->goal->ran_commands = true;
        if (!touch_target(make, target))
            outcome = OUTCOME_FAILED;
    }
    for (uint32_t i = 0; i < group_size(target); i++) {
        Target *member = group_member(target, i);
        finish(member, outcome);
        member->was_remade = true;
        member->has_unreported_failure = outcome == OUTCOME_FAILED && job->is_optional;
        if (!member->is_phony)
            member->time = is_pretence ? TIME_NEWEST : TIME_UNKNOWN;
    }
    if (target->next_rule) // which waits for this one, and may be visited in the same pass
        jobs_order_so_far(make);
    if (job->status == JOB_FAILED && !job->is_optional && !options->keep_going)
        unwind();
}

bool collect_jobs(Make *make, bool block) {
    bool any = false;
    for (Job *job; (job = job_wait(make, block && !any)); any = true)
        finish_recipe(make, job->owner);
    return any;
}

// A target that ran no recipe stands for its own prerequisites.
static void note_awaited_jobs(Make *make, const Target *target, Job *job, uint32_t mark) {
    for (uint32_t i = 0; i < target->prerequisites.count; i++) {
        Target *other = target->prerequisites.items[i].target;
        if (other->mark == mark)
            continue;
        other->mark = mark;
        if (other->job)
            PUSH(make->arena, &job->waited_for, other);
        else
            note_awaited_jobs(make, other, job, mark);
    }
}

static void describe_job(Walk *walk, Target *target, Job *job) {
    Make *make = walk->make;
    const Graph *graph = make->graph;
    *job = (Job){
        .owner = target,
        .target = target->path.text,
        .lines = target->recipe->lines.items,
        .line_count = target->recipe->lines.count,
        .location = target->recipe->where,
        .scope = recipe_scope(make, target, (Str){0}),
        .is_silent = target->is_silent || graph->is_silent,
        .ignores_errors = target->ignores_errors || graph->ignores_errors,
        .is_one_shell = make->one_shell,
        .deletes_on_error = graph->deletes_on_error,
        .is_optional = is_optional(walk->goal),
        .before_error = before_job_error,
    };
    for (uint32_t i = 0; i < group_size(target); i++) {
        const Target *member = group_member(target, i);
        Str archive;
        Str name;
        if (!member->is_phony && !member->is_precious)
            PUSH(make->arena, &job->outputs,
                 (JobOutput){member->path.text, split_member(member->path, &archive, &name)});
    }
    if (make->options.profile)
        note_awaited_jobs(make, target, job, ++make->graph->mark);
}

static void run_recipe(Walk *walk, Target *target) {
    Make *make = walk->make;
    if (make->options.why || make->options.trace || make->options.debug)
        explain_remaking(make, target);
    target->job = NEW(make->arena, TargetJob);
    target->job->goal = walk->goal;
    Job *job = &target->job->job;
    describe_job(walk, target, job);
    for (uint32_t i = 0; i < group_size(target); i++) {
        Target *member = group_member(target, i);
        if (member->state != TARGET_FINISHED)
            member->state = TARGET_RUNNING;
        if (member->is_intermediate)
            PUSH(make->arena, &make->graph->intermediates, member);
    }
    JobStatus status = job_start(make, job);
    walk->goal->ran_commands |= job->commands_started != 0 || status == JOB_RUNNING;
    if (status != JOB_RUNNING)
        finish_recipe(make, target);
    collect_jobs(make, false);
}

static void remake(Walk *walk, Target *target) {
    target->is_made_here = target->path.text != target->name.text;
    target->path = target->name;
    if (target->recipe) {
        run_recipe(walk, target);
    } else if (target->is_target) {
        finish(target, OUTCOME_SUCCESS);
    } else {
        finish(target, OUTCOME_FAILED);
        target->has_unreported_failure = true;
        if (!is_optional(walk->goal))
            report_no_rule(walk, target);
    }
}

static void choose_recipe(Make *make, Target *target) {
    if (!target->recipe && !target->is_phony && !target->was_searched)
        find_implicit_rule(make, target);
    if (!target->recipe && !target->is_target && make->graph->default_recipe) {
        target->recipe = make->graph->default_recipe;
        target->has_default_recipe = true;
    }
}

static bool must_stop(const Walk *walk, Outcome outcome) {
    return outcome != OUTCOME_SUCCESS && !walk->make->options.keep_going;
}

Timestamp final_time(Make *make, Target *target) {
    Timestamp time = target_time(make, target);
    for (Target *rule = target->next_rule; rule; rule = rule->next_rule)
        if (rule->was_remade)
            time = time == TIME_NEWEST ? time : target_time(make, rule);
    return time;
}

static void update(Walk *walk, Target *target, Verdict *verdict);
static void judge_prerequisites(Walk *walk, Target *target, Target *owner, Verdict *verdict);

static void enter(Walk *walk, Target *target) {
    if (++walk->depth > MAX_DEPTH)
        make_fatal(walk->make, (target->is_target ? target : target->parent)->where,
                   "prerequisites are nested more than %d deep at '%s'", MAX_DEPTH,
                   target->name.text);
    first_rule(target)->is_visiting = true;
}

static void leave(Walk *walk, Target *target) {
    walk->depth--;
    first_rule(target)->is_visiting = false;
}

// An intermediate file is not made just because it is missing: what it is made from decides.
static void judge_intermediate(Walk *walk, Target *target, Verdict *verdict) {
    uint32_t mark = verdict->mark - verdict->is_order_only;
    if (target->mark == verdict->mark || target->mark == mark)
        return;
    target->mark = mark;
    choose_recipe(walk->make, target);
    if (target_time(walk->make, target) > MAX(verdict->time, TIME_MISSING)) {
        verdict->is_stale = true;
        return;
    }
    enter(walk, target);
    judge_prerequisites(walk, target, target, verdict);
    leave(walk, target);
}

static bool is_skippable(const Target *target) {
    return target->is_intermediate && !target->is_phony;
}

static void drop_circular(Make *make, Target *target, PrerequisiteList *list, uint32_t index) {
    const Target *needed = list->items[index].target;
    make_error(make, NOWHERE, "Circular %s <- %s dependency dropped.", target->name.text,
               needed->name.text);
    if (make->explain)
        explain_cycle(make, target, needed);
    list->count--;
    memmove(list->items + index, list->items + index + 1,
            (list->count - index) * sizeof *list->items);
}

// Updates the prerequisites of `owner`, which is `target` or in its group.
static void judge_prerequisites(Walk *walk, Target *target, Target *owner, Verdict *verdict) {
    Make *make = walk->make;
    PrerequisiteList *list = &owner->prerequisites;
    for (uint32_t i = 0; i < list->count && !must_stop(walk, verdict->outcome); i++) {
        Target *needed = list->items[i].target;
        bool was_stale = verdict->is_stale;
        bool is_settled = needed->state == TARGET_FINISHED && needed->outcome == OUTCOME_SUCCESS &&
                          !needed->next_rule && !needed->is_intermediate;
        if (!is_settled) {
            target_time(make, needed);
            needed = list->items[i].target = target_resolve(needed);
            if (needed->is_visiting) {
                if (owner == target)
                    drop_circular(make, target, list, i--);
                continue;
            }
            needed->parent = target;
        }
        if (is_skippable(needed)) {
            bool was_order_only = verdict->is_order_only;
            verdict->is_order_only |= list->items[i].is_order_only;
            judge_intermediate(walk, needed, verdict);
            verdict->is_order_only = was_order_only;
        } else {
            if (!is_settled)
                update(walk, needed, verdict);
            Timestamp time = final_time(make, needed);
            verdict->is_stale |= time == TIME_MISSING || time > verdict->time;
        }
        if (list->items[i].is_order_only)
            verdict->is_stale = was_stale;
    }
}

static void update_intermediates(Walk *walk, Target *target, Verdict *verdict) {
    for (uint32_t i = 0; i < target->prerequisites.count && !must_stop(walk, verdict->outcome);
         i++) {
        Target *needed = target->prerequisites.items[i].target;
        if (is_skippable(needed) && !needed->is_visiting) {
            needed->parent = target;
            update(walk, needed, verdict);
            target_time(walk->make, needed); // for $?
        }
    }
}

// The latest that a target may have been made, given that some tools drop the fraction of a second.
static Timestamp latest_time(Make *make, Target *target) {
    Timestamp time = target_time(make, target);
    if (!target->has_coarse_time || time < TIME_EPOCH || time == TIME_NEWEST)
        return time;
    uint64_t fraction = (time - TIME_EPOCH) % NANOSECONDS;
    if (fraction != 0)
        make_error(make, NOWHERE,
                   "*** Warning: .LOW_RESOLUTION_TIME file '%s' has a high resolution time stamp",
                   target->name.text);
    return time - fraction + NANOSECONDS - 1;
}

static bool any_prerequisite_changed(const Target *target) {
    for (uint32_t i = 0; i < target->prerequisites.count; i++) {
        const Target *needed = target->prerequisites.items[i].target;
        if (needed->was_remade || needed->time == TIME_MISSING)
            return true;
    }
    return false;
}

static void give_up_on(Walk *walk, Target *target, Outcome outcome) {
    const MakeOptions *options = &walk->make->options;
    finish(target, outcome);
    target->has_unreported_failure = is_optional(walk->goal);
    if (walk->depth == 0 && options->keep_going && !options->dry_run && !options->question &&
        !walk->goal->makefile)
        make_error(walk->make, NOWHERE, "Target '%s' not remade because of errors.",
                   target->name.text);
}

static void update_rule(Walk *walk, Target *target) {
    Make *make = walk->make;
    make->graph->mark += 2;
    Verdict verdict = {.mark = make->graph->mark};
    verdict.time = latest_time(make, target);
    verdict.is_stale = verdict.time == TIME_MISSING;
    choose_recipe(make, target);
    enter(walk, target);
    judge_prerequisites(walk, target, target, &verdict);
    for (uint32_t i = 0; target->group && i < target->group->count; i++)
        if (target->group->items[i] != target)
            judge_prerequisites(walk, target, target->group->items[i], &verdict);
    if (verdict.is_stale || walk->always_make)
        update_intermediates(walk, target, &verdict);
    leave(walk, target);

    if (target->state > TARGET_WAITING) // a prerequisite's recipe makes this one too
        return;
    if (verdict.is_waiting) {
        target->state = TARGET_WAITING;
        return;
    }
    if (verdict.outcome != OUTCOME_SUCCESS) {
        give_up_on(walk, target, verdict.outcome);
        return;
    }
    bool is_stale = verdict.is_stale;
    if (target->recipe)
        is_stale |= walk->always_make || (target->first_rule && target->prerequisites.count == 0);
    else if (is_stale && verdict.time != TIME_MISSING)
        is_stale = any_prerequisite_changed(target);
    if (is_stale)
        remake(walk, target);
    else
        finish(target, OUTCOME_SUCCESS);
}

// Takes the target as far as it can go in this pass, and adds its state to `verdict`.
static void update(Walk *walk, Target *target, Verdict *verdict) {
    uint32_t pass = walk->make->graph->pass;
    for (Target *rule = target; rule; rule = rule->next_rule) {
        if (rule->has_unreported_failure && !is_optional(walk->goal))
            report_no_rule(walk, rule);
        if (rule->state <= TARGET_WAITING && rule->pass != pass) {
            rule->pass = pass;
            update_rule(walk, rule);
        }
        if (rule->state != TARGET_FINISHED) {
            verdict->is_waiting = true;
            return;
        }
        verdict->outcome = MAX(verdict->outcome, (Outcome)rule->outcome);
        if (must_stop(walk, rule->outcome))
            return;
    }
}

bool advance_goal(Walk *walk, Goal *goal) {
    walk->goal = goal;
    target_time(walk->make, goal->target);
    goal->target = target_resolve(goal->target);
    if (goal->target->state == TARGET_UNSEEN)
        goal->target->parent = NULL;
    Verdict verdict = {0};
    update(walk, goal->target, &verdict);
    goal->outcome = verdict.outcome;
    return !verdict.is_waiting;
}
