// The options that show or restrict the optimiser's work. Those that change what it may assume are
// in the Dialect.
#pragma once

#include "base/vector.h"

typedef struct {
    bool prints;               // -emit-ir
    const char *shown_pass;    // print after each run of this pass, or "all", and not at the end
    bool verifies;             // -fverify-ir
    bool has_pass_list;        // -fpasses
    StringList passes;         // which then stand for the whole pipeline
    bool has_rewrite_limit;    // -frewrite-limit
    uint64_t rewrite_limit;    // for the whole file
    unsigned threads;          // at most; 0 leaves the choice to the state of the machine
    struct IrWatcher *watcher; // or NULL
} OptOptions;

static inline uint64_t opt_rewrites_allowed(const OptOptions *options) {
    return options->has_rewrite_limit ? options->rewrite_limit : UINT64_MAX;
}

// Whether -emit-ir and -fpasses know this name.
bool opt_is_pass(const char *name);
