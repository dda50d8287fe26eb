// Conditional inclusion, and spotting the conditional that guards a whole header.
#include "pp/state.h"

static bool test(Preprocessor *pp, Token word, Name **guard) {
    Directive directive = directive_of(pp, word);
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF)
        return evaluate_condition(pp, word, guard);
    if (directive > DIRECTIVE_ELIF && pp->dialect->standard < STANDARD_C23)
        diag_violation(pp->diag, WARNING_PEDANTIC, word.position,
                       "#%s before C2X is a GCC extension", directive_name(directive));
    Token name = read_macro_name(pp, directive);
    if (is_end(pp, name))
        return false;
    expect_line_end(pp, directive);
    note_use(pp, name);
    if (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF)
        return is_defined(name_of(pp, name));
    *guard = name_of(pp, name);
    return !is_defined(*guard);
}

// Notes an #elif or #else of the innermost conditional. Returns whether its group is taken.
static bool continue_conditional(Preprocessor *pp, Token word) {
    Condition *condition = &LAST(&pp->conditions);
    if (condition->has_else) {
        diag_error(pp->diag, word.position, "#%s after #else", name_of(pp, word)->text);
        diag_note(pp->diag, condition->directive.position, "the conditional began here");
    }
    bool is_else = directive_of(pp, word) == DIRECTIVE_ELSE;
    condition->has_else |= is_else;
    condition->guard = NULL;
    if (is_else && !condition->is_skipped)
        expect_line_end(pp, DIRECTIVE_ELSE);
    if (condition->was_taken)
        return false;
    Name *unused;
    return condition->was_taken = is_else || test(pp, word, &unused);
}

// Returns whether the text after this #endif is taken.
static bool end_conditional(Preprocessor *pp) {
    Condition condition = pp->conditions.items[--pp->conditions.count];
    if (condition.is_skipped)
        return false;
    expect_line_end(pp, DIRECTIVE_ENDIF);
    if (condition.guard) {
        end_directive(pp);
        skip_space(pp);
        if (pp->lexer.cursor == pp->lexer.end)
            LAST(&pp->inclusions).found.file->guard = condition.guard;
    }
    return true;
}

// As in gcc, no comment begins in a header's name, even in skipped text.
static void skip_header_name(Preprocessor *pp) {
    skip_space(pp);
    const char *text = pp->lexer.cursor;
    if (*text == '<' && *(text += strcspn(text, ">\n")) == '>')
        pp->lexer.cursor = text;
}

// Passes over text until a group is taken, the conditional ends, or the file does.
static void skip_groups(Preprocessor *pp) {
    drop_contexts(pp, 0);
    while (skip_to_directive(pp)) {
        const char *text = pp->lexer.cursor;
        while (*text == ' ')
            text++;
        if (*text < 'a' || *text > 'z') {
            skip_space(pp);
            text = pp->lexer.cursor;
        }
        char first = *text;
        if (first != 'i' && first != 'e')
            continue;
        Token word = lex_directive_word(pp);
        Directive directive = directive_of(pp, word);
        if (directive >= DIRECTIVE_INCLUDE && directive <= DIRECTIVE_IMPORT)
            skip_header_name(pp);
        if (directive == DIRECTIVE_NONE || directive > DIRECTIVE_ENDIF)
            continue;
        if (directive <= DIRECTIVE_IFNDEF)
            PUSH(&pp->arena, &pp->conditions,
                 (Condition){word, .was_taken = true, .is_skipped = true});
        else if (directive == DIRECTIVE_ENDIF ? end_conditional(pp)
                                              : continue_conditional(pp, word))
            return;
        drop_contexts(pp, 0);
    }
}

void run_conditional(Preprocessor *pp, Token hash, Token word) {
    Directive directive = directive_of(pp, word);
    const Inclusion *inclusion = &LAST(&pp->inclusions);
    if (directive <= DIRECTIVE_IFNDEF) {
        Name *guard = NULL;
        bool is_taken = test(pp, word, &guard);
        if (hash.position != position_of(pp, inclusion->first_token))
            guard = NULL;
        PUSH(&pp->arena, &pp->conditions, (Condition){word, guard, .was_taken = is_taken});
        if (!is_taken)
            skip_groups(pp);
    } else if (pp->conditions.count == inclusion->outer_conditions) {
        diag_error(pp->diag, word.position, "#%s without #if", directive_name(directive));
    } else if (directive == DIRECTIVE_ENDIF) {
        end_conditional(pp);
    } else if (!continue_conditional(pp, word)) {
        skip_groups(pp);
    }
}

void close_conditionals(Preprocessor *pp) {
    while (pp->conditions.count > LAST(&pp->inclusions).outer_conditions) {
        Condition condition = pp->conditions.items[--pp->conditions.count];
        diag_error(pp->diag, condition.directive.position, "unterminated #%s",
                   condition.has_else ? "else" : name_of(pp, condition.directive)->text);
    }
}
