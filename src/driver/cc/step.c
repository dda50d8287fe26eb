// Joining the rooms: preprocessor, parser, lowering, assembler and stream, for one source.
#include "driver/cc/step.h"
#include "base/make_name.h"

#include "base/fail.h"
#include "base/saved_text.h"
#include "base/stopwatch.h"
#include "driver/cc/pipeline.h"
#include "driver/cc/precompiled.h"
#include "driver/tools.h"
#include "opt/text.h"

#include <errno.h>
#include <unistd.h>

#define PRODUCER "Kiln " KILN_VERSION

typedef struct {
    const Command *command;
    const Step *step;
    Arena *arena;
    bool may_use_worker;
    StepResult *result;
    Front *front;               // the back end shares its heap
    Diagnostics *back_end_diag; // until it is joined
} Run;

static const char *shown_path(const Step *step) {
    return strcmp(step->path, "-") == 0 ? "<stdin>" : step->path;
}

Front *step_create_front(const Command *command, const Step *step, Heap *heap) {
    FrontSettings settings = {command->dialect, command->pp, command->warnings};
    settings.pp.answer_feature = c_answer_feature;
    if (step->language == LANGUAGE_PREPROCESSED || command->is_preprocessed)
        settings.pp.language = command->print.directives_only ? PP_UNEXPANDED : PP_PREPROCESSED;
    else if (step->language == LANGUAGE_ASSEMBLY_WITH_CPP)
        settings.pp.language = PP_ASSEMBLY;
    if (step->language == LANGUAGE_ASSEMBLY || step->language == LANGUAGE_ASSEMBLY_WITH_CPP) {
        settings.warnings.inhibited |= command->as.is_quiet;
        settings.warnings.all_are_errors |= command->as.warnings_are_fatal;
    }
    return front_create(step_precompiles(step) ? precompiled_heap(heap) : heap, &settings,
                        command->tool);
}

static Str preprocess(Run *run) {
    bool is_for_user = run->command->last_stage == STAGE_PREPROCESS;
    Buffer text = {.arena = run->arena};
    pp_print(run->front->pp, is_for_user ? run->command->print : (PrintOptions){0}, &text);
    return file_padded(&text);
}

// The stream has an arena to itself, in its own cache line, since a worker may be its user.
static Stream *create_stream(const Run *run, Diagnostics *diag) {
    Arena *arena = heap_take(run->arena->heap, CACHE_LINE, CACHE_LINE);
    arena->heap = run->arena->heap;
    Stream *stream = stream_create(arena, diag, target_for(run->command->dialect.machine)->assembly,
                                   run->step->stage == STAGE_COMPILE ? STREAM_TEXT : STREAM_OBJECT);
    if (run->command->last_stage == STAGE_ASSEMBLE)
        stream->object->compression = run->command->as.compression;
    return stream;
}

static void feed_assembler(const Run *run, Stream *stream, Str text) {
    const Command *command = run->command;
    AsOptions options = command->as.options;
    bool is_assembly = run->step->language == LANGUAGE_ASSEMBLY ||
                       run->step->language == LANGUAGE_ASSEMBLY_WITH_CPP;
    if (is_assembly && command->dialect.debug != DEBUG_NOTHING) {
        stream->lines.version = command->lower.dwarf_version;
        options.describes_text = true;
    }
    if (command->as.dwarf_version)
        stream->lines.version = command->as.dwarf_version;
    options.producer = PRODUCER;
    options.describes_text &= is_assembly;
    if (options.describes_text)
        options.directory = path_current_folder(run->arena->heap);
    if (options.debug_prefix_maps.count == 0)
        options.debug_prefix_maps = command->lower.debug_prefix_maps;
    as_assemble_file(stream, run->front->sources, shown_path(run->step), text, &options);
}

static Str assemble(Run *run, Str text) {
    activity_enter(ACTIVITY_ASSEMBLING);
    Stream *stream = create_stream(run, run->front->diag);
    feed_assembler(run, stream, text);
    return diag_error_count(run->front->diag) == 0 ? stream_finish(stream) : (Str){0};
}

