// The graph as text: the rules of -p, the targets of --list and the drawing of --graph.
#include "make/graph_state.h"

#include <stdlib.h>

static void print_recipe(Make *make, const Recipe *recipe) {
    if (recipe && recipe->where.file)
        make_print(make, "#  recipe to execute (from '%s', line %u):\n", recipe->where.file,
                   recipe->where.line);
    else if (recipe)
        make_print(make, "#  recipe to execute (built-in):\n");
    for (uint32_t i = 0; recipe && i < recipe->lines.count; i++)
        make_print(make, "\t%.*s\n", STR_ARGS(recipe->lines.items[i]));
}

static void append_pattern(Buffer *text, const Pattern *pattern) {
    pattern_fill(pattern, STR("%"), text);
}

static void print_pattern_rule(Make *make, const PatternRule *rule) {
    Buffer text = {.arena = make->arena};
    for (uint32_t i = 0; i < rule->targets.count; i++) {
        buffer_byte(&text, i == 0 ? '\n' : ' ');
        append_pattern(&text, &rule->targets.items[i]);
    }
    buffer_text(&text, rule->is_terminal ? "::" : ":");
    for (uint32_t i = 0; i < rule->prerequisites.count; i++) {
        buffer_text(&text, i == rule->normal_count ? " | " : " ");
        append_pattern(&text, &rule->prerequisites.items[i]);
    }
    if (rule->deferred.text)
        buffer_format(&text, " %s", rule->deferred.text);
    make_print(make, "%s\n", buffer_terminate(&text));
    print_recipe(make, rule->recipe);
}

static void print_rule_line(Make *make, const Target *target) {
    Buffer text = {.arena = make->arena};
    buffer_format(&text, "%s%s", target->name.text, target->first_rule ? "::" : ":");
    for (int order_only = 0; order_only < 2; order_only++) {
        const char *gap = order_only ? " | " : " ";
        for (uint32_t i = 0; i < target->prerequisites.count; i++) {
            if (target->prerequisites.items[i].is_order_only != order_only)
                continue;
            buffer_format(&text, "%s%s", gap, target->prerequisites.items[i].target->name.text);
            gap = " ";
        }
    }
    make_print(make, "%s\n", buffer_terminate(&text));
}

static void print_target(Make *make, const Target *target) {
    make_print(make, "\n");
    if (target->variables)
        variable_set_print(make, target->variables,
                           arena_format(make->arena, "%s: ", target->name.text));
    if (!target->is_target)
        make_print(make, "# Not a target:\n");
    print_rule_line(make, target);
    const struct {
        bool holds;
        const char *text;
    } notes[] = {
        {target->is_precious, "Precious file (prerequisite of .PRECIOUS)."},
        {target->is_phony, "Phony target (prerequisite of .PHONY)."},
        {target->is_goal, "Command line target."},
        {target->is_built_in, "Builtin rule"},
        {target->was_searched, "Implicit rule search has been done."},
        {!target->was_searched, "Implicit rule search has not been done."},
        {target->is_intermediate, "File is an intermediate prerequisite."},
        {target->time == TIME_UNKNOWN, "Modification time never checked."},
        {target->time == TIME_MISSING, "File does not exist."},
        {target->state == TARGET_FINISHED, "File has been updated."},
        {target->state != TARGET_FINISHED, "File has not been updated."},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].holds)
            make_print(make, "#  %s\n", notes[i].text);
    print_recipe(make, target->recipe);
}

void graph_print_rules(Make *make) {
    const Graph *graph = make->graph;
    make_print(make, "\n# Implicit Rules\n");
    for (uint32_t i = 0; i < graph->pattern_rules.count; i++)
        print_pattern_rule(make, graph->pattern_rules.items[i]);
    make_print(make, "\n# Files\n");
    for (uint32_t i = 0; i < graph->targets.count; i++)
        for (const Target *rule = graph->targets.items[i]; rule; rule = rule->next_rule)
            print_target(make, rule);
    make_print(make, "\n# VPATH Search Paths\n\n");
    for (uint32_t i = 0; i < graph->search_paths.count; i++) {
        const SearchPath *path = &graph->search_paths.items[i];
        Buffer text = {.arena = make->arena};
        append_pattern(&text, &path->pattern);
        for (uint32_t j = 0; j < path->folders.count; j++)
            buffer_format(&text, "%c%.*s", j == 0 ? ' ' : ':', STR_ARGS(path->folders.items[j]));
        make_print(make, "vpath %s\n", buffer_terminate(&text));
    }
}

void graph_print_targets(Make *make) {
    const TargetList *targets = &make->graph->targets;
    Words names = {0};
    for (uint32_t i = 0; i < targets->count; i++) {
        const Target *target = targets->items[i];
        bool is_special = target->name.text[0] == '.' && !strchr(target->name.text, '/');
        bool does_something =
            target->recipe || target->is_phony || target->prerequisites.count != 0;
        if (target->is_target && does_something && (!is_special || target->is_phony))
            PUSH(make->arena, &names, target->name);
    }
    if (names.count != 0)
        qsort(names.items, names.count, sizeof *names.items, compare_strings);
    for (uint32_t i = 0; i < names.count; i++)
        make_print(make, "%s\n", names.items[i].text);
}

static void append_quoted(Buffer *text, const Target *target) {
    buffer_byte(text, '"');
    for (const char *next = target->name.text; *next; next++) {
        if (*next == '"' || *next == '\\')
            buffer_byte(text, '\\');
        buffer_byte(text, *next);
    }
    buffer_byte(text, '"');
}

static void enqueue(Make *make, TargetList *queue, Map *seen, Target *target) {
    MapEntry *entry = map_entry(seen, target->name);
    if (!entry->value)
        PUSH(make->arena, queue, target);
    entry->value = target;
}

void graph_print_graphviz(Make *make, const TargetList *goals) {
    TargetList queue = {0};
    Map seen = {.arena = make->arena};
    for (uint32_t i = 0; i < goals->count; i++)
        enqueue(make, &queue, &seen, goals->items[i]);
    Buffer text = {.arena = make->arena};
    buffer_text(&text, "digraph make {\n    rankdir=LR;\n    node [shape=box];\n");
    for (uint32_t next = 0; next < queue.count; next++) {
        Target *target = queue.items[next];
        if (!target->recipe && !target->is_phony && !target->was_searched)
            find_implicit_rule(make, target);
        buffer_text(&text, "    ");
        append_quoted(&text, target);
        buffer_text(&text, target->is_phony ? " [shape=ellipse];\n" : ";\n");
        uint32_t mark = ++make->graph->mark;
        for (const Target *rule = target; rule; rule = rule->next_rule) {
            for (uint32_t i = 0; i < rule->prerequisites.count; i++) {
                const Prerequisite *needed = &rule->prerequisites.items[i];
                if (needed->target->mark == mark)
                    continue;
                needed->target->mark = mark;
                enqueue(make, &queue, &seen, needed->target);
                buffer_text(&text, "    ");
                append_quoted(&text, target);
                buffer_text(&text, " -> ");
                append_quoted(&text, needed->target);
                buffer_text(&text, needed->is_order_only ? " [style=dashed];\n" : ";\n");
            }
        }
    }
    buffer_text(&text, "}\n");
    make_write(make, 1, buffer_contents(&text));
}
