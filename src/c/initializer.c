// The braces and lists of initialisers, and compound literals.
#include "c/initializer.h"

// Gives `part`, which lies `distance` bytes before `done`, the same contents. `value` is what
// initialised a scalar.
static void repeat(Initialization *object, Part done, uint64_t distance, Node *value) {
    Part part = {done.type, done.offset - distance, done.bit_field};
    if (value && (object->data || value->kind == NODE_INTEGER))
        store_value(object, part, value);
    else if (done.bit_field)
        error_at(object->p, object->p->previous,
                 "a range designator for a bit-field needs a constant");
    else if (object->data)
        data_copy(object->data, part.offset, object->data, done.offset, part.type->size);
    else
        add_initializer_step(object, (InitializerStep){.offset = part.offset,
                                                       .type = part.type,
                                                       .source = done.offset,
                                                       .is_copy = true});
}

// Counts the parts that the ranges of the levels from `level` up to `end` name. Reports, and
// returns false, if the object has had too many.
static bool count_repeats(Initialization *object, const Level *level, const Level *end) {
    enum { MOST_STATIC = 1 << 24, MOST_AUTOMATIC = 1 << 20 };
    uint64_t most = object->data ? MOST_STATIC : MOST_AUTOMATIC;
    uint64_t count = 1;
    for (; level < end && count <= most; level++)
        count *= MIN(level->repeats, most) + 1;
    if (count == 1 || (object->repeated += count) <= most)
        return true;
    error_at(object->p, object->p->previous,
             "the range designators of one %s object name more than %u elements",
             object->data ? "static" : "automatic", (unsigned)most);
    return false;
}

// Repeats a part over the ranges of the levels from `level` up to `end`.
static void repeat_over_ranges(Initialization *object, Part done, Node *value, const Level *level,
                               const Level *end, uint64_t distance) {
    while (level < end && level->repeats == 0)
        level++;
    if (level == end) {
        if (distance > 0)
            repeat(object, done, distance, value);
        return;
    }
    for (uint64_t i = level->repeats + 1; i-- > 0;)
        repeat_over_ranges(object, done, value, level + 1, end,
                           distance + i * level->type->base->size);
}

static void parse_braces(Initialization *object, Part part);

// Reads an initialiser that has nowhere to go.
static void discard_initializer(Parser *p) {
    if (p->kind == TOKEN_OPEN_BRACE)
        skip_brackets(p);
    else
        parse_assignment(p);
}

// Leaves the full levels above `base`. Reports, and returns false, if that is full too.
static bool find_next_part(Initialization *object, uint32_t base, Position at) {
    Parser *p = object->p;
    while (level_is_full(top_level(object))) {
        if (p->levels.count == base + 1) {
            violation_at(p, WARNING_ALWAYS, at, "excess elements in %s initializer",
                         quoted(p, top_level(object)->type));
            return false;
        }
        p->levels.count--;
        step_on(top_level(object));
    }
    return true;
}

// Enters aggregates until one can take the whole value, or a scalar is reached.
static bool descend_for(Initialization *object, Part *part, const Node *value) {
    while (is_aggregate(part->type) && !is_error(value) && !takes_string(part->type, value) &&
           !(part->type->kind != TYPE_ARRAY && (types_compatible(part->type, value->type) ||
                                                vectors_agree(part->type, value->type)))) {
        enter_part(object, *part, value->position);
        if (level_is_full(top_level(object))) {
            violation_at(object->p, WARNING_ALWAYS, value->position,
                         "excess elements in %s initializer", quoted(object->p, part->type));
            return false;
        }
        *part = current_part(object);
    }
    return true;
}

static uint64_t largest_of(const Type *integer) {
    return UINT64_MAX >> (64 - integer->width + integer->is_signed);
}

// Stores an integer that fits its part, at the end of a static image, as most in a table are.
static bool append_plain_integer(Initialization *object, const Part *part, const Node *value) {
    const Type *type = part->type;
    if (value->kind != NODE_INTEGER || !object->data || !type_is_integer(value->type) ||
        value->flags & NODE_OVERFLOWED || object->p->lints || !type_is_integer(type) ||
        type->size > sizeof(uint64_t) || part->bit_field || value->value > largest_of(type) ||
        node_is_negative(value) || object->data->bytes.length > part->offset)
        return false;
    if (value->value != 0)
        data_append_integer(object->data, part->offset, type->size, value->value);
    object->end = MAX(object->end, part->offset + type->size);
    return true;
}

