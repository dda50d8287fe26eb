// The symbols that a script defines. An assignment overrides an object's definition, which the
// script can still read until then; PROVIDE defines only what is needed and otherwise missing.
#include "link/script/tree.h"

typedef Vector(const Expression *) Expressions;

Variable *variable_named(Link *link, const char *name) {
    MapEntry *entry = map_entry(&link->parsed_script->variables, str_from(name));
    if (!entry->value)
        entry->value = NEW(link->arena, Variable);
    return entry->value;
}

// Appends the places where an expression reads a symbol.
static void list_reads(Arena *arena, const Expression *expression, Expressions *reads) {
    if (expression->operation == OP_SYMBOL)
        PUSH(arena, reads, expression);
    for (size_t i = 0; i < COUNT_OF(expression->operands) && expression->operands[i]; i++)
        list_reads(arena, expression->operands[i], reads);
}

static bool may_be_left_out(const Definition *definition) {
    return definition && (definition->constraint != ONLY_ALWAYS || definition->is_discarded);
}

// Until the inputs are in, the symbol is a weak one, which takes no member from an archive.
static void announce_definition(Link *link, const Statement *assignment, Expressions reads) {
    for (uint32_t i = 0; i < reads.count; i++) {
        if (strcmp(reads.items[i]->name, assignment->name) == 0)
            return;
    }
    assignment->variable->is_assigned = true;
    Symbol *symbol = intern_symbol(link, assignment->name);
    if (symbol->kind == SYMBOL_UNDEFINED && !assignment->variable->is_tested) {
        symbol->kind = SYMBOL_DEFINED;
        symbol->binding = STB_WEAK;
        symbol->object = NULL;
    }
}

void announce_assignments(Link *link) {
    Script *script = link->parsed_script;
    Expressions reads = {0};
    while (script->announced_assignments < script->assignments.count) {
        const Statement *assignment = script->assignments.items[script->announced_assignments++];
        if (assignment->is_provision)
            continue;
        uint32_t first = reads.count;
        list_reads(link->arena, assignment->value, &reads);
        if (assignment->name && !may_be_left_out(assignment->owner))
            announce_definition(
                link, assignment,
                (Expressions){reads.count ? reads.items + first : NULL, reads.count - first, 0});
    }
    while (script->announced_uses < script->uses.count)
        list_reads(link->arena, script->uses.items[script->announced_uses++], &reads);
    for (uint32_t i = 0; i < reads.count; i++) {
        if (!variable_named(link, reads.items[i]->name)->is_tested)
            require_root(link, reads.items[i]->name);
    }
}

static void take_over(Link *link, const Statement *assignment) {
    Variable *variable = assignment->variable;
    Symbol *symbol = intern_symbol(link, assignment->name);
    if (assignment->is_hidden)
        symbol->visibility = STV_HIDDEN;
    if (variable->symbol)
        return;
    if (symbol->kind >= SYMBOL_COMMON && symbol->object)
        variable->prior = arena_copy(link->arena, symbol, sizeof *symbol);
    variable->symbol = symbol;
    variable->anchor = (Section){.name = symbol->name, .flags = SHF_ALLOC, .is_live = true};
    define_by_linker(symbol);
    PUSH(link->arena, &link->script->defined, variable);
}

static void activate(Link *link, Statement *assignment, Expressions *reads) {
    assignment->is_idle = false;
    list_reads(link->arena, assignment->value, reads);
    if (assignment->name)
        take_over(link, assignment);
}

// Keeps what the script reads from being discarded as unused, and provides it if need be.
static void follow_reads(Link *link, Expressions *reads) {
    for (uint32_t i = 0; i < reads->count; i++) {
        const Variable *variable = variable_named(link, reads->items[i]->name);
        Symbol *symbol = find_symbol(link, str_from(reads->items[i]->name));
        if (variable->provision && variable->provision->is_idle)
            activate(link, variable->provision, reads);
        else if (variable->prior || symbol)
            PUSH(link->arena, &link->roots, variable->prior ? variable->prior : symbol);
    }
}

void define_script_symbols(Link *link) {
    Script *script = link->script;
    Expressions reads = {0};
    for (uint32_t i = 0; i < script->assignments.count; i++) {
        Statement *assignment = script->assignments.items[i];
        Variable *variable = assignment->variable;
        if (assignment->owner &&
            (assignment->owner->is_disabled || assignment->owner->is_discarded))
            continue;
        if (assignment->is_provision) {
            const Symbol *symbol = find_symbol(link, str_from(assignment->name));
            assignment->is_idle = true;
            if (variable->is_assigned || variable->provision ||
                (symbol && symbol->kind >= SYMBOL_COMMON))
                continue;
            variable->provision = assignment;
            if (!symbol)
                continue;
        }
        activate(link, assignment, &reads);
    }
    for (uint32_t i = 0; i < script->uses.count; i++)
        list_reads(link->arena, script->uses.items[i], &reads);
    follow_reads(link, &reads);
}

// A second name for a function or a variable is one too.
static void copy_type(const Link *link, Variable *variable, const Expression *value) {
    const Symbol *source =
        value->operation == OP_SYMBOL ? find_symbol(link, str_from(value->name)) : NULL;
    if (source && source == variable->symbol)
        source = variable->prior;
    if (source && source->kind == SYMBOL_DEFINED)
        variable->symbol->type = source->type;
}

void assign_variable(Pass *pass, const Statement *assignment) {
    Variable *variable = assignment->variable;
    if (assignment->is_idle)
        return;
    pass->is_unknown = false;
    variable->value = evaluate_address(pass, assignment->value);
    variable->is_known = !pass->is_unknown;
    if (!variable->is_known) // or a circle of definitions would never settle
        variable->value.number = 0;
    variable->pass = pass->script->pass;
    copy_type(pass->link, variable, assignment->value);
}

void settle_variables(Pass *pass) {
    for (uint32_t i = 0; i < pass->script->defined.count; i++) {
        Variable *variable = pass->script->defined.items[i];
        Value value = variable->value;
        pass->has_changed |= value.number != variable->settled.number ||
                             value.section != variable->settled.section ||
                             variable->is_known != variable->was_known;
        variable->settled = value;
        variable->was_known = variable->is_known;
        variable->anchor.output = value.section;
        variable->symbol->value = value.number;
    }
}
