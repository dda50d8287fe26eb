// A run of insertions that fills a vector, seen as that vector's lanes, so that a target can make
// them all at once.
#pragma once

#include "codegen/tuned/select.h"

enum { HALF_SIZE = 16, MOST_LANES = 2 * HALF_SIZE };

// A lane is a value, or with none the bytes that are given for it.
typedef struct {
    unsigned size;      // of each
    uint32_t undefined; // a bit for each lane that may be anything
    IrValue values[MOST_LANES];
    uint8_t bytes[2 * HALF_SIZE];
} Lanes;

static inline bool are_same(const IrValue *values, unsigned count) {
    return memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

// Looks back from the IR_INSERT `value`. Returns false if some lane is not known.
bool select_find_lanes(const Selection *s, IrValue value, Lanes *lanes);
// The vector of 16 bytes that all these lanes are taken from, if any. Notes each byte's place in
// it.
IrValue select_sole_source(const Selection *s, const IrValue *values, unsigned size, unsigned count,
                           uint8_t *places);
