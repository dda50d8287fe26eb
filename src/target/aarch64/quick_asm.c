// The instructions that move the operands of inline assembly in the quick generator.
#include "codegen/quick/asm.h"
#include "target/aarch64/asm.h"

static A64Memory memory_of(AsmPlace place) {
    return place.base == ASM_FRAME_BASE ? a64_in_frame(place.value)
                                        : a64_memory(place.base, place.value);
}

static void read_operand(Quick *quick, IrType type, unsigned to, AsmPlace memory) {
    a64_load_from(quick, type, to, memory_of(memory));
}

// A store cannot name sp. Nor can it reach far with x16 as its data, so it borrows x17.
static void write_operand(Quick *quick, IrType type, AsmPlace place, unsigned from) {
    A64Memory memory = memory_of(place);
    if (from == A64_SP) {
        emit(quick, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, SPARE, A64_SP));
        a64_store_to(quick, type, memory, SPARE);
    } else if (from == ADDRESS_SPARE) {
        emit(quick, a64_dn(A64_STR_X, SPARE, A64_SP) | a64_unscaled(-16) | A64_PRE_INDEX);
        a64_move(quick, IR_I64, SPARE, from);
        a64_store_to(quick, type, memory, SPARE);
        emit(quick, a64_dn(A64_LDR_X, SPARE, A64_SP) | a64_unscaled(16) | A64_POST_INDEX);
    } else {
        a64_store_to(quick, type, memory, from);
    }
}

static void copy_operand(Quick *quick, AsmPlace to, AsmPlace from, uint64_t size) {
    a64_copy_block(quick, memory_of(to), memory_of(from), size);
}

static void point_at(Quick *quick, unsigned reg, AsmPlace memory) {
    a64_load_address_of(quick, reg, memory_of(memory));
}

static void set_flag(Quick *quick, unsigned reg, unsigned condition) {
    emit(quick, a64_d(a64_cset(condition), reg));
}

const AsmMoves a64_asm_moves = {
    .syntax = &a64_asm_syntax,
    .carrier = A64_X8,
    .spares = ONLY(ADDRESS_SPARE) | ONLY(SPARE) | ONLY(SPARE_VECTOR),
    .read = read_operand,
    .write = write_operand,
    .copy = copy_operand,
    .point = point_at,
    .set = set_flag,
};
