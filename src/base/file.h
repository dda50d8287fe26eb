// Reading whole files, and taking paths apart.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <sys/stat.h>

// This many zero bytes follow a file's contents, so that a scanner may read past the end.
enum { FILE_PADDING = 64 };

typedef struct {
    Str contents; // read-only, aligned to 64 bytes, and as long-lived as the heap
    size_t size;  // on disk; a reader may go on to change `contents`
    bool is_mapped;
} File;

// Reads `path`, where "-" is standard input, and notes it as an input. Returns false, with errno
// set, if it cannot.
bool file_read(Heap *heap, const char *path, File *file);
// The same, but fails with a message that names the file.
File file_read_or_fail(Heap *heap, const char *path);
// Returns a file that holds a copy of `text`, and is no other file.
File file_from_text(Heap *heap, Str text);
// Returns what `text` holds, after putting a file's padding behind it.
Str file_padded(Buffer *text);
// As file_read, for an open descriptor, which stays open.
bool file_read_descriptor(Heap *heap, int descriptor, File *file);
// As file_read, but with no padding, no note and no meaning for "-". This is for binary files of
// which little may be touched: all but the smallest are mapped, and outside the heap, which stays
// dense.
bool file_map(Heap *heap, const char *path, File *file);
// The same, but fails with a message that names the file.
File file_map_or_fail(Heap *heap, const char *path);
// As file_map, for a path that is only a guess. Returns false unless it leads to a regular file,
// since reading a pipe or a device could take for ever, or take what another is to read.
bool file_map_regular(Heap *heap, const char *path, File *file);

// Notes that the job of `heap` needs this file, so that no output may replace it.
void file_note_input(Heap *heap, const char *path, const File *file);
// Returns the path of the input that is the file with this `status`, or NULL.
const char *file_find_input(const Heap *heap, const struct stat *status);
// If `path`, which may be NULL, is an input of `from`, notes it in `to` as well.
void file_pass_on_input(const Heap *from, Heap *to, const char *path);
// Gives back the whole pages in a part of a mapped file. They are read again if they are touched.
void file_release(Str part);

// Returns the part of `path` after its last slash.
const char *path_base_name(const char *path);
// Returns the part before that, which is empty or ends in the slash.
const char *path_folder(Arena *arena, const char *path);
// Returns a key that only the paths to the same regular file share, or nothing if `path` leads to
// none. It begins with a NUL, so one map can hold both such keys and paths.
Str path_identity(Arena *arena, const char *path);
// When the file was last changed, in seconds since 1970; or 0 if there is none.
int64_t path_modified(const char *path);
// Returns `path` with its start changed by the last of `maps`, each "OLD=NEW", that fits.
const char *path_map_prefix(Arena *arena, const StringList *maps, const char *path);

// The absolute path of the current folder, which lasts as long as the heap. Fails if it has none.
const char *path_current_folder(Heap *heap);
// The absolute path of this program, with no link in it.
const char *path_of_program(Arena *arena);
