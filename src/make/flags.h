// Make's command line, and MAKEFLAGS, by which it reaches the makes that this one starts.
#pragma once

#include "make/variable.h"

typedef struct {
    StringList folders; // -C
    StringList debug_words;
    const char *output_sync;
    const char *jobserver;
    const char *jobserver_style;
    Vector(Variable *) assignments;
    unsigned jobs; // as sub-makes are told; 0 is no limit
    bool has_jobs; // whether the words last read had a -j
    bool debug_all;
    bool help;
    bool version;
} Flags;

// Reads the command line into `flags` and `make->options`, and carries out its assignments.
// Returns false if it is wrong, having said why.
bool flags_read_arguments(Make *make, Flags *flags, StringList words);
// The same for the variable `name`, in which goals and unknown options are passed over.
void flags_read_variable(Make *make, Flags *flags, const char *name);

typedef enum {
    FLAGS_FOR_READING,   // only the options without a value
    FLAGS_FOR_MAKEFILES, // all but -n, -q and -t
    FLAGS_FOR_GOALS,
} FlagsUse;

// Defines MAKEFLAGS and MFLAGS.
void flags_define(Make *make, const Flags *flags, FlagsUse use);
// Defines MAKEOVERRIDES, as the assignments of the command line.
void flags_define_overrides(Make *make, const Flags *flags);
void flags_print_usage(Make *make, int descriptor);
