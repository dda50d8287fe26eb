// What declarations declare. A Decl binds a name in one scope; a Global is the one function or
// static object behind any number of them.
#pragma once

#include "c/type.h"
#include "machine/floating.h"

typedef struct Global Global;
typedef struct Function Function;

enum {
    ATTRIBUTE_ALWAYS_INLINE = 1 << 0,
    ATTRIBUTE_COMMON = 1 << 1,
    ATTRIBUTE_CONSTRUCTOR = 1 << 2,
    ATTRIBUTE_DEPRECATED = 1 << 3,
    ATTRIBUTE_DESTRUCTOR = 1 << 4,
    ATTRIBUTE_FALLTHROUGH = 1 << 5,
    ATTRIBUTE_GNU_INLINE = 1 << 6,
    ATTRIBUTE_IFUNC = 1 << 7, // `target` names the resolver
    ATTRIBUTE_NO_COMMON = 1 << 8,
    ATTRIBUTE_NO_INLINE = 1 << 9,
    ATTRIBUTE_NO_RETURN = 1 << 10,
    ATTRIBUTE_PACKED = 1 << 11,
    ATTRIBUTE_RETAIN = 1 << 12,
    ATTRIBUTE_RETURNS_TWICE = 1 << 13,
    ATTRIBUTE_TRANSPARENT_UNION = 1 << 14,
    ATTRIBUTE_UNAVAILABLE = 1 << 15,
    ATTRIBUTE_UNUSED = 1 << 16,
    ATTRIBUTE_USED = 1 << 17,
    ATTRIBUTE_WARN_UNUSED_RESULT = 1 << 18,
    ATTRIBUTE_WEAK = 1 << 19,
    ATTRIBUTE_WEAK_REFERENCE = 1 << 20, // `target` names what is referred to
    ATTRIBUTE_ALIAS = 1 << 21,          // `target` names what it is another name for
    ATTRIBUTE_VISIBILITY = 1 << 22,     // `visibility` was asked for
    ATTRIBUTE_PURE = 1 << 23,
    ATTRIBUTE_CONST = 1 << 24,
    ATTRIBUTE_COLD = 1 << 25,
    ATTRIBUTE_MAY_ALIAS = 1 << 26,
    ATTRIBUTE_NO_DISCARD = 1 << 27,
    ATTRIBUTE_STANDARD = 1 << 28, // one of the others is ISO C's, and may stand only in places
    ATTRIBUTE_ARTIFICIAL = 1 << 29,
    ATTRIBUTE_NO_INSTRUMENT = 1 << 30,
};

typedef enum {
    TLS_UNSPECIFIED,
    TLS_GLOBAL_DYNAMIC,
    TLS_LOCAL_DYNAMIC,
    TLS_INITIAL_EXEC,
    TLS_LOCAL_EXEC
} TlsChoice;
typedef enum {
    FORMAT_NONE,
    FORMAT_PRINTF,
    FORMAT_SCANF,
    FORMAT_OTHER,
    FORMAT_TRANSLATION
} FormatStyle;

typedef enum { LAYOUT_UNSPECIFIED, LAYOUT_GCC, LAYOUT_MICROSOFT } LayoutChoice;

// The values that few declarations have. Zero means that nothing was asked. merge_attributes must
// name each member.
typedef struct {
    const char *assembler_name; // an asm label; for a local, its register
    const char *section;
    const char *target;
    const char *symbol_version; // of symver: "name@VERSION"
    const char *deprecation;    // the text given to deprecated or unavailable
    const char *call_error;     // the text of error: a call that is still there is refused
    const char *call_warning;
    Decl *cleanup;
    const Name *mode;
    FeatureSet features; // of the `target` attribute
    uint32_t vector_size;
    uint32_t alignment;            // the largest asked for, which an object or member gets
    uint32_t last_alignment;       // which a type gets
    uint32_t constructor_priority; // one more than the number given
    uint32_t destructor_priority;
    uint32_t unchecked; // the SANITIZE_ bits that no_sanitize turns off
    uint32_t nonnull;   // bit n stands for argument n, from 0
    bool returns_nonnull;
    uint8_t tls_model;  // a TlsChoice
    bool wants_guard;   // stack_protect
    bool refuses_guard; // no_stack_protector
    bool is_uninitialized;
    bool realigns_stack;  // force_align_arg_pointer
    bool is_windows;      // ms_abi
    uint8_t layout;       // a LayoutChoice
    bool says_signed;     // its type does, in so many words; noted only under -funsigned-bitfields
    bool refuses_profile; // no_profile_instrument_function
    bool allocates;       // malloc
    bool flattens;
    bool is_sealed;            // noipa
    uint8_t restraints;        // the RESTRAIN_ bits of `optimize`
    uint8_t size_arguments[2]; // of alloc_size, from 1
    uint8_t format_style;
    uint8_t format_index; // parameters count from 1
    uint8_t format_first_checked;
} AttributeDetails;

