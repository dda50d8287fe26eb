// Macro expansion (C17 6.10.3): finding calls, collecting their arguments, and rescanning.
//
// Each expansion is a Context on a stack, and its macro is active until reading has moved past its
// last token. A name that is read while its macro is active is marked never to expand.
#include "pp/state.h"

TokenList *new_list(Preprocessor *pp) {
    pp->list_count++;
    RESERVE(&pp->arena, &pp->spare_lists, pp->list_count);
    return NEW(&pp->arena, TokenList);
}

static ALWAYS_INLINE void push_context(Preprocessor *pp, TokenList *list, Macro *macro,
                                       uint32_t trailing) {
    const Token *end = list->count ? list->items + list->count : list->items;
    PUSH(&pp->arena, &pp->contexts, (Context){list->items, end, macro, list, trailing, false});
}

void push_tokens(Preprocessor *pp, TokenList *list) {
    push_context(pp, list, NULL, 0);
}

static ALWAYS_INLINE void pop_context(Preprocessor *pp) {
    Context *context = &pp->contexts.items[--pp->contexts.count];
    if (context->macro)
        context->macro->is_active = false;
    if (context->list)
        release_list(pp, context->list);
    pp->pending_spacing |= context->trailing;
}

void drop_contexts(Preprocessor *pp, uint32_t depth) {
    while (pp->contexts.count > depth)
        pop_context(pp);
}

// Returns the context that the next token comes from, or NULL for the file.
static ALWAYS_INLINE Context *current_context(Preprocessor *pp) {
    for (; pp->contexts.count; pop_context(pp)) {
        Context *context = &LAST(&pp->contexts);
        if (context->next != context->end || context->is_argument)
            return context;
    }
    return NULL;
}

void refuse_expansion(Preprocessor *pp) {
    diag_fatal(pp->diag, pp->outermost_call, "macro expansion exceeds the limit of %d tokens",
               MAX_EXPANSION);
}

COLD void report_forbidden_word(Preprocessor *pp, Token token) {
    const Name *name = name_of(pp, token);
    if (name->macro->kind == MACRO_POISONED)
        diag_error(pp->diag, token.position, "attempt to use poisoned \"%s\"", name->text);
    else if (!is_assembly(pp))
        diag_violation(pp->diag, WARNING_ALWAYS, token.position,
                       "%s can only appear in the expansion of a C99 variadic macro", name->text);
}

// Deals with a token fresh from the file. Returns false if it began a directive.
static ALWAYS_INLINE bool admit(Preprocessor *pp, Token token) {
    const Name *name = name_of(pp, token);
    if (UNLIKELY(name->macro && !is_defined(name)))
        report_forbidden_word(pp, token);
    return name->kind != TOKEN_HASH || !(token.name_and_flags & TOKEN_STARTS_LINE) ||
           !run_directive(pp, token);
}

static ALWAYS_INLINE Token take_pending_spacing(Preprocessor *pp, Token token) {
    token.name_and_flags |= pp->pending_spacing;
    pp->pending_spacing = 0;
    return token;
}

static ALWAYS_INLINE Token read_token(Preprocessor *pp) {
    for (;;) {
        Context *context = current_context(pp);
        if (!context) {
            Token token = lex_token(pp);
            if (admit(pp, token))
                return take_pending_spacing(pp, token);
        } else if (context->next == context->end) {
            return (Token){pp->outermost_call, pp->end_name};
        } else {
            Token token = *context->next++;
            const Macro *macro = name_of(pp, token)->macro;
            if (macro && macro->is_active)
                token.name_and_flags |= TOKEN_NO_EXPAND;
            return take_pending_spacing(pp, token);
        }
    }
}

Token next_unexpanded(Preprocessor *pp) {
    return read_token(pp);
}

// Takes the next token if it is an opening parenthesis.
static bool take_open_paren(Preprocessor *pp) {
    Context *context = current_context(pp);
    if (context) {
        if (context->next == context->end || kind_of(pp, *context->next) != TOKEN_OPEN_PAREN)
            return false;
        context->next++;
    } else {
        if (*pp->lexer.cursor != '(')
            skip_space(pp);
        if (*pp->lexer.cursor != '(')
            return false;
        pp->lexer.cursor++;
        pp->lexer.flags = 0;
    }
    pp->pending_spacing = 0;
    return true;
}

