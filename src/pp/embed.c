// #embed and __has_embed (C23 6.10.4): a file's bytes as a list of numbers.
#include "pp/state.h"

typedef enum { EMBED_PREFIX, EMBED_SUFFIX, EMBED_IF_EMPTY, EMBED_LIMIT, EMBED_UNKNOWN } Parameter;

static const char *const parameter_names[] = {"prefix", "suffix", "if_empty", "limit"};

typedef struct {
    TokenList clauses[EMBED_UNKNOWN + 1];
    bool is_given[EMBED_UNKNOWN + 1];
    Token unknown;
    uint64_t limit;
} Parameters;

static Parameter parameter_named(Str name) {
    name = without_underscores(name);
    Parameter parameter = 0;
    while (parameter < EMBED_UNKNOWN && !str_equal(name, str_from(parameter_names[parameter])))
        parameter++;
    return parameter;
}

// Reads up to the parenthesis that matches one already read.
static bool read_clause(Preprocessor *pp, TokenList *clause) {
    for (int depth = 1;;) {
        Token token = next_expanded(pp);
        depth +=
            (kind_of(pp, token) == TOKEN_OPEN_PAREN) - (kind_of(pp, token) == TOKEN_CLOSE_PAREN);
        if (depth == 0 || is_end(pp, token))
            return depth == 0;
        token.name_and_flags |= TOKEN_NO_EXPAND;
        PUSH(&pp->arena, clause, token);
    }
}

static bool read_limit(Preprocessor *pp, Token word, Parameters *parameters) {
    const TokenList *clause = &parameters->clauses[EMBED_LIMIT];
    if (clause->count == 0)
        return false;
    uint32_t depth = pp->contexts.count;
    PUSH(&pp->arena, &pp->contexts,
         (Context){clause->items, clause->items + clause->count, .is_argument = true});
    bool is_valid = evaluate_count(pp, word, &parameters->limit);
    drop_contexts(pp, depth);
    return is_valid;
}

// Reads parameters up to a token of the kind `last`. Returns false after an error.
static bool read_parameters(Preprocessor *pp, TokenKind last, Parameters *parameters) {
    *parameters = (Parameters){.limit = UINT64_MAX};
    for (Token token = next_expanded(pp); kind_of(pp, token) != last;) {
        Token word = token;
        Parameter parameter = parameter_named(name_str(name_of(pp, word)));
        token = next_expanded(pp);
        if (kind_of(pp, token) == TOKEN_COLON) { // vendor::name
            parameter = EMBED_UNKNOWN;
            for (int i = 0; i < 3; i++)
                token = next_expanded(pp);
        }
        bool has_clause = kind_of(pp, token) == TOKEN_OPEN_PAREN;
        if (!is_word(pp, word) ||
            (parameter != EMBED_UNKNOWN && (!has_clause || parameters->is_given[parameter])) ||
            (has_clause && !read_clause(pp, &parameters->clauses[parameter])) ||
            (parameter == EMBED_LIMIT && !read_limit(pp, word, parameters))) {
            diag_error(pp->diag, word.position, "invalid or repeated embed parameter '%s'",
                       name_of(pp, word)->text);
            return false;
        }
        parameters->is_given[parameter] = true;
        if (parameter == EMBED_UNKNOWN)
            parameters->unknown = word;
        if (has_clause)
            token = next_expanded(pp);
    }
    return true;
}

// The file of a device or a pipe would be read to its end, which it may not have.
static const SourceFile *find_resource(Preprocessor *pp, HeaderName name) {
    if (str_starts_with(str_from(name.text), STR("/dev/")))
        diag_fatal(pp->diag, name.position, "%s: embedding a device is not supported", name.text);
    return search_header(pp, name, false).file;
}

int has_embed(Preprocessor *pp, HeaderName name) {
    Parameters parameters;
    if (!read_parameters(pp, TOKEN_CLOSE_PAREN, &parameters) || parameters.is_given[EMBED_UNKNOWN])
        return 0;
    const SourceFile *file = find_resource(pp, name);
    return !file ? 0 : MIN(file->saved.length, parameters.limit) ? 1 : 2;
}

static void append_clause(Preprocessor *pp, TokenList *tokens, const TokenList *clause) {
    for (uint32_t i = 0; i < clause->count; i++)
        PUSH(&pp->arena, tokens, clause->items[i]);
}

static void append_bytes(Preprocessor *pp, TokenList *tokens, Str bytes, Position at) {
    uint32_t numbers[UINT8_MAX + 1];
    for (int i = 0; i <= UINT8_MAX; i++) {
        pp->text.length = 0;
        buffer_decimal(&pp->text, i);
        numbers[i] = names_intern_unpadded(&pp->names, buffer_contents(&pp->text), TOKEN_NUMBER);
    }
    RESERVE(&pp->arena, tokens, 2 * bytes.length);
    for (size_t i = 0; i < bytes.length; i++) {
        tokens->items[tokens->count++] =
            (Token){at, numbers[(uint8_t)bytes.text[i]] | TOKEN_AFTER_SPACE};
        tokens->items[tokens->count++] = (Token){at, pp->single_punctuators[',']};
    }
    tokens->count--;
}

void run_embed(Preprocessor *pp, Token word) {
    HeaderName name = read_header_name(pp, "#embed");
    Parameters parameters;
    if (!name.text || !read_parameters(pp, TOKEN_END, &parameters))
        return;
    if (parameters.is_given[EMBED_UNKNOWN]) {
        diag_error(pp->diag, parameters.unknown.position, "unknown embed parameter '%s'",
                   name_of(pp, parameters.unknown)->text);
        return;
    }
    const SourceFile *file = find_resource(pp, name);
    if (!file) {
        include_file(pp, (Found){0}, name);
        return;
    }
    Str bytes = {file->saved.text, MIN(file->saved.length, parameters.limit)};
    if (bytes.length > MAX_EMBEDDED)
        diag_fatal(pp->diag, name.position, "%s: #embed exceeds the limit of %d bytes", name.text,
                   MAX_EMBEDDED);
    PUSH(&pp->arena, &pp->visits,
         (Visit){file->path, pp->inclusions.count, in_system_header(pp), !file->is_builtin});
    end_directive(pp);
    TokenList *tokens = acquire_list(pp);
    append_clause(pp, tokens, &parameters.clauses[bytes.length ? EMBED_PREFIX : EMBED_IF_EMPTY]);
    if (bytes.length) {
        append_bytes(pp, tokens, bytes, word.position);
        append_clause(pp, tokens, &parameters.clauses[EMBED_SUFFIX]);
    }
    if (tokens->count)
        tokens->items[0] = with_spacing(
            tokens->items[0], pp->arguments_being_read ? TOKEN_AFTER_SPACE : TOKEN_STARTS_LINE);
    pp->outermost_call = word.position;
    push_tokens(pp, tokens);
}
