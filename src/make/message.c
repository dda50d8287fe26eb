// Make's own messages. Each is put together whole and written in one piece, so that the lines of
// makes that run side by side do not mix.
#include "base/fail.h"
#include "make/make.h"

#include <unistd.h>

void make_write(Make *make, int descriptor, Str text) {
    make->write(make, descriptor, text);
}

const char *location_text(Arena *arena, Location where) {
    return where.file ? arena_format(arena, "%s:%u", where.file, where.line) : "<builtin>";
}

static void report(Make *make, int descriptor, Location where, const char *text, bool is_fatal) {
    Buffer line = {.arena = make->arena};
    if (where.file)
        buffer_text(&line, location_text(make->arena, where));
    else if (make->level > 0)
        buffer_format(&line, "%s[%u]", make->program, make->level);
    else
        buffer_text(&line, make->program);
    buffer_format(&line, is_fatal ? ": *** %s.  Stop.\n" : ": %s\n", text);
    make_write(make, descriptor, buffer_contents(&line));
}

// Declares `text` as the result of the enclosing function's `format` and what follows it.
#define FORMAT_ARGUMENTS(text)                                                                     \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *text = arena_vformat(make->arena, format, arguments);                              \
    va_end(arguments)

void make_print(Make *make, const char *format, ...) {
    FORMAT_ARGUMENTS(text);
    make_write(make, STDOUT_FILENO, str_from(text));
}

void make_message(Make *make, const char *format, ...) {
    FORMAT_ARGUMENTS(text);
    report(make, STDOUT_FILENO, NOWHERE, text, false);
}

void make_error(Make *make, Location where, const char *format, ...) {
    FORMAT_ARGUMENTS(text);
    report(make, STDERR_FILENO, where, text, false);
}

void make_report_fatal(Make *make, Location where, const char *format, ...) {
    FORMAT_ARGUMENTS(text);
    report(make, STDERR_FILENO, where, text, true);
}

void make_fatal(Make *make, Location where, const char *format, ...) {
    FORMAT_ARGUMENTS(text);
    report(make, STDERR_FILENO, where, text, true);
    unwind();
}
