// The command line of `kiln explain`, and the build that it runs in memory.
#include "explain/explain.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/output.h"
#include "driver/cc/plan.h"
#include "driver/cc/system.h"
#include "driver/tools.h"
#include "explain/front_stages.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const char *name; // for --stage, and its key in the page's data
    StageTeller *tell;
    const char *help;
} StageRow;

static const StageRow stages[] = {
    {"preprocess", explain_preprocess, "the search for each header, and each macro's expansion"},
    {"tokens", explain_tokens, "the tokens that the parser is given"},
    {"ast", explain_ast, "the syntax tree, with types and implicit conversions"},
    {"ir", explain_ir, "the IR after lowering, and after each pass that changes it"},
    {"asm", explain_assembly, "each instruction beside its bytes"},
    {"object", explain_object, "the object's sections, symbols and relocations"},
    {"link", explain_link, "who defined each symbol, and each relocation before and after"},
    {"load", explain_load, "the program's memory, its libraries, and a call's way into them"},
    {NULL, NULL, NULL},
};

static void print_help(void) {
    puts("Usage: kiln explain [OPTION...] FILE...\n\n"
         "Builds a program in memory, and writes a web page that shows each stage of the work.\n\n"
         "Options, beside those of 'kiln cc':\n"
         "  -o FILE                 name the page (by default, after the first source)\n"
         "  --stage NAME            print one stage as text, in place of the page\n"
         "  --help                  show this help\n"
         "  --version               show the version\n\nStages:");
    for (const StageRow *stage = stages; stage->name; stage++)
        printf("  %-12s%s\n", stage->name, stage->help);
}

static const StageRow *find_stage(Arena *arena, const char *name) {
    Buffer names = {.arena = arena};
    for (const StageRow *stage = stages; stage->name; stage++) {
        if (strcmp(stage->name, name) == 0)
            return stage;
        buffer_format(&names, "%s%s", names.length ? ", " : "", stage->name);
    }
    fail("no stage is called '%s'; there are %s", name, buffer_terminate(&names));
}

// Returns the stage that --stage names, or NULL, and leaves the other words in `arguments`.
static const StageRow *take_stage(Arena *arena, StringList *arguments) {
    const StageRow *stage = NULL;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (str_starts_with(str_from(word), STR("--stage=")))
            stage = find_stage(arena, strchr(word, '=') + 1);
        else if (strcmp(word, "--stage") != 0)
            arguments->items[kept++] = word;
        else if (++i < arguments->count)
            stage = find_stage(arena, arguments->items[i]);
        else
            fail("'--stage' needs the name of a stage");
    }
    arguments->count = kept;
    return stage;
}

static void refuse_other_products(const Command *command) {
    if (command->last_stage < STAGE_ASSEMBLE || command->lower.opt.prints)
        fail("'-E', '-S', '-M', '-fsyntax-only' and '-emit-ir' do not apply; '--stage' picks a "
             "stage");
    if (command->wants_dependencies || command->temps != TEMPS_NONE || command->is_dry_run ||
        command->reports_time || command->message_format != MESSAGES_TEXT ||
        command->question != ASK_NOTHING)
        fail("options that write other files or answer questions do not apply");
}

static void list_units(Explanation *explanation) {
    const Command *command = explanation->command;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        const Input *input = &command->inputs.items[i];
        if (input->language == LANGUAGE_NONE)
            continue;
        if (input->language == LANGUAGE_HEADER || input->language == LANGUAGE_IR)
            fail("%s: only C and assembly sources can be explained", input->path);
        struct stat status;
        if (strcmp(input->path, "-") == 0 ||
            (stat(input->path, &status) == 0 && !S_ISREG(status.st_mode)))
            fail("%s: a source must be a regular file, since it is read more than once",
                 input->path);
        if (explain_source(explanation, input->path) < 0)
            fail("%s: %m", input->path);
        Step step = {input->path, input->language, STAGE_ASSEMBLE,
                     .counts_path = arena_format(explanation->arena, "%s.gcda", input->path)};
        PUSH(explanation->arena, &explanation->units,
             (ExplainedUnit){.step = step, .link_word = input->link_word});
    }
    if (explanation->units.count == 0)
        fail("no source files");
}

bool explain_compile(Explanation *explanation, const Command *command, const Step *step,
                     Str *object, Buffer *messages) {
    Arena arena = {.heap = heap_create()};
    StepResult result;
    bool succeeded = step_run(command, step, &arena, false, &result);
    if (succeeded)
        *object = arena_str(explanation->arena, result.product);
    if (messages)
        buffer_str(messages, buffer_contents(&result.messages));
    file_pass_on_input(arena.heap, explanation->arena->heap, explanation->output);
    heap_destroy(arena.heap);
    return succeeded;
}

