// Statements (C17 6.8). Those that do nothing have no node.
#include "c/lint/lint.h"

// What the end of a block puts back.
typedef struct {
    uint32_t bindings;
    uint32_t local_labels;
    Guard *guard;
    Barrier *barrier;
} BlockState;

static ALWAYS_INLINE BlockState enter_block(Parser *p) {
    nest(p, NESTING_STEP);
    return (BlockState){open_scope(p), p->body->local_labels.count, p->body->guard,
                        p->body->barrier};
}

static ALWAYS_INLINE void leave_block(Parser *p, BlockState state) {
    if (UNLIKELY(p->body->local_labels.count > state.local_labels))
        close_local_labels(p, state.local_labels);
    if (p->lints)
        lint_unused(p, state.bindings);
    close_scope(p, state.bindings);
    p->body->guard = state.guard;
    p->body->barrier = state.barrier;
    p->nesting -= NESTING_STEP;
}

static Node *new_block(Parser *p, Position at, NodeList statements) {
    return new_linked(p, NODE_BLOCK, at, NULL, statements.first, NULL);
}

// Gives a block the names that it has declared since `mark`, for a debugger.
static inline Node *with_names(Parser *p, Node *block, uint32_t mark) {
    if (UNLIKELY(p->describes) && p->bindings.count > mark)
        block->third = link_to(block, names_since(p, mark));
    return block;
}

static bool at_label(Parser *p) {
    return p->kind == TOKEN_CASE || p->kind == TOKEN_DEFAULT ||
           (p->kind == TOKEN_IDENTIFIER && peek(p)->kind == TOKEN_COLON);
}

static inline bool at_declaration(Parser *p) {
    return starts_specifiers(p->name) || p->kind == TOKEN_STATIC_ASSERT || is_unknown_type_name(p);
}

static void parse_label(Parser *p, Attributes attributes, NodeList *statements) {
    Node *label;
    if (p->kind == TOKEN_IDENTIFIER) {
        label = define_label(p, p->name, p->position);
        advance(p);
        advance(p);
        accept_gnu_attributes(p, &attributes);
        label->label->is_used |= (attributes.flags & ATTRIBUTE_UNUSED) != 0;
        label->label->is_cold =
            attributes.flags & ATTRIBUTE_COLD && p->dialect->optimization.level != OPTIMIZE_NOTHING;
    } else {
        label = parse_case(p);
    }
    list_append(statements, label);
}

// Notes that the value of a statement, if it is an expression, is not wanted.
static Node *discarded(Parser *p, Node *statement) {
    if (statement && node_is_expression(statement))
        lint_discarded(p, statement);
    return statement;
}

static Node *parse_expression_statement(Parser *p) {
    Node *expression = value_or_void(p, parse_expression(p));
    expect(p, TOKEN_SEMICOLON);
    return expression;
}

Node *parse_parenthesized(Parser *p) {
    expect(p, TOKEN_OPEN_PAREN);
    Node *expression = parse_expression(p);
    expect(p, TOKEN_CLOSE_PAREN);
    return expression;
}

static Node *parse_unlabeled_statement(Parser *p, Attributes attributes);
static Node *parse_block(Parser *p);

// A substatement is a block even with no braces (C17 6.8.4p3).
static NO_INLINE Node *parse_unbraced_statement(Parser *p) {
    Position at = p->position;
    NodeList statements = {0};
    Attributes attributes = {0};
    BlockState state = enter_block(p);
    for (parse_attributes(p, &attributes); at_label(p); parse_attributes(p, &attributes)) {
        parse_label(p, attributes, &statements);
        attributes = (Attributes){0};
    }
    if (statements.first && at_declaration(p)) {
        error_at(p, p->position,
                 "a label can only be part of a statement and a declaration is not a statement");
        panic(p);
    }
    Node *statement = discarded(p, parse_unlabeled_statement(p, attributes));
    leave_block(p, state);
    if (statement && !statements.first)
        return statement;
    if (statement)
        list_append(&statements, statement);
    return new_block(p, at, statements);
}

Node *parse_statement(Parser *p) {
    return p->kind == TOKEN_OPEN_BRACE ? parse_block(p) : parse_unbraced_statement(p);
}

