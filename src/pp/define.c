// #define and #undef: keeping a definition as text, and parsing it when it is needed.
#include "pp/state.h"

#include <ctype.h>

Token read_macro_name(Preprocessor *pp, Directive directive) {
    Token token = lex_token(pp);
    Name *name = name_of(pp, token);
    bool changes = directive == DIRECTIVE_DEFINE || directive == DIRECTIVE_UNDEF;
    if (name->kind == TOKEN_END)
        diag_error(pp->diag, token.position, "no macro name given in #%s directive",
                   directive_name(directive));
    else if (name->kind < TOKEN_IDENTIFIER)
        diag_error(pp->diag, token.position, "macro names must be identifiers");
    else if (name == pp->defined && changes)
        diag_error(pp->diag, token.position, "\"defined\" cannot be used as a macro name");
    else if (name->macro && name->macro->kind == MACRO_POISONED)
        diag_error(pp->diag, token.position, "attempt to use poisoned \"%s\"", name->text);
    else if (name->macro && name->macro->kind == MACRO_VARIADIC_WORD && changes)
        diag_error(pp->diag, token.position, "\"%s\" cannot be used as a macro name", name->text);
    else
        return token;
    return (Token){token.position, pp->end_name};
}

typedef struct {
    Preprocessor *pp;
    Macro *macro;
    TokenList *parameters;
    TokenList *body;
    unsigned option_depth; // of parentheses, inside __VA_OPT__
    bool is_fresh;         // parsed where it stands, and not on its first use
} Definition;

static bool refuse(Definition *definition, Token at, const char *message) {
    diag_error(definition->pp->diag, at.position, "%s", message);
    return false;
}

static bool refuse_parameter(Preprocessor *pp, Token found, const char *expected) {
    if (is_end(pp, found))
        diag_error(pp->diag, found.position, "expected %s before end of line", expected);
    else
        diag_error(pp->diag, found.position, "expected %s, found \"%s\"", expected,
                   name_of(pp, found)->text);
    return false;
}

static void check_variadic(Preprocessor *pp, Token ellipsis, bool is_named) {
    if (is_named)
        diag_violation(pp->diag, WARNING_VARIADIC_MACROS, ellipsis.position,
                       "ISO C does not permit named variadic macros");
    else if (pp->dialect->standard < STANDARD_C99)
        diag_violation(pp->diag, WARNING_VARIADIC_MACROS, ellipsis.position,
                       "anonymous variadic macros were introduced in C99");
}

static bool parse_parameters(Definition *definition) {
    Preprocessor *pp = definition->pp;
    lex_token(pp);
    Token token = lex_token(pp);
    if (kind_of(pp, token) == TOKEN_CLOSE_PAREN)
        return true;
    for (;; token = lex_token(pp)) {
        Token parameter = with_spacing(token, 0);
        bool is_named = is_word(pp, token);
        if (is_named)
            token = lex_token(pp);
        else if (kind_of(pp, token) == TOKEN_ELLIPSIS)
            parameter.name_and_flags = (uint32_t)((char *)pp->va_args - pp->names.base);
        else
            return refuse_parameter(pp, token, "parameter name");
        if (is_named && name_of(pp, parameter) == pp->va_args)
            diag_violation(pp->diag, WARNING_ALWAYS, parameter.position,
                           "__VA_ARGS__ can only appear in the expansion of a C99 variadic macro");
        if (definition->parameters->count == MAX_PARAMETERS)
            return refuse(definition, token, "a macro has more than 65535 parameters");
        PUSH(&pp->arena, definition->parameters, parameter);
        if (kind_of(pp, token) == TOKEN_ELLIPSIS) {
            definition->macro->is_variadic = true;
            if (pp->is_pedantic)
                check_variadic(pp, token, is_named);
            token = lex_token(pp);
            return kind_of(pp, token) == TOKEN_CLOSE_PAREN ||
                   refuse_parameter(pp, token, "')' after \"...\"");
        }
        if (kind_of(pp, token) != TOKEN_COMMA)
            return kind_of(pp, token) == TOKEN_CLOSE_PAREN ||
                   refuse_parameter(pp, token, "',' or ')'");
    }
}

// Points each parameter's name at a mark that holds its index and what the name meant before.
static bool mark_parameters(Definition *definition) {
    Preprocessor *pp = definition->pp;
    RESERVE(&pp->arena, &pp->parameter_marks, definition->parameters->count);
    for (uint32_t i = 0; i < definition->parameters->count; i++) {
        Token parameter = definition->parameters->items[i];
        Name *name = name_of(pp, parameter);
        if (name->macro && name->macro->kind == MACRO_PARAMETER) {
            diag_error(pp->diag, parameter.position, "duplicate macro parameter \"%s\"",
                       name->text);
            return false;
        }
        PUSH(&pp->arena, &pp->parameter_marks,
             (Macro){.kind = MACRO_PARAMETER, .parameter_count = i, .hidden = name->macro});
        name->macro = &LAST(&pp->parameter_marks);
    }
    return true;
}

