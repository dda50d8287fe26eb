// The tokens of linker scripts and version scripts.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path;
    Str text;
    const char *punctuation; // the characters that are tokens by themselves
    size_t start;            // of `token`, or of its opening quote
    size_t position;         // just after `token`
    Str token;               // the one in hand; its text is NULL at the end
    bool is_quoted;
    bool has_globs; // "/*" within a name starts no comment
} ScriptReader;

typedef struct {
    const char *path;
    Str before; // the text up to the place
} ScriptPlace;

ScriptReader script_open(const char *path, Str text, const char *punctuation);
// Returns the token in hand and moves on.
Str script_advance(ScriptReader *reader);
// Moves on if the token in hand is `text`.
bool script_accept(ScriptReader *reader, const char *text);
// Cuts the token in hand anew, and those after it, at other punctuation.
void script_recut(ScriptReader *reader, const char *punctuation);
// Whether the text goes on with `sign`, however it has been cut; the second also moves past it.
bool script_is_at(const ScriptReader *reader, const char *sign);
bool script_accept_sign(ScriptReader *reader, const char *sign);
void script_expect(ScriptReader *reader, const char *text);
// The same as script_advance, but fails unless the token is a name.
Str script_name(ScriptReader *reader);
// Fails with the place of the token in hand.
_Noreturn COLD PRINTF_LIKE(2) void script_fail(const ScriptReader *reader, const char *format, ...);
_Noreturn COLD PRINTF_LIKE(2) void script_fail_at(ScriptPlace place, const char *format, ...);
// Returns "file:line".
const char *script_describe_place(Arena *arena, ScriptPlace place);

static inline ScriptPlace script_place(const ScriptReader *reader) {
    return (ScriptPlace){reader->path, {reader->text.text, reader->start}};
}
