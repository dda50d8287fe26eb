// Declarations (C17 6.7) of typedefs and objects, at file scope and in blocks.
#include "c/lint/lint.h"

// Adds a note on where a name was declared before.
static void note_previous(Parser *p, const Name *name, Position at) {
    if (at != NO_POSITION)
        diag_note(p->diag, at, "previous declaration of '%s' was here", name->text);
}

static const Decl *declared_here(const Parser *p, const Name *name) {
    const Decl *decl = name->decl;
    return decl && decl->depth == p->depth && !decl->is_reported ? decl : NULL;
}

bool check_undeclared(Parser *p, const Name *name, Position at, DeclKind kind) {
    const Decl *earlier = declared_here(p, name);
    if (LIKELY(!earlier))
        return true;
    bool are_objects =
        kind <= DECL_GLOBAL && earlier->kind <= DECL_GLOBAL && earlier->type->kind != TYPE_FUNCTION;
    bool is_reported =
        are_objects || earlier->kind == kind
            ? error_at(p, at, "redeclaration of '%s'", name->text)
            : error_at(p, at, "'%s' redeclared as different kind of symbol", name->text);
    if (is_reported)
        note_previous(p, name, earlier->position);
    return false;
}

void apply_alignas(Parser *p, const Specifiers *specifiers, Declarator *declarator) {
    const char *name = declarator_name(p, declarator);
    if (specifiers->storage == TOKEN_TYPEDEF || specifiers->storage == TOKEN_REGISTER)
        error_at(p, declarator->position, "alignment specified for '%s' %s",
                 token_kind_spelling(specifiers->storage), name);
    else if (declarator->type->kind == TYPE_FUNCTION)
        error_at(p, declarator->position, "alignment specified for function %s", name);
    else if (specifiers->alignment && specifiers->alignment < declarator->type->alignment)
        error_at(p, declarator->position, "'_Alignas' specifiers cannot reduce alignment of %s",
                 name);
    AttributeDetails *details = edit_details(p, &declarator->attributes);
    details->alignment = MAX(details->alignment, specifiers->alignment);
}

void parse_static_assertion(Parser *p) {
    Position at = p->position;
    PEDANTIC_BEFORE(p, STANDARD_C11, at, "ISO C99 does not support '_Static_assert'");
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    const Node *condition = parse_integer_constant(p, "expression in static assertion");
    const char *message = "";
    if (!accept(p, TOKEN_COMMA)) {
        PEDANTIC_BEFORE(p, STANDARD_C23, at,
                        "ISO C17 does not support omitting the string in '_Static_assert'");
    } else if (p->kind == TOKEN_STRING) {
        const Node *string = parse_string(p);
        if (string->type->base->size == 1)
            message = arena_format(&p->scratch, ": \"%s\"", string->global->data->bytes.bytes);
    } else {
        expected(p, "string literal");
    }
    expect(p, TOKEN_CLOSE_PAREN);
    if (!is_error(condition) && condition->value == 0)
        error_at(p, at, "static assertion failed%s", message);
    expect(p, TOKEN_SEMICOLON);
}

// Whether two compatible types are the same type, as a repeated typedef needs.
static bool are_same_type(const Type *a, const Type *b) {
    if (a->kind != b->kind || (a->kind == TYPE_ARRAY && a->is_complete != b->is_complete) ||
        a->is_prototyped != b->is_prototyped)
        return false;
    for (uint32_t i = 0; a->is_prototyped && i < a->parameter_count; i++) {
        if (!are_same_type(a->parameters[i]->type, b->parameters[i]->type))
            return false;
    }
    return a->canonical == b->canonical || !a->base || are_same_type(a->base, b->base);
}

