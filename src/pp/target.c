// #pragma GCC target, and the pragmas that save and restore its choice. The preprocessor obeys
// them, because they define macros, and tells the parser only the set of features that results.
#include "pp/state.h"

static void define_feature_macro(Preprocessor *pp, Str name) {
    Lexer outer = pp->lexer;
    const char *line = arena_format(&pp->arena, "%.*s 1", STR_ARGS(name));
    pp->lexer = lexer_for_copy(pp, "<built-in>", str_from(line), true);
    run_define(pp);
    pp->lexer = outer;
}

static void switch_features(Preprocessor *pp, FeatureSet features) {
    const FeatureTable *table = pp->dialect->machine->features;
    for (unsigned i = 0; i < table->count; i++) {
        if (!table->rows[i].macros || !((features ^ pp->features) >> i & 1))
            continue;
        for (Str macros = str_from(table->rows[i].macros); macros.length != 0;) {
            Str macro = str_take_until(&macros, ' ');
            pp_intern(pp, macro)->macro = NULL;
            if (features >> i & 1)
                define_feature_macro(pp, macro);
        }
    }
    pp->features = features;
}

static void choose_target(Preprocessor *pp, Position at, const Token *operands) {
    FeatureChoice choice = {.features = pp->features};
    for (; !is_end(pp, *operands); operands++) {
        TokenKind kind = kind_of(pp, *operands);
        if (kind == TOKEN_OPEN_PAREN || kind == TOKEN_CLOSE_PAREN || kind == TOKEN_COMMA)
            continue;
        if (!is_plain_string(pp, *operands)) {
            diag_error(pp->diag, at, "'#pragma GCC target' takes only strings");
            return;
        }

        Str bad = features_choose_list(pp->dialect->machine->features, &choice,
                                       contents_of(pp, *operands));
        if (bad.text)
            diag_error(pp->diag, operands->position, "the target option '%.*s' is not supported",
                       STR_ARGS(bad));
    }
    switch_features(pp, choice.features);
}

void run_target_pragma(Preprocessor *pp, Position at, const Token *words) {
    if (is_spelled(pp, words[0], "target"))
        choose_target(pp, at, words + 1);
    else if (is_spelled(pp, words[0], "push_options"))
        PUSH(&pp->arena, &pp->saved_features, pp->features);
    else if (is_spelled(pp, words[0], "reset_options"))
        switch_features(pp, pp->dialect->features);
    else if (pp->saved_features.count != 0)
        switch_features(pp, pp->saved_features.items[--pp->saved_features.count]);
    else
        diag_warning(pp->diag, WARNING_PRAGMAS, at,
                     "'#pragma GCC pop_options' without a corresponding "
                     "'#pragma GCC push_options'");
}
