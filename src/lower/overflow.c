// Checked arithmetic: the operands and the result may each be of any integer type, and the result
// is compared with the exact one.
#include "lower/lowering.h"

static bool fits_in(const Type *type, const Type *wider) {
    if (type->is_signed == wider->is_signed)
        return type->width <= wider->width;
    return wider->is_signed && type->width < wider->width;
}

// A constant often fits where its type does not.
static bool value_fits_in(Lowering *l, Operand operand, const Type *type) {
    int64_t bits;
    return fits_in(operand.type, type) ||
           (ir_is_constant(&l->ir, operand.value, &bits) && bits >= 0 && bits <= INT32_MAX);
}

static IrOperation wrapping_operation(NodeKind kind) {
    return kind == NODE_ADD ? IR_ADD : kind == NODE_SUBTRACT ? IR_SUB : IR_MUL;
}

// The bits above the 128th of an integer that has been extended to 128: an IR_I32, 0 or -1.
static IrValue upper_part(Lowering *l, IrValue value, bool is_signed) {
    return is_signed ? lower_resize(l, lower_with(l, IR_SAR, value, 127), false, IR_I32)
                     : lower_zero(l, IR_I32);
}

static IrValue magnitude(Lowering *l, IrValue value, IrValue upper) {
    IrValue sign = lower_resize(l, upper, true, IR_I128);
    return ir_binary(&l->ir, IR_SUB, ir_binary(&l->ir, IR_XOR, value, sign), sign);
}

// The upper part of an exact product, or something other than 0 and -1 if it needs more bits.
static IrValue upper_product(Lowering *l, const IrValue low[2], const IrValue upper[2]) {
    IrFunction *ir = &l->ir;
    IrValue a = magnitude(l, low[0], upper[0]);
    IrValue b = magnitude(l, low[1], upper[1]);
    IrValue product = ir_binary(ir, IR_MUL, a, b);
    IrValue a_is_zero = ir_compare(ir, IR_EQ, a, lower_zero(l, IR_I128));
    IrValue divisor = ir_binary(ir, IR_OR, a, lower_resize(l, a_is_zero, false, IR_I128));
    IrValue differs = ir_compare(ir, IR_NE, ir_binary(ir, IR_UDIV, product, divisor), b);
    IrValue is_lost = ir_compare(ir, IR_UGT, differs, a_is_zero);
    IrValue sign = ir_binary(ir, IR_MUL, ir_binary(ir, IR_XOR, upper[0], upper[1]),
                             ir_compare(ir, IR_NE, product, lower_zero(l, IR_I128)));
    return ir_binary(ir, IR_XOR, sign, is_lost);
}

static IrValue upper_result(Lowering *l, NodeKind kind, const IrValue low[2],
                            const IrValue upper[2], IrValue result) {
    IrFunction *ir = &l->ir;
    if (kind == NODE_MULTIPLY)
        return upper_product(l, low, upper);
    IrValue carry = kind == NODE_ADD ? ir_compare(ir, IR_ULT, result, low[0])
                                     : ir_compare(ir, IR_ULT, low[0], low[1]);
    IrOperation operation = wrapping_operation(kind);
    return ir_binary(ir, operation, ir_binary(ir, operation, upper[0], upper[1]), carry);
}

IrValue lower_overflow(Lowering *l, NodeKind kind, const Type *type, Operand left, Operand right,
                       IrValue *result) {
    static const uint8_t checks[][2] = {[NODE_ADD] = {IR_UADD_OVERFLOWS, IR_SADD_OVERFLOWS},
                                        [NODE_SUBTRACT] = {IR_USUB_OVERFLOWS, IR_SSUB_OVERFLOWS},
                                        [NODE_MULTIPLY] = {IR_UMUL_OVERFLOWS, IR_SMUL_OVERFLOWS}};
    IrFunction *ir = &l->ir;
    bool is_native = (type->width == 32 || type->width == 64) && value_fits_in(l, left, type) &&
                     value_fits_in(l, right, type);
    IrType working = is_native ? lower_type(l, type) : IR_I128;
    IrValue low[2];
    low[0] = lower_resize(l, left.value, left.type->is_signed, working);
    low[1] = lower_resize(l, right.value, right.type->is_signed, working);
    IrValue exact = ir_binary(ir, wrapping_operation(kind), low[0], low[1]);
    *result = lower_wrap(l, lower_resize(l, exact, false, lower_type(l, type)), type);
    if (is_native)
        return ir_compare(ir, checks[kind][type->is_signed], low[0], low[1]);
    IrValue extended = lower_resize(l, *result, type->is_signed, IR_I128);
    IrValue differs = ir_compare(ir, IR_NE, extended, exact);
    if (type->width <= 64 && left.type->width <= 64 && right.type->width <= 64)
        return differs;
    IrValue upper[2];
    upper[0] = upper_part(l, low[0], left.type->is_signed);
    upper[1] = upper_part(l, low[1], right.type->is_signed);
    IrValue wanted = upper_result(l, kind, low, upper, exact);
    return ir_binary(ir, IR_OR, differs,
                     ir_compare(ir, IR_NE, wanted, upper_part(l, extended, type->is_signed)));
}
