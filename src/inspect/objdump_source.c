// The lines that -l and -S put between instructions.
#include "inspect/objdump_file.h"

// How many lines that lead up to one are shown with it, unless they have been shown already.
enum { CONTEXT_LINES = 5 };

typedef struct {
    Vector(Str) lines; // none if the file cannot be read
    uint32_t last_shown;
    uint32_t highest_shown;
} SourceText;

static SourceText *read_text(Arena *arena, const char *path) {
    SourceText *text = NEW(arena, SourceText);
    File file;
    if (!file_map_regular(arena->heap, path, &file))
        return text;
    const char *next = file.contents.text, *end = next + file.contents.length;
    while (next < end) {
        Str line = {next, 0};
        while (next < end && *next != '\n' && *next != '\r')
            next++;
        line.length = (size_t)(next - line.text);
        next += end - next > 1 && next[0] == '\r' && next[1] == '\n' ? 2 : 1;
        PUSH(arena, &text->lines, line);
    }
    return text;
}

static void put_text(const Dump *dump, SourceListing *listing, SourcePlace place) {
    MapEntry *entry = map_entry(&listing->files, str_from(place.path));
    if (!entry->value)
        entry->value = read_text(dump->arena, place.path);
    SourceText *text = entry->value;
    if (place.line == text->last_shown)
        return;
    uint32_t first = MAX(place.line - MIN(place.line, CONTEXT_LINES), text->highest_shown + 1ull);
    for (first = MAX(MIN(first, place.line), 1); first <= MIN(place.line, text->lines.count);
         first++) {
        buffer_str(dump->out, text->lines.items[first - 1]);
        buffer_byte(dump->out, '\n');
    }
    text->last_shown = place.line;
    text->highest_shown = MAX(text->highest_shown, place.line);
}

static bool differ(const char *a, const char *b) {
    return a != b && (!a || !b || strcmp(a, b) != 0);
}

static void put_place(const Dump *dump, SourceListing *listing, const Location *location) {
    SourcePlace place = location->place;
    if (location->function && differ(location->function, listing->function)) {
        const char *name = dump_name(dump, location->function);
        buffer_format(dump->out, name == location->function ? "%s():\n" : "%s:\n", name);
        listing->function = location->function;
        listing->place.line = 0;
    }
    if (place.line == 0 || !place.path)
        return;
    if (place.line != listing->place.line || place.discriminator != listing->place.discriminator ||
        differ(place.path, listing->place.path))
        buffer_format(dump->out, place.discriminator ? "%s:%u (discriminator %u)\n" : "%s:%u\n",
                      place.path, place.line, place.discriminator);
    listing->place = place;
}

void dump_source(const Dump *dump, SourceListing *listing, uint32_t section, uint64_t address) {
    Location location;
    if (!locator_find(&listing->locator, section, address, &location))
        return;
    if (dump_wants(dump, DUMP_LINES))
        put_place(dump, listing, &location);
    if (dump_wants(dump, DUMP_SOURCE) && location.place.path && location.place.line)
        put_text(dump, listing, location.place);
}
