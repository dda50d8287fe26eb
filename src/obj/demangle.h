// C++ names as their source spells them. The work is libstdc++'s, which is loaded only once a
// mangled name turns up.
#pragma once

#include "base/arena.h"

// `(Demangler){0}` is ready for use, by one thread.
typedef struct {
    char *(*function)(const char *name, char *buffer, size_t *size, int *status);
} Demangler;

// Returns the name demangled, with any "@VERSION" kept, or `name` itself if it is not a C++ one.
// Fails if libstdc++ cannot be loaded.
const char *demangle(Demangler *demangler, Arena *arena, const char *name);
