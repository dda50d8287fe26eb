// The table of targets, and the step that ends the reading: special targets, the second expansion
// and what the command line says about files.
#include "make/graph_state.h"

void graph_create(Make *make) {
    Graph *graph = make->graph = NEW(make->arena, Graph);
    graph->by_name = graph->impossible = graph->archives = (Map){.arena = make->arena};
    graph->scratch = (Arena){.heap = make->heap};
    graph->suffixes = graph_target(make, STR(".SUFFIXES"));
    add_builtin_suffixes(make);
}

Target *target_create(Make *make, Str name) {
    Target *target = NEW(make->arena, Target);
    target->name = target->path = arena_str(make->arena, name);
    return target;
}

Target *graph_target_hashed(Make *make, Str name, uint32_t hash) {
    Graph *graph = make->graph;
    MapEntry *entry = map_entry_hashed(&graph->by_name, name, hash);
    if (!entry->value) {
        Target *target = target_create(make, name);
        entry->key = target->name.text;
        entry->value = target;
        PUSH(make->arena, &graph->targets, target);
    }
    return entry->value;
}

Target *graph_target(Make *make, Str name) {
    name = without_dot_slash(name);
    return graph_target_hashed(make, name, (uint32_t)hash_bytes(name));
}

Target *graph_find_hashed(const Make *make, Str name, uint32_t hash) {
    return map_get_hashed(&make->graph->by_name, name, hash);
}

void graph_reserve(Make *make, size_t count) {
    Graph *graph = make->graph;
    map_reserve(&graph->by_name, graph->by_name.count + count);
    RESERVE(make->arena, &graph->targets, count);
}

Target *graph_find(const Make *make, Str name) {
    return map_get(&make->graph->by_name, without_dot_slash(name));
}

void target_add_prerequisites(Make *make, Target *target, const PrerequisiteList *added,
                              bool in_front) {
    if (added->count == 0)
        return;
    PrerequisiteList *list = &target->prerequisites;
    RESERVE(make->arena, list, added->count);
    Prerequisite *place = list->items + (in_front ? 0 : list->count);
    if (in_front)
        memmove(place + added->count, place, list->count * sizeof *place);
    memcpy(place, added->items, added->count * sizeof *place);
    list->count += added->count;
}

// Replaces the deferred prerequisite at `index` by what it expands to, and returns their number.
static uint32_t expand_deferred(Make *make, Target *target, uint32_t index) {
    PrerequisiteList old = target->prerequisites;
    const Target *deferred = old.items[index].target;
    make->reading = target->recipe ? target->recipe->where : NOWHERE;
    Str text = expand(make, recipe_scope(make, target, deferred->stem), deferred->name);
    make->reading = NOWHERE;

    PrerequisiteList added = {0};
    parse_prerequisites(make, text, deferred->stem, &added);
    PrerequisiteList after = {old.items + index + 1, old.count - index - 1, 0};
    target->prerequisites.count = target->prerequisites.capacity = index;
    target->prerequisites.items = arena_copy(make->arena, old.items, index * sizeof *old.items);
    target_add_prerequisites(make, target, &added, false);
    target_add_prerequisites(make, target, &after, false);
    return added.count;
}

static void expand_second_time(Make *make) {
    Graph *graph = make->graph;
    for (uint32_t i = 0; i < graph->targets.count; i++)
        for (Target *rule = graph->targets.items[i]; rule; rule = rule->next_rule)
            for (uint32_t index = 0; index < rule->prerequisites.count;)
                index += rule->prerequisites.items[index].is_deferred
                             ? expand_deferred(make, rule, index)
                             : 1;
    // A target inherits variables from one that needs it, and none was known yet.
    for (uint32_t i = 0; i < graph->targets.count; i++)
        for (Target *rule = graph->targets.items[i]; rule; rule = rule->next_rule)
            rule->scope = NULL;
}

typedef enum { PHONY, PRECIOUS, COARSE_TIME, INTERMEDIATE, SECONDARY, SILENT, IGNORE } Attribute;

