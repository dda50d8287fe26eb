// Variables on their way out of make: into the environment of a recipe, and into the listing of -p.
#include "make/evaluate.h"

#include <ctype.h>

static bool is_shell_name(Str name) {
    for (size_t i = 0; i < name.length; i++)
        if (!isalnum((unsigned char)name.text[i]) && name.text[i] != '_')
            return false;
    return !isdigit((unsigned char)name.text[0]);
}

static bool is_from_environment(const Variable *variable) {
    return variable->origin == ORIGIN_ENVIRONMENT ||
           variable->origin == ORIGIN_ENVIRONMENT_OVERRIDE;
}

static bool is_exported(const Make *make, const Variable *variable, Export export) {
    if (variable->is_undefined || export == EXPORT_NEVER)
        return false;
    if (export != EXPORT_DEFAULT)
        return export == EXPORT_ALWAYS || variable->origin != ORIGIN_DEFAULT;
    if (variable->origin == ORIGIN_DEFAULT || variable->origin == ORIGIN_AUTOMATIC)
        return false;
    return (make->export_all || variable->origin == ORIGIN_COMMAND_LINE ||
            is_from_environment(variable)) &&
           is_shell_name(variable->name);
}

typedef struct {
    Make *make;
    const Scope *scope;
    Map local_names; // those that a target's variables have supplied
    StringList entries;
} Environment;

static void add_entry(Environment *environment, Variable *variable) {
    Make *make = environment->make;
    if (str_equal(variable->name, STR("MAKELEVEL")))
        return;
    Buffer *entry = scratch_take(make);
    buffer_str(entry, variable->name);
    buffer_byte(entry, '=');
    if (is_from_environment(variable))
        buffer_str(entry, variable->value);
    else if (variable->appends)
        expand_name(make, environment->scope, variable->name, entry);
    else
        expand_value(make, environment->scope, variable, entry);
    PUSH(make->arena, &environment->entries, arena_string(make->arena, buffer_contents(entry)));
    scratch_release(make, entry);
}

// A target's variable that says nothing about export follows the global one of the same name.
static void add_local_entries(Environment *environment, const VariableSet *set) {
    Make *make = environment->make;
    for (Variable *variable = set->first; variable; variable = variable->next) {
        const Variable *global = variable_find(make, NULL, variable->name);
        Export export =
            global && variable->export == EXPORT_DEFAULT ? global->export : variable->export;
        if (is_exported(make, variable, export) &&
            !map_get(&environment->local_names, variable->name)) {
            map_entry(&environment->local_names, variable->name)->value = variable;
            add_entry(environment, variable);
        }
    }
}

char **variables_environment(Make *make, const Scope *scope) {
    const Variables *variables = make->variables;
    Environment environment = {make, scope, {.arena = make->arena}, {0}};
    for (; scope; scope = scope->parent)
        if (scope->set)
            add_local_entries(&environment, scope->set);
    for (Variable *variable = variables->globals.first; variable; variable = variable->next) {
        if (map_get(&environment.local_names, variable->name))
            continue;
        if (is_exported(make, variable, variable->export))
            add_entry(&environment, variable);
        else if (variables->outer_shell && str_equal(variable->name, STR("SHELL")))
            PUSH(make->arena, &environment.entries, variables->outer_shell);
    }
    PUSH(make->arena, &environment.entries,
         arena_format(make->arena, "MAKELEVEL=%u", make->level + 1));
    PUSH(make->arena, &environment.entries, NULL);
    return (char **)environment.entries.items;
}

static const char *origin_label(Origin origin) {
    switch (origin) {
    case ORIGIN_FILE:
        return "makefile";
    case ORIGIN_ENVIRONMENT_OVERRIDE:
        return "environment under -e";
    case ORIGIN_OVERRIDE:
        return "'override' directive";
    default:
        return origin_name(origin);
    }
}

static void print_variable(Make *make, const Variable *variable, const char *prefix) {
    Buffer *text = scratch_take(make);
    buffer_format(text, "# %s%s", origin_label(variable->origin),
                  variable->is_private ? " private" : "");
    if (variable->where.file)
        buffer_format(text, " (from '%s', line %u)", variable->where.file, variable->where.line);
    buffer_format(text, "\n%s", prefix);
    Str value = variable->value;
    bool is_simple = variable->flavor == FLAVOR_SIMPLE;
    if (!is_simple && str_find(value, '\n')) {
        buffer_format(text, "define %.*s\n%.*s\nendef", STR_ARGS(variable->name), STR_ARGS(value));
    } else {
        const char *sign = is_simple ? ":=" : variable->appends ? "+=" : "=";
        buffer_format(text, "%.*s %s ", STR_ARGS(variable->name), sign);
        if (value.length > 0 && trim(value).length == 0) {
            buffer_format(text, "$(subst ,,%.*s)", STR_ARGS(value));
            value.length = 0;
        }
        for (size_t i = 0; i < value.length; i++)
            buffer_fill(text, value.text[i], is_simple && value.text[i] == '$' ? 2 : 1);
    }
    buffer_byte(text, '\n');
    make_write(make, 1, buffer_contents(text));
    scratch_release(make, text);
}

void variable_set_print(Make *make, const VariableSet *set, const char *prefix) {
    for (const Variable *variable = set ? set->first : NULL; variable; variable = variable->next)
        if (!variable->is_undefined)
            print_variable(make, variable, prefix);
}

void variables_print(Make *make) {
    const Variables *variables = make->variables;
    make_print(make, "\n# Variables\n\n");
    variable_set_print(make, &variables->globals, "");
    make_print(make, "\n# Pattern-specific Variable Values\n");
    for (uint32_t i = 0; i < variables->patterns.count; i++) {
        const Assignment *assignment = &variables->patterns.items[i].assignment;
        Variable variable = {
            .name = assignment->name,
            .value = assignment->value,
            .where = assignment->where,
            .origin = assignment->origin,
            .flavor = assignment->kind == ASSIGN_SIMPLE ? FLAVOR_SIMPLE : FLAVOR_RECURSIVE,
            .is_private = assignment->is_private,
            .appends = assignment->kind == ASSIGN_APPEND,
        };
        make_print(make, "\n%s :\n", variables->patterns.items[i].text.text);
        print_variable(make, &variable, "# ");
    }
    if (variables->patterns.count == 0)
        make_print(make, "\n# No pattern-specific variable values.\n");
    else
        make_print(make, "\n# %u pattern-specific variable values\n", variables->patterns.count);
}
