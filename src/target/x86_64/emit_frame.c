// The frame of a tuned function. From the return address down lie the pushed registers, the guard,
// the slots, the spills, the quick generator's temporaries and the arguments of calls.
#include "target/x86_64/emit.h"

// What a function without calls may use below the stack pointer.
enum { RED_ZONE = 128 };
// Where the stack pointer is on entry, from where the frame pointer would be.
enum { ENTRY_DEPTH = -8 };

void x86_lay_out_frame(Emitter *e) {
    Quick *quick = e->quick;
    const TunedFunction *tuned = e->tuned;
    e->saved =
        e->mir->written & (PRESERVED_REGISTERS | (tuned->has_frame_pointer ? 0 : ONLY(X86_RBP)));
    int32_t pushed = ENTRY_DEPTH + 8 * (tuned->has_frame_pointer + __builtin_popcountll(e->saved));
    int32_t size = emit_lay_out_slots(e, MAX(pushed, 0));
    bool has_red_zone = !quick->dialect->no_red_zone && quick->function->asms.count == 0;
    if (tuned->has_calls || quick->function->asms.count != 0)
        e->depth = (int32_t)align_up(size, FRAME_ALIGNMENT);
    else
        e->depth = size == 0 ? pushed : MAX(size - (has_red_zone ? RED_ZONE : 0), pushed);
    e->extension = e->depth - pushed;
}

X86Operand x86_emit_in_frame(const Emitter *e, int32_t offset) {
    const IrFunction *function = e->quick->function;
    bool is_nearer_top = offset < INT8_MIN && offset + e->depth <= INT8_MAX;
    if (e->has_frame && e->tuned->has_frame_pointer &&
        (!is_nearer_top || function->moves_stack || function->asms.count != 0))
        return x86_in_frame(offset);
    return x86_memory(X86_RSP, offset + (e->has_frame ? e->depth : ENTRY_DEPTH));
}

void x86_emit_lend_frame_pointer(Emitter *e) {
    if (!e->tuned->has_frame_pointer)
        emit_to(e->quick, X86_LEA, 8, X86_RBP, x86_emit_in_frame(e, 0));
}

// ---- Unwind information

static void describe_save(Emitter *e, X86Register reg, int32_t depth) {
    stream_cfi(e->stream, CFI_OFFSET, x86_dwarf_register(reg), -FIRST_STACK_PARAMETER - depth);
}

static void describe_depth(Emitter *e, int32_t depth) {
    if (!e->tuned->has_frame_pointer)
        stream_cfi(e->stream, CFI_DEF_CFA_OFFSET, 0, FIRST_STACK_PARAMETER + depth);
}

static void describe_stack(Emitter *e, bool has_frame) {
    if (e->tuned->has_frame_pointer)
        stream_cfi(e->stream, CFI_DEF_CFA, x86_dwarf_register(has_frame ? X86_RBP : X86_RSP),
                   FIRST_STACK_PARAMETER + (has_frame ? 0 : ENTRY_DEPTH));
    else if (e->depth != ENTRY_DEPTH)
        describe_depth(e, has_frame ? e->depth : ENTRY_DEPTH);
    e->describes_frame = has_frame;
}

static void describe_saves(Emitter *e, bool are_saved) {
    int32_t depth = ENTRY_DEPTH;
    const RegisterSet in_order[] = {e->tuned->has_frame_pointer ? ONLY(X86_RBP) : 0, e->saved};
    for (size_t i = 0; i < COUNT_OF(in_order); i++)
        for (RegisterSet rest = in_order[i]; rest != 0; rest &= rest - 1)
            if (are_saved)
                describe_save(e, first_register(rest), depth += 8);
            else
                stream_cfi(e->stream, CFI_RESTORE, x86_dwarf_register(first_register(rest)), 0);
    e->describes_saves = are_saved;
}

void x86_frame_state(Emitter *e, bool has_frame) {
    if (e->describes_frame != has_frame)
        describe_stack(e, has_frame);
    if (e->describes_saves != has_frame)
        describe_saves(e, has_frame);
    e->has_frame = has_frame;
}

// ---- Prologue and epilogue

static void extend_stack(Emitter *e, int32_t depth) {
    Quick *quick = e->quick;
    if (e->tuned->probes_in_loop) {
        emit_to(quick, X86_LEA, 8, X86_R11, x86_memory(X86_RSP, -e->extension));
        x86_probe_down_to(e->stream, X86_R11);
        return;
    }
    while (depth != e->depth) {
        bool probes =
            quick->dialect->hardening.probes_stack && e->depth - depth >= X86_PROBE_INTERVAL;
        int32_t step = probes ? X86_PROBE_INTERVAL : e->depth - depth;
        emit_number(quick, X86_SUB_RM_I, 8, X86_RSP, step);
        describe_depth(e, depth += step);
        if (probes)
            emit2(quick, X86_CMP_RM_I, 8, x86_memory(X86_RSP, 0), x86_immediate(0));
    }
}

void x86_emit_prologue(Emitter *e) {
    Quick *quick = e->quick;
    int32_t depth = ENTRY_DEPTH;
    if (e->tuned->has_frame_pointer) {
        x86_set_frame_pointer(quick);
        depth += 8;
    }
    for (RegisterSet rest = e->saved; rest != 0; rest &= rest - 1) {
        emit1(quick, X86_PUSH_R, 8, x86_register(first_register(rest)));
        describe_depth(e, depth += 8);
        describe_save(e, first_register(rest), depth);
    }
    extend_stack(e, depth);
    e->has_frame = e->describes_frame = e->describes_saves = true;
    if (quick->guard != 0)
        x86_set_guard(e->stream, x86_emit_in_frame(e, quick->guard), X86_R11);
    if (e->tuned->saved_size != 0)
        x86_save_argument_registers(quick, x86_emit_in_frame(e, quick->save_area),
                                    e->tuned->saved_size);
}

// A register that has been popped is still in the red zone, so its description stays true.
void x86_emit_epilogue(Emitter *e) {
    Quick *quick = e->quick;
    if (!e->has_frame)
        return;
    if (quick->guard != 0)
        x86_check_guard(e->stream, x86_emit_in_frame(e, quick->guard), X86_R11,
                        emit_smashed_label(e));
    int32_t depth = e->depth - e->extension;
    bool has_moved = e->extension != 0 || quick->function->moves_stack;
    bool leaves = e->tuned->has_frame_pointer && e->saved == 0 && has_moved;
    if (quick->function->moves_stack && !leaves) {
        emit_to(quick, X86_LEA, 8, X86_RSP, x86_in_frame(-depth));
    } else if (has_moved && !leaves) {
        emit_number(quick, X86_ADD_RM_I, 8, X86_RSP, e->extension);
        describe_depth(e, depth);
    }
    for (RegisterSet rest = e->saved; rest != 0;) {
        X86Register reg = 63 - __builtin_clzll(rest);
        rest ^= register_bit(reg);
        emit1(quick, X86_POP_R, 8, x86_register(reg));
        describe_depth(e, depth -= 8);
    }
    if (leaves)
        x86_emit0(e->stream, X86_LEAVE, 8);
    else if (e->tuned->has_frame_pointer)
        emit1(quick, X86_POP_R, 8, x86_register(X86_RBP));
    if (e->tuned->has_frame_pointer)
        describe_stack(e, false);
    e->describes_frame = false;
}
