// What is particular to AArch64 in calls, parameters, results and the stack pointer.
#include "target/aarch64/emit.h"
#include "target/aarch64/quick_call.h"
#include "target/aarch64/select.h"

static void store_argument(Selection *s, const IrPassed *argument, Operand memory) {
    a64_select_store(s, argument->type, memory, in_virtual(a64_or_zero(s, argument->value)));
}

static void load_parameter(Selection *s, Virtual result, IrType type, Operand memory) {
    a64_select_load(s, result, type, memory);
}

static void align(Selection *s, Virtual result, Virtual address, int64_t alignment) {
    a64_make(s, result, A64_AND_IMMEDIATE | A64_WIDE | a64_logical_immediate(-alignment, 8),
             address, NO_VIRTUAL);
}

static unsigned further_register(IrType first, IrType type, unsigned number) {
    assert((first <= IR_I64) == (type <= IR_I64));
    return (first <= IR_I64 ? A64_X0 : A64_V0) + number;
}

const CallSelection a64_call_selection = {
    .rules = &a64_call_rules,
    .clobbers = CALL_CLOBBERS,
    .store = store_argument,
    .load = load_parameter,
    .align = align,
    .further_register = further_register,
};

// The callee of a tail call is in a register that the epilogue does not restore.
void a64_select_call(Selection *s, IrValue value) {
    PlacedCall call;
    Bindings arguments;
    if (!select_arguments(s, value, &call, &arguments))
        return;
    IrValue callee = s->code[value].a;
    Virtual address =
        s->code[callee].operation == IR_SYMBOL_ADDRESS ? NO_VIRTUAL : select_virtual(s, callee);
    select_begin_call(s, value, &call);
    if (address != NO_VIRTUAL)
        select_add(s, (MirOperand){address, MIR_USE, call.is_tail ? CALLEE_REGISTER : ANY_REGISTER,
                                   0, A64_FIELD_N});
    select_end_call(s, value, &call, &arguments);
}

static void write_stack_operation(Emitter *e, MirInstruction *instruction) {
    const Details *details = details_of(instruction);
    const MirOperand *operands = mir_operands(e->mir, instruction);
    if (details->word == IR_ALLOCA)
        a64_allocate_on_stack(e->quick, operands[1].reg, details->anchor);
    if (details->word == IR_STACK_RESTORE)
        a64_load_address_of(e->quick, A64_SP, a64_memory(operands[0].reg, 0));
    else
        a64_load_address_of(e->quick, operands[0].reg, a64_memory(A64_SP, 0));
}

void a64_select_stack(Selection *s, IrValue value) {
    const IrInstruction *at = &s->code[value];
    Virtual result = at->operation == IR_STACK_RESTORE ? NO_VIRTUAL : select_virtual(s, value);
    Virtual operand = at->operation == IR_STACK_SAVE ? NO_VIRTUAL : select_virtual(s, at->a);
    MirInstruction *instruction = select_begin(s, TUNED_SEQUENCE, 8);
    instruction->traits = MIR_NEEDS_FRAME;
    details_of(instruction)->immediate = (intptr_t)write_stack_operation;
    details_of(instruction)->word = at->operation;
    details_of(instruction)->anchor = at->b;
    if (result != NO_VIRTUAL)
        select_add_result(s, result, FIELD_IMPLIED);
    a64_add_use(s, operand, FIELD_IMPLIED);
}
