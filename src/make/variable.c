// Variables: finding them along a chain of scopes, and the five kinds of assignment, for the whole
// makefile, for a target and for a pattern.
#include "make/evaluate.h"

static Variable *set_find(const VariableSet *set, Str name) {
    if (UNLIKELY(set && set->index))
        return map_get(set->index, name);
    for (Variable *variable = set ? set->first : NULL; variable; variable = variable->next)
        if (str_equal(variable->name, name))
            return variable;
    return NULL;
}

static void index_newest(Make *make, VariableSet *set) {
    enum { MOST_COMPARED = 16 };
    if (++set->count <= MOST_COMPARED)
        return;
    Variable *unindexed = set->index ? set->last : set->first;
    if (!set->index)
        set->index = arena_copy(make->arena, &(Map){.arena = make->arena}, sizeof(Map));
    for (; unindexed; unindexed = unindexed->next)
        map_entry(set->index, unindexed->name)->value = unindexed;
}

static void set_value(Make *make, Variable *variable, Str value) {
    variable->value = (Str){value.length > 0 ? arena_string(make->arena, value) : "", value.length};
    variable->capacity = 0;
}

// Text that is already there never changes, so an expansion that is reading it may go on.
void variable_append(Make *make, Variable *variable, Str text) {
    Str old = variable->value;
    size_t needed = old.length + text.length + 2;
    char *bytes = (char *)old.text;
    if (needed > variable->capacity) {
        check_length(make, needed);
        variable->capacity = 2 * needed;
        bytes = memcpy(arena_allocate(make->arena, variable->capacity), old.text, old.length);
    }
    if (old.length > 0)
        bytes[old.length++] = ' ';
    memcpy(bytes + old.length, text.text, text.length);
    bytes[old.length + text.length] = '\0';
    variable->value = (Str){bytes, old.length + text.length};
}

static Variable *global_find(Make *make, Str name) {
    Variables *variables = make->variables;
    Variable *variable = map_get(&variables->index, name);
    if (UNLIKELY(variable && variable == variables->names)) {
        set_value(make, variable, STR(""));
        for (const Variable *each = variables->globals.first; each; each = each->next)
            if (!each->is_undefined)
                variable_append(make, variable, each->name);
    }
    return variable && !variable->is_undefined ? variable : NULL;
}

// Not $(@D), $(@F) and their like, which are global variables that refer to these.
static bool is_automatic(Str name) {
    return name.length == 1 && name.text[0] && strchr("@%<?^+|*", name.text[0]);
}

Variable *search_next(Make *make, Search *search) {
    while (search->scope) {
        const Scope *scope = search->scope;
        bool hides_private = search->hides_private;
        search->scope = scope->parent;
        search->hides_private |= scope->inherits;
        Str value;
        if (scope->automatic && is_automatic(search->name) &&
            scope->automatic(make, scope->context, search->name.text[0], &value)) {
            search->automatic = (Variable){.name = search->name,
                                           .value = value,
                                           .origin = ORIGIN_AUTOMATIC,
                                           .flavor = FLAVOR_SIMPLE};
            return &search->automatic;
        }
        Variable *variable = set_find(scope->set, search->name);
        if (variable && !(hides_private && variable->is_private))
            return variable;
    }
    if (search->is_over)
        return NULL;
    search->is_over = true;
    Variable *variable = global_find(make, search->name);
    return variable && search->hides_private && variable->is_private ? NULL : variable;
}

Variable *variable_find(Make *make, const Scope *scope, Str name) {
    Search search = {.name = name, .scope = scope};
    Variable *variable = search_next(make, &search);
    if (variable == &search.automatic)
        return arena_copy(make->arena, variable, sizeof *variable);
    return variable;
}

// Returns the variable to write a definition into, or NULL if its origin is stronger. A NULL set is
// the global one.
static Variable *claim(Make *make, VariableSet *set, Str name, Origin origin) {
    Variables *variables = make->variables;
    Variable *variable = set ? set_find(set, name) : map_get(&variables->index, name);
    if (!variable) {
        variable = NEW(make->arena, Variable);
        variable->name = arena_str(make->arena, name);
        variable->value = STR("");
        if (!set) {
            map_entry(&variables->index, variable->name)->value = variable;
            set = &variables->globals;
        }
        *(set->last ? &set->last->next : &set->first) = variable;
        set->last = variable;
        if (set != &variables->globals)
            index_newest(make, set);
    }
    if (variable->origin == ORIGIN_ENVIRONMENT && make->options.environment_overrides)
        variable->origin = ORIGIN_ENVIRONMENT_OVERRIDE;
    if (variable->origin > origin)
        return NULL;
    variable->origin = origin;
    variable->is_undefined = false;
    return variable;
}

