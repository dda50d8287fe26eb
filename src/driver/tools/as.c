// The command line of `kiln as`.
#include "as/target.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/options.h"
#include "base/output.h"
#include "codegen/codegen.h"
#include "driver/tools.h"
#include "driver/tools/as_command.h"
#include "driver/triple.h"

#include <stdio.h>

enum {
    OUTPUT,
    TARGET,
    INCLUDE,
    DEFINE,
    NO_EXECUTABLE_STACK,
    EXECUTABLE_STACK,
    DWARF_VERSION,
    DESCRIBE,
    MAP_PREFIX,
    COMPRESS,
    NO_COMPRESSION,
    QUIET,
    FATAL_WARNINGS,
    PROCESSOR,
    NO_EFFECT,
    ANNOUNCE,
    VERSION,
    HELP
};

static const Option options[] = {
    {"-o", OUTPUT, VALUE_SHORT, "FILE", "write the object to FILE, and not to a.out"},
    {"--target", TARGET, VALUE_LONG, "TRIPLE",
     "assemble for x86_64-linux-gnu or aarch64-linux-gnu"},
    {"-target", TARGET, VALUE_SEPARATE, "TRIPLE", NULL},
    {"-I", INCLUDE, VALUE_SHORT, "DIR", "search DIR for .include and .incbin"},
    {"--defsym", DEFINE, VALUE_LONG, "NAME=VALUE", "define a symbol"},
    {"--noexecstack", NO_EXECUTABLE_STACK, 0, NULL,
     "mark the object as needing no executable stack"},
    {"--execstack", EXECUTABLE_STACK, 0, NULL, "mark the object as needing an executable stack"},
    {"--gdwarf-", DWARF_VERSION, VALUE_JOINED, "N", "like -g, in DWARF N"},
    {"--compress-debug-sections", COMPRESS, VALUE_EQUALS | VALUE_OPTIONAL, "HOW",
     "zlib, zlib-gnu, zstd or none"},
    {"--nocompress-debug-sections", NO_COMPRESSION, 0, NULL, NULL},
    {"-W", QUIET, 0, NULL, "print no warnings"},
    {"--no-warn", QUIET, 0, NULL, NULL},
    {"--fatal-warnings", FATAL_WARNINGS, 0, NULL, "treat warnings as errors"},
    {"--64", PROCESSOR, 0, NULL, NULL},
    {"-EL", PROCESSOR, 0, NULL, NULL},
    {"-m", PROCESSOR, VALUE_JOINED, "OPTION", "describe the processor; no instruction is withheld"},
    {"-g", DESCRIBE, 0, NULL, "give the text's own lines to a debugger, unless it has .loc"},
    {"--gen-debug", DESCRIBE, 0, NULL, NULL},
    {"--gdwarf2", DESCRIBE, 0, NULL, NULL},
    {"--debug-prefix-map", MAP_PREFIX, VALUE_LONG, "OLD=NEW",
     "write NEW for OLD in the paths of -g"},
    {"-Qy", NO_EFFECT, 0, NULL, NULL},
    {"-v", ANNOUNCE, 0, NULL, "print the version and go on"},
    {"--version", VERSION, 0, NULL, "print the version"},
    {"--help", HELP, 0, NULL, "print this help"},
};
static const OptionTable option_table = {options, COUNT_OF(options), false};
static const char version[] =
    "GNU assembler (compatible: Kiln) " BINUTILS_VERSION "\nKiln " KILN_VERSION "\n";
// OpenSSL and its kin choose the syntax and the instructions of their assembly by the first words.
static const char announcement[] =
    "GNU assembler version " BINUTILS_VERSION " (compatible: Kiln " KILN_VERSION ")\n";

typedef struct {
    Arena *arena;
    AsCommand command;
    Sources *sources;
    Diagnostics *diag;
    Str image;
} Job;

static void print_help(Arena *arena) {
    Buffer text = {.arena = arena};
    options_describe(&option_table, &text);
    printf("Usage: kiln-as [OPTION...] [FILE...]\n\n%s", buffer_terminate(&text));
}

