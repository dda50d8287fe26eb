// Complex numbers, of floats or of integers. A real operand is not made complex first, which would
// lose signed zeros and infinities (C17 G.5).
#include "lower/lowering.h"

typedef struct {
    IrValue real;
    IrValue imaginary;
} Parts;

// The imaginary part of a real operand is zero.
static Parts parts_of(Lowering *l, Operand operand) {
    if (operand.type->kind != TYPE_COMPLEX)
        return (Parts){operand.value, lower_zero(l, lower_type(l, operand.type))};
    const Type *part = operand.type->base;
    bool is_volatile = operand.type->qualifiers & QUALIFIER_VOLATILE;
    IrValue real = ir_load(&l->ir, lower_type(l, part), operand.value, 0, is_volatile);
    return (Parts){real, ir_load(&l->ir, lower_type(l, part), operand.value, (int32_t)part->size,
                                 is_volatile)};
}

IrValue lower_complex(Lowering *l, const Type *type, IrValue real, IrValue imaginary) {
    IrValue address = lower_temporary(l, type);
    ir_store(&l->ir, address, 0, real, false);
    ir_store(&l->ir, address, (int32_t)type->base->size, imaginary, false);
    return address;
}

// libgcc takes care of overflow, infinities and NaNs.
static IrValue call_runtime(Lowering *l, NodeKind kind, const Type *type, Parts a, Parts b) {
    static const char *const names[][2] = {
        [FLOAT_BINARY16] = {"__mulhc3", "__divhc3"},  [FLOAT_BINARY32] = {"__mulsc3", "__divsc3"},
        [FLOAT_BINARY64] = {"__muldc3", "__divdc3"},  [FLOAT_EXTENDED80] = {"__mulxc3", "__divxc3"},
        [FLOAT_BINARY128] = {"__multc3", "__divtc3"},
    };
    const Type *part = type->base;
    IrPassed arguments[] = {lower_passed(l, part, a.real), lower_passed(l, part, a.imaginary),
                            lower_passed(l, part, b.real), lower_passed(l, part, b.imaginary)};
    IrValue result = lower_temporary(l, type);
    lower_runtime_call(l, names[part->format][kind == NODE_DIVIDE], lower_passed(l, type, result),
                       arguments, COUNT_OF(arguments));
    return result;
}

// a * b plus or minus c * d.
static IrValue combine_products(Lowering *l, NodeKind kind, const Type *part, IrValue a, IrValue b,
                                IrValue c, IrValue d) {
    IrValue first = lower_arithmetic(l, NODE_MULTIPLY, part, a, b);
    return lower_arithmetic(l, kind, part, first, lower_arithmetic(l, NODE_MULTIPLY, part, c, d));
}

static Parts plain_product(Lowering *l, const Type *part, Parts a, Parts b) {
    IrValue real =
        combine_products(l, NODE_SUBTRACT, part, a.real, b.real, a.imaginary, b.imaginary);
    return (Parts){real,
                   combine_products(l, NODE_ADD, part, a.real, b.imaginary, a.imaginary, b.real)};
}

// Only a product that comes out as NaN needs libgcc, to recover any infinity.
static IrValue checked_product(Lowering *l, const Type *type, Parts a, Parts b) {
    Parts product = plain_product(l, type->base, a, b);
    IrValue result = lower_complex(l, type, product.real, product.imaginary);
    IrLabel end = ir_new_label(&l->ir);
    ir_branch(&l->ir, ir_compare(&l->ir, IR_UNORDERED, product.real, product.imaginary), false,
              end);
    lower_write(l, result, type, call_runtime(l, NODE_MULTIPLY, type, a, b));
    ir_place_label(&l->ir, end);
    return result;
}

static Parts each_with(Lowering *l, NodeKind kind, const Type *part, Parts a, IrValue real) {
    IrValue first = lower_arithmetic(l, kind, part, a.real, real);
    return (Parts){first, lower_arithmetic(l, kind, part, a.imaginary, real)};
}

