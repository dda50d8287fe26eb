// Conditions, and the branches and choices that act on them. Flags do not last, so a comparison is
// made again for each of its users.
#include "target/aarch64/select.h"

// Of comparisons that are joined by `and` and `or`, and made one after another.
enum { LONGEST_CHAIN = 6 };

static A64Condition set_flags(Selection *s, A64Form form, A64Condition condition) {
    a64_make_form(s, ZERO_VIRTUAL, form);
    return select_compared(s, condition);
}

// "Less than n + 1" is "at most n", which may be the one that has an encoding.
static A64Condition compare_with_number(Selection *s, IrOperation operation, IrValue value,
                                        int64_t number) {
    IrType type = select_type(s, value), wide = MAX(type, IR_I32);
    bool is_signed = ir_is_signed_comparison(operation);
    uint32_t opcode = A64_SUBS | a64_width_of(type);
    if (type < IR_I32 && !is_signed)
        number = (int64_t)ir_without_sign(type, number);
    Virtual source = select_extended(s, value, is_signed, 4);
    if (a64_with_immediate(opcode, number) == A64_NO_ENCODING && operation >= IR_SLT &&
        number > INT32_MIN && number < INT32_MAX) {
        bool is_strict_below = (operation - IR_SLT) % 4 < 2; // or its opposite
        int64_t other = number + (is_strict_below ? -1 : 1);
        if (a64_with_immediate(opcode, other) != A64_NO_ENCODING) {
            operation = IR_SLT + ((operation - IR_SLT) ^ 3);
            number = other;
        }
    }
    A64Form form = {a64_with_immediate(opcode, number), source, NO_VIRTUAL};
    if (form.word == A64_NO_ENCODING)
        form = (A64Form){opcode, source, a64_number(s, wide, number)};
    return set_flags(s, form, a64_comparison_condition(operation));
}

// The second of two narrow integers is extended by the comparison itself.
static A64Form narrow_form(Selection *s, IrValue left, IrValue right, bool is_signed) {
    IrType type = select_type(s, left);
    Virtual n = select_extended(s, left, is_signed, 4);
    if (select_bits(s, right) + is_signed <= 8 * size_of(type))
        return (A64Form){A64_SUBS, n, select_virtual(s, right)};
    return (A64Form){A64_SUBS_EXTENDED | a64_extended(type - IR_I8 + (is_signed ? A64_SXTB : 0), 0),
                     n, select_virtual(s, right)};
}

static A64Condition compare_integers(Selection *s, const IrInstruction *comparison) {
    IrOperation operation = comparison->operation;
    IrValue left = comparison->a, right = comparison->b;
    IrType type = select_type(s, left);
    int64_t number;
    if ((operation == IR_ULT || operation == IR_UGE) &&
        select_take_carry(s, comparison, left, right))
        return operation == IR_ULT ? A64_HS : A64_LO;
    if ((operation == IR_UGT || operation == IR_ULE) &&
        select_take_carry(s, comparison, right, left))
        return operation == IR_UGT ? A64_HS : A64_LO;
    if (ssa_is_constant(s->ssa, right, &number))
        return compare_with_number(s, operation, left, number);
    if (ssa_is_constant(s->ssa, left, &number))
        return compare_with_number(s, ir_mirrored(operation), right, number);
    if (type < IR_I32 ? select_bits(s, right) < select_bits(s, left)
                      : a64_has_steps(s, type, left) && !a64_has_steps(s, type, right)) {
        operation = ir_mirrored(operation);
        left = comparison->b;
        right = comparison->a;
    }
    A64Form form = type < IR_I32 ? narrow_form(s, left, right, ir_is_signed_comparison(operation))
                                 : a64_form(s, A64_SUBS, type, left, right);
    return set_flags(s, form, a64_comparison_condition(operation));
}

// Only an ordering raises an exception for a quiet NaN.
static A64Condition compare_floats(Selection *s, const IrInstruction *comparison) {
    const IrInstruction *right = &s->code[comparison->b];
    bool signals = comparison->operation >= IR_FLT && comparison->operation <= IR_FGE;
    bool is_zero = is_zero_constant(right);
    uint32_t word = (is_zero ? A64_FCMP_ZERO : A64_FCMP) | (signals ? A64_FCMPE : 0);
    Virtual n = select_virtual(s, comparison->a);
    a64_effect(s, word | a64_precision(size_of(right->type)), n,
               is_zero ? NO_VIRTUAL : select_virtual(s, comparison->b));
    return select_compared(s, a64_comparison_condition(comparison->operation));
}

