// Source positions. A position is one 32-bit index into a space that holds, end to end, every
// inclusion of a file and every macro expansion. Lines and columns are worked out on demand, so
// only the thread that preprocesses may look positions up while it runs.
//
// A token from a macro's body has a position in that expansion. A token from an argument keeps the
// position that it had.
#pragma once

#include "base/map.h"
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
    uint32_t line;   // from 1; 0 in <built-in> and <command-line>, which have no lines
    uint32_t column; // in bytes, from 1
    bool is_system;
} Place;

Sources *sources_create(Arena *arena);

// Gives the bytes of `text`, and its end, positions of their own; returns that of the first.
Position sources_add_file(Sources *sources, const char *path, Str text, Position included_at,
                          bool is_system);
// The same for text that no file holds, with a name such as "<command-line>".
Position sources_add_text(Sources *sources, const char *name, Str text, bool is_system);

// Says that the line which begins at `start`, in a file, is to be read as `place`, and those after
// it in step. Calls for one file come in the order of their positions.
void sources_renumber(Sources *sources, Position start, Place place, Position included_at);

// Gives each file whose path is a key of `new_paths` the path that is its value.
void sources_rename(Sources *sources, const Map *new_paths);
// Says that the file which begins at `start` was included at another place, of the same depth.
void sources_move_inclusion(Sources *sources, Position start, Position included_at);

// The first name that sources_renumber gave to the file `path`, or else `path`.
const char *sources_first_name(const Sources *sources, const char *path);

// What all expansions of one macro share.
typedef struct {
    const char *name;
    Position body; // where its first token is written
    uint32_t size; // of the body, in bytes
} MacroOrigin;

// Gives positions to one expansion of a macro whose name stands at `call`. The token written at
// `origin->body + n` gets the result plus n.
Position sources_add_expansion(Sources *sources, const MacroOrigin *origin, Position call);

// Where the token at `position` stands in a file: for one that a macro made, the outermost call.
Place sources_place(Sources *sources, Position position);
// The same as a position, which lies in a file.
Position sources_outermost(Sources *sources, Position position);
// Whether the token at `position` was written in a system header.
bool sources_is_system(Sources *sources, Position position);
// Whether the token at `position` came out of a macro's body.
bool position_is_from_macro(Position position);

// One link in the chain from a token out to the file.
typedef struct {
    const char *macro;
    Position spelling; // where the token is written in the macro's body, in a file
    Position call;     // of the macro's name, which may have come out of another macro
} ExpansionStep;

// Returns false if the token at `position` did not come out of a macro's body.
bool sources_expansion(Sources *sources, Position position, ExpansionStep *step);

// The whole line that holds sources_outermost(position), without its line ending. The token begins
// at byte `column - 1` of it. Empty where there are no lines.
Str sources_line_text(Sources *sources, Position position);
// The #include that brought in the file of sources_outermost(position), or NO_POSITION.
Position sources_included_at(Sources *sources, Position position);

// Negative, zero or positive as `a` comes before, with or after `b` in the translation unit. All
// that one outermost macro call makes stands at that call. NO_POSITION comes first.
int sources_compare(Sources *sources, Position a, Position b);
