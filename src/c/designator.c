// The "current object" of an initialiser, which is the parser's stack of levels, and the
// designators that move it.
#include "c/initializer.h"

static void skip_unnamed_bit_fields(Level *level) {
    const Record *record = level->type->record;
    while (level->index < record->member_count && record->members[level->index].is_bit_field &&
           !record->members[level->index].name)
        level->index++;
}

void enter_part(Initialization *object, Part part, Position at) {
    Parser *p = object->p;
    if (!part.type->is_complete && p->kind != TOKEN_CLOSE_BRACE &&
        !check_flexible_array(object, at))
        part.type = type_array_of(&p->types, part.type->base, 1);
    PUSH(p->arena, &p->levels, (Level){part.type, part.offset, 0, 0});
    if (type_is_record(part.type))
        skip_unnamed_bit_fields(top_level(object));
}

bool level_is_full(const Level *level) {
    const Type *type = level->type;
    if (type_is_record(type))
        return level->index >= type->record->member_count;
    return type->is_complete && level->index >= type->length;
}

void step_on(Level *level) {
    level->index =
        level->type->kind == TYPE_UNION ? level->type->record->member_count : level->index + 1;
    if (level->type->kind == TYPE_STRUCT)
        skip_unnamed_bit_fields(level);
}

// Initialising one member of a union discards what another was given.
static void choose_member(Initialization *object, const Level *level) {
    Choice choice = {level->offset, level->type->record, level->index};
    if (level->offset < object->end &&
        !(object->data && data_is_zero(object->data, level->offset, level->type->size))) {
        uint32_t i = object->choices.count;
        while (i > 0 && (object->choices.items[i - 1].offset != choice.offset ||
                         object->choices.items[i - 1].record != choice.record))
            i--;
        if (i > 0 && object->choices.items[i - 1].index == choice.index)
            return;
        clear_part(object, (Part){level->type, level->offset, NULL});
    }
    PUSH(&object->p->scratch, &object->choices, choice);
}

Part current_part(Initialization *object) {
    const Level *level = top_level(object);
    if (!type_is_record(level->type)) {
        if (!level->type->is_complete)
            object->length = MAX(object->length, level->index + 1);
        return (Part){level->type->base, level->offset + level->index * level->type->base->size,
                      NULL};
    }
    if (level->type->kind == TYPE_UNION)
        choose_member(object, level);
    const Member *member = &level->type->record->members[level->index];
    return (Part){member->type, level->offset + member->offset,
                  member->is_bit_field ? member : NULL};
}

static bool contains_member(const Member *member, const Name *name) {
    return member->name ? member->name == name
                        : !member->is_bit_field && find_member(member->type->record, name);
}

static bool designate_member(Initialization *object, const Name *name, Position at) {
    Parser *p = object->p;
    const Type *type = top_level(object)->type;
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
    while (!contains_member(member, name) && embedded_name(p, member) != name)
        member++;
    top_level(object)->index = (uint64_t)(member - members);
    if (member->name || embedded_name(p, member) == name)
        return true;
    enter_part(object, current_part(object), at);
    return designate_member(object, name, at);
}

static bool parse_index_designator(Initialization *object) {
    Parser *p = object->p;
    Position at = p->position;
    advance(p);
    const Node *first = parse_integer_constant(p, "array index in initializer");
    const Node *last = first;
    if (accept(p, TOKEN_ELLIPSIS)) {
        PEDANTIC(p, at, "ISO C forbids specifying range of elements to initialize");
        last = parse_integer_constant(p, "array index in initializer");
    }
    expect(p, TOKEN_CLOSE_BRACKET);
    Level *level = top_level(object);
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

bool parse_designators(Initialization *object) {
    Parser *p = object->p;
    PEDANTIC_BEFORE(p, STANDARD_C99, p->position,
                    "ISO C90 forbids specifying subobject to initialize");
    if (p->kind == TOKEN_IDENTIFIER) {
        PEDANTIC(p, p->position, "obsolete use of designated initializer with ':'");
        bool is_found = designate_member(object, p->name, p->position);
        advance(p);
        advance(p);
        return is_found;
    }
    bool is_valid = true;
    unsigned count = 0;
    for (; p->kind == TOKEN_DOT || p->kind == TOKEN_OPEN_BRACKET; count++) {
        Position at = p->position;
        if (count > 0 && is_valid) {
            Part part = current_part(object);
            part.type = is_aggregate(part.type)
                            ? part.type
                            : type_vector_of(&p->types, basic_type(p, TYPE_INT), 1);
            enter_part(object, part, at);
        }
        const Name *name = accept(p, TOKEN_DOT) ? expect_identifier(p) : NULL;
        if (name)
            is_valid = is_valid && designate_member(object, name, at);
        else if (is_valid && p->kind == TOKEN_OPEN_BRACKET)
            is_valid = parse_index_designator(object);
        else
            skip_brackets(p);
    }
    if (count == 1 && p->previous_name->kind == TOKEN_CLOSE_BRACKET && p->kind != TOKEN_EQUAL)
        PEDANTIC(p, p->position, "obsolete use of designated initializer without '='");
    else
        expect(p, TOKEN_EQUAL);
    return is_valid && !p->is_panicking;
}