static void unmark_parameters(Definition *definition) {
    Preprocessor *pp = definition->pp;
    for (uint32_t i = 0; i < pp->parameter_marks.count; i++)
        name_of(pp, definition->parameters->items[i])->macro = pp->parameter_marks.items[i].hidden;
    pp->parameter_marks.count = 0;
}

static bool add_operation(Definition *definition, Token at, BodyOperation operation,
                          uint32_t index) {
    at.name_and_flags = (at.name_and_flags & TOKEN_AFTER_SPACE) | TOKEN_NO_EXPAND |
                        operation << BODY_OPERATION_SHIFT | index << BODY_PARAMETER_SHIFT;
    PUSH(&definition->pp->arena, definition->body, at);
    return true;
}

static BodyOperation last_operation(const Definition *definition) {
    return definition->body->count ? body_operation(LAST(definition->body)) : BODY_TOKEN;
}

// Takes back the # before an operand, which then stands in its place.
static bool take_hash(Definition *definition, Token *operand) {
    if (definition->body->count == 0 || last_operation(definition) != BODY_TOKEN ||
        kind_of(definition->pp, LAST(definition->body)) != TOKEN_HASH)
        return false;
    *operand = definition->body->items[--definition->body->count];
    return true;
}

static bool add_paste(Definition *definition, Token token) {
    BodyOperation last = last_operation(definition);
    if (definition->body->count == 0)
        return refuse(definition, token, "'##' cannot appear at either end of a macro expansion");
    if (last == BODY_OPTION || last == BODY_STRINGIFIED_OPTION)
        return refuse(definition, token, "'##' cannot appear at either end of __VA_OPT__");
    if (last == BODY_EXPANDED_ARGUMENT)
        LAST(definition->body).name_and_flags += (BODY_RAW_ARGUMENT - last) << BODY_OPERATION_SHIFT;
    return last == BODY_PASTE || add_operation(definition, token, BODY_PASTE, 0);
}

static bool add_option(Definition *definition, Token token) {
    Preprocessor *pp = definition->pp;
    if (definition->option_depth)
        return refuse(definition, token, "__VA_OPT__ may not appear in a __VA_OPT__");
    if (pp->dialect->is_strict && pp->dialect->standard < STANDARD_C23)
        diag_violation(pp->diag, WARNING_PEDANTIC, token.position,
                       "__VA_OPT__ is not available until C23");
    if (kind_of(pp, lex_token(pp)) != TOKEN_OPEN_PAREN)
        return refuse(definition, token, "__VA_OPT__ must be followed by an open parenthesis");
    definition->option_depth = 1;
    BodyOperation operation = take_hash(definition, &token) ? BODY_STRINGIFIED_OPTION : BODY_OPTION;
    return add_operation(definition, token, operation, 0);
}

static bool add_to_body(Definition *definition, Token token) {
    Preprocessor *pp = definition->pp;
    const Name *name = name_of(pp, token);
    MacroKind meaning = name->macro ? name->macro->kind : MACRO_OBJECT;
    if (meaning == MACRO_PARAMETER) {
        BodyOperation operation =
            last_operation(definition) == BODY_PASTE ? BODY_RAW_ARGUMENT : BODY_EXPANDED_ARGUMENT;
        if (take_hash(definition, &token))
            operation = BODY_STRINGIFIED_ARGUMENT;
        return add_operation(definition, token, operation, name->macro->parameter_count);
    }
    if (name->kind == TOKEN_HASH_HASH)
        return add_paste(definition, token);
    if (name == pp->va_opt && definition->macro->is_variadic)
        return add_option(definition, token);
    if (meaning == MACRO_VARIADIC_WORD || (meaning == MACRO_POISONED && definition->is_fresh))
        report_forbidden_word(pp, token);
    if (definition->option_depth) {
        definition->option_depth +=
            (name->kind == TOKEN_OPEN_PAREN) - (name->kind == TOKEN_CLOSE_PAREN);
        if (definition->option_depth == 0 && last_operation(definition) == BODY_PASTE)
            return refuse(definition, token, "'##' cannot appear at either end of __VA_OPT__");
        if (definition->option_depth == 0)
            return add_operation(definition, with_spacing(token, 0), BODY_OPTION_END, 0);
    }
    PUSH(&pp->arena, definition->body, token);
    return true;
}

