// Expressions, with the precedences of GNU as. What is known is folded at once, and the rest
// becomes a value that the object works out later.
#include "as/assembler.h"

// The longer of two that start alike comes first.
static const Operator operators[] = {
    {"+", 4, OBJ_ADD},          {"-", 4, OBJ_SUBTRACT},    {"*", 6, OBJ_MULTIPLY},
    {"/", 6, OBJ_DIVIDE},       {"%", 6, OBJ_REMAINDER},   {"<<", 6, OBJ_SHIFT_LEFT},
    {">>", 6, OBJ_SHIFT_RIGHT}, {"==", 3, OBJ_EQUAL},      {"!=", 3, OBJ_NOT_EQUAL},
    {"<>", 3, OBJ_NOT_EQUAL},   {"<=", 3, OBJ_LESS_EQUAL}, {">=", 3, OBJ_GREATER_EQUAL},
    {"<", 3, OBJ_LESS},         {">", 3, OBJ_GREATER},     {"&&", 2, OBJ_LOGICAL_AND},
    {"||", 1, OBJ_LOGICAL_OR},  {"&", 5, OBJ_AND},         {"|", 5, OBJ_OR},
    {"^", 5, OBJ_XOR},          {"!!", 5, OBJ_XOR},        {"!", 5, OBJ_OR_NOT},
};

const Operator *as_operator_at(const char *text) {
    char first = text[0];
    if (!char_is(first, CHAR_OPERATOR))
        return NULL;
    for (const Operator *found = operators; found < operators + COUNT_OF(operators); found++)
        if (found->text[0] == first && (!found->text[1] || found->text[1] == text[1]))
            return found;
    return NULL;
}

static ObjSymbol symbol_for(Assembler *assembler, const ObjExpression *expression) {
    ObjSymbol symbol = object_label(assembler->object);
    object_equate(assembler->object, symbol, expression);
    return symbol;
}

ObjSymbol as_symbol_for(Assembler *assembler, ObjValue value) {
    if (value.symbol && !value.minus && value.addend == 0)
        return value.symbol;
    return symbol_for(assembler,
                      &(ObjExpression){.left = value, .position = as_position(assembler)});
}

ObjValue as_combine(Assembler *assembler, ObjOperator operation, ObjValue left, ObjValue right) {
    if (operation == OBJ_ADD && value_is_constant(right))
        return (ObjValue){left.symbol, left.minus, wrapping_sum(left.addend, right.addend)};
    if (operation == OBJ_SUBTRACT && !left.minus && !right.minus && left.symbol != right.symbol &&
        !object_are_fixed_apart(assembler->object, left.symbol, right.symbol))
        return (ObjValue){left.symbol, right.symbol,
                          (int64_t)((uint64_t)left.addend - (uint64_t)right.addend)};
    ObjExpression expression = {operation, left, right, as_position(assembler)};
    ObjValue result;
    if (object_apply(assembler->object, &expression, &result))
        return result;
    return (ObjValue){.symbol = symbol_for(assembler, &expression)};
}

unsigned __int128 as_wide_number(Assembler *assembler) {
    const char *at = assembler->at;
    unsigned base = 10;
    if (at[0] == '0') {
        bool is_binary = (at[1] | 0x20) == 'b' && digit_value(at[2]) < 2;
        base = (at[1] | 0x20) == 'x' ? 16 : is_binary ? 2 : 8;
        at += base == 8 ? 0 : 2;
    }
    unsigned __int128 value = 0;
    for (; digit_value(*at) < base; at++) {
        if (UNLIKELY(value >> 120) && value > (~(unsigned __int128)0 - digit_value(*at)) / base)
            as_error(assembler, "the number is too large");
        value = value * base + digit_value(*at);
    }
    at += (*at | 0x20) == 'u';
    while ((*at | 0x20) == 'l')
        at++;
    assembler->at = at;
    return value;
}

