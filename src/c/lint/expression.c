// Suspect expressions: doubtful precedence, values that go unused, and pointers that dangle.
#include "c/lint/lint.h"

// The operator that an operand was written with, unless it has parentheses of its own.
static NodeKind bare_operator(const Node *node) {
    return node->flags & NODE_PARENTHESIZED ? NODE_ERROR
           : node->kind == NODE_INTEGER     ? node->operation
                                            : node->kind;
}

// Whether `inner` binds more tightly than `outer` in a way that people misremember.
static bool is_surprising(NodeKind outer, NodeKind inner) {
    bool is_sum = inner == NODE_ADD || inner == NODE_SUBTRACT;
    switch (outer) {
    case NODE_SHIFT_LEFT:
    case NODE_SHIFT_RIGHT:
        return is_sum;
    case NODE_AND:
    case NODE_XOR:
    case NODE_OR:
        return is_sum || is_comparison(inner) || (inner >= NODE_AND && inner < outer);
    case NODE_LOGICAL_OR:
        return inner == NODE_LOGICAL_AND;
    default:
        return is_comparison(outer) && is_comparison(inner);
    }
}

static bool is_string_address(const Node *node) {
    return node->kind == NODE_ADDRESS && node_is_string(node_left(node));
}

static void check_comparison(Parser *p, NodeKind kind, Position at, const Node *left,
                             const Node *right) {
    bool is_zero_bound = (kind == NODE_LESS || kind == NODE_GREATER_EQUAL) &&
                         right->kind == NODE_INTEGER && right->value == 0 &&
                         left->kind != NODE_INTEGER && type_is_integer(left->type) &&
                         left->type->kind >= TYPE_INT && left->type->kind != TYPE_ENUM &&
                         !left->type->is_signed && left->kind != NODE_CONVERT;
    bool is_negated = bare_operator(left) == NODE_NOT && right->kind <= NODE_MEMBER &&
                      right->type->kind != TYPE_BOOL;
    bool has_string = (is_string_address(left) || is_string_address(right)) &&
                      left->kind != NODE_INTEGER && right->kind != NODE_INTEGER;
    if (!(is_zero_bound || is_negated || has_string) || !is_reached(p) ||
        position_is_from_macro(at))
        return;
    if (is_zero_bound)
        warn_at(p, WARNING_TYPE_LIMITS, at,
                "comparison of unsigned expression in '%s 0' is always %s", operator_spelling(kind),
                kind == NODE_LESS ? "false" : "true");
    else if (has_string)
        warn_at(p, WARNING_ADDRESS, at,
                "comparison with string literal results in unspecified behavior");
    else if (node_left(left)->kind != NODE_NOT)
        warn_at(p, WARNING_LOGICAL_NOT_PARENTHESES, at,
                "logical not is only applied to the left hand side of comparison");
}

void lint_operation(Parser *p, NodeKind kind, Position at, const Node *left, const Node *right) {
    const Node *surprise = is_surprising(kind, bare_operator(left)) ? left : right;
    if (is_surprising(kind, bare_operator(surprise)) && wants(p, WARNING_PARENTHESES) &&
        warn_at(p, WARNING_PARENTHESES, surprise->position,
                "suggest parentheses around '%s' in operand of '%s'",
                operator_spelling(bare_operator(surprise)), operator_spelling(kind)))
        diag_underline(p->diag, node_range(surprise));
    if (is_comparison(kind))
        check_comparison(p, kind, at, left, right);
    if (kind < NODE_LOGICAL_AND && type_is_integer(left->type) && type_is_integer(right->type) &&
        left->type->is_signed != right->type->is_signed)
        lint_mixed_signs(p, kind, at, left, right);
}

void lint_condition(Parser *p, const Node *condition) {
    if (bare_operator(condition) == NODE_ASSIGN && condition->type->kind != TYPE_BOOL &&
        warn_at(p, WARNING_PARENTHESES, node_range(condition).first,
                "suggest parentheses around assignment used as truth value"))
        diag_underline(p->diag, node_range(condition));
}

void lint_empty_body(Parser *p) {
    if (peek(p)->kind != TOKEN_ELSE)
        warn_at(p, WARNING_EMPTY_BODY, p->position,
                "suggest braces around empty body in an 'if' statement");
}

void lint_subscript(Parser *p, const Node *index) {
    if (index->type->kind == TYPE_CHAR && index->kind != NODE_INTEGER &&
        !position_is_from_macro(index->position))
        warn_at(p, WARNING_CHAR_SUBSCRIPTS, index->position, "array subscript has type 'char'");
}

