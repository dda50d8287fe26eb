// Messages as a log in SARIF 2.1.0, the JSON that editors and code scanners read. A message is a
// result; its notes, macro calls and inclusions are the result's related locations.
#include "base/json.h"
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
} Log;

// A byte that is not UTF-8 counts as one character.
static size_t character_length(const char *text) {
    uint32_t code;
    size_t length = utf8_decode(text, &code);
    return length ? length : 1;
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
    buffer_text(json, "\"message\":{\"text\":");
    json_quote(json, str_from(buffer_terminate(&plain)));
    buffer_byte(json, '}');
}

// Appends the member "uri", without its closing quote.
static void begin_uri(Buffer *json, const char *path) {
    buffer_text(json, *path == '/' ? "\"uri\":\"file://" : "\"uri\":\"");
    for (; *path; path++) {
        if (isalnum((unsigned char)*path) || strchr("/-._~", *path))
            buffer_byte(json, *path);
        else
            buffer_format(json, "%%%02X", (unsigned char)*path);
    }
}

// Counts code points from 1, as the log's "columnKind" says.
static size_t column_at(Str line, size_t offset) {
    size_t column = 1;
    for (size_t i = 0; i < offset; column++)
        i += i < line.length ? character_length(line.text + i) : 1;
    return column;
}

// Appends the region from the token at `range.first` through that at `range.last`, in a file.
static void append_region(const Log *log, Range range) {
    Place first = sources_place(log->sources, range.first);
    Place last = sources_place(log->sources, range.last);
    Str first_line = sources_line_text(log->sources, range.first);
    Str last_line = sources_line_text(log->sources, range.last);
    size_t end = MAX(MIN(token_end(last_line, last.column - 1), last_line.length), last.column - 1);
    buffer_format(
        log->text, "{\"startLine\":%u,\"startColumn\":%zu,\"endLine\":%u,\"endColumn\":%zu}",
        first.line, column_at(first_line, first.column - 1), last.line, column_at(last_line, end));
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
        buffer_text(log->text, count ? "," : ",\"annotations\":[");
        append_region(log, shown[count++] = range);
    }
    buffer_text(log->text, count ? "]" : "");
}

static bool has_line(const Log *log, Position at) {
    return at != NO_POSITION && sources_place(log->sources, at).line != 0;
}

static void append_physical_location(const Log *log, Position at) {
    Buffer *json = log->text;
    Place place = sources_place(log->sources, at);
    buffer_text(json, "\"physicalLocation\":{\"artifactLocation\":{");
    begin_uri(json, place.path);
    buffer_text(json, *place.path == '/' ? "\"}" : "\",\"uriBaseId\":\"PWD\"}");
    buffer_text(json, ",\"region\":");
    append_region(log, (Range){at, at});
    Str line = sources_line_text(log->sources, at);
    if (line.length <= LONGEST_SNIPPET) {
        buffer_format(json,
                      ",\"contextRegion\":{\"startLine\":%u,\"snippet\":{\"text\":", place.line);
        json_quote(json, line);
        buffer_text(json, "}}");
    }
    buffer_byte(json, '}');
}

// `note` gives the ranges, and may be NULL.
static void relate(Log *log, Position at, const char *words, const Message *note) {
    buffer_text(log->text, log->related_count ? "," : ",\"relatedLocations\":[");
    buffer_format(log->text, "{\"id\":%u,", log->related_count++);
    append_message(log->text, words);
    if (has_line(log, at)) {
        buffer_byte(log->text, ',');
        append_physical_location(log, at);
        if (note)
            append_ranges(log, at, note);
    }
    buffer_byte(log->text, '}');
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

static void append_result(Log *log, const Message *message) {
    static const char *const levels[] = {[SEVERITY_NOTE] = "note",
                                         [SEVERITY_WARNING] = "warning",
                                         [SEVERITY_ERROR] = "error",
                                         [SEVERITY_FATAL] = "error"};
    Buffer *json = log->text;
    const char *name = warning_name(message->warning);
    buffer_format(json, "\n{\"ruleId\":\"%s%s\",\"level\":\"%s\",", *name ? "-W" : "",
                  *name ? name : levels[message->severity], levels[message->severity]);
    append_message(json, message->text);
    Stop stops[MOST_STOPS];
    size_t count = trace_expansion(log->sources, message->at, stops);
    if (has_line(log, stops[0].at)) {
        buffer_text(json, ",\"locations\":[{");
        append_physical_location(log, stops[0].at);
        append_ranges(log, stops[0].at, message);
        buffer_text(json, "}]");
    }
    log->related_count = 0;
    relate_origins(log, stops, count);
    for (const Message *note = message->note; note; note = note->note) {
        count = trace_expansion(log->sources, note->at, stops);
        relate(log, stops[0].at, note->text, note);
        relate_origins(log, stops, count);
    }
    buffer_text(json, log->related_count ? "]}" : "}");
}

static void append_rules(Buffer *json, const Message *const *messages, size_t count) {
    bool is_listed[WARNING_COUNT] = {[WARNING_ALWAYS] = true};
    const char *separator = "";
    buffer_text(json, "\"rules\":[");
    for (size_t i = 0; i < count; i++) {
        Warning warning = messages[i]->warning;
        if (is_listed[warning])
            continue;
        is_listed[warning] = true;
        buffer_format(json, "%s{\"id\":\"-W%s\",\"shortDescription\":{\"text\":", separator,
                      warning_name(warning));
        json_quote(json, str_from(warning_help(warning)));
        buffer_text(json, "}}");
        separator = ",";
    }
    buffer_byte(json, ']');
}

void render_sarif(const Renderer *renderer, const Message *const *messages, size_t count,
                  const char *version, bool succeeded) {
    Buffer *json = renderer->text;
    buffer_format(json, "{\"tool\":{\"driver\":{\"name\":\"%s\",\"version\":\"%s\",",
                  renderer->tool, version);
    append_rules(json, messages, count);
    buffer_format(json, "}},\"invocations\":[{\"executionSuccessful\":%s}],",
                  succeeded ? "true" : "false");
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder)) {
        buffer_text(json, "\"originalUriBaseIds\":{\"PWD\":{");
        begin_uri(json, folder);
        buffer_text(json, folder[1] ? "/\"}}," : "\"}},");
    }
    buffer_text(json, "\"columnKind\":\"unicodeCodePoints\",\"results\":[");
    Log log = {json, renderer->sources, 0};
    for (size_t i = 0; i < count; i++) {
        buffer_text(json, i ? "," : "");
        append_result(&log, messages[i]);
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
