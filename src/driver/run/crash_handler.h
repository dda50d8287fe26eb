// The object by which a program under `kiln run` has its crashes explained.
#pragma once

#include "driver/cc/cc.h"

// The handler runs `kiln run` with this word alone.
#define REPORT_CRASH "--report-crash"

// Adds the handler to `objects`, which are the program's, and to the command's link words.
// It will start Kiln by the path `kiln`.
void add_crash_handler(Command *command, MemoryInputs *objects, const char *kiln);
