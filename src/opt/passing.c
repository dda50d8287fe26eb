// Aggregates and 128-bit integers that travel in registers become a scalar for each register: as
// parameters, as arguments and as results. The calling convention then places those scalars just
// where it placed the whole. A function that returns through memory gets that address as a
// parameter.
#include "codegen/codegen.h"
#include "opt/bits.h"
#include "opt/pass.h"

enum { PART_SIZE = 8, ROOM_PER_ITEM = 16 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    bool has_changed;
} Expander;

static bool is_compound(const IrPassed *passed) {
    return passed->shape || passed->type == IR_I128;
}

static unsigned part_count(PassedParts parts) {
    return (parts.types[0] != IR_VOID) + (parts.types[1] != IR_VOID);
}

static IrPassed scalar(const IrPassed *whole, IrType type, IrValue value) {
    return (IrPassed){.value = value, .type = type, .may_be_wide = whole->may_be_wide};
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
    target_for(e->o->dialect->machine)->find_parts(result, items, count, parts);
    for (uint32_t i = 0; i <= count; i++) {
        const IrPassed *item = i == 0 ? result : &items[i - 1];
        if (!is_compound(item))
            parts[i] = (PassedParts){0};
        e->has_changed |= part_count(parts[i]) != 0;
    }
    ssa_reserve(e->ssa, ROOM_PER_ITEM * (count + 1));
    return parts;
}

static unsigned size_of_part(IrType type) {
    return type == IR_F32X4 ? PART_SIZE : ir_types[type].size;
}

static IrValue load_part(Ssa *ssa, IrValue before, IrType type, IrValue address, unsigned offset) {
    if (type != IR_F32X4)
        return bits_load(ssa, before, type, address, offset, 0);
    IrValue pair = ssa_undefined(ssa, type);
    for (unsigned lane = 0; lane < 2; lane++)
        pair = ssa_insert(ssa, before, IR_INSERT, type, pair,
                          bits_load(ssa, before, IR_F32, address, offset + 4 * lane, 0), lane);
    return pair;
}

static void store_part(Ssa *ssa, IrValue before, IrValue address, unsigned offset, IrValue part) {
    if (ssa_type(ssa, part) != IR_F32X4) {
        bits_store(ssa, before, address, offset, part, 0);
        return;
    }
    for (unsigned lane = 0; lane < 2; lane++)
        bits_store(ssa, before, address, offset + 4 * lane,
                   ssa_insert(ssa, before, IR_EXTRACT, IR_F32, part, lane, 0), 0);
}

// A slot for an aggregate that is smaller than its parts, or else no value.
static IrValue padded_slot(Ssa *ssa, const IrShape *shape, PassedParts parts) {
    uint64_t size = size_of_part(parts.types[0]) + size_of_part(parts.types[1]);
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
        values[i] =
            shape ? load_part(ssa, before, parts.types[i], padded ? padded : whole, i * PART_SIZE)
                  : bits_extract(ssa, before, whole, i * PART_SIZE, IR_I64);
}

static void store_parts(Ssa *ssa, IrValue before, const IrShape *shape, IrValue address,
                        PassedParts parts, const IrValue *values) {
    IrValue padded = padded_slot(ssa, shape, parts);
    for (unsigned i = 0; i < part_count(parts); i++)
        store_part(ssa, before, padded ? padded : address, i * PART_SIZE, values[i]);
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

static void expand_arguments(Ssa *ssa, IrValue value, IrCall *call, const PassedParts *parts) {
    IrFunction *function = &ssa->function;
    uint32_t first = function->arguments.count;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        IrPassed argument = function->arguments.items[call->first_argument + i];
        IrValue values[2] = {0};
        if (part_count(parts[i]) == 0) {
            PUSH(function->arena, &function->arguments, argument);
            continue;
        }
        take_apart(ssa, value, argument.shape, ssa_resolve(ssa, argument.value), parts[i], values);
        for (unsigned j = 0; j < part_count(parts[i]); j++)
            PUSH(function->arena, &function->arguments,
                 scalar(&argument, parts[i].types[j], values[j]));
    }
    call->first_argument = first;
    call->argument_count = function->arguments.count - first;
}

