// Macro expansion (C17 6.10.3): finding calls, collecting their arguments, and rescanning.
//
// Each expansion is a Context on a stack, and its macro is active until reading has moved past its
// last token. A name that is read while its macro is active is marked never to expand.
#include "pp/state.h"

TokenList *acquire_list(Preprocessor *pp) {
    if (pp->spare_lists.count == 0)
        return NEW(&pp->arena, TokenList);
    return pp->spare_lists.items[--pp->spare_lists.count];
}

void release_list(Preprocessor *pp, TokenList *list) {
    list->count = 0;
    PUSH(&pp->arena, &pp->spare_lists, list);
}

void push_tokens(Preprocessor *pp, TokenList *list, Macro *macro, uint32_t trailing) {
    const Token *end = list->count ? list->items + list->count : list->items;
    PUSH(&pp->arena, &pp->contexts, (Context){list->items, end, macro, list, trailing, false});
    if (macro)
        macro->is_active = true;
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

void charge_expansion(Preprocessor *pp, size_t work) {
    pp->expansion_work += work;
    if (UNLIKELY(pp->expansion_work > MAX_EXPANSION))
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

static ALWAYS_INLINE void end_argument(Preprocessor *pp, MacroCall *call, uint32_t start) {
    PUSH(&pp->arena, &pp->arguments, (MacroArgument){.start = start, .end = call->raw->count});
}

// Takes tokens from the top context as long as they need no thought, as most do.
static ALWAYS_INLINE void collect_plain_tokens(Preprocessor *pp, TokenList *list) {
    Context *context = &LAST(&pp->contexts);
    if (!list->items)
        return;
    const Token *next = context->next;
    Token *out = list->items + list->count;
    char *base = pp->names.base;
    for (size_t room = MIN(context->end - next, list->capacity - list->count); room; room--) {
        const Name *name = token_name(base, *next);
        if (name->macro || name->kind == TOKEN_OPEN_PAREN || name->kind == TOKEN_CLOSE_PAREN ||
            name->kind == TOKEN_COMMA)
            break;
        *out++ = *next++;
    }
    context->next = next;
    list->count = (uint32_t)(out - list->items);
}

static bool collect_arguments(Preprocessor *pp, MacroCall *call) {
    const Macro *macro = call->macro;
    uint32_t commas_left = macro->is_variadic ? macro->parameter_count - 1 : UINT32_MAX;
    for (uint32_t start = 0, depth = 0;;) {
        if (pp->contexts.count && !pp->pending_spacing)
            collect_plain_tokens(pp, call->raw);
        Token token = read_token(pp);
        const Name *name = name_of(pp, token);
        if (name->kind == TOKEN_END) {
            diag_error(pp->diag, pp->lexer.in_directive ? token.position : call->name.position,
                       "unterminated argument list invoking macro \"%s\"", macro->origin.name);
            return false;
        }
        if (depth == 0 &&
            (name->kind == TOKEN_CLOSE_PAREN || (name->kind == TOKEN_COMMA && commas_left))) {
            end_argument(pp, call, start);
            call->close = token.position;
            if (name->kind == TOKEN_CLOSE_PAREN)
                return true;
            start = call->raw->count;
            commas_left--;
            continue;
        }
        depth += (name->kind == TOKEN_OPEN_PAREN) - (name->kind == TOKEN_CLOSE_PAREN);
        if (UNLIKELY(name->kind == TOKEN_OTHER && name->text[0] == '/')) {
            pp->pending_spacing = TOKEN_AFTER_SPACE; // for a comment that -C would keep
            continue;
        }
        reserve_tokens(pp, call->raw, 1);
        call->raw->items[call->raw->count++] =
            with_spacing(token, (token.name_and_flags & TOKEN_SPACING) != 0);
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
        end_argument(pp, call, call->raw->count);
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
    push_tokens(pp, result, call->macro, trailing);
}

static bool call_function_macro(Preprocessor *pp, Macro *macro, Token name) {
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

// Expands `*token`, which names `macro`. Returns true if the result has been pushed, and false if
// it is `*token`, changed or not.
static bool expand(Preprocessor *pp, Macro *macro, Token *token) {
    if (pp->contexts.count == 0) {
        pp->outermost_call = token->position;
        pp->expansion_work = 0;
    }
    if (macro->kind > MACRO_FUNCTION) {
        if (macro->kind > MACRO_PRAGMA) {
            Token name = *token;
            expand_dynamic(pp, macro->kind, token);
            if (UNLIKELY(pp->tracks_uses))
                track_short_replacement(pp, name, *token);
        }
        // _Pragma in an argument waits until the argument has been put in place.
        if (macro->kind != MACRO_PRAGMA || pp->nesting || pp->lexer.in_directive)
            return false;
        run_pragma_operator(pp, *token);
        return true;
    }
    if (UNLIKELY(!macro->body))
        define_parse(pp, macro);
    if (macro->kind == MACRO_FUNCTION)
        return call_function_macro(pp, macro, *token);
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
        if (!expand_if_macro(pp, &token) && !(UNLIKELY(pp->keeps_macro_comments) &&
                                              pp->lexer.in_directive && is_comment(pp, token)))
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

MacroArgument expand_argument(Preprocessor *pp, MacroCall *call, uint32_t index) {
    MacroArgument argument = pp->arguments.items[call->first_argument + index];
    if (argument.is_expanded)
        return argument;
    if (!call->expanded)
        call->expanded = acquire_list(pp);
    argument.is_expanded = true;
    argument.expanded_start = call->expanded->count;
    if (argument.start != argument.end) {
        const Token *raw = call->raw->items;
        enter_nesting(pp);
        PUSH(&pp->arena, &pp->contexts,
             (Context){raw + argument.start, raw + argument.end, .is_argument = true});
        pp->pending_spacing = 0;
        expand_into(pp, call->expanded);
        argument.trailing = pp->pending_spacing;
        pp->contexts.count--;
        pp->nesting--;
    }
    argument.expanded_end = call->expanded->count;
    return pp->arguments.items[call->first_argument + index] = argument;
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
            out = lex_run(pp, out, limit);
            if (out == limit || is_end(pp, *out))
                break;
            if (!admit(pp, *out))
                continue;
        }
        out += !expand_if_macro(pp, out);
    }
    return out;
}
