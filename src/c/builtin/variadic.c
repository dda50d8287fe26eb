// The built-in functions of <stdarg.h>, and their twins for Windows' calling convention.
#include "c/builtin/call.h"

// A __builtin_ms_va_list points at the next argument.
static Type *windows_list(Parser *p) {
    return type_pointer_to(&p->types, basic_type(p, TYPE_CHAR));
}

// Replaces argument `index`, a va_list, with the address of its structure. Reports if it is none.
static bool take_list(BuiltinCall *call, uint32_t index) {
    Parser *p = call->p;
    Type *list = call->builtin->variant == FOR_WINDOWS ? windows_list(p) : p->types.va_list;
    Node *node = call->arguments[index];
    if (list->kind == TYPE_ARRAY)
        list = list->base;
    else
        node = build_address(p, call->at, node);
    call->arguments[index] = node;
    if (node->type->kind == TYPE_POINTER && node->type->base->canonical == list->canonical)
        return true;
    if (!is_error(node))
        builtin_bad_argument(call, index, "of type 'va_list'");
    return false;
}

Node *build_va_start(BuiltinCall *call) {
    Parser *p = call->p;
    if (!p->body || !p->body->function->type->is_variadic)
        return error_node(p, call->at, "'va_start' used in function with fixed arguments");
    if (p->body->function->type->is_windows != (call->builtin->variant == FOR_WINDOWS))
        return error_node(p, call->at, "'%s' used in a function of the other calling convention",
                          call->name);
    if (call->count != 2 && p->dialect->standard < STANDARD_C23)
        return error_node(p, call->at, "wrong number of arguments to function 'va_start'");
    p->body->function->reads_extra_arguments = true;
    call->count = 1;
    return take_list(call, 0) ? builtin_node(call, BUILTIN_VA_START, call->result)
                              : new_error(p, call->at);
}

Node *build_va_copy(BuiltinCall *call) {
    Parser *p = call->p;
    if (!take_list(call, 0) || !take_list(call, 1))
        return new_error(p, call->at);
    Node *arguments[] = {
        call->arguments[0], call->arguments[1],
        new_integer(p, call->at, p->types.size, call->arguments[0]->type->base->size)};
    return builtin_node_of(call, BUILTIN_COPY, call->result, arguments, COUNT_OF(arguments));
}

Node *parse_va_arg(BuiltinCall *call) {
    Parser *p = call->p;
    Node **list = NEW(&p->scratch, Node *);
    *list = value_of(p, parse_assignment(p));
    call->arguments = list;
    call->count = 1;
    Builtin row = *call->builtin;
    bool is_windows = (*list)->type->canonical == windows_list(p) &&
                      machine_has_extension(p->dialect->machine, STR("__builtin_ms_va_list"));
    row.variant = is_windows ? FOR_WINDOWS : 0;
    call = &(BuiltinCall){p, &row, call->name, call->at, call->result, list, 1};
    BuiltinOperation operation = row.variant ? BUILTIN_WINDOWS_VA_ARG : BUILTIN_VA_ARG;
    expect(p, TOKEN_COMMA);
    Node *outer = hold_array_sizes(p);
    Type *type = parse_type_name(p)->unqualified;
    Node *node;
    if (type->kind == TYPE_ERROR || is_error(*list) || !take_list(call, 0)) {
        node = new_error(p, call->at);
    } else if (type_is_record(type) && type_has_variable_size(type)) {
        Node *address = builtin_node(call, operation, type_pointer_to(&p->types, type));
        node = build_dereference(p, call->at, address);
    } else if (!type->is_complete || type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION ||
               type_has_variable_size(type)) {
        node = error_node(p, call->at,
                          "second argument to 'va_arg' is of incomplete or function type %s",
                          quoted(p, type));
    } else {
        Type *passed = type_as_argument(&p->types, type);
        if (passed->size != type->size)
            warn_at(p, WARNING_ALWAYS, call->at, "%s is promoted to %s when passed through '...'",
                    quoted(p, type), quoted(p, passed));
        node = builtin_node(call, operation, passed->size != type->size ? passed : type);
        if (node->type != type)
            node = build_cast(p, call->at, type, node);
    }
    return with_array_sizes(p, outer, node);
}
