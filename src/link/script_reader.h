// The tokens of linker scripts and version scripts.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path;
    Str text;
    const char *punctuation; // the characters that are tokens by themselves
    size_t position;         // just after `token`
    Str token;               // the one in hand; its text is NULL at the end
    bool is_quoted;
} ScriptReader;

ScriptReader script_open(const char *path, Str text, const char *punctuation);
// Returns the token in hand and moves on.
Str script_advance(ScriptReader *reader);
// Moves on if the token in hand is `text`.
bool script_accept(ScriptReader *reader, const char *text);
void script_expect(ScriptReader *reader, const char *text);
// The same as script_advance, but fails unless the token is a name.
Str script_name(ScriptReader *reader);
// Fails with the place of the token in hand.
_Noreturn COLD PRINTF_LIKE(2) void script_fail(const ScriptReader *reader, const char *format, ...);
