// How many recipes may run at once: -j, -l and the jobserver.
#pragma once

#include "base/jobserver.h"
#include "make/make.h"

typedef struct {
    Arena *arena;
    const char *name; // of the pool, for --jobserver-auth; NULL if there is none
    const char *fifo; // to be removed at the end
    Jobserver pool;
    Vector(unsigned char) tokens; // one for each slot in use but the first
    unsigned used;
} Slots;

// Returns false if the parent's pool cannot be reached.
bool slots_join(Slots *slots, const char *name);
// Starts a pool of `count` slots, as a named pipe or a plain one.
void slots_serve(Make *make, Slots *slots, unsigned count, bool is_named);
// Leaves the pool, if there is one, and returns what was taken from it.
void slots_close(Slots *slots);

// Takes a slot if one is free. If not, `*awaited` is a descriptor that becomes readable when one
// may be, or -1 if a job must end first.
bool slots_take(const Make *make, Slots *slots, int *awaited);
void slots_give(Slots *slots);

// The two descriptors that a recursive command inherits, or NULL.
const int *slots_inherited(const Slots *slots, int descriptors[2]);
