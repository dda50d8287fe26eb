// The unary operators, subscripts and member access (C17 6.5.2 and 6.5.3), and what can be asked
// of an lvalue.
#include "c/lint/lint.h"

// The whole object that an expression is a member or part of.
static Node *whole_object(const Node *node) {
    while (node->kind >= NODE_MEMBER && node->kind <= NODE_IMAGINARY)
        node = node_left(node);
    return (Node *)node;
}

bool is_lvalue(const Node *node) {
    return whole_object(node)->kind <= NODE_COMPOUND_LITERAL && node->type->kind != TYPE_FUNCTION;
}

Decl *mark_address_taken(Node *node) {
    node = whole_object(node);
    Decl *variable = node->kind == NODE_LOCAL              ? node->decl
                     : node->kind == NODE_COMPOUND_LITERAL ? link_target(node, node->left)
                                                           : NULL;
    if (variable)
        variable->is_address_taken = true;
    return variable;
}

const Member *bit_field_of(const Node *node) {
    while (node->kind == NODE_COMMA || (node->kind == NODE_STATEMENT_EXPRESSION && node->right))
        node = node_right(node);
    if (node->kind == NODE_ASSIGN || node->kind == NODE_MODIFY)
        node = node_left(node);
    return node_is_bit_field(node) ? node_member(node) : NULL;
}

uint32_t alignment_of(const Node *node) {
    if (node->kind == NODE_MEMBER)
        return node_member(node)->alignment;
    return MAX(attribute_details(node_attributes(node))->alignment, node->type->alignment);
}

Node *build_address(Parser *p, Position at, Node *operand) {
    if (operand->kind == NODE_INTEGER && operand->third && !(operand->flags & NODE_FOLDED))
        operand = node_third(operand);
    if (is_error(operand))
        return operand;
    if (!is_lvalue(operand) && operand->type->kind != TYPE_FUNCTION)
        return error_node(p, at, "lvalue required as unary '&' operand");
    if (operand->kind == NODE_GLOBAL && operand->type->kind == TYPE_VOID &&
        !operand->type->qualifiers)
        violation_at(p, WARNING_ALWAYS, at, "taking address of expression of type 'void'");
    if (bit_field_of(operand))
        return error_node(p, at, "cannot take address of bit-field '%s'",
                          node_member(operand)->name->text);
    const Decl *variable = mark_address_taken(operand);
    if (variable && variable->is_register)
        return error_node(p, at, "address of register variable '%s' requested",
                          variable->name->text);
    return new_linked(p, NODE_ADDRESS, at, type_pointer_to(&p->types, operand->type), operand,
                      NULL);
}

Node *build_dereference(Parser *p, Position at, Node *operand) {
    operand = value_of(p, operand);
    if (operand->type->kind == TYPE_POINTER)
        return new_linked(p, NODE_DEREFERENCE, at, operand->type->base, operand, NULL);
    return is_error(operand) ? operand
                             : error_node(p, at, "invalid type argument of unary '*' (have %s)",
                                          quoted(p, operand->type));
}

// A pointer to the first element of an array or vector, even a `register` one.
static Node *subscripted(Parser *p, Position at, Node *node) {
    Type *type = node->type;
    if (type->kind != TYPE_VECTOR && type->kind != TYPE_ARRAY)
        return value_of(p, node);
    const Decl *variable = mark_address_taken(node);
    if (variable && variable->is_register && type->kind == TYPE_ARRAY)
        PEDANTIC(p, at, "ISO C forbids subscripting 'register' array");
    else if (p->is_pedantic && type->kind == TYPE_ARRAY && !is_lvalue(node))
        PEDANTIC_BEFORE(p, STANDARD_C99, at, "ISO C90 forbids subscripting non-lvalue array");
    Type *element =
        type->qualifiers ? type_qualify(&p->types, type->base, type->qualifiers) : type->base;
    Node *address = new_linked(p, NODE_ADDRESS, node->position, type_pointer_to(&p->types, element),
                               node, NULL);
    address->flags = NODE_IMPLICIT;
    return address;
}

Node *build_subscript(Parser *p, Position at, Node *array, Node *index) {
    array = subscripted(p, at, array);
    index = value_of(p, index);
    if (is_error(array) || is_error(index))
        return new_error(p, at);
    const Node *pointer = array->type->kind == TYPE_POINTER ? array : index;
    if (pointer->type->kind != TYPE_POINTER)
        return error_node(p, at, "subscripted value is neither array nor pointer nor vector");
    if (!type_is_integer((pointer == array ? index : array)->type))
        return error_node(p, at, "array subscript is not an integer");
    if (pointer->type->base->kind == TYPE_FUNCTION)
        return error_node(p, at, "subscripted value is pointer to function");
    if (p->lints)
        lint_subscript(p, index);
    Node *element = build_dereference(p, at, build_binary(p, NODE_ADD, at, array, index));
    element->last = p->previous;
    return element;
}

static COLD Node *report_bad_member(Parser *p, Position at, const Node *record, const Name *name) {
    const Type *type = record->type;
    if (is_error(record))
        return new_error(p, at);
    if (type->kind == TYPE_POINTER && type_is_record(type->base))
        return error_node(
            p, at, "request for member '%s' in a pointer of type %s; did you mean to use '->'?",
            name->text, quoted(p, type));
    if (!type_is_record(type))
        return error_node(p, at, "request for member '%s' in something not a structure or union",
                          name->text);
    if (!type->is_complete)
        return error_node(p, at, "invalid use of undefined type %s", quoted(p, type));
    report_unknown_member(p, type, name, at);
    return new_error(p, at);
}

