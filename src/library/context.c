// A context's options and symbols, and compiling in it.
#include "library/context.h"

#include "base/options.h"
#include "driver/cc/step.h"
#include "driver/cc/system.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    const char *name; // which follows it
    const void *address;
} AddedSymbol;

KilnContext *kiln_create(KilnHandler *handler, void *user) {
    KilnContext *context = malloc(sizeof *context);
    if (!context)
        return NULL;
    *context = (KilnContext){.handler = handler, .user = user};
    if (workspace_create(context))
        return context;
    kiln_destroy(context);
    return NULL;
}

void kiln_destroy(KilnContext *context) {
    if (!context)
        return;
    kiln_discard(context);
    workspace_destroy(context);
    tdestroy(context->symbols, free);
    free(context->options);
    free(context);
}

void kiln_discard(KilnContext *context) {
    while (context->newest) {
        Compiled *compiled = context->newest;
        context->newest = compiled->older;
        free(compiled);
    }
    context->compiled_count = 0;
}

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block)
        fail("out of memory");
    return block;
}

// The calls say what is read and made, and nothing is printed or written on the side.
static void refuse_what_calls_decide(const Command *command) {
    const struct {
        bool is_asked;
        const char *options;
    } refusals[] = {
        {command->lower.opt.prints, "'-emit-ir'"},
        {command->wants_dependencies, "'-M' and its kin"},
        {command->last_stage != STAGE_LINK, "'-c', '-S', '-E' or '-fsyntax-only'"},
        {command->output != NULL, "'-o'"},
        {command->is_shared || command->is_relocatable, "'-shared' or '-r'"},
        {command->temps != TEMPS_NONE, "'-save-temps'"},
        {command->question != ASK_NOTHING || command->is_verbose || command->is_dry_run ||
             command->lists_inclusions || command->reports_time,
         "options that print, such as '-v', '-H' and '--help'"},
        {command->message_format != MESSAGES_TEXT, "'-fdiagnostics-format'"},
        {wants_coverage(&command->lower), "'--coverage' and its kin"},
        {command->assembler_words.count != 0, "'-Wa'"},
        {command->threads > 1, "'-fthreads'"},
        {command->foreign_options.count != 0, "options for C++"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (refusals[i].is_asked)
            fail("libkiln does not take %s", refusals[i].options);
    }
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        if (command->inputs.items[i].language != LANGUAGE_NONE)
            fail("'%s' is a source and not an option", command->inputs.items[i].path);
    }
}

static StringList list_words(Arena *arena, const char *const *words) {
    StringList list = {0};
    for (; words && *words; words++)
        PUSH(arena, &list, *words);
    return list;
}

static Command *read_command(Arena *arena, const char *const *options) {
    Command *command = NEW(arena, Command);
    command->arena = arena;
    command->tool = "kiln";
    command->last_stage = STAGE_LINK;
    command->is_embedded = true;
    command_read(command, list_words(arena, options));
    return command;
}

Command *job_command(Job *job) {
    return read_command(&job->arena, (const char *const *)job->context->options);
}

static void set_options(Job *job) {
    StringList words = list_words(&job->arena, job->request);
    refuse_what_calls_decide(read_command(&job->arena, job->request));
    char **options = allocate(string_list_packed_size(words));
    string_list_pack(words, options);
    free(job->context->options);
    job->context->options = options;
}

bool kiln_set_options(KilnContext *context, const char *const *words) {
    return job_run(context, set_options, words);
}

static int compare_symbols(const void *a, const void *b) {
    return strcmp(((const AddedSymbol *)a)->name, ((const AddedSymbol *)b)->name);
}

bool kiln_add_symbol(KilnContext *context, const char *name, const void *address) {
    size_t size = strlen(name) + 1;
    AddedSymbol *symbol = malloc(sizeof *symbol + size);
    AddedSymbol **kept = NULL;
    if (symbol) {
        symbol->name = memcpy(symbol + 1, name, size);
        kept = tsearch(symbol, &context->symbols, compare_symbols);
    }
    if (!kept || *kept != symbol)
        free(symbol);
    if (!kept)
        return report_failure(context, "out of memory");
    (*kept)->address = address;
    return true;
}

bool find_added_symbol(void *context, const char *name, uint64_t *address) {
    AddedSymbol **found =
        tfind(&(AddedSymbol){.name = name}, &((KilnContext *)context)->symbols, compare_symbols);
    if (found)
        *address = (uintptr_t)(*found)->address;
    return found != NULL;
}

static void keep_object(KilnContext *context, const char *name, Str image) {
    Compiled *compiled = allocate(sizeof *compiled + image.length + strlen(name) + 1);
    char *bytes = memcpy(compiled + 1, image.text, image.length);
    stpcpy(bytes + image.length, name);
    *compiled = (Compiled){context->newest, {bytes + image.length, {bytes, image.length}}};
    context->newest = compiled;
    context->compiled_count++;
}

static void compile(Job *job) {
    Command *command = job_command(job);
    command->as.options.include_directories = command->pp.user_folders;
    add_standard_header_folders(command);
    Step step = *(const Step *)job->request;
    step.stage = STAGE_ASSEMBLE;
    step.remarks = &job->remarks;
    step.language = command->language != LANGUAGE_NONE ? command->language
                    : step.text.text                   ? LANGUAGE_C
                                                       : language_of_file(step.path);
    if (step.language == LANGUAGE_NONE || step.language == LANGUAGE_HEADER)
        fail("'%s' is not a C or assembly source", step.path);
    StepResult result;
    if (!step_run(command, &step, &job->arena, false, &result))
        unwind();
    keep_object(job->context, step.path, result.product);
}

bool kiln_compile_string(KilnContext *context, const char *name, const char *text) {
    return job_run(context, compile, &(Step){.path = name, .text = str_from(text)});
}

bool kiln_compile_file(KilnContext *context, const char *path) {
    return job_run(context, compile, &(Step){.path = path});
}
