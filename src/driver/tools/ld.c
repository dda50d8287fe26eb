// kiln-ld, and the links that other tools and libkiln run from a command line of the same form.
#include "driver/tools/ld.h"

#include "base/fail.h"
#include "driver/tools.h"
#include "driver/tools/ld_command.h"
#include "link/record.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    const LinkOptions *options;
    Diagnostics *diag;
    Buffer report;
} Job;

static void run_job(void *argument) {
    Job *job = argument;
    link_run(job->arena, job->options, job->diag, &job->report);
}

static int run_link(Arena *arena, const LinkOptions *options) {
    Job job = {arena, options, diag_create(arena->heap, NULL, NULL, "kiln-ld"), {.arena = arena}};
    bool succeeded = diag_attempt(job.diag, run_job, &job);
    if (job.report.length != 0)
        fputs(buffer_terminate(&job.report), stdout);

    diag_flush(job.diag);
    return !succeeded;
}

int ld_run(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count) {
    LinkOptions options = ld_read_command(arena, arguments, inputs, count, false);
    return options.inputs.count != 0 ? run_link(arena, &options) : 0;
}

Str ld_link_image(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                  Diagnostics *diag, Buffer *report) {
    LinkOptions options = ld_read_command(arena, arguments, inputs, count, false);
    if (options.inputs.count == 0)
        fail("the linker was asked for information, and linked nothing");
    Str image = {0};
    options.image = &image;
    link_run(arena, &options, diag, report);
    return image;
}

Str ld_link_embedded(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                     const LinkHost *host, Diagnostics *diag, Buffer *report) {
    LinkOptions options = ld_read_command(arena, arguments, inputs, count, true);
    Str image = {0};
    options.image = &image;
    options.host = host;
    options.threads = 1;
    link_run(arena, &options, diag, report);
    return image;
}

void ld_link_recorded(Arena *arena, StringList arguments, const MemoryInput *inputs, size_t count,
                      Diagnostics *diag, LinkRecord *record) {
    LinkOptions options = ld_read_command(arena, arguments, inputs, count, false);
    if (options.inputs.count == 0 || options.map_file || options.dependency_file || options.is_flat)
        fail("options that write other files or answer questions do not apply");
    options.image = &record->image;
    options.record = record;
    link_run(arena, &options, diag, &(Buffer){.arena = arena});
}

int ld_main(Arena *arena, StringList arguments) {
    return ld_run(arena, arguments, NULL, 0);
}
