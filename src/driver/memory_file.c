// The linker makes its image in the heap, and one write takes that into a memory file.
#include "driver/memory_file.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/options.h"
#include "driver/ld.h"
#include "driver/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST_MEMORY_FILE_NAME = 249 };

typedef struct {
    const Command *command;
    const MemoryInput *objects;
    size_t count;
    Diagnostics *diag;
    Buffer *report;
    Output file;
} Job;

static void link_and_write(void *argument) {
    Job *job = argument;
    Arena *arena = job->command->arena;
    StringList words = expand_response_files(arena, link_arguments(job->command, job->file.path));
    Str image = ld_link_image(arena, words, job->objects, job->count, job->diag, job->report);
    job->file.descriptor = memfd_create(
        arena_format(arena, "%.*s", LONGEST_MEMORY_FILE_NAME, job->file.path), MFD_CLOEXEC);
    if (job->file.descriptor < 0)
        fail("cannot make a memory file: %s", strerror(errno));
    output_write(&job->file, image);
}

int link_into_memory_file(const Command *command, const char *name, const MemoryInput *objects,
                          size_t count, Diagnostics *diag, Buffer *report) {
    Job job = {command, objects, count, diag, report, {.path = name, .descriptor = -1}};
    Failure failure;
    if (attempt(link_and_write, &job, &failure))
        return job.file.descriptor;
    if (failure.message[0])
        diag_error(diag, NO_POSITION, "%s", failure.message);
    if (job.file.descriptor >= 0)
        close(job.file.descriptor);
    return -1;
}
