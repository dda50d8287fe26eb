// Calls and parameters.
#include "codegen/tuned/call.h"

static void add_bindings(Selection *s, const Bindings *bindings) {
    for (unsigned i = 0; i < bindings->count; i++)
        select_add(s, bindings->operands[i]);
}

Virtual select_passed(Selection *s, const IrPassed *passed, IrValue value) {
    return passed->type < IR_I32 && s->target->calls->widens
               ? select_extended(s, value, passed->is_signed, 4)
               : select_virtual(s, value);
}

// ---- Calls

static bool is_returned_at_once(const Selection *s, IrValue value, const IrCall *call) {
    const IrInstruction *next = &s->code[ssa_links(s->ssa, value)->next];
    const IrPassed *own = &s->ssa->function.result;
    if ((call->flags & (IR_CALL_TAIL | IR_CALL_RETURNS_TWICE)) != IR_CALL_TAIL ||
        next->operation != IR_RETURN || call->result.shape || own->shape ||
        call->result.type == IR_F80)
        return false;
    bool is_alike = own->type >= IR_I32 || own->is_signed == call->result.is_signed ||
                    !s->target->calls->widens;
    return next->a == IR_NO_VALUE || (next->a == value && is_alike);
}

// Returns false if the call is one for the quick generator. With alloca, the frame has no fixed
// room for arguments.
static bool place_call(const Selection *s, IrValue value, PlacedCall *call) {
    enum { LARGEST_OUTGOING = 1 << 20, LARGEST_FREESTANDING = 64 };
    const CallRules *rules = s->target->calls->rules;
    const IrCall *facts = call->facts = &s->ssa->function.calls.items[s->code[value].b];
    const AbiState *state = &call->state;
    if (facts->flags & IR_CALL_WINDOWS)
        return false;
    call->arguments = ir_arguments(&s->ssa->function, facts);
    call->places = NEW_ARRAY(s->ssa->scratch, AbiPlace, facts->argument_count);
    call->result = rules->place(&call->state, &facts->result, call->arguments,
                                facts->argument_count, call->places, false);
    if (call->result.kind != ABI_MEMORY && facts->result.shape &&
        rules->size_of(&facts->result) != 0)
        return false;
    for (uint32_t i = 0; i < facts->argument_count; i++)
        if (call->arguments[i].shape && call->places[i].kind == ABI_REGISTERS &&
            rules->size_of(&call->arguments[i]) != 0)
            return false;
    call->is_tail = state->stack_size == 0 && is_returned_at_once(s, value, facts);
    return state->stack_size == 0 ||
           (!s->ssa->function.moves_stack && state->stack_alignment <= FRAME_ALIGNMENT &&
            state->stack_size <=
                (s->dialect->is_freestanding ? LARGEST_FREESTANDING : LARGEST_OUTGOING));
}

// If a slot is only filled for this call, and just before it, has the stores go to `offset` among
// the arguments instead.
static bool build_in_place(Selection *s, const IrPassed *argument, int32_t offset) {
    enum { REACH = 128 };
    IrFunction *function = &s->ssa->function;
    const IrInstruction *slot = &s->code[argument->value];
    if (select_anchor_for(s, argument->value) != ANCHOR_SLOT)
        return false;
    uint32_t uses = 1;
    IrValue value = ssa_links(s->ssa, s->value)->previous;
    for (unsigned i = 0; i < REACH && value != IR_NO_VALUE && !select_may_call(s, value); i++) {
        const IrInstruction *store = &s->code[value];
        uses += store->operation == IR_STORE && store->a == argument->value &&
                (uint64_t)store->c + size_of(select_type(s, store->b)) <= argument->shape->size;
        value = ssa_links(s->ssa, value)->previous;
    }
    if (uses != slot->uses)
        return false;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i].value == slot->a)
            return false;
    s->facts[argument->value].outgoing = offset + 1;
    function->slots.items[slot->a].is_addressed = false;
    return true;
}

