// Asm statements, basic and extended.
#include "c/asm.h"

#include "c/parser.h"

enum { MOST_OPERANDS = 30 };

// The length of the machine's own name for memory that `text` starts with, or 0.
static size_t memory_name_at(const Machine *machine, const char *text) {
    for (const char *name = machine->memory_constraints; *name; name = strchr(name, ' ') + 1)
        if (strncmp(text, name, strcspn(name, " ")) == 0)
            return strcspn(name, " ");
    return 0;
}

static bool allows_only_memory(const Machine *machine, const char *constraint) {
    bool has_letter = false;
    while (*constraint) {
        size_t length = strchr("moV<>", *constraint) ? 1 : memory_name_at(machine, constraint);
        if (length == 0 && !strchr("=+&%,?!* ", *constraint))
            return false;
        has_letter |= length != 0;
        constraint += MAX(length, 1);
    }
    return has_letter;
}

static Str parse_text(Parser *p) {
    Str text = parse_plain_string(p);
    return arena_str(p->tree, text);
}

static void check_output(Parser *p, Position at, AsmOperand *operand) {
    if (!strpbrk(operand->constraint.text, "=+"))
        error_at(p, at, "output operand constraint lacks '='");
    else if (!is_lvalue(operand->value))
        error_at(p, at, "lvalue required in 'asm' statement");
    else if (operand->value->type->kind != TYPE_ARRAY && operand->value->type->kind != TYPE_VOID)
        check_modifiable(p, at, operand->value, "modification by 'asm'");
    mark_address_taken(operand->value);
}

static void check_input(Parser *p, Position at, AsmOperand *operand) {
    if (strpbrk(operand->constraint.text, "=+"))
        error_at(p, at, "input operand constraint contains '=' or '+'");
    if (operand->is_memory && is_lvalue(operand->value)) {
        mark_address_taken(operand->value);
        return;
    }
    operand->value = value_of(p, operand->value);
    if (operand->value->type->kind == TYPE_VOID)
        error_at(p, at, "invalid use of void expression");
    else if (operand->is_memory && !is_error(operand->value))
        error_at(p, at, "memory input is not directly addressable");
    else if (type_is_integer(operand->value->type))
        operand->value = fold(p, operand->value);
}

static void parse_operand(Parser *p, Assembly *assembly, bool is_output) {
    AsmOperand operand = {0};
    if (accept(p, TOKEN_OPEN_BRACKET)) {
        const Name *name = expect_identifier(p);
        operand.name = name ? name_str(name) : STR("");
        for (uint32_t i = 0; name && i < MIN(assembly->operands.count, MOST_OPERANDS); i++)
            if (str_equal(assembly->operands.items[i].name, operand.name))
                error_at(p, p->previous, "duplicate 'asm' operand name '%s'", name->text);
        expect(p, TOKEN_CLOSE_BRACKET);
    }
    Position at = p->position;
    operand.constraint = parse_text(p);
    operand.is_memory = allows_only_memory(p->dialect->machine, operand.constraint.text);
    expect(p, TOKEN_OPEN_PAREN);
    operand.value = parse_expression(p);
    expect(p, TOKEN_CLOSE_PAREN);
    if (is_error(operand.value))
        return;
    if (operand.is_memory && bit_field_of(operand.value))
        error_at(p, at, "cannot take address of bit-field in 'asm' operand");
    else if (is_output)
        check_output(p, at, &operand);
    else
        check_input(p, at, &operand);
    PUSH(p->tree, &assembly->operands, operand);
}

typedef enum { PART_OUTPUTS, PART_INPUTS, PART_CLOBBERS, PART_LABELS } Part;

static void parse_item(Parser *p, Assembly *assembly, Part part) {
    if (part == PART_CLOBBERS) {
        Str clobber = parse_text(p);
        PUSH(p->tree, &assembly->clobbers, clobber);
    } else if (part == PART_LABELS) {
        Name *name = expect_identifier(p);
        Label *label = name ? jump_to_label(p, name, p->previous) : NULL;
        PUSH(p->tree, &assembly->labels, label);
    } else {
        parse_operand(p, assembly, part == PART_OUTPUTS);
    }
}

// Returns how many colons there were.
static unsigned parse_parts(Parser *p, Assembly *assembly, Part last) {
    unsigned colons = 0;
    while (colons <= last && accept(p, TOKEN_COLON)) {
        Part part = colons++;
        if (p->kind == TOKEN_COLON || (p->kind == TOKEN_CLOSE_PAREN && part != PART_LABELS))
            continue;
        do
            parse_item(p, assembly, part);
        while (accept(p, TOKEN_COMMA));
        if (part == PART_OUTPUTS)
            assembly->output_count = assembly->operands.count;
    }
    return colons;
}

Node *parse_asm_statement(Parser *p) {
    Node *node = new_node(p, NODE_ASM, p->position, NULL);
    Assembly *assembly = node->assembly = NEW(p->tree, Assembly);
    advance(p);
    bool is_goto = false;
    for (; p->kind == TOKEN_VOLATILE || p->kind == TOKEN_INLINE || p->kind == TOKEN_GOTO;
         advance(p))
        is_goto |= p->kind == TOKEN_GOTO;
    expect(p, TOKEN_OPEN_PAREN);
    assembly->text = parse_text(p);
    unsigned colons = parse_parts(p, assembly, is_goto ? PART_LABELS : PART_CLOBBERS);
    assembly->is_basic = colons == 0;
    if (is_goto && colons <= PART_LABELS)
        expected_token(p, TOKEN_COLON);
    if (assembly->operands.count + assembly->labels.count > MOST_OPERANDS)
        error_at(p, node->position, "more than %d operands in 'asm'", MOST_OPERANDS);
    expect(p, TOKEN_CLOSE_PAREN);
    expect(p, TOKEN_SEMICOLON);
    return node;
}
