// The calling convention, from both sides: calls, parameters and results. What travels in registers
// has become scalars by now, in opt/passing.c, and so has the address for a result in memory.
#include "target/x86_64/select.h"

// The values that an instruction wants in certain registers.
typedef struct {
    MirOperand operands[ABI_INTEGER_REGISTERS + ABI_VECTOR_REGISTERS + 1];
    unsigned count;
    bool has_wide_vector;
} Bindings;

static void bind(Bindings *bindings, Virtual value, unsigned role, X86Register reg) {
    bindings->operands[bindings->count++] = (MirOperand){value, role, reg, 0, FIELD_IMPLIED};
}

static void add_bindings(Selection *s, const Bindings *bindings) {
    for (unsigned i = 0; i < bindings->count; i++)
        select_add(s, bindings->operands[i]);
    if (bindings->has_wide_vector)
        select_newest(s)->traits |= TUNED_PASSES_WIDE;
}

// The ABI leaves the upper bits open, but clang's code counts on getting an int.
static Virtual widened(Selection *s, const IrPassed *passed, IrValue value) {
    return passed->type < IR_I32 ? select_extended(s, value, passed->is_signed, 4)
                                 : select_virtual(s, value);
}

static void pass_in_registers(Selection *s, Bindings *bindings, const IrPassed *passed,
                              const AbiPlace *place, IrValue value) {
    bindings->has_wide_vector |= place->whole_type == IR_I8X32;
    if (!passed->shape)
        bind(bindings, widened(s, passed, value), MIR_USE, place->registers[0]);
}

// ---- Calls

static const IrPassed *argument_of(const Selection *s, const IrCall *call, uint32_t index) {
    return &s->ssa->function.arguments.items[call->first_argument + index];
}

// Returns what the arguments use up, or false if the call is one for the quick generator. With
// alloca, the frame has no fixed room for arguments.
static bool measure_call(const Selection *s, const IrCall *call, AbiState *state) {
    enum { LARGEST_OUTGOING = 1 << 20, LARGEST_FREESTANDING = 64 };
    AbiPlace result = abi_place_result(state, &call->result);
    if (call->flags & IR_CALL_WINDOWS ||
        (result.kind != ABI_MEMORY && call->result.shape && abi_size(&call->result) != 0))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = argument_of(s, call, i);
        if (abi_place_argument(state, argument).kind == ABI_REGISTERS && argument->shape &&
            abi_size(argument) != 0)
            return false;
    }
    return state->stack_size == 0 ||
           (!s->ssa->function.moves_stack && state->stack_alignment <= FRAME_ALIGNMENT &&
            state->stack_size <=
                (s->dialect->is_freestanding ? LARGEST_FREESTANDING : LARGEST_OUTGOING));
}

// Whether the callee can return straight to this function's caller.
static bool is_tail_call(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation != IR_CALL)
        return false;
    const IrCall *call = &s->ssa->function.calls.items[instruction->b];
    const IrInstruction *next = &s->code[ssa_links(s->ssa, value)->next];
    const IrPassed *own = &s->ssa->function.result;
    if ((call->flags & (IR_CALL_TAIL | IR_CALL_RETURNS_TWICE)) != IR_CALL_TAIL ||
        next->operation != IR_RETURN || call->result.shape || own->shape ||
        call->result.type == IR_F80)
        return false;
    AbiState state;
    bool is_same =
        next->a == value && (own->type >= IR_I32 || own->is_signed == call->result.is_signed);
    return (next->a == IR_NO_VALUE || is_same) && measure_call(s, call, &state) &&
           state.stack_size == 0;
}

