// System V's assertions, which gcc still takes: #assert, #unassert, -A, and `#predicate(answer)`
// in an #if.
#include "pp/state.h"

typedef struct {
    Name *predicate; // NULL after an error
    Str answer;      // its tokens, with one space wherever there was any; empty if there is none
} Assertion;

// An answer stays in its predicate's table once it is withdrawn, with no value.
typedef struct {
    Map answers;
    uint32_t count;
} Predicate;

static Assertion refuse(Preprocessor *pp, Token at, const char *message) {
    diag_error(pp->diag, at.position, "%s", message);
    return (Assertion){0};
}

static Assertion read_assertion(Preprocessor *pp, bool needs_answer) {
    Token word = next_unexpanded(pp);
    if (!is_word(pp, word))
        return refuse(pp, word,
                      is_end(pp, word) ? "assertion without predicate"
                                       : "predicate must be an identifier");
    Token token = next_unexpanded(pp);
    if (kind_of(pp, token) != TOKEN_OPEN_PAREN) {
        if (needs_answer)
            return refuse(pp, token, "missing '(' after predicate");
        TokenList *unread = acquire_list(pp);
        PUSH(&pp->arena, unread, token);
        push_tokens(pp, unread);
        return (Assertion){.predicate = name_of(pp, word)};
    }
    Buffer answer = {.arena = &pp->arena};
    while (kind_of(pp, token = next_unexpanded(pp)) != TOKEN_CLOSE_PAREN) {
        if (is_end(pp, token))
            return refuse(pp, token, "missing ')' to complete answer");
        if (answer.length && token.name_and_flags & TOKEN_SPACING)
            buffer_byte(&answer, ' ');
        buffer_str(&answer, name_str(name_of(pp, token)));
    }
    if (answer.length == 0)
        return refuse(pp, token, "predicate's answer is empty");
    return (Assertion){name_of(pp, word), buffer_contents(&answer)};
}

static Predicate *predicate_named(Preprocessor *pp, Str name) {
    MapEntry *entry = map_entry(&pp->predicates, name);
    if (!entry->value)
        entry->value =
            arena_copy(&pp->arena, &(Predicate){{.arena = &pp->arena}, 0}, sizeof(Predicate));
    return entry->value;
}

// Returns whether the answer held before.
static bool set_answer(Predicate *predicate, Str answer, bool holds) {
    MapEntry *entry = map_entry(&predicate->answers, answer);
    bool held = entry->value;
    entry->value = holds ? predicate : NULL;
    predicate->count += holds - held;
    return held;
}

static Predicate *find_predicate(Preprocessor *pp, const Name *name) {
    if (pp->predicates.count == 0 && !pp->options->no_system_macros) {
        const char *triple = pp->dialect->machine->triple;
        Str processor = {triple, strcspn(triple, "-")};
        set_answer(predicate_named(pp, STR("cpu")), processor, true);
        set_answer(predicate_named(pp, STR("machine")), processor, true);
        Predicate *system = predicate_named(pp, STR("system"));
        set_answer(system, STR("linux"), true);
        set_answer(system, STR("unix"), true);
        set_answer(system, STR("posix"), true);
    }
    return predicate_named(pp, name_str(name));
}

static void change_assertion(Preprocessor *pp, Position at, Directive directive) {
    bool holds = directive == DIRECTIVE_ASSERT;
    Assertion assertion = read_assertion(pp, holds);
    if (!assertion.predicate)
        return;
    Predicate *predicate = find_predicate(pp, assertion.predicate);
    if (assertion.answer.length == 0) {
        Token token = next_unexpanded(pp);
        if (is_end(pp, token))
            *predicate = (Predicate){.answers = {.arena = &pp->arena}};
        else
            refuse(pp, token, "missing '(' after predicate");
        return;
    }
    if (set_answer(predicate, assertion.answer, holds) && holds)
        diag_warning(pp->diag, WARNING_ALWAYS, at, "\"%s\" re-asserted", assertion.predicate->text);
    expect_line_end(pp, directive);
}

void run_assertion(Preprocessor *pp, Token word) {
    if (!pp->is_pedantic)
        diag_warning(pp->diag, WARNING_DEPRECATED, word.position,
                     "#%s is a deprecated GCC extension", name_of(pp, word)->text);
    change_assertion(pp, word.position, directive_of(pp, word));
}

void apply_assertion_option(Preprocessor *pp, const char *option) {
    bool withdraws = *option == '-';
    option += withdraws;
    const char *equals = strchr(option, '=');
    if (equals)
        option = arena_format(&pp->arena, "%.*s(%s)", (int)(equals - option), option, equals + 1);
    pp->lexer = lexer_for_copy(pp, COMMAND_LINE, str_from(option), false);
    change_assertion(pp, position_of(pp, pp->lexer.cursor),
                     withdraws ? DIRECTIVE_UNASSERT : DIRECTIVE_ASSERT);
    end_directive(pp);
}

bool test_assertion(Preprocessor *pp, Token hash, bool *holds) {
    if (pp->is_pedantic)
        diag_violation(pp->diag, WARNING_PEDANTIC, hash.position, "assertions are a GCC extension");
    else
        diag_warning(pp->diag, WARNING_DEPRECATED, hash.position,
                     "assertions are a deprecated extension");
    Assertion assertion = read_assertion(pp, false);
    if (!assertion.predicate)
        return false;
    const Predicate *predicate = find_predicate(pp, assertion.predicate);
    *holds = assertion.answer.length ? map_get(&predicate->answers, assertion.answer) != NULL
                                     : predicate->count != 0;
    return true;
}
