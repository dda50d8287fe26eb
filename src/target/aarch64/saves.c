// Saving and restoring registers, and telling the unwinder where they are.
#include "target/aarch64/saves.h"

#include "codegen/quick/call.h"

void a64_move_saved(Quick *quick, uint32_t direction, RegisterSet registers, A64Memory memory) {
    while (registers != 0) {
        unsigned first = first_register(registers);
        bool is_vector = a64_is_vector(first);
        registers &= registers - 1;
        if (registers == 0 || a64_is_vector(first_register(registers)) != is_vector) {
            a64_access(quick, a64_d(a64_store(8, is_vector) | direction, first), memory);
            memory.offset += 8;
            continue;
        }
        a64_access_pair(quick, a64_store_pair(8, is_vector) | direction, first,
                        first_register(registers), memory);
        registers &= registers - 1;
        memory.offset += 16;
    }
}

void a64_describe_saved(Stream *stream, RegisterSet registers, int64_t offset) {
    for (; registers != 0; registers &= registers - 1, offset += 8)
        stream_cfi(stream, CFI_OFFSET, a64_dwarf_register(first_register(registers)), offset);
}

void a64_describe_restored(Stream *stream, RegisterSet registers) {
    for (; registers != 0; registers &= registers - 1)
        stream_cfi(stream, CFI_RESTORE, a64_dwarf_register(first_register(registers)), 0);
}

static void move_record(Stream *stream, uint32_t access, A64PairForm form, int64_t offset) {
    a64_emit(stream, a64_dnma(a64_pair(access, form, offset), A64_FP, A64_SP, 0, A64_LR));
}

void a64_push_record(Stream *stream) {
    move_record(stream, A64_STP_X, A64_PAIR_PRE_INDEX, -FIRST_STACK_PARAMETER);
    stream_cfi(stream, CFI_DEF_CFA_OFFSET, 0, FIRST_STACK_PARAMETER);
    a64_describe_saved(stream, RECORD_REGISTERS, -FIRST_STACK_PARAMETER);
    a64_emit(stream, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, A64_FP, A64_SP));
    stream_cfi(stream, CFI_DEF_CFA_REGISTER, A64_FP, 0);
}

void a64_pop_record(Stream *stream) {
    move_record(stream, A64_LDP_X, A64_PAIR_POST_INDEX, FIRST_STACK_PARAMETER);
    a64_describe_restored(stream, RECORD_REGISTERS);
    stream_cfi(stream, CFI_DEF_CFA, A64_SP, 0);
}
