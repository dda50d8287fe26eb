// The parser's view of the token stream, its messages, and its recovery from syntax errors.
#include "base/utf8.h"
#include "c/declaration.h"

void advance_past_marker(Parser *p) {
    Position previous = p->previous;
    const Name *previous_name = p->previous_name;
    if (p->kind == TOKEN_END) {
        p->position = p->position ? p->position : previous;
        p->next--;
        return;
    }
    if (p->kind == TOKEN_REFILL) {
        p->next = pp_next_batch(p->pp);
        advance(p);
    } else {
        parse_pragmas(p);
    }
    p->previous = previous;
    p->previous_name = previous_name;
}

const Name *peek(Parser *p) {
    if (UNLIKELY(token_name(p->heap_base, *p->next)->kind == TOKEN_REFILL))
        p->next = pp_next_batch(p->pp);
    return token_name(p->heap_base, *p->next);
}

Token current_token(const Parser *p) {
    return (Token){p->position, (uint32_t)((char *)p->name - p->heap_base)};
}

static void set_current(Parser *p, Token token) {
    p->position = token.position;
    p->name = token_name(p->heap_base, token);
    p->kind = p->name->kind;
}

Cursor divert(Parser *p, const Token *tokens) {
    Cursor cursor = {current_token(p), p->next};
    set_current(p, *tokens);
    p->next = p->kind == TOKEN_END ? tokens : tokens + 1;
    return cursor;
}

void resume(Parser *p, Cursor cursor) {
    set_current(p, cursor.current);
    p->next = cursor.next;
    p->is_panicking = false;
}

void panic(Parser *p) {
    if (p->is_panicking)
        return;
    p->end.position = p->position;
    p->held = divert(p, &p->end);
    p->is_panicking = true;
}

static const char *describe_token(Parser *p) {
    switch (p->name->kind) {
    case TOKEN_END:
        return "at end of input";
    case TOKEN_PRAGMA_END:
        return "before end of line";
    case TOKEN_NUMBER:
        return "before numeric constant";
    case TOKEN_STRING:
        return "before string constant";
    case TOKEN_CHARACTER:
        return arena_format(&p->scratch, "before %s", p->name->text);
    default:
        return arena_format(&p->scratch, "before '%s'%s", p->name->text,
                            p->name->kind < TOKEN_IDENTIFIER ? " token" : "");
    }
}

static void report_stray(Parser *p) {
    unsigned char first = (unsigned char)p->name->text[0];
    const char *quote = strpbrk(p->name->text, "'\"");
    uint32_t code;
    if (quote)
        error_at(p, p->position, "missing terminating %c character", *quote);
    else if (first > ' ' && first < 0x7f)
        error_at(p, p->position, "stray '%s' in program", p->name->text);
    else if (utf8_decode(p->name->text, &code) > 1)
        error_at(p, p->position, "stray '%s' (U+%04X) in program", p->name->text, code);
    else
        error_at(p, p->position, "stray '\\%o' in program%s", first,
                 first > 0x7f ? ": the file is not in UTF-8" : "");
}

static void syntax_error(Parser *p, Position at, const char *what) {
    if (p->kind == TOKEN_OTHER)
        report_stray(p);
    else if (p->kind == TOKEN_HASH || p->kind == TOKEN_HASH_HASH)
        error_at(p, p->position, "stray '%s' in program", p->name->text);
    else
        error_at(p, at, "expected %s %s", what, describe_token(p));
    panic(p);
}

void expected(Parser *p, const char *what) {
    if (!p->is_panicking)
        syntax_error(p, p->kind == TOKEN_END && p->previous ? p->previous : p->position, what);
}

// Whether the current token is the first on its line.
static bool starts_line(Parser *p) {
    Place before = sources_place(p->sources, p->previous);
    Place here = sources_place(p->sources, p->position);
    return before.line != here.line || before.path != here.path;
}

