// Arithmetic on whole vectors, and vectors as operands.
#include "target/x86_64/select.h"

// The load that an instruction can do itself. Without VEX, 16 bytes would have to be aligned.
static IrValue foldable_load(const Selection *s, IrValue value, unsigned width, bool is_vex) {
    while (is_single_use(s, value, IR_BITCAST))
        value = s->code[value].a;
    return width != 0 && (width < 16 || is_vex) ? select_foldable_load(s, value, width)
                                                : IR_NO_VALUE;
}

// In a loop a constant may keep a register.
Operand x86_vector_source(Selection *s, IrValue value, unsigned width, bool is_vex) {
    IrValue load = foldable_load(s, value, width, is_vex);
    if (load != IR_NO_VALUE)
        return x86_address(s, s->code[load].a, (int32_t)s->code[load].c);
    const IrInstruction *constant = &s->code[select_holder(s, value)];
    if (constant->operation == IR_WIDE_CONSTANT && width >= 16 &&
        width <= size_of(constant->type) && ssa_block(s->ssa, s->block)->loop == 0) {
        IrWide bits = s->ssa->function.wides.items[constant->a];
        if ((bits.low | bits.high) != 0)
            return select_literal(s, width, bits.low, bits.high);
    }
    return pinned(select_virtual(s, value));
}

void x86_select_vector_arithmetic(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    IrOperation operation = instruction->operation;
    unsigned size = size_of(instruction->type);
    bool is_vex = s->features & X86_HAS_AVX;
    bool commutes = operation != IR_SUB && operation != IR_FSUB && operation != IR_FDIV;
    bool is_swapped = commutes && foldable_load(s, instruction->a, size, is_vex) &&
                      !foldable_load(s, instruction->b, size, is_vex);
    Operand right =
        x86_vector_source(s, is_swapped ? instruction->a : instruction->b, size, is_vex);
    Virtual left = select_virtual(s, is_swapped ? instruction->b : instruction->a);
    right.is_pinned = false;
    x86_vector_update(s, select_virtual(s, value), x86_vector_opcode(operation, instruction->type),
                      size, left, right);
    if (commutes)
        x86_commute(s);
}
