// The built-in functions of <math.h>, <complex.h> and <tgmath.h>. Most are spelled out as ordinary
// expressions, which fold when their operands are constants. None raises an exception for a NaN.
#include "c/builtin/call.h"

#include <stdlib.h>

// An operand that is evaluated once and used several times.
typedef struct {
    BuiltinCall *call;
    Type *type;
    Decl *temporary; // NULL for a constant
    Node *assignment;
    FloatBits bits;
} Held;

static bool known_float(Parser *p, const Node *node, FloatBits *bits) {
    Constant constant;
    if (!evaluate(p, node, &constant) || constant.kind != CONSTANT_FLOAT)
        return false;
    *bits = constant.bits;
    return true;
}

static Held hold(BuiltinCall *call, Node *node) {
    Parser *p = call->p;
    Held held = {.call = call, .type = node->type->unqualified};
    if (!known_float(p, node, &held.bits)) {
        held.temporary = new_temporary(p, held.type, call->at);
        held.assignment = new_linked(p, NODE_ASSIGN, call->at, held.type,
                                     local_node(p, held.temporary, call->at), node);
    }
    return held;
}

static Node *constant_like(const Held *held, FloatBits bits) {
    return new_float(held->call->p, held->call->at, held->type, bits);
}

static Node *use(const Held *held) {
    return held->temporary ? local_node(held->call->p, held->temporary, held->call->at)
                           : constant_like(held, held->bits);
}

// The finished expression, in which `held` is used.
static Node *release(const Held *held, Node *node) {
    if (!held->temporary)
        return fold(held->call->p, node);
    return new_linked(held->call->p, NODE_COMMA, held->call->at, node->type, held->assignment,
                      node);
}

// A comparison or a logical operation.
static Node *test(BuiltinCall *call, NodeKind kind, Node *left, Node *right) {
    return new_linked(call->p, kind, call->at, basic_type(call->p, TYPE_INT), left, right);
}

static Node *choice(BuiltinCall *call, Node *condition, Node *yes, Node *no) {
    Node *node =
        new_linked(call->p, NODE_CONDITIONAL, call->at, yes->type->unqualified, condition, yes);
    node->third = link_to(node, no);
    return node;
}

static Node *apply(BuiltinCall *call, BuiltinOperation operation, Type *type, Node *operand) {
    return builtin_node_of(call, operation, type, &operand, 1);
}

static Node *magnitude(BuiltinCall *call, Node *node) {
    Type *type = node->type->unqualified;
    FloatBits bits;
    if (!known_float(call->p, node, &bits))
        return apply(call, BUILTIN_FABS, type, node);
    return new_float(call->p, call->at, type,
                     float_is_negative(type->format, bits) ? float_negate(type->format, bits)
                                                           : bits);
}

static Node *sign_bit(BuiltinCall *call, Node *node) {
    FloatBits bits;
    if (known_float(call->p, node, &bits))
        return builtin_int(call, float_is_negative(node->type->format, bits));
    return apply(call, BUILTIN_SIGNBIT, basic_type(call->p, TYPE_INT), node);
}

static Node *not_floating(BuiltinCall *call) {
    return error_node(call->p, call->at, "non-floating-point argument in call to function '%s'",
                      call->name);
}

Node *build_infinity(BuiltinCall *call) {
    return new_float(call->p, call->at, call->result, float_infinity(call->result->format));
}

Node *build_nan(BuiltinCall *call) {
    bool is_quiet = call->builtin->variant != IS_SIGNALING;
    Str text;
    if (builtin_known_string(call->p, call->arguments[0], &text)) {
        char *end;
        uint64_t payload = strtoull(arena_string(&call->p->scratch, text), &end, 0);
        if (*end == '\0')
            return new_float(call->p, call->at, call->result,
                             float_nan(call->result->format, payload, is_quiet));
    }
    return is_quiet ? NULL : builtin_bad_argument(call, 0, "a string literal that holds a number");
}

Node *build_fabs(BuiltinCall *call) {
    return magnitude(call, call->arguments[0]);
}

Node *build_signbit(BuiltinCall *call) {
    return type_is_floating(call->arguments[0]->type) ? sign_bit(call, call->arguments[0])
                                                      : not_floating(call);
}

// Whether the operation had better be one node than an expression with branches, which can fold.
static bool is_for_optimizer(Parser *p, const Node *left, const Node *right) {
    FloatBits bits;
    return p->dialect->optimization.level != OPTIMIZE_NOTHING &&
           (left->type->format == FLOAT_BINARY32 || left->type->format == FLOAT_BINARY64) &&
           !(known_float(p, left, &bits) && known_float(p, right, &bits));
}

Node *build_copysign(BuiltinCall *call) {
    if (is_for_optimizer(call->p, call->arguments[0], call->arguments[1]))
        return builtin_node(call, BUILTIN_COPYSIGN, call->result);
    Held size = hold(call, magnitude(call, call->arguments[0]));
    Node *negated = new_linked(call->p, NODE_NEGATE, call->at, size.type, use(&size), NULL);
    return release(&size, choice(call, sign_bit(call, call->arguments[1]), negated, use(&size)));
}

