// Atomic operations. Loads and stores are ordered enough as they are, except that a store can be
// passed by a later load, and every locked instruction is a full fence.
#include "target/x86_64/quick.h"

static void emit_locked(Quick *quick, X86Opcode opcode, IrType type, X86Operand memory,
                        X86Register reg) {
    x86_emit(quick->stream, &(X86Instruction){.opcode = opcode,
                                              .size = size_of(type),
                                              .prefix = X86_LOCK,
                                              .operands = {memory, x86_register(reg)}});
}

void x86_quick_atomic_store(Quick *quick, IrValue value) {
    const IrInstruction *store = &quick->code[value];
    IrType type = quick_type(quick, store->b);
    X86Plan address;
    x86_plan_block(quick, &address, store->a, 0);
    X86Operand source = x86_register(x86_writable_operand(quick, store->b, NO_HINT));
    emit2(quick, store->mode == IR_SEQUENTIAL ? X86_XCHG : X86_MOV_RM_R, size_of(type),
          x86_take(quick, &address), source);
}

// No instruction does a logical operation and gives the old value too.
void x86_atomic_loop(Quick *quick, IrOperation operation, IrType type, X86Operand memory,
                     X86Register bits, X86Register updated) {
    x86_move(quick, type, X86_RAX, memory);
    ObjSymbol again = quick_new_label(quick);
    stream_define(quick->stream, again);
    x86_move(quick, type, updated, x86_register(X86_RAX));
    X86Opcode opcode = operation == IR_ATOMIC_OR    ? X86_OR_RM_R
                       : operation == IR_ATOMIC_XOR ? X86_XOR_RM_R
                                                    : X86_AND_RM_R;
    emit_registers(quick, opcode, 8, updated, bits);
    if (operation == IR_ATOMIC_NAND)
        emit1(quick, X86_NOT, 8, x86_register(updated));
    emit_locked(quick, X86_CMPXCHG, type, memory, updated);
    x86_jump(quick->stream, X86_CC_NE, again);
}

static void update_in_loop(Quick *quick, IrValue value, const X86Plan *address,
                           const X86Plan *operand) {
    IrType type = quick_type(quick, value);
    quick_claim(quick, ONLY(X86_RAX));
    X86Register bits = x86_take_register(quick, operand, type);
    X86Operand memory = x86_take(quick, address);
    X86Register updated = quick_allocate(quick, type, NO_HINT);
    x86_atomic_loop(quick, quick->code[value].operation, type, memory, bits, updated);
    quick_define(quick, value, X86_RAX);
}

void x86_quick_atomic_update(Quick *quick, IrValue value) {
    const IrInstruction *update = &quick->code[value];
    X86Plan address, operand;
    x86_plan_block(quick, &address, update->a, 0);
    x86_plan(quick, &operand, update->b, NO_HINT);
    if (update->operation > IR_ATOMIC_SUB) {
        update_in_loop(quick, value, &address, &operand);
        return;
    }
    X86Register reg = x86_take_writable(quick, &operand, update->type, NO_HINT);
    X86Operand memory = x86_take(quick, &address);
    if (update->operation == IR_ATOMIC_SUB)
        emit1(quick, X86_NEG, 8, x86_register(reg));
    if (update->operation == IR_ATOMIC_EXCHANGE)
        emit2(quick, X86_XCHG, size_of(update->type), memory, x86_register(reg));
    else
        emit_locked(quick, X86_XADD, update->type, memory, reg);
    quick_define(quick, value, reg);
}

void x86_quick_compare_exchange(Quick *quick, IrValue value) {
    const IrInstruction *exchange = &quick->code[value];
    X86Plan address, expected, desired;
    x86_plan_block(quick, &address, exchange->a, 0);
    x86_plan(quick, &expected, exchange->b, X86_RAX);
    x86_plan(quick, &desired, exchange->c, NO_HINT);
    x86_take_into(quick, &expected, exchange->type, X86_RAX, 0);
    X86Register reg = x86_take_register(quick, &desired, exchange->type);
    emit_locked(quick, X86_CMPXCHG, exchange->type, x86_take(quick, &address), reg);
    quick_define(quick, value, X86_RAX);
}

void x86_quick_fence(Quick *quick, IrValue value) {
    if (quick->code[value].mode == IR_SEQUENTIAL)
        emit0(quick, X86_MFENCE);
}
