// Records the rules that the reader finds: ordinary, double-colon, grouped, static pattern and
// pattern rules.
#include "make/graph_state.h"

enum { RULE_NAMES = NAMES_GLOB | NAMES_ARCHIVES };

static void add_named(Make *make, Words *names, Str stem, bool is_order_only,
                      PrerequisiteList *list) {
    expand_member_wildcards(make, names);
    RESERVE(make->arena, list, names->count);
    Buffer filled = {.arena = make->arena};
    for (uint32_t i = 0; i < names->count; i++) {
        Str name = names->items[i];
        if (stem.text && str_find(name, '%')) {
            Pattern pattern = pattern_parse(make->arena, name);
            filled.length = 0;
            pattern_fill(&pattern, stem, &filled);
            name = buffer_contents(&filled);
            if (name.length == 0)
                continue;
        }
        Target *target = graph_target(make, name);
        target->is_mentioned = true;
        list->items[list->count++] = (Prerequisite){target, .is_order_only = is_order_only};
    }
}

void parse_prerequisites(Make *make, Str text, Str stem, PrerequisiteList *list) {
    Words normal = {0};
    Words order_only = {0};
    split_prerequisites(make, text, RULE_NAMES, &normal, &order_only);
    add_named(make, &normal, stem, false, list);
    add_named(make, &order_only, stem, true, list);
}

void refer_to_stem(Str text, const char *reference, Buffer *result) {
    bool is_replaced = false;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.text[i];
        if (c == '%' && !is_replaced)
            buffer_text(result, reference);
        else
            buffer_byte(result, c);
        is_replaced = !is_space(c) && (is_replaced || c == '%');
    }
}

static bool is_deferred(const Make *make, Str prerequisites) {
    return make->second_expansion && str_find(prerequisites, '$');
}

// The colon of `$$(@\:.o=.c)` is quoted to get it past the first reading.
static Str unquote_colons(Make *make, Str text) {
    Buffer result = {.arena = make->arena};
    unsigned depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.text[i];
        depth += c == '(' || c == '{';
        depth -= depth != 0 && (c == ')' || c == '}');
        if (c != '\\' || depth == 0 || i + 1 == text.length || text.text[i + 1] != ':')
            buffer_byte(&result, c);
    }
    return (Str){buffer_terminate(&result), result.length};
}

// Pattern rules

static void add_patterns(Make *make, const Words *names, PatternList *list) {
    for (uint32_t i = 0; i < names->count; i++)
        PUSH(make->arena, list,
             pattern_parse(make->arena, arena_str(make->arena, names->items[i])));
}

PatternRule parse_pattern_rule(Make *make, Str targets, Str prerequisites) {
    PatternRule rule = {0};
    Words names = {0};
    split_names(make, targets, 0, &names);
    add_patterns(make, &names, &rule.targets);
    if (is_deferred(make, prerequisites)) {
        rule.deferred = unquote_colons(make, trim(prerequisites));
        return rule;
    }
    Words normal = {0};
    Words order_only = {0};
    split_prerequisites(make, prerequisites, NAMES_ARCHIVES, &normal, &order_only);
    rule.has_wildcards = strpbrk(arena_string(make->arena, prerequisites), "*?[~") != NULL;
    add_patterns(make, &normal, &rule.prerequisites);
    add_patterns(make, &order_only, &rule.prerequisites);
    rule.normal_count = normal.count;
    return rule;
}

static bool same_patterns(const PatternList *a, const PatternList *b) {
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!pattern_equal(&a->items[i], &b->items[i]))
            return false;
    return true;
}

static uint64_t hash_patterns(const PatternList *list, uint64_t hash) {
    for (uint32_t i = 0; i < list->count; i++)
        hash = hash * 5 + hash_bytes(list->items[i].prefix) * 3 + hash_bytes(list->items[i].suffix);
    return hash;
}

// Notes the rule, and returns whether one that may be the same has been noted before.
static bool may_repeat(Make *make, const PatternRule *rule) {
    uint64_t hash = hash_patterns(&rule->prerequisites, hash_patterns(&rule->targets, 0));
    Map *hashes = &make->graph->pattern_rule_hashes;
    hashes->arena = make->arena;
    MapEntry *entry =
        map_entry(hashes, (Str){arena_copy(make->arena, &hash, sizeof hash), sizeof hash});
    bool is_known = entry->value;
    entry->value = hashes;
    return is_known;
}

