// The process that will load a shared object, and so can say where its missing symbols are.
#pragma once

#include "base/core.h"

// Returns false if it does not know `name`.
typedef bool SymbolFinder(void *argument, const char *name, uint64_t *address);

typedef struct {
    void *argument;
    SymbolFinder *before_libraries; // for what no object defines
    SymbolFinder *last_resort;      // for what nothing does
} LinkHost;
