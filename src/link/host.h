// The process that will load the output, and so can say where its missing symbols are.
#pragma once

#include "base/core.h"

// Returns false if it does not know `name`.
typedef bool SymbolFinder(void *argument, const char *name, uint64_t *address);

typedef struct {
    void *argument;
    SymbolFinder *before_libraries; // for what no object defines
    SymbolFinder *last_resort;      // for what nothing does
    uint64_t fixed_base;            // where it has room for a fixed program
} LinkHost;