void add_pattern_rule(Make *make, PatternRule rule, bool replaces) {
    Graph *graph = make->graph;
    bool is_suspect = may_repeat(make, &rule);
    for (uint32_t i = 0; is_suspect && i < graph->pattern_rules.count; i++) {
        PatternRule **old = &graph->pattern_rules.items[i];
        if (!same_patterns(&rule.targets, &(*old)->targets) ||
            !same_patterns(&rule.prerequisites, &(*old)->prerequisites) ||
            !str_equal(rule.deferred, (*old)->deferred))
            continue;
        if (!replaces)
            return;
        graph->pattern_rules.count--;
        memmove(old, old + 1, (graph->pattern_rules.count - i) * sizeof(PatternRule *));
        break;
    }
    PatternRule *copy = arena_copy(make->arena, &rule, sizeof rule);
    PUSH(make->arena, &graph->pattern_rules, copy);
}

static void record_pattern_rule(Make *make, const RuleLine *line) {
    if (line->pattern.text)
        make_fatal(make, line->where, "mixed implicit and static pattern rules");
    PatternRule rule = parse_pattern_rule(make, line->targets, line->prerequisites);
    for (uint32_t i = 0; i < rule.targets.count; i++)
        if (!rule.targets.items[i].has_percent)
            make_fatal(make, line->where, "mixed implicit and normal rules");
    rule.recipe = line->recipe;
    rule.is_terminal = line->is_double_colon;
    add_pattern_rule(make, rule, true);
}

// Explicit rules

// These special targets change how the rest of the makefile is read.
static void notice_mode(Make *make, Str name) {
    if (str_equal(name, STR(".POSIX")) && !make->posix) {
        make->posix = true;
        variables_define_posix(make);
    }
    make->second_expansion |= str_equal(name, STR(".SECONDEXPANSION"));
    make->one_shell |= str_equal(name, STR(".ONESHELL"));
}

static bool names_suffix_rule(const Make *make, Str name) {
    const PrerequisiteList *suffixes = &make->graph->suffixes->prerequisites;
    for (uint32_t i = 0; i < suffixes->count; i++) {
        Str first = suffixes->items[i].target->name;
        if (!str_starts_with(name, first))
            continue;
        if (name.length == first.length)
            return true;
        for (uint32_t j = 0; j < suffixes->count; j++)
            if (str_equal(str_after(name, first.length), suffixes->items[j].target->name))
                return true;
    }
    return false;
}

const char *graph_default_goal(Make *make, Str targets) {
    Words names = {0};
    split_names(make, targets, RULE_NAMES, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        Str name = names.items[i];
        if (str_find(name, '%'))
            break;
        notice_mode(make, name);
        if ((name.text[0] != '.' || str_find(name, '/')) && !names_suffix_rule(make, name))
            return arena_string(make->arena, name);
    }
    return NULL;
}

static void check_can_add_rule(Make *make, Location where) {
    if (make->graph->is_finished)
        make_fatal(make, where, "prerequisites cannot be defined in recipes");
}

static void check_colons(Make *make, const Target *target, bool is_double_colon, Location where) {
    if (target->is_target && (target->first_rule != NULL) != is_double_colon)
        make_fatal(make, where, "target file '%s' has both : and :: entries", target->name.text);
}

// Returns the Target that holds a new `::` rule for `target`.
static Target *add_double_colon_rule(Make *make, Target *target) {
    if (!target->first_rule)
        return target->first_rule = target->last_rule = target;
    Target *rule = target_create(make, target->name);
    rule->first_rule = target;
    target->last_rule->next_rule = rule;
    return target->last_rule = rule;
}

static void set_recipe(Make *make, Target *target, const RuleLine *line) {
    const char *name = target->name.text;
    if (target->recipe == line->recipe) {
        make_error(make, line->where, "target '%s' given more than once in the same rule", name);
    } else if (target->recipe) {
        make_error(make, line->recipe->where, "warning: overriding recipe for target '%s'", name);
        make_error(make, target->recipe->where, "warning: ignoring old recipe for target '%s'",
                   name);
    }
    target->recipe = line->recipe;
}

