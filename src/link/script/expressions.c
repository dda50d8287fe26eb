// Parsing a script's expressions, which are C's on 64-bit numbers, with functions of their own.
#include "link/script/tree.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { DEEPEST_EXPRESSION = 1000, LONGEST_CHAIN = 200000 };

// A sign comes before those that it starts with.
static const struct {
    const char *sign;
    Operation operation;
    int precedence;
} binary_operators[] = {
    {"||", OP_EITHER, 1},     {"&&", OP_BOTH, 2},       {"|", OP_OR, 3},
    {"^", OP_XOR, 4},         {"&", OP_AND, 5},         {"==", OP_EQUAL, 6},
    {"!=", OP_UNEQUAL, 6},    {"<<", OP_SHIFT_LEFT, 8}, {">>", OP_SHIFT_RIGHT, 8},
    {"<=", OP_LESS_EQUAL, 7}, {"<", OP_LESS, 7},        {">=", OP_GREATER_EQUAL, 7},
    {">", OP_GREATER, 7},     {"+", OP_ADD, 9},         {"-", OP_SUBTRACT, 9},
    {"*", OP_MULTIPLY, 10},   {"/", OP_DIVIDE, 10},     {"%", OP_REMAINDER, 10},
};

static const struct {
    const char *name;
    Operation operation;
    int operand_count; // 0 if it takes a name
} functions[] = {
    {"ABSOLUTE", OP_ABSOLUTE, 1},
    {"ADDR", OP_ADDRESS, 0},
    {"ALIGN", OP_ALIGN_DOT, 1},
    {"ALIGNOF", OP_ALIGNMENT, 0},
    {"BLOCK", OP_ALIGN_DOT, 1},
    {"DATA_SEGMENT_ALIGN", OP_DATA_START, 2},
    {"DATA_SEGMENT_END", OP_DATA_END, 1},
    {"DATA_SEGMENT_RELRO_END", OP_RELRO_END, 2},
    {"DEFINED", OP_DEFINED, 0},
    {"LENGTH", OP_LENGTH, 0},
    {"LOADADDR", OP_LOAD_ADDRESS, 0},
    {"LOG2CEIL", OP_LOG2_CEILING, 1},
    {"MAX", OP_MAX, 2},
    {"MIN", OP_MIN, 2},
    {"NEXT", OP_ALIGN_DOT, 1},
    {"ORIGIN", OP_ORIGIN, 0},
    {"SIZEOF", OP_SIZE, 0},
};

