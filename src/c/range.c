// The stretch of source that an expression covers, which is worked out only for messages.
#include "c/parser.h"

static bool is_infix(const Node *node) {
    return node->kind >= NODE_MULTIPLY && node->kind <= NODE_COMMA;
}

static bool is_prefix(const Node *node) {
    return node->kind == NODE_DEREFERENCE || node->kind == NODE_ADDRESS ||
           node->kind == NODE_REAL || node->kind == NODE_IMAGINARY ||
           (node->kind >= NODE_CONVERT && node->kind <= NODE_NOT);
}

static bool is_postfix(const Node *node) {
    return node->kind == NODE_MEMBER || node->kind == NODE_CALL ||
           (node->kind == NODE_DEREFERENCE && node->last);
}

Range node_range(const Node *node) {
    const Node *first = node;
    while (is_infix(first) || is_postfix(first) ||
           (is_prefix(first) && first->flags & NODE_IMPLICIT))
        first = node_left(first);
    const Node *last = node;
    while (!is_postfix(last) && (is_infix(last) || is_prefix(last))) {
        if (last->kind == NODE_CONDITIONAL)
            last = node_third(last);
        else
            last = is_infix(last) ? node_right(last) : node_left(last);
    }
    return (Range){first->position, is_postfix(last) && last->last ? last->last : last->position};
}
