// Declarators and type names (C17 6.7.6 and 6.7.7). A declarator is written inside out, so its
// derivations are first stacked, from the name outwards, and then applied in reverse.
#include "c/builtin.h"
#include "c/declaration.h"

typedef struct Derivation {
    TypeKind kind; // pointer, array or function
    Position position;
    unsigned qualifiers;
    uint32_t alignment; // asked of a pointer
    bool is_static;
    bool is_unspecified; // [*]
    Node *length;
    Type *function;
} Derivation;

typedef struct {
    Parser *p;
    Context context;
    const Specifiers *specifiers;
    Declarator *declarator;
    uint32_t first; // its first derivation on the parser's stack
} Reader;

const char *declarator_name(Parser *p, const Declarator *declarator) {
    return declarator->name ? arena_format(&p->scratch, "'%s'", declarator->name->text)
                            : "'<anonymous>'";
}

void add_array_size(Parser *p, Node *expression) {
    Node *earlier = p->array_sizes;
    p->array_sizes = earlier ? new_linked(p, NODE_COMMA, expression->position, expression->type,
                                          earlier, expression)
                             : expression;
}

Node *with_array_sizes(Parser *p, Node *outer, Node *node) {
    Node *sizes = p->array_sizes;
    p->array_sizes = outer;
    if (LIKELY(!sizes) || is_error(node))
        return node;
    if (is_lvalue(node))
        return build_dereference(
            p, node->position,
            build_comma(p, node->position, sizes, build_address(p, node->position, node)));
    return new_linked(p, NODE_COMMA, node->position, node->type, sizes, node);
}

// Attributes after a `*` go to the declaration, but for those about layout: an alignment, which is
// returned, is the pointer type's own, and a pointer type cannot be packed.
static NO_INLINE uint32_t parse_pointer_attributes(Parser *p, Attributes *attributes) {
    Attributes before = *attributes;
    edit_details(p, attributes)->last_alignment = 0;
    attributes->flags &= ~ATTRIBUTE_PACKED;
    parse_attributes(p, attributes);
    if (attributes->flags & ATTRIBUTE_PACKED)
        warn_at(p, WARNING_ATTRIBUTES, p->previous, "'packed' attribute ignored");
    attributes->flags = (attributes->flags & ~ATTRIBUTE_PACKED) | before.flags;
    AttributeDetails *details = edit_details(p, attributes);
    uint32_t alignment = details->last_alignment;
    details->alignment = attribute_details(before)->alignment;
    details->last_alignment = attribute_details(before)->last_alignment;
    return alignment;
}

// Reads the qualifiers and attributes after a `*` or `[`.
static unsigned parse_qualifiers(const Reader *reader, uint32_t *alignment) {
    Parser *p = reader->p;
    unsigned qualifiers = 0;
    for (;;) {
        if (UNLIKELY(p->kind == TOKEN_ATTRIBUTE || at_standard_attribute(p)))
            *alignment = parse_pointer_attributes(p, &reader->declarator->attributes) ?: *alignment;
        unsigned qualifier = qualifier_of(p->kind);
        if (!qualifier)
            return qualifiers;
        if (qualifiers & qualifier)
            PEDANTIC_BEFORE(p, STANDARD_C99, p->position, "duplicate '%s'", p->name->text);
        qualifiers |= qualifier;
        advance(p);
    }
}

static Derivation parse_array_suffix(const Reader *reader) {
    Parser *p = reader->p;
    Derivation array = {.kind = TYPE_ARRAY, .position = p->position};
    advance(p);
    array.is_static = accept(p, TOKEN_STATIC);
    array.qualifiers = parse_qualifiers(reader, &array.alignment);
    array.is_static = array.is_static || accept(p, TOKEN_STATIC);
    if (!array.is_static && p->kind == TOKEN_STAR && peek(p)->kind == TOKEN_CLOSE_BRACKET) {
        array.is_unspecified = true;
        advance(p);
    } else if (array.is_static || p->kind != TOKEN_CLOSE_BRACKET) {
        p->constant_contexts++;
        array.length = value_of(p, parse_assignment(p));
        p->constant_contexts--;
    }
    if (array.is_static || array.qualifiers || array.is_unspecified)
        PEDANTIC_BEFORE(
            p, STANDARD_C99, array.position,
            "ISO C90 does not support 'static', '*' or type qualifiers in array declarators");
    expect(p, TOKEN_CLOSE_BRACKET);
    return array;
}

