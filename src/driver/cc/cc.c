// `kiln cc` and `kiln cpp`: read the command line, plan, take each source through its steps, and
// link. Sources run in parallel; all that they print is held back and comes out in their order.
#include "driver/cc/cc.h"

#include "base/jobserver.h"
#include "base/map.h"
#include "base/options.h"
#include "base/output.h"
#include "base/shell_word.h"
#include "base/thread.h"
#include "driver/cc/plan.h"
#include "driver/cc/system.h"
#include "driver/tools.h"
#include "driver/tools/ld.h"

#include <stdio.h>
#include <stdlib.h>

// What a task leaves behind, in the command's heap.
typedef struct {
    Arena arena;
    Buffer messages;
    Buffer rule;
    Buffer sarif_runs;
    Str product; // if it is for standard output or the linker
    bool succeeded;
} Outcome;

typedef struct {
    const Command *command;
    Plan plan;
    Outcome *outcomes;
    unsigned processors;
} Build;

typedef struct {
    const Build *build;
    const Task *task;
    Outcome *outcome;
    Arena arena;
} TaskRun;

static bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

// A rule that has a file to itself is written before its target. If it came after, a failure
// between the two would leave a new object with the prerequisites of the old one.
static bool rule_comes_first(const Build *build, const Task *task) {
    const char *output = task->outputs[task->step_count - 1];
    return task->rule_file && !build->plan.program && output && !is_standard_output(output) &&
           (build->plan.tasks.count == 1 || !build->command->dependency_file);
}

static void write_products(TaskRun *run, unsigned index, const StepResult *result) {
    const Task *task = run->task;
    const Step *step = &task->steps[index];
    if (index + 1 == task->step_count && rule_comes_first(run->build, task))
        file_write(&run->arena, task->rule_file, OUTPUT_DATA, buffer_contents(&run->outcome->rule));
    if (task->notes_file && result->coverage_notes.length != 0)
        file_write(&run->arena, task->notes_file, OUTPUT_DATA, result->coverage_notes);
    bool is_object = step->stage >= STAGE_ASSEMBLE && !step_precompiles(step);
    if (task->outputs[index] && !is_standard_output(task->outputs[index]))
        file_write(&run->arena, task->outputs[index], is_object ? OUTPUT_OBJECT : OUTPUT_DATA,
                   result->product);
}

static void run_steps(void *argument) {
    TaskRun *run = argument;
    const Build *build = run->build;
    const Task *task = run->task;
    Outcome *outcome = run->outcome;
    if (!run->arena.heap)
        run->arena.heap = heap_create();
    StepResult result = {0};
    for (unsigned i = 0; i < task->step_count; i++) {
        bool has_spare_processor = build->processors >= 2 * build->plan.tasks.count;
        bool succeeded =
            step_run(build->command, &task->steps[i], &run->arena, has_spare_processor, &result);
        buffer_str(&outcome->messages, buffer_contents(&result.messages));
        buffer_str(&outcome->rule, buffer_contents(&result.rule));
        buffer_str(&outcome->sarif_runs, buffer_contents(&result.sarif_run));
        if (!succeeded)
            unwind();
        activity_enter(ACTIVITY_WRITING);
        write_products(run, i, &result);
    }
    if (!build->plan.program && !is_standard_output(task->outputs[task->step_count - 1]))
        return;
    outcome->product = result.product;
    if (run->arena.heap != outcome->arena.heap)
        outcome->product.text =
            arena_copy(&outcome->arena, result.product.text, result.product.length);
}

// A lone source shares the command's heap, whose first page is paid for. Of several, each has its
// own, which goes when it is done.
static void run_task(void *argument, size_t index, unsigned worker) {
    (void)worker;
    const Build *build = argument;
    Heap *shared = build->command->arena->heap;
    Outcome *outcome = &build->outcomes[index];
    outcome->arena.heap = shared;
    outcome->messages.arena = outcome->rule.arena = outcome->sarif_runs.arena = &outcome->arena;
    TaskRun run = {build, &build->plan.tasks.items[index], outcome, {0}};
    if (build->plan.tasks.count == 1)
        run.arena.heap = shared;
    Failure failure;
    outcome->succeeded = attempt(run_steps, &run, &failure);
    activity_enter(ACTIVITY_OTHER);
    if (run.arena.heap && run.arena.heap != shared) {
        file_pass_on_input(run.arena.heap, shared, build->plan.program);
        file_pass_on_input(run.arena.heap, shared, build->command->dependency_file);
        heap_destroy(run.arena.heap);
    }
    if (failure.message[0])
        buffer_format(&outcome->messages, "%s: error: %s\n", build->command->tool, failure.message);
}

static void print_bytes(FILE *stream, Str bytes) {
    if (bytes.length != 0)
        fwrite(bytes.text, 1, bytes.length, stream);
}

