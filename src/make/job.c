// Running recipes. Each job has one process at a time, and when that ends the next command starts.
// All waiting is one `poll`, for a signal or for a token of the jobserver.
#include "make/job.h"

#include "make/console.h"
#include "make/process.h"
#include "make/record.h"
#include "make/signals.h"
#include "make/slots.h"
#include "make/update.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED_BY = 128, READ_SIZE = 4096 };

typedef struct {
    Job *job;
    RecipeCommands commands;
    uint32_t next;
    char **environment;
    struct timespec *output_times; // from before the first command
    Capture capture;
    int process;
    int64_t start;
    bool is_awaited; // by job_start, so that job_wait does not return it
} Child;

struct Jobs {
    Slots *slots;
    Signals signals;
    Vector(Child *) running;
    Vector(Job *) ended;
    uint32_t next_ended;
    Child *input_owner; // only one job at a time may read standard input
    int no_input;       // what the others read; 0 until it is opened
    int shell_process;  // of a $(shell) under way, or 0
    uint64_t generation;
    uint64_t unordered; // its latest part, which nothing has waited for
    uint32_t done;
    uint32_t expected;
    bool has_failed;
    Records records;
};

void jobs_create(Make *make, Slots *slots) {
    make->jobs = NEW(make->arena, Jobs);
    make->jobs->slots = slots;
}

static const RecipeCommand *current_command(const Child *child) {
    return &child->commands.items[child->next - 1];
}

static struct timespec time_of_file(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && S_ISREG(status.st_mode) ? status.st_mtim
                                                               : (struct timespec){.tv_nsec = -1};
}

static void remove_changed_outputs(Make *make, const Child *child) {
    const Job *job = child->job;
    for (uint32_t i = 0; child->output_times && i < job->outputs.count; i++) {
        const char *name = job->outputs.items[i].name;
        struct timespec now = time_of_file(name);
        struct timespec before = child->output_times[i];
        const char *maker =
            strcmp(name, job->target) == 0 ? "" : arena_format(make->arena, "[%s] ", job->target);
        if (job->outputs.items[i].is_member) {
            make_error(make, NOWHERE, "*** %sArchive member '%s' may be bogus; not deleted", maker,
                       name);
        } else if (now.tv_nsec >= 0 &&
                   (now.tv_sec != before.tv_sec || now.tv_nsec != before.tv_nsec)) {
            make_error(make, NOWHERE, "*** %sDeleting file '%s'", maker, name);
            if (unlink(name) != 0 && errno != ENOENT)
                make_error(make, NOWHERE, "unlink: %s: %s", name, strerror(errno));
        }
    }
}

static void report_failure(Make *make, const Child *child, int status, bool is_ignored) {
    const Job *job = child->job;
    if (is_ignored ? make->options.silent : job->is_optional)
        return;
    if (job->before_error)
        job->before_error(make, job->owner);
    const char *cause = WIFSIGNALED(status)
                            ? strsignal(WTERMSIG(status))
                            : arena_format(make->arena, "Error %d", WEXITSTATUS(status));
    make_error(make, NOWHERE, "%s[%s: %s] %s%s%s", is_ignored ? "" : "*** ",
               location_text(make->arena, current_command(child)->where), job->target, cause,
               WIFSIGNALED(status) && WCOREDUMP(status) ? " (core dumped)" : "",
               is_ignored ? " (ignored)" : "");
}

// Targets are removed only once nothing is left that could write them again.
static _Noreturn void stop_for(Make *make, Interrupt interrupt) {
    Jobs *jobs = make->jobs;
    int passed = interrupt.is_from_terminal    ? 0
                 : interrupt.number == SIGPIPE ? SIGTERM
                                               : interrupt.number;
    int *statuses = NEW_ARRAY(make->arena, int, jobs->running.count + 1);
    make->console->capture = NULL;
    orphans_adopt();
    for (uint32_t i = 0; i < jobs->running.count; i++)
        kill(jobs->running.items[i]->process, passed);
    if (jobs->shell_process)
        kill(jobs->shell_process, passed);
    for (uint32_t i = 0; i < jobs->running.count; i++)
        waitpid(jobs->running.items[i]->process, &statuses[i], 0);
    orphans_end();
    for (uint32_t i = 0; i < jobs->running.count; i++) {
        Child *child = jobs->running.items[i];
        console_release(make, &child->capture);
        remove_changed_outputs(make, child);
        if (statuses[i] != 0)
            report_failure(make, child, statuses[i], false);
    }
    remove_intermediates(make, true);
    slots_close(jobs->slots);
    console_hide_progress(make);
    fflush(stdout);
    signals_die(interrupt.number);
}

