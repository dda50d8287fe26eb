// The position space. Files fill its lower half and macro expansions its upper half, each in the
// order in which they came, so that a binary search finds what a position belongs to.
#include "diag/source.h"

#include "base/bytes.h"
#include "base/fail.h"

#define FIRST_EXPANSION 0x80000000u
enum { SPAN_BYTES = 64, USUAL_LINE_BYTES = 1024, EXPANSIONS_PER_BLOCK = 512 };

typedef struct {
    uint32_t number;
    uint32_t start; // an offset in its file
} Line;

// The lines of SPAN_BYTES of a file.
typedef struct {
    Line first;
    uint64_t newlines; // a bit for each byte
} Span;

typedef struct {
    Position start;
    Position included_at;
    const char *path;
    uint32_t line_shift;
    bool is_system;
} Numbering;

typedef struct {
    Numbering own; // holds until the first renumbering
    Str text;
    bool has_lines;
    unsigned depth;
    Vector(Numbering) renumberings;
    Span *spans; // as far as anyone has asked
    uint32_t span_count;
} SourceText;

typedef struct {
    Position start;
    Position call;
    const MacroOrigin *origin;
} Expansion;

struct Sources {
    Arena *arena;
    Vector(SourceText *) files;
    SourceText *latest_file;
    Position next_in_file;
    Vector(Expansion *) blocks;
    uint32_t expansion_count;
    uint32_t latest_expansion; // that was asked about
    Position next_in_expansion;
    Vector(Position) outermost_calls; // of the first expansions, once one has proved deep
};

Sources *sources_create(Arena *arena) {
    Sources *sources = NEW(arena, Sources);
    *sources = (Sources){.arena = arena, .next_in_file = 1, .next_in_expansion = FIRST_EXPANSION};
    return sources;
}

static NO_INLINE SourceText *search_files(Sources *sources, Position position) {
    uint32_t low = 0;
    for (uint32_t high = sources->files.count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(sources->files.items[middle]->own.start <= position ? &low : &high) = middle;
    }
    return sources->latest_file = sources->files.items[low];
}

static inline SourceText *file_at(Sources *sources, Position position) {
    SourceText *latest = sources->latest_file;
    return position - latest->own.start <= latest->text.length ? latest
                                                               : search_files(sources, position);
}

Position sources_add_file(Sources *sources, const char *path, Str text, Position included_at,
                          bool is_system) {
    if (text.length >= FIRST_EXPANSION - sources->next_in_file)
        fail("%s: the source and its headers exceed the limit of 2 GiB", path);
    SourceText *file = NEW(sources->arena, SourceText);
    file->own = (Numbering){sources->next_in_file, included_at, path, 0, is_system};
    file->text = text;
    file->has_lines = true;
    file->depth = included_at ? file_at(sources, included_at)->depth + 1 : 0;
    PUSH(sources->arena, &sources->files, file);
    sources->latest_file = file;
    sources->next_in_file += (uint32_t)text.length + 1;
    return file->own.start;
}

Position sources_add_text(Sources *sources, const char *name, Str text, bool is_system) {
    Position start = sources_add_file(sources, name, text, NO_POSITION, is_system);
    sources->latest_file->has_lines = false;
    return start;
}

static inline uint64_t newlines_at(const char *text) {
    uint64_t newlines = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < SPAN_BYTES; i += BYTES_WIDTH)
        newlines |= (uint64_t)bytes_mask(bytes_equal(bytes_load(text + i), '\n')) << i;
    return newlines;
}

// With no branch to mispredict, and no call where the processor may lack the instruction.
static inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

// The line that follows the last of `newlines`, in the span at `offset` which begins in `line`.
static inline Line line_after(Line line, uint64_t newlines, uint32_t offset) {
    uint32_t start = offset + SPAN_BYTES - __builtin_clzll(newlines | 1);
    uint32_t stays = -(uint32_t)(newlines == 0);
    return (Line){line.number + count_bits(newlines), (line.start & stays) | (start & ~stays)};
}

