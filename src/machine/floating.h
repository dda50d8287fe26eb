// Floating-point constants in the target's formats, whatever the host's are. Every result is
// rounded once, to nearest even, with subnormals.
#pragma once

#include "machine/machine.h"

// A value as the target stores it: its bits, little-endian, with zeros above the format's width.
typedef struct {
    uint64_t low;
    uint64_t high;
} FloatBits;

typedef enum { FLOAT_ADD, FLOAT_SUBTRACT, FLOAT_MULTIPLY, FLOAT_DIVIDE } FloatOperation;
typedef enum { FLOAT_LESS, FLOAT_EQUAL, FLOAT_GREATER, FLOAT_UNORDERED } FloatOrder;
typedef enum { FLOAT_NAN, FLOAT_INFINITE, FLOAT_ZERO, FLOAT_SUBNORMAL, FLOAT_NORMAL } FloatClass;

// Reads the decimal or hexadecimal constant at the start of `text`, which ends in a NUL. Returns
// how many bytes it took; the suffix is what remains.
size_t float_parse(FloatFormat format, const char *text, FloatBits *value);
FloatBits float_from_integer(FloatFormat format, unsigned __int128 value, bool is_signed);
// Truncates toward zero, to the nearest value that an integer of `width` bits holds; a NaN gives
// zero. The result is extended to 128 bits.
unsigned __int128 float_to_integer(FloatFormat format, FloatBits value, unsigned width,
                                   bool is_signed);
FloatBits float_convert(FloatFormat to, FloatFormat from, FloatBits value);
FloatBits float_infinity(FloatFormat format);
FloatBits float_smallest_normal(FloatFormat format);
FloatBits float_nan(FloatFormat format, uint64_t payload, bool is_quiet);

FloatBits float_arithmetic(FloatFormat format, FloatOperation operation, FloatBits left,
                           FloatBits right);

// The name of a function of <math.h> that can be worked out here, or NULL past the last.
const char *float_function_name(unsigned function);
// Returns false, and leaves the call to the library, if `count` is wrong, an operand is not finite,
// or the result is neither normal nor exactly zero.
bool float_function(FloatFormat format, unsigned function, const FloatBits *operands,
                    unsigned count, FloatBits *result);

FloatBits float_negate(FloatFormat format, FloatBits value);
FloatOrder float_compare(FloatFormat format, FloatBits left, FloatBits right);
FloatClass float_classify(FloatFormat format, FloatBits value);
bool float_is_negative(FloatFormat format, FloatBits value);
