// Messages as text, in gcc's form: the chain of inclusions, the place and the words, the source
// line with a caret, and the macros that the token came through. The cost of one message is
// bounded, however long the line or deep the expansion.
#include "diag/message.h"

#include <ctype.h>
#include <limits.h>

enum {
    TAB_WIDTH = 8,
    WIDEST_EXCERPT = 400,     // in bytes; a longer line is shown in part
    DEEPEST_EXPANSION = 1000, // beyond which only the outermost call is shown
};

#define BOLD "\33[01m"
#define PLAIN "\33[m"

static const struct {
    const char *label;
    const char *color;
} severities[] = {
    [SEVERITY_NOTE] = {"note", "\33[01;36m"},
    [SEVERITY_WARNING] = {"warning", "\33[01;35m"},
    [SEVERITY_ERROR] = {"error", "\33[01;31m"},
    [SEVERITY_FATAL] = {"fatal error", "\33[01;31m"},
};

static void set_color(const Renderer *renderer, const char *color) {
    if (renderer->has_color)
        buffer_text(renderer->text, color);
}

// A control character in a source or a name must not reach the terminal.
static char printable(char byte) {
    return iscntrl((unsigned char)byte) ? ' ' : byte;
}

static void append_printable(Buffer *text, const char *words, size_t most) {
    for (; *words && most-- != 0; words++)
        buffer_byte(text, *words == '\n' ? '\n' : printable(*words));
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

// How many columns `byte` takes when `column` of them are filled.
static size_t width_of(char byte, size_t column) {
    return byte == '\t' ? TAB_WIDTH - column % TAB_WIDTH : !continues_character(byte);
}

static size_t display_column(Str line, uint32_t byte_column) {
    if (byte_column == 0 || byte_column > MIN(line.length + 1, WIDEST_EXCERPT))
        return byte_column;
    size_t column = 0;
    for (size_t i = 0; i + 1 < byte_column; i++)
        column += width_of(line.text[i], column);
    return column + 1;
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

size_t token_end(Str line, size_t start) {
    if (start >= line.length)
        return start + 1;
    char first = line.text[start];
    size_t end = start + 1;
    if (first == '"' || first == '\'') {
        while (end < line.length && line.text[end] != first)
            end += line.text[end] == '\\' ? 2 : 1;
        return MIN(end + 1, line.length);
    }
    while (
        is_word_byte(first) && end < line.length &&
        (is_word_byte(line.text[end]) || (isdigit((unsigned char)first) && line.text[end] == '.')))
        end++;
    return end;
}

// The part of a source line that is shown, and the mark under each of its bytes.
typedef struct {
    const char *line_start;
    size_t skipped;
    Str shown;
    char marks[WIDEST_EXCERPT + 1];
} Excerpt;

// Finds where `position`, or the nearest macro call that made it, is written in the excerpt.
static bool find_in_excerpt(Sources *sources, const Excerpt *excerpt, Position position,
                            size_t *offset) {
    ExpansionStep step;
    if (sources_expansion(sources, position, &step) &&
        sources_line_text(sources, step.spelling).text == excerpt->line_start)
        position = step.spelling;
    if (sources_line_text(sources, position).text != excerpt->line_start)
        return false;
    size_t column = sources_place(sources, position).column - 1;
    *offset = MIN(column - MIN(column, excerpt->skipped), excerpt->shown.length);
    return true;
}

static void underline(Excerpt *excerpt, size_t first, size_t last) {
    if (first <= last)
        memset(excerpt->marks + first, '~', token_end(excerpt->shown, last) - first);
}

static void render_marks(const Renderer *renderer, const Excerpt *excerpt) {
    size_t end = excerpt->shown.length + 1;
    while (excerpt->marks[end - 1] == ' ')
        end--;
    for (size_t i = 0, column = 0; i < end; i++) {
        size_t width = i < excerpt->shown.length ? width_of(excerpt->shown.text[i], column) : 1;
        buffer_fill(renderer->text, excerpt->marks[i], excerpt->marks[i] == '^' ? 1 : width);
        column += width;
    }
}

static void render_excerpt(const Renderer *renderer, Place place, Str line,
                           const Message *message) {
    Buffer *text = renderer->text;
    size_t caret = MIN(place.column - 1, line.length);
    Excerpt excerpt = {.line_start = line.text};
    if (line.length > WIDEST_EXCERPT && caret > WIDEST_EXCERPT / 2)
        excerpt.skipped = caret - WIDEST_EXCERPT / 2;
    excerpt.shown =
        (Str){line.text + excerpt.skipped, MIN(line.length - excerpt.skipped, WIDEST_EXCERPT)};
    caret -= excerpt.skipped;
    memset(excerpt.marks, ' ', sizeof excerpt.marks);
    underline(&excerpt, caret, caret);
    for (uint32_t i = 0; i < message->range_count; i++) {
        size_t first, last;
        if (find_in_excerpt(renderer->sources, &excerpt, message->ranges[i].first, &first) &&
            find_in_excerpt(renderer->sources, &excerpt, message->ranges[i].last, &last))
            underline(&excerpt, first, last);
    }
    excerpt.marks[caret] = '^';

    size_t start = text->length;
    buffer_format(text, "%5u | ", place.line);
    size_t margin = text->length - start - strlen("| ");
    for (size_t i = 0, column = 0; i < excerpt.shown.length; i++) {
        char byte = excerpt.shown.text[i];
        size_t width = width_of(byte, column);
        buffer_fill(text, printable(byte), MAX(width, 1));
        column += width;
    }
    buffer_byte(text, '\n');
    buffer_fill(text, ' ', margin);
    buffer_text(text, "| ");
    set_color(renderer, severities[message->severity].color);
    render_marks(renderer, &excerpt);
    set_color(renderer, PLAIN);
    buffer_byte(text, '\n');
}

static void render_inclusions(Renderer *renderer, Position position) {
    Position inclusion = sources_included_at(renderer->sources, position);
    if (inclusion == renderer->shown_inclusion)
        return;
    renderer->shown_inclusion = inclusion;
    for (const char *lead = "In file included from "; inclusion != NO_POSITION;
         lead = "                 from ") {
        Place place = sources_place(renderer->sources, inclusion);
        inclusion = sources_included_at(renderer->sources, inclusion);
        buffer_text(renderer->text, lead);
        append_printable(renderer->text, place.path, PATH_MAX);
        if (place.line != 0)
            buffer_format(renderer->text, ":%u", place.line);
        buffer_text(renderer->text, inclusion == NO_POSITION ? ":\n" : ",\n");
    }
}

// Appends a message's first words, for one at `position`, which lies in a file if anywhere.
static void render_lead(Renderer *renderer, Position position, Severity severity) {
    Buffer *text = renderer->text;
    Place place = {.path = renderer->tool};
    if (position != NO_POSITION) {
        render_inclusions(renderer, position);
        place = sources_place(renderer->sources, position);
    }
    set_color(renderer, BOLD);
    append_printable(text, place.path, PATH_MAX);
    if (place.line != 0)
        buffer_format(text, ":%u:%zu", place.line,
                      display_column(sources_line_text(renderer->sources, position), place.column));
    buffer_text(text, ": ");
    set_color(renderer, severities[severity].color);
    buffer_format(text, "%s:", severities[severity].label);
    set_color(renderer, PLAIN);
    buffer_byte(text, ' ');
}

static void render_source(const Renderer *renderer, Position position, const Message *message) {
    if (position == NO_POSITION || renderer->settings->hides_source)
        return;
    Str line = sources_line_text(renderer->sources, position);
    if (line.length != 0)
        render_excerpt(renderer, sources_place(renderer->sources, position), line, message);
}

static void render_option(const Renderer *renderer, const Message *message) {
    const char *name = warning_name(message->warning);
    if (renderer->settings->hides_option || !(message->was_promoted || *name))
        return;
    buffer_text(renderer->text, " [");
    set_color(renderer, severities[message->severity].color);
    buffer_format(renderer->text, "-W%s%s",
                  !message->was_promoted ? ""
                  : *name                ? "error="
                                         : "error",
                  name);
    set_color(renderer, PLAIN);
    buffer_byte(renderer->text, ']');
}

size_t trace_expansion(Sources *sources, Position position, Stop *stops) {
    size_t count = 0;
    const char *macro = NULL;
    ExpansionStep step;
    for (unsigned depth = 0; position != NO_POSITION && depth < DEEPEST_EXPANSION &&
                             sources_expansion(sources, position, &step);
         depth++) {
        Place place = sources_place(sources, count + 1 < MOST_STOPS ? step.spelling : NO_POSITION);
        if (!place.is_system && place.line != 0)
            stops[count++] = (Stop){step.spelling, macro};
        macro = step.macro;
        position = step.call;
    }
    stops[count] = (Stop){position ? sources_outermost(sources, position) : NO_POSITION, macro};
    return count + 1;
}

void render_alone(Renderer *renderer, const Message *message) {
    Stop stops[MOST_STOPS];
    size_t count = trace_expansion(renderer->sources, message->at, stops);
    render_lead(renderer, stops[0].at, message->severity);
    append_printable(renderer->text, message->text, SIZE_MAX);
    render_option(renderer, message);
    buffer_byte(renderer->text, '\n');
    render_source(renderer, stops[0].at, message);
    for (size_t i = 1; i < count; i++) {
        render_lead(renderer, stops[i].at, SEVERITY_NOTE);
        buffer_format(renderer->text, "in expansion of macro '%.*s'\n", WIDEST_EXCERPT,
                      stops[i].macro);
        render_source(renderer, stops[i].at, &(Message){.severity = SEVERITY_NOTE});
    }
}

void render_message(Renderer *renderer, const Message *message) {
    for (; message; message = message->note)
        render_alone(renderer, message);
}