static void check_repeated_typedef(Parser *p, const Decl *earlier, const Declarator *declarator) {
    Position at = declarator->position;
    const char *name = earlier->name->text;
    Type *type = declarator->type;
    bool is_reported = false;
    if (type->kind == TYPE_ERROR || earlier->type->kind == TYPE_ERROR)
        return;
    if (!types_compatible_with_qualifiers(earlier->type, type) ||
        !are_same_type(earlier->type, type))
        is_reported = error_at(p, at, "conflicting types for '%s'; have %s", name, quoted(p, type));
    else if (type->is_variably_modified)
        is_reported =
            error_at(p, at, "redefinition of typedef '%s' with variably modified type", name);
    else if (p->is_pedantic && !sources_is_system(p->sources, earlier->position))
        PEDANTIC_BEFORE(p, STANDARD_C11, at, "redefinition of typedef '%s'", name);
    if (is_reported)
        note_previous(p, earlier->name, earlier->position);
}

static Decl *declare_typedef(Parser *p, const Declarator *declarator) {
    const Decl *earlier = declared_here(p, declarator->name);
    if (!earlier || earlier->kind != DECL_TYPEDEF)
        check_undeclared(p, declarator->name, declarator->position, DECL_TYPEDEF);
    else if (earlier->position != NO_POSITION)
        check_repeated_typedef(p, earlier, declarator);
    Type *type = declarator->type;
    uint32_t alignment = attribute_details(declarator->attributes)->last_alignment;
    if (earlier && earlier->type->alignment > MAX(alignment, type->alignment))
        alignment = earlier->type->alignment;
    if (alignment)
        type = type_aligned(&p->types, type, alignment);
    if (declarator->attributes.flags & ATTRIBUTE_TRANSPARENT_UNION)
        make_transparent(p, type, declarator->position);
    Decl *decl = new_decl(p->arena, DECL_TYPEDEF, declarator->name, type, declarator->position);
    decl->type = type_named(&p->types, type, decl);
    decl->aliased = type;
    decl->attributes = declarator->attributes;
    bind(p, decl);
    return decl;
}

static Decl *declare_static_local(Parser *p, const Specifiers *specifiers,
                                  const Declarator *declarator) {
    check_undeclared(p, declarator->name, declarator->position, DECL_GLOBAL);
    Global *global = new_global(p, GLOBAL_OBJECT, declarator->type, declarator->position);
    global->name = declarator->name;
    global->is_thread_local = specifiers->is_thread_local;
    global->is_defined = true;
    global->is_on_demand = !p->dialect->keeps_static_locals &&
                           !(declarator->attributes.flags & ATTRIBUTE_USED) &&
                           !attribute_details(declarator->attributes)->section;
    add_global_attributes(p, global, declarator->attributes, declarator->position);
    list_global(p, global);
    Decl *decl =
        new_decl(p->tree, DECL_GLOBAL, declarator->name, declarator->type, declarator->position);
    decl->global = global;
    bind(p, decl);
    if (type_has_variable_size(decl->type))
        error_at(p, decl->position, "storage size of '%s' isn't constant", decl->name->text);
    if (is_in_inline_definition(p) && !(type_deep_qualifiers(decl->type) & QUALIFIER_CONST))
        violation_at(p, WARNING_ALWAYS, decl->position,
                     "'%s' is static but declared in an inline function which is not static",
                     decl->name->text);
    return decl;
}

static Decl *declare_local(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    check_undeclared(p, declarator->name, declarator->position, DECL_LOCAL);
    Decl *decl = new_local(p, p->tree, declarator->name, declarator->type, declarator->position);
    decl->is_register = specifiers->storage == TOKEN_REGISTER;
    decl->attributes = declarator->attributes;
    bind(p, decl);
    if (specifiers->is_thread_local)
        error_at(p, decl->position,
                 "function-scope '%s' implicitly auto and declared '_Thread_local'",
                 decl->name->text);
    if (attribute_details(decl->attributes)->section)
        error_at(p, decl->position, "section attribute cannot be specified for local variables");
    if (decl->attributes.flags & ATTRIBUTE_WEAK)
        error_at(p, decl->position, "weak declaration of '%s' must be public", decl->name->text);
    return decl;
}

