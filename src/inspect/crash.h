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

// These are in src/target, for the processor that Kiln itself runs on.

// The DWARF number of the stack pointer.
extern const uint32_t host_stack_pointer;
// The bits of a return address that are no signature.
extern const uint64_t host_address_mask;
// Returns the frame that a signal interrupted, from the ucontext_t at address `context`.
StackFrame host_interrupted_frame(const UnwoundProcess *process, uint64_t context);
// As unwinder_step, for a frame that has been called and has not yet run an instruction.
bool host_undo_call(const UnwoundProcess *process, StackFrame *frame);
