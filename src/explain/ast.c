// The typed tree of each of the user's functions. It is written as a list of nodes with their
// depths, parents first, so that no tree is too deep to write or to read.
#include "explain/front_stages.h"

#include "base/fail.h"

#include <inttypes.h>

enum { LONGEST_STRING = 24, DEEPEST_INDENT = 100 };

// How a kind of node is shown. A link is followed if it has a role, which may be empty.
typedef struct {
    const char *label;
    const char *roles[3];
    uint8_t list; // which link, from 1, leads to the first of several nodes
} Shape;

static const Shape shapes[NODE_ASM + 1] = {
#define LEAF(kind, text) [NODE_##kind] = {.label = (text)},
#define BRANCH(kind, text, list, ...) [NODE_##kind] = {text, {__VA_ARGS__}, list},
#include "explain/nodes.def"
};

typedef struct {
    const Node *node;
    const char *role;
    uint32_t depth;
    bool is_in_list;
} Visit;

typedef struct {
    Explanation *explanation;
    Front *front;
    const char *path;
    Vector(const Function *) functions;
    const Unit *unit; // NULL after an error
    Arena scratch;
    Vector(Visit) pending;
    const Case **cases; // of the function being written, by the index of their labels
} Trees;

static const char *name_or(const Name *name, const char *otherwise) {
    return name ? name->text : otherwise;
}