static Node *is_nan(const Held *x) {
    return test(x->call, NODE_NOT_EQUAL, use(x), use(x));
}

static Node *is_infinite(const Held *x) {
    return test(x->call, NODE_EQUAL, magnitude(x->call, use(x)),
                constant_like(x, float_infinity(x->type->format)));
}

// `results` are for a NaN, an infinity and a normal number, and `small` for the rest.
static Node *by_class(const Held *x, Node *const results[3], Node *small) {
    BuiltinCall *call = x->call;
    Node *is_normal = test(call, NODE_GREATER_EQUAL, magnitude(call, use(x)),
                           constant_like(x, float_smallest_normal(x->type->format)));
    return choice(
        call, is_nan(x), results[0],
        choice(call, is_infinite(x), results[1], choice(call, is_normal, results[2], small)));
}

static Node *float_test(BuiltinCall *call, const Held *x) {
    switch ((FloatTest)call->builtin->operation) {
    case TEST_NAN:
        return is_nan(x);
    case TEST_INFINITE:
        return is_infinite(x);
    case TEST_INFINITE_SIGN:
        return choice(
            call, is_infinite(x),
            choice(call, sign_bit(call, use(x)), builtin_int(call, -1), builtin_int(call, 1)),
            builtin_int(call, 0));
    case TEST_FINITE:
        return test(call, NODE_NOT, test(call, NODE_LOGICAL_OR, is_nan(x), is_infinite(x)), NULL);
    case TEST_NORMAL:
        return by_class(
            x, (Node *[]){builtin_int(call, 0), builtin_int(call, 0), builtin_int(call, 1)},
            builtin_int(call, 0));
    default:
        return by_class(x, call->arguments,
                        choice(call, use(x), call->arguments[3], call->arguments[4]));
    }
}

Node *build_float_test(BuiltinCall *call) {
    Node *operand = call->arguments[call->count - 1];
    if (!type_is_floating(operand->type))
        return not_floating(call);
    for (uint32_t i = 0; i + 1 < call->count; i++)
        if (call->arguments[i]->kind != NODE_INTEGER)
            return builtin_bad_argument(call, i, "an integer constant");
    Held x = hold(call, operand);
    return release(&x, float_test(call, &x));
}

Node *build_quiet_comparison(BuiltinCall *call) {
    Parser *p = call->p;
    Node *left = call->arguments[0];
    Node *right = call->arguments[1];
    if (!type_is_real(left->type) || !type_is_real(right->type))
        return not_floating(call);
    Type *type = type_common(&p->types, promoted_type(p, left), promoted_type(p, right));
    if (!type_is_floating(type))
        return not_floating(call);
    Held a = hold(call, convert(p, left, type));
    Held b = hold(call, convert(p, right, type));
    Node *pair[] = {use(&a), use(&b)};
    Node *node = is_for_optimizer(p, pair[0], pair[1])
                     ? builtin_node_of(call, BUILTIN_UNORDERED, call->result, pair, 2)
                     : test(call, NODE_LOGICAL_OR, is_nan(&a), is_nan(&b));
    if (call->builtin->operation != NODE_NOT)
        node = test(call, NODE_LOGICAL_AND, test(call, NODE_NOT, node, NULL),
                    test(call, call->builtin->operation, use(&a), use(&b)));
    return release(&a, release(&b, node));
}

Node *build_integer_power(BuiltinCall *call) {
    static const char *const in_libgcc[] = {[FLOAT_BINARY32] = "__powisf2",
                                            [FLOAT_BINARY64] = "__powidf2",
                                            [FLOAT_EXTENDED80] = "__powixf2",
                                            [FLOAT_BINARY128] = "__powitf2"};
    Parser *p = call->p;
    const char *name = in_libgcc[call->result->format];
    if (!name)
        return builtin_bad_argument(call, 0, "at least a float");
    Type *type = builtin_function_type(p, call->builtin->signature, call->result->kind);
    return build_call(p, call->at, builtin_library_function(p, str_from(name), type, call->at),
                      (Arguments){call->arguments, call->count, call->count});
}

Node *build_complex(BuiltinCall *call) {
    Type *part = call->arguments[0]->type->canonical;
    if (!type_is_floating(part))
        return not_floating(call);
    if (call->arguments[1]->type->canonical != part)
        return builtin_bad_argument(call, 1, "of the same type as the first");
    return new_linked(call->p, NODE_COMPLEX, call->at, type_complex_of(&call->p->types, part),
                      call->arguments[0], call->arguments[1]);
}

Node *build_complex_part(BuiltinCall *call) {
    Node *node = new_linked(call->p, call->builtin->operation, call->at, call->result,
                            call->arguments[0], NULL);
    return build_cast(call->p, call->at, call->result, node);
}

