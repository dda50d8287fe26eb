// Linking as a command line says. `arguments` leaves out the program's name. Each function may give
// up with fail().
#pragma once

#include "base/vector.h"
#include "diag/diag.h"
#include "link/host.h"
#include "link/memory_input.h"

struct LinkRecord;

// Writes the output, prints the diagnostics and returns the exit status. An operand whose pointer
// is the `name` of one of `inputs` is taken from memory.
int ld_run(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count);
// The same, but this returns the output in place of writing it. Diagnostics and listings are not
// printed: they go where link_run puts them.
Str ld_link_image(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                  Diagnostics *diag, Buffer *report);
// The same inside another program: on the caller's thread, and with options that print refused.
// `host` may be NULL.
Str ld_link_embedded(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                     const LinkHost *host, Diagnostics *diag, Buffer *report);
// Links in memory for `kiln explain`, and fills in `record`. Fails if another file is asked for.
void ld_link_recorded(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                      Diagnostics *diag, struct LinkRecord *record);
