// The predefined macros that all targets share, and those that depend on the dialect.
#include "machine/macros.h"

#include "machine/floating_macros.h"

// The signed and unsigned types of each width, and their greatest values.
#define BITS_8 "signed char", "unsigned char", "0x7f", "0xff"
#define BITS_16 "short int", "short unsigned int", "0x7fff", "0xffff"
#define BITS_32 "int", "unsigned int", "0x7fffffff", "0xffffffffU"
#define BITS_64 "long int", "long unsigned int", "0x7fffffffffffffffL", "0xffffffffffffffffUL"

#define INTEGER_LINES(name, type, unsigned_type, max, unsigned_max)                                \
    "__INT" name "_TYPE__ " type "\n"                                                              \
    "__UINT" name "_TYPE__ " unsigned_type "\n"                                                    \
    "__INT" name "_MAX__ " max "\n"                                                                \
    "__UINT" name "_MAX__ " unsigned_max "\n"
#define INTEGER_ROW(name, row) INTEGER_LINES(name, row)
#define INTEGER_MACROS(name, bits) INTEGER_ROW(name, BITS_##bits)
#define INTEGER_MACROS_WITH_WIDTH(name, bits)                                                      \
    INTEGER_MACROS(name, bits) "__INT" name "_WIDTH__ " #bits "\n"

// clang-format off
static const char common_macros[] =
    "__KILN__ 1\n"
    "_LP64 1\n"
    "__ATOMIC_ACQUIRE 2\n"
    "__ATOMIC_ACQ_REL 4\n"
    "__ATOMIC_CONSUME 1\n"
    "__ATOMIC_RELAXED 0\n"
    "__ATOMIC_RELEASE 3\n"
    "__ATOMIC_SEQ_CST 5\n"
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__\n"
    "__CHAR16_TYPE__ short unsigned int\n"
    "__CHAR32_TYPE__ unsigned int\n"
    "__CHAR_BIT__ 8\n"
    "__ELF__ 1\n"
    "__FINITE_MATH_ONLY__ 0\n"
    "__FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__\n"
    "__FLT_EVAL_METHOD_TS_18661_3__ 0\n"
    "__FLT_EVAL_METHOD__ 0\n"
    "__FLT_RADIX__ 2\n"
    "__GCC_ASM_FLAG_OUTPUTS__ 1\n"
    "__GCC_ATOMIC_BOOL_LOCK_FREE 2\n"
    "__GCC_ATOMIC_CHAR16_T_LOCK_FREE 2\n"
    "__GCC_ATOMIC_CHAR32_T_LOCK_FREE 2\n"
    "__GCC_ATOMIC_CHAR_LOCK_FREE 2\n"
    "__GCC_ATOMIC_INT_LOCK_FREE 2\n"
    "__GCC_ATOMIC_LLONG_LOCK_FREE 2\n"
    "__GCC_ATOMIC_LONG_LOCK_FREE 2\n"
    "__GCC_ATOMIC_POINTER_LOCK_FREE 2\n"
    "__GCC_ATOMIC_SHORT_LOCK_FREE 2\n"
    "__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1\n"
    "__GCC_ATOMIC_WCHAR_T_LOCK_FREE 2\n"
    "__GCC_HAVE_DWARF2_CFI_ASM 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1\n"
    "__GCC_IEC_559 2\n"
    "__GCC_IEC_559_COMPLEX 2\n"
    "__GNUC_MINOR__ 2\n"
    "__GNUC_PATCHLEVEL__ 0\n"
    "__GNUC__ 12\n"
    "__INT_MAX__ 0x7fffffff\n"
    "__INT_WIDTH__ 32\n"
    "__LONG_LONG_MAX__ 0x7fffffffffffffffLL\n"
    "__LONG_LONG_WIDTH__ 64\n"
    "__LONG_MAX__ 0x7fffffffffffffffL\n"
    "__LONG_WIDTH__ 64\n"
    "__LP64__ 1\n"
    "__ORDER_BIG_ENDIAN__ 4321\n"
    "__ORDER_LITTLE_ENDIAN__ 1234\n"
    "__ORDER_PDP_ENDIAN__ 3412\n"
    "__PRAGMA_REDEFINE_EXTNAME 1\n"
    "__PTRDIFF_MAX__ 0x7fffffffffffffffL\n"
    "__PTRDIFF_TYPE__ long int\n"
    "__PTRDIFF_WIDTH__ 64\n"
    "__REGISTER_PREFIX__\n"
    "__SCHAR_MAX__ 0x7f\n"
    "__SCHAR_WIDTH__ 8\n"
    "__SHRT_MAX__ 0x7fff\n"
    "__SHRT_WIDTH__ 16\n"
    "__SIG_ATOMIC_MAX__ 0x7fffffff\n"
    "__SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)\n"
    "__SIG_ATOMIC_TYPE__ int\n"
    "__SIG_ATOMIC_WIDTH__ 32\n"
    "__SIZEOF_DOUBLE__ 8\n"
    "__SIZEOF_FLOAT__ 4\n"
    "__SIZEOF_INT128__ 16\n"
    "__SIZEOF_INT__ 4\n"
    "__SIZEOF_LONG_DOUBLE__ 16\n"
    "__SIZEOF_LONG_LONG__ 8\n"
    "__SIZEOF_LONG__ 8\n"
    "__SIZEOF_POINTER__ 8\n"
    "__SIZEOF_PTRDIFF_T__ 8\n"
    "__SIZEOF_SHORT__ 2\n"
    "__SIZEOF_SIZE_T__ 8\n"
    "__SIZEOF_WINT_T__ 4\n"
    "__SIZE_MAX__ 0xffffffffffffffffUL\n"
    "__SIZE_TYPE__ long unsigned int\n"
    "__SIZE_WIDTH__ 64\n"
    "__USER_LABEL_PREFIX__\n"
    "__VERSION__ \"12.2.0\"\n"
    "__WINT_MAX__ 0xffffffffU\n"
    "__WINT_MIN__ 0U\n"
    "__WINT_TYPE__ unsigned int\n"
    "__WINT_WIDTH__ 32\n"
    "__gnu_linux__ 1\n"
    "__linux 1\n"
    "__linux__ 1\n"
    "__unix 1\n"
    "__unix__ 1\n"
    INTEGER_MACROS("8", 8)
    INTEGER_MACROS("16", 16)
    INTEGER_MACROS("32", 32)
    INTEGER_MACROS("64", 64)
    INTEGER_MACROS_WITH_WIDTH("_LEAST8", 8)
    INTEGER_MACROS_WITH_WIDTH("_LEAST16", 16)
    INTEGER_MACROS_WITH_WIDTH("_LEAST32", 32)
    INTEGER_MACROS_WITH_WIDTH("_LEAST64", 64)
    INTEGER_MACROS_WITH_WIDTH("_FAST8", 8)
    INTEGER_MACROS_WITH_WIDTH("_FAST16", 64)
    INTEGER_MACROS_WITH_WIDTH("_FAST32", 64)
    INTEGER_MACROS_WITH_WIDTH("_FAST64", 64)
    INTEGER_MACROS_WITH_WIDTH("MAX", 64)
    INTEGER_MACROS_WITH_WIDTH("PTR", 64)
    "__INT8_C(c) c\n"
    "__UINT8_C(c) c\n"
    "__INT16_C(c) c\n"
    "__UINT16_C(c) c\n"
    "__INT32_C(c) c\n"
    "__UINT32_C(c) c ## U\n"
    "__INT64_C(c) c ## L\n"
    "__UINT64_C(c) c ## UL\n"
    "__INTMAX_C(c) c ## L\n"
    "__UINTMAX_C(c) c ## UL\n"
    FLOATING_MACROS("FLT", "", "F", BINARY32)
    FLOATING_MACROS("DBL", "((double)", "L)", BINARY64)
    FLOATING_MACROS("FLT16", "", "F16", BINARY16)
    FLOATING_MACROS("FLT32", "", "F32", BINARY32)
    FLOATING_MACROS("FLT64", "", "F64", BINARY64)
    FLOATING_MACROS("FLT128", "", "F128", BINARY128)
    FLOATING_MACROS("FLT32X", "", "F32x", BINARY64);