// A chain of `else if` is read by a loop, so that it may be of any length.
static Node *parse_if(Parser *p) {
    Node *first = NULL;
    for (Node *previous = NULL;;) {
        Position at = p->position;
        advance(p);
        Node *condition = condition_of(p, parse_parenthesized(p));
        if (p->lints && p->kind == TOKEN_SEMICOLON)
            lint_empty_body(p);
        Node *node = new_linked(p, NODE_IF, at, NULL, condition, parse_statement(p));
        if (previous)
            previous->third = link_to(previous, node);
        else
            first = node;
        if (!accept(p, TOKEN_ELSE))
            return first;
        if (p->kind != TOKEN_IF) {
            node->third = link_to(node, parse_statement(p));
            return first;
        }
        previous = node;
    }
}

static Node *parse_loop_body(Parser *p) {
    p->body->loops++;
    Node *body = parse_statement(p);
    p->body->loops--;
    return body;
}

static Node *parse_while(Parser *p) {
    Position at = p->position;
    advance(p);
    Node *condition = condition_of(p, parse_parenthesized(p));
    return new_linked(p, NODE_LOOP, at, NULL, condition, parse_loop_body(p));
}

static Node *parse_do(Parser *p) {
    Position at = p->position;
    advance(p);
    Node *body = parse_loop_body(p);
    expect(p, TOKEN_WHILE);
    Node *condition = condition_of(p, parse_parenthesized(p));
    expect(p, TOKEN_SEMICOLON);
    return new_linked(p, NODE_DO, at, NULL, condition, body);
}

// Steps over any __extension__ that begins a declaration.
static void accept_extensions(Parser *p) {
    while (p->kind == TOKEN_EXTENSION &&
           (starts_specifiers(peek(p)) || peek(p)->kind == TOKEN_EXTENSION ||
            peek(p)->kind == TOKEN_STATIC_ASSERT || peek(p)->kind == TOKEN_OPEN_BRACKET)) {
        p->extensions++;
        advance(p);
    }
}

static Node *parse_for(Parser *p) {
    Position at = p->position;
    advance(p);
    expect(p, TOKEN_OPEN_PAREN);
    uint32_t mark = p->bindings.count;
    NodeList statements = {0};
    unsigned extensions = p->extensions;
    accept_extensions(p);
    if (at_declaration(p) || at_standard_attribute(p))
        parse_loop_declaration(p, &statements);
    else if (!accept(p, TOKEN_SEMICOLON))
        list_append(&statements, discarded(p, parse_expression_statement(p)));
    p->extensions = extensions;
    Node *condition = p->kind == TOKEN_SEMICOLON ? NULL : condition_of(p, parse_expression(p));
    expect(p, TOKEN_SEMICOLON);
    Node *step =
        p->kind == TOKEN_CLOSE_PAREN ? NULL : discarded(p, value_or_void(p, parse_expression(p)));
    expect(p, TOKEN_CLOSE_PAREN);
    Node *loop = new_linked(p, NODE_LOOP, at, NULL, condition, parse_loop_body(p));
    loop->third = link_to(loop, step);
    list_append(&statements, loop);
    return with_names(p, new_block(p, at, statements), mark);
}

// From C99 on, a selection or iteration statement is a block of its own.
static NO_INLINE Node *parse_as_block(Parser *p, Node *(*parse)(Parser *)) {
    if (p->dialect->standard < STANDARD_C99)
        return parse(p);
    BlockState state = enter_block(p);
    Node *statement = parse(p);
    leave_block(p, state);
    return statement;
}

static Node *parse_goto(Parser *p) {
    Position at = p->position;
    advance(p);
    Node *node = NULL;
    if (accept(p, TOKEN_STAR)) {
        PEDANTIC(p, at, "ISO C forbids 'goto *expr;'");
        Node *target = value_of(p, parse_expression(p));
        if (target->type->kind != TYPE_POINTER && !is_error(target) &&
            !is_null_pointer_constant(target))
            target = error_node(p, target->position, "computed goto must be pointer type");
        node = new_linked(p, NODE_COMPUTED_GOTO, at, NULL,
                          convert(p, target, p->types.void_pointer), NULL);
    } else if (p->kind == TOKEN_IDENTIFIER) {
        node = new_node(p, NODE_GOTO, at, NULL);
        node->label = jump_to_label(p, p->name, at);
        advance(p);
    } else {
        expected(p, "identifier or '*'");
    }
    expect(p, TOKEN_SEMICOLON);
    return node;
}

