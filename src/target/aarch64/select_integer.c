// Sums, products and quotients of integers, and the forms of their second operands.
#include "target/aarch64/select.h"

// A shift or an extension is made anew by at most this many users.
enum { MOST_SHARING = 4, LARGEST_EXTENDED_SHIFT = 4 };
enum {
    LOGICAL_MASK = 0x1f000000,
    INVERTS = A64_BIC ^ A64_AND,
    EXTENDS = A64_ADD_EXTENDED ^ A64_ADD
};

static bool is_logical(uint32_t opcode) {
    return (opcode & LOGICAL_MASK) == A64_AND;
}

// Whether a step that its user can take for nothing had better be left to it.
static bool is_free_step(const Selection *s, IrValue value) {
    return s->facts[value].reg == NO_VIRTUAL &&
           (s->code[value].uses == 1 ||
            (s->code[value].uses <= MOST_SHARING && ssa_block_of(s->ssa, value) == s->block));
}

bool a64_is_free_extension(const Selection *s, IrValue value) {
    return s->facts[value].reg == NO_VIRTUAL && select_holder(s, value) == value &&
           !is_single_use(s, s->code[value].a, IR_LOAD);
}

// A second operand before its last steps.
typedef struct {
    IrValue value;
    uint32_t bits; // that those add to the word
} Second;

static bool find_extension(const Selection *s, IrValue value, unsigned count, Second *second) {
    const IrInstruction *step = &s->code[value];
    int64_t mask;
    A64Extension extension;
    if (is_extension(step) && a64_is_free_extension(s, value))
        extension = select_type(s, step->a) - IR_I8 + (step->operation == IR_SEXT ? A64_SXTB : 0);
    else if (step->operation == IR_AND && ssa_is_constant(s->ssa, step->b, &mask) &&
             (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX) &&
             is_free_step(s, value) && !is_single_use(s, step->a, IR_SHR))
        extension = mask == UINT8_MAX ? A64_UXTB : mask == UINT16_MAX ? A64_UXTH : A64_UXTW;
    else
        return false;
    *second = (Second){step->a, EXTENDS | a64_extended(extension, count)};
    return true;
}

static Second find_shift(const Selection *s, uint32_t opcode, IrType type, IrValue whole) {
    Second second = {whole, 0};
    IrValue value = a64_sole(s, whole);
    const IrInstruction *shift = &s->code[value];
    unsigned width = 8 * working_size(type);
    int64_t count;
    if (!is_logical(opcode) && (shift->type >= type || shift->operation != IR_SEXT) &&
        find_extension(s, value, 0, &second))
        return second;
    bool is_shift =
        (shift->operation >= IR_SHL && shift->operation <= IR_SAR) || shift->operation == IR_ROTATE;
    if (!is_shift || shift->type > IR_I64 || !select_is_immediate(s, shift->b, &count) ||
        count <= 0 || count >= width || !is_free_step(s, value))
        return second;
    bool is_whole = shift->type == type && type >= IR_I32;
    if (shift->operation == IR_SHL && shift->type >= type) {
        if (is_logical(opcode) || count > LARGEST_EXTENDED_SHIFT ||
            !find_extension(s, shift->a, count, &second))
            second = (Second){shift->a, a64_shifted(A64_LSL, count)};
    } else if (shift->operation == IR_SHL) {
        if (select_bits(s, shift->a) + count <= 8 * size_of(shift->type))
            second = (Second){shift->a, a64_shifted(A64_LSL, count)};
    } else if (shift->operation == IR_SHR) {
        if (is_whole || select_bits(s, shift->a) <= MIN(width, 8 * size_of(shift->type)))
            second = (Second){shift->a, a64_shifted(A64_LSR, count)};
    } else if (is_whole && shift->operation == IR_SAR) {
        second = (Second){shift->a, a64_shifted(A64_ASR, count)};
    } else if (is_whole && shift->operation == IR_ROTATE && is_logical(opcode)) {
        second = (Second){shift->a, a64_shifted(A64_ROR, width - count)};
    }
    return second;
}

