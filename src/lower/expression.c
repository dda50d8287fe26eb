// Expressions, for their values. lower_value only dispatches, so that its frame stays small however
// deep the tree is.
#include "lower/sanitize/hooks.h"

static inline IrValue load(Lowering *l, const Node *node, Lvalue lvalue) {
    return UNLIKELY(l->optimizes) ? lower_tagged_load(l, node, lvalue)
                                  : lower_load(l, lvalue, node->type);
}

static NO_INLINE IrValue read_object(Lowering *l, const Node *node) {
    if (UNLIKELY(l->checks))
        return sanitize_read(l, node);
    return load(l, node, lower_lvalue(l, node));
}

// Whether accesses and operations need no checks, and no notes for the optimiser.
static inline bool is_plain(const Lowering *l) {
    return !l->checks && !l->optimizes;
}

static NO_INLINE IrValue read_local(Lowering *l, const Node *node) {
    const Local *local = &l->locals[node->decl->index];
    if (LIKELY(local->kind == LOCAL_VARIABLE))
        return ir_get(&l->ir, local->slot);
    bool is_known = local->kind == LOCAL_CONSTANT || local->kind == LOCAL_VALUE;
    return is_known ? local->constant : read_object(l, node);
}

static NO_INLINE IrValue integer(Lowering *l, const Node *node) {
    IrType type = lower_type(l, node->type);
    if (UNLIKELY(type == IR_I128) && !node->type->is_signed)
        return ir_constant(&l->ir, type, node->value, 0);
    return ir_integer(&l->ir, type, (int64_t)node->value);
}

// The same as lower_value, with no call for the two commonest operands.
static ALWAYS_INLINE IrValue operand_value(Lowering *l, const Node *node) {
    const Local *variable = variable_of(l, node);
    if (variable)
        return ir_get(&l->ir, variable->slot);
    if (node->kind == NODE_INTEGER && type_is_word(node->type))
        return ir_integer(&l->ir, ir_type_of_kind[node->type->kind], (int64_t)node->value);
    return lower_value(l, node);
}

static ALWAYS_INLINE IrValue operate(Lowering *l, const Node *node, NodeKind kind, const Type *type,
                                     Operand left, Operand right) {
    if (type_is_word(left.type) && type_is_word(right.type) && is_plain(l))
        return lower_on_words(l, kind, left.type, left.value, right.value);
    if (UNLIKELY(l->checks))
        return sanitize_operation(l, node->position, kind, type, left, right);
    return lower_operation(l, kind, type, left, right);
}

static NO_INLINE IrValue binary(Lowering *l, const Node *node) {
    const Node *left = node_left(node);
    const Node *right = node_right(node);
    IrValue first = operand_value(l, left);
    IrValue second = operand_value(l, right);
    return operate(l, node, node->kind, node->type, (Operand){first, left->type},
                   (Operand){second, right->type});
}

static NO_INLINE IrValue conversion(Lowering *l, const Node *node) {
    const Node *operand = node_left(node);
    if (UNLIKELY(node->type->kind == TYPE_VOID))
        l->discarded = operand;
    return lower_convert(l, lower_value(l, operand), operand->type, node->type);
}

// Stores for the assignment `node`, and returns the value that the object then has.
static inline IrValue assign(Lowering *l, const Node *node, Lvalue target, IrValue value) {
    const Type *type = node_left(node)->type;
    if (UNLIKELY(l->optimizes))
        lower_tagged_store(l, node, target, value);
    else
        lower_store(l, target, type, value);
    if (node == l->discarded)
        return IR_NO_VALUE;
    if (UNLIKELY(target.bit_width != 0))
        return lower_cut_to_field(l, target, type, value);
    if (LIKELY(!is_aggregate(l, type)))
        return value;
    // A call in another operand may change the object before this value is read. A record, which
    // may be huge, is an operand only of a call, and is copied there.
    value = type->qualifiers == 0 ? lower_address(l, target) : value;
    return type_is_record(type) ? value : lower_copy(l, type->unqualified, value);
}

static inline IrValue assign_variable(Lowering *l, const Node *node, const Local *variable,
                                      IrValue value) {
    ir_set(&l->ir, variable->slot, value);
    return node == l->discarded ? IR_NO_VALUE : value;
}

static NO_INLINE IrValue assignment(Lowering *l, const Node *node) {
    IrValue value = lower_value(l, node_right(node));
    const Local *variable = variable_of(l, node_left(node));
    if (variable && type_is_scalar(node->type) && node->type->kind != TYPE_COMPLEX && is_plain(l))
        return assign_variable(l, node, variable, value);
    return assign(l, node, lower_accessed(l, node, ACCESS_WRITE), value);
}

