// Conditions become branches, and no truth value is made unless one is asked for. A constant
// condition becomes a jump or nothing, which is all it takes for its dead arm to be dropped.
#include "lower/lowering.h"

// Whether a conversion gives zero for zero only.
static bool keeps_truth(const Type *from, const Type *to) {
    if (to->kind == TYPE_BOOL)
        return true;
    if (to->kind == TYPE_POINTER)
        return from->kind == TYPE_POINTER;
    return type_is_integer(from) && type_is_integer(to) && to->width >= from->width;
}

static NO_INLINE void branch_on_value(Lowering *l, const Node *node, bool when, IrLabel label) {
    l->ir.position = node->position;
    IrValue value = lower_value(l, node);
    IrType type = lower_type(l, node->type);
    if (UNLIKELY(type < IR_I8 || type > IR_I64))
        value = lower_truth(l, value, node->type, true);
    ir_branch(&l->ir, value, when, label);
}

static NO_INLINE void branch_on_choice(Lowering *l, const Node *node, bool when, IrLabel label) {
    IrLabel otherwise = ir_new_label(&l->ir);
    IrLabel end = ir_new_label(&l->ir);
    lower_branch(l, node_left(node), false, otherwise);
    lower_branch(l, node_right(node), when, label);
    ir_jump(&l->ir, end);
    ir_place_label(&l->ir, otherwise);
    lower_branch(l, node_third(node), when, label);
    ir_place_label(&l->ir, end);
}

static void branch_on_both(Lowering *l, const Node *node, bool when, IrLabel label) {
    bool decisive = node->kind == NODE_LOGICAL_OR;
    IrLabel early = decisive == when ? label : ir_new_label(&l->ir);
    lower_branch(l, node_left(node), decisive, early);
    lower_branch(l, node_right(node), when, label);
    if (early != label)
        ir_place_label(&l->ir, early);
}

static bool is_zero(const Node *node) {
    return node->kind == NODE_INTEGER && node->value == 0;
}

void lower_branch(Lowering *l, const Node *node, bool when, IrLabel label) {
    for (;;) {
        switch (node->kind) {
        case NODE_NOT:
            when = !when;
            node = node_left(node);
            continue;
        case NODE_EQUAL:
        case NODE_NOT_EQUAL:
            if (!is_zero(node_right(node)))
                break;
            when ^= node->kind == NODE_EQUAL;
            node = node_left(node);
            continue;
        case NODE_CONVERT:
            if (!keeps_truth(node_left(node)->type, node->type))
                break;
            node = node_left(node);
            continue;
        case NODE_COMMA:
            lower_value(l, node_left(node));
            node = node_right(node);
            continue;
        case NODE_LOGICAL_AND:
        case NODE_LOGICAL_OR:
            branch_on_both(l, node, when, label);
            return;
        case NODE_CONDITIONAL:
            if (!node->right)
                break;
            branch_on_choice(l, node, when, label);
            return;
        default:
            break;
        }
        branch_on_value(l, node, when, label);
        return;
    }
}

// Where the two arms of a choice meet.
typedef struct {
    IrSlot slot;
    IrType type; // IR_VOID if the arms have no value
    IrLabel otherwise;
    IrLabel end;
    Position position; // of the code that goes on from there
} Merge;

static Merge begin_merge(Lowering *l, IrType type) {
    ir_begin_scope(&l->ir);
    Merge merge = {type == IR_VOID ? 0 : ir_variable(&l->ir, type), type, ir_new_label(&l->ir), 0,
                   l->ir.position};
    merge.end = ir_new_label(&l->ir);
    return merge;
}

static void end_first_arm(Lowering *l, Merge merge, IrValue value) {
    if (merge.type != IR_VOID)
        ir_set(&l->ir, merge.slot, value);
    ir_jump(&l->ir, merge.end);
    ir_place_label(&l->ir, merge.otherwise);
}

static IrValue end_merge(Lowering *l, Merge merge, IrValue value) {
    if (merge.type != IR_VOID)
        ir_set(&l->ir, merge.slot, value);
    l->ir.position = merge.position;
    ir_place_label(&l->ir, merge.end);
    value = merge.type == IR_VOID ? IR_NO_VALUE : ir_get(&l->ir, merge.slot);
    ir_end_scope(&l->ir);
    return value;
}

NO_INLINE IrValue lower_logical(Lowering *l, const Node *node) {
    const Node *operand = node_left(node);
    if (node->kind == NODE_NOT && operand->kind != NODE_LOGICAL_AND &&
        operand->kind != NODE_LOGICAL_OR)
        return lower_truth(l, lower_value(l, operand), operand->type, false);
    Merge merge = begin_merge(l, IR_I32);
    lower_branch(l, node, false, merge.otherwise);
    l->ir.position = merge.position;
    end_first_arm(l, merge, ir_integer(&l->ir, IR_I32, 1));
    return end_merge(l, merge, ir_integer(&l->ir, IR_I32, 0));
}

// The first operand of `a ?: b`, as both condition and result.
static NO_INLINE IrValue tested_value(Lowering *l, const Node *node, IrLabel otherwise) {
    const Node *condition = node_left(node);
    IrValue value = lower_value(l, condition);
    ir_branch(&l->ir, lower_truth(l, value, condition->type, true), false, otherwise);
    return lower_convert(l, value, condition->type, node->type);
}

NO_INLINE IrValue lower_conditional(Lowering *l, const Node *node) {
    Merge merge =
        begin_merge(l, is_aggregate(l, node->type) ? IR_POINTER : lower_type(l, node->type));
    if (node->right) {
        lower_branch(l, node_left(node), false, merge.otherwise);
        l->ir.position = node_right(node)->position;
        end_first_arm(l, merge, lower_value(l, node_right(node)));
    } else {
        end_first_arm(l, merge, tested_value(l, node, merge.otherwise));
    }
    l->ir.position = node_third(node)->position;
    return end_merge(l, merge, lower_value(l, node_third(node)));
}