#define CONSTANT(name)                                                                             \
    { #name, name }
static const struct {
    const char *name;
    uint32_t value;
} elf_constants[] = {
    CONSTANT(PT_NULL),           CONSTANT(PT_LOAD),        CONSTANT(PT_DYNAMIC),
    CONSTANT(PT_INTERP),         CONSTANT(PT_NOTE),        CONSTANT(PT_SHLIB),
    CONSTANT(PT_PHDR),           CONSTANT(PT_TLS),         CONSTANT(PT_GNU_EH_FRAME),
    CONSTANT(PT_GNU_STACK),      CONSTANT(PT_GNU_RELRO),   CONSTANT(PT_GNU_PROPERTY),
    CONSTANT(SHT_PROGBITS),      CONSTANT(SHT_STRTAB),     CONSTANT(SHT_NOTE),
    CONSTANT(SHT_NOBITS),        CONSTANT(SHT_INIT_ARRAY), CONSTANT(SHT_FINI_ARRAY),
    CONSTANT(SHT_PREINIT_ARRAY),
};

static void check_depth(const Parser *parser, unsigned depth) {
    if (depth > DEEPEST_EXPRESSION)
        script_fail(&parser->reader, "the expression nests more than %d deep", DEEPEST_EXPRESSION);
}

Expression *new_operation(Parser *parser, Operation operation, const Expression *left,
                          const Expression *right) {
    Expression *expression = NEW(parser->arena, Expression);
    *expression = (Expression){
        .operation = operation,
        .height = 1 + MAX(left ? left->height : 0, right ? right->height : 0),
        .place = left ? left->place : script_place(&parser->reader),
        .operands = {left, right},
    };
    if (expression->height > LONGEST_CHAIN)
        script_fail(&parser->reader, "the expression has a chain of more than %d operators",
                    LONGEST_CHAIN);
    return expression;
}

static Expression *new_number(Parser *parser, uint64_t number) {
    Expression *expression = new_operation(parser, OP_NUMBER, NULL, NULL);
    expression->number = number;
    return expression;
}

// The base is given as in C, by a leading $, or by a last letter; K and M multiply.
static uint64_t number_value(ScriptPlace place, const char *text) {
    static const char suffixes[] = "hxobd";
    static const int bases[] = {16, 16, 8, 2, 10};
    const char *digits = text + (text[0] == '$');
    size_t length = strlen(digits);
    int last = tolower((unsigned char)digits[length - 1]);
    unsigned shift = last == 'k' ? 10 : last == 'm' ? 20 : 0;
    bool is_prefixed = digits != text || strncasecmp(text, "0x", 2) == 0;
    const char *suffix = is_prefixed ? NULL : strchr(suffixes, last);
    char *end;
    errno = 0;
    uint64_t value = strtoull(digits, &end,
                              is_prefixed ? 16
                              : suffix    ? bases[suffix - suffixes]
                                          : 0);
    if (end != digits + length - (suffix || shift != 0))
        script_fail_at(place, "'%s' is not a number", text);
    if (errno == ERANGE || value > UINT64_MAX >> shift)
        script_fail_at(place, "'%s' does not fit in 64 bits", text);
    return value << shift;
}

const Expression *parse_enclosed_expression(Parser *parser) {
    expect_sign(parser, "(");
    const Expression *expression = parse_script_expression(parser);
    expect_sign(parser, ")");
    return expression;
}

const Expression *parse_script_assertion(Parser *parser) {
    expect_sign(parser, "(");
    Expression *assertion = new_operation(parser, OP_ASSERT, parse_script_expression(parser), NULL);
    expect_sign(parser, ",");
    if (parser->reader.is_quoted)
        assertion->name = arena_string(parser->arena, script_advance(&parser->reader));
    else
        assertion->name = parse_script_name(parser, IN_FILE_LISTS);
    expect_sign(parser, ")");
    return assertion;
}

static const Expression *parse_arguments(Parser *parser, Operation operation, int count) {
    if (count == 0) {
        Expression *call = new_operation(parser, operation, NULL, NULL);
        call->name = parse_script_name(parser, IN_FILE_LISTS);
        if (operation == OP_DEFINED)
            variable_named(parser->link, call->name)->is_tested = true;
        return call;
    }
    const Expression *first = parse_script_expression(parser);
    if (operation == OP_ALIGN_DOT && script_is_at(&parser->reader, ","))
        operation = OP_ALIGN;
    else if (count == 1)
        return new_operation(parser, operation, first, NULL);
    expect_sign(parser, ",");
    return new_operation(parser, operation, first, parse_script_expression(parser));
}

static const Expression *parse_segment_start(Parser *parser) {
    const char *name = parse_script_name(parser, IN_FILE_LISTS);
    const uint64_t *start = find_start(&parser->link->options->segment_starts, name);
    expect_sign(parser, ",");
    const Expression *otherwise = parse_script_expression(parser);
    return new_operation(parser, OP_SEGMENT_START, start ? new_number(parser, *start) : otherwise,
                         NULL);
}

// Takes over after the opening parenthesis, and stops at the closing one.
static const Expression *parse_call(Parser *parser, ScriptPlace place, const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) == 0)
            return parse_arguments(parser, functions[i].operation, functions[i].operand_count);
    }
    if (strcmp(name, "SEGMENT_START") == 0)
        return parse_segment_start(parser);
    if (strcmp(name, "CONSTANT") != 0)
        script_fail_at(place, "unknown function '%s'", name);
    if (accept_word(parser, "COMMONPAGESIZE"))
        return new_number(parser, parser->link->target->common_page_size);
    expect_word(parser, "MAXPAGESIZE");
    return new_number(parser, parser->link->options->page_size);
}

