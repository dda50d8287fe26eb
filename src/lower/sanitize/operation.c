// Checks on arithmetic: overflow, division, shifts, pointers that wrap round, and floating values
// that do not fit an integer.
#include "lower/sanitize/sanitize.h"

// An operator and what it is applied to.
typedef struct {
    Position at;
    NodeKind kind;
    const Type *type;
    Operand left;
    Operand right;
} Operation;

// The library cannot print a bit-precise integer.
static bool is_plain_integer(const Type *type) {
    return type_is_integer(type) && type->kind != TYPE_BIT_INT;
}

// The check that watches for overflow in `type`, or 0.
static uint32_t overflow_check(const Lowering *l, const Type *type) {
    if (!is_plain_integer(type) || !type->is_signed || l->dialect->wraps)
        return 0;
    return l->checks & (l->checks & SANITIZE_OVERFLOW ? SANITIZE_OVERFLOW : SANITIZE_TRAPV);
}

static IrValue equals(Lowering *l, IrValue value, int64_t number) {
    return ir_compare(&l->ir, IR_EQ, value, ir_integer(&l->ir, ir_type_of(&l->ir, value), number));
}

static IrValue is_most_negative(Lowering *l, Operand x) {
    unsigned __int128 bits = (unsigned __int128)1 << (x.type->width - 1);
    IrValue lowest =
        ir_constant(&l->ir, lower_type(l, x.type), (uint64_t)bits, (uint64_t)(bits >> 64));
    return ir_compare(&l->ir, IR_EQ, x.value, lowest);
}

static Fault fault_of(const Operation *x, uint32_t check, const char *handler) {
    return (Fault){check, handler, x->at, .types = {x->type->canonical},
                   .operands = {x->left, x->right}};
}

static void check_overflow(Lowering *l, const Operation *x) {
    static const struct {
        const char *handler;
        IrOperation test;
    } rows[] = {[NODE_ADD] = {"add_overflow", IR_SADD_OVERFLOWS},
                [NODE_SUBTRACT] = {"sub_overflow", IR_SSUB_OVERFLOWS},
                [NODE_MULTIPLY] = {"mul_overflow", IR_SMUL_OVERFLOWS}};
    Fault fault = fault_of(x, overflow_check(l, x->type), rows[x->kind].handler);
    if (fault.check == 0)
        return;
    IrValue wrapped;
    report_if(l,
              x->type->width == 32 || x->type->width == 64
                  ? ir_compare(&l->ir, rows[x->kind].test, x->left.value, x->right.value)
                  : lower_overflow(l, x->kind, x->type, x->left, x->right, &wrapped),
              true, &fault);
}

static void check_division(Lowering *l, const Operation *x) {
    bool is_floating = type_is_floating(x->type);
    Fault fault =
        fault_of(x, is_floating ? SANITIZE_FLOAT_DIVIDE : SANITIZE_DIVIDE, "divrem_overflow");
    if (l->checks & fault.check)
        report_if(l, lower_truth(l, x->right.value, x->type, false), true, &fault);
    int64_t divisor;
    if (is_floating || !x->type->is_signed || !(l->checks & SANITIZE_OVERFLOW) ||
        (ir_is_constant(&l->ir, x->right.value, &divisor) && divisor != -1))
        return;
    fault.check = SANITIZE_OVERFLOW;
    IrLabel fine = ir_new_label(&l->ir);
    ir_branch(&l->ir, equals(l, x->right.value, -1), false, fine);
    report_if(l, is_most_negative(l, x->left), true, &fault);
    ir_place_label(&l->ir, fine);
}

static void check_shift(Lowering *l, const Operation *x) {
    IrFunction *ir = &l->ir;
    bool tests_count = l->checks & SANITIZE_SHIFT_EXPONENT;
    bool tests_base = l->checks & SANITIZE_SHIFT_BASE && x->kind == NODE_SHIFT_LEFT &&
                      x->type->is_signed && !l->dialect->wraps &&
                      l->dialect->standard >= STANDARD_C99;
    if (!is_plain_integer(x->right.type) || !(tests_count || tests_base))
        return;
    Fault fault = fault_of(x, SANITIZE_SHIFT_EXPONENT, "shift_out_of_bounds");
    fault.types[1] = x->right.type->canonical;
    IrValue count = x->right.value;
    int highest = x->type->width - 1;
    IrValue is_too_far =
        ir_compare(ir, IR_UGT, count, ir_integer(ir, ir_type_of(ir, count), highest));
    if (tests_count)
        report_if(l, is_too_far, true, &fault);
    if (!tests_base)
        return;
    // No bit that is set may reach the sign (C17 6.5.7p4).
    IrLabel fine = ir_new_label(ir);
    ir_branch(ir, is_too_far, true, fine);
    IrValue kept = ir_binary(ir, IR_SUB, ir_integer(ir, IR_I32, highest),
                             lower_resize(l, count, false, IR_I32));
    fault.check = SANITIZE_SHIFT_BASE;
    report_if(l, equals(l, ir_binary(ir, IR_SHR, x->left.value, kept), 0), false, &fault);
    ir_place_label(ir, fine);
}