static void store_arguments(Selection *s, IrValue value, const PlacedCall *call) {
    for (uint32_t i = 0; i < call->facts->argument_count; i++) {
        const IrPassed *argument = &call->arguments[i];
        AbiPlace place = call->places[i];
        Operand memory = anchored(ANCHOR_OUTGOING, 0, place.offset);
        if (place.kind != ABI_MEMORY ||
            (argument->shape && build_in_place(s, argument, place.offset)))
            continue;
        if (argument->shape)
            select_copy_block(s, memory, s->target->block_address(s, argument->value),
                              argument->shape->size,
                              select_seams(s, value, argument->value, argument->shape->size));
        else
            s->target->calls->store(s, argument, memory);
    }
    s->tuned->outgoing_size = MAX(s->tuned->outgoing_size, call->state.stack_size);
    s->last_write = UINT32_MAX; // a large one may have taken a call
}

static void add_further_results(Selection *s, IrValue call) {
    for (IrValue value = ssa_links(s->ssa, call)->next; s->code[value].operation == IR_RESULT;
         value = ssa_links(s->ssa, value)->next)
        if (s->facts[value].reg != NO_VIRTUAL)
            select_add_fixed(s, s->facts[value].reg, MIR_DEFINES,
                             s->target->calls->further_register(
                                 select_type(s, call), select_type(s, value), s->code[value].a));
}

bool select_arguments(Selection *s, IrValue value, PlacedCall *call, Bindings *bindings) {
    if (!place_call(s, value, call)) {
        select_delegate(s, value);
        add_further_results(s, value);
        return false;
    }
    if (call->state.stack_size != 0)
        store_arguments(s, value, call);
    bindings->count = 0;
    if (call->result.kind == ABI_MEMORY)
        bind(bindings, select_virtual(s, s->code[value].c),
             s->target->calls->rules->result_address);
    for (uint32_t i = 0; i < call->facts->argument_count; i++) {
        const IrPassed *argument = &call->arguments[i];
        if (call->places[i].kind == ABI_REGISTERS && !argument->shape)
            bind(bindings, select_passed(s, argument, argument->value),
                 call->places[i].registers[0]);
    }
    return true;
}

static Details *begin_plain_call(Selection *s) {
    MirInstruction *call = select_begin(s, TUNED_CALL, 8);
    call->traits = MIR_CALLS | MIR_NEEDS_FRAME;
    call->clobbers = s->target->calls->clobbers;
    s->tuned->has_calls = true;
    return details_of(call);
}

void select_begin_call(Selection *s, IrValue value, const PlacedCall *call) {
    const IrInstruction *callee = &s->code[s->code[value].a];
    Details *details =
        call->is_tail ? details_of(select_begin(s, TUNED_TAIL_CALL, 8)) : begin_plain_call(s);
    if (callee->operation != IR_SYMBOL_ADDRESS)
        return;
    details->anchor_kind = ANCHOR_SYMBOL;
    details->anchor = callee->a;
    details->immediate = select_is_direct(s, callee);
}

void select_end_call(Selection *s, IrValue value, const PlacedCall *call,
                     const Bindings *bindings) {
    if (s->facts[value].reg != NO_VIRTUAL && call->result.kind < ABI_FIRST_TARGET_KIND)
        select_add_fixed(s, s->facts[value].reg, MIR_DEFINES, call->result.registers[0]);
    add_further_results(s, value);
    add_bindings(s, bindings);
    if (call->facts->flags & IR_CALL_RETURNS_TWICE)
        select_newest(s)->traits |= MIR_RETURNS_TWICE | MIR_STAYS_SINGLE;
}

void select_call_routine(Selection *s, Routine routine, const Virtual *arguments, unsigned count) {
    static const IrPassed words[] = {{.type = IR_I64}, {.type = IR_I64}, {.type = IR_I64}};
    AbiPlace places[COUNT_OF(words)];
    assert(count <= COUNT_OF(words));
    s->target->calls->rules->place(&(AbiState){0}, &(IrPassed){0}, words, count, places, false);
    Details *details = begin_plain_call(s);
    details->anchor_kind = ANCHOR_ROUTINE;
    details->anchor = routine;
    for (unsigned i = 0; i < count; i++)
        select_add_fixed(s, arguments[i], MIR_USE, places[i].registers[0]);
}

// ---- The function's own side

static void bind_further(Selection *s, Bindings *bindings, IrValue part, unsigned number) {
    bind(bindings, select_virtual(s, part),
         s->target->calls->further_register(s->ssa->function.result.type, select_type(s, part),
                                            number));
}

