// Labels and the jumps to them: which scopes a jump may not enter, and what leaving one must do.
#include "c/declaration.h"

Label *new_label(Parser *p, Name *name, Position at) {
    Label *label = NEW(p->tree, Label);
    *label = (Label){.name = name, .position = at, .index = p->body->function->label_count++};
    if (name)
        PUSH(&p->scratch, &p->body->labels, label);
    return label;
}

static Label *label_named(Parser *p, Name *name, Position at) {
    MapEntry *entry = map_entry(&p->body->labels_by_name, name_str(name));
    if (!entry->value)
        entry->value = new_label(p, name, at);
    return entry->value;
}

// The label of this name, marked as used.
static Label *use_label(Parser *p, Name *name, Position at) {
    Label *label = label_named(p, name, at);
    if (!label->is_used && !label->is_defined)
        label->position = at;
    label->is_used = true;
    return label;
}

Label *jump_to_label(Parser *p, Name *name, Position at) {
    Label *label = use_label(p, name, at);
    PUSH(&p->scratch, &p->body->jumps, (Jump){label, at, p->body->barrier});
    return label;
}

Node *place_label(Parser *p, Label *label, Position at) {
    label->is_defined = true;
    label->position = at;
    label->guard = p->body->guard;
    label->barrier = p->body->barrier;
    Node *node = new_node(p, NODE_LABEL, at, NULL);
    node->label = label;
    return node;
}

Node *define_label(Parser *p, Name *name, Position at) {
    Label *label = label_named(p, name, at);
    if (label->is_defined && error_at(p, at, "duplicate label '%s'", name->text))
        diag_note(p->diag, label->position, "previous definition of '%s' was here", name->text);
    return place_label(p, label, at);
}

Node *build_label_address(Parser *p, Name *name, Position at) {
    if (!p->body)
        return error_node(p, at, "label '%s' referenced outside of any function", name->text);
    PEDANTIC(p, at, "taking the address of a label is non-standard");
    Node *node = new_node(p, NODE_LABEL_ADDRESS, at, p->types.void_pointer);
    node->label = use_label(p, name, at);
    if (!node->label->address)
        node->label->address = new_global(p, GLOBAL_LABEL, basic_type(p, TYPE_VOID), at);
    p->body->function->takes_label_address = true;
    return node;
}

void parse_local_labels(Parser *p) {
    PEDANTIC(p, p->position, "ISO C forbids label declarations");
    advance(p);
    do {
        Name *name = expect_identifier(p);
        if (!name)
            return;
        MapEntry *entry = map_entry(&p->body->labels_by_name, name_str(name));
        Label *label = new_label(p, name, p->previous);
        const Label *earlier = entry->value;
        if (earlier && earlier->local_depth == p->depth)
            error_at(p, p->previous, "duplicate label declaration '%s'", name->text);
        label->local_depth = p->depth;
        label->shadowed = entry->value;
        entry->value = label;
        PUSH(&p->scratch, &p->body->local_labels, label);
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

void close_local_labels(Parser *p, uint32_t count) {
    Body *body = p->body;
    while (body->local_labels.count > count) {
        const Label *label = body->local_labels.items[--body->local_labels.count];
        map_entry(&body->labels_by_name, name_str(label->name))->value = label->shadowed;
    }
}

void add_guard(Parser *p, NodeList *statements, Node *cleanup, Position at) {
    Guard *outer = p->body->guard;
    Node *node = new_node(p, NODE_GUARD, at, NULL);
    node->guard = p->body->guard = NEW(p->tree, Guard);
    *node->guard = (Guard){outer, outer ? outer->depth + 1 : 1, cleanup};
    list_append(statements, node);
}

void raise_barrier(Parser *p, const Decl *decl) {
    Barrier barrier = {p->body->barrier, decl};
    p->body->barrier = arena_copy(&p->scratch, &barrier, sizeof barrier);
}

void check_barriers(Parser *p, Position at, const Barrier *from, const Barrier *to,
                    const char *jump) {
    while (to && from && from != to)
        from = from->outer;
    if (!to || from)
        return;
    if (!to->decl)
        error_at(p, at, "%s into statement expression", jump);
    else if (error_at(p, at, "%s into scope of identifier with variably modified type", jump))
        diag_note(p->diag, to->decl->position, "'%s' declared here", to->decl->name->text);
}

void check_jumps(Parser *p) {
    const Body *body = p->body;
    for (uint32_t i = 0; i < body->labels.count; i++) {
        const Label *label = body->labels.items[i];
        if (label->is_used && !label->is_defined)
            error_at(p, label->position, "label '%s' used but not defined", label->name->text);
        else if (!label->is_used && diag_mistake_count(p->diag) == body->earlier_errors)
            warn_at(p, WARNING_UNUSED_LABEL, label->position, "label '%s' %s", label->name->text,
                    label->is_defined ? "defined but not used" : "declared but not defined");
    }
    for (uint32_t i = 0; i < body->jumps.count; i++) {
        const Jump *jump = &body->jumps.items[i];
        check_barriers(p, jump->position, jump->barrier, jump->label->barrier, "jump");
    }
}