static Node *parse_break_or_continue(Parser *p) {
    Node *node =
        new_node(p, p->kind == TOKEN_BREAK ? NODE_BREAK : NODE_CONTINUE, p->position, NULL);
    if (!p->body->loops && node->kind == NODE_CONTINUE)
        error_at(p, p->position, "continue statement not within a loop");
    else if (!p->body->loops && !p->body->open_switch)
        error_at(p, p->position, "break statement not within loop or switch");
    advance(p);
    expect(p, TOKEN_SEMICOLON);
    return node;
}

static Node *parse_return(Parser *p) {
    Position at = p->position;
    Type *result = p->body->result;
    advance(p);
    Node *value = p->kind == TOKEN_SEMICOLON ? NULL : parse_expression(p);
    Warning mismatch =
        p->lints && wants(p, WARNING_RETURN_TYPE) ? WARNING_RETURN_TYPE : WARNING_ALWAYS;
    if (UNLIKELY(p->body->is_no_return))
        warn_at(p, WARNING_ALWAYS, at, "function declared 'noreturn' has a 'return' statement");
    if (!value) {
        if (result->kind > TYPE_VOID && p->dialect->standard >= STANDARD_C99)
            violation_at(p, mismatch, at, "'return' with no value, in function returning non-void");
    } else if (result->kind != TYPE_VOID) {
        value = convert_for(p, value_of(p, value), result->unqualified,
                            &(Purpose){FOR_RETURN, value->position, 0, NULL});
        lint_returned(p, value);
    } else {
        if (value->type->kind > TYPE_VOID)
            violation_at(p, mismatch, value->position,
                         "'return' with a value, in function returning void");
        else
            PEDANTIC(p, value->position,
                     "ISO C forbids 'return' with expression, in function returning void");
        value = build_cast(p, value->position, result, value);
    }
    expect(p, TOKEN_SEMICOLON);
    return new_linked(p, NODE_RETURN, at, NULL, value, NULL);
}

// What a block has held so far.
typedef struct {
    NodeList statements;
    Node *last_expression; // a final expression statement, not yet in the list
    bool has_statement;
    bool follows_label;
} Items;

static inline void flush_last_expression(Parser *p, Items *items) {
    if (items->last_expression)
        list_append(&items->statements, discarded(p, items->last_expression));
    items->last_expression = NULL;
}

static void parse_block_declaration(Parser *p, Items *items, Attributes attributes) {
    if (items->follows_label)
        PEDANTIC_BEFORE(
            p, STANDARD_C23, p->position,
            "a label can only be part of a statement and a declaration is not a statement");
    else if (items->has_statement && p->lints && !p->extensions &&
             !warn_at(p, WARNING_DECLARATION_AFTER_STATEMENT, p->position,
                      "ISO C90 forbids mixed declarations and code"))
        PEDANTIC_BEFORE(p, STANDARD_C99, p->position,
                        "ISO C90 forbids mixed declarations and code");
    items->has_statement = false;
    flush_last_expression(p, items);
    parse_declaration(p, attributes, &items->statements, NULL);
}

static void parse_block_item(Parser *p, Items *items) {
    Attributes attributes = {0};
    unsigned extensions = p->extensions;
    if (UNLIKELY(p->kind == TOKEN_EXTENSION))
        accept_extensions(p);
    parse_attributes(p, &attributes);
    bool is_label = at_label(p);
    if (is_label) {
        flush_last_expression(p, items);
        parse_label(p, attributes, &items->statements);
    } else if (at_declaration(p)) {
        parse_block_declaration(p, items, attributes);
    } else {
        Node *statement = parse_unlabeled_statement(p, attributes);
        items->has_statement = true;
        if (statement)
            flush_last_expression(p, items);
        if (statement && node_is_expression(statement))
            items->last_expression = statement;
        else if (statement)
            list_append(&items->statements, statement);
    }
    items->follows_label = is_label;
    p->extensions = extensions;
}

