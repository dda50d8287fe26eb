// The operators that store: assignment, compound assignment, ++ and -- (C17 6.5.16).
#include "c/parser.h"

static COLD void report_read_only(Parser *p, Position at, const Node *node, const char *action) {
    if (node->kind == NODE_LOCAL && node->decl->name)
        error_at(p, at, "%s of read-only %s '%s'", action,
                 node->decl->is_parameter ? "parameter" : "variable", node->decl->name->text);
    else if (node->kind == NODE_GLOBAL && node->global->name)
        error_at(p, at, "%s of read-only variable '%s'", action, node->global->name->text);
    else if (node->kind == NODE_MEMBER)
        error_at(p, at, "%s of read-only member '%s'", action, node_member(node)->name->text);
    else
        error_at(p, at, "%s of read-only location", action);
}

bool check_modifiable(Parser *p, Position at, Node *node, const char *action) {
    const Type *type = node->type;
    if (is_error(node))
        return false;
    if (node->kind == NODE_LOCAL)
        node->decl->is_modified = true;
    if (!is_lvalue(node))
        error_at(p, at, "lvalue required as the target of %s", action);
    else if (type->kind == TYPE_ARRAY)
        error_at(p, at, "%s to expression with array type", action);
    else if (!type->is_complete)
        error_at(p, at, "%s to expression with incomplete type %s", action, quoted(p, type));
    else if (type->qualifiers & QUALIFIER_CONST ||
             (type_is_record(type) && type->record->has_const_member))
        report_read_only(p, at, node, action);
    else
        return true;
    return false;
}

Node *build_assignment(Parser *p, Position at, Node *target, Node *value) {
    value = value_of(p, value);
    if (!check_modifiable(p, at, target, "assignment"))
        return new_error(p, at);
    Type *type = target->type->unqualified;
    return new_linked(p, NODE_ASSIGN, at, type, target,
                      convert_for(p, value, type, &(Purpose){FOR_ASSIGNMENT, at, 0, NULL}));
}

static Node *build_modification(Parser *p, NodeKind kind, Position at, Node *target,
                                Node *operand) {
    Operation operation = check_operation(p, kind, at, target, operand);
    Type *type = target->type->unqualified;
    if (operation.result->kind == TYPE_ERROR)
        return new_error(p, at);
    if (type_is_arithmetic(type) != type_is_arithmetic(operation.result))
        return error_node(p, at, "incompatible types when assigning to type %s from type %s",
                          quoted(p, type), quoted(p, operation.result));
    Node *node = new_linked(p, NODE_MODIFY, at, type, target, operation.right);
    node->operation = operation.kind;
    node->third = link_to(node, operation.result);
    return node;
}

Node *build_compound_assignment(Parser *p, NodeKind operation, Position at, Node *target,
                                Node *operand) {
    operand = value_of(p, operand);
    return check_modifiable(p, at, target, "assignment")
               ? build_modification(p, operation, at, target, operand)
               : new_error(p, at);
}

Node *build_increment(Parser *p, NodeKind operation, Position at, Node *target, bool is_postfix) {
    const char *action = operation == NODE_ADD ? "increment" : "decrement";
    if (!check_modifiable(p, at, target, action))
        return new_error(p, at);
    if (type_is_record(target->type))
        return error_node(p, at, "wrong type argument to %s", action);
    if (target->type->kind == TYPE_COMPLEX)
        PEDANTIC(p, at, "ISO C does not support '++' and '--' on complex types");
    Node *node = build_modification(p, operation, at, target,
                                    new_integer(p, at, basic_type(p, TYPE_INT), 1));
    node->flags |= is_postfix ? NODE_POSTFIX : 0;
    return node;
}
