// Writing out the instructions that stay in their block. Now that registers are known, some get a
// better form, and a comparison whose flags are there already is left out.
#include "target/x86_64/emit.h"

static X86Operand place_of(const Emitter *e, const MirOperand *operand) {
    if (operand->reg != IN_SLOT)
        return x86_register(operand->reg);
    return x86_emit_in_frame(e, emit_slot_of(e, operand));
}

X86Operand x86_emit_anchored(const Emitter *e, const Details *details, X86Operand memory) {
    X86Operand start;
    switch (details->anchor_kind) {
    case ANCHOR_NONE:
        return memory;
    case ANCHOR_SLOT:
    case ANCHOR_INCOMING:
    case ANCHOR_SAVED:
        start = x86_emit_in_frame(e, emit_anchor_offset(e, details));
        break;
    case ANCHOR_OUTGOING:
        start = x86_memory(X86_RSP, 0);
        break;
    case ANCHOR_SEGMENT:
    case ANCHOR_THREAD_OFFSET:
        memory.symbol = details->anchor;
        memory.modifier = details->anchor != 0 ? X86_AT_TPOFF : X86_PLAIN;
        return memory;
    case ANCHOR_THREAD_ENTRY:
        return x86_symbol(details->anchor, X86_AT_GOTTPOFF, 0);
    default:
        memory.symbol = emit_anchor_symbol(e, details);
        if (memory.base == X86_NO_REGISTER && memory.index == X86_NO_REGISTER)
            memory.base = X86_RIP;
        return memory;
    }
    memory.base = start.base;
    memory.value += start.value;
    return memory;
}

// As a base, %rbp and %r13 take a displacement even when it is zero.
static X86Operand with_best_base(X86Operand memory) {
    if ((memory.base & 7) == X86_RBP && memory.base <= X86_R15 && memory.scale == 0 &&
        memory.index <= X86_R15 && memory.value == 0)
        return (X86Operand){X86_MEMORY, memory.index, memory.base, .modifier = memory.modifier,
                            .symbol = memory.symbol};
    return memory;
}

X86Operand x86_emit_gather(const Emitter *e, MirInstruction *instruction,
                           X86Instruction *gathered) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    X86Operand tied = {0};
    X86Operand memory =
        x86_indexed(X86_NO_REGISTER, X86_NO_REGISTER, details->scale, details->displacement);
    *gathered = (X86Instruction){instruction->opcode, details->size, details->prefix,
                                 .vex_length = details->vector_length};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const MirOperand *operand = &operands[i];
        if (operand->field < X86_MAX_OPERANDS)
            gathered->operands[operand->field] = place_of(e, operand);
        else if (operand->field == FIELD_BASE)
            memory.base = operand->reg;
        else if (operand->field == FIELD_INDEX)
            memory.index = operand->reg;
        else if (operand->field == FIELD_TIED)
            tied = place_of(e, operand);
    }
    if (details->memory_field != 0) {
        gathered->operands[details->memory_field - 1] =
            with_best_base(x86_emit_anchored(e, details, memory));
        gathered->segment = details->anchor_kind == ANCHOR_SEGMENT ? X86_SEGMENT_FS : 0;
    }
    if (details->immediate_field != 0)
        gathered->operands[details->immediate_field - 1] = x86_immediate(details->immediate);
    return tied;
}

static void write_out(Emitter *e, const X86Instruction *instruction) {
    const X86Operand *operands = instruction->operands;
    if (instruction->prefix | instruction->segment | instruction->vex_length | operands[2].kind)
        x86_emit(e->stream, instruction);
    else
        x86_emit2(e->stream, instruction->opcode, instruction->size, operands[0], operands[1]);
}

// ---- The flags

static void note_flags(Emitter *e, const X86Instruction *written) {
    X86Operand result = written->operands[0];
    switch (written->opcode) {
    case X86_MOV_RM_R ... X86_LEA:
    case X86_SETO ... X86_SETG:
    case X86_CMOVO ... X86_CMOVG:
    case X86_MOVSS_LOAD ... X86_MOVUPS_STORE:
    case X86_NOT:
        return;
    case X86_ADD_RM_R ... X86_XOR_RM_I:
    case X86_NEG: {
        bool is_logic = (written->opcode >= X86_OR_RM_R && written->opcode <= X86_OR_RM_I) ||
                        (written->opcode >= X86_AND_RM_R && written->opcode <= X86_AND_RM_I) ||
                        (written->opcode >= X86_XOR_RM_R && written->opcode <= X86_XOR_RM_I);
        e->flags = (Flags){result.kind == X86_REGISTER ? X86_CMP_RM_I : 0,
                           written->size,
                           result.base,
                           ANY_REGISTER,
                           !is_logic,
                           0};
        return;
    }
    default:
        e->flags.opcode = 0;
    }
}

