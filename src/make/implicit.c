// The search for an implicit rule, through chains of intermediate files if need be.
//
// Most searches fail: those for sources, headers and included makefiles. So the search is first run
// once for a whole shape of names, such as "src/*.c", against a summary of what the folders hold.
// If no name of that shape can have a rule, none of them is searched for at all.
#include "make/graph_state.h"

#include "base/affixes.h"

// A search for a shape gives up, and leaves it to the real names, after this many candidates.
enum { SHAPE_BUDGET = 4000 };

typedef struct {
    PatternRule *rule;
    const Pattern *pattern;
    bool has_slash;
    bool matches_anything;
} RuleTarget;

typedef Vector(RuleTarget) RuleTargets;

enum { MOST_RULES_COMPARED = 256, LONGEST_CHAIN = 10000 };

struct RuleIndex {
    RuleTargets by_last_byte[256]; // each is filled when it is first needed
    bool is_filled[256];
    Affixes *affixes[256]; // of a list that is long
    Map shapes;
};

typedef struct {
    uint64_t version; // of the folders
    bool may_have_rule;
    const RuleTarget *likely; // if set, no better rule can apply, so this one is tried alone first
} Shape;

typedef struct Match Match;

typedef struct {
    Str name;
    bool is_order_only;
    Match *chain; // how to make it, if it is an intermediate file
} Need;

struct Match {
    const RuleTarget *by;
    Str folder; // set aside before matching, and put back in front of what the stem goes into
    Str stem;
    Vector(Need) needs;
};

typedef Vector(Match) Matches;

typedef struct {
    Make *make;
    Arena *arena;
    Map *impossible; // names that no chain can make
    Target *target;  // NULL in the search for a shape
    unsigned budget;
    unsigned depth; // of the chain in hand
    bool is_unsure; // the answer depends on more than the shape
} Search;

static const RuleTargets *rules_ending_in(Make *make, uint8_t last) {
    Graph *graph = make->graph;
    RuleTargets *list = &graph->rule_index->by_last_byte[last];
    if (graph->rule_index->is_filled[last])
        return list;
    graph->rule_index->is_filled[last] = true;
    for (uint32_t i = 0; i < graph->pattern_rules.count; i++) {
        PatternRule *rule = graph->pattern_rules.items[i];
        if (!rule->recipe && (rule->prerequisites.count != 0 || rule->deferred.text))
            continue;
        for (uint32_t j = 0; j < rule->targets.count; j++) {
            const Pattern *pattern = &rule->targets.items[j];
            Str prefix = pattern->prefix;
            Str suffix = pattern->suffix;
            if (suffix.length != 0 && last != ANY_HEAD && (uint8_t)str_end(suffix)[-1] != last)
                continue;
            bool has_slash =
                memchr(prefix.text, '/', prefix.length) || memchr(suffix.text, '/', suffix.length);
            PUSH(make->arena, list,
                 (RuleTarget){rule, pattern, has_slash, prefix.length + suffix.length == 0});
        }
    }
    return list;
}

// A slash at the very end is part of the last name.
static size_t folder_length(Str name) {
    return folder_part((Str){name.text, name.length - 1}).length;
}

// Whether the pattern matches some names of this shape and not others.
static bool depends_on_head(const Pattern *pattern, Str shape) {
    const char *head = memchr(shape.text, ANY_HEAD, shape.length);
    if (!head || str_ends_with(pattern->suffix, STR(")"))) // such names have no shape
        return false;
    Str before = str_between(shape.text, head);
    Str after = str_between(head + 1, str_end(shape));
    bool prefix_reaches = pattern->prefix.length > before.length;
    bool suffix_reaches = pattern->suffix.length > after.length;
    if (!prefix_reaches && !suffix_reaches)
        return false;
    if (!(prefix_reaches ? str_starts_with(pattern->prefix, before)
                         : str_starts_with(before, pattern->prefix)) ||
        !(suffix_reaches ? str_ends_with(pattern->suffix, after)
                         : str_ends_with(after, pattern->suffix)))
        return false;
    if (prefix_reaches) { // a head has no slash
        Str rest = str_after(pattern->prefix, before.length);
        if (memchr(rest.text, '/', rest.length) && !memchr(after.text, '/', after.length))
            return false;
    }
    if (suffix_reaches && before.length == 0) // nor a dot
        return !memchr(pattern->suffix.text, '.', pattern->suffix.length - after.length);
    return true;
}