static void expand_result(Ssa *ssa, IrValue old, IrCall *call, PassedParts parts) {
    const IrInstruction *at = ssa_at(ssa, old);
    IrPassed result = call->result;
    call->result = scalar(&result, parts.types[0], IR_NO_VALUE);
    call->flags &= ~(IR_CALL_PURE | IR_CALL_TAIL);
    IrValue values[2] = {ssa_insert(ssa, old, IR_CALL, parts.types[0], at->a, at->b, 0)};
    if (part_count(parts) == 2)
        values[1] = ssa_insert(ssa, old, IR_RESULT, parts.types[1], 1, 0, 0);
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
            : find_parts(e, &call->result, function->arguments.items + call->first_argument,
                         call->argument_count);
    if (!parts)
        return;
    expand_arguments(e->ssa, value, call, parts + 1);
    if (part_count(parts[0]) != 0)
        expand_result(e->ssa, value, call, parts[0]);
}

// ---- The function's own

// Parameters stay at the top of the entry block.
static void expand_parameters(Expander *e, const PassedParts *parts) {
    Ssa *ssa = e->ssa;
    IrFunction *function = &ssa->function;
    uint32_t count = function->parameters.count;
    const IrPassed *old =
        arena_copy(e->o->scratch, function->parameters.items, count * sizeof *old);
    IrValue *arrivals = NEW_ARRAY(e->o->scratch, IrValue, count);
    IrValue start = ssa_block(ssa, ENTRY_BLOCK)->first;
    while (ssa_at(ssa, start)->operation == IR_PARAMETER)
        start = ssa_links(ssa, start)->next;
    FOR_EACH_VALUE (value, ssa, ENTRY_BLOCK)
        if (ssa_at(ssa, value)->operation == IR_PARAMETER)
            arrivals[ssa_at(ssa, value)->a] = value;
    function->parameters.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        IrValue values[2] = {0};
        if (part_count(parts[i]) == 0) {
            if (arrivals[i])
                ssa_at(ssa, arrivals[i])->a = function->parameters.count;
            PUSH(function->arena, &function->parameters, old[i]);
            continue;
        }
        for (unsigned j = 0; j < part_count(parts[i]); j++) {
            values[j] = ssa_insert(ssa, ssa_block(ssa, ENTRY_BLOCK)->first, IR_PARAMETER,
                                   parts[i].types[j], function->parameters.count, 0, 0);
            PUSH(function->arena, &function->parameters,
                 scalar(&old[i], parts[i].types[j], old[i].value));
        }
        if (old[i].shape)
            store_parts(ssa, start, old[i].shape, ssa_slot_address(ssa, old[i].value), parts[i],
                        values);
        else if (arrivals[i])
            ssa_replace(ssa, arrivals[i], join_halves(ssa, start, values));
    }
}

static void expand_returns(Ssa *ssa, PassedParts parts) {
    IrPassed *result = &ssa->function.result;
    FOR_EACH_BLOCK (block, ssa) {
        ssa_reserve(ssa, ROOM_PER_ITEM);
        IrInstruction *last = ssa_terminator(ssa, block);
        IrValue values[2] = {0};
        if (last->operation != IR_RETURN || last->a == IR_NO_VALUE)
            continue;
        take_apart(ssa, ssa_block(ssa, block)->last, result->shape, ssa_resolve(ssa, last->a),
                   parts, values);
        last->a = values[0];
        last->b = values[1];
    }
    *result = scalar(result, parts.types[0], IR_NO_VALUE);
}

static IrValue prepend_pointer_parameter(Ssa *ssa) {
    IrFunction *function = &ssa->function;
    IrPassed pointer = {.value = ssa_new_slot(ssa, IR_POINTER, 0, 0), .type = IR_POINTER};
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
static void return_through_pointer(Optimizer *o) {
    Ssa *ssa = o->ssa;
    IrValue slot = sole_result_slot(ssa);
    if (slot != IR_NO_VALUE && !opt_may_rewrite(o))
        slot = IR_NO_VALUE;
    ssa_reserve(ssa, ssa->blocks.count);
    IrValue pointer = prepend_pointer_parameter(ssa);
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
        last->a = pointer;
    }
    ssa->function.result = (IrPassed){.type = IR_POINTER};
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
    return_through_pointer(o);
    return true;
}

bool opt_expand_variadic(Optimizer *o) {
    return target_for(o->dialect->machine)->expand_variadic(o->ssa);
}
