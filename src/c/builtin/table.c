// The table of built-in functions, and the checking of a call against its row.
#include "c/builtin/call.h"

// clang-format off
#define OVERFLOW(name, operation)                                                                  \
    {name "_overflow", "b???", build_overflow, SUFFIX_NONE, operation, BY_POINTER},                \
    {name "_overflow_p", "b???", build_overflow, SUFFIX_NONE, operation, 0},                       \
    {"s" name "_overflow", "bii&i", build_overflow, SUFFIX_NONE, operation, BY_POINTER},           \
    {"s" name "l_overflow", "bll&l", build_overflow, SUFFIX_NONE, operation, BY_POINTER},          \
    {"s" name "ll_overflow", "bqq&q", build_overflow, SUFFIX_NONE, operation, BY_POINTER},         \
    {"u" name "_overflow", "buu&u", build_overflow, SUFFIX_NONE, operation, BY_POINTER},           \
    {"u" name "l_overflow", "bzz&z", build_overflow, SUFFIX_NONE, operation, BY_POINTER},          \
    {"u" name "ll_overflow", "bQQ&Q", build_overflow, SUFFIX_NONE, operation, BY_POINTER}
#define ATOMIC(name, signature, operation, variant)                                                \
    {name, signature, build_atomic, (variant) & BY_POINTER ? SUFFIX_NONE : SUFFIX_SIZE,            \
     BUILTIN_ATOMIC_##operation, variant}
#define READ_MODIFY_WRITE(name, operation)                                                         \
    ATOMIC("__atomic_fetch_" name, "???i", operation, GIVES_OLD),                                  \
    ATOMIC("__atomic_" name "_fetch", "???i", operation, 0),                                       \
    ATOMIC("__sync_fetch_and_" name, "???.", operation, IS_SYNC | GIVES_OLD),                      \
    ATOMIC("__sync_" name "_and_fetch", "???.", operation, IS_SYNC)

// Names that follow "__builtin_", the most used first.
static const Builtin prefixed[] = {
    {"expect", "lll", build_expect, SUFFIX_NONE, 0, 0},
    {"instruction", NULL, parse_instruction, SUFFIX_NONE, 0, READS_ALL},
    {"offsetof", NULL, parse_offsetof, SUFFIX_NONE, 0, 0},
    {"va_start", "v?.", build_va_start, SUFFIX_NONE, 0, 0},
    {"va_arg", NULL, parse_va_arg, SUFFIX_NONE, 0, 0},
    {"va_end", "v?", build_nothing, SUFFIX_NONE, 0, 0},
    {"va_copy", "v??", build_va_copy, SUFFIX_NONE, 0, 0},
    {"va_arg_pack", "i", build_plain, SUFFIX_NONE, BUILTIN_VA_ARG_PACK, 0},
    {"va_arg_pack_len", "i", build_plain, SUFFIX_NONE, BUILTIN_VA_ARG_PACK_LENGTH, 0},
    {"constant_p", NULL, parse_constant_p, SUFFIX_NONE, 0, 0},
    {"types_compatible_p", NULL, parse_types_compatible, SUFFIX_NONE, 0, 0},
    {"choose_expr", NULL, parse_choose_expr, SUFFIX_NONE, 0, 0},
    {"classify_type", NULL, parse_classify_type, SUFFIX_NONE, 0, 0},
    {"object_size", NULL, parse_object_size, SUFFIX_NONE, 0, 0},
    {"dynamic_object_size", NULL, parse_object_size, SUFFIX_NONE, 0, IS_DYNAMIC},
    {"unreachable", "v", build_plain, SUFFIX_NONE, BUILTIN_UNREACHABLE, 0},
    {"trap", "v", build_plain, SUFFIX_NONE, BUILTIN_TRAP, 0},
    {"expect_with_probability", "llld", build_expect, SUFFIX_NONE, 0, 0},
    {"assume_aligned", "pPz|?", build_first_argument, SUFFIX_NONE, 0, 0},
    {"extract_return_addr", "pp", build_first_argument, SUFFIX_NONE, 0, 0},
    {"frob_return_addr", "pp", build_first_argument, SUFFIX_NONE, 0, 0},
    {"prefetch", "v?|ii", build_prefetch, SUFFIX_NONE, 0, 0},
    {"alloca_with_align", "pzz", build_alloca, SUFFIX_NONE, 0, 0},
    {"alloca_with_align_and_max", "pzzz", build_alloca, SUFFIX_NONE, 0, 0},
    {"frame_address", "pu", build_frame_address, SUFFIX_NONE, BUILTIN_FRAME_ADDRESS, 0},
    {"return_address", "pu", build_frame_address, SUFFIX_NONE, BUILTIN_RETURN_ADDRESS, 0},
    {"clear_padding", "v?", build_clear_padding, SUFFIX_NONE, BUILTIN_CLEAR_PADDING, 0},
    {"has_attribute", NULL, parse_has_attribute, SUFFIX_NONE, 0, 0},
    {"LINE", "i", build_source_place, SUFFIX_NONE, 0, 'L'},
    {"FILE", "S", build_source_place, SUFFIX_NONE, 0, 'F'},
    {"FUNCTION", "S", build_source_place, SUFFIX_NONE, 0, 'f'},

    {"clz", "iT", build_bit_operation, SUFFIX_INTEGER, BUILTIN_CLZ, 0},
    {"ctz", "iT", build_bit_operation, SUFFIX_INTEGER, BUILTIN_CTZ, 0},
    {"clrsb", "it", build_bit_operation, SUFFIX_INTEGER, BUILTIN_CLRSB, 0},
    {"ffs", "it", build_bit_operation, SUFFIX_INTEGER, BUILTIN_FFS, 0},
    {"popcount", "iT", build_bit_operation, SUFFIX_INTEGER, BUILTIN_POPCOUNT, 0},
    {"parity", "iT", build_bit_operation, SUFFIX_INTEGER, BUILTIN_PARITY, 0},
    {"bswap16", "hh", build_bit_operation, SUFFIX_NONE, BUILTIN_BSWAP, 0},
    {"bswap32", "uu", build_bit_operation, SUFFIX_NONE, BUILTIN_BSWAP, 0},
    {"bswap64", "zz", build_bit_operation, SUFFIX_NONE, BUILTIN_BSWAP, 0},
    {"bswap128", "WW", build_bit_operation, SUFFIX_NONE, BUILTIN_BSWAP, 0},
    OVERFLOW("add", BUILTIN_ADD_OVERFLOW),
    OVERFLOW("sub", BUILTIN_SUBTRACT_OVERFLOW),
    OVERFLOW("mul", BUILTIN_MULTIPLY_OVERFLOW),

    {"inf", "t", build_infinity, SUFFIX_REAL, 0, 0},
    {"huge_val", "t", build_infinity, SUFFIX_REAL, 0, 0},
    {"nan", "tS", build_nan, SUFFIX_REAL, 0, 0},
    {"nans", "tS", build_nan, SUFFIX_REAL, 0, IS_SIGNALING},
    {"signbit", "i?", build_signbit, SUFFIX_NONE, 0, 0},
    {"signbit", "it", build_signbit, SUFFIX_REAL, 0, 0},
    {"isnan", "i?", build_float_test, SUFFIX_NONE, TEST_NAN, 0},
    {"isnan", "it", build_float_test, SUFFIX_REAL, TEST_NAN, 0},
    {"isinf", "i?", build_float_test, SUFFIX_NONE, TEST_INFINITE, 0},
    {"isinf", "it", build_float_test, SUFFIX_REAL, TEST_INFINITE, 0},
    {"isinf_sign", "i?", build_float_test, SUFFIX_NONE, TEST_INFINITE_SIGN, 0},
    {"isfinite", "i?", build_float_test, SUFFIX_NONE, TEST_FINITE, 0},
    {"finite", "it", build_float_test, SUFFIX_REAL, TEST_FINITE, 0},
    {"isnormal", "i?", build_float_test, SUFFIX_NONE, TEST_NORMAL, 0},
    {"fpclassify", "iiiiii?", build_float_test, SUFFIX_NONE, TEST_CLASS, 0},
    {"isless", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_LESS, 0},
    {"islessequal", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_LESS_EQUAL, 0},
    {"isgreater", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_GREATER, 0},
    {"isgreaterequal", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_GREATER_EQUAL, 0},
    {"islessgreater", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_NOT_EQUAL, 0},
    {"isunordered", "i??", build_quiet_comparison, SUFFIX_NONE, NODE_NOT, 0},
    {"powi", "tti", build_integer_power, SUFFIX_REAL, 0, 0},
    {"complex", "???", build_complex, SUFFIX_NONE, 0, 0},
    {"tgmath", NULL, parse_tgmath, SUFFIX_NONE, 0, 0},

    {"convertvector", NULL, parse_convert_vector, SUFFIX_NONE, 0, 0},
    {"shuffle", "???|?", build_shuffle, SUFFIX_NONE, 0, 0},
    {"shufflevector", "????.", build_shuffle_vector, SUFFIX_NONE, 0, 0},

    {"apply", "v.", refuse_builtin, SUFFIX_NONE, 0, 0},
    {"apply_args", "v.", refuse_builtin, SUFFIX_NONE, 0, 0},
    {"return", "v.", refuse_builtin, SUFFIX_NONE, 0, 0},
    {0},
};

// The same, on a machine that has them among its extensions.
static const Builtin optional[] = {
    {"ms_va_start", "v?.", build_va_start, SUFFIX_NONE, 0, FOR_WINDOWS},
    {"ms_va_end", "v?", build_nothing, SUFFIX_NONE, 0, 0},
    {"ms_va_copy", "v??", build_va_copy, SUFFIX_NONE, 0, FOR_WINDOWS},
    {"cpu_init", "i", build_processor_start, SUFFIX_NONE, 0, 0},
    {"cpu_is", "iS", build_processor_test, SUFFIX_NONE, 0, 0},
    {"cpu_supports", "iS", build_processor_test, SUFFIX_NONE, 0, TESTS_BITS},
    {0},
};

// These may follow "__builtin_" too, and stand in for the library's functions of the same names.
static const Builtin standard[] = {
    {"memcpy", "ppPz", build_block_operation, SUFFIX_NONE, BUILTIN_COPY, 0},
    {"memset", "ppiz", build_block_operation, SUFFIX_NONE, BUILTIN_ZERO, 0},
    {"strlen", "zS", build_strlen, SUFFIX_NONE, 0, 0},
    {"strcmp", "iSS", build_strcmp, SUFFIX_NONE, 0, 0},
    {"alloca", "pz", build_alloca, SUFFIX_NONE, 0, 0},
    {"abs", "ii", build_bit_operation, SUFFIX_NONE, BUILTIN_ABS, 0},
    {"labs", "ll", build_bit_operation, SUFFIX_NONE, BUILTIN_ABS, 0},
    {"llabs", "qq", build_bit_operation, SUFFIX_NONE, BUILTIN_ABS, 0},
    {"imaxabs", "ll", build_bit_operation, SUFFIX_NONE, BUILTIN_ABS, 0},
    {"fabs", "tt", build_fabs, SUFFIX_REAL, 0, 0},
    {"copysign", "ttt", build_copysign, SUFFIX_REAL, 0, 0},
    {"creal", "tc", build_complex_part, SUFFIX_REAL, NODE_REAL, 0},
    {"cimag", "tc", build_complex_part, SUFFIX_REAL, NODE_IMAGINARY, 0},
    {"conj", "cc", build_complex_part, SUFFIX_REAL, NODE_COMPLEMENT, 0},
    {0},
};

static const Builtin atomic[] = {
    ATOMIC("__atomic_load", "v??i", LOAD, BY_POINTER),
    ATOMIC("__atomic_load", "??i", LOAD, 0),
    ATOMIC("__atomic_store", "v??i", STORE, BY_POINTER),
    ATOMIC("__atomic_store", "v??i", STORE, 0),
    ATOMIC("__atomic_exchange", "v???i", EXCHANGE, GIVES_OLD | BY_POINTER),
    ATOMIC("__atomic_exchange", "???i", EXCHANGE, GIVES_OLD),
    ATOMIC("__atomic_compare_exchange", "b???bii", COMPARE_EXCHANGE, BY_POINTER),
    ATOMIC("__atomic_compare_exchange", "b???bii", COMPARE_EXCHANGE, 0),
    ATOMIC("__sync_bool_compare_and_swap", "b???.", COMPARE_AND_SWAP, IS_SYNC),
    ATOMIC("__sync_val_compare_and_swap", "????.", COMPARE_AND_SWAP, IS_SYNC | GIVES_OLD),
    ATOMIC("__sync_lock_test_and_set", "???.", EXCHANGE, IS_SYNC | GIVES_OLD),
    ATOMIC("__sync_lock_release", "v?.", STORE, IS_SYNC),
    READ_MODIFY_WRITE("add", ADD),
    READ_MODIFY_WRITE("sub", SUBTRACT),
    READ_MODIFY_WRITE("and", AND),
    READ_MODIFY_WRITE("or", OR),
    READ_MODIFY_WRITE("xor", XOR),
    READ_MODIFY_WRITE("nand", NAND),
    {"__atomic_test_and_set", "b?i", build_atomic_flag, SUFFIX_NONE, BUILTIN_ATOMIC_EXCHANGE, 0},
    {"__atomic_clear", "v?i", build_atomic_flag, SUFFIX_NONE, BUILTIN_ATOMIC_STORE, 0},
    {"__atomic_thread_fence", "vi", build_plain, SUFFIX_NONE, BUILTIN_FENCE, 0},
    {"__atomic_signal_fence", "vi", build_fence, SUFFIX_NONE, __ATOMIC_RELAXED, 0},
    {"__sync_synchronize", "v", build_fence, SUFFIX_NONE, __ATOMIC_SEQ_CST, 0},
    {"__atomic_always_lock_free", "bz?", build_lock_free, SUFFIX_NONE, 0, 0},
    {"__atomic_is_lock_free", "bz?", build_lock_free, SUFFIX_NONE, 0, MAY_ASK_LIBRARY},
    {0},
};

static const struct {
    const char *text;
    uint8_t family;
    uint8_t kind;
} suffixes[] = {
    {"", SUFFIX_NONE, TYPE_VOID},
    {"", SUFFIX_INTEGER, TYPE_INT},        {"l", SUFFIX_INTEGER, TYPE_LONG},
    {"ll", SUFFIX_INTEGER, TYPE_LONG_LONG}, {"imax", SUFFIX_INTEGER, TYPE_LONG},
    {"", SUFFIX_REAL, TYPE_DOUBLE},        {"f", SUFFIX_REAL, TYPE_FLOAT},
    {"l", SUFFIX_REAL, TYPE_LONG_DOUBLE},  {"q", SUFFIX_REAL, TYPE_FLOAT128},
    {"f16", SUFFIX_REAL, TYPE_FLOAT16},    {"f32", SUFFIX_REAL, TYPE_FLOAT32},
    {"f64", SUFFIX_REAL, TYPE_FLOAT64},    {"f128", SUFFIX_REAL, TYPE_FLOAT128},
    {"f32x", SUFFIX_REAL, TYPE_FLOAT32X},  {"f64x", SUFFIX_REAL, TYPE_FLOAT64X},
    {"", SUFFIX_SIZE, TYPE_VOID},          {"_n", SUFFIX_SIZE, TYPE_VOID},
    {"_1", SUFFIX_SIZE, TYPE_UNSIGNED_CHAR}, {"_2", SUFFIX_SIZE, TYPE_UNSIGNED_SHORT},
    {"_4", SUFFIX_SIZE, TYPE_UNSIGNED_INT},  {"_8", SUFFIX_SIZE, TYPE_UNSIGNED_LONG},
    {"_16", SUFFIX_SIZE, TYPE_UNSIGNED_INT128},
};

static const uint8_t letter_kinds[128] = {
    ['v'] = TYPE_VOID, ['b'] = TYPE_BOOL,           ['i'] = TYPE_INT,       ['u'] = TYPE_UNSIGNED_INT,
    ['l'] = TYPE_LONG, ['z'] = TYPE_UNSIGNED_LONG,  ['q'] = TYPE_LONG_LONG, ['Q'] = TYPE_UNSIGNED_LONG_LONG,
    ['d'] = TYPE_DOUBLE, ['e'] = TYPE_LONG_DOUBLE,  ['h'] = TYPE_UNSIGNED_SHORT, ['W'] = TYPE_UNSIGNED_INT128,
};
// clang-format on

#define PREFIX STR("__builtin_")

bool builtin_name_matches(Str name, const char *stem, SuffixFamily family, TypeKind *kind) {
    size_t length = 0;
    for (; stem[length] > ' '; length++)
        if (length == name.length || stem[length] != name.text[length])
            return false;
    Str suffix = {name.text + length, name.length - length};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (suffixes[i].family == family && str_equal(suffix, str_from(suffixes[i].text))) {
            *kind = suffixes[i].kind;
            return true;
        }
    return false;
}

static const Builtin *find_in(const Builtin *table, Str name, TypeKind *suffix) {
    for (; table->name && name.length != 0; table++)
        if (table->name[0] == name.text[0] &&
            builtin_name_matches(name, table->name, table->suffixes, suffix))
            return table;
    return NULL;
}

static Str without_prefix(Str name) {
    return (Str){name.text + PREFIX.length, name.length - PREFIX.length};
}

static const Builtin *find_builtin(const Machine *machine, Str name, TypeKind *suffix) {
    if (!str_starts_with(name, PREFIX))
        return find_in(atomic, name, suffix);
    const Builtin *builtin = find_in(prefixed, without_prefix(name), suffix);
    if (builtin || (builtin = find_in(standard, without_prefix(name), suffix)))
        return builtin;
    builtin = find_in(optional, without_prefix(name), suffix);
    return builtin && machine_has_extension(machine, without_prefix(name)) ? builtin : NULL;
}

// Makes a row for one of the machine's own. Its name is NULL if there is none.
static Builtin find_machine_builtin(const Machine *machine, Str name) {
    for (uint8_t i = 0; str_starts_with(name, PREFIX) && machine->builtins[i].name; i++) {
        const MachineBuiltin *own = &machine->builtins[i];
        if (str_equal(without_prefix(name), str_from(own->name)))
            return (Builtin){own->name, own->signature, build_machine_builtin, SUFFIX_NONE, i, 0};
    }
    return (Builtin){0};
}

bool c_has_builtin(const Machine *machine, Str name) {
    if (find_machine_builtin(machine, name).name)
        return true;
    TypeKind suffix;
    const Builtin *builtin = find_builtin(machine, name, &suffix);
    if (builtin)
        return builtin->build != refuse_builtin;
    return find_in(standard, name, &suffix) ||
           builtin_is_library_function(str_starts_with(name, PREFIX) ? without_prefix(name) : name);
}

// Takes one type from the front of a signature. Returns NULL for `?`.
static Type *next_type(Parser *p, const char **signature, TypeKind suffix) {
    Types *types = &p->types;
    char letter = *(*signature)++;
    switch (letter) {
    case '?':
        return NULL;
    case '&':
        return type_pointer_to(types, next_type(p, signature, suffix));
    case 'p':
    case 'P':
    case 's':
    case 'S': {
        Type *base = basic_type(p, letter == 'p' || letter == 'P' ? TYPE_VOID : TYPE_CHAR);
        return type_pointer_to(types, letter == 'P' || letter == 'S'
                                          ? type_qualify(types, base, QUALIFIER_CONST)
                                          : base);
    }
    case 'a':
        return types->va_list->kind == TYPE_ARRAY ? type_pointer_to(types, types->va_list->base)
                                                  : types->va_list;
    case 't':
        return basic_type(p, suffix);
    case 'T':
        return basic_type(p, suffix + 1);
    case 'c':
        return type_complex_of(types, basic_type(p, suffix));
    default:
        return basic_type(p, letter_kinds[(unsigned char)letter]);
    }
}

Type *builtin_function_type(Parser *p, const char *signature, TypeKind suffix) {
    Type *result = next_type(p, &signature, suffix);
    Type *parameters[BUILTIN_MOST_ARGUMENTS];
    uint32_t count = 0;
    while (*signature != '\0' && *signature != '.')
        parameters[count++] = next_type(p, &signature, suffix);
    return type_function(&p->types, result, parameters, count, *signature == '.');
}

// Converts the arguments as the signature says. Returns false after an error.
static bool check_arguments(BuiltinCall *call, const Name *name, TypeKind suffix) {
    Parser *p = call->p;
    const char *signature = call->builtin->signature;
    call->result = next_type(p, &signature, suffix);
    bool is_optional = false;
    for (uint32_t i = 0; i < call->count; i++) {
        is_optional |= *signature == '|';
        signature += *signature == '|';
        if (*signature == '\0') {
            error_at(p, call->at, "too many arguments to function '%s'", call->name);
            return false;
        }
        Type *type = *signature == '.' ? NULL : next_type(p, &signature, suffix);
        Node *argument = value_of(p, call->arguments[i]);
        if (type)
            argument =
                convert_for(p, argument, type,
                            &(Purpose){FOR_ARGUMENT, node_range(argument).first, i + 1, name});
        if (is_error(argument))
            return false;
        call->arguments[i] = argument;
    }
    if (is_optional || strchr("|.", *signature))
        return true;
    error_at(p, call->at, "too few arguments to function '%s'", call->name);
    return false;
}

static Node *parse_call(Parser *p, const Builtin *builtin, TypeKind suffix) {
    const Name *name = p->name;
    BuiltinCall call = {.p = p, .builtin = builtin, .name = name->text, .at = p->position};
    advance(p);
    if (p->kind != TOKEN_OPEN_PAREN)
        return error_node(p, call.at, "built-in function '%s' must be directly called", call.name);
    if (!builtin->signature) {
        advance(p);
        Node *node = builtin->build(&call);
        if (builtin->variant != READS_ALL)
            expect(p, TOKEN_CLOSE_PAREN);
        return node;
    }
    Arguments arguments = parse_arguments(p);
    call.arguments = arguments.items;
    call.count = arguments.count;
    if (p->is_panicking || !check_arguments(&call, name, suffix))
        return new_error(p, call.at);
    if (builtin->suffixes == SUFFIX_SIZE && suffix != TYPE_VOID)
        call.arguments[0] = build_cast(
            p, call.at, type_pointer_to(&p->types, basic_type(p, suffix)), call.arguments[0]);
    Node *node = builtin->build(&call);
    if (node)
        return node;
    Type *type = builtin_function_type(p, builtin->signature, suffix);
    return build_call(p, call.at,
                      builtin_library_function(p, without_prefix(name_str(name)), type, call.at),
                      arguments);
}

Node *parse_builtin(Parser *p) {
    Str name = name_str(p->name);
    if (!str_starts_with(name, STR("__")))
        return NULL;
    TypeKind suffix;
    const Builtin *builtin = find_builtin(p->dialect->machine, name, &suffix);
    if (builtin)
        return parse_call(p, builtin, suffix);
    if (!str_starts_with(name, PREFIX))
        return NULL;
    Builtin own = find_machine_builtin(p->dialect->machine, name);
    if (own.name)
        return parse_call(p, &own, TYPE_VOID);
    Position at = p->position;
    Type *type = builtin_library_type(p, without_prefix(name));
    advance(p);
    if (!type)
        return error_node(p, at, "unknown built-in function '%s'", name.text);
    return builtin_library_function(p, without_prefix(name), type, at);
}

Type *library_function_type(Parser *p, const Name *name) {
    TypeKind suffix;
    const Builtin *builtin = find_in(standard, name_str(name), &suffix);
    return builtin ? builtin_function_type(p, builtin->signature, suffix)
                   : builtin_library_type(p, name_str(name));
}

// Whether the function was declared and called as the row expects.
static bool fits_signature(const BuiltinCall *call, const Type *result, TypeKind suffix) {
    const char *signature = call->builtin->signature;
    if (next_type(call->p, &signature, suffix)->kind != result->kind)
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        const Type *given = call->arguments[i]->type->canonical;
        const Type *wanted = *signature ? next_type(call->p, &signature, suffix) : NULL;
        if (!wanted || given->kind != wanted->kind || given->size != wanted->size)
            return false;
    }
    return *signature == '\0';
}

