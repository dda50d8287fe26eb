// Calls, to the program's functions and to libgcc's.
#include "codegen/quick/call.h"

// Computes all that the call needs, as far as may be in the registers where it goes.
static ALWAYS_INLINE void prepare_arguments(Quick *quick, Call *call) {
    const CallRules *rules = quick->rules->calls;
    for (uint32_t i = 0; i < call->count; i++) {
        const IrPassed *argument = &call->arguments[i];
        AbiPlace *place = &call->places[i];
        unsigned reg = place->registers[0];
        if (!argument->shape && place->kind == ABI_REGISTERS)
            quick_prepare(quick, argument->value,
                          quick->scratch & register_bit(reg) ? reg : NO_HINT);
        else if (is_staged(argument, place))
            place->offset = rules->stage(quick, argument->value, rules->size_of(argument));
        else
            quick_prepare(quick, argument->value, NO_HINT);
    }
    if (call->hidden != IR_NO_VALUE)
        quick_prepare(quick, call->hidden, rules->result_address);
    if (call->symbol == 0)
        quick_prepare(quick, call->callee, rules->callee);
}

void quick_check_arguments_size(Quick *quick, const Call *call, uint64_t size) {
    if (size > INT32_MAX)
        diag_fatal(quick->stream->object->diag, quick->code[call->arguments[0].value].position,
                   "passing too large argument on stack");
}

// The scalars that go in registers: those that are in others move first, then the rest are loaded.
typedef struct {
    Shuffle shuffle;
    RegisterSet loads;
    IrValue values[MOST_REGISTERS];
} Transfer;

static ALWAYS_INLINE void transfer_add(Quick *quick, Transfer *transfer, unsigned to,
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

bool quick_load_arguments(Quick *quick, const Call *call) {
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
        transfer_add(quick, &transfer, quick->rules->calls->result_address, call->hidden);
    if (call->symbol == 0)
        transfer_add(quick, &transfer, quick->rules->calls->callee, call->callee);
    quick_spill_all(quick);
    quick_shuffle(quick, &transfer.shuffle);
    for (; transfer.loads != 0; transfer.loads &= transfer.loads - 1) {
        unsigned reg = first_register(transfer.loads);
        IrValue value = transfer.values[reg];
        quick->rules->load(quick, quick_type(quick, value), reg, value);
    }
    return is_unfinished;
}

static COLD void emit_call_with_landing(Quick *quick, const Call *call, IrLabel landing) {
    CallSite site = {.start = stream_mark(quick->stream), .landing = quick_label(quick, landing)};
    quick->rules->calls->emit(quick, call);
    site.end = stream_mark(quick->stream);
    PUSH(quick->arena, &quick->landings.sites, site);
}

void quick_exception(Quick *quick, IrValue value) {
    quick->rules->mark_landing(quick->stream, quick->dialect);
    quick_define(quick, value, quick->rules->calls->integer_result);
}

void quick_define_result(Quick *quick, IrValue value) {
    const CallRules *rules = quick->rules->calls;
    IrType type = quick_type(quick, value);
    if (!is_wide(type)) {
        quick_define(quick, value, type <= IR_I64 ? rules->integer_result : rules->vector_result);
        return;
    }
    rules->receive_wide(quick, type, quick_result_offset(quick, value));
    quick->held = 0;
}

bool quick_is_whole_slot(const Quick *quick, IrValue address, uint64_t size) {
    const IrInstruction *instruction = &quick->code[address];
    return instruction->operation == IR_SLOT_ADDRESS &&
           !quick->frame.homes.items[instruction->a].is_realigned &&
           quick->function->slots.items[instruction->a].type == IR_VOID &&
           quick->function->slots.items[instruction->a].size == size;
}

void quick_call(Quick *quick, IrValue value) {
    const CallRules *rules = quick->rules->calls;
    const IrInstruction *instruction = &quick->code[value];
    const IrCall *facts = &quick->function->calls.items[instruction->b];
    const IrInstruction *callee = &quick->code[instruction->a];
    RESERVE(quick->arena, &quick->places, facts->argument_count);
    Call call = {
        .symbol = callee->operation == IR_SYMBOL_ADDRESS ? callee->a : 0,
        .is_direct = callee->mode,
        .callee = instruction->a,
        .arguments = ir_arguments(quick->function, facts),
        .places = quick->places.items,
        .count = facts->argument_count,
        .flags = facts->flags,
    };
    AbiPlace result = rules->place(&call.state, &facts->result, call.arguments, call.count,
                                   call.places, facts->flags & IR_CALL_WINDOWS);
    if (result.kind == ABI_MEMORY)
        call.hidden = instruction->c;
    else if (facts->result.shape)
        quick_prepare(quick, instruction->c, NO_HINT);
    prepare_arguments(quick, &call);
    if (UNLIKELY(facts->landing != IR_NO_LABEL))
        emit_call_with_landing(quick, &call, facts->landing);
    else
        rules->emit(quick, &call);
    if (!facts->result.shape)
        quick_define_result(quick, value);
    else if (result.kind != ABI_MEMORY)
        rules->receive_aggregate(quick, &result, rules->size_of(&facts->result), instruction->c);
}

// The IR shows no call here, so variables may be in registers that the helper does not preserve.
void quick_call_helper(Quick *quick, const char *name, IrValue first, IrValue second) {
    const CallRules *rules = quick->rules->calls;
    const IrPassed arguments[] = {{.value = first, .type = quick_type(quick, first)},
                                  {.value = second, .type = quick_type(quick, second)}};
    AbiPlace places[COUNT_OF(arguments)];
    Call call = {.symbol = object_symbol(quick->stream->object, str_from(name)),
                 .arguments = arguments,
                 .places = places,
                 .count = second == IR_NO_VALUE ? 1 : 2};
    rules->place(&call.state, &(IrPassed){0}, arguments, call.count, places, false);
    prepare_arguments(quick, &call);
    int32_t copies[MOST_REGISTERS];
    RegisterSet exposed = quick->variables & ~rules->preserved;
    FOR_EACH_REGISTER (reg, exposed) {
        copies[reg] = quick_temporary_offset(quick);
        quick->rules->spill(quick, quick_whole_type(quick, reg), copies[reg], reg);
    }
    rules->emit(quick, &call);
    FOR_EACH_REGISTER (reg, exposed) {
        rules->load(quick, quick_whole_type(quick, reg), reg, copies[reg]);
    }
}