static void insert_by_stem_length(Search *search, Matches *matches, Match match) {
    PUSH(search->arena, matches, match);
    size_t length = match.folder.length + match.stem.length;
    Match *place = &LAST(matches);
    for (; place > matches->items && place[-1].folder.length + place[-1].stem.length > length;
         place--)
        *place = place[-1];
    *place = match;
}

static bool has_many_rules(Make *make, Str name) {
    return rules_ending_in(make, (uint8_t)str_end(name)[-1])->count > MOST_RULES_COMPARED;
}

// The rules that may match `name`, with its first `folder` bytes or without, in their order.
static const RuleTargets *candidate_rules(const Search *search, Str name, size_t folder) {
    Make *make = search->make;
    uint8_t last = (uint8_t)str_end(name)[-1];
    const RuleTargets *rules = rules_ending_in(make, last);
    if (rules->count <= MOST_RULES_COMPARED || !search->target)
        return rules;
    Affixes **index = &make->graph->rule_index->affixes[last];
    if (!*index)
        *index = arena_copy(make->arena, &(Affixes){.lists.arena = make->arena}, sizeof **index);
    for (uint32_t i = (*index)->count; i < rules->count; i++)
        affixes_add(*index, rules->items[i].pattern->prefix, rules->items[i].pattern->suffix);
    Candidates found = {0};
    affixes_find(*index, name, search->arena, &found);
    affixes_find(*index, str_after(name, folder), search->arena, &found);
    RuleTargets *chosen = NEW(search->arena, RuleTargets);
    for (uint32_t i = 0; i < found.count; i++)
        PUSH(search->arena, chosen, rules->items[found.items[i]]);
    return chosen;
}

// Returns the rules whose targets match `name`, best first.
static Matches matching_rules(Search *search, Str name, bool is_in_chain) {
    size_t folder = str_end(name)[-1] == ')' ? 0 : folder_length(name);
    const RuleTargets *rules = candidate_rules(search, name, folder);
    Matches matches = {0};
    bool is_known_kind = false;
    for (uint32_t i = 0; i < rules->count; i++) {
        const RuleTarget *by = &rules->items[i];
        const Pattern *pattern = by->pattern;
        if (by->rule->is_in_use ||
            (by->matches_anything && !by->rule->is_terminal && (is_in_chain || is_known_kind)))
            continue;
        Match match = {by, .folder = {name.text, by->has_slash ? 0 : folder}};
        Str rest = str_after(name, match.folder.length);
        if (!search->target && !by->matches_anything && depends_on_head(pattern, rest))
            search->is_unsure = true;
        match.stem = rest;
        if (!by->matches_anything &&
            (pattern->prefix.length + pattern->suffix.length >= name.length ||
             !pattern_match(pattern, rest, &match.stem)))
            continue;
        is_known_kind |= !by->matches_anything;
        if (by->rule->recipe)
            insert_by_stem_length(search, &matches, match);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < matches.count; i++) {
        const RuleTarget *by = matches.items[i].by;
        if (!is_known_kind || !by->matches_anything || by->rule->is_terminal)
            matches.items[kept++] = matches.items[i];
    }
    matches.count = kept;
    return matches;
}

