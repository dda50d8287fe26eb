// Running Kiln's tools on a fuzzer's input, in a scratch folder that they cannot leave.
#pragma once

#include "harness.h"

#include "driver/tools.h"

// From here on, no path outside the current folder can be opened, and no program can be started.
// Unless `may_write`, no file in it can be written either. Returns true the first time.
bool scratch_confine(bool may_write);

void scratch_write(const char *name, Str bytes);

// Runs a tool on the words of a line, and returns whether it succeeded.
PRINTF_LIKE(3) bool scratch_run(Arena *arena, ToolMain *tool, const char *format, ...);

// Makes x86_64.o and aarch64.o, which have a little of all that a linker deals with, and of each a
// library and an archive.
void scratch_make_objects(Arena *arena);
