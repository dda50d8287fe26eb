// Writing files so that a failure or a kill leaves the old file or none. docs/files.md has the
// rules.
#pragma once

#include "base/file.h"

#include <sys/stat.h>

// The permissions of a new file, and what becomes of one that is there already.
typedef unsigned OutputMode;
enum {
    // It is written through symbolic and hard links, and keeps its mode and owner.
    OUTPUT_UPDATES = 1 << 16,
    // The job may have read it, and it may be write-protected.
    OUTPUT_MAY_BE_INPUT = 1 << 17,
    // It stays as it is, and output_commit returns false.
    OUTPUT_YIELDS = 1 << 18,

    OUTPUT_OBJECT = 0666,
    OUTPUT_EXECUTABLE = 0777,
    OUTPUT_DATA = 0666 | OUTPUT_UPDATES,
    OUTPUT_EDITED = OUTPUT_DATA | OUTPUT_MAY_BE_INPUT,
};

typedef struct {
    Arena *arena;
    const char *path;  // as it was given
    const char *place; // where the file goes, or NULL when writing straight into a device or pipe
    const char *temporary; // the draft's name, if it has one
    int descriptor;
    OutputMode mode;
    struct stat old; // of what is at `place`; all zero if nothing is
} Output;

// Starts the file `path`, where "-" is standard output. Unless it is committed, nothing of it is
// left when the heap or the process goes. All of these fail with a message that names the file.
Output *output_open(Arena *arena, const char *path, OutputMode mode);
void output_write(Output *output, Str bytes);
// Returns true, but see OUTPUT_YIELDS.
bool output_commit(Output *output);
// Whether `path` would be written as a regular file. Only such an output can be given its size in
// advance, which makes writing quicker, and be written in any order, by any thread.
bool output_is_file(Arena *arena, const char *path);
void output_reserve(Output *output, uint64_t size);
void output_write_at(const Output *output, uint64_t offset, Str bytes);
// Fails, as output_open will, if `path` is one of the heap's inputs.
void output_spare_inputs(const Heap *heap, const char *path);
// Waits until no other job is editing `path`, and keeps them waiting until the descriptor that is
// returned is closed. Returns -1, with errno set, if the file cannot be opened for writing.
int output_lock(const char *path);

// Opens, writes and commits.
void file_write(Arena *arena, const char *path, OutputMode mode, Str bytes);
// Returns the descriptor, closed on exec, of a new file with no path. `name` shows in /proc.
int file_write_to_memory(const char *name, Str bytes);