static Str join(Arena *arena, const Str *parts, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].length;
    char *text = arena_allocate(arena, length + 1);
    char *next = text;
    for (size_t i = 0; i < count; i++)
        if (parts[i].length != 0)
            next = mempcpy(next, parts[i].text, parts[i].length);
    *next = 0;
    return (Str){text, length};
}

static Str fill_in(Arena *arena, const Match *match, const Pattern *pattern) {
    if (!pattern->has_percent)
        return join(arena, &pattern->prefix, 1);
    return join(arena, (Str[]){match->folder, pattern->prefix, match->stem, pattern->suffix}, 4);
}

static Str full_stem(Arena *arena, const Match *match) {
    return join(arena, (Str[]){match->folder, match->stem}, 2);
}

// Takes off the front of `text` a word, in which blanks inside a variable reference do not count.
static Str next_unexpanded_word(Str *text) {
    *text = trim_start(*text);
    size_t length = 0;
    for (unsigned depth = 0; length < text->length; length++) {
        char c = text->text[length];
        if (depth == 0 && is_space(c))
            break;
        if ((c == '(' || c == '{') && (depth != 0 || (length && text->text[length - 1] == '$')))
            depth++;
        else if ((c == ')' || c == '}') && depth != 0)
            depth--;
    }
    Str word = {text->text, length};
    *text = str_after(*text, length);
    return word;
}

static void add_needs(Search *search, Match *match, Str folder, const Words *names,
                      bool is_order_only) {
    for (uint32_t i = 0; i < names->count; i++) {
        Str name = join(search->arena, (Str[]){folder, names->items[i]}, 2);
        PUSH(search->arena, &match->needs, (Need){name, is_order_only, NULL});
    }
}

static void expand_needs(Search *search, Match *match, Target *target) {
    Make *make = search->make;
    const Scope *scope = recipe_scope(make, target, full_stem(make->arena, match));
    Str rest = match->by->rule->deferred;
    bool is_order_only = false;
    for (Str word; (word = next_unexpanded_word(&rest)).length != 0;) {
        Buffer text = {.arena = search->arena};
        refer_to_stem(word, match->folder.length != 0 ? "$(*F)" : "$*", &text);
        Str folder = text.length != word.length ? match->folder : STR("");
        Str expanded = expand(make, scope, buffer_contents(&text));
        Words normal = {0};
        Words order_only = {0};
        split_prerequisites(make, expanded, NAMES_GLOB | NAMES_ARCHIVES, &normal, &order_only);
        add_needs(search, match, folder, &normal, is_order_only);
        add_needs(search, match, folder, &order_only, true);
        is_order_only |= memchr(expanded.text, '|', expanded.length) != NULL;
    }
}

static void match_wildcards(Search *search, Match *match) {
    const Need *needs = match->needs.items;
    uint32_t count = match->needs.count;
    match->needs.items = NULL;
    match->needs.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Words names = {0};
        if (strpbrk(needs[i].name.text, " \t\\"))
            PUSH(search->arena, &names, needs[i].name);
        else
            split_names(search->make, needs[i].name, NAMES_GLOB, &names);
        add_needs(search, match, STR(""), &names, needs[i].is_order_only);
    }
}

static void list_needs(Search *search, Match *match, Str name, bool is_in_chain) {
    const PatternRule *rule = match->by->rule;
    if (!search->target && (rule->deferred.text || rule->has_wildcards)) {
        search->is_unsure = true;
    } else if (!rule->deferred.text) {
        match->needs.items = NEW_ARRAY(search->arena, Need, rule->prerequisites.count);
        match->needs.count = rule->prerequisites.count;
        for (uint32_t i = 0; i < rule->prerequisites.count; i++) {
            Str filled = fill_in(search->arena, match, &rule->prerequisites.items[i]);
            match->needs.items[i] = (Need){filled, i >= rule->normal_count, NULL};
        }
        if (rule->has_wildcards)
            match_wildcards(search, match);
    } else {
        Target *target = is_in_chain ? target_create(search->make, name) : search->target;
        if (is_in_chain)
            target->parent = search->target;
        expand_needs(search, match, target);
    }
}

