// Moving values between registers and memory.
#include "target/x86_64/quick.h"

static void move_to_vector(Quick *quick, IrType type, X86Register to, X86Operand from) {
    unsigned size = size_of(type);
    X86Opcode opcode = from.kind == X86_REGISTER ? X86_MOVAPS_LOAD : x86_vector_load_opcode(type);
    quick->moves_vectors = true;
    emit_vector(quick, opcode, size, x86_register(to), from);
}

static void move_number(Quick *quick, IrType type, X86Register to, int64_t number) {
    if (number == 0)
        emit_registers(quick, X86_XOR_RM_R, 4, to, to);
    else if (type < IR_I64 || number == (uint32_t)number)
        emit_number(quick, X86_MOV_R_I, 4, to, (int32_t)number);
    else
        emit_number(quick, fits_int32(number) ? X86_MOV_RM_I : X86_MOV_R_I, 8, to, number);
}

void x86_move(Quick *quick, IrType type, X86Register to, X86Operand from) {
    if (from.kind == X86_REGISTER && from.base == to)
        return;
    unsigned size = type == IR_I64 ? 8 : 4;
    if (x86_is_vector(to))
        move_to_vector(quick, type, to, from);
    else if (from.kind == X86_MEMORY)
        emit_to(quick, x86_load_opcode(type), size, to, from);
    else if (from.kind == X86_REGISTER)
        emit_to(quick, X86_MOV_RM_R, size, to, from);
    else
        move_number(quick, type, to, from.value);
}

void x86_store(Quick *quick, IrType type, X86Operand to, X86Operand from) {
    unsigned size = size_of(type);
    if (from.kind == X86_IMMEDIATE) {
        emit2(quick, X86_MOV_RM_I, size, to, from);
    } else if (!x86_is_vector(from.base)) {
        emit2(quick, X86_MOV_RM_R, size, to, from);
    } else {
        quick->moves_vectors = true;
        emit_vector(quick, x86_vector_store_opcode(type), size, to, from);
    }
}