// A product fits if its high half only extends the low one.
static A64Condition test_product(Selection *s, const IrInstruction *test, bool is_signed) {
    Virtual n = select_virtual(s, test->a), m = select_virtual(s, test->b);
    if (select_type(s, test->a) == IR_I32) {
        Virtual product = a64_make(s, NO_VIRTUAL, is_signed ? A64_SMULL : A64_UMULL, n, m);
        uint32_t word =
            A64_SUBS_EXTENDED | A64_WIDE | a64_extended(is_signed ? A64_SXTW : A64_UXTW, 0);
        return set_flags(s, (A64Form){word, product, product}, A64_NE);
    }
    Virtual high = a64_make(s, NO_VIRTUAL, is_signed ? A64_SMULH : A64_UMULH, n, m);
    Virtual low = is_signed ? a64_make(s, NO_VIRTUAL, A64_MUL | A64_WIDE, n, m) : ZERO_VIRTUAL;
    return set_flags(s, (A64Form){A64_SUBS | A64_WIDE | a64_shifted(A64_ASR, 63), high, low},
                     A64_NE);
}

static A64Condition test_overflow(Selection *s, const IrInstruction *test) {
    bool is_signed = (test->operation - IR_SADD_OVERFLOWS) % 2 == 0;
    if (test->operation >= IR_SMUL_OVERFLOWS)
        return test_product(s, test, is_signed);
    bool adds = test->operation <= IR_UADD_OVERFLOWS;
    A64Condition condition = is_signed ? A64_VS : adds ? A64_HS : A64_LO;
    if (select_take_flags(s, test, adds ? IR_ADD : IR_SUB, test->a, test->b))
        return condition;
    return set_flags(
        s, a64_form(s, adds ? A64_ADDS : A64_SUBS, select_type(s, test->a), test->a, test->b),
        condition);
}

// ---- Chains

static bool is_link(const Selection *s, IrValue value) {
    IrOperation operation = s->code[value].operation;
    return ir_is_comparison(operation) && a64_folds(s, value, operation) &&
           select_is_scalar_test(s, value);
}

// The operand of an `and` or an `or` that is compared last, or IR_NO_VALUE if it is no chain.
static IrValue last_link(const Selection *s, IrValue value, unsigned length) {
    const IrInstruction *logic = &s->code[value];
    if ((logic->operation != IR_AND && logic->operation != IR_OR) || s->facts[value].bits != 1 ||
        length == LONGEST_CHAIN)
        return IR_NO_VALUE;
    IrValue last = is_link(s, a64_sole(s, logic->b)) ? logic->b : logic->a;
    IrValue first = a64_sole(s, last == logic->b ? logic->a : logic->b);
    return is_link(s, a64_sole(s, last)) && s->code[first].uses == 1 &&
                   (select_is_scalar_test(s, first) || last_link(s, first, length + 1))
               ? last
               : IR_NO_VALUE;
}

bool a64_is_chain(const Selection *s, IrValue value) {
    return last_link(s, value, 0) != IR_NO_VALUE;
}

// Flags under which a condition holds.
static unsigned flags_for(A64Condition condition) {
    enum { V = 1, C = 2, Z = 4, N = 8 };
    static const uint8_t flags[A64_ALWAYS] = {
        [A64_EQ] = Z, [A64_HS] = C, [A64_MI] = N, [A64_VS] = V,
        [A64_HI] = C, [A64_LT] = N, [A64_LE] = Z};
    return flags[condition];
}