// Initialises the current part, from `value` if that has been read already, and moves on.
static void parse_element(Initialization *object, uint32_t base, bool is_designated, Node *value) {
    Parser *p = object->p;
    Part part = current_part(object);
    if (!value && p->kind == TOKEN_OPEN_BRACE) {
        if (!is_aggregate(part.type))
            warn_at(p, WARNING_ALWAYS, p->position, "braces around scalar initializer");
        clear_part(object, part);
        parse_braces(object, part);
    } else {
        value = value ? value : parse_assignment(p);
        if (is_designated || !append_plain_integer(object, &part, value)) {
            if (!descend_for(object, &part, value))
                return;
            value = store_expression(object, part, value);
        }
    }
    if (is_designated) {
        Level *levels = p->levels.items;
        if (count_repeats(object, levels + base, levels + p->levels.count))
            repeat_over_ranges(object, part, is_aggregate(part.type) ? NULL : value, levels + base,
                               levels + p->levels.count, 0);
        for (uint32_t i = base; i < p->levels.count; i++)
            levels[i].repeats = 0;
    }
    step_on(top_level(object));
}

static bool at_designator(Parser *p) {
    return p->kind == TOKEN_DOT || p->kind == TOKEN_OPEN_BRACKET ||
           (p->kind == TOKEN_IDENTIFIER && peek(p)->kind == TOKEN_COLON);
}

// The bulk of a large table is plain numbers, which go straight into its image. Returns the first
// one that needs more thought, if it has been read.
static Node *parse_plain_numbers(Initialization *object) {
    Parser *p = object->p;
    Level *level = top_level(object);
    const Type *element = level->type->base;
    if (level->type->kind != TYPE_ARRAY || !type_is_integer(element) ||
        element->size > sizeof(uint64_t) ||
        object->data->bytes.length > level->offset + level->index * element->size)
        return NULL;
    uint64_t largest = largest_of(element);
    for (ArenaMark mark = arena_mark(p->tree);
         p->kind == TOKEN_NUMBER && peek(p)->kind == TOKEN_COMMA && !level_is_full(level);
         arena_rewind(p->tree, mark)) {
        Node *number = parse_number(p);
        if (number->kind != NODE_INTEGER || number->value > largest)
            return number;
        uint64_t offset = level->offset + level->index++ * element->size;
        data_append_integer(object->data, offset, element->size, number->value);
        object->end = MAX(object->end, offset + element->size);
        if (!level->type->is_complete)
            object->length = MAX(object->length, level->index);
        advance(p);
    }
    return NULL;
}

static void parse_list(Initialization *object, Part part, Node *first_value) {
    Parser *p = object->p;
    uint32_t base = p->levels.count;
    enter_part(object, part, p->position);
    for (;;) {
        // A static object keeps no nodes, so a huge table takes no more memory than its bytes.
        ArenaMark mark = arena_mark(p->tree);
        if (!first_value && object->data && p->kind == TOKEN_NUMBER)
            first_value = parse_plain_numbers(object);
        if (!first_value && (p->kind == TOKEN_CLOSE_BRACE || p->kind == TOKEN_END))
            break;
        bool is_designated = !first_value && at_designator(p);
        if (is_designated)
            p->levels.count = base + 1;
        if (is_designated ? parse_designators(object) : find_next_part(object, base, p->position))
            parse_element(object, base, is_designated, first_value);
        else if (!first_value)
            discard_initializer(p);
        if (object->data && !p->body)
            arena_rewind(p->tree, mark);
        first_value = NULL;
        if (!accept(p, TOKEN_COMMA))
            break;
    }
    p->levels.count = base;
}

// Reads what follows the one value that braces around a scalar or a string may hold.
static void parse_excess(Parser *p, const Type *type) {
    while (accept(p, TOKEN_COMMA) && p->kind != TOKEN_CLOSE_BRACE) {
        if (type->kind == TYPE_ARRAY)
            error_at(p, p->position, "excess elements in %s initializer", quoted(p, type));
        else
            violation_at(p, WARNING_ALWAYS, p->position, "excess elements in scalar initializer");
        discard_initializer(p);
    }
}

