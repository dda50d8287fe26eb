// The __atomic_ and __sync_ built-in functions. Their several forms all come to the few operations
// of c/builtin.h, on values of the object's own type.
#include "c/builtin/call.h"

enum { LARGEST_LOCK_FREE = 8 };

// Argument `index` as a pointer to `type`, or an error.
static Node *pointer_argument(BuiltinCall *call, uint32_t index, Type *type) {
    Node *node = call->arguments[index];
    if (node->type->kind != TYPE_POINTER ||
        (node->type->base->kind != TYPE_VOID && node->type->base->size != type->size))
        return builtin_bad_argument(call, index, "a pointer to an object of the atomic one's size");
    return convert(call->p, node, type_pointer_to(&call->p->types, type));
}

static Node *value_argument(BuiltinCall *call, uint32_t index, Type *type) {
    if (call->builtin->variant & BY_POINTER)
        return build_dereference(call->p, call->at, pointer_argument(call, index, type));
    return build_cast(call->p, call->at, type, call->arguments[index]);
}

// The type of the object that the first argument points to. NULL, once reported, if it will not do.
static Type *object_type(BuiltinCall *call) {
    const Builtin *builtin = call->builtin;
    const Type *pointer = call->arguments[0]->type;
    Type *type = pointer->kind == TYPE_POINTER ? pointer->base : NULL;
    const char *wanted = NULL;
    if (!type || !type->is_complete || type->size == 0 || type->kind == TYPE_VOID ||
        type->kind == TYPE_FUNCTION || type_has_variable_size(type))
        wanted = "a pointer to a complete object";
    else if (!(builtin->variant & BY_POINTER) && !type_is_integer(type) &&
             type->kind != TYPE_POINTER)
        wanted = "a pointer to an integer or a pointer";
    else if (builtin->operation >= BUILTIN_ATOMIC_ADD && type->kind == TYPE_BOOL)
        wanted = "a pointer to something other than a bool";
    if (!wanted)
        return type->unqualified;
    builtin_bad_argument(call, 0, wanted);
    return NULL;
}

Node *build_atomic(BuiltinCall *call) {
    Parser *p = call->p;
    BuiltinOperation operation = call->builtin->operation;
    unsigned variant = call->builtin->variant;
    Type *type = object_type(call);
    if (!type)
        return new_error(p, call->at);
    Node *arguments[BUILTIN_MOST_ARGUMENTS] = {call->arguments[0]};
    uint32_t count = 1;
    bool is_release = operation == BUILTIN_ATOMIC_STORE && variant & IS_SYNC;
    if (operation == BUILTIN_ATOMIC_COMPARE_EXCHANGE)
        arguments[count++] = pointer_argument(call, 1, type);
    if (operation == BUILTIN_ATOMIC_COMPARE_AND_SWAP)
        arguments[count++] = value_argument(call, 1, type);
    if (operation != BUILTIN_ATOMIC_LOAD) {
        arguments[count] = is_release ? build_cast(p, call->at, type, builtin_int(call, 0))
                                      : value_argument(call, count, type);
        count++;
    }
    uint32_t next = count;
    Node *destination = NULL;
    if (variant & BY_POINTER &&
        (operation == BUILTIN_ATOMIC_LOAD || operation == BUILTIN_ATOMIC_EXCHANGE))
        destination = value_argument(call, next++, type);
    if (variant & IS_SYNC)
        arguments[count++] = builtin_int(call, is_release ? __ATOMIC_RELEASE : __ATOMIC_SEQ_CST);
    else
        while (next < call->count)
            arguments[count++] = call->arguments[next++];
    for (uint32_t i = 0; i < count; i++)
        if (is_error(arguments[i]))
            return arguments[i];

    Node *node = builtin_node_of(
        call, operation, call->result && !destination ? call->result : type, arguments, count);
    node->flags = (variant & GIVES_OLD ? NODE_POSTFIX : 0) | (variant & IS_SYNC ? NODE_IS_SYNC : 0);
    if (!destination || is_error(destination))
        return destination ? destination : node;
    return build_cast(p, call->at, call->result,
                      new_linked(p, NODE_ASSIGN, call->at, type, destination, node));
}

Node *build_atomic_flag(BuiltinCall *call) {
    Parser *p = call->p;
    if (call->arguments[0]->type->kind != TYPE_POINTER)
        return builtin_bad_argument(call, 0, "a pointer");
    Type *byte = basic_type(p, TYPE_UNSIGNED_CHAR);
    bool sets = call->builtin->operation == BUILTIN_ATOMIC_EXCHANGE;
    Node *arguments[] = {convert(p, call->arguments[0], type_pointer_to(&p->types, byte)),
                         new_integer(p, call->at, byte, sets), call->arguments[1]};
    Node *node = builtin_node_of(call, call->builtin->operation, sets ? byte : call->result,
                                 arguments, COUNT_OF(arguments));
    node->flags = NODE_POSTFIX;
    return build_cast(p, call->at, call->result, node);
}

Node *build_fence(BuiltinCall *call) {
    Node *order = builtin_int(call, call->builtin->operation);
    return builtin_after_effects(call, 0,
                                 builtin_node_of(call, BUILTIN_FENCE, call->result, &order, 1));
}

Node *build_lock_free(BuiltinCall *call) {
    Parser *p = call->p;
    const Node *size = call->arguments[0];
    bool is_always = size->kind == NODE_INTEGER && size->value <= LARGEST_LOCK_FREE &&
                     is_power_of_two(size->value);
    if (is_always || call->builtin->variant != MAY_ASK_LIBRARY)
        return size->kind == NODE_INTEGER ? new_integer(p, call->at, call->result, is_always)
                                          : builtin_bad_argument(call, 0, "a constant");
    call->arguments[1] = build_cast(p, call->at, p->types.void_pointer, call->arguments[1]);
    Node *function = builtin_library_function(p, str_from(call->name),
                                              builtin_function_type(p, "bzP", TYPE_VOID), call->at);
    return build_call(p, call->at, function,
                      (Arguments){call->arguments, call->count, call->count});
}
