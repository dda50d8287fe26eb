// Atomic operations in the quick generator.
#include "target/aarch64/atomic.h"
#include "target/aarch64/quick.h"

void a64_quick_atomic_load(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *load = &quick->code[value];
    uint32_t word = a64_atomic_load(size_of(load->type), load->mode);
    a64_define_by(quick, value, a64_dn(word, 0, a64_operand(quick, load->a)), hint);
}

void a64_quick_atomic_store(Quick *quick, IrValue value) {
    const IrInstruction *store = &quick->code[value];
    uint32_t word = a64_atomic_store(size_of(quick_type(quick, store->b)), store->mode);
    IrValue address = a64_plan(quick, store->a, NO_HINT);
    unsigned source = a64_operand(quick, store->b);
    emit(quick, a64_dn(word, source, quick_take_value(quick, address)));
}

void a64_quick_atomic_update(Quick *quick, IrValue value) {
    const IrInstruction *update = &quick->code[value];
    A64Atomic atomic = {update->operation, update->mode, .size = size_of(update->type)};
    IrValue address = a64_plan(quick, update->a, NO_HINT);
    IrValue operand = a64_plan(quick, update->b, NO_HINT);
    if (atomic.operation == IR_COMPARE_EXCHANGE)
        atomic.desired = a64_operand(quick, update->c);
    atomic.address = quick_take_value(quick, address);
    atomic.operand = quick_take_value(quick, operand);
    atomic.result = quick_allocate(quick, update->type, NO_HINT);
    a64_emit_atomic(quick->stream, quick->function->features, &atomic);
    quick_define(quick, value, atomic.result);
}

void a64_quick_fence(Quick *quick, IrValue value) {
    if (quick->code[value].mode != IR_RELAXED)
        emit(quick, a64_fence(quick->code[value].mode));
}
