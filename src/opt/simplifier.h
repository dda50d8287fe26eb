// What the parts of the simplifying pass share. Each rewrite looks at the instruction `here`, whose
// operands are simple already, and returns what is to replace it, or IR_NO_VALUE.
#pragma once

#include "opt/fold.h"

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    Conditions conditions;
    IrValue *numbered; // a hash table of the values that have been seen
    uint32_t numbered_mask;
    uint32_t numbered_room;
    IrValue here;
    int fuel;     // how many more rewrites the function's own instruction may lead to
    bool is_late; // forms may be chosen that suit the machine, and that other passes see less in
    bool changed;
} Simplifier;

// ---- simplify.c

// The simplest form of an instruction that is put before `here`.
IrValue simplify_add(Simplifier *s, IrInstruction instruction);
// An equal instruction that has been seen and that dominates `here`, or IR_NO_VALUE.
IrValue simplify_find(const Simplifier *s, IrInstruction instruction);

static inline IrValue simplify_convert(Simplifier *s, IrOperation operation, IrType type,
                                       IrValue a) {
    IrType from = ssa_type(s->ssa, a);
    if (from == type)
        return a;
    return simplify_add(s, (IrInstruction){from > type ? IR_TRUNCATE : operation, type, .a = a});
}

// Also for an operation with one operand, if `b` is IR_NO_VALUE.
static inline IrValue simplify_pair(Simplifier *s, IrOperation operation, IrValue a, IrValue b) {
    IrType type = ir_is_comparison(operation) ? IR_I32 : ssa_type(s->ssa, a);
    return simplify_add(s, (IrInstruction){operation, type, .a = a, .b = b});
}

static inline IrValue simplify_with(Simplifier *s, IrOperation operation, IrValue a, uint64_t b) {
    bool is_count = operation >= IR_SHL && operation <= IR_SAR;
    IrType type = is_count ? IR_I32 : ssa_type(s->ssa, a);
    return simplify_pair(s, operation, a, ssa_integer(s->ssa, type, (int64_t)b));
}

static inline Bounds simplify_bounds(const Simplifier *s, IrValue value) {
    return opt_range(s->o, &s->conditions, value);
}

// ---- simplify_rules.c

IrValue simplify_by_rules(Simplifier *s);

// ---- simplify_bits.c

// For an instruction that ignores some bits of an operand.
IrValue simplify_unwanted_bits(Simplifier *s);
// For the IR_AND or IR_OR of two comparisons of one value with constants.
IrValue simplify_intervals(Simplifier *s);
// For an IR_OR that gathers the bytes of one value in reverse.
IrValue simplify_byte_swap(Simplifier *s);
// Whether two counts add up to a multiple of `width`.
bool simplify_counts_complement(const Ssa *ssa, IrValue a, IrValue b, unsigned width);

// ---- simplify_division.c

IrValue simplify_division(Simplifier *s);
// For a division by a power of two, where a branch has found that nothing remains.
IrValue simplify_even_division(Simplifier *s);

// ---- simplify_lanes.c

// For an IR_EXTRACT or an IR_INSERT.
IrValue simplify_lanes(Simplifier *s);
