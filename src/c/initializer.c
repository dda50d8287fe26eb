// Initialisers (C17 6.7.9). One walk serves both kinds of object: each value is written at once
// into a static object's image, or becomes a step in setting up an automatic one.
//
// The parser's stack of levels is the "current object" of the standard: one level for each
// aggregate that has been entered, by a brace, by a designator or because braces were left out.
#include "c/data.h"
#include "c/declaration.h"

typedef struct Level {
    Type *type;
    uint64_t offset;
    uint64_t index;   // of the member or element that comes next
    uint64_t repeats; // how many elements before that one a range designator also names
} Level;

// A part of the object.
typedef struct {
    Type *type;
    uint64_t offset;
    const Member *bit_field;
} Part;

// Which member of a union was last initialised.
typedef struct {
    uint64_t offset;
    const Record *record;
    uint64_t index;
} Choice;

typedef struct {
    Parser *p;
    Data *data; // NULL for an automatic object
    Vector(InitializerStep) steps;
    Vector(Choice) choices;
    uint64_t end;    // of all that has been set
    uint64_t filled; // the bytes below this have all been set
    uint64_t length; // found so far, of the one array whose length is not given
    uint32_t first_level;
} Target;

static bool is_aggregate(const Type *type) {
    return type->kind >= TYPE_VECTOR && type->kind <= TYPE_UNION;
}

static void add_step(Target *target, InitializerStep step) {
    PUSH(target->p->tree, &target->steps, step);
}

// Forgets what earlier initialisers put in a part.
static void clear(Target *target, Part part) {
    if (part.offset >= target->end || part.bit_field)
        return;
    if (target->data)
        data_clear(target->data, part.offset,
                   part.type->is_complete ? part.type->size : target->end - part.offset);
    else
        add_step(target, (InitializerStep){.offset = part.offset, .type = part.type});
}

static bool store_static(Target *target, Part part, const Node *value) {
    Parser *p = target->p;
    Type *type = part.type;
    Constant constants[2];
    uint64_t offset;
    if (type->kind == TYPE_ARRAY) {
        Str bytes = buffer_contents(&value->global->data->bytes);
        data_write_bytes(target->data, part.offset,
                         (Str){bytes.text, MIN(bytes.length, type->size)});
    } else if (is_aggregate(type)) {
        const Global *source = constant_object(p, value, &offset);
        if (!source)
            return false;
        data_copy(target->data, part.offset, source->data, offset, type->size);
    } else if (type->kind == TYPE_COMPLEX) {
        if (!evaluate_complex(p, value, constants))
            return false;
        data_write(target->data, part.offset, type->base, NULL, &constants[0]);
        data_write(target->data, part.offset + type->base->size, type->base, NULL, &constants[1]);
    } else {
        if (!evaluate(p, value, constants) ||
            (part.bit_field && constants->kind == CONSTANT_ADDRESS))
            return false;
        data_write(target->data, part.offset, type, part.bit_field, constants);
    }
    return true;
}

static void check_standard_constant(Target *target, const Node *value) {
    Parser *p = target->p;
    Constant constant;
    bool is_list_in_c90 =
        p->dialect->standard < STANDARD_C99 && p->levels.count > target->first_level;
    if (value->kind == NODE_INTEGER && value->flags & NODE_OVERFLOWED && target->data)
        PEDANTIC(p, user_position(p, value->position), "overflow in constant expression");
    else if (target->data ? type_is_record(value->type) &&
                                !(value->kind == NODE_GLOBAL && value->global->is_constexpr)
                          : is_list_in_c90 && value->type->kind != TYPE_ARRAY &&
                                !evaluate(p, value, &constant))
        PEDANTIC(p, value->position, "initializer element is not a constant expression");
}

