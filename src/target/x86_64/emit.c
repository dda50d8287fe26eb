// Emission's pass over a tuned function: its blocks in the order of the layout, and then its data.
#include "target/x86_64/emit.h"

// As gcc does, a loop starts at a multiple of 16 if that takes few bytes, and else of 8.
enum { LOOP_ALIGNMENT = 16, MOST_LOOP_PADDING = 10 };

static void start_quick(Quick *quick, TunedFunction *tuned) {
    IrFunction *function = &tuned->mir.ssa->function;
    quick->function = function;
    quick->code = function->instructions.items;
    quick->widest_vector = tuned->widest_vector;
    x86_quick(quick)->result = tuned->result;
    x86_quick(quick)->named = tuned->named;
    quick->variables = 0;
    quick->saved = function->asms.count != 0 ? quick_asm_registers(function) : 0;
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
        emit_instruction(e, instruction);
    }
}

static void emit_block(Emitter *e, BlockId block) {
    const Ssa *ssa = e->mir->ssa;
    const MirBlock *facts = &e->mir->blocks[block];
    emit_frame_state(e, facts->has_frame && !facts->opens_frame);
    if (facts->is_aligned) {
        stream_align_within(e->stream, LOOP_ALIGNMENT, MOST_LOOP_PADDING);
        stream_align(e->stream, LOOP_ALIGNMENT / 2);
    }
    if (block != ENTRY_BLOCK)
        pass_step(e);
    if (facts->destination == block && e->quick->labels.items[block] != 0)
        stream_define(e->stream, e->quick->labels.items[block]);
    if (ssa_block(ssa, block)->symbol != 0) {
        stream_define(e->stream, ssa_block(ssa, block)->symbol);
        x86_mark_landing(e->stream, e->quick->dialect);
    }
    e->flags = facts->opens_frame ? (Flags){0} : e->inherited[block];
    if (facts->opens_frame)
        emit_prologue(e);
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
    if (!is_spill)
        return (DwarfHome){(int32_t)x86_dwarf_register(number), .kind = HOME_REGISTER};
    return (DwarfHome){((const Quick *)generator)->spills + (int32_t)number - FIRST_STACK_PARAMETER,
                       .kind = HOME_FRAME};
}

void x86_emit_tuned(CodeGenerator *generator, Mir *mir) {
    Quick *quick = (Quick *)generator;
    Stream *stream = quick->stream;
    Emitter e = {.quick = quick, .stream = stream, .tuned = (TunedFunction *)mir, .mir = mir};
    RESERVE(quick->arena, &quick->inherited, mir->ssa->blocks.count * sizeof(Flags));
    e.inherited = memset(quick->inherited.items, 0, mir->ssa->blocks.count * sizeof(Flags));
    start_quick(quick, e.tuned);
    emit_lay_out_frame(&e);
    make_labels(&e);
    quick->spills = e.spills;
    generator->find_place = find_place;

    stream_define(stream, quick->function->symbol);
    stream_cfi(stream, CFI_START, 0, 0);
    pass_step(&e);
    x86_mark_landing(stream, quick->dialect);
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        e.next = i + 1 < mir->layout.count ? mir->layout.items[i + 1] : NO_BLOCK;
        emit_block(&e, mir->layout.items[i]);
    }
    define_lost_labels(&e);
    pass_step(&e);
    emit_frame_end(&e);
    stream_cfi(stream, CFI_END, 0, 0);
    stream_end_function(stream, quick->function->symbol);
    quick_emit_literals(quick);
}
