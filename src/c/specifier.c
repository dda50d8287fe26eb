// Declaration specifiers (C17 6.7): storage classes, qualifiers and the words that name a type.
#include "c/declaration.h"

// The type words seen so far.
typedef struct {
    Type *named;    // by a typedef name, a tag, typeof or _Atomic()
    TokenKind word; // void, char, int, double and their kin; or 0
    TokenKind sign;
    unsigned longs;
    unsigned bit_int_width;
    unsigned qualifiers;
    bool is_short;
    bool is_complex;
} TypeWords;

// By token, from TOKEN_VOID on.
static const uint8_t word_kinds[] = {
    TYPE_VOID,     TYPE_BOOL,    TYPE_CHAR,    TYPE_INT,     TYPE_INT128,   TYPE_FLOAT,
    TYPE_DOUBLE,   TYPE_FLOAT16, TYPE_FLOAT32, TYPE_FLOAT64, TYPE_FLOAT128, TYPE_FLOAT32X,
    TYPE_FLOAT64X, TYPE_ERROR,   TYPE_BIT_INT, TYPE_INT,
};
static_assert(COUNT_OF(word_kinds) == TOKEN_AUTO_TYPE - TOKEN_VOID + 1, "one for each type word");

static bool has_modifier(const TypeWords *words) {
    return words->sign || words->longs || words->is_short || words->is_complex;
}

static bool has_type(const TypeWords *words) {
    return words->named || words->word || has_modifier(words);
}

// Whether the words so far are, or can still become, one of the sets in C17 6.7.2p2.
static bool words_agree(const TypeWords *words) {
    if (words->longs > 2 || (words->longs && words->is_short))
        return false;
    if (words->named)
        return !words->word && !has_modifier(words);
    bool is_sized = words->longs || words->is_short;
    switch ((int)words->word) {
    case 0:
    case TOKEN_INT:
        return true;
    case TOKEN_CHAR:
    case TOKEN_INT128:
        return !is_sized;
    case TOKEN_BIT_INT:
        return !is_sized && !words->is_complex;
    case TOKEN_DOUBLE:
        return !words->sign && !words->is_short && words->longs < 2;
    case TOKEN_VOID:
    case TOKEN_BOOL:
    case TOKEN_AUTO_TYPE:
        return !has_modifier(words);
    default:
        return !words->sign && !is_sized;
    }
}

static void parse_bit_int_width(Parser *p, TypeWords *words) {
    expect(p, TOKEN_OPEN_PAREN);
    const Node *width = parse_integer_constant(p, "'_BitInt' argument");
    words->bit_int_width = BIT_INT_MAX_WIDTH;
    if (!is_error(width) && (width->value < 1 || width->value > BIT_INT_MAX_WIDTH))
        error_at(p, width->position, "'_BitInt' widths other than 1 to %d are not supported",
                 BIT_INT_MAX_WIDTH);
    else if (!is_error(width))
        words->bit_int_width = (unsigned)width->value;
    expect(p, TOKEN_CLOSE_PAREN);
}

static void check_word_is_standard(Parser *p, const TypeWords *words) {
    if (p->kind == TOKEN_BOOL)
        PEDANTIC_BEFORE(p, STANDARD_C99, p->position, "ISO C90 does not support boolean types");
    else if (p->kind == TOKEN_COMPLEX)
        PEDANTIC_BEFORE(p, STANDARD_C99, p->position, "ISO C90 does not support complex types");
    else if (p->kind == TOKEN_BIT_INT)
        PEDANTIC_BEFORE(p, STANDARD_C23, p->position,
                        "ISO C does not support '_BitInt' before C23");
    else if (p->kind == TOKEN_INT128 || (p->kind >= TOKEN_FLOAT16 && p->kind <= TOKEN_FLOAT64X))
        PEDANTIC(p, p->position, "ISO C does not support the '%s' type", p->name->text);
    else if (p->kind == TOKEN_LONG && words->longs == 2 && p->dialect->standard < STANDARD_C99 &&
             !p->extensions)
        violation_at(p, WARNING_LONG_LONG, p->position, "ISO C90 does not support 'long long'");
}

