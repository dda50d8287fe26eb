// Running the passes on one function.
#pragma once

#include "opt/pass.h"

typedef enum {
    PHASE_EARLY, // before anything is inlined into the function
    PHASE_MAIN,  // after that; what this leaves is what callers inline
    PHASE_LATE,  // on a function that is emitted, and can no longer be inlined
    PHASE_COUNT
} Phase;

// Forgets which passes have run, as `o->ssa` is now another function.
void opt_begin_function(Optimizer *o);
// Runs the phase's passes for the dialect's level on `o->ssa`, which is tidy before and after.
// Under -fpasses, the main phase runs the list and the others do nothing.
void opt_run_phase(Optimizer *o, Phase phase);
// Runs a pass that looks beyond the function, and so is in no phase, unless -fpasses leaves it out.
// Returns whether it changed anything.
bool opt_run_step(Optimizer *o, const char *name, Pass *pass);
// Verifies and prints a tidy function as the options ask, now that the step `name` has made it.
void opt_observe(Optimizer *o, const char *name);
// Prints the function, if the options ask for its final form.
void opt_observe_result(Optimizer *o);
