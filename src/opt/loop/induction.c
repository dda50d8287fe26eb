// Which of a loop's integers change in even steps, and in which round its last test fails.
//
// An extension moves inside a sum only where the sum cannot wrap: because the source promises so,
// or because the test keeps the counter within bounds.
#include "opt/loop/guard.h"

// FUEL bounds the instructions that one question looks at, and so the depth of recursion.
enum { FUEL = 32 };

// `value` less its constant part, which is added to `*offset`.
static IrValue strip_offset(const Ssa *ssa, IrValue value, int64_t *offset) {
    const IrInstruction *instruction = ssa_at(ssa, value);
    int64_t bits;
    if ((instruction->operation != IR_ADD && instruction->operation != IR_SUB) ||
        !ssa_is_constant(ssa, instruction->b, &bits))
        return value;
    *offset =
        wrapping_sum(*offset, wrapping_product(bits, instruction->operation == IR_ADD ? 1 : -1));
    return ssa_resolve(ssa, instruction->a);
}

// Whether a value is the counter plus a constant, which never wraps as the extension reads it.
static bool is_kept_in_bounds(const Induction *l, IrValue value, IrOperation extension) {
    int64_t offset = 0;
    if (!l->is_bounded || strip_offset(l->ssa, value, &offset) != l->counter)
        return false;
    Interval whole = whole_type(ssa_type(l->ssa, value), extension == IR_SEXT);
    return is_within(l->span, whole) &&
           is_within((Interval){l->span.low + offset, l->span.high + offset}, whole);
}

// ---- Evolution

typedef struct {
    const Induction *l;
    Evolution *result;
    unsigned fuel;
} Walk;

static int64_t extended_bits(const IrInstruction *constant, IrOperation extension) {
    int64_t bits = ir_constant_bits(constant);
    return extension == IR_ZEXT ? (int64_t)(bits & whole_type(constant->type, false).high) : bits;
}

// Whether extending the result is the same as working on extended operands.
static bool is_exact(const Induction *l, IrValue value, IrOperation extension) {
    return extension == IR_NOTHING ||
           (extension == IR_SEXT && ssa_at(l->ssa, value)->notes & IR_NO_SIGNED_WRAP) ||
           is_kept_in_bounds(l, value, extension);
}

// The step of a header's phi, as a term with no atom.
static bool find_step(const Induction *l, IrValue phi, IrOperation extension, Term *step) {
    const Ssa *ssa = l->ssa;
    bool is_bounded = is_kept_in_bounds(l, phi, extension);
    *step = (Term){0};
    IrValue value = loop_next_input(l, phi);
    for (unsigned links = 0; value != phi; links++) {
        const IrInstruction *next = ssa_at(ssa, value);
        if (links == FUEL || (next->operation != IR_ADD && next->operation != IR_SUB) ||
            (!is_bounded && !is_exact(l, value, extension)) || step->scale.value)
            return false;
        bool is_turned = next->operation == IR_ADD && !loop_defines(l, ssa_resolve(ssa, next->a));
        IrValue amount = ssa_resolve(ssa, is_turned ? next->a : next->b);
        int64_t sign = next->operation == IR_ADD ? 1 : -1;
        int64_t bits;
        if (ssa_is_constant(ssa, amount, &bits))
            step->factor = wrapping_sum(step->factor, wrapping_product(bits, sign));
        else if (links == 0 && !loop_defines(l, amount))
            *step = (Term){.scale = {amount, extension}, .factor = sign};
        else
            return false;
        value = ssa_resolve(ssa, is_turned ? next->b : next->a);
    }
    return true;
}

// The functions below add `term` to the result: its atom, times its scale and factor.
static bool add_evolution(Walk *w, Term term);

static Term part_of(Term whole, IrValue value, int64_t factor) {
    return (Term){
        {value, whole.atom.extension}, whole.scale, wrapping_product(whole.factor, factor)};
}

static bool add_number(Walk *w, Term term, int64_t number) {
    return sum_add_term(&w->result->start, part_of(term, IR_NO_VALUE, number));
}

