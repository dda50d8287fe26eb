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

// An object as a constant distance from where something points, or from another object.
typedef struct {
    const Node *base;
    uint64_t offset;
    bool is_pointer;
} Path;

static bool adds_constant(const Node *node) {
    return (node->kind == NODE_POINTER_ADD || node->kind == NODE_POINTER_SUBTRACT) &&
           node_right(node)->kind == NODE_INTEGER &&
           !node_left(node)->type->base->is_variably_modified;
}

static ALWAYS_INLINE Path path_to(const Node *node, bool stops_at_member) {
    for (Path path = {node, 0, false};; path.base = node = node_left(node)) {
        if (!path.is_pointer) {
            if (node->kind == NODE_MEMBER && !stops_at_member)
                path.offset += node_member(node)->offset;
            else if (node->kind == NODE_DEREFERENCE)
                path.is_pointer = true;
            else if (node->kind == NODE_IMAGINARY)
                path.offset += node->type->size;
            else if (node->kind != NODE_REAL)
                return path;
        } else if (node->kind == NODE_ADDRESS) {
            path.is_pointer = false;
        } else if (adds_constant(node)) {
            uint64_t distance = node_right(node)->value * node_left(node)->type->base->size;
            path.offset += node->kind == NODE_POINTER_ADD ? distance : -distance;
        } else if (node->kind != NODE_CONVERT || node_left(node)->type->kind != TYPE_POINTER) {
            return path;
        }
    }
}

const Node *lower_enclosing_member(const Node *node, uint64_t *offset) {
    Path path = path_to(node, true);
    *offset = path.offset;
    return !path.is_pointer && path.base->kind == NODE_MEMBER ? path.base : NULL;
}

// The address of an object that is no part of another.
static NO_INLINE IrValue address_of_whole(Lowering *l, const Node *node) {
    if (node->kind == NODE_GLOBAL)
        return lower_global(l, node, NO_POSITION);
    if (node->kind != NODE_LOCAL && node->kind != NODE_COMPOUND_LITERAL)
        return lower_in_memory(l, node->type, lower_value(l, node));
    return lower_address(l, node->kind == NODE_LOCAL ? lower_local(l, node->decl)
                                                     : lower_compound_literal(l, node));
}

static inline Lvalue at_end_of_path(Lowering *l, const Node *node, IrValue address,
                                    uint64_t offset) {
    Lvalue part = {.base = address, .offset = (int32_t)offset};
    if (UNLIKELY(offset > LARGEST_OFFSET))
        part = lower_part(l, lvalue_at(address), (int64_t)offset);
    if (node->kind == NODE_MEMBER && UNLIKELY(node_member(node)->is_bit_field)) {
        part.bit_offset = node_member(node)->bit_offset;
        part.bit_width = node_member(node)->bit_width;
    }
    return part;
}

Lvalue lower_lvalue(Lowering *l, const Node *node) {
    if (node->kind == NODE_LOCAL)
        return lower_local(l, node->decl);
    Path path = path_to(node, false);
    IrValue address = path.is_pointer ? lower_value(l, path.base) : address_of_whole(l, path.base);
    return at_end_of_path(l, node, address, path.offset);
}

IrValue lower_load(Lowering *l, Lvalue lvalue, const Type *type) {
    if (lvalue.is_variable)
        return ir_get(&l->ir, lvalue.base);
    if (UNLIKELY(lvalue.bit_width != 0))
        return lower_load_bits(l, lvalue, type);
    if (UNLIKELY(type->qualifiers & QUALIFIER_ATOMIC) && type->kind != TYPE_VOID)
        return lower_atomic_load(l, lower_address(l, lvalue), type, IR_SEQUENTIAL);
    IrType scalar = lower_type(l, type);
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
    else if (lower_type(l, type) != IR_VOID)
        ir_store(&l->ir, lvalue.base, lvalue.offset, value, type->qualifiers & QUALIFIER_VOLATILE);
    else
        lower_write(l, lower_address(l, lvalue), type, value);
}

IrValue lower_read(Lowering *l, IrValue address, const Type *type) {
    IrType scalar = lower_type(l, type);
    if (scalar == IR_VOID)
        return address;
    return lower_wrap(l, ir_load(&l->ir, scalar, address, 0, false), type);
}

static COLD void copy_variable_size(Lowering *l, IrValue to, const Type *type, IrValue from) {
    IrPassed arguments[] = {{.value = to, .type = IR_POINTER},
                            {.value = from, .type = IR_POINTER},
                            {.value = lower_size(l, type), .type = IR_I64}};
    lower_runtime_call(l, "memmove", (IrPassed){0}, arguments, COUNT_OF(arguments));
}

// A block copy would keep both numbers in memory, for the sake of their padding.
static void copy_extended_parts(Lowering *l, IrValue to, IrValue from) {
    for (int32_t i = 0; i < 2; i++) {
        int32_t offset = i * ir_types[IR_F80].size;
        ir_store(&l->ir, to, offset, ir_load(&l->ir, IR_F80, from, offset, false), false);
    }
}

void lower_write(Lowering *l, IrValue address, const Type *type, IrValue value) {
    if (lower_type(l, type) != IR_VOID)
        ir_store(&l->ir, address, 0, value, false);
    else if (UNLIKELY(type_has_variable_size(type)))
        copy_variable_size(l, address, type, value);
    else if (type->kind == TYPE_COMPLEX && l->optimizes && lower_type(l, type->base) == IR_F80 &&
             !(type->qualifiers & QUALIFIER_VOLATILE))
        copy_extended_parts(l, address, value);
    else if (type->size != 0)
        ir_copy(&l->ir, address, value, type->size);
}
