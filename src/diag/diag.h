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
// After very many errors, one with a position is fatal.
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
// The N of -Wimplicit-fallthrough=N, from 1 to 5: the higher, the fewer comments count.
unsigned diag_fallthrough_level(const Diagnostics *diag);
// Whether any warning that is off by default may be on. For the creator's thread.
bool diag_wants_more_than_defaults(const Diagnostics *diag);
// Counts warnings that were made errors too.
unsigned diag_error_count(const Diagnostics *diag);
// Leaves those out, since they do not mean that the input was misunderstood.
unsigned diag_mistake_count(const Diagnostics *diag);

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

// What comes after a pragma. For a _Pragma in a macro, that begins with the rest of the expansion.
typedef struct {
    Position from;        // in the file
    const Range *pending; // the tokens that wait in expansions; these last as long as the messages
    uint32_t pending_count;
} PragmaReach;

// Applies a pragma to all that it reaches. Calls come in source order.
// `option` is as in "-Wshadow", without the quotes. Returns false if it names no warning.
bool diag_pragma(Diagnostics *diag, PragmaReach reach, DiagnosticPragma pragma, Str option);

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_FATAL } Severity;

// A message or a note, for a program to read.
typedef struct {
    Severity severity;
    Place place; // has no path if the message has no position
    const char *message;
    const char *option; // the warning's switch, or NULL
    const char *text;   // as diag_render gives it, with no colour unless that is asked for
} Remark;

typedef Vector(Remark) RemarkList;

// Appends all messages and their notes to `remarks`, in source order, and forgets them.
void diag_list(Diagnostics *diag, Arena *arena, RemarkList *remarks);
// Appends all messages as text, in source order, and forgets them.
void diag_render(Diagnostics *diag, Buffer *text);
// The same as one run of SARIF, by this `version` of the tool. There is a run even with no message.
void diag_render_sarif(Diagnostics *diag, const char *version, Buffer *runs);
// Returns the log that holds `runs`, which are any number end to end.
Str diag_sarif_log(Arena *arena, Str runs);
// Renders all messages to standard error. Only the driver's tools call this.
void diag_flush(Diagnostics *diag);

// As `attempt`, but the message of a failure becomes an error with no position.
bool diag_attempt(Diagnostics *diag, void (*work)(void *), void *argument);