static bool add_phi(Walk *w, Term term) {
    Term step;
    IrValue phi = term.atom.value;
    if (ssa_block_of(w->l->ssa, phi) != w->l->header ||
        !find_step(w->l, phi, term.atom.extension, &step) || (step.scale.value && term.scale.value))
        return false;
    Atom scale = step.scale.value ? step.scale : term.scale;
    if (w->result->stride != 0 && !atom_equals(w->result->scale, scale))
        return false;
    w->result->scale = scale;
    w->result->stride = wrapping_sum(w->result->stride, wrapping_product(step.factor, term.factor));
    return add_evolution(w, part_of(term, loop_first_input(w->l, phi), 1));
}

static bool add_product(Walk *w, Term term, const IrInstruction *product) {
    const Ssa *ssa = w->l->ssa;
    IrValue left = ssa_resolve(ssa, product->a);
    IrValue right = ssa_resolve(ssa, product->b);
    int64_t bits;
    if (product->operation == IR_SHL)
        return ssa_is_constant(ssa, right, &bits) && bits >= 0 &&
               bits < 8 * ir_types[product->type].size - 1 &&
               add_evolution(w, part_of(term, left, (int64_t)1 << bits));
    if (ssa_is_constant(ssa, right, &bits))
        return add_evolution(w, part_of(term, left, bits));
    IrValue scale = loop_defines(w->l, right) ? left : right;
    if (term.scale.value || loop_defines(w->l, scale))
        return false;
    term.scale = (Atom){scale, term.atom.extension};
    return add_evolution(w, part_of(term, scale == left ? right : left, 1));
}

// A value from before the loop is only parted from its constant and its extension, so that nothing
// is computed twice.
static bool add_invariant(Walk *w, Term term) {
    const Ssa *ssa = w->l->ssa;
    const IrInstruction *instruction = ssa_at(ssa, term.atom.value);
    if (instruction->operation == IR_CONSTANT)
        return add_number(w, term, extended_bits(instruction, term.atom.extension));
    if (instruction->operation == IR_UNDEFINED)
        return false;
    int64_t offset = 0;
    IrValue rest = strip_offset(ssa, term.atom.value, &offset);
    bool is_from_earlier_loop =
        !ssa_in_loop(ssa, ssa_block(ssa, ssa_block_of(ssa, rest))->loop, w->l->header);
    if (offset != 0 && !is_from_earlier_loop &&
        is_exact(w->l, term.atom.value, term.atom.extension))
        return add_number(w, term, offset) && add_evolution(w, part_of(term, rest, 1));
    return sum_add_term(&w->result->start, term);
}

static bool add_evolution(Walk *w, Term term) {
    const Induction *l = w->l;
    IrValue value = term.atom.value = ssa_resolve(l->ssa, term.atom.value);
    const IrInstruction *instruction = ssa_at(l->ssa, value);
    if (w->fuel == 0 || instruction->type < IR_I8 || instruction->type > IR_I64)
        return false;
    w->fuel--;
    if (instruction->type == IR_I64)
        term.atom.extension = IR_NOTHING;
    if (!loop_defines(l, value))
        return add_invariant(w, term);
    IrOperation extension = term.atom.extension;
    switch (instruction->operation) {
    case IR_PHI:
        return add_phi(w, term);
    case IR_SEXT:
    case IR_ZEXT:
        term.atom = (Atom){instruction->a, instruction->operation};
        return (extension != IR_ZEXT || instruction->operation == IR_ZEXT) &&
               add_evolution(w, term);
    case IR_TRUNCATE:
        return extension == IR_NOTHING && add_evolution(w, part_of(term, instruction->a, 1));
    case IR_ADD:
    case IR_SUB: {
        int64_t sign = instruction->operation == IR_ADD ? 1 : -1;
        int64_t bits;
        return is_exact(l, value, extension) &&
               add_evolution(w, part_of(term, instruction->a, 1)) &&
               (ssa_is_constant(l->ssa, instruction->b, &bits)
                    ? add_number(w, term, wrapping_product(bits, sign))
                    : add_evolution(w, part_of(term, instruction->b, sign)));
    }
    case IR_NEG:
        return is_exact(l, value, extension) && add_evolution(w, part_of(term, instruction->a, -1));
    case IR_MUL:
    case IR_SHL:
        return is_exact(l, value, extension) && add_product(w, term, instruction);
    default:
        return false;
    }
}

