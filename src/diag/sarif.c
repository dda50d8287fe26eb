// Messages as a log in SARIF 2.1.0, the JSON that editors and code scanners read. A message is a
// result; its notes, macro calls and inclusions are the result's related locations.
#include "base/json.h"
#include "base/map.h"
#include "base/utf8.h"
#include "diag/message.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

enum { LONGEST_SNIPPET = 400 };

typedef struct {
    Buffer *text;
    Sources *sources;
    unsigned related_count; // of the current result
    Map *columns;           // of each byte of a line, by the line's address
} Log;

// A byte that is not UTF-8 counts as one character.
static size_t character_length(const char *text) {
    uint32_t code;
    size_t length = utf8_decode(text, &code);
    return length ? length : 1;
}

// Messages, snippets and descriptions are all objects with one member, "text".
static void append_text(Buffer *json, const char *key, Str text) {
    json_open(json, key, '{');
    json_str(json, "text", text);
    json_close(json, '}');
}

// In a message, braces would be a placeholder (3.11.5), and [this](that) a link (3.11.6).
static void append_message(Buffer *json, const char *words) {
    Buffer plain = {.arena = json->arena};
    bool may_link = strstr(words, "](");
    for (; *words; words++) {
        if (*words == '{' || *words == '}')
            buffer_byte(&plain, *words);
        else if (may_link && strchr("[]\\", *words))
            buffer_byte(&plain, '\\');
        buffer_byte(&plain, *words);
    }
    append_text(json, "message", buffer_contents(&plain));
}

static void append_uri(Buffer *json, const char *path) {
    Buffer uri = {.arena = json->arena};
    buffer_text(&uri, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        if (isalnum((unsigned char)*path) || strchr("/-._~", *path))
            buffer_byte(&uri, *path);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*path);
    }
    json_str(json, "uri", buffer_contents(&uri));
}

// Counts code points from 1, as the log's "columnKind" says.
static uint32_t column_at(const Log *log, Str line, size_t offset) {
    Arena *arena = log->columns->arena;
    MapEntry *entry = map_entry(log->columns, BYTES_OF(line.text));
    if (!entry->value) {
        entry->key = arena_copy(arena, &line.text, sizeof line.text);
        uint32_t *columns = entry->value = NEW_ARRAY(arena, uint32_t, line.length + 1);
        for (size_t i = 0, next = 0, column = 1; i <= line.length; i++) {
            columns[i] = (uint32_t)column;
            if (i == next && i < line.length) {
                next += character_length(line.text + i);
                column++;
            }
        }
    }
    size_t inside = MIN(offset, line.length);
    return ((const uint32_t *)entry->value)[inside] + (uint32_t)(offset - inside);
}

// Appends the region from the token at `range.first` through that at `range.last`, in a file.
static void append_region(const Log *log, const char *key, Range range) {
    Place first = sources_place(log->sources, range.first);
    Place last = sources_place(log->sources, range.last);
    Str first_line = sources_line_text(log->sources, range.first);
    Str last_line = sources_line_text(log->sources, range.last);
    size_t end = MAX(MIN(token_end(last_line, last.column - 1), last_line.length), last.column - 1);
    json_open(log->text, key, '{');
    json_number(log->text, "startLine", first.line);
    json_number(log->text, "startColumn", column_at(log, first_line, first.column - 1));
    json_number(log->text, "endLine", last.line);
    json_number(log->text, "endColumn", column_at(log, last_line, end));
    json_close(log->text, '}');
}

// Where `position` is written if that is on the line of `at`, and else its outermost call.
static Position seen_from(Sources *sources, Position at, Position position) {
    ExpansionStep step;
    if (sources_expansion(sources, position, &step) &&
        sources_line_text(sources, step.spelling).text == sources_line_text(sources, at).text)
        return step.spelling;
    return sources_outermost(sources, position);
}

static void append_ranges(const Log *log, Position at, const Message *message) {
    Sources *sources = log->sources;
    const char *path = sources_place(sources, at).path;
    Range shown[MOST_RANGES];
    size_t count = 0;
    for (uint32_t i = 0; i < message->range_count; i++) {
        Range range = {seen_from(sources, at, message->ranges[i].first),
                       seen_from(sources, at, message->ranges[i].last)};
        Place first = sources_place(sources, range.first);
        Place last = sources_place(sources, range.last);
        bool is_shown = first.path == path && last.path == path && range.first <= range.last &&
                        first.line != 0 && first.line <= last.line;
        for (size_t j = 0; j < count; j++)
            is_shown &= shown[j].first != range.first || shown[j].last != range.last;
        if (!is_shown)
            continue;
        if (count == 0)
            json_open(log->text, "annotations", '[');
        append_region(log, NULL, shown[count++] = range);
    }
    if (count != 0)
        json_close(log->text, ']');
}

static bool has_line(const Log *log, Position at) {
    return at != NO_POSITION && sources_place(log->sources, at).line != 0;
}

