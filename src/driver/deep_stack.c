// Under a tight cap on memory the stack gets only a share of it. Input may then be too deep though
// it is within the limits, which shows as a fault in the stack's guard.
#include "driver/deep_stack.h"

#include "base/stack.h"

#include <signal.h>
#include <unistd.h>

enum { SHARE_OF_MEMORY = 4, HANDLER_STACK_BYTES = 64 << 10 };

// The stack's address is kept just below the handler's own stack. Any other fault happens again,
// with no handler.
static void report_overflow(int signal, siginfo_t *fault, void *context) {
    (void)signal, (void)context;
    static const char message[] = "kiln: error: out of memory: the input is nested too deeply for "
                                  "the stack that 'ulimit -v' or 'ulimit -d' leaves room for\n";
    stack_t own;
    sigaltstack(NULL, &own);
    if (!(own.ss_flags & SS_ONSTACK) ||
        (uintptr_t)fault->si_addr - ((uintptr_t *)own.ss_sp)[-1] >= STACK_GUARD_BYTES)
        return;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static void watch_guard(Arena *arena, Stack stack) {
    uintptr_t *memory = arena_allocate(arena, sizeof *memory + HANDLER_STACK_BYTES);
    memory[0] = (uintptr_t)stack.bottom;
    sigaltstack(&(stack_t){.ss_sp = memory + 1, .ss_size = HANDLER_STACK_BYTES}, NULL);
    struct sigaction action = {.sa_sigaction = report_overflow,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
}

void run_on_own_stack(Arena *arena, void (*work)(void *), void *argument) {
    size_t share = align_up(arena->heap->cap / SHARE_OF_MEMORY, STACK_GUARD_BYTES);
    Stack stack = stack_create(MIN(STACK_BYTES, share));
    if (!stack.bottom)
        fail_for_memory(arena->heap->cap);
    if (stack.size < STACK_BYTES)
        watch_guard(arena, stack);
    Failure failure;
    bool succeeded = stack_attempt(stack, work, argument, &failure);
    if (stack.size < STACK_BYTES) {
        signal(SIGSEGV, SIG_DFL);
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    }
    if (!succeeded)
        fail("%s", failure.message);
}

// The main thread's stack grows on demand up to the limit that holds at that moment, but under a
// cap the heap may have left it no room.
void run_on_deep_stack(Arena *arena, void (*work)(void *), void *argument, struct rlimit *earlier) {
    getrlimit(RLIMIT_STACK, earlier);
    if (arena->heap->cap == NO_MEMORY_CAP &&
        (earlier->rlim_cur >= STACK_BYTES ||
         setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_BYTES, earlier->rlim_max}) == 0))
        work(argument);
    else
        run_on_own_stack(arena, work, argument);
}
