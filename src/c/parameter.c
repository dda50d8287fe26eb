// Parameter lists (C17 6.7.6.3), both prototypes and old-style lists of names.
#include "c/declaration.h"

Decl **pop_decls(Parser *p, uint32_t first) {
    size_t size = (p->decl_stack.count - first) * sizeof(Decl *);
    p->decl_stack.count = first;
    return arena_copy(p->arena, p->decl_stack.items + first, size);
}

static void check_parameter_specifiers(Parser *p, const Specifiers *specifiers,
                                       const Declarator *declarator) {
    const char *wrong = NULL;
    if ((specifiers->storage && specifiers->storage != TOKEN_REGISTER) ||
        specifiers->is_thread_local || specifiers->is_constexpr)
        wrong = "storage class";
    else if (specifiers->has_alignas || attribute_details(declarator->attributes)->alignment)
        wrong = "alignment";
    else if (specifiers->is_inline || specifiers->is_no_return)
        violation_at(p, WARNING_ALWAYS, declarator->position,
                     "parameter %s declared with a function specifier",
                     declarator_name(p, declarator));
    if (wrong)
        error_at(p, declarator->position, "%s specified for parameter %s", wrong,
                 declarator_name(p, declarator));
}

void define_parameter(Parser *p, Decl *parameter, const Specifiers *specifiers,
                      const Declarator *declarator) {
    check_parameter_specifiers(p, specifiers, declarator);
    Type *type = declarator->type;
    parameter->was_array = type->kind == TYPE_ARRAY;
    if (type->kind == TYPE_ARRAY)
        type = type_qualify(&p->types, type_pointer_to(&p->types, type->base),
                            declarator->array_qualifiers);
    else if (type->kind == TYPE_FUNCTION)
        type = type_pointer_to(&p->types, type);
    parameter->type = type;
    parameter->position = declarator->position;
    parameter->is_register = specifiers->storage == TOKEN_REGISTER;
    parameter->attributes = declarator->attributes;
}

static void add_parameter(Parser *p, Decl *parameter) {
    parameter->is_parameter = true;
    const Decl *earlier = parameter->name ? parameter->name->decl : NULL;
    if (UNLIKELY(earlier && earlier->depth == p->depth && earlier->is_parameter))
        error_at(p, parameter->position, "redefinition of parameter '%s'", parameter->name->text);
    else if (parameter->name &&
             (!earlier || check_undeclared(p, parameter->name, parameter->position, DECL_LOCAL)))
        bind(p, parameter);
    PUSH(p->arena, &p->decl_stack, parameter);
}

static void parse_identifier_list(Parser *p) {
    do {
        if (p->kind != TOKEN_IDENTIFIER || is_typedef_name(p->name)) {
            expected(p, "identifier");
            return;
        }
        add_parameter(p, new_local(p, p->arena, p->name, basic_type(p, TYPE_ERROR), p->position));
        advance(p);
    } while (accept(p, TOKEN_COMMA));
}

static void parse_parameter(Parser *p, bool is_first) {
    Specifiers specifiers;
    if (p->kind == TOKEN_IDENTIFIER && !p->name->decl) {
        report_unknown_type(p);
        specifiers = (Specifiers){.type = basic_type(p, TYPE_ERROR), .has_type = true};
        advance(p);
    } else {
        parse_specifiers(p, IN_PARAMETERS, (Attributes){0}, &specifiers);
    }
    if (specifiers.is_empty) {
        expected(p, "declaration specifiers or '...'");
        return;
    }
    Declarator declarator;
    parse_declarator(p, &specifiers, IN_PARAMETERS, &declarator);
    if (declarator.type->kind == TYPE_VOID && !declarator.name) {
        if (!is_first || p->kind == TOKEN_COMMA)
            error_at(p, specifiers.position, "'void' must be the only parameter");
        else if (declarator.type->qualifiers || specifiers.storage)
            error_at(p, specifiers.position, "'void' as only parameter may not be qualified");
        return;
    }
    Decl *parameter = new_local(p, p->arena, declarator.name, NULL, declarator.position);
    define_parameter(p, parameter, &specifiers, &declarator);
    add_parameter(p, parameter);
}

static void parse_prototype(Parser *p, Type *function) {
    function->is_prototyped = true;
    bool is_first = true;
    do {
        if (accept(p, TOKEN_ELLIPSIS)) {
            if (is_first && p->dialect->standard < STANDARD_C23)
                error_at(p, p->previous, "ISO C requires a named argument before '...'");
            function->is_variadic = true;
            return;
        }
        parse_parameter(p, is_first);
        is_first = false;
    } while (accept(p, TOKEN_COMMA));
    if (p->kind == TOKEN_SEMICOLON && starts_specifiers(peek(p))) {
        error_at(p, p->position, "forward declarations of parameters are not supported");
        while (p->kind != TOKEN_CLOSE_PAREN && p->kind != TOKEN_END) {
            if (p->kind == TOKEN_OPEN_PAREN)
                skip_brackets(p);
            else
                advance(p);
        }
    }
    if (p->kind != TOKEN_CLOSE_PAREN)
        expected(p, "',' or ')'");
}

static bool at_identifier_list(Parser *p) {
    if (p->kind != TOKEN_IDENTIFIER || is_typedef_name(p->name))
        return false;
    TokenKind next = peek(p)->kind;
    return next < TOKEN_IDENTIFIER && next != TOKEN_STAR && next != TOKEN_OPEN_PAREN &&
           next != TOKEN_OPEN_BRACKET;
}

void keep_bindings(Parser *p, ParameterScope *scope, uint32_t mark) {
    scope->binding_count = p->bindings.count - mark;
    scope->bindings =
        arena_copy(&p->scratch, p->bindings.items + mark, scope->binding_count * sizeof(Decl *));
}

Type *parse_parameters(Parser *p, ParameterScope *scope, bool may_be_defined) {
    Type *function = type_function_returning(&p->types, NULL);
    uint32_t mark = open_scope(p);
    uint16_t outer_prototype = p->prototype_depth;
    bool outer_has_unspecified_length = p->has_unspecified_length;
    Node *outer_sizes = hold_array_sizes(p);
    uint32_t first = p->decl_stack.count;
    p->prototype_depth = p->depth;
    p->has_unspecified_length = false;

    bool is_identifier_list = at_identifier_list(p);
    if (is_identifier_list)
        parse_identifier_list(p);
    else if (p->kind != TOKEN_CLOSE_PAREN)
        parse_prototype(p, function);
    else
        function->is_prototyped = p->dialect->standard >= STANDARD_C23;
    expect(p, TOKEN_CLOSE_PAREN);

    uint32_t count = p->decl_stack.count - first;
    *scope = (ParameterScope){.parameters = pop_decls(p, first),
                              .parameter_count = count,
                              .is_identifier_list = is_identifier_list,
                              .has_unspecified_length = p->has_unspecified_length,
                              .array_sizes = p->array_sizes};
    if (function->is_prototyped) {
        function->parameters = scope->parameters;
        function->parameter_count = count;
    }
    if (may_be_defined && p->kind != TOKEN_SEMICOLON)
        keep_bindings(p, scope, mark);
    p->array_sizes = outer_sizes;
    p->has_unspecified_length = outer_has_unspecified_length;
    p->prototype_depth = outer_prototype;
    close_scope(p, mark);
    return function;
}