static void append_as_in_c(Buffer *text, uint8_t byte) {
    if (byte == '\n' || byte == '\t')
        buffer_text(text, byte == '\n' ? "\\n" : "\\t");
    else if (byte < ' ' || byte > '~')
        buffer_format(text, "\\%03o", byte);
    else
        buffer_format(text, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
}

static const char *global_label(Arena *arena, const Global *global) {
    if (global->kind != GLOBAL_STRING)
        return name_or(global->name, "(literal)");
    Str bytes = buffer_contents(&global->data->bytes);
    while (bytes.length != 0 && bytes.text[bytes.length - 1] == '\0')
        bytes.length--;
    Buffer text = {.arena = arena};
    buffer_byte(&text, '"');
    for (size_t i = 0; i < MIN(bytes.length, LONGEST_STRING); i++)
        append_as_in_c(&text, (uint8_t)bytes.text[i]);
    buffer_text(&text, bytes.length > LONGEST_STRING ? "\"…" : "\"");
    return buffer_terminate(&text);
}

static const char *float_label(Arena *arena, const Node *node) {
    FloatBits bits = float_convert(FLOAT_BINARY64, node->type->format, *node->bits);
    double value;
    memcpy(&value, &bits.low, sizeof value);
    return arena_format(arena, "%.*g", node->type->size <= sizeof(float) ? 7 : 15, value);
}

static const char *integer_label(Arena *arena, uint64_t value, bool is_signed) {
    return is_signed ? arena_format(arena, "%" PRId64, (int64_t)value)
                     : arena_format(arena, "%" PRIu64, value);
}

static const char *case_label(Arena *arena, const Case *range) {
    if (!range)
        return "default";
    const char *low = integer_label(arena, (uint64_t)range->low, range->low >> 127);
    if (range->low == range->high)
        return arena_format(arena, "case %s", low);
    return arena_format(arena, "case %s ... %s", low,
                        integer_label(arena, (uint64_t)range->high, range->high >> 127));
}

static const char *label_of(Trees *trees, const Node *node) {
    Arena *arena = &trees->scratch;
    const char *label = shapes[node->kind].label;
    switch (node->kind) {
    case NODE_LOCAL:
        return name_or(node->decl->name, "(temporary)");
    case NODE_GLOBAL:
        return global_label(arena, node->global);
    case NODE_MEMBER:
        return arena_format(arena, ".%s", name_or(node_member(node)->name, "(anonymous)"));
    case NODE_INTEGER:
        return integer_label(arena, node->value, node->type->is_signed);
    case NODE_FLOAT:
        return float_label(arena, node);
    case NODE_MODIFY:
        return arena_format(arena, "%s=%s", shapes[node->operation].label,
                            node->flags & NODE_POSTFIX ? " (postfix)" : "");
    case NODE_DECLARE:
        return arena_format(
            arena, "declare %s",
            name_or(((const Decl *)link_target(node, node->left))->name, "(temporary)"));
    case NODE_LABEL:
    case NODE_GOTO:
    case NODE_LABEL_ADDRESS:
        return node->label->name ? arena_format(arena, "%s %s", label, node->label->name->text)
                                 : case_label(arena, trees->cases[node->label->index]);
    default:
        return label;
    }
}

static void write_node(Trees *trees, Visit visit) {
    const Node *node = visit.node;
    const char *label = label_of(trees, node);
    const Type *type = node->kind == NODE_DECLARE
                           ? ((const Decl *)link_target(node, node->left))->type
                       : node_is_expression(node) ? node->type
                                                  : NULL;
    const char *type_name = type ? type_as_written(&trees->scratch, type) : NULL;
    bool is_implicit =
        node->flags & NODE_IMPLICIT && (node->kind == NODE_CONVERT || node->kind == NODE_ADDRESS ||
                                        node->kind == NODE_DEREFERENCE);
    Place place = sources_place(trees->front->sources, node->position);
    Buffer *json = trees->explanation->json;
    if (!json) {
        buffer_format(trees->explanation->text, "%5u %*s%s%s%s%s%s%s\n", place.line,
                      2 * (int)MIN(visit.depth, DEEPEST_INDENT), "", visit.role,
                      *visit.role ? ": " : "", is_implicit ? "implicit " : "", label,
                      type ? " : " : "", type ? type_name : "");
        return;
    }
    json_open(json, NULL, '{');
    json_number(json, "depth", visit.depth);
    json_text(json, "label", label);
    if (*visit.role)
        json_text(json, "role", visit.role);
    if (type)
        json_text(json, "type", type_name);
    if (is_implicit)
        json_bool(json, "implicit", true);
    if (!node_is_expression(node))
        json_bool(json, "statement", true);
    explain_at(trees->explanation, place);
    json_close(json, '}');
}

static void visit_later(Trees *trees, Visit visit) {
    if (visit.node)
        PUSH(&trees->front->arena, &trees->pending, visit);
}

// The last child goes on the stack first.
static void visit_children_later(Trees *trees, const Node *node, uint32_t depth) {
    const Shape *shape = &shapes[node->kind];
    const Link links[] = {node->left, node->right, node->third};
    for (size_t i = COUNT_OF(links); i-- > 0;)
        if (shape->roles[i])
            visit_later(trees, (Visit){link_target(node, links[i]), shape->roles[i], depth,
                                       shape->list == i + 1});
    const Switch *choice = node->kind == NODE_SWITCH ? link_target(node, node->third) : NULL;
    for (size_t i = 0; choice && i < choice->count; i++)
        trees->cases[choice->cases[i].label->index] = &choice->cases[i];
    if (node->kind == NODE_GUARD)
        visit_later(trees, (Visit){node->guard->cleanup, "", depth, false});
    if (node->kind != NODE_DECLARE && node->kind != NODE_COMPOUND_LITERAL)
        return;
    const Initializer *initializer = link_target(node, node->right);
    for (uint32_t i = initializer ? initializer->count : 0; i-- > 0;)
        visit_later(trees, (Visit){initializer->steps[i].value, "", depth, false});
}

static void write_tree(Trees *trees, const Function *function) {
    trees->cases = NEW_ARRAY(&trees->front->arena, const Case *, function->label_count);
    visit_later(trees, (Visit){function->body, "", 0, false});
    Buffer *json = trees->explanation->json;
    for (uint32_t shown = 0; trees->pending.count != 0; shown++) {
        if (json && shown == MOST_SHOWN_OF_FUNCTION) {
            trees->pending.count = 0;
            buffer_text(json,
                        ",{\"depth\":1,\"statement\":true,\"label\":\"the rest is left out\"}");
            return;
        }
        Visit visit = trees->pending.items[--trees->pending.count];
        write_node(trees, visit);
        arena_reset(&trees->scratch);
        if (visit.is_in_list)
            visit_later(trees, (Visit){node_next(visit.node), visit.role, visit.depth, true});
        visit_children_later(trees, visit.node, visit.depth + 1);
    }
}

// `function` is NULL for an object.
static void write_definition(Trees *trees, const Global *global, const Function *function) {
    Place place =
        sources_place(trees->front->sources, function ? function->position : global->position);
    if (!is_users(place) || !global->name)
        return;
    const char *type = type_as_written(&trees->front->arena, global->type);
    Buffer *json = trees->explanation->json;
    if (!json) {
        buffer_format(trees->explanation->text, "%s %s : %s\n", function ? "function" : "object",
                      global->name->text, type);
        if (function)
            write_tree(trees, function);
        return;
    }
    json_open(json, NULL, '{');
    json_text(json, "name", global->name->text);
    json_text(json, "type", type);
    explain_at(trees->explanation, place);
    if (function) {
        json_open(json, "nodes", '[');
        write_tree(trees, function);
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void parse(void *argument) {
    Trees *trees = argument;
    Front *front = trees->front;
    Arena nodes = {.heap = front->arena.heap};
    front_open(front, trees->path, (Str){0});
    Parser *parser = front_parser(front);
    for (const Function *function; (function = parse_next_function(parser, &nodes));)
        PUSH(&front->arena, &trees->functions, function);
    if (diag_error_count(front->diag) == 0)
        trees->unit = parser_unit(parser);
}

// After an error, there are the functions that came before it.
static bool tell_unit(Explanation *explanation, const Step *step, Heap *heap) {
    Trees trees = {explanation, step_create_front(explanation->command, step, heap), step->path,
                   .scratch = {.heap = heap}};
    Failure failure;
    attempt(parse, &trees, &failure);
    if (explanation->json)
        json_open(explanation->json, "definitions", '[');
    for (uint32_t i = 0; trees.unit && i < trees.unit->globals.count; i++) {
        const Global *global = trees.unit->globals.items[i];
        if ((global->body && global->body->body) ||
            (global->kind == GLOBAL_OBJECT && global->is_defined))
            write_definition(&trees, global, global->body);
    }
    for (uint32_t i = 0; i < trees.functions.count; i++)
        write_definition(&trees, trees.functions.items[i]->global, trees.functions.items[i]);
    if (explanation->json)
        json_close(explanation->json, ']');
    return trees.unit || trees.functions.count != 0;
}

bool explain_ast(Explanation *explanation) {
    return explain_each_c_source(explanation, tell_unit);
}
