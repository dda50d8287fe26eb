// The table of the library's functions.
#include "ir/library.h"

enum {
    READS = LIBRARY_READS,
    FIRST = LIBRARY_GIVES_FIRST,
    END = LIBRARY_GIVES_END,
    EXACT = LIBRARY_COMPUTES,
    ROUNDED = LIBRARY_ROUNDS,
    INEXACT = LIBRARY_ROUNDS | LIBRARY_SETS_ERRNO,
};

// clang-format off
#define UNARY(name, kind, traits) {name, "dd", kind, traits}, {name "f", "ff", kind, traits}
#define BINARY(name, kind, traits) {name, "ddd", kind, traits}, {name "f", "fff", kind, traits}
#define TRANSCENDENTAL(name) UNARY(name, LIBRARY_OTHER, INEXACT)

static const LibraryFunction functions[] = {
    {"memcpy",      "pwpl", LIBRARY_COPY,            FIRST},
    {"mempcpy",     "pwpl", LIBRARY_COPY,            END},
    {"memmove",     "pwpl", LIBRARY_MOVE,            FIRST},
    {"memset",      "pwil", LIBRARY_FILL,            FIRST},
    {"bzero",       "vwl",  LIBRARY_CLEAR,           0},
    {"memcmp",      "ippl", LIBRARY_COMPARE,         READS},
    {"bcmp",        "ippl", LIBRARY_COMPARE,         READS},
    {"memchr",      "ppil", LIBRARY_FIND_BYTE,       READS},
    {"memrchr",     "ppil", LIBRARY_OTHER,           READS},
    {"strlen",      "lp",   LIBRARY_LENGTH,          READS},
    {"strnlen",     "lpl",  LIBRARY_OTHER,           READS},
    {"strcpy",      "pwp",  LIBRARY_COPY_STRING,     FIRST},
    {"stpcpy",      "pwp",  LIBRARY_COPY_STRING,     END},
    {"strncpy",     "pwpl", LIBRARY_OTHER,           FIRST},
    {"stpncpy",     "pwpl", LIBRARY_OTHER,           0},
    {"strcat",      "ppp",  LIBRARY_OTHER,           FIRST},
    {"strncat",     "pppl", LIBRARY_OTHER,           FIRST},
    {"strcmp",      "ipp",  LIBRARY_COMPARE_STRINGS, READS},
    {"strncmp",     "ippl", LIBRARY_COMPARE_STRINGS, READS},
    {"strcasecmp",  "ipp",  LIBRARY_OTHER,           READS},
    {"strncasecmp", "ippl", LIBRARY_OTHER,           READS},
    {"strchr",      "ppi",  LIBRARY_FIND_CHARACTER,  READS},
    {"strrchr",     "ppi",  LIBRARY_OTHER,           READS},
    {"strstr",      "ppp",  LIBRARY_OTHER,           READS},
    {"strpbrk",     "ppp",  LIBRARY_OTHER,           READS},
    {"strspn",      "lpp",  LIBRARY_OTHER,           READS},
    {"strcspn",     "lpp",  LIBRARY_OTHER,           READS},
    {"tolower",     "ii",   LIBRARY_OTHER,           READS},
    {"toupper",     "ii",   LIBRARY_OTHER,           READS},

    {"malloc",        "pz",  LIBRARY_OTHER, LIBRARY_ALLOCATES},
    {"calloc",        "pzz", LIBRARY_OTHER, LIBRARY_ALLOCATES},
    {"aligned_alloc", "plz", LIBRARY_OTHER, LIBRARY_ALLOCATES},
    {"strdup",        "pp",  LIBRARY_OTHER, LIBRARY_ALLOCATES},
    {"strndup",       "ppl", LIBRARY_OTHER, LIBRARY_ALLOCATES},
    {"realloc",       "ppz", LIBRARY_OTHER, 0},
    {"free",          "vp",  LIBRARY_FREE,  0},
    {"abort",         "v",   LIBRARY_OTHER, LIBRARY_IS_COLD},
    {"perror",        "vp",  LIBRARY_OTHER, LIBRARY_IS_COLD},

    {"printf",         "im.",   LIBRARY_PRINT, 0}, {"vprintf",        "ima",   LIBRARY_PRINT, 0},
    {"fprintf",        "itm.",  LIBRARY_PRINT, 0}, {"vfprintf",       "itma",  LIBRARY_PRINT, 0},
    {"__printf_chk",   "igm.",  LIBRARY_PRINT, 0}, {"__vprintf_chk",  "igma",  LIBRARY_PRINT, 0},
    {"__fprintf_chk",  "itgm.", LIBRARY_PRINT, 0}, {"__vfprintf_chk", "itgma", LIBRARY_PRINT, 0},
    {"puts",           "ip",    LIBRARY_OTHER, 0}, {"putchar",        "ii",    LIBRARY_OTHER, 0},
    {"fputs",          "ipt",   LIBRARY_OTHER, 0}, {"fputc",          "iit",   LIBRARY_OTHER, 0},
    {"sprintf",        "ipm.",  LIBRARY_OTHER, 0}, {"vsprintf",       "ipma",  LIBRARY_OTHER, 0},
    {"snprintf",       "iplm.", LIBRARY_OTHER, 0}, {"vsnprintf",      "iplma", LIBRARY_OTHER, 0},

    {"__memcpy_chk",    "pppno",   LIBRARY_CHECKED, FIRST},
    {"__mempcpy_chk",   "pppno",   LIBRARY_CHECKED, 0},
    {"__memmove_chk",   "pppno",   LIBRARY_CHECKED, FIRST},
    {"__memset_chk",    "ppino",   LIBRARY_CHECKED, FIRST},
    {"__strcpy_chk",    "ppso",    LIBRARY_CHECKED, FIRST},
    {"__stpcpy_chk",    "ppso",    LIBRARY_CHECKED, 0},
    {"__strncpy_chk",   "pppno",   LIBRARY_CHECKED, FIRST},
    {"__stpncpy_chk",   "pppno",   LIBRARY_CHECKED, 0},
    {"__strcat_chk",    "pppo",    LIBRARY_CHECKED, FIRST},
    {"__strncat_chk",   "ppplo",   LIBRARY_CHECKED, FIRST},
    {"__sprintf_chk",   "ipgom.",  LIBRARY_CHECKED, 0},
    {"__vsprintf_chk",  "ipgoma",  LIBRARY_CHECKED, 0},
    {"__snprintf_chk",  "ipngom.", LIBRARY_CHECKED, 0},
    {"__vsnprintf_chk", "ipngoma", LIBRARY_CHECKED, 0},

    {"isnan",    "id", LIBRARY_IS_NAN, EXACT}, {"isnanf",   "if", LIBRARY_IS_NAN, EXACT},
    {"__isnan",  "id", LIBRARY_IS_NAN, EXACT}, {"__isnanf", "if", LIBRARY_IS_NAN, EXACT},
    UNARY("sqrt", LIBRARY_ROOT, INEXACT), {"sqrtl", "ee", LIBRARY_ROOT, INEXACT},
    BINARY("pow", LIBRARY_POWER, INEXACT),
    UNARY("floor", LIBRARY_INSTRUCTION, EXACT),
    UNARY("ceil", LIBRARY_INSTRUCTION, EXACT),
    UNARY("trunc", LIBRARY_INSTRUCTION, EXACT),
    UNARY("roundeven", LIBRARY_INSTRUCTION, EXACT),
    UNARY("rint", LIBRARY_INSTRUCTION, ROUNDED),
    UNARY("nearbyint", LIBRARY_INSTRUCTION, ROUNDED),
    {"fma", "dddd", LIBRARY_INSTRUCTION, ROUNDED}, {"fmaf", "ffff", LIBRARY_INSTRUCTION, ROUNDED},
    UNARY("round", LIBRARY_INSTRUCTION, EXACT),
    BINARY("fmin", LIBRARY_INSTRUCTION, EXACT),
    BINARY("fmax", LIBRARY_INSTRUCTION, EXACT),
    BINARY("atan2", LIBRARY_OTHER, INEXACT),
    BINARY("fmod", LIBRARY_OTHER, INEXACT),
    BINARY("hypot", LIBRARY_OTHER, INEXACT),
    UNARY("atan", LIBRARY_OTHER, ROUNDED),
    UNARY("tanh", LIBRARY_OTHER, ROUNDED),
    UNARY("cbrt", LIBRARY_OTHER, ROUNDED),
    TRANSCENDENTAL("sin"), TRANSCENDENTAL("cos"), TRANSCENDENTAL("tan"),
    TRANSCENDENTAL("asin"), TRANSCENDENTAL("acos"), TRANSCENDENTAL("sinh"),
    TRANSCENDENTAL("cosh"), TRANSCENDENTAL("exp"), TRANSCENDENTAL("exp2"),
    TRANSCENDENTAL("expm1"), TRANSCENDENTAL("log"), TRANSCENDENTAL("log2"),
    TRANSCENDENTAL("log10"), TRANSCENDENTAL("log1p"),
};
// clang-format on