static ALWAYS_INLINE void end_argument(Preprocessor *pp, uint32_t start, uint32_t end) {
    PUSH(&pp->arena, &pp->arguments, (MacroArgument){.start = start, .end = end});
}

static ALWAYS_INLINE void append_to_argument(Preprocessor *pp, TokenList *list, Token token) {
    reserve_tokens(pp, list, 1);
    list->items[list->count++] = with_spacing(token, (token.name_and_flags & TOKEN_SPACING) != 0);
}

// What a token does to the depth of parentheses, and the depth below which it then needs thought.
static const struct {
    int8_t nests;
    int8_t matters_below;
} argument_roles[TOKEN_KIND_COUNT] = {
    [TOKEN_OPEN_PAREN] = {1, 0},
    [TOKEN_CLOSE_PAREN] = {-1, 0},
    [TOKEN_COMMA] = {0, 1},
};

// Appends tokens to `list` up to a comma outside parentheses or the one that closes the call, and
// returns that; or a TOKEN_END. Those of one context go straight across.
static ALWAYS_INLINE Token collect_argument(Preprocessor *pp, TokenList *list) {
    char *base = pp->names.base;
    for (int depth = 0;;) {
        if (pp->contexts.count && !pp->pending_spacing && list->capacity != 0) {
            Context *context = &LAST(&pp->contexts);
            const Token *next = context->next;
            Token *out = list->items + list->count;
            const Token *end = next + MIN(context->end - next, list->capacity - list->count);
            while (next != end) {
                Token token = *next++;
                const Name *name = token_name(base, token);
                depth += argument_roles[name->kind].nests;
                if (depth < argument_roles[name->kind].matters_below) {
                    context->next = next;
                    list->count = (uint32_t)(out - list->items);
                    return token;
                }
                if (name->macro && name->macro->is_active)
                    token.name_and_flags |= TOKEN_NO_EXPAND;
                *out++ = token;
            }
            context->next = next;
            list->count = (uint32_t)(out - list->items);
        }
        Token token = read_token(pp);
        const Name *name = token_name(base, token);
        depth += argument_roles[name->kind].nests;
        if (depth < argument_roles[name->kind].matters_below || name->kind == TOKEN_END)
            return token;
        if (UNLIKELY(name->kind == TOKEN_OTHER && name->text[0] == '/'))
            pp->pending_spacing = TOKEN_AFTER_SPACE; // for a comment that -C would keep
        else
            append_to_argument(pp, list, token);
    }
}

static bool collect_arguments(Preprocessor *pp, MacroCall *call) {
    const Macro *macro = call->macro;
    TokenList *raw = call->raw;
    uint32_t commas_left = macro->is_variadic ? macro->parameter_count - 1 : UINT32_MAX;
    for (uint32_t start = 0;;) {
        Token token = collect_argument(pp, raw);
        TokenKind kind = kind_of(pp, token);
        if (UNLIKELY(kind == TOKEN_END)) {
            diag_error(pp->diag, pp->lexer.in_directive ? token.position : call->name.position,
                       "unterminated argument list invoking macro \"%s\"", macro->origin.name);
            return false;
        }
        if (kind == TOKEN_COMMA && !commas_left) {
            append_to_argument(pp, raw, token);
            continue;
        }
        end_argument(pp, start, raw->count);
        call->close = token.position;
        if (kind == TOKEN_CLOSE_PAREN)
            return true;
        start = raw->count;
        commas_left--;
    }
}

