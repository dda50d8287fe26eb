// Function calls (C17 6.5.2.2).
#include "c/builtin.h"
#include "c/lint/lint.h"

Arguments parse_arguments(Parser *p) {
    Arguments arguments = {0};
    expect(p, TOKEN_OPEN_PAREN);
    if (p->kind != TOKEN_CLOSE_PAREN) {
        do {
            Node *argument = parse_assignment(p);
            PUSH(&p->scratch, &arguments, argument);
        } while (accept(p, TOKEN_COMMA));
    }
    expect(p, TOKEN_CLOSE_PAREN);
    return arguments;
}

static Node *convert_argument(Parser *p, const Type *function, Node *argument,
                              const Purpose *purpose) {
    argument = value_of(p, argument);
    if (!function->is_prototyped || purpose->argument > function->parameter_count)
        return promote_argument(p, argument);
    Type *type = function->parameters[purpose->argument - 1]->type;
    if (UNLIKELY(!type->is_complete))
        return error_node(p, purpose->position, "type of formal parameter %u is incomplete",
                          purpose->argument);
    return convert_for(p, argument, type->unqualified, purpose);
}

static bool check_argument_count(Parser *p, const Node *callee, const Type *function,
                                 uint32_t count) {
    if (!function->is_prototyped || count == function->parameter_count ||
        (count > function->parameter_count && function->is_variadic))
        return true;
    const Global *global = callee->kind == NODE_GLOBAL ? callee->global : NULL;
    const char *name = global ? arena_format(&p->scratch, " '%s'", global->name->text) : "";
    if (error_at(p, callee->position, "too %s arguments to function%s",
                 count > function->parameter_count ? "many" : "few", name) &&
        global)
        diag_note(p->diag, global->position, "declared here");
    return false;
}

Node *build_call(Parser *p, Position at, Node *callee, Arguments arguments) {
    bool is_direct = callee->kind == NODE_GLOBAL && callee->type->kind == TYPE_FUNCTION;
    if (!is_direct)
        callee = value_of(p, callee);
    const Type *function = callee->type->kind == TYPE_POINTER ? callee->type->base : callee->type;
    if (function->kind != TYPE_FUNCTION)
        return is_error(callee)
                   ? callee
                   : error_node(p, at, "called object is not a function or function pointer");
    if (!function->base->is_complete && function->base->kind != TYPE_VOID)
        return error_node(p, at, "invalid use of undefined type %s", quoted(p, function->base));

    bool is_valid = check_argument_count(p, callee, function, arguments.count);
    Purpose purpose = {.kind = FOR_ARGUMENT, .callee = is_direct ? callee->global->name : NULL};
    NodeList converted = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        purpose.position = arguments.items[i]->position;
        purpose.argument = i + 1;
        list_append(&converted, convert_argument(p, function, arguments.items[i], &purpose));
        is_valid &= !is_error(converted.last);
    }
    if (!is_valid)
        return new_error(p, at);
    Node *call = new_linked(p, NODE_CALL, at, function->base->unqualified, callee, converted.first);
    call->last = p->previous;
    if (p->lints && is_direct)
        lint_format(p, call);
    return is_direct && callee->global->is_external ? recognize_library_call(p, call) : call;
}

bool call_never_returns(const Node *call) {
    static const char *const library[] = {"abort",      "exit",    "_exit",    "_Exit",
                                          "quick_exit", "longjmp", "_longjmp", "siglongjmp"};
    if (call->kind != NODE_CALL)
        return call->kind == NODE_BUILTIN &&
               (call->operation == BUILTIN_TRAP || call->operation == BUILTIN_UNREACHABLE);
    const Node *callee = node_left(call);
    if (callee->kind != NODE_GLOBAL && callee->kind != NODE_LOCAL && callee->kind != NODE_MEMBER)
        return false;
    Attributes attributes = node_attributes(callee);
    if (attributes.flags & ATTRIBUTE_NO_RETURN ||
        (callee->type->typedef_name &&
         callee->type->typedef_name->attributes.flags & ATTRIBUTE_NO_RETURN))
        return true;
    bool is_guessed = callee->kind == NODE_GLOBAL && callee->global->is_external &&
                      !callee->global->is_defined && call->type->kind == TYPE_VOID &&
                      !(attributes.flags & ATTRIBUTE_NO_INLINE);
    for (size_t i = 0; is_guessed && i < COUNT_OF(library); i++) {
        if (callee->global->name->text[0] == library[i][0] &&
            strcmp(callee->global->name->text, library[i]) == 0)
            return true;
    }
    return false;
}
