// #pragma and _Pragma: those that the preprocessor obeys, and those that it passes on.
#include "pp/state.h"

typedef struct {
    Preprocessor *pp;
    Position at;
    const Token *operands; // after the pragma's name; they end in a TOKEN_END
} Pragma;

static void run_once(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    if (pp->inclusions.count == 1)
        diag_warning(pp->diag, WARNING_ALWAYS, pragma.at, "#pragma once in main file");
    mark_once(pp, LAST(&pp->inclusions).found.file);
}

static Name *macro_operand(Pragma pragma, const char *user) {
    Preprocessor *pp = pragma.pp;
    const Token *operands = pragma.operands;
    if (kind_of(pp, operands[0]) == TOKEN_OPEN_PAREN && is_plain_string(pp, operands[1]) &&
        kind_of(pp, operands[2]) == TOKEN_CLOSE_PAREN)
        return pp_intern(pp, contents_of(pp, operands[1]));
    diag_error(pp->diag, pragma.at, "invalid #pragma %s directive", user);
    return NULL;
}

static void run_push_macro(Pragma pragma) {
    Name *name = macro_operand(pragma, "push_macro");
    if (name)
        PUSH(&pragma.pp->arena, &pragma.pp->saved_macros, (SavedMacro){name, name->macro});
}

static void run_pop_macro(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    Name *name = macro_operand(pragma, "pop_macro");
    for (uint32_t i = pp->saved_macros.count; name && i-- > 0;) {
        SavedMacro *saved = &pp->saved_macros.items[i];
        if (saved->name == name) {
            name->macro = saved->macro;
            memmove(saved, saved + 1, (--pp->saved_macros.count - i) * sizeof *saved);
            return;
        }
    }
}

static void run_poison(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    for (const Token *token = pragma.operands; !is_end(pp, *token); token++) {
        Name *name = name_of(pp, *token);
        if (!is_word(pp, *token)) {
            diag_error(pp->diag, token->position, "invalid #pragma GCC poison directive");
            return;
        }
        if (is_defined(name))
            diag_warning(pp->diag, WARNING_ALWAYS, token->position,
                         "poisoning existing macro \"%s\"", name->text);
        name->macro = NEW(&pp->arena, Macro);
        name->macro->kind = MACRO_POISONED;
        pp->has_poison = true;
    }
}

static void run_system_header(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    if (pp->inclusions.count == 1)
        diag_warning(pp->diag, WARNING_ALWAYS, pragma.at,
                     "#pragma system_header ignored outside include file");
    else
        mark_system_header(pp, pragma.at);
}

static void run_dependency(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    if (!is_plain_string(pp, pragma.operands[0])) {
        diag_error(pp->diag, pragma.at, "#pragma dependency expects \"FILENAME\"");
        return;
    }
    HeaderName name = {arena_string(&pp->arena, contents_of(pp, pragma.operands[0])), false,
                       pragma.at};
    const SourceFile *other = search_header(pp, name, false).file;
    if (!other)
        diag_fatal(pp->diag, pragma.at, "%s: No such file or directory", name.text);
    if (pp->recording)
        pp->recording->reads_times = true;
    if (path_modified(other->path) > path_modified(LAST(&pp->inclusions).found.file->path))
        diag_warning(pp->diag, WARNING_ALWAYS, pragma.at, "current file is older than %s",
                     name.text);
}

// Joins the strings among the operands. Returns NULL if there are none.
static const char *message_of(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    pp->text.length = 0;
    bool has_string = false;
    for (const Token *token = pragma.operands; !is_end(pp, *token); token++) {
        if (is_plain_string(pp, *token)) {
            literal_append_string(literal_of(pp, *token), ENCODING_UTF8, &pp->text);
            has_string = true;
        }
    }
    return has_string ? buffer_terminate(&pp->text) : NULL;
}

static void run_error(Pragma pragma) {
    const char *message = message_of(pragma);
    diag_error(pragma.pp->diag, pragma.at, "%s",
               message ? message : "invalid \"#pragma GCC error\" directive");
}

static void run_warning(Pragma pragma) {
    const char *message = message_of(pragma);
    if (message)
        diag_warning(pragma.pp->diag, WARNING_ALWAYS, pragma.at, "%s", message);
    else
        diag_error(pragma.pp->diag, pragma.at, "invalid \"#pragma GCC warning\" directive");
}

