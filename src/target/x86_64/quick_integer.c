// Integer arithmetic of up to 64 bits, apart from division.
#include "target/x86_64/quick.h"

X86Opcode x86_arithmetic_opcode(IrOperation operation) {
    static const uint16_t opcodes[] = {[IR_ADD] = X86_ADD_RM_R,
                                       [IR_SUB] = X86_SUB_RM_R,
                                       [IR_AND] = X86_AND_RM_R,
                                       [IR_OR] = X86_OR_RM_R,
                                       [IR_XOR] = X86_XOR_RM_R};
    return opcodes[operation];
}

void x86_plan_pair(Quick *quick, X86Plan *left, X86Plan *right, IrValue value, X86Register *hint) {
    const IrInstruction *instruction = &quick->code[value];
    IrValue a = instruction->a;
    IrValue b = instruction->b;
    bool is_variable = quick->variables & register_bit(*hint);
    // The left operand is overwritten, so it had better be the target, or else a computed value.
    if (ir_operations[instruction->operation].traits & IR_COMMUTES &&
        quick_variable_register(quick, a) != *hint &&
        (quick_variable_register(quick, b) == *hint ||
         (quick->code[a].operation == IR_GET && quick->code[b].operation > IR_LOAD))) {
        a = instruction->b;
        b = instruction->a;
    }
    if (is_variable && quick_variable_register(quick, a) != *hint && quick_reads(quick, b, *hint))
        *hint = NO_HINT;
    x86_plan(quick, left, a, *hint);
    x86_plan(quick, right, b, NO_HINT);
}

// Whether one lea does a sum that would otherwise take a move or a shift as well.
static bool suits_lea(const Quick *quick, const IrInstruction *sum, X86Register hint) {
    const IrInstruction *left = &quick->code[sum->a];
    const IrInstruction *right = &quick->code[sum->b];
    int64_t number;
    if (sum->type < IR_I32)
        return false;
    if (right->operation == IR_SHL && quick_is_immediate(quick, right->b, &number) && number <= 3)
        return true;
    if (left->operation == IR_SLOT_ADDRESS || left->operation == IR_SYMBOL_ADDRESS)
        return true;
    bool outlives = left->operation == IN_REGISTER && left->uses > 1;
    unsigned reg = outlives ? left->a : quick_variable_register(quick, sum->a);
    if (quick_is_immediate(quick, sum->b, &number))
        return (reg != NOT_IN_REGISTER && reg != hint) || left->operation == IR_ADD;
    return reg != NOT_IN_REGISTER && reg != hint &&
           quick_variable_register(quick, sum->b) != NOT_IN_REGISTER;
}

void x86_quick_arithmetic(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    IrType type = instruction->type;
    X86Plan left, right;
    if (UNLIKELY(type > IR_I64)) {
        if (type == IR_I128)
            x86_quick_int128(quick, value);
        else
            x86_quick_vector_arithmetic(quick, value, hint);
        return;
    }
    if (instruction->operation == IR_ADD && suits_lea(quick, instruction, hint)) {
        x86_plan_address(quick, &left, value, 0);
        X86Operand address = x86_take(quick, &left);
        quick->held = 0;
        X86Register reg = quick_allocate(quick, type, hint);
        emit_to(quick, X86_LEA, size_of(type), reg, address);
        quick_define(quick, value, reg);
        return;
    }
    x86_plan_pair(quick, &left, &right, value, &hint);
    X86Register reg = x86_take_writable(quick, &left, type, hint);
    emit_arithmetic(quick, x86_arithmetic_opcode(instruction->operation), size_of(type),
                    x86_register(reg), x86_take(quick, &right));
    quick_define(quick, value, reg);
}

