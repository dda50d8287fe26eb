// Atomic operations in the tuned generator.
#include "target/aarch64/atomic.h"
#include "target/aarch64/emit.h"
#include "target/aarch64/select.h"

void a64_select_atomic_load(Selection *s, IrValue value) {
    const IrInstruction *load = &s->code[value];
    Virtual address = select_virtual(s, load->a);
    a64_make(s, select_virtual(s, value), a64_atomic_load(size_of(load->type), load->mode), address,
             NO_VIRTUAL);
}

void a64_select_atomic_store(Selection *s, IrValue value) {
    const IrInstruction *store = &s->code[value];
    Virtual address = select_virtual(s, store->a), source = a64_or_zero(s, store->b);
    a64_begin(s, a64_atomic_store(size_of(select_type(s, store->b)), store->mode));
    a64_add_use(s, source, A64_FIELD_D);
    a64_add_use(s, address, A64_FIELD_N);
}

// The word is the operation, and the condition the order.
static void write_update(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    a64_emit_atomic(e->stream, e->quick->function->features,
                    &(A64Atomic){details->word, details->condition, details->size, operands[0].reg,
                                 operands[1].reg, operands[2].reg,
                                 operands[instruction->operand_count - 1].reg});
}

void a64_select_atomic_update(Selection *s, IrValue value) {
    const IrInstruction *update = &s->code[value];
    Virtual result = select_virtual(s, value), address = select_virtual(s, update->a);
    Virtual operand = select_virtual(s, update->b);
    Virtual desired =
        update->operation == IR_COMPARE_EXCHANGE ? select_virtual(s, update->c) : NO_VIRTUAL;
    Details *details = details_of(select_begin(s, TUNED_SEQUENCE, size_of(update->type)));
    details->immediate = (intptr_t)write_update;
    details->word = update->operation;
    details->condition = update->mode;
    select_add(s, (MirOperand){result, MIR_DEFINES | MIR_EARLY, ANY_REGISTER, 0, FIELD_IMPLIED});
    a64_add_use(s, address, FIELD_IMPLIED);
    a64_add_use(s, operand, FIELD_IMPLIED);
    a64_add_use(s, desired, FIELD_IMPLIED);
}

void a64_select_fence(Selection *s, IrValue value) {
    if (s->code[value].mode != IR_RELAXED)
        a64_begin(s, a64_fence(s->code[value].mode));
}
