// Errors and warnings. They are collected as data, from any thread, and come out in source order
// when the job ends.
#pragma once

#include "diag/source.h"
#include "diag/warning.h"

typedef struct Diagnostics Diagnostics;

// `settings` may be NULL for the defaults. `tool` leads a message that has no position. `sources`
// may be NULL if no message will have one.
Diagnostics *diag_create(Heap *heap, Sources *sources, const WarningSettings *settings,
                         const char *tool);

// Messages are worded as gcc words them: lower case, names in 'quotes', no full stop.
COLD PRINTF_LIKE(3) void diag_error(Diagnostics *diag, Position at, const char *format, ...);
// An error after which the job cannot go on. Unwinds.
_Noreturn COLD PRINTF_LIKE(3) void diag_fatal(Diagnostics *diag, Position at, const char *format,
                                              ...);
// Dropped if its switch is off there or it lies in a system header. Returns whether it was kept.
COLD PRINTF_LIKE(4) bool diag_warning(Diagnostics *diag, Warning warning, Position at,
                                      const char *format, ...);
// A violation of the standard that gcc lets pass: a warning, and an error under -pedantic-errors.
COLD PRINTF_LIKE(4) bool diag_violation(Diagnostics *diag, Warning warning, Position at,
                                        const char *format, ...);
// A note that stands alone, whatever the switches say.
COLD PRINTF_LIKE(3) void diag_remark(Diagnostics *diag, Position at, const char *format, ...);
// These add to the calling thread's last message, and do nothing if that was dropped.
COLD PRINTF_LIKE(3) void diag_note(Diagnostics *diag, Position at, const char *format, ...);
COLD void diag_underline(Diagnostics *diag, Range range);

// Whether the warning may be on, so that a costly check can be skipped.
bool diag_wants(const Diagnostics *diag, Warning warning);
// Whether any warning that is off by default may be on. For the creator's thread.
bool diag_wants_more_than_defaults(const Diagnostics *diag);
// Counts warnings that were made errors too.
unsigned diag_error_count(const Diagnostics *diag);

// Makes a collector for work that may run beside the preprocessor. It counts only its own errors,
// so neither side sees how far the other has come, and it never looks into the sources: a warning
// that may be on is taken, and judged by diag_join.
Diagnostics *diag_fork(Diagnostics *diag);
// Moves the messages of `fork`, whose work has ended, into `diag`.
void diag_join(Diagnostics *diag, Diagnostics *fork);

// The forms of `#pragma GCC diagnostic`. Only push and pop come without an option.
typedef enum {
    DIAGNOSTIC_PUSH,
    DIAGNOSTIC_POP,
    DIAGNOSTIC_IGNORED,
    DIAGNOSTIC_WARNING,
    DIAGNOSTIC_ERROR
} DiagnosticPragma;

// Applies a pragma to all that follows `at`. Calls come in source order.
// `option` is as in "-Wshadow", without the quotes. Returns false if it names no warning.
bool diag_pragma(Diagnostics *diag, Position at, DiagnosticPragma pragma, Str option);

// Appends all messages as text, in source order, and forgets them.
void diag_render(Diagnostics *diag, Buffer *text);
// Renders all messages to standard error. Only the driver's tools call this.
void diag_flush(Diagnostics *diag);
