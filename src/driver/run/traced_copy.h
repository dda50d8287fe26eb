// A debugger reads a program by its path, which a memory file does not have.
#pragma once

#include "base/arena.h"

// If this process is being traced, returns the path of a copy of the memory file `program`, which
// is removed when the process ends. Otherwise returns NULL.
const char *copy_for_tracer(Arena *arena, int program);