// clang-format on

static const char *const version_macros[] = {
    [STANDARD_C89] = "",
    [STANDARD_C94] = "__STDC_VERSION__ 199409L\n",
    [STANDARD_C99] = "__STDC_VERSION__ 199901L\n",
    [STANDARD_C11] = "__STDC_VERSION__ 201112L\n",
    [STANDARD_C17] = "__STDC_VERSION__ 201710L\n",
    [STANDARD_C23] = "__STDC_VERSION__ 202311L\n",
};

static const char *const stack_protector_macros[] = {
    [GUARDS_NONE] = "",
    [GUARDS_TEXT_BUFFERS] = "__SSP__ 1\n",
    [GUARDS_ALL] = "__SSP_ALL__ 2\n",
    [GUARDS_ADDRESSED] = "__SSP_STRONG__ 3\n",
    [GUARDS_ON_REQUEST] = "__SSP_EXPLICIT__ 4\n",
};

static const char *wide_character_macros(const Dialect *dialect) {
    if (dialect->short_wchar)
        return "__SIZEOF_WCHAR_T__ 2\n__WCHAR_WIDTH__ 16\n__WCHAR_TYPE__ short unsigned int\n"
               "__WCHAR_MAX__ 0xffff\n__WCHAR_MIN__ 0\n";
    if (dialect->machine->wchar_is_signed)
        return "__SIZEOF_WCHAR_T__ 4\n__WCHAR_WIDTH__ 32\n__WCHAR_TYPE__ int\n"
               "__WCHAR_MAX__ 0x7fffffff\n__WCHAR_MIN__ (-__WCHAR_MAX__ - 1)\n";
    return "__SIZEOF_WCHAR_T__ 4\n__WCHAR_WIDTH__ 32\n__WCHAR_TYPE__ unsigned int\n"
           "__WCHAR_MAX__ 0xffffffffU\n__WCHAR_MIN__ 0U\n";
}