// Goes some way past span `wanted`, since the next question is most often a little further on.
static NO_INLINE void scan_spans(Sources *sources, SourceText *file, uint32_t wanted) {
    enum { LOOK_AHEAD = 32 };
    const char *text = file->text.text;
    uint32_t whole = (uint32_t)(file->text.length / SPAN_BYTES);
    if (!file->spans) {
        file->spans = arena_allocate(sources->arena, (whole + 1) * sizeof(Span));
        file->spans[0].first = (Line){1, 0};
    }
    uint32_t end = MIN(wanted + LOOK_AHEAD, whole);
    Span *span = file->spans + file->span_count;
    Line line = span->first;
    for (uint32_t offset = file->span_count * SPAN_BYTES; offset < end * SPAN_BYTES;
         offset += SPAN_BYTES) {
        uint64_t newlines = newlines_at(text + offset);
        *span++ = (Span){line, newlines};
        line = line_after(line, newlines, offset);
    }
    *span = (Span){line, 0};
    file->span_count = end + (end == whole);
    for (size_t i = 0; end == whole && i < file->text.length % SPAN_BYTES; i++)
        span->newlines |= (uint64_t)(text[(size_t)whole * SPAN_BYTES + i] == '\n') << i;
}

static inline Line locate(Sources *sources, SourceText *file, Position position) {
    uint32_t offset = position - file->own.start;
    if (UNLIKELY(offset / SPAN_BYTES >= file->span_count))
        scan_spans(sources, file, offset / SPAN_BYTES);
    Span span = file->spans[offset / SPAN_BYTES];
    uint64_t before = ((uint64_t)1 << offset % SPAN_BYTES) - 1;
    return line_after(span.first, span.newlines & before, offset - offset % SPAN_BYTES);
}

void sources_renumber(Sources *sources, Position start, Place place, Position included_at) {
    SourceText *file = file_at(sources, start);
    uint32_t shift = place.line - locate(sources, file, start).number;
    PUSH(sources->arena, &file->renumberings,
         (Numbering){start, included_at, place.path, shift, place.is_system});
}

// A renumbering shares with its file all that it does not change.
static void revise(SourceText *file, const char *path, Position included_at) {
    for (uint32_t i = 0; i < file->renumberings.count; i++) {
        Numbering *numbering = &file->renumberings.items[i];
        if (numbering->path == file->own.path)
            numbering->path = path;
        if (numbering->included_at == file->own.included_at)
            numbering->included_at = included_at;
    }
    file->own.path = path;
    file->own.included_at = included_at;
}

void sources_rename(Sources *sources, const Map *new_paths) {
    for (uint32_t i = 0; i < sources->files.count; i++) {
        SourceText *file = sources->files.items[i];
        const char *path = map_get(new_paths, str_from(file->own.path));
        if (path)
            revise(file, path, file->own.included_at);
    }
}

void sources_move_inclusion(Sources *sources, Position start, Position included_at) {
    SourceText *file = file_at(sources, start);
    revise(file, file->own.path, included_at);
}

const char *sources_first_name(const Sources *sources, const char *path) {
    for (uint32_t i = 0; i < sources->files.count; i++) {
        const SourceText *file = sources->files.items[i];
        if (file->renumberings.count != 0 && strcmp(file->own.path, path) == 0)
            return file->renumberings.items[0].path;
    }
    return path;
}

