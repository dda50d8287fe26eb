// The built-in functions that convert and rearrange the elements of vectors.
#include "c/builtin_call.h"

static bool is_vector(const Node *node) {
    return node->type->kind == TYPE_VECTOR;
}

Node *parse_convert_vector(BuiltinCall *call) {
    Parser *p = call->p;
    Node *vector = value_of(p, parse_assignment(p));
    expect(p, TOKEN_COMMA);
    Node *outer = hold_array_sizes(p);
    Type *type = parse_type_name(p)->unqualified;
    p->array_sizes = outer;
    if (is_error(vector) || type->kind == TYPE_ERROR)
        return new_error(p, call->at);
    if (!is_vector(vector))
        return builtin_bad_argument(call, 0, "a vector");
    if (type->kind != TYPE_VECTOR || type->length != vector->type->length)
        return builtin_bad_argument(call, 1, "a vector type with as many elements as the first");
    BuiltinCall conversion = {.p = p, .at = call->at, .arguments = &vector, .count = 1};
    return builtin_node(&conversion, BUILTIN_CONVERT_VECTOR, type);
}

Node *build_shuffle(BuiltinCall *call) {
    Type *type = call->arguments[0]->type;
    const Type *mask = call->arguments[call->count - 1]->type;
    if (type->kind != TYPE_VECTOR)
        return builtin_bad_argument(call, 0, "a vector");
    if (call->count == 3 && !types_compatible(type, call->arguments[1]->type))
        return builtin_bad_argument(call, 1, "of the same type as the first");
    if (mask->kind != TYPE_VECTOR || !type_is_integer(mask->base) || mask->length != type->length ||
        mask->size != type->size)
        return builtin_bad_argument(call, call->count - 1,
                                    "a vector of integers laid out like the first");
    return builtin_node(call, BUILTIN_SHUFFLE, type->unqualified);
}

// The indices become a mask, in a static object.
Node *build_shuffle_vector(BuiltinCall *call) {
    Parser *p = call->p;
    const Node *first = call->arguments[0];
    const Node *second = call->arguments[1];
    if (!is_vector(first))
        return builtin_bad_argument(call, 0, "a vector");
    if (!is_vector(second) || !types_compatible(first->type->base, second->type->base))
        return builtin_bad_argument(call, 1, "a vector of the same elements as the first");
    uint32_t length = call->count - 2;
    if (!is_power_of_two(length))
        return error_node(p, call->at, "the number of indices given to '%s' must be a power of 2",
                          call->name);
    Buffer indices = {.arena = p->arena};
    for (uint32_t i = 2; i < call->count; i++) {
        const Node *index = call->arguments[i];
        if (index->kind != NODE_INTEGER ||
            index->value + 1 > first->type->length + second->type->length)
            return builtin_bad_argument(call, i, "-1 or the constant index of an element");
        buffer_append(&indices, &(uint32_t){(uint32_t)index->value}, sizeof(uint32_t));
    }
    Type *index_type = basic_type(p, TYPE_UNSIGNED_INT);
    Global *mask = new_string(p, index_type, indices, call->at);
    call->arguments[2] =
        global_node(p, mask, type_array_of(&p->types, index_type, length), call->at);
    call->count = 3;
    return builtin_node(call, BUILTIN_SHUFFLE,
                        type_vector_of(&p->types, first->type->base, length));
}