// Rules that are bound for one file all go into it.
static void write_rules(const Build *build) {
    Arena *arena = build->command->arena;
    Map first_rules = {.arena = arena};
    Vector(uint32_t) firsts = {0};
    for (uint32_t i = 0; i < build->plan.tasks.count; i++) {
        const char *path = build->plan.tasks.items[i].rule_file;
        Outcome *outcome = &build->outcomes[i];
        if (!path || !outcome->succeeded || rule_comes_first(build, &build->plan.tasks.items[i]))
            continue;
        MapEntry *entry = map_entry(&first_rules, str_from(path));
        if (entry->value) {
            buffer_str(entry->value, buffer_contents(&outcome->rule));
        } else {
            entry->value = &outcome->rule;
            PUSH(arena, &firsts, i);
        }
    }
    for (uint32_t i = 0; i < firsts.count; i++)
        file_write(arena, build->plan.tasks.items[firsts.items[i]].rule_file, OUTPUT_DATA,
                   buffer_contents(&build->outcomes[firsts.items[i]].rule));
}

// On standard error, one log holds the runs of all sources.
static void write_sarif_logs(const Build *build) {
    Arena *arena = build->command->arena;
    Buffer shared = {.arena = arena};
    for (uint32_t i = 0; i < build->plan.tasks.count; i++) {
        const char *path = build->plan.tasks.items[i].sarif_file;
        Str runs = buffer_contents(&build->outcomes[i].sarif_runs);
        if (path)
            file_write(arena, path, OUTPUT_DATA, diag_sarif_log(arena, runs));
        else
            buffer_str(&shared, runs);
    }
    if (shared.length != 0)
        print_bytes(stderr, diag_sarif_log(arena, buffer_contents(&shared)));
}

static bool run_tasks(Build *build) {
    uint32_t count = build->plan.tasks.count;
    if (count == 0)
        return true;
    build->outcomes = NEW_ARRAY(build->command->arena, Outcome, count);
    build->processors = build->command->threads ? build->command->threads : processor_count();
    unsigned helpers = MIN(count, build->processors) - 1;
    // A header is precompiled at a fixed address, and the sources after it may use the result.
    for (uint32_t i = 0; i < count; i++)
        helpers = step_precompiles(build->plan.tasks.items[i].steps) ? 0 : helpers;
    if (!build->command->threads)
        helpers = jobserver_claim(build->command->arena->heap, helpers);
    parallel_for(count, 1 + helpers, run_task, build);
    activity_enter(ACTIVITY_WRITING);
    bool succeeded = true;
    for (uint32_t i = 0; i < count; i++) {
        const Outcome *outcome = &build->outcomes[i];
        print_bytes(stderr, buffer_contents(&outcome->messages));
        if (!build->plan.program && outcome->product.length != 0)
            file_write(build->command->arena, "-", OUTPUT_DATA, outcome->product);
        succeeded &= outcome->succeeded;
    }
    write_sarif_logs(build);
    write_rules(build);
    return succeeded;
}

static void show_word(const Command *command, const char *word) {
    fprintf(stderr, " %s", quote_for_shell(command->arena, word));
}

static void show_tasks(const Command *command, const Plan *plan) {
    static const char *const verbs[] = {"preprocess", "check", "compile", "make an object of"};
    for (const Task *task = plan->tasks.items; task && task <= &LAST(&plan->tasks); task++) {
        for (unsigned i = 0; i < task->step_count; i++) {
            fprintf(stderr, "%s: %s", command->tool,
                    step_precompiles(&task->steps[i]) ? "precompile" : verbs[task->steps[i].stage]);
            show_word(command, task->steps[i].path);
            if (task->outputs[i]) {
                fputs(" as", stderr);
                show_word(command, task->outputs[i]);
            }
            fputc('\n', stderr);
        }
    }
    if (command->is_verbose && plan->tasks.count != 0) {
        Buffer text = {.arena = command->arena};
        pp_print_search_list(command->arena, &command->pp, &text);
        print_bytes(stderr, buffer_contents(&text));
    }
}

// An object that was never a file goes by the name of its source.
static int link_program(Command *command, const Build *build, ObjectUser *user, void *context) {
    Arena *arena = command->arena;
    activity_enter(ACTIVITY_LINKING);
    uint32_t count = build->plan.tasks.count;
    MemoryInput *objects = NEW_ARRAY(arena, MemoryInput, count);
    uint32_t object_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Input *input = build->plan.tasks.items[i].input;
        if (input->language == LANGUAGE_HEADER)
            continue;
        MemoryInput *object = &objects[object_count++];
        object->name = strcmp(input->path, "-") == 0 ? "<stdin>" : input->path;
        object->image = build->outcomes ? build->outcomes[i].product : (Str){0};
        command->link_words.items[input->link_word] = object->name;
    }
    if (user && !command->is_dry_run)
        return user(command, (MemoryInputs){objects, object_count, count}, context);
    StringList arguments =
        expand_response_files(arena, link_arguments(command, build->plan.program));
    if (command->is_verbose || command->is_dry_run) {
        show_word(command, "kiln-ld");
        for (uint32_t i = 0; i < arguments.count; i++)
            show_word(command, arguments.items[i]);
        fputc('\n', stderr);
    }
    return command->is_dry_run ? 0 : ld_run(arena, arguments, objects, object_count);
}

