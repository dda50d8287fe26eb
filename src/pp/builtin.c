// The macros whose value is worked out when they are used, from __LINE__ to __has_include.
#include "pp/state.h"

#include <stdlib.h>
#include <time.h>

#define LAST_SECOND_OF_9999 253402300799

static const struct {
    const char *name;
    MacroKind kind;
} dynamic_macros[] = {
    {"__VA_ARGS__", MACRO_VARIADIC_WORD},
    {"__VA_OPT__", MACRO_VARIADIC_WORD},
    {"_Pragma", MACRO_PRAGMA},
    {"__FILE__", MACRO_FILE},
    {"__FILE_NAME__", MACRO_FILE_NAME},
    {"__BASE_FILE__", MACRO_BASE_FILE},
    {"__DATE__", MACRO_DATE},
    {"__TIME__", MACRO_TIME},
    {"__TIMESTAMP__", MACRO_TIMESTAMP},
    {"__LINE__", MACRO_LINE},
    {"__COUNTER__", MACRO_COUNTER},
    {"__INCLUDE_LEVEL__", MACRO_INCLUDE_LEVEL},
    {"__has_include", MACRO_HAS_INCLUDE},
    {"__has_include_next", MACRO_HAS_INCLUDE_NEXT},
    {"__has_embed", MACRO_HAS_EMBED},
    {"__has_attribute", MACRO_HAS_ATTRIBUTE},
    {"__has_cpp_attribute", MACRO_HAS_ATTRIBUTE},
    {"__has_c_attribute", MACRO_HAS_C_ATTRIBUTE},
    {"__has_builtin", MACRO_HAS_BUILTIN},
};

void define_dynamic_macros(Preprocessor *pp) {
    for (size_t i = 0; i < COUNT_OF(dynamic_macros); i++) {
        Macro *macro = NEW(&pp->arena, Macro);
        macro->kind = dynamic_macros[i].kind;
        pp_intern(pp, str_from(dynamic_macros[i].name))->macro = macro;
    }
}

void append_quoted(Buffer *buffer, const char *text) {
    buffer_byte(buffer, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n' || *text == '\r')
            buffer_byte(buffer, '\\');
        buffer_byte(buffer, *text == '\n' ? 'n' : *text == '\r' ? 'r' : *text);
    }
    buffer_byte(buffer, '"');
}

static struct tm time_of_translation(Preprocessor *pp, Position at) {
    struct tm parts;
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    if (!epoch) {
        if (!pp->start_time)
            pp->start_time = time(NULL);
        return *localtime_r(&(time_t){pp->start_time}, &parts);
    }
    char *end;
    time_t seconds = strtoll(epoch, &end, 10);
    if (end == epoch || *end || seconds < 0 || seconds > LAST_SECOND_OF_9999)
        diag_fatal(pp->diag, at,
                   "environment variable 'SOURCE_DATE_EPOCH' must expand to a non-negative integer "
                   "less than or equal to %ld",
                   LAST_SECOND_OF_9999);
    return *gmtime_r(&seconds, &parts);
}

// The names of months and days are English whatever the locale, as asctime has them.
static const char *spell_time(Preprocessor *pp, MacroKind kind, Token token) {
    diag_warning(pp->diag, WARNING_DATE_TIME, token.position,
                 "macro \"%s\" might prevent reproducible builds", name_of(pp, token)->text);
    struct tm parts = time_of_translation(pp, token.position);
    const SourceFile *file = LAST(&pp->inclusions).found.file;
    struct stat status;
    if (kind == MACRO_TIMESTAMP && !getenv("SOURCE_DATE_EPOCH") && file &&
        stat(file->path, &status) == 0)
        localtime_r(&status.st_mtime, &parts);
    char text[64] = "??? ??? ?? ??:??:?? ????";
    asctime_r(&parts, text);
    if (kind == MACRO_DATE)
        return arena_format(&pp->arena, "%.7s%.4s", text + 4, text + 20);
    return kind == MACRO_TIME ? arena_string(&pp->arena, (Str){text + 11, 8})
                              : arena_string(&pp->arena, (Str){text, 24});
}

static bool expect_paren(Preprocessor *pp, Token found, TokenKind kind, const char *user) {
    if (kind_of(pp, found) != kind)
        diag_error(pp->diag, found.position, "missing '%s' after \"%s\"%s",
                   token_kind_spelling(kind), user, kind == TOKEN_CLOSE_PAREN ? " operand" : "");
    return kind_of(pp, found) == kind;
}

