// Doing without divisions: by a constant with a multiplication, and for a remainder with the
// quotient that is worked out anyway.
#include "codegen/division.h"
#include "opt/simplifier.h"

static IrValue unsigned_quotient(Simplifier *s, IrValue n, uint64_t divisor) {
    IrType type = ssa_type(s->ssa, n);
    uint64_t most = simplify_bounds(s, n).most;
    IrValue wide = simplify_convert(s, IR_ZEXT, IR_I64, n);
    Reciprocal by = most <= UINT32_MAX ? reciprocal_up_to(divisor, most, 16) : (Reciprocal){0};
    if (by.multiplier != 0 && by.multiplier <= UINT32_MAX && by.shift < 64) {
        wide = simplify_with(s, IR_MUL, wide, by.multiplier);
    } else if ((by = reciprocal_up_to(divisor, most, 64)).multiplier != 0) {
        wide = simplify_with(s, IR_UMUL_HIGH, wide, by.multiplier);
        by.shift -= 64;
    } else if (divisor % 2 == 0) {
        unsigned zeros = __builtin_ctzll(divisor);
        return simplify_with(s, IR_UDIV, simplify_with(s, IR_SHR, n, zeros), divisor >> zeros);
    } else {
        by = reciprocal_unsigned64(divisor);
        IrValue high = simplify_with(s, IR_UMUL_HIGH, wide, by.multiplier);
        IrValue half = simplify_with(s, IR_SHR, simplify_pair(s, IR_SUB, wide, high), 1);
        wide = simplify_pair(s, IR_ADD, half, high);
    }
    return simplify_convert(s, IR_TRUNCATE, type, simplify_with(s, IR_SHR, wide, by.shift));
}

static IrValue exact_quotient(Simplifier *s, IrValue n, uint64_t divisor) {
    unsigned zeros = __builtin_ctzll(divisor);

    return simplify_with(s, IR_MUL, simplify_with(s, IR_SAR, n, zeros),
                         odd_inverse(divisor >> zeros));
}

// `divisor` is 2 or more.
static IrValue signed_quotient(Simplifier *s, IrValue n, uint64_t divisor) {
    IrType type = ssa_type(s->ssa, n);
    unsigned width = ir_width(type);
    IrValue sign = simplify_with(s, IR_SAR, n, width - 1);
    if (is_power_of_two(divisor)) {
        unsigned zeros = __builtin_ctzll(divisor);
        IrValue bias = simplify_with(s, IR_SHR, sign, width - zeros);
        return simplify_with(s, IR_SAR, simplify_pair(s, IR_ADD, n, bias), zeros);
    }
    Reciprocal by = reciprocal_up_to(divisor, (uint64_t)1 << (width - 1), width);
    IrValue product;
    if (type == IR_I32) {
        product = simplify_with(s, IR_MUL, simplify_convert(s, IR_SEXT, IR_I64, n), by.multiplier);
    } else {
        product = simplify_with(s, IR_SMUL_HIGH, n, by.multiplier);
        if (by.multiplier > INT64_MAX)
            product = simplify_pair(s, IR_ADD, product, n);
        by.shift -= 64;
    }
    IrValue floor = simplify_with(s, IR_SAR, product, by.shift);
    return simplify_pair(s, IR_SUB, simplify_convert(s, IR_TRUNCATE, type, floor), sign);
}

static IrValue remainder_from(Simplifier *s, const IrInstruction *division, IrValue quotient) {
    return simplify_pair(s, IR_SUB, division->a, simplify_pair(s, IR_MUL, quotient, division->b));
}

// Works out a quotient where its remainder stands, which then follows from it.
static IrValue divide_before(Ssa *ssa, IrValue remainder, IrOperation operation) {
    IrInstruction *old = ssa_at(ssa, remainder);
    IrValue quotient = ssa_insert(ssa, remainder, operation, old->type, old->a, old->b, 0);
    old->b = ssa_insert(ssa, remainder, IR_MUL, old->type, quotient, old->b, 0);
    old->operation = IR_SUB;
    return quotient;
}

IrValue simplify_division(Simplifier *s) {
    enum { TO_REMAINDER = IR_SREM - IR_SDIV };
    const IrInstruction *division = ssa_at(s->ssa, s->here);
    bool is_remainder = division->operation >= IR_SREM;
    IrInstruction partner = {division->operation + (is_remainder ? -TO_REMAINDER : TO_REMAINDER),
                             division->type, .a = division->a, .b = division->b};
    int64_t divisor;
    bool is_by_constant = ssa_is_constant(s->ssa, division->b, &divisor) && divisor > 1;
    if (!is_by_constant || (opt_favours_size(s->o) && !(division->notes & IR_EXACT))) {
        IrValue other = simplify_find(s, partner);
        if (other == IR_NO_VALUE || ssa_at(s->ssa, other)->notes & IR_EXACT ||
            !opt_may_rewrite(s->o))
            return IR_NO_VALUE;
        return is_remainder ? remainder_from(s, division, other)
                            : divide_before(s->ssa, other, division->operation);
    }
    if (!opt_may_rewrite(s->o))
        return IR_NO_VALUE;
    if (is_remainder)
        return remainder_from(s, division, simplify_add(s, partner));
    if (division->operation == IR_UDIV)
        return unsigned_quotient(s, division->a, divisor);
    return division->notes & IR_EXACT ? exact_quotient(s, division->a, divisor)
                                      : signed_quotient(s, division->a, divisor);
}

IrValue simplify_even_division(Simplifier *s) {
    const IrInstruction *division = ssa_at(s->ssa, s->here);
    int64_t divisor;
    if (division->operation != IR_SDIV || !ssa_is_constant(s->ssa, division->b, &divisor) ||
        divisor < 2 || !is_power_of_two(divisor))
        return IR_NO_VALUE;
    if (simplify_bounds(s, division->a).bits & (divisor - 1) || !opt_may_rewrite(s->o))
        return IR_NO_VALUE;
    return simplify_with(s, IR_SAR, division->a, __builtin_ctzll(divisor));
}
