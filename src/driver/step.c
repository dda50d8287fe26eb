// Joining the rooms: preprocessor, parser, lowering, assembler and stream, for one source.
#include "driver/step.h"
#include "base/make_name.h"

#include "base/fail.h"
#include "driver/pipeline.h"
#include "driver/tools.h"

#include <errno.h>
#include <unistd.h>

#define PRODUCER "Kiln " KILN_VERSION

enum { CACHE_LINE = 64 };

typedef struct {
    const Command *command;
    const Step *step;
    Arena *arena;
    bool may_use_worker;
    StepResult *result;
    PpOptions pp_options;
    Sources *sources;
    Diagnostics *diag;
    Diagnostics *back_end_diag; // until it is joined
    Preprocessor *pp;
} Run;

static const char *shown_path(const Step *step) {
    return strcmp(step->path, "-") == 0 ? "<stdin>" : step->path;
}

static void start_preprocessor(Run *run) {
    run->pp_options = run->command->pp;
    run->pp_options.answer_feature = c_answer_feature;
    if (run->step->language == LANGUAGE_PREPROCESSED || run->command->is_preprocessed)
        run->pp_options.language =
            run->command->print.directives_only ? PP_UNEXPANDED : PP_PREPROCESSED;
    else if (run->step->language == LANGUAGE_ASSEMBLY_WITH_CPP)
        run->pp_options.language = PP_ASSEMBLY;
    run->pp =
        pp_create(run->arena->heap, run->sources, run->diag, &run->pp_options, run->step->path);
}

static Str preprocess(Run *run) {
    bool is_for_user = run->command->last_stage == STAGE_PREPROCESS;
    Buffer text = {.arena = run->arena};
    pp_print(run->pp, is_for_user ? run->command->print : (PrintOptions){0}, &text);
    memset(buffer_reserve(&text, FILE_PADDING), 0, FILE_PADDING);
    return buffer_contents(&text);
}

// The stream has an arena to itself, in its own cache line, since a worker may be its user.
static Stream *create_stream(const Run *run, Diagnostics *diag) {
    Arena *arena = heap_take(run->arena->heap, CACHE_LINE, CACHE_LINE);
    arena->heap = run->arena->heap;
    return stream_create(arena, diag, target_for(run->command->dialect.machine)->assembly,
                         run->step->stage == STAGE_COMPILE ? STREAM_TEXT : STREAM_OBJECT);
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
    as_assemble_file(stream, run->sources, shown_path(run->step), text, &options);
}

static Str assemble(Run *run, Str text) {
    Stream *stream = create_stream(run, run->diag);
    feed_assembler(run, stream, text);
    return diag_error_count(run->diag) == 0 ? stream_finish(stream) : (Str){0};
}

static Str read_source(const Run *run) {
    File file;
    if (!file_read(run->arena->heap, run->step->path, &file))
        fail("%s: %s", run->step->path, strerror(errno));
    return file.contents;
}

static Parser *create_parser(const Run *run) {
    return parser_create(run->arena, run->pp, run->sources, run->diag, &run->command->dialect);
}

static void check(Run *run) {
    Parser *parser = create_parser(run);
    for (Arena tree = {.heap = run->arena->heap}; parse_next_function(parser, &tree);)
        arena_reset(&tree);
}

static void describe(const Run *run, Lowering *lowering, const Unit *unit) {
    const char *directory = path_current_folder(run->arena->heap);
    DebugInput input = {run->sources, run->pp, shown_path(run->step), directory, STR(PRODUCER)};
    if (run->step->language == LANGUAGE_PREPROCESSED)
        input.path = sources_first_name(run->sources, input.path);
    lower_describe(lowering, unit, &input);
}

