// Instructions that the source asks for by name, as the intrinsics' headers do: bringing their
// values to where intrinsic.h says that they must be.
#include "target/x86_64/intrinsic.h"
#include "target/x86_64/quick.h"

static X86Operand take_value(Quick *quick, const X86Plan *plan, IrType type, IntrinsicValue value,
                             X86Register hint) {
    if (value.role == AS_MEMORY || value.role == AS_IMMEDIATE)
        return x86_take(quick, plan);
    if (value.role == AS_OVERWRITTEN)
        return x86_register(x86_take_writable(quick, plan, type, hint));
    if (value.role == AS_FIXED)
        return x86_register(value.reg);
    X86Register reg = x86_take_register(quick, plan, type);
    if (value.role != AS_COUNT)
        return x86_register(reg);
    emit_vectors(quick, X86_MOVD_X_RM, 0, SPARE_VECTOR, reg);
    return x86_register(SPARE_VECTOR);
}

// Only the first value gets the hint.
static void take_values(Quick *quick, const IrIntrinsic *request, IntrinsicForm *form,
                        X86Register hint) {
    X86Plan plans[IR_MOST_INTRINSIC_VALUES];
    bool has_indices = form->values[2].role == AS_INDICES;
    for (unsigned i = 0; i < request->value_count; i++) {
        if (form->values[i].role == AS_MEMORY && !has_indices)
            x86_plan_address(quick, &plans[i], request->values[i], 0);
        else
            x86_plan(quick, &plans[i], request->values[i], i == 0 ? hint : NO_HINT);
    }
    for (unsigned i = 0; i < request->value_count; i++)
        if (form->values[i].role == AS_FIXED)
            x86_take_into(quick, &plans[i], quick_type(quick, request->values[i]),
                          form->values[i].reg, 0);
    X86Operand *operands = form->instruction.operands;
    for (unsigned i = 0; i < request->value_count; i++) {
        IntrinsicValue value = form->values[i];
        IrType type = quick_type(quick, request->values[i]);
        if (value.role == AS_MEMORY && has_indices)
            operands[value.operand] = x86_indexed(x86_take_register(quick, &plans[i], type),
                                                  X86_NO_REGISTER, form->scale, 0);
        else if (value.role == AS_INDICES)
            operands[value.operand].index = x86_take_register(quick, &plans[i], type);
        else if (value.operand != NO_OPERAND)
            operands[value.operand] =
                take_value(quick, &plans[i], type, value, i == 0 ? hint : NO_HINT);
    }
}

static X86Register hint_for_first(const Quick *quick, const IrIntrinsic *request,
                                  const IntrinsicForm *form, X86Register hint) {
    if (form->result != RESULT_REPLACES)
        return NO_HINT;
    for (unsigned i = 1; i < request->value_count && quick->variables & register_bit(hint); i++)
        if (quick_reads(quick, request->values[i], hint))
            return NO_HINT;
    return hint;
}

void x86_quick_intrinsic(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *use = &quick->code[value];
    const IrIntrinsic *request = &quick->function->intrinsics.items[use->a];
    IntrinsicForm form;
    const char *fault = x86_choose_intrinsic(&quick->mnemonics, quick->function, use, &form);
    if (fault) {
        quick_reject(quick, value, fault);
        return;
    }
    take_values(quick, request, &form, hint_for_first(quick, request, &form, hint));
    X86Operand result = form.instruction.operands[0];
    if (form.written != X86_NO_REGISTER) {
        quick_claim(quick, register_bit(form.written));
        result = x86_register(form.written);
    }
    if (form.result == RESULT_OWN_OPERAND || form.result == RESULT_CONDITION) {
        quick->held = 0; // all operands are read before the result is written
        result = x86_register(quick_allocate(quick, use->type, hint));
    }
    if (form.result == RESULT_OWN_OPERAND)
        form.instruction.operands[0] = result;
    x86_emit(quick->stream, &form.instruction);
    if (form.result == RESULT_CONDITION) {
        emit1(quick, form.setter, 1, result);
        emit2(quick, X86_MOVZB, 4, result, result);
    }
    if (form.result != RESULT_NONE)
        quick_define(quick, value, result.base);
}
