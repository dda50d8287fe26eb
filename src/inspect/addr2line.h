// Addresses turned into names and lines, in the layouts of GNU addr2line.
#pragma once

#include "inspect/inspection.h"

typedef struct {
    const char *path;
    const char *section;  // that the addresses are offsets into, or NULL
    StringList addresses; // if there are none, each line of standard input is one
    bool shows_addresses;
    bool shows_functions;
    bool shows_inlines;
    bool is_pretty;
    bool base_names;
    bool demangles;
} Addr2lineOptions;

// Returns the exit status.
int addr2line_run(Inspection *inspection, const Addr2lineOptions *options);