static Derivation parse_function_suffix(const Reader *reader, Position at) {
    Parser *p = reader->p;
    Declarator *declarator = reader->declarator;
    bool is_declared = p->derivations.count == reader->first;
    ParameterScope inner;
    ParameterScope *scope = is_declared ? &declarator->parameters : &inner;
    Type *function = parse_parameters(p, scope, is_declared && reader->context == IN_FILE);
    declarator->is_function |= is_declared;
    if (scope->is_identifier_list && !(is_declared && reader->context == IN_FILE))
        violation_at(p, WARNING_ALWAYS, at,
                     "parameter names (without types) in function declaration");
    return (Derivation){.kind = TYPE_FUNCTION, .position = at, .function = function};
}

static void push_derivation(Parser *p, Derivation derivation) {
    PUSH(p->arena, &p->derivations, derivation);
}

static void parse_derivations(const Reader *reader);

// After a `(` and its attributes, where the name may be left out: does a parameter list follow?
static bool starts_parameters(Parser *p) {
    return p->kind == TOKEN_CLOSE_PAREN || p->kind == TOKEN_ELLIPSIS ||
           starts_specifiers(p->name) || at_standard_attribute(p);
}

// Reads what stands in place of a name: a declarator in parentheses, or nothing.
static NO_INLINE void parse_inner_declarator(const Reader *reader) {
    Parser *p = reader->p;
    Declarator *declarator = reader->declarator;
    bool may_be_abstract = reader->context == IN_PARAMETERS || reader->context == IN_TYPE_NAME;
    Position at = p->position;
    if (accept(p, TOKEN_OPEN_PAREN)) {
        accept_gnu_attributes(p, &declarator->attributes);
        nest(p, NESTING_STEP);
        if (may_be_abstract && starts_parameters(p)) {
            push_derivation(p, parse_function_suffix(reader, at));
        } else {
            parse_derivations(reader);
            expect(p, TOKEN_CLOSE_PAREN);
        }
    } else if (!may_be_abstract) {
        expected(p, "identifier or '('");
    }
}

static bool at_suffix(const Parser *p) {
    return p->kind == TOKEN_OPEN_PAREN || p->kind == TOKEN_OPEN_BRACKET;
}

static NO_INLINE void parse_suffixes(const Reader *reader) {
    Parser *p = reader->p;
    Declarator *declarator = reader->declarator;
    while (at_suffix(p)) {
        Position at = p->position;
        nest(p, NESTING_STEP);
        if (accept(p, TOKEN_OPEN_PAREN))
            push_derivation(p, parse_function_suffix(reader, at));
        else if (at_standard_attribute(p))
            (p->previous == declarator->position
                 ? parse_standard_attributes
                 : parse_attributes_of_type)(p, &declarator->attributes);
        else
            push_derivation(p, parse_array_suffix(reader));
    }
}

static ALWAYS_INLINE void parse_direct_declarator(const Reader *reader) {
    Parser *p = reader->p;
    reader->declarator->position = p->position;
    if (p->kind == TOKEN_IDENTIFIER && reader->context != IN_TYPE_NAME) {
        reader->declarator->name = p->name;
        advance(p);
    } else {
        parse_inner_declarator(reader);
    }
    if (at_suffix(p))
        parse_suffixes(reader);
}

