// Making vector code, or only reckoning what it would cost and whether the machine can do it.
#pragma once

#include "opt/loop/loop.h"

enum { NARROW_VECTOR = 16, WIDE_VECTOR = 32, MOST_PARTS = 8 };

typedef struct {
    Optimizer *o;
    Ssa *ssa;
    unsigned bytes; // of a vector
    unsigned count; // of the rounds that are done at once
    IrValue setup;  // what is the same in all rounds goes before this
    IrValue before; // and the rest before this. Without it, all results are IR_NO_VALUE.
    uint32_t cost;
    bool has_failed;
} LaneBuilder;

// One value in `count` rounds, or its low `size` bytes, in as many vectors as that takes.
typedef struct {
    IrValue parts[MOST_PARTS];
    unsigned size;
} Lanes;

static inline unsigned lanes_part_count(const LaneBuilder *b, unsigned size) {
    return b->count * size / b->bytes;
}

// The type of a vector of integers, or of floats.
IrType lanes_type(const LaneBuilder *b, unsigned size, bool is_float);
bool lanes_have(const LaneBuilder *b, LaneOperation operation, unsigned size);
// Operands may be vectors of any type, and the second may be left out.
IrValue lanes_apply(LaneBuilder *b, LaneOperation operation, unsigned size, IrValue left,
                    IrValue right);
IrValue lanes_shift(LaneBuilder *b, LaneOperation operation, unsigned size, IrValue vector,
                    unsigned count);
// The same for IR_ADD to IR_MUL, and IR_FADD to IR_FDIV.
IrValue lanes_combine(LaneBuilder *b, IrOperation operation, unsigned size, IrValue left,
                      IrValue right);
// A mask for a comparison of integers or floats, or if `*is_inverted` is set for its opposite.
IrValue lanes_compare(LaneBuilder *b, IrOperation relation, unsigned size, IrValue left,
                      IrValue right, bool *is_inverted);
IrValue lanes_choose(LaneBuilder *b, unsigned size, IrValue mask, IrValue chosen, IrValue other);
// `left` where it stands in the relation to `right`, and elsewhere `right`. For integers.
IrValue lanes_extreme(LaneBuilder *b, IrOperation relation, unsigned size, IrValue left,
                      IrValue right);
IrValue lanes_cast(LaneBuilder *b, IrValue vector, IrType type);

// A vector with a scalar from before the loop, or its low bytes, in every lane.
IrValue lanes_splat(LaneBuilder *b, IrValue scalar, unsigned size);
IrValue lanes_number(LaneBuilder *b, int64_t number, unsigned size);
// A vector of 16 bytes with first, first + step and so on.
IrValue lanes_series(LaneBuilder *b, int64_t first, int64_t step, unsigned size);
// Cuts or extends each lane.
Lanes lanes_resize(LaneBuilder *b, Lanes lanes, unsigned size, bool is_signed);
// Brings all lanes together, by an operation for lanes_combine or a relation for lanes_extreme.
IrValue lanes_reduce(LaneBuilder *b, IrOperation operation, Lanes lanes, IrType type);