Node *builtin_fold_math(Parser *p, Node *call, Str name) {
    FloatBits operands[2];
    unsigned count = 0;
    for (const Node *argument = node_right(call); argument; argument = node_next(argument))
        if (count == COUNT_OF(operands) || argument->type->kind != call->type->kind ||
            !known_float(p, argument, &operands[count++]))
            return call;
    for (unsigned i = 0; count != 0 && float_function_name(i); i++) {
        TypeKind kind;
        FloatBits result;
        if (builtin_name_matches(name, float_function_name(i), SUFFIX_REAL, &kind) &&
            kind == call->type->kind &&
            float_function(call->type->format, i, operands, count, &result))
            return new_float(p, call->position, call->type, result);
    }
    return call;
}

// ---- __builtin_tgmath(functions..., arguments...)

static const Type *function_of(const Node *node) {
    const Type *type = node->type->kind == TYPE_POINTER ? node->type->base : node->type;
    return type->kind == TYPE_FUNCTION && type->is_prototyped ? type : NULL;
}

static Type *parameter_of(const Node *function, uint32_t index) {
    return function_of(function)->parameters[index]->type->canonical;
}

static Type *real_part(Type *type) {
    return type->kind == TYPE_COMPLEX ? type->base : type;
}

// An integer counts as a double, except for functions that all narrow to one _FloatN type.
static TypeKind kind_for_integers(Node **functions, uint32_t count) {
    TypeKind result = function_of(functions[0])->base->kind;
    for (uint32_t i = 1; i < count; i++)
        if (function_of(functions[i])->base->kind != result)
            return TYPE_DOUBLE;
    bool is_standard = result == TYPE_FLOAT || result == TYPE_DOUBLE || result == TYPE_LONG_DOUBLE;
    return result >= TYPE_FLOAT16 && result <= TYPE_FLOAT128 && !is_standard ? TYPE_FLOAT64
                                                                             : TYPE_DOUBLE;
}

// The type that the arguments call for, from the parameters in which the functions differ; the
// last of those is `*generic`. NULL if there is none, or an argument is no number.
static Type *generic_type(Parser *p, Node **functions, uint32_t count, uint32_t arity,
                          uint32_t *generic) {
    Type *common = NULL;
    for (uint32_t i = 0; i < arity; i++) {
        bool differs = false;
        for (uint32_t j = 1; j < count; j++)
            differs |= parameter_of(functions[j], i) != parameter_of(functions[0], i);
        if (!differs)
            continue;
        Type *type = functions[count + i]->type->canonical;
        if (!type_is_arithmetic(type))
            return NULL;
        if (type_is_integer(real_part(type)))
            type = type_common(&p->types, type_promoted(&p->types, type),
                               basic_type(p, kind_for_integers(functions, count)));
        common = common ? type_common(&p->types, common, type) : type;
        *generic = i;
    }
    return common;
}

// The function for exactly that type, or else the first that can hold it.
static Node *best_function(Node **functions, uint32_t count, uint32_t generic, Type *wanted) {
    Node *best = NULL;
    int best_score = 0;
    for (uint32_t i = 0; i < count; i++) {
        Type *type = parameter_of(functions[i], generic);
        bool is_same_domain = (type->kind == TYPE_COMPLEX) == (wanted->kind == TYPE_COMPLEX);
        if ((!is_same_domain && type->kind != TYPE_COMPLEX) ||
            real_part(type)->format < real_part(wanted)->format)
            continue;
        int score = 1 + is_same_domain + 2 * (real_part(type)->kind == real_part(wanted)->kind);
        if (score > best_score) {
            best = functions[i];
            best_score = score;
        }
    }
    return best;
}

Node *parse_tgmath(BuiltinCall *call) {
    Parser *p = call->p;
    Arguments all = {0};
    bool has_error = false;
    do {
        Node *node = parse_assignment(p);
        has_error |= is_error(node);
        PUSH(&p->scratch, &all, node);
    } while (accept(p, TOKEN_COMMA));
    if (has_error)
        return new_error(p, call->at);
    uint32_t arity = function_of(all.items[0]) ? function_of(all.items[0])->parameter_count : 0;
    if (arity + 2 > all.count)
        return error_node(p, call->at, "too few arguments to '__builtin_tgmath'");
    uint32_t count = all.count - arity;
    for (uint32_t i = 0; i < count; i++)
        if (!function_of(all.items[i]) || function_of(all.items[i])->parameter_count != arity)
            return builtin_bad_argument(call, i, "a prototyped function like the others");
    uint32_t generic = 0;
    Type *type = generic_type(p, all.items, count, arity, &generic);
    Node *function = type ? best_function(all.items, count, generic, type) : NULL;
    if (!function)
        return error_node(p, call->at, "no matching function for type-generic call");
    return build_call(p, call->at, function, (Arguments){all.items + count, arity, arity});
}