static A64Condition test_chain(Selection *s, IrValue value) {
    enum { LARGEST_IMMEDIATE = 31 };
    const IrInstruction *logic = &s->code[value];
    IrValue last = last_link(s, value, 0);
    const IrInstruction *link = &s->code[a64_sole(s, last)];
    IrType type = select_type(s, link->a);
    bool is_signed = ir_is_signed_comparison(link->operation),
         is_either = logic->operation == IR_OR;
    uint32_t word = A64_CCMP;
    Virtual n = select_extended(s, link->a, is_signed, 4), m = NO_VIRTUAL;
    int64_t number;
    if (select_is_immediate(s, link->b, &number) && number <= LARGEST_IMMEDIATE &&
        number >= (type >= IR_I32 ? -LARGEST_IMMEDIATE : 0))
        word = number < 0 ? A64_CCMN_IMMEDIATE | a64_field(-number, A64_FIELD_M)
                          : A64_CCMP_IMMEDIATE | a64_field(number, A64_FIELD_M);
    else
        m = select_extended(s, link->b, is_signed, 4);
    A64Condition first = select_condition(s, last == logic->b ? logic->a : logic->b);
    A64Condition second = a64_comparison_condition(link->operation);
    a64_effect(
        s, word | a64_width_of(type) | a64_if(first ^ is_either) | flags_for(second ^ !is_either),
        n, m);
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return second;
}

// ---- Conditions

static bool is_clean(const Selection *s, IrValue value) {
    IrType type = select_type(s, value);
    return type >= IR_I32 || select_bits(s, value) <= 8 * size_of(type);
}

unsigned a64_test_value(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (select_is_scalar_test(s, value))
        return instruction->operation <= IR_ULE         ? compare_integers(s, instruction)
               : instruction->operation <= IR_UNORDERED ? compare_floats(s, instruction)
                                                        : test_overflow(s, instruction);
    if (instruction->uses == 1 && a64_is_chain(s, value))
        return test_chain(s, value);
    if (a64_folds(s, value, IR_AND) && is_clean(s, value))
        return set_flags(
            s, a64_form(s, A64_ANDS, instruction->type, instruction->a, instruction->b), A64_NE);
    if (is_clean(s, value))
        return compare_with_number(s, IR_NE, value, 0);
    uint32_t word =
        A64_ANDS_IMMEDIATE | a64_logical_immediate(ir_without_sign(instruction->type, -1), 4);
    return set_flags(s, (A64Form){word, select_virtual(s, value), NO_VIRTUAL}, A64_NE);
}

bool a64_is_sole_test(const Selection *s, IrValue value) {
    value = a64_sole(s, value);
    return select_is_scalar_test(s, value) && a64_folds(s, value, s->code[value].operation);
}

void a64_select_truth(Selection *s, IrValue value) {
    Virtual result = select_virtual(s, value);
    A64Condition condition =
        a64_is_chain(s, value) ? test_chain(s, value) : select_condition(s, value);
    a64_make(s, result, a64_cset(condition), NO_VIRTUAL, NO_VIRTUAL);
}

// ---- Choices

// What a choice can make of its second register: the instruction, and the value that it starts
// from, which for zero is IR_NO_VALUE.
typedef struct {
    uint32_t opcode;
    IrValue source;
} Alternative;

static Alternative find_alternative(const Selection *s, IrValue value, IrValue other) {
    const IrInstruction *step = &s->code[value];
    int64_t number, known;
    if (step->type >= IR_I32 && select_is_immediate(s, value, &number)) {
        if (number == 1 || number == -1)
            return (Alternative){number == 1 ? A64_CSINC : A64_CSINV, IR_NO_VALUE};
        if (number != 0 && select_is_immediate(s, other, &known) &&
            (number == known + 1 || number == ~known || number == -known))
            return (Alternative){number == known + 1 ? A64_CSINC
                                 : number == ~known  ? A64_CSINV
                                                     : A64_CSNEG,
                                 other};
    }
    if (a64_folds(s, value, IR_ADD) && select_is_immediate(s, step->b, &number) && number == 1)
        return (Alternative){A64_CSINC, step->a};
    if (a64_folds(s, value, IR_NEG) || a64_folds(s, value, IR_NOT))
        return (Alternative){step->operation == IR_NEG ? A64_CSNEG : A64_CSINV, step->a};
    return (Alternative){A64_CSEL, value};
}

