// Running commands: the recipes of targets, in as many slots as -j, -l and the jobserver allow, and
// the commands of $(shell). This part knows nothing of the graph.
#pragma once

#include "make/slots.h"
#include "make/variable.h"

typedef enum {
    JOB_RUNNING,
    JOB_SUCCEEDED,
    JOB_FAILED,      // "*** [Makefile:2: all] Error 1" has been printed, unless `is_optional`
    JOB_OUT_OF_DATE, // under -q: a line would have to run, or a recursive one said so
} JobStatus;

// A file that is removed if the recipe is killed after changing it.
typedef struct {
    const char *name;
    bool is_member; // of an archive, so that it can only be warned about
} JobOutput;

// The caller allocates a job, which lasts until it has ended, and fills in the first group.
typedef struct {
    void *owner;
    const char *target;
    const Str *lines; // not expanded, without the first tab; a line may hold backslash-newlines
    uint32_t line_count;
    Location location;         // of the first line; its file is NULL for a built-in rule
    const Scope *scope;        // with the automatic variables
    Vector(JobOutput) outputs; // the target and its group, less the phony and precious ones
    Vector(void *) waited_for; // for --profile only: the owners of the prerequisites
    bool is_silent;            // .SILENT; -s, -i, -n, -q and -t are read from the options
    bool ignores_errors;       // .IGNORE
    bool is_one_shell;         // .ONESHELL
    bool deletes_on_error;     // .DELETE_ON_ERROR
    bool is_optional;          // remakes a file of `-include`, so a failure is not reported
    void (*before_error)(Make *make, void *owner); // if set, called before a failure is reported

    JobStatus status;
    uint32_t commands_started; // run, or printed by -n
    bool is_all_recursive;     // every line has + or $(MAKE), so -n, -q and -t skipped nothing
} Job;

// Sets `make->jobs`.
void jobs_create(Make *make, Slots *slots);
// Writes what --profile and --compdb ask for.
void jobs_finish(Make *make);
// In place of that, before a restart.
void jobs_close(Make *make);

// Expands the recipe, waits for a free slot and starts it. Under -t only recursive lines run, and
// touching is left to the caller. If the result is JOB_RUNNING, the job comes back from job_wait;
// otherwise it is over. With one slot (no -j, or options.jobs set to 1 for .NOTPARALLEL) it is
// always over. If another job fails during the wait and -k is off, this one is not started, and
// fails with no message.
JobStatus job_start(Make *make, Job *job);

// Returns a job that job_start left running and that has since ended. Returns NULL if none is left,
// or if none has ended and `block` is false.
Job *job_wait(Make *make, bool block);

// Lets the running jobs end, after "*** Waiting for unfinished jobs...." if there are any. They can
// still be had from job_wait. The driver calls this after a fatal error, too.
void jobs_drain(Make *make);

// Tells the progress line how many recipes are expected to run in all, as far as is known.
void jobs_expect(Make *make, uint32_t total);
// Whether there is a progress line, so that counting for it is worth while.
bool jobs_show_progress(const Make *make);

// Runs `command` as $(shell) does, with the SHELL of `scope`, and appends its output as it is.
// Returns the value for .SHELLSTATUS.
int job_capture(Make *make, const Scope *scope, Str command, Buffer *output);

// Counts the commands that have ended. While it stays the same, cached listings and times are good.
uint64_t jobs_generation(const Make *make);
// The same, less the commands that have ended since the last jobs_order_so_far in a parallel run.
// No target that has been visited since waited for those, so none may count on their files.
uint64_t jobs_ordered_generation(const Make *make);
void jobs_order_so_far(Make *make);
// Counts a file that make has written itself as such a command.
void jobs_note_written_file(Make *make);
