// Aggregates and 128-bit integers that travel in registers become a scalar for each register: as
// parameters, as arguments and as results. The calling convention then places those scalars just
// where it placed the whole. A function that returns through memory gets that address as a
// parameter, and an aggregate that is passed by reference becomes a pointer.
#include "codegen/codegen.h"
#include "opt/bits.h"
#include "opt/pass.h"

enum { PART_SIZE = 8, ROOM_PER_ITEM = 24 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    bool has_changed;
    Vector(IrSlot) copies; // the nth argument by reference of every call is copied to the nth
} Expander;

static bool is_compound(const IrPassed *passed) {
    return passed->shape || passed->type == IR_I128;
}

static unsigned part_count(PassedParts parts) {
    unsigned count = 0;
    while (count < MOST_PASSED_PARTS && parts.types[count] != IR_VOID)
        count++;
    return count;
}

static IrPassed scalar(const IrPassed *whole, IrType type, IrValue value) {
    return (IrPassed){.value = value, .type = type, .may_be_wide = whole->may_be_wide};
}

static IrPassed part_of(const IrPassed *whole, PassedParts parts, unsigned index, IrValue value) {
    IrPassed part = scalar(whole, parts.types[index], value);
    part.role = index == 0 ? parts.role : IR_NO_ROLE;
    return part;
}

// The parts of the result, and then of each item. NULL if all are scalars already.
static const PassedParts *find_parts(Expander *e, const IrPassed *result, const IrPassed *items,
                                     uint32_t count) {
    bool has_compound = is_compound(result);
    for (uint32_t i = 0; i < count; i++)
        has_compound |= is_compound(&items[i]);
    if (!has_compound)
        return NULL;
    PassedParts *parts = NEW_ARRAY(e->o->scratch, PassedParts, count + 1);
    convention_find_parts(target_for(e->o->dialect->machine)->convention, result, items, count,
                          parts);
    for (uint32_t i = 0; i <= count; i++) {
        const IrPassed *item = i == 0 ? result : &items[i - 1];
        if (!is_compound(item))
            parts[i] = (PassedParts){0};
        e->has_changed |= part_count(parts[i]) != 0 || parts[i].is_indirect;
    }
    ssa_reserve(e->ssa, ROOM_PER_ITEM * (count + 1));
    return parts;
}

static bool is_float_pair(PassedParts parts, unsigned index) {
    return parts.types[index] == IR_F32X4 && parts.stride == PART_SIZE;
}

static IrValue load_part(Ssa *ssa, IrValue before, IrValue address, PassedParts parts,
                         unsigned index) {
    IrType type = parts.types[index];
    unsigned offset = index * parts.stride;
    if (!is_float_pair(parts, index))
        return bits_load(ssa, before, type, address, offset, 0);
    IrValue pair = ssa_undefined(ssa, type);
    for (unsigned lane = 0; lane < 2; lane++)
        pair = ssa_insert(ssa, before, IR_INSERT, type, pair,
                          bits_load(ssa, before, IR_F32, address, offset + 4 * lane, 0), lane);
    return pair;
}

static void store_part(Ssa *ssa, IrValue before, IrValue address, PassedParts parts, unsigned index,
                       IrValue part) {
    unsigned offset = index * parts.stride;
    if (!is_float_pair(parts, index)) {
        bits_store(ssa, before, address, offset, part, 0);
        return;
    }
    for (unsigned lane = 0; lane < 2; lane++)
        bits_store(ssa, before, address, offset + 4 * lane,
                   ssa_insert(ssa, before, IR_EXTRACT, IR_F32, part, lane, 0), 0);
}

// A slot for an aggregate that is smaller than its parts, or else no value.
static IrValue padded_slot(Ssa *ssa, const IrShape *shape, PassedParts parts) {
    unsigned last = part_count(parts) - 1;
    uint64_t size = last * parts.stride + MIN(ir_types[parts.types[last]].size, parts.stride);
    return shape->size < size ? ssa_slot_address(ssa, ssa_new_slot(ssa, IR_VOID, size, PART_SIZE))
                              : IR_NO_VALUE;
}

