// Precompiled headers: a front end that has read a header, as a file.
#pragma once

#include "driver/cc/front.h"

// Makes a heap that can be saved, and that goes when `owner` does.
Heap *precompiled_heap(Heap *owner);
// Has `front`, newly opened in such a heap, read its file as a header.
void precompiled_read(Front *front, Arena *scratch);
// Returns the file, once the messages have been taken. `front` is of no more use.
Str precompiled_save(Front *front, Arena *arena);

// Returns a front end that is further on than the newly opened `fresh` and will give the same
// result, or else `fresh`. Appends to `marks` what -H shows of the files that were tried.
Front *precompiled_find(Front *fresh, Buffer *marks);
