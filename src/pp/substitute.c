// Building one expansion from a macro's body: arguments, #, ## and __VA_OPT__.
#include "pp/state.h"

typedef struct {
    Preprocessor *pp;
    MacroCall *call;
    TokenList *result;
    Position shift;       // from a position in the definition to one in this expansion
    uint32_t spacing;     // for the next token
    uint32_t chain_start; // where the operands that ## has joined so far begin in the result
    bool is_pasting;
} Substitution;

static Token stringify(Preprocessor *pp, const Token *tokens, uint32_t count, Position at) {
    Buffer *text = &pp->text;
    text->length = 0;
    buffer_byte(text, '"');
    unsigned backslashes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Name *name = name_of(pp, tokens[i]);
        if (i > 0 && tokens[i].name_and_flags & TOKEN_SPACING)
            buffer_byte(text, ' ');
        bool is_literal = name->kind == TOKEN_STRING || name->kind == TOKEN_CHARACTER;
        charge_expansion(pp, name->length);
        for (uint32_t j = 0; j < name->length; j++) {
            char character = name->text[j];
            if (character == '"' || character == '\n' || (character == '\\' && is_literal))
                buffer_byte(text, '\\');
            buffer_byte(text, character == '\n' ? 'n' : character);
        }
        backslashes = name->text[0] == '\\' ? backslashes + 1 : 0;
    }
    if (backslashes % 2) {
        diag_warning(pp->diag, WARNING_ALWAYS, at, "invalid string literal, ignoring final '\\'");
        text->length--;
    }
    buffer_byte(text, '"');
    buffer_reserve(text, NAME_BLOCK);
    return (Token){at, names_intern(&pp->names, buffer_contents(text), TOKEN_STRING)};
}

static COLD bool refuse_paste(Preprocessor *pp, Position at, const char *left, const char *right) {
    if (!is_assembly(pp))
        diag_error(pp->diag, at,
                   "pasting \"%s\" and \"%s\" does not give a valid preprocessing token", left,
                   right);
    return false;
}

// Joins `right` to `*left`. Returns false if they do not make one token.
static bool paste(Preprocessor *pp, Token *left, Token right) {
    const Name *first = name_of(pp, *left);
    const Name *second = name_of(pp, right);
    if (first->kind != TOKEN_SLASH || second->kind == TOKEN_EQUAL) {
        Buffer *text = &pp->text;
        text->length = 0;
        buffer_str(text, name_str(first));
        buffer_str(text, name_str(second));
        charge_expansion(pp, text->length / sizeof(Token));
        Lexer outer = pp->lexer;
        pp->lexer = lexer_for(file_padded(text), left->position, true);
        Token joined = lex_token(pp);
        bool is_whole = pp->lexer.cursor == pp->lexer.end;
        pp->lexer = outer;
        if (is_whole) {
            left->name_and_flags = joined.name_and_flags | (left->name_and_flags & TOKEN_SPACING);
            const Macro *macro = name_of(pp, joined)->macro;
            if (macro && macro->kind == MACRO_POISONED)
                report_forbidden_word(pp, *left);
            return true;
        }
    }
    return refuse_paste(pp, left->position, first->text, second->text);
}

// C23's :: is kept as two colons, so pasting them leaves both, and nothing joins the second.
static COLD bool paste_after_colon(const Substitution *state, Token right) {
    Preprocessor *pp = state->pp;
    Token *left = &LAST(state->result);
    if (pp->dialect->is_strict && pp->dialect->standard < STANDARD_C23)
        return paste(pp, left, right);
    if (state->result->count > 1 && kind_of(pp, left[-1]) == TOKEN_COLON &&
        !(left->name_and_flags & TOKEN_SPACING))
        return refuse_paste(pp, left->position, "::", name_of(pp, right)->text);
    return kind_of(pp, right) != TOKEN_COLON && paste(pp, left, right);
}

static bool paste_to_last(const Substitution *state, Token right) {
    if (kind_of(state->pp, LAST(state->result)) == TOKEN_COLON)
        return paste_after_colon(state, right);
    return paste(state->pp, &LAST(state->result), right);
}

// Appends one operand, which may be empty, and pastes it if a ## came before.
static ALWAYS_INLINE void append(Substitution *state, const Token *tokens, uint32_t count) {
    TokenList *result = state->result;
    bool joins = state->is_pasting && result->count > state->chain_start;
    if (!state->is_pasting)
        state->chain_start = result->count;
    state->is_pasting = false;
    if (count == 0)
        return;
    charge_expansion(state->pp, count);
    reserve_tokens(state->pp, result, count);
    if (!joins || !paste_to_last(state, tokens[0]))
        result->items[result->count++] = with_spacing(tokens[0], state->spacing);
    Token *out = result->items + result->count;
    for (uint32_t i = 1; i < count; i++)
        *out++ = tokens[i];
    result->count += count - 1;
    state->spacing = 0;
}

// Appends the body's own tokens from `item` up to the next operation, which it returns.
static ALWAYS_INLINE const Token *append_plain_tokens(Substitution *state, const Token *item,
                                                      const Token *end) {
    TokenList *result = state->result;
    reserve_tokens(state->pp, result, (size_t)(end - item));
    Token *out = result->items + result->count;
    Position shift = state->shift;
    *out++ = (Token){item->position + shift, item->name_and_flags | state->spacing};
    while (++item < end && !(item->name_and_flags & TOKEN_NO_EXPAND))
        *out++ = (Token){item->position + shift, item->name_and_flags};
    result->count = (uint32_t)(out - result->items);
    state->chain_start = result->count - 1;
    state->spacing = 0;
    return item;
}

