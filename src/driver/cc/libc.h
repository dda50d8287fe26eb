// The C library that a command builds for, glibc or musl, and where its files lie.
#pragma once

#include "base/vector.h"
#include "machine/machine.h"

// What the command line says. The first two may be NULL.
typedef struct {
    const char *target; // --target
    const char *specs;  // -specs
    const char *sysroot;
    const char *header_root; // the same for headers
} LibcRequest;

typedef struct {
    bool is_musl;
    const char *triple;
    const char *dynamic_linker;
    StringList header_folders;
    StringList library_folders;
} Libc;

// Fails if the request names a specs file that is not musl-gcc's.
Libc libc_find(Arena *arena, const Machine *machine, const LibcRequest *request);
