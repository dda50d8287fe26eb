// Floating-point and vector arithmetic, conversions, and reading a value's bits as another type.
// IR_F128 is left to libgcc.
#include "target/aarch64/quick.h"

uint32_t a64_vector_opcode(IrOperation operation, IrType type) {
    static const uint32_t scalar[] = {A64_FADD, A64_FSUB, A64_FMUL, A64_FDIV};
    static const uint32_t vector[] = {
        [IR_ADD] = A64_V_ADD,   [IR_SUB] = A64_V_SUB,   [IR_AND] = A64_V_AND,
        [IR_OR] = A64_V_ORR,    [IR_XOR] = A64_V_EOR,   [IR_FADD] = A64_V_FADD,
        [IR_FSUB] = A64_V_FSUB, [IR_FMUL] = A64_V_FMUL, [IR_FDIV] = A64_V_FDIV};
    if (type <= IR_F64)
        return scalar[operation - IR_FADD] | a64_precision(size_of(type));
    uint32_t lanes = operation <= IR_SUB                        ? a64_lanes(1 << (type - IR_I8X16))
                     : operation >= IR_FADD && type == IR_F64X2 ? A64_DOUBLE_LANES
                                                                : 0;
    return vector[operation] | A64_FULL | lanes;
}

void a64_quick_float_arithmetic(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->type == IR_F128) {
        quick_by_helper(quick, value);
        return;
    }
    uint32_t opcode = a64_vector_opcode(instruction->operation, instruction->type);
    a64_define_by(quick, value, a64_take_pair(quick, opcode, instruction->a, instruction->b), hint);
}

static void change_sign_of_f128(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *instruction = &quick->code[value];
    uint32_t change = instruction->operation == IR_FNEG
                          ? A64_EOR_IMMEDIATE | a64_logical_immediate(INT64_MIN, 8)
                          : A64_AND_IMMEDIATE | a64_logical_immediate(INT64_MAX, 8);
    unsigned reg = a64_take_writable(quick, a64_plan(quick, instruction->a, hint), IR_F128, hint);
    emit(quick, a64_dn(A64_FMOV_FROM_UPPER, SPARE, reg));
    emit(quick, a64_dn(change | A64_WIDE, SPARE, SPARE));
    emit(quick, a64_dn(A64_FMOV_TO_UPPER, reg, SPARE));
    quick_define(quick, value, reg);
}

void a64_quick_float_unary(Quick *quick, IrValue value, unsigned hint) {
    static const uint32_t opcodes[] = {A64_FNEG, A64_FABS, A64_FSQRT};
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->type == IR_F128) {
        change_sign_of_f128(quick, value, hint);
        return;
    }
    uint32_t opcode =
        opcodes[instruction->operation - IR_FNEG] | a64_precision(size_of(instruction->type));
    a64_define_by(quick, value, a64_dn(opcode, 0, a64_operand(quick, instruction->a)), hint);
}

// An order raises the invalid exception for any NaN, and equality only for a signalling one.
A64Condition a64_compare_floats(Quick *quick, IrValue value) {
    const IrInstruction *comparison = &quick->code[value];
    IrOperation operation = comparison->operation;
    IrType type = quick_type(quick, comparison->a);
    if (type == IR_F128) {
        operation = quick_compare_by_helper(quick, value);
        emit(quick, a64_dn(A64_SUBS_IMMEDIATE, A64_ZR, A64_X0));
        return a64_comparison_condition(operation);
    }
    bool signals = operation >= IR_FLT && operation <= IR_FGE;
    uint32_t opcode = (signals ? A64_FCMPE : A64_FCMP) | a64_precision(size_of(type));
    const IrInstruction *right = &quick->code[comparison->b];
    if (is_zero_constant(right))
        emit(quick, a64_dn(opcode | A64_FCMP_ZERO, 0, a64_operand(quick, comparison->a)));
    else
        emit(quick, a64_take_pair(quick, opcode, comparison->a, comparison->b));
    return a64_comparison_condition(operation);
}

uint32_t a64_conversion_opcode(IrOperation operation, IrType to, IrType from) {
    static const uint32_t with_integers[] = {A64_SCVTF, A64_UCVTF, A64_FCVTZS, A64_FCVTZU};
    static const uint32_t to_floats[] = {A64_FCVT_TO_H, A64_FCVT_TO_S, A64_FCVT_TO_D};
    if (to == IR_I128 || from == IR_I128 || to == IR_F128 || from == IR_F128)
        return A64_NO_ENCODING;
    if (operation == IR_FLOAT_TO_FLOAT)
        return to_floats[to - IR_F16] | a64_precision(size_of(from));
    // Of the two types, the integer comes first.
    return with_integers[operation - IR_SIGNED_TO_FLOAT] | a64_width_of(MIN(to, from)) |
           a64_precision(size_of(MAX(to, from)));
}

void a64_quick_convert(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *conversion = &quick->code[value];
    uint32_t opcode = a64_conversion_opcode(conversion->operation, conversion->type,
                                            quick_type(quick, conversion->a));
    if (opcode == A64_NO_ENCODING)
        quick_by_helper(quick, value);
    else
        a64_define_by(quick, value, a64_dn(opcode, 0, a64_operand(quick, conversion->a)), hint);
}

void a64_quick_bitcast(Quick *quick, IrValue value, unsigned hint) {
    IrValue source = quick->code[value].a;
    IrType from = quick_type(quick, source);
    IrType type = quick_type(quick, value);
    source = a64_plan(quick, source, NO_HINT);
    if (from == IR_I128) {
        a64_define_from(quick, value, a64_locate(quick, source), hint);
        quick_release(quick, source);
    } else if (type == IR_I128) {
        unsigned bits = quick_take_value(quick, source);
        a64_store_to(quick, from, a64_define_in_frame(quick, value), bits);
        quick->held = 0;
    } else {
        unsigned bits = quick_take_value(quick, source);
        unsigned reg = a64_result_register(quick, value, hint);
        a64_move(quick, type, reg, bits);
        quick_define(quick, value, reg);
    }
}
