// The parts of the builder that are not inline: slots, scopes, control and calls. As values are
// used it notes which of them the code generator may put off computing until that use.
#include "ir/builder.h"

#include <stdlib.h>

// A use in a loop counts as several outside it, up to a depth at which sums cannot yet overflow.
enum { LOOP_WEIGHT_BITS = 2, DEEPEST_WEIGHED_LOOP = 5 };
enum { DEEPEST_OPTIMIZED_LOOP = 256 };

static ALWAYS_INLINE IrValue append_effect(IrFunction *function, IrOperation operation, IrType type,
                                           uint32_t a, uint32_t b, uint32_t c) {
    return ir_append(function, operation, type, true, a, b, c);
}

static IrValue use_if_any(IrFunction *function, IrValue value) {
    return value == IR_NO_VALUE ? value : ir_use(function, value);
}

void ir_begin(IrFunction *function, IrSymbol symbol, IrPassed result, bool is_variadic) {
    function->instructions.count = function->slots.count = function->scopes.count = 0;
    function->labels.count = function->open_loops.count = function->wides.count = 0;
    function->parameters.count = function->arguments.count = function->calls.count = 0;
    function->cases.count = function->switches.count = function->asms.count = 0;
    function->intrinsics.count = function->accesses.count = 0;
    function->use_weight = 1;
    function->scope = 0;
    function->symbol = symbol;
    function->personality = 0;
    function->result = result;
    function->is_variadic = is_variadic;
    function->has_deep_loops = false;
    function->calls_returns_twice = function->moves_stack = function->has_hints = false;
    PUSH(function->arena, &function->scopes, (IrScope){0});
    PUSH(function->arena, &function->labels, (IrLabelFacts){0});
    append_effect(function, IR_NOTHING, IR_VOID, 0, 0, 0);
}

static IrSlot add_slot(IrFunction *function, IrType type, uint64_t size, uint32_t alignment) {
    PUSH(function->arena, &function->slots,
         (IrSlotFacts){
             .size = size, .alignment = alignment, .scope = function->scope, .type = type});
    return function->slots.count - 1;
}

IrSlot ir_variable(IrFunction *function, IrType type) {
    return add_slot(function, type, ir_types[type].size, MIN(ir_types[type].size, 16));
}

IrSlot ir_block(IrFunction *function, uint64_t size, uint32_t alignment) {
    return add_slot(function, IR_VOID, size, MAX(alignment, 1));
}

IrSlot ir_parameter(IrFunction *function, IrPassed parameter) {
    const IrShape *shape = parameter.shape;
    parameter.value = shape ? ir_block(function, shape->size, shape->alignment)
                            : ir_variable(function, parameter.type);
    PUSH(function->arena, &function->parameters, parameter);
    return parameter.value;
}

void ir_begin_scope(IrFunction *function) {
    PUSH(function->arena, &function->scopes, (IrScope){.parent = function->scope});
    function->scope = function->scopes.count - 1;
}

void ir_end_scope(IrFunction *function) {
    IrScope *scope = &function->scopes.items[function->scope];
    scope->has_ended = true;
    function->scope = scope->parent;
}

// Stops at the first scope that is marked, since all around that one are too.
static void note_call(IrFunction *function) {
    IrScope *scope = &function->scopes.items[function->scope];
    for (; !scope->has_call; scope = &function->scopes.items[scope->parent])
        scope->has_call = true;
}

static void weigh_loop_depth(IrFunction *function) {
    function->use_weight =
        1U << LOOP_WEIGHT_BITS * MIN(function->open_loops.count, DEEPEST_WEIGHED_LOOP);
}

void ir_begin_loop(IrFunction *function) {
    PUSH(function->arena, &function->open_loops, function->instructions.count);
    function->has_deep_loops |= function->open_loops.count > DEEPEST_OPTIMIZED_LOOP;
    weigh_loop_depth(function);
}

void ir_end_loop(IrFunction *function) {
    function->open_loops.count--;
    weigh_loop_depth(function);
}

// A second use, or one after an effect. A variable can still be read late if nothing has set it.
void ir_note_distant_use(IrFunction *function, IrValue value) {
    IrInstruction *used = &function->instructions.items[value];
    if (ir_operations[used->operation].traits & IR_FIXED)
        return;
    if (function->open_loops.count != 0 && value < LAST(&function->open_loops)) {
        used->notes |= IR_ANCHORED | IR_ENTERS_LOOP;
    } else if (used->operation != IR_GET) {
        used->notes |= IR_ANCHORED;
    } else if (value < function->last_effect) {
        const IrSlotFacts *slot = &function->slots.items[used->a];
        bool is_stale = slot->last_set > value || function->scopes.items[slot->scope].has_ended;
        used->notes |= is_stale ? IR_ANCHORED : IR_OUTLASTS;
    }
}

static uint32_t add_wide(IrFunction *function, uint64_t low, uint64_t high) {
    PUSH(function->arena, &function->wides, (IrWide){low, high});
    return function->wides.count - 1;
}