static void choose_integer(Selection *s, Virtual result, const IrInstruction *choice,
                           A64Condition condition) {
    Alternative second = find_alternative(s, choice->c, choice->b);
    IrValue first = choice->b;
    if (second.opcode == A64_CSEL && find_alternative(s, choice->b, choice->c).opcode != A64_CSEL) {
        second = find_alternative(s, choice->b, choice->c);
        first = choice->c;
        condition ^= 1;
    }
    Virtual n = a64_or_zero(s, first);
    a64_make(s, result, second.opcode | a64_width_of(choice->type) | a64_if(condition), n,
             second.source != IR_NO_VALUE ? a64_or_zero(s, second.source) : ZERO_VIRTUAL);
}

void a64_select_choice(Selection *s, IrValue value) {
    const IrInstruction *choice = &s->code[value];
    Virtual result = select_virtual(s, value);
    A64Condition condition = select_condition(s, choice->a);
    unsigned size = size_of(choice->type);
    if (choice->type <= IR_I64) {
        choose_integer(s, result, choice, condition);
        return;
    }
    Virtual n = select_virtual(s, choice->b), m = select_virtual(s, choice->c);
    if (size <= 8) {
        a64_make(s, result, A64_FCSEL | a64_precision(MAX(size, 4)) | a64_if(condition), n, m);
        return;
    }
    a64_update(s, result, 0, m, n, NO_VIRTUAL);
    select_newest(s)->opcode = TUNED_CHOOSE;
    details_of(select_newest(s))->condition = condition;
}

// ---- Leaving a block

// Whether `*value` is not zero just if one bit is set, or with `*is_inverted` flipped is clear. If
// so, replaces it with what has that bit.
static bool tests_one_bit(const Selection *s, IrValue *value, unsigned *bit, bool *is_inverted) {
    const IrInstruction *test = &s->code[*value];
    int64_t number;
    if ((test->operation != IR_AND && (test->operation < IR_SLT || test->operation > IR_SLE)) ||
        select_type(s, test->a) > IR_I64 || !ssa_is_constant(s->ssa, test->b, &number))
        return false;
    if (test->operation == IR_AND) {
        uint64_t mask = ir_without_sign(test->type, number);
        if (!is_power_of_two(mask) || s->facts[*value].reg != NO_VIRTUAL)
            return false;
        *bit = __builtin_ctzll(mask);
    } else {
        if (number != (test->operation <= IR_SGE ? 0 : -1))
            return false;
        *bit = 8 * size_of(select_type(s, test->a)) - 1;
        *is_inverted ^= test->operation == IR_SGE || test->operation == IR_SGT;
    }
    *value = test->a;
    for (;;) {
        const IrInstruction *step = &s->code[*value];
        if ((is_single_use(s, *value, IR_SEXT) || is_single_use(s, *value, IR_ZEXT)) &&
            (step->operation == IR_SEXT || *bit < 8 * size_of(select_type(s, step->a))))
            *bit = MIN(*bit, 8 * size_of(select_type(s, step->a)) - 1);
        else if ((is_single_use(s, *value, IR_SHR) || is_single_use(s, *value, IR_SAR)) &&
                 select_is_immediate(s, step->b, &number) &&
                 (uint64_t)number < 8 * size_of(step->type) - *bit)
            *bit += number;
        else
            return true;
        *value = step->a;
    }
}

void a64_select_branch(Selection *s, IrValue value) {
    bool is_inverted = false;
    IrValue tested = select_bare_truth(s, s->code[value].a, &is_inverted);
    Virtual reg = NO_VIRTUAL;
    unsigned bit;
    uint32_t word;
    if (tests_one_bit(s, &tested, &bit, &is_inverted)) {
        word = A64_TBNZ | a64_tested_bit(bit);
        reg = select_virtual(s, tested);
    } else if (select_is_scalar_test(s, tested) || a64_folds(s, tested, IR_AND) ||
               !is_clean(s, tested) || (s->code[tested].uses == 1 && a64_is_chain(s, tested))) {
        word = A64_B_IF | a64_test_value(s, tested);
    } else {
        word = A64_CBNZ | a64_width_of(select_type(s, tested));
        reg = select_virtual(s, tested);
    }
    details_of(select_begin(s, TUNED_BRANCH, 0))->word =
        is_inverted ? a64_opposite_branch(word) : word;
    a64_add_use(s, reg, A64_FIELD_D);
}

void a64_select_indirect_jump(Selection *s, IrValue value) {
    a64_effect(s, A64_BR, select_virtual(s, s->code[value].a), NO_VIRTUAL);
}
