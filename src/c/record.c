// The members of structs and unions (C17 6.7.2.1).
#include "c/declaration.h"

static void make_bit_field(Parser *p, Member *member, const Node *width,
                           const Specifiers *specifiers, const Declarator *declarator) {
    const Type *type = member->type;
    Position at = member->position;
    if (is_error(width) || type->kind == TYPE_ERROR)
        return;
    const char *problem = NULL;
    if (!type_is_integer(type) || !type->is_complete)
        problem = "has invalid type";
    else if (type->qualifiers & QUALIFIER_ATOMIC)
        problem = "has atomic type";
    else if (specifiers->has_alignas)
        problem = "has an alignment specifier";
    else if (node_is_negative(width))
        problem = "has negative width";
    else if (width->value > type->width)
        problem = "is wider than its type";
    else if (width->value == 0 && member->name)
        problem = "has zero width";
    if (problem) {
        error_at(p, at, "bit-field %s %s", declarator_name(p, declarator), problem);
        member->type = basic_type(p, TYPE_ERROR);
        return;
    }
    if (type->kind != TYPE_INT && type->kind != TYPE_UNSIGNED_INT && type->kind != TYPE_BOOL)
        PEDANTIC_BEFORE(p, STANDARD_C99, at, "type of bit-field %s is a GCC extension",
                        declarator_name(p, declarator));
    if (UNLIKELY(p->dialect->unsigned_bit_fields) && type->is_signed && type->kind < TYPE_BIT_INT &&
        !attribute_details(specifiers->attributes)->says_signed) {
        TypeKind kind = type->kind == TYPE_CHAR ? TYPE_UNSIGNED_CHAR : type->kind + 1;
        member->type = type_qualify(&p->types, basic_type(p, kind), type->qualifiers);
    }
    // Unlike #pragma pack, the option holds for a bit-field of no width too.
    if (width->value == 0 && p->dialect->packing != 0 && type->alignment > p->dialect->packing)
        member->type = type_aligned(&p->types, member->type, p->dialect->packing);
    member->is_bit_field = true;
    member->bit_width = (uint8_t)width->value;
}

static Type *checked_member_type(Parser *p, const Declarator *declarator) {
    Type *type = declarator->type;
    const char *problem = NULL;
    if (type->kind == TYPE_FUNCTION)
        problem = "declared as a function";
    else if (type_has_variable_size(type) && (!p->body || p->prototype_depth))
        problem = "has variable size outside a function's body";
    else if (!type->is_complete && type->kind != TYPE_ARRAY)
        problem = "has incomplete type";
    else if (type->is_variably_modified)
        PEDANTIC(p, declarator->position,
                 "a member of a structure or union cannot have a variably modified type");
    if (!problem)
        return type;
    error_at(p, declarator->position, "field %s %s", declarator_name(p, declarator), problem);
    return basic_type(p, TYPE_ERROR);
}

static void add_member(Parser *p, Member member, Attributes attributes) {
    member.alignment = attribute_details(attributes)->alignment;
    member.is_packed = attributes.flags & ATTRIBUTE_PACKED;
    member.is_deprecated = attributes.flags & ATTRIBUTE_DEPRECATED;
    PUSH(p->arena, &p->member_stack, member);
}

static void parse_member_declarator(Parser *p, const Specifiers *specifiers) {
    Declarator declarator = {
        .position = p->position, .type = specifiers->type, .attributes = specifiers->attributes};
    if (p->kind != TOKEN_COLON)
        parse_declarator(p, specifiers, IN_RECORD, &declarator);
    Member member = {.name = declarator.name,
                     .type = checked_member_type(p, &declarator),
                     .position = declarator.position};
    if (accept(p, TOKEN_COLON)) {
        const Node *width = parse_integer_constant(p, "bit-field width");
        parse_attributes(p, &declarator.attributes);
        member.type =
            apply_type_attributes(p, member.type, &declarator.attributes, member.position);
        make_bit_field(p, &member, width, specifiers, &declarator);
    }
    if (specifiers->has_alignas)
        apply_alignas(p, specifiers, &declarator);
    if (member.name || member.is_bit_field)
        add_member(p, member, declarator.attributes);
}

static void add_anonymous_member(Parser *p, const Specifiers *specifiers) {
    Declarator declarator = {.position = specifiers->position, .type = specifiers->type};
    if (!type_is_record(declarator.type) || !declarator.type->is_complete ||
        (!p->dialect->ms_extensions && (!specifiers->has_tag || declarator.type->record->tag))) {
        violation_at(p, WARNING_ALWAYS, p->position, "declaration does not declare anything");
        return;
    }
    if (type_has_variable_size(declarator.type)) {
        error_at(p, declarator.position, "an anonymous member of variable size is not supported");
        return;
    }
    PEDANTIC_BEFORE(p, STANDARD_C11, p->position, "ISO C99 doesn't support unnamed structs/unions");
    if (specifiers->has_alignas)
        apply_alignas(p, specifiers, &declarator);
    add_member(p, (Member){.type = declarator.type, .position = declarator.position},
               declarator.attributes);
}