IrValue ir_constant(IrFunction *function, IrType type, uint64_t low, uint64_t high) {
    if (ir_types[type].size > sizeof low)
        return ir_append(function, IR_WIDE_CONSTANT, type, false, add_wide(function, low, high), 0,
                         0);
    uint64_t bits = ir_fit_bits(type, low);
    return ir_append(function, IR_CONSTANT, type, false, bits, bits >> 32, 0);
}

IrValue ir_thread_address(IrFunction *function, IrSymbol symbol, IrTlsModel model) {
    if (model < IR_TLS_INITIAL_EXEC)
        note_call(function);
    return ir_append(function, IR_THREAD_ADDRESS, IR_POINTER, model < IR_TLS_INITIAL_EXEC, symbol,
                     model, 0);
}

void ir_tag_accesses(IrFunction *function, IrValue first, uint32_t tag) {
    if (tag == 0)
        return;
    RESERVE(function->arena, &function->accesses,
            function->instructions.count - function->accesses.count);
    for (IrValue value = function->accesses.count; value < function->instructions.count; value++) {
        IrOperation operation = function->instructions.items[value].operation;
        bool is_tagged = value >= first && operation >= IR_LOAD && operation <= IR_COPY;
        function->accesses.items[function->accesses.count++] = is_tagged ? tag : 0;
    }
}

void ir_copy(IrFunction *function, IrValue to, IrValue from, uint64_t size) {
    ir_use(function, to);
    append_effect(function, IR_COPY, IR_VOID, to, ir_use(function, from),
                  add_wide(function, size, 0));
}

void ir_zero(IrFunction *function, IrValue address, uint64_t size) {
    append_effect(function, IR_ZERO, IR_VOID, ir_use(function, address), 0,
                  add_wide(function, size, 0));
}

IrLabel ir_new_label(IrFunction *function) {
    PUSH(function->arena, &function->labels, (IrLabelFacts){0});
    return function->labels.count - 1;
}

void ir_place_label(IrFunction *function, IrLabel label) {
    function->labels.items[label].place = append_effect(function, IR_LABEL, IR_VOID, label, 0, 0);
}

void ir_export_label(IrFunction *function, IrLabel label, IrSymbol symbol) {
    function->labels.items[label].is_exported = true;
    function->labels.items[label].symbol = symbol;
}

void ir_jump(IrFunction *function, IrLabel label) {
    append_effect(function, IR_JUMP, IR_VOID, label, 0, 0);
}

void ir_branch(IrFunction *function, IrValue condition, bool when, IrLabel label) {
    int64_t bits;
    if (!ir_is_constant(function, condition, &bits))
        append_effect(function, IR_BRANCH, IR_VOID, label, ir_use(function, condition), when);
    else if ((bits != 0) == when)
        ir_jump(function, label);
}

void ir_indirect_jump(IrFunction *function, IrValue address) {
    append_effect(function, IR_INDIRECT_JUMP, IR_VOID, ir_use(function, address), 0, 0);
}

uint32_t ir_switch(IrFunction *function, IrValue value, bool is_signed) {
    uint32_t number = function->switches.count;
    PUSH(function->arena, &function->switches, (IrSwitch){.is_signed = is_signed});
    append_effect(function, IR_SWITCH, IR_VOID, ir_use(function, value), number, 0);
    return number;
}

static int compare_unsigned_cases(const void *left, const void *right) {
    uint64_t a = ((const IrCase *)left)->low;
    uint64_t b = ((const IrCase *)right)->low;
    return THREE_WAY(a, b);
}

static int compare_signed_cases(const void *left, const void *right) {
    int64_t a = (int64_t)((const IrCase *)left)->low;
    int64_t b = (int64_t)((const IrCase *)right)->low;
    return THREE_WAY(a, b);
}

void ir_set_cases(IrFunction *function, uint32_t number, const IrCase *cases, uint32_t count,
                  IrLabel otherwise) {
    IrSwitch *choice = &function->switches.items[number];
    choice->first_case = function->cases.count;
    choice->case_count = count;
    choice->otherwise = otherwise;
    if (count == 0)
        return;
    RESERVE(function->arena, &function->cases, count);
    IrCase *copy = memcpy(function->cases.items + choice->first_case, cases, count * sizeof *cases);
    uint64_t bias = (uint64_t)choice->is_signed << 63;
    bool is_sorted = true;
    for (uint32_t i = 1; i < count; i++)
        is_sorted &= copy[i - 1].low + bias < copy[i].low + bias;
    if (!is_sorted)
        qsort(copy, count, sizeof *copy,
              choice->is_signed ? compare_signed_cases : compare_unsigned_cases);
    function->cases.count += count;
}

void ir_return(IrFunction *function, IrValue value) {
    append_effect(function, IR_RETURN, IR_VOID, use_if_any(function, value), 0, 0);
}

void ir_trap(IrFunction *function) {
    append_effect(function, IR_TRAP, IR_VOID, 0, 0, 0);
}

