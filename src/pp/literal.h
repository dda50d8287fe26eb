// The values of numbers, character constants and string literals, for #if and the parser alike.
// Each function reports what is wrong with its literal, and then gives a harmless value.
#pragma once

#include "diag/diag.h"
#include "machine/machine.h"
#include "pp/token.h"

typedef struct {
    Diagnostics *diag;
    const Dialect *dialect;
    const Name *spelling;
    Position position;
} Literal;

typedef struct {
    uint64_t value;
    bool is_decimal;
    bool is_unsigned;  // u
    uint8_t longs;     // l or ll
    bool is_bit_int;   // wb
    bool is_imaginary; // i or j
} IntegerLiteral;

// Whether a TOKEN_NUMBER has a point or an exponent.
bool number_is_floating(const Name *spelling);
IntegerLiteral literal_integer(Literal literal);

typedef enum {
    ENCODING_PLAIN,
    ENCODING_UTF8,
    ENCODING_UTF16,
    ENCODING_UTF32,
    ENCODING_WIDE
} Encoding;

// What the prefix of a character constant or a string says.
Encoding literal_encoding(const Name *spelling);
// The value of a character constant, extended as its type would be.
int64_t literal_character(Literal literal);
// Appends the string's code units in `encoding`, little-endian, with no terminator.
void literal_append_string(Literal literal, Encoding encoding, Buffer *units);

// Whether a number is plain decimal digits, too few to pass INT_MAX, as most are; and its value.
static inline bool literal_small_decimal(const Name *spelling, uint32_t *value) {
    enum { MOST_DIGITS = 9 };
    if (spelling->length > MOST_DIGITS || (spelling->text[0] == '0' && spelling->length > 1))
        return false;
    uint32_t sum = 0;
    const char *text = spelling->text;
    for (; *text >= '0' && *text <= '9'; text++)
        sum = 10 * sum + (uint32_t)(*text - '0');
    *value = sum;
    return *text == '\0';
}
