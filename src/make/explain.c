// The lines that say why: why a recipe runs, who needed a file that cannot be made, and what a
// cycle goes through.
#include "base/file.h"
#include "base/spelling.h"
#include "make/graph_state.h"

#include <dirent.h>

// Each may go through the whole graph, so a run full of mistakes gets only so many.
static bool may_explain(Make *make) {
    enum { MOST_EXPLANATIONS = 100 };
    return make->graph->explanations++ < MOST_EXPLANATIONS;
}

// Appends "a -> b -> target", going back as far as `start`, or to the goal.
static void append_path(Make *make, Buffer *text, const Target *start, const Target *target) {
    Vector(const Target *) path = {0};
    for (; target; target = first_rule(target)->parent) {
        PUSH(make->arena, &path, target);
        if (start && (target == start || target->first_rule == start))
            break;
    }
    while (path.count-- > 0)
        buffer_format(text, "%s%s", path.items[path.count]->name.text, path.count ? " -> " : "");
}

static void consider_neighbours(Make *make, Speller *speller, const char *name) {
    const char *prefix = path_folder(make->arena, name);
    DIR *folder = opendir(*prefix ? prefix : ".");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            speller_consider(speller,
                             str_from(arena_format(make->arena, "%s%s", prefix, entry->d_name)));
    closedir(folder);
}

void explain_no_rule(Make *make, const Target *target) {
    if (!may_explain(make))
        return;
    Buffer text = {.arena = make->arena};
    if (target->parent) {
        buffer_text(&text, "  needed through: ");
        append_path(make, &text, NULL, target);
        buffer_byte(&text, '\n');
    }
    Speller speller = speller_for(target->name);
    const TargetList *targets = &make->graph->targets;
    for (uint32_t i = 0; i < targets->count; i++)
        if (targets->items[i]->is_target && targets->items[i] != target->parent)
            speller_consider(&speller, targets->items[i]->name);
    consider_neighbours(make, &speller, target->name.text);
    if (speller.best.text)
        buffer_format(&text, "  did you mean '%.*s'?\n", STR_ARGS(speller.best));
    if (text.length != 0)
        make_write(make, 2, buffer_contents(&text));
}

void explain_cycle(Make *make, const Target *target, const Target *prerequisite) {
    if (!may_explain(make))
        return;
    Buffer text = {.arena = make->arena};
    buffer_text(&text, "  the cycle: ");
    append_path(make, &text, prerequisite, target);
    buffer_format(&text, " -> %s\n", prerequisite->name.text);
    make_write(make, 2, buffer_contents(&text));
}

static const char *reason_for(Make *make, const Target *target) {
    if (target->is_phony)
        return "it is phony";
    if (target->time == TIME_MISSING)
        return "it does not exist";
    const char *reason = NULL;
    unsigned others = 0;
    for (uint32_t i = 0; i < target->prerequisites.count; i++) {
        const Target *needed = target->prerequisites.items[i].target;
        if (target->prerequisites.items[i].is_order_only ||
            (needed->time != TIME_MISSING && needed->time <= target->time))
            continue;
        const char *how = needed->is_phony               ? "is phony"
                          : needed->time == TIME_MISSING ? "does not exist"
                          : needed->was_remade           ? "was remade"
                                                         : "is newer";
        if (reason)
            others++;
        else
            reason = arena_format(make->arena, "'%s' %s", needed->path.text, how);
    }
    if (reason)
        return others ? arena_format(make->arena, "%s (and %u more)", reason, others) : reason;
    if (make->options.always_make)
        return "-B was given";
    return target->group ? "another target of its group is out of date"
                         : "its '::' rule has no prerequisites";
}

void explain_remaking(Make *make, Target *target) {
    const char *name = target->path.text;
    if (make->options.why)
        make_message(make, "making '%s' because %s", name, reason_for(make, target));
    if (make->options.debug)
        make_print(make, "Must remake target '%s'.\n", name);
    if (!make->options.trace)
        return;
    const char *place = location_text(make->arena, target->recipe->where);
    Str newer = automatic_value(make, target, '?');
    if (newer.length == 0)
        make_print(make, "%s: target '%s' does not exist\n", place, name);
    else
        make_print(make, "%s: update target '%s' due to: %s\n", place, name, newer.text);
}