static void check_for_interrupt(Make *make) {
    Interrupt interrupt = signals_read(&make->jobs->signals);
    if (interrupt.number != 0)
        stop_for(make, interrupt);
}

// Waits for a signal, or until `descriptor`, unless it is -1, can be read. Returns whether it can.
static bool wait_for_event(Make *make, int descriptor) {
    struct pollfd events[] = {{.fd = make->jobs->signals.descriptor, .events = POLLIN},
                              {.fd = descriptor, .events = POLLIN}};
    poll(events, COUNT_OF(events), -1);
    if (events[0].revents)
        check_for_interrupt(make);
    return events[1].revents != 0;
}

static void release_signals_if_idle(Make *make) {
    if (make->jobs->running.count == 0 && make->jobs->signals.descriptor != 0) {
        check_for_interrupt(make);
        signals_release(&make->jobs->signals);
    }
}

static char **environment_for(Make *make, const Job *job) {
    char **environment = variables_environment(make, job->scope);
    const Slots *slots = make->jobs->slots;
    int descriptors[2];
    if (!slots_inherited(slots, descriptors))
        return environment;
    Vector(char *) extended = {0};
    for (; *environment; environment++) {
        if (!str_starts_with(str_from(*environment), STR(JOBSERVER_VARIABLE "=")))
            PUSH(make->arena, &extended, *environment);
    }
    PUSH(make->arena, &extended,
         arena_format(make->arena, JOBSERVER_VARIABLE "=fifo:/proc/%d/fd/%d", getpid(),
                      descriptors[0]));
    PUSH(make->arena, &extended, NULL);
    return extended.items;
}

static int input_for(Jobs *jobs, Child *child) {
    if (!jobs->input_owner)
        jobs->input_owner = child;
    if (jobs->input_owner != child && jobs->no_input == 0)
        jobs->no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return jobs->input_owner == child ? STDIN_FILENO : jobs->no_input;
}

static int launch(Make *make, StringList words, char **environment, const int streams[3],
                  const int kept[2]) {
    signals_hold(&make->jobs->signals);
    int process = process_start(make->arena, words, environment, streams, kept);
    if (process < 0)
        make_error(make, NOWHERE, "%s: %s", words.items[0], strerror(errno));
    return process;
}

static bool launch_command(Make *make, Child *child, const RecipeCommand *command) {
    const Job *job = child->job;
    if (!child->output_times) {
        child->environment = environment_for(make, job);
        child->output_times = NEW_ARRAY(make->arena, struct timespec, job->outputs.count + 1);
        for (uint32_t i = 0; i < job->outputs.count; i++)
            child->output_times[i] = time_of_file(job->outputs.items[i].name);
    }
    int streams[3] = {input_for(make->jobs, child)};
    console_streams(make, &streams[1], &streams[2]);
    int pool[2];
    child->process =
        launch(make, command->words, child->environment, streams,
               command->is_recursive ? slots_inherited(make->jobs->slots, pool) : NULL);
    return child->process >= 0;
}

// Returns JOB_RUNNING if the recipe goes on after a command that ended with `status`.
static JobStatus judge(Make *make, Child *child, int status) {
    const RecipeCommand *command = current_command(child);
    make->jobs->generation++;
    make->jobs->unordered += make->options.jobs != 1;
    if (status == 0)
        return JOB_RUNNING;
    if (make->options.question && command->is_recursive && status == W_EXITCODE(1, 0))
        return JOB_OUT_OF_DATE;
    report_failure(make, child, status, command->ignores_error);
    if (command->ignores_error)
        return JOB_RUNNING;
    if (WIFSIGNALED(status) || child->job->deletes_on_error)
        remove_changed_outputs(make, child);
    make->jobs->has_failed |= !child->job->is_optional;
    return JOB_FAILED;
}

