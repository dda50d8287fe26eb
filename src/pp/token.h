// Tokens and names. Every spelling is interned once as a Name, be it a word, a number, a string or
// a punctuator, and the Name points straight at what it means. A token is a position and a Name.
#pragma once

#include "base/arena.h"
#include "diag/source.h"

typedef enum {
    TOKEN_END,        // of the translation unit
    TOKEN_REFILL,     // of a batch: ask for the next
    TOKEN_PRAGMA,     // begins a pragma for the parser; its tokens follow
    TOKEN_NUMBER,     // a preprocessing number
    TOKEN_CHARACTER,  // with its prefix and quotes
    TOKEN_STRING,     // with its prefix and quotes
    TOKEN_OTHER,      // a stray character
    TOKEN_PRAGMA_END, // ends a pragma
#define PUNCTUATOR(kind, spelling) TOKEN_##kind,
#define KEYWORD(kind, spelling, since)
#define SYNONYM(kind, spelling, since)
#include "pp/token.def"
    TOKEN_IDENTIFIER, // this and all later kinds are words
#define PUNCTUATOR(kind, spelling)
#define KEYWORD(kind, spelling, since) TOKEN_##kind,
#define SYNONYM(kind, spelling, since)
#include "pp/token.def"
    TOKEN_KIND_COUNT
} TokenKind;

typedef struct Name {
    struct Macro *macro; // the preprocessor's
    struct Decl *decl;   // the parser's: the innermost ordinary declaration, or a literal's value
    struct Decl *tag;    // the parser's: the innermost struct, union or enum
    uint32_t length;
    uint8_t kind;      // a TokenKind
    uint8_t pp_flags;  // the preprocessor's
    uint8_t attribute; // the parser's: which attribute this word names, once that has been asked
    bool has_hidden_global; // the parser's: something with linkage has this name, out of scope
    char text[];            // ends in a NUL
} Name;

enum { TOKEN_AFTER_SPACE = 1, TOKEN_STARTS_LINE = 2, TOKEN_NO_EXPAND = 4, TOKEN_FLAGS = 7 };

typedef struct {
    Position position;
    uint32_t name_and_flags; // the Name's offset in the heap, with the flags in its low bits
} Token;
static_assert(sizeof(Token) == 8, "tokens are copied everywhere");

static inline Name *token_name(char *heap_base, Token token) {
    return (Name *)(heap_base + (token.name_and_flags & ~(uint32_t)TOKEN_FLAGS));
}

static inline Str name_str(const Name *name) {
    return (Str){name->text, name->length};
}

// An attribute or a parameter of #embed may be spelled __name__ as well.
// `__name__` means the same as `name`.
static inline Str without_underscores(Str name) {
    bool is_wrapped =
        name.length > 4 && str_starts_with(name, STR("__")) && str_ends_with(name, STR("__"));
    return is_wrapped ? (Str){name.text + 2, name.length - 4} : name;
}

// The spelling of a punctuator or keyword, for messages.
const char *token_kind_spelling(TokenKind kind);