void lint_cast(Parser *p, Position at, const Node *operand, const Type *type) {
    if (type->kind != TYPE_POINTER || operand->type->kind != TYPE_POINTER ||
        !wants(p, WARNING_CAST_QUAL))
        return;
    unsigned lost = operand->type->base->qualifiers & ~type_deep_qualifiers(type->base) &
                    (QUALIFIER_CONST | QUALIFIER_VOLATILE);
    if (lost && type->base->kind != TYPE_FUNCTION)
        warn_at(p, WARNING_CAST_QUAL, at, "cast discards '%s' qualifier from pointer target type",
                lost & QUALIFIER_CONST ? "const" : "volatile");
}

static bool has_no_effect(const Node *node) {
    for (; node; node = node_left(node)) {
        if (node->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC) ||
            node->type->kind <= TYPE_VOID || node->type->is_variably_modified)
            return false;
        if (node->kind == NODE_LOCAL || node->kind == NODE_GLOBAL || node->kind == NODE_INTEGER ||
            node->kind == NODE_FLOAT)
            return true;
        if (node->kind == NODE_COMPOUND_LITERAL || node->kind == NODE_LABEL_ADDRESS ||
            node->kind >= NODE_ASSIGN)
            return false;
        if (node->kind != NODE_MEMBER && !has_no_effect(node_right(node)))
            return false;
    }
    return true;
}

// The variable that an lvalue is a member or an element of, or NULL.
static Decl *variable_of(const Node *node) {
    for (;;) {
        if (node->kind == NODE_DEREFERENCE) {
            for (node = node_left(node); node->kind == NODE_POINTER_ADD;)
                node = node_left(node);
            if (node->kind != NODE_ADDRESS || !(node->flags & NODE_IMPLICIT))
                return NULL;
        } else if (node->kind != NODE_MEMBER) {
            return node->kind == NODE_LOCAL ? node->decl : NULL;
        }
        node = node_left(node);
    }
}

static void check_unused_result(Parser *p, const Node *call, bool is_cast_to_void) {
    const Node *callee = node_left(call);
    uint32_t flags = callee->kind == NODE_GLOBAL ? callee->global->attributes.flags : 0;
    if (flags & (ATTRIBUTE_WARN_UNUSED_RESULT | (is_cast_to_void ? 0 : ATTRIBUTE_NO_DISCARD)) &&
        call->type->kind != TYPE_VOID && is_reached(p))
        warn_at(p, WARNING_UNUSED_RESULT, callee->position,
                "ignoring return value of '%s' declared with attribute '%s'",
                callee->global->name->text,
                flags & ATTRIBUTE_NO_DISCARD ? "nodiscard" : "warn_unused_result");
}

void lint_discarded(Parser *p, const Node *expression) {
    bool is_cast_to_void = expression->kind == NODE_CONVERT && expression->type->kind == TYPE_VOID;
    const Node *inner = is_cast_to_void ? node_left(expression) : expression;
    if (inner->kind == NODE_CALL)
        check_unused_result(p, inner, is_cast_to_void);
    if (!p->lints || is_cast_to_void)
        return;
    if (expression->kind == NODE_ASSIGN) {
        Decl *variable = variable_of(node_left(expression));
        if (variable)
            variable->reads--;
    } else if (expression->kind == NODE_COMMA) {
        lint_discarded(p, node_right(expression));
    } else if (expression->kind < NODE_ASSIGN && !p->unevaluated && has_no_effect(expression) &&
               !position_is_from_macro(expression->position) &&
               !(expression->kind == NODE_INTEGER && expression->flags & NODE_NOT_STRICT) &&
               warn_at(p, WARNING_UNUSED_VALUE, expression->position, "expression has no effect")) {
        diag_underline(p->diag, node_range(expression));
    }
}

void lint_returned(Parser *p, const Node *value) {
    while (value->type->kind == TYPE_POINTER &&
           (value->kind == NODE_CONVERT || value->kind == NODE_POINTER_ADD))
        value = node_left(value);
    const Decl *variable = value->kind == NODE_ADDRESS ? variable_of(node_left(value)) : NULL;
    if (variable && variable->name &&
        warn_at(p, WARNING_RETURN_LOCAL_ADDR, value->position,
                "function returns address of local variable '%s'", variable->name->text))
        diag_note(p->diag, variable->position, "declared here");
}