static void capture_output(Make *make, Child *child, bool is_recursive) {
    OutputSync sync = make->options.output_sync;
    bool is_held = sync != SYNC_NONE && (!is_recursive || sync == SYNC_RECURSE);
    make->console->capture = is_held ? &child->capture : NULL;
    if (!is_held)
        console_release(make, &child->capture);
}

// Goes through the commands until one is left running or the recipe is over.
static JobStatus advance(Make *make, Child *child) {
    const MakeOptions *options = &make->options;
    while (child->next < child->commands.count) {
        const RecipeCommand *command = &child->commands.items[child->next++];
        if (options->touch && !command->is_recursive)
            continue;
        if (options->question && !command->is_recursive)
            return JOB_OUT_OF_DATE;
        capture_output(make, child, command->is_recursive);
        if (options->dry_run || options->trace || !(command->is_silent || options->silent))
            make_print(make, "%.*s\n", STR_ARGS(command->text));
        child->job->commands_started++;
        if (options->compile_database)
            record_command(make, &make->jobs->records, child->job, command);
        if ((options->dry_run && !command->is_recursive) ||
            (str_equal(command->text, STR(":")) && strcmp(command->words.items[0], "/bin/sh") == 0))
            continue;
        if (launch_command(make, child, command))
            return JOB_RUNNING;
        JobStatus status = judge(make, child, W_EXITCODE(CANNOT_RUN, 0));
        if (status != JOB_RUNNING)
            return status;
    }
    return JOB_SUCCEEDED;
}

// Files the child among the running jobs or the ended ones.
static void settle(Make *make, Child *child, JobStatus status) {
    Jobs *jobs = make->jobs;
    make->console->capture = NULL;
    child->job->status = status;
    if (status == JOB_RUNNING) {
        PUSH(make->arena, &jobs->running, child);
        return;
    }
    console_release(make, &child->capture);
    slots_give(jobs->slots);
    jobs->done++;
    if (jobs->input_owner == child)
        jobs->input_owner = NULL;
    if (make->options.profile)
        record_job(make, &jobs->records, child->job, child->start);
    if (!child->is_awaited)
        PUSH(make->arena, &jobs->ended, child->job);
    release_signals_if_idle(make);
}

static void command_ended(Make *make, uint32_t index, int wait_status) {
    Jobs *jobs = make->jobs;
    Child *child = jobs->running.items[index];
    jobs->running.items[index] = LAST(&jobs->running);
    jobs->running.count--;
    capture_output(make, child, current_command(child)->is_recursive);
    JobStatus status = judge(make, child, wait_status);
    if (make->options.output_sync == SYNC_LINE)
        console_release(make, &child->capture);
    settle(make, child, status == JOB_RUNNING ? advance(make, child) : status);
}

// Deals with the commands that have ended. Returns false if there were none.
static bool reap(Make *make) {
    Jobs *jobs = make->jobs;
    bool has_reaped = false;
    while (jobs->running.count != 0) {
        // An interrupt from the terminal ends the children too, and must be seen first.
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
            break;
        if (ended.si_status != 0)
            check_for_interrupt(make);
        int status;
        waitpid(ended.si_pid, &status, 0);
        for (uint32_t i = 0; i < jobs->running.count; i++) {
            if (jobs->running.items[i]->process == ended.si_pid) {
                command_ended(make, i, status);
                has_reaped = true;
                break;
            }
        }
    }
    return has_reaped;
}

static void wait_for_command_or(Make *make, int descriptor) {
    Jobs *jobs = make->jobs;
    if (reap(make))
        return;
    if (jobs->expected != 0)
        console_show_progress(make, jobs->done,
                              MAX(jobs->expected, jobs->done + jobs->running.count));
    wait_for_event(make, descriptor);
    console_hide_progress(make);
}