// Whether the file exists, or the makefile mentions it.
static bool ought_to_exist(Search *search, Str name) {
    Make *make = search->make;
    if (!search->target) {
        search->is_unsure |= --search->budget == 0;
        return search->is_unsure || name_may_exist(make, name) || search_paths_may_find(make, name);
    }
    return graph_find(make, name) || (name_may_exist(make, name) && file_exists(name.text)) ||
           search_paths_find(make, name).text;
}

static Match *find_match(Search *search, Str name, bool is_in_chain);

static bool find_chain(Search *search, const PatternRule *rule, Need *need) {
    Map *impossible = search->impossible;
    if (map_get(impossible, need->name))
        return false;
    if (++search->depth > LONGEST_CHAIN)
        make_fatal(search->make, rule->recipe->where,
                   "pattern rules form a chain more than %d long at '%.*s'", LONGEST_CHAIN,
                   STR_ARGS(need->name));
    need->chain = find_match(search, need->name, true);
    search->depth--;
    if (!need->chain)
        map_entry(impossible, join(impossible->arena, &need->name, 1))->value = impossible;
    return need->chain != NULL;
}

static bool meet_needs(Search *search, Match *match, bool may_chain) {
    PatternRule *rule = match->by->rule;
    bool is_met = true;
    rule->is_in_use = true;
    for (uint32_t i = 0; is_met && i < match->needs.count; i++) {
        Need *need = &match->needs.items[i];
        is_met = need->name.length != 0 && (ought_to_exist(search, need->name) ||
                                            (may_chain && find_chain(search, rule, need)));
    }
    rule->is_in_use = false;
    return is_met;
}

static Match *find_match(Search *search, Str name, bool is_in_chain) {
    Matches matches = matching_rules(search, name, is_in_chain);
    for (uint32_t i = 0; i < matches.count; i++) {
        list_needs(search, &matches.items[i], name, is_in_chain);
        if (meet_needs(search, &matches.items[i], false))
            return &matches.items[i];
    }
    for (uint32_t i = 0; i < matches.count; i++)
        if (!matches.items[i].by->rule->is_terminal && meet_needs(search, &matches.items[i], true))
            return &matches.items[i];
    return NULL;
}

static void study_shape(Make *make, Shape *shape, Str key) {
    Arena *scratch = &make->graph->scratch;
    Map impossible = {.arena = scratch};
    Search search = {make, scratch, &impossible, .budget = SHAPE_BUDGET};
    const Match *match = find_match(&search, key, false);
    *shape = (Shape){folders_version(make), match || search.is_unsure, NULL};
    if (!match || search.is_unsure)
        return;
    for (uint32_t i = 0; i < match->needs.count; i++)
        if (match->needs.items[i].chain)
            return;
    shape->likely = match->by;
}

// Returns what is known of all names like `name`, or NULL if it has no shape.
static const Shape *shape_of(Make *make, Str name) {
    Graph *graph = make->graph;
    Str start = {name.text, folder_length(name)};
    start.length += *str_end(start) == '.'; // a hidden file's head comes after its dot
    const char *tail = str_end(start);
    while (*tail && !starts_tail(*tail))
        tail++;
    if (tail == str_end(start) || str_end(name)[-1] == '/' || str_end(name)[-1] == ')')
        return NULL;
    Str parts[] = {start, {(char[]){ANY_HEAD}, 1}, str_between(tail, str_end(name))};
    Str key = join(&graph->scratch, parts, COUNT_OF(parts));
    MapEntry *entry = map_entry(&graph->rule_index->shapes, key);
    if (!entry->value) {
        entry->key = arena_string(make->arena, key);
        entry->value = NEW(make->arena, Shape);
    }
    Shape *shape = entry->value;
    bool rules_nothing_out = shape->may_have_rule && !shape->likely;
    if (!rules_nothing_out && shape->version != folders_version(make))
        study_shape(make, shape, key);
    return shape;
}

