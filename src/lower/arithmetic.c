// C's operators on real numbers and pointers, as IR operations.
#include "lower/lowering.h"

typedef struct {
    uint8_t if_unsigned;
    uint8_t if_signed;
    uint8_t if_floating;
} Choice;

static const Choice choices[] = {
    [NODE_MULTIPLY] = {IR_MUL, IR_MUL, IR_FMUL},
    [NODE_DIVIDE] = {IR_UDIV, IR_SDIV, IR_FDIV},
    [NODE_REMAINDER] = {IR_UREM, IR_SREM, IR_NOTHING},
    [NODE_ADD] = {IR_ADD, IR_ADD, IR_FADD},
    [NODE_SUBTRACT] = {IR_SUB, IR_SUB, IR_FSUB},
    [NODE_SHIFT_LEFT] = {IR_SHL, IR_SHL, IR_NOTHING},
    [NODE_SHIFT_RIGHT] = {IR_SHR, IR_SAR, IR_NOTHING},
    [NODE_AND] = {IR_AND, IR_AND, IR_NOTHING},
    [NODE_XOR] = {IR_XOR, IR_XOR, IR_NOTHING},
    [NODE_OR] = {IR_OR, IR_OR, IR_NOTHING},
    [NODE_LESS] = {IR_ULT, IR_SLT, IR_FLT},
    [NODE_GREATER] = {IR_UGT, IR_SGT, IR_FGT},
    [NODE_LESS_EQUAL] = {IR_ULE, IR_SLE, IR_FLE},
    [NODE_GREATER_EQUAL] = {IR_UGE, IR_SGE, IR_FGE},
    [NODE_EQUAL] = {IR_EQ, IR_EQ, IR_FEQ},
    [NODE_NOT_EQUAL] = {IR_NE, IR_NE, IR_FNE},
};

static IrOperation choose(NodeKind kind, const Type *type) {
    if (UNLIKELY(type_is_floating(type)))
        return choices[kind].if_floating;
    return type->is_signed ? choices[kind].if_signed : choices[kind].if_unsigned;
}

// A division of 128 bits that will be libgcc's work in any case, and so is better seen as a call.
static bool is_long_division(const Lowering *l, IrOperation operation, IrValue left,
                             IrValue right) {
    const IrInstruction *code = l->ir.instructions.items;
    if (!l->optimizes || operation < IR_SDIV || operation > IR_UREM || code[left].type != IR_I128)
        return false;
    if (code[right].operation != IR_WIDE_CONSTANT)
        return true;
    IrWide divisor = l->ir.wides.items[code[right].a];
    return code[left].operation != IR_WIDE_CONSTANT &&
           __builtin_popcountll(divisor.low) + __builtin_popcountll(divisor.high) != 1;
}

static IrValue divide_long(Lowering *l, IrOperation operation, const Type *type, IrValue left,
                           IrValue right) {
    static const char *const names[] = {"__divti3", "__udivti3", "__modti3", "__umodti3"};
    IrPassed arguments[] = {lower_passed(l, type, left), lower_passed(l, type, right)};
    return lower_runtime_call(l, names[operation - IR_SDIV], lower_passed(l, type, IR_NO_VALUE),
                              arguments, COUNT_OF(arguments));
}

static NO_INLINE IrValue unusual_arithmetic(Lowering *l, NodeKind kind, const Type *type,
                                            IrValue left, IrValue right) {
    IrOperation operation = choose(kind, type);
    IrType result = lower_type(l, type);
    if (type_is_floating(type)) {
        left = lower_widen_half(l, left);
        IrValue value = ir_binary(&l->ir, operation, left, lower_widen_half(l, right));
        return ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, result, value);
    }
    IrType working = MAX(result, IR_I32);
    bool is_shift = kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT;
    left = lower_resize(l, left, type->is_signed, working);
    right = lower_resize(l, right, type->is_signed, is_shift ? IR_I32 : working);
    if (is_long_division(l, operation, left, right))
        return lower_wrap(l, divide_long(l, operation, type, left, right), type);
    return lower_wrap(l, lower_resize(l, ir_binary(&l->ir, operation, left, right), false, result),
                      type);
}

IrValue lower_arithmetic(Lowering *l, NodeKind kind, const Type *type, IrValue left,
                         IrValue right) {
    if (LIKELY(type_is_word(type) && ir_type_of(&l->ir, right) != IR_I128))
        return ir_binary(&l->ir, choose(kind, type), left, right);
    return unusual_arithmetic(l, kind, type, left, right);
}

IrValue lower_on_words(Lowering *l, NodeKind kind, const Type *type, IrValue left, IrValue right) {
    IrOperation operation = type->is_signed ? choices[kind].if_signed : choices[kind].if_unsigned;
    return (is_comparison(kind) ? ir_compare : ir_binary)(&l->ir, operation, left, right);
}

IrValue lower_comparison(Lowering *l, NodeKind kind, const Type *type, IrValue left,
                         IrValue right) {
    if (UNLIKELY(type_is_half(type))) {
        left = lower_widen_half(l, left);
        right = lower_widen_half(l, right);
    }
    return ir_compare(&l->ir, choose(kind, type), left, right);
}

