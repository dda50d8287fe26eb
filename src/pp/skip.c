// Passing over text without making tokens of it: space, comments, the rest of a line, and the
// groups that a conditional leaves out.
#include "base/bytes.h"
#include "pp/state.h"
#include "pp/unicode.h"

#include <ctype.h>

static bool is_blank(char character) {
    static const bool blanks[256] = {[' '] = true, ['\t'] = true, ['\v' ... '\r'] = true};
    return blanks[(uint8_t)character];
}

// As in gcc, blanks may stand between the backslash and the end of the line.
const char *skip_splices_slowly(const char *text) {
    while (*text == '\\') {
        const char *after = text + 1;
        while (is_blank(*after))
            after++;
        if (*after != '\n')
            break;
        text = after + 1;
    }
    return text;
}

// Returns the backslash that splices `newline`, or NULL. Looks no further back than `floor`.
static const char *splice_before(const char *newline, const char *floor) {
    while (newline > floor && is_blank(newline[-1]))
        newline--;
    return newline > floor && newline[-1] == '\\' ? newline - 1 : NULL;
}

static const char *block_comment_end(Preprocessor *pp, const char *slash, const char *body) {
    for (const char *text = body;; text++) {
        text = memchr(text, '/', (size_t)(pp->lexer.end - text));
        if (!text) {
            diag_error(pp->diag, position_of(pp, slash), "unterminated comment");
            return pp->lexer.end;
        }
        if (LIKELY(text[-1] == '*' && text > body))
            return text + 1;
        const char *after_star = text;
        while (after_star && after_star[-1] == '\n')
            after_star = splice_before(after_star - 1, body);
        if (after_star && after_star > body && after_star[-1] == '*')
            return text + 1;
        if (text[1] == '*' && text[2] != '/')
            diag_warning(pp->diag, WARNING_COMMENT, position_of(pp, text), "\"/*\" within comment");
    }
}

static const char *line_comment_end(Preprocessor *pp, const char *slash, const char *body) {
    for (const char *text = body;; text++) {
        text = memchr(text, '\n', (size_t)(pp->lexer.end - text));
        if (!text || !splice_before(text, body))
            return text ? text : pp->lexer.end;
        diag_warning(pp->diag, WARNING_COMMENT, position_of(pp, slash), "multi-line comment");
    }
}

// Strict C90 has no // comments. Where two slashes cannot be valid anyway, they are named as one.
static COLD bool accepts_c90_line_comment(Preprocessor *pp, const char *slash, const char *body) {
    bool is_strict = pp->dialect->is_strict;
    if (in_system_header(pp))
        return true;
    if (is_strict && (*body == '*' || pp->lexer.in_directive))
        return false;
    const char *message = "C++ style comments are not allowed in ISO C90";
    if (is_strict && !pp->has_warned_of_comment)
        diag_error(pp->diag, position_of(pp, slash), "%s", message);
    else if (!pp->has_warned_of_comment)
        diag_violation(pp->diag, WARNING_PEDANTIC, position_of(pp, slash), "%s", message);
    pp->has_warned_of_comment = true;
    return true;
}

const char *skip_comment(Preprocessor *pp, const char *slash) {
    const char *second = skip_splices(slash + 1);
    if (*second == '*')
        return block_comment_end(pp, slash, second + 1);
    if (*second != '/')
        return NULL;
    if (pp->dialect->standard < STANDARD_C99 && !accepts_c90_line_comment(pp, slash, second + 1))
        return NULL;
    return line_comment_end(pp, slash, second + 1);
}

void skip_space(Preprocessor *pp) {
    Lexer *lexer = &pp->lexer;
    for (const char *text = lexer->cursor;; lexer->cursor = text) {
        if (*text == '\n') {
            if (lexer->in_directive)
                return;
            text++;
            lexer->flags = TOKEN_STARTS_LINE;
            continue;
        }
        if (is_blank(*text)) {
            text++;
        } else if (*text == '/') {
            if ((pp->keeps_comments && (!lexer->in_directive || pp->is_in_body)) ||
                !(text = skip_comment(pp, text)))
                return;
        } else if (*text == '\\' && skip_splices(text) != text) {
            text = skip_splices(text);
            continue;
        } else if (*text == BYTE_ORDER_MARK[0] && memcmp(text, BYTE_ORDER_MARK, 3) == 0) {
            text += 3; // left where files were joined
        } else if (*text == '\0' && text < lexer->end) {
            if (text == lexer->cursor && text[1] != '\0')
                diag_warning(pp->diag, WARNING_ALWAYS, position_of(pp, text),
                             "null character(s) ignored");
            text++;
        } else {
            return;
        }
        lexer->flags |= TOKEN_AFTER_SPACE;
    }
}

