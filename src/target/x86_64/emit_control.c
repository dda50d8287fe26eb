// Writing out calls, the ends of blocks, and what is left to the quick generator.
#include "target/x86_64/emit.h"

static void branch(Emitter *e, unsigned condition) {
    bool is_inverted = emit_choose_way(e);
    BlockId taken = ssa_successor(e->mir->ssa, e->block, is_inverted);
    BlockId other = ssa_successor(e->mir->ssa, e->block, !is_inverted);
    condition ^= is_inverted;
    if (condition >= FLOATS_EQUAL) {
        x86_jump(e->stream, X86_CC_P,
                 quick_label(e->quick, condition == FLOATS_EQUAL ? other : taken));
        condition = condition == FLOATS_EQUAL ? X86_CC_E : X86_CC_NE;
    }
    x86_jump(e->stream, condition, quick_label(e->quick, taken));
    emit_jump(e, other);
}

static void jump_through_table(Emitter *e, const Literal *table, const X86Operand *operands) {
    X86Register index = operands[0].base;
    if (table->size == 4) {
        x86_jump_by_offset(e->quick, operands[1].base, index, operands[2].base);
        return;
    }
    X86Operand entry = x86_indexed(X86_NO_REGISTER, index, 3, 0);
    entry.symbol = table->label;
    x86_jump_untracked(e->stream, e->quick->dialect, entry);
}

static void call(Emitter *e, MirInstruction *instruction, X86Instruction *gathered) {
    const Details *details = details_of(instruction);
    bool is_tail = instruction->opcode == TUNED_TAIL_CALL;
    ObjSymbol symbol = emit_callee(e, details);
    if (!(instruction->traits & TUNED_PASSES_WIDE))
        x86_clear_high_halves(e->quick);
    if (is_tail)
        x86_emit_epilogue(e);
    if (gathered->operands[0].kind == X86_ABSENT && e->quick->dialect->no_plt &&
        !details->immediate)
        gathered->operands[0] = x86_symbol(symbol, X86_AT_GOTPCREL, 0);
    gathered->opcode = is_tail ? X86_JMP_RM : X86_CALL_RM;
    if (gathered->operands[0].kind != X86_ABSENT)
        x86_emit(e->stream, gathered);
    else if (is_tail)
        x86_jump(e->stream, X86_CC_ALWAYS, symbol);
    else
        x86_call(e->stream, symbol);
    if (instruction->traits & MIR_RETURNS_TWICE)
        x86_mark_landing(e->stream, e->quick->dialect);
}

static void delegate(Emitter *e, MirInstruction *instruction) {
    if (instruction->clobbers & ONLY(X86_RBP))
        x86_emit_lend_frame_pointer(e);
    emit_delegated(e, instruction, DELEGATED_SCRATCH);
}

void x86_emit_control(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    X86Instruction gathered;
    x86_emit_gather(e, instruction, &gathered);
    switch (instruction->opcode) {
    case TUNED_CALL:
    case TUNED_TAIL_CALL:
        call(e, instruction, &gathered);
        break;
    case TUNED_DELEGATED:
        delegate(e, instruction);
        break;
    case TUNED_BRANCH:
        branch(e, details->condition);
        break;
    case TUNED_TABLE_JUMP:
        jump_through_table(e, emit_range_check(e, instruction), gathered.operands);
        break;

    case TUNED_RETURN:
        if (details->anchor != IR_NO_VALUE)
            delegate(e, instruction);
        if (e->tuned->result.whole_type != IR_I8X32)
            x86_clear_high_halves(e->quick);
        x86_emit_epilogue(e);
        x86_emit0(e->stream, X86_RET, 8);
        break;
    default:
        emit_shared_control(e, instruction);
    }
    e->flags.opcode = 0;
}
