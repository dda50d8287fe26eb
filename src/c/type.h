// C's types. They last as long as the translation unit, and do not change once they are complete.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "machine/machine.h"
#include "pp/token.h"

typedef struct Type Type;
typedef struct Decl Decl;

// The arithmetic kinds stand in order of rank, each unsigned one after its signed twin.
typedef enum {
    TYPE_ERROR, // of something already reported; never reaches lowering
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SIGNED_CHAR,
    TYPE_UNSIGNED_CHAR,
    TYPE_SHORT,
    TYPE_UNSIGNED_SHORT,
    TYPE_INT,
    TYPE_UNSIGNED_INT,
    TYPE_LONG,
    TYPE_UNSIGNED_LONG,
    TYPE_LONG_LONG,
    TYPE_UNSIGNED_LONG_LONG,
    TYPE_INT128,
    TYPE_UNSIGNED_INT128,
    TYPE_BIT_INT, // _BitInt, and also the promoted type of a bit-field wider than int, as in gcc
    TYPE_ENUM,
    TYPE_FP16, // Arm's __fp16, which is promoted to float wherever it is an operand
    TYPE_FLOAT16,
    TYPE_FLOAT,
    TYPE_FLOAT32,
    TYPE_FLOAT32X,
    TYPE_DOUBLE,
    TYPE_FLOAT64,
    TYPE_FLOAT64X,
    TYPE_LONG_DOUBLE,
    TYPE_FLOAT128,
    TYPE_COMPLEX, // of a floating or an integer type
    TYPE_POINTER,
    TYPE_NULLPTR,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_KIND_COUNT
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4, QUALIFIER_ATOMIC = 8 };
enum { BIT_INT_MAX_WIDTH = 128, MOST_TYPE_PARTS = 50000 };

typedef struct {
    Name *name; // NULL for an anonymous struct or union, or an unnamed bit-field
    Type *type;
    uint64_t offset; // in bytes; for a bit-field, that of the byte which holds its lowest bit
    Decl *base;      // after a member of variable size, the local to add to that
    Position position;
    uint32_t alignment;
    bool is_bit_field;
    uint8_t bit_offset; // below 8
    uint8_t bit_width;
    bool is_packed;
    bool is_deprecated;
} Member;

// What a tag declares: a struct, a union or an enum.
typedef struct Record {
    Name *tag;
    Position position;
    uint32_t member_count;
    Member *members;
    Decl **enumerators; // `member_count` of them, in place of members
    // A hash table of the members that can be named, with those of anonymous members hoisted.
    Member **visible;
    uint32_t visible_mask;
    bool is_being_defined;
    bool is_defined;
    bool has_const_member;
    bool has_flexible_array;
    bool is_transparent;
    bool may_alias;
    bool matches_by_content;           // as a tagged type does in C23
    bool is_repeated;                  // it defines again a tag of its own scope
    const struct Record *assumed_twin; // while the two are being compared
    bool is_deprecated;
    Vector(Type *) variants; // the types to update when it is completed
} Record;

struct Type {
    uint8_t kind;       // a TypeKind
    uint8_t qualifiers; // an array has none: they are its elements'
    bool is_signed;
    bool is_complete;
    bool is_variably_modified;
    bool is_prototyped;
    union {
        bool is_variadic; // of a function
        bool may_alias;   // of anything else: it has that attribute
    };
    union {
        uint8_t width;   // of an integer, in bits; less than its size for bool and TYPE_BIT_INT
        uint8_t format;  // of a real floating type, a FloatFormat
        bool is_windows; // of a function: it has Windows' calling convention
    };
    uint32_t alignment;
    uint32_t parameter_count;
    // How many types it names when written out with no typedef. Of a struct's members only the
    // largest counts, and none if the struct is pointed to. This bounds every walk over a type.
    uint64_t parts;
    uint64_t size; // 1 for void and functions, as GNU C has it
    // What is pointed to or returned, the element, a complex number's part, or an enum's integer.
    Type *base;
    Type *unqualified;
    // Unqualified, and with no typedef name or alignment at any level: one pointer for one type,
    // except for arrays and functions.
    Type *canonical;
    union {
        Record *record;
        uint64_t length;   // of an array or vector
        Decl **parameters; // with adjusted types
    };
    // For a variable-length array, or what holds one: the local that holds its size in bytes.
    // Ordinary assignments in the tree set it before any use.
    Decl *size_variable;
    Decl *typedef_name;
    Type *pointer;        // to this type, once one has been made
    Type *next_qualified; // the list that starts at `unqualified`
};

// The types of one translation unit.
typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Type *basic[TYPE_KIND_COUNT]; // the kinds that need no further description
    Type *size;                   // size_t
    Type *wide_char;              // wchar_t
    Type *void_pointer;
    Type *va_list;
    Vector(Type *) rare; // complex, vector and bit-precise types, so that each is made once
} Types;

static inline bool type_is_integer(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_ENUM;
}

// An int, long or long long of either sign: what nearly all arithmetic is done in.
static inline bool type_is_word(const Type *type) {
    return type->kind >= TYPE_INT && type->kind <= TYPE_UNSIGNED_LONG_LONG;
}

