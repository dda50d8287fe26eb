// Text files as editors save them. Every tool passes what it reads through here.
#pragma once

#include "base/arena.h"

// Returns why `saved` cannot be read as text, if it begins as UTF-16 or UTF-32 does, or else NULL.
const char *text_flaw(Str saved);
// Returns `saved` with no byte order mark and no Ctrl-Z at its end, and with line feeds if all its
// lines end in a carriage return alone. If `saved` is padded as a file is, so is the result.
Str plain_text(Heap *heap, Str saved);
// The same, but fails with a message that names `path` if the text has a flaw.
Str checked_text(Heap *heap, const char *path, Str saved);
