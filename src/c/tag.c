// Tags (C17 6.7.2.3): which type a struct, union or enum specifier declares or refers to.
#include "c/declaration.h"

static Type *declare_tag(Parser *p, TypeKind kind, Name *tag, Position at, const char *keyword) {
    Type *type = type_tagged(&p->types, kind, tag, at);
    if (tag)
        bind(p, new_decl(p->arena, DECL_TAG, tag, type, at));
    // A union with no tag makes sense there, as a transparent one.
    if (UNLIKELY(p->prototype_depth == p->depth && p->depth > 0) && (tag || kind != TYPE_UNION) &&
        !(tag && p->kind == TOKEN_OPEN_BRACE && p->dialect->standard >= STANDARD_C23))
        warn_at(p, WARNING_ALWAYS, at,
                "'%s %s' declared inside parameter list will not be visible outside of this "
                "definition or declaration",
                keyword, tag ? tag->text : "<anonymous>");
    return type;
}

// Reads C23's `: type` after an enum's tag. In a struct, a colon may begin a bit-field's width.
static Type *parse_enum_base(Parser *p) {
    if (p->kind != TOKEN_COLON || !starts_type_name(peek(p)) || p->generic_associations)
        return NULL;
    PEDANTIC_BEFORE(p, STANDARD_C23, p->position,
                    "ISO C does not support specifying 'enum' underlying types before C23");
    advance(p);
    Specifiers specifiers;
    parse_specifiers(p, IN_TYPE_NAME, (Attributes){0}, &specifiers);
    if (type_is_integer(specifiers.type) && specifiers.type->kind < TYPE_BIT_INT)
        return specifiers.type->canonical;
    error_at(p, specifiers.position, "invalid 'enum' underlying type");
    return basic_type(p, TYPE_INT);
}

// Returns the type that `tag` already has, if this specifier is to mean that one.
static Type *earlier_type(Parser *p, TypeKind kind, const Name *tag, Position at, bool declares) {
    const Decl *decl = tag ? tag->tag : NULL;
    if (!decl || (declares && decl->depth != p->depth))
        return NULL;
    Type *type = decl->type;
    if (type->kind != kind) {
        error_at(p, at, "'%s' defined as wrong kind of tag", tag->text);
        return type_tagged(&p->types, kind, NULL, at);
    }
    if (p->kind == TOKEN_OPEN_BRACE && !type->record->matches_by_content &&
        (type->record->is_defined || type->record->is_being_defined)) {
        if (error_at(p, at, "%sredefinition of %s", type->record->is_defined ? "" : "nested ",
                     quoted(p, type)))
            diag_note(p->diag, type->record->position, "originally defined here");
        return NULL;
    }
    if (UNLIKELY(type->record->is_deprecated) && !declares)
        report_deprecated(p, tag, (Attributes){0}, at);
    return type;
}

static void parse_definition(Parser *p, Type *type, Attributes attributes, Position at) {
    Record *record = type->record;
    record->position = at;
    record->is_being_defined = true;
    if (type->kind == TYPE_ENUM)
        parse_enumerators(p, type, attributes);
    else
        parse_members(p, type, attributes);
    record->is_being_defined = false;
    record->is_defined = true;
    record->matches_by_content =
        p->dialect->standard >= STANDARD_C23 && record->tag && !type_has_variable_size(type);
}

// C23 lets a tag be defined again with the same contents. It goes on meaning the first type.
static void parse_repeated_definition(Parser *p, Type *first, Type *enum_base,
                                      Attributes attributes, Position at) {
    Type *again = type_tagged(&p->types, first->kind, first->record->tag, at);
    again->record->is_repeated = true;
    if (enum_base)
        set_enum_type(again, enum_base);
    parse_definition(p, again, attributes, at);
    if (!types_compatible(first, again) &&
        error_at(p, at, "redefinition of %s with different contents", quoted(p, first)))
        diag_note(p->diag, first->record->position, "originally defined here");
}

Type *parse_tagged(Parser *p, Specifiers *specifiers) {
    TypeKind kind = p->kind == TOKEN_ENUM    ? TYPE_ENUM
                    : p->kind == TOKEN_UNION ? TYPE_UNION
                                             : TYPE_STRUCT;
    const char *keyword = p->name->text;
    advance(p);
    Attributes attributes = {0};
    parse_attributes(p, &attributes);
    Position at = p->position;
    Name *tag = p->name;
    if (!accept(p, TOKEN_IDENTIFIER))
        tag = NULL;
    Type *enum_base = kind == TYPE_ENUM ? parse_enum_base(p) : NULL;
    bool defines = p->kind == TOKEN_OPEN_BRACE;
    if (!tag && !defines) {
        expected(p, "'{'");
        return basic_type(p, TYPE_ERROR);
    }
    bool declares = defines || (p->kind == TOKEN_SEMICOLON && specifiers->is_empty);
    Type *type = earlier_type(p, kind, tag, at, declares);
    specifiers->has_tag = true;
    specifiers->declares_tag = declares || !type;
    if (!type)
        type = declare_tag(p, kind, tag, at, keyword);
    if (enum_base && type->is_complete && type->base != enum_base)
        error_at(p, at, "'enum' underlying type incompatible with previous declaration");
    else if (enum_base && !type->is_complete)
        set_enum_type(type, enum_base);
    if (defines && type->record->is_defined)
        parse_repeated_definition(p, type, enum_base, attributes, at);
    else if (defines)
        parse_definition(p, type, attributes, at);
    else if (kind == TYPE_ENUM && !type->is_complete)
        PEDANTIC(p, at, "ISO C forbids forward references to 'enum' types");
    return type;
}
