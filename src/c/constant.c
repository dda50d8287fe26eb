// Constant evaluation (C17 6.6), in the target's arithmetic: integers, floats and addresses.
#include "c/data.h"

Wide wrap_integer(const Type *type, Wide value) {
    unsigned spare = 128 - type->width;
    return type->is_signed ? (Wide)((__int128)(value << spare) >> spare) : value << spare >> spare;
}

static bool divide(NodeKind kind, bool is_signed, Wide left, Wide right, Wide *result) {
    if (right == 0)
        return false;
    if (is_signed && right == ~(Wide)0)
        *result = kind == NODE_DIVIDE ? -left : 0;
    else if (is_signed)
        *result = (Wide)(kind == NODE_DIVIDE ? (__int128)left / (__int128)right
                                             : (__int128)left % (__int128)right);
    else
        *result = kind == NODE_DIVIDE ? left / right : left % right;
    return true;
}

static bool holds(NodeKind comparison, FloatOrder order) {
    switch (comparison) {
    case NODE_LESS:
        return order == FLOAT_LESS;
    case NODE_GREATER:
        return order == FLOAT_GREATER;
    case NODE_LESS_EQUAL:
        return order == FLOAT_LESS || order == FLOAT_EQUAL;
    case NODE_GREATER_EQUAL:
        return order == FLOAT_GREATER || order == FLOAT_EQUAL;
    case NODE_EQUAL:
        return order == FLOAT_EQUAL;
    default:
        return order != FLOAT_EQUAL;
    }
}

bool integer_operation(NodeKind kind, const Type *type, Wide left, Wide right, Wide *result) {
    unsigned count = (unsigned)MIN(right, 127);
    switch (kind) {
    case NODE_MULTIPLY:
        *result = left * right;
        return true;
    case NODE_DIVIDE:
    case NODE_REMAINDER:
        return divide(kind, type->is_signed, left, right, result);
    case NODE_ADD:
        *result = left + right;
        return true;
    case NODE_SUBTRACT:
        *result = left - right;
        return true;
    case NODE_SHIFT_LEFT:
        *result = right < type->width ? left << count : 0;
        return (__int128)right >= 0;
    case NODE_SHIFT_RIGHT:
        *result = type->is_signed ? (Wide)((__int128)left >> count) : left >> count;
        return (__int128)right >= 0;
    case NODE_AND:
        *result = left & right;
        return true;
    case NODE_XOR:
        *result = left ^ right;
        return true;
    case NODE_OR:
        *result = left | right;
        return true;
    default: {
        bool is_less = type->is_signed ? (__int128)left < (__int128)right : left < right;
        *result = holds(kind, is_less ? FLOAT_LESS : left == right ? FLOAT_EQUAL : FLOAT_GREATER);
        return true;
    }
    }
}

static bool set_integer(Constant *constant, const Type *type, Wide value) {
    *constant = (Constant){.kind = CONSTANT_INTEGER, .integer = wrap_integer(type, value)};
    return true;
}

static bool set_float(Constant *constant, FloatBits bits) {
    *constant = (Constant){.kind = CONSTANT_FLOAT, .bits = bits};
    return true;
}

// Returns false if only the linker can tell.
static bool truth_of(const Constant *constant, const Type *type, bool *truth) {
    if (constant->kind == CONSTANT_ADDRESS) {
        *truth = true;
        return !constant->minus &&
               !(constant->target->attributes.flags & (ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE));
    }
    *truth = constant->kind == CONSTANT_FLOAT
                 ? float_classify(type->format, constant->bits) != FLOAT_ZERO
                 : constant->integer != 0;
    return true;
}

bool convert_constant(Constant *constant, const Type *from, const Type *to) {
    bool truth;
    if (to->kind == TYPE_BOOL)
        return truth_of(constant, from, &truth) && set_integer(constant, to, truth);
    if (constant->kind == CONSTANT_ADDRESS)
        return !type_is_floating(to) && (to->width == 64 || (constant->minus && to->width < 64));
    if (type_is_floating(to))
        return set_float(constant,
                         constant->kind == CONSTANT_FLOAT
                             ? float_convert(to->format, from->format, constant->bits)
                             : float_from_integer(to->format, constant->integer, from->is_signed));
    return set_integer(
        constant, to,
        constant->kind == CONSTANT_FLOAT
            ? float_to_integer(from->format, constant->bits, to->width, to->is_signed)
            : constant->integer);
}

