// Adding machine instructions to the block that is being selected.
#include "target/aarch64/select.h"

MirInstruction *a64_begin(Selection *s, uint32_t word) {
    MirInstruction *instruction = select_begin(s, TUNED_WORD, 0);
    details_of(instruction)->word = word;
    return instruction;
}

static void add_zero(Selection *s, unsigned field) {
    details_of(select_newest(s))->word |= a64_field(A64_ZR, field);
}

void a64_add_use(Selection *s, Virtual value, unsigned field) {
    if (value == ZERO_VIRTUAL)
        add_zero(s, field);
    else if (value != NO_VIRTUAL)
        select_add_use(s, value, field);
}

Virtual a64_make(Selection *s, Virtual result, uint32_t word, Virtual n, Virtual m) {
    a64_begin(s, word);
    result = select_or_new(s, result, IR_I64);
    if (result == ZERO_VIRTUAL)
        add_zero(s, A64_FIELD_D);
    else
        select_add_result(s, result, A64_FIELD_D);
    a64_add_use(s, n, A64_FIELD_N);
    a64_add_use(s, m, A64_FIELD_M);
    return result;
}

Virtual a64_update(Selection *s, Virtual result, uint32_t word, Virtual old, Virtual n, Virtual m) {
    result = a64_make(s, result, word, NO_VIRTUAL, NO_VIRTUAL);
    LAST(&s->mir->operands).tie = 2;
    select_add_use(s, old, FIELD_TIED);
    a64_add_use(s, n, A64_FIELD_N);
    a64_add_use(s, m, A64_FIELD_M);
    return result;
}

void a64_effect(Selection *s, uint32_t word, Virtual n, Virtual m) {
    a64_begin(s, word);
    a64_add_use(s, n, A64_FIELD_N);
    a64_add_use(s, m, A64_FIELD_M);
}

Virtual a64_number(Selection *s, IrType type, int64_t number) {
    uint64_t bits = ir_without_sign(type, number);
    Virtual *recent = &s->recent[bits % (COUNT_OF(s->recent) - 3)];
    MirInstruction *recipe = &s->mir->instructions.items[s->mir->virtuals.items[*recent].recipe];
    if (recipe->opcode != TUNED_NUMBER || (uint64_t)details_of(recipe)->immediate != bits)
        *recent = select_number(s, type, number);
    return *recent;
}

Virtual a64_or_zero(Selection *s, IrValue value) {
    int64_t number;
    return select_is_immediate(s, value, &number) && number == 0 ? ZERO_VIRTUAL
                                                                 : select_virtual(s, value);
}

// Free conversions lie between many a value and its user.
IrValue a64_sole(const Selection *s, IrValue value) {
    while (s->code[value].uses == 1 && s->code[value].operation >= IR_SEXT &&
           s->code[value].operation <= IR_TRUNCATE && select_holder(s, value) != value)
        value = s->code[value].a;
    return value;
}

// What was moved out of a loop stays out.
bool a64_folds(const Selection *s, IrValue value, IrOperation operation) {
    return is_single_use(s, value, operation) && s->facts[value].reg == NO_VIRTUAL &&
           !s->facts[value].feeds_flags &&
           ssa_block(s->ssa, ssa_block_of(s->ssa, value))->loop ==
               ssa_block(s->ssa, s->block)->loop;
}
