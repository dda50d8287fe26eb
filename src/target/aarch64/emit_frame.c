// The frame of a tuned function, and the calls and returns that depend on it.
//
// The saved registers lie at the bottom, just above the arguments of calls, so that the first pair
// to be stored can open the whole frame. That pair is the frame record, unless the function is a
// leaf. A function that needs x29 to reach its slots has the frame of a quick one instead.
#include "target/aarch64/emit.h"
#include "target/aarch64/quick_call.h"
#include "target/aarch64/saves.h"

// Where the stack pointer is on entry, from where a record at the top would be.
enum { ENTRY_DEPTH = -FIRST_STACK_PARAMETER };
// The most that a pair, or a single register, moves its base by in both directions.
enum { PAIR_REACH = 504, SINGLE_REACH = 255 };
// A larger frame is not opened in two steps.
enum { LARGEST_STEPPED_FRAME = 1 << 23 };

static bool has_record(const Emitter *e) {
    return e->has_record_on_top || e->tuned->has_frame_pointer || e->tuned->has_calls ||
           e->mir->written & ONLY(A64_LR);
}

static bool signs_return(const Emitter *e) {
    FlowProtection flow = e->quick->dialect->hardening.flow;
    return flow & PROTECTS_RETURNS && (has_record(e) || flow & SIGNS_IN_LEAVES);
}

static int32_t size_of_saves(RegisterSet registers) {
    return 8 * (int32_t)count_registers(registers);
}

// Where the saved registers start, a record at the bottom among them, from the stack pointer.
static int32_t start_of_saves(const Emitter *e) {
    return e->has_record_on_top ? e->depth - size_of_saves(e->saved)
                                : (int32_t)align_up(e->tuned->outgoing_size, FRAME_ALIGNMENT);
}

// Returns the size of the slots and spills.
static int32_t lay_out(Emitter *e, int32_t reserved) {
    return emit_lay_out_slots(e, reserved) - (int32_t)e->tuned->outgoing_size;
}

// Moves all that is in the frame up into the place of a record at the top.
static void close_gap(Emitter *e) {
    Quick *quick = e->quick;
    for (IrSlot slot = 0; slot < quick->function->slots.count; slot++)
        if (quick->frame.homes.items[slot].offset <= 0)
            quick->frame.homes.items[slot].offset -= ENTRY_DEPTH;
    quick->guard -= ENTRY_DEPTH;
    quick->save_area -= ENTRY_DEPTH;
    e->spills -= ENTRY_DEPTH;
}

void a64_lay_out_frame(Emitter *e) {
    const TunedFunction *tuned = e->tuned;
    e->saved = e->mir->written & PRESERVED_REGISTERS;
    e->quick->save_area = 0;
    e->has_record_on_top =
        e->quick->function->moves_stack || tuned->temporaries != 0 || tuned->probes_in_loop;
    int32_t size = e->has_record_on_top ? 0 : lay_out(e, 0);
    if (e->has_record_on_top || size > LARGEST_STEPPED_FRAME) {
        e->has_record_on_top = true;
        size = lay_out(e, size_of_saves(e->saved));
        e->extension = e->depth = (int32_t)align_up(size + tuned->outgoing_size, FRAME_ALIGNMENT);
        return;
    }
    close_gap(e);
    size += start_of_saves(e) + size_of_saves(e->saved | (has_record(e) ? RECORD_REGISTERS : 0));
    e->extension = (int32_t)align_up(size, FRAME_ALIGNMENT);
    e->depth = e->extension + ENTRY_DEPTH;
}

A64Memory a64_emit_in_frame(const Emitter *e, int32_t offset) {
    if (e->has_frame && e->has_record_on_top && (e->quick->function->moves_stack || offset >= -256))
        return a64_in_frame(offset);
    return a64_memory(A64_SP, (int64_t)offset + (e->has_frame ? e->depth : ENTRY_DEPTH));
}

// ---- The saved registers

// Those that are stored first, and lowest: the record, or one or two others of a kind.
static RegisterSet lowest_saves(const Emitter *e) {
    if (has_record(e))
        return RECORD_REGISTERS;
    RegisterSet kind = e->saved & GENERAL_REGISTERS ? e->saved & GENERAL_REGISTERS : e->saved;
    RegisterSet rest = kind & (kind - 1);
    return kind ^ (rest & (rest - 1));
}