static Target *record_target(Make *make, Str name, const RuleLine *line) {
    Target *target = graph_target(make, name);
    check_colons(make, target, line->is_double_colon, line->where);
    if (line->is_double_colon)
        target = add_double_colon_rule(make, target);
    target->is_target = target->is_mentioned = true;
    target->where = line->where;
    if (line->recipe)
        set_recipe(make, target, line);
    if (name.text[0] != '.')
        return target;

    notice_mode(make, name);
    bool is_bare = trim(line->prerequisites).length == 0;
    if (target == make->graph->suffixes) {
        target->is_built_in = false;
        if (is_bare)
            target->prerequisites.count = 0;
    } else if (is_bare && !line->recipe && str_equal(name, STR(".DEFAULT"))) {
        target->recipe = NULL;
    }
    return target;
}

static PrerequisiteList prerequisites_of(Make *make, const RuleLine *line, Str stem) {
    PrerequisiteList list = {0};
    if (!is_deferred(make, line->prerequisites)) {
        parse_prerequisites(make, line->prerequisites, stem, &list);
        return list;
    }
    Str text = unquote_colons(make, line->prerequisites);
    if (stem.text) {
        Buffer referring = {.arena = make->arena};
        refer_to_stem(text, "$*", &referring);
        text = buffer_contents(&referring);
    }
    Target *holder = target_create(make, text);
    holder->stem = stem;
    PUSH(make->arena, &list, (Prerequisite){holder, .is_deferred = true});
    return list;
}

static Pattern parse_target_pattern(Make *make, const RuleLine *line) {
    Words names = {0};
    split_names(make, line->pattern, 0, &names);
    if (names.count != 1)
        make_fatal(make, line->where,
                   names.count == 0 ? "missing target pattern" : "multiple target patterns");
    Pattern pattern = pattern_parse(make->arena, names.items[0]);
    if (!pattern.has_percent)
        make_fatal(make, line->where, "target pattern contains no '%%'");
    return pattern;
}

static void join_group(Make *make, Target *target, TargetList *group, Location where) {
    if (target->group && target->group != group)
        make_error(make, where, "warning: overriding group membership for target '%s'",
                   target->name.text);
    target->group = group;
    PUSH(make->arena, group, target);
}

void graph_add_rule(Make *make, const RuleLine *line) {
    Words names = {0};
    split_names(make, line->targets, RULE_NAMES, &names);
    if (names.count == 0)
        return;
    check_can_add_rule(make, line->where);
    expand_member_wildcards(make, &names);
    Pattern pattern = line->pattern.text ? parse_target_pattern(make, line) : (Pattern){0};
    if (pattern_parse(make->arena, names.items[0]).has_percent) {
        record_pattern_rule(make, line);
        return;
    }
    if (line->is_grouped && !line->recipe)
        make_fatal(make, line->where, "grouped targets must provide a recipe");

    TargetList *group = line->is_grouped ? NEW(make->arena, TargetList) : NULL;
    PrerequisiteList list = {0};
    if (!pattern.has_percent)
        list = prerequisites_of(make, line, (Str){0});
    for (uint32_t i = 0; i < names.count; i++) {
        Pattern unquoted = pattern_parse(make->arena, names.items[i]);
        if (unquoted.has_percent)
            make_error(make, line->where, "*** mixed implicit and normal rules: deprecated syntax");
        Target *target =
            record_target(make, unquoted.has_percent ? names.items[i] : unquoted.prefix, line);
        if (group)
            join_group(make, target, group, line->where);
        if (pattern.has_percent) {
            if (!pattern_match(&pattern, target->name, &target->stem)) {
                make_error(make, line->where, "target '%s' doesn't match the target pattern",
                           target->name.text);
                target->stem = target->name;
                continue;
            }
            list = prerequisites_of(make, line, target->stem);
        }
        // The rule with the recipe comes first, so that it decides $<.
        target_add_prerequisites(make, target, &list, line->recipe != NULL);
    }
}

void graph_add_dependencies(Make *make, Target *target, Target *const *prerequisites, size_t count,
                            Location where) {
    check_can_add_rule(make, where);
    check_colons(make, target, false, where);
    target->is_target = target->is_mentioned = true;
    target->where = where;
    PrerequisiteList *list = &target->prerequisites;
    RESERVE(make->arena, list, count + (count > 1)); // and one for an implicit rule
    for (size_t i = 0; i < count; i++) {
        if (!prerequisites[i]->is_mentioned) // a store takes the name from other processors' caches
            prerequisites[i]->is_mentioned = true;
        list->items[list->count++] = (Prerequisite){.target = prerequisites[i]};
    }
}
