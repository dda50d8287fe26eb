// What a condition comes down to, and whose flags may answer it.
#include "codegen/tuned/select.h"

// How far back a test for overflow looks for the arithmetic whose flags it can read.
enum { OVERFLOW_REACH = 6 };

unsigned select_compared(Selection *s, unsigned condition) {
    MirInstruction *comparison = select_newest(s);
    comparison->traits |= TUNED_COMPARES | TUNED_FEEDS_FLAGS;
    details_of(comparison)->condition = condition;
    return condition;
}

bool select_is_worth_skipping(const Selection *s, IrValue value) {
    const IrInstruction *extension = &s->code[value];
    return (is_single_use(s, value, IR_SEXT) || is_single_use(s, value, IR_ZEXT)) &&
           (select_holder(s, value) == value || select_foldable_load(s, extension->a, 1));
}

// Whether `value` is a step of the condition that `user` asks for, and so gets no code of its own.
static bool feeds_only(const Selection *s, IrValue value, IrValue user) {
    const IrInstruction *passed = &s->code[value];
    bool is_test = ir_is_test(passed->operation);
    bool converts = passed->operation >= IR_SEXT && passed->operation <= IR_TRUNCATE;
    return passed->uses == 1 && s->facts[value].reg == NO_VIRTUAL &&
           (is_test || (converts && s->facts[passed->a].bits == 1)) &&
           (s->code[user].a == value ||
            (s->code[user].operation <= IR_SUB && s->code[user].b == value));
}

bool select_take_flags(Selection *s, const IrInstruction *test, IrOperation operation, IrValue left,
                       IrValue right) {
    IrValue stored = IR_NO_VALUE, user = s->value, value = s->value;
    for (unsigned i = 0; i < OVERFLOW_REACH; i++) {
        value = ssa_links(s->ssa, value)->previous;
        const IrInstruction *passed = &s->code[value];
        if (passed->operation == operation && passed->a == left && passed->b == right) {
            if ((stored != IR_NO_VALUE && stored != value) || s->facts[value].twin != IR_NO_VALUE ||
                s->code[left].operation <= IR_SYMBOL_ADDRESS || passed->type < IR_I32)
                return false;
            s->facts[value].feeds_flags = true;
            select_virtual(s, value);
            return true;
        }
        if (passed->operation == IR_STORE && stored == IR_NO_VALUE)
            stored = passed->b;
        else if (&s->code[user] != test && feeds_only(s, value, user))
            user = value;
        else
            return false;
    }
    return false;
}

bool select_take_carry(Selection *s, const IrInstruction *test, IrValue sum, IrValue term) {
    const IrInstruction *terms = &s->code[sum];
    return terms->operation == IR_ADD && (terms->a == term || terms->b == term) &&
           select_take_flags(s, test, IR_ADD, terms->a, terms->b);
}

static IrValue same_truth(const Selection *s, IrValue value, bool *is_inverted) {
    const IrInstruction *instruction = &s->code[value];
    int64_t number;
    switch (instruction->operation) {
    case IR_SEXT ... IR_ZEXT:
        return select_is_worth_skipping(s, value) || s->facts[instruction->a].bits == 1 ||
                       is_single_use(s, instruction->a, IR_AND)
                   ? instruction->a
                   : value;
    case IR_TRUNCATE:
        return s->facts[instruction->a].bits == 1 ? instruction->a : value;
    case IR_EQ ... IR_NE:
        if (!select_is_immediate(s, instruction->b, &number) || number != 0)
            return value;
        *is_inverted ^= instruction->operation == IR_EQ;
        return instruction->a;
    default:
        return value;
    }
}

IrValue select_bare_truth(Selection *s, IrValue value, bool *is_inverted) {
    for (IrValue last = IR_NO_VALUE; value != last;) {
        if (s->code[value].uses > 1)
            s->last_write = UINT32_MAX;
        last = value;
        value = same_truth(s, value, is_inverted);
    }
    return value;
}

unsigned select_condition(Selection *s, IrValue value) {
    uint32_t last_write = s->last_write;
    bool is_inverted = false;
    value = select_bare_truth(s, value, &is_inverted);
    unsigned condition = s->target->test(s, value) ^ is_inverted;
    s->last_write = last_write;
    return condition;
}
