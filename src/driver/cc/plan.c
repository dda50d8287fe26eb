// Deciding what becomes of each input, and naming the outputs as gcc 12 names them.
#include "driver/cc/plan.h"

#include "base/fail.h"
#include "base/map.h"

#include <sys/stat.h>

// Without its suffix.
static Str stem_of(const char *path) {
    const char *base = path_base_name(path);
    const char *dot = strrchr(base, '.');
    return (Str){path, dot && dot != base ? (size_t)(dot - path) : strlen(path)};
}

static const char *with_suffix(Arena *arena, Str stem, const char *suffix) {
    return arena_format(arena, "%.*s%s", STR_ARGS(stem), suffix);
}

static const char *named_after(const Command *command, const Input *input, const char *suffix) {
    return with_suffix(command->arena, stem_of(path_base_name(input->path)), suffix);
}

// The output's name, if other files can be named after it.
static const char *output_file(const Command *command) {
    const char *output = command->output;
    return output && strcmp(output, "-") != 0 && strcmp(output, "/dev/null") != 0 ? output : NULL;
}

// Headers alone give the linker nothing to do.
static bool links(const Command *command) {
    uint32_t headers = 0;
    while (headers < command->inputs.count &&
           command->inputs.items[headers].language == LANGUAGE_HEADER)
        headers++;
    return command->last_stage == STAGE_LINK && (headers == 0 || headers < command->inputs.count);
}

// The name of a file that is written on the way: "x.i" beside x.o, but "prog-x.i" beside prog.
static const char *by_product(const Command *command, const Input *input, const char *suffix) {
    Arena *arena = command->arena;
    const char *output = output_file(command);
    if (output && command->temps == TEMPS_HERE)
        output = path_base_name(output);
    if (!links(command))
        return output ? with_suffix(arena, stem_of(output), suffix)
                      : named_after(command, input, suffix);
    if (!output || strcmp(output, "a.out") == 0)
        output = "a";
    if (command->inputs.count == 1 &&
        strcmp(path_base_name(output), named_after(command, input, "")) == 0)
        return with_suffix(arena, str_from(output), suffix);
    return arena_format(arena, "%s-%s", output, named_after(command, input, suffix));
}

static const char *final_output(const Command *command, const Input *input) {
    Stage stage = command->last_stage;
    if (input->language == LANGUAGE_HEADER && stage > STAGE_CHECK)
        return command->output && !links(command)
                   ? command->output
                   : with_suffix(command->arena, str_from(input->path), ".gch");
    if (stage == STAGE_LINK)
        return command->temps != TEMPS_NONE ? by_product(command, input, ".o") : NULL;
    if (stage == STAGE_CHECK ||
        (stage == STAGE_PREPROCESS && command->print.no_text &&
         !(command->print.macros == MACROS_ALONE && command->dependency_file)))
        return NULL;
    if (command->output)
        return command->output;
    if (stage == STAGE_PREPROCESS || input->language == LANGUAGE_ASSEMBLY_WITH_CPP)
        return stage == STAGE_ASSEMBLE ? named_after(command, input, ".o") : "-";
    return named_after(command, input, stage == STAGE_COMPILE ? ".s" : ".o");
}

static const char *rule_file(const Command *command, const Input *input) {
    if (command->dependency_file)
        return command->dependency_file;
    if (command->print.no_text)
        return command->output ? command->output : "-";
    if (output_file(command))
        return with_suffix(command->arena, stem_of(command->output), ".d");
    return by_product(command, input, ".d");
}

static const char *rule_target(const Command *command, const Input *input) {
    if (command->output && command->last_stage != STAGE_PREPROCESS)
        return command->output;
    return strcmp(input->path, "-") == 0 ? "-" : named_after(command, input, ".o");
}

static bool needs_preprocessing(Language language) {
    return language != LANGUAGE_PREPROCESSED && language != LANGUAGE_ASSEMBLY &&
           language != LANGUAGE_IR;
}

// Ends `step` at `stage`, and makes it the next step, which reads what this one wrote.
static void save_stage(Task *task, Step *step, Stage stage, const char *output, Language written) {
    task->steps[task->step_count] = *step;
    task->steps[task->step_count].stage = stage;
    task->outputs[task->step_count++] = output;
    *step = (Step){output, written, step->stage, .counts_path = step->counts_path};
}

static void save_temporaries(const Command *command, Task *task, Step *step) {
    const Input *input = task->input;
    if (step->language == LANGUAGE_C && step->stage > STAGE_PREPROCESS)
        save_stage(task, step, STAGE_PREPROCESS, by_product(command, input, ".i"),
                   LANGUAGE_PREPROCESSED);
    if (step->stage == STAGE_ASSEMBLE && step->language != LANGUAGE_ASSEMBLY)
        save_stage(task, step,
                   step->language == LANGUAGE_PREPROCESSED ? STAGE_COMPILE : STAGE_PREPROCESS,
                   by_product(command, input, ".s"), LANGUAGE_ASSEMBLY);
}