static bool compile_units(Explanation *explanation) {
    bool succeeded = true;
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        ExplainedUnit *unit = &explanation->units.items[i];
        succeeded &= explain_compile(explanation, explanation->command, &unit->step, &unit->object,
                                     &explanation->diagnostics);
    }
    return succeeded;
}

typedef struct {
    Explanation *explanation;
    const StageRow *stage;
    bool was_reached;
} Telling;

static void run_teller(void *argument) {
    Telling *telling = argument;
    telling->was_reached = telling->stage->tell(telling->explanation);
}

// Returns whether the stage was reached. Where the build went well, a stage has no cause to give
// up, and `*succeeded` then says that it did.
static bool tell_stage(Explanation *explanation, const StageRow *stage, bool *succeeded) {
    Telling telling = {explanation, stage, false};
    Failure failure;
    if (!attempt(run_teller, &telling, &failure) && *succeeded) {
        buffer_format(&explanation->diagnostics,
                      "kiln-explain: error: cannot show stage '%s': %s\n", stage->name,
                      failure.message);
        *succeeded = false;
    }
    return telling.was_reached;
}

static Str stage_text(Explanation *explanation, const StageRow *stage, bool *succeeded) {
    Buffer text = {.arena = explanation->arena};
    explanation->text = &text;
    bool was_reached = tell_stage(explanation, stage, succeeded);
    explanation->text = NULL;
    return was_reached ? buffer_contents(&text) : (Str){0};
}

static Str page_data(Explanation *explanation, bool *succeeded) {
    Buffer json = {.arena = explanation->arena};
    explanation->json = &json;
    json_open(&json, NULL, '{');
    for (const StageRow *stage = stages; stage->name; stage++) {
        size_t start = json.length;
        buffer_format(&json, "\"%s\":", stage->name);
        if (tell_stage(explanation, stage, succeeded))
            buffer_byte(&json, ',');
        else
            json.length = start;
    }
    explanation->json = NULL;
    json_open(&json, "sources", '[');
    for (uint32_t i = 0; i < explanation->sources.count; i++) {
        json_open(&json, NULL, '{');
        json_text(&json, "path", explanation->sources.items[i].path);
        json_str(&json, "text", explanation->sources.items[i].text);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    buffer_terminate(&explanation->diagnostics);
    json_str(&json, "diagnostics", buffer_contents(&explanation->diagnostics));
    if (explanation->register_pattern)
        json_text(&json, "registers", explanation->register_pattern);
    json_bool(&json, "failed", !*succeeded);
    json_close(&json, '}');
    return buffer_contents(&json);
}

static const char *page_name(const Explanation *explanation) {
    const char *name = path_base_name(explanation->units.items[0].step.path);
    const char *dot = strrchr(name, '.');
    return arena_format(explanation->arena, "%.*s.html",
                        (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

// The plan goes unused, but making it refuses an output that is one of the inputs.
static void spare_inputs(Command command, const char *output) {
    command.output = output;
    command.last_stage = STAGE_LINK;
    plan_command(&command, diag_create(command.arena->heap, NULL, NULL, command.tool));
}

int explain_main(Arena *arena, StringList arguments) {
    const StageRow *stage = take_stage(arena, &arguments);
    Command command = {.arena = arena, .tool = "kiln-explain", .last_stage = STAGE_LINK};
    command_read(&command, arguments);
    if (command.question == ASK_HELP || command.question == ASK_VERSION) {
        if (command.question == ASK_HELP)
            print_help();
        else
            answer_question(&command);
        return 0;
    }
    refuse_other_products(&command);
    if (!read_assembler_words(&command))
        return 0;
    add_standard_header_folders(&command);
    Explanation explanation = {arena, &command, .source_numbers = {.arena = arena},
                               .diagnostics = {.arena = arena}};
    list_units(&explanation);
    const char *output = command.output ? command.output : stage ? "-" : page_name(&explanation);
    explanation.output = output;
    spare_inputs(command, output);

    bool succeeded = compile_units(&explanation);
    bool needs_link = !stage || stage->tell == explain_link || stage->tell == explain_load;
    if (succeeded && needs_link && command.last_stage == STAGE_LINK) {
        explanation.linked = explain_run_link(&explanation, &command, &explanation.diagnostics);
        succeeded = explanation.linked != NULL;
    }
    Str product =
        stage ? stage_text(&explanation, stage, &succeeded) : page_data(&explanation, &succeeded);
    fputs(buffer_terminate(&explanation.diagnostics), stderr);
    if (stage && product.length == 0 && succeeded)
        fail("this build has no stage '%s'", stage->name);
    if (!stage)
        explain_write_page(arena, output, product);
    else if (product.length != 0)
        file_write(arena, output, OUTPUT_DATA, product);
    return !succeeded;
}
