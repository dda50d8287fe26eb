// The binary and conditional operators (C17 6.5.5 to 6.5.17). Integer constants are folded as they
// are met, so that a constant expression is one node.
#include "c/lint/lint.h"

enum { INHERITED_FLAGS = NODE_NOT_STRICT | NODE_OVERFLOWED };

static bool is_shift(NodeKind kind) {
    return kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT;
}

static bool needs_integers(NodeKind kind) {
    return kind == NODE_REMAINDER || (kind >= NODE_SHIFT_LEFT && kind <= NODE_OR);
}

const char *operator_spelling(NodeKind kind) {
    static const char *const spellings[] = {"*", "/", "%", "+",  "-",  "<<", ">>", "&",  "^",
                                            "|", "<", ">", "<=", ">=", "==", "!=", "&&", "||"};
    static_assert(COUNT_OF(spellings) == NODE_LOGICAL_OR - NODE_MULTIPLY + 1,
                  "one for each operator");
    return spellings[kind - NODE_MULTIPLY];
}

static COLD Operation invalid_operands(Parser *p, NodeKind kind, Position at, Node *left,
                                       Node *right) {
    if (!is_error(left) && !is_error(right) &&
        error_at(p, at, "invalid operands to binary %s (have %s and %s)", operator_spelling(kind),
                 quoted(p, left->type), quoted(p, right->type)))
        diag_underline(p->diag, (Range){node_range(left).first, node_range(right).last});
    return (Operation){kind, left->type, right, basic_type(p, TYPE_ERROR)};
}

static inline void check_constant_operand(Parser *p, NodeKind kind, Position at, const Type *type,
                                          const Node *right) {
    if (!is_reached(p))
        return;
    const char *direction = kind == NODE_SHIFT_LEFT ? "left" : "right";
    if ((kind == NODE_DIVIDE || kind == NODE_REMAINDER) && right->value == 0)
        warn_at(p, WARNING_DIV_BY_ZERO, at, "division by zero");
    else if (is_shift(kind) && node_is_negative(right))
        warn_at(p, WARNING_SHIFT_COUNT_NEGATIVE, at, "%s shift count is negative", direction);
    else if (is_shift(kind) && right->value >= type->width)
        warn_at(p, WARNING_SHIFT_COUNT_OVERFLOW, at, "%s shift count >= width of type", direction);
}

static ALWAYS_INLINE Operation check_real(Parser *p, NodeKind kind, Position at, Node *left,
                                          Node *right) {
    Type *type = promoted_type(p, left);
    Type *right_type = promoted_type(p, right);
    if (!is_shift(kind))
        right_type = type = type == right_type ? type : type_common(&p->types, type, right_type);
    if (needs_integers(kind) && !(type_is_integer(type) && type_is_integer(right_type)))
        return invalid_operands(p, kind, at, left, right);
    if (UNLIKELY(type->kind == TYPE_FLOAT16))
        right_type = type = basic_type(p, TYPE_FLOAT);
    right = convert(p, right, right_type);
    if (right->kind == NODE_INTEGER && kind >= NODE_DIVIDE && kind <= NODE_SHIFT_RIGHT)
        check_constant_operand(p, kind, at, type, right);
    return (Operation){kind, type, right, is_comparison(kind) ? basic_type(p, TYPE_INT) : type};
}

// A real operand stays real, so that it adds no imaginary zero to the result (C17 G.5.1).
static NO_INLINE Operation check_complex(Parser *p, NodeKind kind, Position at, Node *left,
                                         Node *right) {
    bool compares = kind == NODE_EQUAL || kind == NODE_NOT_EQUAL;
    if (needs_integers(kind) || (is_comparison(kind) && !compares))
        return invalid_operands(p, kind, at, left, right);
    Type *type = type_common(&p->types, promoted_type(p, left), promoted_type(p, right));
    Type *left_type = compares || left->type->kind == TYPE_COMPLEX ? type : type->base;
    Type *right_type = compares || right->type->kind == TYPE_COMPLEX ? type : type->base;
    return (Operation){kind, left_type, convert(p, right, right_type),
                       compares ? basic_type(p, TYPE_INT) : type};
}

