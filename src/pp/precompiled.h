// The preprocessor's part in precompiled headers. One that has read a header can be set aside with
// its heap, and later go on into any file that opens by including that header.
#pragma once

#include "pp/pp.h"

// ---- Making one

// Has a new preprocessor read its file as a header, after those of -include, and stop there. It
// notes all that it asks of the world on the way. Nothing in `scratch` is needed afterwards.
void pp_record(Preprocessor *pp, Arena *scratch);
// Appends what a precompiled header starts with. By this, an #include that finds only the
// precompiled header can read the header itself.
void pp_append_label(const Preprocessor *pp, Buffer *bytes);

// ---- Using one

// The files that may hold a precompiled header for a new preprocessor, the most promising first.
StringList pp_list_precompiled(Preprocessor *pp);
// The length of the label at the start of `bytes`, or 0 if there is none.
size_t pp_label_length(Str bytes);
// Has `pp`, which was suspended under the same macros and dialect, take the place of `fresh`, for
// which pp_list_precompiled was called. If reading the headers anew would give anything else, this
// returns the reason and `pp` is of no more use; otherwise NULL.
const char *pp_resume(Preprocessor *pp, const Preprocessor *fresh);
