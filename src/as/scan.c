// Reading the small parts of a statement: names, strings, comments and the statement's end.
#include "as/assembler.h"

const uint8_t as_char_classes[256] = {
    ['a' ... 'z'] = CHAR_NAME,
    ['A' ... 'Z'] = CHAR_NAME,
    ['0' ... '9'] = CHAR_NAME | CHAR_DIGIT,
    [0x80 ... 0xff] = CHAR_NAME,
    ['_'] = CHAR_NAME,
    ['.'] = CHAR_NAME,
    ['$'] = CHAR_NAME,
    [' '] = CHAR_SPACE,
    ['\t'] = CHAR_SPACE,
    ['\r'] = CHAR_SPACE,
    ['\f'] = CHAR_SPACE,
    ['\n'] = CHAR_END,
    [';'] = CHAR_END,
    ['#'] = CHAR_HASH,
    ['\0'] = CHAR_END,
    ['+'] = CHAR_OPERATOR,
    ['-'] = CHAR_OPERATOR,
    ['*'] = CHAR_OPERATOR,
    ['/'] = CHAR_OPERATOR,
    ['%'] = CHAR_OPERATOR,
    ['<'] = CHAR_OPERATOR,
    ['>'] = CHAR_OPERATOR,
    ['='] = CHAR_OPERATOR,
    ['!'] = CHAR_OPERATOR,
    ['&'] = CHAR_OPERATOR,
    ['|'] = CHAR_OPERATOR,
    ['^'] = CHAR_OPERATOR,
};

// Each has 16 added, so that the bytes which are left out read as that.
#define DIGIT(value) [(value) + '0'] = 16 + (value)
#define LETTER(value) [(value)-10 + 'a'] = 16 + (value), [(value)-10 + 'A'] = 16 + (value)
const uint8_t as_digit_values[256] = {
    DIGIT(0), DIGIT(1), DIGIT(2),   DIGIT(3),   DIGIT(4),   DIGIT(5),   DIGIT(6),   DIGIT(7),
    DIGIT(8), DIGIT(9), LETTER(10), LETTER(11), LETTER(12), LETTER(13), LETTER(14), LETTER(15),
};

enum { MAX_ERRORS = 200 };

static _Noreturn void give_up_statement(Assembler *assembler, Position at, const char *message) {
    diag_error(assembler->diag, at, "%s", message);
    if (diag_error_count(assembler->diag) >= MAX_ERRORS)
        diag_fatal(assembler->diag, at, "too many errors");
    longjmp(assembler->input->next_statement, 1);
}

void as_error(Assembler *assembler, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(assembler->arena, format, arguments);
    va_end(arguments);
    give_up_statement(assembler, as_position(assembler), message);
}

void as_reject(Assembler *assembler, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(assembler->arena, format, arguments);
    va_end(arguments);
    give_up_statement(assembler, assembler->stream->position, message);
}

void as_warn(Assembler *assembler, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(assembler->arena, format, arguments);
    va_end(arguments);
    diag_warning(assembler->diag, WARNING_ALWAYS, assembler->stream->position, "%s", message);
    assembler->is_repeatable = false;
}

char as_skip_comments(Assembler *assembler) {
    while (assembler->at[0] == '/' && assembler->at[1] == '*') {
        const char *end = strstr(assembler->at + 2, "*/");
        if (!end)
            diag_fatal(assembler->diag, as_position(assembler), "unterminated comment");
        for (assembler->at = end + 2; char_is(*assembler->at, CHAR_SPACE);)
            assembler->at++;
    }
    if (assembler->at[0] == '/' && assembler->at[1] == '/' &&
        assembler->stream->target->has_slash_comments)
        assembler->at = strchrnul(assembler->at, '\n');
    return *assembler->at;
}

bool as_accept_word(Assembler *assembler, const char *word) {
    const char *start = assembler->at;
    if (word_is(as_word(assembler), word))
        return true;
    assembler->at = start;
    return false;
}

void as_expect(Assembler *assembler, char byte) {
    if (!as_accept(assembler, byte))
        as_error(assembler, "expected '%c'", byte);
}

static uint8_t read_escape(Assembler *assembler) {
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    const char *at = assembler->at;
    unsigned value = 0;
    if (char_is(*at, CHAR_DIGIT)) {
        while (at < assembler->at + 3 && char_is(*at, CHAR_DIGIT))
            value = value * 8 + (*at++ - '0');
    } else if ((*at | 0x20) == 'x') {
        for (at++; digit_value(*at) < 16; at++)
            value = value * 16 + digit_value(*at);
    } else if (*at) {
        const char *letter = strchr(letters, *at);
        value = (uint8_t)(letter ? meanings[letter - letters] : *at);
        at++;
    }
    assembler->at = at;
    return (uint8_t)value;
}

uint8_t as_character(Assembler *assembler) {
    if (*assembler->at == '\0' || *assembler->at == '\n')
        as_error(assembler, "missing terminating quote");
    uint8_t byte = *assembler->at++;
    return byte == '\\' ? read_escape(assembler) : byte;
}

Str as_string(Assembler *assembler) {
    if (!as_accept(assembler, '"'))
        as_error(assembler, "expected a string");
    assembler->string.length = 0;
    while (*assembler->at != '"') {
        size_t plain = strcspn(assembler->at, "\"\\\n");
        buffer_append(&assembler->string, assembler->at, plain);
        assembler->at += plain;
        if (*assembler->at != '"')
            buffer_byte(&assembler->string, as_character(assembler));
    }
    assembler->at++;
    buffer_terminate(&assembler->string);
    return buffer_contents(&assembler->string);
}

Str as_name(Assembler *assembler) {
    char first = as_peek(assembler);
    Str name = first == '"' ? as_string(assembler) : as_word(assembler);
    if (name.length == 0 || char_is(first, CHAR_DIGIT))
        as_error(assembler, "expected a name");
    return name;
}

Str as_keep(Assembler *assembler, Str text) {
    return arena_str(assembler->arena, text);
}

Str as_rest(Assembler *assembler) {
    as_peek(assembler);
    const char *start = assembler->at, *end = start;
    while (!as_at_end(assembler)) {
        const char *at = assembler->at;
        if (*at == '"') {
            for (at++; *at && *at != '\n' && *at != '"'; at++)
                at += at[0] == '\\' && at[1];
            at += *at == '"';
        } else if (*at++ == '\'') {
            at += *at == '\\';
            at += *at && *at != '\n';
            at += *at == '\'';
        }
        assembler->at = end = at;
    }
    return (Str){start, end - start};
}

bool as_pass_separator(Assembler *assembler) {
    if (*assembler->at == '#')
        assembler->at = strchrnul(assembler->at, '\n');
    if (UNLIKELY(*assembler->at == '\0')) {
        Str text = assembler->input->text;
        if (assembler->at < text.text + text.length)
            diag_fatal(assembler->diag, as_position(assembler), "the text holds a zero byte");
        return false;
    }
    assembler->at++;
    return true;
}
