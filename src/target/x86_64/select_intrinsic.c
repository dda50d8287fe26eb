// The instructions that intrinsics ask for by name.
#include "target/x86_64/intrinsic.h"
#include "target/x86_64/select.h"

// How many bytes of memory may stand for the register in a field. With memory, the moves and a few
// others do something else.
static unsigned memory_width(const IrIntrinsic *request, const X86Instruction *instruction,
                             unsigned field) {
    Str name = request->name;
    if (str_starts_with(name, STR("v")))
        name = (Str){name.text + 1, name.length - 1};
    if (str_starts_with(name, STR("mov")) || str_starts_with(name, STR("bt")) ||
        str_equal(name, STR("insertps")))
        return 0;
    return x86_memory_width(instruction->opcode, instruction->size, instruction->vex_length, field);
}

static Operand take_value(Selection *s, const IrIntrinsic *request, const IntrinsicForm *form,
                          unsigned index) {
    IrValue value = request->values[index];
    IntrinsicValue use = form->values[index];
    bool has_address = false;
    for (unsigned i = 0; i < request->value_count; i++)
        has_address |= request->is_address[i];
    switch (use.role) {
    case AS_MEMORY:
        if (form->values[2].role != AS_INDICES)
            return x86_address(s, value, 0);
        return (Operand){X86_MEMORY, form->scale, .base = select_virtual(s, value),
                         .index = select_virtual(s, request->values[2])};
    case AS_IMMEDIATE:
        return immediate(ir_constant_bits(&s->code[value]));
    case AS_COUNT:
        return pinned(x86_vector_make(s, select_temporary(s, IR_I8X16), X86_MOVD_X_RM, 0,
                                      x86_select_stored(s, value, 4)));
    case AS_REGISTER:
        if (!has_address && form->result != RESULT_NONE)
            return x86_vector_source(s, value,
                                     memory_width(request, &form->instruction, use.operand),
                                     form->instruction.vex_length != 0);
        // fall through
    default:
        return pinned(select_virtual(s, value));
    }
}

// The registers that a gather overwrites must differ from each other and from its indices.
static Virtual own_copy(Selection *s, IrValue value) {
    IrType type = select_type(s, value);
    return x86_vector_make(s, select_temporary(s, type), X86_MOVAPS_LOAD, size_of(type),
                           pinned(select_virtual(s, value)));
}

static void add_overwritten(Selection *s, Virtual result, Virtual source, unsigned field) {
    uint8_t tie = select_newest(s)->operand_count + 2;
    select_add(s, (MirOperand){result, MIR_DEFINES, ANY_REGISTER, tie, field});
    select_add(s, (MirOperand){source, MIR_USE, ANY_REGISTER, 0, FIELD_TIED});
}

static void add_values(Selection *s, const IrIntrinsic *request, const IntrinsicForm *form,
                       const Operand *sources, Virtual result) {
    for (unsigned i = 0; i < request->value_count; i++) {
        IntrinsicValue use = form->values[i];
        if (use.role == AS_OVERWRITTEN)
            add_overwritten(
                s, i == 0 ? result : select_temporary(s, select_type(s, request->values[i])),
                sources[i].base, use.operand);
        else if (use.role == AS_FIXED)
            select_add(s, (MirOperand){sources[i].base, MIR_USE, use.reg, 0,
                                       use.operand == NO_OPERAND ? FIELD_IMPLIED : use.operand});
        else if (use.role != AS_INDICES)
            x86_add_source(s, use.operand, sources[i]);
    }
    for (unsigned field = 0; field < X86_MAX_OPERANDS; field++)
        if (form->instruction.operands[field].kind == X86_IMMEDIATE)
            x86_add_source(s, field, immediate(form->instruction.operands[field].value));
}

// The quick generator reports what is wrong with an intrinsic that has no form.
void x86_select_intrinsic(Selection *s, IrValue value) {
    const IrInstruction *use = &s->code[value];
    const IrIntrinsic *request = &s->ssa->function.intrinsics.items[use->a];
    IntrinsicForm form;
    if (x86_choose_intrinsic(&s->mnemonics, &s->ssa->function, use, &form)) {
        select_delegate(s, value);
        return;
    }
    Operand sources[IR_MOST_INTRINSIC_VALUES];
    for (unsigned i = 0; i < request->value_count; i++)
        sources[i] = form.values[i].role == AS_OVERWRITTEN && form.values[2].role == AS_INDICES
                         ? pinned(own_copy(s, request->values[i]))
                         : take_value(s, request, &form, i);
    Virtual result = form.result == RESULT_NONE ? NO_VIRTUAL : select_virtual(s, value);
    MirInstruction *added = select_begin(s, form.instruction.opcode, form.instruction.size);
    details_of(added)->vector_length = form.instruction.vex_length;
    if (form.result == RESULT_OWN_OPERAND)
        select_add_result(s, result, 0);
    else if (form.result == RESULT_FIXED)
        select_add_fixed(s, result, MIR_DEFINES, form.written);
    else if (form.written != X86_NO_REGISTER)
        added->clobbers = register_bit(form.written);
    add_values(s, request, &form, sources, result);
    if (form.result == RESULT_CONDITION) {
        added->traits |= TUNED_FEEDS_FLAGS;
        x86_select_flag(s, result, form.setter - X86_SETO, TUNED_READS_FLAGS);
    }
}

void x86_select_flag(Selection *s, Virtual result, unsigned condition, unsigned traits) {
    Virtual byte = x86_make(s, NO_VIRTUAL, X86_SETO + condition, 1, (Operand){0});
    select_newest(s)->traits |= traits;
    x86_make(s, result, X86_MOVZB, 4, in_virtual(byte));
}
