// `kiln run`: compile as `kiln cc` does, and become the program: by calling it if it can be a guest
// in this process, and otherwise by executing a memory file. Its status and signals need no help.
#include "base/fail.h"
#include "base/options.h"
#include "driver/deep_stack.h"
#include "driver/run/crash_handler.h"
#include "driver/run/guest.h"
#include "driver/run/memory_file.h"
#include "driver/run/traced_copy.h"
#include "driver/tools.h"
#include "inspect/crash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    StringList compiler_words, arguments;
    struct rlimit stack_limit; // as Kiln found it
    Command *command;
    int status;
    Guest *guest;
} Launch;

// A pipe is not opened, since what is read from it is gone.
static bool is_script(const char *word) {
    struct stat status;
    if (*word == '-' || stat(word, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char start[2];
    int descriptor = open(word, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool has_mark = read(descriptor, start, 2) == 2 && memcmp(start, "#!", 2) == 0;
    close(descriptor);
    return has_mark;
}

bool was_started_as_script(const char *word) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives this address as a number
    return strcmp((const char *)getauxval(AT_EXECFN), word) == 0 && is_script(word);
}

// The program's arguments follow "--" or a script. A script is C whatever its name, and comes
// before the libraries that its first line names.
static void divide_words(Arena *arena, StringList words, Launch *launch) {
    uint32_t end = 0;
    while (end < words.count && strcmp(words.items[end], "--") != 0 && !is_script(words.items[end]))
        end++;
    uint32_t rest = end + 1;
    PUSH(arena, &launch->compiler_words, "-g1");
    if (end < words.count && strcmp(words.items[end], "--") != 0) {
        const char *script = words.items[end];
        PUSH(arena, &launch->compiler_words, "-xc");
        PUSH(arena, &launch->compiler_words, script);
        PUSH(arena, &launch->compiler_words, "-xnone");
        rest += rest < words.count && strcmp(words.items[rest], "--") == 0 &&
                !was_started_as_script(script);
    }
    StringList own = expand_response_files(arena, (StringList){words.items, end, end});
    string_list_append(arena, &launch->compiler_words, own.items, own.count);
    PUSH(arena, &launch->arguments, NULL); // for the program's name
    for (; rest < words.count; rest++)
        PUSH(arena, &launch->arguments, words.items[rest]);
    PUSH(arena, &launch->arguments, NULL);
}

static void add_run_path(Command *command, const char *folder) {
    Arena *arena = command->arena;
    if (*folder != '/')
        folder = arena_format(arena, "%s/%s", path_current_folder(arena->heap), folder);
    // A run path cannot quote these.
    if (!strpbrk(folder, ":$"))
        PUSH(arena, &command->link_words, arena_format(arena, "-rpath=%s", folder));
}

// The libraries that the linker finds are those that the program is to load.
static void add_run_paths(Command *command) {
    if (command->is_static || command->is_static_pie)
        return;
    for (uint32_t i = 0; i < command->library_folders.count; i++)
        add_run_path(command, command->library_folders.items[i]);
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        const char *path = command->inputs.items[i].path;
        if (command->inputs.items[i].language == LANGUAGE_NONE &&
            strstr(path_base_name(path), ".so"))
            add_run_path(command, path_folder(command->arena, path));
    }
}

static int link_and_start(Command *command, MemoryInputs objects, void *context) {
    Launch *launch = context;
    Arena *arena = command->arena;
    const char *name = command->inputs.count != 0 ? command->inputs.items[0].path : "a.out";
    launch->arguments.items[0] = name;
    launch->guest = guest_load(command, objects, launch->arguments);
    if (launch->guest)
        return 0;
    add_run_paths(command);
    // These sanitizers have handlers of their own.
    if (!(command->dialect.sanitizers.enabled & (SANITIZE_ADDRESS | SANITIZE_LEAK)))
        add_crash_handler(command, &objects, path_of_program(arena));
    Diagnostics *diag = diag_create(arena->heap, NULL, NULL, "kiln-ld");
    Buffer report = {.arena = arena};
    int program = link_into_memory_file(command, path_base_name(name), objects.items, objects.count,
                                        diag, &report);
    if (report.length != 0)
        fputs(buffer_terminate(&report), stdout);
    diag_flush(diag);
    if (program < 0)
        return 1;
    cc_report_time(arena);
    fflush(stdout);
    heap_run_cleanups(arena->heap);
    setrlimit(RLIMIT_STACK, &launch->stack_limit);
    char *const *arguments = (char *const *)launch->arguments.items;
    const char *copy = copy_for_tracer(arena, program);
    if (copy)
        execv(copy, arguments);
    else
        fexecve(program, arguments, environ);
    fail("cannot start the program: %s", strerror(errno));
}

static void describe_crash(void *argument) {
    Buffer *text = argument;
    crash_describe(text->arena, STDIN_FILENO, guest_read_image(text->arena, STDIN_FILENO), text);
}

static int report_crash(Arena *arena) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL); // the handler blocks them all
    Buffer text = {.arena = arena};
    Failure failure;
    bool succeeded = attempt(describe_crash, &text, &failure);
    fputs(buffer_terminate(&text), stderr);
    if (!succeeded)
        fail("%s", failure.message);
    return 0;
}

static void compile(void *argument) {
    Launch *launch = argument;
    launch->status = cc_carry_out(launch->command, link_and_start, launch);
}

int run_main(Arena *arena, StringList arguments) {
    Launch launch = {0};
    if (arguments.count == 1 && strcmp(arguments.items[0], REPORT_CRASH) == 0)
        return report_crash(arena);
    divide_words(arena, arguments, &launch);
    Command command = {.arena = arena,
                       .tool = "kiln-run",
                       .last_stage = STAGE_LINK,
                       .pp.reads_scripts = true,
                       .may_be_guest = true};
    command_read(&command, launch.compiler_words);
    if (command.dialect.machine != host_machine)
        fail("a program for %s cannot run on %s; use 'kiln cc' and an emulator",
             command.dialect.machine->triple, host_machine->triple);
    if (command.output || command.last_stage != STAGE_LINK || command.is_shared ||
        command.is_relocatable)
        fail("options such as '-o', '-c', '-E' and '-shared' leave nothing to run; use 'kiln cc'");
    for (uint32_t i = 0; i < command.inputs.count; i++)
        if (command.inputs.items[i].language == LANGUAGE_HEADER)
            fail("%s: a header cannot be run", command.inputs.items[i].path);
    launch.command = &command;
    run_on_deep_stack(arena, compile, &launch, &launch.stack_limit);
    if (!launch.guest)
        return launch.status;
    fflush(stdout);
    heap_destroy(arena->heap);
    setrlimit(RLIMIT_STACK, &launch.stack_limit);
    guest_run(launch.guest);
}