Node *recognize_library_call(Parser *p, Node *call) {
    const Global *callee = node_left(call)->global;
    const Name *name = callee->name;
    if (callee->is_defined || p->dialect->no_builtin || p->dialect->is_freestanding)
        return call;
    TypeKind suffix;
    const Builtin *builtin = find_in(standard, name_str(name), &suffix);
    if (!builtin)
        return type_is_floating(call->type) ? builtin_fold_math(p, call, name_str(name)) : call;
    Node *arguments[BUILTIN_MOST_ARGUMENTS];
    BuiltinCall use = {p, builtin, name->text, call->position, call->type, arguments, 0};
    for (Node *argument = node_right(call); argument && use.count < BUILTIN_MOST_ARGUMENTS;
         argument = node_next(argument))
        arguments[use.count++] = argument;
    Node *node = fits_signature(&use, call->type, suffix) ? builtin->build(&use) : NULL;
    return node ? node : call;
}

Node *builtin_node_of(BuiltinCall *call, BuiltinOperation operation, Type *type,
                      Node *const *arguments, uint32_t count) {
    NodeList list = {0};
    for (uint32_t i = 0; i < count; i++) {
        arguments[i]->next = 0;
        list_append(&list, arguments[i]);
    }
    Node *node = new_linked(call->p, NODE_BUILTIN, call->at, type, list.first, NULL);
    node->operation = operation;
    node->last = call->p->previous;
    return node;
}

