// Reading whole files, and writing them so that a failure leaves the old file or none.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

// This many zero bytes follow a file's contents, so that a scanner may read past the end.
enum { FILE_PADDING = 64 };

typedef struct {
    Str contents; // read-only, aligned to 64 bytes, and as long-lived as the heap
    uint64_t device;
    uint64_t inode;
    int64_t modified; // seconds since 1970
    bool is_mapped;
} File;

// Reads `path`, where "-" is standard input. Returns false, with errno set, if it cannot.
bool file_read(Heap *heap, const char *path, File *file);
// The same, but fails with a message that names the file.
File file_read_or_fail(Heap *heap, const char *path);
// Returns a file that holds a copy of `text`, and is no other file.
File file_from_text(Heap *heap, Str text);
// Returns what `text` holds, after putting a file's padding behind it.
Str file_padded(Buffer *text);
// As file_read, for an open descriptor, which stays open.
bool file_read_descriptor(Heap *heap, int descriptor, File *file);
// As file_read, but with no padding and no meaning for "-". This is for binary files of which
// little may be touched: all but the smallest are mapped, and outside the heap, which stays dense.
bool file_map(Heap *heap, const char *path, File *file);
// Gives back the whole pages in a part of a mapped file. They are read again if they are touched.
void file_release(Str part);

// Returns the part of `path` after its last slash.
const char *path_base_name(const char *path);
// Returns the part before that, which is empty or ends in the slash.
const char *path_folder(Arena *arena, const char *path);
// Returns the file that `path` leads to if it is a symbolic link to an ordinary one, or else
// `path`.
const char *path_through_link(Arena *arena, const char *path);
// Returns `path` with its start changed by the last of `maps`, each "OLD=NEW", that fits.
const char *path_map_prefix(Arena *arena, const StringList *maps, const char *path);

typedef struct {
    const char *path;
    char *temporary; // NULL when writing straight into a device or a pipe
    int descriptor;
} Output;

typedef enum { OUTPUT_DATA = 0666, OUTPUT_EXECUTABLE = 0777 } OutputMode;

// Starts the file `path`, where "-" is standard output. Unless it is committed, nothing of it is
// left when the heap goes. All of these fail with a message that names the file.
Output *output_open(Arena *arena, const char *path, OutputMode mode);
void output_write(Output *output, Str bytes);
void output_commit(Output *output);
// Whether `path` would be written as a regular file. Only such an output can be given its size in
// advance, which makes writing quicker, and be written in any order, by any thread.
bool output_is_file(const char *path);
void output_reserve(Output *output, uint64_t size);
void output_write_at(const Output *output, uint64_t offset, Str bytes);

// Opens, writes and commits.
void file_write(Arena *arena, const char *path, OutputMode mode, Str bytes);
// Returns the descriptor, closed on exec, of a new file with no path. `name` shows in /proc.
int file_write_to_memory(const char *name, Str bytes);
// The absolute path of the current folder, which lasts as long as the heap. Fails if it has none.
const char *path_current_folder(Heap *heap);
// The absolute path of this program, with no link in it.
const char *path_of_program(Arena *arena);
