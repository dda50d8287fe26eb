// Calls. The stack grows for each call that has arguments there, and the copies of what is passed
// by reference lie above those.
#include "target/aarch64/quick_call.h"

void a64_move_row(Quick *quick, uint32_t direction, unsigned first, unsigned end, unsigned size,
                  A64Memory memory) {
    bool is_vector = a64_is_vector(first);
    for (; first + 1 < end && size >= 4; first += 2, memory.offset += 2L * size)
        a64_access_pair(quick, a64_store_pair(size, is_vector) | direction, first, first + 1,
                        memory);
    for (; first < end; first++, memory.offset += size)
        a64_access(quick, a64_d(a64_store(size, is_vector) | direction, first), memory);
}

void a64_move_place(Quick *quick, uint32_t direction, const AbiPlace *place, A64Memory memory) {
    unsigned first = place->registers[0];
    unsigned count = 1 + place->followers + (place->registers[1] != ABI_NO_REGISTER);
    if (first != ABI_NO_REGISTER)
        a64_move_row(quick, direction, first, first + count,
                     place->whole_type != IR_VOID ? size_of(place->whole_type) : 8, memory);
}

int32_t a64_stage(Quick *quick, IrValue address, uint64_t size) {
    A64Memory memory = a64_block(quick, address);
    if (memory.base != A64_FP) {
        A64Memory copy = a64_temporary(quick);
        a64_copy_block(quick, copy, memory, size);
        memory = copy;
    }
    quick->held = 0;
    return (int32_t)memory.offset;
}

// ---- Arguments

// Returns where the copy of an argument by reference goes, and moves `*end` past it.
static uint64_t place_copy(const IrPassed *argument, uint64_t *end) {
    uint64_t offset = align_up(*end, MAX(argument->shape->alignment, FRAME_ALIGNMENT));
    *end = offset + argument->shape->size;
    return offset;
}

static void store_argument(Quick *quick, const IrPassed *argument, A64Memory to) {
    if (argument->shape) {
        a64_copy_block(quick, to, a64_block(quick, argument->value), argument->shape->size);
    } else if (argument->type == IR_I128) {
        a64_copy_block(quick, to, a64_locate(quick, argument->value), size_of(IR_I128));
        quick_release(quick, argument->value);
    } else {
        a64_store_to(quick, argument->type, to, a64_take_or_zero(quick, argument->value));
    }
    quick->held = 0;
}

static void lower_stack(Quick *quick, int64_t size, uint32_t alignment) {
    bool probes = quick->dialect->hardening.probes_stack && size + alignment > A64_MOST_UNPROBED;
    bool is_plain = !probes && alignment <= FRAME_ALIGNMENT;
    a64_add_constant(quick->stream, is_plain ? A64_SP : SPARE, A64_SP, -size, ADDRESS_SPARE);
    if (!is_plain)
        a64_lower_stack(quick, alignment);
}

// How the stack pointer gets back after a call.
typedef struct {
    int64_t distance;
    int32_t kept; // if not zero, the offset in the frame of its old value
} WayBack;

// The place of an argument by reference in a register gets the offset of its copy.
static WayBack push_arguments(Quick *quick, const Call *call) {
    uint64_t size = call->state.stack_size;
    uint32_t alignment = FRAME_ALIGNMENT;
    for (uint32_t i = 0; i < call->count; i++)
        if (call->places[i].is_reference) {
            place_copy(&call->arguments[i], &size);
            quick_check_arguments_size(quick, call, size);
            alignment = MAX(alignment, call->arguments[i].shape->alignment);
        }
    quick_check_arguments_size(quick, call, size);
    WayBack way_back = {.distance = (int64_t)align_up(size, FRAME_ALIGNMENT)};
    if (alignment > FRAME_ALIGNMENT) {
        way_back.kept = quick_temporary_offset(quick);
        a64_load_address_of(quick, SPARE, a64_memory(A64_SP, 0));
        a64_store_to(quick, IR_POINTER, a64_in_frame(way_back.kept), SPARE);
    }
    lower_stack(quick, way_back.distance, alignment);
    uint64_t end = call->state.stack_size;
    for (uint32_t i = 0; i < call->count; i++) {
        AbiPlace *place = &call->places[i];
        A64Memory own = a64_memory(A64_SP, place->offset);
        if (place->is_reference) {
            A64Memory copy = a64_memory(A64_SP, (int64_t)place_copy(&call->arguments[i], &end));
            store_argument(quick, &call->arguments[i], copy);
            place->offset = (int32_t)copy.offset;
            if (place->kind == ABI_MEMORY) {
                a64_load_address_of(quick, SPARE, copy);
                a64_store_to(quick, IR_POINTER, own, SPARE);
            }
        } else if (place->kind == ABI_MEMORY) {
            store_argument(quick, &call->arguments[i], own);
        }
    }
    return way_back;
}

// Loads the aggregates, their addresses and the 128-bit integers.
static void finish_arguments(Quick *quick, const Call *call) {
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        const AbiPlace *place = &call->places[i];
        if (place->kind == ABI_MEMORY)
            continue;
        if (place->is_reference) {
            a64_load_address_of(quick, place->registers[0], a64_memory(A64_SP, place->offset));
        } else if (is_staged(argument, place)) {
            a64_move_place(quick, A64_LOADS, place, a64_in_frame(place->offset));
        } else if (argument->shape) {
            quick->held = ARGUMENT_REGISTERS | ONLY(CALLEE_REGISTER);
            a64_move_place(quick, A64_LOADS, place, a64_block(quick, argument->value));
            quick->held = 0;
        } else if (argument->type == IR_I128) {
            a64_move_place(quick, A64_LOADS, place, a64_locate(quick, argument->value));
            quick_release(quick, argument->value);
        }
    }
}