Variable *variable_define(Make *make, Str name, Str value, Origin origin, Flavor flavor) {
    Variable *variable = claim(make, NULL, name, origin);
    if (!variable)
        return global_find(make, name);
    set_value(make, variable, value);
    variable->flavor = flavor;
    variable->where = NOWHERE;
    return variable;
}

void variable_undefine(Make *make, Str name, Origin origin) {
    Variable *variable = global_find(make, name) ? claim(make, NULL, name, origin) : NULL;
    if (variable)
        *variable = (Variable){
            .name = variable->name, .value = STR(""), .next = variable->next, .is_undefined = true};
}

const char *origin_name(Origin origin) {
    static const char *const names[] = {
        [ORIGIN_DEFAULT] = "default",
        [ORIGIN_ENVIRONMENT] = "environment",
        [ORIGIN_FILE] = "file",
        [ORIGIN_ENVIRONMENT_OVERRIDE] = "environment override",
        [ORIGIN_COMMAND_LINE] = "command line",
        [ORIGIN_OVERRIDE] = "override",
        [ORIGIN_AUTOMATIC] = "automatic",
    };
    return names[origin];
}

// Returns the length of the assignment operator at the start of `text`, or 0.
static size_t match_operator(Str text, Operator *kind) {
    static const struct {
        const char *spelling;
        Operator kind;
    } operators[] = {
        {"=", ASSIGN_RECURSIVE}, {":=", ASSIGN_SIMPLE},      {"::=", ASSIGN_SIMPLE},
        {"+=", ASSIGN_APPEND},   {"?=", ASSIGN_CONDITIONAL}, {"!=", ASSIGN_SHELL},
    };
    for (size_t i = 0; text.length > 0 && i < COUNT_OF(operators); i++) {
        const char *spelling = operators[i].spelling;
        if (text.text[0] == spelling[0] && str_starts_with(text, str_from(spelling))) {
            *kind = operators[i].kind;
            return strlen(spelling);
        }
    }
    return 0;
}

bool assignment_parse(Str text, Assignment *assignment) {
    text = trim_start(text);
    const char *end = str_end(text);
    for (const char *at = text.text; (at = find_any(at, end, STR(" \t$=:+?!#"))) < end; at++) {
        if (*at == '$' && at + 1 < end) {
            at++;
            if ((*at == '(' || *at == '{') && !(at = find_closing(at, end)))
                return false;
            continue;
        }
        Str rest = trim_start(str_between(at, end));
        size_t length = match_operator(rest, &assignment->kind);
        if (length > 0) {
            assignment->name = str_between(text.text, at);
            assignment->value = trim_start(str_after(rest, length));
            return true;
        }
        if (is_blank(*at) || *at == ':' || *at == '#')
            return false;
    }
    return false;
}

Str assignment_name(Make *make, const Scope *scope, Str name, Location where) {
    name = expand(make, scope, name);
    if (name.length == 0)
        make_fatal(make, where, "empty variable name");
    return name;
}

// Carries out an assignment in `set`, or globally if that is NULL. Returns the variable.
static Variable *assign_in(Make *make, const Scope *scope, VariableSet *set,
                           const Assignment *assignment, bool is_expanded) {
    Str name = assignment->name;
    Operator kind = assignment->kind;
    Variable *old = NULL;
    if (kind == ASSIGN_CONDITIONAL && (old = variable_find(make, scope, name)))
        return old;
    if (kind == ASSIGN_APPEND)
        old = set ? set_find(set, name) : variable_find(make, scope, name);
    Flavor flavor = old ? old->flavor : kind == ASSIGN_SIMPLE ? FLAVOR_SIMPLE : FLAVOR_RECURSIVE;

    Buffer *scratch = scratch_take(make);
    Str value = assignment->value;
    if (kind == ASSIGN_SHELL) {
        shell_output(make, scope, expand(make, scope, value), false, scratch);
        value = buffer_contents(scratch);
    } else if (flavor == FLAVOR_SIMPLE && !is_expanded) {
        expand_into(make, scope, value, scratch);
        value = buffer_contents(scratch);
    }

    Variable *variable =
        old && value.length == 0 ? NULL : claim(make, set, name, assignment->origin);
    if (variable) {
        if (variable != old)
            set_value(make, variable, old ? old->value : value);
        if (old)
            variable_append(make, variable, value);
        else
            variable->appends = set && kind == ASSIGN_APPEND;
        variable->flavor = flavor;
        variable->where = assignment->where;
    }
    scratch_release(make, scratch);
    if (variable)
        return variable;
    variable = set ? set_find(set, name) : global_find(make, name);
    return variable ? variable : old;
}