static void parse_type_word(Parser *p, TypeWords *words) {
    TypeWords before = *words;
    TokenKind kind = p->kind;
    bool repeats = false;
    switch (kind) {
    case TOKEN_LONG:
        words->longs++;
        break;
    case TOKEN_SHORT:
        repeats = words->is_short;
        words->is_short = true;
        break;
    case TOKEN_COMPLEX:
        repeats = words->is_complex;
        words->is_complex = true;
        break;
    case TOKEN_SIGNED:
    case TOKEN_UNSIGNED:
        repeats = words->sign;
        words->sign = kind;
        break;
    default:
        repeats = words->word;
        words->word = kind;
    }
    if (UNLIKELY(repeats || (has_type(&before) && !words_agree(words)))) {
        if (kind < TOKEN_SHORT && (before.word || before.named))
            error_at(p, p->position, "two or more data types in declaration specifiers");
        else
            error_at(p, p->position, "'%s' cannot be combined with the type specifiers before it",
                     p->name->text);
        *words = before;
    }
    if (UNLIKELY(kind == TOKEN_DECIMAL))
        error_at(p, p->position, "decimal floating-point types are not supported");
    if (UNLIKELY(p->is_pedantic))
        check_word_is_standard(p, words);
    advance(p);
    if (kind == TOKEN_BIT_INT)
        parse_bit_int_width(p, words);
}

static bool says_signed(const TypeWords *words) {
    const Decl *name = words->named ? words->named->typedef_name : NULL;
    return words->sign == TOKEN_SIGNED ||
           (name && attribute_details(name->attributes)->says_signed);
}

static Type *type_from_words(Parser *p, const TypeWords *words, Position at) {
    TypeKind kind = words->word ? word_kinds[words->word - TOKEN_VOID] : TYPE_INT;
    if (kind == TYPE_BIT_INT) {
        if (words->bit_int_width == 1 && words->sign != TOKEN_UNSIGNED)
            error_at(p, at, "'signed _BitInt' argument must be at least 2");
        return type_bit_int(&p->types, words->bit_int_width, words->sign != TOKEN_UNSIGNED);
    }
    if (words->is_complex && !words->word && !words->sign && !words->longs && !words->is_short) {
        PEDANTIC(p, at, "ISO C does not support plain 'complex' meaning 'double complex'");
        kind = TYPE_DOUBLE;
    }
    if (kind == TYPE_DOUBLE && words->longs)
        kind = TYPE_LONG_DOUBLE;
    else if (kind == TYPE_CHAR && words->sign)
        kind = TYPE_SIGNED_CHAR;
    else if (kind == TYPE_INT)
        kind = words->is_short ? TYPE_SHORT : TYPE_INT + 2 * words->longs;
    Type *type = basic_type(p, kind + (words->sign == TOKEN_UNSIGNED));
    if (!words->is_complex || kind == TYPE_ERROR)
        return type;
    if (type_is_integer(type))
        PEDANTIC(p, at, "ISO C does not support complex integer types");
    return type_complex_of(&p->types, type);
}

static void set_named_type(Parser *p, TypeWords *words, Position at, Type *type) {
    if (UNLIKELY(has_type(words)))
        error_at(p, at, "two or more data types in declaration specifiers");
    *words = (TypeWords){.named = type, .qualifiers = words->qualifiers};
}

// C23 6.7.3.6. An operand of variably modified type is evaluated.
static Type *parse_typeof(Parser *p) {
    bool drops_qualifiers = p->kind == TOKEN_TYPEOF_UNQUAL;
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    p->unevaluated++;
    Type *type;
    if (starts_type_name(p->name)) {
        type = parse_type_name(p);
    } else {
        Node *operand = parse_expression(p);
        type = operand->type;
        if (node_is_bit_field(operand))
            error_at(p, operand->position, "'typeof' applied to a bit-field");
        if (type->is_variably_modified)
            add_array_size(p, value_of(p, operand));
    }
    p->unevaluated--;
    expect(p, TOKEN_CLOSE_PAREN);
    return drops_qualifiers ? type_deep_unqualified(&p->types, type) : type;
}

