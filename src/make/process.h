// Starting the programs that recipes and $(shell) name.
#pragma once

#include "base/vector.h"

#define DEFAULT_SHELL "/bin/sh"

enum { CANNOT_RUN = 127 }; // the status of a command that could not be started

// Looks along the PATH of `environment`. Returns NULL, with errno set, if there is no such program.
const char *program_find(Arena *arena, const char *name, char *const *environment);

// Starts the program that `words` names, looking along the PATH of `environment`. Each of `streams`
// that is not its own index becomes that standard descriptor. `kept`, if not NULL, are two more
// that stay open. Returns the process, or -1 with errno set.
int process_start(Arena *arena, StringList words, char *const *environment, const int streams[3],
                  const int kept[2]);