static void parse_braces(Parser *p, Items *items) {
    open_brace(p);
    unsigned braces = p->open_braces;
    Node *outer_sizes = hold_array_sizes(p);
    while (p->kind == TOKEN_LABEL)
        parse_local_labels(p);
    while (p->kind != TOKEN_CLOSE_BRACE && p->kind != TOKEN_END) {
        parse_block_item(p, items);
        if (UNLIKELY(p->is_panicking))
            recover(p, braces);
    }
    if (items->follows_label)
        PEDANTIC_BEFORE(p, STANDARD_C23, p->previous, "label at end of compound statement");
    if (p->kind == TOKEN_END)
        expected(p, "declaration or statement");
    p->array_sizes = outer_sizes;
    close_brace(p);
}

static NO_INLINE Node *parse_block(Parser *p) {
    Position at = p->position;
    Items items = {0};
    BlockState state = enter_block(p);
    parse_braces(p, &items);
    Node *block = with_names(p, new_node(p, NODE_BLOCK, at, NULL), state.bindings);
    leave_block(p, state);
    flush_last_expression(p, &items);
    block->left = link_to(block, items.statements.first);
    return block;
}

void parse_function_block(Parser *p, NodeList *statements) {
    Items items = {.statements = *statements};
    parse_braces(p, &items);
    flush_last_expression(p, &items);
    *statements = items.statements;
}

Node *parse_statement_expression(Parser *p, Position at) {
    if (!p->body || p->prototype_depth == p->depth) {
        error_at(p, at, "braced-group within expression allowed only inside a function");
        skip_brackets(p);
        return new_error(p, at);
    }
    PEDANTIC(p, at, "ISO C forbids braced-groups within expressions");
    Items items = {0};
    BlockState state = enter_block(p);
    unsigned static_initializers = p->static_initializers;
    p->static_initializers = 0;
    raise_barrier(p, NULL);
    parse_braces(p, &items);
    p->static_initializers = static_initializers;
    Node *result = items.last_expression;
    Node *node = new_linked(p, NODE_STATEMENT_EXPRESSION, at,
                            result ? result->type->unqualified : basic_type(p, TYPE_VOID),
                            items.statements.first, result);
    with_names(p, node, state.bindings);
    leave_block(p, state);
    return node;
}

static Node *parse_null_statement(Parser *p, Attributes attributes) {
    Position at = p->position;
    advance(p);
    if (!(attributes.flags & ATTRIBUTE_FALLTHROUGH))
        return NULL;
    if (!p->body->open_switch)
        error_at(p, at, "invalid use of attribute 'fallthrough'");
    if (attributes.flags & ATTRIBUTE_STANDARD && !at_label(p) && p->kind != TOKEN_CLOSE_BRACE &&
        p->kind != TOKEN_OPEN_BRACKET && p->kind != TOKEN_OPEN_BRACE && p->kind != TOKEN_ELSE)
        violation_at(p, WARNING_ALWAYS, at,
                     "attribute 'fallthrough' not preceding a case label or default label");
    Node *marker = new_node(p, NODE_BLOCK, at, NULL);
    marker->flags = NODE_FALLS_THROUGH;
    return marker;
}

// May return NULL for a null statement.
static Node *parse_unlabeled_statement(Parser *p, Attributes attributes) {
    if (UNLIKELY(attributes.flags))
        check_standard_attributes(
            p, attributes, p->kind == TOKEN_SEMICOLON ? ATTRIBUTE_FALLTHROUGH : 0, p->position);
    switch (p->kind) {
    case TOKEN_OPEN_BRACE:
        return parse_block(p);
    case TOKEN_IF:
        return parse_as_block(p, parse_if);
    case TOKEN_SWITCH:
        return parse_as_block(p, parse_switch);
    case TOKEN_WHILE:
        return parse_as_block(p, parse_while);
    case TOKEN_DO:
        return parse_as_block(p, parse_do);
    case TOKEN_FOR:
        return parse_as_block(p, parse_for);
    case TOKEN_GOTO:
        return parse_goto(p);
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
        return parse_break_or_continue(p);
    case TOKEN_RETURN:
        return parse_return(p);
    case TOKEN_ASM:
        return parse_asm_statement(p);
    case TOKEN_ELSE:
        error_at(p, p->position, "'else' without a previous 'if'");
        advance(p);
        return NULL;
    case TOKEN_SEMICOLON:
        return parse_null_statement(p, attributes);
    default:
        return parse_expression_statement(p);
    }
}
