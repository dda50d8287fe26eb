// Telling at a glance that a function-like macro is defined without fault, so that parsing it can
// wait for its first use, which in a header mostly never comes. Anything odd gets the answer no.
#include "pp/state.h"
#include "pp/unicode.h"

enum { MOST_PARAMETERS = 8 };

// Whether the list that opens at `text` holds only distinct, plain names.
static bool has_plain_parameters(const char *text) {
    Str names[MOST_PARAMETERS];
    if (text[1] == ')')
        return true;
    for (size_t count = 0; count < MOST_PARAMETERS; count++) {
        const char *start = text + 1 + (text[1] == ' ');
        text = word_end(start);
        names[count] = (Str){start, (size_t)(text - start)};
        if (text == start || digit_value(*start) < 10)
            return false;
        for (size_t i = 0; i < count; i++)
            if (str_equal(names[i], names[count]))
                return false;
        if (*text != ',')
            return *text == ')';
    }
    return false;
}

// Finds the next byte that is not printable ASCII, or may be part of a comment, a literal, a
// splice, an operator such as # and %:, or __VA_ARGS__ and __VA_OPT__.
static const char *find_doubt(const char *text) {
    for (;; text += BYTES_WIDTH) {
        Bytes bytes = bytes_load(text);
        Bytes plain = bytes_or(bytes_between(bytes, '(', '~'), bytes_between(bytes, ' ', '!'));
        Bytes marks = bytes_or(bytes_equal(bytes, '/'), bytes_equal(bytes, '\\'));
        unsigned found =
            (bytes_mask(plain) ^ BYTES_ALL) | bytes_mask(bytes_or(marks, bytes_equal(bytes, 'V')));
        if (found)
            return text + mask_first(found);
    }
}

static bool is_harmless(const char *text) {
    switch (*text) {
    case '\t':
    case '&':
        return true;
    case 'V':
        return text[1] != 'A' || text[2] != '_';
    case '/':
    case '%':
        return text[1] != '*' && text[1] != '/' && text[1] != ':';
    default:
        return false;
    }
}

const char *faultless_definition_end(const char *parenthesis) {
    if (!has_plain_parameters(parenthesis))
        return NULL;
    for (const char *text = parenthesis;; text++) {
        text = find_doubt(text);
        if (*text == '\n')
            return text;
        if (*text == '\\' && text[1] == '\n' && (text[-1] == ' ' || text[-1] == '\t'))
            text++;
        else if (!is_harmless(text))
            return NULL;
    }
}
