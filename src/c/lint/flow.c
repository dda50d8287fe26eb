// One walk over a function in the order of execution, for the warnings that depend on what can be
// reached: a missing return, a variable that nothing has set, a case that falls into the next, and
// a constant index out of bounds.
#include "c/lint/lint.h"

#include <strings.h>

// What may hold at a point. The first 64 variables declared without a value have a bit each.
typedef struct {
    bool is_reached;
    uint64_t may_be_set;
} State;

enum { MOST_TRACKED = 64 };

// The innermost loop or switch.
typedef struct {
    State *at_break;
    State *at_continue;
    const State *at_case;

} Targets;

typedef struct {
    Parser *p;
    State state;
    Targets targets;
    uint8_t *bits; // by a local's index: one more than its bit's number, or 0
    bool *labels_reached;
    const Decl *tracked[MOST_TRACKED];
    Position early_reads[MOST_TRACKED];
    unsigned tracked_count;
    uint64_t read_early;
    uint64_t set_in_loop;       // in the innermost, so far
    const Node *last_statement; // the latest that was reached, if no label or marker has come since
} Flow;

static const State UNREACHED = {false, 0};

static State either(State a, State b) {
    return !a.is_reached ? b : !b.is_reached ? a : (State){true, a.may_be_set | b.may_be_set};
}

static void walk(Flow *flow, const Node *node);
static void walk_statements(Flow *flow, const Node *first);

static uint64_t bit_of(const Flow *flow, const Decl *decl) {
    return decl && flow->bits[decl->index] ? UINT64_C(1) << (flow->bits[decl->index] - 1) : 0;
}

static void read_variable(Flow *flow, const Decl *variable, const Node *node) {
    uint64_t bit = bit_of(flow, variable) & ~flow->state.may_be_set & ~flow->read_early;
    if (bit && flow->state.is_reached) {
        flow->read_early |= bit;
        flow->early_reads[__builtin_ctzll(bit)] = node->position;
    }
}

static void set_bits(Flow *flow, uint64_t bits) {
    flow->state.may_be_set |= bits;
    flow->set_in_loop |= bits;
}

// Leaves the state for when the condition is true, and returns that for when it is false.
static State walk_condition(Flow *flow, const Node *node) {
    if (node->kind == NODE_NOT) {
        State when_true = walk_condition(flow, node_left(node));
        State when_false = flow->state;
        flow->state = when_true;
        return when_false;
    }
    if (node->kind == NODE_LOGICAL_AND) {
        State when_false = walk_condition(flow, node_left(node));
        return either(when_false, walk_condition(flow, node_right(node)));
    }
    if (node->kind == NODE_LOGICAL_OR) {
        State when_false = walk_condition(flow, node_left(node));
        State when_true = flow->state;
        flow->state = when_false;
        when_false = walk_condition(flow, node_right(node));
        flow->state = either(when_true, flow->state);
        return when_false;
    }
    walk(flow, node);
    State state = flow->state;
    bool truth;
    if (!evaluate_truth(flow->p, node, &truth))
        return state;
    flow->state = truth ? state : UNREACHED;
    return truth ? UNREACHED : state;
}

static bool starts_with_label(const Node *node) {
    while (node && node->kind == NODE_BLOCK)
        node = node_left(node);
    return node && node->kind == NODE_LABEL;
}

static void walk_branches(Flow *flow, const Node *node) {
    State after = UNREACHED;
    for (NodeKind kind = node->kind; node && node->kind == kind; node = node_third(node)) {
        State when_false = walk_condition(flow, node_left(node));
        if (starts_with_label(node_right(node))) // `if (x) case 1:` is meant to reach the case
            flow->last_statement = NULL;
        walk(flow, node_right(node));
        after = either(after, flow->state);
        flow->state = when_false;
    }
    walk(flow, node);
    flow->state = either(after, flow->state);
}

static void walk_loop(Flow *flow, const Node *node) {
    Targets outer = flow->targets;
    State at_break = UNREACHED;
    State at_continue = UNREACHED;
    uint64_t read_before = flow->read_early;
    uint64_t set_outside = flow->set_in_loop;
    flow->set_in_loop = 0;
    flow->targets.at_break = &at_break;
    flow->targets.at_continue = &at_continue;
    State at_exit =
        node->kind == NODE_LOOP && node->left ? walk_condition(flow, node_left(node)) : UNREACHED;
    flow->last_statement = NULL;
    walk(flow, node_right(node));
    flow->state = either(flow->state, at_continue);
    if (node->kind == NODE_DO)
        at_exit = walk_condition(flow, node_left(node));
    else
        walk(flow, node_third(node));
    // What one round sets, the next may read.
    flow->read_early &= read_before | ~flow->set_in_loop;
    flow->state = either(at_exit, at_break);
    flow->targets = outer;
    set_bits(flow, flow->set_in_loop);
    flow->set_in_loop |= set_outside;
}

