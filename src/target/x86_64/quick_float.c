// Floating-point and vector arithmetic: SSE for most types, the x87 for IR_F80, whose stack is
// empty between instructions, and libgcc for IR_F128.
#include "target/x86_64/quick.h"

void x86_emit_vex(Quick *quick, X86Opcode opcode, unsigned size, X86Operand first,
                  X86Operand second) {
    X86Instruction instruction = {.opcode = opcode,
                                  .size = size,
                                  .vex_length = MAX(size, 16),
                                  .operands = {first, second, second}};
    if (x86_has_second_source(opcode))
        instruction.operands[1] = first;
    x86_emit(quick->stream, &instruction);
}

void x86_push_x87(Quick *quick, IrType type, X86Operand operand) {
    if (operand.kind == X86_REGISTER) {
        X86Operand copy = x86_temporary(quick);
        x86_store(quick, type, copy, operand);
        operand = copy;
    }
    emit1(quick, type == IR_F80 ? X86_FLDT : type == IR_F64 ? X86_FLDL : X86_FLDS, 0, operand);
    quick->held = 0;
}

void x86_pop_x87(Quick *quick, IrType type, X86Operand memory) {
    emit1(quick, type == IR_F80 ? X86_FSTPT : type == IR_F64 ? X86_FSTPL : X86_FSTPS, 0, memory);
}

static void push_x87_pair(Quick *quick, IrValue under, IrValue top) {
    X86Plan first, second;
    x86_plan(quick, &first, under, NO_HINT);
    x86_plan(quick, &second, top, NO_HINT);
    x86_push_x87(quick, IR_F80, x86_take(quick, &first));
    x86_push_x87(quick, IR_F80, x86_take(quick, &second));
}

static void select_sse(Quick *quick, IrValue value, X86Opcode opcode, X86Register hint) {
    IrType type = quick_type(quick, value);
    X86Plan left, right;
    x86_plan_pair(quick, &left, &right, value, &hint);
    X86Register reg = x86_take_writable(quick, &left, type, hint);
    // A vector in memory would have to be aligned.
    X86Operand operand = size_of(type) >= 16 ? x86_register(x86_take_register(quick, &right, type))
                                             : x86_take(quick, &right);
    emit_vector(quick, opcode, size_of(type), x86_register(reg), operand);
    quick_define(quick, value, reg);
}

X86Opcode x86_vector_opcode(IrOperation operation, IrType type) {
    static const uint16_t sums[][4] = {{X86_PADDB, X86_PADDW, X86_PADDD, X86_PADDQ},
                                       {X86_PSUBB, X86_PSUBW, X86_PSUBD, X86_PSUBQ}};
    static const uint16_t logic[] = {X86_ANDPS, X86_ORPS, X86_XORPS};
    return operation >= IR_FADD  ? x86_float_opcode(operation, type)
           : operation >= IR_AND ? logic[operation - IR_AND]
                                 : sums[operation - IR_ADD][ir_narrow_vector(type) - IR_I8X16];
}

void x86_quick_vector_arithmetic(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    select_sse(quick, value, x86_vector_opcode(instruction->operation, instruction->type), hint);
}

X86Opcode x86_float_opcode(IrOperation operation, IrType type) {
    static const uint16_t opcodes[IR_TYPE_COUNT][4] = {
        [IR_F32] = {X86_ADDSS, X86_SUBSS, X86_MULSS, X86_DIVSS},
        [IR_F64] = {X86_ADDSD, X86_SUBSD, X86_MULSD, X86_DIVSD},
        [IR_F80] = {X86_FADDP, X86_FSUBP, X86_FMULP, X86_FDIVP},
        [IR_F32X4] = {X86_ADDPS, X86_SUBPS, X86_MULPS, X86_DIVPS},
        [IR_F64X2] = {X86_ADDPD, X86_SUBPD, X86_MULPD, X86_DIVPD},
    };
    return opcodes[ir_narrow_vector(type)][operation - IR_FADD];
}