static void check_specifiers(Parser *p, const Specifiers *specifiers, Declarator *declarator) {
    Position at = declarator->position;
    const char *name = declarator->name->text;
    bool is_function =
        declarator->type->kind == TYPE_FUNCTION && specifiers->storage != TOKEN_TYPEDEF;
    if (specifiers->has_alignas)
        apply_alignas(p, specifiers, declarator);
    if (!is_function && (specifiers->is_inline || specifiers->is_no_return))
        violation_at(p, WARNING_ALWAYS, at, "%s '%s' declared '%s'",
                     specifiers->storage == TOKEN_TYPEDEF ? "typedef" : "variable", name,
                     specifiers->is_inline ? "inline" : "_Noreturn");
    if (declarator->parameters.is_identifier_list)
        violation_at(p, WARNING_ALWAYS, at,
                     "parameter names (without types) in function declaration");
    if (p->depth == 0 && declarator->type->is_variably_modified) {
        error_at(p, at, "variably modified '%s' at file scope", name);
        declarator->type = basic_type(p, TYPE_ERROR);
    }
    if (specifiers->is_constexpr) {
        if (is_function || specifiers->storage == TOKEN_TYPEDEF ||
            specifiers->storage == TOKEN_EXTERN || specifiers->is_thread_local ||
            p->kind != TOKEN_EQUAL || declarator->type->is_variably_modified ||
            type_deep_qualifiers(declarator->type) & ~QUALIFIER_CONST)
            error_at(p, at,
                     "'constexpr' requires an initialized object of constant size, neither extern, "
                     "volatile, restrict nor atomic");
        else
            declarator->type = type_qualify(&p->types, declarator->type, QUALIFIER_CONST);
    }
}

static Decl *declare(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                     bool has_initializer) {
    if (specifiers->storage == TOKEN_TYPEDEF)
        return declare_typedef(p, declarator);
    if (p->depth == 0 || specifiers->storage == TOKEN_EXTERN ||
        declarator->type->kind == TYPE_FUNCTION)
        return declare_with_linkage(p, specifiers, declarator, has_initializer);
    if (specifiers->storage == TOKEN_STATIC || specifiers->is_constexpr)
        return declare_static_local(p, specifiers, declarator);
    return declare_local(p, specifiers, declarator);
}

// Returns the type to read the initialiser as, which is the error type if there may not be one.
static Type *type_to_initialize(Parser *p, const Decl *decl) {
    const char *problem = NULL;
    if (decl->kind == DECL_TYPEDEF)
        problem = "typedef '%s' is initialized";
    else if (decl->type->kind == TYPE_FUNCTION)
        problem = "function '%s' is initialized like a variable";
    else if (decl->kind == DECL_GLOBAL && decl->global->has_linkage && p->depth > 0)
        problem = "'%s' has both 'extern' and initializer";
    else if (!decl->type->is_complete && decl->type->kind != TYPE_ARRAY)
        problem = "variable '%s' has initializer but incomplete type";
    if (!problem)
        return decl->type;
    error_at(p, p->previous, problem, decl->name->text);
    return basic_type(p, TYPE_ERROR);
}

static void check_storage_size(Parser *p, Decl *decl) {
    if (decl->type->is_complete)
        return;
    error_at(p, decl->position,
             decl->type->kind == TYPE_VOID    ? "variable '%s' declared void"
             : decl->type->kind == TYPE_ARRAY ? "array size missing in '%s'"
                                              : "storage size of '%s' isn't known",
             decl->name->text);
    decl->type = basic_type(p, TYPE_ERROR);
}

