// Assembling the crash handler, from the files in runtime/x86_64 and a few facts about this run.
#include "driver/crash_handler.h"

#include "as/as.h"
#include "base/fail.h"
#include "codegen/codegen.h"
#include "obj/elf_read.h"

// Made by scripts/embed-headers. It defines `files`.
#include "crash_handler.inc"

enum { CRASH_FILE, THREADS_FILE };

static const char *const thread_starters[] = {"pthread_create", "thrd_create"};

// Whether the program calls the C library's function `name`, and has not wrapped it itself.
static bool calls_library(const Command *command, const MemoryInputs *objects, const char *name) {
    for (uint32_t i = 0; i < command->link_words.count; i++) {
        const char *word = command->link_words.items[i], *equals = strchr(word, '=');
        if (strcmp(equals ? equals + 1 : word, name) == 0)
            return false;
    }
    bool is_called = false;
    for (uint32_t i = 0; i < objects->count; i++) {
        ElfFile file = elf_open(objects->items[i].name, objects->items[i].image);
        ElfSymbols symbols = elf_symbols(&file, SHT_SYMTAB);
        for (uint32_t k = symbols.first_global; k < symbols.count; k++) {
            const char *symbol = elf_string(&file, symbols.names, symbols.items[k].st_name);
            if (*symbol != *name || strcmp(symbol, name) != 0)
                continue;
            if (symbols.items[k].st_shndx != SHN_UNDEF)
                return false;
            is_called = true;
        }
    }
    return is_called;
}

void add_crash_handler(Command *command, MemoryInputs *objects) {
    Arena *arena = command->arena;
    Buffer facts = {.arena = arena};
    bool starts_threads = false;
    for (size_t i = 0; i < COUNT_OF(thread_starters); i++) {
        if (!calls_library(command, objects, thread_starters[i]))
            continue;
        starts_threads = true;
        buffer_format(&facts, "wraps.%s = 1\n", thread_starters[i]);
        PUSH(arena, &command->link_words, arena_format(arena, "--wrap=%s", thread_starters[i]));
    }
    buffer_text(&facts, ".data\nkiln.path: .byte ");
    for (const char *path = path_of_program(arena); *path; path++) {
        buffer_decimal(&facts, (unsigned char)*path);
        buffer_byte(&facts, ',');
    }
    buffer_text(&facts, "0\n");
    memset(buffer_reserve(&facts, FILE_PADDING), 0, FILE_PADDING);

    const char *name = "<crash handler>";
    Sources *sources = sources_create(arena);
    Diagnostics *diag = diag_create(arena->heap, sources, NULL, command->tool);
    Stream *stream =
        stream_create(arena, diag, target_for(command->dialect.machine)->assembly, STREAM_OBJECT);
    as_assemble_file(stream, sources, name, buffer_contents(&facts), NULL);
    for (size_t i = CRASH_FILE; i <= (starts_threads ? THREADS_FILE : CRASH_FILE); i++)
        as_assemble_file(stream, sources, files[i].name, files[i].contents, NULL);
    PUSH(arena, objects, (MemoryInput){name, stream_finish(stream)});
    PUSH(arena, &command->link_words, name);
    diag_flush(diag);
}