// `value` has the part's type, or is a string for an array.
static void store(Target *target, Part part, Node *value) {
    if (is_error(value))
        return;
    if (UNLIKELY(target->p->is_pedantic))
        check_standard_constant(target, value);
    if (!target->data)
        add_step(target, (InitializerStep){.offset = part.offset,
                                           .type = part.type,
                                           .bit_field = part.bit_field,
                                           .value = value});
    else if (!store_static(target, part, value))
        error_at(target->p, node_range(value).first, "initializer element is not constant");
    if (!part.bit_field && part.offset <= target->filled)
        target->filled = MAX(target->filled, part.offset + MIN(part.type->size, value->type->size));
    target->end = MAX(target->end, part.offset + part.type->size);
}

static bool is_string(const Node *node) {
    return node->kind == NODE_GLOBAL && node->global->kind == GLOBAL_STRING;
}

static bool takes_string(const Type *type, const Node *value) {
    return type->kind == TYPE_ARRAY && type_is_integer(type->base) && is_string(value) &&
           (type->base->kind != TYPE_BOOL && type->base->kind < TYPE_LONG) &&
           (type->base->size == 1 || value->type->base->size > 1);
}

// Reports, and returns false, if a flexible array member may not be initialised here.
static bool check_flexible_array(Target *target, Position at) {
    Parser *p = target->p;
    if (p->levels.count == target->first_level)
        return true;
    PEDANTIC(p, at, "initialization of a flexible array member");
    if (!target->data)
        return !error_at(p, at, "non-static initialization of a flexible array member");
    if (p->levels.count > target->first_level + 1)
        return !error_at(p, at, "initialization of flexible array member in a nested context");
    return true;
}

static void store_string(Target *target, Part part, Node *string) {
    Parser *p = target->p;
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
        target->length = string->type->length;
        part.type = type_array_of(&p->types, element, target->length);
    } else if (string->type->length - 1 > part.type->length) {
        violation_at(p, WARNING_ALWAYS, string->position,
                     "initializer-string for array of %s is too long", quoted(p, element));
    }
    clear(target, part);
    store(target, part, string);
}

// Initialises a whole part from one expression, which is returned as it was stored.
static Node *store_expression(Target *target, Part part, Node *value) {
    Parser *p = target->p;
    if (part.type->kind != TYPE_ARRAY) {
        value = convert_for(p, value_of(p, value), part.type->unqualified,
                            &(Purpose){FOR_INITIALIZATION, value->position, 0, NULL});
        store(target, part, value);
    } else if (type_is_integer(part.type->base) && is_string(value)) {
        if (part.type->is_complete || check_flexible_array(target, value->position))
            store_string(target, part, value);
    } else if (target->data && value->kind == NODE_GLOBAL && !value->global->name &&
               types_compatible(part.type, value->type)) {
        PEDANTIC(p, value->position, "initializer element is not a constant expression");
        data_copy(target->data, part.offset, value->global->data, 0, value->type->size);
        target->length = part.type->is_complete ? target->length : value->type->length;
        target->end = MAX(target->end, part.offset + value->type->size);
    } else if (!is_error(value)) {
        error_at(p, value->position, "invalid initializer");
    }
    return value;
}

// ---- The current object

static Level *top(const Target *target) {
    return &LAST(&target->p->levels);
}

static void skip_unnamed_bit_fields(Level *level) {
    const Record *record = level->type->record;
    while (level->index < record->member_count && record->members[level->index].is_bit_field &&
           !record->members[level->index].name)
        level->index++;
}

static void enter(Target *target, Part part, Position at) {
    Parser *p = target->p;
    if (!part.type->is_complete && p->kind != TOKEN_CLOSE_BRACE &&
        !check_flexible_array(target, at))
        part.type = type_array_of(&p->types, part.type->base, 1);
    PUSH(p->arena, &p->levels, (Level){part.type, part.offset, 0, 0});
    if (type_is_record(part.type))
        skip_unnamed_bit_fields(top(target));
}

static bool is_full(const Level *level) {
    const Type *type = level->type;
    if (type_is_record(type))
        return level->index >= type->record->member_count;
    return type->is_complete && level->index >= type->length;
}