static void run_message(Pragma pragma) {
    const char *message = message_of(pragma);
    if (message)
        diag_remark(pragma.pp->diag, pragma.at, "'#pragma message: %s'", message);
    else
        diag_warning(pragma.pp->diag, WARNING_PRAGMAS, pragma.at,
                     "expected a string after '#pragma message'");
}

// Tokens that stand close together, and in order, share a range.
static PragmaReach reach_of(Preprocessor *pp) {
    enum { WIDEST_GAP = 80, TOKENS_PER_CHARGE = 32 };
    Vector(Range) pending = {0};
    for (uint32_t i = pp->contexts.count; i-- > 0;) {
        const Context *context = &pp->contexts.items[i];
        charge_expansion(pp, (size_t)(context->end - context->next) / TOKENS_PER_CHARGE);
        for (const Token *token = context->next; token != context->end; token++) {
            if (pending.count && token->position - LAST(&pending).last <= WIDEST_GAP)
                LAST(&pending).last = token->position;
            else
                PUSH(&pp->arena, &pending, (Range){token->position, token->position});
        }
    }
    charge_expansion(pp, pending.count);
    return (PragmaReach){position_of(pp, pp->lexer.cursor), pending.items, pending.count};
}

static void run_diagnostic(Pragma pragma) {
    static const char *const verbs[] = {[DIAGNOSTIC_PUSH] = "push",
                                        [DIAGNOSTIC_POP] = "pop",
                                        [DIAGNOSTIC_IGNORED] = "ignored",
                                        [DIAGNOSTIC_WARNING] = "warning",
                                        [DIAGNOSTIC_ERROR] = "error"};
    Preprocessor *pp = pragma.pp;
    size_t verb = 0;
    while (verb < COUNT_OF(verbs) && !is_spelled(pp, pragma.operands[0], verbs[verb]))
        verb++;
    bool has_option = verb > DIAGNOSTIC_POP;
    const char *fault = NULL;
    if (verb == COUNT_OF(verbs))
        fault = "expected [error|warning|ignored|push|pop]";
    else if (has_option && !is_plain_string(pp, pragma.operands[1]))
        fault = "missing option";
    else if (!diag_pragma(pp->diag, reach_of(pp), (DiagnosticPragma)verb,
                          has_option ? contents_of(pp, pragma.operands[1]) : STR("")))
        fault = "unknown option";
    if (fault)
        diag_warning(pp->diag, WARNING_PRAGMAS, pragma.at, "%s after '#pragma GCC diagnostic'",
                     fault);
    pp->is_pedantic = diag_wants(pp->diag, WARNING_PEDANTIC);
}

static void pass_to_parser(Preprocessor *pp, Position at, const TokenList *tokens) {
    TokenList *passed = acquire_list(pp);
    PUSH(&pp->arena, passed, (Token){at, pp->pragma_name});
    for (uint32_t i = 0; i < tokens->count; i++)
        PUSH(&pp->arena, passed,
             (Token){tokens->items[i].position, tokens->items[i].name_and_flags | TOKEN_NO_EXPAND});
    PUSH(&pp->arena, passed, (Token){at, pp->pragma_end_name});
    push_tokens(pp, passed);
}

// The parser is told `target`, the set of features as a number, and the pragma's own name.
static void run_target(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    run_target_pragma(pp, pragma.at, pragma.operands - 1);
    if (pp->printer)
        return;
    const char *number = arena_format(&pp->arena, "%#llx", (unsigned long long)pp->features);
    Token words[] = {
        {pragma.at, names_intern_unpadded(&pp->names, STR("target"), TOKEN_IDENTIFIER)},
        {pragma.at, names_intern_unpadded(&pp->names, str_from(number), TOKEN_NUMBER)},
        pragma.operands[-1]};
    pass_to_parser(pp, pragma.at, &(TokenList){.items = words, .count = COUNT_OF(words)});
}

static void ignore_hint(Pragma pragma) {
    (void)pragma;
}

typedef struct {
    const char *name;
    bool is_gcc;         // the name follows the word GCC
    bool is_consumed;    // obeyed under -E too, and left out of its text
    void (*run)(Pragma); // NULL if it is for the parser
} PragmaRule;