IrValue lower_modified(Lowering *l, const Node *node, IrValue old, IrValue operand) {
    const Type *type = node_left(node)->type;
    const Type *working = link_target(node, node->third);
    Operand left = {lower_convert(l, old, type, working), working};
    IrValue result = operate(l, node, node->operation, working, left,
                             (Operand){operand, node_right(node)->type});
    return lower_convert(l, result, working, type);
}

static NO_INLINE IrValue modify_object(Lowering *l, const Node *node, IrValue operand) {
    const Type *type = node_left(node)->type;
    Lvalue target = lower_accessed(l, node, ACCESS_READ);
    if (UNLIKELY(type->qualifiers & QUALIFIER_ATOMIC))
        return lower_atomic_modify(l, node, lower_address(l, target), operand);
    IrValue old = load(l, node_left(node), target);
    bool is_postfix = node->flags & NODE_POSTFIX;
    if (is_postfix && UNLIKELY(is_aggregate(l, type)))
        old = lower_copy(l, type, old);
    IrValue stored = assign(l, node, target, lower_modified(l, node, old, operand));
    return is_postfix ? old : stored;
}

static NO_INLINE IrValue modification(Lowering *l, const Node *node) {
    IrValue operand = operand_value(l, node_right(node));
    const Local *variable = variable_of(l, node_left(node));
    const Type *working = link_target(node, node->third);
    if (!variable || working->kind != node->type->kind || !type_is_word(working) ||
        !type_is_word(node_right(node)->type) || !is_plain(l))
        return modify_object(l, node, operand);
    IrValue old = ir_get(&l->ir, variable->slot);
    IrValue stored = assign_variable(l, node, variable,
                                     lower_on_words(l, node->operation, working, old, operand));
    return node->flags & NODE_POSTFIX ? old : stored;
}

static NO_INLINE IrValue address_of(Lowering *l, const Node *node) {
    IrValue address = lower_address(l, lower_accessed(l, node, ACCESS_ADDRESS));
    return UNLIKELY(l->marks_members) ? lower_mark_member(l, node_left(node), address) : address;
}

static NO_INLINE IrValue rare_value(Lowering *l, const Node *node) {
    switch (node->kind) {
    case NODE_FLOAT:
        return ir_constant(&l->ir, lower_type(l, node->type), node->bits->low, node->bits->high);
    case NODE_COMPLEX: {
        IrValue real = lower_value(l, node_left(node));
        return lower_complex(l, node->type, real, lower_value(l, node_right(node)));
    }
    case NODE_LABEL_ADDRESS:
        return ir_symbol_address(&l->ir, lower_symbol(l, node->label->address)->id, true);
    case NODE_SPLAT: {
        const Node *element = node_left(node);
        return lower_splat(
            l, node->type,
            lower_convert(l, lower_value(l, element), element->type, node->type->base));
    }
    case NODE_COMMA:
        lower_value(l, node_left(node));
        return lower_value(l, node_right(node));
    default: {
        assert(node->kind == NODE_NEGATE || node->kind == NODE_COMPLEMENT);
        IrValue value = lower_value(l, node_left(node));
        if (UNLIKELY(l->checks) && node->kind == NODE_NEGATE)
            sanitize_negation(l, node->position, (Operand){value, node->type});
        return lower_unary(l, node->kind, node->type, value);
    }
    }
}

IrValue lower_value(Lowering *l, const Node *node) {
    switch (node->kind) {
    case NODE_LOCAL:
        return read_local(l, node);
    case NODE_GLOBAL ... NODE_IMAGINARY:
        return read_object(l, node);
    case NODE_INTEGER:
        return integer(l, node);
    case NODE_ADDRESS:
        return address_of(l, node);
    case NODE_CONVERT:
        return conversion(l, node);
    case NODE_MULTIPLY ... NODE_NOT_EQUAL:
    case NODE_POINTER_ADD ... NODE_POINTER_DIFFERENCE:
        return binary(l, node);
    case NODE_NOT:
    case NODE_LOGICAL_AND:
    case NODE_LOGICAL_OR:
        return lower_logical(l, node);
    case NODE_ASSIGN:
        return assignment(l, node);
    case NODE_MODIFY:
        return modification(l, node);
    case NODE_CONDITIONAL:
        return lower_conditional(l, node);
    case NODE_CALL:
        return lower_call(l, node, IR_NO_VALUE);
    case NODE_BUILTIN:
        return lower_builtin(l, node);
    case NODE_STATEMENT_EXPRESSION:
        return lower_statement_expression(l, node);
    default:
        return rare_value(l, node);
    }
}