static void step_on(Level *level) {
    level->index =
        level->type->kind == TYPE_UNION ? level->type->record->member_count : level->index + 1;
    if (level->type->kind == TYPE_STRUCT)
        skip_unnamed_bit_fields(level);
}

// Initialising one member of a union discards what another was given.
static void choose_member(Target *target, const Level *level) {
    Choice choice = {level->offset, level->type->record, level->index};
    if (level->offset < target->end &&
        !(target->data && data_is_zero(target->data, level->offset, level->type->size))) {
        uint32_t i = target->choices.count;
        while (i > 0 && (target->choices.items[i - 1].offset != choice.offset ||
                         target->choices.items[i - 1].record != choice.record))
            i--;
        if (i > 0 && target->choices.items[i - 1].index == choice.index)
            return;
        clear(target, (Part){level->type, level->offset, NULL});
    }
    PUSH(&target->p->scratch, &target->choices, choice);
}

// The part that the innermost level is at. That level is not full.
static Part current_part(Target *target) {
    const Level *level = top(target);
    if (!type_is_record(level->type)) {
        if (!level->type->is_complete)
            target->length = MAX(target->length, level->index + 1);
        return (Part){level->type->base, level->offset + level->index * level->type->base->size,
                      NULL};
    }
    if (level->type->kind == TYPE_UNION)
        choose_member(target, level);
    const Member *member = &level->type->record->members[level->index];
    return (Part){member->type, level->offset + member->offset,
                  member->is_bit_field ? member : NULL};
}

// ---- Designators

static bool contains_member(const Member *member, const Name *name) {
    return member->name ? member->name == name
                        : !member->is_bit_field && find_member(member->type->record, name);
}

static bool designate_member(Target *target, const Name *name, Position at) {
    Parser *p = target->p;
    const Type *type = top(target)->type;
    if (!type_is_record(type)) {
        error_at(p, at, "field name not in record or union initializer");
        return false;
    }
    const Member *found = find_member(type->record, name);
    if (!found) {
        report_unknown_member(p, type, name, at);
        return false;
    }
    const Member *members = type->record->members;
    const Member *member =
        found >= members && found < members + type->record->member_count ? found : members;
    while (!contains_member(member, name))
        member++;
    top(target)->index = (uint64_t)(member - members);
    if (member->name)
        return true;
    enter(target, current_part(target), at);
    return designate_member(target, name, at);
}

static bool parse_index_designator(Target *target) {
    Parser *p = target->p;
    Position at = p->position;
    advance(p);
    const Node *first = parse_integer_constant(p, "array index in initializer");
    const Node *last = first;
    if (accept(p, TOKEN_ELLIPSIS)) {
        PEDANTIC(p, at, "ISO C forbids specifying range of elements to initialize");
        last = parse_integer_constant(p, "array index in initializer");
    }
    expect(p, TOKEN_CLOSE_BRACKET);
    Level *level = top(target);
    const Type *type = level->type;
    if (is_error(first) || is_error(last))
        return false;
    const char *problem = NULL;
    if (type->kind != TYPE_ARRAY)
        problem = "array index in non-array initializer";
    else if (node_is_negative(first) ||
             last->value >=
                 (type->is_complete ? type->length : INT64_MAX / MAX(type->base->size, 1)))
        problem = "array index in initializer exceeds array bounds";
    else if (last->value < first->value)
        problem = "empty index range in initializer";
    if (problem)
        error_at(p, at, "%s", problem);
    else
        *level = (Level){level->type, level->offset, last->value, last->value - first->value};
    return !problem;
}