static void define_static(Parser *p, const Specifiers *specifiers, Decl *decl, Node *value) {
    Type *type = type_to_initialize(p, decl);
    Data *data = parse_static_initializer(p, &type, value);
    if (type->kind == TYPE_ERROR)
        return;
    decl->type = decl->global->type = type;
    decl->global->data = data;
    decl->global->is_constexpr = decl->is_constexpr = specifiers->is_constexpr;
    if (specifiers->is_constexpr && data->addresses.count > 0)
        error_at(p, decl->position, "'constexpr' pointer initializer is not null");
}

static void define_local(Parser *p, Decl *decl, bool has_initializer, Node *value,
                         NodeList *statements) {
    Initializer *initializer = NULL;
    if (has_initializer) {
        Type *type = type_to_initialize(p, decl);
        initializer = parse_automatic_initializer(p, &type, value);
        decl->type = type;
    }
    check_storage_size(p, decl);
    Position at = decl->position;
    if (type_has_variable_size(decl->type))
        add_guard(p, statements, NULL, at);
    list_append(statements, new_linked(p, NODE_DECLARE, at, NULL, decl, initializer));
    const Decl *cleanup = attribute_details(decl->attributes)->cleanup;
    if (cleanup) {
        Node *address = build_address(p, at, local_node(p, decl, at));
        decl->reads++;
        Node *call = build_call(p, at, global_node(p, cleanup->global, cleanup->type, at),
                                (Arguments){&address, 1, 1});
        add_guard(p, statements, call, at);
    }
}

// Reads the initialiser of `__auto_type x`, which must come before x is declared.
static Node *infer_type(Parser *p, const Specifiers *specifiers, Declarator *declarator) {
    Type *declared = declarator->type;
    declarator->type = basic_type(p, TYPE_ERROR);
    if (p->kind != TOKEN_EQUAL || declared != specifiers->type) {
        error_at(p, declarator->position,
                 "inferring a type needs a plain identifier and an initializer");
        return NULL;
    }
    advance(p);
    Node *value = value_of(p, parse_assignment(p));
    if (node_is_bit_field(value))
        error_at(p, value->position, "cannot infer a type from a bit-field");
    if (p->kind == TOKEN_COMMA)
        error_at(p, p->position, "a type may only be inferred for a single declarator");
    declarator->type = type_qualify(&p->types, value->type->unqualified, declared->qualifiers);
    return value;
}

static void place_array_sizes(Parser *p, NodeList *statements) {
    if (p->array_sizes && statements)
        list_append(statements, p->array_sizes);
    p->array_sizes = NULL;
}

static void parse_rest_of_declarator(Parser *p, const Specifiers *specifiers,
                                     Declarator *declarator, NodeList *statements) {
    check_specifiers(p, specifiers, declarator);
    Node *value = UNLIKELY(specifiers->is_inferred) ? infer_type(p, specifiers, declarator) : NULL;
    place_array_sizes(p, statements);
    if (p->lints && declarator->is_function && !declarator->type->is_prototyped)
        lint_function(p, specifiers, declarator, false);
    Decl *decl = declare(p, specifiers, declarator, value || p->kind == TOKEN_EQUAL);
    if (p->lints && p->depth > 0)
        lint_shadowing(p, decl);
    if (UNLIKELY(decl->type->is_variably_modified) && p->body)
        raise_barrier(p, decl);
    bool has_initializer = value || accept(p, TOKEN_EQUAL);
    if (decl->kind == DECL_LOCAL)
        define_local(p, decl, has_initializer, value, statements);
    else if (has_initializer)
        define_static(p, specifiers, decl, value);
    else if (decl->kind == DECL_GLOBAL && !decl->global->has_linkage)
        check_storage_size(p, decl);
}

