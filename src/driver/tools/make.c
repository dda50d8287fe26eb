// kiln-make: reads the options and the makefiles, remakes those, and then makes the goals. If a
// makefile changes, all of that begins again, and only the invocation outlasts it.
#include "base/file.h"
#include "base/shell_word.h"
#include "base/thread.h"
#include "driver/deep_stack.h"
#include "driver/tools.h"
#include "make/console.h"
#include "make/flags.h"
#include "make/job.h"
#include "make/process.h"
#include "make/reader.h"
#include "make/text.h"
#include "make/update.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_ERROR = 2, STATUS_RESTART = -1 };

typedef struct {
    Arena *arena;
    StringList arguments;
    const char *command; // $(MAKE)
    File input;          // a makefile on standard input
    Console console;
    Slots slots;
    unsigned restarts;
    unsigned forced_jobs; // what the jobserver has made of -j, if that is not 0
    int status;
} Invocation;

typedef struct {
    Invocation *invocation;
    Make make;
    Flags flags;
    Capture early_output;
    bool has_jobs_argument;
    bool has_graph;
} Run;

static void define(Make *make, const char *name, const char *value, Origin origin) {
    variable_define(make, str_from(name), str_from(value), origin, FLAVOR_SIMPLE);
}

// Returns the path of a program as a word of a recipe, with its last part bare.
static const char *command_word(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return path;
    const char *folder = arena_string(arena, (Str){path, (size_t)(slash - path)});
    return arena_format(arena, "%s%s", quote_for_shell(arena, folder), slash);
}

// The command must still work after -C. After `kiln make` it is one word if there is a link.
static const char *own_command(Arena *arena) {
    const char *command = program_invocation_name;
    if (command[0] != '/' && strchr(command, '/'))
        command = arena_format(arena, "%s/%s", path_current_folder(arena->heap), command);
    if (strcmp(path_base_name(command), "kiln") != 0)
        return command;
    const char *link = arena_format(arena, "%s-make", command);
    const char *found = program_find(arena, link, environ);
    return found && access(found, X_OK) == 0
               ? link
               : arena_format(arena, "%s make", command_word(arena, command));
}

// Kiln's other tools are the ones on PATH, or else this program under another first word.
static const char *tool_prefix(Arena *arena) {
    if (program_find(arena, "kiln-cc", environ))
        return NULL;
    const char *path = path_of_program(arena);
    bool has_links = access(arena_format(arena, "%s-cc", path), X_OK) == 0;
    return arena_format(arena, "%s%c", command_word(arena, path), has_links ? '-' : ' ');
}

static void print_version(Make *make) {
    make_print(make, "%sGNU Make 4.3 compatible kiln-make (Kiln) " KILN_VERSION "\n",
               make->options.print_database ? "# " : "");
}

// Returns false if that was all there was to do.
static bool read_options(Run *run) {
    Make *make = &run->make;
    Flags *flags = &run->flags;
    flags_read_variable(make, flags, "GNUMAKEFLAGS");
    define(make, "GNUMAKEFLAGS", "", ORIGIN_ENVIRONMENT);
    flags_read_variable(make, flags, "MAKEFLAGS");
    bool inherits_jobs = flags->has_jobs;
    flags->has_jobs = false;
    bool is_valid = flags_read_arguments(make, flags, run->invocation->arguments);
    run->has_jobs_argument = flags->has_jobs;
    if (flags->jobserver && !inherits_jobs && !flags->has_jobs)
        flags->jobs = 0;
    flags->has_jobs |= inherits_jobs;
    if (is_valid && !flags->help && !flags->version)
        return true;
    make->options.print_directory = false;
    if (!is_valid || flags->help)
        flags_print_usage(make, is_valid ? STDOUT_FILENO : STDERR_FILENO);
    else
        print_version(make);
    run->invocation->status = is_valid ? 0 : STATUS_ERROR;
    return false;
}

static void enter_folder(Run *run) {
    Make *make = &run->make;
    MakeOptions *options = &make->options;
    const StringList *folders = &run->flags.folders;
    bool is_announced =
        options->print_directory || (!options->silent && (folders->count != 0 || make->level != 0));
    options->print_directory = false;
    for (uint32_t i = 0; run->invocation->restarts == 0 && i < folders->count; i++) {
        if (chdir(folders->items[i]) != 0)
            make_fatal(make, NOWHERE, "%s: %s", folders->items[i], strerror(errno));
    }
    make->folder = path_current_folder(make->heap);
    define(make, "CURDIR", make->folder, ORIGIN_FILE);
    options->print_directory = is_announced && !options->no_print_directory;
}

