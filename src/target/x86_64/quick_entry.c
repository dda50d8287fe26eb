// A function's side of the calling convention: prologue, results and epilogue.
#include "target/x86_64/quick.h"

#include <inttypes.h>

// Variables have these where there is no call, and the leaf registers too if the function has none.
#define LOCAL_REGISTERS                                                                            \
    (REGISTERS_FROM(X86_R8, X86_R10) | REGISTERS_FROM(X86_XMM0 + 8, SPARE_VECTOR - 1))

static const RegisterSet registers_for_type[IR_TYPE_COUNT] = {
    [IR_I8... IR_I64] = GENERAL_REGISTERS,
    [IR_F32... IR_F64] = VECTOR_REGISTERS,
    [IR_I8X16... IR_F64X4] = VECTOR_REGISTERS,
};

static bool may_skip_page(const Quick *quick) {
    return quick->dialect->hardening.probes_stack &&
           quick_frame_bound(quick) + X86_SAVE_AREA_SIZE >= X86_PROBE_INTERVAL;
}

void x86_set_frame_pointer(Quick *quick) {
    Stream *stream = quick->stream;
    emit1(quick, X86_PUSH_R, 8, x86_register(X86_RBP));
    stream_cfi(stream, CFI_DEF_CFA_OFFSET, 0, FIRST_STACK_PARAMETER);
    stream_cfi(stream, CFI_OFFSET, x86_dwarf_register(X86_RBP), -FIRST_STACK_PARAMETER);
    emit_registers(quick, X86_MOV_RM_R, 8, X86_RBP, X86_RSP);
    stream_cfi(stream, CFI_DEF_CFA_REGISTER, x86_dwarf_register(X86_RBP), 0);
}

static ALWAYS_INLINE void open_frame(Quick *quick) {
    stream_cfi(quick->stream, CFI_START, 0, 0);
    x86_mark_landing(quick->stream, quick->dialect);
    x86_set_frame_pointer(quick);
}

static ALWAYS_INLINE void close_frame(Quick *quick) {
    x86_emit0(quick->stream, X86_LEAVE, 8);
    stream_cfi(quick->stream, CFI_DEF_CFA, x86_dwarf_register(X86_RSP), 8);
    x86_emit0(quick->stream, X86_RET, 8);
}

static FrameSizeField emit_prologue(Quick *quick) {
    Stream *stream = quick->stream;
    open_frame(quick);
    for (RegisterSet rest = quick->saved; rest != 0; rest &= rest - 1)
        emit1(quick, X86_PUSH_R, 8, x86_register(first_register(rest)));
    int64_t offset = -FIRST_STACK_PARAMETER;
    for (RegisterSet rest = quick->saved; rest != 0; rest &= rest - 1)
        stream_cfi(stream, CFI_OFFSET, x86_dwarf_register(first_register(rest)), offset -= 8);

    // How many temporaries there are is known only at the end.
    X86Operand size = x86_immediate(stream->is_text ? 0 : INT32_MAX);
    size.symbol = stream->is_text ? quick_new_label(quick) : 0;
    X86Register top = may_skip_page(quick) ? X86_R11 : X86_RSP;
    x86_move(quick, IR_POINTER, top, x86_register(X86_RSP));
    emit_to(quick, X86_SUB_RM_I, 8, top, size);
    FrameSizeField field = {size.symbol, stream->section->data.length};
    if (top != X86_RSP)
        x86_probe_down_to(stream, top);
    if (quick->guard != 0)
        x86_set_guard(stream, x86_in_frame(quick->guard), X86_R11);
    return field;
}

static void fill_in_frame_size(Quick *quick, FrameSizeField field) {
    Stream *stream = quick->stream;
    uint32_t size =
        align_up(quick->frame.size, FRAME_ALIGNMENT) - 8 * count_registers(quick->saved);
    if (stream->is_text) {
        buffer_text(&stream->text, "\t.set\t");
        stream_print_symbol(stream, field.symbol);
        buffer_format(&stream->text, ", %" PRIu32 "\n", size);
    } else {
        memcpy(stream->section->data.bytes + field.end - sizeof size, &size, sizeof size);
    }
}

// Windows preserves these too, which the body and its callees are free to change.
#define PRESERVED_BY_WINDOWS (LEAF_REGISTERS | REGISTERS_FROM(X86_XMM0 + 6, X86_XMM15))

static COLD void keep_for_windows(Quick *quick, bool restores) {
    int32_t offset = quick->save_area;
    for (RegisterSet rest = PRESERVED_BY_WINDOWS; rest != 0; rest &= rest - 1, offset += 16) {
        X86Register reg = first_register(rest);
        IrType type = x86_is_vector(reg) ? IR_I8X16 : IR_I64;
        if (restores) {
            x86_move(quick, type, reg, x86_in_frame(offset));
            continue;
        }
        x86_store(quick, type, x86_in_frame(offset), x86_register(reg));
        stream_cfi(quick->stream, CFI_OFFSET, x86_dwarf_register(reg),
                   offset - FIRST_STACK_PARAMETER);
    }
}