NumericLabel *as_numeric_label(Assembler *assembler, uint64_t number) {
    MapEntry *entry = map_entry(&assembler->numeric_labels, BYTES_OF(number));
    if (!entry->value) {
        entry->key = arena_copy(assembler->arena, &number, sizeof number);
        entry->value = NEW(assembler->arena, NumericLabel);
        PUSH(assembler->arena, &assembler->numeric_list, entry->value);
    }
    return entry->value;
}

static ObjValue read_number(Assembler *assembler) {
    int64_t plain;
    const char *end = scan_plain_number(assembler->at, &plain);
    if (end && !char_is(*end, CHAR_NAME)) {
        assembler->at = end;
        assembler->has_passed_sign |= plain < 0;
        return (ObjValue){.addend = plain};
    }
    unsigned __int128 number = as_wide_number(assembler);
    if (number >> 64)
        as_error(assembler, "the number does not fit in 64 bits");
    assembler->has_passed_sign |= number >> 63;
    char direction = *assembler->at;
    if (!char_is(direction, CHAR_NAME))
        return (ObjValue){.addend = (int64_t)number};
    if ((direction != 'b' && direction != 'f') || char_is(assembler->at[1], CHAR_NAME))
        as_error(assembler, "invalid character '%c' in a number", direction);
    assembler->is_repeatable = false;
    NumericLabel *label = as_numeric_label(assembler, (uint64_t)number);
    if (direction == 'b' && !label->backward)
        as_error(assembler, "no label '%llu' comes before this", (unsigned long long)number);
    if (direction == 'f' && !label->forward)
        *label = (NumericLabel){label->backward, object_label(assembler->object),
                                as_position(assembler)};
    assembler->at++;
    return (ObjValue){.symbol = direction == 'b' ? label->backward : label->forward};
}

ObjSymbol as_symbol(Assembler *assembler) {
    Str name = as_name(assembler);
    if (name.length == 1 && name.text[0] == '.')
        return stream_here(assembler->stream);
    return object_symbol(assembler->object, name);
}

void as_read_modifier(Assembler *assembler) {
    const AsTarget *target = assembler->stream->target;
    if (assembler->modifier)
        as_error(assembler, "an expression can have only one '@' modifier");
    Str word = as_word(assembler);
    for (unsigned i = 1; i < target->modifier_count; i++)
        if (word_is(word, target->modifiers[i]))
            assembler->modifier = i;
    if (!assembler->modifier)
        as_error(assembler, "unknown modifier '@%.*s'", STR_ARGS(word));
}

static ObjValue read_binary(Assembler *assembler, unsigned precedence);

// Reads the text that .eqv gave to a symbol, as if it stood here.
static NO_INLINE ObjValue read_deferred(Assembler *assembler, const char *text) {
    const char *resume = assembler->at;
    Input input = {
        .text = str_from(text), .start = as_position(assembler), .outer = assembler->input};
    enum { COST_OF_SYMBOLS = 512 }; // that its operators may leave behind
    as_count_expansion(assembler, input.text.length + COST_OF_SYMBOLS);
    as_nest(assembler);
    assembler->input = &input;
    assembler->at = text;
    if (setjmp(input.next_statement)) {
        assembler->input = input.outer;
        assembler->at = resume;
        longjmp(input.outer->next_statement, 1);
    }
    ObjValue value = read_binary(assembler, 0);
    assembler->input = input.outer;
    assembler->at = resume;
    assembler->nesting--;
    return value;
}

// A symbol that has a constant value stands for the one that it has now.
static ObjValue read_symbol_value(Assembler *assembler) {
    assembler->is_repeatable = false;
    Str name = *assembler->at == '"' ? as_name(assembler) : as_word(assembler);
    if (name.length == 1 && name.text[0] == '.')
        return (ObjValue){.symbol = stream_here(assembler->stream)};
    ObjValue value = {.symbol = object_mention(assembler->object, name)};
    const SymbolRecord *record = object_record(assembler->object, value.symbol);
    if (record->section < OBJ_FIRST_SPECIAL || *assembler->at == '@')
        return value;
    const char *text = map_get(&assembler->deferred, name);
    if (text)
        return read_deferred(assembler, text);
    ObjValue known = object_simplify(assembler->object, value, false);
    return value_is_constant(known) || known.minus ? known : value;
}

