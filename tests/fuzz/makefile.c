// Makefiles: reading them, expanding their recipes and searching for implicit rules. Nothing is
// brought up to date, not even an included makefile. The commands of $(shell) and != never reach
// the part of make that starts processes, and $(file) only reads.
// Seeds: *.mk Makefile* *.d
// Words: src/make/*.c
// Flags: -max_len=4096
#include "base/fail.h"
#include "make/evaluate.h"
#include "make/flags.h"
#include "make/function.h"
#include "make/graph.h"
#include "make/job.h"
#include "make/reader.h"
#include "scratch.h"

// A makefile is a program, which may fairly run for ever.
enum { MOST_CALLS = 2000 };
static unsigned calls;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
__typeof__(function_expand) __real_function_expand;

const char *__wrap_function_expand(Make *make, const Scope *scope, const char *open,
                                   const char *end, Buffer *result) {
    if (++calls > MOST_CALLS)
        unwind();
    return __real_function_expand(make, scope, open, end, result);
}

void __real_function_file(Call *call);

void __wrap_function_file(Call *call) {
    if (!str_starts_with(call->arguments[0], STR(">")))
        __real_function_file(call);
}

// A command's output is its own text.
int __wrap_job_capture(Make *make, const Scope *scope, Str command, Buffer *output) {
    (void)make, (void)scope;
    buffer_str(output, command);
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static void discard(Make *make, int descriptor, Str text) {
    (void)make, (void)descriptor, (void)text;
}

static void expand_recipe(Make *make, const Recipe *recipe) {
    for (uint32_t i = 0; recipe && i < recipe->lines.count; i++)
        expand(make, NULL, recipe->lines.items[i]);
}

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    scratch_confine(false);
    calls = 0;
    Str text = first_part(arena->heap, input);
    Make *make = NEW(arena, Make);
    *make = (Make){.heap = arena->heap,
                   .arena = arena,
                   .program = "make",
                   .folder = "/folder",
                   .write = discard,
                   .options = {.jobs = 1,
                               .no_builtin_rules = choice % 8 != 0,
                               .no_builtin_variables = choice % 8 != 0,
                               .environment_overrides = choice & 8,
                               .warn_undefined_variables = choice & 16}};
    make->options.standard_input = &text;
    PUSH(arena, &make->options.makefiles, STANDARD_INPUT_NAME);
    jobs_create(make, &(Slots){.arena = arena});
    variables_create(make, (char *[]){"HOME=home", "INHERITED=$(value)", NULL});
    graph_create(make);
    reader_create(make);
    variables_define_builtin(make);
    read_makefiles(make);
    Flags flags = {.jobs = 1};
    flags_read_variable(make, &flags, "MAKEFLAGS");
    flags_define(make, &flags, FLAGS_FOR_GOALS);
    graph_finish(make);

    TargetList goals = {0};
    Str name = expand_variable(make, NULL, STR(".DEFAULT_GOAL"));
    PUSH(arena, &goals, graph_target(make, name.length ? name : STR("all")));
    graph_print_graphviz(make, &goals);
    graph_print_rules(make);
    variables_print(make);
    expand_recipe(make, goals.items[0]->recipe);
}