bool loop_evolution(const Induction *l, IrValue value, IrOperation extension,
                    Evolution *evolution) {
    evolution->start.count = 0;
    evolution->start.constant = evolution->stride = 0;
    evolution->scale = (Atom){0};
    Walk walk = {l, evolution, FUEL};
    return add_evolution(&walk, (Term){{value, extension}, .factor = 1});
}

bool loop_address(const Induction *l, IrValue access, Evolution *evolution) {
    const IrInstruction *instruction = ssa_at(l->ssa, access);
    return loop_evolution(l, instruction->a, IR_NOTHING, evolution) &&
           sum_add_term(&evolution->start, (Term){.factor = (int32_t)instruction->c});
}

// ---- The test

static bool find_test(Induction *l) {
    Ssa *ssa = l->ssa;
    if (ssa_terminator(ssa, l->latch)->operation != IR_IF)
        return false;
    l->exit = ssa_successor(ssa, l->latch, 0) == l->header;
    if (ssa_in_loop(ssa, l->id, ssa_successor(ssa, l->latch, l->exit)))
        return false;
    Comparison fact = guard_on_edge(ssa, l->latch, !l->exit);
    if (loop_defines(l, fact.right))
        fact = turned(fact);
    IrValue counter = fact.left;
    if (ssa_at(ssa, counter)->operation == IR_SEXT || ssa_at(ssa, counter)->operation == IR_ZEXT)
        counter = ssa_resolve(ssa, ssa_at(ssa, counter)->a);
    int64_t offset = 0;
    counter = strip_offset(ssa, strip_offset(ssa, counter, &offset), &offset);
    if (loop_defines(l, fact.right) || fact.relation == IR_EQ ||
        ssa_type(ssa, fact.left) > IR_I64 || !ssa_is_phi_of(ssa, counter, l->header))
        return false;
    l->counter = counter;
    l->tested = fact.left;
    l->relation = fact.relation;
    l->bound = fact.right;
    return true;
}

// A counter that moves by one, from short of its bound, meets the bound before it can wrap.
static void order_inequality(Induction *l, const Guards *guards, int64_t step) {
    static const IrOperation orders[2][2] = {{IR_SGT, IR_UGT}, {IR_SLT, IR_ULT}};
    for (size_t i = 0; i < 2 && l->relation == IR_NE && (step == 1 || step == -1); i++) {
        Comparison fact = {loop_first_input(l, l->counter), orders[step > 0][i], l->bound};
        if (guard_implies(l->ssa, guards, fact))
            l->relation = fact.relation;
    }
}

static void bound_counter(Induction *l) {
    const Ssa *ssa = l->ssa;
    int64_t step = 0;
    IrValue next = loop_next_input(l, l->counter);
    if (strip_offset(ssa, next, &step) != l->counter || step == 0 ||
        (l->tested != next && l->tested != l->counter))
        return;
    Guards guards;
    guard_find_all(l, &guards);
    if (l->tested == next)
        order_inequality(l, &guards, step);
    if (l->relation == IR_NE || loop_is_less(l->relation) != (step > 0))
        return;
    IrValue start = loop_first_input(l, l->counter);
    bool is_signed = ir_is_signed_comparison(l->relation);
    l->is_entered = l->tested == next &&
                    guard_implies(ssa, &guards, (Comparison){start, l->relation, l->bound});
    Interval span = guard_interval(ssa, &guards, start, is_signed);
    Interval bound = guard_interval(ssa, &guards, l->bound, is_signed);
    int64_t overshoot = l->tested == next ? 0 : step;
    if (step > 0) {
        __int128 last = bound.high - is_strict(l->relation) + overshoot;
        span.high = l->is_entered ? last : MAX(span.high, last);
    } else {
        __int128 last = bound.low + is_strict(l->relation) + overshoot;
        span.low = l->is_entered ? last : MIN(span.low, last);
    }
    Interval whole = whole_type(ssa_type(ssa, next), is_signed);
    __int128 ahead = step - overshoot;
    l->span = span;
    l->is_bounded = span.low <= span.high && is_within(span, whole) &&
                    is_within((Interval){span.low + ahead, span.high + ahead}, whole);
}

