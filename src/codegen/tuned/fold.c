// The steps to a value that its user may take for itself: loads, counts of shifts, and the parts of
// addresses.
#include "codegen/tuned/select.h"

// A sum of two registers is made anew by this many accesses of one block.
enum { MOST_SHARING_A_SUM = 3 };

IrValue select_foldable_load(const Selection *s, IrValue value, unsigned size) {
    while (is_single_use(s, value, IR_TRUNCATE))
        value = s->code[value].a;
    return is_single_use(s, value, IR_LOAD) && s->facts[value].order > s->last_write &&
                   size_of(select_type(s, value)) >= size
               ? value
               : IR_NO_VALUE;
}

IrValue select_bare_count(const Selection *s, IrValue count, IrType type) {
    int64_t used = 8 * working_size(type) - 1, mask;
    for (;; count = s->code[count].a) {
        const IrInstruction *step = &s->code[count];
        bool converts = step->operation >= IR_SEXT && step->operation <= IR_TRUNCATE &&
                        select_type(s, step->a) <= IR_I64 && step->uses == 1;
        bool is_idle = (step->operation == IR_AND || step->operation == IR_ADD) &&
                       step->type <= IR_I64 && select_is_immediate(s, step->b, &mask) &&
                       (mask & used) == (step->operation == IR_AND ? used : 0);
        if (!converts && !is_idle)
            return count;
    }
}

IrValue select_opposite_count(const Selection *s, IrValue count, unsigned width) {
    const IrInstruction *step = &s->code[count];
    int64_t number;
    if (step->type > IR_I64)
        return IR_NO_VALUE;
    if (step->operation == IR_SUB && select_is_immediate(s, step->a, &number) &&
        number % width == 0)
        return step->b;
    return step->operation == IR_NEG ? step->a : IR_NO_VALUE;
}

// Whether no user wants the sum itself. If one does, folding it would keep its parts alive too.
static bool only_addresses(const Selection *s, IrValue value) {
    return s->code[value].uses == 1 || s->code[value].uses == s->facts[value].address_uses;
}

IrValue select_peel(const Selection *s, IrValue value, unsigned scale, int64_t *offset) {
    int64_t number;
    while (s->code[value].operation == IR_ADD &&
           select_is_immediate(s, s->code[value].b, &number) &&
           (only_addresses(s, value) || s->code[s->code[value].a].operation <= IR_SYMBOL_ADDRESS) &&
           is_foldable(*offset + number * (1 << scale))) {
        *offset += number * (1 << scale);
        value = s->code[value].a;
    }
    return value;
}

// What was moved out of a loop stays out.
bool select_may_split(const Selection *s, IrValue value) {
    const IrInstruction *sum = &s->code[value];
    int64_t number;
    if (sum->operation != IR_ADD || !only_addresses(s, value) ||
        s->facts[value].reg != NO_VIRTUAL || select_is_immediate(s, sum->b, &number))
        return false;
    BlockId block = ssa_block_of(s->ssa, value);
    if (block == s->block && sum->uses <= MOST_SHARING_A_SUM)
        return true;
    if (select_anchor_for(s, sum->a) == ANCHOR_SLOT)
        return true;
    return sum->uses <= 2 && ssa_block(s->ssa, block)->loop == ssa_block(s->ssa, s->block)->loop;
}

IrValue select_after_step(Selection *s, IrValue value, unsigned scale, int64_t *offset) {
    ValueFacts *facts = &s->facts[value];
    while (facts->step != IR_NO_VALUE && s->facts[facts->step].order >= s->facts[s->value].order)
        facts->step = s->facts[facts->step].earlier_step;
    IrValue step = facts->step;
    if (step == IR_NO_VALUE || s->facts[step].reg == NO_VIRTUAL ||
        (facts->reg != NO_VIRTUAL && !s->facts[step].feeds_phi))
        return value;
    BlockId block = ssa_block_of(s->ssa, step);
    int64_t moved = *offset - ir_constant_bits(&s->code[s->code[step].b]) * (1 << scale);
    if (!is_foldable(moved) || !ssa_dominates(s->ssa, block, s->block) ||
        ssa_block(s->ssa, block)->loop != ssa_block(s->ssa, s->block)->loop)
        return value;
    *offset = moved;
    return step;
}