bool evaluate_truth(Parser *p, const Node *node, bool *truth) {
    Constant parts[2];
    if (node->type->kind != TYPE_COMPLEX)
        return evaluate(p, node, parts) && truth_of(parts, node->type, truth);
    bool imaginary;
    if (!evaluate_complex(p, node, parts) || !truth_of(&parts[0], node->type->base, truth) ||
        !truth_of(&parts[1], node->type->base, &imaginary))
        return false;
    *truth |= imaginary;
    return true;
}

// The arm of a conditional that a constant condition picks, or NULL.
static const Node *chosen_arm(Parser *p, const Node *node) {
    bool truth;
    if (!evaluate_truth(p, node_left(node), &truth))
        return NULL;
    return !truth ? node_third(node) : node->right ? node_right(node) : node_left(node);
}

static bool evaluate_address(Parser *p, const Node *node, Constant *address) {
    switch (node->kind) {
    case NODE_GLOBAL:
        *address = (Constant){.kind = CONSTANT_ADDRESS, .target = node->global};
        return !node->global->is_thread_local;
    case NODE_DEREFERENCE:
        return evaluate(p, node_left(node), address);
    case NODE_MEMBER:
    case NODE_REAL:
    case NODE_IMAGINARY:
        if (!evaluate_address(p, node_left(node), address))
            return false;
        address->integer += node->kind == NODE_MEMBER      ? node_member(node)->offset
                            : node->kind == NODE_IMAGINARY ? node->type->size
                                                           : 0;
        return true;
    default:
        return false;
    }
}

// As in gcc, an initialiser may read a constant object, but an array bound may not.
const Global *constant_object(Parser *p, const Node *node, uint64_t *offset) {
    while (node->kind == NODE_COMMA
               ? node_left(node)->kind == NODE_INTEGER && !type_is_scalar(node->type)
               : node->kind == NODE_CONVERT && node->type->kind == TYPE_VECTOR &&
                     node_left(node)->type->kind == TYPE_VECTOR)
        node = node->kind == NODE_COMMA ? node_right(node) : node_left(node);
    if (node->kind == NODE_CONDITIONAL)
        return (node = chosen_arm(p, node)) ? constant_object(p, node, offset) : NULL;
    Constant address;
    if (!evaluate_address(p, node, &address) || address.kind != CONSTANT_ADDRESS ||
        node->type->qualifiers & QUALIFIER_VOLATILE)
        return NULL;
    const Global *global = address.target;
    bool is_fixed = !global->name || (type_deep_qualifiers(global->type) == QUALIFIER_CONST &&
                                      !(global->attributes.flags & ATTRIBUTE_WEAK));
    *offset = (uint64_t)address.integer;
    if (!global->data || !(global->is_constexpr || (is_fixed && p->static_initializers)))
        return NULL;
    return *offset <= global->data->size &&
                   (bit_field_of(node) || node->type->size <= global->data->size - *offset)
               ? global
               : NULL;
}

static bool read_object(Parser *p, const Node *node, Constant *constant) {
    uint64_t offset;
    const Global *global = constant_object(p, node, &offset);
    return global && data_read(global->data, offset, node->type, bit_field_of(node), constant);
}

// An operation on two values of a real type, of which neither is an address.
static bool operate(NodeKind kind, const Type *type, const Constant *left, const Constant *right,
                    Constant *result) {
    if (type_is_floating(type)) {
        FloatOperation operation = kind == NODE_ADD        ? FLOAT_ADD
                                   : kind == NODE_SUBTRACT ? FLOAT_SUBTRACT
                                   : kind == NODE_MULTIPLY ? FLOAT_MULTIPLY
                                                           : FLOAT_DIVIDE;
        if (kind < NODE_LESS)
            return set_float(result,
                             float_arithmetic(type->format, operation, left->bits, right->bits));
        *result = (Constant){.integer =
                                 holds(kind, float_compare(type->format, left->bits, right->bits))};
        return true;
    }
    Wide value;
    if (!integer_operation(kind, type, left->integer, right->integer, &value))
        return false;
    *result = (Constant){.integer = kind < NODE_LESS ? wrap_integer(type, value) : value};
    return true;
}

