// The command line of `kiln as`.
#include "as/as.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/options.h"
#include "driver/tools.h"
#include "target/x86_64/instruction.h"

#include <errno.h>
#include <stdio.h>

enum {
    OUTPUT,
    INCLUDE,
    DEFINE,
    NO_EXECUTABLE_STACK,
    EXECUTABLE_STACK,
    DWARF_VERSION,
    QUIET,
    FATAL_WARNINGS,
    NO_EFFECT,
    ANNOUNCE,
    VERSION,
    HELP
};

static const Option options[] = {
    {"-o", OUTPUT, VALUE_SHORT, "FILE", "write the object to FILE, and not to a.out"},
    {"-I", INCLUDE, VALUE_SHORT, "DIR", "search DIR for .include and .incbin"},
    {"--defsym", DEFINE, VALUE_LONG, "NAME=VALUE", "define a symbol"},
    {"--noexecstack", NO_EXECUTABLE_STACK, 0, NULL,
     "mark the object as needing no executable stack"},
    {"--execstack", EXECUTABLE_STACK, 0, NULL, "mark the object as needing an executable stack"},
    {"--gdwarf-", DWARF_VERSION, VALUE_JOINED, "N", "write the table for .loc in DWARF N"},
    {"-W", QUIET, 0, NULL, "print no warnings"},
    {"--no-warn", QUIET, 0, NULL, NULL},
    {"--fatal-warnings", FATAL_WARNINGS, 0, NULL, "treat warnings as errors"},
    {"--64", NO_EFFECT, 0, NULL, "assemble for x86-64, as always"},
    {"-g", NO_EFFECT, 0, NULL, "accepted; line information comes only from .loc"},
    {"--gdwarf2", NO_EFFECT, 0, NULL, NULL},
    {"-mrelax-relocations=yes", NO_EFFECT, 0, NULL, NULL},
    {"-Qy", NO_EFFECT, 0, NULL, NULL},
    {"-v", ANNOUNCE, 0, NULL, "print the version and go on"},
    {"--version", VERSION, 0, NULL, "print the version"},
    {"--help", HELP, 0, NULL, "print this help"},
};
static const OptionTable option_table = {options, COUNT_OF(options), false};
static const char version[] = "GNU assembler (compatible: Kiln) 2.40\nKiln " KILN_VERSION "\n";

typedef struct {
    Arena *arena;
    StringList inputs;
    const char *output;
    AsOptions options;
    unsigned dwarf_version;
    bool is_quiet;
    bool warnings_are_fatal;
    Sources *sources;
    Diagnostics *diag;
    Str image;
} Job;

static void print_help(Arena *arena) {
    Buffer text = {.arena = arena};
    options_describe(&option_table, &text);
    printf("Usage: kiln as [OPTION...] [FILE...]\n\n%s", buffer_terminate(&text));
}

// Returns false if the command line asked for no more than information.
static bool read_arguments(Job *job, StringList words) {
    OptionReader reader = {.table = &option_table, .words = words};
    for (Argument argument; options_next(&reader, &argument);) {
        const char *value = argument.value;
        switch (argument.option ? argument.option->id : -1) {
        case OUTPUT:
            job->output = value;
            break;
        case INCLUDE:
            PUSH(job->arena, &job->options.include_directories, value);
            break;
        case DEFINE:
            PUSH(job->arena, &job->options.definitions, value);
            break;
        case NO_EXECUTABLE_STACK:
        case EXECUTABLE_STACK:
            job->options.executable_stack = argument.option->id == EXECUTABLE_STACK;
            job->options.no_executable_stack = !job->options.executable_stack;
            break;
        case DWARF_VERSION:
            if (value[0] < '2' || value[0] > '5' || value[1])
                fail("unknown DWARF version in '%s'", argument.word);
            job->dwarf_version = value[0] - '0';
            break;
        case QUIET:
            job->is_quiet = true;
            break;
        case FATAL_WARNINGS:
            job->warnings_are_fatal = true;
            break;
        case NO_EFFECT:
            break;
        case ANNOUNCE:
            fputs(version, stderr);
            break;
        case VERSION:
            fputs(version, stdout);
            return false;
        case HELP:
            print_help(job->arena);
            return false;
        default:
            PUSH(job->arena, &job->inputs, value);
        }
    }
    if (job->inputs.count == 0)
        PUSH(job->arena, &job->inputs, "-");
    return true;
}

static void assemble(void *argument) {
    Job *job = argument;
    Stream *stream = stream_create(job->arena, job->diag, &x86_64_assembly, STREAM_OBJECT);
    if (job->dwarf_version)
        stream->lines.version = job->dwarf_version;
    for (uint32_t i = 0; i < job->inputs.count; i++) {
        const char *path = job->inputs.items[i];
        File file;
        if (!file_read(job->arena->heap, path, &file))
            fail("cannot read '%s': %s", path, strerror(errno));
        if (strcmp(path, "-") == 0)
            path = "<stdin>";
        else if (strcmp(path, job->output) == 0)
            fail("'%s' is both an input and the output", path);
        as_assemble_file(stream, job->sources, path, file.contents, &job->options);
    }
    job->image = stream_finish(stream);
}

int as_main(Arena *arena, StringList arguments) {
    Job job = {.arena = arena, .output = "a.out"};
    if (!read_arguments(&job, arguments))
        return 0;
    job.sources = sources_create(arena);
    job.diag = diag_create(arena->heap, job.sources, NULL, "kiln-as");
    Failure failure;
    bool succeeded = attempt(assemble, &job, &failure) && diag_error_count(job.diag) == 0;
    Buffer messages = {.arena = arena};
    if (!succeeded || !job.is_quiet)
        diag_render(job.diag, &messages);
    fputs(buffer_terminate(&messages), stderr);
    if (!succeeded && failure.message[0])
        fail("%s", failure.message);
    if (!succeeded)
        return 1;
    if (job.warnings_are_fatal && messages.length != 0)
        fail("warnings are treated as errors");
    file_write(arena, job.output, OUTPUT_DATA, job.image);
    return 0;
}
