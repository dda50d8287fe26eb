// Integer division of up to 64 bits. A constant divisor turns it into shifts or a multiplication.
#include "codegen/division.h"
#include "target/aarch64/quick.h"

// Each of these four works in the spare registers, and returns the instruction that is still needed
// to give `dividend` / `divisor`.

static uint32_t divide_by_power_of_two(Quick *quick, unsigned dividend, unsigned size,
                                       uint64_t divisor) {
    unsigned shift = __builtin_ctzll(divisor);
    emit(quick, a64_dn(a64_shift(A64_ASR, size, 8 * size - 1), SPARE, dividend));
    emit(quick, a64_dnm(A64_ADD | a64_width(size), SPARE, dividend, SPARE) |
                    a64_shifted(A64_LSR, 8 * size - shift));
    return a64_dn(a64_shift(A64_ASR, size, shift), 0, SPARE);
}

static uint32_t divide_signed(Quick *quick, unsigned dividend, unsigned size, uint64_t divisor) {
    Reciprocal reciprocal = size == 4 ? reciprocal_signed32(divisor) : reciprocal_signed64(divisor);
    a64_load_constant(quick->stream, ADDRESS_SPARE, reciprocal.multiplier, 8);
    if (size == 4) {
        emit(quick, a64_dn(a64_extend(8, 4, true), SPARE, dividend));
        emit(quick, a64_dnm(A64_MUL | A64_WIDE, SPARE, SPARE, ADDRESS_SPARE));
    } else {
        emit(quick, a64_dnm(A64_SMULH, SPARE, dividend, ADDRESS_SPARE));
        emit(quick, a64_dnm(A64_ADD | A64_WIDE, SPARE, SPARE, dividend));
    }
    emit(quick, a64_dn(a64_shift(A64_ASR, 8, reciprocal.shift), SPARE, SPARE));
    return a64_dnm(A64_SUB | a64_width(size), 0, SPARE, dividend) |
           a64_shifted(A64_ASR, 8 * size - 1);
}

static uint32_t divide_unsigned32(Quick *quick, unsigned dividend, uint32_t divisor) {
    a64_load_constant(quick->stream, ADDRESS_SPARE, reciprocal_unsigned32(divisor), 8);
    a64_move(quick, IR_I32, SPARE, dividend);
    return a64_dnm(A64_UMULH, 0, SPARE, ADDRESS_SPARE);
}

static uint32_t divide_unsigned64(Quick *quick, unsigned dividend, uint64_t divisor) {
    Reciprocal reciprocal = reciprocal_unsigned64(divisor);
    a64_load_constant(quick->stream, ADDRESS_SPARE, reciprocal.multiplier, 8);
    emit(quick, a64_dnm(A64_UMULH, SPARE, dividend, ADDRESS_SPARE));
    emit(quick, a64_dnm(A64_SUB | A64_WIDE, ADDRESS_SPARE, dividend, SPARE));
    emit(quick, a64_dnm(A64_ADD | A64_WIDE, SPARE, SPARE, ADDRESS_SPARE) | a64_shifted(A64_LSR, 1));
    return a64_dn(a64_shift(A64_LSR, 8, reciprocal.shift), 0, SPARE);
}

static uint32_t divide_by_constant(Quick *quick, unsigned dividend, unsigned size, bool is_signed,
                                   uint64_t divisor) {
    if (is_signed)
        return is_power_of_two(divisor) ? divide_by_power_of_two(quick, dividend, size, divisor)
                                        : divide_signed(quick, dividend, size, divisor);
    return size == 4 ? divide_unsigned32(quick, dividend, divisor)
                     : divide_unsigned64(quick, dividend, divisor);
}

void a64_quick_divide(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *division = &quick->code[value];
    if (division->type == IR_I128) {
        quick_by_helper(quick, value);
        return;
    }
    unsigned size = size_of(division->type);
    bool is_signed = division->operation == IR_SDIV || division->operation == IR_SREM;
    int64_t number = ir_constant_bits(&quick->code[division->b]);
    bool is_by_constant = quick->code[division->b].operation == IR_CONSTANT && number >= 2;
    IrValue a = a64_plan(quick, division->a, NO_HINT);
    IrValue b = a64_plan(quick, division->b, NO_HINT);
    unsigned dividend = quick_take_value(quick, a);
    unsigned divisor = is_by_constant ? ADDRESS_SPARE : quick_take_value(quick, b);
    unsigned reg = a64_result_register(quick, value, hint);
    uint32_t word = is_by_constant ? divide_by_constant(quick, dividend, size, is_signed, number)
                                   : a64_dnm((is_signed ? A64_SDIV : A64_UDIV) | a64_width(size), 0,
                                             dividend, divisor);
    if (division->operation > IR_UDIV) {
        emit(quick, a64_d(word, SPARE));
        if (is_by_constant)
            a64_load_constant(quick->stream, divisor, number, size);
        word = a64_dnma(A64_MSUB | a64_width(size), 0, SPARE, divisor, dividend);
    }
    emit(quick, a64_d(word, reg));
    quick_define(quick, value, reg);
}