// Unlike a string, it has no numeric escapes and no \v.
static uint8_t read_quoted_character(Assembler *assembler) {
    const char *at = assembler->at;
    if (at[0] != '\\' || !(char_is(at[1], CHAR_DIGIT) || (at[1] | 0x20) == 'x' || at[1] == 'v'))
        return as_character(assembler);
    as_warn(assembler, "outside a string, '\\%c' is the character '%c'", at[1], at[1]);
    assembler->at += 2;
    return (uint8_t)at[1];
}

ObjValue as_primary(Assembler *assembler) {
    char first = as_peek(assembler);
    if (char_is(first, CHAR_DIGIT))
        return read_number(assembler);
    if (char_is(first, CHAR_NAME) || first == '"')
        return read_symbol_value(assembler);
    if (!as_accept(assembler, '\''))
        as_error(assembler, "expected an expression");
    ObjValue character = {.addend = read_quoted_character(assembler)};
    assembler->at += *assembler->at == '\'';
    return character;
}

ObjValue as_apply_unary(Assembler *assembler, char sign, ObjValue value) {
    if (sign == '-')
        return value_negated(value);
    if (sign == '~')
        return as_combine(assembler, OBJ_XOR, value, (ObjValue){.addend = -1});
    if (sign == '!')
        return as_combine(assembler, OBJ_SUBTRACT, (ObjValue){0},
                          as_combine(assembler, OBJ_EQUAL, value, (ObjValue){0}));
    return value;
}

static ObjValue read_unary(Assembler *assembler) {
    char first = as_peek(assembler);
    // Inline assembly makes "4+(%base)" of "4+%0" when the operand has no displacement.
    if (first == '(' && assembler->at[1] == '%')
        return (ObjValue){0};
    bool is_group = first == '(' || first == '[';
    if (!is_group && first != '-' && first != '+' && first != '~' && first != '!')
        return as_primary(assembler);
    assembler->at++;
    as_nest(assembler);
    ObjValue value = is_group ? read_binary(assembler, 0) : read_unary(assembler);
    assembler->nesting--;
    if (is_group)
        as_expect(assembler, first == '(' ? ')' : ']');
    return as_apply_unary(assembler, first, value);
}

static bool grows(ObjOperator operation) {
    return operation == OBJ_ADD || operation == OBJ_MULTIPLY || operation == OBJ_SHIFT_LEFT;
}

static ObjValue read_binary(Assembler *assembler, unsigned precedence) {
    ObjValue left = read_unary(assembler);
    as_accept_modifier(assembler);
    for (const Operator *next; char_is(as_peek(assembler), CHAR_OPERATOR) &&
                               (next = as_operator_at(assembler->at)) &&
                               next->precedence > precedence;) {
        assembler->at += next->text[1] ? 2 : 1;
        ObjValue right = read_binary(assembler, next->precedence);
        bool is_natural = (left.addend | right.addend) >= 0;
        left = as_combine(assembler, next->operation, left, right);
        if (UNLIKELY(left.addend < 0) && is_natural && grows(next->operation))
            assembler->has_passed_sign = true;
    }
    return left;
}

ObjValue as_general_expression(Assembler *assembler, unsigned *modifier) {
    assembler->modifier = assembler->nesting = 0;
    ObjValue value = read_binary(assembler, 0);
    *modifier = assembler->modifier;
    if (*modifier && !value.symbol)
        as_error(assembler, "an '@' modifier needs a symbol");
    return value;
}

int64_t as_general_constant(Assembler *assembler) {
    ObjValue value = object_simplify(assembler->object, as_expression(assembler), false);
    if (!value_is_constant(value))
        as_error(assembler, "the expression must have a value that is known here");
    return value.addend;
}
