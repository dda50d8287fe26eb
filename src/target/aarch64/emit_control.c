// Writing out the ends of blocks, and all else that may change the flags.
#include "target/aarch64/emit.h"

static void branch(Emitter *e, uint32_t word) {
    bool is_inverted = emit_choose_way(e);
    a64_branch(e->stream, is_inverted ? a64_opposite_branch(word) : word,
               quick_label(e->quick, ssa_successor(e->mir->ssa, e->block, is_inverted)));
    emit_jump(e, ssa_successor(e->mir->ssa, e->block, !is_inverted));
}

void a64_emit_control(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    switch (instruction->opcode) {
    case TUNED_THREAD:
        a64_load_thread_address(e->quick, operands->reg, details->anchor, details->immediate);
        break;
    case TUNED_SEQUENCE:
        ((A64Writer *)(intptr_t)details->immediate)(e, instruction);
        break;
    case TUNED_CALL:
    case TUNED_TAIL_CALL:
        a64_emit_call(e, instruction);
        break;
    case TUNED_RETURN:
        a64_emit_return(e);
        break;
    case TUNED_DELEGATED:
        emit_delegated(e, instruction, DELEGATED_SCRATCH);
        break;
    case TUNED_BRANCH:
        branch(e, a64_word_with_registers(e, instruction));
        break;
    case TUNED_TABLE_JUMP:
        emit_range_check(e, instruction);
        a64_jump_by_offset(e->quick, operands[1].reg, operands[0].reg, operands[2].reg,
                           operands[2].reg);
        break;

    default:
        emit_shared_control(e, instruction);
    }
    e->flags.opcode = 0;
}
