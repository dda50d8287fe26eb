// Arithmetic on floats and vectors, conversions, and constants for the vector registers.
#include "target/aarch64/select.h"

// The word that makes a constant with no other register, or A64_NO_ENCODING.
static uint32_t constant_word(IrWide bits, unsigned size) {
    if (size == 16)
        return bits.low == bits.high ? a64_vector_constant(bits.low) | A64_FULL : A64_NO_ENCODING;
    uint32_t field = size == 2 ? A64_NO_ENCODING : a64_float_immediate(bits.low, size);
    if (field != A64_NO_ENCODING)
        return A64_FMOV_IMMEDIATE | a64_precision(size) | field;
    return a64_vector_constant(size == 8 ? bits.low : (uint32_t)bits.low * 0x100000001U);
}

void a64_make_constant(Selection *s, Virtual result, const IrInstruction *constant) {
    IrWide bits = constant_bits(&s->ssa->function, constant);
    unsigned size = size_of(constant->type);
    uint32_t word = constant_word(bits, size), words[A64_LONGEST_CONSTANT];
    if (word != A64_NO_ENCODING) {
        a64_make(s, result, word, NO_VIRTUAL, NO_VIRTUAL);
    } else if (size <= 8 && a64_constant_words(words, bits.low, MAX(size, 4)) <= 1U + (size < 8)) {
        details_of(select_begin(s, TUNED_FLOAT, MAX(size, 4)))->immediate = (int64_t)bits.low;
        select_add_result(s, result, A64_FIELD_D);
    } else {
        a64_select_load(s, result, constant->type, select_literal(s, size, bits.low, bits.high));
    }
}

void a64_select_float_arithmetic(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    Virtual n = select_virtual(s, instruction->a), m = select_virtual(s, instruction->b);
    a64_make(s, select_virtual(s, value),
             a64_vector_opcode(instruction->operation, instruction->type), n, m);
}

void a64_select_float_unary(Selection *s, IrValue value) {
    static const uint32_t opcodes[] = {A64_FNEG, A64_FABS, A64_FSQRT};
    const IrInstruction *instruction = &s->code[value];
    uint32_t opcode = opcodes[instruction->operation - IR_FNEG];
    IrValue n = instruction->a;
    Virtual m = NO_VIRTUAL;
    if (opcode == A64_FNEG && a64_folds(s, n, IR_FMUL) && !s->dialect->rounding_math) {
        opcode = A64_FNMUL;
        m = select_virtual(s, s->code[n].b);
        n = s->code[n].a;
    }
    Virtual source = select_virtual(s, n);
    a64_make(s, select_virtual(s, value), opcode | a64_precision(size_of(instruction->type)),
             source, m);
}

void a64_select_conversion(Selection *s, IrValue value) {
    const IrInstruction *conversion = &s->code[value];
    IrType from = select_type(s, conversion->a);
    uint32_t word = a64_conversion_opcode(conversion->operation, conversion->type, from);
    if (word == A64_NO_ENCODING) {
        select_delegate(s, value);
        return;
    }
    Virtual source = select_virtual(s, conversion->a);
    a64_make(s, select_virtual(s, value), word, source, NO_VIRTUAL);
}

void a64_select_bitcast(Selection *s, IrValue value) {
    const IrInstruction *cast = &s->code[value];
    IrType from = select_type(s, cast->a);
    unsigned size = size_of(from);
    Virtual result = select_virtual(s, value);
    IrValue load = select_foldable_load(s, cast->a, size);
    if (load != IR_NO_VALUE) {
        a64_select_load(s, result, cast->type,
                        a64_address(s, s->code[load].a, (int32_t)s->code[load].c, size));
        return;
    }
    Virtual source = select_virtual(s, cast->a);
    uint32_t precision = a64_precision(MAX(size, 4));
    if (from <= IR_I64 && cast->type <= IR_I64)
        a64_make(s, result, a64_mov(8), NO_VIRTUAL, source);
    else
        a64_make(s, result,
                 precision | (from <= IR_I64         ? A64_FMOV_FROM_GENERAL | a64_width(size)
                              : cast->type <= IR_I64 ? A64_FMOV_TO_GENERAL | a64_width(size)
                                                     : A64_FMOV),
                 source, NO_VIRTUAL);
}