// Whether storing those opens the frame, and loading them closes it.
static bool saves_move_stack(const Emitter *e) {
    RegisterSet lowest = lowest_saves(e);
    return lowest != 0 && start_of_saves(e) == 0 &&
           e->extension <= (is_power_of_two(lowest) ? SINGLE_REACH : PAIR_REACH);
}

static void move_with_stack(Emitter *e, uint32_t direction, RegisterSet registers) {
    unsigned first = first_register(registers);
    bool is_vector = a64_is_vector(first);
    int64_t step = direction == A64_LOADS ? e->extension : -e->extension;
    registers &= registers - 1;
    uint32_t word = registers == 0
                        ? a64_store(8, is_vector) | a64_unscaled(step) |
                              (step > 0 ? A64_POST_INDEX : A64_PRE_INDEX)
                        : a64_pair(a64_store_pair(8, is_vector),
                                   step > 0 ? A64_PAIR_POST_INDEX : A64_PAIR_PRE_INDEX, step) |
                              a64_field(first_register(registers), A64_FIELD_A);
    a64_emit(e->stream, a64_dn(word | direction, first, A64_SP));
}

// Tells the unwinder that `registers` lie from `offset` above the stack pointer up.
static void describe(Emitter *e, RegisterSet registers, int32_t offset) {
    a64_describe_saved(e->stream, registers, (int64_t)offset - e->depth + ENTRY_DEPTH);
}

// The saved registers that are not the lowest, and where they start.
static RegisterSet other_saves(const Emitter *e, int32_t *offset) {
    RegisterSet lowest = e->has_record_on_top ? 0 : lowest_saves(e);
    *offset = start_of_saves(e) + size_of_saves(lowest);
    return e->saved & ~lowest;
}

// ---- Unwind information

static void describe_frame(Emitter *e) {
    if (e->has_record_on_top) {
        stream_cfi(e->stream, CFI_DEF_CFA, A64_FP, FIRST_STACK_PARAMETER);
        describe(e, RECORD_REGISTERS, e->depth);
    } else if (e->extension != 0) {
        stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, e->extension);
        describe(e, lowest_saves(e), start_of_saves(e));
    }
    int32_t offset;
    RegisterSet others = other_saves(e, &offset);
    describe(e, others, offset);
}

static void describe_no_frame(Emitter *e) {
    if (e->has_record_on_top || e->extension != 0)
        stream_cfi(e->stream, CFI_DEF_CFA, A64_SP, 0);
    a64_describe_restored(e->stream, e->saved | lowest_saves(e));
}

void a64_frame_state(Emitter *e, bool has_frame) {
    if (e->is_remembered)
        stream_cfi(e->stream, CFI_RESTORE_STATE, 0, 0);
    if ((e->describes_frame || e->is_remembered) != has_frame) {
        (has_frame ? describe_frame : describe_no_frame)(e);
        if (signs_return(e))
            a64_describe_signing(e->stream);
    }
    e->is_remembered = false;
    e->has_frame = e->describes_frame = has_frame;
}

// ---- Prologue and epilogue

// The most of `size` that one instruction can move the stack pointer by.
static int32_t step_for(int32_t size) {
    return size < 4096 ? size : size & -4096;
}

static void lower_stack(Emitter *e) {
    bool probes = e->quick->dialect->hardening.probes_stack;
    for (int32_t done = 0; done != e->extension;) {
        int32_t step =
            probes ? MIN(e->extension - done, A64_PROBE_INTERVAL) : step_for(e->extension - done);
        a64_add_constant(e->stream, A64_SP, A64_SP, -step, ADDRESS_SPARE);
        done += step;
        if (!e->has_record_on_top)
            stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, done);
        if (probes && step >= A64_MOST_UNPROBED)
            a64_probe(e->stream);
    }
}

static void raise_stack(Emitter *e) {
    for (int32_t left = e->extension; left != 0;) {
        int32_t step = step_for(left);
        a64_add_constant(e->stream, A64_SP, A64_SP, step, ADDRESS_SPARE);
        stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, left -= step);
    }
}

static void open_from_top(Emitter *e) {
    a64_push_record(e->stream);
    if (!e->tuned->probes_in_loop) {
        lower_stack(e);
        return;
    }
    a64_add_constant(e->stream, SPARE, A64_SP, -e->extension, ADDRESS_SPARE);
    a64_probe_down_to(e->stream, SPARE);
}