// A real floating type.
static inline bool type_is_floating(const Type *type) {
    return type->kind >= TYPE_FP16 && type->kind <= TYPE_FLOAT128;
}

// The type that the suffix q and the mode TF stand for.
static inline TypeKind type_quadruple_kind(const Machine *machine) {
    return machine->long_double_format == FLOAT_BINARY128 ? TYPE_LONG_DOUBLE : TYPE_FLOAT128;
}

static inline bool type_is_half(const Type *type) {
    return type->kind == TYPE_FP16 || type->kind == TYPE_FLOAT16;
}

// Whether it is passed as a double where there is no prototype.
static inline bool type_becomes_double(const Type *type) {
    return type->kind == TYPE_FLOAT || type->kind == TYPE_FP16;
}

static inline bool type_is_real(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT128;
}

static inline bool type_is_arithmetic(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_COMPLEX;
}

static inline bool type_is_scalar(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_NULLPTR;
}

static inline bool type_is_record(const Type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline bool type_is_tagged(const Type *type) {
    return type_is_record(type) || type->kind == TYPE_ENUM;
}
static inline bool type_is_character(const Type *type) {
    return type->kind >= TYPE_CHAR && type->kind <= TYPE_UNSIGNED_CHAR;
}

void types_initialize(Types *types, Arena *arena, const Dialect *dialect);

Type *type_make_pointer(Types *types, Type *base);
static inline Type *type_pointer_to(Types *types, Type *base) {
    return LIKELY(base->pointer) ? base->pointer : type_make_pointer(types, base);
}

// Adds qualifiers to those that the type has.
Type *type_qualify(Types *types, Type *type, unsigned qualifiers);
// The innermost element of an array, or any other type itself.
static inline const Type *type_deep_element(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}
// What a variable is given: an array of atomic elements may ask for less than they need.
static inline uint32_t type_object_alignment(const Type *type) {
    const Type *element = type_deep_element(type);
    return UNLIKELY(element->qualifiers & QUALIFIER_ATOMIC)
               ? MAX(type->alignment, element->alignment)
               : type->alignment;
}
static inline unsigned type_deep_qualifiers(const Type *type) {
    return type_deep_element(type)->qualifiers;
}
// The type, or its elements, without any qualifiers.
Type *type_deep_unqualified(Types *types, Type *type);
// The same type under a typedef's name.
Type *type_named(Types *types, Type *type, Decl *typedef_name);
Type *type_aligned(Types *types, Type *type, uint32_t alignment);

Type *type_array_of(Types *types, Type *element, uint64_t length);
Type *type_incomplete_array_of(Types *types, Type *element);
// With no size variable, the length is unspecified, as in [*].
Type *type_variable_array_of(Types *types, Type *element, Decl *size_variable);
Type *type_complex_of(Types *types, Type *part);
Type *type_vector_of(Types *types, Type *element, uint64_t length);
Type *type_bit_int(Types *types, unsigned width, bool is_signed);
// The standard integer type of lowest rank with that many bytes.
Type *type_integer_of_size(const Types *types, uint64_t size, bool is_signed);
// A function with no prototype. The caller may fill one in.
Type *type_function_returning(Types *types, Type *result);
// A prototyped function with unnamed parameters.
Type *type_function(Types *types, Type *result, Type *const *parameters, uint32_t count,
                    bool is_variadic);
// A pointer, array or function type like `type`, derived from `base` of the same size.
Type *type_rebased(Types *types, Type *type, Type *base);
// An incomplete struct, union or enum.
Type *type_tagged(Types *types, TypeKind kind, Name *tag, Position position);
// Marks it complete, once its size and the rest are set, and brings its variants up to date.
void type_complete_tagged(Type *type);

static inline bool type_has_variable_size(const Type *type) {
    return type->size == UINT64_MAX && type->is_variably_modified;
}

static inline bool type_has_constant_length(const Type *array) {
    return array->is_complete && array->length != UINT64_MAX;
}
// An array whose size is not a constant.
static inline bool type_is_variable_array(const Type *type) {
    return type->kind == TYPE_ARRAY && type_has_variable_size(type);
}

// C17 6.2.7, without regard to the outermost qualifiers.
bool types_compatible(Type *a, Type *b);
// The same, with those qualifiers too.
bool types_compatible_with_qualifiers(Type *a, Type *b);
// Appends bytes that are the same for any two compatible types, and for few others. Returns false
// for a type that is too vague for that, such as one that holds an array of unknown length.
bool type_outline(const Type *type, Buffer *outline);
// The composite of two compatible types.
Type *type_composite(Types *types, Type *a, Type *b);
// What the integer promotions make of a type, or the type itself, unqualified.
Type *type_promoted(const Types *types, Type *type);
// The same for the default argument promotions, which also make a float a double.
Type *type_as_argument(const Types *types, Type *type);
// The usual arithmetic conversions (C17 6.3.1.8), for types that have been promoted.
Type *type_common(Types *types, Type *a, Type *b);

// The name of a basic type, such as "long int".
const char *type_kind_name(TypeKind kind);
// The type as gcc writes it in a message, with its quotes: 'size_t' {aka 'long unsigned int'}.
const char *type_quoted(Arena *arena, const Type *type);
// The type with its typedef names, and no quotes.
const char *type_as_written(Arena *arena, const Type *type);
