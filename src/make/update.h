// Bringing targets up to date: the walk over the graph that decides which recipes run, and when.
#pragma once

#include "make/graph.h"

typedef enum { MAKEFILES_CURRENT, MAKEFILES_REMADE, MAKEFILES_FAILED } MakefileStatus;

// Remakes the makefiles, for real even under -n, -q and -t unless they are among `goals`. After
// MAKEFILES_REMADE the caller starts again. MAKEFILES_FAILED comes only under -k: the goals are
// still made, and the status is 2.
MakefileStatus update_makefiles(Make *make, const TargetList *goals);

// Makes the goals, and says which needed nothing. The outcome is the exit status. No job is running
// when it returns.
Outcome update_goals(Make *make, const TargetList *targets);

// Deletes the intermediate files that were made. Call it before leaving or starting again, whether
// the run succeeded, failed or was interrupted.
void remove_intermediates(Make *make, bool interrupted);