static void walk_switch(Flow *flow, const Node *node) {
    const Node *value = node_left(node);
    const Switch *table = link_target(node, node->third);
    walk(flow, value);
    Targets outer = flow->targets;
    State at_case = flow->state;
    bool is_constant = value->kind == NODE_INTEGER;
    const Label *chosen = table->otherwise;
    for (const Case *row = table->cases; row < table->cases + table->count; row++) {
        flow->labels_reached[row->label->index] = at_case.is_reached && !is_constant;
        if (is_constant && node_wide_value(value) - row->low <= row->high - row->low)
            chosen = row->label;
    }
    if (chosen)
        flow->labels_reached[chosen->index] = at_case.is_reached;
    State at_break = chosen ? UNREACHED : at_case;
    flow->targets.at_break = &at_break;
    flow->targets.at_case = &at_case;
    flow->state = UNREACHED;
    walk(flow, node_right(node));
    flow->state = either(flow->state, at_break);
    flow->targets = outer;
}

// Whether `text` begins with words that excuse a fall at this level of -Wimplicit-fallthrough.
static bool excuses_fall(const char *text, unsigned level) {
    if (level == 1)
        return text[0] == '/' && (text[1] == '*' || text[1] == '/');
    if (level == 4)
        return strncmp(text, "FALLTHR", 7) == 0 || strncmp(text, "-fallthrough", 12) == 0 ||
               strncmp(text, "@fallthrough@", 13) == 0;
    return strncasecmp(text, "fall", 4) == 0 || strncasecmp(text, "no break", 8) == 0 ||
           strncasecmp(text, "thr", 3) == 0;
}

// Whether the source between two positions holds words such as "fall through" or "no break".
static bool has_fall_through_comment(Parser *p, Position from, Position to) {
    unsigned level = diag_fallthrough_level(p->diag);
    if (level == 5)
        return false;
    from = sources_outermost(p->sources, from);
    to = sources_outermost(p->sources, to);
    Place first = sources_place(p->sources, from);
    Place last = sources_place(p->sources, to);
    if (from >= to || first.path != last.path)
        return true;
    const char *text = sources_line_text(p->sources, from).text + first.column - 1;
    for (const char *at = text; at < text + (to - from); at++) {
        if (excuses_fall(at, level))
            return true;
    }
    return false;
}

// Falling into a case that only leaves again is harmless.
static bool only_leaves(const Node *node) {
    while (node && (node->kind == NODE_LABEL || node->kind == NODE_BLOCK)) {
        if (node->kind == NODE_LABEL && node->label->name)
            return true;
        node = node->kind == NODE_BLOCK && node->left ? node_left(node) : node_next(node);
    }
    return !node || (node->kind >= NODE_GOTO && node->kind <= NODE_RETURN);
}

static void walk_label(Flow *flow, const Node *node) {
    Parser *p = flow->p;
    const Label *label = node->label;
    const Node *last = flow->last_statement;
    if (!label->name && flow->state.is_reached && last && wants(p, WARNING_IMPLICIT_FALLTHROUGH) &&
        !only_leaves(node) && !has_fall_through_comment(p, last->position, node->position) &&
        warn_at(p, WARNING_IMPLICIT_FALLTHROUGH, last->position, "this statement may fall through"))
        diag_note(p->diag, node->position, "here");
    flow->last_statement = NULL;
    if (flow->labels_reached[label->index] || label->address)
        flow->state = either(flow->state, label->name ? (State){true, 0} : *flow->targets.at_case);
    // A goto may come from further on.
    if (label->name)
        set_bits(flow, UINT64_MAX);
}

static void walk_initializer(Flow *flow, const Initializer *initializer) {
    for (uint32_t i = 0; initializer && i < initializer->count; i++)
        walk(flow, initializer->steps[i].value);
}