static Type *parse_atomic_type(Parser *p) {
    Position at = p->position;
    advance(p);
    advance(p);
    Type *type = parse_type_name(p);
    expect(p, TOKEN_CLOSE_PAREN);
    if (type->qualifiers)
        error_at(p, at, "'_Atomic' applied to a qualified type");
    return checked_qualify(p, type, QUALIFIER_ATOMIC, at);
}

static void parse_alignas(Parser *p, Specifiers *specifiers) {
    PEDANTIC_BEFORE(p, STANDARD_C11, p->position, "ISO C99 does not support '_Alignas'");
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    Position at = p->position;
    uint32_t alignment;
    if (starts_type_name(p->name)) {
        const Type *type = parse_type_name(p);
        if (!type->is_complete)
            error_at(p, at, "invalid application of '_Alignas' to %s", quoted(p, type));
        alignment = type->alignment;
    } else {
        const Node *value = parse_integer_constant(p, "requested alignment");
        alignment = value->value ? checked_alignment(p, value) : 0;
    }
    expect(p, TOKEN_CLOSE_PAREN);
    specifiers->has_alignas = true;
    specifiers->alignment = MAX(specifiers->alignment, alignment);
}

static void check_thread_local(Parser *p, const Specifiers *specifiers) {
    if (specifiers->is_thread_local && specifiers->storage && specifiers->storage != TOKEN_STATIC &&
        specifiers->storage != TOKEN_EXTERN)
        error_at(p, p->position, "'_Thread_local' used with '%s'",
                 token_kind_spelling(specifiers->storage));
}

static void parse_storage_class(Parser *p, Specifiers *specifiers) {
    bool is_c23_auto = p->dialect->standard >= STANDARD_C23 &&
                       (p->kind == TOKEN_AUTO || specifiers->storage == TOKEN_AUTO) &&
                       p->kind != TOKEN_TYPEDEF && specifiers->storage != TOKEN_TYPEDEF;
    if (specifiers->storage == p->kind) {
        error_at(p, p->position, "duplicate '%s'", p->name->text);
    } else if (specifiers->storage && is_c23_auto) {
        specifiers->is_inferred = true;
        specifiers->storage = p->kind == TOKEN_AUTO ? specifiers->storage : p->kind;
    } else if (specifiers->storage) {
        error_at(p, p->position, "multiple storage classes in declaration specifiers");
    } else {
        specifiers->storage = p->kind;
    }
    check_thread_local(p, specifiers);
    advance(p);
}

static void parse_flag_specifier(Parser *p, Specifiers *specifiers) {
    switch (p->kind) {
    case TOKEN_THREAD_LOCAL:
        if (specifiers->is_thread_local)
            error_at(p, p->position, "duplicate '%s'", p->name->text);
        if (p->name->text[1] == 'T')
            PEDANTIC_BEFORE(p, STANDARD_C11, p->position,
                            "ISO C99 does not support '_Thread_local'");
        specifiers->is_thread_local = true;
        check_thread_local(p, specifiers);
        break;
    case TOKEN_NORETURN:
        PEDANTIC_BEFORE(p, STANDARD_C11, p->position, "ISO C99 does not support '_Noreturn'");
        specifiers->is_no_return = true;
        break;
    case TOKEN_INLINE:
        specifiers->is_inline = true;
        break;
    default:
        specifiers->is_constexpr = true;
    }
    advance(p);
}

static void parse_qualifier(Parser *p, TypeWords *words) {
    if (p->kind == TOKEN_ATOMIC) {
        PEDANTIC_BEFORE(p, STANDARD_C11, p->position,
                        "ISO C99 does not support the '_Atomic' qualifier");
        if (peek(p)->kind == TOKEN_OPEN_PAREN) {
            Position at = p->position;
            set_named_type(p, words, at, parse_atomic_type(p));
            return;
        }
    }
    if (words->qualifiers & qualifier_of(p->kind))
        PEDANTIC_BEFORE(p, STANDARD_C99, p->position, "duplicate '%s'", p->name->text);
    words->qualifiers |= qualifier_of(p->kind);
    advance(p);
}

