// Atomic objects and the atomic built-in functions. An object of 1, 2, 4 or 8 bytes is handled as
// an integer of that size, and any other by libatomic, as gcc does.
#include "c/builtin.h"
#include "lower/lowering.h"

static bool is_lock_free(const Type *type) {
    return is_integer_size(type->size, 8);
}

// With the feature for it, all that changes an object of 16 bytes is made of one instruction.
// Where libatomic takes a lock instead, only the __sync_ functions use it.
static bool has_wide_exchange(const Lowering *l, const Type *type, bool is_sync) {
    const Machine *machine = l->dialect->machine;
    return type->size == 16 && type->alignment >= 16 &&
           l->ir.features & machine->wide_exchange.needs &&
           (is_sync || !machine->atomics.locks_wide);
}

// The helpers subtract by adding, and clear the bits that they are given.
static IrValue call_helper(Lowering *l, IrOperation operation, IrType type, IrValue address,
                           IrValue operand, IrValue desired, IrOrder order) {
    static const char *const stems[] = {"swp",   "ldadd", "ldadd", "ldclr",
                                        "ldset", "ldeor", NULL,    "cas"};
    static const char *const orders[] = {"relax", "acq", "acq", "rel", "acq_rel", "acq_rel"};
    if (operation == IR_ATOMIC_SUB || operation == IR_ATOMIC_AND)
        operand = ir_unary(&l->ir, operation == IR_ATOMIC_SUB ? IR_NEG : IR_NOT, operand);
    IrPassed arguments[3] = {{.value = operand, .type = type}};
    uint32_t count = 1;
    if (operation == IR_COMPARE_EXCHANGE)
        arguments[count++] = (IrPassed){.value = desired, .type = type};
    arguments[count++] = (IrPassed){.value = address, .type = IR_POINTER};
    const char *name =
        arena_format(l->arena, "%s%s%u_%s", l->dialect->machine->atomics.helper_prefix,
                     stems[operation - IR_ATOMIC_EXCHANGE], ir_types[type].size, orders[order]);
    return lower_runtime_call(l, name, (IrPassed){.type = type}, arguments, count);
}

// An operation from IR_ATOMIC_EXCHANGE to IR_COMPARE_EXCHANGE, of which only the last has
// `desired`. Returns the old value.
static IrValue change_integer(Lowering *l, IrOperation operation, IrType type, IrValue address,
                              IrValue operand, IrValue desired, IrOrder order) {
    const AtomicFacts *facts = &l->dialect->machine->atomics;
    if (l->ir.features & facts->calls_helpers && !(l->ir.features & facts->needs_no_helpers) &&
        operation != IR_ATOMIC_NAND)
        return call_helper(l, operation, type, address, operand, desired, order);
    return operation == IR_COMPARE_EXCHANGE
               ? ir_compare_exchange(&l->ir, address, operand, desired, order)
               : ir_atomic(&l->ir, operation, type, address, operand, order);
}

static IrValue exchange_wide(Lowering *l, IrValue address, IrValue expected, IrValue desired) {
    static const Type pointer = {.kind = TYPE_POINTER};
    static const Type truth = {.kind = TYPE_BOOL, .size = 1, .alignment = 1};
    Operand operands[] = {{address, &pointer}, {expected, &pointer}, {desired, &pointer}};
    return lower_machine_builtin(l, &l->dialect->machine->wide_exchange, &truth, operands,
                                 COUNT_OF(operands));
}

// A copy that may be torn, as the first guess of a loop that compares and swaps.
static IrValue guess(Lowering *l, IrValue address, const Type *type) {
    IrValue copy = lower_temporary(l, type);
    ir_copy(&l->ir, copy, address, type->size);
    return copy;
}