static bool subtract_addresses(Constant *left, const Constant *right) {
    if (left->kind != CONSTANT_ADDRESS || left->minus || right->minus)
        return false;
    left->integer -= right->integer;
    if (left->target == right->target)
        *left = (Constant){.integer = left->integer};
    else if (left->target->kind == GLOBAL_LABEL && right->target->kind == GLOBAL_LABEL)
        left->minus = right->target;
    else
        return false;
    return true;
}

// Whether no other name can be known to mean the same thing.
static bool is_own_object(const Global *global) {
    return global->name &&
           !(global->attributes.flags &
             (ATTRIBUTE_WEAK | ATTRIBUTE_WEAK_REFERENCE | ATTRIBUTE_ALIAS)) &&
           !attribute_details(global->attributes)->assembler_name;
}

static bool compare_addresses(NodeKind kind, const Type *type, Constant *left,
                              const Constant *right) {
    if (left->kind == right->kind && left->target == right->target && left->minus == right->minus)
        return operate(kind, type, left, right, left);
    const Constant *address = left->kind == CONSTANT_ADDRESS ? left : right;
    const Constant *other = address == left ? right : left;
    bool truth;
    bool are_distinct =
        other->kind == CONSTANT_INTEGER ||
        (address->integer == 0 && is_own_object(address->target) && is_own_object(other->target));
    if (kind < NODE_EQUAL || !are_distinct || other->integer != 0 ||
        !truth_of(address, type, &truth))
        return false;
    *left = (Constant){.integer = kind == NODE_NOT_EQUAL};
    return true;
}

// Arithmetic in which an operand is a pointer, or an address as an integer.
static bool operate_on_addresses(const Node *node, Constant *left, Constant right) {
    const Type *type = node_left(node)->type;
    NodeKind kind = node->kind;
    if (is_comparison(kind))
        return compare_addresses(kind, type, left, &right);
    if (kind >= NODE_POINTER_ADD && type_has_variable_size(type->base))
        return false;
    uint64_t scale = kind >= NODE_POINTER_ADD ? type->base->size : 1;
    bool adds = kind == NODE_ADD || kind == NODE_POINTER_ADD;
    if (!adds && kind != NODE_SUBTRACT && kind < NODE_POINTER_ADD)
        return false;
    if (right.kind != CONSTANT_ADDRESS) {
        Wide step = right.integer * (kind == NODE_POINTER_DIFFERENCE ? 1 : scale);
        left->integer += adds ? step : -step;
    } else if (adds && left->kind == CONSTANT_INTEGER && scale == 1) {
        right.integer += left->integer;
        *left = right;
    } else if (adds || !subtract_addresses(left, &right)) {
        return false;
    }
    if (kind == NODE_POINTER_DIFFERENCE && scale != 1)
        return left->kind == CONSTANT_INTEGER && scale != 0 &&
               set_integer(left, node->type, (Wide)((int64_t)left->integer / (int64_t)scale));
    left->integer = wrap_integer(node->type, left->integer);
    return true;
}

static bool compare_complex(Parser *p, const Node *node, Constant *constant) {
    Constant left[2];
    Constant right[2];
    const Type *part = node_left(node)->type->base;
    return evaluate_complex(p, node_left(node), left) &&
           evaluate_complex(p, node_right(node), right) &&
           operate(NODE_EQUAL, part, &left[0], &right[0], &left[0]) &&
           operate(NODE_EQUAL, part, &left[1], &right[1], &left[1]) &&
           set_integer(constant, node->type,
                       (left[0].integer && left[1].integer) == (node->kind == NODE_EQUAL));
}

static bool evaluate_binary(Parser *p, const Node *node, Constant *constant) {
    const Node *left = node_left(node);
    if (left->type->kind == TYPE_COMPLEX)
        return compare_complex(p, node, constant);
    Constant right;
    if (!evaluate(p, left, constant) || !evaluate(p, node_right(node), &right))
        return false;
    if (node->kind >= NODE_POINTER_ADD || constant->kind == CONSTANT_ADDRESS ||
        right.kind == CONSTANT_ADDRESS)
        return operate_on_addresses(node, constant, right);
    return operate(node->kind, left->type, constant, &right, constant);
}

