// Calls, to the program's functions and to libgcc's.
#include "target/x86_64/quick.h"

// Carries the address of an indirect call: it is no argument, and never a variable's.
#define CALLEE_REGISTER X86_R11

typedef struct {
    ObjSymbol symbol; // or zero to call the address `callee`
    bool is_direct;   // the symbol is known to be in this module
    IrValue callee;
    const IrPassed *arguments;
    // That of an aggregate in registers has the offset in the frame that it is loaded from.
    AbiPlace *places;
    uint32_t count;
    IrValue hidden; // the address for a result in memory
    bool is_variadic;
    bool returns_twice;
    AbiState state;
} Call;

void quick_load_place(Quick *quick, const AbiPlace *place, X86Operand memory) {
    for (unsigned i = 0; i < 2; i++)
        if (place->registers[i] != X86_NO_REGISTER)
            quick_move(quick, quick_eightbyte_type(place, place->registers[i]), place->registers[i],
                       displaced(memory, 8 * i));
}

void quick_store_place(Quick *quick, const AbiPlace *place, X86Operand memory) {
    for (unsigned i = 0; i < 2; i++)
        if (place->registers[i] != X86_NO_REGISTER)
            quick_store(quick, quick_eightbyte_type(place, place->registers[i]),
                        displaced(memory, 8 * i), x86_register(place->registers[i]));
}

X86Operand quick_stage(Quick *quick, IrValue address, uint64_t size) {
    Plan plan;
    quick_plan_block(quick, &plan, address, 0);
    X86Operand memory = quick_take(quick, &plan);
    if (memory.base != X86_RBP) {
        X86Operand copy = quick_temporary(quick);
        quick_copy_block(quick, copy, memory, size);
        memory = copy;
    }
    quick->held = 0;
    return memory;
}

// Computes all that the call needs, as far as may be in the registers where it goes.
static void prepare_arguments(Quick *quick, Call *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        AbiPlace *place = &call->places[i];
        *place = abi_place_argument(&call->state, argument);
        X86Register reg = place->registers[0];
        if (place->kind == ABI_MEMORY)
            quick_prepare(quick, argument->value, NO_HINT);
        else if (argument->shape)
            place->offset = (int32_t)quick_stage(quick, argument->value, abi_size(argument)).value;
        else
            quick_prepare(quick, argument->value,
                          quick->scratch & register_bit(reg) ? reg : NO_HINT);
    }
    if (call->hidden != IR_NO_VALUE)
        quick_prepare(quick, call->hidden, X86_RDI);
    if (call->symbol == 0)
        quick_prepare(quick, call->callee, CALLEE_REGISTER);
}

// The ABI leaves the upper bits open, but clang's code counts on getting an int.
static void widen_argument(Quick *quick, const IrPassed *argument, X86Register reg) {
    if (argument->type < IR_I32)
        quick_emit_extension(quick, argument->is_signed, argument->type, 4, reg, x86_register(reg));
}

static void store_argument(Quick *quick, const IrPassed *argument, X86Operand to) {
    Plan plan;
    if (argument->shape)
        quick_plan_block(quick, &plan, argument->value, 0);
    else
        quick_plan(quick, &plan, argument->value, NO_HINT);
    if (argument->shape || is_wide(argument->type)) {
        quick_copy_block(quick, to, quick_take(quick, &plan), abi_size(argument));
    } else if (argument->type < IR_I32) {
        X86Register reg = quick_take_writable(quick, &plan, argument->type, NO_HINT);
        widen_argument(quick, argument, reg);
        quick_store(quick, IR_I32, to, x86_register(reg));
    } else if (plan.operand.kind == X86_IMMEDIATE) {
        quick_store(quick, argument->type, to, plan.operand);
    } else {
        quick_store(quick, argument->type, to,
                    x86_register(quick_take_register(quick, &plan, argument->type)));
    }
    quick->held = 0;
}

// Returns where the old stack pointer is kept, if it was realigned, and otherwise how far it moved.
static X86Operand push_arguments(Quick *quick, const Call *call) {
    uint64_t size = align_up(call->state.stack_size, FRAME_ALIGNMENT);
    if (size > INT32_MAX)
        diag_fatal(quick->stream->object->diag, quick->code[call->arguments[0].value].position,
                   "passing too large argument on stack");
    X86Operand way_back = x86_immediate((int64_t)size);
    if (call->state.stack_alignment > FRAME_ALIGNMENT) {
        way_back = quick_temporary(quick);
        quick_store(quick, IR_POINTER, way_back, x86_register(X86_RSP));
    }
    quick_grow_stack(quick, x86_immediate((int64_t)size), call->state.stack_alignment);
    for (uint32_t i = 0; i < call->count; i++)
        if (call->places[i].kind == ABI_MEMORY)
            store_argument(quick, &call->arguments[i], x86_memory(X86_RSP, call->places[i].offset));
    return way_back;
}