static const Match *find_match_by_shape(Search *search, Str name) {
    // To study a shape is to try every rule.
    const Shape *shape = has_many_rules(search->make, name) ? NULL : shape_of(search->make, name);
    if (shape && !shape->may_have_rule)
        return NULL;
    if (shape && shape->likely) {
        Match *match = NEW(search->arena, Match);
        match->by = shape->likely;
        match->folder = (Str){name.text, match->by->has_slash ? 0 : folder_length(name)};
        if (pattern_match(match->by->pattern, str_after(name, match->folder.length),
                          &match->stem)) {
            list_needs(search, match, name, false);
            if (meet_needs(search, match, false))
                return match;
        }
    }
    return find_match(search, name, false);
}

// `.PRECIOUS: %.o` holds for what a rule with that target pattern makes.
static bool is_precious_pattern(Make *make, const Pattern *pattern) {
    Str name = join(&make->graph->scratch, (Str[]){pattern->prefix, STR("%"), pattern->suffix}, 3);
    const Target *target = graph_find(make, name);
    return target && target->is_precious;
}

static void form_group(Make *make, Target *target, const Match *match) {
    const PatternList *patterns = &match->by->rule->targets;
    target->group = NEW(make->arena, TargetList);
    for (uint32_t i = 0; i < patterns->count; i++) {
        const Pattern *pattern = &patterns->items[i];
        Target *member = pattern == match->by->pattern
                             ? target
                             : graph_target(make, fill_in(&make->graph->scratch, match, pattern));
        member->is_target = true;
        member->is_precious |= is_precious_pattern(make, pattern);
        PUSH(make->arena, target->group, member);
    }
}

static void apply_match(Make *make, Target *target, const Match *match) {
    Graph *graph = make->graph;
    const PatternRule *rule = match->by->rule;
    target->recipe = rule->recipe;
    target->where = rule->recipe->where;
    target->stem = full_stem(make->arena, match);
    target->was_searched = true;
    target->is_precious |= is_precious_pattern(make, match->by->pattern);
    if (!target->is_target)
        target_add_prerequisites(make, target, &graph->extra_prerequisites, false);
    target->is_target = true;
    if (rule->targets.count > 1)
        form_group(make, target, match);

    PrerequisiteList list = {0};
    for (uint32_t i = 0; i < match->needs.count; i++) {
        const Need *need = &match->needs.items[i];
        Target *needed = graph_target(make, need->name);
        if (need->chain && !needed->recipe) {
            needed->is_intermediate = true;
            apply_match(make, needed, need->chain);
        }
        needed->was_searched |= rule->is_terminal;
        PUSH(&graph->scratch, &list, (Prerequisite){needed, .is_order_only = need->is_order_only});
    }
    target_add_prerequisites(make, target, &list, true);
}

void find_implicit_rule(Make *make, Target *target) {
    Graph *graph = make->graph;
    target->was_searched = true;
    if (graph->pattern_rules.count == 0 || target->name.length == 0)
        return;
    if (!graph->rule_index) {
        graph->rule_index = NEW(make->arena, RuleIndex);
        graph->rule_index->shapes.arena = make->arena;
    }
    ArenaMark mark = arena_mark(&graph->scratch);
    Search search = {make, &graph->scratch, &graph->impossible, .target = target};
    Str archive;
    Str member;
    bool is_member = split_member(target->name, &archive, &member);
    const Match *match = is_member ? find_match(&search, target->name, false)
                                   : find_match_by_shape(&search, target->name);
    if (!match && is_member)
        match = find_match(&search, str_after(target->name, archive.length), false);
    if (match)
        apply_match(make, target, match);
    arena_rewind(&graph->scratch, mark);
}
