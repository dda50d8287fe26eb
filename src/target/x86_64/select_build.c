// Adding machine instructions to the block that is being selected.
#include "target/x86_64/select.h"

// Without VEX, a whole vector in memory would have to be aligned.
static bool may_be_in_slot(Selection *s, unsigned field, Virtual reg) {
    MirInstruction *instruction = select_newest(s);
    const Details *details = details_of(instruction);
    if (instruction->opcode >= X86_NAMED_COUNT)
        return true;
    unsigned width =
        x86_memory_width(instruction->opcode, details->size, details->vector_length, field);
    return width != 0 && width <= s->mir->virtuals.items[reg].size &&
           (width < 16 || details->vector_length != 0);
}

void x86_add_source(Selection *s, unsigned field, Operand source) {
    Details *details = details_of(select_newest(s));
    if (source.kind == X86_REGISTER) {
        bool is_free = !source.is_pinned && may_be_in_slot(s, field, source.base);
        select_add(s, (MirOperand){source.base, is_free ? MIR_MAY_BE_IN_SLOT : MIR_USE,
                                   ANY_REGISTER, 0, field});
    } else if (source.kind == X86_IMMEDIATE) {
        details->immediate = source.value;
        details->immediate_field = field + 1;
    } else if (source.kind == X86_MEMORY) {
        details->memory_field = field + 1;
        select_add_memory(s, source);
    }
}

static Virtual finish_make(Selection *s, Virtual result, Operand source) {
    select_add_result(s, result, 0);
    x86_add_source(s, 1, source);
    return result;
}

Virtual x86_make(Selection *s, Virtual result, unsigned opcode, unsigned size, Operand source) {
    select_begin(s, opcode, size);
    return finish_make(s, select_or_new(s, result, IR_I64), source);
}

Virtual x86_update(Selection *s, Virtual result, unsigned opcode, unsigned size, Virtual left,
                   Operand right) {
    result = select_or_new(s, result, IR_I64);
    select_begin(s, opcode, size);
    select_add(s, (MirOperand){result, MIR_DEFINES, ANY_REGISTER, .tie = 2, .field = 0});
    select_add(s, (MirOperand){left, MIR_USE, ANY_REGISTER, 0, FIELD_TIED});
    x86_add_source(s, 1, right);
    return result;
}

Virtual x86_combine(Selection *s, Virtual result, X86Opcode first_form, unsigned size, Virtual left,
                    Operand right) {
    X86Opcode opcode = first_form + MAX(right.kind, X86_MEMORY) - X86_REGISTER;
    return x86_update(s, result, opcode, size, left, right);
}

void x86_effect(Selection *s, unsigned opcode, unsigned size, Operand first, Operand second) {
    select_begin(s, opcode, size);
    x86_add_source(s, 0, first);
    x86_add_source(s, 1, second);
}

static void begin_vector(Selection *s, X86Opcode opcode, unsigned size) {
    details_of(select_begin(s, opcode, size))->vector_length =
        s->features & X86_HAS_AVX ? MAX(size, 16) : 0;
}

Virtual x86_vector_make(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                        Operand source) {
    begin_vector(s, opcode, size);
    return finish_make(s, select_or_new(s, result, IR_I64), source);
}

Virtual x86_vector_update(Selection *s, Virtual result, X86Opcode opcode, unsigned size,
                          Virtual left, Operand right) {
    if (!(s->features & X86_HAS_AVX))
        return x86_update(s, result, opcode, size, left, right);
    begin_vector(s, opcode, size);
    finish_make(s, result, pinned(left));
    x86_add_source(s, 2, right);
    return result;
}

void x86_vector_effect(Selection *s, X86Opcode opcode, unsigned size, Operand first,
                       Operand second) {
    begin_vector(s, opcode, size);
    x86_add_source(s, 0, first);
    x86_add_source(s, 1, second);
}

void x86_commute(Selection *s) {
    MirInstruction *instruction = select_newest(s);
    const MirOperand *operands = mir_operands(s->mir, instruction);
    if (instruction->operand_count == 3 && operands[0].tie != 0 && operands[2].field == 1)
        instruction->traits |= MIR_COMMUTES;
}