static void walk_declaration(Flow *flow, const Node *node) {
    const Decl *decl = link_target(node, node->left);
    walk_initializer(flow, link_target(node, node->right));
    if (node->right || type_deep_qualifiers(decl->type) & QUALIFIER_VOLATILE ||
        attribute_details(decl->attributes)->assembler_name || flow->tracked_count == MOST_TRACKED)
        return;
    flow->tracked[flow->tracked_count++] = decl;
    flow->bits[decl->index] = (uint8_t)flow->tracked_count;
    flow->state.may_be_set &= ~bit_of(flow, decl);
    flow->set_in_loop &= ~bit_of(flow, decl);
}

// An array at the end of a struct is often meant to run on past its stated length.
static bool has_trusted_length(const Node *array) {
    if (array->type->kind != TYPE_ARRAY || !array->type->is_complete ||
        type_is_variable_array(array->type) || array->type->length == 0)
        return false;
    if (array->kind != NODE_MEMBER)
        return array->kind <= NODE_GLOBAL;
    const Type *record = node_left(array)->type;
    return record->kind == TYPE_STRUCT &&
           node_member(array)->offset <
               record->record->members[record->record->member_count - 1].offset;
}

static void check_bounds(Flow *flow, const Node *element) {
    const Node *sum = node_left(element);
    if (sum->kind != NODE_POINTER_ADD || node_right(sum)->kind != NODE_INTEGER ||
        node_left(sum)->kind != NODE_ADDRESS || !flow->state.is_reached)
        return;
    const Node *array = node_left(node_left(sum));
    uint64_t index = node_right(sum)->value;
    if (node_left(sum)->flags & NODE_IMPLICIT && has_trusted_length(array) &&
        index >= array->type->length && !position_is_from_macro(element->position))
        warn_at(flow->p, WARNING_ARRAY_BOUNDS, element->position,
                "array subscript %lld is outside array bounds of %s", (long long)index,
                quoted(flow->p, array->type));
}

// Walks what finding an lvalue takes, without reading it. Returns the variable that it is a part
// of, if any. `is_accessed` is false where only its address is wanted.
static const Decl *walk_place(Flow *flow, const Node *node, bool is_accessed) {
    for (;; node = node_left(node)) {
        if (node->kind == NODE_DEREFERENCE) {
            if (is_accessed)
                check_bounds(flow, node);
            for (node = node_left(node); node->kind == NODE_POINTER_ADD; node = node_left(node))
                walk(flow, node_right(node));
            if (node->kind != NODE_ADDRESS)
                break;
        } else if (node->kind == NODE_LOCAL) {
            return node->decl;
        } else if (node->kind < NODE_MEMBER || node->kind > NODE_IMAGINARY) {
            break;
        }
    }
    walk(flow, node);
    return NULL;
}

// Copying a whole struct that has no value is allowed.
static void walk_read(Flow *flow, const Node *node) {
    const Decl *variable = walk_place(flow, node, true);
    if (type_is_scalar(node->type))
        read_variable(flow, variable, node);
}

static void walk_assignment(Flow *flow, const Node *node) {
    const Node *target = node_left(node);
    const Node *value = node_right(node);
    // `x = x` is the customary way to say that x needs no value.
    if (!(target->kind == NODE_LOCAL && value->kind == NODE_LOCAL && target->decl == value->decl))
        walk(flow, value);
    const Decl *variable = walk_place(flow, target, true);
    if (node->kind == NODE_MODIFY)
        read_variable(flow, variable, target);
    set_bits(flow, bit_of(flow, variable));
}

static void walk_discarded(Flow *flow, const Node *node) {
    if (node->kind <= NODE_MEMBER)
        walk_place(flow, node, true);
    else
        walk(flow, node);
}

static void walk_call(Flow *flow, const Node *call) {
    bool is_builtin = call->kind == NODE_BUILTIN;
    if (!is_builtin)
        walk(flow, node_left(call));
    const Node *first = is_builtin ? node_left(call) : node_right(call);
    for (const Node *argument = first; argument; argument = node_next(argument))
        walk(flow, argument);
    if (call_never_returns(call))
        flow->state = UNREACHED;
}

static void walk_jump(Flow *flow, const Node *node) {
    if (node->kind == NODE_GOTO)
        flow->labels_reached[node->label->index] |= flow->state.is_reached;
    else if (node->kind == NODE_BREAK)
        *flow->targets.at_break = either(*flow->targets.at_break, flow->state);
    else if (node->kind == NODE_CONTINUE)
        *flow->targets.at_continue = either(*flow->targets.at_continue, flow->state);
    else
        walk(flow, node_left(node));
    flow->state = UNREACHED;
}