static void parse_derivations(const Reader *reader) {
    Parser *p = reader->p;
    Position at = p->position;
    if (!accept(p, TOKEN_STAR)) {
        parse_direct_declarator(reader);
        return;
    }
    Derivation pointer = {.kind = TYPE_POINTER, .position = at};
    pointer.qualifiers = parse_qualifiers(reader, &pointer.alignment);
    nest(p, NESTING_STEP);
    parse_derivations(reader);
    push_derivation(p, pointer);
}

static Type *derive_pointer(Parser *p, Type *base, unsigned qualifiers, uint32_t alignment,
                            Position at) {
    if (base->kind == TYPE_ERROR)
        return base;
    Type *pointer = type_pointer_to(&p->types, base);
    if (UNLIKELY(alignment))
        pointer = type_aligned(&p->types, pointer, alignment);
    return qualifiers ? checked_qualify(p, pointer, qualifiers, at) : pointer;
}

static Type *refuse_declarator(const Reader *reader, const char *before, const char *after) {
    Parser *p = reader->p;
    error_at(p, reader->declarator->position, "%s %s %s", before,
             declarator_name(p, reader->declarator), after);
    return basic_type(p, TYPE_ERROR);
}

// The size in bytes goes into a hidden local, once, where the declarator stands (C17 6.7.6.2p5).
static Type *derive_variable_array(Parser *p, Type *element, Node *length, Position at) {
    Decl *size = new_local(p, p->arena, NULL, p->types.size, at);
    Type *array = type_variable_array_of(&p->types, element, size);
    if (length->kind == NODE_INTEGER && type_has_variable_size(element))
        array->length = length->value;
    else if (p->dialect->standard < STANDARD_C99 && p->is_pedantic && !p->extensions)
        violation_at(p, WARNING_PEDANTIC, at, "ISO C90 forbids variable length array");
    else
        warn_at(p, WARNING_VLA, at, "variable length array is used");
    if (p->dialect->sanitizers.enabled & SANITIZE_VLA_BOUND && length->kind != NODE_INTEGER) {
        length = new_linked(p, NODE_BUILTIN, at, length->type->unqualified, length, NULL);
        length->operation = BUILTIN_ARRAY_LENGTH;
    }
    Node *bytes = build_binary(p, NODE_MULTIPLY, at, convert(p, length, p->types.size),
                               build_size(p, at, element));
    add_array_size(p, build_assignment(p, at, local_node(p, size, at), bytes));
    return array;
}

static Type *derive_sized_array(const Reader *reader, Type *element, Node *length) {
    Parser *p = reader->p;
    Position at = reader->declarator->position;
    if (is_error(length))
        return length->type;
    if (!type_is_integer(length->type))
        return refuse_declarator(reader, "size of array", "has non-integer type");
    // As in gcc, a length that merely folds to a constant makes a fixed array, unless the user has
    // asked for the letter of the standard.
    bool may_vary = p->depth > 0 && reader->context != IN_RECORD;
    if (!(p->is_pedantic && may_vary))
        length = fold(p, length);
    bool is_loose =
        length->kind == NODE_INTEGER && length->flags & (NODE_NOT_STRICT | NODE_OVERFLOWED);
    if (length->kind != NODE_INTEGER || (is_loose && p->is_pedantic && may_vary))
        return derive_variable_array(p, element, length, at);
    if (is_loose)
        PEDANTIC(p, at, "size of array %s is not an integer constant expression",
                 declarator_name(p, reader->declarator));
    if (node_is_negative(length))
        return refuse_declarator(reader, "size of array", "is negative");
    if (length->value == 0)
        PEDANTIC(p, at, "ISO C forbids zero-size array %s", declarator_name(p, reader->declarator));
    if (type_has_variable_size(element))
        return derive_variable_array(p, element, length, at);
    if ((Wide)length->value * MAX(element->size, 1) > INT64_MAX)
        return refuse_declarator(reader, "size of array", "is too large");
    return type_array_of(&p->types, element, length->value);
}

