// The expression of an #if, in intmax_t and uintmax_t (C17 6.10.1).
#include "pp/state.h"

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct {
    Preprocessor *pp;
    Token token; // the next, which after a syntax error is the end
    Token previous;
    unsigned token_count; // leaving out the operands of `defined`
    unsigned depth;
    Name *tested; // by the last `defined`
    bool is_dead; // in an operand that is not evaluated
    bool has_failed;
} Evaluator;

enum { COMMA_LEVEL = 1, CONDITIONAL_LEVEL, UNARY_LEVEL = 13 };

static const uint8_t levels[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = COMMA_LEVEL,
    [TOKEN_QUESTION] = CONDITIONAL_LEVEL,
    [TOKEN_BAR_BAR] = 3,
    [TOKEN_AND_AND] = 4,
    [TOKEN_BAR] = 5,
    [TOKEN_CARET] = 6,
    [TOKEN_AMPERSAND] = 7,
    [TOKEN_EQUAL_EQUAL] = 8,
    [TOKEN_BANG_EQUAL] = 8,
    [TOKEN_LESS] = 9,
    [TOKEN_GREATER] = 9,
    [TOKEN_LESS_EQUAL] = 9,
    [TOKEN_GREATER_EQUAL] = 9,
    [TOKEN_SHIFT_LEFT] = 10,
    [TOKEN_SHIFT_RIGHT] = 10,
    [TOKEN_PLUS] = 11,
    [TOKEN_MINUS] = 11,
    [TOKEN_STAR] = 12,
    [TOKEN_SLASH] = 12,
    [TOKEN_PERCENT] = 12,
};

static Token advance(Evaluator *state) {
    state->previous = state->token;
    if (!state->has_failed)
        state->token = next_expanded(state->pp);
    state->token_count++;
    return state->previous;
}

// Reports the first syntax error. `format` may name the token `about`.
static COLD Value refuse(Evaluator *state, const char *format, Token about) {
    Preprocessor *pp = state->pp;
    if (!state->has_failed)
        diag_error(pp->diag, about.position, format, name_of(pp, about)->text);
    state->has_failed = true;
    state->token.name_and_flags = pp->end_name;
    return (Value){0};
}

static Value truth(bool holds) {
    return (Value){holds, false};
}

static bool is_negative(Value value) {
    return !value.is_unsigned && (int64_t)value.bits < 0;
}

static void check_overflow(Evaluator *state, Token at, bool overflows) {
    if (overflows && !state->is_dead)
        diag_violation(state->pp->diag, WARNING_ALWAYS, at.position,
                       "integer overflow in preprocessor expression");
}

static Value shift(Evaluator *state, Token at, Value value, Value count, bool is_left) {
    uint64_t distance = is_negative(count) ? -count.bits : count.bits;
    uint64_t sign = is_negative(value) ? UINT64_MAX : 0;
    if (is_left == is_negative(count))
        return (Value){distance < 64 ? ((value.bits ^ sign) >> distance) ^ sign : sign,
                       value.is_unsigned};
    uint64_t bits = distance < 64 ? value.bits << distance : 0;
    check_overflow(state, at,
                   !value.is_unsigned && (int64_t)bits >> MIN(distance, 63) != (int64_t)value.bits);
    return (Value){bits, value.is_unsigned};
}

// An operand after the usual arithmetic conversions, in 128 bits, where no signed operation
// overflows.
static __int128 widen(Value value, bool is_unsigned) {
    return is_unsigned ? (__int128)value.bits : (int64_t)value.bits;
}

static __int128 calculate(Evaluator *state, Token at, __int128 a, __int128 b) {
    TokenKind kind = kind_of(state->pp, at);
    switch (kind) {
    case TOKEN_BAR:
        return a | b;
    case TOKEN_CARET:
        return a ^ b;
    case TOKEN_AMPERSAND:
        return a & b;
    case TOKEN_PLUS:
        return a + b;
    case TOKEN_MINUS:
        return a - b;
    case TOKEN_STAR:
        return (__int128)((unsigned __int128)a * b);
    default:
        if (b == 0 && !state->is_dead && !state->has_failed)
            diag_error(state->pp->diag, at.position, "division by zero in #if");
        return b == 0 ? 0 : kind == TOKEN_SLASH ? a / b : a % b;
    }
}

