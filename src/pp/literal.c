// The values of integer constants, character constants and string literals (C17 6.4.4, 6.4.5).
#include "pp/literal.h"

#include "base/charset.h"
#include "pp/unicode.h"

static bool has_prefix(const char *text, char letter) {
    return text[0] == '0' && (text[1] | 0x20) == letter;
}

bool number_is_floating(const Name *spelling) {
    char exponent = has_prefix(spelling->text, 'x') ? 'p' : 'e';
    for (const char *text = spelling->text; *text; text++)
        if (*text == '.' || (*text | 0x20) == exponent)
            return true;
    return false;
}

static bool read_suffix(const char *text, IntegerLiteral *result) {
    for (; *text; text++) {
        int letter = *text | 0x20;
        bool has_size = result->longs || result->is_bit_int;
        if (letter == 'u' && !result->is_unsigned) {
            result->is_unsigned = true;
        } else if (letter == 'l' && !has_size) {
            result->longs = text[1] == text[0] ? 2 : 1;
            text += result->longs - 1;
        } else if (letter == 'w' && text[1] == text[0] - 'w' + 'b' && !has_size) {
            result->is_bit_int = true;
            text++;
        } else if ((letter == 'i' || letter == 'j') && !result->is_imaginary) {
            result->is_imaginary = true;
        } else {
            return false;
        }
    }
    return true;
}

IntegerLiteral literal_integer(Literal literal) {
    const char *text = literal.spelling->text;
    unsigned base = text[0] == '0' ? 8 : 10;
    if (has_prefix(text, 'x') && digit_value(text[2]) < 16)
        base = 16;
    else if (has_prefix(text, 'b') && digit_value(text[2]) < 2)
        base = 2;
    text += base == 16 || base == 2 ? 2 : 0;
    IntegerLiteral result = {.is_decimal = base == 10};
    bool overflows = false;
    uint64_t value = 0;
    for (;; text++) {
        unsigned digit = digit_value(*text);
        if (LIKELY(digit < base)) {
            overflows |= __builtin_mul_overflow(value, (uint64_t)base, &value);
            overflows |= __builtin_add_overflow(value, (uint64_t)digit, &value);
        } else if (digit < 10) {
            diag_error(literal.diag, literal.position, "invalid digit \"%u\" in %s constant", digit,
                       base == 8 ? "octal" : "binary");
            return result;
        } else if (*text != '\'' || digit_value(text[1]) >= MAX(base, 10)) {
            break;
        }
    }
    result.value = value;
    if (!read_suffix(text, &result)) {
        diag_error(literal.diag, literal.position, "invalid suffix \"%s\" on integer constant",
                   text);
        return (IntegerLiteral){.value = result.value};
    }
    if (overflows && result.is_bit_int)
        diag_error(literal.diag, literal.position,
                   "'_BitInt' constants wider than 64 bits are not supported");
    else if (overflows)
        diag_violation(literal.diag, WARNING_ALWAYS, literal.position,
                       "integer constant is too large for its type");
    if (base == 2 && literal.dialect->standard < STANDARD_C23)
        diag_violation(literal.diag, WARNING_PEDANTIC, literal.position,
                       "binary constants are a C2X feature or GCC extension");
    if (result.is_imaginary)
        diag_violation(literal.diag, WARNING_PEDANTIC, literal.position,
                       "imaginary constants are a GCC extension");
    return result;
}

