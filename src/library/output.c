// Linking the sources that wait in a context: into an object, a program, or a module.
#include "library/context.h"

#include "base/output.h"
#include "driver/cc/system.h"
#include "driver/tools/ld.h"

#include <dlfcn.h>

// Returns them oldest first.
static MemoryInput *waiting_objects(Job *job) {
    uint32_t count = job->context->compiled_count;
    if (count == 0)
        fail("no source has been compiled");
    MemoryInput *objects = NEW_ARRAY(&job->arena, MemoryInput, count);
    for (const Compiled *compiled = job->context->newest; compiled; compiled = compiled->older)
        objects[--count] = compiled->object;
    // A name that starts with a dash would be an option to the linker.
    for (MemoryInput *object = objects; count < job->context->compiled_count; count++, object++) {
        if (object->name[0] == '-')
            object->name = arena_format(&job->arena, "./%s", object->name);
    }
    return objects;
}

// What the process has loaded, in the version that a link would choose. The C library's archive
// has these few, which tie what they register to the module that calls them.
static bool find_loaded_symbol(void *context, const char *name, uint64_t *address) {
    (void)context;
    static const char *const tied[] = {"atexit", "at_quick_exit", "pthread_atfork", "__dso_handle"};
    for (size_t i = 0; i < COUNT_OF(tied); i++) {
        if (strcmp(name, tied[i]) == 0)
            return false;
    }
    *address = (uintptr_t)dlsym(RTLD_DEFAULT, name);
    return *address != 0 || !dlerror();
}

typedef struct {
    Job *job;
    const Command *command;
    const LinkHost *host; // if the output is a module
    bool is_bare;         // has no start files or libraries, which take most of a small link's time
    Diagnostics *diag;
    Buffer listings;
    Str image;
} Linking;

static void run_linker(void *argument) {
    static const char *const for_module[] = {"-Bsymbolic", "-zdefs", "-znow", "-znoexecstack",
                                             "--build-id=none"};
    // A module that has nothing else to write to is spared a segment, and a copy of its page.
    static const char *const bare[] = {"-shared", "--eh-frame-hdr", "--hash-style=gnu",
                                       "-zrodynamic"};
    Linking *linking = argument;
    Job *job = linking->job;
    Arena *arena = &job->arena;
    const MemoryInput *objects = waiting_objects(job);
    uint32_t count = job->context->compiled_count;
    StringList words = {0};
    for (uint32_t i = 0; i < count; i++)
        PUSH(arena, &words, objects[i].name);
    if (linking->host)
        string_list_append(arena, &words, for_module, COUNT_OF(for_module));
    if (linking->is_bare) {
        string_list_append(arena, &words, bare, COUNT_OF(bare));
    } else {
        Command *command = arena_copy(arena, linking->command, sizeof *command);
        string_list_append(arena, &words, command->link_words.items, command->link_words.count);
        command->link_words = words;
        words = link_arguments(command, linking->host ? "module" : job->request);
    }
    linking->image = ld_link_embedded(arena, words, objects, count, linking->host, linking->diag,
                                      &linking->listings);
}

// Returns the output. A bare link that fails returns none, and reports nothing.
static Str link_waiting(Linking linking) {
    Job *job = linking.job;
    linking.diag = diag_create(job->arena.heap, NULL, NULL, "kiln");
    linking.listings.arena = &job->arena;
    Failure failure;
    bool succeeded = attempt(run_linker, &linking, &failure);
    if (!succeeded && linking.is_bare)
        return (Str){0};
    if (linking.listings.length != 0)
        diag_remark(linking.diag, NO_POSITION, "%s", buffer_terminate(&linking.listings));
    diag_list(linking.diag, &job->arena, &job->remarks);
    if (!succeeded)
        fail("%s", failure.message);
    return linking.image;
}

Str link_module(Job *job) {
    Command *command = job_command(job);
    if (command->is_static || command->is_static_pie || command->libc.is_musl)
        fail("a module shares this process's C library, so it cannot be static or for musl");
    if (command->dialect.machine != host_machine)
        fail("a module for %s cannot be loaded on %s", command->dialect.machine->triple,
             host_machine->triple);
    command->is_shared = true;
    LinkHost host = {job->context, find_added_symbol, find_loaded_symbol, 0};
    Str image = {0};
    if (command->link_words.count == 0 && !command->dialect.sanitizers.enabled)
        image = link_waiting((Linking){job, command, &host, .is_bare = true});
    return image.text ? image : link_waiting((Linking){job, command, &host, .is_bare = false});
}

static void write_object(Job *job) {
    Str image = waiting_objects(job)->image;
    if (job->context->compiled_count > 1) {
        Command *command = job_command(job);
        command->is_relocatable = true;
        command->link_words.count = 0;
        image = link_waiting((Linking){job, .command = command});
    }
    file_write(&job->arena, job->request, OUTPUT_OBJECT, image);
}

static void write_program(Job *job) {
    Str image = link_waiting((Linking){job, .command = job_command(job)});
    file_write(&job->arena, job->request, OUTPUT_EXECUTABLE, image);
}

static bool write_file(KilnContext *context, void (*write)(Job *), const char *path) {
    bool succeeded = job_run(context, write, path);
    kiln_discard(context);
    return succeeded;
}

bool kiln_write_object(KilnContext *context, const char *path) {
    return write_file(context, write_object, path);
}

bool kiln_write_program(KilnContext *context, const char *path) {
    return write_file(context, write_program, path);
}