static const char *const attribute_names[] = {
    [PHONY] = ".PHONY",
    [PRECIOUS] = ".PRECIOUS",
    [COARSE_TIME] = ".LOW_RESOLUTION_TIME",
    [INTERMEDIATE] = ".INTERMEDIATE",
    [SECONDARY] = ".SECONDARY",
    [SILENT] = ".SILENT",
    [IGNORE] = ".IGNORE",
};

static void give_attribute(Target *target, Attribute attribute) {
    for (; target; target = target->next_rule) {
        target->is_phony |= attribute == PHONY;
        target->is_target |= attribute == PHONY;
        target->is_precious |= attribute == PRECIOUS;
        target->has_coarse_time |= attribute == COARSE_TIME;
        target->is_intermediate |= attribute == INTERMEDIATE || attribute == SECONDARY;
        target->is_secondary |= attribute == SECONDARY;
        target->is_silent |= attribute == SILENT;
        target->ignores_errors |= attribute == IGNORE;
        if (attribute == PHONY)
            target->time = TIME_MISSING;
    }
}

// Returns the special target if a rule has it.
static Target *find_special(Make *make, const char *name) {
    Target *target = graph_find(make, str_from(name));
    return target && target->is_target ? target : NULL;
}

static bool applies_to_all(Make *make, Attribute attribute) {
    const Target *special = find_special(make, attribute_names[attribute]);
    return special && special->prerequisites.count == 0;
}

static void obey_special_targets(Make *make) {
    Graph *graph = make->graph;
    for (Attribute attribute = 0; attribute < COUNT_OF(attribute_names); attribute++)
        for (Target *rule = find_special(make, attribute_names[attribute]); rule;
             rule = rule->next_rule)
            for (uint32_t i = 0; i < rule->prerequisites.count; i++)
                give_attribute(rule->prerequisites.items[i].target, attribute);

    graph->is_all_secondary = applies_to_all(make, SECONDARY);
    graph->is_silent = applies_to_all(make, SILENT);
    graph->ignores_errors = applies_to_all(make, IGNORE);
    graph->deletes_on_error = find_special(make, ".DELETE_ON_ERROR");
    if (find_special(make, ".EXPORT_ALL_VARIABLES"))
        make->export_all = true;
    if (find_special(make, ".NOTPARALLEL"))
        make->options.jobs = 1;
    const Target *fallback = find_special(make, ".DEFAULT");
    graph->default_recipe = fallback ? fallback->recipe : NULL;
    for (uint32_t i = 0; graph->is_all_secondary && i < graph->targets.count; i++)
        graph->targets.items[i]->is_intermediate = true;
}

static PrerequisiteList extra_prerequisites(Make *make, const Scope *scope) {
    PrerequisiteList list = {0};
    parse_prerequisites(make, expand_variable(make, scope, STR(".EXTRA_PREREQS")), (Str){0}, &list);
    for (uint32_t i = 0; i < list.count; i++)
        list.items[i].is_extra = true;
    return list;
}

static void add_extra_prerequisites(Make *make) {
    Graph *graph = make->graph;
    PrerequisiteList global = extra_prerequisites(make, NULL);
    for (uint32_t i = 0; i < graph->targets.count; i++) {
        Target *target = graph->targets.items[i];
        PrerequisiteList list = target->is_target ? global : (PrerequisiteList){0};
        if (target->variables)
            list = extra_prerequisites(make, &(Scope){.set = target->variables});
        bool is_among_them = false;
        for (uint32_t j = 0; j < list.count; j++)
            is_among_them |= list.items[j].target == target;
        if (!is_among_them && target != graph->suffixes)
            target_add_prerequisites(make, target, &list, false);
    }
    graph->extra_prerequisites = global;
}

void graph_finish(Make *make) {
    Graph *graph = make->graph;
    graph->is_finished = true;
    if (make->second_expansion)
        expand_second_time(make);
    obey_special_targets(make);
    add_implied_pattern_rules(make);
    add_extra_prerequisites(make);
    finish_search_paths(make);
    for (uint32_t i = 0; i < make->options.old_files.count; i++) {
        Target *old = graph_target(make, str_from(make->options.old_files.items[i]));
        for (; old; old = old->next_rule) {
            old->time = TIME_OLDEST;
            old->state = TARGET_FINISHED;
        }
    }
}
