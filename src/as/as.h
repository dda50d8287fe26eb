// The assembler: GNU assembly text goes into a stream. Errors go to the stream's diagnostics.
#pragma once

#include "as/stream.h"

typedef struct {
    StringList include_directories; // for .include and .incbin
    StringList definitions;         // each NAME=VALUE
    bool no_executable_stack;       // --noexecstack
    bool executable_stack;          // --execstack
    bool describes_text;            // -g
    const char *producer;           // the name and version of the tool, for -g
    const char *directory;          // in which the assembler runs, for -g
    StringList debug_prefix_maps;   // each OLD=NEW
} AsOptions;

// Assembles a whole file into an object stream, and may be called again with more files.
// `text` is followed by a zero byte and lasts as long as the stream; line markers in it are obeyed.
// `options` may be NULL.
void as_assemble_file(Stream *stream, Sources *sources, const char *path, Str text,
                      const AsOptions *options);

// Assembles the text of an asm statement, whose operands are filled in, at the stream's present
// place; a text stream gets it as it stands. Errors are reported at `at`. Macros and numeric labels
// carry over from one call to the next.
void as_assemble_inline(Stream *stream, Str text, Position at);