static void check_empty_declaration(Parser *p, const Specifiers *specifiers) {
    Position at = specifiers->position;
    const Type *type = specifiers->type;
    check_standard_attributes(p, specifiers->attributes, 0, at);
    if (specifiers->is_inline || specifiers->is_no_return || specifiers->is_constexpr ||
        specifiers->is_inferred ||
        (p->depth == 0 &&
         (specifiers->storage == TOKEN_AUTO || specifiers->storage == TOKEN_REGISTER)))
        error_at(p, at, "this specifier needs a declarator");
    else if (type->kind == TYPE_ERROR || (!specifiers->has_type && !specifiers->storage &&
                                          !type->qualifiers && !specifiers->has_alignas))
        return;
    else if (!specifiers->has_tag)
        violation_at(p, WARNING_ALWAYS, at, "%s",
                     specifiers->has_type ? "useless type name in empty declaration"
                                          : "empty declaration");
    else if (type->kind != TYPE_ENUM && !type->record->tag)
        violation_at(p, WARNING_ALWAYS, at, "unnamed struct/union that defines no instances");
    else if (!specifiers->declares_tag &&
             (specifiers->storage || type->qualifiers || specifiers->has_alignas))
        violation_at(p, WARNING_ALWAYS, at,
                     "empty declaration with other specifiers does not redeclare tag");
    else if (specifiers->storage || type->qualifiers)
        warn_at(p, WARNING_ALWAYS, at, "useless %s in empty declaration",
                specifiers->storage ? "storage class specifier" : "type qualifier");
}

// Whether a body, or old-style parameter declarations, follow the first declarator.
static bool at_function_body(Parser *p, const Declarator *declarator) {
    return declarator->is_function &&
           (p->kind == TOKEN_OPEN_BRACE ||
            (declarator->parameters.is_identifier_list && p->kind >= TOKEN_IDENTIFIER));
}

static void check_loop_declaration(Parser *p, uint32_t first_binding) {
    for (uint32_t i = first_binding; i < p->bindings.count; i++) {
        const Decl *decl = p->bindings.items[i];
        if (decl->kind != DECL_LOCAL && !decl->is_reported &&
            !(decl->kind == DECL_GLOBAL && decl->global->is_implicit))
            error_at(p, decl->position,
                     "'%s' is declared in a 'for' loop initial declaration but is not an automatic "
                     "variable",
                     decl->name->text);
    }
}

void parse_loop_declaration(Parser *p, NodeList *statements) {
    if (p->dialect->standard < STANDARD_C99)
        error_at(p, p->position,
                 "'for' loop initial declarations are only allowed in C99 or later");
    uint32_t first_binding = p->bindings.count;
    parse_declaration(p, (Attributes){0}, statements, NULL);
    if (p->dialect->standard < STANDARD_C23)
        check_loop_declaration(p, first_binding);
}

Function *parse_declaration(Parser *p, Attributes attributes, NodeList *statements, Arena *tree) {
    if (p->kind == TOKEN_STATIC_ASSERT) {
        parse_static_assertion(p);
        return NULL;
    }
    Specifiers specifiers;
    parse_specifiers(p, p->depth ? IN_BLOCK : IN_FILE, attributes, &specifiers);
    if (p->kind == TOKEN_SEMICOLON) {
        check_empty_declaration(p, &specifiers);
        place_array_sizes(p, statements);
        advance(p);
        return NULL;
    }
    for (bool is_first = true; is_first || accept(p, TOKEN_COMMA); is_first = false) {
        Declarator declarator;
        parse_declarator(p, &specifiers, p->depth ? IN_BLOCK : IN_FILE, &declarator);
        if (!declarator.name)
            return NULL;
        if (is_first && at_function_body(p, &declarator))
            return parse_function_definition(p, &specifiers, &declarator, tree);
        if (UNLIKELY(specifiers.is_empty) && is_first && !attributes.flags)
            violation_at(p, WARNING_ALWAYS, declarator.position,
                         "data definition has no type or storage class");
        if (UNLIKELY(!specifiers.has_type) && declarator.is_function && p->depth == 0)
            report_implicit_int(p, &declarator, "type");
        parse_rest_of_declarator(p, &specifiers, &declarator, statements);
    }
    expect(p, TOKEN_SEMICOLON);
    return NULL;
}
