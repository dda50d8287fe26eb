// Parsing the statements that may stand anywhere in a script: assignments, ASSERT and ENTRY.
#include "link/script/tree.h"

Statement *append_statement(Arena *arena, Statements *list, StatementKind kind) {
    Statement *statement = NEW(arena, Statement);
    statement->kind = kind;
    splice_statements(list, list->last, (Statements){statement, statement});
    return statement;
}

Statement *add_statement(Parser *parser, StatementKind kind) {
    Statement *statement = append_statement(parser->arena, parser->statements, kind);
    statement->place = script_place(&parser->reader);
    parser->link->script = parser->script;
    return statement;
}

Statement *add_assignment(Parser *parser, const char *name, const Expression *value) {
    Statement *statement = add_statement(parser, STATEMENT_ASSIGNMENT);
    statement->place = value->place;
    statement->name = name;
    statement->owner = parser->definition;
    statement->value = value;
    statement->variable = name ? variable_named(parser->link, name) : NULL;
    PUSH(parser->arena, &parser->script->assignments, statement);
    return statement;
}

static const struct {
    const char *sign;
    Operation operation; // OP_NUMBER for none
} assignment_signs[] = {
    {"=", OP_NUMBER},  {"+=", OP_ADD},         {"-=", OP_SUBTRACT},     {"*=", OP_MULTIPLY},
    {"/=", OP_DIVIDE}, {"<<=", OP_SHIFT_LEFT}, {">>=", OP_SHIFT_RIGHT}, {"&=", OP_AND},
    {"|=", OP_OR},     {"^=", OP_XOR},
};

// Returns NULL, having taken nothing, unless an assignment is next.
static Statement *accept_assignment(Parser *parser) {
    ScriptReader ahead = parser->reader;
    script_recut(&ahead, IN_EXPRESSIONS);
    Str token = ahead.token;
    bool is_dot = !ahead.is_quoted && str_equal(token, STR("."));
    Str after = {ahead.text.text + ahead.position, ahead.text.length - ahead.position};
    if (token.length == 0 || (!ahead.is_quoted && strchr(IN_EXPRESSIONS, token.text[0])) ||
        str_starts_with(after, STR("/*"))) // which here is part of a file's pattern
        return NULL;
    script_advance(&ahead);
    for (size_t i = 0; i < COUNT_OF(assignment_signs); i++) {
        if (!script_accept_sign(&ahead, assignment_signs[i].sign))
            continue;
        parser->reader = ahead;
        const char *name = is_dot ? NULL : arena_string(parser->arena, token);
        const Expression *value = parse_script_expression(parser);
        if (assignment_signs[i].operation != OP_NUMBER) {
            Expression *old = new_operation(parser, is_dot ? OP_DOT : OP_SYMBOL, NULL, NULL);
            old->name = name;
            value = new_operation(parser, assignment_signs[i].operation, old, value);
        }
        return add_assignment(parser, name, value);
    }
    return NULL;
}

Statement *parse_symbol_assignment(Parser *parser) {
    Statement *statement = accept_assignment(parser);
    if (!statement || !statement->name)
        script_fail(&parser->reader, "expected an assignment to a symbol");
    return statement;
}

static bool accept_wrapped_assignment(Parser *parser, const char *word, bool is_provision,
                                      bool is_hidden) {
    if (!accept_call(parser, word))
        return false;
    Statement *statement = parse_symbol_assignment(parser);
    statement->is_provision = is_provision;
    statement->is_hidden = is_hidden;
    expect_sign(parser, ")");
    return true;
}

bool accept_common_statement(Parser *parser) {
    if (accept_call(parser, "ENTRY")) {
        const char *name = parse_script_name(parser, IN_FILE_LISTS);
        Link *link = parser->link;
        if (!link->options->entry) {
            link->entry = require_root(link, name);
            link->may_lack_entry = link->is_shared;
        }
        expect_sign(parser, ")");
    } else if (accept_word(parser, "ASSERT")) {
        Statement *statement = add_statement(parser, STATEMENT_ASSERTION);
        statement->value = parse_script_assertion(parser);
        PUSH(parser->arena, &parser->script->uses, statement->value);
    } else if (accept_assignment(parser)) {
        if (!accept_sign(parser, ","))
            expect_sign(parser, ";");
    } else {
        return accept_wrapped_assignment(parser, "PROVIDE", true, false) ||
               accept_wrapped_assignment(parser, "PROVIDE_HIDDEN", true, true) ||
               accept_wrapped_assignment(parser, "HIDDEN", false, true);
    }
    return true;
}
