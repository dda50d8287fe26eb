// Fuzzes precompiled headers. The input is cut into a header and a file that includes it, which
// must give the same object with no precompiled header, with a sound one and with a damaged one.
// Seeds: *.c *.h
// Words: src/pp/token.def src/pp/*.c
#include "compile.h"
#include "mutate_c.h"

#include "base/map.h"
#include "pp/precompiled.h"

#include <unistd.h>

enum { SEALED_BYTES = 96 }; // about those of the label and the seal

// Returns how much of `text` makes the header: up to an empty line, from its middle on.
static size_t header_length(Str text) {
    const char *cut = memmem(text.text + text.length / 2, text.length - text.length / 2, "\n\n", 2);
    return cut ? (size_t)(cut + 1 - text.text) : text.length;
}

static Str damage(Arena *arena, Str file, unsigned kind, uint64_t random) {
    char *bytes = arena_string(arena, file);
    size_t at = (random >> 8) % (kind & 1 ? SEALED_BYTES : file.length);
    switch (kind >> 1) {
    case 0:
        return (Str){bytes, at};
    case 1:
        return (Str){bytes, file.length + 1};
    default:
        bytes[at] = (char)(bytes[at] ^ (random % 255 + 1));
        return (Str){bytes, file.length};
    }
}

// Returns whether `file` was used.
static bool compile_with(Arena *arena, Str file, const char *options, Str source, Str expected) {
    StepResult result;
    file_write(arena, "input.h.gch", OUTPUT_EDITED, file);
    compile(arena, options, "input.c", source, &result);
    if (!str_equal(result.product, expected))
        abort();
    return str_starts_with(buffer_contents(&result.messages), STR("! "));
}

void fuzz(Arena *arena, Str input) {
    unsigned choice = take_choice(&input);
    const char *options =
        arena_format(arena, "-H %s %s %s", choice & 8 ? "-g3" : "", choice & 16 ? "-Wall" : "",
                     choice & 32 ? "--target=aarch64-linux-gnu" : "");
    if (memmem(input.text, input.length, "__TIME", strlen("__TIME")))
        return;
    Str header = {input.text, header_length(input)};
    Buffer source = {.arena = arena};
    buffer_text(&source, "#include \"input.h\"\n");
    buffer_append(&source, input.text + header.length, input.length - header.length);
    unlink("input.h.gch");
    file_write(arena, "input.h", OUTPUT_EDITED, header);

    // The header's own heap must go, to free its addresses.
    StepResult made;
    Arena maker = {.heap = heap_create()};
    bool is_made = compile(&maker, options, "input.h", (Str){0}, &made);
    Str file = {arena_string(arena, made.product), made.product.length};
    heap_destroy(maker.heap);
    if (!is_made)
        return;

    StepResult plain;
    compile(arena, options, "input.c", buffer_contents(&source), &plain);
    Str damaged = damage(arena, file, choice & 7, hash_bytes(input));
    bool is_label_whole = pp_label_length(damaged) == pp_label_length(file);
    bool is_rest_whole =
        is_label_whole && str_ends_with(damaged, (Str){file.text + pp_label_length(file),
                                                       file.length - pp_label_length(file)});
    if (compile_with(arena, damaged, options, buffer_contents(&source), plain.product) &&
        !is_rest_whole)
        abort();
    compile_with(arena, file, options, buffer_contents(&source), plain.product);
}
