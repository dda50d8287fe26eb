// The sizes of the sections of files, in the three layouts of GNU size.
#pragma once

#include "inspect/inspection.h"

typedef enum { SIZE_BERKELEY, SIZE_SYSV, SIZE_GNU } SizeFormat;

typedef struct {
    SizeFormat format;
    unsigned radix;
    bool shows_totals;
    bool counts_common;
} SizeOptions;

// Lists the files, and returns the exit status.
int size_list(Inspection *inspection, StringList paths, const SizeOptions *options);
