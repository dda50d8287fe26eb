// What the table of built-in functions, in table.c, and the files that build them share.
//
// A signature is a letter for the result and one for each parameter:
//   v void   b bool   i int   u unsigned   l long   z size_t   q long long   Q unsigned long long
//   h uint16_t   W unsigned __int128   d double   e long double
//   p void *   P const void *   s char *   S const char *   a va_list
//   t the type that the name's suffix picks   T its unsigned twin   c its complex twin
//   & a pointer to the type that follows   ? any value   . any more   | the rest are optional
#pragma once

#include "c/builtin.h"
#include "c/parser.h"

typedef enum { SUFFIX_NONE, SUFFIX_INTEGER, SUFFIX_REAL, SUFFIX_SIZE } SuffixFamily;

typedef struct BuiltinCall BuiltinCall;

typedef struct {
    const char *name;
    const char *signature; // NULL if `build` reads what is between the parentheses itself
    Node *(*build)(BuiltinCall *call);
    uint8_t suffixes; // a SuffixFamily
    uint8_t operation;
    uint8_t variant;
} Builtin;

// A use whose arguments fit the signature.
struct BuiltinCall {
    Parser *p;
    const Builtin *builtin;
    const char *name; // as it was written
    Position at;
    Type *result; // NULL for `?`
    Node **arguments;
    uint32_t count;
};

// Variants.
enum { GIVES_OLD = 1, IS_SYNC = 2, BY_POINTER = 4, IS_SIGNALING = 1, MAY_ASK_LIBRARY = 1 };
enum { TESTS_BITS = 1 };
enum { FOR_WINDOWS = 2, IS_DYNAMIC = 2 };
enum { READS_ALL = 1 }; // `build` reads the closing parenthesis too
typedef enum {
    TEST_NAN,
    TEST_INFINITE,
    TEST_INFINITE_SIGN,
    TEST_FINITE,
    TEST_NORMAL,
    TEST_CLASS
} FloatTest;

// ---- table.c

// Whether `name` is `stem`, up to a NUL or a space, and a suffix of the family. If so, gives the
// type that the suffix picks.
bool builtin_name_matches(Str name, const char *stem, SuffixFamily family, TypeKind *kind);
Type *builtin_function_type(Parser *p, const char *signature, TypeKind suffix);
// Makes a NODE_BUILTIN of the call's arguments.
Node *builtin_node(BuiltinCall *call, BuiltinOperation operation, Type *type);
// The same with other arguments.
Node *builtin_node_of(BuiltinCall *call, BuiltinOperation operation, Type *type,
                      Node *const *arguments, uint32_t count);
// Reports that argument `index`, from 0, must be `what`.
Node *builtin_bad_argument(BuiltinCall *call, uint32_t index, const char *what);
// Evaluates the arguments from `first` on for their effects, and then `value`.
Node *builtin_after_effects(BuiltinCall *call, uint32_t first, Node *value);
Node *builtin_int(BuiltinCall *call, int value);
// Whether the expression is an integer whose value is known.
bool builtin_known_integer(Parser *p, const Node *node, Wide *value);
// Whether the expression points into a string literal, and the text from there to a NUL.
bool builtin_known_string(Parser *p, const Node *node, Str *text);

// ---- library.c

// The type of a library function that has a __builtin_ twin, or NULL.
Type *builtin_library_type(Parser *p, Str name);
bool builtin_is_library_function(Str name);
// Refers to the library function `name`, of `type`, whatever that name means here.
Node *builtin_library_function(Parser *p, Str name, Type *type, Position at);

// Those that return NULL leave the work to the library function of the same name.
typedef Node *BuiltinBuilder(BuiltinCall *call);
BuiltinBuilder build_block_operation, build_strlen, build_strcmp;

// generic.c
BuiltinBuilder parse_offsetof, parse_types_compatible, parse_choose_expr, parse_classify_type,
    build_nothing, build_first_argument, build_plain, build_alloca, build_frame_address,
    build_source_place, parse_has_attribute, build_clear_padding, build_machine_builtin,
    refuse_builtin;
// Reads an operand that is not evaluated.
Node *builtin_parse_unevaluated(Parser *p);
// Reads a type name whose array lengths are never evaluated.
Type *builtin_parse_bare_type(Parser *p);
// variadic.c
BuiltinBuilder parse_va_arg, build_va_start, build_va_copy;
// hint.c
BuiltinBuilder build_expect, build_prefetch, parse_constant_p, parse_object_size;
// integer.c
BuiltinBuilder build_bit_operation, build_overflow;
// float.c
BuiltinBuilder build_infinity, build_nan, build_fabs, build_copysign, build_signbit,
    build_float_test, build_quiet_comparison, build_integer_power, build_complex,
    build_complex_part, parse_tgmath;
// The value of a call to the <math.h> function `name`, if that can be known, or else the call.
Node *builtin_fold_math(Parser *p, Node *call, Str name);
// vector.c
BuiltinBuilder parse_convert_vector, build_shuffle, build_shuffle_vector, parse_instruction;
// processor.c
BuiltinBuilder build_processor_start, build_processor_test;
// atomic.c
BuiltinBuilder build_atomic, build_atomic_flag, build_fence, build_lock_free;