static bool mentions(X86Operand operand, X86Register reg) {
    return (operand.kind == X86_REGISTER || operand.kind == X86_MEMORY) &&
           (operand.base == reg || operand.index == reg);
}

// Clearing the result of a TUNED_SET before its comparison takes the extension off the long path.
static void clear_for_set(Emitter *e, const MirInstruction *next, X86Operand first,
                          X86Operand second) {
    if (next == e->end || next->opcode != TUNED_SET)
        return;
    X86Register result = mir_operands(e->mir, next)->reg;
    e->has_cleared = !mentions(first, result) && !mentions(second, result);
    if (e->has_cleared)
        emit_registers(e->quick, X86_XOR_RM_R, 4, result, result);
}

// "Less than n + 1" is "at most n". Restates a branch, and its comparison for any later copy, in
// terms of the number that the flags stand for.
static bool move_bound(Emitter *e, MirInstruction *comparison) {
    MirInstruction *branch = comparison + 1;
    if (branch == e->end || branch->opcode != TUNED_BRANCH || comparison->opcode != X86_CMP_RM_I)
        return false;
    Details *bound = details_of(comparison);
    unsigned condition = details_of(branch)->condition, pair = condition | 1;
    bool is_unsigned = pair == X86_CC_AE || pair == X86_CC_A;
    int step = pair == X86_CC_AE || pair == X86_CC_GE ? -1 : pair == X86_CC_A || pair == X86_CC_G;
    if (step == 0 || bound->immediate + step != e->flags.number ||
        (is_unsigned && MIN(bound->immediate, e->flags.number) == -1))
        return false;
    bound->immediate += step;
    bound->condition = details_of(branch)->condition =
        condition - step * (is_unsigned ? X86_CC_BE - X86_CC_B : X86_CC_LE - X86_CC_L);
    return true;
}

static void emit_comparison(Emitter *e, MirInstruction *instruction, X86Instruction *comparison) {
    unsigned condition = details_of(instruction)->condition;
    X86Operand first = comparison->operands[0], second = comparison->operands[1];
    Flags made = {comparison->opcode, comparison->size, first.base,
                  second.kind == X86_REGISTER ? second.base : ANY_REGISTER,
                  .number = (int32_t)second.value};
    if (first.kind == X86_MEMORY || second.kind == X86_MEMORY)
        made.opcode = 0;
    const Flags *known = &e->flags;
    if (made.opcode != 0 && known->opcode == made.opcode && known->size == made.size &&
        known->first == made.first && known->second == made.second) {
        if (known->number == made.number ? !known->is_partial || suits_any_arithmetic(condition)
                                         : !known->is_partial && move_bound(e, instruction))
            return;
    }
    e->flags = made;
    clear_for_set(e, instruction + 1, first, second);
    if (made.opcode == X86_CMP_RM_I && made.number == 0) {
        comparison->opcode = X86_TEST_RM_R;
        comparison->operands[1] = first;
    } else if (comparison->opcode == X86_CMP_RM_R && second.kind == X86_MEMORY) {
        comparison->opcode = X86_CMP_R_RM;
    }
    write_out(e, comparison);
}

// ---- Moves

static void emit_move(Emitter *e, const MirOperand *operands) {
    X86Operand to = place_of(e, &operands[0]), from = place_of(e, &operands[1]);
    IrType type = emit_moved_type(e, operands[from.kind == X86_MEMORY].value);
    const VirtualFacts *facts = e->mir->virtuals.items;
    bool is_short = facts[operands[0].value].is_short || facts[operands[1].value].is_short;
    if (to.kind == X86_MEMORY)
        x86_store(e->quick, type, to, from);
    else
        x86_move(e->quick, is_short ? IR_I32 : type, to.base, from);
    emit_note_write(e, operands[0].reg);
}

static void emit_swap(Emitter *e, const MirOperand *operands) {
    X86Register one = operands[0].reg, other = operands[1].reg;
    if (x86_is_vector(one))
        for (unsigned i = 0; i < 3; i++)
            emit_vectors(e->quick, X86_XORPS, size_of(x86_function(e->tuned)->widest_vector),
                         i == 1 ? other : one, i == 1 ? one : other);
    else
        emit_registers(e->quick, X86_XCHG, 8, one, other);
    emit_note_write(e, one);
    emit_note_write(e, other);
}