static void store_long_double(Selection *s, Operand memory, IrValue value) {
    select_x87_push(s, value);
    select_x87_pop(s, memory);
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
                (uint64_t)store->c + size_of(select_type(s, store->b)) <= abi_size(argument);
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

static void store_arguments(Selection *s, IrValue value, const IrCall *call) {
    AbiState state;
    abi_place_result(&state, &call->result);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = argument_of(s, call, i);
        AbiPlace place = abi_place_argument(&state, argument);
        Operand memory = anchored(ANCHOR_OUTGOING, 0, place.offset);
        if (place.kind != ABI_MEMORY ||
            (argument->shape && build_in_place(s, argument, place.offset)))
            continue;
        if (argument->shape)
            select_copy_block(s, memory, select_block_address(s, argument->value),
                              abi_size(argument),
                              select_seams(s, value, argument->value, abi_size(argument)));
        else if (argument->type == IR_F80)
            store_long_double(s, memory, argument->value);
        else if (argument->type < IR_I32)
            select_store(s, IR_I32, memory, pinned(widened(s, argument, argument->value)));
        else
            select_store(s, argument->type, memory, select_unstored(s, argument->value));
    }
    s->tuned->outgoing_size = MAX(s->tuned->outgoing_size, state.stack_size);
}

static AbiPlace bind_arguments(Selection *s, Bindings *bindings, const IrInstruction *instruction) {
    const IrCall *call = &s->ssa->function.calls.items[instruction->b];
    AbiState state;
    AbiPlace result = abi_place_result(&state, &call->result);
    if (result.kind == ABI_MEMORY)
        bind(bindings, select_virtual(s, instruction->c), MIR_USE, X86_RDI);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = argument_of(s, call, i);
        AbiPlace place = abi_place_argument(&state, argument);
        if (place.kind == ABI_REGISTERS)
            pass_in_registers(s, bindings, argument, &place, argument->value);
    }
    if (call->flags & IR_CALL_VARIADIC)
        bind(bindings, select_number(s, IR_I32, state.vectors), MIR_USE, X86_RAX);
    return result;
}

static Details *begin_call(Selection *s) {
    MirInstruction *call = select_begin(s, TUNED_CALL, 8);
    call->traits = MIR_CALLS | MIR_NEEDS_FRAME;
    call->clobbers = CALL_CLOBBERS;
    s->tuned->has_calls = true;
    return details_of(call);
}

// The epilogue of a tail call comes before the jump, and may change %r11 and what it restores.
static void begin_call_of(Selection *s, IrValue callee, bool is_tail, bool is_variadic) {
    const IrInstruction *symbol = &s->code[callee];
    bool is_named = symbol->operation == IR_SYMBOL_ADDRESS;
    Operand target = is_named  ? (Operand){0}
                     : is_tail ? pinned(select_virtual(s, callee))
                               : select_stored(s, callee, 8);
    Details *details = is_tail ? details_of(select_begin(s, TUNED_TAIL_CALL, 8)) : begin_call(s);
    if (is_named) {
        details->anchor_kind = ANCHOR_SYMBOL;
        details->anchor = symbol->a;
        details->immediate = select_is_direct(s, symbol);
    } else if (is_tail) {
        select_add(s, (MirOperand){target.base, MIR_USE, is_variadic ? X86_R10 : X86_RAX, 0, 0});
    } else {
        select_add_source(s, 0, target);
    }
}

// Where the second scalar of a result goes.
static X86Register second_register(IrType first, IrType second) {
    return second <= IR_I64 ? (first <= IR_I64 ? X86_RDX : X86_RAX) : X86_XMM0 + (first > IR_I64);
}

static void add_second_result(Selection *s, IrValue call) {
    IrValue second = ssa_links(s->ssa, call)->next;
    if (s->code[second].operation == IR_RESULT && s->facts[second].reg != NO_VIRTUAL)
        select_add_fixed(s, s->facts[second].reg, MIR_DEFINES,
                         second_register(select_type(s, call), select_type(s, second)));
}

void select_call(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    const IrCall *call = &s->ssa->function.calls.items[instruction->b];
    AbiState state;
    if (!measure_call(s, call, &state)) {
        select_delegate(s, value);
        add_second_result(s, value);
        return;
    }
    if (state.stack_size != 0) {
        store_arguments(s, value, call);
        s->last_write = UINT32_MAX; // a large one may have taken a call
    }
    bool is_tail = is_tail_call(s, value);
    Bindings arguments;
    arguments.count = 0;
    arguments.has_wide_vector = false;
    AbiPlace result = bind_arguments(s, &arguments, instruction);
    begin_call_of(s, instruction->a, is_tail, call->flags & IR_CALL_VARIADIC);
    if (s->facts[value].reg != NO_VIRTUAL && result.kind != ABI_X87)
        select_add_fixed(s, s->facts[value].reg, MIR_DEFINES, result.registers[0]);
    add_second_result(s, value);
    add_bindings(s, &arguments);
    if (call->flags & IR_CALL_RETURNS_TWICE)
        select_newest(s)->traits |= MIR_RETURNS_TWICE | MIR_STAYS_SINGLE;
    if (result.kind == ABI_X87)
        select_x87_pop(s, in_virtual(s->facts[value].reg));
}

