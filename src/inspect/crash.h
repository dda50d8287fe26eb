// The backtrace of a program that has crashed, and waits in the handler that `kiln run` gave it.
#pragma once

#include "base/buffer.h"
#include "dwarf/unwind.h"

// What the handler says of a crash. The last two are addresses in the program.
typedef struct {
    uint64_t thread, signal, information, context;
} CrashRecord;

// `memory` is the program's /proc/PID/mem, positioned at a CrashRecord. `guest` is the program's
// image if Kiln loaded it into its own process. If this gives up, `out` holds what was known by
// then.
void crash_describe(Arena *arena, int memory, Str guest, Buffer *out);

// What unwind tables do not say of a processor. Registers have DWARF's numbers.
typedef struct {
    // Where the kernel's signal frame keeps each register, in words. The last is the instruction
    // pointer.
    const uint8_t *context_words;
    size_t context_word_count;
    uint32_t stack_pointer;
    uint64_t address_mask; // the bits of a return address that are no signature
    bool call_pushes;      // its return address, which otherwise goes to the link register
    uint32_t link_register;
} HostFrames;

// Those of the processor that Kiln itself runs on, from its folder in src/target.
extern const HostFrames host_frames;
