// The lexer's fast path: plain words, numbers, strings and short punctuators. Whatever might be
// anything else goes to lex_carefully, which knows the whole grammar.
#include "base/bytes.h"
#include "pp/state.h"

enum {
    WORD = 1,
    DIGIT = 2,
    PUNCTUATION = 4,
    QUOTE = 8,
    MAY_EXTEND_WORD = 16,
    MAY_EXTEND_NUMBER = 32,
    MAY_EXTEND_BOTH = MAY_EXTEND_WORD | MAY_EXTEND_NUMBER,
    MAY_EXTEND_PAIR = 64,
};

// The characters that can come second in a punctuator.
enum { EQUALS = 1, PLUS = 2, MINUS = 4, AND = 8, BAR = 16, GREATER = 32, RARE = 64, SPLICE = 128 };

typedef struct {
    uint8_t class;
    uint8_t takes; // which second characters may go on from this one
    uint8_t is;    // which second character this one is
    uint8_t unused;
} Character;

static const Character characters[256] = {
    ['a' ... 'z'] = {.class = WORD},
    ['A' ... 'Z'] = {.class = WORD},
    ['_'] = {.class = WORD},
    ['0' ... '9'] = {.class = DIGIT, .is = RARE},
    [0x80 ... 0xff] = {.class = MAY_EXTEND_BOTH},
    ['$'] = {.class = MAY_EXTEND_BOTH},
    ['\\'] = {.class = MAY_EXTEND_BOTH, .is = SPLICE},
    ['"'] = {.class = QUOTE | MAY_EXTEND_WORD},
    ['\''] = {.class = QUOTE | MAY_EXTEND_BOTH},
    ['('] = {.class = PUNCTUATION},
    [')'] = {.class = PUNCTUATION},
    ['['] = {.class = PUNCTUATION},
    [']'] = {.class = PUNCTUATION},
    ['{'] = {.class = PUNCTUATION},
    ['}'] = {.class = PUNCTUATION},
    [','] = {.class = PUNCTUATION},
    [';'] = {.class = PUNCTUATION},
    ['?'] = {.class = PUNCTUATION},
    ['~'] = {.class = PUNCTUATION},
    ['='] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS, .is = EQUALS},
    ['!'] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS},
    ['*'] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS},
    ['^'] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS},
    ['&'] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS | AND, .is = AND},
    ['|'] = {.class = PUNCTUATION, .takes = SPLICE | EQUALS | BAR, .is = BAR},
    ['+'] = {.class = PUNCTUATION | MAY_EXTEND_NUMBER, .takes = SPLICE | EQUALS | PLUS, .is = PLUS},
    ['-'] = {.class = PUNCTUATION | MAY_EXTEND_NUMBER,
             .takes = SPLICE | EQUALS | MINUS | GREATER,
             .is = MINUS},
    ['>'] = {.class = PUNCTUATION | MAY_EXTEND_PAIR,
             .takes = SPLICE | EQUALS | GREATER,
             .is = GREATER},
    ['<'] = {.class = PUNCTUATION | MAY_EXTEND_PAIR, .takes = SPLICE | EQUALS | RARE, .is = RARE},
    [':'] = {.class = PUNCTUATION | MAY_EXTEND_PAIR, .takes = SPLICE | GREATER, .is = RARE},
    ['.'] = {.class = PUNCTUATION | MAY_EXTEND_PAIR | MAY_EXTEND_NUMBER,
             .takes = SPLICE | RARE,
             .is = RARE},
    ['%'] = {.class = PUNCTUATION | MAY_EXTEND_PAIR,
             .takes = SPLICE | EQUALS | GREATER | RARE,
             .is = RARE},
};

static ALWAYS_INLINE const Character *character_at(const char *text) {
    return &characters[(uint8_t)*text];
}

// Where words end in some text ahead. Each token waits for the end of the one before, and a look at
// these bits takes a fifth of the time of a look at the bytes.
typedef struct {
    const char *start;
    uint64_t outside; // a bit for each byte that is no part of a word
} Window;

enum { WINDOW_BYTES = 64 };
static_assert((int)WINDOW_BYTES <= FILE_PADDING, "a window may start at the last byte");

static ALWAYS_INLINE const char *word_end_in(Window *window, const char *text) {
    size_t offset = (size_t)(text - window->start);
    uint64_t outside = offset < WINDOW_BYTES ? window->outside >> offset : 0;
    if (UNLIKELY(!outside)) {
        outside = ~(word_mask(text) | (uint64_t)word_mask(text + 16) << 16 |
                    (uint64_t)word_mask(text + 32) << 32 | (uint64_t)word_mask(text + 48) << 48);
        *window = (Window){text, outside};
        if (UNLIKELY(!outside))
            return word_end(text);
    }
    return text + __builtin_ctzll(outside);
}

// Skips a run of blanks, or the first sixteen of it.
static ALWAYS_INLINE unsigned count_blanks(const char *text) {
    Bytes bytes = bytes_load(text);
    return mask_first(~bytes_mask(bytes_or(bytes_equal(bytes, ' '), bytes_equal(bytes, '\t'))));
}

