// Calls. Arguments are evaluated from left to right, and a pointer to the function after them.
#include "c/builtin.h"
#include "lower/sanitize/hooks.h"

static void push_extra_arguments(Lowering *l, const Node *pack) {
    const Activation *activation = l->activation;
    if (!activation->caller)
        lower_builtin(l, pack);
    for (uint32_t i = 0; i < activation->extra_count; i++)
        PUSH(l->arena, &l->arguments, activation->extra_arguments[i]);
}

// What has variable size is passed as the address of a copy, which lasts until the call returns.
// `*stack` is set to what the stack pointer was before the first.
static COLD IrPassed copy_on_stack(Lowering *l, const Type *type, IrValue value, IrValue *stack) {
    if (*stack == IR_NO_VALUE)
        *stack = ir_stack_save(&l->ir);
    IrValue copy = ir_alloca(&l->ir, lower_size(l, type), type->alignment);
    lower_write(l, copy, type, value);
    return (IrPassed){.value = copy, .type = IR_POINTER};
}

// Whether a record's value may be that of an assignment, and so lie in the object assigned.
static bool is_assigned(const Node *node) {
    while (node->kind == NODE_COMMA || node->kind == NODE_MEMBER)
        node = node->kind == NODE_COMMA ? node_right(node) : node_left(node);
    return node->kind == NODE_ASSIGN ||
           (node->kind == NODE_CONDITIONAL &&
            (is_assigned(node_right(node)) || is_assigned(node_third(node))));
}

// A later argument must not change what an assignment has given.
static NO_INLINE IrPassed passed_record(Lowering *l, const Node *argument, IrValue value,
                                        IrValue *stack) {
    const Type *type = argument->type;
    if (type_has_variable_size(type))
        return copy_on_stack(l, type, value, stack);
    return lower_passed(l, type, is_assigned(argument) ? lower_copy(l, type, value) : value);
}

// Returns the stack pointer to go back to after the call, if it has moved.
static IrValue push_arguments(Lowering *l, const Node *argument) {
    IrValue stack = IR_NO_VALUE;
    for (; argument; argument = node_next(argument)) {
        if (UNLIKELY(argument->kind == NODE_BUILTIN) &&
            argument->operation == BUILTIN_VA_ARG_PACK) {
            push_extra_arguments(l, argument);
            continue;
        }
        IrValue value = lower_value(l, argument);
        IrPassed passed = UNLIKELY(type_is_record(argument->type))
                              ? passed_record(l, argument, value, &stack)
                              : lower_passed(l, argument->type, value);
        PUSH(l->arena, &l->arguments, passed);
    }
    return stack;
}

static NO_INLINE IrValue make_call(Lowering *l, const Node *node, uint32_t first,
                                   IrValue destination) {
    const Node *callee = node_left(node);
    const Type *type = callee->type->kind == TYPE_FUNCTION ? callee->type : callee->type->base;
    bool is_named = callee->kind == NODE_GLOBAL && type == callee->type;
    unsigned flags = type->is_variadic || !type->is_prototyped ? IR_CALL_VARIADIC : 0;
    if (is_named && callee->flags & NODE_RETURNS_TWICE)
        flags |= IR_CALL_RETURNS_TWICE;
    if (is_named && callee->flags & NODE_IS_BUILTIN)
        flags |= IR_CALL_BUILTIN;
    IrValue address = is_named ? lower_global(l, callee, callee->position) : lower_value(l, callee);
    IrPassed result = lower_passed(l, node->type, destination);
    if (result.shape && destination == IR_NO_VALUE)
        result.value = lower_temporary(l, node->type);
    if (UNLIKELY(l->has_wide_vectors) && type->is_variadic)
        for (uint32_t i = first + type->parameter_count; i < l->arguments.count; i++)
            l->arguments.items[i].may_be_wide = false;
    l->ir.position = UNLIKELY(l->activation->caller) ? lower_position_for_user(l, node->position)
                                                     : node->position;
    IrValue call, value;
    if (UNLIKELY(type->is_windows))
        value = lower_windows_call(l, address, node->type, result.value, first, flags, &call);
    else
        value = call = ir_call(&l->ir, address, result, l->arguments.items + first,
                               l->arguments.count - first, flags);
    if (UNLIKELY(l->landing))
        lower_land_call(l, call);
    if (is_named && callee->flags & NODE_NO_RETURN)
        ir_unreachable(&l->ir);
    return result.type == IR_VOID ? result.value : lower_wrap(l, value, node->type);
}

NO_INLINE IrValue lower_call(Lowering *l, const Node *node, IrValue destination) {
    uint32_t first = l->arguments.count;
    IrValue stack = push_arguments(l, node_right(node));
    const Node *callee = node_left(node);
    const Function *body = callee->kind == NODE_GLOBAL ? link_target(callee, callee->third) : NULL;
    if (UNLIKELY(l->checks))
        sanitize_call(l, node, l->arguments.items + first);
    IrValue value;
    if (UNLIKELY(body) && lower_can_inline(l, body, node)) {
        l->ir.position = node->position;
        value = lower_inline(l, body, l->arguments.items + first, l->arguments.count - first);
        if (destination != IR_NO_VALUE)
            lower_write(l, destination, node->type, value);
    } else {
        value = make_call(l, node, first, destination);
    }
    l->arguments.count = first;
    if (UNLIKELY(stack != IR_NO_VALUE))
        ir_stack_restore(&l->ir, stack);
    return value;
}

IrValue lower_runtime_call(Lowering *l, const char *name, IrPassed result,
                           const IrPassed *arguments, uint32_t count) {
    ObjSymbol symbol = object_symbol(l->stream->object, str_from(name));
    return ir_call(&l->ir, ir_symbol_address(&l->ir, symbol, false), result, arguments, count, 0);
}
