// A function's side of the calling convention: prologue, results and epilogue. abi.h has the shape
// of the frame.
#include "target/aarch64/quick_call.h"

#include "target/aarch64/saves.h"

// The most that one instruction can subtract.
enum { LARGEST_SHORT_FRAME = 0xfff000 };

#define LOSES_UPPER_HALF (VECTOR_REGISTERS & PRESERVED_REGISTERS)

static const RegisterSet registers_for_type[IR_TYPE_COUNT] = {
    [IR_I8... IR_I64] = GENERAL_REGISTERS,
    [IR_F32... IR_F64] = VECTOR_REGISTERS,
    [IR_I8X16... IR_F64X2] = VECTOR_REGISTERS & ~LOSES_UPPER_HALF,
};

// ---- The frame's size, which is known only at the end, once the temporaries are

static Buffer *output_of(Stream *stream) {
    return stream->is_text ? &stream->text : &stream->section->data;
}

// A short size of more than 12 bits is rounded up to whole pages.
static void emit_size(Quick *quick, uint32_t size) {
    if (((A64Quick *)quick)->is_size_long) {
        emit(quick, a64_d(A64_MOVZ, SPARE) | a64_half_word(size, 0));
        emit(quick, a64_d(A64_MOVK, SPARE) | a64_half_word(size >> 16, 16));
        return;
    }
    assert(size <= LARGEST_SHORT_FRAME);
    emit(quick, a64_dn(A64_SUB_IMMEDIATE | A64_WIDE, A64_SP, A64_SP) |
                    a64_arithmetic_immediate(size < 4096 ? size : align_up(size, 4096)));
}

static void make_room(Quick *quick) {
    A64Quick *own = (A64Quick *)quick;
    uint64_t bound = quick_frame_bound(quick) + A64_SAVE_AREA_SIZE;
    bool probes = quick->dialect->hardening.probes_stack;
    own->is_size_long = bound >= (probes ? A64_PROBE_INTERVAL : LARGEST_SHORT_FRAME);
    own->size_start = output_of(quick->stream)->length;
    emit_size(quick, 0);
    own->size_end = output_of(quick->stream)->length;
    if (UNLIKELY(own->is_size_long))
        emit(quick, a64_dnm(A64_SUB_EXTENDED | A64_WIDE, probes ? SPARE : A64_SP, A64_SP, SPARE) |
                        a64_extended(A64_UXTX, 0));
    if (UNLIKELY(probes) && own->is_size_long)
        a64_probe_down_to(quick->stream, SPARE);
    else if (UNLIKELY(probes) && bound >= A64_MOST_UNPROBED)
        a64_probe(quick->stream);
}

// The instructions are written at the end, and then moved over those that kept their place.
static void fill_in_size(Quick *quick) {
    const A64Quick *own = (const A64Quick *)quick;
    Buffer *output = output_of(quick->stream);
    size_t end = output->length;
    emit_size(quick, align_up(quick->frame.size, FRAME_ALIGNMENT));
    char final[128];
    size_t length = output->length - end, growth = length - (own->size_end - own->size_start);
    assert(length <= sizeof final && growth < length);
    memcpy(final, output->bytes + end, length);
    output->length = end;
    if (growth != 0)
        stream_widen_text(quick->stream, own->size_end, growth);
    memcpy(output->bytes + own->size_start, final, length);
}

// ---- Entry and exit

static A64Memory saved_area(const Quick *quick) {
    return a64_in_frame(-8 * (int64_t)count_registers(quick->saved));
}

void a64_quick_enter(Quick *quick) {
    Stream *stream = quick->stream;
    FlowProtection flow = quick->dialect->hardening.flow;
    quick_give_homes(quick,
                     &(RegisterRoles){registers_for_type, ALWAYS_SCRATCH,
                                      LOCAL_REGISTERS & ~a64_fixed_registers(quick->function),
                                      LEAF_REGISTERS});
    if (UNLIKELY(quick->function->personality))
        quick->landings.function_start = stream_mark(stream);
    stream_cfi(stream, CFI_START, 0, 0);
    if (UNLIKELY(flow != 0))
        a64_protect_entry(stream, quick->dialect, flow & PROTECTS_RETURNS);
    a64_push_record(stream);
    make_room(quick);
    if (quick->saved != 0) {
        A64Memory area = saved_area(quick);
        a64_move_saved(quick, 0, quick->saved, area);
        a64_describe_saved(stream, quick->saved, area.offset - FIRST_STACK_PARAMETER);
    }
    if (quick->guard != 0)
        a64_set_guard(quick, a64_in_frame(quick->guard));
    if (quick->function->is_variadic) {
        quick->save_area = frame_extend(&quick->frame, A64_SAVE_AREA_SIZE);
        a64_save_argument_registers(quick, a64_in_frame(quick->save_area), A64_SAVE_AREA_SIZE);
    }
    quick_receive_parameters(quick);
}

static void emit_epilogue(Quick *quick) {
    Stream *stream = quick->stream;
    ObjSymbol smashed = quick->guard != 0 ? quick_new_label(quick) : 0;
    if (smashed) {
        a64_check_guard(quick, a64_in_frame(quick->guard), smashed);
        stream_cfi(stream, CFI_REMEMBER_STATE, 0, 0);
    }
    a64_move_saved(quick, A64_LOADS, quick->saved, saved_area(quick));
    a64_describe_restored(stream, quick->saved);
    emit(quick, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, A64_SP, A64_FP));
    a64_pop_record(stream);
    if (UNLIKELY(quick->dialect->hardening.flow & PROTECTS_RETURNS))
        a64_check_return(stream, quick->dialect);
    emit(quick, A64_RET);
    if (smashed) {
        stream_cfi(stream, CFI_RESTORE_STATE, 0, 0);
        a64_report_smashing(quick, smashed);
    }
}

void a64_quick_leave(Quick *quick, bool is_reached) {
    if (is_reached)
        emit_epilogue(quick);
    stream_cfi(quick->stream, CFI_END, 0, 0);
    fill_in_size(quick);
}

// ---- Results

static void return_aggregate(Quick *quick, IrValue address, uint64_t size) {
    const AbiPlace *place = &quick->result;
    if (place->kind == ABI_MEMORY) {
        A64Memory memory = a64_block(quick, address);
        unsigned target = quick_allocate(quick, IR_POINTER, NO_HINT);
        a64_load_from(quick, IR_POINTER, target, a64_in_frame(quick->result_pointer));
        a64_copy_block(quick, a64_memory(target, 0), memory, size);
        return;
    }
    A64Memory memory = place->whole_type != IR_VOID || size % 8 == 0
                           ? a64_block(quick, address)
                           : a64_in_frame(a64_stage(quick, address, size));
    quick_spill_all(quick);
    a64_move_place(quick, A64_LOADS, place, memory);
}

void a64_quick_return(Quick *quick, IrValue value) {
    IrValue returned = quick->code[value].a;
    const IrPassed *result = &quick->function->result;
    if (returned == IR_NO_VALUE)
        return;
    if (result->shape) {
        return_aggregate(quick, returned, result->shape->size);
    } else if (result->type == IR_I128) {
        quick_prepare(quick, returned, NO_HINT);
        quick_spill_all(quick);
        a64_move_place(quick, A64_LOADS, &quick->result, a64_locate(quick, returned));
        quick_release(quick, returned);
    } else {
        unsigned reg = quick->result.registers[0];
        a64_take_into(quick, a64_plan(quick, returned, reg), result->type, reg);
    }
}
