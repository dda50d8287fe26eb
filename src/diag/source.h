// Source positions. A position is one 32-bit index into a space that holds, end to end, every
// inclusion of a file and every macro expansion. Lines and columns are worked out on demand.
#pragma once

#include "base/vector.h"

typedef uint32_t Position;
enum { NO_POSITION = 0 };

// From the first byte of one token to the first byte of another.
typedef struct {
    Position first;
    Position last;
} Range;

typedef struct Sources Sources;

// A position as a person reads it, after #line has had its say.
typedef struct {
    const char *path;
    uint32_t line;
    uint32_t column;
    bool is_system;
} Place;

Sources *sources_create(Arena *arena);

// Gives the bytes of `text`, and its end, positions of their own; returns that of the first.
Position sources_add_file(Sources *sources, const char *path, Str text, Position included_at,
                          bool is_system);

// Where the token at `position` stands in a file: for one that a macro made, the outermost call.
Place sources_place(Sources *sources, Position position);
// Whether the token at `position` was written in a system header.
bool sources_is_system(Sources *sources, Position position);
// Whether the token at `position` came out of a macro's body.
bool sources_is_from_macro(Sources *sources, Position position);
