// 128-bit integers. They live in memory, and are worked on in pairs of registers.
#include "target/aarch64/quick.h"

// Registers that may be changed.
typedef struct {
    unsigned low;
    unsigned high;
} Halves;

static void emit_wide(Quick *quick, uint32_t opcode, unsigned d, unsigned n, unsigned m) {
    emit(quick, a64_dnm(opcode | A64_WIDE, d, n, m));
}

static Halves allocate_halves(Quick *quick) {
    unsigned low = quick_allocate(quick, IR_I64, NO_HINT);
    return (Halves){low, quick_allocate(quick, IR_I64, NO_HINT)};
}

// Takes a ready value.
static Halves take_halves(Quick *quick, IrValue value) {
    Halves halves = allocate_halves(quick);
    if (quick->code[value].operation == IR_WIDE_CONSTANT) {
        IrWide bits = constant_bits(quick->function, &quick->code[value]);
        a64_load_constant(quick->stream, halves.low, bits.low, 8);
        a64_load_constant(quick->stream, halves.high, bits.high, 8);
    } else {
        a64_access_pair(quick, A64_LDP_X, halves.low, halves.high, a64_locate(quick, value));
        quick_release(quick, value);
    }
    return halves;
}

static Halves take_both(Quick *quick, IrValue a, IrValue b, Halves *right) {
    quick_prepare(quick, a, NO_HINT);
    quick_prepare(quick, b, NO_HINT);
    *right = take_halves(quick, b);
    return take_halves(quick, a);
}

static Halves add_or_combine(Quick *quick, const IrInstruction *instruction) {
    Halves right;
    Halves left = take_both(quick, instruction->a, instruction->b, &right);
    uint32_t low = a64_arithmetic_opcode(instruction->operation);
    uint32_t high = low == A64_ADD ? A64_ADC : low == A64_SUB ? A64_SBC : low;
    emit_wide(quick, high == low ? low : low | A64_SETS_FLAGS, left.low, left.low, right.low);
    emit_wide(quick, high, left.high, left.high, right.high);
    return left;
}

static Halves multiply(Quick *quick, const IrInstruction *product) {
    const IrInstruction *a = &quick->code[product->a];
    const IrInstruction *b = &quick->code[product->b];
    if (quick_multiplies_words(quick, product)) {
        uint32_t factors = a64_take_pair(quick, A64_WIDE, a->a, b->a);
        Halves result = allocate_halves(quick);
        emit(quick, a64_d(factors | A64_MUL, result.low));
        emit(quick,
             a64_d(factors | (a->operation == IR_SEXT ? A64_SMULH : A64_UMULH), result.high));
        return result;
    }
    Halves right;
    Halves left = take_both(quick, product->a, product->b, &right);
    emit_wide(quick, A64_UMULH, SPARE, left.low, right.low);
    emit(quick, a64_dnma(A64_MADD | A64_WIDE, SPARE, left.low, right.high, SPARE));
    emit(quick, a64_dnma(A64_MADD | A64_WIDE, left.high, left.high, right.low, SPARE));
    emit_wide(quick, A64_MUL, left.low, left.low, right.low);
    return left;
}

// Bits move from the half `from` to the half `to`.
static void shift_by_number(Quick *quick, A64Shift shift, Halves halves, unsigned count) {
    unsigned from = shift == A64_LSL ? halves.low : halves.high;
    unsigned to = shift == A64_LSL ? halves.high : halves.low;
    if (count >= 64) {
        emit(quick, a64_dn(a64_shift(shift, 8, count - 64), to, from));
        emit(quick, shift == A64_ASR ? a64_dn(a64_shift(shift, 8, 63), from, from)
                                     : a64_d(A64_MOVZ, from));
    } else if (count != 0) {
        emit(quick, a64_dnm(a64_extract(8, shift == A64_LSL ? 64 - count : count), to, halves.high,
                            halves.low));
        emit(quick, a64_dn(a64_shift(shift, 8, count), from, from));
    }
}