static Str read_source(const Run *run) {
    if (run->step->text.text)
        return file_from_text(run->arena->heap, run->step->text).contents;
    File file;
    if (!file_read(run->arena->heap, run->step->path, &file))
        fail("%s: %s", run->step->path, strerror(errno));
    return file.contents;
}

static Str optimize_text(const Run *run) {
    const Command *command = run->command;
    if (!command->lower.opt.prints)
        fail("%s: IR text is read only with '-emit-ir'", run->step->path);
    Str source = checked_text(run->arena->heap, run->step->path, read_source(run));
    activity_enter(ACTIVITY_OPTIMIZING);
    Position start =
        sources_add_file(run->front->sources, shown_path(run->step), source, NO_POSITION, false);
    Buffer text = {.arena = run->arena};
    opt_run_on_text(ir_read(run->arena, run->front->diag, source, start, command->dialect.features),
                    &command->dialect, &command->lower.opt, &text);
    return buffer_contents(&text);
}

static void use_precompiled_header(Run *run) {
    Buffer unseen = {.arena = run->arena};
    run->front = precompiled_find(
        run->front, run->command->lists_inclusions ? &run->result->messages : &unseen);
    run->arena = &run->front->arena;
    activity_enter(ACTIVITY_PARSING);
}

static void check(Run *run) {
    use_precompiled_header(run);
    Parser *parser = front_parser(run->front);
    for (Arena tree = {.heap = run->arena->heap}; parse_next_function(parser, &tree);)
        arena_reset(&tree);
}

static void describe(const Run *run, Lowering *lowering, const Unit *unit) {
    activity_enter(ACTIVITY_DESCRIBING);
    const char *directory = path_current_folder(run->arena->heap);
    DebugInput input = {run->front->sources, run->front->pp, shown_path(run->step), directory,
                        STR(PRODUCER)};
    if (run->step->language == LANGUAGE_PREPROCESSED)
        input.path = sources_first_name(run->front->sources, input.path);
    lower_describe(lowering, unit, &input);
}

static void finish_coverage(const Run *run, Lowering *lowering) {
    CoverageInput input = {run->front->sources, path_current_folder(run->arena->heap),
                           run->step->counts_path};
    if (input.data_path[0] != '/')
        input.data_path = arena_format(run->arena, "%s/%s", input.directory, input.data_path);
    run->result->coverage_notes = lower_finish_coverage(lowering, &input);
}

static Str compile(Run *run) {
    const Command *command = run->command;
    use_precompiled_header(run);
    run->back_end_diag = diag_fork(run->front->diag);
    Stream *stream = create_stream(run, run->back_end_diag);
    stream_source_name(stream, str_from(path_base_name(shown_path(run->step))));
    stream_identify(stream, STR(PRODUCER));
    if (command->no_asynchronous_unwind_tables && !command->unwind_tables &&
        !command->dialect.exceptions)
        stream_omit_unwind_tables(stream, command->dialect.debug != DEBUG_NOTHING);
    if (command->assembler_words.count != 0 && !stream->is_text)
        feed_assembler(run, stream, STR("")); // its options then hold for asm statements
    LowerOptions options = command->lower;
    Buffer ir_text = {.arena = stream->object->arena};
    options.ir_text = options.opt.prints ? &ir_text : NULL;
    options.opt.threads = run->may_use_worker ? command->threads : 1;
    Lowering *lowering = lower_create(stream, &command->dialect, &options);
    Parser *parser = front_parser(run->front);
    bool is_checked = command->dialect.sanitizers.enabled & ~SANITIZE_LEAK;
    if (is_checked)
        lower_enable_sanitizers(lowering, run->front->sources, shown_path(run->step));
    // The optimiser makes better use of the job slots that a worker would hold.
    bool saves_threads = command->dialect.optimization.level != OPTIMIZE_NOTHING;
    pipeline_run(run->arena->heap, parser, lowering,
                 !run->may_use_worker || is_checked || saves_threads ? WORKER_NEVER
                 : command->threads                                  ? WORKER_IF_LARGE
                 : command->may_be_guest                             ? WORKER_IF_HUGE
                                                                     : WORKER_IF_IDLE,
                 pp_source_size(run->front->pp));
    if (diag_error_count(run->front->diag) + diag_error_count(run->back_end_diag) != 0)
        return (Str){0};
    activity_enter(ACTIVITY_LOWERING);
    lower_finish(lowering, parser_unit(parser));
    if (options.ir_text)
        return buffer_contents(&ir_text);
    if (wants_coverage(&command->lower))
        finish_coverage(run, lowering);
    if (command->dialect.debug != DEBUG_NOTHING && diag_error_count(run->back_end_diag) == 0)
        describe(run, lowering, parser_unit(parser));
    activity_enter(ACTIVITY_ASSEMBLING);
    return diag_error_count(run->back_end_diag) == 0 ? stream_finish(stream) : (Str){0};
}

