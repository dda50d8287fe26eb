// The built-in functions that inform or question the optimiser. Without one, or where a constant
// is needed, each is worked out here from the expression as it is written.
#include "c/builtin/call.h"

enum { OF_MEMBER = 1, AT_LEAST = 2, MAY_VARY = 4 }; // the kinds of object size
enum { CERTAIN = 1000, LIKELY_ENOUGH = 900 };

static bool is_left_to_optimizer(const Parser *p) {
    return p->dialect->optimization.level != OPTIMIZE_NOTHING && p->body &&
           !p->static_initializers && !p->constant_contexts;
}

// ---- Expectations

// `!`, `&&` and `||` become branches, so it is their operands that are expected to be true or not.
static Node *expect_truth(BuiltinCall *call, Node *node, bool is_true, int chance) {
    if (node->kind == NODE_NOT) {
        node->left = link_to(node, expect_truth(call, node_left(node), !is_true, chance));
    } else if (node->kind == NODE_LOGICAL_AND || node->kind == NODE_LOGICAL_OR) {
        node->left = link_to(node, expect_truth(call, node_left(node), is_true, chance));
        node->right = link_to(node, expect_truth(call, node_right(node), is_true, chance));
    } else if (node->kind != NODE_INTEGER && node->type->size <= sizeof(uint64_t) &&
               (type_is_integer(node->type) || node->type->kind == TYPE_POINTER)) {
        Node *arguments[] = {node, builtin_int(call, is_true), builtin_int(call, chance)};
        return builtin_node_of(call, BUILTIN_EXPECT, node->type->unqualified, arguments, 3);
    }
    return node;
}

// In thousandths, or -1 if the argument is no probability.
static int chance_given(BuiltinCall *call) {
    Constant constant;
    double probability;
    if (call->count == 2)
        return LIKELY_ENOUGH;
    if (!evaluate(call->p, call->arguments[2], &constant) || constant.kind != CONSTANT_FLOAT)
        return -1;
    memcpy(&probability, &constant.bits.low, sizeof probability);
    if (!(probability >= 0 && probability <= 1))
        return -1;
    int chance = (int)(probability * CERTAIN + 0.5);
    return MAX(1, MIN(chance, CERTAIN - 1));
}

Node *build_expect(BuiltinCall *call) {
    Node *value = call->arguments[0];
    int chance = chance_given(call);
    if (chance < 0)
        return builtin_bad_argument(call, 2, "a constant from 0.0 to 1.0");
    Wide expected, known;
    if (!is_left_to_optimizer(call->p) || builtin_known_integer(call->p, value, &known) ||
        !builtin_known_integer(call->p, call->arguments[1], &expected))
        return build_first_argument(call);
    Node *inner = value->kind == NODE_CONVERT ? node_left(value) : value;
    if (inner->kind == NODE_NOT || inner->kind == NODE_LOGICAL_AND ||
        inner->kind == NODE_LOGICAL_OR) {
        expect_truth(call, inner, expected != 0, chance);
        return value;
    }
    // Before it is widened, so that a comparison stays next to its branch.
    if (!is_comparison(inner->kind) || !type_is_integer(inner->type))
        inner = value;
    Node *arguments[] = {inner, new_integer(call->p, call->at, call->result, (uint64_t)expected),
                         builtin_int(call, chance)};
    return convert(call->p,
                   builtin_node_of(call, BUILTIN_EXPECT, inner->type->unqualified, arguments, 3),
                   call->result);
}

