// What is known of integers on the way into a loop, from their shapes and from the branches above.
#pragma once

#include "opt/loop/loop.h"

enum { MOST_GUARDS = 6 };

typedef struct {
    IrValue left;
    IrOperation relation;
    IrValue right;
} Comparison;

typedef struct {
    Comparison items[MOST_GUARDS];
    uint32_t count;
} Guards;

static inline bool is_strict(IrOperation relation) {
    return relation == IR_SLT || relation == IR_SGT || relation == IR_ULT || relation == IR_UGT;
}

static inline Comparison turned(Comparison fact) {
    return (Comparison){fact.right, ir_mirrored(fact.relation), fact.left};
}

static inline Interval whole_type(IrType type, bool is_signed) {
    __int128 count = (__int128)1 << 8 * ir_types[type].size;
    return is_signed ? (Interval){-(count >> 1), (count >> 1) - 1} : (Interval){0, count - 1};
}

static inline bool is_within(Interval part, Interval whole) {
    return part.low >= whole.low && part.high <= whole.high;
}

// What holds on the way to a successor of a block that ends in IR_IF.
Comparison guard_on_edge(Ssa *ssa, BlockId block, uint32_t index);
// What the nearest branches above a loop have found.
void guard_find_all(const Induction *l, Guards *guards);
Interval guard_interval(const Ssa *ssa, const Guards *guards, IrValue value, bool is_signed);
bool guard_implies(const Ssa *ssa, const Guards *guards, Comparison fact);
