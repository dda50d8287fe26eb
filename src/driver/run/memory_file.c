// The linker makes its image in the heap, and one write takes that into a memory file.
#include "driver/run/memory_file.h"

#include "base/options.h"
#include "base/output.h"
#include "driver/cc/system.h"
#include "driver/tools/ld.h"

typedef struct {
    const Command *command;
    const MemoryInput *objects;
    size_t count;
    Diagnostics *diag;
    Buffer *report;
    const char *name;
    int descriptor;
} Job;

static void link_and_write(void *argument) {
    Job *job = argument;
    Arena *arena = job->command->arena;
    StringList words = expand_response_files(arena, link_arguments(job->command, job->name));
    Str image = ld_link_image(arena, words, job->objects, job->count, job->diag, job->report);
    job->descriptor = file_write_to_memory(job->name, image);
}

int link_into_memory_file(const Command *command, const char *name, const MemoryInput *objects,
                          size_t count, Diagnostics *diag, Buffer *report) {
    Job job = {command, objects, count, diag, report, name, -1};
    diag_attempt(diag, link_and_write, &job);
    return job.descriptor;
}