static bool starts_address_space(const Name *name) {
    return name->text[0] == '_' && !name->decl && str_starts_with(name_str(name), STR("__seg_"));
}

// Takes the current identifier as a type if it is a typedef name, or stands where only one could.
static bool parse_typedef_name(Parser *p, Context context, TypeWords *words) {
    Decl *decl = p->name->decl;
    if (UNLIKELY(starts_address_space(p->name))) {
        error_at(p, p->position, "the address space '%s' is not supported", p->name->text);
        advance(p);
        return true;
    }
    if (has_type(words))
        return false;
    if (decl && decl->kind == DECL_TYPEDEF) {
        mark_used(decl);
        check_deprecated(p, decl->name, decl->attributes, p->position);
        words->named = decl->type;
    } else if (is_unknown_type_name(p) || (!decl && context == IN_TYPE_NAME)) {
        report_unknown_type(p);
        words->named = basic_type(p, TYPE_ERROR);
    } else {
        return false;
    }
    advance(p);
    return true;
}

// Another type straight after a closing brace means that a declaration lacks its end.
static bool lacks_semicolon(Parser *p) {
    if (p->previous_name->kind != TOKEN_CLOSE_BRACE)
        return false;
    if (is_typedef_name(p->name))
        return peek(p)->kind == TOKEN_IDENTIFIER || peek(p)->kind == TOKEN_STAR;
    return p->kind >= TOKEN_VOID && p->kind <= TOKEN_ENUM;
}

// Returns false if the current token is no specifier.
static bool parse_specifier(Parser *p, Context context, Specifiers *specifiers, TypeWords *words) {
    Position at = p->position;
    TokenKind kind = p->kind;
    if (kind == TOKEN_IDENTIFIER)
        return parse_typedef_name(p, context, words);
    if (kind < TOKEN_VOID || kind > (context < IN_RECORD ? TOKEN_NORETURN : TOKEN_ALIGNAS)) {
        if (!at_standard_attribute(p))
            return false;
        (specifiers->is_empty ? parse_standard_attributes
                              : parse_attributes_of_type)(p, &specifiers->attributes);
    } else if (kind <= TOKEN_COMPLEX) {
        parse_type_word(p, words);
    } else if (kind <= TOKEN_TYPEOF_UNQUAL) {
        nest(p, NESTING_STEP);
        set_named_type(p, words, at,
                       kind <= TOKEN_ENUM ? parse_tagged(p, specifiers) : parse_typeof(p));
        p->nesting -= NESTING_STEP;
        if (context < IN_TYPE_NAME && UNLIKELY(lacks_semicolon(p))) {
            error_at(p, previous_end(p), "expected ';' after the definition of %s",
                     quoted(p, words->named));
            *words = (TypeWords){0};
            *specifiers = (Specifiers){.position = p->position};
        }
    } else if (kind <= TOKEN_ATOMIC) {
        parse_qualifier(p, words);
    } else if (kind == TOKEN_ATTRIBUTE) {
        parse_gnu_attributes(p, &specifiers->attributes);
    } else if (kind == TOKEN_ALIGNAS) {
        parse_alignas(p, specifiers);
    } else if (kind <= TOKEN_REGISTER) {
        parse_storage_class(p, specifiers);
    } else {
        parse_flag_specifier(p, specifiers);
    }
    return true;
}

Type *checked_qualify(Parser *p, Type *type, unsigned qualifiers, Position at) {
    const Type *element = type_deep_element(type);
    if (qualifiers & QUALIFIER_RESTRICT && element->kind != TYPE_ERROR &&
        (element->kind != TYPE_POINTER || element->base->kind == TYPE_FUNCTION)) {
        error_at(p, at, "invalid use of 'restrict'");
        qualifiers &= ~QUALIFIER_RESTRICT;
    }
    if (qualifiers & QUALIFIER_ATOMIC &&
        (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)) {
        error_at(p, at, "'_Atomic'-qualified %s type",
                 type->kind == TYPE_ARRAY ? "array" : "function");
        return type;
    }
    if (type->kind == TYPE_FUNCTION) {
        PEDANTIC(p, at, "ISO C forbids qualified function types");
        return type;
    }
    if (UNLIKELY(qualifiers & element->qualifiers))
        PEDANTIC_BEFORE(p, STANDARD_C99, at, "duplicate type qualifier");
    return type_qualify(&p->types, type, qualifiers);
}

