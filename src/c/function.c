// Function definitions (C17 6.9.1). The body of an inline function is kept back, as it may never be
// needed; in a system header it is kept as mere tokens until something uses it.
#include "c/lint/lint.h"

// All that is needed to read a body.
typedef struct SavedBody {
    Function *function;
    Decl **bindings;
    uint32_t binding_count;
    uint32_t local_count;
    NodeList prologue;
    const Token *tokens;
} SavedBody;

bool has_gnu_inline_rules(const Parser *p, const Global *global) {
    return p->dialect->gnu89_inline || global->attributes.flags & ATTRIBUTE_GNU_INLINE;
}

bool is_external_definition(const Parser *p, const Global *global) {
    return has_gnu_inline_rules(p, global) ? global->has_plain_inline
                                           : global->has_extern_declaration;
}

bool is_in_inline_definition(const Parser *p) {
    const Global *global = p->body ? p->body->function->global : NULL;
    return global && global->is_inline && global->is_external && !has_gnu_inline_rules(p, global) &&
           !global->has_extern_declaration;
}

static void bind_all(Parser *p, Decl *const *decls, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        bind(p, decls[i]);
}

static void parse_old_style_declaration(Parser *p) {
    Specifiers specifiers;
    parse_specifiers(p, IN_PARAMETERS, (Attributes){0}, &specifiers);
    if (specifiers.is_empty)
        expected(p, "declaration specifiers");
    if (p->kind == TOKEN_SEMICOLON)
        violation_at(p, WARNING_ALWAYS, p->position, "empty declaration");
    while (p->kind != TOKEN_SEMICOLON && p->kind != TOKEN_END) {
        Declarator declarator;
        parse_declarator(p, &specifiers, IN_PARAMETERS, &declarator);
        Decl *parameter = declarator.name ? declarator.name->decl : NULL;
        if (!parameter || !parameter->is_parameter)
            error_at(p, declarator.position, "declaration for parameter %s but no such parameter",
                     declarator_name(p, &declarator));
        else if (parameter->type->kind != TYPE_ERROR)
            error_at(p, declarator.position, "redefinition of parameter '%s'",
                     parameter->name->text);
        else
            define_parameter(p, parameter, &specifiers, &declarator);
        if (!accept(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_SEMICOLON);
}

// The type in which an old-style parameter arrives: an earlier prototype's, or its own promoted.
static Type *arriving_type(Parser *p, const Decl *parameter, const Type *prototype,
                           uint32_t index) {
    Type *type = parameter->type;
    if (prototype && index < prototype->parameter_count &&
        types_compatible(prototype->parameters[index]->type, type)) {
        if (type_promoted(&p->types, type)->size != type->size || type_becomes_double(type))
            PEDANTIC(p, parameter->position, "promoted argument '%s' doesn't match prototype",
                     parameter->name->text);
        return type;
    }
    Type *promoted = type_as_argument(&p->types, type);
    return type_qualify(&p->types, promoted, type->qualifiers & QUALIFIER_ATOMIC);
}

// Makes a parameter that arrives in another type an ordinary local, set from a hidden parameter.
static Decl *receive_as(Parser *p, Decl *parameter, Type *type, NodeList *prologue) {
    if (type->canonical == parameter->type->canonical)
        return parameter;
    Position at = parameter->position;
    Decl *hidden = new_local(p, p->arena, NULL, type, at);
    hidden->is_parameter = true;
    parameter->is_parameter = false;
    Initializer *initializer =
        parse_automatic_initializer(p, &parameter->type, local_node(p, hidden, at));
    list_append(prologue, new_linked(p, NODE_DECLARE, at, NULL, parameter, initializer));
    return hidden;
}

static void parse_old_style_parameters(Parser *p, Declarator *declarator, NodeList *prologue) {
    ParameterScope *scope = &declarator->parameters;
    uint32_t mark = open_scope(p);
    bind_all(p, scope->bindings, scope->binding_count);
    p->prototype_depth = p->depth;
    p->has_unspecified_length = false;
    while (p->kind != TOKEN_OPEN_BRACE && p->kind != TOKEN_END)
        parse_old_style_declaration(p);
    p->prototype_depth = 0;
    scope->has_unspecified_length = p->has_unspecified_length;
    scope->array_sizes = hold_array_sizes(p);
    keep_bindings(p, scope, mark);
    close_scope(p, mark);

    const Global *earlier = find_global(p, declarator->name);
    const Type *prototype =
        earlier && earlier->type->is_prototyped && !earlier->is_implicit ? earlier->type : NULL;
    for (uint32_t i = 0; i < scope->parameter_count; i++) {
        Decl *parameter = scope->parameters[i];
        if (parameter->type->kind == TYPE_ERROR) {
            parameter->type = basic_type(p, TYPE_INT);
            report_implicit_int(
                p, &(Declarator){.name = parameter->name, .position = parameter->position}, "type");
        }
        scope->parameters[i] =
            receive_as(p, parameter, arriving_type(p, parameter, prototype, i), prologue);
    }
    // A prototype in scope goes on applying, even to its `...`.
    declarator->type->is_prototyped = prototype != NULL;
    declarator->type->is_variadic = prototype && prototype->is_variadic;
    declarator->type->parameters = scope->parameters;
    declarator->type->parameter_count = scope->parameter_count;
}

// Old programs declare `void f();` and then define f with no type at all.
static void settle_unstated_result(Parser *p, const Declarator *declarator) {
    report_implicit_int(p, declarator, "return type");
    const Global *earlier = find_global(p, declarator->name);
    if (!earlier || earlier->kind != GLOBAL_FUNCTION || earlier->type->base->kind != TYPE_VOID ||
        declarator->type->base->kind != TYPE_INT)
        return;
    violation_at(p, WARNING_ALWAYS, declarator->position,
                 "conflicting types for '%s', which is taken to return void",
                 declarator->name->text);
    declarator->type->base = earlier->type->base;
}

static void check_definition(Parser *p, const Specifiers *specifiers, Declarator *declarator) {
    Position at = declarator->position;
    Type *type = declarator->type;
    if (specifiers->storage == TOKEN_TYPEDEF || specifiers->has_alignas ||
        specifiers->is_constexpr || specifiers->is_inferred)
        error_at(p, at, "function definition has a specifier that is not allowed");
    if (!specifiers->has_type)
        settle_unstated_result(p, declarator);
    if (type->base->kind == TYPE_VOID && declarator->result_qualifiers)
        violation_at(p, WARNING_ALWAYS, at, "function definition has qualified void return type");
    if (!type->base->is_complete && type->base->kind != TYPE_VOID) {
        error_at(p, at, "return type is an incomplete type");
        type->base = basic_type(p, TYPE_ERROR);
    }
    if (declarator->parameters.is_identifier_list && p->dialect->standard >= STANDARD_C23)
        violation_at(p, WARNING_ALWAYS, at, "old-style function definition");
    if (declarator->parameters.has_unspecified_length)
        error_at(p, p->position, "'[*]' not allowed in other than function prototype scope");
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        Decl *parameter = type->parameters[i];
        if (!parameter->name && !declarator->parameters.is_identifier_list)
            PEDANTIC_BEFORE(p, STANDARD_C23, parameter->position,
                            "ISO C does not support omitting parameter names in function "
                            "definitions before C23");
        if (!parameter->type->is_complete) {
            error_at(p, parameter->position, "parameter %u has incomplete type %s", i + 1,
                     quoted(p, parameter->type));
            parameter->type = basic_type(p, TYPE_ERROR);
        }
    }
}

// Reaching the end of main returns 0 (C17 5.1.2.2.3).
static void add_return_from_main(Parser *p, const Function *function, NodeList *statements) {
    Type *result = function->type->base;
    if (function->global->is_external && result->kind == TYPE_INT &&
        str_equal(name_str(function->global->name), STR("main")))
        list_append(statements, new_linked(p, NODE_RETURN, function->end, NULL,
                                           new_integer(p, function->end, result, 0), NULL));
}

static void parse_body(Parser *p, const SavedBody *saved, Arena *tree) {
    Function *function = saved->function;
    Body body = {.function = function,
                 .result = function->type->base,
                 .labels_by_name = {.arena = &p->scratch},
                 .earlier_errors = diag_mistake_count(p->diag),
                 .is_no_return = function->attributes.flags & ATTRIBUTE_NO_RETURN};
    p->body = &body;
    p->tree = tree;
    p->local_count = saved->local_count;
    uint32_t mark = open_scope(p);
    bind_all(p, saved->bindings, saved->binding_count);
    for (uint32_t i = 0; p->lints && i < saved->binding_count; i++)
        lint_shadowing(p, saved->bindings[i]);
    Position at = p->position;
    NodeList statements = saved->prologue;
    parse_function_block(p, &statements);
    function->end = p->previous;
    add_return_from_main(p, function, &statements);
    function->body = new_linked(p, NODE_BLOCK, at, NULL, statements.first, NULL);
    function->restraints |= p->leaves_rounding ? RESTRAIN_ROUNDING : 0;
    function->local_count = p->local_count;
    if (p->describes)
        function->names = names_since(p, mark);
    check_jumps(p);
    if (p->lints) {
        lint_unused(p, mark);
        if (diag_mistake_count(p->diag) == body.earlier_errors)
            lint_flow(p, function);
    }
    close_scope(p, mark);
    p->tree = &p->kept;
    p->body = NULL;
}

// What is found in a body without parsing it.
typedef struct {
    const Token *tokens;
    bool measures_members;
    bool has_pragmas; // which are among the tokens, and have not been obeyed
} SkippedBody;

// Steps onto the closing brace of a body.
static SkippedBody skip_body(Parser *p, Arena *arena) {
    SkippedBody body = {0};
    Vector(Token) tokens = {0};
    bool optimizes = p->dialect->optimization.level != OPTIMIZE_NOTHING;
    p->is_in_pragmas = true;
    for (int depth = 0; p->kind != TOKEN_END; advance(p)) {
        depth += (p->kind == TOKEN_OPEN_BRACE) - (p->kind == TOKEN_CLOSE_BRACE);
        body.has_pragmas |= p->kind == TOKEN_PRAGMA;
        if (UNLIKELY(optimizes) && p->kind == TOKEN_IDENTIFIER)
            body.measures_members |= str_ends_with(name_str(p->name), STR("_object_size"));
        PUSH(&p->scratch, &tokens, current_token(p));
        if (depth == 0)
            break;
    }
    p->is_in_pragmas = false;
    PUSH(&p->scratch, &tokens, p->end);
    body.tokens = arena_copy(arena, tokens.items, tokens.count * sizeof(Token));
    return body;
}

static void parse_saved_body(Parser *p, const SavedBody *saved) {
    Cursor cursor = divert(p, saved->tokens);
    parse_body(p, saved, &p->kept);
    resume(p, cursor);
    p->open_braces = 0;
}

// A body that pragmas bear on is parsed at once, while they hold. Callers must know in any case if
// it measures members.
static void save_body(Parser *p, SavedBody saved) {
    SkippedBody body = skip_body(p, p->arena);
    saved.bindings = arena_copy(p->arena, saved.bindings, saved.binding_count * sizeof(Decl *));
    saved.tokens = body.tokens;
    saved.function->measures_members |= body.measures_members;
    if (p->kind != TOKEN_END &&
        (body.has_pragmas || p->packing != p->dialect->packing || p->visibilities.count != 0))
        parse_saved_body(p, &saved);
    else
        saved.function->global->saved_body = arena_copy(p->arena, &saved, sizeof saved);
    expect(p, TOKEN_CLOSE_BRACE);
}

// The pragmas that hold by now came after these bodies.
void parse_wanted_bodies(Parser *p) {
    uint32_t packing = p->packing;
    uint32_t visibility_count = p->visibilities.count;
    p->packing = p->dialect->packing;
    p->visibilities.count = 0;
    while (p->wanted_bodies.count > 0) {
        Global *global = p->wanted_bodies.items[--p->wanted_bodies.count];
        const SavedBody *saved = global->saved_body;
        global->saved_body = NULL;
        if (saved)
            parse_saved_body(p, saved);
    }
    p->packing = packing;
    p->visibilities.count = visibility_count;
}

static void refuse_nested_function(Parser *p, const Specifiers *specifiers,
                                   const Declarator *declarator) {
    error_at(p, declarator->position, "nested functions are not supported");
    Decl *stand_in = new_decl(p->tree, DECL_LOCAL, declarator->name, basic_type(p, TYPE_ERROR),
                              specifiers->position);
    bind(p, stand_in);
    while (p->kind != TOKEN_OPEN_BRACE && p->kind != TOKEN_END)
        advance(p);
    skip_body(p, &p->scratch);
    expect(p, TOKEN_CLOSE_BRACE);
}

Function *parse_function_definition(Parser *p, const Specifiers *specifiers, Declarator *declarator,
                                    Arena *tree) {
    if (p->depth > 0) {
        refuse_nested_function(p, specifiers, declarator);
        return NULL;
    }
    if (p->lints)
        lint_function(p, specifiers, declarator, true);
    const ParameterScope *scope = &declarator->parameters;
    NodeList prologue = {0};
    if (!declarator->type->is_prototyped)
        parse_old_style_parameters(p, declarator, &prologue);
    if (scope->array_sizes)
        list_append(&prologue, scope->array_sizes);
    check_definition(p, specifiers, declarator);
    Global *global = declare_with_linkage(p, specifiers, declarator, true)->global;
    // In GNU C89 a definition that does not say `inline` is a real one.
    global->has_plain_inline |= !specifiers->is_inline;
    global->has_body = true;
    global->saved_body = NULL;
    global->body = NULL;
    list_global(p, global);

    bool is_kept = global->is_inline && (specifiers->is_inline || !global->is_external ||
                                         global->attributes.flags & ATTRIBUTE_ALWAYS_INLINE);
    Function *function = NEW(is_kept ? p->arena : tree, Function);
    *function =
        (Function){.global = global,
                   .type = declarator->type,
                   .attributes = global->attributes,
                   .features = features_in_force(p, global->attributes),
                   .restraints = p->restraints | attribute_details(global->attributes)->restraints,
                   .parameters = scope->parameters,
                   .parameter_count = scope->parameter_count,
                   .position = declarator->position};
    SavedBody saved = {function,       scope->bindings, scope->binding_count,
                       p->local_count, prologue,        NULL};
    p->keeps_nodes = is_kept || prologue.first;
    if (!is_kept) {
        global->is_defined = true;
        parse_body(p, &saved, tree);
        return function;
    }
    if (!global->is_used && p->kind == TOKEN_OPEN_BRACE &&
        sources_is_system(p->sources, declarator->position))
        save_body(p, saved);
    else
        parse_body(p, &saved, &p->kept);
    global->body = function;
    return NULL;
}
