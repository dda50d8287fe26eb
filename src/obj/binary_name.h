// The names of the symbols that enclose a file which is taken as plain data.
#pragma once

#include "base/arena.h"

// "_binary_PATH_SUFFIX", with an underscore for each byte that is neither a letter nor a digit.
char *binary_symbol_name(Arena *arena, const char *path, const char *suffix);
