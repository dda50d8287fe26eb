// GNU vectors. What the IR can do to a whole vector at once is left to it; so is what lanes.c
// has instructions for. The rest is done in memory, element by element.
#include "lower/lowering.h"

static Operand in_memory(Lowering *l, Operand vector) {
    return (Operand){lower_in_memory(l, vector.type, vector.value), vector.type};
}

static Lvalue element_of(Lowering *l, Operand vector, uint64_t index) {
    return lower_part(l, lvalue_at(vector.value), (int64_t)(index * vector.type->base->size));
}

static IrValue get_element(Lowering *l, Operand vector, uint64_t index) {
    return lower_load(l, element_of(l, vector, index), vector.type->base);
}

static void set_element(Lowering *l, Operand vector, uint64_t index, IrValue value) {
    lower_store(l, element_of(l, vector, index), vector.type->base, value);
}

static Operand new_vector(Lowering *l, const Type *type) {
    return (Operand){lower_temporary(l, type), type};
}

// The operation that does all elements at once, or IR_NOTHING.
static IrOperation whole_operation(const Lowering *l, NodeKind kind, const Type *type) {
    static const uint8_t on_integers[NODE_NOT_EQUAL + 1] = {[NODE_ADD] = IR_ADD,
                                                            [NODE_SUBTRACT] = IR_SUB,
                                                            [NODE_AND] = IR_AND,
                                                            [NODE_XOR] = IR_XOR,
                                                            [NODE_OR] = IR_OR};
    static const uint8_t on_floats[NODE_NOT_EQUAL + 1] = {[NODE_ADD] = IR_FADD,
                                                          [NODE_SUBTRACT] = IR_FSUB,
                                                          [NODE_MULTIPLY] = IR_FMUL,
                                                          [NODE_DIVIDE] = IR_FDIV};
    IrType whole = lower_type(l, type);
    if (whole < IR_I8X16)
        return IR_NOTHING;
    if (ir_narrow_vector(whole) >= IR_F32X4)
        return on_floats[kind];
    if (ir_is_wide_vector(whole) && (kind == NODE_ADD || kind == NODE_SUBTRACT) &&
        !(l->ir.features & l->dialect->machine->features->wide_integers))
        return IR_NOTHING;
    return lower_type(l, type->base) <= IR_I64 ? on_integers[kind] : IR_NOTHING;
}

NO_INLINE IrValue lower_vector_operation(Lowering *l, NodeKind kind, const Type *type, Operand left,
                                         Operand right) {
    IrValue right_element = l->splat.vector == right.value ? l->splat.element : IR_NO_VALUE;
    IrOperation whole = whole_operation(l, kind, type);
    if (whole != IR_NOTHING)
        return ir_binary(&l->ir, whole, left.value, right.value);
    IrValue at_once = lower_lanes_operation(l, kind, type, left, right.value, right_element);
    if (at_once != IR_NO_VALUE)
        return at_once;
    left = in_memory(l, left);
    right = in_memory(l, right);
    Operand result = new_vector(l, type);
    for (uint64_t i = 0; i < type->length; i++) {
        IrValue a = get_element(l, left, i);
        IrValue b = get_element(l, right, i);
        if (is_comparison(kind)) {
            IrValue truth =
                ir_unary(&l->ir, IR_NEG, lower_comparison(l, kind, left.type->base, a, b));
            set_element(l, result, i, lower_resize(l, truth, true, lower_type(l, type->base)));
        } else {
            set_element(l, result, i, lower_arithmetic(l, kind, type->base, a, b));
        }
    }
    return lower_read(l, result.value, type);
}

IrValue lower_vector_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value) {
    IrValue at_once = lower_lanes_unary(l, kind, type, value);
    if (at_once != IR_NO_VALUE)
        return at_once;
    Operand vector = in_memory(l, (Operand){value, type});
    Operand result = new_vector(l, type);
    for (uint64_t i = 0; i < type->length; i++)
        set_element(l, result, i, lower_unary(l, kind, type->base, get_element(l, vector, i)));
    return lower_read(l, result.value, type);
}

IrValue lower_splat(Lowering *l, const Type *type, IrValue element) {
    Operand result = new_vector(l, type);
    for (uint64_t i = 0; i < type->length; i++)
        set_element(l, result, i, element);
    l->splat.element = element;
    return l->splat.vector = lower_read(l, result.value, type);
}

IrValue lower_convert_elements(Lowering *l, const Type *type, Operand vector) {
    IrValue at_once = lower_lanes_conversion(l, type, vector);
    if (at_once != IR_NO_VALUE)
        return at_once;
    vector = in_memory(l, vector);
    Operand result = new_vector(l, type);
    for (uint64_t i = 0; i < type->length; i++)
        set_element(l, result, i,
                    lower_convert(l, get_element(l, vector, i), vector.type->base, type->base));
    return lower_read(l, result.value, type);
}

IrValue lower_shuffle(Lowering *l, const Type *type, Operand first, Operand second, Operand mask) {
    uint64_t size = first.type->size + (second.type ? second.type->size : 0);
    IrValue both = ir_slot_address(&l->ir, ir_block(&l->ir, size, first.type->alignment));
    lower_write(l, both, first.type, first.value);
    if (second.type)
        lower_write(l, lower_with(l, IR_ADD, both, (int64_t)first.type->size), second.type,
                    second.value);
    mask = in_memory(l, mask);
    Operand result = new_vector(l, type);
    for (uint64_t i = 0; i < type->length; i++) {
        IrValue index = lower_resize(l, get_element(l, mask, i), false, IR_I64);
        index = lower_with(l, IR_UREM, index, (int64_t)(size / type->base->size));
        IrValue offset = lower_with(l, IR_MUL, index, (int64_t)type->base->size);
        set_element(l, result, i,
                    lower_read(l, ir_binary(&l->ir, IR_ADD, both, offset), type->base));
    }
    return lower_read(l, result.value, type);
}
