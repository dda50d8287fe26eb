// What the passes that prune and lower switches share.
#pragma once

#include "opt/fold.h"

// The values from one to the other, extended to 64 bits as the switch's signedness says.
typedef struct {
    uint64_t low;
    uint64_t high;
} CaseRange;

// The values that a switch's subject may have, given its bounds.
static inline CaseRange switch_values(const IrSwitch *choice, Bounds bounds) {
    return choice->is_signed ? (CaseRange){bounds.low, bounds.high}
                             : (CaseRange){bounds.least, bounds.most};
}

// Cuts a case down to the values in `known`. Returns false, and leaves it alone, if it has none.
static inline bool switch_clip_case(const IrSwitch *choice, IrCase *one, CaseRange known) {
    uint64_t bias = (uint64_t)choice->is_signed << 63;
    uint64_t low = MAX(one->low ^ bias, known.low ^ bias);
    uint64_t high = MIN(one->high ^ bias, known.high ^ bias);
    if (low <= high)
        *one = (IrCase){low ^ bias, high ^ bias, one->label};
    return low <= high;
}

// Gives a switch that only picks constants one case, which finds them by arithmetic or loads. Its
// subject lies within `known`.
void switch_look_up(Optimizer *o, BlockId block, CaseRange known);
