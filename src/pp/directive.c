// Telling the directives apart, and the small ones: #line, line markers, #error, #warning, #ident.
#include "pp/state.h"

static const char *const directive_names[DIRECTIVE_COUNT] = {
    "",      "if",      "ifdef",  "ifndef",  "elif",         "elifdef", "elifndef", "else",
    "endif", "define",  "undef",  "include", "include_next", "import",  "embed",    "line",
    "error", "warning", "pragma", "ident",   "sccs",         "assert",  "unassert"};

const char *directive_name(Directive directive) {
    return directive_names[directive];
}

// The common directives each have a place of their own.
static inline DirectiveWord *place_of(Preprocessor *pp, const char *text) {
    return &pp->directive_words[(text[0] ^ text[2]) & (DIRECTIVE_PLACES - 1)];
}

void name_directives(Preprocessor *pp) {
    bool has_elifdef = !pp->dialect->is_strict || pp->dialect->standard >= STANDARD_C23;
    for (unsigned i = DIRECTIVE_COUNT; --i >= DIRECTIVE_IF;) {
        if (!has_elifdef && (i == DIRECTIVE_ELIFDEF || i == DIRECTIVE_ELIFNDEF))
            continue;
        Name *name = pp_intern(pp, str_from(directive_names[i]));
        name->pp_flags = (uint8_t)i;
        if (name->length < sizeof(uint64_t))
            *place_of(pp, name->text) =
                (DirectiveWord){load_word(name->text), ((uint64_t)1 << 8 * name->length) - 1,
                                (uint32_t)((char *)name - pp->names.base), name->length};
    }
}

Token lex_directive_word(Preprocessor *pp) {
    const char *text = pp->lexer.cursor;
    text += mask_first(~bytes_mask(bytes_equal(bytes_load(text), ' ')));
    const DirectiveWord *word = place_of(pp, text);
    if (UNLIKELY(!word->length || (load_word(text) & word->mask) != word->bytes ||
                 (uint8_t)text[word->length] > ' '))
        return lex_token(pp);
    pp->lexer.cursor = text + word->length;
    pp->lexer.flags = 0;
    return (Token){position_of(pp, text), word->name};
}

void expect_line_end(Preprocessor *pp, Directive directive) {
    if (pp->contexts.count == 0 && *pp->lexer.cursor == '\n')
        return;
    bool is_label = directive == DIRECTIVE_ELSE || directive == DIRECTIVE_ENDIF;
    bool expands = directive >= DIRECTIVE_INCLUDE && directive <= DIRECTIVE_LINE;
    Token token = expands ? next_expanded(pp) : next_unexpanded(pp);
    if (!is_end(pp, token))
        diag_violation(pp->diag, is_label ? WARNING_ENDIF_LABELS : WARNING_ALWAYS, token.position,
                       "extra tokens at end of #%s directive", directive_name(directive));
}

// Has the next line read as `place`.
static void renumber(Preprocessor *pp, Place place, Position included_at, MarkerFlag flag) {
    skip_line(pp);
    Position start = position_of(pp, MIN(pp->lexer.cursor + 1, pp->lexer.end));
    sources_renumber(pp->sources, start, place, included_at);
    LAST(&pp->inclusions).is_system = place.is_system;
    print_marker(pp, start, flag);
}

void mark_system_header(Preprocessor *pp, Position at) {
    Place place = sources_place(pp->sources, position_of(pp, pp->lexer.cursor));
    place.line++;
    place.is_system = true;
    renumber(pp, place, sources_included_at(pp->sources, at), MARKER_PLAIN);
}

static bool read_line_number(Preprocessor *pp, Token token, const char *user, Place *place) {
    const Name *name = name_of(pp, token);
    if (name->kind != TOKEN_NUMBER || strspn(name->text, "0123456789'") != name->length) {
        if (name->kind == TOKEN_END)
            diag_error(pp->diag, token.position, "unexpected end of file after %s", user);
        else
            diag_error(pp->diag, token.position, "\"%s\" after %s is not a positive integer",
                       name->text, user);
        return false;
    }
    uint64_t line = 0;
    for (const char *digit = name->text; *digit && line <= UINT32_MAX; digit++)
        if (*digit != '\'')
            line = line * 10 + (uint64_t)(*digit - '0');
    if (line > UINT32_MAX)
        diag_violation(pp->diag, WARNING_ALWAYS, token.position, "line number out of range");
    place->line = (uint32_t)line;
    return true;
}