bool read_assembler_words(Command *command) {
    AsCommand *as = &command->as;
    string_list_append(command->arena, &as->options.include_directories,
                       command->pp.user_folders.items, command->pp.user_folders.count);
    bool goes_on = as_read_command(command->arena, command->assembler_words, as);
    as_check_command(as, target_for(command->dialect.machine)->assembly);
    if (as->output || as->inputs.count != 0)
        fail("'-Wa' cannot name an input or the output");
    return goes_on;
}

// Returns false if the warnings were errors, as they are to a probe with -Werror.
static bool warn_of_foreign_options(const Command *command) {
    if (command->foreign_options.count == 0)
        return true;
    Diagnostics *diag = diag_create(command->arena->heap, NULL, &command->warnings, command->tool);
    for (uint32_t i = 0; i < command->foreign_options.count; i++)
        diag_warning(diag, WARNING_ALWAYS, NO_POSITION,
                     "command-line option '%s' is valid for C++/ObjC++ but not for C",
                     command->foreign_options.items[i]);
    diag_flush(diag);
    return diag_error_count(diag) == 0;
}

// A build that asks for its rules in this way would go stale with no word.
static void refuse_rules_by_environment(const Command *command) {
    static const char *const variables[] = {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"};
    for (size_t i = 0; i < COUNT_OF(variables) && !command->wants_dependencies; i++) {
        if (getenv(variables[i]))
            fail("the variable %s is not supported; give '-MMD -MF FILE' instead", variables[i]);
    }
}

static int carry_out(Command *command, ObjectUser *user, void *context) {
    bool shows_work = command->is_verbose || command->is_dry_run;
    if (shows_work)
        print_configuration(command);
    if (command->question != ASK_NOTHING) {
        answer_question(command);
        return 0;
    }
    if (command->inputs.count == 0 &&
        !(command->has_link_input && command->last_stage == STAGE_LINK)) {
        if (!shows_work)
            fail("no input files");
        return 0;
    }
    if (!read_assembler_words(command))
        return 0;
    add_standard_header_folders(command);
    Diagnostics *diag = diag_create(command->arena->heap, NULL, NULL, command->tool);
    Build build = {.command = command, .plan = plan_command(command, diag)};
    diag_flush(diag);
    if (build.plan.tasks.count != 0 && !warn_of_foreign_options(command))
        return 1;
    if (build.plan.tasks.count != 0)
        refuse_rules_by_environment(command);
    if (shows_work)
        show_tasks(command, &build.plan);
    if (!command->is_dry_run && !run_tasks(&build))
        return 1;
    return build.plan.program ? link_program(command, &build, user, context) : 0;
}

void cc_report_time(Arena *arena) {
    if (!own_stopwatch.sheet)
        return;
    Buffer text = {.arena = arena};
    stopwatch_report(&text);
    print_bytes(stderr, buffer_contents(&text));
}

int cc_carry_out(Command *command, ObjectUser *user, void *context) {
    if (command->reports_time)
        stopwatch_start(command->arena);
    int status = carry_out(command, user, context);
    cc_report_time(command->arena);
    return status;
}

int cc_main(Arena *arena, StringList arguments) {
    Command command = {.arena = arena, .tool = "kiln-cc", .last_stage = STAGE_LINK};
    command_read(&command, arguments);
    return cc_carry_out(&command, NULL, NULL);
}

int cpp_main(Arena *arena, StringList arguments) {
    Command command = {.arena = arena, .tool = "kiln-cpp", .last_stage = STAGE_PREPROCESS};
    command_read(&command, arguments);
    if (command.inputs.count > (command.output ? 1 : 2))
        fail("too many input files");
    if (command.inputs.count == 2)
        command.output = command.inputs.items[--command.inputs.count].path;
    if (command.inputs.count == 0)
        PUSH(arena, &command.inputs, (Input){"-", command.language, 0});
    Input *input = command.inputs.items;
    if (input->language == LANGUAGE_ASSEMBLY)
        input->language = LANGUAGE_ASSEMBLY_WITH_CPP;
    if (input->language == LANGUAGE_NONE)
        input->language = LANGUAGE_C;
    return cc_carry_out(&command, NULL, NULL);
}
