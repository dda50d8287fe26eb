// How types relate: compatibility, composites, promotions and the usual arithmetic conversions.
#include "c/decl.h"

static bool changes_when_promoted(const Type *type) {
    return type_becomes_double(type) ||
           (type_is_integer(type) && type->kind != TYPE_BIT_INT && type->size < 4);
}

// A parameter that is a transparent union may be declared again as one of its members.
static bool is_member_of_transparent(const Type *type, Type *member_type) {
    if (type->kind != TYPE_UNION || !type->record->is_transparent)
        return false;
    for (uint32_t i = 0; i < type->record->member_count; i++) {
        if (types_compatible(type->record->members[i].type, member_type))
            return true;
    }
    return false;
}

static bool same_atomicity(const Type *a, const Type *b) {
    return !((a->qualifiers ^ b->qualifiers) & QUALIFIER_ATOMIC);
}

static bool parameters_compatible(const Type *a, const Type *b) {
    if (a->parameter_count != b->parameter_count)
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++) {
        Type *mine = a->parameters[i]->type;
        Type *theirs = b->parameters[i]->type;
        if (!(types_compatible(mine, theirs) && same_atomicity(mine, theirs)) &&
            !is_member_of_transparent(mine, theirs) && !is_member_of_transparent(theirs, mine))
            return false;
    }
    return true;
}

// C17 6.7.6.3p15. The type of an old-style definition has parameters but no prototype.
static bool functions_compatible(const Type *a, const Type *b) {
    if (a->is_windows != b->is_windows || !types_compatible_with_qualifiers(a->base, b->base))
        return false;
    if (a->is_prototyped && b->is_prototyped)
        return a->is_variadic == b->is_variadic && parameters_compatible(a, b);
    if (!a->is_prototyped && !b->is_prototyped)
        return true;
    const Type *prototype = a->is_prototyped ? a : b;
    if (prototype->is_variadic)
        return false;
    if ((a->is_prototyped ? b : a)->parameters)
        return parameters_compatible(a, b);
    for (uint32_t i = 0; i < prototype->parameter_count; i++) {
        if (changes_when_promoted(prototype->parameters[i]->type))
            return false;
    }
    return true;
}

static bool same_contents(const Type *a, const Type *b);

static bool members_match(const Member *a, const Member *b) {
    return a->name == b->name && a->offset == b->offset && a->bit_offset == b->bit_offset &&
           a->bit_width == b->bit_width && a->alignment == b->alignment &&
           (a->name || !type_is_record(a->type)
                ? types_compatible_with_qualifiers(a->type, b->type)
                : a->type->kind == b->type->kind && same_contents(a->type, b->type));
}

// A union's members and an enum's may come in any order, and a struct's differ in their offsets.
static bool has_counterpart(const Type *type, uint32_t index, const Record *other) {
    const Record *record = type->record;
    for (uint32_t step = 0; step < other->member_count; step++) {
        uint32_t i = (index + step) % other->member_count;
        if (type->kind != TYPE_ENUM
                ? members_match(&record->members[index], &other->members[i])
                : record->enumerators[index]->name == other->enumerators[i]->name &&
                      record->enumerators[index]->value == other->enumerators[i]->value)
            return true;
    }
    return false;
}

// C23 6.2.7p1.
static bool same_contents(const Type *a, const Type *b) {
    Record *record = a->record;
    if (record->assumed_twin == b->record)
        return true;
    bool is_same = record->member_count == b->record->member_count && a->size == b->size &&
                   a->alignment == b->alignment && a->base == b->base;
    const Record *outer = record->assumed_twin;
    record->assumed_twin = b->record;
    for (uint32_t i = 0; is_same && i < record->member_count; i++)
        is_same = has_counterpart(a, i, b->record);
    record->assumed_twin = outer;
    return is_same;
}

bool types_compatible(Type *a, Type *b) {
    a = a->canonical;
    b = b->canonical;
    if (a == b || a->kind == TYPE_ERROR || b->kind == TYPE_ERROR)
        return true;
    if (a->kind != b->kind)
        return (a->kind == TYPE_ENUM && a->base == b) || (b->kind == TYPE_ENUM && b->base == a);
    switch (a->kind) {
    case TYPE_POINTER:
        return types_compatible_with_qualifiers(a->base, b->base);
    case TYPE_ARRAY:
        return types_compatible(a->base, b->base) &&
               (!type_has_constant_length(a) || !type_has_constant_length(b) ||
                a->length == b->length);
    case TYPE_FUNCTION:
        return functions_compatible(a, b);
    case TYPE_STRUCT:
    case TYPE_UNION:
    case TYPE_ENUM:
        return a->record->matches_by_content && b->record->matches_by_content &&
               a->record->tag == b->record->tag && same_contents(a, b);
    default:
        return false;
    }
}

bool types_compatible_with_qualifiers(Type *a, Type *b) {
    return type_deep_qualifiers(a) == type_deep_qualifiers(b) && types_compatible(a, b);
}