// Finds the next byte that may begin a comment, a literal or a directive, or is a NUL or `also`.
static ALWAYS_INLINE const char *find_mark(const char *text, char also) {
    for (;; text += BYTES_WIDTH) {
        Bytes bytes = bytes_load(text);
        Bytes marks = bytes_or(bytes_between(bytes, '"', '#'), bytes_equal(bytes, '\''));
        Bytes ends = bytes_or(bytes_equal(bytes, '\0'), bytes_equal(bytes, also));
        unsigned found = bytes_mask(bytes_or(bytes_or(marks, ends), bytes_equal(bytes, '/')));
        if (found)
            return text + mask_first(found);
    }
}

static bool may_be_in_word(unsigned char byte) {
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

// Returns the end of what the quote at `text` begins: at the latest, the end of the line.
static const char *skip_quoted(Preprocessor *pp, const char *text) {
    char quote = *text;
    const char *word = text;
    while (word > pp->lexer.cursor && may_be_in_word(word[-1]))
        word--;
    if (word < text && quote == '\'' && digit_value(*word) < 10 &&
        pp->dialect->standard >= STANDARD_C23)
        return text + 1 + strspn(text + 1, "0123456789abcdefABCDEF'");
    const char *end = quote == '"' && is_raw_prefix(pp, (Str){word, text - word})
                          ? raw_string_end(pp, text)
                          : NULL;
    if (end)
        return end;
    for (bool is_escaped = false;; is_escaped = *text == '\\' && !is_escaped) {
        text = skip_splices(text + 1);
        if (text >= pp->lexer.end || *text == '\n')
            return text;
        if (*text == quote && !is_escaped)
            return text + 1;
    }
}

bool skip_line(Preprocessor *pp) {
    const char *text = pp->lexer.cursor;
    bool is_plain = true;
    while (*text != '\n' || splice_before(text, pp->lexer.cursor)) {
        const char *end = NULL;
        if (*text == '/') {
            end = skip_comment(pp, text);
        } else if (*text == '"' || *text == '\'') {
            end = skip_quoted(pp, text);
            is_plain &= end[-1] == *text && end > text + 1;
        } else if (text >= pp->lexer.end) {
            break;
        }
        is_plain &= *text != '#';
        text = find_mark(end ? end : text + 1, '\n');
    }
    pp->lexer.cursor = text;
    return is_plain;
}

// Whether only space precedes `text` on its line. That is known to hold for `known`.
static bool starts_line(const char *text, const char *known, const char *floor) {
    while (text != known && text > floor) {
        if (*--text == '\n') {
            text = splice_before(text, floor);
            if (!text)
                return true;
        } else if (!is_blank(*text)) {
            return false;
        }
    }
    return text == known;
}

bool skip_to_directive(Preprocessor *pp) {
    const char *floor = pp->lexer.cursor;
    const char *after_comment = NULL; // that began its line
    for (const char *text = find_mark(floor, '%'); text < pp->lexer.end;) {
        const char *end = NULL;
        if (*text == '/') {
            end = skip_comment(pp, text);
            if (end && starts_line(text, after_comment, floor))
                after_comment = end;
        } else if (*text == '"' || *text == '\'') {
            end = skip_quoted(pp, text);
        } else if (*text && starts_line(text, after_comment, floor)) {
            pp->lexer.cursor = text;
            Token token = is_plain_hash(text) ? lex_hash(pp, text, 0) : lex_token(pp);
            if (kind_of(pp, token) == TOKEN_HASH)
                return true;
        }
        text = find_mark(end ? end : text + 1, '%');
    }
    pp->lexer.cursor = pp->lexer.end;
    return false;
}
