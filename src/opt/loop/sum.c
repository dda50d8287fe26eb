// Sums of multiples of values, in which the analysis of loops does its algebra before any code is
// made.
#include "opt/loop/loop.h"

bool sum_add_term(Sum *sum, Term term) {
    if (term.factor == 0)
        return true;
    if (term.atom.value == IR_NO_VALUE)
        term = (Term){term.scale, .factor = term.factor};
    if (term.atom.value == IR_NO_VALUE) {
        sum->constant = wrapping_sum(sum->constant, term.factor);
        return true;
    }
    for (uint32_t i = 0; i < sum->count; i++) {
        Term *known = &sum->terms[i];
        if (!atom_equals(known->atom, term.atom) || !atom_equals(known->scale, term.scale))
            continue;
        known->factor = wrapping_sum(known->factor, term.factor);
        if (known->factor == 0)
            memmove(known, known + 1, (--sum->count - i) * sizeof *known);
        return true;
    }
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

bool sum_add(Sum *sum, const Sum *other, int64_t factor) {
    sum->constant = wrapping_sum(sum->constant, wrapping_product(other->constant, factor));
    for (uint32_t i = 0; i < other->count; i++) {
        Term term = other->terms[i];
        term.factor = wrapping_product(term.factor, factor);
        if (!sum_add_term(sum, term))
            return false;
    }
    return true;
}

bool sum_distance(const Sum *a, const Sum *b, int64_t *distance) {
    if (a->count != b->count)
        return false;
    Sum difference = *a;
    bool is_constant = sum_add(&difference, b, -1) && difference.count == 0;
    *distance = difference.constant;
    return is_constant;
}

static IrValue emit_atom(Ssa *ssa, Atom atom, IrValue before) {
    IrValue value = ssa_resolve(ssa, atom.value);
    if (ssa_type(ssa, value) == IR_I64)
        return value;
    return ssa_insert(ssa, before, atom.extension ? atom.extension : IR_ZEXT, IR_I64, value, 0, 0);
}

static IrValue emit_term(Ssa *ssa, const Term *term, int64_t factor, IrValue before) {
    IrValue value = emit_atom(ssa, term->atom, before);
    if (term->scale.value != IR_NO_VALUE)
        value =
            ssa_insert(ssa, before, IR_MUL, IR_I64, value, emit_atom(ssa, term->scale, before), 0);
    if (factor == 1)
        return value;
    if (is_power_of_two(factor))
        return ssa_insert(ssa, before, IR_SHL, IR_I64, value,
                          ssa_integer(ssa, IR_I32, __builtin_ctzll(factor)), 0);
    return ssa_insert(ssa, before, IR_MUL, IR_I64, value, ssa_integer(ssa, IR_I64, factor), 0);
}

IrValue sum_emit(Ssa *ssa, const Sum *sum, IrValue before) {
    IrValue total = IR_NO_VALUE;
    for (uint32_t i = 0; i < sum->count; i++) {
        if (sum->terms[i].factor < 0)
            continue;
        IrValue part = emit_term(ssa, &sum->terms[i], sum->terms[i].factor, before);
        total = total ? ssa_insert(ssa, before, IR_ADD, IR_I64, total, part, 0) : part;
    }
    total = total ? sum_emit_offset(ssa, total, sum->constant, before)
                  : ssa_integer(ssa, IR_I64, sum->constant);
    for (uint32_t i = 0; i < sum->count; i++) {
        const Term *term = &sum->terms[i];
        if (term->factor < 0)
            total = ssa_insert(ssa, before, IR_SUB, IR_I64, total,
                               emit_term(ssa, term, wrapping_product(term->factor, -1), before), 0);
    }
    return total;
}

IrValue sum_emit_offset(Ssa *ssa, IrValue value, int64_t number, IrValue before) {
    IrType type = ssa_type(ssa, value);
    int64_t bits;
    if (ssa_is_constant(ssa, value, &bits))
        return ssa_integer(ssa, type, wrapping_sum(bits, number));
    if (number == 0)
        return value;
    return ssa_insert(ssa, before, IR_ADD, type, value, ssa_integer(ssa, type, number), 0);
}

IrValue sum_emit_cut(Ssa *ssa, IrValue value, IrType type, IrValue before) {
    int64_t bits;
    if (ssa_is_constant(ssa, value, &bits))
        return ssa_integer(ssa, type, bits);
    return type == IR_I64 ? value : ssa_insert(ssa, before, IR_TRUNCATE, type, value, 0, 0);
}