static Task plan_task(const Command *command, const Input *input) {
    Task task = {.input = input};
    Step step = {input->path, input->language, .stage = MIN(command->last_stage, STAGE_ASSEMBLE)};
    if (step_precompiles(&step) && command->is_preprocessed)
        fail("%s: a header cannot be precompiled under '-fpreprocessed'", input->path);
    if (step.language == LANGUAGE_ASSEMBLY_WITH_CPP && step.stage < STAGE_ASSEMBLE)
        step.stage = STAGE_PREPROCESS;
    if (command->wants_dependencies && needs_preprocessing(step.language)) {
        step.rule_target = rule_target(command, input);
        task.rule_file = rule_file(command, input);
    }
    if (wants_coverage(&command->lower))
        step.counts_path = by_product(command, input, ".gcda");
    if (command->lower.coverage.writes_notes)
        task.notes_file = by_product(command, input, ".gcno");
    if (command->message_format == MESSAGES_SARIF_FILE)
        task.sarif_file = by_product(
            command, input,
            arena_format(command->arena, "%s.sarif", input->path + stem_of(input->path).length));
    if (command->temps != TEMPS_NONE && !step_precompiles(&step))
        save_temporaries(command, &task, &step);
    task.steps[task.step_count] = step;
    task.outputs[task.step_count++] = final_output(command, input);
    return task;
}

static bool has_work(const Command *command, Language language) {
    if (language == LANGUAGE_ASSEMBLY)
        return command->last_stage >= STAGE_ASSEMBLE;
    return language != LANGUAGE_NONE;
}

typedef struct {
    const Command *command;
    Map outputs; // by name
    Map inputs;  // by identity, and filled when an output first proves to exist
    bool knows_inputs;
} OutputCheck;

// "-" is a stream, even if a file has that name.
static Str identity_of(Arena *arena, const char *path) {
    return strcmp(path, "-") == 0 ? (Str){0} : path_identity(arena, path);
}

static void spare_inputs(OutputCheck *check, const char *output) {
    const Command *command = check->command;
    // A lone input is read before anything is written, and output_open then knows it.
    Str identity =
        output && command->inputs.count > 1 ? identity_of(command->arena, output) : (Str){0};
    if (identity.length == 0)
        return;
    for (uint32_t i = 0; !check->knows_inputs && i < command->inputs.count; i++) {
        Input *input = &command->inputs.items[i];
        Str key = identity_of(command->arena, input->path);
        if (key.length != 0)
            map_entry(&check->inputs, key)->value = input;
    }
    check->knows_inputs = true;
    const Input *input = map_get(&check->inputs, identity);
    if (input)
        fail("input file '%s' is the same as output file", input->path);
}

static void check_outputs(OutputCheck *check, Task *task) {
    spare_inputs(check, task->rule_file);
    for (unsigned i = 0; i <= task->step_count; i++) {
        const char *output = i < task->step_count ? task->outputs[i] : task->sarif_file;
        if (!output || strcmp(output, "-") == 0)
            continue;
        spare_inputs(check, output);
        MapEntry *entry = map_entry(&check->outputs, str_from(output));
        const Task *other = entry->value;
        if (other && other != task)
            fail("'%s' and '%s' would both be compiled to '%s'", other->input->path,
                 task->input->path, output);
        entry->value = task;
    }
}

Plan plan_command(const Command *command, Diagnostics *diag) {
    Plan plan = {0};
    if (links(command))
        plan.program = command->output ? command->output : "a.out";
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        const Input *input = &command->inputs.items[i];
        if (has_work(command, input->language))
            PUSH(command->arena, &plan.tasks, plan_task(command, input));
        else if (!plan.program && stat(input->path, &(struct stat){0}) != 0)
            fail("%s: linker input file not found", input->path);
        else if (!plan.program)
            diag_warning(diag, WARNING_ALWAYS, NO_POSITION,
                         "%s: linker input file unused because linking not done", input->path);
    }
    if (command->output && !plan.program && command->last_stage != STAGE_CHECK &&
        plan.tasks.count > 1)
        fail("cannot specify '-o' with '-c', '-S' or '-E' with multiple files");

    OutputCheck check = {command, {.arena = command->arena}, {.arena = command->arena}, false};
    spare_inputs(&check, plan.program);
    for (uint32_t i = 0; i < plan.tasks.count; i++)
        check_outputs(&check, &plan.tasks.items[i]);
    return plan;
}