void x86_quick_float_arithmetic(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->type == IR_F128) {
        quick_by_helper(quick, value);
    } else if (instruction->type == IR_F80) {
        push_x87_pair(quick, instruction->a, instruction->b);
        emit0(quick, x86_float_opcode(instruction->operation, IR_F80));
        quick_define_result(quick, value);
    } else {
        select_sse(quick, value, x86_float_opcode(instruction->operation, instruction->type), hint);
    }
}

static void select_x87_unary(Quick *quick, IrValue value, X86Opcode opcode) {
    x86_push_x87(quick, IR_F80, x86_operand(quick, quick->code[value].a, NO_HINT));
    emit0(quick, opcode);
    quick_define_result(quick, value);
}

void x86_quick_float_sign(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    bool is_negation = instruction->operation == IR_FNEG;
    if (instruction->type == IR_F80) {
        select_x87_unary(quick, value, is_negation ? X86_FCHS : X86_FABS);
        return;
    }
    unsigned __int128 mask = (unsigned __int128)1 << (8 * size_of(instruction->type) - 1);
    if (!is_negation)
        mask = ~mask;
    X86Register reg = x86_writable_operand(quick, instruction->a, hint);
    emit_vector(quick, is_negation ? X86_XORPS : X86_ANDPS, 0, x86_register(reg),
                x86_literal(quick, 16, (uint64_t)mask, (uint64_t)(mask >> 64)));
    quick_define(quick, value, reg);
}

void x86_quick_square_root(Quick *quick, IrValue value, X86Register hint) {
    IrType type = quick_type(quick, value);
    if (type == IR_F80) {
        select_x87_unary(quick, value, X86_FSQRT);
        return;
    }
    X86Register reg = x86_writable_operand(quick, quick->code[value].a, hint);
    emit_vectors(quick, type == IR_F32 ? X86_SQRTSS : X86_SQRTSD, 0, reg, reg);
    quick_define(quick, value, reg);
}

// Only "above" and "above or equal" fail for a NaN, so "less" swaps its operands. An order raises
// the invalid exception for any NaN, and equality only for a signalling one.
const FloatComparison x86_float_comparisons[] = {
    [IR_FEQ] = {FLOATS_EQUAL, false, false},   [IR_FNE] = {FLOATS_UNEQUAL, false, false},
    [IR_FLT] = {X86_CC_A, true, true},         [IR_FLE] = {X86_CC_AE, true, true},
    [IR_FGT] = {X86_CC_A, false, true},        [IR_FGE] = {X86_CC_AE, false, true},
    [IR_UNORDERED] = {X86_CC_P, false, false},
};

unsigned x86_compare_floats(Quick *quick, IrValue value) {
    static const uint16_t opcodes[][2] = {
        {X86_UCOMISS, X86_COMISS}, {X86_UCOMISD, X86_COMISD}, {X86_FUCOMIP, X86_FCOMIP}};
    const IrInstruction *comparison = &quick->code[value];
    IrOperation row = comparison->operation;
    IrType type = quick_type(quick, comparison->a);
    if (type == IR_F128) {
        IrOperation test = quick_compare_by_helper(quick, value);
        emit_registers(quick, X86_TEST_RM_R, 4, X86_RAX, X86_RAX);
        return x86_comparison_condition(test);
    }
    IrValue a = x86_float_comparisons[row].is_swapped ? comparison->b : comparison->a;
    IrValue b = x86_float_comparisons[row].is_swapped ? comparison->a : comparison->b;
    X86Opcode opcode = opcodes[type - IR_F32][x86_float_comparisons[row].signals];
    if (type == IR_F80) {
        push_x87_pair(quick, b, a);
        emit_registers(quick, opcode, 0, X86_ST0, X86_ST0 + 1);
        emit1(quick, X86_FSTP_ST, 0, x86_register(X86_ST0));
    } else {
        X86Plan left, right;
        x86_plan(quick, &left, a, NO_HINT);
        x86_plan(quick, &right, b, NO_HINT);
        X86Register reg = x86_take_register(quick, &left, type);
        emit_vector(quick, opcode, 0, x86_register(reg), x86_take(quick, &right));
    }
    return x86_float_comparisons[row].condition;
}