static void print_rule(const Run *run) {
    activity_enter(ACTIVITY_WRITING);
    DependencyOptions options = run->command->dependencies;
    if (options.targets.count == 0)
        PUSH(run->arena, &options.targets, quote_target(run->arena, run->step->rule_target));
    if (run->command->print.no_text && !run->command->dependency_file)
        buffer_str(&run->result->rule, run->result->product); // of -dM, bound for the same file
    pp_print_dependencies(run->front->pp, &options, &run->result->rule);
}

static void take_step(void *argument) {
    Run *run = argument;
    const Step *step = run->step;
    Str *product = &run->result->product;
    if (step->language == LANGUAGE_ASSEMBLY) {
        *product = assemble(run, read_source(run));
        return;
    }
    if (step->language == LANGUAGE_IR) {
        *product = optimize_text(run);
        return;
    }
    front_open(run->front, step->path, step->text);
    if (step->stage == STAGE_PREPROCESS)
        *product = preprocess(run);
    else if (step->language == LANGUAGE_ASSEMBLY_WITH_CPP)
        *product = assemble(run, preprocess(run));
    else if (step->stage == STAGE_CHECK)
        check(run);
    else if (step_precompiles(step))
        precompiled_read(run->front, run->arena);
    else
        *product = compile(run);
    if (step->rule_target)
        print_rule(run);
}

// `failure` is why the step gave up, or empty.
static void render_messages(const Run *run, const char *failure) {
    if (run->command->message_format == MESSAGES_TEXT && !run->step->remarks) {
        diag_render(run->front->diag, &run->result->messages);
        if (*failure)
            buffer_format(&run->result->messages, "%s: error: %s\n", run->command->tool, failure);
        return;
    }
    if (*failure)
        diag_error(run->front->diag, NO_POSITION, "%s", failure);
    if (run->step->remarks)
        diag_list(run->front->diag, run->result->messages.arena, run->step->remarks);
    else
        diag_render_sarif(run->front->diag, KILN_VERSION, &run->result->sarif_run);
}

bool step_run(const Command *command, const Step *step, Arena *arena, bool may_use_worker,
              StepResult *result) {
    *result = (StepResult){
        .rule = {.arena = arena}, .messages = {.arena = arena}, .sarif_run = {.arena = arena}};
    Run run = {.command = command,
               .step = step,
               .arena = arena,
               .may_use_worker = may_use_worker,
               .result = result};
    activity_enter(ACTIVITY_PREPROCESSING);
    run.front = step_create_front(command, step, arena->heap);
    Failure failure;
    bool finished = attempt(take_step, &run, &failure);
    activity_enter(ACTIVITY_MESSAGES);
    if (run.back_end_diag)
        diag_join(run.front->diag, run.back_end_diag);
    if (run.front->pp && command->lists_inclusions)
        pp_print_inclusions(run.front->pp, &result->messages);
    render_messages(&run, failure.message);
    activity_enter(ACTIVITY_WRITING);
    result->sources = run.front->sources;
    bool succeeded = finished && diag_error_count(run.front->diag) == 0;
    if (succeeded && step_precompiles(step))
        result->product = precompiled_save(run.front, arena);
    return succeeded;
}
