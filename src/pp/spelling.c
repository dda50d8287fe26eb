// The whole grammar of preprocessing tokens (C17 6.4), a character at a time and through line
// splices. A token's spelling is gathered in a buffer, with universal character names as UTF-8.
#include "pp/state.h"
#include "pp/unicode.h"

enum { LONGEST_PUNCTUATOR = 4, LONGEST_RAW_DELIMITER = 16 };

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_word_character(char character) {
    return is_digit(character) || character == '_' || (unsigned)(character | 0x20) - 'a' < 26;
}

static bool has_c99(const Preprocessor *pp) {
    return pp->dialect->standard >= STANDARD_C99;
}

// Moves one character to the spelling, and returns where the next is.
static const char *take(Preprocessor *pp, const char *text) {
    buffer_byte(&pp->spelling, *text);
    pp->lexer.cursor = text + 1;
    return skip_splices(text + 1);
}

// Moves text to the spelling as it is, but for the carriage returns that end its lines.
static void take_lines(Preprocessor *pp, const char *text, const char *end) {
    for (; text < end; text++)
        if (*text != '\r' || text[1] != '\n')
            buffer_byte(&pp->spelling, *text);
}

// Returns the end of the universal character name at `text`, or NULL.
static const char *read_universal(const char *text, uint32_t *code) {
    text = skip_splices(text + 1);
    if (*text != 'u' && *text != 'U')
        return NULL;
    *code = 0;
    for (int digits = *text == 'u' ? 4 : 8; digits > 0; digits--) {
        text = skip_splices(text + 1);
        if (digit_value(*text) == 16)
            return NULL;
        *code = *code << 4 | digit_value(*text);
    }
    return text + 1;
}

// Takes a dollar sign or a character beyond ASCII as part of a name, or returns NULL.
static const char *take_extended(Preprocessor *pp, const char *text) {
    if (*text == '$')
        return pp->has_dollars ? take(pp, text) : NULL;
    if (!has_c99(pp) || is_assembly(pp))
        return NULL;
    uint32_t code = 0;
    const char *end = NULL;
    if (*text == '\\')
        end = read_universal(text, &code);
    else if (*text & 0x80 && utf8_decode(text, &code) && may_be_in_name(code))
        end = text + utf8_decode(text, &code);
    if (!end)
        return NULL;
    Position at = position_of(pp, text);
    int length = (int)(end - text);
    if (!is_valid_universal(code)) {
        diag_error(pp->diag, at, "%.*s is not a valid universal character", length, text);
        code = '_';
    } else if (!may_be_in_name(code) && !(code == '$' && pp->has_dollars)) {
        diag_error(pp->diag, at, "universal character %.*s is not valid in an identifier", length,
                   text);
    } else if (pp->spelling.length == 0 && !may_begin_name(code)) {
        diag_error(pp->diag, at, "character %.*s is not valid at the start of an identifier",
                   length, text);
    }
    utf8_append(&pp->spelling, code);
    pp->lexer.cursor = end;
    return skip_splices(end);
}

static const char *take_word_character(Preprocessor *pp, const char *text) {
    return is_word_character(*text) ? take(pp, text) : take_extended(pp, text);
}

static TokenKind take_number(Preprocessor *pp, const char *text) {
    bool has_binary_exponents = has_c99(pp) || !pp->dialect->is_strict;
    for (text = take(pp, text); text;) {
        int last = pp->spelling.bytes[pp->spelling.length - 1] | 0x20;
        bool is_sign = (*text == '+' || *text == '-') &&
                       (last == 'e' || (last == 'p' && has_binary_exponents));
        if (*text == '\'' && pp->dialect->standard >= STANDARD_C23 &&
            is_word_character(*skip_splices(text + 1))) {
            text = take(pp, take(pp, text));
            if (*text == '+' || *text == '-')
                break;
        } else {
            text = is_sign || *text == '.' ? take(pp, text) : take_word_character(pp, text);
        }
    }
    return TOKEN_NUMBER;
}

// With no closing quote, the rest of the line is one stray token.
static TokenKind take_quoted(Preprocessor *pp, const char *text) {
    Position at = position_of(pp, text);
    char quote = *text;
    bool is_escaped = false;
    for (text = take(pp, text); text < pp->lexer.end && *text != '\n'; text = take(pp, text)) {
        if (*text == '\r' && text[1] == '\n')
            break;
        if (*text == quote && !is_escaped) {
            take(pp, text);
            return quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
        }
        is_escaped = *text == '\\' && !is_escaped;
    }
    if (!is_assembly(pp))
        diag_violation(pp->diag, WARNING_ALWAYS, at, "missing terminating %c character", quote);
    return TOKEN_OTHER;
}

static bool is_encoding_prefix(const Preprocessor *pp, Str word, char quote) {
    Standard standard = pp->dialect->standard;
    bool has_unicode =
        !is_assembly(pp) && standard >= (pp->dialect->is_strict ? STANDARD_C11 : STANDARD_C99);
    if (str_equal(word, STR("u8")))
        return has_unicode && (quote == '"' || standard >= STANDARD_C23);
    return word.length == 1 &&
           (word.text[0] == 'L' || (has_unicode && (word.text[0] | 0x20) == 'u'));
}

bool is_raw_prefix(const Preprocessor *pp, Str word) {
    return str_ends_with(word, STR("R")) &&
           (word.length == 1 || is_encoding_prefix(pp, (Str){word.text, word.length - 1}, '"'));
}