// gcc makes an array of unqualified elements and qualifies them afterwards, so _Atomic does not
// align it. A name for a qualified type loses its own alignment too.
static uint32_t array_alignment(const Reader *reader, const Type *element) {
    const Specifiers *specifiers = reader->specifiers;
    return element == specifiers->type && specifiers->names_qualified_type
               ? type_deep_element(element)->canonical->alignment
               : element->unqualified->alignment;
}

static Type *derive_array(const Reader *reader, Type *element, const Derivation *array,
                          bool is_outermost) {
    Parser *p = reader->p;
    Position at = reader->declarator->position;
    if (element->kind == TYPE_ERROR)
        return element;
    if (element->kind == TYPE_VOID || element->kind == TYPE_FUNCTION)
        return refuse_declarator(reader, "declaration of",
                                 element->kind == TYPE_VOID ? "as array of voids"
                                                            : "as array of functions");
    if (!element->is_complete) {
        error_at(p, at, "array type has incomplete element type %s", quoted(p, element));
        return basic_type(p, TYPE_ERROR);
    }
    uint32_t alignment = array_alignment(reader, element);
    if (!type_has_variable_size(element) && element->size % alignment != 0)
        error_at(p, at, "alignment of array elements is greater than element size");
    if (type_is_record(element) && element->record->has_flexible_array)
        PEDANTIC(p, at, "invalid use of structure with flexible array member");
    if (is_outermost && reader->context == IN_PARAMETERS)
        reader->declarator->array_qualifiers = array->qualifiers;
    else if (array->is_static || array->qualifiers)
        error_at(p, at, "static or type qualifiers in non-parameter array declarator");
    if (array->is_unspecified) {
        if (!p->prototype_depth)
            error_at(p, array->position,
                     "'[*]' not allowed in other than function prototype scope");
        p->has_unspecified_length = true;
        return derive_variable_array(p, element, new_integer(p, at, p->types.size, 1), at);
    }
    Type *type = array->length ? derive_sized_array(reader, element, array->length)
                               : type_incomplete_array_of(&p->types, element);
    if (type->kind == TYPE_ARRAY)
        type->alignment = alignment;
    return type;
}

static Type *derive_function(const Reader *reader, Type *result, Type *function) {
    Parser *p = reader->p;
    if (result->kind == TYPE_FUNCTION || result->kind == TYPE_ARRAY)
        result = refuse_declarator(reader, "function",
                                   result->kind == TYPE_ARRAY ? "declared as returning an array"
                                                              : "declared as returning a function");
    reader->declarator->result_qualifiers = result->qualifiers;
    // C17 6.7.6.3p5 drops the qualifiers, as earlier standards did not.
    bool keeps_qualifiers =
        p->dialect->standard < STANDARD_C11 || result->qualifiers & QUALIFIER_ATOMIC;
    function->base = keeps_qualifiers ? result : result->unqualified;
    function->is_variably_modified = result->is_variably_modified;
    function->parts = 1 + result->parts;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        function->parts += function->parameters[i]->type->parts;
    return function;
}

static NO_INLINE Type *apply_derivations(const Reader *reader, Type *type) {
    Parser *p = reader->p;
    while (p->derivations.count > reader->first) {
        Derivation derivation = p->derivations.items[--p->derivations.count];
        if (derivation.kind == TYPE_POINTER)
            type = derive_pointer(p, type, derivation.qualifiers, derivation.alignment,
                                  derivation.position);
        else if (derivation.kind == TYPE_ARRAY)
            type = derive_array(reader, type, &derivation, p->derivations.count == reader->first);
        else
            type = derive_function(reader, type, derivation.function);
    }
    return type;
}

static Type *attributed_type(Parser *p, const Specifiers *specifiers, Declarator *declarator,
                             Type *type) {
    // gcc applies the attributes among the specifiers last.
    uint32_t alignment = attribute_details(specifiers->attributes)->last_alignment;
    if (alignment)
        edit_details(p, &declarator->attributes)->last_alignment = alignment;
    if (declarator->attributes.details->is_windows)
        type = with_windows_convention(
            p, type, !attribute_details(specifiers->attributes)->is_windows, declarator->position);
    return apply_type_attributes(p, type, &declarator->attributes, declarator->position);
}