Position previous_end(Parser *p) {
    if (position_is_from_macro(p->previous))
        return p->previous;
    return p->previous + p->previous_name->length;
}

void expected_token(Parser *p, TokenKind kind) {
    if (p->is_panicking)
        return;
    bool closes = kind == TOKEN_SEMICOLON || kind == TOKEN_CLOSE_PAREN ||
                  kind == TOKEN_CLOSE_BRACKET || kind == TOKEN_COLON || kind == TOKEN_COMMA ||
                  p->kind == TOKEN_END;
    TokenKind found = p->kind;
    bool is_forgotten_semicolon = kind == TOKEN_SEMICOLON && found != TOKEN_OTHER &&
                                  found != TOKEN_END && found != TOKEN_HASH &&
                                  (found == TOKEN_CLOSE_BRACE || starts_line(p));
    syntax_error(p, closes ? previous_end(p) : p->position,
                 arena_format(&p->scratch, "'%s'", token_kind_spelling(kind)));
    if (is_forgotten_semicolon)
        resume(p, p->held);
}

Name *expect_identifier(Parser *p) {
    Name *name = p->name;
    if (accept(p, TOKEN_IDENTIFIER))
        return name;
    expected(p, "identifier");
    return NULL;
}

// How a token changes the depth of brackets.
static int bracket_step(TokenKind kind) {
    if (kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_BRACE)
        return 1;
    return -(kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET || kind == TOKEN_CLOSE_BRACE);
}

void skip_brackets(Parser *p) {
    int depth = 0;
    do {
        if (p->kind == TOKEN_END) {
            expected_token(p, TOKEN_CLOSE_PAREN);
            return;
        }
        depth += bracket_step(p->kind);
        advance(p);
    } while (depth > 0);
}

void recover(Parser *p, unsigned outer_braces) {
    resume(p, p->held);
    bool skipped_block = false;
    while (p->kind != TOKEN_END) {
        bool is_outside = p->open_braces == outer_braces;
        if (is_outside &&
            (p->kind == TOKEN_CLOSE_BRACE ? outer_braces > 0 : skipped_block && starts_line(p)))
            break;
        TokenKind kind = p->kind;
        advance(p);
        if (is_outside && (kind == TOKEN_SEMICOLON || kind == TOKEN_CLOSE_BRACE))
            break;
        skipped_block = kind == TOKEN_CLOSE_BRACE;
        p->open_braces += (kind == TOKEN_OPEN_BRACE) - skipped_block;
    }
    if (p->kind == TOKEN_END)
        panic(p);
}

// Sets `message` to the text of the variadic function that this stands in.
#define FORMAT_MESSAGE(message, format)                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *message = arena_vformat(&p->scratch, format, arguments);                           \
    va_end(arguments)

bool error_at(Parser *p, Position at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    if (!p->is_panicking)
        diag_error(p->diag, at, "%s", message);
    return !p->is_panicking;
}

Node *error_node(Parser *p, Position at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    error_at(p, at, "%s", message);
    return new_error(p, at);
}

bool warn_at(Parser *p, Warning warning, Position at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    return !p->is_panicking && diag_warning(p->diag, warning, at, "%s", message);
}

bool violation_at(Parser *p, Warning warning, Position at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    return !p->is_panicking && diag_violation(p->diag, warning, at, "%s", message);
}

Position user_position(Parser *p, Position at) {
    ExpansionStep step;
    while (sources_is_system(p->sources, at) && sources_expansion(p->sources, at, &step))
        at = step.call;
    return at;
}

const char *quoted(Parser *p, const Type *type) {
    return type_quoted(&p->scratch, type);
}

void refuse_nesting(Parser *p) {
    diag_fatal(
        p->diag, p->position,
        "code is nested too deeply: keep to %d levels, and to chains of fewer than %d operators",
        PROMISED_LEVELS, NESTING_LIMIT);
}