const char *raw_string_end(Preprocessor *pp, const char *start) {
    if (pp->dialect->is_strict || !has_c99(pp) || is_assembly(pp))
        return NULL;
    size_t length = strcspn(start + 1, "()\\ \t\v\f\r\n");
    if (length > LONGEST_RAW_DELIMITER || start[1 + length] != '(')
        return NULL;
    for (const char *text = start + length + 1;; text++) {
        text = memchr(text, ')', (size_t)(pp->lexer.end - text));
        if (!text)
            diag_fatal(pp->diag, position_of(pp, start), "unterminated raw string");
        if (memcmp(text + 1, start + 1, length) == 0 && text[1 + length] == '"')
            return text + length + 2;
    }
}

static TokenKind take_rest_of_word(Preprocessor *pp, const char *text) {
    for (const char *next; (next = take_word_character(pp, text));)
        text = next;
    Str word = buffer_contents(&pp->spelling);
    if ((*text == '"' || *text == '\'') && is_encoding_prefix(pp, word, *text))
        return take_quoted(pp, text);
    const char *end = *text == '"' && is_raw_prefix(pp, word) ? raw_string_end(pp, text) : NULL;
    if (!end)
        return TOKEN_IDENTIFIER;
    take_lines(pp, text, end);
    pp->lexer.cursor = end;
    return TOKEN_STRING;
}

static bool may_continue_punctuator(char character) {
    return character && strchr("=<>:%.#+-&|", character);
}

// Returns the longest punctuator at `text`, or 0. The table of names knows them all.
static uint32_t take_punctuator(Preprocessor *pp, const char *text) {
    char spelling[2 * NAME_BLOCK] = {0};
    const char *ends[LONGEST_PUNCTUATOR];
    size_t length = 0;
    do {
        spelling[length] = *text;
        ends[length++] = text + 1;
        text = skip_splices(text + 1);
    } while (length < LONGEST_PUNCTUATOR && may_continue_punctuator(*text));
    for (; length > 0; length--) {
        uint32_t name = names_probe(&pp->names, (Str){spelling, length}, false)->offset;
        TokenKind kind = name ? kind_of(pp, (Token){0, name}) : TOKEN_OTHER;
        if (kind > TOKEN_PRAGMA_END && kind < TOKEN_IDENTIFIER) {
            pp->lexer.cursor = ends[length - 1];
            return name;
        }
    }
    return 0;
}

// A line comment in a macro's body must not swallow what follows the call.
static void take_as_block_comment(Preprocessor *pp, const char *text, const char *end) {
    buffer_text(&pp->spelling, "/*");
    text = skip_splices(text + 1);
    for (char last = '*'; (text = skip_splices(text + 1)) < end && *text != '\r'; last = *text) {
        if (last == '*' && *text == '/')
            buffer_byte(&pp->spelling, ' ');
        buffer_byte(&pp->spelling, *text);
    }
    buffer_text(&pp->spelling, "*/");
}

// A comment that -C keeps, or a stray character.
static TokenKind take_other(Preprocessor *pp, const char *text, const char *end) {
    uint32_t code;
    size_t length = end ? (size_t)(end - text) : MAX(utf8_decode(text, &code), 1);
    if (end && pp->is_in_body && *skip_splices(text + 1) == '/')
        take_as_block_comment(pp, text, end);
    else
        take_lines(pp, text, text + length);
    pp->lexer.cursor = text + length;
    return TOKEN_OTHER;
}

NO_INLINE uint32_t lex_carefully(Preprocessor *pp, const char *start) {
    pp->spelling.length = 0;
    const char *next;
    TokenKind kind;
    if (is_digit(*start) || (*start == '.' && is_digit(*skip_splices(start + 1)))) {
        kind = take_number(pp, start);
    } else if (*start == '"' || *start == '\'') {
        kind = take_quoted(pp, start);
    } else if ((next = take_word_character(pp, start))) {
        kind = take_rest_of_word(pp, next);
    } else {
        const char *comment_end =
            pp->keeps_comments && *start == '/' ? skip_comment(pp, start) : NULL;
        uint32_t punctuator = comment_end ? 0 : take_punctuator(pp, start);
        if (punctuator)
            return punctuator;
        kind = take_other(pp, start, comment_end);
    }
    buffer_reserve(&pp->spelling, NAME_BLOCK);
    return names_intern(&pp->names, buffer_contents(&pp->spelling), kind);
}

bool tokens_would_join(const Name *left, const Name *right) {
    char next = right->text[0];
    bool is_wordy = right->kind >= TOKEN_IDENTIFIER || is_word_character(next);
    if (left->kind >= TOKEN_IDENTIFIER)
        return is_wordy || next == '"' || next == '\'';
    if (left->kind == TOKEN_NUMBER)
        return is_wordy || strchr(".+-'", next);
    if (left->kind == TOKEN_OTHER)
        return left->text[0] == '\\' && is_wordy;
    if (left->kind <= TOKEN_STRING)
        return false;
    if (left->kind == TOKEN_DOT && is_digit(next))
        return true;
    static const char pairs[] = "++ += -- -= -> *= /= /* // %= %: %> :% :> << <= <: <% >> >= == != "
                                "&& &= || |= ^= ## .. ::";
    bool is_complete = left->length > 1 && left->kind != TOKEN_HASH &&
                       left->kind != TOKEN_SHIFT_LEFT && left->kind != TOKEN_SHIFT_RIGHT;
    for (size_t i = 0; !is_complete && i < sizeof pairs; i += 3)
        if (pairs[i] == left->text[left->length - 1] && pairs[i + 1] == next)
            return true;
    return false;
}