static const Token *tokens_from(const TokenList *list, uint32_t start) {
    return list->items ? list->items + start : NULL;
}

// Most arguments name no macro, and are their own expansion. Returns false, having appended
// nothing, for any other.
static ALWAYS_INLINE bool append_verbatim(Substitution *state, const MacroArgument *argument) {
    Preprocessor *pp = state->pp;
    TokenList *result = state->result;
    uint32_t count = argument->end - argument->start;
    if (argument->is_expanded || count == 0 || state->is_pasting || pp->nesting >= DEEP_NESTING)
        return false;
    reserve_tokens(pp, result, count);
    const Token *tokens = state->call->raw->items + argument->start;
    Token *out = result->items + result->count;
    char *base = pp->names.base;
    for (size_t i = 0; i < count; i++) {
        if (token_name(base, tokens[i])->macro)
            return false;
        out[i] = tokens[i];
    }
    charge_expansion(pp, count);
    *out = with_spacing(*tokens, state->spacing);
    state->chain_start = result->count;
    result->count += count;
    state->spacing = 0;
    return true;
}

static NO_INLINE void append_expanded(Substitution *state, uint32_t index) {
    const MacroArgument *argument = expand_argument(state->pp, state->call, index);
    append(state, tokens_from(state->call->expanded, argument->expanded_start),
           argument->expanded_end - argument->expanded_start);
    state->spacing |= argument->trailing;
}

static void append_raw(Substitution *state, const Token *item) {
    Preprocessor *pp = state->pp;
    const MacroCall *call = state->call;
    uint32_t index = item->name_and_flags >> BODY_PARAMETER_SHIFT;
    MacroArgument argument = pp->arguments.items[call->first_argument + index];
    const Token *tokens = tokens_from(call->raw, argument.start);
    uint32_t count = argument.end - argument.start;
    if (body_operation(*item) == BODY_STRINGIFIED_ARGUMENT) {
        Token string = stringify(pp, tokens, count, item->position + state->shift);
        append(state, &string, 1);
        return;
    }
    // GNU C's `, ## __VA_ARGS__` pastes nothing, and loses the comma if there is no such argument.
    TokenList *result = state->result;
    if (state->is_pasting && call->macro->is_variadic &&
        index + 1 == call->macro->parameter_count && result->count > state->chain_start &&
        kind_of(pp, LAST(result)) == TOKEN_COMMA) {
        result->count -= call->omits_variadic;
        state->is_pasting = false;
        state->spacing = count ? tokens[0].name_and_flags & TOKEN_SPACING : 0;
    }
    append(state, tokens, count);
}

static void substitute_items(Substitution *state, const Token *item, const Token *end);

// Handles the __VA_OPT__ that begins at `open`, and returns its end.
static const Token *substitute_option(Substitution *state, const Token *open) {
    const Token *close = open;
    while (body_operation(*close) != BODY_OPTION_END)
        close++;
    const MacroArgument *rest =
        expand_argument(state->pp, state->call, state->call->macro->parameter_count - 1);
    const Token *end = rest->expanded_end > rest->expanded_start ? close : open + 1;
    if (body_operation(*open) == BODY_STRINGIFIED_OPTION) {
        Substitution inner = {state->pp, state->call, acquire_list(state->pp),
                              .shift = state->shift};
        substitute_items(&inner, open + 1, end);
        Token string = stringify(state->pp, inner.result->items, inner.result->count,
                                 open->position + state->shift);
        release_list(state->pp, inner.result);
        append(state, &string, 1);
    } else if (end == open + 1) {
        append(state, NULL, 0);
    } else {
        substitute_items(state, open + 1, end);
    }
    return close;
}

// Handles an item that involves #, ## or __VA_OPT__, and returns its last.
static NO_INLINE const Token *substitute_operand(Substitution *state, const Token *item) {
    BodyOperation operation = body_operation(*item);
    if (operation == BODY_TOKEN)
        append(state, &(Token){item->position + state->shift, item->name_and_flags}, 1);
    else if (operation < BODY_PASTE)
        append_raw(state, item);
    else
        return substitute_option(state, item);
    return item;
}

static ALWAYS_INLINE void substitute_run(Substitution *state, const Token *item, const Token *end) {
    for (; item < end; item++) {
        BodyOperation operation = body_operation(*item);
        if (operation == BODY_PASTE) {
            state->is_pasting = true;
            continue;
        }
        if (!state->is_pasting)
            state->spacing |= item->name_and_flags & TOKEN_AFTER_SPACE;
        uint32_t index = item->name_and_flags >> BODY_PARAMETER_SHIFT;
        if (operation == BODY_TOKEN && !state->is_pasting)
            item = append_plain_tokens(state, item, end) - 1;
        else if (operation != BODY_EXPANDED_ARGUMENT)
            item = substitute_operand(state, item);
        else if (!append_verbatim(state,
                                  &state->pp->arguments.items[state->call->first_argument + index]))
            append_expanded(state, index);
    }
}

static void substitute_items(Substitution *state, const Token *item, const Token *end) {
    substitute_run(state, item, end);
}

uint32_t substitute(Preprocessor *pp, MacroCall *call, TokenList *result) {
    const Macro *macro = call->macro;
    Substitution state = {pp, call, result, .spacing = call->name.name_and_flags & TOKEN_SPACING};
    if (macro->body_count == 0)
        return state.spacing;
    charge_expansion(pp, macro->body_count);
    state.shift = sources_add_expansion(pp->sources, &macro->origin, call->name.position) -
                  macro->origin.body;
    substitute_run(&state, macro->body, macro->body + macro->body_count);
    return state.spacing;
}