void select_call_routine(Selection *s, Routine routine, const Virtual *arguments, unsigned count) {
    Details *details = begin_call(s);
    details->anchor_kind = ANCHOR_ROUTINE;
    details->anchor = routine;
    for (unsigned i = 0; i < count; i++)
        select_add_fixed(s, arguments[i], MIR_USE, abi_integer_arguments[i]);
}

// ---- The function's own side

void select_return(Selection *s, IrValue value) {
    IrValue returned = s->code[value].a;
    const IrPassed *result = &s->ssa->function.result;
    const AbiPlace *place = &x86_function(s->tuned)->result;
    if (is_tail_call(s, ssa_links(s->ssa, value)->previous))
        return;
    if (returned != IR_NO_VALUE && place->kind == ABI_X87) {
        select_delegate(s, value);
        select_newest(s)->opcode = TUNED_RETURN;
        return;
    }
    Bindings bindings = {.has_wide_vector = place->whole_type == IR_I8X32};
    if (returned != IR_NO_VALUE)
        pass_in_registers(s, &bindings, result, place, returned);
    IrValue second = s->code[value].b;
    if (second != IR_NO_VALUE)
        bind(&bindings, select_virtual(s, second), MIR_USE,
             second_register(result->type, select_type(s, second)));
    select_begin(s, TUNED_RETURN, 0);
    add_bindings(s, &bindings);
}

void select_argument_area(Selection *s, IrValue value) {
    select_make(s, select_virtual(s, value), X86_LEA, 8,
                anchored(select_anchor_for(s, value), 0, 0));
}

void select_place_parameters(Selection *s) {
    IrFunction *function = &s->ssa->function;
    TunedFunction *tuned = s->tuned;
    x86_function(tuned)->result = abi_place_result(&x86_function(tuned)->named, &function->result);
    x86_function(tuned)->places = NEW_ARRAY(s->mir->arena, AbiPlace, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        x86_function(tuned)->places[i] = abi_place_argument(&x86_function(tuned)->named, parameter);
        if (!parameter->shape || x86_function(tuned)->places[i].kind != ABI_MEMORY)
            continue;
        // It is aligned as far as the caller has seen to.
        IrSlotFacts *slot = &function->slots.items[parameter->value];
        slot->alignment = MIN(slot->alignment, FRAME_ALIGNMENT);
    }
}

static Virtual realign(Selection *s, Virtual result, IrSlot slot) {
    int64_t alignment = s->ssa->function.slots.items[slot].alignment;
    Virtual last = select_make(s, NO_VIRTUAL, X86_LEA, 8,
                               anchored(ANCHOR_SLOT, slot, alignment - FRAME_ALIGNMENT));
    return select_update(s, result, X86_AND_RM_I, 8, last, immediate(-alignment));
}

// A parameter on the stack is read from there when it is wanted, unless an overrun could change it
// before the guard is checked.
static void load_parameter(Selection *s, Virtual result, IrType type, int32_t offset) {
    Operand memory = anchored(ANCHOR_INCOMING, 0, offset);
    if (type == IR_F80) {
        select_x87_move(s, in_virtual(result), memory);
        return;
    }
    select_load(s, result, type, memory);
    if (!s->tuned->is_guarded && type <= IR_I64 && s->tuned->temporaries == 0)
        select_as_recipe(s);
}

void select_entry(Selection *s) {
    const IrFunction *function = &s->ssa->function;
    uint32_t count = function->parameters.count;
    const AbiPlace *places = x86_function(s->tuned)->places;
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
