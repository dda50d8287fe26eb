// Calls: arguments in registers and on the stack, which grows for each call that has any, and
// results.
#include "target/x86_64/quick.h"

#define CALLEE_REGISTER X86_R11

void x86_load_place(Quick *quick, const AbiPlace *place, X86Operand memory) {
    for (unsigned i = 0; i < 2; i++)
        if (place->registers[i] != X86_NO_REGISTER)
            x86_move(quick, x86_eightbyte_type(place, place->registers[i]), place->registers[i],
                     x86_displaced(memory, 8 * i));
}

static void store_eightbytes(Quick *quick, const AbiPlace *place, X86Operand memory) {
    for (unsigned i = 0; i < 2; i++)
        if (place->registers[i] != X86_NO_REGISTER)
            x86_store(quick, x86_eightbyte_type(place, place->registers[i]),
                      x86_displaced(memory, 8 * i), x86_register(place->registers[i]));
}

X86Operand x86_stage(Quick *quick, IrValue address, uint64_t size) {
    X86Plan plan;
    x86_plan_block(quick, &plan, address, 0);
    X86Operand memory = x86_take(quick, &plan);
    if (memory.base != X86_RBP) {
        X86Operand copy = x86_temporary(quick);
        x86_copy_block(quick, copy, memory, size);
        memory = copy;
    }
    quick->held = 0;
    return memory;
}

// The ABI leaves the upper bits open, but clang's code counts on getting an int.
static void widen_argument(Quick *quick, const IrPassed *argument, X86Register reg) {
    if (argument->type < IR_I32)
        x86_emit_extension(quick, argument->is_signed, argument->type, 4, reg, x86_register(reg));
}

static void store_argument(Quick *quick, const IrPassed *argument, X86Operand to) {
    X86Plan plan;
    if (argument->shape)
        x86_plan_block(quick, &plan, argument->value, 0);
    else
        x86_plan(quick, &plan, argument->value, NO_HINT);
    if (argument->shape || is_wide(argument->type)) {
        x86_copy_block(quick, to, x86_take(quick, &plan), x86_passed_size(argument));
    } else if (argument->type < IR_I32) {
        X86Register reg = x86_take_writable(quick, &plan, argument->type, NO_HINT);
        widen_argument(quick, argument, reg);
        x86_store(quick, IR_I32, to, x86_register(reg));
    } else if (plan.operand.kind == X86_IMMEDIATE) {
        x86_store(quick, argument->type, to, plan.operand);
    } else {
        x86_store(quick, argument->type, to,
                  x86_register(x86_take_register(quick, &plan, argument->type)));
    }
    quick->held = 0;
}

// Returns where the old stack pointer is kept, if it was realigned, and otherwise how far it moved.
static X86Operand push_arguments(Quick *quick, const Call *call) {
    uint64_t size = align_up(call->state.stack_size, FRAME_ALIGNMENT);
    quick_check_arguments_size(quick, call, size);
    X86Operand way_back = x86_immediate((int64_t)size);
    if (call->state.stack_alignment > FRAME_ALIGNMENT) {
        way_back = x86_temporary(quick);
        x86_store(quick, IR_POINTER, way_back, x86_register(X86_RSP));
    }
    x86_grow_stack(quick, x86_immediate((int64_t)size), call->state.stack_alignment);
    for (uint32_t i = 0; i < call->count; i++)
        if (call->places[i].kind == ABI_MEMORY)
            store_argument(quick, &call->arguments[i], x86_memory(X86_RSP, call->places[i].offset));
    return way_back;
}

// Loads the aggregates and 128-bit integers, and widens the narrow integers.
static void finish_arguments(Quick *quick, const Call *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        const AbiPlace *place = &call->places[i];
        if (place->kind == ABI_MEMORY)
            continue;
        if (argument->shape) {
            x86_load_place(quick, place, x86_in_frame(place->offset));
        } else if (argument->type == IR_I128) {
            x86_load_place(quick, place, x86_locate(quick, argument->value));
            quick_release(quick, argument->value);
        } else {
            widen_argument(quick, argument, place->registers[0]);
        }
    }
}

