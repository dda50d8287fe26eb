// The built-in functions that count bits, swap bytes and check for overflow. With constant
// arguments they give constants.
#include "c/builtin/call.h"

static unsigned bit_length(Wide value) {
    unsigned length = 0;
    for (; value != 0; value >>= 1)
        length++;
    return length;
}

static Wide bit_operation(BuiltinOperation operation, const Type *type, Wide value) {
    bool is_negative = type->is_signed && (__int128)value < 0;
    switch (operation) {
    case BUILTIN_CLZ:
        return type->width - bit_length(value);
    case BUILTIN_CTZ:
        return value == 0 ? type->width : bit_length(value & -value) - 1;
    case BUILTIN_CLRSB:
        return type->width - 1 - bit_length(is_negative ? ~value : value);
    case BUILTIN_FFS:
        return bit_length(value & -value);
    case BUILTIN_POPCOUNT:
        return __builtin_popcountll((uint64_t)value);
    case BUILTIN_PARITY:
        return __builtin_parityll((uint64_t)value);
    case BUILTIN_ABS:
        return is_negative ? -value : value;
    default:
        return __builtin_bswap64((uint64_t)value) >> (64 - type->width);
    }
}

Node *build_bit_operation(BuiltinCall *call) {
    const Node *operand = call->arguments[0];
    BuiltinOperation operation = call->builtin->operation;
    Wide value;
    if (operand->type->width > 64 || !builtin_known_integer(call->p, operand, &value))
        return builtin_node(call, operation, call->result);
    value = wrap_integer(call->result, bit_operation(operation, operand->type, value));
    Node *node = new_integer(call->p, call->at, call->result, (uint64_t)value);
    node->flags = NODE_FOLDED;
    return node;
}

// Operands of up to 64 bits have an exact result in 128, or a product too large for any of them.
static bool overflows(BuiltinOperation operation, const Type *type, Wide a, Wide b) {
    Wide exact = operation == BUILTIN_ADD_OVERFLOW        ? a + b
                 : operation == BUILTIN_SUBTRACT_OVERFLOW ? a - b
                                                          : a * b;
    return wrap_integer(type, exact) != exact;
}

static Node *fold_overflow(BuiltinCall *call) {
    Wide values[3];
    for (uint32_t i = 0; i < 3; i++)
        if (call->arguments[i]->type->width > 64 ||
            !builtin_known_integer(call->p, call->arguments[i], &values[i]))
            return NULL;
    return new_integer(
        call->p, call->at, call->result,
        overflows(call->builtin->operation, call->arguments[2]->type, values[0], values[1]));
}

Node *build_overflow(BuiltinCall *call) {
    Parser *p = call->p;
    for (uint32_t i = 0; i < 2; i++)
        if (!type_is_integer(call->arguments[i]->type))
            return builtin_bad_argument(call, i, "an integer");
    Node **last = &call->arguments[2];
    const Type *type = (*last)->type;
    bool stores = call->builtin->variant == BY_POINTER;
    if (stores && (type->kind != TYPE_POINTER || type->base->qualifiers & QUALIFIER_CONST))
        return builtin_bad_argument(call, 2, "a pointer to a modifiable integer");
    if (stores)
        type = type->base;
    if (!type_is_integer(type) || type->kind == TYPE_BOOL || type->kind == TYPE_ENUM)
        return builtin_bad_argument(call, 2,
                                    stores ? "a pointer to a plain integer" : "a plain integer");
    const Member *field = stores ? NULL : bit_field_of(*last);
    if (field)
        *last = convert(p, *last, type_bit_int(&p->types, field->bit_width, type->is_signed));
    Node *folded = stores ? NULL : fold_overflow(call);
    return folded ? folded : builtin_node(call, call->builtin->operation, call->result);
}
