// Giving one part of an object its initial value.
#include "c/initializer.h"

#include "base/fail.h"

void add_initializer_step(Initialization *object, InitializerStep step) {
    PUSH(object->p->tree, &object->steps, step);
}

void clear_part(Initialization *object, Part part) {
    if (part.offset >= object->end || part.bit_field)
        return;
    if (object->data)
        data_clear(object->data, part.offset,
                   part.type->is_complete ? part.type->size : object->end - part.offset);
    else
        add_initializer_step(object, (InitializerStep){.offset = part.offset, .type = part.type});
}

static bool store_static(Initialization *object, Part part, const Node *value) {
    Parser *p = object->p;
    Type *type = part.type;
    Constant constants[2];
    uint64_t offset;
    if (type->kind == TYPE_ARRAY) {
        Str bytes = buffer_contents(&value->global->data->bytes);
        data_write_bytes(object->data, part.offset,
                         (Str){bytes.text, MIN(bytes.length, type->size)});
    } else if (is_aggregate(type)) {
        const Global *source = constant_object(p, value, &offset);
        if (!source)
            return false;
        data_copy(object->data, part.offset, source->data, offset, type->size);
    } else if (type->kind == TYPE_COMPLEX) {
        if (!evaluate_complex(p, value, constants))
            return false;
        data_write(object->data, part.offset, type->base, NULL, &constants[0]);
        data_write(object->data, part.offset + type->base->size, type->base, NULL, &constants[1]);
    } else {
        if (!evaluate(p, value, constants) ||
            (part.bit_field && constants->kind == CONSTANT_ADDRESS))
            return false;
        data_write(object->data, part.offset, type, part.bit_field, constants);
    }
    return true;
}

typedef struct {
    Initialization *object;
    Part part;
    Node *value;
    bool is_constant;
} FarStore;

static void try_far_store(void *argument) {
    FarStore *store = argument;
    store->is_constant = store_static(store->object, store->part, store->value);
}

// Gives a place to the failure of a store past the limit.
static COLD bool store_far(Initialization *object, Part part, Node *value) {
    FarStore store = {object, part, value, false};
    Failure failure;
    if (!attempt(try_far_store, &store, &failure))
        diag_fatal(object->p->diag, value->position, "%s", failure.message);
    return store.is_constant;
}

static void check_standard_constant(Initialization *object, const Node *value) {
    Parser *p = object->p;
    Constant constant;
    bool is_list_in_c90 =
        p->dialect->standard < STANDARD_C99 && p->levels.count > object->first_level;
    if (value->kind == NODE_INTEGER && value->flags & NODE_OVERFLOWED && object->data)
        PEDANTIC(p, user_position(p, value->position), "overflow in constant expression");
    else if (object->data ? type_is_record(value->type) &&
                                !(value->kind == NODE_GLOBAL && value->global->is_constexpr)
                          : is_list_in_c90 && value->type->kind != TYPE_ARRAY &&
                                !evaluate(p, value, &constant))
        PEDANTIC(p, value->position, "initializer element is not a constant expression");
}

void store_value(Initialization *object, Part part, Node *value) {
    if (is_error(value))
        return;
    if (UNLIKELY(object->p->is_pedantic))
        check_standard_constant(object, value);
    if (!object->data)
        add_initializer_step(object, (InitializerStep){.offset = part.offset,
                                                       .type = part.type,
                                                       .bit_field = part.bit_field,
                                                       .value = value});
    else if (!(LIKELY(part.offset < LARGEST_IMAGE) ? store_static(object, part, value)
                                                   : store_far(object, part, value)))
        error_at(object->p, node_range(value).first, "initializer element is not constant");
    if (!part.bit_field && part.offset <= object->filled)
        object->filled = MAX(object->filled, part.offset + MIN(part.type->size, value->type->size));
    object->end = MAX(object->end, part.offset + part.type->size);
}

bool takes_string(const Type *type, const Node *value) {
    return type->kind == TYPE_ARRAY && type_is_integer(type->base) && node_is_string(value) &&
           (type->base->kind != TYPE_BOOL && type->base->kind < TYPE_LONG) &&
           (type->base->size == 1 || value->type->base->size > 1);
}

// As in gcc, a string may run on from a union's member into the room that the others leave.
static bool fits_in_union(const Initialization *object, Part part, const Node *string) {
    const Parser *p = object->p;
    if (!object->data || p->levels.count != object->first_level + 2)
        return false;
    const Type *whole = p->levels.items[object->first_level].type;
    return whole->kind == TYPE_UNION && !p->is_pedantic &&
           part.offset + string->type->size <= whole->size;
}

bool check_flexible_array(Initialization *object, Position at) {
    Parser *p = object->p;
    if (p->levels.count == object->first_level)
        return true;
    PEDANTIC(p, at, "initialization of a flexible array member");
    if (!object->data)
        return !error_at(p, at, "non-static initialization of a flexible array member");
    if (p->levels.count > object->first_level + 1)
        return !error_at(p, at, "initialization of flexible array member in a nested context");
    return true;
}

static void store_string(Initialization *object, Part part, Node *string) {
    Parser *p = object->p;
    Type *unit = string->type->base;
    Type *element = part.type->base;
    if (string->flags & NODE_PARENTHESIZED)
        PEDANTIC(p, string->position, "array initialized from parenthesized string constant");
    if (unit->size == 1 ? !type_is_character(element) : !types_compatible(element, unit)) {
        error_at(p, string->position,
                 "cannot initialize array of %s from a string literal with type array of %s",
                 quoted(p, element), quoted(p, unit));
        return;
    }
    if (!part.type->is_complete) {
        object->length = string->type->length;
        part.type = type_array_of(&p->types, element, object->length);
    } else if (string->type->length - 1 > part.type->length) {
        violation_at(p, WARNING_ALWAYS, string->position,
                     "initializer-string for array of %s is too long", quoted(p, element));
    }
    clear_part(object, part);
    store_value(object, part, string);
}

Node *store_expression(Initialization *object, Part part, Node *value) {
    Parser *p = object->p;
    if (part.type->kind != TYPE_ARRAY) {
        value = convert_for(p, value_of(p, value), part.type->unqualified,
                            &(Purpose){FOR_INITIALIZATION, value->position, 0, NULL});
        store_value(object, part, value);
    } else if (type_is_integer(part.type->base) && node_is_string(value)) {
        if (part.type->is_complete || fits_in_union(object, part, value) ||
            check_flexible_array(object, value->position))
            store_string(object, part, value);
    } else if (object->data && value->kind == NODE_GLOBAL && !value->global->name &&
               types_compatible(part.type, value->type)) {
        PEDANTIC(p, value->position, "initializer element is not a constant expression");
        data_copy(object->data, part.offset, value->global->data, 0, value->type->size);
        object->length = part.type->is_complete ? object->length : value->type->length;
        object->end = MAX(object->end, part.offset + value->type->size);
    } else if (!is_error(value)) {
        error_at(p, value->position, "invalid initializer");
    }
    return value;
}
