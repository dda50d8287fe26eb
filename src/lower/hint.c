// The built-in functions that inform or question the optimiser, and the marks on the addresses of
// members that let it answer.
#include "ir/hint.h"
#include "c/builtin.h"
#include "lower/lowering.h"

// The operand is never evaluated, so a sanitizer has nothing to check. A parameter of an inlined
// call stands for its argument, which even the quick generator can then see.
static IrValue lower_questioned(Lowering *l, const Node *node) {
    if (node->kind == NODE_LOCAL && l->locals[node->decl->index].constant != IR_NO_VALUE)
        return l->locals[node->decl->index].constant;
    uint32_t checks = l->checks;
    l->checks = 0;
    IrValue value = lower_value(l, node);
    l->checks = checks;
    return value;
}

IrValue lower_hint(Lowering *l, const Node *node) {
    IrFunction *ir = &l->ir;
    const Node *first = node_left(node);
    const Node *second = node_next(first);
    bool is_question =
        node->operation == BUILTIN_IS_CONSTANT || node->operation == BUILTIN_OBJECT_SIZE;
    IrValue value = is_question ? lower_questioned(l, first) : lower_value(l, first);
    IrType type = lower_type(l, node->type);
    int64_t bits;
    switch (node->operation) {
    case BUILTIN_EXPECT:
        if (ir_is_constant(ir, value, &bits))
            return value;
        return ir_hint(ir, IR_EXPECT, type, value, ir_integer(ir, type, (int64_t)second->value),
                       node_next(second)->value);
    case BUILTIN_IS_CONSTANT:
        if (ir_is_constant(ir, value, &bits))
            return ir_integer(ir, type, 1);
        return ir_hint(ir, IR_IS_CONSTANT, type, value, 0, 0);
    case BUILTIN_OBJECT_SIZE:
        return ir_hint(ir, IR_OBJECT_SIZE, type, value, second->value, 0);
    default:
        ir_hint(ir, IR_PREFETCH, IR_VOID, value, second->value, 0);
        return IR_NO_VALUE;
    }
}

// The array of which `node` is an element, or else `node` itself.
static const Node *array_around(const Node *node) {
    const Node *pointer = node->kind == NODE_DEREFERENCE ? node_left(node) : node;
    if (pointer->kind == NODE_POINTER_ADD)
        pointer = node_left(pointer);
    return pointer->kind == NODE_ADDRESS && node_left(pointer)->type->kind == TYPE_ARRAY
               ? node_left(pointer)
               : node;
}

// An array at the end of something that a pointer leads to may have been given more room.
static bool may_be_longer(const Node *member) {
    if (member->type->size == 0 ||
        (type_is_record(member->type) && member->type->record->has_flexible_array))
        return true;
    if (member->type->kind != TYPE_ARRAY && !type_is_record(member->type))
        return false;
    for (; member->kind == NODE_MEMBER; member = array_around(node_left(member))) {
        const Type *outer = node_left(member)->type;
        const Member *last = &outer->record->members[outer->record->member_count - 1];
        if (outer->kind != TYPE_UNION &&
            node_member(member)->offset + member->type->size <= last->offset)
            return false;
    }
    return member->kind == NODE_DEREFERENCE;
}

IrValue lower_mark_member(Lowering *l, const Node *node, IrValue address) {
    uint64_t offset;
    const Node *member = lower_enclosing_member(node, &offset);
    if (!member || type_has_variable_size(member->type))
        return address;
    int64_t size = may_be_longer(member) ? -1 : (int64_t)member->type->size;
    IrValue start = lower_with(l, IR_ADD, address, (int64_t)-offset);
    start = ir_hint(&l->ir, IR_MEMBER, IR_POINTER, start, ir_integer(&l->ir, IR_I64, size), 0);
    return lower_with(l, IR_ADD, start, (int64_t)offset);
}
