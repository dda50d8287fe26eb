// The switch statement (C17 6.8.4.2), with GNU C's case ranges.
#include "c/lint/lint.h"

#include <stdlib.h>

typedef struct OpenSwitch {
    Type *type;
    Barrier *barrier;
    Vector(Case) cases;
    Label *otherwise;
    bool is_out_of_order;
} OpenSwitch;

// Adding this to values of `type` makes them sort as unsigned numbers do.
static Wide sorting_bias(const Type *type) {
    return type->is_signed ? (Wide)1 << 127 : 0;
}

static int compare_cases(const void *left, const void *right, void *type) {
    Wide a = ((const Case *)left)->low + sorting_bias(type);
    Wide b = ((const Case *)right)->low + sorting_bias(type);
    return THREE_WAY(a, b);
}

static void sort_cases(Parser *p, OpenSwitch *open) {
    Case *cases = open->cases.items;
    Wide bias = sorting_bias(open->type);
    if (open->is_out_of_order)
        qsort_r(cases, open->cases.count, sizeof *cases, compare_cases, open->type);
    for (uint32_t i = 1, widest = 0; i < open->cases.count; i++) {
        if (cases[i].low + bias <= cases[widest].high + bias) {
            const Label *a = cases[i].label;
            const Label *b = cases[widest].label;
            if (error_at(p, (a->index > b->index ? a : b)->position, "duplicate case value"))
                diag_note(p->diag, (a->index > b->index ? b : a)->position, "previously used here");
        }
        if (cases[i].high + bias > cases[widest].high + bias)
            widest = i;
    }
}

Node *parse_switch(Parser *p) {
    Position at = p->position;
    advance(p);
    Node *value = value_of(p, parse_parenthesized(p));
    if (!type_is_integer(value->type) && !is_error(value))
        value = error_node(p, value->position, "switch quantity not an integer");
    const Type *written = value->type;
    value = promote(p, value);

    OpenSwitch open = {.type = value->type, .barrier = p->body->barrier};
    OpenSwitch *outer = p->body->open_switch;
    p->body->open_switch = &open;
    Node *node = new_linked(p, NODE_SWITCH, at, NULL, value, parse_statement(p));
    p->body->open_switch = outer;

    sort_cases(p, &open);
    Switch table = {arena_copy(p->tree, open.cases.items, open.cases.count * sizeof(Case)),
                    open.cases.count, open.otherwise};
    if (p->lints && value->kind != NODE_INTEGER)
        lint_switch(p, at, written, &table);
    node->third = link_to(node, arena_copy(p->tree, &table, sizeof table));
    return node;
}

// Returns false after an error.
static bool parse_case_value(Parser *p, const OpenSwitch *open, Wide *value) {
    if (!parse_wide_constant(p, "case label", value) || !open || open->type->kind == TYPE_ERROR)
        return false;
    *value = wrap_integer(open->type, *value);
    return true;
}

static void parse_case_range(Parser *p, OpenSwitch *open, Label *label) {
    Wide low = 0;
    bool is_valid = parse_case_value(p, open, &low);
    Wide high = low;
    if (accept(p, TOKEN_ELLIPSIS)) {
        PEDANTIC(p, label->position, "range expressions in switch statements are non-standard");
        is_valid &= parse_case_value(p, open, &high);
    }
    if (!is_valid)
        return;
    Wide bias = sorting_bias(open->type);
    open->is_out_of_order |= open->cases.count > 0 && LAST(&open->cases).low + bias > low + bias;
    if (low + bias > high + bias)
        warn_at(p, WARNING_ALWAYS, label->position, "empty range specified");
    else
        PUSH(&p->scratch, &open->cases, (Case){low, high, label});
}

Node *parse_case(Parser *p) {
    OpenSwitch *open = p->body->open_switch;
    Position at = p->position;
    Label *label = new_label(p, NULL, at);
    if (open)
        check_barriers(p, at, open->barrier, p->body->barrier, "switch jumps");
    else
        error_at(p, at, "'%s' label not within a switch statement", p->name->text);
    if (accept(p, TOKEN_CASE)) {
        parse_case_range(p, open, label);
    } else {
        advance(p);
        if (open && open->otherwise && error_at(p, at, "multiple default labels in one switch"))
            diag_note(p->diag, open->otherwise->position, "this is the first default label");
        if (open)
            open->otherwise = label;
    }
    expect(p, TOKEN_COLON);
    return place_label(p, label, at);
}