static NO_INLINE void parse_any_specifiers(Parser *p, Context context, Specifiers *specifiers) {
    TypeWords words = {0};
    while (parse_specifier(p, context, specifiers, &words))
        specifiers->is_empty = false;
    specifiers->has_type = has_type(&words);
    if (specifiers->storage == TOKEN_AUTO && !specifiers->has_type &&
        p->dialect->standard >= STANDARD_C23) {
        specifiers->storage = 0;
        specifiers->is_inferred = true;
    } else if (specifiers->is_inferred && specifiers->has_type) {
        error_at(p, specifiers->position, "multiple storage classes in declaration specifiers");
        specifiers->is_inferred = false;
    }
    specifiers->is_inferred |= words.word == TOKEN_AUTO_TYPE;
    specifiers->has_type |= specifiers->is_inferred;
    if (UNLIKELY(specifiers->is_inferred) && context > IN_BLOCK)
        error_at(p, specifiers->position, "a type can only be inferred from an initializer");
    Type *type = words.named ? words.named : type_from_words(p, &words, specifiers->position);
    specifiers->names_qualified_type = type_deep_qualifiers(type) != 0;
    if (UNLIKELY(p->dialect->unsigned_bit_fields) && says_signed(&words))
        edit_details(p, &specifiers->attributes)->says_signed = true;
    if (specifiers->attributes.details || specifiers->attributes.flags & ATTRIBUTE_MAY_ALIAS)
        type = apply_type_attributes(p, type, &specifiers->attributes, specifiers->position);
    specifiers->type =
        words.qualifiers ? checked_qualify(p, type, words.qualifiers, specifiers->position) : type;
}

// The type that a word names by itself with nothing to check, or NULL.
static Type *type_of_plain_word(Parser *p) {
    if (p->kind == TOKEN_IDENTIFIER)
        return is_typedef_name(p->name) && !p->name->decl->attributes.flags ? p->name->decl->type
                                                                            : NULL;
    if (p->kind == TOKEN_LONG)
        return basic_type(p, TYPE_LONG);
    bool is_plain = p->kind >= TOKEN_VOID && p->kind <= TOKEN_DOUBLE && p->kind != TOKEN_BOOL &&
                    p->kind != TOKEN_INT128;
    return is_plain ? basic_type(p, word_kinds[p->kind - TOKEN_VOID]) : NULL;
}

// Whether a token is sure to end the specifiers once they have a type.
static bool ends_specifiers(const Name *name) {
    if (name->kind == TOKEN_IDENTIFIER)
        return !starts_address_space(name);
    return name->kind == TOKEN_STAR || name->kind == TOKEN_COMMA || name->kind == TOKEN_CLOSE_PAREN;
}

// Most declarations have one word for their type, and no other specifier.
void parse_specifiers(Parser *p, Context context, Attributes attributes, Specifiers *specifiers) {
    *specifiers = (Specifiers){.position = p->position, .attributes = attributes};
    Type *type = type_of_plain_word(p);
    if (!type || !ends_specifiers(token_name(p->heap_base, *p->next)) || attributes.flags ||
        attributes.details || p->dialect->unsigned_bit_fields) {
        specifiers->is_empty = true;
        parse_any_specifiers(p, context, specifiers);
        return;
    }
    if (p->kind == TOKEN_IDENTIFIER) {
        mark_used(p->name->decl);
        specifiers->names_qualified_type = type_deep_qualifiers(type) != 0;
    }
    specifiers->type = type;
    specifiers->has_type = true;
    advance(p);
}