static bool check_argument_count(Preprocessor *pp, MacroCall *call) {
    const Macro *macro = call->macro;
    uint32_t given = pp->arguments.count - call->first_argument;
    uint32_t wanted = macro->parameter_count;
    bool is_empty = given == 1 && call->raw->count == 0;
    call->omits_variadic = is_empty && !pp->dialect->is_strict;
    if (given == wanted || (is_empty && wanted == 0))
        return true;
    if (macro->is_variadic && given + 1 == wanted) {
        if (pp->is_pedantic && pp->dialect->standard < STANDARD_C23 &&
            !sources_is_system(pp->sources, macro->origin.body))
            diag_violation(
                pp->diag, WARNING_PEDANTIC, call->close,
                "ISO C99 requires at least one argument for the \"...\" in a variadic macro");
        call->omits_variadic = true;
        end_argument(pp, call->raw->count, call->raw->count);
        return true;
    }
    if (given < wanted)
        diag_error(pp->diag, call->close, "macro \"%s\" requires %u arguments, but only %u given",
                   macro->origin.name, wanted, given);
    else
        diag_error(pp->diag, call->close, "macro \"%s\" passed %u arguments, but takes just %u",
                   macro->origin.name, given, wanted);
    diag_note(pp->diag, macro_name_position(macro), "macro \"%s\" defined here",
              macro->origin.name);
    return false;
}

static ALWAYS_INLINE void push_expansion(Preprocessor *pp, MacroCall *call) {
    TokenList *result = acquire_list(pp);
    uint32_t trailing = substitute(pp, call, result);
    if (UNLIKELY(pp->tracks_uses))
        track_replacement(pp, call, result->items, result->count);
    pp->pending_spacing = 0;
    push_context(pp, result, call->macro, trailing);
    call->macro->is_active = true;
}

static NO_INLINE bool call_function_macro(Preprocessor *pp, Macro *macro, Token name) {
    if (!take_open_paren(pp))
        return false;
    bool borrows = UNLIKELY(pp->nesting >= DEEP_NESTING) && pp->contexts.count &&
                   LAST(&pp->contexts).is_argument;
    TokenList view;
    MacroCall call = {.macro = macro,
                      .name = name,
                      .raw = borrows ? &pp->passing_arguments : acquire_list(pp),
                      .first_argument = pp->arguments.count};
    pp->arguments_being_read++;
    bool is_valid = collect_arguments(pp, &call);
    pp->arguments_being_read--;
    charge_expansion(pp, call.raw->count);
    if (borrows)
        borrow_arguments(pp, &call, is_valid ? &view : NULL);
    is_valid = is_valid && check_argument_count(pp, &call);
    if (is_valid)
        push_expansion(pp, &call);
    pp->arguments.count = call.first_argument;
    if (!borrows)
        release_list(pp, call.raw);
    if (call.expanded)
        release_list(pp, call.expanded);
    return is_valid;
}

static NO_INLINE bool expand_special(Preprocessor *pp, MacroKind kind, Token *token) {
    if (kind > MACRO_PRAGMA) {
        Token name = *token;
        expand_dynamic(pp, kind, token);
        if (UNLIKELY(pp->tracks_uses))
            track_short_replacement(pp, name, *token);
    }
    // _Pragma in an argument waits until the argument has been put in place.
    if (kind != MACRO_PRAGMA || pp->nesting || pp->lexer.in_directive)
        return false;
    run_pragma_operator(pp, *token);
    return true;
}

// Expands `*token`, which names `macro`. Returns true if the result has been pushed, and false if
// it is `*token`, changed or not.
static bool expand(Preprocessor *pp, Macro *macro, Token *token) {
    if (pp->contexts.count == 0) {
        pp->outermost_call = token->position;
        pp->expansion_work = 0;
    }
    if (UNLIKELY(macro->kind > MACRO_FUNCTION))
        return expand_special(pp, macro->kind, token);
    if (UNLIKELY(!macro->body))
        define_parse(pp, macro);
    if (macro->kind == MACRO_FUNCTION)
        return call_function_macro(pp, macro, *token);
    if (macro->body_count == 0 && !pp->tracks_uses) {
        pp->pending_spacing = token->name_and_flags & TOKEN_SPACING;
        return true;
    }
    // The commonest macro of all stands for one token, which needs no rescanning.
    if (macro->body_count == 1 && !name_of(pp, macro->body[0])->macro) {
        if (UNLIKELY(pp->tracks_uses))
            track_short_replacement(pp, *token, macro->body[0]);
        Position start = sources_add_expansion(pp->sources, &macro->origin, token->position);
        *token = with_spacing(macro->body[0], token->name_and_flags & TOKEN_SPACING);
        token->position += start - macro->origin.body;
        return false;
    }
    push_expansion(pp, &(MacroCall){.macro = macro, .name = *token});
    return true;
}