Node *build_member(Parser *p, Position at, Node *record, Name *name, bool through_pointer) {
    if (through_pointer) {
        Node *pointer = value_of(p, record);
        if (pointer->type->kind != TYPE_POINTER)
            return is_error(pointer) ? pointer
                                     : error_node(p, at, "invalid type argument of '->' (have %s)",
                                                  quoted(p, pointer->type));
        record = new_linked(p, NODE_DEREFERENCE, at, pointer->type->base, pointer, NULL);
        record->flags = NODE_IMPLICIT;
    }
    const Type *type = record->type;
    const Member *member =
        type_is_record(type) && type->is_complete ? find_member(type->record, name) : NULL;
    if (UNLIKELY(!member))
        return report_bad_member(p, at, record, name);
    if (UNLIKELY(member->is_deprecated))
        report_deprecated(p, name, (Attributes){0}, at);
    if (UNLIKELY(member->base))
        record = build_displaced_record(p, at, record, member->base);
    Node *node = new_linked(p, NODE_MEMBER, at, member->type, record, member);
    if (type->qualifiers && is_lvalue(record))
        node->type = type_qualify(&p->types, member->type,
                                  type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE));
    node->last = p->previous;
    return node;
}

Node *build_size(Parser *p, Position at, Type *type) {
    if (!type_has_variable_size(type))
        return new_integer(p, at, p->types.size, type->size);
    return new_linked(p, NODE_CONVERT, at, p->types.size, local_node(p, type->size_variable, at),
                      NULL);
}

static Node *build_not(Parser *p, Position at, Node *operand) {
    Type *type = basic_type(p, TYPE_INT);
    if (operand->kind == NODE_INTEGER)
        return fold_integers(p, NODE_EQUAL, at, type, operand,
                             new_integer(p, at, operand->type, 0));
    return new_linked(p, NODE_NOT, at, type, operand, NULL);
}

// Unary +, - and ~.
static Node *build_arithmetic(Parser *p, TokenKind token, Position at, Node *operand) {
    if (UNLIKELY(has_excess_precision(operand)))
        return with_excess_precision(p, build_arithmetic(p, token, at, node_left(operand)));
    operand = promote(p, operand);
    Type *type = operand->type->unqualified;
    if (token == TOKEN_PLUS) {
        Node *value = build_cast(p, at, type, operand);
        value->type = type; // with the alignment that a cast drops
        return value;
    }
    if (operand->kind == NODE_INTEGER) {
        Node *start = new_integer(
            p, at, type, token == TOKEN_MINUS ? 0 : (uint64_t)wrap_integer(type, ~(Wide)0));
        return fold_integers(p, token == TOKEN_MINUS ? NODE_SUBTRACT : NODE_XOR, at, type, start,
                             operand);
    }
    if (operand->kind == NODE_FLOAT) {
        Node *negated = new_float(p, at, type, float_negate(type->format, *operand->bits));
        negated->flags = NODE_FOLDED;
        return negated;
    }
    if (token == TOKEN_TILDE && type->kind == TYPE_COMPLEX)
        PEDANTIC(p, at, "ISO C does not support '~' for complex conjugation");
    return new_linked(p, token == TOKEN_MINUS ? NODE_NEGATE : NODE_COMPLEMENT, at, type, operand,
                      NULL);
}

static Node *build_part(Parser *p, TokenKind token, Position at, Node *operand) {
    Type *type = operand->type;
    if (type->kind == TYPE_COMPLEX) {
        mark_address_taken(operand);
        return new_linked(p, token == TOKEN_REAL ? NODE_REAL : NODE_IMAGINARY, at,
                          type_qualify(&p->types, type->base, type->qualifiers & ~QUALIFIER_ATOMIC),
                          operand, NULL);
    }
    return token == TOKEN_REAL
               ? operand
               : build_comma(p, at, operand,
                             convert(p, new_integer(p, at, basic_type(p, TYPE_INT), 0), type));
}

static bool takes_operand(TokenKind token, const Type *type) {
    if (token == TOKEN_BANG)
        return type_is_scalar(type);
    if (token == TOKEN_TILDE)
        return type->kind == TYPE_COMPLEX ||
               type_is_integer(type->kind == TYPE_VECTOR ? type->base : type);
    return type_is_arithmetic(type) || (type->kind == TYPE_VECTOR && token < TOKEN_IDENTIFIER);
}

Node *build_unary(Parser *p, TokenKind token, Position at, Node *operand) {
    if (token == TOKEN_AMPERSAND)
        return build_address(p, at, operand);
    if (token == TOKEN_STAR)
        return build_dereference(p, at, operand);
    if (token == TOKEN_PLUS_PLUS || token == TOKEN_MINUS_MINUS)
        return build_increment(p, token == TOKEN_PLUS_PLUS ? NODE_ADD : NODE_SUBTRACT, at, operand,
                               false);
    operand = value_of(p, operand);
    if (is_error(operand))
        return operand;
    if (!takes_operand(token, operand->type))
        return error_node(p, at, "wrong type argument to unary '%s' (have %s)",
                          token_kind_spelling(token), quoted(p, operand->type));
    if (token == TOKEN_BANG)
        return build_not(p, at, operand);
    return token == TOKEN_REAL || token == TOKEN_IMAGINARY
               ? build_part(p, token, at, operand)
               : build_arithmetic(p, token, at, operand);
}
