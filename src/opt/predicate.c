// Predicates on integers. Any comparison with a constant is a range that may wrap round, and any
// comparison of two values is a set of the five ways in which they can be ordered.
#include "opt/predicate.h"

#include "opt/relation.h"

enum { MOST_STEPS = 4, MOST_CASES_SEARCHED = 32 };

static unsigned mirror(unsigned relations) {
    return (relations & EQUAL) | (relations & LESS_LESS ? MORE_MORE : 0) |
           (relations & MORE_MORE ? LESS_LESS : 0) | (relations & LESS_MORE ? MORE_LESS : 0) |
           (relations & MORE_LESS ? LESS_MORE : 0);
}

Predicate predicate_negate(Predicate predicate) {
    predicate.relations ^= ANY_RELATION;
    predicate.low = (predicate.low + predicate.span + 1) & predicate.mask;
    predicate.span = predicate.mask - predicate.span - 1;
    return predicate;
}

// Makes a range of a comparison with a number, unless it would be empty or hold everything.
static void make_range(Predicate *predicate, uint64_t number) {
    bool is_negated = predicate->relations & MORE_MORE;
    unsigned relations = predicate->relations ^ (is_negated ? ANY_RELATION : 0);
    uint64_t mask = predicate->mask;
    uint64_t low = relations == EQUAL ? number : relations & LESS_MORE ? mask / 2 + 1 : 0;
    uint64_t span = (number - low - !(relations & EQUAL)) & mask;
    if (span == mask)
        return;
    *predicate = (Predicate){predicate->subject, .low = low & mask, .span = span, .mask = mask};
    if (is_negated)
        *predicate = predicate_negate(*predicate);
}

static Predicate relate(const Ssa *ssa, IrValue left, IrValue right, unsigned relations) {
    int64_t number;
    Predicate predicate = {left, right, .mask = type_mask(ssa_type(ssa, left)),
                           .relations = relations};
    if (ssa_is_constant(ssa, left, &number) ||
        (left > right && !ssa_is_constant(ssa, right, &number))) {
        predicate.subject = right;
        predicate.other = left;
        predicate.relations = mirror(relations);
    }
    if (ssa_is_constant(ssa, predicate.other, &number))
        make_range(&predicate, number);
    return predicate;
}

// Turns a range of a value into a predicate on its operands. Returns false if it cannot.
static bool look_through(const Ssa *ssa, Predicate *predicate) {
    const IrInstruction *source = ssa_at(ssa, predicate->subject);
    int64_t addend;
    switch (source->operation) {
    case IR_ADD:
        if (!ssa_is_constant(ssa, ssa_resolve(ssa, source->b), &addend))
            return false;
        predicate->subject = ssa_resolve(ssa, source->a);
        predicate->low = (predicate->low - addend) & predicate->mask;
        return true;
    case IR_EQ ... IR_ULE: {
        bool if_true = predicate_holds_for(predicate, 1);
        if (if_true == predicate_holds_for(predicate, 0))
            return false;
        *predicate = relate(ssa, ssa_resolve(ssa, source->a), ssa_resolve(ssa, source->b),
                            relations_of[source->operation - IR_EQ] ^ (if_true ? 0 : ANY_RELATION));
        return true;
    }
    case IR_ZEXT: {
        IrValue narrow = ssa_resolve(ssa, source->a);
        uint64_t mask = type_mask(ssa_type(ssa, narrow));
        bool is_negated = predicate_holds_for(predicate, predicate->mask);
        Predicate inside = is_negated ? predicate_negate(*predicate) : *predicate;
        if (inside.low > mask || inside.span > mask - inside.low || inside.span == mask)
            return false;
        inside.subject = narrow;
        inside.mask = mask;
        *predicate = is_negated ? predicate_negate(inside) : inside;
        return true;
    }
    default:
        return false;
    }
}

Predicate predicate_restate(const Ssa *ssa, Predicate predicate, IrValue subject, IrValue other) {
    predicate.subject = subject;
    if (other != IR_NO_VALUE)
        predicate = relate(ssa, subject, other, predicate.relations);
    for (unsigned steps = 0; steps < MOST_STEPS && predicate.other == IR_NO_VALUE; steps++)
        if (!look_through(ssa, &predicate))
            break;
    return predicate;
}

Predicate predicate_of(const Ssa *ssa, IrValue value) {
    uint64_t mask = type_mask(ssa_type(ssa, value));
    return predicate_restate(ssa, (Predicate){.low = 1, .span = mask - 1, .mask = mask}, value,
                             IR_NO_VALUE);
}

// The range from the first case that leads to a successor to the last.
static Predicate range_of_cases(const Ssa *ssa, BlockId block, uint32_t index) {
    const IrSwitch *choice = switch_of(ssa, block);
    if (choice->otherwise == index || choice->case_count > MOST_CASES_SEARCHED)
        return (Predicate){0};
    const IrCase *first = cases_of(ssa, choice);
    const IrCase *last = first + choice->case_count - 1;
    while (first < last && first->label != index)
        first++;
    while (first < last && last->label != index)
        last--;
    IrValue subject = tested_value(ssa, block);
    uint64_t mask = type_mask(ssa_type(ssa, subject));
    Predicate range = {.low = first->low & mask, .span = last->high - first->low, .mask = mask};
    return range.span >= mask ? (Predicate){0}
                              : predicate_restate(ssa, range, subject, IR_NO_VALUE);
}

Predicate predicate_on_edge(const Ssa *ssa, BlockId block, uint32_t index) {
    if (ends_in(ssa, block, IR_SWITCH))
        return range_of_cases(ssa, block, index);
    if (!ends_in(ssa, block, IR_IF))
        return (Predicate){0};
    Predicate predicate = predicate_of(ssa, tested_value(ssa, block));
    return index == 0 ? predicate : predicate_negate(predicate);
}

static bool is_within(const Predicate *part, const Predicate *whole) {
    if (part->other != IR_NO_VALUE)
        return (part->relations & ~whole->relations) == 0;
    return part->span <= whole->span &&
           ((part->low - whole->low) & whole->mask) <= whole->span - part->span;
}

Answer predicate_implies(const Predicate *fact, const Predicate *question) {
    if (fact->subject != question->subject || fact->other != question->other)
        return ANSWER_UNKNOWN;
    if (is_within(fact, question))
        return ANSWER_YES;
    Predicate opposite = predicate_negate(*question);
    return is_within(fact, &opposite) ? ANSWER_NO : ANSWER_UNKNOWN;
}

IrValue predicate_insert(Ssa *ssa, IrValue before, const Predicate *predicate) {
    IrValue subject = predicate->subject;
    IrType type = ssa_type(ssa, subject);
    uint64_t bound = (predicate->low + predicate->span) & predicate->mask;
    uint64_t sign = predicate->mask / 2 + 1;
    IrOperation operation = IR_ULE;
    if (predicate->span == 0) {
        operation = IR_EQ;
    } else if (bound == predicate->mask || bound == sign - 1) {
        operation = bound == sign - 1 ? IR_SGE : IR_UGE;
        bound = predicate->low;
    } else if (predicate->low == sign) {
        operation = IR_SLE;
    } else if (predicate->low != 0) {
        subject = ssa_insert(ssa, before, IR_ADD, type, subject,
                             ssa_integer(ssa, type, (int64_t)-predicate->low), 0);
        bound = predicate->span;
    }
    return ssa_insert(ssa, before, operation, IR_I32, subject,
                      ssa_integer(ssa, type, (int64_t)bound), 0);
}
