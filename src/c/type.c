// Making types.
#include "c/decl.h"

// The size of each basic type whose size is the same on every target.
static const uint8_t basic_sizes[TYPE_KIND_COUNT] = {
    [TYPE_ERROR] = 1,        [TYPE_VOID] = 1,
    [TYPE_BOOL] = 1,         [TYPE_CHAR] = 1,
    [TYPE_SIGNED_CHAR] = 1,  [TYPE_UNSIGNED_CHAR] = 1,
    [TYPE_SHORT] = 2,        [TYPE_UNSIGNED_SHORT] = 2,
    [TYPE_INT] = 4,          [TYPE_UNSIGNED_INT] = 4,
    [TYPE_LONG] = 8,         [TYPE_UNSIGNED_LONG] = 8,
    [TYPE_LONG_LONG] = 8,    [TYPE_UNSIGNED_LONG_LONG] = 8,
    [TYPE_INT128] = 16,      [TYPE_UNSIGNED_INT128] = 16,
    [TYPE_FP16] = 2,         [TYPE_FLOAT16] = 2,
    [TYPE_FLOAT] = 4,        [TYPE_FLOAT32] = 4,
    [TYPE_FLOAT32X] = 8,     [TYPE_DOUBLE] = 8,
    [TYPE_FLOAT64] = 8,      [TYPE_FLOAT64X] = 16,
    [TYPE_LONG_DOUBLE] = 16, [TYPE_FLOAT128] = 16,
    [TYPE_NULLPTR] = 8,
};

enum { POINTER_SIZE = 8, LARGEST_ATOMIC = 16 };

static Type *new_type(Types *types, TypeKind kind, Type *base, uint64_t size, uint32_t alignment) {
    Type *type = arena_allocate(types->arena, sizeof *type);
    *type = (Type){
        .kind = kind,
        .is_complete = true,
        .is_variably_modified = base && base->is_variably_modified,
        .alignment = alignment,
        .parts = base && !(kind == TYPE_POINTER && type_is_record(base)) ? 1 + base->parts : 1,
        .size = size,
        .base = base,
        .unqualified = type,
        .canonical = type};
    return type;
}

static FloatFormat format_of(const Machine *machine, TypeKind kind) {
    switch (basic_sizes[kind]) {
    case 2:
        return FLOAT_BINARY16;
    case 4:
        return FLOAT_BINARY32;
    case 8:
        return FLOAT_BINARY64;
    default:
        return kind == TYPE_FLOAT128 ? FLOAT_BINARY128 : machine->long_double_format;
    }
}

void types_initialize(Types *types, Arena *arena, const Dialect *dialect) {
    *types = (Types){.arena = arena, .dialect = dialect};
    for (TypeKind kind = 0; kind < TYPE_KIND_COUNT; kind++) {
        unsigned size = basic_sizes[kind];
        if (size == 0)
            continue;
        Type *type = types->basic[kind] = new_type(types, kind, NULL, size, size);
        if (type_is_floating(type)) {
            type->format = format_of(dialect->machine, kind);
        } else if (type_is_scalar(type)) {
            type->width = (uint8_t)(8 * size);
            type->is_signed = kind >= TYPE_SIGNED_CHAR && kind <= TYPE_INT128 &&
                              (kind - TYPE_SIGNED_CHAR) % 2 == 0;
        }
    }
    types->basic[TYPE_VOID]->is_complete = false;
    types->basic[TYPE_BOOL]->width = 1;
    types->basic[TYPE_CHAR]->is_signed = dialect->char_is_signed;
    types->size = types->basic[TYPE_UNSIGNED_LONG];
    types->wide_char = types->basic[dialect->short_wchar           ? TYPE_UNSIGNED_SHORT
                                    : wide_char_is_signed(dialect) ? TYPE_INT
                                                                   : TYPE_UNSIGNED_INT];
    types->void_pointer = type_pointer_to(types, types->basic[TYPE_VOID]);
}

Type *type_make_pointer(Types *types, Type *base) {
    Type *pointer = base->pointer = new_type(types, TYPE_POINTER, base, POINTER_SIZE, POINTER_SIZE);
    pointer->width = 8 * POINTER_SIZE;
    Type *canonical_base = type_qualify(types, base->canonical, base->qualifiers);
    if (canonical_base != base)
        pointer->canonical = type_pointer_to(types, canonical_base);
    return pointer;
}

// A copy, which is the same type to the language until the caller changes it.
static Type *new_variant(Types *types, const Type *type) {
    Type *variant = arena_copy(types->arena, type, sizeof *type);
    variant->pointer = NULL;
    variant->next_qualified = NULL;
    if (type->qualifiers == 0)
        variant->unqualified = variant;
    if (!type->is_complete && type_is_tagged(type))
        PUSH(types->arena, &type->record->variants, variant);
    return variant;
}

Type *type_rebased(Types *types, Type *type, Type *base) {
    if (base == type->base)
        return type;
    if (type->kind == TYPE_POINTER)
        return type_qualify(types, type_pointer_to(types, base), type->qualifiers);
    Type *copy = type_named(types, type, NULL);
    copy->canonical = copy;
    copy->base = base;
    return copy;
}

static void align_if_atomic(Type *type) {
    if (type->qualifiers & QUALIFIER_ATOMIC && is_power_of_two(type->size) &&
        type->size <= LARGEST_ATOMIC)
        type->alignment = MAX(type->alignment, (uint32_t)type->size);
}

static Type *with_qualified_elements(Types *types, Type *array, unsigned qualifiers) {
    return type_rebased(types, array,
                        array->base->kind == TYPE_ARRAY
                            ? with_qualified_elements(types, array->base, qualifiers)
                            : type_qualify(types, array->base, qualifiers));
}