static bool take_slot(Make *make) {
    for (int awaited;; wait_for_command_or(make, awaited)) {
        if (make->jobs->has_failed && !make->options.keep_going && make->options.jobs != 1)
            return false;
        if (slots_take(make, make->jobs->slots, &awaited))
            return true;
    }
}

JobStatus job_start(Make *make, Job *job) {
    Child *child = NEW(make->arena, Child);
    *child = (Child){.job = job, .is_awaited = true};
    reap(make);
    capture_output(make, child, false);
    child->commands = recipe_expand(make, job);
    make->console->capture = NULL;
    if (!take_slot(make)) {
        console_release(make, &child->capture);
        return job->status = JOB_FAILED;
    }
    child->start = microseconds_now();
    settle(make, child, advance(make, child));
    while (make->options.jobs == 1 && job->status == JOB_RUNNING)
        wait_for_command_or(make, -1);
    child->is_awaited = false;
    return job->status;
}

Job *job_wait(Make *make, bool block) {
    Jobs *jobs = make->jobs;
    if (jobs->next_ended == jobs->ended.count)
        reap(make);
    while (block && jobs->next_ended == jobs->ended.count && jobs->running.count != 0)
        wait_for_command_or(make, -1);
    return jobs->next_ended < jobs->ended.count ? jobs->ended.items[jobs->next_ended++] : NULL;
}

void jobs_drain(Make *make) {
    Capture *held = make->console->capture;
    make->console->capture = NULL;
    if (held)
        console_release(make, held);
    if (make->jobs->running.count != 0)
        make_error(make, NOWHERE, "*** Waiting for unfinished jobs....");
    while (make->jobs->running.count != 0)
        wait_for_command_or(make, -1);
}

void jobs_finish(Make *make) {
    records_write(make, &make->jobs->records);
}

void jobs_close(Make *make) {
    if (make->jobs->signals.descriptor != 0)
        close(make->jobs->signals.descriptor);
    if (make->jobs->no_input != 0)
        close(make->jobs->no_input);
}

void jobs_expect(Make *make, uint32_t total) {
    make->jobs->expected = jobs_show_progress(make) ? make->jobs->done + total : 0;
}

bool jobs_show_progress(const Make *make) {
    const char *terminal = getenv("TERM");
    return make->options.jobs != 1 && make->level == 0 && !make->options.dry_run && terminal &&
           strcmp(terminal, "dumb") != 0 && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
}

uint64_t jobs_generation(const Make *make) {
    return make->jobs->generation;
}

uint64_t jobs_ordered_generation(const Make *make) {
    return make->jobs->generation - make->jobs->unordered;
}

void jobs_order_so_far(Make *make) {
    make->jobs->unordered = 0;
}

void jobs_note_written_file(Make *make) {
    make->jobs->generation++;
}

static void read_to_end(Make *make, int descriptor, Buffer *output) {
    for (;;) {
        if (!wait_for_event(make, descriptor))
            continue;
        ssize_t size = read(descriptor, buffer_reserve(output, READ_SIZE), READ_SIZE);
        if (size <= 0)
            return;
        output->length += (size_t)size;
        check_length(make, output->length);
    }
}

int job_capture(Make *make, const Scope *scope, Str command, Buffer *output) {
    Jobs *jobs = make->jobs;
    Shell shell = shell_of_scope(make, scope);
    StringList words = shell_words(make->arena, &shell, command);
    if (words.count == 0)
        return 0;
    int streams[3] = {STDIN_FILENO};
    console_streams(make, &streams[1], &streams[2]);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        make_fatal(make, make->reading, "pipe: %s", strerror(errno));
    streams[1] = ends[1];
    int process = launch(make, words, environ, streams, NULL);
    close(ends[1]);
    int status = W_EXITCODE(CANNOT_RUN, 0);
    if (process >= 0) {
        jobs->shell_process = process;
        read_to_end(make, ends[0], output);
        while (waitpid(process, &status, WNOHANG) == 0)
            wait_for_event(make, -1);
        jobs->shell_process = 0;
    }
    close(ends[0]);
    jobs->generation++;
    release_signals_if_idle(make);
    return WIFSIGNALED(status) ? KILLED_BY + WTERMSIG(status) : WEXITSTATUS(status);
}