static void parse_scalar_in_braces(Initialization *object, Part part) {
    Parser *p = object->p;
    if (p->kind == TOKEN_CLOSE_BRACE) {
        if (p->dialect->standard < STANDARD_C23)
            error_at(p, p->previous, "empty scalar initializer");
        store_value(object, part,
                    convert(p, new_integer(p, p->position, basic_type(p, TYPE_INT), 0), part.type));
    } else if (p->kind == TOKEN_OPEN_BRACE) {
        warn_at(p, WARNING_ALWAYS, p->position, "braces around scalar initializer");
        parse_braces(object, part);
    } else {
        store_expression(object, part, parse_assignment(p));
    }
    parse_excess(p, part.type);
}

static void parse_braces(Initialization *object, Part part) {
    Parser *p = object->p;
    nest(p, NESTING_STEP);
    open_brace(p);
    if (p->kind == TOKEN_CLOSE_BRACE)
        PEDANTIC_BEFORE(p, STANDARD_C23, p->previous, "ISO C forbids empty initializer braces");
    bool may_be_string = part.type->kind == TYPE_ARRAY && type_is_integer(part.type->base) &&
                         (p->kind == TOKEN_STRING || p->kind == TOKEN_OPEN_PAREN);
    Node *first = may_be_string ? parse_assignment(p) : NULL;
    if (first && takes_string(part.type, first)) {
        store_expression(object, part, first);
        parse_excess(p, part.type);
    } else if (is_aggregate(part.type)) {
        parse_list(object, part, first);
    } else {
        parse_scalar_in_braces(object, part);
    }
    close_brace(p);
    p->nesting -= NESTING_STEP;
}

static void complete_array(Initialization *object, Type **type, Position at) {
    Parser *p = object->p;
    if ((*type)->kind != TYPE_ARRAY || (*type)->is_complete)
        return;
    if (object->length == 0 && p->dialect->standard >= STANDARD_C23)
        PEDANTIC(p, at, "array of unknown size with an empty initializer");
    *type = type_array_of(&p->types, (*type)->base, object->length);
}

static void parse_initializer(Initialization *object, Type **type, Node *value) {
    Parser *p = object->p;
    Position at = p->position;
    Part whole = {*type, 0, NULL};
    object->first_level = p->levels.count;
    bool is_empty = !value && p->kind == TOKEN_OPEN_BRACE && peek(p)->kind == TOKEN_CLOSE_BRACE;
    bool has_variable_elements =
        (*type)->kind == TYPE_ARRAY && type_has_variable_size((*type)->base);
    if ((*type)->is_complete
            ? type_has_variable_size(*type) && !(is_empty && p->dialect->standard >= STANDARD_C23)
            : has_variable_elements) {
        error_at(p, at, "variable-sized object may not be initialized");
        *type = basic_type(p, TYPE_ERROR);
    }
    if (value)
        store_expression(object, whole, value);
    else if ((*type)->kind == TYPE_ERROR)
        discard_initializer(p);
    else if (p->kind == TOKEN_OPEN_BRACE)
        parse_braces(object, whole);
    else
        store_expression(object, whole, parse_assignment(p));
    complete_array(object, type, at);
}

static Initializer *finish_automatic(Initialization *object, const Type *type) {
    Initializer *initializer = NEW(object->p->tree, Initializer);
    initializer->steps = object->steps.items;
    initializer->count = object->steps.count;
    initializer->zero_first = object->filled < type->size;
    return initializer;
}

// Most automatic objects are scalars with no braces, which take one step.
static Initializer *parse_scalar_initializer(Parser *p, Type *type) {
    Node *value = parse_assignment(p);
    value = convert_for(p, value_of(p, value), type->unqualified,
                        &(Purpose){FOR_INITIALIZATION, value->position, 0, NULL});
    InitializerStep *step = arena_allocate(p->tree, sizeof *step);
    *step = (InitializerStep){.type = type, .value = value};
    Initializer *initializer = arena_allocate(p->tree, sizeof *initializer);
    *initializer = (Initializer){step, 1, value->type->size < type->size};
    return initializer;
}

Initializer *parse_automatic_initializer(Parser *p, Type **type, Node *value) {
    if (!value && p->kind != TOKEN_OPEN_BRACE && type_is_scalar(*type))
        return parse_scalar_initializer(p, *type);
    Initialization object = {.p = p};
    parse_initializer(&object, type, value);
    return finish_automatic(&object, *type);
}

