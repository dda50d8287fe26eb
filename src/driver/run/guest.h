// A guest is a program that `kiln run` loads into its own process. That spares it the start files,
// the search of libraries, a second exec and a second start of the C library.
#pragma once

#include "base/map.h"
#include "driver/cc/cc.h"

typedef struct Guest Guest;

// Whether the program has no use for a process of its own. If so, `imports` gets the address of
// each name that it takes from the C library. `arguments` ends in NULL.
bool can_be_guest(const Command *command, MemoryInputs objects, const char *const *arguments,
                  Map *imports);

// Links and loads the program. Returns NULL, and says nothing, if it needs a process of its own or
// does not link. The result does not depend on the command's heap.
Guest *guest_load(const Command *command, MemoryInputs objects, StringList arguments);
// Runs the program and ends the process as it says.
_Noreturn void guest_run(const Guest *guest);

// For the Kiln that a crash handler has started, with the program's /proc/PID/mem: returns the
// guest's ELF image, or nothing if the program is no guest.
Str guest_read_image(Arena *arena, int memory);
