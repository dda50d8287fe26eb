// Finding objects, and reading and writing them. Constant offsets are gathered on the way, so that
// `p->a.b[2]` is one address and one displacement.
#include "lower/lowering.h"

// Leaves room in a 32-bit displacement for the bytes of the object itself.
enum { LARGEST_OFFSET = 1 << 30 };

IrValue lower_address(Lowering *l, Lvalue lvalue) {
    if (lvalue.is_variable)
        return ir_slot_address(&l->ir, lvalue.base);
    return lvalue.offset == 0 ? lvalue.base : lower_with(l, IR_ADD, lvalue.base, lvalue.offset);
}

Lvalue lower_part(Lowering *l, Lvalue whole, int64_t offset) {
    if (whole.is_variable)
        whole = lvalue_at(lower_address(l, whole));
    offset = (int64_t)((uint64_t)offset + whole.offset);
    if (UNLIKELY(offset > LARGEST_OFFSET || offset < -LARGEST_OFFSET))
        return lvalue_at(lower_with(l, IR_ADD, whole.base, offset));
    return (Lvalue){.base = whole.base, .offset = (int32_t)offset};
}

// The object that a pointer expression points to.
static Lvalue pointee(Lowering *l, const Node *pointer) {
    while (pointer->kind == NODE_CONVERT && node_left(pointer)->type->kind == TYPE_POINTER)
        pointer = node_left(pointer);
    if (pointer->kind == NODE_ADDRESS)
        return lower_part(l, lower_lvalue(l, node_left(pointer)), 0);
    if (pointer->kind == NODE_POINTER_ADD || pointer->kind == NODE_POINTER_SUBTRACT) {
        const Node *index = node_right(pointer);
        const Type *element = node_left(pointer)->type->base;
        if (index->kind == NODE_INTEGER && !element->is_variably_modified) {
            uint64_t distance = index->value * element->size;
            return lower_part(l, pointee(l, node_left(pointer)),
                              (int64_t)(pointer->kind == NODE_POINTER_ADD ? distance : -distance));
        }
    }
    return lvalue_at(lower_value(l, pointer));
}

Lvalue lower_lvalue(Lowering *l, const Node *node) {
    switch (node->kind) {
    case NODE_LOCAL:
        return lower_local(l, node->decl);
    case NODE_GLOBAL:
        return lvalue_at(lower_global(l, node, NO_POSITION));
    case NODE_DEREFERENCE:
        return pointee(l, node_left(node));
    case NODE_COMPOUND_LITERAL:
        return lower_compound_literal(l, node);
    case NODE_MEMBER: {
        const Member *member = node_member(node);
        Lvalue part = lower_part(l, lower_lvalue(l, node_left(node)), (int64_t)member->offset);
        if (member->is_bit_field) {
            part.bit_offset = member->bit_offset;
            part.bit_width = member->bit_width;
        }
        return part;
    }
    case NODE_REAL:
    case NODE_IMAGINARY:
        return lower_part(l, lower_lvalue(l, node_left(node)),
                          node->kind == NODE_REAL ? 0 : (int64_t)node->type->size);
    default:
        return lvalue_at(lower_in_memory(l, node->type, lower_value(l, node)));
    }
}

IrValue lower_load(Lowering *l, Lvalue lvalue, const Type *type) {
    if (lvalue.is_variable)
        return ir_get(&l->ir, lvalue.base);
    if (UNLIKELY(lvalue.bit_width != 0))
        return lower_load_bits(l, lvalue, type);
    if (UNLIKELY(type->qualifiers & QUALIFIER_ATOMIC) && type->kind != TYPE_VOID)
        return lower_atomic_load(l, lower_address(l, lvalue), type, IR_SEQUENTIAL);
    IrType scalar = lower_type(type);
    if (scalar == IR_VOID)
        return type->kind == TYPE_VOID ? IR_NO_VALUE : lower_address(l, lvalue);
    bool is_volatile = type->qualifiers & QUALIFIER_VOLATILE;
    return lower_wrap(l, ir_load(&l->ir, scalar, lvalue.base, lvalue.offset, is_volatile), type);
}

void lower_store(Lowering *l, Lvalue lvalue, const Type *type, IrValue value) {
    if (lvalue.is_variable)
        ir_set(&l->ir, lvalue.base, value);
    else if (UNLIKELY(lvalue.bit_width != 0))
        lower_store_bits(l, lvalue, type, value);
    else if (UNLIKELY(type->qualifiers & QUALIFIER_ATOMIC))
        lower_atomic_store(l, lower_address(l, lvalue), type, value, IR_SEQUENTIAL);
    else if (lower_type(type) != IR_VOID)
        ir_store(&l->ir, lvalue.base, lvalue.offset, value, type->qualifiers & QUALIFIER_VOLATILE);
    else
        lower_write(l, lower_address(l, lvalue), type, value);
}

IrValue lower_read(Lowering *l, IrValue address, const Type *type) {
    IrType scalar = lower_type(type);
    if (scalar == IR_VOID)
        return address;
    return lower_wrap(l, ir_load(&l->ir, scalar, address, 0, false), type);
}

void lower_write(Lowering *l, IrValue address, const Type *type, IrValue value) {
    if (lower_type(type) != IR_VOID)
        ir_store(&l->ir, address, 0, value, false);
    else if (type->size != 0)
        ir_copy(&l->ir, address, value, type->size);
}