static Second find_second(const Selection *s, uint32_t opcode, IrType type, IrValue value) {
    if (!is_logical(opcode) || s->code[value].operation != IR_NOT || !is_free_step(s, value))
        return find_shift(s, opcode, type, value);
    Second second = find_shift(s, opcode, type, s->code[value].a);
    second.bits |= INVERTS;
    return second;
}

bool a64_has_steps(const Selection *s, IrType type, IrValue value) {
    return find_second(s, A64_SUB, type, value).value != value;
}

static uint32_t with_number(uint32_t opcode, IrType type, int64_t number) {
    if (!is_logical(opcode))
        return a64_with_immediate(opcode, number);
    uint32_t bits = a64_logical_immediate(ir_without_sign(type, number), working_size(type));
    if (bits == A64_NO_ENCODING && (opcode & ~A64_WIDE) != A64_AND &&
        (opcode & ~A64_WIDE) != A64_ANDS)
        bits = a64_logical_immediate(number, working_size(type));
    return bits == A64_NO_ENCODING ? bits : (opcode ^ A64_AND ^ A64_AND_IMMEDIATE) | bits;
}

// How much is gained by having a value second.
static unsigned gain_of(const Selection *s, IrValue value, Second second) {
    return second.value == value ? 0 : s->code[value].uses == 1 ? 2 : 1;
}

A64Form a64_form(Selection *s, uint32_t opcode, IrType type, IrValue left, IrValue right) {
    bool commutes = is_logical(opcode) || !(opcode & A64_SUBTRACTS);
    opcode |= a64_width_of(type);
    int64_t number;
    if (ssa_is_constant(s->ssa, right, &number)) {
        uint32_t word = with_number(opcode, type, number);
        if (word != A64_NO_ENCODING)
            return (A64Form){word, select_virtual(s, left), NO_VIRTUAL};
    }
    Second second = find_second(s, opcode, type, right);
    if (commutes) {
        Second other = find_second(s, opcode, type, left);
        if (gain_of(s, left, other) > gain_of(s, right, second)) {
            second = other;
            left = right;
        }
    }
    bool takes_zero = is_logical(opcode) || !(second.bits & EXTENDS);
    Virtual n = takes_zero ? a64_or_zero(s, left) : select_virtual(s, left);
    return (A64Form){opcode | second.bits, n, a64_or_zero(s, second.value)};
}

Virtual a64_make_form(Selection *s, Virtual result, A64Form form) {
    return a64_make(s, result, form.word, form.n, form.m);
}

// ---- Products

// What holds the 32 bits that a factor of 64 is an extension of, or NO_VIRTUAL. Asks for that only
// if `takes`.
static Virtual short_factor(Selection *s, IrValue value, bool is_signed, bool takes) {
    const IrInstruction *factor = &s->code[value];
    int64_t number;
    if (ssa_is_constant(s->ssa, value, &number) && is_signed && fits_int32(number))
        return takes ? a64_number(s, IR_I32, number) : ZERO_VIRTUAL;
    if (factor->operation == (is_signed ? IR_SEXT : IR_ZEXT) && select_type(s, factor->a) == IR_I32)
        return takes ? select_virtual(s, s->facts[value].reg ? value : factor->a) : ZERO_VIRTUAL;
    if (select_bits(s, value) + is_signed <= 32)
        return takes ? select_virtual(s, value) : ZERO_VIRTUAL;
    return NO_VIRTUAL;
}

// result = addend + product, or addend - product if `opcode` is A64_MSUB.
static void multiply(Selection *s, Virtual result, uint32_t opcode, const IrInstruction *product,
                     Virtual addend) {
    Virtual n = NO_VIRTUAL, m = NO_VIRTUAL;
    for (unsigned is_signed = 0; is_signed < 2 && product->type == IR_I64 && !n; is_signed++)
        if (short_factor(s, product->a, is_signed, false) &&
            short_factor(s, product->b, is_signed, false)) {
            n = short_factor(s, product->a, is_signed, true);
            m = short_factor(s, product->b, is_signed, true);
            opcode ^= A64_MADD ^ (is_signed ? A64_SMADDL : A64_UMADDL);
        }
    if (n == NO_VIRTUAL) {
        n = select_virtual(s, product->a);
        m = select_virtual(s, product->b);
    }
    a64_make(s, result, opcode | a64_width_of(product->type), n, m);
    a64_add_use(s, addend, A64_FIELD_A);
}

