// Conversions between types (C17 6.3), on values that have been computed.
#include "lower/sanitize/hooks.h"

IrValue lower_extend_bits(Lowering *l, IrValue value, unsigned width, bool is_signed) {
    unsigned excess = 8 * ir_types[ir_type_of(&l->ir, value)].size - width;
    if (excess == 0)
        return value;
    if (!is_signed && width < 64)
        return lower_with(l, IR_AND, value, (int64_t)((UINT64_C(1) << width) - 1));
    return lower_with(l, is_signed ? IR_SAR : IR_SHR, lower_with(l, IR_SHL, value, excess), excess);
}

IrValue lower_widen_half(Lowering *l, IrValue value) {
    bool is_half = ir_type_of(&l->ir, value) == IR_F16;
    return UNLIKELY(is_half) ? ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, IR_F32, value) : value;
}

IrValue lower_truth(Lowering *l, IrValue value, const Type *type, bool when) {
    if (type->kind == TYPE_COMPLEX)
        return lower_complex_truth(l, value, type, when);
    IrOperation operation = l->ir.instructions.items[value].operation;
    if (when && operation >= IR_EQ && operation <= IR_UMUL_OVERFLOWS)
        return value;
    return lower_comparison(l, when ? NODE_NOT_EQUAL : NODE_EQUAL, type, value,
                            lower_zero(l, lower_type(l, type)));
}

// To or from a vector, the bits stay as they are.
static IrValue reinterpret(Lowering *l, IrValue value, const Type *from, const Type *to) {
    if (lower_type(l, from) != IR_VOID && lower_type(l, to) != IR_VOID)
        return ir_convert(&l->ir, IR_BITCAST, lower_type(l, to), value);
    return lower_read(l, lower_in_memory(l, from, value), to);
}

static NO_INLINE IrValue convert_unusual(Lowering *l, IrValue value, const Type *from,
                                         const Type *to) {
    if (to->kind == TYPE_VOID)
        return IR_NO_VALUE;
    if (to->kind == TYPE_VECTOR || from->kind == TYPE_VECTOR)
        return reinterpret(l, value, from, to);
    if (to->kind == TYPE_BOOL)
        return from->kind == TYPE_BOOL
                   ? value
                   : lower_resize(l, lower_truth(l, value, from, true), false, IR_I8);
    if (to->kind == TYPE_COMPLEX || from->kind == TYPE_COMPLEX)
        return lower_complex_convert(l, value, from, to);
    IrType type = lower_type(l, to);
    if (type == IR_VOID)
        return value;
    if (type_is_floating(from) && type_is_floating(to))
        return ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, type, value);
    // An integer narrower than 32 bits goes by way of a signed one of 32.
    if (type_is_floating(to)) {
        bool is_signed = from->is_signed || lower_type(l, from) < IR_I32;
        value = lower_resize(l, value, from->is_signed, MAX(lower_type(l, from), IR_I32));
        return ir_convert(&l->ir, is_signed ? IR_SIGNED_TO_FLOAT : IR_UNSIGNED_TO_FLOAT, type,
                          value);
    }
    if (type_is_floating(from)) {
        if (UNLIKELY(l->checks))
            sanitize_float_cast(l, (Operand){value, from}, to);
        bool is_signed = to->is_signed || type < IR_I32;
        value = ir_convert(&l->ir, is_signed ? IR_FLOAT_TO_SIGNED : IR_FLOAT_TO_UNSIGNED,
                           MAX(type, IR_I32), value);
    }
    return lower_wrap(l, lower_resize(l, value, from->is_signed, type), to);
}

IrValue lower_convert(Lowering *l, IrValue value, const Type *from, const Type *to) {
    IrType type = ir_type_of_kind[to->kind];
    if (LIKELY(ir_is_integer(type) && ir_is_integer(ir_type_of_kind[from->kind]) &&
               to->kind != TYPE_BOOL))
        return lower_resize(l, value, from->is_signed, type);
    return convert_unusual(l, value, from, to);
}
