// Linking into a file that has no name in any folder, for the kernel or the dynamic linker to load.
#pragma once

#include "driver/cc/command.h"
#include "link/memory_input.h"

// Links as `command` says, where a link word whose pointer is the `name` of one of `objects` stands
// for that object. `name` is the output's in messages and in /proc. Returns the memory file's
// descriptor, which is the caller's to close and closes on exec. Returns -1 if there were errors,
// which are in `diag`. What linker options ask to be shown is appended to `report`.
int link_into_memory_file(const Command *command, const char *name, const MemoryInput *objects,
                          size_t count, Diagnostics *diag, Buffer *report);