static void append_physical_location(const Log *log, Position at) {
    Buffer *json = log->text;
    Place place = sources_place(log->sources, at);
    json_open(json, "physicalLocation", '{');
    json_open(json, "artifactLocation", '{');
    append_uri(json, place.path);
    if (*place.path != '/')
        json_text(json, "uriBaseId", "PWD");
    json_close(json, '}');
    append_region(log, "region", (Range){at, at});
    Str line = sources_line_text(log->sources, at);
    if (line.length <= LONGEST_SNIPPET) {
        json_open(json, "contextRegion", '{');
        json_number(json, "startLine", place.line);
        append_text(json, "snippet", line);
        json_close(json, '}');
    }
    json_close(json, '}');
}

// `note` gives the ranges, and may be NULL.
static void relate(Log *log, Position at, const char *words, const Message *note) {
    if (log->related_count == 0)
        json_open(log->text, "relatedLocations", '[');
    json_open(log->text, NULL, '{');
    json_number(log->text, "id", log->related_count++);
    append_message(log->text, words);
    if (has_line(log, at)) {
        append_physical_location(log, at);
        if (note)
            append_ranges(log, at, note);
    }
    json_close(log->text, '}');
}

static void relate_origins(Log *log, const Stop *stops, size_t count) {
    for (size_t i = 1; i < count; i++)
        relate(log, stops[i].at,
               arena_format(log->text->arena, "in expansion of macro '%s'", stops[i].macro), NULL);
    Position at = stops[count - 1].at;
    while (at != NO_POSITION && (at = sources_included_at(log->sources, at)))
        if (has_line(log, at))
            relate(log, at, "in file included from here", NULL);
}

static const char *rule_id(Buffer *json, Warning warning) {
    return arena_format(json->arena, "-W%s", warning_name(warning));
}

// Appends the members of a result.
static void append_result(Log *log, const Message *message) {
    static const char *const levels[] = {[SEVERITY_NOTE] = "note",
                                         [SEVERITY_WARNING] = "warning",
                                         [SEVERITY_ERROR] = "error",
                                         [SEVERITY_FATAL] = "error"};
    Buffer *json = log->text;
    const char *level = levels[message->severity];
    json_text(json, "ruleId",
              *warning_name(message->warning) ? rule_id(json, message->warning) : level);
    json_text(json, "level", level);
    append_message(json, message->text);
    Stop stops[MOST_STOPS];
    size_t count = trace_expansion(log->sources, message->at, stops);
    if (has_line(log, stops[0].at)) {
        json_open(json, "locations", '[');
        json_open(json, NULL, '{');
        append_physical_location(log, stops[0].at);
        append_ranges(log, stops[0].at, message);
        json_close(json, '}');
        json_close(json, ']');
    }
    log->related_count = 0;
    relate_origins(log, stops, count);
    for (const Message *note = message->note; note; note = note->note) {
        count = trace_expansion(log->sources, note->at, stops);
        relate(log, stops[0].at, note->text, note);
        relate_origins(log, stops, count);
    }
    if (log->related_count != 0)
        json_close(json, ']');
}

static void append_rules(Buffer *json, const Message *const *messages, size_t count) {
    bool is_listed[WARNING_COUNT] = {[WARNING_ALWAYS] = true};
    json_open(json, "rules", '[');
    for (size_t i = 0; i < count; i++) {
        Warning warning = messages[i]->warning;
        if (is_listed[warning])
            continue;
        is_listed[warning] = true;
        json_open(json, NULL, '{');
        json_text(json, "id", rule_id(json, warning));
        append_text(json, "shortDescription", str_from(warning_help(warning)));
        json_close(json, '}');
    }
    json_close(json, ']');
}

// Says what the relative paths start from.
static void append_base_uri(Buffer *json) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return;
    json_open(json, "originalUriBaseIds", '{');
    json_open(json, "PWD", '{');
    append_uri(json, folder[1] ? arena_format(json->arena, "%s/", folder) : folder);
    json_close(json, '}');
    json_close(json, '}');
}

void render_sarif(const Renderer *renderer, const Message *const *messages, size_t count,
                  const char *version, bool succeeded) {
    Buffer *json = renderer->text;
    json_open(json, NULL, '{');
    json_open(json, "tool", '{');
    json_open(json, "driver", '{');
    json_text(json, "name", renderer->tool);
    json_text(json, "version", version);
    append_rules(json, messages, count);
    json_close(json, '}');
    json_close(json, '}');
    json_open(json, "invocations", '[');
    json_open(json, NULL, '{');
    json_bool(json, "executionSuccessful", succeeded);
    json_close(json, '}');
    json_close(json, ']');
    append_base_uri(json);
    json_text(json, "columnKind", "unicodeCodePoints");
    json_open(json, "results", '[');
    Log log = {json, renderer->sources, 0, &(Map){.arena = json->arena}};
    for (size_t i = 0; i < count; i++) {
        buffer_text(json, i ? ",\n{" : "\n{"); // each result has a line of its own
        append_result(&log, messages[i]);
        json_close(json, '}');
    }
    buffer_text(json, "]},");
}

Str diag_sarif_log(Arena *arena, Str runs) {
    Buffer json = {.arena = arena};
    buffer_text(&json, "{\"$schema\":\"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                       "schemas/sarif-schema-2.1.0.json\",\"version\":\"2.1.0\",\"runs\":[");
    buffer_append(&json, runs.text, runs.length - str_ends_with(runs, STR(",")));
    buffer_text(&json, "]}\n");
    return buffer_contents(&json);
}
