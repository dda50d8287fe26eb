// What is particular to x86-64 in calls, parameters and results.
#include "target/x86_64/select.h"

static void store_argument(Selection *s, const IrPassed *argument, Operand memory) {
    if (argument->type == IR_F80) {
        x87_push(s, argument->value);
        x87_pop(s, memory);
    } else if (argument->type < IR_I32) {
        x86_select_store(s, IR_I32, memory, pinned(select_passed(s, argument, argument->value)));
    } else {
        x86_select_store(s, argument->type, memory, x86_select_unstored(s, argument->value));
    }
}

static void load_parameter(Selection *s, Virtual result, IrType type, Operand memory) {
    if (type == IR_F80)
        x87_move(s, in_virtual(result), memory);
    else
        x86_select_load(s, result, type, memory);
}

static void align(Selection *s, Virtual result, Virtual address, int64_t alignment) {
    x86_update(s, result, X86_AND_RM_I, 8, address, immediate(-alignment));
}

static unsigned further_register(IrType first, IrType second, unsigned number) {
    assert(number == 1);
    return second <= IR_I64 ? (first <= IR_I64 ? X86_RDX : X86_RAX) : X86_XMM0 + (first > IR_I64);
}

// The ABI leaves the upper bits of a narrow integer open, but clang's code counts on getting an
// int.
const CallSelection x86_call_selection = {
    .rules = &x86_call_rules,
    .clobbers = CALL_CLOBBERS,
    .widens = true,
    .store = store_argument,
    .load = load_parameter,
    .align = align,
    .further_register = further_register,
};

// The epilogue of a tail call comes before the jump, and may change %r11 and what it restores.
void x86_select_call(Selection *s, IrValue value) {
    PlacedCall call;
    Bindings arguments;
    if (!select_arguments(s, value, &call, &arguments))
        return;
    bool is_variadic = call.facts->flags & IR_CALL_VARIADIC;
    if (is_variadic)
        bind(&arguments, select_number(s, IR_I32, call.state.vectors), X86_RAX);
    IrValue callee = s->code[value].a;
    bool is_named = s->code[callee].operation == IR_SYMBOL_ADDRESS;
    Operand target = is_named       ? (Operand){0}
                     : call.is_tail ? pinned(select_virtual(s, callee))
                                    : x86_select_stored(s, callee, 8);
    select_begin_call(s, value, &call);
    if (!is_named && call.is_tail)
        select_add(s, (MirOperand){target.base, MIR_USE, is_variadic ? X86_R10 : X86_RAX, 0, 0});
    else if (!is_named)
        x86_add_source(s, 0, target);
    select_end_call(s, value, &call, &arguments);
    for (uint32_t i = 0; call.state.vectors != 0 && i < call.facts->argument_count; i++)
        if (call.places[i].whole_type == IR_I8X32)
            select_newest(s)->traits |= TUNED_PASSES_WIDE;
    if (call.result.kind == ABI_X87)
        x87_pop(s, in_virtual(s->facts[value].reg));
}

void x86_select_return(Selection *s, IrValue value) {
    if (s->code[value].a == IR_NO_VALUE || s->tuned->result.kind != ABI_X87) {
        select_return(s, value);
        return;
    }
    select_delegate(s, value);
    select_newest(s)->opcode = TUNED_RETURN;
}
