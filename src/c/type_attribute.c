// The attributes that make a new type of the one declared: vector_size, mode, may_alias and
// ms_abi.
#include "c/declaration.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    TypeKind kind; // for an integer, the signed one
    bool is_complex;
} Mode;

static const Mode modes[] = {
    {"QI", TYPE_SIGNED_CHAR, false},   {"HI", TYPE_SHORT, false},
    {"SI", TYPE_INT, false},           {"DI", TYPE_LONG, false},
    {"TI", TYPE_INT128, false},        {"byte", TYPE_SIGNED_CHAR, false},
    {"word", TYPE_LONG, false},        {"pointer", TYPE_LONG, false},
    {"unwind_word", TYPE_LONG, false}, {"HF", TYPE_FLOAT16, false},
    {"SF", TYPE_FLOAT, false},         {"DF", TYPE_DOUBLE, false},
    {"XF", TYPE_LONG_DOUBLE, false},   {"TF", TYPE_FLOAT128, false},
    {"HC", TYPE_FLOAT16, true},        {"SC", TYPE_FLOAT, true},
    {"DC", TYPE_DOUBLE, true},         {"XC", TYPE_LONG_DOUBLE, true},
    {"TC", TYPE_FLOAT128, true},
};

// Code for a vector grows with its size.
enum { LARGEST_VECTOR = 64 << 10 };

// The attribute applies to the innermost type: `int *p vector_size(16)` points to a vector.
static Type *with_vector_size(Parser *p, Type *type, uint64_t size, Position at) {
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        Type *base = with_vector_size(p, type->base, size, at);
        if (type->kind == TYPE_ARRAY && type->is_complete && !type_is_variable_array(type))
            return type_array_of(&p->types, base, type->length);
        if (!type_is_variable_array(type))
            return type_rebased(&p->types, type, base);
    }
    if (!type_is_real(type) || type->kind == TYPE_BOOL || type->kind == TYPE_BIT_INT ||
        !type->is_complete)
        error_at(p, at, "invalid vector type for attribute 'vector_size'");
    else if (size > LARGEST_VECTOR)
        error_at(p, at, "vector size exceeds the limit of %d bytes", LARGEST_VECTOR);
    else if (size % type->size != 0)
        error_at(p, at, "vector size not an integral multiple of component size");
    else if (!is_power_of_two(size / type->size))
        error_at(p, at, "number of vector components %d not a power of two",
                 (int)(size / type->size));
    else
        return type_qualify(&p->types,
                            type_vector_of(&p->types, type->kind == TYPE_ENUM ? type->base : type,
                                           size / type->size),
                            type->qualifiers);
    return type;
}

static Type *with_mode(Parser *p, Type *type, const Name *name, Position at) {
    char *text = (char *)name->text;
    uint64_t length = *text == 'V' ? strtoul(text + 1, &text, 10) : 0;
    for (const Mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        TypeKind quadruple = type_quadruple_kind(p->dialect->machine);
        if (strcmp(mode->name, text) != 0 ||
            (mode->kind == TYPE_LONG_DOUBLE && mode->kind == quadruple))
            continue;
        Type *result = basic_type(p, mode->kind == TYPE_FLOAT128 ? quadruple : mode->kind);
        if (type->kind == TYPE_POINTER && mode->kind == TYPE_LONG && length == 0)
            return type;
        if (mode->is_complex
                ? type->kind != TYPE_COMPLEX
                : !type_is_real(type) || type_is_integer(type) != type_is_integer(result)) {
            error_at(p, at, "mode '%s' applied to inappropriate type", name->text);
            return type;
        }
        if (mode->is_complex)
            result = type_complex_of(&p->types, result);
        else if (type_is_integer(type))
            result = type_integer_of_size(&p->types, result->size, type->is_signed);
        result = type_qualify(&p->types, result, type->qualifiers);
        return length ? with_vector_size(p, result, MIN(length, UINT32_MAX) * result->size, at)
                      : result;
    }
    error_at(p, at, "unknown machine mode '%s'", name->text);
    return type;
}

// Wherever the attribute stands in a declarator, it holds at every level.
static Type *with_may_alias(Parser *p, Type *type) {
    if (type->kind == TYPE_FUNCTION || type->kind == TYPE_ERROR || type->is_variably_modified)
        return type;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type = type_rebased(&p->types, type, with_may_alias(p, type->base));
    Type *variant = type_named(&p->types, type->unqualified, type->unqualified->typedef_name);
    variant->may_alias = true;
    return type_qualify(&p->types, variant, type->qualifiers);
}

Type *apply_type_attributes(Parser *p, Type *type, Attributes *attributes, Position at) {
    const AttributeDetails *asked = attribute_details(*attributes);
    bool may_alias = attributes->flags & ATTRIBUTE_MAY_ALIAS;
    if (!asked->mode && !asked->vector_size)
        return may_alias ? with_may_alias(p, type) : type;
    if (asked->mode)
        type = with_mode(p, type, asked->mode, at);
    if (asked->vector_size)
        type = with_vector_size(p, type, asked->vector_size, at);
    AttributeDetails *details = edit_details(p, attributes);
    details->mode = NULL;
    details->vector_size = 0;
    return may_alias ? with_may_alias(p, type) : type;
}

// Whether the declarator itself spells out a function in `type`.
static bool spells_function(const Type *type) {
    while (!type->typedef_name && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY))
        type = type->base;
    return !type->typedef_name && type->kind == TYPE_FUNCTION;
}

Type *with_windows_convention(Parser *p, Type *type, bool is_loose, Position at) {
    if (type->kind == TYPE_POINTER || (type->kind == TYPE_ARRAY && !type_is_variable_array(type)))
        return type_rebased(&p->types, type, with_windows_convention(p, type->base, is_loose, at));
    if (type->kind != TYPE_FUNCTION) {
        error_at(p, at,
                 "the 'ms_abi' attribute is supported only on functions and pointers to them");
        return type;
    }
    if (is_loose && spells_function(type->base))
        error_at(p, at, "the 'ms_abi' attribute could mean either function here; use a typedef");
    Type *function = type_named(&p->types, type, NULL);
    function->canonical = function;
    function->is_windows = true;
    return function;
}
