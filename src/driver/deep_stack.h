// Gives the main thread the stack that the limits on nesting need, whatever `ulimit` says.
#pragma once

#include "base/arena.h"

#include <sys/resource.h>

// Calls `work(argument)` on a stack of its own, and leaves the process's limits alone.
void run_on_own_stack(Arena *arena, void (*work)(void *), void *argument);

// The same, but where it can it just raises the limit on the stack, which is quicker. The limit
// that held before is put in `earlier` first.
void run_on_deep_stack(Arena *arena, void (*work)(void *), void *argument, struct rlimit *earlier);