// `whole` is an aggregate's address, or with no shape an IR_I128.
static void take_apart(Ssa *ssa, IrValue before, const IrShape *shape, IrValue whole,
                       PassedParts parts, IrValue *values) {
    IrValue padded = shape ? padded_slot(ssa, shape, parts) : IR_NO_VALUE;
    if (padded)
        bits_block(ssa, before, padded, whole, shape->size);
    for (unsigned i = 0; i < part_count(parts); i++)
        values[i] = shape ? load_part(ssa, before, padded ? padded : whole, parts, i)
                          : bits_extract(ssa, before, whole, i * PART_SIZE, IR_I64);
}

static void store_parts(Ssa *ssa, IrValue before, const IrShape *shape, IrValue address,
                        PassedParts parts, const IrValue *values) {
    IrValue padded = padded_slot(ssa, shape, parts);
    for (unsigned i = 0; i < part_count(parts); i++)
        store_part(ssa, before, padded ? padded : address, parts, i, values[i]);
    if (padded)
        bits_block(ssa, before, address, padded, shape->size);
}

static IrValue join_halves(Ssa *ssa, IrValue before, const IrValue *values) {
    IrValue low = bits_convert(ssa, before, values[0], IR_I128);
    IrValue high = bits_convert(ssa, before, values[1], IR_I128);
    high = bits_shift(ssa, before, IR_SHL, high, PART_SIZE);
    return ssa_insert(ssa, before, IR_OR, IR_I128, low, high, 0);
}

// ---- Calls

// Copies an argument for a callee that may change it.
static IrPassed copy_argument(Expander *e, IrValue call, const IrPassed *argument, uint32_t index) {
    Ssa *ssa = e->ssa;
    const IrShape *shape = argument->shape;
    if (index == e->copies.count)
        PUSH(e->o->scratch, &e->copies, ssa_new_slot(ssa, IR_VOID, shape->size, PART_SIZE));
    IrSlotFacts *facts = &ssa->function.slots.items[e->copies.items[index]];
    facts->size = MAX(facts->size, shape->size);
    facts->alignment = MAX(facts->alignment, shape->alignment);
    IrValue copy = ssa_slot_address(ssa, e->copies.items[index]);
    bits_block(ssa, call, copy, ssa_resolve(ssa, argument->value), shape->size);
    return (IrPassed){.value = copy, .type = IR_POINTER, .loan = IR_LENT};
}

static void expand_arguments(Expander *e, IrValue value, IrCall *call, const PassedParts *parts) {
    Ssa *ssa = e->ssa;
    uint32_t copy_count = 0;
    IrFunction *function = &ssa->function;
    uint32_t first = function->arguments.count;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        IrPassed argument = function->arguments.items[call->first_argument + i];
        IrValue values[MOST_PASSED_PARTS] = {0};
        if (parts[i].is_indirect) {
            argument = copy_argument(e, value, &argument, copy_count++);
            call->flags &=
                ~(IR_CALL_PURE | IR_CALL_READS_NOTHING | IR_CALL_WRITES_NOTHING | IR_CALL_TAIL);
        }
        if (part_count(parts[i]) == 0) {
            PUSH(function->arena, &function->arguments, argument);
            continue;
        }
        take_apart(ssa, value, argument.shape, ssa_resolve(ssa, argument.value), parts[i], values);
        for (unsigned j = 0; j < part_count(parts[i]); j++)
            PUSH(function->arena, &function->arguments, part_of(&argument, parts[i], j, values[j]));
    }
    call->first_argument = first;
    call->argument_count = function->arguments.count - first;
}

static void expand_result(Ssa *ssa, IrValue old, IrCall *call, PassedParts parts) {
    const IrInstruction *at = ssa_at(ssa, old);
    IrPassed result = call->result;
    call->result = scalar(&result, parts.types[0], IR_NO_VALUE);
    call->flags &= ~(IR_CALL_PURE | IR_CALL_TAIL);
    IrValue values[MOST_PASSED_PARTS] = {
        ssa_insert(ssa, old, IR_CALL, parts.types[0], at->a, at->b, 0)};
    for (unsigned i = 1; i < part_count(parts); i++)
        values[i] = ssa_insert(ssa, old, IR_RESULT, parts.types[i], i, 0, 0);
    if (!result.shape) {
        ssa_replace(ssa, old, join_halves(ssa, old, values));
        return;
    }
    store_parts(ssa, old, result.shape, at->c, parts, values);
    ssa_remove(ssa, old);
}

