// The command lines of ar and ranlib.
#pragma once

#include "base/vector.h"

#include <limits.h>

typedef struct {
    char operation;
    bool letters[UCHAR_MAX + 1]; // the modifiers that were given
    const char *anchor;          // the member that a and b refer to
    unsigned long instance;      // of a name, for N; counts from 1
    const char *folder;          // to extract into
    const char *path;            // of the archive
    StringList names;            // of files or members
} ArCommand;

// Returns false if the arguments only ask for information, which is printed.
bool ar_read_command(Arena *arena, StringList arguments, ArCommand *command);

// Returns the archives to index: none if the arguments only ask for information, which is printed.
StringList ranlib_read_command(Arena *arena, StringList arguments);