static void list_feature_macros(const Dialect *dialect, Buffer *lines) {
    const FeatureTable *table = dialect->machine->features;
    for (unsigned i = 0; i < table->count; i++) {
        if (!table->rows[i].macros || !(dialect->features >> i & 1))
            continue;
        for (Str macros = str_from(table->rows[i].macros); macros.length != 0;) {
            buffer_str(lines, str_take_until(&macros, ' '));
            buffer_text(lines, " 1\n");
        }
    }
    buffer_text(lines, dialect->features & table->wide_vectors ? "__BIGGEST_ALIGNMENT__ 32\n"
                                                               : "__BIGGEST_ALIGNMENT__ 16\n");
}

static void list_optimization_macros(const Optimization *optimization, Buffer *lines) {
    if (optimization->level != OPTIMIZE_NOTHING)
        buffer_text(lines, "__OPTIMIZE__ 1\n");
    if (optimization->level == OPTIMIZE_SIZE)
        buffer_text(lines, "__OPTIMIZE_SIZE__ 1\n");
    if (!optimization->inlines)
        buffer_text(lines, "__NO_INLINE__ 1\n");
    if (optimization->ignores_math_errno)
        buffer_text(lines, "__NO_MATH_ERRNO__ 1\n");
}

void list_predefined_macros(const Dialect *dialect, MacroChoices choices, Buffer *lines) {
    buffer_reserve(lines, 2 * sizeof common_macros);
    buffer_text(lines, "__STDC__ 1\n");
    buffer_text(lines, dialect->is_freestanding ? "__STDC_HOSTED__ 0\n" : "__STDC_HOSTED__ 1\n");
    buffer_text(lines,
                choices.is_assembly ? "__ASSEMBLER__ 1\n" : version_macros[dialect->standard]);
    if (!choices.is_assembly &&
        dialect->standard >= (dialect->is_strict ? STANDARD_C11 : STANDARD_C99))
        buffer_text(lines, "__STDC_UTF_16__ 1\n__STDC_UTF_32__ 1\n");
    buffer_text(lines,
                "__STDC_EMBED_NOT_FOUND__ 0\n__STDC_EMBED_FOUND__ 1\n__STDC_EMBED_EMPTY__ 2\n");
    if (choices.only_standard)
        return;
    buffer_text(lines, common_macros);
    dialect->machine->list_macros(dialect, lines);
    list_feature_macros(dialect, lines);
    buffer_text(lines, wide_character_macros(dialect));
    buffer_text(lines, dialect->short_wchar ? "__GNUC_WIDE_EXECUTION_CHARSET_NAME \"UTF-16LE\"\n"
                                            : "__GNUC_WIDE_EXECUTION_CHARSET_NAME \"UTF-32LE\"\n");
    buffer_text(lines, dialect->is_strict ? "__STRICT_ANSI__ 1\n" : "linux 1\nunix 1\n");
    buffer_text(lines,
                dialect->gnu89_inline ? "__GNUC_GNU_INLINE__ 1\n" : "__GNUC_STDC_INLINE__ 1\n");
    buffer_text(lines, stack_protector_macros[dialect->hardening.stack_protector]);
    if (dialect->sanitizers.enabled & SANITIZE_ADDRESS)
        buffer_text(lines, "__SANITIZE_ADDRESS__ 1\n");
    buffer_text(lines, "__GNUC_EXECUTION_CHARSET_NAME \"");
    buffer_text(lines, dialect->execution_charset ? dialect->execution_charset : "UTF-8");
    buffer_text(lines, "\"\n");
    list_optimization_macros(&dialect->optimization, lines);
    if (dialect->signaling_nans)
        buffer_text(lines, "__SUPPORT_SNAN__ 1\n");
    if (dialect->exceptions)
        buffer_text(lines, "__EXCEPTIONS 1\n");
    if (!dialect->char_is_signed)
        buffer_text(lines, "__CHAR_UNSIGNED__ 1\n");
    if (dialect->pic != PIC_NONE)
        buffer_text(lines,
                    choices.is_small_pic ? "__PIC__ 1\n__pic__ 1\n" : "__PIC__ 2\n__pic__ 2\n");
    if (dialect->pic == PIC_PROGRAM)
        buffer_text(lines,
                    choices.is_small_pic ? "__PIE__ 1\n__pie__ 1\n" : "__PIE__ 2\n__pie__ 2\n");
}