static void expand_call(Expander *e, IrValue value) {
    IrFunction *function = &e->ssa->function;
    IrCall *call = &function->calls.items[ssa_at(e->ssa, value)->b];
    const PassedParts *parts =
        call->flags & IR_CALL_WINDOWS
            ? NULL
            : find_parts(e, &call->result, ir_arguments(function, call), call->argument_count);
    if (!parts)
        return;
    expand_arguments(e, value, call, parts + 1);
    if (part_count(parts[0]) != 0)
        expand_result(e->ssa, value, call, parts[0]);
}

// ---- The function's own

static IrValue add_parameter(Ssa *ssa, IrPassed parameter) {
    IrFunction *function = &ssa->function;
    PUSH(function->arena, &function->parameters, parameter);
    return ssa_insert(ssa, ssa_block(ssa, ENTRY_BLOCK)->first, IR_PARAMETER, parameter.type,
                      function->parameters.count - 1, 0, 0);
}

// Has a pointer stand in for the address of each slot that has one.
static void redirect_slots(Ssa *ssa, const IrValue *pointers) {
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block)
            FOR_EACH_OPERAND (operand, ssa, value) {
                const IrInstruction *used = ssa_at(ssa, ssa_resolve(ssa, *operand));
                if (used->operation == IR_SLOT_ADDRESS && pointers[used->a] != IR_NO_VALUE)
                    *operand = pointers[used->a];
            }
}

// Parameters stay at the top of the entry block.
static void expand_parameters(Expander *e, const PassedParts *parts) {
    Ssa *ssa = e->ssa;
    IrFunction *function = &ssa->function;
    uint32_t count = function->parameters.count;
    const IrPassed *old =
        arena_copy(e->o->scratch, function->parameters.items, count * sizeof *old);
    IrValue *arrivals = NEW_ARRAY(e->o->scratch, IrValue, count);
    IrValue start = ssa_after_parameters(ssa);
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK)
        if (ssa_at(ssa, value)->operation == IR_PARAMETER)
            arrivals[ssa_at(ssa, value)->a] = value;
    function->parameters.count = 0;
    IrValue *pointers = NULL;
    for (uint32_t i = 0; i < count; i++) {
        IrValue values[MOST_PASSED_PARTS] = {0};
        if (parts[i].is_indirect) {
            // Each parameter may add a padded slot.
            if (!pointers)
                pointers = NEW_ARRAY(e->o->scratch, IrValue, function->slots.count + count);
            pointers[old[i].value] = add_parameter(ssa, scalar(&old[i], IR_POINTER, old[i].value));
            continue;
        }
        if (part_count(parts[i]) == 0) {
            if (arrivals[i])
                ssa_at(ssa, arrivals[i])->a = function->parameters.count;
            PUSH(function->arena, &function->parameters, old[i]);
            continue;
        }
        for (unsigned j = 0; j < part_count(parts[i]); j++)
            values[j] = add_parameter(ssa, part_of(&old[i], parts[i], j, old[i].value));
        if (old[i].shape)
            store_parts(ssa, start, old[i].shape, ssa_slot_address(ssa, old[i].value), parts[i],
                        values);
        else if (arrivals[i])
            ssa_replace(ssa, arrivals[i], join_halves(ssa, start, values));
    }
    if (pointers)
        redirect_slots(ssa, pointers);
}

static void expand_returns(Ssa *ssa, PassedParts parts) {
    IrPassed *result = &ssa->function.result;
    FOR_EACH_BLOCK (block, ssa) {
        ssa_reserve(ssa, ROOM_PER_ITEM);
        IrInstruction *last = ssa_terminator(ssa, block);
        IrValue values[MOST_PASSED_PARTS] = {0};
        if (last->operation != IR_RETURN || last->a == IR_NO_VALUE)
            continue;
        take_apart(ssa, ssa_block(ssa, block)->last, result->shape, ssa_resolve(ssa, last->a),
                   parts, values);
        last->a = values[0];
        last->b = values[1];
        for (unsigned i = 2; i < part_count(parts); i++)
            ssa_insert(ssa, ssa_block(ssa, block)->last, IR_YIELD, IR_VOID, values[i], i, 0);
    }
    *result = scalar(result, parts.types[0], IR_NO_VALUE);
}

