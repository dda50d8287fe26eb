// The symbols of files, in the layouts of GNU nm.
#pragma once

#include "inspect/inspection.h"

typedef enum { NM_BSD, NM_POSIX, NM_SYSV, NM_NAMES } NmFormat;
typedef enum { NM_BY_NAME, NM_BY_ADDRESS, NM_BY_SIZE, NM_UNSORTED } NmOrder;

typedef struct {
    NmFormat format;
    NmOrder order;
    unsigned radix;
    bool is_reversed;
    bool collates; // names sort as the locale has it, and not by their bytes
    bool is_dynamic;
    bool only_external, only_defined, only_undefined, omits_weak;
    bool shows_debugging; // the symbols of files and sections
    bool shows_markers;   // those that say where code and data start
    bool shows_sizes, shows_lines, shows_index, omits_versions, demangles;
    bool names_each_file, names_file_on_each_line;
    bool is_quiet;
} NmOptions;

// Lists the files, and returns the exit status.
int nm_list(Inspection *inspection, StringList paths, const NmOptions *options);
