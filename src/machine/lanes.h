// The instructions with which a machine works on all the lanes of a vector, beyond the IR's own
// operations. The optimiser asks for them by name, as it would for any intrinsic.
#pragma once

#include "machine/features.h"

typedef enum {
    LANES_ADD, // these five, in the IR's order, only for vectors of 8 bytes, which it has not
    LANES_SUBTRACT,
    LANES_AND,
    LANES_OR,
    LANES_XOR,
    LANES_MULTIPLY,
    LANES_MULTIPLY_HALVES, // the unsigned lower halves of the lanes
    LANES_SHIFT_LEFT,      // these three by an immediate, from 1 to less than the lane's bits
    LANES_SHIFT_RIGHT,
    LANES_SHIFT_SIGNED,
    LANES_SHIFT_ALL_LEFT, // these three by an int, or by the first 8 bytes of a vector
    LANES_SHIFT_ALL_RIGHT,
    LANES_SHIFT_ALL_SIGNED,
    LANES_SHIFT_EACH_LEFT, // these three by the same lane of a vector
    LANES_SHIFT_EACH_RIGHT,
    LANES_SHIFT_EACH_SIGNED,
    LANES_AND_NOT, // the second operand, without the bits of the first
    LANES_CHOOSE,  // the second operand where the first has ones, and elsewhere the third
    LANES_EQUAL,   // a comparison sets all the bits of a lane, or none
    LANES_GREATER, // signed
    LANES_GREATER_UNSIGNED,
    LANES_LEAST_SIGNED,
    LANES_GREATEST_SIGNED,
    LANES_LEAST_UNSIGNED,
    LANES_GREATEST_UNSIGNED,
    LANES_FLOAT_EQUAL,
    LANES_FLOAT_UNEQUAL,
    LANES_FLOAT_LESS,
    LANES_FLOAT_NOT_GREATER,
    LANES_SQUARE_ROOT,
    LANES_TO_FLOAT, // these two between floats and signed integers of the same size
    LANES_FROM_FLOAT,
    LANES_BROADCAST, // the first lane of 16 bytes, to all those of 32
    LANES_HALF,      // of 32 bytes, as the immediate says

    // The rest are for 16 bytes only.
    LANES_INTERLEAVE_LOW,
    LANES_INTERLEAVE_HIGH,
    LANES_WIDEN_LOW, // these four extend the lanes of one half
    LANES_WIDEN_HIGH,
    LANES_WIDEN_LOW_SIGNED,
    LANES_WIDEN_HIGH_SIGNED,
    LANES_CUT,         // the lower halves of the lanes of two vectors
    LANES_PACK,        // those of two vectors, each of which fits half its size as a signed number
    LANES_SLIDE_DOWN,  // all bytes, by the immediate, with anything above
    LANES_SUM,         // of all lanes, in the first
    LANES_SPLAT,       // the first lane, to all
    LANES_FROM_SCALAR, // an integer, with zeros above
    LANES_TO_SCALAR,
} LaneOperation;

typedef struct {
    uint8_t operation; // a LaneOperation
    uint8_t size;      // of a lane; 0 if it does not matter
    uint8_t immediate; // if not 0, one that the instruction must be given
    const char *name;  // NULL ends the list
    FeatureSet needs;
} LaneInstruction;

// The row of `list` for an operation on lanes of `size` bytes, if the features are enough for it.
static inline const LaneInstruction *lane_instruction(const LaneInstruction *list,
                                                      FeatureSet features, LaneOperation operation,
                                                      unsigned size) {
    for (const LaneInstruction *row = list; row->name; row++)
        if (row->operation == operation && (row->size == size || row->size == 0) &&
            !(row->needs & ~features))
            return row;
    return NULL;
}

extern const LaneInstruction x86_64_lanes[], aarch64_lanes[];