static void apply(Arena *arena, AsCommand *command, const Argument *argument) {
    const char *value = argument->value;
    switch (argument->option->id) {
    case OUTPUT:
        command->output = value;
        break;
    case TARGET:
        command->target = value;
        break;
    case INCLUDE:
        PUSH(arena, &command->options.include_directories, value);
        break;
    case DEFINE:
        PUSH(arena, &command->options.definitions, value);
        break;
    case NO_EXECUTABLE_STACK:
    case EXECUTABLE_STACK:
        command->options.executable_stack = argument->option->id == EXECUTABLE_STACK;
        command->options.no_executable_stack = !command->options.executable_stack;
        break;
    case DWARF_VERSION:
        if (value[0] < '2' || value[0] > '5' || value[1])
            fail("unknown DWARF version in '%s'", argument->word);
        command->dwarf_version = value[0] - '0';
        command->options.describes_text = true;
        break;
    case DESCRIBE:
        command->options.describes_text = true;
        break;
    case MAP_PREFIX:
        if (!strchr(value, '='))
            fail("'--debug-prefix-map' needs OLD=NEW");
        PUSH(arena, &command->options.debug_prefix_maps, value);
        break;
    case COMPRESS:
        command->compression = compression_named(value);
        break;
    case NO_COMPRESSION:
        command->compression = COMPRESSION_NONE;
        break;
    case QUIET:
        command->is_quiet = true;
        break;
    case FATAL_WARNINGS:
        command->warnings_are_fatal = true;
        break;
    case PROCESSOR:
        PUSH(arena, &command->processor_options, argument->word);
        break;
    case ANNOUNCE:
        fputs(announcement, stderr);
        break;
    }
}

bool as_read_command(Arena *arena, StringList words, AsCommand *command) {
    OptionReader reader = {.table = &option_table, .words = words};
    for (Argument argument; options_next(&reader, &argument);) {
        if (!argument.option) {
            PUSH(arena, &command->inputs, argument.value);
        } else if (argument.option->id == VERSION) {
            fputs(version, stdout);
            return false;
        } else if (argument.option->id == HELP) {
            print_help(arena);
            return false;
        } else {
            apply(arena, command, &argument);
        }
    }
    return true;
}

void as_check_command(const AsCommand *command, const AsTarget *target) {
    for (uint32_t i = 0; i < command->processor_options.count; i++) {
        Str word = str_from(command->processor_options.items[i]);
        bool is_known = false;
        for (const char *const *idle = target->idle_options; *idle; idle++) {
            Str name = str_from(*idle);
            is_known |=
                str_ends_with(name, STR("=")) ? str_starts_with(word, name) : str_equal(word, name);
        }
        if (!is_known)
            fail("the assembler has no option '%s' for this target", word.text);
    }
}

static void assemble(void *argument) {
    Job *job = argument;
    const Target *target = target_for(choose_machine(job->command.target));
    as_check_command(&job->command, target->assembly);
    Stream *stream = stream_create(job->arena, job->diag, target->assembly, STREAM_OBJECT);
    stream->object->compression = job->command.compression;
    if (job->command.dwarf_version)
        stream->lines.version = job->command.dwarf_version;
    job->command.options.producer = "Kiln " KILN_VERSION;
    if (job->command.options.describes_text)
        job->command.options.directory = path_current_folder(job->arena->heap);
    for (uint32_t i = 0; i < job->command.inputs.count; i++) {
        const char *path = job->command.inputs.items[i];
        File file = file_read_or_fail(job->arena->heap, path);
        if (strcmp(path, "-") == 0)
            path = "<stdin>";
        as_assemble_file(stream, job->sources, path, file.contents, &job->command.options);
    }
    job->image = stream_finish(stream);
}

int as_main(Arena *arena, StringList arguments) {
    Job job = {.arena = arena, .command = {.output = "a.out"}};
    if (!as_read_command(arena, arguments, &job.command))
        return 0;
    if (job.command.inputs.count == 0)
        PUSH(arena, &job.command.inputs, "-");
    job.sources = sources_create(arena);
    job.diag = diag_create(arena->heap, job.sources, NULL, "kiln-as");
    Failure failure;
    bool succeeded = attempt(assemble, &job, &failure) && diag_error_count(job.diag) == 0;
    Buffer messages = {.arena = arena};
    if (!succeeded || !job.command.is_quiet)
        diag_render(job.diag, &messages);
    fputs(buffer_terminate(&messages), stderr);
    if (!succeeded && failure.message[0])
        fail("%s", failure.message);
    if (!succeeded)
        return 1;
    if (job.command.warnings_are_fatal && messages.length != 0)
        fail("warnings are treated as errors");
    file_write(arena, job.command.output, OUTPUT_OBJECT, job.image);
    return 0;
}
