// What the two ways of lowering a switch share.
#pragma once

#include "opt/pass.h"

// The values from one to the other, extended to 64 bits as the switch's signedness says.
typedef struct {
    uint64_t low;
    uint64_t high;
} Interval;

// Gives a switch that only picks constants one case, which finds them by arithmetic or loads. Its
// subject lies within `known`.
void switch_look_up(Optimizer *o, BlockId block, Interval known);