static bool negate(const Type *type, Constant *constant) {
    if (constant->kind == CONSTANT_FLOAT)
        return set_float(constant, float_negate(type->format, constant->bits));
    return constant->kind == CONSTANT_INTEGER && set_integer(constant, type, -constant->integer);
}

// Converts an operand of any scalar type to the real or pointer type of `node`.
static bool evaluate_as(Parser *p, const Node *operand, const Type *type, Constant *constant) {
    bool truth;
    if (type->kind == TYPE_BOOL)
        return evaluate_truth(p, operand, &truth) && set_integer(constant, type, truth);
    if (operand->type->kind != TYPE_COMPLEX)
        return evaluate(p, operand, constant) && convert_constant(constant, operand->type, type);
    Constant parts[2];
    if (!evaluate_complex(p, operand, parts))
        return false;
    *constant = parts[0];
    return convert_constant(constant, operand->type->base, type);
}

static bool evaluate_part(Parser *p, const Node *node, Constant *constant) {
    Constant parts[2];
    if (!evaluate_complex(p, node_left(node), parts))
        return false;
    *constant = parts[node->kind == NODE_IMAGINARY];
    return true;
}

bool evaluate(Parser *p, const Node *node, Constant *constant) {
    const Type *type = node->type;
    bool truth;
    if (!type_is_scalar(type) || type->kind == TYPE_COMPLEX)
        return false;
    switch (node->kind) {
    case NODE_INTEGER:
        *constant = (Constant){.integer = node_wide_value(node)};
        return true;
    case NODE_FLOAT:
        return set_float(constant, *node->bits);
    case NODE_GLOBAL:
    case NODE_DEREFERENCE:
    case NODE_MEMBER:
        return read_object(p, node, constant);
    case NODE_REAL:
    case NODE_IMAGINARY:
        return evaluate_part(p, node, constant);
    case NODE_ADDRESS:
        return evaluate_address(p, node_left(node), constant);
    case NODE_LABEL_ADDRESS:
        *constant = (Constant){.kind = CONSTANT_ADDRESS, .target = node->label->address};
        return true;
    case NODE_CONVERT:
        return evaluate_as(p, node_left(node), type, constant);
    case NODE_NEGATE:
        return evaluate(p, node_left(node), constant) && negate(type, constant);
    case NODE_COMPLEMENT:
        return evaluate(p, node_left(node), constant) && constant->kind == CONSTANT_INTEGER &&
               set_integer(constant, type, ~constant->integer);
    case NODE_NOT:
        return evaluate_truth(p, node_left(node), &truth) && set_integer(constant, type, !truth);
    case NODE_LOGICAL_AND:
    case NODE_LOGICAL_OR:
        return evaluate_truth(p, node_left(node), &truth) &&
               (truth == (node->kind == NODE_LOGICAL_OR) ||
                evaluate_truth(p, node_right(node), &truth)) &&
               set_integer(constant, type, truth);
    case NODE_CONDITIONAL:
        return (node = chosen_arm(p, node)) && evaluate_as(p, node, type, constant);
    case NODE_STATEMENT_EXPRESSION:
        return !node->left && p->static_initializers && evaluate(p, node_right(node), constant);
    default:
        return node->kind >= NODE_MULTIPLY && node->kind <= NODE_POINTER_DIFFERENCE &&
               evaluate_binary(p, node, constant);
    }
}

// Sets `result` to a * b + c * d, or to a * b - c * d.
static bool combine_products(const Type *type, const Constant *a, const Constant *b, NodeKind kind,
                             const Constant *c, const Constant *d, Constant *result) {
    Constant first;
    Constant second;
    return operate(NODE_MULTIPLY, type, a, b, &first) &&
           operate(NODE_MULTIPLY, type, c, d, &second) &&
           operate(kind, type, &first, &second, result);
}

static bool multiply_or_divide_complex(NodeKind kind, const Type *part, const Constant a[2],
                                       const Constant b[2], Constant parts[2]) {
    if (kind == NODE_MULTIPLY)
        return combine_products(part, &a[0], &b[0], NODE_SUBTRACT, &a[1], &b[1], &parts[0]) &&
               combine_products(part, &a[0], &b[1], NODE_ADD, &a[1], &b[0], &parts[1]);
    Constant norm;
    return combine_products(part, &b[0], &b[0], NODE_ADD, &b[1], &b[1], &norm) &&
           combine_products(part, &a[0], &b[0], NODE_ADD, &a[1], &b[1], &parts[0]) &&
           combine_products(part, &a[1], &b[0], NODE_SUBTRACT, &a[0], &b[1], &parts[1]) &&
           operate(NODE_DIVIDE, part, &parts[0], &norm, &parts[0]) &&
           operate(NODE_DIVIDE, part, &parts[1], &norm, &parts[1]);
}

