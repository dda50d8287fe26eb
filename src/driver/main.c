// The entry point. It picks a tool by the program's name (kiln-cc) or its first word (kiln cc).
#include "base/fail.h"
#include "base/file.h"
#include "base/options.h"
#include "driver/deep_stack.h"
#include "driver/faults.h"
#include "driver/tools.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    const char *name;
    ToolMain *run;
    const char *help;
} Tool;

static const Tool tools[] = {
    {"cc", cc_main, "compile and link C and assembly"},
    {"run", run_main, "compile C and run it at once"},
    {"cpp", cpp_main, "preprocess C"},
    {"explain", explain_main, "show each stage from source to process, as a web page"},
    {"as", as_main, "assemble"},
    {"ld", ld_main, "link objects and libraries"},
    {"ar", ar_main, "make, change and read archives"},
    {"ranlib", ranlib_main, "index archives"},
    {"make", make_main, "bring targets up to date, as a makefile says"},
    {"strip", strip_main, "remove symbols and debug information"},
    {"objcopy", objcopy_main, "copy and edit objects, programs and libraries"},
    {"nm", nm_main, "list symbols"},
    {"objdump", objdump_main, "disassemble, and show headers and tables"},
    {"addr2line", addr2line_main, "find the source lines of addresses"},
    {"readelf", readelf_main, "show the tables of ELF files"},
    {"ldd", ldd_main, "show the libraries that a program would load"},
    {"size", size_main, "list the sizes of sections"},
    {"env", env_main, "print the variables that point a build at Kiln"},
};

typedef struct {
    char **words; // ends in NULL
    const Tool *tool;
    Arena arena;
    StringList arguments;
    int status;
} Invocation;

static const Tool *find_tool(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (strcmp(tools[i].name, name) == 0)
            return &tools[i];
    }
    return NULL;
}

// A link may be called cc, kiln-cc or x86_64-linux-gnu-cc.
static const Tool *tool_of_program(const char *path) {
    const char *name = path_base_name(path);
    const char *dash = strrchr(name, '-');
    return find_tool(dash ? dash + 1 : name);
}

static void print_usage(FILE *stream) {
    fputs("Usage: kiln TOOL [ARGUMENT...]\n       kiln-TOOL [ARGUMENT...]\n\nTools:\n", stream);
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        fprintf(stream, "  %-11s%s\n", tools[i].name, tools[i].help);
    fputs("\nEach tool has --help and --version.\n", stream);
}

static int run_without_tool(const char *word) {
    if (!word) {
        print_usage(stderr);
        return 1;
    }
    if (strcmp(word, "--help") == 0)
        print_usage(stdout);
    else if (strcmp(word, "--version") == 0)
        puts("Kiln " KILN_VERSION);
    else
        fail("no tool is called '%s'; 'kiln --help' lists them", word);
    return 0;
}

// The kernel passes all that follows the path on a #! line as one word, before the script's name.
static StringList read_words(Arena *arena, char **words) {
    StringList list = {0};
    if (words[0] && words[1] && was_started_as_script(words[1]))
        string_list_split(arena, &list, *words++, " \t\r");
    for (; *words; words++)
        PUSH(arena, &list, *words);
    return list;
}

static void expand_and_run(void *argument) {
    Invocation *invocation = argument;
    Arena *arena = &invocation->arena;
    invocation->status =
        invocation->tool->run(arena, expand_response_files(arena, invocation->arguments));
}

static int run_tool(Invocation *invocation, StringList arguments) {
    if (invocation->tool->run != run_main)
        catch_file_faults();
    // These pass words on, @FILE too, and what they start must find the limits as they were.
    if (invocation->tool->run == make_main || invocation->tool->run == run_main)
        return invocation->tool->run(&invocation->arena, arguments);
    invocation->arguments = arguments;
    run_on_deep_stack(&invocation->arena, expand_and_run, invocation, &(struct rlimit){0});
    return invocation->status;
}

static void run(void *argument) {
    Invocation *invocation = argument;
    invocation->arena.heap = heap_create();
    StringList words = read_words(&invocation->arena, invocation->words + 1);
    const char *first = words.count != 0 ? words.items[0] : NULL;
    invocation->tool = tool_of_program(invocation->words[0]);
    if (!invocation->tool && first && (invocation->tool = find_tool(first)))
        words = (StringList){words.items + 1, words.count - 1, words.count - 1};
    invocation->status = invocation->tool ? run_tool(invocation, words) : run_without_tool(first);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", strerror(errno));
}

int main(int count, char **words) {
    if (count == 0)
        return 1;
    Invocation invocation = {.words = words};
    Failure failure;
    bool succeeded = attempt(run, &invocation, &failure);
    if (failure.message[0] && invocation.tool)
        fprintf(stderr, "kiln-%s: error: %s\n", invocation.tool->name, failure.message);
    else if (failure.message[0])
        fprintf(stderr, "kiln: error: %s\n", failure.message);
    if (invocation.arena.heap)
        heap_run_cleanups(invocation.arena.heap);
    return succeeded ? invocation.status : 1;
}