static const PragmaRule rules[] = {
    {"once", false, true, run_once},
    {"push_macro", false, true, run_push_macro},
    {"pop_macro", false, true, run_pop_macro},
    {"poison", true, true, run_poison},
    {"system_header", true, true, run_system_header},
    {"dependency", true, true, run_dependency},
    {"error", true, true, run_error},
    {"warning", true, true, run_warning},
    {"message", false, false, run_message},
    {"diagnostic", true, false, run_diagnostic},
    {"unroll", true, false, ignore_hint},
    {"ivdep", true, false, ignore_hint},
    {"pack", false, false, NULL},
    {"weak", false, false, NULL},
    {"redefine_extname", false, false, NULL},
    {"scalar_storage_order", false, false, NULL},
    {"STDC", false, false, NULL},
    {"visibility", true, false, NULL},
    {"target", true, false, run_target},
    {"optimize", true, false, NULL},
    {"push_options", true, false, run_target},
    {"reset_options", true, false, run_target},
    {"pop_options", true, false, run_target},
};

static const PragmaRule *find_rule(const Preprocessor *pp, const Token *tokens) {
    bool is_gcc = is_spelled(pp, tokens[0], "GCC");
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_gcc == is_gcc && is_spelled(pp, tokens[is_gcc], rules[i].name))
            return &rules[i];
    return NULL;
}

// Reads the rest of the line, with its TOKEN_END. Only a message has its macros expanded.
static TokenList *read_pragma(Preprocessor *pp) {
    TokenList *tokens = acquire_list(pp);
    Token token = lex_token(pp);
    bool expands = is_spelled(pp, token, "message");
    for (;; token = expands ? next_expanded(pp) : lex_token(pp)) {
        PUSH(&pp->arena, tokens, token);
        if (is_end(pp, token))
            return tokens;
    }
}

static void obey(Preprocessor *pp, Position at, TokenList *tokens) {
    const PragmaRule *rule = find_rule(pp, tokens->items);
    tokens->count--;
    if (prints_unexpanded(pp) && rule &&
        (rule->run == run_push_macro || rule->run == run_pop_macro))
        print_directive(pp, at, DIRECTIVE_PRAGMA, tokens);
    if (pp->printer && rule && rule->run == run_target)
        run_target((Pragma){pp, at, tokens->items + 2});
    if (pp->printer && !(rule && rule->is_consumed))
        print_directive(pp, at, DIRECTIVE_PRAGMA, tokens);
    else if (!rule)
        diag_warning(pp->diag, WARNING_UNKNOWN_PRAGMAS, at, "ignoring '#pragma %s %s'",
                     name_of(pp, tokens->items[0])->text,
                     name_of(pp, tokens->items[tokens->count > 0])->text);
    else if (rule->run)
        rule->run((Pragma){pp, at, tokens->items + 1 + rule->is_gcc});
    else
        pass_to_parser(pp, at, tokens);
    release_list(pp, tokens);
}

void run_pragma(Preprocessor *pp, Position at) {
    TokenList *tokens = read_pragma(pp);
    end_directive(pp);
    obey(pp, at, tokens);
}

// Reads the pragma in a string, with the file and all expansions set aside (C17 6.10.9).
static TokenList *read_quoted_pragma(Preprocessor *pp, const Name *string, Position at) {
    pp->text.length = 0;
    for (const char *text = strchr(string->text, '"') + 1; text < string->text + string->length - 1;
         text++) {
        text += text[0] == '\\' && (text[1] == '\\' || text[1] == '"');
        buffer_byte(&pp->text, *text);
    }
    Lexer outer = pp->lexer;
    __typeof__(pp->contexts) contexts = pp->contexts;
    memset(&pp->contexts, 0, sizeof pp->contexts);
    pp->lexer = lexer_for_copy(pp, "<_Pragma>", buffer_contents(&pp->text), in_system_header(pp));
    TokenList *tokens = read_pragma(pp);
    pp->lexer = outer;
    pp->contexts = contexts;
    for (uint32_t i = 0; i < tokens->count; i++)
        tokens->items[i].position = at;
    return tokens;
}

void run_pragma_operator(Preprocessor *pp, Token word) {
    enter_nesting(pp);
    Token string = word;
    bool is_valid = kind_of(pp, next_expanded(pp)) == TOKEN_OPEN_PAREN &&
                    kind_of(pp, string = next_expanded(pp)) == TOKEN_STRING &&
                    kind_of(pp, next_expanded(pp)) == TOKEN_CLOSE_PAREN;
    pp->nesting--;
    if (is_valid)
        obey(pp, word.position, read_quoted_pragma(pp, name_of(pp, string), word.position));
    else
        diag_error(pp->diag, word.position, "_Pragma takes a parenthesized string literal");
}