// Returns the address of the old value.
static IrValue replace_wide(Lowering *l, IrValue address, const Type *type, IrValue value) {
    IrValue desired = lower_in_memory(l, type, value);
    IrValue old = guess(l, address, type);
    IrLabel again = ir_new_label(&l->ir);
    ir_begin_loop(&l->ir);
    ir_place_label(&l->ir, again);
    ir_branch(&l->ir, exchange_wide(l, address, old, desired), false, again);
    ir_end_loop(&l->ir);
    return old;
}

static IrValue to_bits(Lowering *l, const Type *type, IrValue value) {
    IrType bits = ir_sized_integer(type->size);
    return is_aggregate(l, type) ? ir_load(&l->ir, bits, value, 0, false)
                                 : ir_convert(&l->ir, IR_BITCAST, bits, value);
}

static IrValue from_bits(Lowering *l, const Type *type, IrValue bits) {
    if (!is_aggregate(l, type))
        return lower_wrap(l, ir_convert(&l->ir, IR_BITCAST, lower_type(l, type), bits), type);
    IrValue copy = lower_temporary(l, type);
    ir_store(&l->ir, copy, 0, bits, false);
    return copy;
}

// Calls name(size, object, first, second, order, failure order), less `second` if it is absent. A
// function that takes one order ignores the other.
static IrValue call_library(Lowering *l, const char *name, const Type *type, IrValue object,
                            IrValue first, IrValue second, IrOrder order) {
    IrOrder failure = order == IR_RELEASE           ? IR_RELAXED
                      : order == IR_ACQUIRE_RELEASE ? IR_ACQUIRE
                                                    : order;
    IrPassed arguments[6] = {{.value = lower_size(l, type), .type = IR_I64},
                             {.value = object, .type = IR_POINTER},
                             {.value = first, .type = IR_POINTER}};
    uint32_t count = 3;
    if (second != IR_NO_VALUE)
        arguments[count++] = (IrPassed){.value = second, .type = IR_POINTER};
    arguments[count++] = (IrPassed){.value = ir_integer(&l->ir, IR_I32, order), .type = IR_I32};
    arguments[count++] = (IrPassed){.value = ir_integer(&l->ir, IR_I32, failure), .type = IR_I32};
    return lower_runtime_call(l, name, (IrPassed){.type = IR_I8}, arguments, count);
}

// The address of a copy of the object, with its padding.
static IrValue snapshot(Lowering *l, IrValue address, const Type *type, IrOrder order) {
    IrValue copy = lower_temporary(l, type);
    if (is_lock_free(type))
        ir_store(&l->ir, copy, 0,
                 ir_atomic(&l->ir, IR_ATOMIC_LOAD, ir_sized_integer(type->size), address,
                           IR_NO_VALUE, order),
                 false);
    else
        call_library(l, "__atomic_load", type, address, copy, IR_NO_VALUE, order);
    return copy;
}

NO_INLINE IrValue lower_atomic_load(Lowering *l, IrValue address, const Type *type, IrOrder order) {
    if (!is_lock_free(type))
        return lower_read(l, snapshot(l, address, type, order), type);
    return from_bits(l, type,
                     ir_atomic(&l->ir, IR_ATOMIC_LOAD, ir_sized_integer(type->size), address,
                               IR_NO_VALUE, order));
}

static void store(Lowering *l, IrValue address, const Type *type, IrValue value, IrOrder order,
                  bool is_sync) {
    if (is_lock_free(type))
        ir_atomic(&l->ir, IR_ATOMIC_STORE, ir_sized_integer(type->size), address,
                  to_bits(l, type, value), order);
    else if (has_wide_exchange(l, type, is_sync))
        replace_wide(l, address, type, value);
    else
        call_library(l, "__atomic_store", type, address, lower_in_memory(l, type, value),
                     IR_NO_VALUE, order);
}

NO_INLINE void lower_atomic_store(Lowering *l, IrValue address, const Type *type, IrValue value,
                                  IrOrder order) {
    store(l, address, type, value, order, false);
}