// A value: the details never change, and are replaced by a copy when something is added.
typedef struct {
    uint32_t flags;
    uint32_t visibility;
    const AttributeDetails *details; // may be NULL
} Attributes;
_Static_assert(sizeof(Attributes) == 16, "padding would bring litter into a precompiled header");

static inline const AttributeDetails *attribute_details(Attributes attributes) {
    static const AttributeDetails none;
    return attributes.details ? attributes.details : &none;
}

typedef enum {
    DECL_LOCAL, // an automatic variable, a parameter or a temporary
    DECL_GLOBAL,
    DECL_TYPEDEF,
    DECL_ENUMERATOR,
    DECL_TAG,
    DECL_LITERAL, // the value of a number or a string, kept so that it is read once
} DeclKind;

struct Decl {
    Name *name; // may be NULL
    Type *type;
    Decl *shadowed;
    Position position;
    uint16_t depth; // of its scope; 0 is the file's
    uint8_t kind;   // a DeclKind
    bool is_parameter : 1;
    bool is_register : 1;
    bool is_address_taken : 1; // of a local, by &, by decay or as a memory operand of asm
    bool is_modified : 1;      // of a local, by assignment, ++ or --
    bool is_used : 1;
    bool is_constexpr : 1;
    bool was_array : 1;   // a parameter that was declared as an array
    bool is_reported : 1; // stands in for a name that was undeclared
    union {
        struct {
            uint32_t index; // of a local: below its function's `local_count`
            uint32_t reads; // how many of its uses are not mere assignments
        };
        Global *global;
        Type *aliased;  // by a typedef; NULL if that is built in
        uint64_t value; // of an enumerator or integer literal, extended as its type says
    };
    Attributes attributes; // a global's are in its Global
};
static_assert(sizeof(Decl) == 56, "every parameter in every header has one");

static inline __int128 enumerator_value(const Decl *enumerator) {
    return enumerator->type->is_signed ? (int64_t)enumerator->value : (__int128)enumerator->value;
}

// An address in static data: `size` bytes that hold target - minus + addend.
typedef struct {
    uint64_t offset;
    Global *target;
    Global *minus; // set only for the distance between two labels
    int64_t addend;
    uint64_t size;
} DataAddress;

// The initial contents of a static object.
typedef struct {
    uint64_t size; // may exceed the type's, with a flexible array member
    Buffer bytes;  // the start of the object; the rest is zero, and so are the addresses' places
    Vector(DataAddress) addresses; // in order of offset
    // The parser's own, made only if it looks back: for each offset, one more than the index of the
    // address that starts there.
    Vector(uint32_t) starts;
} Data;

typedef enum {
    GLOBAL_OBJECT,
    GLOBAL_FUNCTION,
    GLOBAL_STRING, // a string literal or __func__, whose `data` is set from the start
    GLOBAL_LABEL,  // a label whose address is taken
} GlobalKind;

struct Global {
    // Fixed by the first declaration, and so safe to read while parsing goes on.
    Name *name;       // NULL for a literal; not unique unless `has_linkage`
    uint8_t kind;     // a GlobalKind
    bool has_linkage; // not a static local, a literal or a label
    bool is_external;
    bool is_thread_local;

    // Settled only at the end of the file.
    bool is_defined;     // here: by a body, an initialiser, a tentative definition, alias or ifunc
    bool is_on_demand;   // its definition is emitted only if emitted code or data refers to it
    bool is_inline_only; // its body is not an external definition, and is never emitted
    bool is_common;
    Type *type;
    Attributes attributes; // with the visibility that applies, asked for or not
    Data *data;            // NULL for an object of all zeros
    Function *body;        // of a function that parse_next_function has kept back
    Position position;
    bool is_inline; // in a byte of its own, since lowering reads it

    // The parser's own.
    bool is_used : 1;
    bool is_evaluated : 1; // used outside sizeof and its kin
    bool is_listed : 1;
    bool is_implicit : 1;
    bool is_reported : 1; // as undeclared, or as conflicting with another
    bool is_tentative : 1;
    bool has_body : 1;
    bool is_constexpr : 1;
    // Whether a declaration at file scope makes an inline body an external definition: in C99 one
    // that is extern or not inline, and in GNU C89 one that is inline and not extern.
    bool has_extern_declaration : 1;
    bool has_plain_inline : 1;
    struct SavedBody *saved_body;

    void *symbol; // lowering's own
};
static_assert(sizeof(Global) == 80, "every declaration in every header has one");