// Under -CC a comment is a token of the body, unless it stands beside an operator.
static Token lex_body_token(Definition *definition) {
    Preprocessor *pp = definition->pp;
    if (!pp->keeps_macro_comments)
        return lex_token(pp);
    TokenList *body = definition->body;
    bool follows_hash = body->count && last_operation(definition) == BODY_TOKEN &&
                        kind_of(pp, LAST(body)) == TOKEN_HASH;
    pp->is_in_body = !follows_hash && last_operation(definition) != BODY_PASTE;
    Token token = lex_token(pp);
    pp->is_in_body = false;
    while (kind_of(pp, token) == TOKEN_HASH_HASH && body->count &&
           last_operation(definition) == BODY_TOKEN && is_comment(pp, LAST(body)))
        body->count--;
    return token;
}

static bool parse_body(Definition *definition) {
    Preprocessor *pp = definition->pp;
    bool hash_is_operator = definition->macro->kind == MACRO_FUNCTION && !is_assembly(pp);
    for (Token token = with_spacing(lex_body_token(definition), 0); !is_end(pp, token);) {
        if (!add_to_body(definition, token))
            return false;
        Token next = lex_body_token(definition);
        const Name *name = name_of(pp, next);
        if (kind_of(pp, token) == TOKEN_HASH && hash_is_operator &&
            !(name->macro && name->macro->kind == MACRO_PARAMETER) &&
            !(name == pp->va_opt && definition->macro->is_variadic))
            return refuse(definition, token, "'#' is not followed by a macro parameter");
        token = next;
    }
    if (definition->option_depth)
        return refuse(definition, LAST(definition->body), "unterminated __VA_OPT__");
    return last_operation(definition) != BODY_PASTE ||
           refuse(definition, LAST(definition->body),
                  "'##' cannot appear at either end of a macro expansion");
}

// Parses the rest of the line as the definition of `macro`.
static bool parse_definition(Preprocessor *pp, Macro *macro, bool is_fresh) {
    Definition definition = {pp, macro, acquire_list(pp), acquire_list(pp), 0, is_fresh};
    bool is_valid = (macro->kind == MACRO_OBJECT || parse_parameters(&definition)) &&
                    mark_parameters(&definition) && parse_body(&definition);
    unmark_parameters(&definition);
    TokenList *tokens = definition.body;
    macro->body_count = tokens->count = is_valid ? tokens->count : 0;
    macro->parameter_count = definition.parameters->count;
    for (uint32_t i = 0; i < macro->parameter_count; i++)
        PUSH(&pp->arena, tokens, definition.parameters->items[i]);
    macro->body = arena_copy(&pp->arena, tokens->items, tokens->count * sizeof(Token));
    release_list(pp, tokens);
    release_list(pp, definition.parameters);
    return is_valid;
}

void define_parse(Preprocessor *pp, Macro *macro) {
    Lexer outer = pp->lexer;
    pp->lexer = lexer_for((Str){macro->text, macro->origin.size}, macro->origin.body, true);
    parse_definition(pp, macro, false);
    pp->lexer = outer;
}

static bool is_ascii(const Name *name) {
    for (uint32_t i = 0; i < name->length; i++)
        if (name->text[i] & 0x80)
            return false;
    return true;
}

Str written_spelling(const Preprocessor *pp, const Macro *macro, Token item) {
    BodyOperation operation = body_operation(item);
    Token word =
        operation == BODY_TOKEN
            ? item
            : macro->body[macro->body_count + (item.name_and_flags >> BODY_PARAMETER_SHIFT)];
    const Name *name = name_of(pp, word);
    if (name->kind != TOKEN_IDENTIFIER || is_ascii(name))
        return name_str(name);
    Position at = operation == BODY_STRINGIFIED_ARGUMENT ? word.position : item.position;
    const char *start = macro->text + (at - macro->origin.body);
    const char *end = start;
    while (isalnum((uint8_t)*end) || *end == '_' || *end == '$' || *end & 0x80 ||
           (*end == '\\' && (end[1] | 0x20) == 'u'))
        end++;
    size_t length = (size_t)(end - start);
    return *end == '\\' || !memchr(start, '\\', length) ? name_str(name) : (Str){start, length};
}

static bool are_same(Preprocessor *pp, Macro *a, Macro *b) {
    if (a->kind != b->kind)
        return false;
    if (str_equal((Str){a->text, a->origin.size}, (Str){b->text, b->origin.size}))
        return true;
    if (!a->body)
        define_parse(pp, a);
    if (!b->body)
        define_parse(pp, b);
    bool is_same = a->body_count == b->body_count && a->parameter_count == b->parameter_count &&
                   a->is_variadic == b->is_variadic;
    for (uint32_t i = 0; is_same && i < a->body_count + a->parameter_count; i++)
        is_same =
            a->body[i].name_and_flags == b->body[i].name_and_flags &&
            (body_operation(a->body[i]) >= BODY_PASTE ||
             str_equal(written_spelling(pp, a, a->body[i]), written_spelling(pp, b, b->body[i])));
    return is_same;
}

