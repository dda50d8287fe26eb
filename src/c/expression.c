// The grammar of expressions (C17 6.5). What the operators mean is left to the build_ functions.
#include "base/charset.h"
#include "c/lint/lint.h"

typedef struct {
    uint8_t precedence; // 0 for a token that is no binary operator
    uint8_t kind;       // a NodeKind
} BinaryOperator;

enum {
    LOGICAL_OR = 1,
    LOGICAL_AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUALITY,
    RELATION,
    SHIFT,
    SUM,
    PRODUCT
};

// A compound assignment has a row too, for its operation.
static const BinaryOperator binary_operators[TOKEN_KIND_COUNT] = {
    [TOKEN_STAR] = {PRODUCT, NODE_MULTIPLY},
    [TOKEN_SLASH] = {PRODUCT, NODE_DIVIDE},
    [TOKEN_PERCENT] = {PRODUCT, NODE_REMAINDER},
    [TOKEN_PLUS] = {SUM, NODE_ADD},
    [TOKEN_MINUS] = {SUM, NODE_SUBTRACT},
    [TOKEN_SHIFT_LEFT] = {SHIFT, NODE_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {SHIFT, NODE_SHIFT_RIGHT},
    [TOKEN_LESS] = {RELATION, NODE_LESS},
    [TOKEN_GREATER] = {RELATION, NODE_GREATER},
    [TOKEN_LESS_EQUAL] = {RELATION, NODE_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {RELATION, NODE_GREATER_EQUAL},
    [TOKEN_EQUAL_EQUAL] = {EQUALITY, NODE_EQUAL},
    [TOKEN_BANG_EQUAL] = {EQUALITY, NODE_NOT_EQUAL},
    [TOKEN_AMPERSAND] = {BIT_AND, NODE_AND},
    [TOKEN_CARET] = {BIT_XOR, NODE_XOR},
    [TOKEN_BAR] = {BIT_OR, NODE_OR},
    [TOKEN_AND_AND] = {LOGICAL_AND, NODE_LOGICAL_AND},
    [TOKEN_BAR_BAR] = {LOGICAL_OR, NODE_LOGICAL_OR},
    [TOKEN_STAR_EQUAL] = {0, NODE_MULTIPLY},
    [TOKEN_SLASH_EQUAL] = {0, NODE_DIVIDE},
    [TOKEN_PERCENT_EQUAL] = {0, NODE_REMAINDER},
    [TOKEN_PLUS_EQUAL] = {0, NODE_ADD},
    [TOKEN_MINUS_EQUAL] = {0, NODE_SUBTRACT},
    [TOKEN_SHIFT_LEFT_EQUAL] = {0, NODE_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT_EQUAL] = {0, NODE_SHIFT_RIGHT},
    [TOKEN_AMPERSAND_EQUAL] = {0, NODE_AND},
    [TOKEN_CARET_EQUAL] = {0, NODE_XOR},
    [TOKEN_BAR_EQUAL] = {0, NODE_OR},
};

static const bool postfix_operators[TOKEN_KIND_COUNT] = {
    [TOKEN_OPEN_BRACKET] = true, [TOKEN_OPEN_PAREN] = true, [TOKEN_DOT] = true,
    [TOKEN_ARROW] = true,        [TOKEN_PLUS_PLUS] = true,  [TOKEN_MINUS_MINUS] = true,
};

static Node *parse_cast(Parser *p);

// A constexpr integer is a constant, which remembers its object in case that has its address taken.
static Node *named_constant(Parser *p, Node *object) {
    Node *constant = type_is_integer(object->type) ? fold(p, object) : object;
    if (constant->kind == NODE_INTEGER) {
        constant->flags = 0;
        constant->third = link_to(constant, object);
    }
    return constant;
}

static Node *refer_to_global(Parser *p, const Decl *decl, Position at) {
    Global *global = decl->global;
    check_deprecated(p, decl->name, global->attributes, at);
    if (!global->is_external && global->has_linkage && !p->unevaluated &&
        is_in_inline_definition(p))
        violation_at(p, WARNING_ALWAYS, at,
                     "'%s' is static but used in an inline function which is not static",
                     decl->name->text);
    Node *node = global_node(p, global, decl->type, at);
    return UNLIKELY(decl->is_constexpr) ? named_constant(p, node) : node;
}

static NO_INLINE Node *parse_undeclared(Parser *p) {
    Node *builtin = parse_builtin(p);
    if (builtin)
        return builtin;
    Name *name = p->name;
    Position at = p->position;
    advance(p);
    if (p->kind == TOKEN_OPEN_PAREN)
        return refer_to_global(p, declare_implicitly(p, name, at), at);
    report_undeclared(p, name, at);
    return new_error(p, at);
}

static ALWAYS_INLINE Node *read_local(Parser *p, Decl *decl, Position at) {
    decl->reads++;
    return local_node(p, decl, at);
}

static NO_INLINE Node *parse_other_identifier(Parser *p) {
    Decl *decl = p->name->decl;
    Position at = p->position;
    if (UNLIKELY(!decl))
        return parse_undeclared(p);
    if (UNLIKELY(decl->kind == DECL_TYPEDEF)) {
        expected(p, "expression");
        return new_error(p, at);
    }
    advance(p);
    mark_used(decl);
    if (decl->kind == DECL_GLOBAL)
        return refer_to_global(p, decl, at);
    check_deprecated(p, decl->name, decl->attributes, at);
    if (decl->kind == DECL_ENUMERATOR)
        return new_integer(p, at, decl->type, decl->value);
    return read_local(p, decl, at);
}

static ALWAYS_INLINE Node *parse_identifier(Parser *p) {
    Decl *decl = p->name->decl;
    if (!decl || decl->kind != DECL_LOCAL || UNLIKELY(decl->attributes.flags))
        return parse_other_identifier(p);
    Position at = p->position;
    advance(p);
    mark_used(decl);
    return read_local(p, decl, at);
}

static Node *parse_function_name(Parser *p) {
    Position at = p->position;
    if (!str_equal(name_str(p->name), STR("__func__")) || p->dialect->standard < STANDARD_C99)
        PEDANTIC(p, at, "ISO C does not support the '%s' predefined identifier here",
                 p->name->text);
    if (!p->body)
        violation_at(p, WARNING_ALWAYS, at, "'%s' is not defined outside of function scope",
                     p->name->text);
    advance(p);
    Global *string = p->body ? p->body->name_string : NULL;
    if (!string) {
        Buffer text = {.arena = &p->scratch};
        Str name = p->body ? name_str(p->body->function->global->name) : STR("");
        const char *charset = p->dialect->execution_charset;
        if (!charset)
            buffer_str(&text, name);
        else if (charset_convert(&text, name, "UTF-8", charset) != name.length)
            error_at(p, at, "the function's name cannot be converted to %s", charset);
        string = new_string(p, type_qualify(&p->types, basic_type(p, TYPE_CHAR), QUALIFIER_CONST),
                            text, at);
    }
    if (p->body)
        p->body->name_string = string;
    return global_node(p, string, string->type, at);
}

static Node *parse_keyword_constant(Parser *p) {
    Node *node = new_integer(p, p->position,
                             basic_type(p, p->kind == TOKEN_NULLPTR ? TYPE_NULLPTR : TYPE_BOOL),
                             p->kind == TOKEN_TRUE);
    advance(p);
    return node;
}

static Node *parse_member_access(Parser *p, Node *record) {
    Position at = p->position;
    bool through_pointer = p->kind == TOKEN_ARROW;
    advance(p);
    Name *name = expect_identifier(p);
    return name ? build_member(p, at, record, name, through_pointer) : new_error(p, at);
}

static Node *parse_postfix_operators(Parser *p, Node *node) {
    int nesting = p->nesting;
    for (; postfix_operators[p->kind]; nest(p, 1)) {
        Position at = p->position;
        switch (p->kind) {
        case TOKEN_OPEN_BRACKET: {
            advance(p);
            Node *index = parse_expression(p);
            expect(p, TOKEN_CLOSE_BRACKET);
            node = build_subscript(p, at, node, index);
            break;
        }
        case TOKEN_OPEN_PAREN:
            node = build_call(p, at, node, parse_arguments(p));
            break;
        case TOKEN_DOT:
        case TOKEN_ARROW:
            node = parse_member_access(p, node);
            break;
        default:
            node = build_increment(p, p->kind == TOKEN_PLUS_PLUS ? NODE_ADD : NODE_SUBTRACT, at,
                                   node, true);
            advance(p);
        }
    }
    p->nesting = nesting;
    return node;
}

static unsigned literal_storage_of(const Name *name) {
    return name->kind == TOKEN_STATIC         ? LITERAL_STATIC
           : name->kind == TOKEN_THREAD_LOCAL ? LITERAL_THREAD_LOCAL
           : name->kind == TOKEN_CONSTEXPR    ? LITERAL_CONSTEXPR
           : name->kind == TOKEN_REGISTER     ? LITERAL_REGISTER
                                              : 0;
}

static bool starts_cast_or_literal(const Name *name) {
    return starts_type_name(name) || literal_storage_of(name) != 0;
}

// Reads a type name and its closing parenthesis. If a brace follows, reads the compound literal
// and its postfix operators too, and sets `*literal`.
static Type *parse_type_in_parentheses(Parser *p, Position at, Node **literal) {
    unsigned storage = 0;
    for (; UNLIKELY(literal_storage_of(p->name)); advance(p))
        storage |= literal_storage_of(p->name);
    bool has_alignas;
    Type *type = parse_aligned_type_name(p, &has_alignas);
    expect(p, TOKEN_CLOSE_PAREN);
    *literal = NULL;
    if (p->kind == TOKEN_OPEN_BRACE) {
        Node *object = parse_compound_literal(p, at, type, storage);
        *literal = parse_postfix_operators(
            p, storage & LITERAL_CONSTEXPR ? named_constant(p, object) : object);
    }
    if ((has_alignas || storage) && !*literal)
        error_at(p, at, "%s specified for type name", storage ? "storage class" : "alignment");
    return type;
}

// Reads a cast, or any other expression that begins with a parenthesis, from just after that.
static Node *parse_after_parenthesis(Parser *p, Position at) {
    if (starts_cast_or_literal(p->name)) {
        Node *outer_sizes = hold_array_sizes(p);
        Node *literal;
        Type *type = parse_type_in_parentheses(p, at, &literal);
        if (UNLIKELY(p->describes))
            PUSH(p->arena, &p->unit.cast_types, type);
        return with_array_sizes(p, outer_sizes,
                                literal ? literal : build_cast(p, at, type, parse_cast(p)));
    }
    Node *node =
        p->kind == TOKEN_OPEN_BRACE ? parse_statement_expression(p, at) : parse_expression(p);
    node->flags |= NODE_PARENTHESIZED;
    expect(p, TOKEN_CLOSE_PAREN);
    return parse_postfix_operators(p, node);
}

// Reports, and returns false, if a type has no size or alignment.
static bool check_measurable(Parser *p, Position at, const char *keyword, const Type *type) {
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION) {
        if (!p->extensions)
            violation_at(p, WARNING_POINTER_ARITH, at, "invalid application of '%s' to a %s type",
                         keyword, type->kind == TYPE_VOID ? "void" : "function");
        return true;
    }
    if (!type->is_complete)
        error_at(p, at, "invalid application of '%s' to incomplete type %s", keyword,
                 quoted(p, type));
    return type->is_complete && type->kind != TYPE_ERROR;
}

// Reads the operand of sizeof or _Alignof, and returns its type. Sets `*operand` if it is no type.
static Type *parse_measured(Parser *p, Node **operand) {
    Position at = p->position;
    Type *type = NULL;
    p->unevaluated++;
    if (p->kind == TOKEN_OPEN_PAREN && starts_cast_or_literal(peek(p))) {
        advance(p);
        type = parse_type_in_parentheses(p, at, operand);
    } else {
        *operand = parse_cast(p);
    }
    p->unevaluated--;
    if (!*operand)
        return type;

    return (*operand)->type;
}

static Node *parse_sizeof_or_alignof(Parser *p) {
    Position at = p->position;
    const char *keyword = p->name->text;
    bool is_sizeof = p->kind == TOKEN_SIZEOF;
    bool is_standard_alignof = !is_sizeof && keyword[1] != '_';
    if (is_standard_alignof)
        PEDANTIC_BEFORE(p, STANDARD_C11, at, "ISO C99 does not support '_Alignof'");
    advance(p);
    Node *outer_sizes = hold_array_sizes(p);
    Node *operand;
    Type *type = parse_measured(p, &operand);
    if (operand && node_is_bit_field(operand))
        error_at(p, at, "'%s' applied to a bit-field", keyword);
    if (operand && is_standard_alignof)
        PEDANTIC(p, at, "ISO C does not allow '%s (expression)'", keyword);
    if (operand && is_sizeof && operand->kind == NODE_LOCAL && operand->decl->was_array)
        warn_at(p, WARNING_SIZEOF_ARRAY_ARGUMENT, at,
                "'sizeof' on array function parameter '%s' will return size of %s",
                operand->decl->name->text, quoted(p, type));
    if (is_sizeof && type_has_variable_size(type)) {
        if (operand)
            add_array_size(p, value_of(p, operand));
        return with_array_sizes(p, outer_sizes, build_size(p, at, type));
    }
    p->array_sizes = outer_sizes;
    if (!(operand && !is_sizeof) && !check_measurable(p, at, keyword, type))
        return new_error(p, at);
    return new_integer(p, at, p->types.size,
                       is_sizeof ? type->size
                       : operand ? alignment_of(operand)
                                 : type->alignment);
}

static Node *parse_prefixed(Parser *p) {
    Position at = p->position;
    TokenKind token = p->kind;
    if (token == TOKEN_SIZEOF || token == TOKEN_ALIGNOF)
        return parse_sizeof_or_alignof(p);
    if (token == TOKEN_GENERIC)
        return parse_postfix_operators(p, parse_generic(p));
    advance(p);
    if (token == TOKEN_OPEN_PAREN)
        return parse_after_parenthesis(p, at);
    if (token == TOKEN_AND_AND) {
        Name *name = expect_identifier(p);
        return name ? build_label_address(p, name, at) : new_error(p, at);
    }
    p->extensions += token == TOKEN_EXTENSION;
    Node *operand = parse_cast(p);
    p->extensions -= token == TOKEN_EXTENSION;
    return token == TOKEN_EXTENSION ? operand : build_unary(p, token, at, operand);
}

static NO_INLINE Node *parse_other_operand(Parser *p) {
    Node *node;
    switch (p->kind) {
    case TOKEN_CHARACTER:
        node = parse_character(p);
        break;
    case TOKEN_STRING:
        node = parse_string(p);
        break;
    case TOKEN_FUNC:
        node = parse_function_name(p);
        break;
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_NULLPTR:
        node = parse_keyword_constant(p);
        break;
    case TOKEN_OPEN_PAREN:
    case TOKEN_AMPERSAND:
    case TOKEN_STAR:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_BANG:
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS:
    case TOKEN_AND_AND:
    case TOKEN_SIZEOF:
    case TOKEN_ALIGNOF:
    case TOKEN_REAL:
    case TOKEN_IMAGINARY:
    case TOKEN_EXTENSION:
    case TOKEN_GENERIC:
        nest(p, NESTING_STEP);
        node = parse_prefixed(p);
        p->nesting -= NESTING_STEP;
        return node;
    default:
        expected(p, "expression");
        return new_error(p, p->position);
    }
    return parse_postfix_operators(p, node);
}

// A cast expression, and all that binds more tightly. Most are one name or number, and cost no
// call.
static ALWAYS_INLINE Node *parse_operand(Parser *p) {
    if (p->kind != TOKEN_IDENTIFIER && p->kind != TOKEN_NUMBER)
        return parse_other_operand(p);
    Node *node = p->kind == TOKEN_IDENTIFIER ? parse_identifier(p) : parse_number(p);
    return postfix_operators[p->kind] ? parse_postfix_operators(p, node) : node;
}

static NO_INLINE Node *parse_cast(Parser *p) {
    return parse_operand(p);
}

// Precedence climbing: takes the operators that bind at least as tightly as `lowest`.
static Node *parse_binary(Parser *p, Node *left, unsigned lowest) {
    int nesting = p->nesting;
    for (BinaryOperator current; (current = binary_operators[p->kind]).precedence >= lowest;
         nest(p, 1)) {
        Position at = p->position;
        advance(p);
        bool is_skipped = current.precedence <= LOGICAL_AND &&
                          node_is_constant_truth(left, current.kind == NODE_LOGICAL_OR);
        p->unreached += is_skipped;
        Node *right = parse_operand(p);
        if (binary_operators[p->kind].precedence > current.precedence)
            right = parse_binary(p, right, current.precedence + 1);
        p->unreached -= is_skipped;
        left = build_binary(p, current.kind, at, left, right);
    }
    p->nesting = nesting;
    return left;
}

static Node *parse_arm(Parser *p, Node *(*parse)(Parser *), bool is_skipped) {
    p->unreached += is_skipped;
    Node *arm = parse(p);
    p->unreached -= is_skipped;
    return arm;
}

static NO_INLINE Node *parse_arms(Parser *p, Node *condition) {
    Position at = p->position;
    advance(p);
    nest(p, NESTING_STEP / 4);
    Node *yes = NULL;
    if (p->kind == TOKEN_COLON)
        PEDANTIC(p, p->position, "ISO C forbids omitting the middle term of a '?:' expression");
    else
        yes = parse_arm(p, parse_expression, node_is_constant_truth(condition, false));
    expect(p, TOKEN_COLON);
    p->nesting -= NESTING_STEP / 4 - 1; // the rest is a link in a chain
    Node *no = parse_arm(p, parse_conditional, node_is_constant_truth(condition, true));
    p->nesting--;
    return build_conditional(p, at, condition, yes, no);
}

// Goes on to the end of the conditional expression whose first operand is `node`.
static ALWAYS_INLINE Node *parse_operators(Parser *p, Node *node) {
    if (binary_operators[p->kind].precedence != 0)
        node = parse_binary(p, node, LOGICAL_OR);
    return p->kind == TOKEN_QUESTION ? parse_arms(p, node) : node;
}

Node *parse_conditional(Parser *p) {
    return parse_operators(p, parse_cast(p));
}

Node *parse_assignment(Parser *p) {
    nest(p, NESTING_STEP / 4);
    Node *node = parse_operators(p, parse_operand(p));
    TokenKind token = p->kind;
    if (token >= TOKEN_EQUAL && token <= TOKEN_BAR_EQUAL) {
        Position at = p->position;
        advance(p);
        Node *value = parse_assignment(p);
        node = token == TOKEN_EQUAL
                   ? build_assignment(p, at, node, value)
                   : build_compound_assignment(p, binary_operators[token].kind, at, node, value);
    }
    p->nesting -= NESTING_STEP / 4;
    return node;
}

static NO_INLINE Node *parse_commas(Parser *p, Node *node) {
    int nesting = p->nesting;
    for (; accept(p, TOKEN_COMMA); nest(p, 1)) {
        Position at = p->previous;
        lint_discarded(p, node);
        node = build_comma(p, at, node, parse_assignment(p));
    }
    p->nesting = nesting;
    return node;
}

Node *parse_expression(Parser *p) {
    Node *node = parse_assignment(p);
    return UNLIKELY(p->kind == TOKEN_COMMA) ? parse_commas(p, node) : node;
}

// Returns the expression, or an error if it is no integer constant.
static Node *parse_constant_expression(Parser *p, const char *what, Wide *value) {
    Position at = p->position;
    p->constant_contexts++;
    Node *node = value_of(p, parse_conditional(p));
    p->constant_contexts--;
    if (LIKELY(node->kind == NODE_INTEGER && type_is_word(node->type) && !p->is_pedantic)) {
        *value = node_wide_value(node);
        return node;
    }
    Constant constant;
    if (is_error(node))
        return node;
    if (!type_is_integer(node->type) || !evaluate(p, node, &constant) ||
        constant.kind != CONSTANT_INTEGER)
        return error_node(p, at, "%s is not an integer constant", what);
    if (node->kind == NODE_INTEGER && node->flags & NODE_OVERFLOWED)
        PEDANTIC(p, user_position(p, at), "overflow in constant expression");
    else if (p->is_pedantic &&
             (node->kind == NODE_INTEGER ? node->flags & NODE_NOT_STRICT
                                         : node->type->size <= sizeof node->value))
        PEDANTIC(p, at, "%s is not an integer constant expression", what);
    *value = constant.integer;
    return node;
}

bool parse_wide_constant(Parser *p, const char *what, Wide *value) {
    return !is_error(parse_constant_expression(p, what, value));
}

Node *parse_integer_constant(Parser *p, const char *what) {
    Wide value;
    Node *node = parse_constant_expression(p, what, &value);
    if (is_error(node))
        return new_error(p, node->position);
    Type *type = node->type->unqualified;
    if (type->size > sizeof node->value) {
        type =
            basic_type(p, type->is_signed && (__int128)value < 0 ? TYPE_LONG : TYPE_UNSIGNED_LONG);
        if (wrap_integer(type, value) != value)
            return error_node(p, node->position, "%s does not fit in 64 bits", what);
    }
    return new_integer(p, node->position, type, (uint64_t)value);
}
