// File names in dependency files.
#pragma once

#include "base/arena.h"

// Returns `path` as make must see it in a rule. Fails if make cannot read it in any form.
const char *quote_for_make(Arena *arena, const char *path);
