// The library functions whose types the compiler knows. Each may be called as __builtin_NAME, and
// has its right type when it is called with no declaration. A few are worked out here.
#include "c/builtin/call.h"

typedef struct {
    const char *signature;
    SuffixFamily suffixes;
    const char *names; // each followed by a space
} Family;

// A FILE * is given as a void *.
static const Family families[] = {
    {"v", SUFFIX_NONE, "abort "},
    {"vi", SUFFIX_NONE, "exit _exit _Exit "},
    {"vp", SUFFIX_NONE, "free "},
    {"vpp", SUFFIX_NONE, "__clear_cache "},
    {"vpz", SUFFIX_NONE, "bzero "},
    {"vPpz", SUFFIX_NONE, "bcopy "},
    {"pz", SUFFIX_NONE, "malloc "},
    {"pzz", SUFFIX_NONE, "calloc aligned_alloc "},
    {"ppz", SUFFIX_NONE, "realloc "},
    {"i&pzz", SUFFIX_NONE, "posix_memalign "},
    {"ppPz", SUFFIX_NONE, "memmove mempcpy "},
    {"pPiz", SUFFIX_NONE, "memchr "},
    {"iPPz", SUFFIX_NONE, "memcmp bcmp "},
    {"ssS", SUFFIX_NONE, "strcpy stpcpy strcat "},
    {"ssSz", SUFFIX_NONE, "strncpy stpncpy strncat "},
    {"sS", SUFFIX_NONE, "strdup "},
    {"sSz", SUFFIX_NONE, "strndup "},
    {"sSi", SUFFIX_NONE, "strchr strrchr index rindex "},
    {"sSS", SUFFIX_NONE, "strstr strpbrk "},
    {"zSS", SUFFIX_NONE, "strspn strcspn "},
    {"zSz", SUFFIX_NONE, "strnlen "},
    {"iSS", SUFFIX_NONE, "strcasecmp "},
    {"iSSz", SUFFIX_NONE, "strncmp strncasecmp "},
    {"ii", SUFFIX_NONE,
     "putchar putchar_unlocked isalnum isalpha isascii isblank iscntrl isdigit isgraph islower "
     "isprint ispunct isspace isupper isxdigit toascii tolower toupper "},
    {"it", SUFFIX_INTEGER, "ffs "},
    {"iS", SUFFIX_NONE, "puts puts_unlocked "},
    {"iip", SUFFIX_NONE, "putc fputc putc_unlocked fputc_unlocked "},
    {"iSp", SUFFIX_NONE, "fputs fputs_unlocked "},
    {"zPzzp", SUFFIX_NONE, "fwrite fwrite_unlocked "},
    {"iS.", SUFFIX_NONE, "printf printf_unlocked scanf "},
    {"ipS.", SUFFIX_NONE, "fprintf fprintf_unlocked fscanf "},
    {"isS.", SUFFIX_NONE, "sprintf "},
    {"iSS.", SUFFIX_NONE, "sscanf "},
    {"iszS.", SUFFIX_NONE, "snprintf "},
    {"iSa", SUFFIX_NONE, "vprintf vscanf "},
    {"ipSa", SUFFIX_NONE, "vfprintf vfscanf "},
    {"isSa", SUFFIX_NONE, "vsprintf "},
    {"iSSa", SUFFIX_NONE, "vsscanf "},
    {"iszSa", SUFFIX_NONE, "vsnprintf "},

    {"ppPzz", SUFFIX_NONE, "__memcpy_chk __memmove_chk __mempcpy_chk "},
    {"ppizz", SUFFIX_NONE, "__memset_chk "},
    {"ssSz", SUFFIX_NONE, "__strcpy_chk __stpcpy_chk __strcat_chk "},
    {"ssSzz", SUFFIX_NONE, "__strncpy_chk __stpncpy_chk __strncat_chk "},
    {"iiS.", SUFFIX_NONE, "__printf_chk "},
    {"ipiS.", SUFFIX_NONE, "__fprintf_chk "},
    {"isizS.", SUFFIX_NONE, "__sprintf_chk "},
    {"iszizS.", SUFFIX_NONE, "__snprintf_chk "},
    {"iiSa", SUFFIX_NONE, "__vprintf_chk "},
    {"ipiSa", SUFFIX_NONE, "__vfprintf_chk "},
    {"isizSa", SUFFIX_NONE, "__vsprintf_chk "},
    {"iszizSa", SUFFIX_NONE, "__vsnprintf_chk "},

    {"tt", SUFFIX_REAL,
     "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 floor "
     "lgamma log log10 log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh "
     "tgamma trunc gamma j0 j1 y0 y1 significand "},
    {"tit", SUFFIX_REAL, "jn yn "},
    {"ttt", SUFFIX_REAL, "atan2 drem scalb fdim fmax fmin fmod hypot nextafter pow remainder "},
    {"tttt", SUFFIX_REAL, "fma "},
    {"tte", SUFFIX_REAL, "nexttoward "},
    {"tti", SUFFIX_REAL, "ldexp scalbn "},
    {"ttl", SUFFIX_REAL, "scalbln "},
    {"tt&i", SUFFIX_REAL, "frexp "},
    {"tt&t", SUFFIX_REAL, "modf "},
    {"ttt&i", SUFFIX_REAL, "remquo "},
    {"vt&t&t", SUFFIX_REAL, "sincos "},
    {"it", SUFFIX_REAL, "ilogb "},
    {"lt", SUFFIX_REAL, "lrint lround "},
    {"qt", SUFFIX_REAL, "llrint llround "},
    {"tc", SUFFIX_REAL, "cabs carg "},
    {"cc", SUFFIX_REAL,
     "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog cproj csin csinh csqrt ctan "
     "ctanh "},
    {"ccc", SUFFIX_REAL, "cpow "},
};