static void load_number(Emitter *e, X86Register to, int64_t number) {
    if (number == 0 && e->are_flags_wanted) {
        emit_number(e->quick, X86_MOV_R_I, 4, to, 0);
        return;
    }
    x86_move(e->quick, IR_I64, to, x86_immediate(number));
    if (number == 0)
        e->flags.opcode = 0;
}

static void choose(Emitter *e, const X86Instruction *choice, X86Operand kept, unsigned condition,
                   IrType type) {
    X86Register result = choice->operands[0].base;
    X86Operand moved = choice->operands[1];
    if (moved.kind == X86_REGISTER && moved.base == result) {
        moved = kept;
        condition ^= 1;
    } else {
        x86_move(e->quick, type == IR_I64 && choice->size == 4 ? IR_I32 : type, result, kept);
    }
    if (!x86_is_vector(result)) {
        emit_to(e->quick, X86_CMOVO + condition, choice->size, result, moved);
        return;
    }
    ObjSymbol done = quick_new_label(e->quick);
    x86_jump(e->stream, condition ^ 1, done);
    x86_move(e->quick, type, result, moved);
    stream_define(e->stream, done);
}

static void divide(Emitter *e, const X86Instruction *division, bool is_signed) {
    if (is_signed)
        emit0(e->quick, division->size == 8 ? X86_CQTO : X86_CLTD);
    else
        x86_move(e->quick, IR_I32, X86_RDX, x86_immediate(0));
    emit1(e->quick, is_signed ? X86_IDIV : X86_DIV, division->size, division->operands[0]);
    e->flags.opcode = 0;
}

// Only four registers have a name for it, and only where there is no REX prefix.
static void take_second_byte(Emitter *e, X86Register result, X86Register source) {
    if (source <= X86_RBX && result <= X86_RDI) {
        emit_registers(e->quick, X86_MOVZB, 4, result, X86_AH + source);
        return;
    }
    emit_registers(e->quick, X86_MOVZW, 4, result, source);
    emit_number(e->quick, X86_SHR_RM_I, 4, result, 8);
    e->flags.opcode = 0;
}

static void set_if(Emitter *e, X86Register result, X86Condition condition) {
    emit1(e->quick, X86_SETO + condition, 1, x86_register(result));
    if (!e->has_cleared)
        emit_registers(e->quick, X86_MOVZB, 4, result, result);
    e->has_cleared = false;
}

static void emit_x87(Emitter *e, const Details *details, X86Operand operand) {
    X86Opcode opcode = details->immediate;
    if (details->condition != 0)
        operand = x86_register(X86_ST0 + details->condition - 1);
    if (opcode == X86_FCOMIP || opcode == X86_FUCOMIP) {
        emit2(e->quick, opcode, 0, x86_register(X86_ST0), operand);
        e->flags.opcode = 0;
    } else {
        emit1(e->quick, opcode, 0, operand);
    }
}

static void emit_special(Emitter *e, MirInstruction *instruction, const X86Instruction *gathered,
                         X86Operand tied) {
    const Details *details = details_of(instruction);
    X86Register result = gathered->operands[0].base;
    switch (instruction->opcode) {
    case TUNED_NUMBER:
        load_number(e, result, details->immediate);
        break;
    case TUNED_VECTOR_ZERO:
        emit_vectors(e->quick, X86_XORPS, 0, result, result);
        break;
    case TUNED_FAR_ADDRESS:
        x86_load_address(e->stream, result, details->anchor);
        break;
    case TUNED_CHOOSE:
        choose(e, gathered, tied, details->condition,
               emit_moved_type(e, mir_operands(e->mir, instruction)->value));
        break;
    case TUNED_SET:
        set_if(e, result, details->condition);
        break;
    case TUNED_SECOND_BYTE:
        take_second_byte(e, result, gathered->operands[1].base);
        break;
    case TUNED_ATOMIC_LOOP:
        x86_atomic_loop(e->quick, details->immediate, largest_integer_in(details->size),
                        gathered->operands[0], gathered->operands[1].base,
                        gathered->operands[2].base);
        e->flags.opcode = 0;
        break;
    case TUNED_X87:
        emit_x87(e, details, gathered->operands[0]);
        break;
    case TUNED_DIVIDE:
        divide(e, gathered, details->immediate);
        break;
    default:
        break;
    }
}

// ---- Better forms