Node *builtin_node(BuiltinCall *call, BuiltinOperation operation, Type *type) {
    return builtin_node_of(call, operation, type, call->arguments, call->count);
}

Node *builtin_bad_argument(BuiltinCall *call, uint32_t index, const char *what) {
    return error_node(call->p, call->at, "argument %u of '%s' must be %s", index + 1, call->name,
                      what);
}

Node *builtin_after_effects(BuiltinCall *call, uint32_t first, Node *value) {
    for (uint32_t i = call->count; i > first; i--)
        if (call->arguments[i - 1]->kind != NODE_INTEGER &&
            call->arguments[i - 1]->kind != NODE_FLOAT)
            value = new_linked(call->p, NODE_COMMA, call->at, value->type, call->arguments[i - 1],
                               value);
    return value;
}

Node *builtin_int(BuiltinCall *call, int value) {
    return new_integer(call->p, call->at, basic_type(call->p, TYPE_INT), (uint64_t)value);
}

bool builtin_known_integer(Parser *p, const Node *node, Wide *value) {
    Constant constant;
    if (!type_is_integer(node->type) || !evaluate(p, node, &constant) ||
        constant.kind != CONSTANT_INTEGER)
        return false;
    *value = constant.integer;
    return true;
}

bool builtin_known_string(Parser *p, const Node *node, Str *text) {
    Constant constant;
    if (node->type->kind != TYPE_POINTER || !evaluate(p, node, &constant) ||
        constant.kind != CONSTANT_ADDRESS || !constant.target ||
        constant.target->kind != GLOBAL_STRING)
        return false;
    const Data *data = constant.target->data;
    if (constant.integer >= data->size)
        return false;
    size_t start = (size_t)constant.integer;
    *text = STR("");
    if (start < data->bytes.length)
        *text = (Str){data->bytes.bytes + start,
                      strnlen(data->bytes.bytes + start, data->bytes.length - start)};
    return true;
}
