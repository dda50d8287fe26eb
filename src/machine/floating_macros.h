// The macros that describe a floating type, as text that is put together when Kiln is compiled.
#pragma once

// Each format: its digits in binary and decimal, its least and greatest exponents in both, the
// digits that keep a value whole, and its greatest, least, epsilon and least subnormal values.
#define BINARY16                                                                                   \
    11, 3, -13, -4, 16, 4, 5, "6.55040000000000000000000000000000000e+4",                          \
        "6.10351562500000000000000000000000000e-5", "9.76562500000000000000000000000000000e-4",    \
        "5.96046447753906250000000000000000000e-8"
#define BINARY32                                                                                   \
    24, 6, -125, -37, 128, 38, 9, "3.40282346638528859811704183484516925e+38",                     \
        "1.17549435082228750796873653722224568e-38", "1.19209289550781250000000000000000000e-7",   \
        "1.40129846432481707092372958328991613e-45"
#define BINARY64                                                                                   \
    53, 15, -1021, -307, 1024, 308, 17, "1.79769313486231570814527423731704357e+308",              \
        "2.22507385850720138309023271733240406e-308", "2.22044604925031308084726333618164062e-16", \
        "4.94065645841246544176568792868221372e-324"
#define EXTENDED80                                                                                 \
    64, 18, -16381, -4931, 16384, 4932, 21, "1.18973149535723176502126385303097021e+4932",         \
        "3.36210314311209350626267781732175260e-4932",                                             \
        "1.08420217248550443400745280086994171e-19", "3.64519953188247460252840593361941982e-4951"
#define BINARY128                                                                                  \
    113, 33, -16381, -4931, 16384, 4932, 36, "1.18973149535723176508575932662800702e+4932",        \
        "3.36210314311209350626267781732175260e-4932",                                             \
        "1.92592994438723585305597794258492732e-34", "6.47517511943802511092443895822764655e-4966"

// `before` and `after` go around each value, to give it the type.
#define FLOATING_MACROS(type, before, after, format) FLOATING_LINES(type, before, after, format)
#define FLOATING_LINES(type, before, after, bits, digits, min_exp, min_10_exp, max_exp,            \
                       max_10_exp, decimal_digits, max, min, epsilon, denorm_min)                  \
    "__" type "_MANT_DIG__ " #bits "\n"                                                            \
    "__" type "_DIG__ " #digits "\n"                                                               \
    "__" type "_MIN_EXP__ (" #min_exp ")\n"                                                        \
    "__" type "_MIN_10_EXP__ (" #min_10_exp ")\n"                                                  \
    "__" type "_MAX_EXP__ " #max_exp "\n"                                                          \
    "__" type "_MAX_10_EXP__ " #max_10_exp "\n"                                                    \
    "__" type "_DECIMAL_DIG__ " #decimal_digits "\n"                                               \
    "__" type "_MAX__ " before max after "\n"                                                      \
    "__" type "_NORM_MAX__ " before max after "\n"                                                 \
    "__" type "_MIN__ " before min after "\n"                                                      \
    "__" type "_EPSILON__ " before epsilon after "\n"                                              \
    "__" type "_DENORM_MIN__ " before denorm_min after "\n"                                        \
    "__" type "_HAS_DENORM__ 1\n"                                                                  \
    "__" type "_HAS_INFINITY__ 1\n"                                                                \
    "__" type "_HAS_QUIET_NAN__ 1\n"                                                               \
    "__" type "_IS_IEC_60559__ 2\n"
