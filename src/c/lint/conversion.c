// Implicit conversions that may change a value. What an integer expression can hold is judged from
// its form, so that `c & 0x7f` or a promoted char is not taken for any int.
#include "c/lint/lint.h"

// Deeper than this, an expression is given the benefit of the doubt.
enum { DEEPEST_LOOK = 8 };

// The values of an integer type, or of a bit-field.
typedef struct {
    unsigned width;
    bool is_signed;
} Span;

static Span span_of_type(const Type *type) {
    return (Span){type->width, type->is_signed};
}

static Span span_of_constant(const Node *node) {
    bool is_negative = node_is_negative(node);
    uint64_t magnitude = is_negative ? ~node->value : node->value;
    return (Span){(magnitude ? 64 - (unsigned)__builtin_clzll(magnitude) : 0) + is_negative,
                  is_negative};
}

static bool contains(Span outer, Span inner) {
    return inner.is_signed ? outer.is_signed && inner.width <= outer.width
                           : inner.width + outer.is_signed <= outer.width;
}

static Span wider(Span a, Span b) {
    bool is_signed = a.is_signed || b.is_signed;
    return (Span){MAX(a.width + (is_signed && !a.is_signed), b.width + (is_signed && !b.is_signed)),
                  is_signed};
}

// As in gcc, arithmetic is taken to stay within what its operands span.
static Span span_of(const Node *node, unsigned depth) {
    if (depth > DEEPEST_LOOK || node->kind == NODE_NOT ||
        (node->kind >= NODE_LESS && node->kind <= NODE_LOGICAL_OR))
        return (Span){1, false};
    if (node->kind == NODE_INTEGER)
        return span_of_constant(node);
    Span own = span_of_type(node->type);
    Span span = own;
    const Member *bit_field = bit_field_of(node);
    if (bit_field) {
        span.width = bit_field->bit_width;
    } else if (node->kind == NODE_COMMA || node->kind == NODE_ASSIGN ||
               (node->kind == NODE_STATEMENT_EXPRESSION)) {
        span = span_of(node_right(node), depth + 1);
    } else if (node->kind == NODE_CONDITIONAL) {
        span = wider(span_of(node->right ? node_right(node) : node_left(node), depth + 1),
                     span_of(node_third(node), depth + 1));
        // Most likely an absolute value.
        span.is_signed &= node_third(node)->kind != NODE_NEGATE &&
                          !(node->right && node_right(node)->kind == NODE_NEGATE);
    } else if (node->kind == NODE_BUILTIN) {
        span = (Span){1, false};
    } else if (node->kind >= NODE_CONVERT && node->kind <= NODE_OR &&
               type_is_integer(node_left(node)->type)) {
        span = span_of(node_left(node), depth + 1);
        Span right = node->right ? span_of(node_right(node), depth + 1) : span;
        if (node->kind == NODE_AND && !(span.is_signed && right.is_signed))
            span = span.is_signed || (!right.is_signed && right.width < span.width) ? right : span;
        else if (node->kind == NODE_REMAINDER)
            span.width = MIN(span.width, right.width + span.is_signed);
        else if (node->kind == NODE_SHIFT_RIGHT && node_right(node)->kind == NODE_INTEGER)
            span.width -= (unsigned)MIN(node_right(node)->value, span.width);
        else if (node->kind != NODE_SHIFT_LEFT && node->kind != NODE_SHIFT_RIGHT)
            span = wider(span, right);
    }
    if (node->kind == NODE_CONVERT && !(node->flags & NODE_IMPLICIT) && !contains(own, span))
        return own;
    bool keeps_sign = own.is_signed || (depth > 0 && node->kind == NODE_CONVERT);
    return span.width <= own.width - (own.is_signed && !span.is_signed)
               ? (Span){span.width, span.is_signed && keeps_sign}
               : own;
}

static void report_sign_change(Parser *p, Position at, const Node *value, const Type *type) {
    warn_at(p, WARNING_SIGN_CONVERSION, at,
            "conversion to %s from %s may change the sign of the result", quoted(p, type),
            quoted(p, value->type));
}

static unsigned precision_of(const Type *type) {
    static const uint8_t digits[] = {[FLOAT_BINARY16] = 11,
                                     [FLOAT_BINARY32] = 24,
                                     [FLOAT_BINARY64] = 53,
                                     [FLOAT_EXTENDED80] = 64,
                                     [FLOAT_BINARY128] = 113};
    return digits[type->format];
}

static bool survives_round_trip(Parser *p, const Node *value, const Type *type) {
    Constant before;
    if (!evaluate(p, value, &before))
        return false;
    Constant after = before;
    return convert_constant(&after, value->type, type) &&
           convert_constant(&after, type, value->type) && after.integer == before.integer &&
           after.bits.low == before.bits.low && after.bits.high == before.bits.high;
}

void lint_conversion(Parser *p, Position at, const Node *value, Type *type) {
    const Type *from = value->type;
    Warning warning = type_is_floating(from) ? WARNING_FLOAT_CONVERSION : WARNING_CONVERSION;
    if (!type_is_real(from) || !type_is_real(type) || type->kind == TYPE_BOOL ||
        type->kind == TYPE_ENUM || from->kind == TYPE_ENUM || !is_reached(p) ||
        !(wants(p, warning) || wants(p, WARNING_SIGN_CONVERSION)))
        return;
    if (type_is_integer(from) && type_is_integer(type)) {
        Span span = span_of(value, 0);
        if (contains(span_of_type(type), span))
            return;
        if (span.width <= type->width) {
            if (from->width <= type->width ||
                (value->kind == NODE_INTEGER && node_is_negative(value)))
                report_sign_change(p, at, value, type);
            return;
        }
    } else if (type_is_floating(type) &&
               (type_is_floating(from) ? precision_of(from) : span_of(value, 0).width) <=
                   precision_of(type)) {
        return;
    } else if (survives_round_trip(p, value, type) || value->kind == NODE_CONDITIONAL) {
        return;
    }
    warn_at(p, warning, at, "conversion from %s to %s may change value", quoted(p, from),
            quoted(p, type));
}

void lint_mixed_signs(Parser *p, NodeKind kind, Position at, const Node *left, const Node *right) {
    bool compares = kind >= NODE_LESS;
    if (kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT || !is_reached(p) ||
        !wants(p, compares ? WARNING_SIGN_COMPARE : WARNING_SIGN_CONVERSION))
        return;
    const Type *common = type_common(&p->types, promoted_type(p, left), promoted_type(p, right));
    const Node *signed_one = left->type->is_signed ? left : right;
    const Node *unsigned_one = left->type->is_signed ? right : left;
    if (common->is_signed || signed_one->type->kind == TYPE_ENUM ||
        !span_of(signed_one, 0).is_signed)
        return;
    if (!compares) {
        if (kind < NODE_AND || (left->kind != NODE_INTEGER && right->kind != NODE_INTEGER))
            report_sign_change(p, at, signed_one, common);
        return;
    }
    // Equality with a number that the signed type holds is the same either way.
    bool is_small =
        unsigned_one->type->kind == TYPE_ENUM || span_of(unsigned_one, 0).width < common->width;
    if (!(kind >= NODE_EQUAL && is_small) &&
        !(left->kind == NODE_INTEGER && right->kind == NODE_INTEGER) &&
        warn_at(p, WARNING_SIGN_COMPARE, at,
                "comparison of integer expressions of different signedness: %s and %s",
                quoted(p, left->type), quoted(p, right->type)))
        diag_underline(p->diag, (Range){node_range(left).first, node_range(right).last});
}
