// The calling convention, from both sides: calls, parameters and results.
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

// ---- Aggregates in registers

// Reads exactly `size` bytes, up to 8, into a general register.
static Virtual load_bytes(Selection *s, Operand memory, unsigned size) {
    IrType piece = largest_integer_in(size);
    Virtual low = select_load(s, NO_VIRTUAL, piece, memory);
    unsigned rest = size - size_of(piece);
    if (rest == 0)
        return low;
    Virtual high = select_load(s, NO_VIRTUAL, piece, further(memory, rest));
    high = select_update(s, NO_VIRTUAL, X86_SHL_RM_I, 8, high, immediate(8 * rest));
    return select_combine(s, NO_VIRTUAL, X86_OR_RM_R, 8, high, in_virtual(low));
}

static void store_bytes(Selection *s, Operand memory, unsigned size, Virtual bytes) {
    IrType piece = largest_integer_in(size);
    unsigned rest = size - size_of(piece);
    select_store(s, piece, memory, pinned(bytes));
    if (rest != 0)
        select_store(
            s, piece, further(memory, rest),
            pinned(select_update(s, NO_VIRTUAL, X86_SHR_RM_I, 8, bytes, immediate(8 * rest))));
}

// The type that moves register `i` of an aggregate of `size` bytes in one go, or IR_VOID.
static IrType part_type(const AbiPlace *place, unsigned i, uint64_t size) {
    unsigned bytes = MIN(size - 8 * i, 8);
    if (place->whole_type != IR_VOID)
        return place->whole_type;
    if (!is_vector_register(place->registers[i]))
        return IR_VOID;
    return bytes == 8 ? IR_F64 : bytes == 4 ? IR_F32 : IR_VOID;
}

static void load_parts(Selection *s, Bindings *bindings, const AbiPlace *place, Operand memory,
                       uint64_t size) {
    for (unsigned i = 0; i < 2; i++) {
        X86Register reg = place->registers[i];
        if (reg == X86_NO_REGISTER)
            continue;
        IrType type = part_type(place, i, size);
        Virtual part = type != IR_VOID
                           ? select_load(s, NO_VIRTUAL, type, further(memory, 8 * i))
                           : load_bytes(s, further(memory, 8 * i), MIN(size - 8 * i, 8));
        if (type == IR_VOID && is_vector_register(reg))
            part = select_vector_make(s, select_temporary(s, IR_F64), X86_MOVQ_X_RM, 0,
                                      in_virtual(part));
        bind(bindings, part, MIR_USE, reg);
    }
}

// Binds new Virtuals to the registers that an aggregate or an IR_I128 comes in.
static void receive_parts(Selection *s, Bindings *bindings, const AbiPlace *place, Virtual *parts) {
    for (unsigned i = 0; i < 2; i++) {
        X86Register reg = place->registers[i];
        if (reg == X86_NO_REGISTER)
            continue;
        parts[i] = select_temporary(s, quick_eightbyte_type(place, reg));
        bind(bindings, parts[i], MIR_DEFINES, reg);
    }
}

static void store_parts(Selection *s, const AbiPlace *place, Operand memory, uint64_t size,
                        const Virtual *parts) {
    for (unsigned i = 0; i < 2; i++) {
        if (place->registers[i] == X86_NO_REGISTER)
            continue;
        IrType type = part_type(place, i, size);
        Virtual part = parts[i];
        if (type != IR_VOID) {
            select_store(s, type, further(memory, 8 * i), pinned(part));
            continue;
        }
        if (is_vector_register(place->registers[i]))
            part = select_vector_make(s, NO_VIRTUAL, X86_MOVQ_RM_X, 0, pinned(part));
        store_bytes(s, further(memory, 8 * i), MIN(size - 8 * i, 8), part);
    }
}

// The ABI leaves the upper bits open, but clang's code counts on getting an int.
static Virtual widened(Selection *s, const IrPassed *passed, IrValue value) {
    return passed->type < IR_I32 ? select_extended(s, value, passed->is_signed, 4)
                                 : select_virtual(s, value);
}

