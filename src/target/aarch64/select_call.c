// What is particular to AArch64 in calls, parameters and results.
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

void a64_select_return(Selection *s, IrValue value) {
    if (select_follows_tail_call(s, value))
        return;
    Bindings bindings;
    select_bind_returned(s, value, &bindings);
    select_begin(s, TUNED_RETURN, 0);
    select_add_bindings(s, &bindings);
}