static NO_INLINE Operation check_vector(Parser *p, NodeKind kind, Position at, Node *left,
                                        Node *right) {
    bool left_is_vector = left->type->kind == TYPE_VECTOR;
    Type *type = (left_is_vector ? left : right)->type->unqualified;
    const Type *other = (left_is_vector ? right : left)->type;
    bool is_integral = type_is_integer(type->base);
    if (!(vectors_agree(type, other) ||
          (is_integral ? type_is_integer(other) : type_is_real(other))) ||
        (needs_integers(kind) && !is_integral))
        return invalid_operands(p, kind, at, left, right);
    Type *mask = type_vector_of(&p->types, type_integer_of_size(&p->types, type->base->size, true),
                                type->length);
    return (Operation){kind, type, convert(p, right, type), is_comparison(kind) ? mask : type};
}

// Reports pointer arithmetic that `pointer` does not allow.
static bool check_pointer_arithmetic(Parser *p, Position at, const Type *pointer) {
    const Type *target = pointer->base;
    if (LIKELY(target->is_complete))
        return true;
    if (target->kind != TYPE_VOID && target->kind != TYPE_FUNCTION) {
        error_at(p, at, "arithmetic on pointer to incomplete type %s", quoted(p, target));
        return false;
    }
    if (!p->extensions)
        violation_at(p, WARNING_POINTER_ARITH, at, "pointer of type %s used in arithmetic",
                     quoted(p, pointer));
    return true;
}

static bool is_address(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_NULLPTR;
}

static bool targets_compatible(const Type *a, const Type *b) {
    return types_compatible(a->base, b->base) &&
           !((a->base->qualifiers ^ b->base->qualifiers) & QUALIFIER_ATOMIC);
}

static void check_compared_pointers(Parser *p, Position at, bool is_ordered, const Node *left,
                                    const Node *right) {
    const Type *a = left->type->base;
    const Type *b = right->type->base;
    bool has_function = a->kind == TYPE_FUNCTION || b->kind == TYPE_FUNCTION;
    if (targets_compatible(left->type, right->type)) {
        if (is_ordered && has_function)
            PEDANTIC(p, at, "ISO C forbids ordered comparisons of pointers to functions");
        else if (is_ordered && a->is_complete != b->is_complete)
            PEDANTIC_BEFORE(p, STANDARD_C11, at, "comparison of complete and incomplete pointers");
        else if (a->kind == TYPE_ARRAY && type_deep_qualifiers(a) != type_deep_qualifiers(b))
            PEDANTIC_BEFORE(
                p, STANDARD_C23, at,
                "invalid use of pointers to arrays with different qualifiers in ISO C before C23");
    } else if (is_ordered || (a->kind != TYPE_VOID && b->kind != TYPE_VOID)) {
        violation_at(p, WARNING_ALWAYS, at, "comparison of distinct pointer types lacks a cast");
    } else if (has_function && !is_null_pointer_constant(left) &&
               !is_null_pointer_constant(right)) {
        PEDANTIC(p, at, "ISO C forbids comparison of 'void *' with function pointer");
    }
}

static Operation check_pointer_comparison(Parser *p, NodeKind kind, Position at, Node *left,
                                          Node *right) {
    bool is_ordered = kind < NODE_EQUAL;
    Type *type = (is_address(left->type) ? left : right)->type;
    const Node *other = is_address(left->type) ? right : left;
    if (left->type->kind == TYPE_NULLPTR || right->type->kind == TYPE_NULLPTR) {
        if (is_ordered || !(is_address(other->type) || is_null_pointer_constant(other)))
            return invalid_operands(p, kind, at, left, right);
    } else if (other->type->kind == TYPE_POINTER) {
        check_compared_pointers(p, at, is_ordered, left, right);
    } else if (!type_is_integer(other->type)) {
        return invalid_operands(p, kind, at, left, right);
    } else if (!is_null_pointer_constant(other)) {
        violation_at(p, WARNING_ALWAYS, at, "comparison between pointer and integer");
    } else if (is_ordered) {
        PEDANTIC(p, at, "ordered comparison of pointer with integer zero");
    }
    return (Operation){kind, type, is_address(right->type) ? right : convert(p, right, type),
                       basic_type(p, TYPE_INT)};
}