static Value apply(Evaluator *state, Token at, Value left, Value right) {
    Preprocessor *pp = state->pp;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    __int128 a = widen(left, is_unsigned);
    __int128 b = widen(right, is_unsigned);
    TokenKind kind = kind_of(pp, at);
    switch (kind) {
    case TOKEN_COMMA:
        if (!state->is_dead || pp->dialect->standard < STANDARD_C99)
            diag_violation(pp->diag, WARNING_PEDANTIC, at.position,
                           "comma operator in operand of #if");
        return right;
    case TOKEN_BAR_BAR:
        return truth(a || b);
    case TOKEN_AND_AND:
        return truth(a && b);
    case TOKEN_EQUAL_EQUAL:
        return truth(a == b);
    case TOKEN_BANG_EQUAL:
        return truth(a != b);
    case TOKEN_LESS:
        return truth(a < b);
    case TOKEN_GREATER:
        return truth(a > b);
    case TOKEN_LESS_EQUAL:
        return truth(a <= b);
    case TOKEN_GREATER_EQUAL:
        return truth(a >= b);
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return shift(state, at, left, right, kind == TOKEN_SHIFT_LEFT);
    default:
        break;
    }
    __int128 result = calculate(state, at, a, b);
    check_overflow(state, at, !is_unsigned && result != (int64_t)result);
    return (Value){(uint64_t)result, is_unsigned};
}

static Value parse_defined(Evaluator *state) {
    Preprocessor *pp = state->pp;
    Token word = state->token;
    if (pp->is_pedantic && pp->contexts.count)
        diag_violation(pp->diag, WARNING_EXPANSION_TO_DEFINED, word.position,
                       "this use of \"defined\" may not be portable");
    Token name = next_unexpanded(pp);
    bool has_paren = kind_of(pp, name) == TOKEN_OPEN_PAREN;
    if (has_paren)
        name = next_unexpanded(pp);
    if (!is_word(pp, name))
        return refuse(state, "operator \"%s\" requires an identifier", word);
    if (has_paren && kind_of(pp, next_unexpanded(pp)) != TOKEN_CLOSE_PAREN)
        return refuse(state, "missing ')' after \"%s\"", word);
    state->tested = name_of(pp, name);
    note_use(pp, name);
    advance(state);
    return truth(is_defined(state->tested));
}

static Value parse_assertion(Evaluator *state) {
    bool holds = false;
    if (!test_assertion(state->pp, state->token, &holds)) {
        state->has_failed = true;
        state->token.name_and_flags = state->pp->end_name;
    }
    advance(state);
    return truth(holds);
}

static Value parse_number(Evaluator *state) {
    Preprocessor *pp = state->pp;
    Token token = state->token;
    uint32_t small;
    if (literal_small_decimal(name_of(pp, token), &small)) {
        advance(state);
        return (Value){small, false};
    }
    if (number_is_floating(name_of(pp, token)))
        return refuse(state, "floating constant %s in preprocessor expression", token);
    IntegerLiteral literal = literal_integer(literal_of(pp, token));
    if (literal.is_imaginary)
        return refuse(state, "imaginary number %s in preprocessor expression", token);
    if (literal.longs == 2 && pp->dialect->standard < STANDARD_C99)
        diag_violation(pp->diag, WARNING_LONG_LONG, token.position,
                       "use of C99 long long integer constant");
    bool is_huge = literal.value > INT64_MAX;
    if (is_huge && literal.is_decimal && !literal.is_unsigned)
        diag_violation(pp->diag, WARNING_ALWAYS, token.position,
                       "integer constant is so large that it is unsigned");
    advance(state);
    return (Value){literal.value, literal.is_unsigned || is_huge};
}

static Value parse_character(Evaluator *state) {
    Literal literal = literal_of(state->pp, advance(state));
    Encoding encoding = literal_encoding(literal.spelling);
    bool is_signed = encoding == ENCODING_PLAIN
                         ? literal.dialect->char_is_signed || literal.spelling->length > 3
                         : encoding == ENCODING_WIDE && wide_char_is_signed(literal.dialect);
    return (Value){(uint64_t)literal_character(literal), !is_signed};
}

static Value parse_word(Evaluator *state) {
    Preprocessor *pp = state->pp;
    const Name *name = name_of(pp, state->token);
    if (name == pp->defined)
        return parse_defined(state);
    if (!state->is_dead && name->kind != TOKEN_TRUE && name->kind != TOKEN_FALSE &&
        diag_wants(pp->diag, WARNING_UNDEF))
        diag_warning(pp->diag, WARNING_UNDEF, state->token.position,
                     "\"%s\" is not defined, evaluates to 0", name->text);
    advance(state);
    return truth(name->kind == TOKEN_TRUE);
}

static Value parse_expression(Evaluator *state, unsigned level);

static Value parse_operand(Evaluator *state, unsigned level, bool is_evaluated) {
    bool was_dead = state->is_dead;
    state->is_dead |= !is_evaluated;
    Value value = parse_expression(state, level);
    state->is_dead = was_dead;
    return value;
}