const LibraryFunction *library_function_named(Str name) {
    for (size_t i = 0; name.length != 0 && i < COUNT_OF(functions); i++)
        if (functions[i].name[0] == name.text[0] && str_equal(name, str_from(functions[i].name)))
            return &functions[i];
    return NULL;
}

const LibraryFunction *library_simpler_function(const LibraryFunction *function) {
    if (function->kind == LIBRARY_CHECKED)
        return library_function_named(
            (Str){function->name + strlen("__"), strlen(function->name) - strlen("___chk")});
    return function->traits == EXACT && strcmp(function->signature, "dd") == 0 ? function + 1
                                                                               : NULL;
}

static bool fits_letter(const IrPassed *passed, char letter) {
    IrType type = letter == 'v'                    ? IR_VOID
                  : letter == 'i' || letter == 'g' ? IR_I32
                  : letter == 'f'                  ? IR_F32
                  : letter == 'e'                  ? IR_F80
                  : letter == 'd'                  ? IR_F64
                                                   : IR_I64;
    return letter != '\0' && (passed->shape ? letter == 'a' : passed->type == type);
}

bool library_fits_call(const LibraryFunction *library, const IrFunction *function,
                       const IrCall *call) {
    const char *letter = library->signature;
    if (call->flags & IR_CALL_WINDOWS || !fits_letter(&call->result, *letter++))
        return false;
    for (uint32_t i = 0; i < call->argument_count && *letter != '.'; i++)
        if (!fits_letter(&function->arguments.items[call->first_argument + i], *letter++))
            return false;
    return *letter == '\0' || *letter == '.';
}
