// The built-in functions that convert and rearrange the elements of vectors, and the one that the
// intrinsics are made of.
#include "c/builtin/call.h"

static bool is_vector(const Node *node) {
    return node->type->kind == TYPE_VECTOR;
}

Node *parse_convert_vector(BuiltinCall *call) {
    Parser *p = call->p;
    Node *vector = value_of(p, parse_assignment(p));
    expect(p, TOKEN_COMMA);
    Type *type = builtin_parse_bare_type(p)->unqualified;
    if (is_error(vector) || type->kind == TYPE_ERROR)
        return new_error(p, call->at);
    if (!is_vector(vector))
        return builtin_bad_argument(call, 0, "a vector");
    if (type->kind != TYPE_VECTOR || type->length != vector->type->length)
        return builtin_bad_argument(call, 1, "a vector type with as many elements as the first");
    return builtin_node_of(call, BUILTIN_CONVERT_VECTOR, type, &vector, 1);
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

static bool suits_instruction(const Type *type, bool is_move) {
    type = instruction_part(type);
    if (type->kind == TYPE_VECTOR)
        return type->size == 8 || type->size == 16 || type->size == 32;
    return (type_is_integer(type) || type_is_floating(type) || type->kind == TYPE_POINTER) &&
           is_power_of_two(type->size) && (type->size <= 8 || is_move);
}

static bool is_move_type(const Type *type, InstructionKind kind) {
    bool is_store = kind == INSTRUCTION_STORE;
    if (type->parameter_count != 1U + is_store || (type->base->kind == TYPE_VOID) != is_store)
        return false;
    const Type *first = type->parameters[0]->type;
    if (kind != INSTRUCTION_SAME)
        return first->kind == TYPE_POINTER;
    return first->size == type->base->size &&
           (first->kind == TYPE_VECTOR || type->base->kind == TYPE_VECTOR);
}

static bool is_instruction_type(const Type *type, InstructionKind kind, bool has_immediate) {
    if (type->kind != TYPE_FUNCTION || !type->is_prototyped || type->is_variadic ||
        type->parameter_count - has_immediate > 4)
        return false;
    bool is_move = kind != INSTRUCTION_OF_MACHINE;
    if (is_move && (has_immediate || !is_move_type(type, kind)))
        return false;
    if (has_immediate && !type_is_integer(type->parameters[type->parameter_count - 1]->type))
        return false;
    uint64_t value_count = 0;
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        const Type *parameter = type->parameters[i]->type;
        if (!suits_instruction(parameter, is_move))
            return false;
        value_count += parameter->size / instruction_part(parameter)->size;
    }
    return value_count - has_immediate <= INSTRUCTION_MOST_VALUES &&
           (type->base->kind == TYPE_VOID || suits_instruction(type->base, is_move));
}

static bool is_byte_constant(const Node *node) {
    return node->kind == NODE_INTEGER && node->value <= UINT8_MAX;
}

// __builtin_instruction(function type, "mnemonic" [, [least ...] largest] [, "feature"])(arguments)
Node *parse_instruction(BuiltinCall *call) {
    Parser *p = call->p;
    Type *type = parse_type_name(p);
    expect(p, TOKEN_COMMA);
    Name *name = pp_intern(p->pp, parse_plain_string(p));
    bool has_more = accept(p, TOKEN_COMMA);
    bool has_largest = has_more && p->kind != TOKEN_STRING;
    Node *largest = has_largest ? parse_assignment(p) : builtin_int(call, 0);
    bool has_least = has_largest && accept(p, TOKEN_ELLIPSIS);
    Node *least = has_least ? largest : builtin_int(call, -1);
    if (has_least)
        largest = parse_assignment(p);
    const FeatureTable *table = p->dialect->machine->features;
    FeatureSet needs = table->baseline;
    if (has_largest ? accept(p, TOKEN_COMMA) : has_more)
        needs = feature_named(table, parse_plain_string(p));
    expect(p, TOKEN_CLOSE_PAREN);
    if (p->is_panicking)
        return new_error(p, call->at);
    if (needs == 0)
        return builtin_bad_argument(call, 2 + has_largest, "the name of a feature");
    if (!is_byte_constant(largest) || (has_least && !is_byte_constant(least)))
        return builtin_bad_argument(call, 2, "a constant up to 255");
    if (!is_instruction_type(type, instruction_kind(name), has_least || largest->value != 0))
        return builtin_bad_argument(call, 0, "the type of a function that one instruction can be");
    if (p->kind != TOKEN_OPEN_PAREN)
        return error_node(p, call->at, "an intrinsic must be directly called");
    call->at = p->position;
    Arguments given = parse_arguments(p);
    if (given.count != type->parameter_count)
        return error_node(p, call->at, "too %s arguments to the intrinsic for '%s'",
                          given.count < type->parameter_count ? "few" : "many", name->text);
    Node *arguments[BUILTIN_MOST_ARGUMENTS] = {
        least, largest, new_integer(p, call->at, basic_type(p, TYPE_UNSIGNED_LONG), needs)};
    Node **values = arguments + INSTRUCTION_FIRST_ARGUMENT;
    for (uint32_t i = 0; i < given.count; i++) {
        Purpose purpose = {FOR_ARGUMENT, node_range(given.items[i]).first, i + 1, name};
        values[i] =
            convert_for(p, value_of(p, given.items[i]), type->parameters[i]->type, &purpose);
        if (is_error(values[i]))
            return values[i];
    }
    Node *node = builtin_node_of(call, BUILTIN_INSTRUCTION, type->base, arguments,
                                 given.count + INSTRUCTION_FIRST_ARGUMENT);
    node->right = link_to(node, name);
    return node;
}