static void bind_returned(Selection *s, IrValue value, Bindings *bindings) {
    const IrInstruction *instruction = &s->code[value];
    const IrPassed *result = &s->ssa->function.result;
    bindings->count = 0;
    if (instruction->a != IR_NO_VALUE && !result->shape)
        bind(bindings, select_passed(s, result, instruction->a), s->tuned->result.registers[0]);
    if (instruction->b == IR_NO_VALUE)
        return;
    bind_further(s, bindings, instruction->b, 1);
    FOR_EACH_VALUE (other, s->ssa, s->block)
        if (s->code[other].operation == IR_YIELD)
            bind_further(s, bindings, s->code[other].a, s->code[other].b);
}

// Whether the call before an IR_RETURN is a jump, so that it needs no code.
static bool follows_tail_call(const Selection *s, IrValue value) {
    IrValue previous = ssa_links(s->ssa, value)->previous;
    PlacedCall call;
    return s->code[previous].operation == IR_CALL &&
           ssa_call(s->ssa, previous)->flags & IR_CALL_TAIL && place_call(s, previous, &call) &&
           call.is_tail;
}

void select_return(Selection *s, IrValue value) {
    if (follows_tail_call(s, value))
        return;
    Bindings bindings;
    bind_returned(s, value, &bindings);
    select_begin(s, TUNED_RETURN, 0);
    add_bindings(s, &bindings);
}

void select_argument_area(Selection *s, IrValue value) {
    s->target->take_address(s, select_virtual(s, value),
                            anchored(select_anchor_for(s, value), 0, 0));
}

void select_place_parameters(Selection *s) {
    IrFunction *function = &s->ssa->function;
    TunedFunction *tuned = s->tuned;
    tuned->places = NEW_ARRAY(s->mir->arena, AbiPlace, function->parameters.count);
    tuned->result =
        s->target->calls->rules->place(&tuned->named, &function->result, function->parameters.items,
                                       function->parameters.count, tuned->places, false);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        if (!parameter->shape || tuned->places[i].kind != ABI_MEMORY)
            continue;
        // It is aligned as far as the caller has seen to.
        IrSlotFacts *slot = &function->slots.items[parameter->value];
        slot->alignment = MIN(slot->alignment, FRAME_ALIGNMENT);
    }
}

static void realign(Selection *s, Virtual result, IrSlot slot) {
    int64_t alignment = s->ssa->function.slots.items[slot].alignment;
    Virtual last = s->target->take_address(
        s, NO_VIRTUAL, anchored(ANCHOR_SLOT, slot, alignment - FRAME_ALIGNMENT));
    s->target->calls->align(s, result, last, alignment);
}

// A parameter on the stack is read from there when it is wanted, unless an overrun could change it
// before the guard is checked.
static void load_parameter(Selection *s, Virtual result, IrType type, int32_t offset) {
    s->target->calls->load(s, result, type, anchored(ANCHOR_INCOMING, 0, offset));
    if (!s->tuned->is_guarded && type <= IR_I64 && s->tuned->temporaries == 0)
        select_as_recipe(s);
}

void select_entry(Selection *s) {
    const IrFunction *function = &s->ssa->function;
    uint32_t count = function->parameters.count;
    const AbiPlace *places = s->tuned->places;
    Virtual *received = NEW_ARRAY(s->ssa->scratch, Virtual, count);
    FOR_EACH_VALUE (value, s->ssa, ENTRY_BLOCK)
        if (s->code[value].operation == IR_PARAMETER)
            received[s->code[value].a] = s->facts[value].reg;
    select_begin(s, TUNED_NOTHING, 0);
    for (uint32_t i = 0; i < count; i++)
        if (received[i] != NO_VIRTUAL && places[i].kind == ABI_REGISTERS)
            select_add_fixed(s, received[i], MIR_DEFINES, places[i].registers[0]);
    for (uint32_t i = 0; i < count; i++)
        if (received[i] != NO_VIRTUAL && places[i].kind == ABI_MEMORY)
            load_parameter(s, received[i], function->parameters.items[i].type, places[i].offset);
    for (uint32_t i = 0; i < s->realigned.count; i++)
        realign(s, s->facts[s->realigned.items[i]].reg, s->code[s->realigned.items[i]].a);
}
