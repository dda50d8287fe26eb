// Unwinding, by longjmp. The chain of attempts mirrors a thread's stack, so it is the one piece of
// state that belongs to the thread and not to a context.
#include "base/fail.h"

#include <setjmp.h>
#include <stdio.h>

typedef struct Attempt {
    jmp_buf resume;
    Failure *failure;
    struct Attempt *outer;
} Attempt;

static _Thread_local Attempt *innermost;

bool attempt(void (*work)(void *), void *argument, Failure *failure) {
    Attempt current = {.failure = failure, .outer = innermost};
    failure->message[0] = '\0';
    if (setjmp(current.resume) != 0) {
        innermost = current.outer;
        return false;
    }
    innermost = &current;
    work(argument);
    innermost = current.outer;
    return true;
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(innermost->failure->message, sizeof innermost->failure->message, format, arguments);
    va_end(arguments);
    unwind();
}

void unwind(void) {
    longjmp(innermost->resume, 1);
}
