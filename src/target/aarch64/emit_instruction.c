// Writing out instructions, now that their registers are known. A comparison whose flags are there
// already is left out.
#include "target/aarch64/emit.h"

#include <stdlib.h>

static unsigned register_in(const Emitter *e, const MirInstruction *instruction, unsigned field) {
    const MirOperand *operands = mir_operands(e->mir, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].field == field)
            return operands[i].reg;
    return A64_NO_REGISTER;
}

uint32_t a64_word_with_registers(const Emitter *e, MirInstruction *instruction) {
    const MirOperand *operands = mir_operands(e->mir, instruction);
    uint32_t word = details_of(instruction)->word;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].field < FIELD_BASE)
            word |= a64_field(operands[i].reg, operands[i].field);
    return word;
}

// ---- Memory

// A symbol comes with no base.
static A64Memory anchored_memory(const Emitter *e, const Details *details, unsigned base,
                                 unsigned index) {
    int32_t offset = details->displacement;
    A64Memory memory = {base, index, details->scale >> 1, details->scale & 1, 0, offset};
    switch (details->anchor_kind) {
    case ANCHOR_NONE:
        return memory;
    case ANCHOR_SLOT:
    case ANCHOR_INCOMING:
    case ANCHOR_SAVED:
        return a64_displaced(a64_emit_in_frame(e, emit_anchor_offset(e, details)), offset);
    case ANCHOR_OUTGOING:
        return a64_memory(A64_SP, offset);
    default:
        memory.base = A64_NO_REGISTER;
        memory.symbol = emit_anchor_symbol(e, details);
        return memory;
    }
}

static A64Memory memory_of(const Emitter *e, MirInstruction *instruction) {
    return anchored_memory(e, details_of(instruction), register_in(e, instruction, FIELD_BASE),
                           register_in(e, instruction, FIELD_INDEX));
}

// A symbol that comes here is aligned for the access.
static void emit_access(Emitter *e, MirInstruction *instruction) {
    uint32_t word = a64_word_with_registers(e, instruction);
    A64Memory memory = memory_of(e, instruction);
    if (instruction->opcode == TUNED_PAIR) {
        a64_access_pair(e->quick, word, 0, 0, memory);
    } else if (memory.symbol == 0) {
        a64_access(e->quick, word, memory);
    } else {
        unsigned page = register_in(e, instruction, FIELD_BASE);
        if (page == A64_NO_REGISTER)
            a64_load_page(e->quick, page = ADDRESS_SPARE, memory);
        a64_emit_symbol(e->stream, a64_dn(word | A64_SCALED, 0, page), A64_LO12, memory.symbol,
                        memory.offset);
    }
}

static void emit_step(Emitter *e, MirInstruction *instruction) {
    unsigned base = register_in(e, instruction, FIELD_BASE);
    a64_emit(e->stream, a64_dn(a64_word_with_registers(e, instruction), 0, base));
    emit_note_write(e, base);
}

// ---- Moves

// A load or a store of a spilled value.
typedef struct {
    IrType type; // IR_VOID for any other instruction
    bool is_load;
    unsigned reg;
    int32_t offset;
} Spill;

static Spill spill_of(const Emitter *e, const MirInstruction *move) {
    if (move == e->end || move->opcode != MIR_MOVE)
        return (Spill){0};
    const MirOperand *operands = mir_operands(e->mir, move);
    bool is_load = operands[1].reg == IN_SLOT;
    if (operands[is_load].reg != IN_SLOT)
        return (Spill){0};
    return (Spill){emit_moved_type(e, operands[is_load].value), is_load, operands[!is_load].reg,
                   emit_slot_of(e, &operands[is_load])};
}

static void emit_spill(Emitter *e, const MirInstruction *move, Spill spill) {
    Spill next = spill_of(e, move + 1);
    int32_t size = (int32_t)size_of(spill.type);
    uint32_t direction = spill.is_load ? A64_LOADS : 0;
    if (next.type == spill.type && next.is_load == spill.is_load && next.reg != spill.reg &&
        abs(next.offset - spill.offset) == size) {
        bool is_lower = spill.offset < next.offset;
        A64Memory memory = a64_emit_in_frame(e, MIN(spill.offset, next.offset));
        uint32_t word = a64_store_pair(size, a64_is_vector(spill.reg)) | direction;
        e->is_next_done = a64_pair(word, A64_PAIR_OFFSET, memory.offset) != A64_NO_ENCODING;
        if (e->is_next_done) {
            a64_access_pair(e->quick, word, is_lower ? spill.reg : next.reg,
                            is_lower ? next.reg : spill.reg, memory);
            return;
        }
    }
    a64_access(e->quick, a64_d(a64_store(size, a64_is_vector(spill.reg)) | direction, spill.reg),
               a64_emit_in_frame(e, spill.offset));
}

