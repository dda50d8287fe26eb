// libFuzzer's entry, and the files that a reader is allowed to see.
#include "harness.h"

#include "base/fail.h"

#include <errno.h>

enum { WARM_BYTES = 4 << 20 };

static Str whole_input;

unsigned take_choice(Str *input) {
    if (input->length == 0)
        return 0;
    input->length--;
    return (uint8_t)*input->text++;
}

// Returns the name that `line` gives to the part below it, or null.
static Str part_name(Str line) {
    if (!str_starts_with(line, STR("//--- ")) && !str_starts_with(line, STR("#--- ")))
        return (Str){0};
    str_take_until(&line, ' ');
    return line;
}

static File part_at(Heap *heap, Str rest) {
    Str part = {rest.text, 0};
    while (rest.length != 0) {
        Str line = str_take_until(&rest, '\n');
        if (part_name(line).text)
            break;
        part.length = (size_t)(line.text - part.text) + line.length + (rest.length != 0);
    }
    return file_from_text(heap, part);
}

Str first_part(Heap *heap, Str input) {
    return part_at(heap, input).contents;
}

StringList split_words(Arena *arena, const char *text) {
    StringList words = {0};
    string_list_split(arena, &words, text, " ");
    return words;
}

typedef bool Loader(Heap *heap, const char *path, File *file);

static bool load(Loader *load_real, Heap *heap, const char *path, File *file) {
    for (Str rest = whole_input; rest.length != 0;) {
        Str name = part_name(str_take_until(&rest, '\n'));
        if (name.text && str_equal(name, str_from(path))) {
            *file = part_at(heap, rest);
            return true;
        }
    }
    errno = ENOENT;
    return path[0] != '/' && path[0] != '-' && !strstr(path, "..") && load_real(heap, path, file);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
Loader __real_file_read, __real_file_map;

bool __wrap_file_read(Heap *heap, const char *path, File *file) {
    return load(__real_file_read, heap, path, file);
}

bool __wrap_file_map(Heap *heap, const char *path, File *file) {
    return load(__real_file_map, heap, path, file);
}

const char *__ubsan_default_options(void) {
    return "halt_on_error=1:print_stacktrace=1";
}

static void run(void *heap) {
    fuzz(&(Arena){.heap = heap}, whole_input);
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
    static Heap *heap;
    if (!heap)
        heap = heap_create();
    whole_input = file_from_text(heap, (Str){bytes, size}).contents;
    attempt(run, heap, &(Failure){0});
    heap_empty(heap, WARM_BYTES);
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