static const Numbering *numbering_at(const SourceText *file, Position position) {
    uint32_t low = 0;
    for (uint32_t high = file->renumberings.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (file->renumberings.items[middle].start <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &file->renumberings.items[low - 1] : &file->own;
}

static Expansion *expansion_numbered(const Sources *sources, uint32_t index) {
    return &sources->blocks.items[index / EXPANSIONS_PER_BLOCK][index % EXPANSIONS_PER_BLOCK];
}

Position sources_add_expansion(Sources *sources, const MacroOrigin *origin, Position call) {
    Position start = sources->next_in_expansion;
    if (UNLIKELY(origin->size >= UINT32_MAX - start))
        fail("the macro expansions of this file exceed the limit of 2 GiB");
    if (UNLIKELY(sources->expansion_count % EXPANSIONS_PER_BLOCK == 0)) {
        Expansion *block = arena_allocate(sources->arena, EXPANSIONS_PER_BLOCK * sizeof *block);
        PUSH(sources->arena, &sources->blocks, block);
    }
    *expansion_numbered(sources, sources->expansion_count++) = (Expansion){start, call, origin};
    sources->next_in_expansion += origin->size + 1;
    return start;
}

bool sources_expansion(Sources *sources, Position position, ExpansionStep *step) {
    if (position < FIRST_EXPANSION)
        return false;
    // Most questions are about an expansion near the one before, so the search gallops from there.
    uint32_t low = sources->latest_expansion;
    uint32_t high = low + 1;
    for (uint32_t stride = 2; expansion_numbered(sources, low)->start > position; stride *= 2) {
        high = low;
        low -= MIN(low, stride);
    }
    for (uint32_t stride = 2;
         high < sources->expansion_count && expansion_numbered(sources, high)->start <= position;
         stride *= 2) {
        low = high;
        high += MIN(sources->expansion_count - high, stride);
    }
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(expansion_numbered(sources, middle)->start <= position ? &low : &high) = middle;
    }
    sources->latest_expansion = low;
    const Expansion *found = expansion_numbered(sources, low);
    *step = (ExpansionStep){found->origin->name, found->origin->body + position - found->start,
                            found->call};
    return true;
}

// `position` lies in an expansion. Each call is in a file or in an earlier expansion.
static COLD Position remembered_outermost(Sources *sources, Position position) {
    ExpansionStep step;
    sources_expansion(sources, position, &step);
    uint32_t wanted = sources->latest_expansion;
    while (sources->outermost_calls.count <= wanted) {
        Position call = expansion_numbered(sources, sources->outermost_calls.count)->call;
        if (sources_expansion(sources, call, &step))
            call = sources->outermost_calls.items[sources->latest_expansion];
        PUSH(sources->arena, &sources->outermost_calls, call);
    }
    return sources->outermost_calls.items[wanted];
}

Position sources_outermost(Sources *sources, Position position) {
    enum { LONGEST_WALK = 32 };
    ExpansionStep step;
    for (unsigned depth = 0; sources_expansion(sources, position, &step); depth++) {
        if (depth == LONGEST_WALK)
            return remembered_outermost(sources, position);
        position = step.call;
    }
    return position;
}

Place sources_place(Sources *sources, Position position) {
    if (position == NO_POSITION)
        return (Place){.path = ""};
    position = sources_outermost(sources, position);
    SourceText *file = file_at(sources, position);
    const Numbering *numbering = numbering_at(file, position);
    Place place = {.path = numbering->path, .is_system = numbering->is_system};
    if (file->has_lines) {
        Line line = locate(sources, file, position);
        place.line = line.number + numbering->line_shift;
        place.column = position - file->own.start - line.start + 1;
    }
    return place;
}

bool sources_is_system(Sources *sources, Position position) {
    ExpansionStep step;
    if (sources_expansion(sources, position, &step))
        position = step.spelling;
    return position && numbering_at(file_at(sources, position), position)->is_system;
}

bool position_is_from_macro(Position position) {
    return position >= FIRST_EXPANSION;
}

// The offset of a span's start from which the end of a line is near, however long that is.
static uint32_t near_line_end(Sources *sources, SourceText *file, Line line) {
    uint32_t low = line.start / SPAN_BYTES;
    uint32_t high = (uint32_t)(file->text.length / SPAN_BYTES) + 1;
    if (file->span_count < high)
        scan_spans(sources, file, high);
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(file->spans[middle].first.number <= line.number ? &low : &high) = middle;
    }
    return MAX(low * SPAN_BYTES, line.start);
}

Str sources_line_text(Sources *sources, Position position) {
    position = sources_outermost(sources, position);
    SourceText *file = position ? file_at(sources, position) : NULL;
    if (!file || !file->has_lines)
        return STR("");
    Line found = locate(sources, file, position);
    Str line = {file->text.text + found.start, file->text.length - found.start};
    const char *end = memchr(line.text, '\n', MIN(line.length, USUAL_LINE_BYTES));
    if (!end) {
        uint32_t near = near_line_end(sources, file, found);
        end = memchr(file->text.text + near, '\n', file->text.length - near);
    }
    if (end)
        line.length = (size_t)(end - line.text);
    line.length -= str_ends_with(line, STR("\r"));
    return line;
}

Position sources_included_at(Sources *sources, Position position) {
    position = sources_outermost(sources, position);
    return position ? numbering_at(file_at(sources, position), position)->included_at : NO_POSITION;
}

int sources_compare(Sources *sources, Position a, Position b) {
    a = sources_outermost(sources, a);
    b = sources_outermost(sources, b);
    int by_depth = 0; // an #include comes before what it brings in
    while (a && b) {
        const SourceText *file_a = file_at(sources, a);
        const SourceText *file_b = file_at(sources, b);
        if (file_a == file_b || file_a->depth + file_b->depth == 0)
            break;
        if (file_a->depth == file_b->depth && file_a->own.included_at == file_b->own.included_at)
            break;
        by_depth = file_a->depth >= file_b->depth ? 1 : -1;
        if (by_depth > 0)
            a = file_a->own.included_at;
        else
            b = file_b->own.included_at;
    }
    return a == b ? by_depth : THREE_WAY(a, b);
}
