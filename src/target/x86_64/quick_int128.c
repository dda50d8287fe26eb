// 128-bit integers. They live in memory, and are worked on in %rdx and %rax.
#include "target/x86_64/quick.h"

#define PAIR (ONLY(X86_RAX) | ONLY(X86_RDX))

static X86Operand high_half(X86Operand memory) {
    return x86_displaced(memory, 8);
}

static void take_into_pair(Quick *quick, const X86Plan *plan) {
    quick_claim(quick, PAIR);
    RegisterSet held = quick->held;
    X86Operand memory = x86_take(quick, plan);
    x86_move(quick, IR_I64, X86_RAX, memory);
    x86_move(quick, IR_I64, X86_RDX, high_half(memory));
    quick->held = held;
}

// Loads `a` into the pair, and returns where `b` is.
static X86Operand load_operands(Quick *quick, IrValue a, IrValue b) {
    X86Plan left, right;
    x86_plan(quick, &left, a, NO_HINT);
    x86_plan(quick, &right, b, NO_HINT);
    take_into_pair(quick, &left);
    return x86_take(quick, &right);
}

static void add_or_combine(Quick *quick, const IrInstruction *instruction) {
    X86Operand right = load_operands(quick, instruction->a, instruction->b);
    X86Opcode low = x86_arithmetic_opcode(instruction->operation);
    X86Opcode high = low == X86_ADD_RM_R ? X86_ADC_RM_R : low == X86_SUB_RM_R ? X86_SBB_RM_R : low;
    emit_arithmetic(quick, low, 8, x86_register(X86_RAX), right);
    emit_arithmetic(quick, high, 8, x86_register(X86_RDX), high_half(right));
}

// The full product of two 64-bit numbers is one instruction.
static void multiply_words(Quick *quick, const IrInstruction *a, const IrInstruction *b) {
    X86Plan left, right;
    x86_plan(quick, &left, a->a, X86_RAX);
    x86_plan(quick, &right, b->a, NO_HINT);
    x86_take_into(quick, &left, IR_I64, X86_RAX, ONLY(X86_RDX));
    emit1(quick, a->operation == IR_SEXT ? X86_IMUL : X86_MUL, 8,
          x86_take_stored(quick, &right, IR_I64));
}

static void multiply(Quick *quick, const IrInstruction *product) {
    if (quick_multiplies_words(quick, product)) {
        multiply_words(quick, &quick->code[product->a], &quick->code[product->b]);
        return;
    }
    X86Operand right = load_operands(quick, product->a, product->b);
    X86Register cross = quick_allocate(quick, IR_I64, NO_HINT);
    x86_move(quick, IR_I64, cross, high_half(right));
    emit_registers(quick, X86_IMUL_R_RM, 8, cross, X86_RAX);
    emit_to(quick, X86_IMUL_R_RM, 8, X86_RDX, right);
    emit_registers(quick, X86_ADD_RM_R, 8, cross, X86_RDX);
    emit1(quick, X86_MUL, 8, right);
    emit_registers(quick, X86_ADD_RM_R, 8, X86_RDX, cross);
}

// Bits move from the half `from` to the half `to`: by the count modulo 64, and then by a whole
// word.
static void shift(Quick *quick, const IrInstruction *instruction) {
    static const uint16_t opcodes[] = {X86_SHL_RM_CL, X86_SHR_RM_CL, X86_SAR_RM_CL};
    bool is_left = instruction->operation == IR_SHL;
    X86Register from = is_left ? X86_RAX : X86_RDX;
    X86Register to = is_left ? X86_RDX : X86_RAX;
    X86Plan number, count;
    x86_plan(quick, &number, instruction->a, NO_HINT);
    x86_plan(quick, &count, instruction->b, X86_RCX);
    x86_take_into(quick, &count, quick_type(quick, instruction->b), X86_RCX, 0);
    take_into_pair(quick, &number);
    x86_emit(quick->stream, &(X86Instruction){.opcode = is_left ? X86_SHLD_CL : X86_SHRD_CL,
                                              .size = 8,
                                              .operands = {x86_register(to), x86_register(from),
                                                           x86_register(X86_RCX)}});
    emit_registers(quick, opcodes[instruction->operation - IR_SHL], 8, from, X86_RCX);
    ObjSymbol done = quick_new_label(quick);
    emit_number(quick, X86_TEST_RM_I, 1, X86_RCX, 64);
    x86_jump(quick->stream, X86_CC_E, done);
    x86_move(quick, IR_I64, to, x86_register(from));
    if (instruction->operation == IR_SAR)
        emit_number(quick, X86_SAR_RM_I, 8, from, 63);
    else
        x86_move(quick, IR_I64, from, x86_immediate(0));
    stream_define(quick->stream, done);
}

static void extend(Quick *quick, const IrInstruction *extension) {
    IrType from = quick_type(quick, extension->a);
    bool is_signed = extension->operation == IR_SEXT;
    X86Plan plan;
    x86_plan(quick, &plan, extension->a, X86_RAX);
    x86_take_into(quick, &plan, from, X86_RAX, ONLY(X86_RDX));
    if (from != IR_I64)
        x86_emit_extension(quick, is_signed, from, 8, X86_RAX, x86_register(X86_RAX));
    if (is_signed)
        emit0(quick, X86_CQTO);
    else
        x86_move(quick, IR_I64, X86_RDX, x86_immediate(0));
}

static void unary(Quick *quick, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    X86Opcode opcode = operation == IR_NEG ? X86_NEG : operation == IR_NOT ? X86_NOT : X86_BSWAP;
    X86Plan plan;
    x86_plan(quick, &plan, instruction->a, NO_HINT);
    take_into_pair(quick, &plan);
    emit1(quick, opcode, 8, x86_register(X86_RAX));
    if (operation == IR_NEG)
        emit_number(quick, X86_ADC_RM_I, 8, X86_RDX, 0);
    emit1(quick, opcode, 8, x86_register(X86_RDX));
    if (operation == IR_BSWAP)
        emit_registers(quick, X86_XCHG, 8, X86_RDX, X86_RAX);
}

void x86_quick_int128(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    switch (instruction->operation) {
    case IR_ADD ... IR_XOR:
        add_or_combine(quick, instruction);
        break;
    case IR_MUL:
        multiply(quick, instruction);
        break;
    case IR_SDIV ... IR_UREM:
        quick_by_helper(quick, value);
        return;
    case IR_SHL ... IR_SAR:
        shift(quick, instruction);
        break;
    case IR_SEXT ... IR_ZEXT:
        extend(quick, instruction);
        break;
    default:
        unary(quick, instruction);
    }
    quick_define_result(quick, value);
}

X86Condition x86_compare_int128(Quick *quick, IrValue value) {
    const IrInstruction *comparison = &quick->code[value];
    IrOperation operation = comparison->operation;
    bool is_swapped = quick_swaps_order(operation);
    X86Operand right = is_swapped ? load_operands(quick, comparison->b, comparison->a)
                                  : load_operands(quick, comparison->a, comparison->b);
    emit_to(quick, X86_SUB_R_RM, 8, X86_RAX, right);
    emit_to(quick, X86_SBB_R_RM, 8, X86_RDX, high_half(right));
    if (operation <= IR_NE)
        emit_registers(quick, X86_OR_RM_R, 8, X86_RAX, X86_RDX);
    return x86_comparison_condition(is_swapped ? ir_mirrored(operation) : operation);
}
