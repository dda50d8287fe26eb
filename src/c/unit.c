// The translation unit (C17 6.9): its external declarations, and what is settled at its end.
#include "c/lint/lint.h"

Parser *parser_create(Arena *arena, Preprocessor *pp, Sources *sources, Diagnostics *diag,
                      const Dialect *dialect) {
    Parser *p = NEW(arena, Parser);
    *p = (Parser){.heap_base = arena->heap->base,
                  .arena = arena,
                  .tree = &p->kept,
                  .kept = {.heap = arena->heap},
                  .scratch = {.heap = arena->heap},
                  .pp = pp,
                  .sources = sources,
                  .diag = diag,
                  .dialect = dialect,
                  .leaves_rounding = dialect->rounding_math || dialect->signaling_nans,
                  .packing = dialect->packing,
                  .describes = dialect->debug >= DEBUG_VARIABLES,
                  .hidden_globals = {.arena = arena},
                  .is_pedantic = diag_wants(diag, WARNING_PEDANTIC)};
    // Parts of these are taken by address even when they are empty.
    RESERVE(arena, &p->bindings, 1);
    RESERVE(arena, &p->decl_stack, 1);
    RESERVE(arena, &p->member_stack, 1);
    p->name = arena_zeroed(arena, sizeof(Name) + 1);
    p->name->kind = TOKEN_END;
    p->end = current_token(p);
    types_initialize(&p->types, arena, dialect);
    declare_builtin_types(p);
    p->next = pp_next_batch(pp);
    advance(p);
    return p;
}

static void parse_file_assembly(Parser *p) {
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    FileAssembly assembly = {.position = p->position};
    assembly.text = parse_plain_string(p);
    PUSH(p->arena, &p->unit.assembly, assembly);
    expect(p, TOKEN_CLOSE_PAREN);
    expect(p, TOKEN_SEMICOLON);
}

static Function *parse_external_declaration(Parser *p, Arena *tree) {
    ArenaMark mark = arena_mark(&p->kept);
    Function *function = NULL;
    p->local_count = 0;
    p->keeps_nodes = false;
    p->has_declared = true;
    p->lints = diag_wants_more_than_defaults(p->diag);
    while (accept(p, TOKEN_EXTENSION))
        p->extensions++;
    if (p->kind == TOKEN_ASM)
        parse_file_assembly(p);
    else if (accept(p, TOKEN_SEMICOLON))
        PEDANTIC(p, p->previous, "ISO C does not allow extra ';' outside of a function");
    else
        function = parse_declaration(p, (Attributes){0}, NULL, tree);
    if (function) {
        function->earlier_assembly = p->unit.assembly.items;
        function->earlier_assembly_count = p->unit.assembly.count;
    }
    if (UNLIKELY(p->is_panicking))
        recover(p, 0);
    p->extensions = 0;
    p->array_sizes = NULL;
    if (!p->keeps_nodes)
        arena_rewind(&p->kept, mark);
    if (p->wanted_bodies.count > 0 && !p->is_panicking)
        parse_wanted_bodies(p);
    arena_reset(&p->scratch);
    return function;
}

// C17 6.9.2.
static void settle_tentative_definition(Parser *p, Global *global) {
    uint32_t flags = global->attributes.flags;
    if (global->type->kind == TYPE_ARRAY && !global->type->is_complete) {
        warn_at(p, WARNING_ALWAYS, global->position, "array '%s' assumed to have one element",
                global->name->text);
        global->type = type_array_of(&p->types, global->type->base, 1);
    }
    if (!global->type->is_complete)
        error_at(p, global->position, "storage size of '%s' isn't known", global->name->text);
    global->is_common =
        (flags & ATTRIBUTE_COMMON || (p->dialect->common && !(flags & ATTRIBUTE_NO_COMMON))) &&
        global->is_external && !global->is_thread_local && !(flags & ATTRIBUTE_WEAK) &&
        !attribute_details(global->attributes)->section;
}

static void settle_inline_function(Parser *p, Global *global) {
    enum { ALWAYS_EMITTED = ATTRIBUTE_USED | ATTRIBUTE_CONSTRUCTOR | ATTRIBUTE_DESTRUCTOR };
    global->is_inline_only = global->is_external && !is_external_definition(p, global);
    global->is_defined |= !global->is_inline_only;
    global->is_on_demand = !global->is_external && !(global->attributes.flags & ALWAYS_EMITTED) &&
                           !(p->dialect->keeps_inline_functions &&
                             !(global->attributes.flags & ATTRIBUTE_ALWAYS_INLINE));
    if (global->is_defined && !global->is_on_demand)
        use_global(p, global);
}

static void check_undefined_function(Parser *p, const Global *global) {
    const char *name = global->name->text;
    if (!global->is_external && global->is_evaluated &&
        !(global->attributes.flags & ATTRIBUTE_WEAK_REFERENCE))
        violation_at(p, WARNING_ALWAYS, global->position, "'%s' used but never defined", name);
    else if (global->is_external && global->is_inline && !has_gnu_inline_rules(p, global))
        violation_at(p, WARNING_ALWAYS, global->position,
                     "inline function '%s' declared but never defined", name);
}

static void settle_global(Parser *p, Global *global) {
    const char *target = attribute_details(global->attributes)->target;
    Global *aliased = target ? find_global(p, pp_intern(p->pp, str_from(target))) : NULL;
    if (aliased)
        use_global(p, aliased);
    if (global->is_tentative)
        settle_tentative_definition(p, global);
    else if (global->body)
        settle_inline_function(p, global);
    else if (global->kind == GLOBAL_FUNCTION && !global->is_defined && !global->is_reported)
        check_undefined_function(p, global);
    if (global->is_defined && global->is_external &&
        !(global->attributes.flags & ATTRIBUTE_VISIBILITY))
        global->attributes.visibility = p->dialect->visibility;
}

static void finish_unit(Parser *p) {
    if (!p->has_declared)
        PEDANTIC(p, p->position, "ISO C forbids an empty translation unit");
    apply_name_pragmas(p);
    // Parsing a saved body may list more globals.
    for (uint32_t i = 0; i < p->unit.globals.count; i++) {
        settle_global(p, p->unit.globals.items[i]);
        parse_wanted_bodies(p);
    }
    for (uint32_t i = 0; p->lints && i < p->unit.globals.count; i++)
        lint_global(p, p->unit.globals.items[i]);
}

void parser_suspend(Parser *p) {
    Arena *trees = NEW(p->arena, Arena);
    trees->heap = p->arena->heap;
    while (p->kind != TOKEN_END) {
        Function *function = parse_external_declaration(p, trees);
        if (function)
            PUSH(p->arena, &p->held_functions, function);
    }
    arena_wipe_freed(&p->scratch);
    arena_wipe_freed(&p->kept);
}

void parser_resume(Parser *p) {
    p->position = p->previous;
    p->name = (Name *)p->previous_name;
    p->next = pp_next_batch(p->pp);
    advance(p);
}

Function *parse_next_function(Parser *p, Arena *tree) {
    if (UNLIKELY(p->held_returned < p->held_functions.count))
        return p->held_functions.items[p->held_returned++];
    while (p->kind != TOKEN_END) {
        Function *function = parse_external_declaration(p, tree);
        if (function && diag_error_count(p->diag) == 0)
            return function;
    }
    if (!p->is_panicking)
        finish_unit(p);
    return NULL;
}

const Unit *parser_unit(const Parser *p) {
    return &p->unit;
}