static void emit_move(Emitter *e, const MirInstruction *move) {
    const MirOperand *operands = mir_operands(e->mir, move);
    Spill spill = spill_of(e, move);
    if (e->is_next_done)
        e->is_next_done = false;
    else if (spill.type != IR_VOID)
        emit_spill(e, move, spill);
    else
        a64_move(e->quick, emit_moved_type(e, operands[0].value), operands[0].reg, operands[1].reg);
}

static void emit_swap(Emitter *e, const MirOperand *operands) {
    unsigned one = operands[0].reg, other = operands[1].reg;
    unsigned spare = a64_is_vector(one) ? SPARE_VECTOR : SPARE;
    IrType type = quick_whole_type(e->quick, one);
    a64_move(e->quick, type, spare, one);
    a64_move(e->quick, type, one, other);
    a64_move(e->quick, type, other, spare);
    emit_note_write(e, other);
}

static void choose_vector(Emitter *e, const MirOperand *operands, A64Condition condition) {
    ObjSymbol done = quick_new_label(e->quick);
    a64_jump(e->stream, condition ^ 1, done);
    a64_move(e->quick, IR_I8X16, operands[0].reg, operands[2].reg);
    stream_define(e->stream, done);
}

// ---- Words

// A nop is cheaper than the detour by which the linker would work around the erratum.
static void separate_accumulation(Emitter *e, const MirInstruction *instruction, uint32_t word) {
    const MirInstruction *before = instruction - 1;
    if (instruction == mir_instruction_in(e->mir, e->block, 0) ||
        (before->opcode != TUNED_ACCESS && before->opcode != TUNED_PAIR &&
         before->opcode != TUNED_STEP && spill_of(e, before).type == IR_VOID))
        return;
    const MirOperand *loaded = mir_operands(e->mir, before);
    if (before->operand_count == 0 || !(loaded->role & MIR_DEFINES) ||
        !a64_accumulation_reads(word, loaded->reg))
        a64_emit(e->stream, A64_NOP);
}

static void emit_word(Emitter *e, MirInstruction *instruction) {
    uint32_t word = a64_word_with_registers(e, instruction);
    if (instruction->traits & TUNED_COMPARES) {
        if (e->flags.opcode == word)
            return;
        e->flags = (Flags){word, .first = register_in(e, instruction, A64_FIELD_N),
                           .second = register_in(e, instruction, A64_FIELD_M)};
    } else if (instruction->traits & TUNED_FEEDS_FLAGS) {
        e->flags.opcode = 0;
    } else if (a64_is_wide_accumulation(word)) {
        separate_accumulation(e, instruction, word);
    }
    a64_emit(e->stream, word);
}

void a64_emit_instruction(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    switch (instruction->opcode) {
    case TUNED_WORD:
        emit_word(e, instruction);
        break;
    case TUNED_ACCESS:
    case TUNED_PAIR:
        emit_access(e, instruction);
        break;
    case TUNED_STEP:
        emit_step(e, instruction);
        break;
    case TUNED_ADDRESS:
        a64_load_address_of(e->quick, operands->reg, memory_of(e, instruction));
        break;
    case TUNED_PAGE:
        a64_load_page(e->quick, operands->reg, memory_of(e, instruction));
        break;
    case TUNED_FAR_ADDRESS:
        a64_load_address(e->stream, operands->reg, details->anchor);
        break;
    case TUNED_NUMBER:
        a64_load_constant(e->stream, operands->reg, details->immediate,
                          (uint64_t)details->immediate >> 32 ? 8 : 4);
        break;
    case TUNED_FLOAT:
        a64_load_constant(e->stream, SPARE, details->immediate, details->size);
        a64_move(e->quick, details->size == 8 ? IR_F64 : IR_F32, operands->reg, SPARE);
        break;
    case TUNED_VECTOR_ZERO:
        a64_emit(e->stream, a64_d(A64_V_MOVI_MASK | A64_FULL, operands->reg));
        break;
    case TUNED_CHOOSE:
        choose_vector(e, operands, details->condition);
        break;
    case TUNED_NOTHING:
        break;
    case MIR_MOVE:
        emit_move(e, instruction);
        break;
    case MIR_SWAP:
        emit_swap(e, operands);
        break;
    default:
        a64_emit_control(e, instruction);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].role & MIR_DEFINES)
            emit_note_write(e, operands[i].reg);
}
