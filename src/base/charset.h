// Converting text between UTF-8 and the character sets that iconv knows.
#pragma once

#include "base/buffer.h"

// Appends `text` as it is written in the set `to`. Returns how many of its bytes were converted,
// which is fewer than all if one is invalid or has no equivalent.
size_t charset_convert(Buffer *out, Str text, const char *from, const char *to);

// Whether the set is known, and writes each character of ASCII as ASCII does.
bool charset_extends_ascii(Arena *arena, const char *name);