static NO_INLINE Operation check_pointer(Parser *p, NodeKind kind, Position at, Node *left,
                                         Node *right) {
    if (is_comparison(kind))
        return check_pointer_comparison(p, kind, at, left, right);
    Type *type = left->type->unqualified;
    Type *offset = basic_type(p, TYPE_LONG);
    bool is_difference = kind == NODE_SUBTRACT && right->type->kind == TYPE_POINTER;
    if (type->kind != TYPE_POINTER || (kind != NODE_ADD && kind != NODE_SUBTRACT) ||
        (is_difference ? !targets_compatible(type, right->type) : !type_is_integer(right->type)))
        return invalid_operands(p, kind, at, left, right);
    if (!check_pointer_arithmetic(p, at, type) ||
        (is_difference && !right->type->base->is_complete && type->base->is_complete &&
         !check_pointer_arithmetic(p, at, right->type)))
        return (Operation){kind, type, right, basic_type(p, TYPE_ERROR)};
    if (is_difference && type->base->size == 0)
        error_at(p, at, "arithmetic on pointer to an empty aggregate");
    if (is_difference)
        return (Operation){NODE_POINTER_DIFFERENCE, type, right, offset};
    return (Operation){kind == NODE_ADD ? NODE_POINTER_ADD : NODE_POINTER_SUBTRACT, type,
                       right->type->width == offset->width ? right : convert(p, right, offset),
                       type};
}

Operation check_operation(Parser *p, NodeKind kind, Position at, Node *left, Node *right) {
    const Type *a = left->type;
    const Type *b = right->type;
    if (LIKELY(type_is_real(a) && type_is_real(b)))
        return check_real(p, kind, at, left, right);
    if (is_address(a) || is_address(b))
        return check_pointer(p, kind, at, left, right);
    if (type_is_arithmetic(a) && type_is_arithmetic(b))
        return check_complex(p, kind, at, left, right);
    if (a->kind == TYPE_VECTOR || b->kind == TYPE_VECTOR)
        return check_vector(p, kind, at, left, right);
    return invalid_operands(p, kind, at, left, right);
}

// Makes `node`, a NODE_INTEGER, the result of an expression.
static Node *folded(Node *node, Type *type, Wide value, unsigned flags) {
    node->type = type;
    node->value = (uint64_t)value;
    node->operation = NODE_ERROR;
    node->flags = (uint8_t)(NODE_FOLDED | ((node->flags | flags) & INHERITED_FLAGS));
    return node;
}

Node *fold_integers(Parser *p, NodeKind kind, Position at, Type *type, Node *left, Node *right) {
    Wide exact;
    if (!integer_operation(kind, left->type, node_wide_value(left), node_wide_value(right), &exact))
        return new_linked(p, kind, at, type, left, right);
    unsigned flags = right->flags;
    Wide value = wrap_integer(type, exact);
    if (UNLIKELY(value != exact || (kind == NODE_SHIFT_LEFT && node_is_negative(left))) &&
        type->is_signed) {
        if (kind != NODE_SHIFT_LEFT && is_reached(p) && !((left->flags | flags) & NODE_OVERFLOWED))
            warn_at(p, WARNING_OVERFLOW, at,
                    "integer overflow in expression of type %s results in '%lld'", quoted(p, type),
                    (long long)value);
        flags |= kind != NODE_SHIFT_LEFT                ? NODE_OVERFLOWED
                 : p->dialect->standard >= STANDARD_C99 ? NODE_NOT_STRICT
                                                        : 0;
    }
    if (left->type->kind == TYPE_POINTER || (is_shift(kind) && right->value >= type->width))
        flags |= NODE_NOT_STRICT;
    return folded(left, type, value, flags);
}

// Whether skipping this operand leaves an integer constant expression.
static unsigned skipped_flags(const Node *skipped) {
    return has_constant_operands(skipped) ? 0 : NODE_NOT_STRICT;
}

