// Words and % patterns.
#include "make/text.h"

Str trim_start(Str text) {
    while (text.length > 0 && is_space(text.text[0]))
        text = str_after(text, 1);
    return text;
}

Str trim_end(Str text) {
    while (text.length > 0 && is_space(text.text[text.length - 1]))
        text.length--;
    return text;
}

Str trim(Str text) {
    return trim_end(trim_start(text));
}

static ALWAYS_INLINE const char *find_space(const char *at, const char *end) {
    for (; end - at >= BYTES_WIDTH; at += BYTES_WIDTH) {
        Bytes bytes = bytes_load(at);
        unsigned mask =
            bytes_mask(bytes_or(bytes_equal(bytes, ' '), bytes_between(bytes, '\t', '\r')));
        if (mask)
            return at + mask_first(mask);
    }
    while (at < end && !is_space(*at))
        at++;
    return at;
}

bool next_word(Str *text, Str *word) {
    if (text->length == 0) {
        *word = *text;
        return false;
    }
    const char *start = text->text;
    const char *end = str_end(*text);
    while (start < end && is_space(*start))
        start++;
    const char *after = find_space(start, end);
    *word = str_between(start, after);
    *text = str_between(after, end);
    return after > start;
}

size_t backslashes_before(const char *start, const char *position) {
    const char *first = position;
    while (first > start && first[-1] == '\\')
        first--;
    return (size_t)(position - first);
}

const char *find_unquoted(Str text, char wanted) {
    for (const char *at; (at = str_find(text, wanted)); text = str_between(at + 1, str_end(text)))
        if (backslashes_before(text.text, at) % 2 == 0)
            return at;
    return NULL;
}

Pattern pattern_parse(Arena *arena, Str text) {
    Buffer prefix = {.arena = arena};
    for (const char *percent; (percent = str_find(text, '%'));) {
        size_t backslashes = backslashes_before(text.text, percent);
        Str before = str_between(text.text, percent - (backslashes + 1) / 2);
        text = str_between(percent + 1, str_end(text));
        if (backslashes == 0 && prefix.length == 0)
            return (Pattern){before, text, true};
        buffer_str(&prefix, before);
        if (backslashes % 2 == 0)
            return (Pattern){buffer_contents(&prefix), text, true};
        buffer_byte(&prefix, '%');
    }
    if (prefix.length == 0)
        return (Pattern){text, STR(""), false};
    buffer_str(&prefix, text);
    return (Pattern){buffer_contents(&prefix), STR(""), false};
}

bool pattern_match(const Pattern *pattern, Str word, Str *stem) {
    size_t fixed = pattern->prefix.length + pattern->suffix.length;
    if (pattern->has_percent ? word.length < fixed : word.length != fixed)
        return false;
    // Most words that do not match are told by their last character.
    if (pattern->suffix.length > 0 && str_end(word)[-1] != str_end(pattern->suffix)[-1])
        return false;
    if (!str_ends_with(word, pattern->suffix) || !str_starts_with(word, pattern->prefix))
        return false;
    *stem = (Str){word.text + pattern->prefix.length, word.length - fixed};
    return true;
}

void pattern_fill(const Pattern *pattern, Str stem, Buffer *result) {
    buffer_str(result, pattern->prefix);
    if (pattern->has_percent) {
        buffer_str(result, stem);
        buffer_str(result, pattern->suffix);
    }
}

Str without_dot_slash(Str name) {
    while (name.length > 2 && name.text[0] == '.' && name.text[1] == '/') {
        name = str_after(name, 2);
        while (name.length > 0 && name.text[0] == '/')
            name = str_after(name, 1);
        if (name.length == 0)
            return STR("./");
    }
    return name;
}

int compare_strings(const void *a, const void *b) {
    return strcmp(((const Str *)a)->text, ((const Str *)b)->text);
}
