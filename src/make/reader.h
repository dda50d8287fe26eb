// Reading makefiles. Variables go to `make->variables`, and rules to the graph.
#pragma once

#include "make/variable.h"

// A makefile that was read or asked for.
typedef struct {
    const char *name; // as found, if it was found in an include folder
    Location where;   // of the `include`
    int error;        // the errno of opening it, or 0
    bool is_optional; // -include, MAKEFILES, or a default name when none of them exists
    bool is_included;
} Makefile;

typedef Vector(Makefile) MakefileList;

// Creates `make->reader`. The variables and the graph exist already.
void reader_create(Make *make);
// Reads the --eval strings, then MAKEFILES, then the -f files or the first default name that
// exists. Returns false if there was no -f and no default makefile.
bool read_makefiles(Make *make);
// All of them in the order in which they were asked for. A missing -f file has been reported
// ("make: NAME: No such file or directory"); a missing included one has not.
const MakefileList *reader_makefiles(const Make *make);
// Reads `text` as makefile lines, for $(eval).
void read_text(Make *make, const Scope *scope, Str text);
