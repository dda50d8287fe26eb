// Reading the branches above a loop, to learn whether its first test would have passed.
#include "opt/loop/guard.h"

Comparison guard_on_edge(Ssa *ssa, BlockId block, uint32_t index) {
    IrValue value = ssa_resolve(ssa, ssa_terminator(ssa, block)->a);
    const IrInstruction *test = ssa_at(ssa, value);
    Comparison fact =
        ir_is_comparison(test->operation)
            ? (Comparison){ssa_resolve(ssa, test->a), test->operation, ssa_resolve(ssa, test->b)}
            : (Comparison){value, IR_NE, ssa_integer(ssa, test->type, 0)};
    if (index != 0)
        fact.relation = ir_inverted(fact.relation);
    return fact;
}

void guard_find_all(const Induction *l, Guards *guards) {
    guards->count = 0;
    BlockId id = l->preheader;
    for (unsigned steps = 0; steps < 4 * MOST_GUARDS && id != NO_BLOCK; steps++) {
        const BasicBlock *block = ssa_block(l->ssa, id);
        const Edge *edge = block->predecessors.items;
        if (block->predecessors.count == 1 && guards->count < MOST_GUARDS &&
            ssa_terminator(l->ssa, edge->block)->operation == IR_IF)
            guards->items[guards->count++] = guard_on_edge(l->ssa, edge->block, edge->index);
        id = block->dominator;
    }
}

static Interval interval_by_shape(const Ssa *ssa, IrValue value, bool is_signed) {
    const IrInstruction *instruction = ssa_at(ssa, value);
    Interval whole = whole_type(instruction->type, is_signed);
    int64_t bits;
    if (ssa_is_constant(ssa, value, &bits))
        return is_signed ? (Interval){bits, bits}
                         : (Interval){bits & whole.high, bits & whole.high};
    if (instruction->operation == IR_ZEXT)
        return whole_type(ssa_type(ssa, instruction->a), false);
    if (instruction->operation == IR_AND && ssa_is_constant(ssa, instruction->b, &bits) && bits > 0)
        return (Interval){0, bits};
    if (instruction->operation == IR_SHR && ssa_is_constant(ssa, instruction->b, &bits) &&
        bits > 0 && bits < 8 * ir_types[instruction->type].size)
        return (Interval){0, whole_type(instruction->type, false).high >> bits};
    return whole;
}

static void narrow_by(const Ssa *ssa, Interval *interval, Comparison fact, bool is_signed) {
    Interval other = interval_by_shape(ssa, fact.right, is_signed);
    if (fact.relation == IR_NE) {
        interval->low += other.low == other.high && other.low == interval->low;
    } else if (fact.relation != IR_EQ && ir_is_signed_comparison(fact.relation) == is_signed) {
        if (loop_is_less(fact.relation))
            interval->high = MIN(interval->high, other.high - is_strict(fact.relation));
        else
            interval->low = MAX(interval->low, other.low + is_strict(fact.relation));
    }
}

Interval guard_interval(const Ssa *ssa, const Guards *guards, IrValue value, bool is_signed) {
    Interval interval = interval_by_shape(ssa, value, is_signed);
    for (uint32_t i = 0; i < guards->count && interval.low != interval.high; i++) {
        if (guards->items[i].left == value)
            narrow_by(ssa, &interval, guards->items[i], is_signed);
        else if (guards->items[i].right == value)
            narrow_by(ssa, &interval, turned(guards->items[i]), is_signed);
    }
    return interval;
}

// Adds a signed value, taken apart as far as its arithmetic is promised not to wrap.
static bool add_exactly(const Ssa *ssa, Sum *sum, IrValue value, int64_t sign, unsigned depth) {
    value = ssa_resolve(ssa, value);
    const IrInstruction *instruction = ssa_at(ssa, value);
    int64_t bits;
    if (ssa_is_constant(ssa, value, &bits))
        return bits == (int32_t)bits && sum_add_term(sum, (Term){.factor = sign * bits});
    if (depth == 0 || !(instruction->notes & IR_NO_SIGNED_WRAP) ||
        (instruction->operation != IR_ADD && instruction->operation != IR_SUB))
        return instruction->operation != IR_UNDEFINED &&
               sum_add_term(sum, (Term){{value, IR_SEXT}, .factor = sign});
    return add_exactly(ssa, sum, instruction->a, sign, depth - 1) &&
           add_exactly(ssa, sum, instruction->b, instruction->operation == IR_ADD ? sign : -sign,
                       depth - 1);
}

// What a signed comparison says is not negative.
static bool find_margin(const Ssa *ssa, Comparison fact, Sum *margin) {
    int64_t sign = loop_is_less(fact.relation) ? 1 : -1;
    margin->count = 0;
    margin->constant = -is_strict(fact.relation);
    return ir_is_signed_comparison(fact.relation) &&
           add_exactly(ssa, margin, fact.right, sign, 2) &&
           add_exactly(ssa, margin, fact.left, -sign, 2);
}

static bool follows_by_algebra(const Ssa *ssa, const Guards *guards, Comparison fact) {
    Sum wanted;
    Sum known;
    int64_t slack;
    if (!find_margin(ssa, fact, &wanted))
        return false;
    for (uint32_t i = 0; i < guards->count; i++)
        if (find_margin(ssa, guards->items[i], &known) && sum_distance(&wanted, &known, &slack) &&
            slack >= 0)
            return true;
    return wanted.count == 0 && wanted.constant >= 0;
}

bool guard_implies(const Ssa *ssa, const Guards *guards, Comparison fact) {
    for (uint32_t i = 0; i < guards->count; i++) {
        Comparison known =
            guards->items[i].left == fact.left ? guards->items[i] : turned(guards->items[i]);
        if (known.left == fact.left && known.right == fact.right && known.relation == fact.relation)
            return true;
    }
    if (!loop_is_less(fact.relation))
        fact = turned(fact);
    bool is_signed = ir_is_signed_comparison(fact.relation);
    return guard_interval(ssa, guards, fact.left, is_signed).high + is_strict(fact.relation) <=
               guard_interval(ssa, guards, fact.right, is_signed).low ||
           follows_by_algebra(ssa, guards, fact);
}