static void join_jobserver(Run *run) {
    Invocation *invocation = run->invocation;
    Flags *flags = &run->flags;
    if (flags->jobserver && invocation->restarts == 0) {
        if (run->has_jobs_argument) {
            make_error(&run->make, NOWHERE,
                       "warning: -j%u forced in submake: resetting jobserver mode.", flags->jobs);
        } else if (!slots_join(&invocation->slots, flags->jobserver)) {
            make_error(&run->make, NOWHERE,
                       "warning: jobserver unavailable: using -j1.  Add '+' to parent make rule.");
            invocation->forced_jobs = 1;
        }
    }
    if (invocation->forced_jobs != 0)
        flags->jobs = invocation->forced_jobs;
}

// A restart must be able to read standard input again.
static void copy_standard_input(Run *run) {
    Make *make = &run->make;
    Invocation *invocation = run->invocation;
    bool is_seen = false;
    for (uint32_t i = 0; i < make->options.makefiles.count; i++) {
        if (strcmp(make->options.makefiles.items[i], "-") != 0)
            continue;
        if (is_seen)
            make_fatal(make, NOWHERE, "Makefile from standard input specified twice.");
        is_seen = true;
        if (invocation->restarts == 0 &&
            !file_read(invocation->arena->heap, "-", &invocation->input))
            make_fatal(make, NOWHERE, "standard input: %s", strerror(errno));
        make->options.standard_input = &invocation->input.contents;
        make->options.makefiles.items[i] = STANDARD_INPUT_NAME;
        PUSH(make->arena, &make->options.old_files, STANDARD_INPUT_NAME);
    }
}

static void define_variables(Run *run) {
    Make *make = &run->make;
    define(make, "MAKE_COMMAND", run->invocation->command, ORIGIN_DEFAULT);
    variable_define(make, STR("MAKE"), STR("$(MAKE_COMMAND)"), ORIGIN_DEFAULT, FLAVOR_RECURSIVE);
    if (make->restarts != 0) {
        Str count = str_from(arena_format(make->arena, "%u", make->restarts));
        variable_define(make, STR("MAKE_RESTARTS"), count, ORIGIN_ENVIRONMENT, FLAVOR_RECURSIVE)
            ->export = EXPORT_NEVER;
    }
    Buffer goals = {.arena = make->arena};
    for (uint32_t i = 0; i < make->options.goals.count; i++) {
        Target *goal = graph_target(make, str_from(make->options.goals.items[i]));
        buffer_format(&goals, i == 0 ? "%s" : " %s", goal->name.text);
    }
    if (goals.length != 0)
        define(make, "MAKECMDGOALS", buffer_terminate(&goals), ORIGIN_DEFAULT);
    flags_define_overrides(make, &run->flags);
    flags_define(make, &run->flags, FLAGS_FOR_READING);
    variables_define_builtin(make);
}

// A makefile may add options to MAKEFLAGS, but -j on the command line has the last word.
static void read_late_options(Run *run) {
    Make *make = &run->make;
    Flags *flags = &run->flags;
    Slots *slots = &run->invocation->slots;
    Flags before = *flags;
    bool had_variables = !make->options.no_builtin_variables;
    flags_read_variable(make, flags, "GNUMAKEFLAGS");
    define(make, "GNUMAKEFLAGS", "", ORIGIN_OVERRIDE);
    flags_read_variable(make, flags, "MAKEFLAGS");
    if (had_variables && make->options.no_builtin_variables)
        variables_remove_builtin(make);
    if (run->has_jobs_argument)
        flags->jobs = before.jobs;
    if (flags->jobs != before.jobs && slots->name && make->restarts == 0) {
        make_error(make, NOWHERE, "warning: -j%u forced in makefile: resetting jobserver mode.",
                   flags->jobs);
        slots_close(slots);
    }
}

static void start_jobserver(Run *run) {
    Make *make = &run->make;
    Flags *flags = &run->flags;
    Slots *slots = &run->invocation->slots;
    const char *style = flags->jobserver_style ? flags->jobserver_style : "pipe";
    if (strcmp(style, "pipe") != 0 && strcmp(style, "fifo") != 0)
        make_fatal(make, NOWHERE, "unknown jobserver auth style '%s'", style);
    if (!slots->name && flags->jobs > 1)
        slots_serve(make, slots, flags->jobs, strcmp(style, "fifo") == 0);
    flags->jobserver = slots->name;
    make->options.jobs = flags->jobs;
    if (flags->jobs == 1)
        make->options.output_sync = SYNC_NONE;
}

static void read_everything(Run *run) {
    Make *make = &run->make;
    Console *console = make->console;
    graph_create(make);
    reader_create(make);
    run->has_graph = true;
    define_variables(run);
    if (make->options.output_sync == SYNC_LINE || make->options.output_sync == SYNC_TARGET)
        console->capture = &run->early_output;
    read_makefiles(make);
    read_late_options(run);
    console->capture = NULL;
    console_release(make, &run->early_output);
    start_jobserver(run);
    flags_define(make, &run->flags, FLAGS_FOR_GOALS);
    graph_finish(make);
}

