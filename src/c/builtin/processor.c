// The built-in functions that ask what processor the program runs on. They read libgcc's record.
#include "c/builtin/call.h"

static Node *library_function(BuiltinCall *call, const char *name) {
    Type *type = builtin_function_type(call->p, "i", TYPE_VOID);
    return builtin_library_function(call->p, str_from(name), type, call->at);
}

Node *build_processor_start(BuiltinCall *call) {
    return build_call(call->p, call->at, library_function(call, "__cpu_indicator_init"),
                      (Arguments){0});
}

// Only the symbol's address matters, so it may as well be declared as a function.
static Node *read_word(BuiltinCall *call, const ProcessorWord *word) {
    Parser *p = call->p;
    Type *type = basic_type(p, TYPE_INT);
    Node *symbol = value_of(p, library_function(call, word->symbol));
    Node *words =
        new_linked(p, NODE_CONVERT, call->at, type_pointer_to(&p->types, type), symbol, NULL);
    Node *address = build_binary(p, NODE_ADD, call->at, words, builtin_int(call, word->word));
    return new_linked(p, NODE_DEREFERENCE, call->at, type, address, NULL);
}

Node *build_processor_test(BuiltinCall *call) {
    Parser *p = call->p;
    Str name;
    if (!builtin_known_string(p, call->arguments[0], &name))
        return builtin_bad_argument(call, 0, "a string constant");
    for (const ProcessorWord *word = p->dialect->machine->features->words; word->symbol; word++) {
        int place = feature_place_in(word->names, name);
        if (place < 0 || word->is_bits != call->builtin->variant)
            continue;
        Node *value = read_word(call, word);
        if (!word->is_bits)
            return build_binary(p, NODE_EQUAL, call->at, value, builtin_int(call, place + 1));
        value = build_binary(p, NODE_SHIFT_RIGHT, call->at, value, builtin_int(call, place));
        return build_binary(p, NODE_AND, call->at, value, builtin_int(call, 1));
    }
    return error_node(p, call->at, "'%s' does not know '%.*s'", call->name, STR_ARGS(name));
}
