// Running on another stack, by ucontext.
#include "base/stack.h"

#include <sys/mman.h>
#include <ucontext.h>

// The address sanitizer must be told when the stack changes.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
// NOLINTEND(bugprone-reserved-identifier)

typedef struct {
    void (*work)(void *);
    void *argument;
    Failure *failure;
    bool succeeded;
} Visit;

Stack stack_create(size_t size) {
    char *bottom = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (bottom == MAP_FAILED)
        return (Stack){0};
    mprotect(bottom, STACK_GUARD_BYTES, PROT_NONE);
    return (Stack){bottom, size};
}

void stack_destroy(Stack stack) {
    if (stack.bottom)
        munmap(stack.bottom, stack.size);
}

// makecontext passes only ints.
static void enter(unsigned high, unsigned low) {
    Visit *visit = (Visit *)((uintptr_t)high << 32 | low); // NOLINT(performance-no-int-to-ptr)
    const void *outer_stack = NULL;
    size_t outer_size = 0;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &outer_stack, &outer_size);
    visit->succeeded = attempt(visit->work, visit->argument, visit->failure);
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, outer_stack, outer_size);
}

// The address sanitizer prints a warning at swapcontext, and none at its two halves.
bool stack_attempt(Stack stack, void (*work)(void *), void *argument, Failure *failure) {
    Visit visit = {work, argument, failure, false};
    ucontext_t outer;
    ucontext_t inner;
    void *sanitizer_state = NULL;
    volatile bool has_run = false;
    getcontext(&outer);
    if (!has_run) {
        has_run = true;
        getcontext(&inner);
        inner.uc_stack = (stack_t){.ss_sp = stack.bottom, .ss_size = stack.size};
        inner.uc_link = &outer;
        makecontext(&inner, (void (*)(void))enter, 2, (unsigned)((uintptr_t)&visit >> 32),
                    (unsigned)(uintptr_t)&visit);
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(&sanitizer_state, stack.bottom, stack.size);
        setcontext(&inner);
    }
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(sanitizer_state, NULL, NULL);
    return visit.succeeded;
}
