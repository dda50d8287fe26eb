// Words for a POSIX shell.
#pragma once

#include "base/arena.h"

// Returns `word` itself if a shell takes it as it stands, or else a quoted copy.
const char *quote_for_shell(Arena *arena, const char *word);