static IrValue checked_pointer_sum(Lowering *l, const Operation *x) {
    IrFunction *ir = &l->ir;
    IrValue base = x->left.value;
    IrValue distance = ir_binary(ir, IR_MUL, x->right.value, lower_size(l, x->type->base));
    if (x->kind == NODE_POINTER_SUBTRACT)
        distance = ir_binary(ir, IR_SUB, lower_zero(l, IR_I64), distance);
    int64_t bytes;
    IrValue wraps;
    if (!ir_is_constant(ir, distance, &bytes))
        // Flipping the top bit turns the ends of the address space into those of the signed range.
        wraps = ir_compare(ir, IR_SADD_OVERFLOWS, lower_with(l, IR_XOR, base, INT64_MIN), distance);
    else if (bytes != 0)
        wraps = ir_compare(ir, bytes > 0 ? IR_UGE : IR_ULT, base,
                           ir_integer(ir, IR_I64, (int64_t)(0 - (uint64_t)bytes)));
    else
        return base;
    IrLabel fine = ir_new_label(ir);
    ir_branch(ir, wraps, false, fine);
    report(l, &(Fault){
                  SANITIZE_POINTER_OVERFLOW, "pointer_overflow", x->at,
                  .operands = {{.value = base}, {.value = ir_binary(ir, IR_ADD, base, distance)}}});
    ir_place_label(ir, fine);
    return ir_binary(ir, IR_ADD, base, distance);
}

IrValue sanitize_operation(Lowering *l, Position at, NodeKind kind, const Type *type, Operand left,
                           Operand right) {
    const Operation x = {at, kind, type, left, right};
    if ((kind == NODE_POINTER_ADD || kind == NODE_POINTER_SUBTRACT) &&
        l->checks & SANITIZE_POINTER_OVERFLOW && !l->dialect->wraps)
        return checked_pointer_sum(l, &x);
    if (kind == NODE_ADD || kind == NODE_SUBTRACT || kind == NODE_MULTIPLY)
        check_overflow(l, &x);
    else if ((kind == NODE_DIVIDE || kind == NODE_REMAINDER) &&
             (is_plain_integer(type) || type_is_floating(type)))
        check_division(l, &x);
    else if ((kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT) && is_plain_integer(type))
        check_shift(l, &x);
    return lower_operation(l, kind, type, left, right);
}

void sanitize_negation(Lowering *l, Position at, Operand operand) {
    uint32_t check = overflow_check(l, operand.type);
    if (check != 0)
        report_if(l, is_most_negative(l, operand), true,
                  &(Fault){check, "negate_overflow", at, .types = {operand.type->canonical},
                           .operands = {operand}});
}

// Two to the power `exponent`, or its negative.
static IrValue power_of_two(Lowering *l, IrType type, unsigned exponent, bool is_negative) {
    enum { BIAS = 1023, FRACTION_BITS = 52 };
    uint64_t bits = (uint64_t)is_negative << 63 | (uint64_t)(BIAS + exponent) << FRACTION_BITS;
    return ir_convert(&l->ir, IR_FLOAT_TO_FLOAT, type, ir_constant(&l->ir, IR_F64, bits, 0));
}

void sanitize_float_cast(Lowering *l, Operand operand, const Type *to) {
    if (!(l->checks & SANITIZE_FLOAT_CAST))
        return;
    IrFunction *ir = &l->ir;
    IrValue value = lower_widen_half(l, operand.value);
    IrType type = ir_type_of(ir, value);
    IrValue limit = power_of_two(l, type, to->width - to->is_signed, false);
    // One less than the lowest integer may have no floating form; the distance from it is exact
    // wherever it is small.
    IrValue above_lowest = to->is_signed ? ir_binary(ir, IR_FADD, value, limit) : value;
    IrValue fits = ir_compare(ir, IR_FGT, above_lowest, power_of_two(l, type, 0, true));
    fits = ir_binary(ir, IR_AND, fits, ir_compare(ir, IR_FLT, value, limit));
    report_if(l, fits, false,
              &(Fault){SANITIZE_FLOAT_CAST, "float_cast_overflow", ir->position,
                       .types = {operand.type->canonical, to->canonical}, .operands = {operand}});
}
