// The libraries that glibc's dynamic linker would load for a file, worked out by reading alone.
#pragma once

#include "inspect/inspection.h"

typedef struct {
    const char *library_path, *preload; // from the environment, or NULL
    bool shows_repeats; // a library appears under each file that needs it, and not only the first
    bool names_each_file;
} LddOptions;

// Shows the tree of each file, and returns the exit status.
int ldd_show(Inspection *inspection, StringList paths, const LddOptions *options);

typedef struct {
    const char *name;
    const char *requester; // the path of the library that first needs it, or NULL for the file
    const char *path;      // NULL if it is not found
    const char *reason;    // why it is found there
} NeededLibrary;

typedef Vector(NeededLibrary) NeededLibraries;

// Returns the libraries of a file that is in memory, in the order of their loading.
NeededLibraries ldd_list(Arena *arena, const ElfFile *file, const LddOptions *options);