IrValue lower_size(Lowering *l, const Type *type) {
    if (LIKELY(!type_has_variable_size(type)))
        return ir_integer(&l->ir, IR_I64, (int64_t)type->size);
    return lower_load(l, lower_local(l, type->size_variable), type->size_variable->type);
}

// Notes a promise on the result of `left` and `right`, unless the builder has folded that away. It
// turns subtraction and multiplication by a constant into other operations, which overflow at other
// times if the constant is the least of its type.
static NO_INLINE IrValue promise(Lowering *l, unsigned note, IrValue value, IrValue left,
                                 IrValue right) {
    IrInstruction *made = &l->ir.instructions.items[value];
    int64_t bits;
    uint64_t least = UINT64_MAX << (8 * ir_types[MIN(made->type, IR_I64)].size - 1);
    bool has_least = (ir_is_constant(&l->ir, left, &bits) && (uint64_t)bits == least) ||
                     (ir_is_constant(&l->ir, right, &bits) && (uint64_t)bits == least);
    bool is_new =
        value != left && value != right && !(ir_operations[made->operation].traits & IR_FIXED);
    bool may_wrap = l->dialect->wraps || l->restraints & RESTRAIN_OVERFLOW || l->sanitizer ||
                    (note == IR_IN_OBJECT && (l->dialect->wraps_pointers || made->a != left));
    if (is_new && !has_least && !may_wrap)
        made->notes |= note;
    return value;
}

static bool cannot_overflow(NodeKind kind, const Type *type) {
    return (kind == NODE_ADD || kind == NODE_SUBTRACT || kind == NODE_MULTIPLY ||
            kind == NODE_NEGATE) &&
           type->is_signed && type_is_word(type);
}

static IrValue step_pointer(Lowering *l, NodeKind kind, Operand pointer, IrValue index) {
    const Type *element = pointer.type->base;
    IrValue bytes = index;
    if (element->size != 1) {
        IrValue size = lower_size(l, element);
        bytes = ir_binary(&l->ir, IR_MUL, index, size);
        if (UNLIKELY(l->optimizes) && !l->dialect->wraps_pointers)
            promise(l, IR_NO_SIGNED_WRAP, bytes, index, size);
    }
    IrValue value =
        ir_binary(&l->ir, kind == NODE_POINTER_ADD ? IR_ADD : IR_SUB, pointer.value, bytes);
    return UNLIKELY(l->optimizes) ? promise(l, IR_IN_OBJECT, value, pointer.value, bytes) : value;
}

static IrValue pointer_operation(Lowering *l, NodeKind kind, Operand left, IrValue right) {
    const Type *element = left.type->base;
    if (kind != NODE_POINTER_DIFFERENCE)
        return step_pointer(l, kind, left, right);
    IrValue bytes = ir_binary(&l->ir, IR_SUB, left.value, right);
    IrValue count = is_power_of_two(element->size)
                        ? lower_with(l, IR_SAR, bytes, __builtin_ctzll(element->size))
                        : ir_binary(&l->ir, IR_SDIV, bytes, lower_size(l, element));
    return UNLIKELY(l->optimizes) ? promise(l, IR_EXACT, count, bytes, bytes) : count;
}

IrValue lower_operation(Lowering *l, NodeKind kind, const Type *type, Operand left, Operand right) {
    if (kind >= NODE_POINTER_ADD)
        return pointer_operation(l, kind, left, right.value);
    if (UNLIKELY(left.type->kind == TYPE_COMPLEX || right.type->kind == TYPE_COMPLEX))
        return lower_complex_operation(l, kind, type, left, right);
    if (UNLIKELY(type->kind == TYPE_VECTOR))
        return lower_vector_operation(l, kind, type, left, right);
    if (is_comparison(kind))
        return lower_comparison(l, kind, left.type, left.value, right.value);
    if (UNLIKELY(l->optimizes) && cannot_overflow(kind, type))
        return promise(l, IR_NO_SIGNED_WRAP,
                       lower_arithmetic(l, kind, type, left.value, right.value), left.value,
                       right.value);
    return lower_arithmetic(l, kind, type, left.value, right.value);
}

IrValue lower_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value) {
    if (type->kind == TYPE_COMPLEX)
        return lower_complex_unary(l, kind, type, value);
    if (type->kind == TYPE_VECTOR)
        return lower_vector_unary(l, kind, type, value);
    if (UNLIKELY(l->optimizes) && cannot_overflow(kind, type))
        return promise(l, IR_NO_SIGNED_WRAP, ir_unary(&l->ir, IR_NEG, value), value, value);
    if (!type_is_floating(type))
        return lower_wrap(l, ir_unary(&l->ir, kind == NODE_NEGATE ? IR_NEG : IR_NOT, value), type);
    value = ir_unary(&l->ir, IR_FNEG, lower_widen_half(l, value));
    return ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, lower_type(l, type), value);
}