static void add_number(Buffer *outline, uint64_t number) {
    buffer_append(outline, &number, sizeof number);
}

bool type_outline(const Type *type, Buffer *outline) {
    type = type->canonical;
    if (type->kind == TYPE_ENUM)
        return type->base && type_outline(type->base, outline);
    buffer_byte(outline, (char)type->kind);
    switch (type->kind) {
    case TYPE_ERROR:
        return false;
    case TYPE_POINTER:
        return type_outline(type->base, outline);
    case TYPE_ARRAY:
        add_number(outline, type->length);
        return type_has_constant_length(type) && type_outline(type->base, outline);
    case TYPE_FUNCTION:
        for (uint32_t i = 0; type->is_prototyped && i < type->parameter_count; i++) {
            const Type *parameter = type->parameters[i]->type;
            if ((parameter->kind == TYPE_UNION && parameter->record->is_transparent) ||
                !type_outline(parameter, outline))
                return false;
        }
        return type->is_prototyped && type_outline(type->base, outline);
    case TYPE_STRUCT:
    case TYPE_UNION:
        add_number(outline, type->record->tag ? (uintptr_t)type->record->tag : (uintptr_t)type);
        return true;
    default:
        add_number(outline, (uintptr_t)type);
        return true;
    }
}

static Type *composite_function(Types *types, Type *a, Type *b) {
    Type *model = a->is_prototyped || (!b->is_prototyped && !b->parameters) ? a : b;
    Type *composite = type_rebased(types, model, type_composite(types, a->base, b->base));
    for (uint32_t i = 0; a->is_prototyped && b->is_prototyped && i < a->parameter_count; i++) {
        Type *type = type_composite(types, a->parameters[i]->type, b->parameters[i]->type);
        if (type == a->parameters[i]->type)
            continue;
        if (composite->parameters == a->parameters) {
            composite = type_named(types, composite, NULL);
            composite->canonical = composite;
            composite->parameters =
                arena_copy(types->arena, a->parameters, a->parameter_count * sizeof(Decl *));
        }
        composite->parameters[i] = arena_copy(types->arena, a->parameters[i], sizeof(Decl));
        composite->parameters[i]->type = type;
    }
    return composite;
}

// C17 6.2.7p3. Returns `a` itself when `b` adds nothing to it.
Type *type_composite(Types *types, Type *a, Type *b) {
    if (a->canonical == b->canonical || a->kind != b->kind)
        return a;
    switch (a->kind) {
    case TYPE_POINTER:
        return type_rebased(types, a, type_composite(types, a->base, b->base));
    case TYPE_ARRAY: {
        bool b_knows_more = (type_has_constant_length(b) && !type_has_constant_length(a)) ||
                            (b->is_complete && !a->is_complete);
        return type_rebased(types, b_knows_more ? b : a, type_composite(types, a->base, b->base));
    }
    case TYPE_FUNCTION:
        return composite_function(types, a, b);
    default:
        return a;
    }
}

Type *type_promoted(const Types *types, Type *type) {
    if (type->kind == TYPE_ENUM && type->is_complete)
        type = type->base;
    return type->kind >= TYPE_BOOL && type->kind < TYPE_INT ? types->basic[TYPE_INT]
                                                            : type->unqualified;
}

Type *type_as_argument(const Types *types, Type *type) {
    return type_becomes_double(type) ? types->basic[TYPE_DOUBLE] : type_promoted(types, type);
}

static Type *common_integer(const Types *types, Type *a, Type *b) {
    if (a->width != b->width)
        return a->width > b->width ? a : b;
    if (a->kind == TYPE_BIT_INT && b->kind == TYPE_BIT_INT)
        return a->is_signed ? b : a;
    Type *higher =
        b->kind == TYPE_BIT_INT || (a->kind != TYPE_BIT_INT && a->kind > b->kind) ? a : b;
    bool needs_unsigned_twin = higher->is_signed && !(a->is_signed && b->is_signed);
    return needs_unsigned_twin ? types->basic[higher->kind + 1] : higher;
}

// Which of two alignments of one type survives, as in gcc.
static Type *common_variant(Type *a, Type *b) {
    bool is_kept =
        a->kind == TYPE_INT || a->kind == TYPE_UNSIGNED_INT || (type_is_integer(a) && a->size > 8);
    return is_kept ? (a->is_signed ? b : a)->unqualified : a->canonical;
}

Type *type_common(Types *types, Type *a, Type *b) {
    if (a->canonical == b->canonical)
        return a->alignment == b->alignment ? a->unqualified : common_variant(a, b);
    if (a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX) {
        Type *part = type_common(types, a->kind == TYPE_COMPLEX ? a->base : a,
                                 b->kind == TYPE_COMPLEX ? b->base : b);
        return type_complex_of(types, part);
    }
    if (type_is_floating(a) || type_is_floating(b))
        return (a->kind > b->kind ? a : b)->unqualified;
    return common_integer(types, a, b)->unqualified;
}
