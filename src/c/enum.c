// Enumerator lists (C17 6.7.2.2), and the choice of an enum's integer type.
#include "c/declaration.h"

void set_enum_type(Type *type, Type *integer) {
    type->base = integer;
    type->size = integer->size;
    type->alignment = integer->alignment;
    type->width = integer->width;
    type->is_signed = integer->is_signed;
    type_complete_tagged(type);
}

static bool fits(const Type *type, __int128 value) {
    return (__int128)wrap_integer(type, (Wide)value) == value;
}

static Decl *parse_enumerator(Parser *p, Type *enum_type, const Decl *previous) {
    Position at = p->position;
    Name *name = expect_identifier(p);
    if (!name)
        return NULL;
    Decl *decl = new_decl(p->arena, DECL_ENUMERATOR, name,
                          previous ? previous->type : basic_type(p, TYPE_INT), at);
    parse_attributes(p, &decl->attributes);
    __int128 value = previous ? enumerator_value(previous) + 1 : 0;
    if (accept(p, TOKEN_EQUAL)) {
        const Node *given = parse_integer_constant(p, "enumerator value");
        if (!is_error(given)) {
            value = (__int128)node_wide_value(given);
            decl->type = type_promoted(&p->types, given->type);
        }
    } else if (!fits(decl->type, value)) {
        if (p->dialect->standard < STANDARD_C23 || decl->type->size == sizeof decl->value)
            error_at(p, at, "overflow in enumeration values");
        decl->type = type_integer_of_size(&p->types, sizeof decl->value, decl->type->is_signed);
    }
    if (enum_type->is_complete) {
        if (!fits(enum_type, value))
            error_at(p, at, "enumerator value outside the range of underlying type");
        decl->type = enum_type;
    } else if (fits(basic_type(p, TYPE_INT), value)) {
        decl->type = basic_type(p, TYPE_INT);
    } else {
        PEDANTIC_BEFORE(p, STANDARD_C23, at, "ISO C restricts enumerator values to range of 'int'");
    }
    decl->value = (uint64_t)value;
    if (!enum_type->record->is_repeated && check_undeclared(p, name, at, DECL_ENUMERATOR))
        bind(p, decl);
    return decl;
}

// The smallest type that holds every value, and is at least an int unless the enum is packed.
static void choose_integer_type(Parser *p, Type *type, Attributes attributes) {
    const Record *record = type->record;
    __int128 lowest = 0;
    __int128 highest = 0;
    for (uint32_t i = 0; i < record->member_count; i++) {
        lowest = MIN(lowest, enumerator_value(record->enumerators[i]));
        highest = MAX(highest, enumerator_value(record->enumerators[i]));
    }
    Type *integer = type_integer_of_size(
        &p->types, attributes.flags & ATTRIBUTE_PACKED || p->dialect->short_enums ? 1 : 4,
        lowest < 0);
    while (integer->size < sizeof(uint64_t) && !(fits(integer, lowest) && fits(integer, highest)))
        integer = type_integer_of_size(&p->types, 2 * integer->size, lowest < 0);
    integer = apply_type_attributes(p, integer, &attributes, record->position);
    if (!type_is_integer(integer) || !fits(integer, lowest) || !fits(integer, highest))
        violation_at(p, WARNING_ALWAYS, record->position,
                     "enumeration values exceed the range of the enum's integer type");
    set_enum_type(type, type_is_integer(integer) ? integer : basic_type(p, TYPE_INT));
    for (uint32_t i = 0; i < record->member_count; i++) {
        if (record->enumerators[i]->type->kind != TYPE_INT)
            record->enumerators[i]->type = type;
    }
}

void parse_enumerators(Parser *p, Type *type, Attributes attributes) {
    open_brace(p);
    if (p->kind == TOKEN_CLOSE_BRACE)
        error_at(p, p->position, "empty enum is invalid");
    uint32_t first = p->decl_stack.count;
    const Decl *previous = NULL;
    while (p->kind != TOKEN_CLOSE_BRACE) {
        Decl *enumerator = parse_enumerator(p, type, previous);
        if (!enumerator)
            break;
        PUSH(p->arena, &p->decl_stack, enumerator);
        previous = enumerator;
        if (!accept(p, TOKEN_COMMA))
            break;
        if (p->kind == TOKEN_CLOSE_BRACE)
            PEDANTIC_BEFORE(p, STANDARD_C99, p->previous, "comma at end of enumerator list");
    }
    if (p->kind != TOKEN_CLOSE_BRACE)
        expected(p, "',' or '}'");
    close_brace(p);
    accept_gnu_attributes(p, &attributes);
    type->record->member_count = p->decl_stack.count - first;
    type->record->enumerators = pop_decls(p, first);
    type->record->is_deprecated = attributes.flags & ATTRIBUTE_DEPRECATED;
    type->record->may_alias = attributes.flags & ATTRIBUTE_MAY_ALIAS;
    if (!type->is_complete)
        choose_integer_type(p, type, attributes);
    if (p->describes && !type->record->is_repeated)
        PUSH(p->arena, &p->unit.enums, type);
}