static X86Register multiply_by_number(Quick *quick, const X86Plan *plan, IrType type,
                                      int64_t factor, X86Register hint) {
    bool by_lea = factor == 3 || factor == 5 || factor == 9;
    unsigned size = MAX(size_of(type), 4);
    X86Operand operand = by_lea || type < IR_I32
                             ? x86_register(x86_take_register(quick, plan, type))
                             : x86_take_stored(quick, plan, type);
    quick->held = 0;
    X86Register reg = quick_allocate(quick, type, hint);
    if (by_lea)
        emit_to(quick, X86_LEA, size, reg,
                x86_indexed(operand.base, operand.base, __builtin_ctzll(factor - 1), 0));
    else
        x86_emit(quick->stream, &(X86Instruction){.opcode = X86_IMUL_R_RM_I,
                                                  .size = size,
                                                  .operands = {x86_register(reg), operand,
                                                               x86_immediate(factor)}});
    return reg;
}

void x86_quick_multiply(Quick *quick, IrValue value, X86Register hint) {
    IrType type = quick_type(quick, value);
    if (type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    X86Plan left, right;
    x86_plan_pair(quick, &left, &right, value, &hint);
    if (right.operand.kind == X86_IMMEDIATE) {
        quick_define(quick, value,
                     multiply_by_number(quick, &left, type, right.operand.value, hint));
        return;
    }
    X86Register reg = x86_take_writable(quick, &left, type, hint);
    X86Operand factor = type < IR_I32 ? x86_register(x86_take_register(quick, &right, type))
                                      : x86_take(quick, &right);
    emit_to(quick, X86_IMUL_R_RM, MAX(size_of(type), 4), reg, factor);
    quick_define(quick, value, reg);
}

void x86_quick_shift(Quick *quick, IrValue value, X86Register hint) {
    static const uint16_t by_number[] = {X86_SHL_RM_I, X86_SHR_RM_I, X86_SAR_RM_I};
    static const uint16_t by_register[] = {X86_SHL_RM_CL, X86_SHR_RM_CL, X86_SAR_RM_CL};
    const IrInstruction *shift = &quick->code[value];
    IrType type = shift->type;
    unsigned which = shift->operation - IR_SHL;
    int64_t number;
    X86Register reg;
    if (type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    if (quick_is_immediate(quick, shift->b, &number)) {
        reg = x86_writable_operand(quick, shift->a, hint);
        emit_number(quick, by_number[which], size_of(type), reg,
                    number & (type == IR_I64 ? 63 : 31));
    } else {
        X86Plan left, count;
        if (hint == X86_RCX || quick_reads(quick, shift->b, hint))
            hint = NO_HINT;
        x86_plan(quick, &left, shift->a, hint);
        x86_plan(quick, &count, shift->b, X86_RCX);
        x86_take_into(quick, &count, quick_type(quick, shift->b), X86_RCX, 0);
        reg = x86_take_writable(quick, &left, type, hint);
        emit_registers(quick, by_register[which], size_of(type), reg, X86_RCX);
    }
    quick_define(quick, value, reg);
}

void x86_quick_negate(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    X86Register reg = x86_writable_operand(quick, instruction->a, hint);
    emit1(quick, instruction->operation == IR_NEG ? X86_NEG : X86_NOT,
          MAX(size_of(instruction->type), 4), x86_register(reg));
    quick_define(quick, value, reg);
}

static X86Operand repeated_byte(Quick *quick, unsigned size, uint8_t byte) {
    uint64_t bits = UINT64_MAX / 255 * byte;
    return x86_literal(quick, size, size == 8 ? bits : (uint32_t)bits, 0);
}

// The base instruction set has no popcnt: adds neighbouring fields of 1, 2 and 4 bits, then all
// bytes.
static void count_ones(Quick *quick, X86Register reg, unsigned size) {
    static const uint8_t masks[] = {0x55, 0x33, 0x0f};
    X86Register odd = quick_allocate(quick, IR_I64, NO_HINT);
    for (unsigned step = 0; step < COUNT_OF(masks); step++) {
        X86Operand mask = repeated_byte(quick, size, masks[step]);
        emit_registers(quick, X86_MOV_RM_R, size, odd, reg);
        emit_number(quick, X86_SHR_RM_I, size, odd, 1 << step);
        emit_to(quick, X86_AND_R_RM, size, odd, mask);
        emit_to(quick, X86_AND_R_RM, size, reg, mask);
        emit_registers(quick, X86_ADD_RM_R, size, reg, odd);
    }
    emit_to(quick, X86_IMUL_R_RM, size, reg, repeated_byte(quick, size, 1));
    emit_number(quick, X86_SHR_RM_I, size, reg, 8 * size - 8);
}

void x86_quick_count_bits(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    unsigned size = size_of(instruction->type);
    X86Register reg = x86_writable_operand(quick, instruction->a, hint);
    if (instruction->operation == IR_POPCOUNT && quick->function->features & X86_HAS_POPCNT) {
        emit_registers(quick, X86_POPCNT, size, reg, reg);
    } else if (instruction->operation == IR_CLZ && quick->function->features & X86_HAS_LZCNT) {
        emit_registers(quick, X86_LZCNT, size, reg, reg);
    } else if (instruction->operation == IR_POPCOUNT) {
        count_ones(quick, reg, size);
    } else if (instruction->operation == IR_CTZ) {
        emit_registers(quick, X86_TZCNT, size, reg, reg); // an older processor takes it for bsf
    } else {
        emit_registers(quick, X86_BSR, size, reg, reg);
        emit_number(quick, X86_XOR_RM_I, size, reg, 8 * size - 1);
    }
    quick_define(quick, value, reg);
}

void x86_quick_swap_bytes(Quick *quick, IrValue value, X86Register hint) {
    IrType type = quick_type(quick, value);
    if (type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    X86Register reg = x86_writable_operand(quick, quick->code[value].a, hint);
    if (type == IR_I16)
        emit_number(quick, X86_ROL_RM_I, 2, reg, 8);
    else
        emit1(quick, X86_BSWAP, size_of(type), x86_register(reg));
    quick_define(quick, value, reg);
}

X86Opcode x86_extension_opcode(bool is_signed, IrType from) {
    static const uint16_t opcodes[2][IR_I64 + 1] = {
        {[IR_I8] = X86_MOVZB,
         [IR_I16] = X86_MOVZW,
         [IR_I32] = X86_MOV_R_RM,
         [IR_I64] = X86_MOV_R_RM},
        {[IR_I8] = X86_MOVSB, [IR_I16] = X86_MOVSW, [IR_I32] = X86_MOVSL, [IR_I64] = X86_MOV_R_RM}};
    return opcodes[is_signed][from];
}

void x86_emit_extension(Quick *quick, bool is_signed, IrType from, unsigned size, X86Register to,
                        X86Operand operand) {
    // Writing four bytes of a register clears the rest.
    emit_to(quick, x86_extension_opcode(is_signed, from), is_signed || from == IR_I64 ? size : 4,
            to, operand);
}

// Whether the instruction for an IR_I32 always writes its register, which clears the upper half.
static bool clears_upper_half(const IrInstruction *instruction) {
    return instruction->type == IR_I32 &&
           ((instruction->operation >= IR_ADD && instruction->operation <= IR_MUL) ||
            (instruction->operation >= IR_SHL && instruction->operation <= IR_ULE));
}

static bool is_never_negative(const Quick *quick, const IrInstruction *instruction) {
    int64_t number;
    return (instruction->operation == IR_AND || instruction->operation == IR_SHR) &&
           quick_is_immediate(quick, instruction->b, &number) && number > 0;
}

void x86_quick_extend(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *extension = &quick->code[value];
    if (extension->type == IR_I128) {
        x86_quick_int128(quick, value);
        return;
    }
    bool is_signed;
    IrValue source = quick_extension_source(quick, value, &is_signed);
    IrType from = quick_type(quick, source);
    if (clears_upper_half(&quick->code[source]) &&
        (!is_signed || is_never_negative(quick, &quick->code[source]))) {
        quick_define(quick, value, x86_writable_operand(quick, source, hint));
        return;
    }
    X86Operand operand = x86_operand(quick, source, hint);
    quick->held = 0;
    X86Register reg = quick_allocate(quick, extension->type, hint);
    x86_emit_extension(quick, is_signed, from, MAX(size_of(extension->type), 4), reg, operand);
    quick_define(quick, value, reg);
}

void x86_quick_truncate(Quick *quick, IrValue value, X86Register hint) {
    quick_define(quick, value, x86_writable_operand(quick, value, hint));
}