// The same by the count modulo 64, and then perhaps by a whole word.
static void shift_by_register(Quick *quick, A64Shift shift, Halves halves, unsigned count) {
    bool is_left = shift == A64_LSL;
    unsigned from = is_left ? halves.low : halves.high;
    unsigned to = is_left ? halves.high : halves.low;
    emit(quick, a64_dn(a64_shift(is_left ? A64_LSR : A64_LSL, 8, 1), SPARE, from));
    emit_wide(quick, A64_ORN, ADDRESS_SPARE, A64_ZR, count);
    emit_wide(quick, is_left ? A64_LSRV : A64_LSLV, SPARE, SPARE, ADDRESS_SPARE);
    emit_wide(quick, is_left ? A64_LSLV : A64_LSRV, to, to, count);
    emit_wide(quick, A64_ORR, to, to, SPARE);
    emit_wide(quick,
              is_left            ? A64_LSLV
              : shift == A64_LSR ? A64_LSRV
                                 : A64_ASRV,
              from, from, count);
    if (shift == A64_ASR)
        emit(quick, a64_dn(a64_shift(shift, 8, 63), SPARE, from));
    emit(quick, a64_dn(A64_ANDS_IMMEDIATE, A64_ZR, count) | a64_logical_immediate(64, 4));
    emit_wide(quick, A64_CSEL | a64_if(A64_EQ), to, to, from);
    emit_wide(quick, A64_CSEL | a64_if(A64_EQ), from, from, shift == A64_ASR ? SPARE : A64_ZR);
}

static Halves shift(Quick *quick, const IrInstruction *instruction) {
    A64Shift kind = A64_LSL + (instruction->operation - IR_SHL);
    quick_prepare(quick, instruction->a, NO_HINT);
    IrValue count = a64_plan(quick, instruction->b, NO_HINT);
    Halves halves = take_halves(quick, instruction->a);
    if (quick->code[count].operation == IR_CONSTANT)
        shift_by_number(quick, kind, halves, quick->code[count].a & 127);
    else
        shift_by_register(quick, kind, halves, quick_take_value(quick, count));
    return halves;
}

static Halves extend(Quick *quick, const IrInstruction *extension) {
    bool is_signed = extension->operation == IR_SEXT;
    unsigned low = a64_extended_operand(quick, extension->a, is_signed, 8);
    if (is_signed)
        emit(quick, a64_dn(a64_shift(A64_ASR, 8, 63), SPARE, low));
    return (Halves){low, is_signed ? SPARE : A64_ZR};
}

static Halves unary(Quick *quick, const IrInstruction *instruction) {
    quick_prepare(quick, instruction->a, NO_HINT);
    Halves halves = take_halves(quick, instruction->a);
    if (instruction->operation == IR_BSWAP) {
        emit(quick, a64_dn(A64_REV64, halves.low, halves.low));
        emit(quick, a64_dn(A64_REV64, halves.high, halves.high));
        return (Halves){halves.high, halves.low};
    }
    bool negates = instruction->operation == IR_NEG;
    emit_wide(quick, negates ? A64_SUBS : A64_ORN, halves.low, A64_ZR, halves.low);
    emit_wide(quick, negates ? A64_SBC : A64_ORN, halves.high, A64_ZR, halves.high);
    return halves;
}

static Halves compute(Quick *quick, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_ADD ... IR_XOR:
        return add_or_combine(quick, instruction);
    case IR_MUL:
        return multiply(quick, instruction);
    case IR_SHL ... IR_SAR:
        return shift(quick, instruction);
    case IR_SEXT ... IR_ZEXT:
        return extend(quick, instruction);
    default:
        return unary(quick, instruction);
    }
}

void a64_quick_int128(Quick *quick, IrValue value) {
    Halves result = compute(quick, &quick->code[value]);
    a64_access_pair(quick, A64_STP_X, result.low, result.high, a64_define_in_frame(quick, value));
    quick->held = 0;
}

A64Condition a64_compare_int128(Quick *quick, IrValue value) {
    const IrInstruction *comparison = &quick->code[value];
    IrOperation operation = comparison->operation;
    bool is_swapped = quick_swaps_order(operation);
    Halves right;
    Halves left = is_swapped ? take_both(quick, comparison->b, comparison->a, &right)
                             : take_both(quick, comparison->a, comparison->b, &right);
    emit_wide(quick, A64_SUBS, A64_ZR, left.low, right.low);
    if (operation <= IR_NE)
        emit_wide(quick, A64_CCMP | a64_if(A64_EQ), 0, left.high, right.high);
    else
        emit_wide(quick, A64_SBCS, A64_ZR, left.high, right.high);
    return a64_comparison_condition(is_swapped ? ir_mirrored(operation) : operation);
}