static void parse_member_declarators(Parser *p) {
    Specifiers specifiers;
    parse_specifiers(p, IN_RECORD, (Attributes){0}, &specifiers);
    if (specifiers.is_empty) {
        expected(p, "specifier-qualifier-list");
        return;
    }
    if (p->kind == TOKEN_SEMICOLON || p->kind == TOKEN_CLOSE_BRACE) {
        add_anonymous_member(p, &specifiers);
    } else {
        do
            parse_member_declarator(p, &specifiers);
        while (accept(p, TOKEN_COMMA));
    }
    if (p->kind == TOKEN_CLOSE_BRACE)
        violation_at(p, WARNING_ALWAYS, p->position, "no semicolon at end of struct or union");
    else if (!accept(p, TOKEN_SEMICOLON))
        expected(p, "':', ',', ';', '}' or '__attribute__'");
}

static void parse_member_declaration(Parser *p) {
    unsigned extensions = p->extensions;
    while (accept(p, TOKEN_EXTENSION))
        p->extensions++;
    if (accept(p, TOKEN_SEMICOLON))
        PEDANTIC(p, p->previous, "extra semicolon in struct or union specified");
    else if (p->kind == TOKEN_STATIC_ASSERT)
        parse_static_assertion(p);
    else
        parse_member_declarators(p);
    p->extensions = extensions;
}

static void check_members(Parser *p, Type *type) {
    Record *record = type->record;
    bool has_named = false;
    for (uint32_t i = 0; i < record->member_count; i++) {
        const Member *member = &record->members[i];
        const Type *element = member->type;
        if (!element->is_complete) {
            record->has_flexible_array |= i + 1 == record->member_count;
            if (type->kind == TYPE_UNION)
                error_at(p, member->position, "flexible array member in union");
            else if (i + 1 < record->member_count)
                error_at(p, member->position, "flexible array member not at end of struct");
            else if (!has_named)
                error_at(p, member->position,
                         "flexible array member in a struct with no named members");
            PEDANTIC_BEFORE(p, STANDARD_C99, member->position,
                            "ISO C90 does not support flexible array members");
        }
        if (type_is_record(element) && element->record->has_flexible_array) {
            record->has_flexible_array |= type->kind == TYPE_UNION;
            if (type->kind == TYPE_STRUCT)
                PEDANTIC(p, member->position,
                         "invalid use of structure with flexible array member");
        }
        element = type_deep_element(element);
        record->has_const_member |= element->qualifiers & QUALIFIER_CONST ||
                                    (type_is_record(element) && element->record->has_const_member);
        has_named |= member->name || !member->is_bit_field;
    }
    if (!has_named)
        PEDANTIC(p, record->position, "%s has no named members", quoted(p, type));
}

void parse_members(Parser *p, Type *type, Attributes attributes) {
    open_brace(p);
    unsigned braces = p->open_braces;
    uint32_t first = p->member_stack.count;
    while (p->kind != TOKEN_CLOSE_BRACE && p->kind != TOKEN_END) {
        parse_member_declaration(p);
        if (UNLIKELY(p->is_panicking))
            recover(p, braces);
    }
    uint32_t packing = p->dialect->packs_structs ? p->dialect->packing : p->packing;
    close_brace(p);
    accept_gnu_attributes(p, &attributes);
    Record *record = type->record;
    record->member_count = p->member_stack.count - first;
    record->members =
        arena_copy(p->arena, p->member_stack.items + first, record->member_count * sizeof(Member));
    p->member_stack.count = first;
    record->is_deprecated = attributes.flags & ATTRIBUTE_DEPRECATED;
    record->may_alias = attributes.flags & ATTRIBUTE_MAY_ALIAS;
    check_members(p, type);
    if (p->dialect->packs_structs)
        attributes.flags |= ATTRIBUTE_PACKED;
    lay_out_record(p, type, attributes, packing);
    if (attributes.flags & ATTRIBUTE_TRANSPARENT_UNION)
        make_transparent(p, type, record->position);
}

void make_transparent(Parser *p, Type *type, Position at) {
    if (type->kind == TYPE_UNION && type->record->member_count > 0 &&
        type->record->members[0].type->size == type->size)
        type->record->is_transparent = true;
    else
        warn_at(p, WARNING_ATTRIBUTES, at, "'transparent_union' attribute ignored");
}
