// Integer division of up to 64 bits. A constant divisor turns it into shifts or a multiplication.
#include "codegen/division.h"
#include "target/x86_64/quick.h"

// Each of these four leaves `dividend` / `divisor` in %rdx, and may change %rax.

static void divide_by_power_of_two(Quick *quick, X86Register dividend, unsigned size,
                                   uint64_t divisor) {
    unsigned shift = __builtin_ctzll(divisor);
    emit_registers(quick, X86_MOV_RM_R, size, X86_RDX, dividend);
    emit_number(quick, X86_SAR_RM_I, size, X86_RDX, 8 * size - 1);
    emit_number(quick, X86_SHR_RM_I, size, X86_RDX, 8 * size - shift);
    emit_registers(quick, X86_ADD_RM_R, size, X86_RDX, dividend);
    emit_number(quick, X86_SAR_RM_I, size, X86_RDX, shift);
}

static void divide_signed(Quick *quick, X86Register dividend, unsigned size, uint64_t divisor) {
    Reciprocal reciprocal = size == 4 ? reciprocal_signed32(divisor) : reciprocal_signed64(divisor);
    x86_move(quick, IR_I64, X86_RAX, x86_immediate((int64_t)reciprocal.multiplier));
    if (size == 4) {
        emit_registers(quick, X86_MOVSL, 8, X86_RDX, dividend);
        emit_registers(quick, X86_IMUL_R_RM, 8, X86_RDX, X86_RAX);
    } else {
        emit1(quick, X86_IMUL, 8, x86_register(dividend));
        emit_registers(quick, X86_ADD_RM_R, 8, X86_RDX, dividend);
    }
    emit_number(quick, X86_SAR_RM_I, 8, X86_RDX, reciprocal.shift);
    emit_registers(quick, X86_MOV_RM_R, size, X86_RAX, dividend);
    emit_number(quick, X86_SAR_RM_I, size, X86_RAX, 8 * size - 1);
    emit_registers(quick, X86_SUB_RM_R, size, X86_RDX, X86_RAX);
}

static void divide_unsigned32(Quick *quick, X86Register dividend, uint32_t divisor) {
    x86_move(quick, IR_I64, X86_RAX, x86_immediate((int64_t)reciprocal_unsigned32(divisor)));
    emit_registers(quick, X86_MOV_RM_R, 4, X86_RDX, dividend);
    emit1(quick, X86_MUL, 8, x86_register(X86_RDX));
}

static void divide_unsigned64(Quick *quick, X86Register dividend, uint64_t divisor) {
    Reciprocal reciprocal = reciprocal_unsigned64(divisor);
    x86_move(quick, IR_I64, X86_RAX, x86_immediate((int64_t)reciprocal.multiplier));
    emit1(quick, X86_MUL, 8, x86_register(dividend));
    emit_registers(quick, X86_MOV_RM_R, 8, X86_RAX, dividend);
    emit_registers(quick, X86_SUB_RM_R, 8, X86_RAX, X86_RDX);
    emit_number(quick, X86_SHR_RM_I, 8, X86_RAX, 1);
    emit_registers(quick, X86_ADD_RM_R, 8, X86_RDX, X86_RAX);
    emit_number(quick, X86_SHR_RM_I, 8, X86_RDX, reciprocal.shift);
}

static X86Register divide_by_constant(Quick *quick, const IrInstruction *division,
                                      int64_t divisor) {
    bool is_signed = division->operation == IR_SDIV || division->operation == IR_SREM;
    unsigned size = size_of(division->type);
    X86Plan plan;
    x86_plan(quick, &plan, division->a, X86_RCX);
    quick_claim(quick, ONLY(X86_RAX) | ONLY(X86_RDX));
    X86Register dividend = x86_take_register(quick, &plan, division->type);
    if (is_signed && is_power_of_two(divisor))
        divide_by_power_of_two(quick, dividend, size, divisor);
    else if (is_signed)
        divide_signed(quick, dividend, size, divisor);
    else if (size == 4)
        divide_unsigned32(quick, dividend, divisor);
    else
        divide_unsigned64(quick, dividend, divisor);
    if (division->operation <= IR_UDIV)
        return X86_RDX;
    x86_move(quick, division->type, X86_RAX, x86_immediate(-divisor));
    emit_registers(quick, X86_IMUL_R_RM, size, X86_RAX, X86_RDX);
    emit_registers(quick, X86_ADD_RM_R, size, X86_RAX, dividend);
    return X86_RAX;
}

void x86_quick_divide(Quick *quick, IrValue value, X86Register hint) {
    (void)hint;
    const IrInstruction *division = &quick->code[value];
    IrType type = division->type;
    if (type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    const IrInstruction *constant = &quick->code[division->b];
    if (constant->operation == IR_CONSTANT && ir_constant_bits(constant) >= 2) {
        quick_define(quick, value, divide_by_constant(quick, division, ir_constant_bits(constant)));
        return;
    }
    X86Plan left, right;
    x86_plan(quick, &left, division->a, X86_RAX);
    x86_plan(quick, &right, division->b, X86_RCX);
    x86_take_into(quick, &left, type, X86_RAX, ONLY(X86_RDX));
    X86Operand divisor = x86_take_stored(quick, &right, type);
    bool is_signed = division->operation == IR_SDIV || division->operation == IR_SREM;
    if (is_signed)
        emit0(quick, type == IR_I64 ? X86_CQTO : X86_CLTD);
    else
        x86_move(quick, type, X86_RDX, x86_immediate(0));
    emit1(quick, is_signed ? X86_IDIV : X86_DIV, size_of(type), divisor);
    quick_define(quick, value, division->operation <= IR_UDIV ? X86_RAX : X86_RDX);
}
