// The built-in functions that take types or leave operands unevaluated, those for the stack and the
// source position, and the builders that many rows share.
#include "c/builtin/call.h"
#include "c/declaration.h"

Node *builtin_parse_unevaluated(Parser *p) {
    p->unevaluated++;
    Node *node = parse_assignment(p);
    p->unevaluated--;
    return node;
}

Type *builtin_parse_bare_type(Parser *p) {
    Node *outer = hold_array_sizes(p);
    Type *type = parse_type_name(p);
    p->array_sizes = outer;
    return type;
}

// Each of these two reads one step of a member designator and returns the offset that it adds.

static Node *parse_member_step(BuiltinCall *call, Type **type) {
    Parser *p = call->p;
    Position at = p->position;
    const Name *name = expect_identifier(p);
    Type *record = *type;
    *type = basic_type(p, TYPE_ERROR);
    if (!name || record->kind == TYPE_ERROR)
        return new_error(p, at);
    if (!type_is_record(record))
        return error_node(p, at, "request for member '%s' in something not a structure or union",
                          name->text);
    if (!record->is_complete)
        return error_node(p, at, "invalid use of undefined type %s", quoted(p, record));
    const Member *member = find_member(record->record, name);
    if (!member)
        return error_node(p, at, "%s has no member named '%s'", quoted(p, record), name->text);
    if (member->is_bit_field)
        return error_node(p, at, "attempt to take address of bit-field structure member '%s'",
                          name->text);
    *type = member->type;
    return build_offset(p, call->at, member->base, member->offset);
}

static Node *parse_index_step(BuiltinCall *call, Type **type) {
    Parser *p = call->p;
    Position at = p->previous;
    Node *index = value_of(p, parse_expression(p));
    expect(p, TOKEN_CLOSE_BRACKET);
    Type *array = *type;
    *type = basic_type(p, TYPE_ERROR);
    if (is_error(index) || array->kind == TYPE_ERROR)
        return new_error(p, at);
    if (array->kind != TYPE_ARRAY)
        return error_node(p, at, "subscripted value in 'offsetof' is not an array");
    if (!type_is_integer(index->type))
        return error_node(p, at, "array subscript is not an integer");
    *type = array->base;
    return build_binary(p, NODE_MULTIPLY, at, build_cast(p, at, p->types.size, index),
                        build_size(p, at, *type));
}

Node *parse_offsetof(BuiltinCall *call) {
    Parser *p = call->p;
    Node *outer_sizes = hold_array_sizes(p);
    Type *type = parse_type_name(p);
    if (!type_has_variable_size(type))
        hold_array_sizes(p);
    expect(p, TOKEN_COMMA);
    Node *offset = parse_member_step(call, &type);
    int nesting = p->nesting;
    for (;; nest(p, 1)) {
        Node *step;
        if (accept(p, TOKEN_DOT))
            step = parse_member_step(call, &type);
        else if (accept(p, TOKEN_OPEN_BRACKET))
            step = parse_index_step(call, &type);
        else if (type->kind == TYPE_ARRAY && accept(p, TOKEN_ARROW))
            step = (type = type->base, parse_member_step(call, &type));
        else
            break;
        offset = build_binary(p, NODE_ADD, call->at, offset, step);
    }
    p->nesting = nesting;
    return with_array_sizes(p, outer_sizes, offset);
}

Node *parse_types_compatible(BuiltinCall *call) {
    Parser *p = call->p;
    Type *first = type_deep_unqualified(&p->types, builtin_parse_bare_type(p));
    expect(p, TOKEN_COMMA);
    Type *second = type_deep_unqualified(&p->types, builtin_parse_bare_type(p));
    if (first->kind == TYPE_ERROR || second->kind == TYPE_ERROR)
        return new_error(p, call->at);
    return builtin_int(call, types_compatible(first, second));
}

Node *parse_choose_expr(BuiltinCall *call) {
    Parser *p = call->p;
    Node *condition = parse_integer_constant(p, "first argument to '__builtin_choose_expr'");
    bool takes_first = !is_error(condition) && condition->value != 0;
    expect(p, TOKEN_COMMA);
    Node *first = takes_first ? parse_assignment(p) : builtin_parse_unevaluated(p);
    expect(p, TOKEN_COMMA);
    Node *second = takes_first ? builtin_parse_unevaluated(p) : parse_assignment(p);
    return is_error(condition) ? condition : takes_first ? first : second;
}

