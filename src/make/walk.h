// The walk over the graph, as those who choose its goals see it.
#pragma once

#include "make/graph_state.h"
#include "make/reader.h"

typedef struct {
    Target *target;
    const Makefile *makefile; // if it is one that is being remade
    Timestamp old_time;       // of a makefile
    Outcome outcome;
    bool ran_commands;
    bool is_reported; // as a missing makefile
    bool is_done;
} Goal;

typedef struct {
    Make *make;
    bool always_make;
    Goal *goal;
    unsigned depth;
} Walk;

// Starts all that the goal needs and that is ready. Returns true once it has its outcome.
bool advance_goal(Walk *walk, Goal *goal);
// Takes note of the jobs that have ended, after waiting for one if `block` is set.
// Returns whether there were any.
bool collect_jobs(Make *make, bool block);
// The time that those who need the target go by: with `::` rules, that after the last that ran.
Timestamp final_time(Make *make, Target *target);