static Parts integer_quotient(Lowering *l, const Type *part, Parts a, Parts b) {
    IrValue norm = combine_products(l, NODE_ADD, part, b.real, b.real, b.imaginary, b.imaginary);
    Parts conjugate = {b.real, lower_unary(l, NODE_NEGATE, part, b.imaginary)};
    return each_with(l, NODE_DIVIDE, part, plain_product(l, part, a, conjugate), norm);
}

static IrValue compare(Lowering *l, NodeKind kind, const Type *part, Parts a, Parts b) {
    IrValue real = lower_comparison(l, kind, part, a.real, b.real);
    return ir_binary(&l->ir, kind == NODE_EQUAL ? IR_AND : IR_OR, real,
                     lower_comparison(l, kind, part, a.imaginary, b.imaginary));
}

NO_INLINE IrValue lower_complex_operation(Lowering *l, NodeKind kind, const Type *type,
                                          Operand left, Operand right) {
    bool left_is_real = left.type->kind != TYPE_COMPLEX;
    bool right_is_real = right.type->kind != TYPE_COMPLEX;
    const Type *part = left_is_real ? right.type->base : left.type->base;
    Parts a = parts_of(l, left);
    Parts b = parts_of(l, right);
    Parts result;
    if (is_comparison(kind))
        return compare(l, kind, part, a, b);
    if (kind == NODE_ADD || kind == NODE_SUBTRACT) {
        result.real = lower_arithmetic(l, kind, part, a.real, b.real);
        if (right_is_real)
            result.imaginary = a.imaginary;
        else if (!left_is_real)
            result.imaginary = lower_arithmetic(l, kind, part, a.imaginary, b.imaginary);
        else
            result.imaginary =
                kind == NODE_ADD ? b.imaginary : lower_unary(l, NODE_NEGATE, part, b.imaginary);
    } else if (right_is_real) {
        result = each_with(l, kind, part, a, b.real);
    } else if (left_is_real && kind == NODE_MULTIPLY) {
        result = each_with(l, kind, part, b, a.real);
    } else if (type_is_floating(part)) {
        bool is_inline = l->optimizes && kind == NODE_MULTIPLY &&
                         (part->kind == TYPE_FLOAT || part->kind == TYPE_DOUBLE ||
                          part->format == FLOAT_EXTENDED80);
        return is_inline ? checked_product(l, type, a, b) : call_runtime(l, kind, type, a, b);
    } else {
        result =
            kind == NODE_MULTIPLY ? plain_product(l, part, a, b) : integer_quotient(l, part, a, b);
    }
    return lower_complex(l, type, result.real, result.imaginary);
}

IrValue lower_complex_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value) {
    Parts parts = parts_of(l, (Operand){value, type});
    if (kind == NODE_NEGATE)
        parts.real = lower_unary(l, NODE_NEGATE, type->base, parts.real);
    return lower_complex(l, type, parts.real,
                         lower_unary(l, NODE_NEGATE, type->base, parts.imaginary));
}

IrValue lower_complex_convert(Lowering *l, IrValue value, const Type *from, const Type *to) {
    if (from->canonical == to->canonical)
        return value;
    if (from->kind != TYPE_COMPLEX) {
        IrValue real = lower_convert(l, value, from, to->base);
        return lower_complex(l, to, real, lower_zero(l, lower_type(l, to->base)));
    }
    Parts parts = parts_of(l, (Operand){value, from});
    if (to->kind != TYPE_COMPLEX)
        return lower_convert(l, parts.real, from->base, to);
    IrValue real = lower_convert(l, parts.real, from->base, to->base);
    return lower_complex(l, to, real, lower_convert(l, parts.imaginary, from->base, to->base));
}

IrValue lower_complex_truth(Lowering *l, IrValue value, const Type *type, bool when) {
    IrValue zero = lower_zero(l, lower_type(l, type->base));
    return compare(l, when ? NODE_NOT_EQUAL : NODE_EQUAL, type->base,
                   parts_of(l, (Operand){value, type}), (Parts){zero, zero});
}