// Moves the current object to what the designators name. Returns false after an error.
static bool parse_designators(Target *target) {
    Parser *p = target->p;
    PEDANTIC_BEFORE(p, STANDARD_C99, p->position,
                    "ISO C90 forbids specifying subobject to initialize");
    if (p->kind == TOKEN_IDENTIFIER) {
        PEDANTIC(p, p->position, "obsolete use of designated initializer with ':'");
        bool is_found = designate_member(target, p->name, p->position);
        advance(p);
        advance(p);
        return is_found;
    }
    bool is_valid = true;
    unsigned count = 0;
    for (; p->kind == TOKEN_DOT || p->kind == TOKEN_OPEN_BRACKET; count++) {
        Position at = p->position;
        if (count > 0 && is_valid) {
            Part part = current_part(target);
            part.type = is_aggregate(part.type)
                            ? part.type
                            : type_vector_of(&p->types, basic_type(p, TYPE_INT), 1);
            enter(target, part, at);
        }
        const Name *name = accept(p, TOKEN_DOT) ? expect_identifier(p) : NULL;
        if (name)
            is_valid = is_valid && designate_member(target, name, at);
        else if (is_valid && p->kind == TOKEN_OPEN_BRACKET)
            is_valid = parse_index_designator(target);
        else
            skip_brackets(p);
    }
    if (count == 1 && p->previous_name->kind == TOKEN_CLOSE_BRACKET && p->kind != TOKEN_EQUAL)
        PEDANTIC(p, p->position, "obsolete use of designated initializer without '='");
    else
        expect(p, TOKEN_EQUAL);
    return is_valid && !p->is_panicking;
}

// ---- Lists

// Gives `part`, which lies `distance` bytes before `done`, the same contents. `value` is what
// initialised a scalar.
static void repeat(Target *target, Part done, uint64_t distance, Node *value) {
    Part part = {done.type, done.offset - distance, done.bit_field};
    if (value && (target->data || value->kind == NODE_INTEGER))
        store(target, part, value);
    else if (done.bit_field)
        error_at(target->p, target->p->previous,
                 "a range designator for a bit-field needs a constant");
    else if (target->data)
        data_copy(target->data, part.offset, target->data, done.offset, part.type->size);
    else
        add_step(target, (InitializerStep){.offset = part.offset,
                                           .type = part.type,
                                           .source = done.offset,
                                           .is_copy = true});
}

// Repeats a part over the ranges of the levels from `level` up to `end`.
static void repeat_over_ranges(Target *target, Part done, Node *value, const Level *level,
                               const Level *end, uint64_t distance) {
    while (level < end && level->repeats == 0)
        level++;
    if (level == end) {
        if (distance > 0)
            repeat(target, done, distance, value);
        return;
    }
    for (uint64_t i = level->repeats + 1; i-- > 0;)
        repeat_over_ranges(target, done, value, level + 1, end,
                           distance + i * level->type->base->size);
}

static void parse_braces(Target *target, Part part);

// Reads an initialiser that has nowhere to go.
static void discard_initializer(Parser *p) {
    if (p->kind == TOKEN_OPEN_BRACE)
        skip_brackets(p);
    else
        parse_assignment(p);
}

// Leaves the full levels above `base`. Reports, and returns false, if that is full too.
static bool find_next_part(Target *target, uint32_t base, Position at) {
    Parser *p = target->p;
    while (is_full(top(target))) {
        if (p->levels.count == base + 1) {
            violation_at(p, WARNING_ALWAYS, at, "excess elements in %s initializer",
                         quoted(p, top(target)->type));
            return false;
        }
        p->levels.count--;
        step_on(top(target));
    }
    return true;
}

// Enters aggregates until one can take the whole value, or a scalar is reached.
static bool descend_for(Target *target, Part *part, const Node *value) {
    while (is_aggregate(part->type) && !is_error(value) && !takes_string(part->type, value) &&
           !(part->type->kind != TYPE_ARRAY && (types_compatible(part->type, value->type) ||
                                                vectors_agree(part->type, value->type)))) {
        enter(target, *part, value->position);
        if (is_full(top(target))) {
            violation_at(target->p, WARNING_ALWAYS, value->position,
                         "excess elements in %s initializer", quoted(target->p, part->type));
            return false;
        }
        *part = current_part(target);
    }
    return true;
}