static IrValue exchange(Lowering *l, IrValue address, const Type *type, IrValue value,
                        IrOrder order, bool is_sync) {
    if (is_lock_free(type))
        return from_bits(l, type,
                         change_integer(l, IR_ATOMIC_EXCHANGE, ir_sized_integer(type->size),
                                        address, to_bits(l, type, value), IR_NO_VALUE, order));
    if (has_wide_exchange(l, type, is_sync))
        return lower_read(l, replace_wide(l, address, type, value), type);
    IrValue old = lower_temporary(l, type);
    call_library(l, "__atomic_exchange", type, address, lower_in_memory(l, type, value), old,
                 order);
    return lower_read(l, old, type);
}

// Returns an IR_I8 that says whether `desired` was stored. Only if not is `*expected` written.
static IrValue compare_exchange(Lowering *l, IrValue address, const Type *type, IrValue expected,
                                IrValue desired, IrOrder order, bool is_sync) {
    IrFunction *ir = &l->ir;
    if (has_wide_exchange(l, type, is_sync))
        return exchange_wide(l, address, expected, lower_in_memory(l, type, desired));
    if (!is_lock_free(type))
        return call_library(l, "__atomic_compare_exchange", type, address, expected,
                            lower_in_memory(l, type, desired), order);
    IrValue hoped = ir_load(ir, ir_sized_integer(type->size), expected, 0, false);
    IrValue found = change_integer(l, IR_COMPARE_EXCHANGE, ir_sized_integer(type->size), address,
                                   hoped, to_bits(l, type, desired), order);
    IrValue is_stored = ir_compare(ir, IR_EQ, found, hoped);
    IrLabel end = ir_new_label(ir);
    ir_branch(ir, is_stored, true, end);
    ir_store(ir, expected, 0, found, false);
    ir_place_label(ir, end);
    return lower_resize(l, is_stored, false, IR_I8);
}

static IrValue combine(Lowering *l, IrOperation operation, IrValue old, IrValue operand) {
    static const uint8_t plain[] = {
        [IR_ATOMIC_ADD] = IR_ADD, [IR_ATOMIC_SUB] = IR_SUB, [IR_ATOMIC_AND] = IR_AND,
        [IR_ATOMIC_OR] = IR_OR,   [IR_ATOMIC_XOR] = IR_XOR, [IR_ATOMIC_NAND] = IR_AND};
    IrValue value = ir_binary(&l->ir, plain[operation], old, operand);
    return operation == IR_ATOMIC_NAND ? ir_unary(&l->ir, IR_NOT, value) : value;
}

// A change to an atomic object: a NODE_MODIFY, or a built-in function.
typedef struct {
    const Node *node;
    IrOperation operation; // one of the IR's atomic ones, or IR_NOTHING if none does it
    const Type *type;
    IrValue address;
    IrValue operand;
    IrOrder order;
    bool is_sync;
} Change;

static IrValue make_change(Lowering *l, Change change) {
    IrFunction *ir = &l->ir;
    const Type *type = change.type;
    bool gives_old = change.node->flags & NODE_POSTFIX;
    if (change.operation != IR_NOTHING && is_lock_free(type)) {
        IrValue old = change_integer(l, change.operation, lower_type(l, type), change.address,
                                     change.operand, IR_NO_VALUE, change.order);
        return lower_wrap(l, gives_old ? old : combine(l, change.operation, old, change.operand),
                          type);
    }
    IrValue expected = has_wide_exchange(l, type, change.is_sync)
                           ? guess(l, change.address, type)
                           : snapshot(l, change.address, type, IR_RELAXED);
    IrLabel again = ir_new_label(ir);
    ir_begin_loop(ir);
    ir_place_label(ir, again);
    IrValue old = lower_read(l, expected, type);
    IrValue desired = change.operation != IR_NOTHING
                          ? lower_wrap(l, combine(l, change.operation, old, change.operand), type)
                          : lower_modified(l, change.node, old, change.operand);
    ir_branch(
        ir,
        compare_exchange(l, change.address, type, expected, desired, change.order, change.is_sync),
        false, again);
    ir_end_loop(ir);
    return gives_old ? old : desired;
}