void parse_declarator(Parser *p, const Specifiers *specifiers, Context context,
                      Declarator *declarator) {
    *declarator = (Declarator){.attributes = specifiers->attributes};
    Reader reader = {p, context, specifiers, declarator, p->derivations.count};
    int nesting = p->nesting;
    accept_gnu_attributes(p, &declarator->attributes);
    // Leading stars come first in the type too, so they need not be stacked.
    Type *type = specifiers->type;
    while (accept(p, TOKEN_STAR)) {
        nest(p, NESTING_STEP);
        uint32_t alignment = 0;
        unsigned qualifiers = parse_qualifiers(&reader, &alignment);
        type = derive_pointer(p, type, qualifiers, alignment, p->previous);
    }
    parse_direct_declarator(&reader);
    if (p->derivations.count > reader.first)
        type = apply_derivations(&reader, type);
    if (UNLIKELY(type->parts > MOST_TYPE_PARTS))
        diag_fatal(p->diag, declarator->position,
                   "the type is too complex: written out in full, it has more than %d parts",
                   MOST_TYPE_PARTS);
    if (p->kind == TOKEN_ASM && context <= IN_BLOCK) {
        advance(p);
        expect(p, TOKEN_OPEN_PAREN);
        edit_details(p, &declarator->attributes)->assembler_name = parse_plain_string(p).text;
        expect(p, TOKEN_CLOSE_PAREN);
    }
    accept_gnu_attributes(p, &declarator->attributes);
    declarator->type =
        declarator->attributes.details ? attributed_type(p, specifiers, declarator, type) : type;
    p->nesting = nesting;
    if (UNLIKELY(declarator->attributes.flags & ATTRIBUTE_STANDARD) && !specifiers->is_empty)
        check_standard_attributes(p, declarator->attributes,
                                  type->kind == TYPE_FUNCTION ? ~ATTRIBUTE_FALLTHROUGH
                                                              : ON_ANY_DECLARATION,
                                  declarator->position);
    if (UNLIKELY(!specifiers->has_type) && !(context == IN_FILE && declarator->is_function))
        report_implicit_int(p, declarator, "type");
}

void report_implicit_int(Parser *p, const Declarator *declarator, const char *what) {
    if (p->dialect->standard >= STANDARD_C99)
        violation_at(p, WARNING_IMPLICIT_INT, declarator->position,
                     "%s defaults to 'int' in declaration of %s", what,
                     declarator_name(p, declarator));
}

Type *parse_aligned_type_name(Parser *p, bool *has_alignas) {
    nest(p, NESTING_STEP);
    Specifiers specifiers;
    parse_specifiers(p, IN_TYPE_NAME, (Attributes){0}, &specifiers);
    if (specifiers.is_empty)
        expected(p, "specifier-qualifier-list");
    Declarator declarator;
    parse_declarator(p, &specifiers, IN_TYPE_NAME, &declarator);
    p->nesting -= NESTING_STEP;
    *has_alignas = specifiers.has_alignas;
    if (specifiers.has_alignas)
        apply_alignas(p, &specifiers, &declarator);
    uint32_t alignment =
        MAX(attribute_details(declarator.attributes)->last_alignment, specifiers.alignment);
    if (p->is_panicking)
        return basic_type(p, TYPE_ERROR);
    return alignment ? type_aligned(&p->types, declarator.type, alignment) : declarator.type;
}

Type *parse_type_name(Parser *p) {
    Position at = p->position;
    bool has_alignas;
    Type *type = parse_aligned_type_name(p, &has_alignas);
    if (has_alignas)
        error_at(p, at, "alignment specified for type name");
    return type;
}