static const Family *find_family(Str name, TypeKind *suffix) {
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const char *stem = families[i].names; *stem != '\0'; stem = strchr(stem, ' ') + 1)
            if (builtin_name_matches(name, stem, families[i].suffixes, suffix))
                return &families[i];
    return NULL;
}

bool builtin_is_library_function(Str name) {
    TypeKind suffix;
    return find_family(name, &suffix) != NULL;
}

Type *builtin_library_type(Parser *p, Str name) {
    TypeKind suffix;
    const Family *family = find_family(name, &suffix);
    return family ? builtin_function_type(p, family->signature, suffix) : NULL;
}

Node *builtin_library_function(Parser *p, Str name, Type *type, Position at) {
    Node *node = global_node(p, external_function(p, pp_intern(p->pp, name), type, at), type, at);
    node->flags |= NODE_IS_BUILTIN;
    return node;
}

Node *build_block_operation(BuiltinCall *call) {
    enum { LARGEST_INLINE_BLOCK = 128 };
    const Node *fill = call->arguments[1];
    const Node *size = call->arguments[2];
    if (size->kind != NODE_INTEGER || size->value > LARGEST_INLINE_BLOCK)
        return NULL;
    // The sanitizer's own memcpy sees overlap too.
    if (call->p->dialect->sanitizers.enabled & SANITIZE_ADDRESS && size->value > sizeof(uint64_t))
        return NULL;
    if (call->builtin->operation == BUILTIN_ZERO &&
        (fill->kind != NODE_INTEGER || fill->value != 0))
        return NULL;
    return builtin_node(call, call->builtin->operation, call->result);
}

// A call is no integer constant expression, even if its value is known.
static Node *known_result(BuiltinCall *call, uint64_t value) {
    Node *node = new_integer(call->p, call->at, call->result, value);
    node->flags = NODE_FOLDED | NODE_NOT_STRICT;
    return node;
}

Node *build_strlen(BuiltinCall *call) {
    Str text;
    return builtin_known_string(call->p, call->arguments[0], &text)
               ? known_result(call, text.length)
               : NULL;
}

Node *build_strcmp(BuiltinCall *call) {
    Str a;
    Str b;
    if (!builtin_known_string(call->p, call->arguments[0], &a) ||
        !builtin_known_string(call->p, call->arguments[1], &b))
        return NULL;
    int order = memcmp(a.text, b.text, MIN(a.length, b.length));
    if (order == 0)
        order = THREE_WAY(a.length, b.length);
    return known_result(call, (uint64_t)THREE_WAY(order, 0));
}
