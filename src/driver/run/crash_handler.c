// Adding the objects of runtime/PROCESSOR, which are assembled when Kiln is built, to a program.
#include "driver/run/crash_handler.h"

#include "obj/elf_read.h"

// Made by scripts/embed-bytes.
#include "crash_handler.inc"

static const struct {
    const char *name;
    Str wrapper;
} thread_starters[] = {
    {"pthread_create", {(const char *)wrap_pthread_create_bytes, sizeof wrap_pthread_create_bytes}},
    {"thrd_create", {(const char *)wrap_thrd_create_bytes, sizeof wrap_thrd_create_bytes}},
};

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

// The object's only global symbol is the room for Kiln's path.
static Str handler_object(Arena *arena, Str path) {
    char *bytes = arena_copy(arena, crash_bytes, sizeof crash_bytes);
    ElfFile file = elf_open("crash.o", (Str){bytes, sizeof crash_bytes});
    ElfSymbols symbols = elf_symbols(&file, SHT_SYMTAB);
    const ElfSymbol *room = &symbols.items[symbols.first_global];
    memcpy(bytes + elf_section(&file, room->st_shndx)->sh_offset + room->st_value, path.text,
           path.length);
    return file.image;
}

static void add_object(Command *command, MemoryInputs *objects, const char *name, Str image) {
    MemoryInput object = {arena_format(command->arena, "<kiln-run's %s>", name), image};
    PUSH(command->arena, objects, object);
    PUSH(command->arena, &command->link_words, object.name);
}

void add_crash_handler(Command *command, MemoryInputs *objects, const char *kiln) {
    Arena *arena = command->arena;
    for (size_t i = 0; i < COUNT_OF(thread_starters); i++) {
        const char *name = thread_starters[i].name;
        if (!calls_library(command, objects, name))
            continue;
        PUSH(arena, &command->link_words, arena_format(arena, "--wrap=%s", name));
        add_object(command, objects, name, thread_starters[i].wrapper);
    }
    add_object(command, objects, "crash handler", handler_object(arena, str_from(kiln)));
}
