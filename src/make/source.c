// From the bytes of a makefile to its lines: continuations and comments. A line is copied only if
// something has to be taken out of it.
#include "make/source.h"

bool source_next_line(Source *source, Str *line) {
    if (source->rest.length == 0)
        return false;
    const char *start = source->rest.text;
    const char *end = str_end(source->rest);
    if (source->is_file)
        source->make->reading.line = source->next_line;
    const char *newline;
    do {
        newline = str_find(source->rest, '\n');
        source->rest = str_between(newline ? newline + 1 : end, end);
        source->next_line++;
    } while (newline && backslashes_before(start, newline) % 2 == 1);
    *line = str_between(start, newline ? newline : end);
    return true;
}

Str join_continuations(const Make *make, Str line, Buffer *storage) {
    const char *newline = str_find(line, '\n');
    if (!newline)
        return line;
    storage->length = 0;
    for (; newline; newline = str_find(line, '\n')) {
        size_t backslashes = backslashes_before(line.text, newline);
        buffer_str(storage, str_between(line.text, newline - (backslashes + 1) / 2));
        while (!make->posix && storage->length > 0 && is_blank(storage->bytes[storage->length - 1]))
            storage->length--;
        buffer_byte(storage, ' ');
        line = str_between(newline + 1, str_end(line));
        while (line.length > 0 && is_blank(line.text[0]))
            line = str_after(line, 1);
    }
    buffer_str(storage, line);
    return buffer_contents(storage);
}

const char *skip_reference(const char *dollar, const char *end) {
    if (dollar + 1 == end)
        return dollar;
    if (dollar[1] != '(' && dollar[1] != '{')
        return dollar + 1;
    const char *close = find_closing(dollar + 1, end);
    return close ? close : end - 1;
}

const char *find_line_end(Str line, bool at_semicolon, Buffer *storage, Str *before) {
    *before = line;
    if (!str_find(line, '#') && !(at_semicolon && str_find(line, ';')))
        return NULL;
    storage->length = 0;
    const char *end = str_end(line);
    const char *uncopied = line.text;
    const char *found = NULL;
    for (const char *at = line.text; at < end && !found; at++) {
        if (*at == '$') {
            at = skip_reference(at, end);
        } else if (*at == '#' || (at_semicolon && *at == ';')) {
            size_t backslashes = backslashes_before(uncopied, at);
            buffer_str(storage, str_between(uncopied, at - (backslashes + 1) / 2));
            uncopied = at;
            found = backslashes % 2 == 0 ? at : NULL;
        }
    }
    if (!found)
        buffer_str(storage, str_between(uncopied, end));
    *before = buffer_contents(storage);
    return found;
}

char recipe_prefix(const Make *make) {
    Str value = make->reader->recipe_prefix->value;
    return (char)(value.length > 0 ? value.text[0] : '\t');
}