static void walk_statement(Flow *flow, const Node *node) {
    switch (node->kind) {
    case NODE_IF:
        walk_branches(flow, node);
        break;
    case NODE_BLOCK:
        walk_statements(flow, node_left(node));
        break;
    case NODE_DECLARE:
        walk_declaration(flow, node);
        break;
    case NODE_LOOP:
    case NODE_DO:
        walk_loop(flow, node);
        break;
    case NODE_SWITCH:
        walk_switch(flow, node);
        break;
    case NODE_LABEL:
        walk_label(flow, node);
        break;
    case NODE_GOTO:
    case NODE_COMPUTED_GOTO:
    case NODE_BREAK:
    case NODE_CONTINUE:
    case NODE_RETURN:
        walk_jump(flow, node);
        break;
    case NODE_ASM:
        set_bits(flow, UINT64_MAX);
        break;
    default:
        break;
    }
}

static void walk(Flow *flow, const Node *node) {
    switch (node ? node->kind : NODE_ERROR) {
    case NODE_ERROR:
    case NODE_GLOBAL:
    case NODE_INTEGER:
    case NODE_FLOAT:
    case NODE_LABEL_ADDRESS:

        break;
    case NODE_LOCAL:
    case NODE_DEREFERENCE:
    case NODE_MEMBER:
    case NODE_REAL:
    case NODE_IMAGINARY:
        walk_read(flow, node);
        break;
    case NODE_COMPOUND_LITERAL:
        walk_initializer(flow, link_target(node, node->right));
        break;
    case NODE_ADDRESS: // from here on, anything may set it
        set_bits(flow, bit_of(flow, walk_place(flow, node_left(node), false)));
        break;
    case NODE_CONVERT:
        (node->type->kind == TYPE_VOID ? walk_discarded : walk)(flow, node_left(node));
        break;
    case NODE_LOGICAL_AND:
    case NODE_LOGICAL_OR: {
        State when_false = walk_condition(flow, node);
        flow->state = either(when_false, flow->state);
        break;
    }
    case NODE_ASSIGN:
    case NODE_MODIFY:
        walk_assignment(flow, node);
        break;
    case NODE_CONDITIONAL:
        walk_branches(flow, node);
        break;
    case NODE_CALL:
    case NODE_BUILTIN:
        walk_call(flow, node);
        break;

    case NODE_STATEMENT_EXPRESSION:
        walk_statements(flow, node_left(node));
        walk(flow, node_right(node));
        break;
    case NODE_BLOCK ... NODE_ASM:
        walk_statement(flow, node);
        break;
    default:
        walk(flow, node_left(node));
        walk(flow, node_right(node));
    }
}

static void walk_statements(Flow *flow, const Node *first) {
    for (const Node *node = first; node; node = node_next(node)) {
        bool does_nothing = node->kind == NODE_BLOCK || node->kind == NODE_LABEL ||
                            (node->kind == NODE_DECLARE && !node->right) ||
                            (node->kind == NODE_CONVERT && node_left(node)->kind <= NODE_INTEGER);
        if (!does_nothing)
            flow->last_statement = node;
        walk_discarded(flow, node);
        if (node->kind == NODE_BLOCK && node->flags & NODE_FALLS_THROUGH)
            flow->last_statement = NULL;
    }
}

void lint_flow(Parser *p, const Function *function) {
    Flow flow = {.p = p,
                 .state = {true, 0},
                 .bits = NEW_ARRAY(&p->scratch, uint8_t, function->local_count),
                 .labels_reached = NEW_ARRAY(&p->scratch, bool, function->label_count)};
    walk(&flow, function->body);
    if (flow.state.is_reached && function->type->base->kind != TYPE_VOID &&
        !(function->attributes.flags & ATTRIBUTE_NO_RETURN))
        warn_at(p, WARNING_RETURN_TYPE, function->end, "control reaches end of non-void function");
    for (unsigned i = 0; i < flow.tracked_count && !function->calls_returns_twice; i++) {
        const Decl *decl = flow.tracked[i];
        if (flow.read_early >> i & 1 && warn_at(p, WARNING_UNINITIALIZED, flow.early_reads[i],
                                                "'%s' is used uninitialized", decl->name->text))
            diag_note(p->diag, decl->position, "'%s' was declared here", decl->name->text);
    }
}