Variable *assign(Make *make, const Scope *scope, const Assignment *assignment) {
    Variable *variable = assign_in(make, scope, NULL, assignment, false);
    if (assignment->exports)
        variable->export = EXPORT_ALWAYS;
    variable->is_private |= assignment->is_private;
    return variable;
}

Variable *variable_assign_argument(Make *make, const char *word, Origin origin) {
    Assignment assignment = {.origin = origin};
    if (!assignment_parse(str_from(word), &assignment))
        return NULL;
    assignment.name = assignment_name(make, NULL, assignment.name, NOWHERE);
    return assign(make, NULL, &assignment);
}

// Assigns in the set of `scope`. The command line has its way there too, unless it is overridden.
static void assign_locally(Make *make, const Scope *scope, const Assignment *assignment,
                           bool is_expanded) {
    Variable *variable = assign_in(make, scope, scope->set, assignment, is_expanded);
    const Variable *global = global_find(make, assignment->name);
    if (variable != set_find(scope->set, assignment->name))
        return;
    variable->export = assignment->exports ? EXPORT_ALWAYS : EXPORT_DEFAULT;
    variable->is_private = assignment->is_private;
    if (variable->origin != ORIGIN_OVERRIDE && global &&
        (global->origin == ORIGIN_COMMAND_LINE || global->origin == ORIGIN_ENVIRONMENT_OVERRIDE)) {
        set_value(make, variable, global->value);
        variable->origin = global->origin;
        variable->flavor = global->flavor;
        variable->appends = false;
    }
}

void assign_for_target(Make *make, const Scope *scope, VariableSet **set,
                       const Assignment *assignment) {
    if (!*set)
        *set = NEW(make->arena, VariableSet);
    assign_locally(make, &(Scope){.set = *set, .parent = scope, .inherits = true}, assignment,
                   false);
}

void assign_for_pattern(Make *make, const Scope *scope, Str pattern, const Assignment *assignment) {
    Variables *variables = make->variables;
    PatternVariable entry = {.text = arena_str(make->arena, pattern), .assignment = *assignment};
    entry.pattern = pattern_parse(make->arena, entry.text);
    if (assignment->kind == ASSIGN_SIMPLE)
        entry.assignment.value = expand(make, scope, assignment->value);
    else
        entry.assignment.value = arena_str(make->arena, assignment->value);
    PUSH(make->arena, &variables->patterns, entry);
    PatternVariable *slot = &LAST(&variables->patterns);
    for (; slot > variables->patterns.items && slot[-1].text.length > pattern.length; slot--)
        slot[0] = slot[-1];
    *slot = entry;
    variables->pattern_index = (Affixes){.lists.arena = make->arena};
}

static VariableSet *pattern_variables_for(Make *make, Str name) {
    Scope scope = {0};
    Variables *variables = make->variables;
    for (Affixes *index = &variables->pattern_index; index->count < variables->patterns.count;) {
        const Pattern *pattern = &variables->patterns.items[index->count].pattern;
        affixes_add(index, pattern->prefix, pattern->suffix);
    }
    Candidates found = {0};
    affixes_find(&variables->pattern_index, name, make->arena, &found);
    for (uint32_t i = 0; i < found.count; i++) {
        const PatternVariable *entry = &variables->patterns.items[found.items[i]];
        Str stem;
        if (!pattern_match(&entry->pattern, name, &stem) || stem.length == 0)
            continue;
        if (!scope.set)
            scope.set = NEW(make->arena, VariableSet);
        assign_locally(make, &scope, &entry->assignment, entry->assignment.kind == ASSIGN_SIMPLE);
    }
    return scope.set;
}

static const Scope *new_scope(Make *make, VariableSet *set, const Scope *parent, bool inherits) {
    Scope scope = {.set = set, .parent = parent, .inherits = inherits};
    return arena_copy(make->arena, &scope, sizeof scope);
}

const Scope *scope_for_target(Make *make, Str name, VariableSet *own, const Scope *parent) {
    VariableSet *matched = pattern_variables_for(make, name);
    if (matched) {
        const Scope *scope = new_scope(make, matched, parent, true);
        return own ? new_scope(make, own, scope, false) : scope;
    }
    if (!own && !parent)
        return &make->variables->plain_target;
    if (!own && !parent->set && !parent->automatic && parent->inherits)
        return parent;
    return new_scope(make, own, parent, true);
}