// The scalars that go in registers: those that are in others move first, then the rest are loaded.
typedef struct {
    Shuffle shuffle;
    RegisterSet loads;
    IrValue values[REGISTER_COUNT];
} Transfer;

static ALWAYS_INLINE void transfer_add(Quick *quick, Transfer *transfer, X86Register to,
                                       IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    unsigned from = instruction->operation == IN_REGISTER ? instruction->a
                                                          : quick_variable_register(quick, value);
    if (from != NOT_IN_REGISTER) {
        shuffle_add(&transfer->shuffle, to, from);
    } else {
        transfer->loads |= register_bit(to);
        transfer->values[to] = value;
    }
    quick_release(quick, value);
}

// Loads the aggregates and 128-bit integers, and widens the narrow integers.
static void finish_arguments(Quick *quick, const Call *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        const AbiPlace *place = &call->places[i];
        if (place->kind == ABI_MEMORY)
            continue;
        if (argument->shape) {
            quick_load_place(quick, place, in_frame(place->offset));
        } else if (argument->type == IR_I128) {
            quick_load_place(quick, place, quick_locate(quick, argument->value));
            quick_release(quick, argument->value);
        } else {
            widen_argument(quick, argument, place->registers[0]);
        }
    }
}

static void load_arguments(Quick *quick, const Call *call) {
    Transfer transfer;
    transfer.shuffle.targets = transfer.loads = 0;
    bool is_unfinished = false;
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        bool is_split = argument->shape || argument->type == IR_I128;
        is_unfinished |= is_split || argument->type < IR_I32;
        if (call->places[i].kind == ABI_REGISTERS && !is_split)
            transfer_add(quick, &transfer, call->places[i].registers[0], argument->value);
    }
    if (call->hidden != IR_NO_VALUE)
        transfer_add(quick, &transfer, X86_RDI, call->hidden);
    if (call->symbol == 0)
        transfer_add(quick, &transfer, CALLEE_REGISTER, call->callee);
    quick_spill_all(quick);
    quick_shuffle(quick, &transfer.shuffle);
    for (; transfer.loads != 0; transfer.loads &= transfer.loads - 1) {
        X86Register reg = first_register(transfer.loads);
        quick_load(quick, quick_type(quick, transfer.values[reg]), reg, transfer.values[reg]);
    }
    if (is_unfinished)
        finish_arguments(quick, call);
}