Node *build_prefetch(BuiltinCall *call) {
    enum { TO_WRITE = 4, MOST_LOCAL = 3 };
    Wide writes = 0, locality = MOST_LOCAL;
    if (!is_left_to_optimizer(call->p) || call->arguments[0]->type->kind != TYPE_POINTER ||
        (call->count > 1 && !builtin_known_integer(call->p, call->arguments[1], &writes)) ||
        (call->count > 2 && !builtin_known_integer(call->p, call->arguments[2], &locality)))
        return build_nothing(call);
    int kind = (writes == 1 ? TO_WRITE : 0) | (locality <= MOST_LOCAL ? (int)locality : 0);
    return builtin_node_of(call, BUILTIN_PREFETCH, call->result,
                           (Node *[]){call->arguments[0], builtin_int(call, kind)}, 2);
}

// ---- Questions

// The bytes from where a pointer points to the end of a declared object, or with `is_member` to
// the end of the member array that it points into. Returns false if that is not plain to see.
static bool bytes_left(const Node *node, bool is_member, uint64_t *size) {
    int64_t offset = 0;
    for (bool is_pointer = true;; node = node_left(node)) {
        const Type *type = node->type;
        if (is_pointer && node->kind == NODE_POINTER_ADD &&
            node_right(node)->kind == NODE_INTEGER && !type->base->is_variably_modified) {
            offset = (int64_t)((uint64_t)offset + node_right(node)->value * type->base->size);
        } else if (node->kind == (is_pointer ? NODE_ADDRESS : NODE_DEREFERENCE)) {
            is_pointer = !is_pointer;
        } else if (is_pointer) {
            if (node->kind != NODE_CONVERT || node_left(node)->type->kind != TYPE_POINTER)
                return false;
        } else if (node->kind == NODE_MEMBER && !is_member) {
            offset = (int64_t)((uint64_t)offset + node_member(node)->offset);
        } else {
            const Node *whole = node;
            while (whole->kind == NODE_MEMBER)
                whole = node_left(whole);
            if ((whole->kind != NODE_LOCAL && whole->kind != NODE_GLOBAL) || !type->is_complete ||
                type->is_variably_modified || type->kind == TYPE_FUNCTION ||
                (type_is_record(type) && type->record->has_flexible_array))
                return false;
            *size = offset < 0 || (uint64_t)offset > type->size ? 0 : type->size - offset;
            return true;
        }
    }
}

static bool is_variable(const Node *node) {
    while (node->kind == NODE_CONVERT)
        node = node_left(node);
    return node->kind == NODE_LOCAL;
}

static bool is_harmless(Parser *p, Node *node);

// Whether it is harmless to find where an lvalue is, and with `is_read` to read it too.
static bool is_harmless_place(Parser *p, Node *node, bool is_read) {
    uint64_t size;
    switch (node->kind) {
    case NODE_LOCAL:
    case NODE_GLOBAL:
        return true;
    case NODE_MEMBER:
        return !node_member(node)->base && is_harmless_place(p, node_left(node), is_read);
    case NODE_DEREFERENCE:
        return is_harmless(p, node_left(node)) &&
               (!is_read ||
                (bytes_left(node_left(node), false, &size) && size >= node->type->size));
    default:
        return false;
    }
}