// Divides both terms of a quotient in binary128 by the power of 2 in the divisor, whose square may
// be out of range.
static void scale_quotient(const Type *part, Constant a[2], Constant b[2]) {
    uint64_t exponent = float_infinity(part->format).high;
    Constant power = {.kind = CONSTANT_FLOAT};
    power.bits.high = MAX(b[0].bits.high & exponent, b[1].bits.high & exponent);
    for (int i = 0; i < 2 && power.bits.high != 0 && power.bits.high != exponent; i++) {
        operate(NODE_DIVIDE, part, &a[i], &power, &a[i]);
        operate(NODE_DIVIDE, part, &b[i], &power, &b[i]);
    }
}

static bool has_class(FloatFormat format, const Constant parts[2], FloatClass class) {
    return float_classify(format, parts[0].bits) == class ||
           float_classify(format, parts[1].bits) == class;
}

static FloatBits with_sign_of(FloatFormat format, FloatBits size, FloatBits sign) {
    return float_is_negative(format, sign) ? float_negate(format, size) : size;
}

// Leaves of an infinite number only its direction, and of any other's parts no NaN.
static void tame(FloatFormat format, Constant parts[2]) {
    bool is_infinite = has_class(format, parts, FLOAT_INFINITE);
    for (Constant *part = parts; part < parts + 2; part++) {
        FloatClass class = float_classify(format, part->bits);
        if (is_infinite || class == FLOAT_NAN)
            part->bits = with_sign_of(
                format, float_from_integer(format, class == FLOAT_INFINITE, false), part->bits);
    }
}

// Finds the infinity or zero that a product or quotient of two NaNs stands for (C17 G.5.1).
static void recover_infinity(NodeKind kind, const Type *part, Constant a[2], Constant b[2],
                             Constant parts[2]) {
    FloatFormat format = part->format;
    if (!type_is_floating(part) || float_classify(format, parts[0].bits) != FLOAT_NAN ||
        float_classify(format, parts[1].bits) != FLOAT_NAN)
        return;
    bool a_is_infinite = has_class(format, a, FLOAT_INFINITE);
    bool b_is_infinite = has_class(format, b, FLOAT_INFINITE);
    Constant scale = {.kind = CONSTANT_FLOAT, .bits = float_infinity(format)};
    if (kind == NODE_DIVIDE && float_classify(format, b[0].bits) == FLOAT_ZERO &&
        float_classify(format, b[1].bits) == FLOAT_ZERO) {
        scale.bits = with_sign_of(format, scale.bits, b[0].bits);
        memcpy(parts, a, 2 * sizeof *parts);
    } else if (kind == NODE_MULTIPLY ? a_is_infinite || b_is_infinite
                                     : a_is_infinite != b_is_infinite &&
                                           !has_class(format, a_is_infinite ? b : a, FLOAT_NAN)) {
        tame(format, a);
        tame(format, b);
        multiply_or_divide_complex(kind, part, a, b, parts);
        scale.bits = kind == NODE_DIVIDE && b_is_infinite ? (FloatBits){0} : scale.bits;
    }
    for (int i = 0; i < 2; i++)
        operate(NODE_MULTIPLY, part, &scale, &parts[i], &parts[i]);
}

static bool convert_parts(Constant parts[2], const Type *from, const Type *to) {
    return convert_constant(&parts[0], from, to) && convert_constant(&parts[1], from, to);
}

// Converts an operand of any arithmetic type to a complex number with parts of type `part`.
static bool evaluate_as_complex(Parser *p, const Node *node, const Type *part, Constant parts[2]) {
    if (node->type->kind == TYPE_COMPLEX)
        return evaluate_complex(p, node, parts) && convert_parts(parts, node->type->base, part);
    parts[1] = (Constant){.kind = type_is_floating(part) ? CONSTANT_FLOAT : CONSTANT_INTEGER};
    return evaluate_as(p, node, part, &parts[0]) && parts[0].kind != CONSTANT_ADDRESS;
}