// ---- The number of rounds

static uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

bool loop_leaves_only_by_test(const Induction *l) {
    if (!l->has_one_exit)
        return false;
    FOR_EACH_BLOCK_IN (block, l->ssa, l->id)
        FOR_EACH_VALUE (value, l->ssa, block)
            if (ssa_at(l->ssa, value)->operation == IR_CALL &&
                ssa_has_effect(l->ssa, ssa_at(l->ssa, value)))
                return false;
    return true;
}

// Whether the loop must end at its test, since it would otherwise walk out of an object.
static bool must_end(const Induction *l) {
    if (!loop_leaves_only_by_test(l))
        return false;
    FOR_EACH_VALUE (value, l->ssa, l->header) {
        IrOperation operation = ssa_at(l->ssa, value)->operation;
        Evolution address;
        if ((operation == IR_LOAD || operation == IR_STORE) && loop_address(l, value, &address) &&
            address.stride != 0 && !address.scale.value)
            return true;
    }
    return false;
}

// Whether 64 bits step up to their bound and not around it. If a power of two went round, it would
// do so for ever.
static bool reaches_bound(const Induction *l) {
    unsigned notes = ssa_at(l->ssa, loop_next_input(l, l->counter))->notes;
    if (l->is_bounded ||
        (magnitude(l->stride) == 1 && (l->relation == IR_NE || is_strict(l->relation))))
        return true;
    if (l->tested == loop_next_input(l, l->counter) && l->relation != IR_NE &&
        notes & (ir_is_signed_comparison(l->relation) ? IR_NO_SIGNED_WRAP : IR_IN_OBJECT))
        return true;
    return is_power_of_two(magnitude(l->stride)) && must_end(l);
}

// How far the tested value has to go from its first, with `extra` added.
static bool find_distance(const Induction *l, int64_t extra, Sum *distance) {
    int64_t sign = l->stride > 0 ? 1 : -1;
    *distance = (Sum){.constant = extra};
    return sum_add(distance, &l->limit, sign) && sum_add(distance, &l->first, -sign);
}

static void count_constant_rounds(Induction *l, uint64_t distance) {
    uint64_t stride = magnitude(l->stride);
    if (l->relation == IR_NE) {
        distance &= whole_type(ssa_type(l->ssa, l->tested), false).high;
        l->is_counted = distance % stride == 0;
    } else if (ssa_type(l->ssa, l->tested) != IR_I64 || ir_is_signed_comparison(l->relation)) {
        distance = (l->first.constant < l->limit.constant) == (l->stride > 0) ? distance : 0;
    } else {
        bool is_below = (uint64_t)l->first.constant < (uint64_t)l->limit.constant;
        distance = is_below == (l->stride > 0) ? distance : 0;
    }
    l->rounds = (Sum){.constant = (int64_t)(distance / stride + (distance % stride != 0) + 1)};
    l->has_plain_rounds = l->is_counted;
}

static void count_rounds(Induction *l) {
    bool is_wide = ssa_type(l->ssa, l->tested) == IR_I64;
    IrOperation extension = l->relation == IR_NE                   ? IR_NOTHING
                            : ir_is_signed_comparison(l->relation) ? IR_SEXT
                                                                   : IR_ZEXT;
    Evolution tested;
    Evolution bound;
    if (!loop_evolution(l, l->tested, extension, &tested) || tested.scale.value ||
        tested.stride == 0 || magnitude(tested.stride) > INT32_MAX ||
        !loop_evolution(l, l->bound, extension, &bound))
        return;
    l->first = tested.start;
    l->limit = bound.start;
    l->stride = tested.stride;
    if (l->relation != IR_NE && loop_is_less(l->relation) != (l->stride > 0))
        return;
    if (l->relation != IR_NE && !is_strict(l->relation))
        l->limit.constant = wrapping_sum(l->limit.constant, l->stride > 0 ? 1 : -1);
    Sum distance;
    if (!find_distance(l, 0, &distance) ||
        ((is_wide || l->relation == IR_NE) && !(l->relation == IR_NE && distance.count == 0) &&
         !reaches_bound(l)))
        return;
    l->is_counted = true;
    if (distance.count == 0 && (l->relation == IR_NE || l->first.count == 0)) {
        count_constant_rounds(l, distance.constant);
    } else if (l->is_entered && distance.count == 0) {
        uint64_t stride = magnitude(l->stride);
        l->rounds = (Sum){.constant = (int64_t)((distance.constant + stride - 1) / stride + 1)};
        l->has_plain_rounds = true;
    } else if (magnitude(l->stride) == 1 && (l->is_entered || (l->relation == IR_NE && is_wide))) {
        l->has_plain_rounds = find_distance(l, 1, &l->rounds);
    }
}

