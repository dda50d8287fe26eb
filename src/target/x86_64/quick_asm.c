// The instructions that move the operands of inline assembly in the quick generator.
#include "codegen/quick/asm.h"
#include "target/x86_64/asm.h"

static void read_operand(Quick *quick, IrType type, unsigned to, AsmPlace memory) {
    x86_move(quick, type, to, x86_asm_operand(memory));
}

static void write_operand(Quick *quick, IrType type, AsmPlace memory, unsigned from) {
    x86_store(quick, type, x86_asm_operand(memory), x86_register(from));
}

static void copy_operand(Quick *quick, AsmPlace to, AsmPlace from, uint64_t size) {
    x86_copy_block(quick, x86_asm_operand(to), x86_asm_operand(from), size);
}

static void set_flag(Quick *quick, unsigned reg, unsigned condition) {
    emit1(quick, X86_SETO + condition, 1, x86_register(reg));
    emit_registers(quick, X86_MOVZB, 4, reg, reg);
}

static void push(Quick *quick, IrType type, AsmPlace memory) {
    x86_push_x87(quick, type, x86_asm_operand(memory));
}

static void pop(Quick *quick, IrType type, AsmPlace memory) {
    if (memory.kind == ASM_NOWHERE)
        emit1(quick, X86_FSTP_ST, 0, x86_register(X86_ST0));
    else
        x86_pop_x87(quick, type, x86_asm_operand(memory));
}

const AsmMoves x86_asm_moves = {
    .syntax = &x86_asm_syntax,
    .carrier = X86_R11,
    .read = read_operand,
    .write = write_operand,
    .copy = copy_operand,
    .set = set_flag,
    .push = push,
    .pop = pop,
};
