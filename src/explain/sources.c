// The user's files, in the form in which the page shows them.
#include "explain/explain.h"

#include "base/file.h"
#include "base/saved_text.h"
#include "base/utf8.h"

// A byte that is not UTF-8 is taken for Latin-1.
static Str as_shown(Arena *arena, Str saved) {
    Buffer text = {.arena = arena};
    saved = plain_text(arena->heap, saved);
    for (size_t i = 0, length; i < saved.length; i += MAX(length, 1)) {
        uint32_t code;
        length = utf8_decode(saved.text + i, &code);
        if (length == 0)
            utf8_append(&text, (uint8_t)saved.text[i]);
        else if (code != '\r')
            utf8_append(&text, code);
        else if (saved.text[i + 1] != '\n')
            buffer_byte(&text, '\n');
    }
    buffer_terminate(&text);
    return buffer_contents(&text);
}

// One file may be reached by several paths, so it is known by its inode too.
static int add_source(Explanation *explanation, const char *path) {
    Arena *arena = explanation->arena;
    Str key = path_identity(arena, path);
    if (key.length == 0)
        return -1;
    File file;
    const int *known = map_get(&explanation->source_numbers, key);
    if (known || !file_read(arena->heap, path, &file))
        return known ? *known : -1;
    int number = (int)explanation->sources.count;
    PUSH(arena, &explanation->sources, (ShownSource){path, .text = as_shown(arena, file.contents)});
    map_entry(&explanation->source_numbers, key)->value = arena_copy(arena, &number, sizeof number);
    return number;
}

int explain_source(Explanation *explanation, const char *path) {
    const int *known = map_get(&explanation->source_numbers, str_from(path));
    if (known)
        return *known;
    path = arena_duplicate(explanation->arena, path);
    int number = add_source(explanation, path);
    map_entry(&explanation->source_numbers, str_from(path))->value =
        arena_copy(explanation->arena, &number, sizeof number);
    return number;
}

void explain_at(Explanation *explanation, Place place) {
    int source = is_users(place) ? explain_source(explanation, place.path) : -1;
    if (source < 0)
        return;
    json_open(explanation->json, "at", '[');
    json_number(explanation->json, NULL, source);
    json_number(explanation->json, NULL, place.line);
    json_close(explanation->json, ']');
}