static Node *build_logical(Parser *p, NodeKind kind, Position at, Node *left, Node *right) {
    Type *type = basic_type(p, TYPE_INT);
    left = condition_of(p, left);
    right = condition_of(p, right);
    if (is_error(left) || is_error(right))
        return new_error(p, at);
    if (p->lints)
        lint_operation(p, kind, at, left, right);
    if (left->kind == NODE_INTEGER && type_is_integer(left->type)) {
        if ((left->value != 0) == (kind == NODE_LOGICAL_OR))
            return folded(left, type, left->value != 0, skipped_flags(right));
        if (right->kind == NODE_INTEGER && type_is_integer(right->type))
            return folded(left, type, right->value != 0, right->flags);
    }
    return new_linked(p, kind, at, type, left, right);
}

// Nothing is above infinity or below its negative, though asking raises an exception for a NaN.
static bool is_never_true(Parser *p, NodeKind kind, Node *right) {
    if (!p->dialect->ignores_traps || (kind != NODE_GREATER && kind != NODE_LESS))
        return false;
    const Node *limit = fold(p, right);
    FloatBits infinity = float_infinity(right->type->format);
    if (kind == NODE_LESS)
        infinity = float_negate(right->type->format, infinity);
    return limit->kind == NODE_FLOAT && limit->bits->low == infinity.low &&
           limit->bits->high == infinity.high;
}

static Node *build_floating(Parser *p, Position at, Operation operation, Node *left, bool is_half) {
    left = convert(p, left, operation.left);
    if (is_never_true(p, operation.kind, operation.right))
        return build_comma(p, at, left, new_integer(p, at, operation.result, 0));
    Node *node = new_linked(p, operation.kind, at, operation.result, left, operation.right);
    return is_half && !is_comparison(operation.kind) ? with_excess_precision(p, node) : node;
}

static NO_INLINE Node *build_any_binary(Parser *p, NodeKind kind, Position at, Node *left,
                                        Node *right) {
    if (kind >= NODE_LOGICAL_AND)
        return build_logical(p, kind, at, left, right);
    left = value_of(p, left);
    right = value_of(p, right);
    if (UNLIKELY(right->type->kind == TYPE_POINTER) && kind == NODE_ADD &&
        type_is_integer(left->type))
        return build_binary(p, kind, at, right, left);
    if (p->lints)
        lint_operation(p, kind, at, left, right);
    TypeKind right_kind = right->type->kind;
    Operation operation = check_operation(p, kind, at, left, right);
    if (operation.result->kind == TYPE_ERROR)
        return new_error(p, at);
    if (UNLIKELY(type_is_floating(operation.left)))
        return build_floating(p, at, operation, left,
                              right_kind <= TYPE_FLOAT16 && left->type->kind <= TYPE_FLOAT16 &&
                                  right_kind != TYPE_FP16 && left->type->kind != TYPE_FP16);
    left = convert(p, left, operation.left);
    if (left->kind != NODE_INTEGER || operation.right->kind != NODE_INTEGER ||
        operation.kind != kind)
        return new_linked(p, operation.kind, at, operation.result, left, operation.right);
    Node *constant = fold_integers(p, kind, at, operation.result, left, operation.right);
    constant->operation = kind;
    return constant;
}

// Most operators are on two integers, of which the left one is no constant.
Node *build_binary(Parser *p, NodeKind kind, Position at, Node *left, Node *right) {
    if (kind >= NODE_LOGICAL_AND || !type_is_word(left->type) || !type_is_word(right->type) ||
        left->kind == NODE_INTEGER || p->lints)
        return build_any_binary(p, kind, at, left, right);
    Operation operation = check_real(p, kind, at, left, right);
    return new_linked(p, kind, at, operation.result, convert(p, left, operation.left),
                      operation.right);
}

Node *build_comma(Parser *p, Position at, Node *left, Node *right) {
    left = value_or_void(p, left);
    right = value_or_void(p, right);
    return new_linked(p, NODE_COMMA, at, right->type->unqualified, left, right);
}