static Initialization begin_static(Parser *p) {
    Initialization object = {.p = p, .data = NEW(p->arena, Data), .first_level = p->levels.count};
    // Enough for most scalars, and a fraction of what a buffer would start with.
    enum { FIRST_BYTES = 16 };
    object.data->bytes = (Buffer){arena_allocate(p->arena, FIRST_BYTES), 0, FIRST_BYTES, p->arena};
    p->static_initializers++;
    return object;
}

static Data *finish_static(Initialization *object, const Type *type) {
    object->p->static_initializers--;
    object->data->size = type->size;
    if (type->kind == TYPE_STRUCT && type->record->has_flexible_array)
        object->data->size +=
            object->length * type->record->members[type->record->member_count - 1].type->base->size;
    data_finish(object->data);
    return object->data;
}

Data *parse_static_initializer(Parser *p, Type **type, Node *value) {
    Initialization object = begin_static(p);
    parse_initializer(&object, type, value);
    return finish_static(&object, *type);
}

static bool has_static_storage(const Parser *p) {
    return (!p->body && !p->prototype_depth) || (p->static_initializers && !p->unevaluated);
}

static Node *static_literal(Parser *p, Position at, Type *type, Data *data) {
    Global *global = new_global(p, GLOBAL_OBJECT, type, at);
    global->data = data;
    global->is_defined = true;
    global->is_on_demand = true;
    list_global(p, global);
    return global_node(p, global, type, at);
}

static Node *automatic_literal(Parser *p, Position at, Type *type, const Initializer *initializer) {
    return new_linked(p, NODE_COMPOUND_LITERAL, at, type, new_temporary(p, type, at), initializer);
}

static void check_literal_storage(Parser *p, Position at, unsigned storage) {
    PEDANTIC_BEFORE(p, STANDARD_C23, at,
                    "ISO C forbids storage class specifiers in compound literals before C23");
    bool is_lasting = storage & LITERAL_STATIC || !p->body;
    if ((storage & LITERAL_REGISTER && is_lasting) ||
        (storage & LITERAL_THREAD_LOCAL && (!is_lasting || storage & LITERAL_CONSTEXPR)))
        error_at(p, at, "invalid storage class for a compound literal");
}

// A constexpr one can be static too, since constant literals need not be distinct (C23 6.5.3.6).
static Node *parse_static_literal(Parser *p, Position at, Type *type, unsigned storage) {
    if (storage & LITERAL_CONSTEXPR)
        type = type_qualify(&p->types, type, QUALIFIER_CONST);
    Data *data = parse_static_initializer(p, &type, NULL);
    Node *node = static_literal(p, at, type, data);
    node->global->is_constexpr = storage & LITERAL_CONSTEXPR;
    if (storage & LITERAL_THREAD_LOCAL) {
        node->global->is_thread_local = true;
        node->global->name = pp_intern(p->pp, STR("__compound_literal"));
        return global_node(p, node->global, type, at);
    }
    return node;
}

Node *parse_compound_literal(Parser *p, Position at, Type *type, unsigned storage) {
    if (storage)
        check_literal_storage(p, at, storage);
    PEDANTIC_BEFORE(p, STANDARD_C99, at, "ISO C90 forbids compound literals");
    if (type_has_variable_size(type) || (!type->is_complete && type->kind != TYPE_ARRAY)) {
        error_at(p, at, "compound literal has %s",
                 type->is_complete ? "variable size" : "an incomplete or function type");
        type = basic_type(p, TYPE_ERROR);
    }
    if (has_static_storage(p) || storage & ~LITERAL_REGISTER)
        return parse_static_literal(p, at, type, storage);
    const Initializer *initializer = parse_automatic_initializer(p, &type, NULL);
    return automatic_literal(p, at, type, initializer);
}

Node *build_union_value(Parser *p, Position at, Type *type, const Member *member, Node *value) {
    Initialization object = has_static_storage(p)
                                ? begin_static(p)
                                : (Initialization){.p = p, .first_level = p->levels.count};
    store_expression(&object, (Part){member->type, 0, member->is_bit_field ? member : NULL}, value);
    Node *literal = object.data ? static_literal(p, at, type, finish_static(&object, type))
                                : automatic_literal(p, at, type, finish_automatic(&object, type));
    return build_comma(p, at, new_integer(p, at, basic_type(p, TYPE_INT), 0), literal);
}
