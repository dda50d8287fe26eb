// Calls to always_inline functions: the callee's tree is lowered again, in place, with locals and
// labels of its own. A call that cannot be inlined stays a call.
#include "lower/lowering.h"

// Past these, calls stay calls, which bounds the stack and the function.
enum { DEEPEST_INLINING = 200, LARGEST_INLINING_FUNCTION = 1 << 22 };

// A tower of functions that each call the next twice is refused.
enum { MOST_INLINED_IN_CALL = 100000 };

void lower_activate(Lowering *l, Activation *activation, const Function *function) {
    *activation = (Activation){
        .caller = l->activation,
        .function = function,
        .call = l->ir.position,
        .locals = NEW_ARRAY(&l->scratch, Local, function->local_count),
        .labels = NEW_ARRAY(&l->scratch, IrLabel, function->label_count),
        .scope = l->ir.scope,
        .first_guard = l->guards.count,
        .depth = l->activation ? l->activation->depth + 1 : 0,
    };
    l->activation = activation;
    l->locals = activation->locals;
    l->block_scope = l->ir.scope;
}

Position lower_position_for_user(const Lowering *l, Position position) {
    for (const Activation *open = l->activation;
         open->caller && open->function->attributes.flags & ATTRIBUTE_ARTIFICIAL;
         open = open->caller)
        position = open->call;
    return position;
}

void lower_prepare_exit(Lowering *l, uint32_t scope) {
    const Type *type = l->activation->function->type->base;
    l->activation->exit = ir_new_label(&l->ir);
    if (type->kind != TYPE_VOID)
        l->activation->result = lower_slot(l, type, scope);
}

IrValue lower_exit(Lowering *l) {
    const Type *type = l->activation->function->type->base->unqualified;
    ir_place_label(&l->ir, l->activation->exit);
    if (type->kind == TYPE_VOID)
        return IR_NO_VALUE;
    return lower_load(l, lower_slot_object(l, type, l->activation->result), type);
}

static bool is_passed_alike(const Lowering *l, const Type *a, const Type *b) {
    return lower_type(l, a) == lower_type(l, b) && a->size == b->size;
}

bool lower_can_inline(Lowering *l, const Function *callee, const Node *call) {
    if (callee->takes_label_address || callee->calls_returns_twice ||
        callee->reads_extra_arguments || l->activation->depth >= DEEPEST_INLINING ||
        l->ir.instructions.count > LARGEST_INLINING_FUNCTION)
        return false;
    for (Activation *open = l->activation; open; open = open->caller) {
        if (open->function == callee) {
            lower_symbol(l, callee->global)->calls_itself = true;
            return false;
        }
        if (open->depth == 1 && ++open->inlined_count > MOST_INLINED_IN_CALL)
            diag_fatal(l->diag, open->call,
                       "this call inlines more than %d calls of 'always_inline' functions",
                       MOST_INLINED_IN_CALL);
    }
    if (UNLIKELY(callee->features & ~l->ir.features) &&
        attribute_details(callee->attributes)->features)
        lower_require_features(l, callee->features, call->position);
    // With no prototype, the arguments may not be what the definition expects.
    const Node *argument = node_right(call);
    for (uint32_t i = 0; i < callee->parameter_count; i++, argument = node_next(argument))
        if (!argument || !is_passed_alike(l, argument->type, callee->parameters[i]->type))
            return false;
    return is_passed_alike(l, call->type, callee->type->base);
}

// The scalar that a function returns, if its body is nothing but that `return` and it is marked as
// of no interest to a debugger. Its arguments and result then need no slots.
static const Node *sole_expression(const Lowering *l, const Function *function) {
    const Node *statement = node_left(function->body);
    bool is_sole = function->attributes.flags & ATTRIBUTE_ARTIFICIAL && statement &&
                   statement->kind == NODE_RETURN && !statement->next &&
                   function->label_count == 0 && lower_type(l, function->type->base) != IR_VOID;
    return is_sole ? node_left(statement) : NULL;
}

static void bind_argument(Lowering *l, const Decl *parameter, IrValue value, bool is_brief) {
    lower_allocate(l, parameter, l->ir.scope);
    Local *local = &l->locals[parameter->index];
    bool is_steady =
        local->kind == LOCAL_VARIABLE && !parameter->is_modified && !parameter->is_address_taken;
    if (is_steady && is_brief) {
        *local = (Local){local->slot, value, LOCAL_VALUE};
        return;
    }
    lower_store(l, lower_local(l, parameter), parameter->type, value);
    IrOperation operation = l->ir.instructions.items[value].operation;
    if (is_steady && (operation == IR_CONSTANT || operation == IR_SYMBOL_ADDRESS))
        local->kind = LOCAL_CONSTANT;
    local->constant = is_steady ? value : IR_NO_VALUE;
}

NO_INLINE IrValue lower_inline(Lowering *l, const Function *callee, const IrPassed *arguments,
                               uint32_t count) {
    uint32_t block_scope = l->block_scope;
    Position position = l->ir.position;
    uint32_t checks = l->checks;
    l->checks &= ~attribute_details(callee->attributes)->unchecked;
    uint16_t restraints = l->restraints;
    l->restraints |= callee->restraints;
    ir_begin_scope(&l->ir);

    Activation *activation = NEW(&l->scratch, Activation);
    lower_activate(l, activation, callee);
    lower_prepare_exit(l, is_aggregate(l, callee->type->base) ? block_scope : l->ir.scope);
    activation->extra_count = count - callee->parameter_count;
    if (activation->extra_count != 0)
        activation->extra_arguments = arena_copy(&l->scratch, arguments + callee->parameter_count,
                                                 activation->extra_count * sizeof *arguments);
    const Node *expression = activation->extra_count == 0 ? sole_expression(l, callee) : NULL;
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        bind_argument(l, callee->parameters[i], arguments[i].value, expression != NULL);

    if (l->debug)
        debug_open_function(l, position);
    // To the body, which may loop by `goto`, the extra arguments are values from outside a loop.
    if (activation->extra_count != 0)
        ir_begin_loop(&l->ir);
    IrValue value = IR_NO_VALUE;
    if (expression)
        value = lower_value(l, expression);
    else
        lower_statement(l, callee->body);
    if (expression && activation->has_returned) // from a statement expression
        ir_set(&l->ir, activation->result, value);
    if (activation->extra_count != 0)
        ir_end_loop(&l->ir);
    if (l->debug)
        debug_close_scope(l);
    l->ir.position = position;
    if (!expression || activation->has_returned)
        value = lower_exit(l);

    ir_end_scope(&l->ir);
    l->activation = activation->caller;
    l->locals = l->activation->locals;
    l->block_scope = block_scope;
    l->checks = checks;
    l->restraints = restraints;
    return value;
}
