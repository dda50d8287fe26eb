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

// Given a punctuator's first two bytes, whether they are surely all of it.
static ALWAYS_INLINE bool is_plain_pair(const char *text) {
    return text[1] != '\\' && (!(character_at(text)->class & MAY_EXTEND_PAIR) || text[1] == '=' ||
                               is_plain_shift(text));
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

static ALWAYS_INLINE Token accept(Preprocessor *pp, const char *text, const char *end,
                                  uint32_t name_and_flags) {
    pp->lexer.cursor = end;
    pp->lexer.flags = 0;
    return (Token){position_of(pp, text), name_and_flags};
}

Token lex_token(Preprocessor *pp) {
    const char *text = pp->lexer.cursor;
    uint32_t flags = pp->lexer.flags;
    for (;;) {
        bool is_spaced = *text == ' ';
        text += is_spaced;
        flags |= is_spaced;
        const Character *first = character_at(text);
        const char *end = text + 1;
        TokenKind kind = TOKEN_IDENTIFIER;
        if (first->class & PUNCTUATION) {
            if (LIKELY(!(first->takes & character_at(end)->is))) {
                return accept(pp, text, end, pp->single_punctuators[(uint8_t)*text] | flags);
            }
            if (UNLIKELY(!is_plain_pair(text)))
                break;
            end++;
        } else if (first->class & WORD) {
            end = word_end(text);
            if (UNLIKELY(character_at(end)->class & MAY_EXTEND_WORD))
                break;
        } else if (*text == '\n' && !pp->lexer.in_directive) {
            unsigned blanks = count_blanks(end);
            text = end + blanks;
            flags = TOKEN_STARTS_LINE | (blanks != 0);
            continue;
        } else if (*text == '#' || *text == '\n') {
            break;
        } else if (first->class & DIGIT) {
            end = word_end(text);
            kind = TOKEN_NUMBER;
            if (UNLIKELY(character_at(end)->class & MAY_EXTEND_NUMBER)) {
                end = *end == '.' ? word_end(end + 1) : end;
                if (character_at(end)->class & MAY_EXTEND_NUMBER)
                    break;
            }
        } else if (*text == ' ' || *text == '\t') {
            text += count_blanks(text);
            flags |= TOKEN_AFTER_SPACE;
            continue;
        } else if (first->class & QUOTE) {
            end = quoted_end(text);
            kind = *text == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
            if (UNLIKELY(!end))
                break;
        } else if (*text == '/' && *end != '*' && *end != '/' && *end != '\\') {
            end += *end == '=';
        } else {
            pp->lexer.cursor = text;
            pp->lexer.flags = flags;
            skip_space(pp);
            if (pp->lexer.cursor == text)
                break;
            text = pp->lexer.cursor;
            flags = pp->lexer.flags;
            continue;
        }
        uint32_t name = names_intern(&pp->names, (Str){text, (size_t)(end - text)}, kind);
        return accept(pp, text, end, name | flags);
    }
    pp->lexer.cursor = text;
    pp->lexer.flags = flags;
    return lex_slowly(pp);
}

enum { WINDOW_BYTES = 64 };
static_assert((int)WINDOW_BYTES <= FILE_PADDING, "a window may start at the end of the text");

static ALWAYS_INLINE Window window_at(const char *text) {
    uint64_t words = 0, spaces = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < WINDOW_BYTES; i += BYTES_WIDTH) {
        Bytes bytes = bytes_load(text + i);
        words |= (uint64_t)word_mask(text + i) << i;
        spaces |= (uint64_t)bytes_mask(
                      bytes_or(bytes_equal(bytes, ' '), bytes_between(bytes, '\t', '\r')))
                  << i;
    }
    return (Window){text, ~spaces & ~(words & words << 1), ~words};
}

// Lexes words, whole numbers and short punctuators into `*tokens`. Each is found from the window's
// bits, so none waits for the one before, and space costs nothing. Returns true where lex_run is
// to stop, and false before any other token.
static ALWAYS_INLINE bool lex_plain_tokens(Preprocessor *pp, Token **tokens, const Token *limit) {
    const char *end = pp->lexer.cursor;
    Token *out = *tokens;
    Window window = pp->window;
    uintptr_t done = (uintptr_t)end - (uintptr_t)window.text;
    window.starts = done < WINDOW_BYTES ? window.starts >> done << done : 0;
    bool stops = false;
    while (!stops) {
        if (UNLIKELY(!window.starts)) {
            pp->window = window = window_at(end);
            if (!window.starts)
                break;
        }
        size_t offset = (unsigned)__builtin_ctzll(window.starts);
        window.starts &= window.starts - 1;
        const char *text = window.text + offset;
        const char *after = text + 1;
        const Character *first = character_at(text);
        uint64_t outside = window.outside >> offset;
        TokenKind kind = TOKEN_IDENTIFIER;
        if (outside & 1) {
            if (UNLIKELY(!(first->class & PUNCTUATION)))
                break;
            if (LIKELY(!(first->takes & character_at(after)->is))) {
                *out = (Token){position_of(pp, text), pp->single_punctuators[(uint8_t)*text]};
                end = after;
                stops = ++out == limit;
                continue;
            }
            if (UNLIKELY(!is_plain_pair(text)))
                break;
            after++;
            window.starts &= window.starts - 1;
        } else {
            after = LIKELY(outside) ? text + __builtin_ctzll(outside) : word_end(text);
            if (UNLIKELY(character_at(after)->class &
                         (first->class & DIGIT ? MAY_EXTEND_NUMBER : MAY_EXTEND_WORD)))
                break;
            kind = first->class & DIGIT ? TOKEN_NUMBER : kind;
        }
        uint32_t name = names_intern(&pp->names, (Str){text, (size_t)(after - text)}, kind);
        *out = (Token){position_of(pp, text), name};
        end = after;
        stops = UNLIKELY(((Name *)(pp->names.base + name))->macro || ++out == limit);
    }
    if (end != pp->lexer.cursor)
        pp->lexer.flags = 0;
    pp->lexer.cursor = end;
    *tokens = out;
    return stops;
}

Token *lex_run(Preprocessor *pp, Token *out, const Token *limit) {
    // What follows a directive is mostly a comment, which would waste a window.
    while (*pp->lexer.cursor == '\n' || !lex_plain_tokens(pp, &out, limit)) {
        *out = lex_token(pp);
        const Name *name = name_of(pp, *out);
        if (name->macro || name->kind == TOKEN_END || name->kind == TOKEN_HASH || ++out == limit)
            break;
    }
    return out;
}
