// File names in dependency files.
#pragma once

#include "base/vector.h"

// Return `path` as make must see it on one side of a rule. They fail if make cannot read it in any
// form.
const char *quote_target(Arena *arena, const char *path);
const char *quote_prerequisite(Arena *arena, const char *path);
// Returns a word that must come before `paths`, the prerequisites of a rule, or NULL if none must.
const char *leading_prerequisite(Arena *arena, const char *const *paths, size_t count);