static bool read_file_name(Preprocessor *pp, Token token, Place *place) {
    if (is_plain_string(pp, token)) {
        pp->text.length = 0;
        literal_append_string(literal_of(pp, token), ENCODING_UTF8, &pp->text);
        place->path = arena_string(&pp->arena, buffer_contents(&pp->text));
    } else if (!is_end(pp, token)) {
        diag_error(pp->diag, token.position, "\"%s\" is not a valid filename",
                   name_of(pp, token)->text);
        return false;
    }
    return true;
}

static void run_line(Preprocessor *pp, Position at) {
    Place place = sources_place(pp->sources, at);
    Token number = next_expanded(pp);
    if (!read_line_number(pp, number, "#line", &place) ||
        !read_file_name(pp, next_expanded(pp), &place))
        return;
    if (place.line - 1 >= (pp->dialect->standard >= STANDARD_C99 ? INT32_MAX : INT16_MAX))
        diag_violation(pp->diag, WARNING_PEDANTIC, number.position, "line number out of range");
    expect_line_end(pp, DIRECTIVE_LINE);
    renumber(pp, place, sources_included_at(pp->sources, at), MARKER_PLAIN);
}

// # 12 "file.h" 1 3 4, where 1 enters a file, 2 returns to one, and 3 marks a system header.
static void run_line_marker(Preprocessor *pp, Token number) {
    if (pp->is_pedantic && pp->options->language < PP_PREPROCESSED)
        diag_violation(pp->diag, WARNING_PEDANTIC, number.position,
                       "style of line directive is a GCC extension");
    Place place = sources_place(pp->sources, number.position);
    Token file = next_expanded(pp);
    if (!read_line_number(pp, number, "#", &place) || !read_file_name(pp, file, &place))
        return;
    place.is_system &= is_end(pp, file);
    MarkerFlag change = MARKER_PLAIN;
    int last = 0;
    for (Token token = lex_token(pp); !is_end(pp, token); token = lex_token(pp)) {
        const Name *name = name_of(pp, token);
        int flag = name->length == 1 ? name->text[0] - '0' : 0;
        if (flag <= last || flag > 4 || (flag == 2 && last) || (flag == 4 && last != 3)) {
            diag_error(pp->diag, token.position, "invalid flag \"%s\" in line directive",
                       name->text);
            return;
        }
        change = flag <= MARKER_LEAVE ? (MarkerFlag)flag : change;
        place.is_system |= flag == 3;
        last = flag;
    }
    Inclusion *inclusion = &LAST(&pp->inclusions);
    Position included_at = sources_included_at(pp->sources, number.position);
    if (change == MARKER_ENTER) {
        inclusion->marker_depth++;
        included_at = number.position;
    } else if (change == MARKER_LEAVE && inclusion->marker_depth == 0) {
        diag_warning(pp->diag, WARNING_ALWAYS, number.position,
                     "file \"%s\" linemarker ignored due to incorrect nesting", place.path);
        return;
    } else if (change == MARKER_LEAVE) {
        inclusion->marker_depth--;
        included_at = sources_included_at(pp->sources, included_at);
    }
    renumber(pp, place, included_at, change);
}

static void run_message(Preprocessor *pp, Token word) {
    skip_space(pp);
    const char *text = pp->lexer.cursor;
    skip_line(pp);
    pp->text.length = 0;
    for (; (text = skip_splices(text)) < pp->lexer.cursor; text++)
        if (*text != '\r')
            buffer_byte(&pp->text, *text == '\n' ? ' ' : *text);
    if (directive_of(pp, word) == DIRECTIVE_ERROR)
        diag_error(pp->diag, word.position, "#error %s", buffer_terminate(&pp->text));
    else
        diag_warning(pp->diag, WARNING_CPP, word.position, "#warning %s",
                     buffer_terminate(&pp->text));
}