// Returns the end of the string or character constant at `text`, or NULL if it needs care.
static ALWAYS_INLINE const char *quoted_end(const char *text) {
    char quote = *text++;
    for (;;) {
        Bytes bytes = bytes_load(text);
        Bytes marks = bytes_or(bytes_equal(bytes, quote), bytes_equal(bytes, '\\'));
        unsigned stops = bytes_mask(bytes_or(marks, bytes_between(bytes, '\0', '\n')));
        if (!stops) {
            text += BYTES_WIDTH;
            continue;
        }
        text += mask_first(stops);
        if (*text == quote)
            return text + 1;
        if (*text != '\\' || (uint8_t)text[1] <= ' ' ||
            (text[1] == '\\' && (uint8_t)text[2] <= ' '))
            return NULL;
        text += 2;
    }
}

static ALWAYS_INLINE bool is_plain_shift(const char *text) {
    return (*text == '<' || *text == '>') && text[1] == *text && text[2] != '=' && text[2] != '\\';
}

// Lexes what the fast path has no case for: after any comments and odd space, any token at all.
static ALWAYS_INLINE Token lex_slowly(Preprocessor *pp) {
    Lexer *lexer = &pp->lexer;
    const char *start = lexer->cursor;
    Token token = {position_of(pp, start), lexer->flags};
    if (start >= lexer->end || *start == '\n')
        return (Token){token.position, pp->end_name};
    if (is_plain_hash(start))
        return lex_hash(pp, start, lexer->flags);
    lexer->flags = 0;
    token.name_and_flags |= lex_carefully(pp, start);
    return token;
}

static ALWAYS_INLINE bool needs_preprocessor(const Preprocessor *pp, Token token) {
    const Name *name = name_of(pp, token);
    return name->macro || name->kind == TOKEN_END || name->kind == TOKEN_HASH;
}

// The one loop behind both entry points. The cursor and the flags stay in registers.
static ALWAYS_INLINE Token *lex(Preprocessor *pp, Token *out, const Token *limit, bool is_run) {
    const char *text = pp->lexer.cursor;
    uint32_t flags = pp->lexer.flags;
    Window window = {text, 0};
    for (;;) {
        bool is_spaced = *text == ' ';
        text += is_spaced;
        flags |= is_spaced;
        const Character *first = character_at(text);
        const char *end = text + 1;
        TokenKind kind = TOKEN_IDENTIFIER;
        uint32_t name;
        if (first->class & PUNCTUATION) {
            if (LIKELY(!(first->takes & character_at(end)->is))) {
                *out =
                    (Token){position_of(pp, text), pp->single_punctuators[(uint8_t)*text] | flags};
                goto accept;
            }
            if (UNLIKELY((first->class & MAY_EXTEND_PAIR && *end != '=' && !is_plain_shift(text)) ||
                         *end == '\\'))
                goto careful;
            end++;
        } else if (first->class & WORD) {
            end = is_run ? word_end_in(&window, text) : word_end(text);
            if (UNLIKELY(character_at(end)->class & MAY_EXTEND_WORD))
                goto careful;
        } else if (*text == '\n' && (is_run || !pp->lexer.in_directive)) {
            unsigned blanks = count_blanks(end);
            text = end + blanks;
            flags = TOKEN_STARTS_LINE | (blanks != 0);
            continue;
        } else if (*text == '#' || *text == '\n') {
            goto careful;
        } else if (first->class & DIGIT) {
            end = is_run ? word_end_in(&window, text) : word_end(text);
            kind = TOKEN_NUMBER;
            if (UNLIKELY(character_at(end)->class & MAY_EXTEND_NUMBER)) {
                end = *end == '.' ? word_end(end + 1) : end;
                if (character_at(end)->class & MAY_EXTEND_NUMBER)
                    goto careful;
            }
        } else if (*text == ' ' || *text == '\t') {
            text += count_blanks(text);
            flags |= TOKEN_AFTER_SPACE;
            continue;
        } else if (first->class & QUOTE) {
            end = quoted_end(text);
            kind = *text == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
            if (UNLIKELY(!end))
                goto careful;
        } else if (*text == '/' && *end != '*' && *end != '/' && *end != '\\') {
            end += *end == '=';
        } else {
            pp->lexer.cursor = text;
            pp->lexer.flags = flags;
            skip_space(pp);
            if (pp->lexer.cursor == text)
                goto careful;
            text = pp->lexer.cursor;
            flags = pp->lexer.flags;
            continue;
        }
        name = names_intern(&pp->names, (Str){text, (size_t)(end - text)}, kind);
        *out = (Token){position_of(pp, text), name | flags};
        if (is_run && UNLIKELY(((Name *)(pp->names.base + name))->macro)) {
            text = end;
            break;
        }
    accept:
        text = end;
        flags = 0;
        if (!is_run || UNLIKELY(++out == limit))
            break;
        continue;
    careful:
        pp->lexer.cursor = text;
        pp->lexer.flags = flags;
        *out = lex_slowly(pp);
        if (!is_run || needs_preprocessor(pp, *out))
            return out;
        end = pp->lexer.cursor;
        goto accept;
    }
    pp->lexer.cursor = text;
    pp->lexer.flags = 0;
    return out;
}

Token lex_token(Preprocessor *pp) {
    Token token;
    lex(pp, &token, NULL, false);
    return token;
}

Token *lex_run(Preprocessor *pp, Token *out, const Token *limit) {
    return lex(pp, out, limit, true);
}