IrValue loop_emit_rounds(const Induction *l) {
    Ssa *ssa = l->ssa;
    IrValue before = loop_threshold(l);
    if (l->has_plain_rounds)
        return sum_emit(ssa, &l->rounds, before);
    uint64_t stride = magnitude(l->stride);
    IrType type = ssa_type(ssa, l->tested);
    Sum distance;
    find_distance(l, l->relation == IR_NE ? 0 : (int64_t)stride - 1, &distance);
    IrValue count = sum_emit(ssa, &distance, before);
    if (l->relation == IR_NE && type != IR_I64)
        count =
            ssa_insert(ssa, before, IR_ZEXT, IR_I64, sum_emit_cut(ssa, count, type, before), 0, 0);
    if (stride != 1)
        count = ssa_insert(ssa, before, IR_UDIV, IR_I64, count,
                           ssa_integer(ssa, IR_I64, (int64_t)stride), 0);
    if (l->relation != IR_NE && !l->is_entered) {
        IrOperation below =
            type == IR_I64 && !ir_is_signed_comparison(l->relation) ? IR_ULT : IR_SLT;
        IrValue first = sum_emit(ssa, &l->first, before);
        IrValue passes = ssa_insert(ssa, before, l->stride > 0 ? below : ir_mirrored(below), IR_I32,
                                    first, sum_emit(ssa, &l->limit, before), 0);
        count =
            ssa_insert(ssa, before, IR_SELECT, IR_I64, passes, count, ssa_integer(ssa, IR_I64, 0));
    }
    return sum_emit_offset(ssa, count, 1, before);
}

IrValue loop_emit_value_in(const Induction *l, const Evolution *evolution, IrValue round,
                           IrValue before) {
    Sum sum = evolution->start;
    Term advance = {{.value = round}, evolution->scale, evolution->stride};
    int64_t bits;
    if (ssa_is_constant(l->ssa, round, &bits))
        advance = part_of(advance, IR_NO_VALUE, bits);
    if (sum.count == MOST_TERMS)
        sum = sum_of(sum_emit(l->ssa, &sum, before));
    sum_add_term(&sum, advance);
    return sum_emit(l->ssa, &sum, before);
}

bool loop_study(Induction *l, Ssa *ssa, LoopId loop) {
    BlockId header = ssa->loops.items[loop].header;
    if (ssa_block(ssa, header)->predecessors.count != 2)
        return false;
    *l = (Induction){ssa, loop, loop_preheader(ssa, loop), .header = header};
    l->entry = ssa_predecessor(ssa, header, 1) == l->preheader;
    l->latch = ssa_predecessor(ssa, header, !l->entry);
    if (l->preheader == NO_BLOCK)
        return false;
    if (find_test(l)) {
        l->has_one_exit = ssa_sole_exit(ssa, loop).block != NO_BLOCK;
        bound_counter(l);
        count_rounds(l);
    }
    return true;
}

void loop_count_uses(const Induction *l, uint32_t *counts) {
    const Ssa *ssa = l->ssa;
    FOR_EACH_BLOCK_IN (block, ssa, l->id)
        FOR_EACH_VALUE (value, ssa, block)
            counts[value] = 0;
    FOR_EACH_BLOCK_IN (block, ssa, l->id)
        FOR_EACH_VALUE (value, ssa, block)
            FOR_EACH_OPERAND (operand, ssa, value) {
                *operand = ssa_resolve(ssa, *operand);
                if (loop_defines(l, *operand))
                    counts[*operand]++;
            }
}
