// What the fuzzers share. Each other file here defines `fuzz` for one reader, and names in a line
// "// Seeds: PATTERN..." the files of the tests that it starts from. A line "// Words: PATTERN..."
// names sources whose string literals make its dictionary, and "// Flags: ..." is for libFuzzer.
#pragma once

#include "base/output.h"

// Gives `input`, which is padded as by file_read, to the reader. It may give up through `fail`.
//
// The input is also all that file_read and file_map find, but for files that a fuzzer has put in
// the current folder: what follows a line "//--- NAME" or "#--- NAME", as in a test for
// split-file, is the file NAME.
void fuzz(Arena *arena, Str input);

// Takes the first byte off `input`, to choose options by. The seeds of a fuzzer that calls this
// are given such a byte.
unsigned take_choice(Str *input);
// Returns what comes before the first named part of `input`.
Str first_part(Heap *heap, Str input);
// Splits `text` at its spaces.
StringList split_words(Arena *arena, const char *text);