// Initialises the current part, from `value` if that has been read already, and moves on.
static void parse_element(Target *target, uint32_t base, bool is_designated, Node *value) {
    Parser *p = target->p;
    Part part = current_part(target);
    if (!value && p->kind == TOKEN_OPEN_BRACE) {
        if (!is_aggregate(part.type))
            warn_at(p, WARNING_ALWAYS, p->position, "braces around scalar initializer");
        clear(target, part);
        parse_braces(target, part);
    } else {
        value = value ? value : parse_assignment(p);
        if (!descend_for(target, &part, value))
            return;
        value = store_expression(target, part, value);
    }
    if (is_designated) {
        Level *levels = p->levels.items;
        repeat_over_ranges(target, part, is_aggregate(part.type) ? NULL : value, levels + base,
                           levels + p->levels.count, 0);
        for (uint32_t i = base; i < p->levels.count; i++)
            levels[i].repeats = 0;
    }
    step_on(top(target));
}

static bool at_designator(Parser *p) {
    return p->kind == TOKEN_DOT || p->kind == TOKEN_OPEN_BRACKET ||
           (p->kind == TOKEN_IDENTIFIER && peek(p)->kind == TOKEN_COLON);
}

static void parse_list(Target *target, Part part, Node *first_value) {
    Parser *p = target->p;
    uint32_t base = p->levels.count;
    enter(target, part, p->position);
    while (first_value || (p->kind != TOKEN_CLOSE_BRACE && p->kind != TOKEN_END)) {
        // A static object keeps no nodes, so a huge table takes no more memory than its bytes.
        ArenaMark mark = arena_mark(p->tree);
        bool is_designated = !first_value && at_designator(p);
        if (is_designated)
            p->levels.count = base + 1;
        if (is_designated ? parse_designators(target) : find_next_part(target, base, p->position))
            parse_element(target, base, is_designated, first_value);
        else if (!first_value)
            discard_initializer(p);
        if (target->data && !p->body)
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

static void parse_scalar_in_braces(Target *target, Part part) {
    Parser *p = target->p;
    if (p->kind == TOKEN_CLOSE_BRACE) {
        if (p->dialect->standard < STANDARD_C23)
            error_at(p, p->previous, "empty scalar initializer");
        store(target, part,
              convert(p, new_integer(p, p->position, basic_type(p, TYPE_INT), 0), part.type));
    } else if (p->kind == TOKEN_OPEN_BRACE) {
        warn_at(p, WARNING_ALWAYS, p->position, "braces around scalar initializer");
        parse_braces(target, part);
    } else {
        store_expression(target, part, parse_assignment(p));
    }
    parse_excess(p, part.type);
}

static void parse_braces(Target *target, Part part) {
    Parser *p = target->p;
    nest(p, NESTING_STEP);
    open_brace(p);
    if (p->kind == TOKEN_CLOSE_BRACE)
        PEDANTIC_BEFORE(p, STANDARD_C23, p->previous, "ISO C forbids empty initializer braces");
    bool may_be_string = part.type->kind == TYPE_ARRAY && type_is_integer(part.type->base) &&
                         (p->kind == TOKEN_STRING || p->kind == TOKEN_OPEN_PAREN);
    Node *first = may_be_string ? parse_assignment(p) : NULL;
    if (first && takes_string(part.type, first)) {
        store_expression(target, part, first);
        parse_excess(p, part.type);
    } else if (is_aggregate(part.type)) {
        parse_list(target, part, first);
    } else {
        parse_scalar_in_braces(target, part);
    }
    close_brace(p);
    p->nesting -= NESTING_STEP;
}

// ---- Whole objects

static void complete_array(Target *target, Type **type, Position at) {
    Parser *p = target->p;
    if ((*type)->kind != TYPE_ARRAY || (*type)->is_complete)
        return;
    if (target->length == 0 && p->dialect->standard >= STANDARD_C23)
        PEDANTIC(p, at, "array of unknown size with an empty initializer");
    *type = type_array_of(&p->types, (*type)->base, target->length);
}

static void parse_initializer(Target *target, Type **type, Node *value) {
    Parser *p = target->p;
    Position at = p->position;
    Part whole = {*type, 0, NULL};
    target->first_level = p->levels.count;
    bool is_empty = !value && p->kind == TOKEN_OPEN_BRACE && peek(p)->kind == TOKEN_CLOSE_BRACE;
    bool has_variable_elements =
        (*type)->kind == TYPE_ARRAY && type_is_variable_array((*type)->base);
    if ((*type)->is_complete
            ? type_is_variable_array(*type) && !(is_empty && p->dialect->standard >= STANDARD_C23)
            : has_variable_elements) {
        error_at(p, at, "variable-sized object may not be initialized");
        *type = basic_type(p, TYPE_ERROR);
    }
    if (value)
        store_expression(target, whole, value);
    else if ((*type)->kind == TYPE_ERROR)
        discard_initializer(p);
    else if (p->kind == TOKEN_OPEN_BRACE)
        parse_braces(target, whole);
    else
        store_expression(target, whole, parse_assignment(p));
    complete_array(target, type, at);
}

static Initializer *finish_automatic(Target *target, const Type *type) {
    Initializer initializer = {target->steps.items, target->steps.count,
                               target->filled < type->size};
    return arena_copy(target->p->tree, &initializer, sizeof initializer);
}

Initializer *parse_automatic_initializer(Parser *p, Type **type, Node *value) {
    Target target = {.p = p};
    // Most objects are scalars, which need no room for more steps.
    if (!is_aggregate(*type)) {
        target.steps.items = arena_allocate(p->tree, sizeof(InitializerStep));
        target.steps.capacity = 1;
    }
    parse_initializer(&target, type, value);
    return finish_automatic(&target, *type);
}

static Target begin_static(Parser *p) {
    Target target = {.p = p, .data = NEW(p->arena, Data), .first_level = p->levels.count};
    target.data->bytes.arena = p->arena;
    p->static_initializers++;
    return target;
}

static Data *finish_static(Target *target, const Type *type) {
    target->p->static_initializers--;
    target->data->size = type->size;
    if (type->kind == TYPE_STRUCT && type->record->has_flexible_array)
        target->data->size +=
            target->length * type->record->members[type->record->member_count - 1].type->base->size;
    data_finish(target->data);
    return target->data;
}

Data *parse_static_initializer(Parser *p, Type **type, Node *value) {
    Target target = begin_static(p);
    parse_initializer(&target, type, value);
    return finish_static(&target, *type);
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

Node *parse_compound_literal(Parser *p, Position at, Type *type) {
    PEDANTIC_BEFORE(p, STANDARD_C99, at, "ISO C90 forbids compound literals");
    if (type_is_variable_array(type) || (!type->is_complete && type->kind != TYPE_ARRAY)) {
        error_at(p, at, "compound literal has %s",
                 type->is_complete ? "variable size" : "an incomplete or function type");
        type = basic_type(p, TYPE_ERROR);
    }
    if (has_static_storage(p)) {
        Data *data = parse_static_initializer(p, &type, NULL);
        return static_literal(p, at, type, data);
    }
    const Initializer *initializer = parse_automatic_initializer(p, &type, NULL);
    return automatic_literal(p, at, type, initializer);
}

Node *build_union_value(Parser *p, Position at, Type *type, const Member *member, Node *value) {
    Target target =
        has_static_storage(p) ? begin_static(p) : (Target){.p = p, .first_level = p->levels.count};
    store_expression(&target, (Part){member->type, 0, member->is_bit_field ? member : NULL}, value);
    Node *literal = target.data ? static_literal(p, at, type, finish_static(&target, type))
                                : automatic_literal(p, at, type, finish_automatic(&target, type));
    return build_comma(p, at, new_integer(p, at, basic_type(p, TYPE_INT), 0), literal);
}