void ir_unreachable(IrFunction *function) {
    append_effect(function, IR_UNREACHABLE, IR_VOID, 0, 0, 0);
}

IrValue ir_call(IrFunction *function, IrValue callee, IrPassed result, const IrPassed *arguments,
                uint32_t count, unsigned flags) {
    PUSH(function->arena, &function->calls,
         (IrCall){result, function->arguments.count, count, flags, IR_NO_LABEL,
                  function->scope + 1});
    RESERVE(function->arena, &function->arguments, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_use(function, arguments[i].value);
        function->arguments.items[function->arguments.count++] = arguments[i];
    }
    note_call(function);
    if (flags & IR_CALL_RETURNS_TWICE)
        function->calls_returns_twice = true;
    ir_use(function, callee);
    IrValue target = result.shape ? result.value : IR_NO_VALUE;
    IrValue call = append_effect(function, IR_CALL, result.shape ? IR_VOID : result.type, callee,
                                 function->calls.count - 1, target);
    use_if_any(function, target); // it may be needed once the callee has returned
    return call;
}

void ir_set_landing(IrFunction *function, IrValue call, IrLabel landing, IrSymbol personality) {
    function->calls.items[function->instructions.items[call].b].landing = landing;
    function->personality = personality;
}

IrValue ir_place_landing(IrFunction *function, IrLabel landing) {
    ir_place_label(function, landing);
    return append_effect(function, IR_EXCEPTION, IR_POINTER, 0, 0, 0);
}

void ir_va_start(IrFunction *function, IrValue list) {
    append_effect(function, IR_VA_START, IR_VOID, ir_use(function, list), 0, 0);
}

IrValue ir_va_arg(IrFunction *function, IrValue list, IrPassed wanted) {
    PUSH(function->arena, &function->arguments, wanted);
    ir_use(function, list);
    return append_effect(function, IR_VA_ARG, wanted.shape ? IR_VOID : wanted.type, list,
                         function->arguments.count - 1,
                         wanted.shape ? ir_use(function, wanted.value) : IR_NO_VALUE);
}

IrValue ir_alloca(IrFunction *function, IrValue size, uint32_t alignment) {
    function->moves_stack = true;
    return append_effect(function, IR_ALLOCA, IR_POINTER, ir_use(function, size), alignment, 0);
}

IrValue ir_stack_save(IrFunction *function) {
    return append_effect(function, IR_STACK_SAVE, IR_POINTER, 0, 0, 0);
}

void ir_stack_restore(IrFunction *function, IrValue saved) {
    function->moves_stack = true;
    append_effect(function, IR_STACK_RESTORE, IR_VOID, ir_use(function, saved), 0, 0);
}

IrValue ir_frame_address(IrFunction *function, uint32_t depth) {
    return ir_append(function, IR_FRAME_ADDRESS, IR_POINTER, false, depth, 0, 0);
}

IrValue ir_return_address(IrFunction *function, uint32_t depth) {
    return ir_append(function, IR_RETURN_ADDRESS, IR_POINTER, false, depth, 0, 0);
}

static IrValue with_order(IrFunction *function, IrValue value, IrOrder order) {
    function->instructions.items[value].mode = order;
    return value;
}

IrValue ir_atomic(IrFunction *function, IrOperation operation, IrType type, IrValue address,
                  IrValue operand, IrOrder order) {
    ir_use(function, address);
    IrValue value =
        append_effect(function, operation, operation == IR_ATOMIC_STORE ? IR_VOID : type, address,
                      use_if_any(function, operand), 0);
    return with_order(function, value, order);
}

IrValue ir_compare_exchange(IrFunction *function, IrValue address, IrValue expected,
                            IrValue desired, IrOrder order) {
    ir_use(function, address);
    ir_use(function, expected);
    ir_use(function, desired);
    IrType type = ir_type_of(function, desired);
    return with_order(
        function, append_effect(function, IR_COMPARE_EXCHANGE, type, address, expected, desired),
        order);
}

void ir_fence(IrFunction *function, IrOrder order) {
    with_order(function, append_effect(function, IR_FENCE, IR_VOID, 0, 0, 0), order);
}

void ir_asm(IrFunction *function, const IrAsm *statement) {
    for (uint32_t i = 0; i < statement->operand_count; i++)
        ir_use(function, statement->operands[i].value);
    PUSH(function->arena, &function->asms, *statement);
    note_call(function);
    append_effect(function, IR_ASM, IR_VOID, 0, function->asms.count - 1, 0);
}

IrValue ir_intrinsic(IrFunction *function, IrType type, const IrIntrinsic *request) {
    PUSH(function->arena, &function->intrinsics, *request);
    for (unsigned i = 0; i < request->value_count; i++)
        ir_use(function, request->values[i]);
    bool is_effect = type == IR_VOID;
    return ir_append(function, is_effect ? IR_INTRINSIC_EFFECT : IR_INTRINSIC, type, is_effect,
                     function->intrinsics.count - 1, 0, 0);
}