// The add or sub of a number and itself, shifted, that makes a product; or A64_NO_ENCODING.
static uint32_t product_as_sum(const Selection *s, const IrInstruction *product) {
    int64_t factor;
    if (!select_is_immediate(s, product->b, &factor))
        return A64_NO_ENCODING;
    uint64_t power = factor > 0 ? factor - 1 : 1 - factor;
    if (!is_power_of_two(power))
        return A64_NO_ENCODING;
    return (factor > 0 ? A64_ADD : A64_SUB) | a64_width_of(product->type) |
           a64_shifted(A64_LSL, __builtin_ctzll(power));
}

void a64_select_multiply(Selection *s, IrValue value) {
    const IrInstruction *product = &s->code[value];
    Virtual result = select_virtual(s, value);
    uint32_t word = product_as_sum(s, product);
    if (word == A64_NO_ENCODING) {
        multiply(s, result, A64_MADD, product, ZERO_VIRTUAL);
        return;
    }
    Virtual source = select_virtual(s, product->a);
    a64_make(s, result, word, source, source);
}

// Two additions are quicker than a multiplication, but in a loop the factor costs nothing.
bool a64_accumulate(Selection *s, Virtual result, uint32_t opcode, IrValue addend, IrValue term) {
    const IrInstruction *product = &s->code[term];
    int64_t number;
    if (!a64_folds(s, term, IR_MUL) ||
        (product_as_sum(s, product) != A64_NO_ENCODING &&
         s->code[product->a].operation != IR_SEXT) ||
        (addend != IR_NO_VALUE && select_is_immediate(s, addend, &number) && opcode == A64_MADD &&
         a64_with_immediate(A64_ADD, number) != A64_NO_ENCODING))
        return false;
    multiply(s, result, opcode, product, addend ? a64_or_zero(s, addend) : ZERO_VIRTUAL);
    return true;
}

void a64_select_divide(Selection *s, IrValue value) {
    const IrInstruction *division = &s->code[value];
    IrOperation operation = division->operation;
    Virtual result = select_virtual(s, value);
    Virtual n = select_virtual(s, division->a), m = select_virtual(s, division->b);
    uint32_t word = operation == IR_SMUL_HIGH                      ? A64_SMULH
                    : operation == IR_UMUL_HIGH                    ? A64_UMULH
                    : operation == IR_SDIV || operation == IR_SREM ? A64_SDIV
                                                                   : A64_UDIV;
    bool is_remainder = operation == IR_SREM || operation == IR_UREM;
    Virtual quotient =
        a64_make(s, is_remainder ? NO_VIRTUAL : result, word | a64_width_of(division->type), n, m);
    if (is_remainder) {
        a64_make(s, result, A64_MSUB | a64_width_of(division->type), quotient, m);
        a64_add_use(s, n, A64_FIELD_A);
    }
}

// ---- Sums

// A number of 24 bits takes two additions, unless a register may keep it for a loop.
static Virtual add_number(Selection *s, Virtual result, unsigned size, Virtual source,
                          int64_t number) {
    uint32_t opcode = A64_ADD | a64_width(size);
    int64_t low = number % (1 << 12);
    if (a64_with_immediate(opcode, number) == A64_NO_ENCODING) {
        if (a64_with_immediate(opcode, number - low) == A64_NO_ENCODING ||
            ssa_block(s->ssa, s->block)->loop != 0)
            return a64_make(s, result, opcode, source,
                            a64_number(s, largest_integer_in(size), number));
        source =
            a64_make(s, NO_VIRTUAL, a64_with_immediate(opcode, number - low), source, NO_VIRTUAL);
        number = low;
    }
    result = a64_make(s, result, a64_with_immediate(opcode, number), source, NO_VIRTUAL);
    // In its own register, a step may become part of a load or a store.
    if (size == 8 && a64_fits_unscaled(number)) {
        mir_operands(s->mir, select_newest(s))->tie = 2;
        select_newest(s)->traits |= MIR_TIE_IS_A_WISH | TUNED_MAY_STEP;
        details_of(select_newest(s))->immediate = number;
    }
    return result;
}

