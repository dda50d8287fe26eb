// One call's work, kept apart from the host: it has its own stack, as deep as the limits on nesting
// need, the C locale, and a heap that is emptied afterwards and stays warm for the next call.
#include "library/context.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { WARM_STACK_BYTES = 256 << 10, WARM_HEAP_BYTES = 8 << 20 };

static void create_heap(void *argument) {
    KilnContext *context = argument;
    context->heap = heap_create();
}

bool workspace_create(KilnContext *context) {
    context->stack = stack_create(STACK_BYTES);
    return context->stack.bottom && attempt(create_heap, context, &(Failure){0});
}

void workspace_destroy(KilnContext *context) {
    if (context->heap)
        heap_destroy(context->heap);
    stack_destroy(context->stack);
}

static void do_work(void *argument) {
    Job *job = argument;
    job->work(job);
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
    job.succeeded = stack_attempt(context->stack, do_work, &job, &job.failure);
    uselocale(hosts);
    freelocale(plain);

    for (uint32_t i = 0; i < job.remarks.count; i++)
        hand_over(context, &job.remarks.items[i]);
    if (job.failure.message[0])
        report_failure(context, "%s", job.failure.message);
    cool_stack(context->stack.bottom);
    heap_empty(context->heap, WARM_HEAP_BYTES);
    pthread_setcancelstate(cancellation, NULL);
    return job.succeeded;
}
