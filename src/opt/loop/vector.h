// The plan for doing a loop with vectors, which vector_plan.c makes and vector.c carries out.
#pragma once

#include "opt/loop/lanes.h"

enum { MOST_STREAMS = 16, MOST_CHECKS = 8 };

// A load or store of consecutive elements. All of a loop's go the same way.
typedef struct {
    IrValue instruction;
    Evolution address;
    bool is_store;
} Stream;

// What is known of one of the loop's values.
typedef struct {
    uint8_t size;      // how many of its low bytes matter to vector code; 0 if none do
    uint8_t reduction; // for a phi that gathers a result, the operation for lanes_reduce
    IrValue gatherer;  // the phi of that kind whose running result this is
    Lanes lanes;
} LaneFacts;

typedef struct {
    Rebuild *r;
    Ssa *ssa;
    uint32_t *numbers; // of the loop's values, in `facts`
    LaneFacts *facts;
    Stream streams[MOST_STREAMS];
    uint32_t stream_count;
    // Pairs of streams, in order, that must be found apart at run time.
    const Stream *checks[MOST_CHECKS][2];
    uint32_t check_count;
    int64_t direction; // 1 if the addresses rise, and -1 if they fall
    unsigned smallest; // of the sizes of lanes
    unsigned largest;
} VectorPlan;

static inline LaneFacts *vector_facts(const VectorPlan *p, IrValue value) {
    return &p->facts[p->numbers[value]];
}

static inline unsigned vector_size_of(const Ssa *ssa, IrValue value) {
    return ir_types[ssa_type(ssa, value)].size;
}

// Finds the streams, reductions and sizes. Returns false if the loop is not for vectors.
bool vector_plan(VectorPlan *p, Rebuild *r);
// Finds the checks that doing `count` rounds at once needs. Returns false if they would surely
// fail.
bool vector_find_checks(VectorPlan *p, unsigned count);
// Computes in the preheader whether all of them pass. IR_NO_VALUE if there are none.
IrValue vector_emit_checks(const VectorPlan *p, unsigned count);
// If a value is the lesser or greater of its arms, the relation of the first to the second when the
// first is chosen; otherwise IR_NOTHING.
IrOperation vector_extreme(const Ssa *ssa, IrValue value);