// Rewrites a sum or a small shift whose result is not in the register of its first operand.
static void untie(Emitter *e, X86Instruction *instruction, X86Operand tied) {
    X86Operand *operands = instruction->operands;
    X86Operand right = operands[1];
    if (instruction->opcode == X86_SHL_RM_I) {
        operands[1] = right.value == 1 ? x86_indexed(tied.base, tied.base, 0, 0)
                                       : x86_indexed(X86_NO_REGISTER, tied.base, right.value, 0);
    } else if (right.kind == X86_IMMEDIATE) {
        operands[1] = x86_memory(tied.base, (int32_t)right.value);
    } else if (right.kind == X86_REGISTER && right.base != operands[0].base) {
        operands[1] = with_best_base(x86_indexed(tied.base, right.base, 0, 0));
    } else {
        x86_move(e->quick, IR_I64, operands[0].base, right);
        operands[1] = tied;
        return;
    }
    instruction->opcode = X86_LEA;
}

static void shorten(const Emitter *e, X86Instruction *instruction, unsigned traits) {
    X86Operand *operands = instruction->operands;
    X86Operand source = operands[1];
    if (instruction->opcode == X86_SHL_RM_I && source.value == 1) {
        instruction->opcode = X86_ADD_RM_R;
        operands[1] = operands[0];
    } else if (instruction->opcode == X86_ADD_RM_I && source.value == 128 &&
               !(traits & TUNED_FEEDS_FLAGS)) {
        instruction->opcode = X86_SUB_RM_I;
        operands[1].value = -128;
    } else if (instruction->opcode == X86_MOVSL && source.kind == X86_REGISTER &&
               source.base == X86_RAX && operands[0].base == X86_RAX) {
        *instruction = (X86Instruction){.opcode = X86_CLTQ};
    } else if (instruction->opcode == X86_LEA && source.base == X86_RIP && source.value >= 0 &&
               e->quick->dialect->pic == PIC_NONE) {
        instruction->opcode = X86_MOV_R_I;
        instruction->size = 4;
        operands[1] = (X86Operand){X86_IMMEDIATE, .symbol = source.symbol, .value = source.value};
    } else if (instruction->opcode == X86_LEA && source.base <= X86_R15 && source.value == 0 &&
               source.index == X86_NO_REGISTER && source.symbol == 0) {
        instruction->opcode = X86_MOV_R_RM;
        operands[1] = x86_register(source.base);
    }
}

static bool is_idle(const X86Instruction *instruction) {
    const X86Operand *operands = instruction->operands;
    return instruction->opcode == X86_MOV_R_RM && instruction->size == 8 &&
           operands[1].kind == X86_REGISTER && operands[1].base == operands[0].base;
}

static void emit_merging(Emitter *e, X86Instruction *instruction) {
    X86Register result = instruction->operands[0].base;
    X86Operand source = instruction->operands[1];
    bool is_vector = x86_is_vector(result);
    if (source.base != result && source.index != result)
        (is_vector ? emit_vectors : emit_registers)(e->quick, is_vector ? X86_XORPS : X86_XOR_RM_R,
                                                    4, result, result);
    if (is_vector && e->quick->function->features & X86_HAS_AVX) {
        instruction->vex_length = 16;
        instruction->operands[1] = instruction->operands[0];
        instruction->operands[2] = source;
    }
    write_out(e, instruction);
}

static void emit_in_block(Emitter *e, MirInstruction *instruction) {
    X86Instruction gathered;
    X86Operand tied = x86_emit_gather(e, instruction, &gathered);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].role & MIR_DEFINES)
            emit_note_write(e, operands[i].reg);
    if (instruction->opcode >= TUNED_NOTHING) {
        emit_special(e, instruction, &gathered, tied);
        return;
    }
    if (instruction->traits & TUNED_COMPARES) {
        emit_comparison(e, instruction, &gathered);
        return;
    }
    if (instruction->traits & MIR_TIE_IS_A_WISH && tied.base != gathered.operands[0].base)
        untie(e, &gathered, tied);
    shorten(e, &gathered, instruction->traits);
    if (is_idle(&gathered))
        return;
    if (instruction->traits & TUNED_MERGES)
        emit_merging(e, &gathered);
    else
        write_out(e, &gathered);
    note_flags(e, &gathered);
}

void x86_emit_instruction(Emitter *e, MirInstruction *instruction) {
    if (instruction->opcode < TUNED_CALL)
        emit_in_block(e, instruction);
    else if (instruction->opcode == MIR_MOVE)
        emit_move(e, mir_operands(e->mir, instruction));
    else if (instruction->opcode == MIR_SWAP)
        emit_swap(e, mir_operands(e->mir, instruction));
    else
        x86_emit_control(e, instruction);
    if (instruction->traits & (TUNED_FEEDS_FLAGS | TUNED_READS_FLAGS))
        e->are_flags_wanted = instruction->traits & TUNED_FEEDS_FLAGS;
}
