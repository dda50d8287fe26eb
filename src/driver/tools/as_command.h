// The assembler's command line, which `kiln cc` also reads for -Wa.
#pragma once

#include "as/as.h"
#include "obj/compress.h"

typedef struct {
    StringList inputs;
    const char *output;
    const char *target; // a triple, or NULL
    StringList processor_options;
    AsOptions options;
    unsigned dwarf_version; // zero for the default
    Compression compression;
    bool is_quiet;
    bool warnings_are_fatal;
} AsCommand;

// Returns false if the words asked for no more than information, which has been printed.
bool as_read_command(Arena *arena, StringList words, AsCommand *command);
// Fails if one of the command's options is not for this target.
void as_check_command(const AsCommand *command, const AsTarget *target);
