// Cutting a script into tokens: punctuation, quoted strings, and names, which are all the rest.
#include "link/script_reader.h"

#include "base/fail.h"

#include <stdio.h>

static unsigned line_of(ScriptPlace place) {
    unsigned line = 1;
    for (size_t i = 0; i < place.before.length; i++)
        line += place.before.text[i] == '\n';
    return line;
}

const char *script_describe_place(Arena *arena, ScriptPlace place) {
    return arena_format(arena, "%s:%u", place.path, line_of(place));
}

static _Noreturn void fail_with(ScriptPlace place, const char *format, va_list arguments) {
    Failure failure;
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    fail("%s:%u: %s", place.path, line_of(place), failure.message);
}

void script_fail_at(ScriptPlace place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(place, format, arguments);
}

void script_fail(const ScriptReader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(script_place(reader), format, arguments);
}

static Str rest(const ScriptReader *reader) {
    return (Str){reader->text.text + reader->position, reader->text.length - reader->position};
}

static bool is_space(char character) {
    return (unsigned char)character <= ' ';
}

// Moves past the next `end`, and returns what came before it.
static Str read_until(ScriptReader *reader, Str end, const char *what) {
    Str text = rest(reader);
    const char *found = memmem(text.text, text.length, end.text, end.length);
    if (!found)
        script_fail(reader, "unterminated %s", what);
    text.length = (size_t)(found - text.text);
    reader->position += text.length + end.length;
    return text;
}

static void skip_blanks(ScriptReader *reader) {
    for (Str text = rest(reader); text.length != 0; text = rest(reader)) {
        if (is_space(text.text[0])) {
            reader->position++;
        } else if (text.text[0] == '#') {
            const char *end = memchr(text.text, '\n', text.length);
            reader->position += end ? (size_t)(end - text.text) : text.length;
        } else if (str_starts_with(text, STR("/*"))) {
            reader->start = reader->position;
            reader->position += 2;
            read_until(reader, STR("*/"), "comment");
        } else {
            break;
        }
    }
}

static bool ends_name(const ScriptReader *reader, Str text) {
    char first = text.text[0];
    return is_space(first) || first == '"' || strchr(reader->punctuation, first) ||
           (!reader->has_globs && str_starts_with(text, STR("/*")));
}

Str script_advance(ScriptReader *reader) {
    Str previous = reader->token;
    size_t end = reader->position;
    skip_blanks(reader);
    Str text = rest(reader);
    reader->start = text.length != 0 ? reader->position : end;
    reader->is_quoted = str_starts_with(text, STR("\""));
    if (text.length == 0) {
        reader->token = (Str){0};
    } else if (reader->is_quoted) {
        reader->position++;
        reader->token = read_until(reader, STR("\""), "string");
    } else {
        size_t length = 0;
        for (Str tail = text; tail.length != 0;
             tail = (Str){text.text + length, text.length - length}) {
            bool is_scope = length != 0 && str_starts_with(tail, STR("::")); // in a C++ name
            if (!is_scope && ends_name(reader, tail))
                break;
            length += is_scope ? 2 : 1;
        }
        reader->token = (Str){text.text, MAX(length, 1)};
        reader->position += reader->token.length;
    }
    return previous;
}

ScriptReader script_open(const char *path, Str text, const char *punctuation) {
    ScriptReader reader = {.path = path, .text = text, .punctuation = punctuation};
    script_advance(&reader);
    return reader;
}

bool script_accept(ScriptReader *reader, const char *text) {
    if (reader->is_quoted || !str_equal(reader->token, str_from(text)))
        return false;
    script_advance(reader);
    return true;
}

void script_recut(ScriptReader *reader, const char *punctuation) {
    if (reader->punctuation == punctuation && !reader->has_globs)
        return;
    reader->punctuation = punctuation;
    reader->position = reader->start;
    script_advance(reader);
}

bool script_is_at(const ScriptReader *reader, const char *sign) {
    Str text = {reader->text.text + reader->start, reader->text.length - reader->start};
    return reader->token.text && text.text[0] == sign[0] && str_starts_with(text, str_from(sign));
}

bool script_accept_sign(ScriptReader *reader, const char *sign) {
    if (!script_is_at(reader, sign))
        return false;
    reader->position = reader->start + strlen(sign);
    script_advance(reader);
    return true;
}

static _Noreturn void fail_expected(const ScriptReader *reader, const char *quote,
                                    const char *what) {
    if (!reader->token.text)
        script_fail(reader, "expected %s%s%s at the end of the file", quote, what, quote);
    script_fail(reader, "expected %s%s%s before '%.*s'", quote, what, quote,
                STR_ARGS(reader->token));
}

void script_expect(ScriptReader *reader, const char *text) {
    if (!script_accept(reader, text))
        fail_expected(reader, "'", text);
}

Str script_name(ScriptReader *reader) {
    Str token = reader->token;
    if (token.length == 0 || (!reader->is_quoted && strchr(reader->punctuation, token.text[0])))
        fail_expected(reader, "", "a name");
    return script_advance(reader);
}