// Whether the code for an expression has no effect and cannot fault. Its divisors are made to be
// other than zero, which changes no value that it has.
static bool is_harmless(Parser *p, Node *node) {
    if (!node)
        return true;
    if (node->kind == NODE_ADDRESS)
        return is_harmless_place(p, node_left(node), false);
    if (node->type->is_variably_modified || node->type->kind == TYPE_COMPLEX ||
        node->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC))
        return false;
    switch (node->kind) {
    case NODE_INTEGER:
    case NODE_FLOAT:
        return true;
    case NODE_CONVERT:
    case NODE_NEGATE ... NODE_NOT:
        return is_harmless(p, node_left(node));
    case NODE_DIVIDE ... NODE_REMAINDER: {
        Node *divisor = node_right(node);
        if (!is_harmless(p, node_left(node)) || !is_harmless(p, divisor))
            return false;
        if (!type_is_integer(node->type))
            return type_is_floating(node->type);
        if (divisor->kind == NODE_INTEGER || !is_variable(divisor))
            return divisor->kind == NODE_INTEGER && divisor->value != 0;
        Node *is_zero =
            new_linked(p, NODE_NOT, node->position, basic_type(p, TYPE_INT), divisor, NULL);
        node->right =
            link_to(node, new_linked(p, NODE_OR, node->position, divisor->type->unqualified,
                                     divisor, convert(p, is_zero, divisor->type)));
        return true;
    }
    case NODE_MULTIPLY:
    case NODE_ADD ... NODE_NOT_EQUAL:
    case NODE_POINTER_ADD ... NODE_POINTER_DIFFERENCE:
    case NODE_COMMA:
    case NODE_LOGICAL_AND ... NODE_LOGICAL_OR:
        return is_harmless(p, node_left(node)) && is_harmless(p, node_right(node));
    case NODE_CONDITIONAL:
        return is_harmless(p, node_left(node)) && is_harmless(p, node_right(node)) &&
               is_harmless(p, node_third(node));
    case NODE_BUILTIN: // any further arguments of these are constants
        // An inner question has seen to its own operand.
        return node->operation == BUILTIN_IS_CONSTANT || node->operation == BUILTIN_OBJECT_SIZE ||
               (((node->operation >= BUILTIN_CLZ && node->operation <= BUILTIN_ABS) ||
                 node->operation == BUILTIN_EXPECT) &&
                is_harmless(p, node_left(node)));
    default:
        return is_harmless_place(p, node, true);
    }
}

// The operand of a question is not evaluated, but the optimiser sees its code as any other: it
// would take a read as proof that the pointer is good, and let it stand for a later, guarded one.
static bool may_ask_later(Parser *p, Node *operand) {
    return is_left_to_optimizer(p) && is_harmless(p, operand);
}

Node *parse_constant_p(BuiltinCall *call) {
    Parser *p = call->p;
    Node *node = builtin_parse_unevaluated(p);
    if (node->type->kind == TYPE_ARRAY)
        node = value_of(p, node);
    Constant parts[2];
    if (node->type->kind == TYPE_COMPLEX)
        return builtin_int(call, evaluate_complex(p, node, parts));
    if (!type_is_scalar(node->type))
        return builtin_int(call, 0);
    if (!evaluate(p, node, parts))
        return type_is_real(node->type) && may_ask_later(p, node)
                   ? builtin_node_of(call, BUILTIN_IS_CONSTANT, basic_type(p, TYPE_INT), &node, 1)
                   : builtin_int(call, 0);
    const Global *target = parts[0].kind == CONSTANT_ADDRESS ? parts[0].target : NULL;
    return builtin_int(call, !target || (target->kind == GLOBAL_STRING && parts[0].integer == 0));
}

Node *parse_object_size(BuiltinCall *call) {
    Parser *p = call->p;
    Node *pointer = value_of(p, builtin_parse_unevaluated(p));
    expect(p, TOKEN_COMMA);
    Node *mode = parse_integer_constant(p, "last argument of '__builtin_object_size'");
    if (is_error(pointer) || is_error(mode))
        return new_error(p, call->at);
    if (mode->value > (OF_MEMBER | AT_LEAST))
        return builtin_bad_argument(call, 1, "between 0 and 3");
    uint64_t size = mode->value & AT_LEAST ? 0 : UINT64_MAX;
    if (bytes_left(pointer, mode->value & OF_MEMBER, &size) ||
        pointer->type->kind != TYPE_POINTER || !may_ask_later(p, pointer))
        return new_integer(p, call->at, p->types.size, size);
    p->body->function->measures_members |= mode->value & OF_MEMBER;
    int kind = (int)mode->value | (call->builtin->variant == IS_DYNAMIC ? MAY_VARY : 0);
    return builtin_node_of(call, BUILTIN_OBJECT_SIZE, p->types.size,
                           (Node *[]){pointer, builtin_int(call, kind)}, 2);
}
