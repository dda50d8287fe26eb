// The instruction sequences that harden a program: stack guards, stack probes and the marks of
// control-flow enforcement.
#pragma once

#include "machine/machine.h"
#include "target/x86_64/instruction.h"

// The stack never grows by this much without being touched, so it cannot skip its guard page.
enum { X86_PROBE_INTERVAL = 4096 };

// Copies the thread's secret to `guard`, and leaves none of it in `spare`.
void x86_set_guard(Stream *stream, X86Operand guard, X86Register spare);
// Jumps to `smashed` if `guard` has changed.
void x86_check_guard(Stream *stream, X86Operand guard, X86Register spare, ObjSymbol smashed);

// Lowers the stack pointer to the address in `goal`, touching each page on the way.
void x86_probe_down_to(Stream *stream, X86Register goal);

// Lets an indirect jump or call land here, if the dialect tracks those.
static inline void x86_mark_landing(Stream *stream, const Dialect *dialect) {
    if (UNLIKELY(dialect->hardening.flow & PROTECTS_BRANCHES))
        x86_emit0(stream, X86_ENDBR64, 0);
}

// Jumps to an address that came from a read-only table, and so needs no landing mark.
void x86_jump_untracked(Stream *stream, const Dialect *dialect, X86Operand target);
// Tells the linker which kinds of control-flow enforcement the object is ready for.
void x86_note_hardening(Stream *stream, const Dialect *dialect);