// Under System V the callee is told how many vector registers to save. Under Windows it saves none.
static void prepare_for_variadic(Quick *quick, const Call *call) {
    if (!call->state.is_windows) {
        x86_move(quick, IR_I32, X86_RAX, x86_immediate(call->state.vectors));
        return;
    }
    for (uint32_t i = 0; i < MIN(call->count, X86_WINDOWS_ARGUMENTS); i++) {
        if (ir_is_integer(call->arguments[i].type))
            continue;
        X86Operand home = x86_memory(X86_RSP, 8 * i);
        x86_store(quick, IR_F64, home, x86_register(call->places[i].registers[0]));
        x86_move(quick, IR_I64, x86_windows_arguments[i], home);
    }
}

static bool passes_wide_vector(const Call *call) {
    for (uint32_t i = 0; i < call->count; i++)
        if (call->places[i].whole_type == IR_I8X32)
            return true;
    return false;
}

static void emit_call(Quick *quick, const Call *call) {
    X86Operand way_back = {0};
    if (call->state.stack_size != 0)
        way_back = push_arguments(quick, call);
    if (quick_load_arguments(quick, call))
        finish_arguments(quick, call);
    if (UNLIKELY(quick->widest_vector == IR_I8X32) && !passes_wide_vector(call))
        x86_clear_high_halves(quick);
    if (call->flags & IR_CALL_VARIADIC)
        prepare_for_variadic(quick, call);
    if (UNLIKELY(quick->dialect->no_plt) && call->symbol != 0 && !call->is_direct)
        emit1(quick, X86_CALL_RM, 8, x86_symbol(call->symbol, X86_AT_GOTPCREL, 0));
    else if (call->symbol != 0)
        x86_call(quick->stream, call->symbol);
    else
        emit1(quick, X86_CALL_RM, 8, x86_register(CALLEE_REGISTER));
    if (UNLIKELY(call->flags & IR_CALL_RETURNS_TWICE))
        x86_mark_landing(quick->stream, quick->dialect);
    if (way_back.kind != X86_ABSENT)
        emit_to(quick, way_back.kind == X86_MEMORY ? X86_MOV_R_RM : X86_ADD_RM_I, 8, X86_RSP,
                way_back);
}

static void receive_wide(Quick *quick, IrType type, int32_t offset) {
    if (type == IR_F80)
        x86_pop_x87(quick, type, x86_in_frame(offset));
    else
        store_eightbytes(quick, &(AbiPlace){.registers = {X86_RAX, X86_RDX}}, x86_in_frame(offset));
}

static void receive_aggregate(Quick *quick, const AbiPlace *place, uint64_t size, IrValue address) {
    bool is_slot = quick_is_whole_slot(quick, address, size);
    X86Operand buffer = is_slot || place->kind == ABI_X87 ? (X86Operand){0} : x86_temporary(quick);
    if (buffer.kind != X86_ABSENT)
        store_eightbytes(quick, place, buffer);
    X86Plan plan;
    x86_plan_block(quick, &plan, address, 0);
    X86Operand memory = x86_take(quick, &plan);
    if (place->kind == ABI_X87)
        for (int64_t offset = 0; offset < (int64_t)size; offset += 16)
            x86_pop_x87(quick, IR_F80, x86_displaced(memory, offset));
    else if (is_slot)
        store_eightbytes(quick, place, memory);
    else
        x86_copy_block(quick, memory, buffer, size);
}

static AbiPlace place_all(AbiState *state, const IrPassed *result, const IrPassed *arguments,
                          uint32_t count, AbiPlace *places, bool is_windows) {
    AbiPlace place = x86_place_result(state, result);
    if (UNLIKELY(is_windows))
        x86_use_windows(state);
    for (uint32_t i = 0; i < count; i++)
        places[i] = x86_place_argument(state, &arguments[i]);
    return place;
}

static int32_t stage(Quick *quick, IrValue address, uint64_t size) {
    return (int32_t)x86_stage(quick, address, size).value;
}

static void store_place(Quick *quick, const AbiPlace *place, int32_t offset) {
    store_eightbytes(quick, place, x86_in_frame(offset));
}

static void load(Quick *quick, IrType type, unsigned to, int32_t offset) {
    x86_move(quick, type, to, x86_in_frame(offset));
}

const CallRules x86_call_rules = {
    .preserved = PRESERVED_REGISTERS,
    .callee = CALLEE_REGISTER,
    .result_address = X86_RDI,
    .integer_result = X86_RAX,
    .vector_result = X86_XMM0,
    .dwarf_register = x86_dwarf_register,
    .place = place_all,
    .size_of = x86_passed_size,
    .stage = stage,
    .store_place = store_place,
    .load = load,
    .emit = emit_call,
    .receive_aggregate = receive_aggregate,
    .receive_wide = receive_wide,
};