static Str compile(Run *run) {
    const Command *command = run->command;
    run->back_end_diag = diag_fork(run->diag);
    Stream *stream = create_stream(run, run->back_end_diag);
    stream_source_name(stream, str_from(path_base_name(shown_path(run->step))));
    stream_identify(stream, STR(PRODUCER));
    if (command->no_asynchronous_unwind_tables && !command->unwind_tables &&
        !command->dialect.exceptions)
        stream_omit_unwind_tables(stream, command->dialect.debug != DEBUG_NOTHING);
    if (command->assembler_words.count != 0 && !stream->is_text)
        feed_assembler(run, stream, STR("")); // its options then hold for asm statements
    Lowering *lowering = lower_create(stream, &command->dialect, &command->lower);
    Parser *parser = create_parser(run);
    bool is_checked = command->dialect.sanitizers.enabled & ~SANITIZE_LEAK;
    if (is_checked)
        lower_enable_sanitizers(lowering, run->sources, shown_path(run->step));
    pipeline_run(run->arena->heap, parser, lowering,
                 !run->may_use_worker || is_checked ? WORKER_NEVER
                 : command->threads                 ? WORKER_IF_LARGE
                                                    : WORKER_IF_IDLE);
    if (diag_error_count(run->diag) + diag_error_count(run->back_end_diag) != 0)
        return (Str){0};
    lower_finish(lowering, parser_unit(parser));
    if (command->dialect.debug != DEBUG_NOTHING && diag_error_count(run->back_end_diag) == 0)
        describe(run, lowering, parser_unit(parser));
    return diag_error_count(run->back_end_diag) == 0 ? stream_finish(stream) : (Str){0};
}

static void print_rule(const Run *run) {
    DependencyOptions options = run->command->dependencies;
    if (options.targets.count == 0)
        PUSH(run->arena, &options.targets, quote_for_make(run->arena, run->step->rule_target));
    if (run->command->print.no_text && !run->command->dependency_file)
        buffer_str(&run->result->rule, run->result->product); // of -dM, bound for the same file
    pp_print_dependencies(run->pp, &options, &run->result->rule);
}

static void take_step(void *argument) {
    Run *run = argument;
    const Step *step = run->step;
    Str *product = &run->result->product;
    if (step->language == LANGUAGE_ASSEMBLY) {
        *product = assemble(run, read_source(run));
        return;
    }
    start_preprocessor(run);
    if (step->stage == STAGE_PREPROCESS)
        *product = preprocess(run);
    else if (step->language == LANGUAGE_ASSEMBLY_WITH_CPP)
        *product = assemble(run, preprocess(run));
    else if (step->stage == STAGE_CHECK)
        check(run);
    else
        *product = compile(run);
    if (step->rule_target)
        print_rule(run);
}

// `failure` is why the step gave up, or empty.
static void render_messages(const Run *run, const char *failure) {
    if (run->command->message_format == MESSAGES_TEXT) {
        diag_render(run->diag, &run->result->messages);
        if (*failure)
            buffer_format(&run->result->messages, "%s: error: %s\n", run->command->tool, failure);
        return;
    }
    if (*failure)
        diag_error(run->diag, NO_POSITION, "%s", failure);
    diag_render_sarif(run->diag, KILN_VERSION, &run->result->sarif_run);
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
    WarningSettings warnings = command->warnings;
    if (step->language == LANGUAGE_ASSEMBLY || step->language == LANGUAGE_ASSEMBLY_WITH_CPP) {
        warnings.inhibited |= command->as.is_quiet;
        warnings.all_are_errors |= command->as.warnings_are_fatal;
    }
    run.sources = sources_create(arena);
    run.diag = diag_create(arena->heap, run.sources, &warnings, command->tool);
    Failure failure;
    bool finished = attempt(take_step, &run, &failure);
    if (run.back_end_diag)
        diag_join(run.diag, run.back_end_diag);
    if (run.pp && command->lists_inclusions)
        pp_print_inclusions(run.pp, &result->messages);
    render_messages(&run, failure.message);
    return finished && diag_error_count(run.diag) == 0;
}