Encoding literal_encoding(const Name *spelling) {
    const char *text = spelling->text;
    if (text[0] == 'u')
        return text[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
    return text[0] == 'U' ? ENCODING_UTF32 : text[0] == 'L' ? ENCODING_WIDE : ENCODING_PLAIN;
}

static unsigned unit_size(Literal literal, Encoding encoding) {
    if (encoding == ENCODING_WIDE && literal.dialect->short_wchar)
        return 2;
    return encoding <= ENCODING_UTF8 ? 1 : encoding == ENCODING_UTF16 ? 2 : 4;
}

// One character of a literal: a code point, or from a numeric escape a code unit as it is.
typedef struct {
    uint32_t value;
    bool is_unit;
} Element;

static Element read_universal_escape(Literal literal, const char **cursor) {
    const char *start = *cursor - 2;
    uint32_t code = 0;
    int missing = start[1] == 'u' ? 4 : 8;
    for (; missing > 0 && digit_value(**cursor) < 16; missing--)
        code = code << 4 | digit_value(*(*cursor)++);
    int length = (int)(*cursor - start);
    bool is_basic_allowed = code < 0xa0 && literal.dialect->standard >= STANDARD_C23;
    if (missing)
        diag_error(literal.diag, literal.position, "incomplete universal character name %.*s",
                   length, start);
    else if (!is_valid_universal(code) && !is_basic_allowed)
        diag_error(literal.diag, literal.position, "%.*s is not a valid universal character",
                   length, start);
    else
        return (Element){code, false};
    return (Element){'?', false};
}

static Element read_numeric_escape(Literal literal, const char **cursor, unsigned size,
                                   bool is_hex) {
    const char *start = *cursor;
    uint64_t largest = UINT32_MAX >> (32 - 8 * size);
    uint64_t value = 0;
    bool overflows = false;
    for (; is_hex ? digit_value(**cursor) < 16 : digit_value(**cursor) < 8 && *cursor < start + 3;
         ++*cursor) {
        value = value << (is_hex ? 4 : 3) | digit_value(**cursor);
        overflows |= value > largest;
    }
    if (*cursor == start)
        diag_error(literal.diag, literal.position, "\\x used with no following hex digits");
    if (overflows)
        diag_violation(literal.diag, WARNING_ALWAYS, literal.position,
                       "%s escape sequence out of range", is_hex ? "hex" : "octal");
    return (Element){(uint32_t)(value & largest), true};
}

// `*cursor` is just after the backslash.
static Element read_escape(Literal literal, const char **cursor, unsigned size) {
    static const char letters[] = "ntr\\'\"?abfveE([{%";
    static const char values[] = "\n\t\r\\'\"?\a\b\f\v\033\033([{%";
    if (digit_value(**cursor) < 8)
        return read_numeric_escape(literal, cursor, size, false);
    char letter = *(*cursor)++;
    if (letter == 'x')
        return read_numeric_escape(literal, cursor, size, true);
    if (letter == 'u' || letter == 'U')
        return read_universal_escape(literal, cursor);
    const char *known = letter ? strchr(letters, letter) : NULL;
    if (!known)
        diag_violation(literal.diag, WARNING_ALWAYS, literal.position,
                       "unknown escape sequence: '\\%c'", letter);
    else if (known >= strchr(letters, 'e'))
        diag_violation(literal.diag, WARNING_PEDANTIC, literal.position,
                       "non-ISO-standard escape sequence, '\\%c'", letter);
    return (Element){(uint8_t)(known ? values[known - letters] : letter), true};
}

static Element read_element(Literal literal, const char **cursor, unsigned size, bool is_raw) {
    if (**cursor == '\\' && !is_raw) {
        ++*cursor;
        return read_escape(literal, cursor, size);
    }
    uint32_t code;
    size_t length = size == 1 ? 0 : utf8_decode(*cursor, &code);
    if (length == 0 && size > 1)
        diag_error(literal.diag, literal.position, "a wide literal holds bytes that are not UTF-8");
    if (length == 0)
        return (Element){(uint8_t) * (*cursor)++, true};
    *cursor += length;
    return (Element){code, false};
}

enum { MOST_UNITS = 16 };

// Reads one character of a plain literal under -fexec-charset. Returns how many bytes it takes.
static COLD unsigned read_recoded(Literal literal, const char **cursor, bool is_raw,
                                  uint32_t units[MOST_UNITS]) {
    uint32_t code;
    size_t length = utf8_decode(*cursor, &code);
    Element element =
        length > 1 ? (Element){code, false} : read_element(literal, cursor, 1, is_raw);
    bool is_stray = length == 0 && element.value >= 0x80;
    *cursor += length > 1 ? length : 0;
    units[0] = element.value;
    if (element.is_unit && !is_stray)
        return 1;
    char from[MOST_UNITS];
    char to[8 * MOST_UNITS];
    Buffer utf8 = {.bytes = from, .capacity = sizeof from};
    Buffer recoded = {.bytes = to, .capacity = sizeof to};
    const char *charset = literal.dialect->execution_charset;
    utf8_append(&utf8, element.value);
    if (is_stray || charset_convert(&recoded, buffer_contents(&utf8), "UTF-8", charset) == 0) {
        diag_error(literal.diag, literal.position, "a character cannot be converted to %s",
                   charset);
        return 1;
    }
    for (size_t i = 0; i < MIN(recoded.length, MOST_UNITS); i++)
        units[i] = (uint8_t)to[i];
    return (unsigned)MIN(recoded.length, MOST_UNITS);
}

// Returns how many code units `element` takes.
static unsigned encode(Element element, unsigned size, uint32_t units[MOST_UNITS]) {
    uint32_t code = units[0] = element.value;
    if (element.is_unit || size == 4 || code < (size == 2 ? 0x10000u : 0x80u))
        return 1;
    if (size == 2) {
        units[0] = 0xd800 + ((code - 0x10000) >> 10);
        units[1] = 0xdc00 + (code & 0x3ff);
        return 2;
    }
    char bytes[8];
    Buffer buffer = {.bytes = bytes, .capacity = sizeof bytes};
    utf8_append(&buffer, code);
    for (size_t i = 0; i < buffer.length; i++)
        units[i] = (uint8_t)bytes[i];
    return (unsigned)buffer.length;
}

static bool is_recoded(Literal literal, Encoding encoding) {
    return UNLIKELY(literal.dialect->execution_charset) && encoding == ENCODING_PLAIN;
}

// Reads one character or escape. Returns how many code units it takes.
static unsigned read_units(Literal literal, Encoding encoding, const char **cursor, bool is_raw,
                           uint32_t units[MOST_UNITS]) {
    if (is_recoded(literal, encoding))
        return read_recoded(literal, cursor, is_raw, units);
    unsigned size = unit_size(literal, encoding);
    return encode(read_element(literal, cursor, size, is_raw), size, units);
}

int64_t literal_character(Literal literal) {
    Encoding encoding = literal_encoding(literal.spelling);
    const char *end = literal.spelling->text + literal.spelling->length - 1;
    uint32_t value = 0;
    size_t count = 0;
    for (const char *text = strchr(literal.spelling->text, '\'') + 1; text < end;) {
        uint32_t units[MOST_UNITS];
        unsigned length = read_units(literal, encoding, &text, false, units);
        for (unsigned i = 0; i < length; i++, count++)
            value = encoding == ENCODING_PLAIN ? value << 8 | units[i] : units[i];
    }
    if (count == 0)
        diag_error(literal.diag, literal.position, "empty character constant");
    else if (count > 1 && encoding == ENCODING_UTF8)
        diag_error(literal.diag, literal.position, "character constant too long for its type");
    else if (count > (encoding == ENCODING_PLAIN ? 4u : 1u))
        diag_warning(literal.diag, WARNING_ALWAYS, literal.position,
                     "character constant too long for its type");
    else if (count > 1)
        diag_warning(literal.diag, WARNING_MULTICHAR, literal.position,
                     "multi-character character constant");
    if (encoding == ENCODING_PLAIN && count == 1 && literal.dialect->char_is_signed)
        return (int64_t)(value ^ 0x80) - 0x80;
    bool is_signed = encoding == ENCODING_PLAIN ||
                     (encoding == ENCODING_WIDE && wide_char_is_signed(literal.dialect));
    return is_signed ? (int64_t)(int32_t)value : (int64_t)value;
}

void literal_append_string(Literal literal, Encoding encoding, Buffer *units) {
    unsigned size = unit_size(literal, encoding);
    const char *text = strchr(literal.spelling->text, '"') + 1;
    const char *end = literal.spelling->text + literal.spelling->length - 1;
    bool is_raw = text - literal.spelling->text > 1 && text[-2] == 'R';
    if (is_raw) {
        size_t delimiter = strcspn(text, "(") + 1;
        text += delimiter;
        end -= delimiter;
    }
    while (text < end) {
        if (size == 1 && *text != '\\' && !is_recoded(literal, encoding)) {
            const char *escape = memchr(text, '\\', (size_t)(end - text));
            size_t length = (size_t)((escape ? escape : end) - text);
            buffer_append(units, text, length);
            text += length;
            continue;
        }
        uint32_t encoded[MOST_UNITS];
        unsigned length = read_units(literal, encoding, &text, is_raw, encoded);
        for (unsigned i = 0; i < length; i++)
            buffer_append(units, &encoded[i], size);
    }
}