static bool is_function_name(const char *name) {
    return strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_2") == strlen(name);
}

static const Expression *parse_primary(Parser *parser) {
    if (accept_word(parser, "ASSERT"))
        return parse_script_assertion(parser);
    bool is_quoted = parser->reader.is_quoted;
    Expression *leaf = new_operation(parser, OP_SYMBOL, NULL, NULL);
    const char *name = leaf->name = parse_script_name(parser, IN_EXPRESSIONS);
    if (is_quoted)
        return leaf;
    if (isdigit((unsigned char)name[0]) || (name[0] == '$' && isxdigit((unsigned char)name[1]))) {
        leaf->operation = OP_NUMBER;
        leaf->number = number_value(leaf->place, name);
    } else if (strcmp(name, ".") == 0) {
        leaf->operation = OP_DOT;
    } else if (strcasecmp(name, "SIZEOF_HEADERS") == 0) {
        leaf->operation = OP_HEADERS_SIZE;
        parser->script->wants_headers = true;
    } else if (is_function_name(name) && !is_at_section_type(parser) && accept_sign(parser, "(")) {
        const Expression *call = parse_call(parser, leaf->place, name);
        expect_sign(parser, ")");
        return call;
    }
    for (size_t i = 0; i < COUNT_OF(elf_constants); i++) {
        if (strcmp(name, elf_constants[i].name) == 0)
            return new_number(parser, elf_constants[i].value);
    }
    return leaf;
}

static const Expression *parse_unary(Parser *parser) {
    check_depth(parser, ++parser->depth);
    const Expression *result;
    if (accept_sign(parser, "-"))
        result = new_operation(parser, OP_NEGATE, parse_unary(parser), NULL);
    else if (accept_sign(parser, "!"))
        result = new_operation(parser, OP_NOT, parse_unary(parser), NULL);
    else if (accept_sign(parser, "~"))
        result = new_operation(parser, OP_COMPLEMENT, parse_unary(parser), NULL);
    else if (accept_sign(parser, "+"))
        result = parse_unary(parser);
    else if (script_is_at(&parser->reader, "("))
        result = parse_enclosed_expression(parser);
    else
        result = parse_primary(parser);
    parser->depth--;
    return result;
}

static const Expression *parse_binary(Parser *parser, int least_precedence) {
    const Expression *left = parse_unary(parser);
    while (!script_is_at(&parser->reader, "/DISCARD/")) { // which may follow a fill
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) &&
               !script_is_at(&parser->reader, binary_operators[i].sign))
            i++;
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < least_precedence)
            break;
        accept_sign(parser, binary_operators[i].sign);
        left = new_operation(parser, binary_operators[i].operation, left,
                             parse_binary(parser, binary_operators[i].precedence + 1));
    }
    return left;
}

const Expression *parse_script_expression(Parser *parser) {
    const Expression *condition = parse_binary(parser, 0);
    if (!accept_sign(parser, "?"))
        return condition;
    check_depth(parser, ++parser->depth);
    Expression *choice =
        new_operation(parser, OP_CHOOSE, condition, parse_script_expression(parser));
    expect_sign(parser, ":");
    choice->operands[2] = parse_script_expression(parser);
    choice->height = MAX(choice->height, choice->operands[2]->height + 1);
    parser->depth--;
    return choice;
}

const Expression *parse_used_expression(Parser *parser) {
    const Expression *expression = parse_script_expression(parser);
    PUSH(parser->arena, &parser->script->uses, expression);
    return expression;
}