// gcc lets a build pin the macros that name a file or a time, with a warning that has a switch.
static Warning warning_for_builtin(const Macro *macro) {
    bool may_be_pinned = macro->kind >= MACRO_FILE && macro->kind <= MACRO_TIMESTAMP;
    return may_be_pinned ? WARNING_BUILTIN_MACRO_REDEFINED : WARNING_ALWAYS;
}

static void check_redefinition(Preprocessor *pp, Token token, Macro *macro) {
    Macro *old = name_of(pp, token)->macro;
    if (in_system_header(pp) || are_same(pp, old, macro))
        return;
    diag_violation(pp->diag, warning_for_builtin(old), token.position, "\"%s\" redefined",
                   macro->origin.name);
    if (old->origin.body)
        diag_note(pp->diag, macro_name_position(old),
                  "this is the location of the previous definition");
}

static inline Macro *new_macro(Preprocessor *pp, const Name *name, const char *text) {
    Macro *macro = arena_allocate(&pp->arena, sizeof *macro);
    *macro = (Macro){.origin = {name->text, position_of(pp, text), 0},
                     .text = text,
                     .kind = *text == '(' ? MACRO_FUNCTION : MACRO_OBJECT};
    return macro;
}

void define_trusted_lines(Preprocessor *pp) {
    for (const char *line = pp->lexer.cursor; line < pp->lexer.end; line = ++pp->lexer.cursor) {
        const char *text = word_end(line);
        Token token = {position_of(pp, line),
                       names_intern(&pp->names, (Str){line, text - line}, TOKEN_IDENTIFIER)};
        Macro *macro = new_macro(pp, name_of(pp, token), text);
        pp->lexer.cursor = memchr(text, '\n', pp->lexer.end - text);
        macro->origin.size = (uint32_t)(pp->lexer.cursor - text);
        name_of(pp, token)->macro = macro;
        note_macro_change(pp, token);
    }
}

void run_define(Preprocessor *pp) {
    Token token = read_macro_name(pp, DIRECTIVE_DEFINE);
    if (is_end(pp, token))
        return;
    Name *name = name_of(pp, token);
    const char *text = skip_splices(pp->lexer.cursor);
    Macro *macro = new_macro(pp, name, text);
    if ((uint8_t)*text > ' ' && *text != '(' && *text != '/' && !is_assembly(pp))
        diag_violation(pp->diag, WARNING_ALWAYS, macro->origin.body,
                       "ISO C99 requires whitespace after the macro name");
    // A definition that may be faulty is parsed at once, since it may never be used.
    bool is_system = in_system_header(pp);
    bool is_suspect =
        pp->has_poison || (!is_system && (macro->kind == MACRO_FUNCTION || pp->is_pedantic));
    const char *end =
        is_suspect && !pp->has_poison && *text == '(' ? faultless_definition_end(text) : NULL;
    if (end) {
        pp->lexer.cursor = end;
    } else if (is_suspect || (!skip_line(pp) && !is_system)) {
        pp->lexer.cursor = text;
        if (!parse_definition(pp, macro, true))
            return;
    }
    macro->origin.size = (uint32_t)(MAX(pp->lexer.cursor, text) - text);
    if (name->macro)
        check_redefinition(pp, token, macro);
    name->macro = macro;
    if (!is_system && LAST(&pp->inclusions).found.file == pp->main_file &&
        diag_wants(pp->diag, WARNING_UNUSED_MACROS)) {
        PUSH(&pp->arena, &pp->watched_macros, macro);
        pp->tracks_uses = true;
    }
    note_macro_change(pp, token);
}

void run_undef(Preprocessor *pp) {
    Token token = read_macro_name(pp, DIRECTIVE_UNDEF);
    if (is_end(pp, token))
        return;
    Name *name = name_of(pp, token);
    if (name->macro && name->macro->kind > MACRO_FUNCTION)
        diag_warning(pp->diag, warning_for_builtin(name->macro), token.position,
                     "undefining \"%s\"", name->text);
    name->macro = NULL;
    expect_line_end(pp, DIRECTIVE_UNDEF);
    note_macro_change(pp, token);
}

void track_use(Preprocessor *pp, Token name) {
    Macro *macro = name_of(pp, name)->macro;
    if (macro)
        macro->was_used = true;
    if (pp->printer)
        print_macro_use(pp, name);
}

void report_unused_macros(Preprocessor *pp) {
    for (uint32_t i = 0; i < pp->watched_macros.count && !prints_unexpanded(pp); i++) {
        const Macro *macro = pp->watched_macros.items[i];
        if (!macro->was_used)
            diag_warning(pp->diag, WARNING_UNUSED_MACROS, macro_name_position(macro),
                         "macro \"%s\" is not used", macro->origin.name);
    }
    pp->watched_macros.count = 0;
}
