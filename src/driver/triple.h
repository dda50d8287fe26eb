// How every tool chooses its target: by --target, else by the program's name, else the host.
#pragma once

#include "machine/machine.h"

typedef struct {
    const Machine *machine; // NULL if the text is no triple that Kiln builds for
    bool is_musl;
} Triple;

// Reads PROCESSOR[-VENDOR]-linux[-gnu|-musl].
Triple triple_read(Str text);

// The triple that the program's name starts with, as in aarch64-linux-gnu-kiln-cc. It may have no
// machine.
Triple triple_of_program(void);

// The machine that a tool works for. `option` is the value of --target, or NULL. Fails if that
// names another processor or system.
const Machine *choose_machine(const char *option);
