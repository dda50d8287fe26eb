// What the parts of libkiln share: the context, and the job that one call does in it.
#pragma once

#include "base/fail.h"
#include "base/stack.h"
#include "driver/cc/command.h"
#include "link/memory_input.h"

#include <kiln.h>

// A compiled source that waits to be linked. Its name and image follow it.
typedef struct Compiled {
    struct Compiled *older;
    MemoryInput object;
} Compiled;

// The heap is emptied after each job, so what lasts longer comes from malloc.
struct KilnContext {
    KilnHandler *handler;
    void *user;
    Heap *heap;
    Stack stack;
    char **options; // in one block with their text; the list ends in NULL
    void *symbols;  // a tree for tsearch
    Compiled *newest;
    uint32_t compiled_count;
};

typedef struct Job {
    KilnContext *context;
    void (*work)(struct Job *job);
    const void *request; // what the call was given
    Arena arena;
    RemarkList remarks;
    Failure failure;
    bool succeeded;
} Job;

// job.c

// Gives the context its heap and stack. Returns false if no memory is left.
bool workspace_create(KilnContext *context);
void workspace_destroy(KilnContext *context);
// Does `work`, which may give up, on the context's stack, and then hands its remarks over.
bool job_run(KilnContext *context, void (*work)(Job *), const void *request);
// Tells the handler of an error that arose outside a job. Returns false.
PRINTF_LIKE(2) bool report_failure(KilnContext *context, const char *format, ...);

// context.c

// Returns what the context's options ask for.
Command *job_command(Job *job);
// Finds a name that kiln_add_symbol has been given.
bool find_added_symbol(void *context, const char *name, uint64_t *address);

// output.c

// Links the sources that wait into a shared object for this process alone to load.
Str link_module(Job *job);