static IrValue prepend_pointer_parameter(Ssa *ssa, IrRole role) {
    IrFunction *function = &ssa->function;
    IrPassed pointer = {
        .value = ssa_new_slot(ssa, IR_POINTER, 0, 0), .type = IR_POINTER, .role = role};
    PUSH(function->arena, &function->parameters, pointer);
    IrPassed *parameters = function->parameters.items;
    memmove(parameters + 1, parameters, (function->parameters.count - 1) * sizeof pointer);
    parameters[0] = pointer;
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK)
        ssa_at(ssa, value)->a += ssa_at(ssa, value)->operation == IR_PARAMETER;
    return ssa_insert(ssa, ssa_block(ssa, ENTRY_BLOCK)->first, IR_PARAMETER, IR_POINTER, 0, 0, 0);
}

// The address of the slot that every return gives, if the caller's memory can stand in for it.
static IrValue sole_result_slot(const Ssa *ssa) {
    const IrFunction *function = &ssa->function;
    IrValue sole = IR_NO_VALUE;
    FOR_EACH_BLOCK (block, ssa) {
        const IrInstruction *last = ssa_terminator(ssa, block);
        if (last->operation != IR_RETURN || last->a == IR_NO_VALUE)
            continue;
        if (sole != IR_NO_VALUE && last->a != sole)
            return IR_NO_VALUE;
        sole = last->a;
    }
    if (ssa_at(ssa, sole)->operation != IR_SLOT_ADDRESS || function->calls_returns_twice)
        return IR_NO_VALUE;
    IrSlot slot = ssa_at(ssa, sole)->a;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i].value == slot)
            return IR_NO_VALUE;
    const IrSlotFacts *facts = &function->slots.items[slot];
    return facts->size == function->result.shape->size && facts->buffer == IR_NO_BUFFER &&
                   facts->alignment <= function->result.shape->alignment
               ? sole
               : IR_NO_VALUE;
}

// The caller promises that the function has no other way to the memory for its result.
static void return_through_pointer(Optimizer *o, IrRole role) {
    Ssa *ssa = o->ssa;
    IrValue slot = sole_result_slot(ssa);
    if (slot != IR_NO_VALUE && !opt_may_rewrite(o))
        slot = IR_NO_VALUE;
    ssa_reserve(ssa, ssa->blocks.count);
    IrValue pointer = prepend_pointer_parameter(ssa, role);
    FOR_EACH_BLOCK (block, ssa) {
        FOR_EACH_VALUE (value, ssa, block)
            FOR_EACH_OPERAND (operand, ssa, value)
                *operand = *operand == slot ? pointer : *operand;
        IrInstruction *last = ssa_terminator(ssa, block);
        if (last->operation != IR_RETURN)
            continue;
        if (last->a != IR_NO_VALUE && last->a != pointer)
            bits_block(ssa, ssa_block(ssa, block)->last, pointer, last->a,
                       ssa->function.result.shape->size);
        last->a = role == IR_NO_ROLE ? pointer : IR_NO_VALUE;
    }
    ssa->function.result = (IrPassed){.type = role == IR_NO_ROLE ? IR_POINTER : IR_VOID};
}

bool opt_expand_passing(Optimizer *o) {
    Ssa *ssa = o->ssa;
    IrFunction *function = &ssa->function;
    Expander e = {o, .ssa = ssa};
    bool has_compound = false;
    for (uint32_t i = 0; i < function->arguments.count; i++)
        has_compound |= is_compound(&function->arguments.items[i]);
    for (uint32_t i = 0; i < function->calls.count; i++)
        has_compound |= is_compound(&function->calls.items[i].result);
    if (has_compound)
        FOR_EACH_BLOCK (block, ssa)
            FOR_EACH_VALUE (value, ssa, block)
                if (ssa_at(ssa, value)->operation == IR_CALL)
                    expand_call(&e, value);
    const PassedParts *parts = function->is_windows
                                   ? NULL
                                   : find_parts(&e, &function->result, function->parameters.items,
                                                function->parameters.count);
    if (parts && function->parameters.count != 0)
        expand_parameters(&e, parts + 1);
    if (parts && part_count(parts[0]) != 0)
        expand_returns(ssa, parts[0]);
    if (!parts || !parts[0].is_indirect)
        return e.has_changed;
    return_through_pointer(o, parts[0].role);
    return true;
}

bool opt_expand_variadic(Optimizer *o) {
    return variadic_expand(o->ssa, target_for(o->dialect->machine)->convention);
}