static void open_from_bottom(Emitter *e) {
    RegisterSet lowest = lowest_saves(e);
    int32_t start = start_of_saves(e);
    if (saves_move_stack(e)) {
        move_with_stack(e, 0, lowest);
        stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, e->extension);
    } else {
        lower_stack(e);
        a64_move_saved(e->quick, 0, lowest, a64_memory(A64_SP, start));
    }
    describe(e, lowest, start);
    if (has_record(e))
        a64_add_constant(e->stream, A64_FP, A64_SP, start, ADDRESS_SPARE);
}

void a64_mark_entry(Emitter *e) {
    if (UNLIKELY(e->quick->dialect->hardening.flow != 0))
        a64_protect_entry(e->stream, e->quick->dialect,
                          signs_return(e) && e->mir->blocks[ENTRY_BLOCK].opens_frame);
}

void a64_emit_prologue(Emitter *e) {
    Quick *quick = e->quick;
    if (signs_return(e) && !e->mir->blocks[ENTRY_BLOCK].opens_frame)
        a64_sign_return(e->stream, quick->dialect);
    (e->has_record_on_top ? open_from_top : open_from_bottom)(e);
    e->has_frame = e->describes_frame = true;
    int32_t offset;
    RegisterSet others = other_saves(e, &offset);
    a64_move_saved(quick, 0, others, a64_emit_in_frame(e, offset - e->depth));
    describe(e, others, offset);
    if (e->tuned->is_guarded)
        a64_set_guard(quick, a64_emit_in_frame(e, quick->guard));
    if (e->tuned->saved_size != 0)
        a64_save_argument_registers(quick, a64_emit_in_frame(e, quick->save_area),
                                    e->tuned->saved_size);
}

static void close_from_bottom(Emitter *e) {
    RegisterSet lowest = lowest_saves(e);
    if (saves_move_stack(e)) {
        move_with_stack(e, A64_LOADS, lowest);
        stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, 0);
        a64_describe_restored(e->stream, e->saved | lowest);
        return;
    }
    a64_move_saved(e->quick, A64_LOADS, lowest, a64_memory(A64_SP, start_of_saves(e)));
    a64_describe_restored(e->stream, e->saved | lowest);
    raise_stack(e);
}

// All up to the instruction that leaves. May change x16 and x17.
static void emit_epilogue(Emitter *e) {
    Quick *quick = e->quick;
    if (!e->has_frame)
        return;
    if (e->tuned->is_guarded)
        a64_check_guard(quick, a64_emit_in_frame(e, quick->guard), emit_smashed_label(e));
    int32_t offset;
    RegisterSet others = other_saves(e, &offset);
    a64_move_saved(quick, A64_LOADS, others, a64_emit_in_frame(e, offset - e->depth));
    const MirBlock *next = &e->mir->blocks[e->next];
    e->is_remembered =
        e->next != NO_BLOCK && next->has_frame && !next->opens_frame && e->extension != 0;
    if (e->is_remembered)
        stream_cfi(e->stream, CFI_REMEMBER_STATE, 0, 0);
    if (e->has_record_on_top) {
        a64_describe_restored(e->stream, others);
        a64_add_constant(e->stream, A64_SP, A64_FP, 0, ADDRESS_SPARE);
        a64_pop_record(e->stream);
    } else {
        close_from_bottom(e);
    }
    if (signs_return(e))
        a64_check_return(e->stream, quick->dialect);
    e->describes_frame = false;
}

// ---- Calls and returns

// Only a jump through x16 or x17 may land on the mark at a function's entry.
void a64_emit_call(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const Dialect *dialect = e->quick->dialect;
    bool is_tail = instruction->opcode == TUNED_TAIL_CALL;
    if (is_tail)
        emit_epilogue(e);
    if (details->anchor_kind != ANCHOR_NONE) {
        a64_call_symbol(e->quick, emit_callee(e, details), details->immediate, is_tail);
    } else if (is_tail && dialect->hardening.flow & PROTECTS_BRANCHES) {
        a64_move(e->quick, IR_POINTER, A64_X16, CALLEE_REGISTER);
        a64_emit(e->stream, a64_dn(A64_BR, 0, A64_X16));
    } else {
        a64_emit(e->stream,
                 a64_dn(is_tail ? A64_BR : A64_BLR, 0, mir_operands(e->mir, instruction)->reg));
    }
    if (instruction->traits & MIR_RETURNS_TWICE)
        a64_mark_landing(e->stream, dialect);
}

void a64_emit_return(Emitter *e) {
    emit_epilogue(e);
    a64_emit(e->stream, A64_RET);
}