Type *type_qualify(Types *types, Type *type, unsigned qualifiers) {
    if (qualifiers == 0 || (qualifiers & ~type_deep_qualifiers(type)) == 0)
        return type;
    if (type->kind == TYPE_ARRAY)
        return with_qualified_elements(types, type, qualifiers);
    qualifiers |= type->qualifiers;
    Type *plain = type->unqualified;
    for (Type *variant = plain->next_qualified; variant; variant = variant->next_qualified) {
        if (variant->qualifiers == qualifiers)
            return variant;
    }
    Type *variant = new_variant(types, plain);
    variant->qualifiers = (uint8_t)qualifiers;
    variant->unqualified = plain;
    variant->next_qualified = plain->next_qualified;
    plain->next_qualified = variant;
    align_if_atomic(variant);
    return variant;
}

Type *type_deep_unqualified(Types *types, Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type_rebased(types, type, type_deep_unqualified(types, type->base));
    return type->unqualified;
}

Type *type_named(Types *types, Type *type, Decl *typedef_name) {
    Type *variant = new_variant(types, type);
    variant->typedef_name = typedef_name;
    return variant;
}

Type *type_aligned(Types *types, Type *type, uint32_t alignment) {
    Type *variant = new_variant(types, type->unqualified);
    variant->alignment = alignment;
    variant = type_qualify(types, variant, type->qualifiers);
    variant->alignment = alignment; // even if it is atomic
    return variant;
}

Type *type_array_of(Types *types, Type *element, uint64_t length) {
    Type *array = new_type(types, TYPE_ARRAY, element, element->size * length, element->alignment);
    array->length = length;
    return array;
}

Type *type_incomplete_array_of(Types *types, Type *element) {
    Type *array = type_array_of(types, element, 0);
    array->is_complete = false;
    return array;
}

Type *type_variable_array_of(Types *types, Type *element, Decl *size_variable) {
    Type *array = new_type(types, TYPE_ARRAY, element, UINT64_MAX, element->alignment);
    array->is_variably_modified = true;
    array->length = UINT64_MAX;
    array->size_variable = size_variable;
    return array;
}

// Returns the one type that is like `model`.
static Type *rare_type(Types *types, Type model) {
    for (uint32_t i = 0; i < types->rare.count; i++) {
        Type *type = types->rare.items[i];
        if (type->kind == model.kind && type->base == model.base && type->size == model.size &&
            type->width == model.width && type->is_signed == model.is_signed)
            return type;
    }
    Type *type = new_type(types, model.kind, model.base, model.size, model.alignment);
    type->width = model.width;
    type->is_signed = model.is_signed;
    type->length = model.length;
    PUSH(types->arena, &types->rare, type);
    return type;
}

Type *type_complex_of(Types *types, Type *part) {
    part = part->canonical;
    return rare_type(types, (Type){.kind = TYPE_COMPLEX,
                                   .base = part,
                                   .size = 2 * part->size,
                                   .alignment = part->alignment});
}

Type *type_vector_of(Types *types, Type *element, uint64_t length) {
    uint64_t size = element->size * length;
    return rare_type(
        types, (Type){.kind = TYPE_VECTOR,
                      .base = element->canonical,
                      .size = size,
                      .alignment = MIN(size, types->dialect->machine->largest_vector_alignment),
                      .length = length});
}

Type *type_bit_int(Types *types, unsigned width, bool is_signed) {
    uint32_t size = 1;
    while (8 * size < width)
        size *= 2;
    return rare_type(
        types, (Type){.kind = TYPE_BIT_INT,
                      .is_signed = is_signed,
                      .width = (uint8_t)width,
                      .size = size,
                      .alignment = MIN(size, types->dialect->machine->largest_bit_int_alignment)});
}

Type *type_integer_of_size(const Types *types, uint64_t size, bool is_signed) {
    TypeKind kind = TYPE_SIGNED_CHAR;
    while (kind < TYPE_INT128 && basic_sizes[kind] < size)
        kind += 2;
    return types->basic[kind + !is_signed];
}

Type *type_function_returning(Types *types, Type *result) {
    Type *function = new_type(types, TYPE_FUNCTION, result, 1, 1);
    function->is_complete = false;
    return function;
}

Type *type_function(Types *types, Type *result, Type *const *parameters, uint32_t count,
                    bool is_variadic) {
    Type *function = type_function_returning(types, result);
    function->is_prototyped = true;
    function->is_variadic = is_variadic;
    function->parameter_count = count;
    function->parameters = NEW_ARRAY(types->arena, Decl *, count);
    for (uint32_t i = 0; i < count; i++) {
        function->parameters[i] = NEW(types->arena, Decl);
        function->parameters[i]->type = parameters[i];
    }
    return function;
}

Type *type_tagged(Types *types, TypeKind kind, Name *tag, Position position) {
    Type *type = new_type(types, kind, NULL, 0, 1);
    type->is_complete = false;
    type->record = NEW(types->arena, Record);
    type->record->tag = tag;
    type->record->position = position;
    return type;
}

void type_complete_tagged(Type *type) {
    type->is_complete = true;
    for (uint32_t i = 0; i < type->record->variants.count; i++) {
        Type *variant = type->record->variants.items[i];
        variant->is_complete = true;
        variant->is_signed = type->is_signed;
        variant->is_variably_modified = type->is_variably_modified;
        variant->width = type->width;
        variant->alignment = MAX(variant->alignment, type->alignment);
        variant->parts = type->parts;
        variant->size = type->size;
        variant->size_variable = type->size_variable;
        variant->base = type->base;
        align_if_atomic(variant);
    }
}