NO_INLINE IrValue lower_atomic_modify(Lowering *l, const Node *node, IrValue address,
                                      IrValue operand) {
    static const uint8_t operations[NODE_MODIFY] = {[NODE_ADD] = IR_ATOMIC_ADD,
                                                    [NODE_SUBTRACT] = IR_ATOMIC_SUB,
                                                    [NODE_AND] = IR_ATOMIC_AND,
                                                    [NODE_OR] = IR_ATOMIC_OR,
                                                    [NODE_XOR] = IR_ATOMIC_XOR};
    const Type *type = node_left(node)->type;
    const Type *working = link_target(node, node->third);
    Change change = {node, IR_NOTHING, type, address, operand, IR_SEQUENTIAL, false};
    if (type_is_integer(type) && type->kind != TYPE_BOOL && type_is_integer(working))
        change.operation = operations[node->operation];
    if (change.operation != IR_NOTHING)
        change.operand = lower_convert(l, operand, working, type);
    return make_change(l, change);
}

// One that is not a constant is taken to be the strongest.
static IrOrder order_of(Lowering *l, Operand operand) {
    int64_t bits;
    return ir_is_constant(&l->ir, operand.value, &bits) && (uint64_t)bits < IR_SEQUENTIAL
               ? (IrOrder)bits
               : IR_SEQUENTIAL;
}

// The order of a compare-and-exchange that serves for both its outcomes.
static IrOrder stronger_order(IrOrder success, IrOrder failure) {
    return success == IR_RELEASE && failure != IR_RELAXED ? MAX(IR_ACQUIRE_RELEASE, failure)
                                                          : MAX(success, failure);
}

static IrValue perform_builtin(Lowering *l, const Node *node, const Operand *operands,
                               uint32_t count, bool is_sync) {
    IrOrder order = order_of(l, operands[count - 1]);
    IrValue address = operands[0].value;
    const Type *type = operands[0].type->base;
    switch (node->operation) {
    case BUILTIN_FENCE:
        ir_fence(&l->ir, order);
        return IR_NO_VALUE;
    case BUILTIN_ATOMIC_LOAD:
        return lower_atomic_load(l, address, type, order);
    case BUILTIN_ATOMIC_STORE:
        store(l, address, type, operands[1].value, order, is_sync);
        return IR_NO_VALUE;
    case BUILTIN_ATOMIC_EXCHANGE:
        return exchange(l, address, type, operands[1].value, order, is_sync);
    case BUILTIN_ATOMIC_COMPARE_EXCHANGE:
        return compare_exchange(l, address, type, operands[1].value, operands[2].value,
                                stronger_order(order_of(l, operands[4]), order), is_sync);
    case BUILTIN_ATOMIC_COMPARE_AND_SWAP: {
        IrValue expected = lower_copy(l, type, operands[1].value);
        IrValue is_stored =
            compare_exchange(l, address, type, expected, operands[2].value, order, is_sync);
        return node->flags & NODE_POSTFIX ? lower_read(l, expected, type) : is_stored;
    }
    default: {
        static_assert(BUILTIN_ATOMIC_NAND - BUILTIN_ATOMIC_ADD == IR_ATOMIC_NAND - IR_ATOMIC_ADD,
                      "the two lists run in step");
        IrOperation operation = IR_ATOMIC_ADD + (node->operation - BUILTIN_ATOMIC_ADD);
        return make_change(
            l, (Change){node, operation, type, address, operands[1].value, order, is_sync});
    }
    }
}

IrValue lower_atomic_builtin(Lowering *l, const Node *node, const Operand *operands,
                             uint32_t count) {
    bool is_sync = node->flags & NODE_IS_SYNC;
    IrValue result = perform_builtin(l, node, operands, count, is_sync);
    if (is_sync && l->dialect->machine->atomics.is_weak && node->operation != BUILTIN_ATOMIC_STORE)
        ir_fence(&l->ir, IR_SEQUENTIAL);
    return result;
}
