// One call's work, kept apart from the host: it has its own stack, as deep as the limits on nesting
// need, the C locale, and a heap that is emptied afterwards and stays warm for the next call.
#include "base/thread.h"
#include "library/context.h"

#include <locale.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD_BYTES = 1 << 20, WARM_STACK_BYTES = 256 << 10, WARM_HEAP_BYTES = 8 << 20 };

// A host under the address sanitizer must be told when the stack changes.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
// NOLINTEND(bugprone-reserved-identifier)

static void create_heap(void *argument) {
    KilnContext *context = argument;
    context->heap = heap_create();
}

bool workspace_create(KilnContext *context) {
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    context->stack = stack;
    return mprotect(stack, GUARD_BYTES, PROT_NONE) == 0 &&
           attempt(create_heap, context, &(Failure){0});
}

void workspace_destroy(KilnContext *context) {
    if (context->heap)
        heap_destroy(context->heap);
    if (context->stack)
        munmap(context->stack, STACK_BYTES);
}

static void do_work(void *argument) {
    Job *job = argument;
    job->work(job);
}

// makecontext passes only ints.
static void enter_job(unsigned high, unsigned low) {
    Job *job = (Job *)((uintptr_t)high << 32 | low); // NOLINT(performance-no-int-to-ptr)
    const void *host_stack = NULL;
    size_t host_size = 0;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &host_stack, &host_size);
    job->succeeded = attempt(do_work, job, &job->failure);
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, host_stack, host_size);
}

// The address sanitizer prints a warning at swapcontext, and none at its two halves.
static void run_on_own_stack(Job *job) {
    ucontext_t host;
    ucontext_t own;
    void *sanitizer_state = NULL;
    volatile bool has_run = false;
    getcontext(&host);
    if (!has_run) {
        has_run = true;
        getcontext(&own);
        own.uc_stack = (stack_t){.ss_sp = job->context->stack, .ss_size = STACK_BYTES};
        own.uc_link = &host;
        makecontext(&own, (void (*)(void))enter_job, 2, (unsigned)((uintptr_t)job >> 32),
                    (unsigned)(uintptr_t)job);
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(&sanitizer_state, own.uc_stack.ss_sp, STACK_BYTES);
        setcontext(&own);
    }
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(sanitizer_state, NULL, NULL);
}

static void hand_over(const KilnContext *context, const Remark *remark) {
    static const KilnSeverity severities[] = {[SEVERITY_NOTE] = KILN_NOTE,
                                              [SEVERITY_WARNING] = KILN_WARNING,
                                              [SEVERITY_ERROR] = KILN_ERROR,
                                              [SEVERITY_FATAL] = KILN_ERROR};
    KilnDiagnostic diagnostic = {.severity = severities[remark->severity],
                                 .path = remark->place.path,
                                 .line = remark->place.line,
                                 .column = remark->place.line ? remark->place.column : 0,
                                 .message = remark->message,
                                 .option = remark->option,
                                 .text = remark->text};
    if (context->handler)
        context->handler(&diagnostic, context->user);
}

// This takes no memory, which may be what ran out.
bool report_failure(KilnContext *context, const char *format, ...) {
    Failure failure;
    char text[sizeof failure.message + sizeof "kiln: error: \n"];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    snprintf(text, sizeof text, "kiln: error: %s\n", failure.message);
    hand_over(context,
              &(Remark){.severity = SEVERITY_ERROR, .message = failure.message, .text = text});
    return false;
}

// Gives back the deep part of the stack if the job reached it, which shows in its topmost page.
static void cool_stack(char *stack) {
    const char *page = stack + STACK_BYTES - WARM_STACK_BYTES - PAGE_BYTES;
    if (page[0] != 0 || memcmp(page, page + 1, PAGE_BYTES - 1) != 0)
        madvise(stack, STACK_BYTES - WARM_STACK_BYTES, MADV_DONTNEED);
}

bool job_run(KilnContext *context, void (*work)(Job *), const void *request) {
    Job job = {.context = context, .work = work, .request = request, .arena.heap = context->heap};
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t hosts = uselocale(plain);
    run_on_own_stack(&job);
    uselocale(hosts);
    freelocale(plain);

    for (uint32_t i = 0; i < job.remarks.count; i++)
        hand_over(context, &job.remarks.items[i]);
    if (job.failure.message[0])
        report_failure(context, "%s", job.failure.message);
    cool_stack(context->stack);
    heap_empty(context->heap, WARM_HEAP_BYTES);
    pthread_setcancelstate(cancellation, NULL);
    return job.succeeded;
}