static ALWAYS_INLINE bool expand_if_macro(Preprocessor *pp, Token *token) {
    Macro *macro = name_of(pp, *token)->macro;
    return macro && !(token->name_and_flags & TOKEN_NO_EXPAND) && expand(pp, macro, token);
}

Token next_expanded(Preprocessor *pp) {
    for (;;) {
        Token token = read_token(pp);
        if (name_of(pp, token)->macro) {
            Token result = token; // so that other tokens stay in a register
            if (expand_if_macro(pp, &result))
                continue;
            token = result;
        }
        if (!(UNLIKELY(pp->keeps_macro_comments) && pp->lexer.in_directive &&
              is_comment(pp, token)))
            return token;
    }
}

// Copies tokens up to the first that names a macro.
static ALWAYS_INLINE Token *copy_plain_tokens(Preprocessor *pp, Context *context, Token *out,
                                              const Token *limit) {
    const Token *next = context->next;
    ptrdiff_t most = MIN(context->end - next, limit - out);
    char *base = pp->names.base;
    ptrdiff_t count = 0;
    for (; count < most && !token_name(base, next[count])->macro; count++)
        out[count] = next[count];
    context->next = next + count;
    return out + count;
}

// Appends what the argument on top of the stack expands to.
static void expand_into(Preprocessor *pp, TokenList *list) {
    for (;;) {
        Context *context = current_context(pp);
        if (context->next == context->end)
            return;
        // A call may lie ahead in the argument itself, and this list would wait empty all through
        // it.
        reserve_tokens(pp, list, context->is_argument ? 1 : (size_t)(context->end - context->next));
        Token *out = list->items + list->count;
        Token *end = copy_plain_tokens(pp, context, out, list->items + list->capacity);
        if (end != out) {
            *out = take_pending_spacing(pp, *out);
            list->count += (uint32_t)(end - out);
        } else {
            *out = read_token(pp);
            list->count += !expand_if_macro(pp, out);
        }
    }
}

void enter_nesting(Preprocessor *pp) {
    if (++pp->nesting > MAX_NESTING)
        diag_fatal(pp->diag, pp->outermost_call, "macro calls are nested more than %d deep",
                   MAX_NESTING);
}

const MacroArgument *expand_argument(Preprocessor *pp, MacroCall *call, uint32_t index) {
    MacroArgument *argument = &pp->arguments.items[call->first_argument + index];
    if (argument->is_expanded)
        return argument;
    if (!call->expanded)
        call->expanded = acquire_list(pp);
    argument->is_expanded = true;
    argument->expanded_start = call->expanded->count;
    if (argument->start != argument->end) {
        const Token *raw = call->raw->items;
        enter_nesting(pp);
        PUSH(&pp->arena, &pp->contexts,
             (Context){raw + argument->start, raw + argument->end, .is_argument = true});
        pp->pending_spacing = 0;
        expand_into(pp, call->expanded);
        argument = &pp->arguments.items[call->first_argument + index];
        argument->trailing = (uint8_t)pp->pending_spacing;
        pp->contexts.count--;
        pp->nesting--;
    }
    argument->expanded_end = call->expanded->count;
    return argument;
}

// Only text output and stringification care for spacing, so a batch does not keep it exact.
Token *expand_run(Preprocessor *pp, Token *out, const Token *limit) {
    while (out < limit) {
        Context *context = current_context(pp);
        if (context) {
            out = copy_plain_tokens(pp, context, out, limit);
            if (out == limit || context->next == context->end)
                continue;
            *out = read_token(pp);
        } else {
            // In a header, one directive mostly follows another.
            const char *text = pp->lexer.cursor;
            const char *line = text + 1 + (text[1] == '\n');
            if (*text == '\n' && is_plain_hash(line))
                *out = lex_hash(pp, line, TOKEN_STARTS_LINE);
            else if ((out = lex_run(pp, out, limit)) == limit || is_end(pp, *out))
                break;
            if (!admit(pp, *out))
                continue;
        }
        out += !expand_if_macro(pp, out);
    }
    return out;
}