// The frame pointer reaches both parameters and locals, so the stack is aligned before there is
// one: the function begins with a stub that copies the arguments and calls the rest.
static COLD void emit_realigning_stub(Quick *quick) {
    Stream *stream = quick->stream;
    uint32_t alignment = MAX(quick->named.stack_alignment, FRAME_ALIGNMENT);
    int64_t size = (int64_t)align_up(quick->named.stack_size, alignment);
    ObjSymbol body = quick_new_label(quick);
    open_frame(quick);
    emit_number(quick, X86_AND_RM_I, 8, X86_RSP, -(int64_t)alignment);
    if (size != 0) {
        x86_move(quick, IR_I64, X86_R11, x86_immediate(size));
        ObjSymbol again = stream_mark(stream);
        emit1(quick, X86_PUSH_RM, 8, x86_indexed(X86_RBP, X86_R11, 0, FIRST_STACK_PARAMETER - 8));
        emit_number(quick, X86_SUB_RM_I, 8, X86_R11, 8);
        x86_jump(stream, X86_CC_NE, again);
    }
    x86_call(stream, body);
    close_frame(quick);
    stream_cfi(stream, CFI_END, 0, 0);
    stream_define(stream, body);
}

void x86_quick_enter(Quick *quick) {
    quick_give_homes(quick, &(RegisterRoles){registers_for_type, ALWAYS_SCRATCH, LOCAL_REGISTERS,
                                             LEAF_REGISTERS});
    if (UNLIKELY(quick->function->realigns_stack))
        emit_realigning_stub(quick);
    if (UNLIKELY(quick->function->personality))
        quick->landings.function_start = stream_mark(quick->stream);
    x86_quick(quick)->frame_size = emit_prologue(quick);
    if (UNLIKELY(quick->function->is_windows)) {
        quick->save_area = frame_extend(&quick->frame, 16 * count_registers(PRESERVED_BY_WINDOWS));
        keep_for_windows(quick, false);
    }
    if (quick->function->is_variadic && quick->function->is_windows) {
        x86_save_windows_arguments(quick);
    } else if (quick->function->is_variadic) {
        quick->save_area = frame_extend(&quick->frame, X86_SAVE_AREA_SIZE);
        x86_save_argument_registers(quick, x86_in_frame(quick->save_area), X86_SAVE_AREA_SIZE);
    }
    quick_receive_parameters(quick);
}

void x86_report_smashing(Quick *quick, ObjSymbol smashed) {
    stream_define(quick->stream, smashed);
    // The stack pointer may have been restored from memory that was overrun.
    if (quick->function->moves_stack)
        emit_to(quick, X86_LEA, 8, X86_RSP, x86_in_frame(quick->guard & -FRAME_ALIGNMENT));
    x86_call(quick->stream, object_symbol(quick->stream->object, STR("__stack_chk_fail")));
}

static void emit_epilogue(Quick *quick) {
    ObjSymbol smashed = quick->guard != 0 ? quick_new_label(quick) : 0;
    if (smashed) {
        x86_check_guard(quick->stream, x86_in_frame(quick->guard), X86_R11, smashed);
        stream_cfi(quick->stream, CFI_REMEMBER_STATE, 0, 0);
    }
    if (quick->result.whole_type != IR_I8X32)
        x86_clear_high_halves(quick);
    if (quick->result.kind == ABI_MEMORY)
        x86_move(quick, IR_POINTER, X86_RAX, x86_in_frame(quick->result_pointer));
    if (UNLIKELY(quick->function->is_windows))
        keep_for_windows(quick, true);
    int32_t offset = 0;
    for (RegisterSet rest = quick->saved; rest != 0; rest &= rest - 1)
        x86_move(quick, IR_I64, first_register(rest), x86_in_frame(offset -= 8));
    close_frame(quick);
    if (smashed) {
        stream_cfi(quick->stream, CFI_RESTORE_STATE, 0, 0);
        x86_report_smashing(quick, smashed);
    }
}

void x86_quick_leave(Quick *quick, bool is_reached) {
    if (is_reached)
        emit_epilogue(quick);
    stream_cfi(quick->stream, CFI_END, 0, 0);
    fill_in_frame_size(quick, x86_quick(quick)->frame_size);
}

static void return_aggregate(Quick *quick, IrValue address, uint64_t size) {
    if (quick->result.kind == ABI_REGISTERS) {
        X86Operand memory = x86_stage(quick, address, size);
        quick_spill_all(quick);
        x86_load_place(quick, &quick->result, memory);
        return;
    }
    X86Plan plan;
    x86_plan_block(quick, &plan, address, 0);
    X86Operand memory = x86_take(quick, &plan);
    if (quick->result.kind == ABI_X87) {
        for (int64_t offset = (int64_t)size - 16; offset >= 0; offset -= 16)
            x86_push_x87(quick, IR_F80, x86_displaced(memory, offset));
        return;
    }
    X86Register target = quick_allocate(quick, IR_POINTER, NO_HINT);
    x86_move(quick, IR_POINTER, target, x86_in_frame(quick->result_pointer));
    x86_copy_block(quick, x86_memory(target, 0), memory, size);
}

void x86_quick_return(Quick *quick, IrValue value) {
    IrValue returned = quick->code[value].a;
    const IrPassed *result = &quick->function->result;
    if (returned == IR_NO_VALUE)
        return;
    if (result->shape) {
        return_aggregate(quick, returned, x86_passed_size(result));
    } else if (result->type == IR_F80) {
        x86_push_x87(quick, IR_F80, x86_operand(quick, returned, NO_HINT));
    } else if (result->type == IR_I128) {
        quick_prepare(quick, returned, NO_HINT);
        quick_spill_all(quick);
        x86_load_place(quick, &quick->result, x86_operand(quick, returned, NO_HINT));
    } else {
        X86Register reg = quick->result.registers[0];
        X86Plan plan;
        x86_plan(quick, &plan, returned, reg);
        x86_take_into(quick, &plan, result->type, reg, 0);
        if (result->type < IR_I32)
            x86_emit_extension(quick, result->is_signed, result->type, 4, reg, x86_register(reg));
    }
}