// Under System V the callee is told how many vector registers to save. Under Windows it saves none.
static void prepare_for_variadic(Quick *quick, const Call *call) {
    if (!call->state.is_windows) {
        quick_move(quick, IR_I32, X86_RAX, x86_immediate(call->state.vectors));
        return;
    }
    for (uint32_t i = 0; i < MIN(call->count, ABI_WINDOWS_REGISTERS); i++) {
        if (ir_is_integer(call->arguments[i].type))
            continue;
        X86Operand home = x86_memory(X86_RSP, 8 * i);
        quick_store(quick, IR_F64, home, x86_register(call->places[i].registers[0]));
        quick_move(quick, IR_I64, abi_windows_arguments[i], home);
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
    load_arguments(quick, call);
    if (UNLIKELY(quick->widest_vector == IR_I8X32) && !passes_wide_vector(call))
        quick_clear_high_halves(quick);
    if (call->is_variadic)
        prepare_for_variadic(quick, call);
    if (UNLIKELY(quick->dialect->no_plt) && call->symbol != 0 && !call->is_direct)
        emit1(quick, X86_CALL_RM, 8, x86_symbol(call->symbol, X86_AT_GOTPCREL, 0));
    else if (call->symbol != 0)
        x86_call(quick->stream, call->symbol);
    else
        emit1(quick, X86_CALL_RM, 8, x86_register(CALLEE_REGISTER));
    if (UNLIKELY(call->returns_twice))
        x86_mark_landing(quick->stream, quick->dialect);
    if (way_back.kind != X86_ABSENT)
        emit_to(quick, way_back.kind == X86_MEMORY ? X86_MOV_R_RM : X86_ADD_RM_I, 8, X86_RSP,
                way_back);
}

static COLD void emit_call_with_landing(Quick *quick, const Call *call, IrLabel landing) {
    CallSite site = {.start = stream_mark(quick->stream), .landing = quick_label(quick, landing)};
    emit_call(quick, call);
    site.end = stream_mark(quick->stream);
    PUSH(quick->arena, &quick->landings.sites, site);
}

void quick_exception(Quick *quick, IrValue value) {
    x86_mark_landing(quick->stream, quick->dialect);
    quick_define(quick, value, X86_RAX);
}

void quick_define_result(Quick *quick, IrValue value) {
    IrType type = quick_type(quick, value);
    if (!is_wide(type)) {
        quick_define(quick, value, type <= IR_I64 ? X86_RAX : X86_XMM0);
        return;
    }
    X86Operand memory = quick_define_in_frame(quick, value);
    if (type == IR_F80)
        quick_pop_x87(quick, type, memory);
    else
        quick_store_place(quick, &(AbiPlace){.registers = {X86_RAX, X86_RDX}}, memory);
    quick->held = 0;
}

// Stores an aggregate that came back in registers. Only a whole slot has room for whole eightbytes.
static void receive_aggregate(Quick *quick, const AbiPlace *place, uint64_t size, IrValue address) {
    const IrInstruction *instruction = &quick->code[address];
    bool is_slot = instruction->operation == IR_SLOT_ADDRESS &&
                   !quick->frame.homes.items[instruction->a].is_realigned &&
                   quick->function->slots.items[instruction->a].type == IR_VOID &&
                   quick->function->slots.items[instruction->a].size == size;
    X86Operand buffer =
        is_slot || place->kind == ABI_X87 ? (X86Operand){0} : quick_temporary(quick);
    if (buffer.kind != X86_ABSENT)
        quick_store_place(quick, place, buffer);
    Plan plan;
    quick_plan_block(quick, &plan, address, 0);
    X86Operand memory = quick_take(quick, &plan);
    if (place->kind == ABI_X87)
        for (int64_t offset = 0; offset < (int64_t)size; offset += 16)
            quick_pop_x87(quick, IR_F80, displaced(memory, offset));
    else if (is_slot)
        quick_store_place(quick, place, memory);
    else
        quick_copy_block(quick, memory, buffer, size);
}

void quick_call(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    const IrCall *facts = &quick->function->calls.items[instruction->b];
    const IrInstruction *callee = &quick->code[instruction->a];
    RESERVE(quick->arena, &x86_quick(quick)->places, facts->argument_count);
    Call call = {
        .symbol = callee->operation == IR_SYMBOL_ADDRESS ? callee->a : 0,
        .is_direct = callee->mode,
        .callee = instruction->a,
        .arguments = facts->argument_count != 0
                         ? &quick->function->arguments.items[facts->first_argument]
                         : NULL,
        .places = x86_quick(quick)->places.items,
        .count = facts->argument_count,
        .is_variadic = facts->flags & IR_CALL_VARIADIC,
        .returns_twice = facts->flags & IR_CALL_RETURNS_TWICE,
    };
    AbiPlace result = abi_place_result(&call.state, &facts->result);
    if (UNLIKELY(facts->flags & IR_CALL_WINDOWS))
        abi_use_windows(&call.state);
    if (result.kind == ABI_MEMORY)
        call.hidden = instruction->c;
    else if (facts->result.shape)
        quick_prepare(quick, instruction->c, NO_HINT);
    prepare_arguments(quick, &call);
    if (UNLIKELY(facts->landing != IR_NO_LABEL))
        emit_call_with_landing(quick, &call, facts->landing);
    else
        emit_call(quick, &call);
    if (!facts->result.shape)
        quick_define_result(quick, value);
    else if (result.kind != ABI_MEMORY)
        receive_aggregate(quick, &result, abi_size(&facts->result), instruction->c);
}

// The IR shows no call here, so variables may be in registers that the helper does not preserve.
void quick_call_helper(Quick *quick, const char *name, IrValue first, IrValue second) {
    const IrPassed arguments[] = {{.value = first, .type = quick_type(quick, first)},
                                  {.value = second, .type = quick_type(quick, second)}};
    AbiPlace places[COUNT_OF(arguments)];
    Call call = {.symbol = object_symbol(quick->stream->object, str_from(name)),
                 .arguments = arguments,
                 .places = places,
                 .count = second == IR_NO_VALUE ? 1 : 2};
    prepare_arguments(quick, &call);
    X86Operand copies[REGISTER_COUNT];
    RegisterSet exposed = quick->variables & ~PRESERVED_REGISTERS;
    for (RegisterSet rest = exposed; rest != 0; rest &= rest - 1) {
        X86Register reg = first_register(rest);
        copies[reg] = quick_temporary(quick);
        quick_store(quick, quick_whole_type(quick, reg), copies[reg], x86_register(reg));
    }
    emit_call(quick, &call);
    for (RegisterSet rest = exposed; rest != 0; rest &= rest - 1) {
        X86Register reg = first_register(rest);
        quick_move(quick, quick_whole_type(quick, reg), reg, copies[reg]);
    }
}