// C17 6.5.15p6.
static Type *common_pointer(Parser *p, Position at, const Node *yes, const Node *no) {
    if (is_null_pointer_constant(yes) || is_null_pointer_constant(no))
        return (is_null_pointer_constant(yes) ? no : yes)->type;
    Type *a = yes->type->base;
    Type *b = no->type->base;
    unsigned qualifiers = type_deep_qualifiers(a) | type_deep_qualifiers(b);
    Type *target = basic_type(p, TYPE_VOID);
    if (targets_compatible(yes->type, no->type)) {
        target = type_composite(&p->types, a, b);
    } else if (a->kind != TYPE_VOID && b->kind != TYPE_VOID) {
        violation_at(p, WARNING_ALWAYS, at, "pointer type mismatch in conditional expression");
        qualifiers = 0;
    } else {
        if (a->kind == TYPE_FUNCTION || b->kind == TYPE_FUNCTION)
            PEDANTIC(p, at, "ISO C forbids conditional expr between 'void *' and function pointer");
        qualifiers &= ~QUALIFIER_ATOMIC;
    }
    return type_pointer_to(&p->types, type_qualify(&p->types, target, qualifiers));
}

static Type *conditional_type(Parser *p, Position at, const Node *yes, const Node *no) {
    Type *a = yes->type;
    Type *b = no->type;
    if (type_is_arithmetic(a) && type_is_arithmetic(b)) {
        a = promoted_type(p, yes);
        b = promoted_type(p, no);
        return a->canonical == b->canonical && a->alignment != b->alignment
                   ? a->canonical
                   : type_common(&p->types, a, b);
    }
    if ((a->canonical == b->canonical && a->kind != TYPE_ARRAY) || vectors_agree(a, b) ||
        (type_is_record(a) && types_compatible(a, b)))
        return a;
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID) {
        PEDANTIC(p, at, "ISO C forbids conditional expr with only one void side");
        return basic_type(p, TYPE_VOID);
    }
    if (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER)
        return common_pointer(p, at, yes, no);
    const Node *pointer = a->kind == TYPE_POINTER ? yes : no;
    const Node *other = a->kind == TYPE_POINTER ? no : yes;
    if (pointer->type->kind != TYPE_POINTER ||
        !(type_is_integer(other->type) || other->type->kind == TYPE_NULLPTR)) {
        error_at(p, at, "type mismatch in conditional expression (%s and %s)", quoted(p, a),
                 quoted(p, b));
        return basic_type(p, TYPE_ERROR);
    }
    if (type_is_integer(other->type) && !is_null_pointer_constant(other))
        violation_at(p, WARNING_ALWAYS, at,
                     "pointer/integer type mismatch in conditional expression");
    return pointer->type;
}

Node *build_conditional(Parser *p, Position at, Node *condition, Node *yes, Node *no) {
    condition = condition_of(p, condition);
    yes = yes ? value_or_void(p, yes) : NULL;
    no = value_or_void(p, no);
    if (is_error(condition) || (yes && is_error(yes)) || is_error(no))
        return new_error(p, at);
    Type *type = conditional_type(p, at, yes ? yes : condition, no)->unqualified;
    if (type->kind == TYPE_ERROR)
        return new_error(p, at);
    if (condition->kind == NODE_INTEGER && type_is_integer(type)) {
        Node *chosen = !condition->value ? no : yes ? yes : condition;
        unsigned flags =
            (condition->flags & NODE_NOT_STRICT) | skipped_flags(chosen == no && yes ? yes : no);
        if (chosen->kind == NODE_INTEGER && type->size <= sizeof chosen->value)
            return folded(chosen, type, wrap_integer(type, chosen->value), flags);
    }
    bool is_half = type->kind == TYPE_FLOAT16 && yes;
    if (UNLIKELY(is_half))
        type = basic_type(p, TYPE_FLOAT);
    Node *node =
        new_linked(p, NODE_CONDITIONAL, at, type, condition, yes ? convert(p, yes, type) : NULL);
    node->third = link_to(node, convert(p, no, type));
    return is_half ? with_excess_precision(p, node) : node;
}
