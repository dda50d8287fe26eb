// Emission's pass over a tuned function: its blocks in the order of the layout, and then its data.
#include "codegen/tuned/emit.h"

#include "codegen/quick/asm.h"
#include "codegen/tuned/asm.h"

// As gcc does, a loop starts at a multiple of 8, or of 16 if that takes few bytes.
enum { LOOP_ALIGNMENT = 16 };

static void start_quick(Quick *quick, TunedFunction *tuned) {
    IrFunction *function = &tuned->mir.ssa->function;
    quick->function = function;
    quick->code = function->instructions.items;
    quick->variables = 0;
    quick->saved = asm_preserved_registers(quick->rules->asm_moves->syntax, function);
    quick->result = tuned->result;
    quick->named = tuned->named;
}

// A block that only passes control on has the label of where that goes.
static void make_labels(Emitter *e) {
    Quick *quick = e->quick;
    const Ssa *ssa = e->mir->ssa;
    RESERVE(quick->arena, &quick->labels, ssa->blocks.count);
    memset(quick->labels.items, 0, ssa->blocks.count * sizeof(ObjSymbol));
    FOR_EACH_BLOCK (block, ssa)
        if (block != ENTRY_BLOCK)
            quick->labels.items[block] = quick_label(quick, e->mir->blocks[block].destination);
    for (uint32_t i = 0; i < e->tuned->literals.count; i++) {
        Literal *literal = &e->tuned->literals.items[i];
        literal->label = quick_add_literal(quick, *literal);
    }
}

static void mark_cases(Emitter *e) {
    const Ssa *ssa = e->mir->ssa;
    FOR_EACH_BLOCK (block, ssa) {
        if (ssa_terminator(ssa, block)->operation != IR_SWITCH)
            continue;
        for (uint32_t i = 0; i < ssa_block(ssa, block)->successors.count; i++)
            e->quick->is_case.items[e->mir->blocks[ssa_successor(ssa, block, i)].destination] =
                true;
    }
}

static inline void pass_step(const Emitter *e) {
    if (UNLIKELY(e->mir->trail))
        trace_step(e->quick->generator.trace, e->mir->trail);
}

static void emit_code(Emitter *e, BlockId block) {
    const MirBlock *facts = &e->mir->blocks[block];
    e->block = block;
    e->end = &e->mir->instructions.items[facts->first + facts->count];
    for (uint32_t i = 0; i < facts->count; i++) {
        MirInstruction *instruction = &e->mir->instructions.items[facts->first + i];
        pass_step(e);
        e->target->instruction(e, instruction);
    }
}

static void emit_block(Emitter *e, BlockId block) {
    const Ssa *ssa = e->mir->ssa;
    const MirBlock *facts = &e->mir->blocks[block];
    e->target->frame_state(e, facts->has_frame && !facts->opens_frame);
    if (facts->is_aligned) {
        if (e->target->most_loop_padding != 0)
            stream_align_within(e->stream, LOOP_ALIGNMENT, e->target->most_loop_padding);
        stream_align(e->stream, LOOP_ALIGNMENT / 2);
    }
    if (block != ENTRY_BLOCK)
        pass_step(e);
    if (facts->destination == block && e->quick->labels.items[block] != 0)
        stream_define(e->stream, e->quick->labels.items[block]);
    if (ssa_block(ssa, block)->symbol != 0)
        stream_define(e->stream, ssa_block(ssa, block)->symbol);
    if (ssa_block(ssa, block)->symbol != 0 || quick_is_marked_case(e->quick, block))
        e->quick->rules->mark_landing(e->stream, e->quick->dialect);
    e->flags = facts->opens_frame ? (Flags){0} : e->inherited[block];
    if (facts->opens_frame)
        e->target->prologue(e);
    emit_code(e, block);
    if (facts->continuation != NO_BLOCK) {
        e->flags = (Flags){0};
        emit_code(e, facts->continuation);
    }
    pass_step(e);
    if (ssa_terminator(ssa, e->block)->operation == IR_GOTO)
        emit_jump(e, ssa_successor(ssa, e->block, 0));
}

// Data may hold the address of a label whose code has gone.
static void define_lost_labels(Emitter *e) {
    const IrFunction *function = e->quick->function;
    for (IrLabel label = 0; label < function->labels.count; label++) {
        const IrLabelFacts *facts = &function->labels.items[label];
        if (facts->is_exported &&
            object_record(e->stream->object, facts->symbol)->section == OBJ_UNDEFINED)
            stream_define(e->stream, facts->symbol);
    }
}

static DwarfHome find_place(const CodeGenerator *generator, bool is_spill, uint32_t number) {
    const Quick *quick = (const Quick *)generator;
    if (!is_spill)
        return (DwarfHome){(int32_t)quick->rules->calls->dwarf_register(number),
                           .kind = HOME_REGISTER};
    return (DwarfHome){quick->spills + (int32_t)number - FIRST_STACK_PARAMETER, .kind = HOME_FRAME};
}