// Only what was declared with a name keeps its attributes.
Node *parse_has_attribute(BuiltinCall *call) {
    Parser *p = call->p;
    const Node *node = starts_type_name(p->name) ? NULL : builtin_parse_unevaluated(p);
    if (!node)
        builtin_parse_bare_type(p);
    expect(p, TOKEN_COMMA);
    bool is_named = node && (node->kind == NODE_GLOBAL || node->kind == NODE_LOCAL) &&
                    node->type->kind != TYPE_ERROR;
    Attributes had = is_named ? node_attributes(node) : (Attributes){0};
    size_t errors = diag_error_count(p->diag);
    bool has = parse_attribute_query(p, had);
    if ((node && is_error(node)) || diag_error_count(p->diag) != errors)
        return new_error(p, call->at);
    if (!is_named || (!has && (type_is_record(node->type) || node->type->typedef_name)))
        return error_node(p, call->at,
                          "'%s' is not supported for the attributes of types and members",
                          call->name);
    return builtin_int(call, has);
}

Node *parse_classify_type(BuiltinCall *call) {
    // The numbers of gcc's <typeclass.h>, for an argument after its promotions.
    enum { INTEGER = 1, POINTER = 5, REAL = 8, COMPLEX = 9, RECORD = 12, UNION = 13, NONE = -1 };
    const Type *type = value_of(call->p, builtin_parse_unevaluated(call->p))->type;
    switch (type->kind) {
    case TYPE_POINTER:
        return builtin_int(call, POINTER);
    case TYPE_COMPLEX:
        return builtin_int(call, COMPLEX);
    case TYPE_STRUCT:
        return builtin_int(call, RECORD);
    case TYPE_UNION:
        return builtin_int(call, UNION);
    default:
        return builtin_int(call, type_is_integer(type)    ? INTEGER
                                 : type_is_floating(type) ? REAL
                                                          : NONE);
    }
}

Node *build_plain(BuiltinCall *call) {
    return builtin_node(call, call->builtin->operation, call->result);
}

Node *build_nothing(BuiltinCall *call) {
    return build_cast(call->p, call->at, call->result,
                      builtin_after_effects(call, 0, builtin_int(call, 0)));
}

Node *build_first_argument(BuiltinCall *call) {
    return builtin_after_effects(call, 1,
                                 build_cast(call->p, call->at, call->result, call->arguments[0]));
}

Node *build_alloca(BuiltinCall *call) {
    const Node *bits = call->count > 1 ? call->arguments[1] : NULL;
    if (bits && (bits->kind != NODE_INTEGER || !is_power_of_two(bits->value) || bits->value < 8 ||
                 bits->value > INT32_MAX))
        return builtin_bad_argument(call, 1, "a constant power of 2 that is at least 8");
    return builtin_node(call, BUILTIN_ALLOCA, call->result);
}

Node *build_frame_address(BuiltinCall *call) {
    enum { DEEPEST_FRAME = 0xffff };
    if (call->arguments[0]->kind != NODE_INTEGER || call->arguments[0]->value > DEEPEST_FRAME)
        return builtin_bad_argument(call, 0, "a constant between 0 and 65535");
    return build_plain(call);
}

Node *build_source_place(BuiltinCall *call) {
    Parser *p = call->p;
    Place place = sources_place(p->sources, call->at);
    if (call->builtin->variant == 'L')
        return builtin_int(call, (int)place.line);
    Buffer text = {.arena = p->arena};
    if (call->builtin->variant == 'F')
        buffer_text(&text, place.path);
    else if (p->body)
        buffer_str(&text, name_str(p->body->function->global->name));
    Global *string = new_string(p, basic_type(p, TYPE_CHAR), text, call->at);
    return convert(p, value_of(p, global_node(p, string, string->type, call->at)), call->result);
}

Node *build_clear_padding(BuiltinCall *call) {
    const Type *type = call->arguments[0]->type;
    if (type->kind != TYPE_POINTER || !type->base->is_complete ||
        type_deep_qualifiers(type->base) & QUALIFIER_CONST ||
        (type_is_record(type->base) && type->base->record->has_flexible_array))
        return builtin_bad_argument(call, 0, "a pointer to a complete type that is not const");
    return build_plain(call);
}

Node *build_machine_builtin(BuiltinCall *call) {
    Parser *p = call->p;
    bool is_long_jump = strcmp(call->builtin->name, "longjmp") == 0;
    Wide value;
    if (is_long_jump && !(builtin_known_integer(p, call->arguments[1], &value) && value == 1))
        return builtin_bad_argument(call, 1, "1");
    if (p->body && strcmp(call->builtin->name, "setjmp") == 0)
        p->body->function->calls_returns_twice = true;
    Node *arguments[BUILTIN_MOST_ARGUMENTS] = {builtin_int(call, call->builtin->operation)};
    for (uint32_t i = 0; i < call->count; i++)
        arguments[i + 1] = call->arguments[i];
    Node *node =
        builtin_node_of(call, BUILTIN_OF_MACHINE, call->result, arguments, call->count + 1);
    if (!is_long_jump)
        return node;
    return build_comma(p, call->at, node,
                       builtin_node_of(call, BUILTIN_UNREACHABLE, call->result, NULL, 0));
}

Node *refuse_builtin(BuiltinCall *call) {
    return error_node(call->p, call->at, "'%s' is not supported", call->name);
}
