// Giving up without calling exit: a failure unwinds to the nearest `attempt` on its own thread,
// where it becomes a value.
#pragma once

#include "base/core.h"

typedef struct {
    char message[1024]; // empty if the cause has been reported as a diagnostic
} Failure;

// Calls `work(argument)`. Returns false, with `failure` filled in, if the work gave up.
bool attempt(void (*work)(void *), void *argument, Failure *failure);

// Gives up with a message that has no source position, such as a file that cannot be written.
_Noreturn COLD PRINTF_LIKE(1) void fail(const char *format, ...);

// Gives up after the cause has been reported.
_Noreturn COLD void unwind(void);