static void run_ident(Preprocessor *pp, Token word) {
    Token string = next_expanded(pp);
    if (is_plain_string(pp, string))
        print_directive(pp, word.position, DIRECTIVE_IDENT, &(TokenList){&string, 1, 1});
    else
        diag_error(pp->diag, word.position, "invalid #%s directive", name_of(pp, word)->text);
    expect_line_end(pp, directive_of(pp, word));
}

static void check_extension(Preprocessor *pp, Token word) {
    Directive directive = directive_of(pp, word);
    if (directive == DIRECTIVE_INCLUDE_NEXT || directive == DIRECTIVE_IMPORT ||
        directive >= DIRECTIVE_IDENT ||
        ((directive == DIRECTIVE_WARNING || directive == DIRECTIVE_EMBED) &&
         pp->dialect->standard < STANDARD_C23))
        diag_violation(pp->diag, WARNING_PEDANTIC, word.position, "#%s is a GCC extension",
                       directive_name(directive));
    if (pp->arguments_being_read)
        diag_violation(pp->diag, WARNING_PEDANTIC, word.position,
                       "embedding a directive within macro arguments is not portable");
}

// In assembly a # may begin a comment, and in preprocessed text it may have come out of a macro.
static bool is_text(const Preprocessor *pp, const Name *word) {
    if (is_assembly(pp))
        return (!word->pp_flags || word->pp_flags >= DIRECTIVE_ASSERT) && word->kind != TOKEN_END;
    return pp->options->language == PP_PREPROCESSED && word->kind != TOKEN_NUMBER &&
           word->pp_flags < DIRECTIVE_PRAGMA && word->pp_flags != DIRECTIVE_DEFINE &&
           word->pp_flags != DIRECTIVE_UNDEF && word->pp_flags != DIRECTIVE_LINE;
}

static void dispatch(Preprocessor *pp, Token hash, Token word) {
    const Name *name = name_of(pp, word);
    bool has_macros = pp->options->language != PP_PREPROCESSED;
    switch ((Directive)name->pp_flags) {
    case DIRECTIVE_NONE:
        if (name->kind == TOKEN_NUMBER)
            run_line_marker(pp, word);
        else if (name->kind != TOKEN_END)
            diag_error(pp->diag, word.position, "invalid preprocessing directive #%s", name->text);
        break;
    case DIRECTIVE_DEFINE:
        if (has_macros)
            run_define(pp);
        break;
    case DIRECTIVE_UNDEF:
        run_undef(pp);
        break;
    case DIRECTIVE_INCLUDE:
    case DIRECTIVE_INCLUDE_NEXT:
    case DIRECTIVE_IMPORT:
        run_include(pp, word);
        break;
    case DIRECTIVE_EMBED:
        run_embed(pp, word);
        break;
    case DIRECTIVE_LINE:
        run_line(pp, hash.position);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING:
        run_message(pp, word);
        break;
    case DIRECTIVE_PRAGMA:
        run_pragma(pp, word.position);
        break;
    case DIRECTIVE_IDENT:
    case DIRECTIVE_SCCS:
        run_ident(pp, word);
        break;
    case DIRECTIVE_ASSERT:
    case DIRECTIVE_UNASSERT:
        run_assertion(pp, word);
        break;
    default:
        run_conditional(pp, hash, word);
    }
}

void end_directive(Preprocessor *pp) {
    if (!pp->lexer.in_directive)
        return;
    if (pp->contexts.count)
        drop_contexts(pp, 0);
    if (*pp->lexer.cursor != '\n')
        skip_line(pp);
    pp->lexer.in_directive = false;
    pp->pending_spacing = 0;
}

bool run_directive(Preprocessor *pp, Token hash) {
    Lexer before = pp->lexer;
    pp->lexer.in_directive = true;
    Token word = lex_directive_word(pp);
    if (UNLIKELY(pp->options->language != PP_C) && is_text(pp, name_of(pp, word))) {
        pp->lexer = before;
        return false;
    }
    if (UNLIKELY(pp->is_pedantic))
        check_extension(pp, word);
    dispatch(pp, hash, word);
    end_directive(pp);
    return true;
}