void emit_function(Emitter *e, CodeGenerator *generator, Mir *mir) {
    Quick *quick = (Quick *)generator;
    Stream *stream = quick->stream;
    e->quick = quick;
    e->stream = stream;
    e->tuned = (TunedFunction *)mir;
    e->mir = mir;
    RESERVE(quick->arena, &quick->inherited, mir->ssa->blocks.count * sizeof(Flags));
    e->inherited = memset(quick->inherited.items, 0, mir->ssa->blocks.count * sizeof(Flags));
    start_quick(quick, e->tuned);
    e->target->begin(e);
    make_labels(e);
    if (quick_begin_marking_cases(quick, mir->ssa->blocks.count))
        mark_cases(e);
    quick->spills = e->spills;
    generator->find_place = find_place;

    stream_define(stream, quick->function->symbol);
    stream_cfi(stream, CFI_START, 0, 0);
    pass_step(e);
    e->target->mark_entry(e);
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        e->next = i + 1 < mir->layout.count ? mir->layout.items[i + 1] : NO_BLOCK;
        emit_block(e, mir->layout.items[i]);
    }
    define_lost_labels(e);
    pass_step(e);
    if (e->smashed != 0) {
        e->target->frame_state(e, true);
        e->target->report_smashing(quick, e->smashed);
    }
    stream_cfi(stream, CFI_END, 0, 0);
    stream_end_function(stream, quick->function->symbol);
    quick_emit_literals(quick);
}

// ---- What the targets call

static BlockId destination_of(const Emitter *e, BlockId block) {
    return e->mir->blocks[block].destination;
}

void emit_jump(Emitter *e, BlockId block) {
    if (destination_of(e, block) != e->next)
        e->quick->rules->jump(e->quick, quick_label(e->quick, block));
}

// The likelier way takes only one jump, if neither comes next.
unsigned emit_choose_way(Emitter *e) {
    const Ssa *ssa = e->mir->ssa;
    BlockId ways[] = {ssa_successor(ssa, e->block, 0), ssa_successor(ssa, e->block, 1)};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (ssa_block(ssa, ways[i])->predecessors.count == 1 && !e->mir->blocks[e->block].is_copied)
            e->inherited[ways[i]] = e->flags;
    return destination_of(e, ways[1]) != e->next &&
           (destination_of(e, ways[0]) == e->next || ssa_probability(ssa, e->block, 0) < 0.5F);
}

// See delegate.c.
void emit_delegated(Emitter *e, MirInstruction *instruction, RegisterSet scratch) {
    Quick *quick = e->quick;
    IrValue value = details_of(instruction)->anchor;
    const MirOperand *operands = mir_operands(e->mir, instruction);
    FOR_EACH_OPERAND (operand, e->mir->ssa, value) {
        IrInstruction *used = &quick->code[*operand];
        if (used->operation == IN_FRAME)
            used->a = emit_slot_of(e, &operands[used->a]);
    }
    frame_restart_temporaries(&quick->frame, e->temporaries);
    bool has_result = quick->code[value].uses != 0;
    bool is_in_slot = has_result && operands[0].reg == IN_SLOT;
    quick->scratch = instruction->clobbers & scratch;
    // The operands of an IR_F80 are read before it is stored, so it can go straight to the slot.
    IrOperation operation = quick->code[value].operation;
    if (is_in_slot && quick_type(quick, value) == IR_F80 && !(instruction->traits & MIR_CALLS) &&
        operation != IR_VA_ARG)
        PUSH(quick->arena, &quick->frame.free[true], emit_slot_of(e, &operands[0]));
    quick_select_alone(quick, value, has_result && !is_in_slot ? operands[0].reg : NO_HINT);
    if (is_in_slot)
        e->target->keep_result(quick, value, emit_slot_of(e, &operands[0]));
    else if (has_result)
        quick->rules->load(quick, quick_type(quick, value), operands[0].reg, value);
    assert(quick->frame.size <= e->temporaries + e->tuned->temporaries * quick->frame.large_size);
}

static void emit_search(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    quick_search(e->quick,
                 &(Search){&e->quick->function->switches.items[details->anchor], details->size,
                           operands[0].reg, operands[1].reg, operands[2].reg});
}

void emit_shared_control(Emitter *e, MirInstruction *instruction) {
    if (instruction->opcode == TUNED_ASM)
        emit_asm(e, instruction);
    else if (instruction->opcode == TUNED_SEARCH)
        emit_search(e, instruction);
    // Nothing runs after a call that does not return, but the return address must lie in the
    // function.
    else if (details_of(instruction)->condition != 0 || e->next == NO_BLOCK)
        e->quick->rules->trap(e->quick);
}

const Literal *emit_range_check(Emitter *e, MirInstruction *jump) {
    const Details *details = details_of(jump);
    const Literal *table = &e->tuned->literals.items[details->anchor];
    if (details->condition != 0)
        e->quick->rules->branch_on_case(e->quick, &(Search){.size = details->size}, IR_UGT,
                                        mir_operands(e->mir, jump)->reg, table->entry_count - 1,
                                        quick_label(e->quick, table->otherwise));
    return table;
}

ObjSymbol emit_smashed_label(Emitter *e) {
    if (e->smashed == 0)
        e->smashed = quick_new_label(e->quick);
    return e->smashed;
}

ObjSymbol emit_callee(const Emitter *e, const Details *details) {
    static const char *const routines[] = {
        [ROUTINE_MEMCPY] = "memcpy", [ROUTINE_MEMSET] = "memset"};
    return details->anchor_kind == ANCHOR_ROUTINE
               ? object_symbol(e->stream->object, str_from(routines[details->anchor]))
               : details->anchor;
}