// Reports the token that stands where the expression, or a part of it, should end.
static Value refuse_continuation(Evaluator *state, const char *at_end, Token opener) {
    TokenKind kind = kind_of(state->pp, state->token);
    if (kind == TOKEN_END ||
        (kind == TOKEN_CLOSE_PAREN && kind_of(state->pp, opener) == TOKEN_QUESTION))
        return refuse(state, at_end, opener);
    if (kind == TOKEN_CLOSE_PAREN)
        return refuse(state, "missing '(' in expression before '%s'", state->token);
    if (kind == TOKEN_COLON)
        return refuse(state, "'%s' without preceding '?'", state->token);
    bool is_operand = kind >= TOKEN_IDENTIFIER || kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER ||
                      kind == TOKEN_OPEN_PAREN || kind == TOKEN_BANG || kind == TOKEN_TILDE;
    return refuse(state,
                  is_operand ? "missing binary operator before token \"%s\""
                             : "token \"%s\" is not valid in preprocessor expressions",
                  state->token);
}

static Value parse_unary(Evaluator *state) {
    Token token = state->token;
    TokenKind kind = kind_of(state->pp, token);
    if (kind >= TOKEN_IDENTIFIER)
        return parse_word(state);
    if (kind == TOKEN_NUMBER)
        return parse_number(state);
    if (kind == TOKEN_CHARACTER)
        return parse_character(state);
    if (kind == TOKEN_HASH)
        return parse_assertion(state);
    if (kind == TOKEN_OPEN_PAREN) {
        advance(state);
        Value value = parse_expression(state, COMMA_LEVEL);
        if (kind_of(state->pp, state->token) != TOKEN_CLOSE_PAREN)
            return refuse_continuation(state, "missing ')' in expression after '%s'", token);
        advance(state);
        return value;
    }
    if (kind == TOKEN_BANG || kind == TOKEN_TILDE || kind == TOKEN_PLUS || kind == TOKEN_MINUS) {
        advance(state);
        Value value = parse_expression(state, UNARY_LEVEL);
        if (kind == TOKEN_TILDE)
            return (Value){~value.bits, value.is_unsigned};
        return kind == TOKEN_BANG ? truth(!value.bits) : apply(state, token, (Value){0}, value);
    }
    if (kind == TOKEN_END && state->token_count == 1)
        return refuse(state, "#%s with no expression", state->previous);
    if (kind == TOKEN_END || kind == TOKEN_CLOSE_PAREN)
        return refuse(state, "operator '%s' has no right operand", state->previous);
    return refuse(state,
                  levels[kind] ? "operator '%s' has no left operand"
                               : "token \"%s\" is not valid in preprocessor expressions",
                  token);
}

static Value parse_conditional(Evaluator *state, Token question, bool holds) {
    Value first = parse_operand(state, COMMA_LEVEL, holds);
    if (kind_of(state->pp, state->token) != TOKEN_COLON)
        return refuse_continuation(state, "'%s' without following ':'", question);
    advance(state);
    Value second = parse_operand(state, CONDITIONAL_LEVEL, !holds);
    return (Value){holds ? first.bits : second.bits, first.is_unsigned || second.is_unsigned};
}

// Parses as far as the operators bind at least as tightly as `level`.
static Value parse_expression(Evaluator *state, unsigned level) {
    if (++state->depth > MAX_NESTING)
        diag_fatal(state->pp->diag, state->token.position,
                   "#if expression is nested more than %d deep", MAX_NESTING);
    Value left = parse_unary(state);
    for (TokenKind kind; levels[kind = kind_of(state->pp, state->token)] >= level;) {
        Token at = advance(state);
        bool is_decided = kind == (left.bits ? TOKEN_BAR_BAR : TOKEN_AND_AND);
        if (kind == TOKEN_QUESTION)
            left = parse_conditional(state, at, left.bits);
        else
            left = apply(state, at, left, parse_operand(state, levels[kind] + 1u, !is_decided));
    }
    state->depth--;
    return left;
}

bool evaluate_condition(Preprocessor *pp, Token word, Name **guard) {
    Evaluator state = {.pp = pp, .token = word};
    pp->outermost_call = NO_POSITION;
    advance(&state);
    bool is_negated = kind_of(pp, state.token) == TOKEN_BANG;
    Value value = parse_expression(&state, COMMA_LEVEL);
    if (!is_end(pp, state.token))
        refuse_continuation(&state, "", word);
    if (is_negated && state.token_count == 3 && !pp->outermost_call && !state.has_failed)
        *guard = state.tested;
    return value.bits && !state.has_failed;
}

bool evaluate_count(Preprocessor *pp, Token word, uint64_t *count) {
    Evaluator state = {.pp = pp, .token = word};
    advance(&state);
    Value value = parse_expression(&state, CONDITIONAL_LEVEL);
    *count = value.bits;
    return is_end(pp, state.token) && !state.has_failed && !is_negative(value);
}