// ---- The call and its result

void a64_call_symbol(Quick *quick, ObjSymbol symbol, bool is_direct, bool is_tail) {
    if (UNLIKELY(quick->dialect->no_plt) && !is_direct) {
        a64_load_address(quick->stream, ADDRESS_SPARE, symbol);
        emit(quick, a64_dn(is_tail ? A64_BR : A64_BLR, 0, ADDRESS_SPARE));
    } else if (is_tail) {
        a64_jump(quick->stream, A64_ALWAYS, symbol);
    } else {
        a64_call(quick->stream, symbol);
    }
}

static void emit_call(Quick *quick, const Call *call) {
    WayBack way_back = {0};
    if (UNLIKELY(call->state.stack_size != 0 || call->state.has_references))
        way_back = push_arguments(quick, call);
    if (quick_load_arguments(quick, call))
        finish_arguments(quick, call);
    if (call->symbol != 0)
        a64_call_symbol(quick, call->symbol, call->is_direct, false);
    else
        emit(quick, a64_dn(A64_BLR, 0, CALLEE_REGISTER));
    if (UNLIKELY(call->flags & IR_CALL_RETURNS_TWICE))
        a64_mark_landing(quick->stream, quick->dialect);
    if (UNLIKELY(way_back.kept != 0)) {
        a64_load_from(quick, IR_POINTER, SPARE, a64_in_frame(way_back.kept));
        a64_load_address_of(quick, A64_SP, a64_memory(SPARE, 0));
    } else if (way_back.distance != 0) {
        a64_add_constant(quick->stream, A64_SP, A64_SP, way_back.distance, ADDRESS_SPARE);
    }
}

static void receive_aggregate(Quick *quick, const AbiPlace *place, uint64_t size, IrValue address) {
    if (place->whole_type != IR_VOID || size % 8 == 0 ||
        quick_is_whole_slot(quick, address, size)) {
        quick->held = ARGUMENT_REGISTERS;
        a64_move_place(quick, 0, place, a64_block(quick, address));
        return;
    }
    A64Memory buffer = a64_temporary(quick);
    a64_move_place(quick, 0, place, buffer);
    a64_copy_block(quick, a64_block(quick, address), buffer, size);
}

static void receive_wide(Quick *quick, IrType type, int32_t offset) {
    assert(type == IR_I128);
    a64_access_pair(quick, A64_STP_X, A64_X0, A64_X0 + 1, a64_in_frame(offset));
}

// x30 has been saved, and is free.
static void receive_large(Quick *quick, const IrPassed *parameter, const AbiPlace *place) {
    SlotHome *home = &quick->frame.homes.items[parameter->value];
    unsigned source = place->registers[0];
    quick->held = ARGUMENT_REGISTERS;
    if (place->kind == ABI_MEMORY) {
        source = quick_allocate(quick, IR_POINTER, NO_HINT);
        a64_load_from(quick, IR_POINTER, source,
                      a64_in_frame(FIRST_STACK_PARAMETER + place->offset));
    }
    A64Memory slot = a64_in_frame(home->offset);
    if (home->is_realigned) {
        int64_t alignment = quick->function->slots.items[parameter->value].alignment;
        a64_load_address_of(quick, A64_LR, a64_displaced(slot, alignment - FRAME_ALIGNMENT));
        emit(quick, a64_dn(A64_AND_IMMEDIATE | A64_WIDE, A64_LR, A64_LR) |
                        a64_logical_immediate(-alignment, 8));
        slot = a64_memory(A64_LR, 0);
    }
    if (place->is_reference)
        a64_copy_block(quick, slot, a64_memory(source, 0), parameter->shape->size);
    else
        a64_move_place(quick, 0, place, slot);
    quick->held = 0;
}

static AbiPlace place_all(AbiState *state, const IrPassed *result, const IrPassed *arguments,
                          uint32_t count, AbiPlace *places, bool is_windows) {
    assert(!is_windows);
    AbiPlace place = a64_place_result(state, result);
    for (uint32_t i = 0; i < count; i++)
        places[i] = a64_place_argument(state, &arguments[i]);
    return place;
}

static void store_place(Quick *quick, const AbiPlace *place, int32_t offset) {
    a64_move_place(quick, 0, place, a64_in_frame(offset));
}

static void load(Quick *quick, IrType type, unsigned to, int32_t offset) {
    a64_load_from(quick, type, to, a64_in_frame(offset));
}

const CallRules a64_call_rules = {
    .preserved = PRESERVED_REGISTERS,
    .callee = CALLEE_REGISTER,
    .result_address = A64_RESULT_ADDRESS_REGISTER,
    .integer_result = A64_X0,
    .vector_result = A64_V0,
    .dwarf_register = a64_dwarf_register,
    .place = place_all,
    .size_of = a64_passed_size,
    .stage = a64_stage,
    .store_place = store_place,
    .load = load,
    .emit = emit_call,
    .receive_aggregate = receive_aggregate,
    .receive_wide = receive_wide,
    .receive_large = receive_large,
};
