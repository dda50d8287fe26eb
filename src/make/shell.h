// From a line of a recipe to the words of a process.
#pragma once

#include "base/vector.h"

typedef struct {
    Str program; // $(SHELL)
    Str flags;   // $(.SHELLFLAGS)
    Str ifs;     // $(IFS)
} Shell;

// Whether the shell reads POSIX syntax, going by its name.
bool shell_is_posix(const Shell *shell);

// Returns the words that run `line`, with a NULL after them: its own if it needs nothing of the
// default shell but splitting and quoting, and otherwise the shell's. A blank line has none.
StringList shell_words(Arena *arena, const Shell *shell, Str line);
// The same for a script that always goes to the shell.
StringList shell_script_words(Arena *arena, const Shell *shell, Str script);

// Takes from `*script` all up to the next operator, and returns its words without their quotes.
// Nothing is substituted.
StringList shell_next_command(Arena *arena, Str *script);

bool is_among(Str word, const char *const *words, size_t count);
