// The instruction sequences that harden a program: stack guards, stack probes, the marks for branch
// target identification and the signing of return addresses.
#pragma once

#include "machine/machine.h"
#include "target/aarch64/quick.h"

// The stack never grows by the first much without being touched, so it cannot skip its guard page.
// A callee from gcc counts on less than the second having been left untouched.
enum { A64_PROBE_INTERVAL = 4096, A64_MOST_UNPROBED = 1024 };

// These two change x16 and x17, and leave none of the secret there.
void a64_set_guard(Quick *quick, A64Memory guard);
// Jumps to `smashed` if `guard` has changed.
void a64_check_guard(Quick *quick, A64Memory guard, ObjSymbol smashed);
// Defines `smashed` as code that ends the program.
void a64_report_smashing(Quick *quick, ObjSymbol smashed);

// Touches the top of the stack.
void a64_probe(Stream *stream);
// Lowers the stack pointer to the address in `goal`, touching each page on the way.
void a64_probe_down_to(Stream *stream, unsigned goal);

// Lowers it to the address in x17, rounded down to a multiple of `alignment`, with probes if the
// dialect asks for them.
void a64_lower_stack(Quick *quick, uint32_t alignment);
// The same by as many bytes as a register says.
void a64_allocate_on_stack(Quick *quick, unsigned size, uint32_t alignment);

// Lets an indirect jump land here, if the dialect tracks those.
static inline void a64_mark_landing(Stream *stream, const Dialect *dialect) {
    if (UNLIKELY(dialect->hardening.flow & PROTECTS_BRANCHES))
        a64_emit(stream, A64_BTI_J);
}

// Lets an indirect call land here, at the start of a function's unwind entry. If `signs`, it signs
// the return address too.
void a64_protect_entry(Stream *stream, const Dialect *dialect, bool signs);
// Signs x30 or checks it, and tells the unwinder. The stack pointer is as it was on entry.
void a64_sign_return(Stream *stream, const Dialect *dialect);
void a64_check_return(Stream *stream, const Dialect *dialect);
// Tells the unwinder that x30 is signed if it was not, and the other way round.
void a64_describe_signing(Stream *stream);

// Tells the linker which kinds of protection the object is ready for.
void a64_note_hardening(Stream *stream, const Dialect *dialect);
