// Loops that need no loop: those that only count, and those that fill or copy memory.
#include "opt/bits.h"
#include "opt/loop/loop.h"

// Fewer bytes than this are for unrolling; up to the second, no call is made.
enum { LEAST_BYTES = 17, MOST_INLINE_BYTES = 256 };

// Finds the store, if there is one. Returns false if the loop does or leaves anything else.
static bool find_only_store(const Rebuild *r, IrValue *store) {
    const Ssa *ssa = r->l.ssa;
    *store = IR_NO_VALUE;
    FOR_EACH_VALUE (value, ssa, r->l.header) {
        const IrInstruction *instruction = ssa_at(ssa, value);
        Evolution evolution;
        if (instruction->operation == IR_STORE && !*store)
            *store = value;
        else if ((ssa_has_effect(ssa, instruction) && instruction->operation != IR_IF) ||
                 (rebuild_is_used_after(r, value) &&
                  !loop_evolution(&r->l, value, IR_NOTHING, &evolution)))
            return false;
    }
    return true;
}

static bool is_consecutive(const Rebuild *r, IrValue access, int64_t size, Evolution *address) {
    return loop_address(&r->l, access, address) && !address->scale.value &&
           (address->stride == size || address->stride == -size);
}

// Whether all the bytes of a value from before the loop are the same.
static bool is_one_byte(const Ssa *ssa, IrValue value) {
    int64_t bits;
    unsigned size = ir_types[ssa_type(ssa, value)].size;
    return size == 1 ||
           (ssa_is_constant(ssa, value, &bits) &&
            ((bits ^ (bits & 0xff) * UINT64_C(0x0101010101010101)) << (64 - 8 * size)) == 0);
}

// The function that copies as the loop does, or 0. One that reads what it has written is no move.
static IrSymbol copier_for(Rebuild *r, IrValue load, const Evolution *from, IrValue store,
                           const Evolution *to) {
    int64_t distance;
    if (from->stride != to->stride)
        return 0;
    if (sum_distance(&from->start, &to->start, &distance))
        return (distance > 0) == (to->stride > 0) ? r->o->library.move : 0;
    return rebuild_may_meet(r, store, load) ? 0 : r->o->library.copy;
}

static IrValue emit_lowest(const Rebuild *r, const Evolution *address, IrValue rounds) {
    IrValue before = loop_threshold(&r->l);
    if (address->stride > 0)
        return sum_emit(r->l.ssa, &address->start, before);
    return loop_emit_value_in(&r->l, address, sum_emit_offset(r->l.ssa, rounds, -1, before),
                              before);
}

static void emit_call(const Rebuild *r, IrSymbol callee, const IrValue arguments[3]) {
    Ssa *ssa = r->l.ssa;
    IrFunction *function = &ssa->function;
    PUSH(function->arena, &function->calls,
         (IrCall){.result.type = IR_POINTER,
                  .first_argument = function->arguments.count,
                  .argument_count = 3});
    for (unsigned i = 0; i < 3; i++)
        PUSH(function->arena, &function->arguments,
             (IrPassed){.value = arguments[i], .type = ssa_type(ssa, arguments[i])});
    ssa_insert(ssa, loop_threshold(&r->l), IR_CALL, IR_POINTER, ssa_symbol_address(ssa, callee),
               function->calls.count - 1, 0);
}

// The arguments are as for the callee.
static void emit_block_operation(const Rebuild *r, IrSymbol callee, const IrValue arguments[3]) {
    Ssa *ssa = r->l.ssa;
    int64_t size;
    int64_t byte;
    bool is_copy = callee == r->o->library.copy;
    bool is_zeroing =
        callee == r->o->library.fill && ssa_is_constant(ssa, arguments[1], &byte) && byte == 0;
    if (!ssa_is_constant(ssa, arguments[2], &size) || (uint64_t)size > MOST_INLINE_BYTES ||
        !(is_copy || is_zeroing)) {
        emit_call(r, callee, arguments);
        return;
    }
    bits_block(ssa, loop_threshold(&r->l), arguments[0], is_copy ? arguments[1] : IR_NO_VALUE,
               size);
}

static IrValue emit_byte(const Rebuild *r, IrValue value) {
    int64_t bits;
    if (ssa_is_constant(r->l.ssa, value, &bits))
        return ssa_integer(r->l.ssa, IR_I32, bits & 0xff);
    return ssa_insert(r->l.ssa, loop_threshold(&r->l), IR_ZEXT, IR_I32, value, 0, 0);
}

static bool replace_store(Rebuild *r, IrValue store) {
    Ssa *ssa = r->l.ssa;
    IrValue value = ssa_at(ssa, store)->b;
    int64_t size = ir_types[ssa_type(ssa, value)].size;
    uint64_t known_rounds = loop_constant_rounds(&r->l);
    Evolution to;
    Evolution from;
    if (!r->o->dialect->optimization.makes_library_calls || ssa_type(ssa, value) == IR_F80 ||
        (known_rounds != 0 && known_rounds * size < LEAST_BYTES) ||
        !is_consecutive(r, store, size, &to))
        return false;
    bool is_fill = !loop_defines(&r->l, value);
    IrSymbol callee = 0;
    if (is_fill && is_one_byte(ssa, value))
        callee = r->o->library.fill;
    else if (!is_fill && ssa_at(ssa, value)->operation == IR_LOAD &&
             is_consecutive(r, value, size, &from))
        callee = copier_for(r, value, &from, store, &to);
    if (!callee || !opt_may_rewrite(r->o))
        return false;
    IrValue rounds = loop_emit_rounds(&r->l);
    IrValue arguments[3] = {emit_lowest(r, &to, rounds)};
    arguments[1] = is_fill ? emit_byte(r, value) : emit_lowest(r, &from, rounds);
    arguments[2] =
        loop_emit_value_in(&r->l, &(Evolution){.stride = size}, rounds, loop_threshold(&r->l));
    emit_block_operation(r, callee, arguments);
    rebuild_drop(r, rounds);
    return true;
}

static bool replace(Rebuild *r) {
    IrValue store;
    if (!find_only_store(r, &store))
        return false;
    if (store)
        return replace_store(r, store);
    if (!opt_may_rewrite(r->o))
        return false;
    rebuild_drop(r, loop_emit_rounds(&r->l));
    return true;
}

bool opt_replace_loops(Optimizer *o) {
    return rebuild_loops(o, replace);
}
