// Macros as the preprocessor keeps them: definitions, calls, and expansions that are being read.
#pragma once

#include "base/vector.h"
#include "pp/token.h"

typedef Vector(Token) TokenList;

typedef enum {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_PARAMETER, // only while a definition is being parsed
    MACRO_POISONED,
    MACRO_VARIADIC_WORD, // __VA_ARGS__ or __VA_OPT__
    MACRO_PRAGMA,
    MACRO_FILE,
    MACRO_FILE_NAME,
    MACRO_BASE_FILE,
    MACRO_DATE,
    MACRO_TIME,
    MACRO_TIMESTAMP,
    MACRO_LINE,
    MACRO_COUNTER,
    MACRO_INCLUDE_LEVEL,
    MACRO_HAS_INCLUDE,
    MACRO_HAS_INCLUDE_NEXT,
    MACRO_HAS_EMBED,
    MACRO_HAS_ATTRIBUTE,
    MACRO_HAS_C_ATTRIBUTE,
    MACRO_HAS_BUILTIN,
} MacroKind;

// In a macro's body, a token marked TOKEN_NO_EXPAND is an operation: where its name would be, it
// has one of these and the index of a parameter.
typedef enum {
    BODY_TOKEN,
    BODY_EXPANDED_ARGUMENT,
    BODY_RAW_ARGUMENT,
    BODY_STRINGIFIED_ARGUMENT,
    BODY_PASTE,
    BODY_OPTION, // __VA_OPT__(
    BODY_STRINGIFIED_OPTION,
    BODY_OPTION_END,
} BodyOperation;
enum { BODY_OPERATION_SHIFT = 3, BODY_PARAMETER_SHIFT = 6 };

static inline BodyOperation body_operation(Token item) {
    bool is_operation = item.name_and_flags & TOKEN_NO_EXPAND;
    return is_operation ? item.name_and_flags >> BODY_OPERATION_SHIFT & 7 : BODY_TOKEN;
}

// Most macros are never used, so a definition stays text until define_parse is called for it.
typedef struct Macro {
    MacroOrigin origin;
    union {
        const char *text;     // all that follows the name; `origin` gives its position and size
        struct Macro *hidden; // for a MACRO_PARAMETER, what its name means elsewhere
    };
    Token *body; // NULL until parsed; the parameters follow it
    uint32_t body_count;
    uint32_t parameter_count; // for a MACRO_PARAMETER, its index
    uint8_t kind;
    bool is_variadic;
    bool is_active; // its expansion is being read
    bool was_used;  // kept only while the preprocessor `tracks_uses`
} Macro;

// Where the name stands in the macro's definition.
static inline Position macro_name_position(const Macro *macro) {
    return macro->origin.body - (uint32_t)strlen(macro->origin.name);
}

// Tokens that are read before the file goes on: an expansion, an argument or a pragma.
typedef struct {
    const Token *next;
    const Token *end;
    Macro *macro;
    TokenList *list;   // to be released, or NULL
    uint32_t trailing; // spacing for the token after the last
    bool is_argument;  // reading stops at its end
} Context;

// Offsets into the token lists of a MacroCall.
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t expanded_start;
    uint32_t expanded_end;
    uint8_t trailing;
    bool is_expanded;
} MacroArgument;

typedef struct {
    Macro *macro;
    Token name;
    Position close;
    TokenList *raw;
    TokenList *expanded;
    uint32_t first_argument; // in the preprocessor's stack of them
    bool omits_variadic;     // so that `, ## __VA_ARGS__` drops its comma
} MacroCall;

// What #pragma push_macro keeps.
typedef struct {
    Name *name;
    Macro *macro;
} SavedMacro;