static int has_file(Preprocessor *pp, Token word, MacroKind kind) {
    const char *user = name_of(pp, word)->text;
    if (!pp->lexer.in_directive)
        diag_error(pp->diag, word.position, "\"%s\" used outside of preprocessing directive", user);
    if (!expect_paren(pp, next_expanded(pp), TOKEN_OPEN_PAREN, user))
        return 0;
    HeaderName name = read_header_name(pp, user);
    if (name.text && kind == MACRO_HAS_EMBED)
        return has_embed(pp, name);
    return name.text && expect_paren(pp, next_expanded(pp), TOKEN_CLOSE_PAREN, user) &&
           search_header(pp, name, kind == MACRO_HAS_INCLUDE_NEXT).file;
}

static long has_feature(Preprocessor *pp, Token word, FeatureQuery query) {
    const char *user = name_of(pp, word)->text;
    if (!expect_paren(pp, next_expanded(pp), TOKEN_OPEN_PAREN, user))
        return 0;
    Str scope = STR("");
    Token name = next_expanded(pp);
    Token after = is_word(pp, name) ? next_expanded(pp) : name;
    if (query != QUERY_BUILTIN && kind_of(pp, after) == TOKEN_COLON &&
        kind_of(pp, next_expanded(pp)) == TOKEN_COLON) {
        scope = name_str(name_of(pp, name));
        name = next_expanded(pp);
        after = next_expanded(pp);
    }
    if (!is_word(pp, name)) {
        diag_error(pp->diag, name.position, "macro \"%s\" requires an identifier", user);
        return 0;
    }
    FeatureAnswer *answer = pp->options->answer_feature;
    if (!expect_paren(pp, after, TOKEN_CLOSE_PAREN, user) || !answer)
        return 0;
    return answer(pp->dialect, query, scope, name_str(name_of(pp, name)));
}

const char *dynamic_string(Preprocessor *pp, MacroKind kind, Token token) {
    if (kind >= MACRO_DATE)
        return spell_time(pp, kind, token);
    if (kind == MACRO_BASE_FILE)
        return path_map_prefix(&pp->arena, &pp->options->prefix_maps, pp->main_file->path);
    const char *path = sources_place(pp->sources, token.position).path;
    return kind == MACRO_FILE ? path_map_prefix(&pp->arena, &pp->options->prefix_maps, path)
                              : path_base_name(path);
}

static const char *string_value(Preprocessor *pp, MacroKind kind, Token token) {
    const char *value = dynamic_string(pp, kind, token);
    if (pp->recording && kind >= MACRO_DATE)
        pp->recording->reads_times = true;
    else if (pp->recording)
        PUSH(&pp->arena, &pp->recording->strings, (RecordedString){kind, token, value});
    return value;
}

static int64_t number_value(Preprocessor *pp, MacroKind kind, Token token) {
    switch (kind) {
    case MACRO_LINE:
        return sources_place(pp->sources, token.position).line;
    case MACRO_COUNTER:
        if (prints_unexpanded(pp))
            diag_error(pp->diag, token.position,
                       "__COUNTER__ expanded inside directive with -fdirectives-only");
        return pp->counter++;
    case MACRO_INCLUDE_LEVEL:
        return pp->inclusions.count - 1 + LAST(&pp->inclusions).marker_depth;
    case MACRO_HAS_ATTRIBUTE:
        return has_feature(pp, token, QUERY_ATTRIBUTE);
    case MACRO_HAS_C_ATTRIBUTE:
        return has_feature(pp, token, QUERY_C_ATTRIBUTE);
    case MACRO_HAS_BUILTIN:
        return has_feature(pp, token, QUERY_BUILTIN);
    default:
        return has_file(pp, token, kind);
    }
}

void expand_dynamic(Preprocessor *pp, MacroKind kind, Token *token) {
    // Finding the token's place takes a search for each expansion around it.
    charge_expansion(pp, 4 * (size_t)pp->contexts.count);
    enter_nesting(pp);
    bool is_string = kind <= MACRO_TIMESTAMP;
    int64_t number = is_string ? 0 : number_value(pp, kind, *token);
    pp->nesting--;
    pp->text.length = 0;
    if (is_string)
        append_quoted(&pp->text, string_value(pp, kind, *token));
    else
        buffer_decimal(&pp->text, number);
    token->name_and_flags = (token->name_and_flags & TOKEN_SPACING) |
                            names_intern_unpadded(&pp->names, buffer_contents(&pp->text),
                                                  is_string ? TOKEN_STRING : TOKEN_NUMBER);
}
