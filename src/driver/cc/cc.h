// The work of `kiln cc`, for tools that do something else with the objects.
#pragma once

#include "driver/cc/command.h"
#include "link/memory_input.h"

typedef Vector(MemoryInput) MemoryInputs;

// Takes the linker's place. The command's link words name the objects. Returns the exit status.
typedef int ObjectUser(Command *command, MemoryInputs objects, void *context);

// Carries out `command` and prints its messages. `user` may be NULL. Returns the exit status.
int cc_carry_out(Command *command, ObjectUser *user, void *context);

// Prints what -ftime-report has measured, if anything, for a user that is not going to return.
void cc_report_time(Arena *arena);
