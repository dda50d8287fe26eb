// An input of the linker that was never a file, such as an object that has just been compiled.
#pragma once

#include "base/core.h"

typedef struct {
    const char *name; // stands for the input on the command line and in messages
    Str image;
} MemoryInput;