static void pass_in_registers(Selection *s, Bindings *bindings, const IrPassed *passed,
                              const AbiPlace *place, IrValue value) {
    bindings->has_wide_vector |= place->whole_type == IR_I8X32;
    if (passed->shape)
        load_parts(s, bindings, place, select_block_address(s, value), abi_size(passed));
    else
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
    if (call->flags & IR_CALL_WINDOWS || (result.kind == ABI_X87 && call->result.shape) ||
        call->result.type == IR_I128)
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = argument_of(s, call, i);
        if (abi_place_argument(state, argument).kind == ABI_REGISTERS && argument->type == IR_I128)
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
    Bindings arguments, results;
    arguments.count = results.count = 0;
    arguments.has_wide_vector = results.has_wide_vector = false;
    AbiPlace result = bind_arguments(s, &arguments, instruction);
    bool has_parts = call->result.shape && result.kind == ABI_REGISTERS;
    Virtual parts[2];
    if (has_parts)
        receive_parts(s, &results, &result, parts);
    else if (s->facts[value].reg != NO_VIRTUAL && result.kind != ABI_X87)
        bind(&results, s->facts[value].reg, MIR_DEFINES, result.registers[0]);
    begin_call_of(s, instruction->a, is_tail, call->flags & IR_CALL_VARIADIC);
    add_bindings(s, &results);
    add_second_result(s, value);
    add_bindings(s, &arguments);
    if (call->flags & IR_CALL_RETURNS_TWICE)
        select_newest(s)->traits |= MIR_RETURNS_TWICE | MIR_STAYS_SINGLE;
    if (result.kind == ABI_X87)
        select_x87_pop(s, in_virtual(s->facts[value].reg));
    if (has_parts && results.count != 0)
        store_parts(s, &result, select_block_address(s, instruction->c), abi_size(&call->result),
                    parts);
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
    const AbiPlace *place = &s->tuned->result;
    if (is_tail_call(s, ssa_links(s->ssa, value)->previous))
        return;
    if (returned != IR_NO_VALUE && (place->kind == ABI_X87 || result->type == IR_I128)) {
        select_delegate(s, value);
        select_newest(s)->opcode = TUNED_RETURN;
        return;
    }
    Bindings bindings = {.has_wide_vector = place->whole_type == IR_I8X32};
    if (place->kind == ABI_MEMORY) {
        if (returned != IR_NO_VALUE)
            select_copy_block(s, (Operand){X86_MEMORY, .base = s->result_pointer},
                              select_block_address(s, returned), abi_size(result),
                              select_seams(s, value, returned, abi_size(result)));
        bind(&bindings, s->result_pointer, MIR_USE, X86_RAX);
    } else if (returned != IR_NO_VALUE) {
        pass_in_registers(s, &bindings, result, place, returned);
    }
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
    tuned->result = abi_place_result(&tuned->named, &function->result);
    if (tuned->result.kind == ABI_MEMORY)
        s->result_pointer = select_temporary(s, IR_POINTER);
    tuned->places = NEW_ARRAY(s->mir->arena, AbiPlace, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        tuned->places[i] = abi_place_argument(&tuned->named, parameter);
        if (!parameter->shape || tuned->places[i].kind != ABI_MEMORY)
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

static Operand aligned_slot(Selection *s, IrSlot slot) {
    if (s->ssa->function.slots.items[slot].alignment <= FRAME_ALIGNMENT)
        return anchored(ANCHOR_SLOT, slot, 0);
    return (Operand){X86_MEMORY, .base = realign(s, NO_VIRTUAL, slot)};
}

// A parameter on the stack is read from there when it is wanted, unless an overrun could change it
// before the guard is checked.
static void finish_parameter(Selection *s, const IrPassed *parameter, const AbiPlace *place,
                             Virtual result, const Virtual *parts) {
    if (parameter->shape) {
        const IrSlotFacts *slot = &s->ssa->function.slots.items[parameter->value];
        if (place->kind == ABI_REGISTERS && slot->is_addressed)
            store_parts(s, place, aligned_slot(s, parameter->value),
                        slot->type == IR_VOID ? align_up(abi_size(parameter), 8)
                                              : abi_size(parameter),
                        parts);
    } else if (result == NO_VIRTUAL) {
        return;
    } else if (parameter->type == IR_F80) {
        select_x87_move(s, in_virtual(result), anchored(ANCHOR_INCOMING, 0, place->offset));
    } else if (place->kind == ABI_MEMORY) {
        select_load(s, result, parameter->type, anchored(ANCHOR_INCOMING, 0, place->offset));
        if (!s->tuned->is_guarded && parameter->type <= IR_I64 && s->tuned->temporaries == 0)
            select_as_recipe(s);
    } else if (parameter->type == IR_I128) {
        Virtual halves[2];
        for (unsigned i = 0; i < 2; i++)
            halves[i] = select_vector_make(s, select_temporary(s, IR_I128), X86_MOVQ_X_RM, 0,
                                           in_virtual(parts[i]));
        select_vector_update(s, result, X86_UNPCKLPD, 0, halves[0], pinned(halves[1]));
    }
}

void select_entry(Selection *s) {
    const IrFunction *function = &s->ssa->function;
    uint32_t count = function->parameters.count;
    struct {
        Virtual whole, parts[2];
    } *received = arena_zeroed(s->ssa->scratch, count * sizeof *received);
    FOR_EACH_VALUE (value, s->ssa, ENTRY_BLOCK)
        if (s->code[value].operation == IR_PARAMETER)
            received[s->code[value].a].whole = s->facts[value].reg;
    Bindings bindings = {0};
    if (s->result_pointer != NO_VIRTUAL)
        bind(&bindings, s->result_pointer, MIR_DEFINES, X86_RDI);
    for (uint32_t i = 0; i < count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        const AbiPlace *place = &s->tuned->places[i];
        if (place->kind != ABI_REGISTERS)
            continue;
        if (parameter->shape || parameter->type == IR_I128)
            receive_parts(s, &bindings, place, received[i].parts);
        else if (received[i].whole != NO_VIRTUAL)
            bind(&bindings, received[i].whole, MIR_DEFINES, place->registers[0]);
    }
    select_begin(s, TUNED_NOTHING, 0);
    add_bindings(s, &bindings);
    for (uint32_t i = 0; i < count; i++)
        finish_parameter(s, &function->parameters.items[i], &s->tuned->places[i], received[i].whole,
                         received[i].parts);
    for (uint32_t i = 0; i < s->realigned.count; i++)
        realign(s, s->facts[s->realigned.items[i]].reg, s->code[s->realigned.items[i]].a);
}