Virtual a64_add_number(Selection *s, unsigned size, Virtual source, int32_t number) {
    return add_number(s, NO_VIRTUAL, size, source, number);
}

static bool add_truth(Selection *s, Virtual result, IrType type, IrValue other, IrValue truth) {
    if (!a64_is_sole_test(s, truth))
        return false;
    Virtual source = select_virtual(s, other);
    A64Condition condition = select_condition(s, truth);
    a64_make(s, result, A64_CSINC | a64_width_of(type) | a64_if(condition ^ 1), source, source);
    return true;
}

void a64_select_sum(Selection *s, IrValue value) {
    const IrInstruction *sum = &s->code[value];
    bool adds = sum->operation == IR_ADD;
    uint32_t opcode = adds ? A64_ADD : A64_SUB;
    Virtual result = select_virtual(s, value);
    int64_t number;
    if (s->mir->virtuals.items[result].recipe != 0)
        return;
    if (s->facts[value].feeds_flags) {
        a64_make_form(s, result, a64_form(s, opcode | A64_SETS_FLAGS, sum->type, sum->a, sum->b));
        select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
        return;
    }
    if (a64_accumulate(s, result, adds ? A64_MADD : A64_MSUB, sum->a, sum->b))
        return;
    if (adds && (a64_accumulate(s, result, A64_MADD, sum->b, sum->a) ||
                 add_truth(s, result, sum->type, sum->a, sum->b) ||
                 add_truth(s, result, sum->type, sum->b, sum->a)))
        return;
    if (adds && select_is_immediate(s, sum->b, &number))
        add_number(s, result, working_size(sum->type), select_virtual(s, sum->a), number);
    else
        a64_make_form(s, result, a64_form(s, opcode, sum->type, sum->a, sum->b));
}

// ---- Halves of 128 bits, which are selected together at the IR_HIGH

void a64_select_high(Selection *s, IrValue value) {
    const IrInstruction *high = &s->code[value];
    const IrInstruction *low = &s->code[high->a];
    Virtual result = select_virtual(s, value);
    bool wants_low = s->facts[high->a].reg != NO_VIRTUAL;
    if (low->operation >= IR_UMUL_LOW) {
        Virtual n = select_virtual(s, low->a), m = select_virtual(s, low->b);
        if (wants_low)
            a64_make(s, select_virtual(s, high->a), A64_MUL | A64_WIDE, n, m);
        a64_make(s, result, low->operation == IR_SMUL_LOW ? A64_SMULH : A64_UMULH, n, m);
        return;
    }
    uint32_t direction = low->operation == IR_ADD_LOW ? 0 : A64_SUBTRACTS;
    Virtual n = a64_or_zero(s, high->b), m = a64_or_zero(s, high->c);
    A64Form form = a64_form(s, A64_ADDS | direction, IR_I64, low->a, low->b);
    a64_make_form(s, wants_low ? select_virtual(s, high->a) : ZERO_VIRTUAL, form);
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    a64_make(s, result, A64_ADC | A64_WIDE | direction, n, m);
}

void a64_select_low(Selection *s, IrValue value) {
    const IrInstruction *low = &s->code[value];
    if (s->facts[ssa_links(s->ssa, value)->next].reg != NO_VIRTUAL)
        return;
    Virtual result = select_virtual(s, value);
    if (low->operation >= IR_UMUL_LOW)
        multiply(s, result, A64_MADD, low, ZERO_VIRTUAL);
    else
        a64_make_form(
            s, result,
            a64_form(s, low->operation == IR_ADD_LOW ? A64_ADD : A64_SUB, IR_I64, low->a, low->b));
}