static Target *default_goal(Make *make) {
    Str name = expand_variable(make, NULL, STR(".DEFAULT_GOAL"));
    Target *known = name.length ? graph_find_hashed(make, name, (uint32_t)hash_bytes(name)) : NULL;
    if (known)
        return known;
    Words names = {0};
    split_names(make, name, NAMES_GLOB | NAMES_ARCHIVES, &names);
    if (names.count > 1)
        make_fatal(make, NOWHERE, ".DEFAULT_GOAL contains more than one target");
    if (names.count == 0)
        make_fatal(make, NOWHERE,
                   expand_variable(make, NULL, STR("MAKEFILE_LIST")).length != 0
                       ? "No targets"
                       : "No targets specified and no makefile found");
    return graph_target(make, names.items[0]);
}

static int update_everything(Run *run) {
    Make *make = &run->make;
    TargetList goals = {0};
    for (uint32_t i = 0; i < make->options.goals.count; i++)
        PUSH(make->arena, &goals, graph_target(make, str_from(make->options.goals.items[i])));
    if (make->options.list) {
        graph_print_targets(make);
        return 0;
    }
    flags_define(make, &run->flags, FLAGS_FOR_MAKEFILES);
    MakefileStatus makefiles =
        make->options.graph ? MAKEFILES_CURRENT : update_makefiles(make, &goals);
    if (makefiles == MAKEFILES_REMADE)
        return STATUS_RESTART;
    flags_define(make, &run->flags, FLAGS_FOR_GOALS);
    if (goals.count == 0)
        PUSH(make->arena, &goals, default_goal(make));
    if (make->options.graph) {
        graph_print_graphviz(make, &goals);
        return 0;
    }
    Outcome outcome = update_goals(make, &goals);
    return makefiles == MAKEFILES_FAILED ? STATUS_ERROR : (int)outcome;
}

static void build(void *argument) {
    Run *run = argument;
    Make *make = &run->make;
    make->folder = path_current_folder(make->heap);
    jobs_create(make, &run->invocation->slots);
    variables_create(make, environ);
    if (!read_options(run))
        return;
    make->explain = make->options.why || isatty(STDERR_FILENO);
    enter_folder(run);
    if (make->restarts == 0 && (make->options.print_database || make->options.debug))
        print_version(make);
    join_jobserver(run);
    copy_standard_input(run);
    read_everything(run);
    run->invocation->status = update_everything(run);
}

static void clean_up(void *argument) {
    Run *run = argument;
    Make *make = &run->make;
    if (!run->has_graph)
        return;
    jobs_drain(make);
    remove_intermediates(make, false);
    if (make->options.print_database) {
        variables_print(make);
        graph_print_rules(make);
    }
    if (run->invocation->status == STATUS_RESTART)
        jobs_close(make);
    else
        jobs_finish(make);
}

static void take_step(Run *run, void (*step)(void *)) {
    Failure failure;
    if (attempt(step, run, &failure))
        return;
    run->invocation->status = STATUS_ERROR;
    if (failure.message[0])
        make_report_fatal(&run->make, run->make.reading, "%s", failure.message);
}

static void run_invocation(void *argument) {
    Invocation *invocation = argument;
    const char *level = getenv("MAKELEVEL");
    for (;; invocation->restarts++) {
        // Most invocations have one run, which is spared a second heap's first huge page.
        Arena arena = {.heap = invocation->restarts == 0 ? invocation->arena->heap : heap_create()};
        Run run = {.invocation = invocation, .flags.jobs = 1};
        run.make = (Make){
            .heap = arena.heap,
            .arena = &arena,
            .options.jobs = 1,
            .program = path_base_name(invocation->command),
            .tool_prefix = tool_prefix(&arena),
            .level = level ? (unsigned)MAX(atoi(level), 0) : 0,
            .restarts = invocation->restarts,
            .write = console_write,
            .console = &invocation->console,
        };
        take_step(&run, build);
        take_step(&run, clean_up);
        if (invocation->status == STATUS_RESTART) {
            (invocation->restarts == 0 ? heap_run_cleanups : heap_destroy)(arena.heap);
            continue;
        }
        slots_close(&invocation->slots);
        console_leave(&run.make);
        if (fflush(stdout) != 0 || ferror(stdout)) {
            make_error(&run.make, NOWHERE, "write error: stdout");
            clearerr(stdout);
            invocation->status = MAX(invocation->status, 1);
        }
        heap_run_cleanups(arena.heap);
        return;
    }
}

// If a standard stream is closed, one of make's own files must not take its number.
static void occupy_standard_streams(void) {
    int descriptor;
    while ((descriptor = open("/", O_PATH | O_CLOEXEC)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close(descriptor);
}

// Commands would inherit a raised limit on the stack, so make runs on a large stack of its own.
int make_main(Arena *arena, StringList arguments) {
    Invocation invocation = {.arena = arena,
                             .arguments = arguments,
                             .command = own_command(arena),
                             .slots.arena = arena};
    occupy_standard_streams();
    run_on_own_stack(arena, run_invocation, &invocation);
    return invocation.status;
}