static bool evaluate_complex_binary(Parser *p, const Node *node, Constant parts[2]) {
    const Type *part = node->type->base;
    NodeKind kind = node->kind;
    bool left_is_real = node_left(node)->type->kind != TYPE_COMPLEX;
    bool right_is_real = node_right(node)->type->kind != TYPE_COMPLEX;
    // Products are formed in the widest format, where they neither overflow nor lose many bits.
    const Type *wide = type_is_floating(part) && kind <= NODE_DIVIDE && !right_is_real
                           ? basic_type(p, TYPE_FLOAT128)
                           : part;
    Constant a[2];
    Constant b[2];
    if (!evaluate_as_complex(p, node_left(node), wide, a) ||
        !evaluate_as_complex(p, node_right(node), wide, b))
        return false;
    if (kind <= NODE_DIVIDE && !right_is_real && !(left_is_real && kind == NODE_MULTIPLY)) {
        if (kind == NODE_DIVIDE && type_is_floating(part))
            scale_quotient(wide, a, b);
        if (!multiply_or_divide_complex(kind, wide, a, b, parts))
            return false;
        recover_infinity(kind, wide, a, b, parts);
        return convert_parts(parts, wide, part);
    }
    if (!operate(kind, wide, &a[0], &b[0], &parts[0]))
        return false;
    if (kind <= NODE_DIVIDE || (!left_is_real && !right_is_real))
        return operate(kind, wide, &a[!left_is_real], &b[!right_is_real], &parts[1]) &&
               convert_parts(parts, wide, part);
    parts[1] = left_is_real ? b[1] : a[1];
    return !(left_is_real && kind == NODE_SUBTRACT) || negate(part, &parts[1]);
}

bool evaluate_complex(Parser *p, const Node *node, Constant parts[2]) {
    const Type *part = node->type->base;
    uint64_t offset;
    const Global *global;
    switch (node->kind) {
    case NODE_COMPLEX:
        return evaluate(p, node_left(node), &parts[0]) && evaluate(p, node_right(node), &parts[1]);
    case NODE_CONVERT:
        return evaluate_as_complex(p, node_left(node), part, parts);
    case NODE_NEGATE:
    case NODE_COMPLEMENT:
        return evaluate_complex(p, node_left(node), parts) &&
               (node->kind == NODE_COMPLEMENT || negate(part, &parts[0])) &&
               negate(part, &parts[1]);
    case NODE_CONDITIONAL:
        return (node = chosen_arm(p, node)) && evaluate_as_complex(p, node, part, parts);
    case NODE_MULTIPLY:
    case NODE_DIVIDE:
    case NODE_ADD:
    case NODE_SUBTRACT:
        return evaluate_complex_binary(p, node, parts);
    default:
        global = constant_object(p, node, &offset);
        return global && data_read(global->data, offset, part, NULL, &parts[0]) &&
               data_read(global->data, offset + part->size, part, NULL, &parts[1]);
    }
}

Node *fold(Parser *p, Node *node) {
    Constant constant;
    if (node->kind == NODE_INTEGER || node->kind == NODE_FLOAT || !evaluate(p, node, &constant) ||
        constant.kind == CONSTANT_ADDRESS)
        return node;
    Type *type = node->type->unqualified;
    if (constant.kind == CONSTANT_INTEGER && type->size > sizeof node->value)
        return node;
    Node *result = constant.kind == CONSTANT_FLOAT
                       ? new_float(p, node->position, type, constant.bits)
                       : new_integer(p, node->position, type, (uint64_t)constant.integer);
    result->flags = NODE_FOLDED | NODE_NOT_STRICT;
    return result;
}

bool has_constant_operands(const Node *node) {
    if (!node || !type_is_integer(node->type))
        return !node;
    if (node->kind == NODE_INTEGER)
        return !(node->flags & NODE_NOT_STRICT);
    bool is_operator = (node->kind >= NODE_CONVERT && node->kind <= NODE_LOGICAL_OR) ||
                       node->kind == NODE_CONDITIONAL || node->kind == NODE_COMMA;
    return is_operator && has_constant_operands(node_left(node)) &&
           has_constant_operands(node_right(node)) &&
           (node->kind != NODE_CONDITIONAL || has_constant_operands(node_third(node)));
}
