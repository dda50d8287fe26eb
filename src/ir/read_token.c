// The tokens of IR text: words, marks, numbers, strings and names.
#include "ir/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

Position read_position(const Reader *r) {
    return r->start + (Position)(r->cursor - r->text.text);
}

static Str rest(const Reader *r) {
    return (Str){r->cursor, r->text.text + r->text.length - r->cursor};
}

bool read_is_done(const Reader *r) {
    return rest(r).length == 0;
}

char read_peek(const Reader *r) {
    return (char)(read_is_done(r) ? '\n' : *r->cursor);
}

static void go_to_line_end(Reader *r) {
    while (read_peek(r) != '\n')
        r->cursor++;
}

static void advance(Reader *r, size_t length) {
    r->cursor += length;
    while (read_peek(r) == ' ' || read_peek(r) == '\t' || read_peek(r) == '\r')
        r->cursor++;
    if (read_peek(r) == ';')
        go_to_line_end(r);
}

void read_skip_line(Reader *r) {
    go_to_line_end(r);
    while (read_peek(r) == '\n' && !read_is_done(r))
        advance(r, 1);
}

void read_end_of_line(Reader *r) {
    if (read_peek(r) != '\n')
        READ_FAIL(r, "expected the end of the line");
    read_skip_line(r);
}

static Str next_word(const Reader *r) {
    Str word = {r->cursor, 0};
    while (word.length < rest(r).length && ir_is_name_byte(word.text[word.length]))
        word.length++;
    return word;
}

Str read_word(Reader *r) {
    Str word = next_word(r);
    advance(r, word.length);
    return word;
}

bool read_accept(Reader *r, const char *token) {
    Str wanted = str_from(token);
    if (isalpha(*token) ? !str_equal(next_word(r), wanted) : !str_starts_with(rest(r), wanted))
        return false;
    advance(r, wanted.length);
    return true;
}

void read_expect(Reader *r, const char *token) {
    if (!read_accept(r, token))
        READ_FAIL(r, "expected '%s'", token);
}

const IrWord *read_word_of(Reader *r, const IrWord *words) {
    while (words->word && !read_accept(r, words->word))
        words++;
    return words->word ? words : NULL;
}

uint32_t read_flags(Reader *r, const IrWord *words) {
    uint32_t flags = 0;
    for (const IrWord *row; (row = read_word_of(r, words));)
        flags |= row->value;
    return flags;
}

void read_truths(Reader *r, const IrWord *words, void *structure) {
    for (const IrWord *row; (row = read_word_of(r, words));)
        ((bool *)structure)[row->value] = true;
}

// After its backslash.
static int read_escape(Reader *r) {
    int byte = 0;
    for (int digits = 0; digits < 3; digits++, r->cursor++) {
        if (read_peek(r) < '0' || read_peek(r) > (digits == 0 ? '3' : '7'))
            READ_FAIL(r, "expected a byte as three octal digits");
        byte = 8 * byte + read_peek(r) - '0';
    }
    return byte;
}

Str read_string(Reader *r) {
    if (read_peek(r) != '"')
        READ_FAIL(r, "expected a string");
    Buffer bytes = {.arena = r->arena};
    for (r->cursor++; read_peek(r) != '"';) {
        if (read_peek(r) == '\n')
            READ_FAIL(r, "the string has no end");
        char byte = *r->cursor++;
        buffer_byte(&bytes, byte == '\\' ? read_escape(r) : byte);
    }
    advance(r, 1);
    return (Str){buffer_terminate(&bytes), bytes.length};
}

// ---- Numbers

static IrWide read_wide(Reader *r) {
    bool is_negative = read_accept(r, "-");
    Str word = next_word(r);
    unsigned base = word.length > 2 && str_starts_with(word, STR("0x")) ? 16 : 10;
    unsigned __int128 number = 0;
    for (size_t i = base == 16 ? 2 : 0; i == 0 || i < word.length; i++) {
        int byte = i < word.length ? word.text[i] : ' ';
        if (base == 16 ? !isxdigit(byte) : !isdigit(byte))
            READ_FAIL(r, "expected a number");
        unsigned digit = isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10;
        if (number > (~(unsigned __int128)0 - digit) / base)
            READ_FAIL(r, "the number is too large");
        number = number * base + digit;
    }
    advance(r, word.length);
    number = is_negative ? -number : number;
    return (IrWide){number, number >> 64};
}

int64_t read_number(Reader *r, int64_t least, int64_t most) {
    Position position = read_position(r);
    IrWide wide = read_wide(r);
    int64_t number = (int64_t)wide.low;
    if ((int64_t)wide.high != number >> 63 || number < least || number > most)
        diag_fatal(r->diag, position, "expected a number from %" PRId64 " to %" PRId64, least,
                   most);
    return number;
}

uint32_t read_alignment(Reader *r) {
    Position position = read_position(r);
    uint32_t alignment = read_number(r, 1, UINT32_MAX);
    if (!is_power_of_two(alignment))
        diag_fatal(r->diag, position, "an alignment must be a power of two");
    return alignment;
}

static IrWide read_decimal_float(Reader *r, IrType type) {
    char digits[64] = {0};
    memcpy(digits, r->cursor, MIN(rest(r).length, sizeof digits - 1));
    char *end;
    IrWide bits = {0};
    if (type == IR_F32)
        memcpy(&bits.low, &(float){strtof(digits, &end)}, sizeof(float));
    else
        memcpy(&bits.low, &(double){strtod(digits, &end)}, sizeof(double));
    if (end == digits)
        READ_FAIL(r, "expected a number");
    advance(r, end - digits);
    return bits;
}

IrWide read_constant(Reader *r, IrType type) {
    bool is_bits = str_starts_with(rest(r), STR("0x"));
    if ((type == IR_F32 || type == IR_F64) && !is_bits)
        return read_decimal_float(r, type);
    Position position = read_position(r);
    IrWide bits = read_wide(r);
    if (!ir_is_integer(type) && !is_bits && (bits.low | bits.high) != 0)
        diag_fatal(r->diag, position, "a constant of type '%s' is written as its bits, after '0x'",
                   ir_types[type].name);
    __int128 number = (__int128)((unsigned __int128)bits.high << 64 | bits.low);
    __int128 top = number >> (8 * MIN(ir_types[type].size, sizeof bits) - 1);
    if (top < -1 || top > 1)
        diag_fatal(r->diag, position, "the number does not fit '%s'", ir_types[type].name);
    return bits;
}

// ---- Names

IrType ir_type_named(Str name) {
    IrType type = 0;
    while (type < IR_TYPE_COUNT && !str_equal(name, str_from(ir_types[type].name)))
        type++;
    return type;
}

IrType read_optional_type(Reader *r) {
    IrType type = ir_type_named(next_word(r));
    if (type != IR_TYPE_COUNT)
        read_word(r);
    return type;
}

IrType read_type(Reader *r) {
    IrType type = read_optional_type(r);
    if (type == IR_TYPE_COUNT)
        READ_FAIL(r, "expected a type");
    return type;
}

static Str read_name(Reader *r, const char *sigil) {
    read_expect(r, sigil);
    Str name = read_peek(r) == '"' ? read_string(r) : read_word(r);
    if (name.length == 0)
        READ_FAIL(r, "expected a name");
    return name;
}

IrSymbol read_symbol_named(Reader *r, Str name) {
    IrSymbols *symbols = &r->file->symbols;
    MapEntry *entry = map_entry(&r->symbols, name);
    if (!entry->value) {
        entry->value = arena_copy(r->arena, &symbols->count, sizeof symbols->count);
        PUSH(r->arena, symbols, (IrSymbolFacts){.name = name});
    }
    return *(const IrSymbol *)entry->value;
}

IrSymbol read_symbol(Reader *r) {
    return read_symbol_named(r, read_name(r, "@"));
}

void read_new_name(Reader *r, Map *names, const char *sigil, uint32_t number) {
    Position position = read_position(r);
    Str name = read_name(r, sigil);
    MapEntry *entry = map_entry(names, name);
    if (entry->value)
        diag_fatal(r->diag, position, "redefinition of '%s%.*s'", sigil, STR_ARGS(name));
    entry->value = arena_copy(names->arena, &number, sizeof number);
}

uint32_t read_known_name(Reader *r, const Map *names, const char *sigil) {
    Position position = read_position(r);
    Str name = read_name(r, sigil);
    const uint32_t *number = map_get(names, name);
    if (!number)
        diag_fatal(r->diag, position, "'%s%.*s' is not defined", sigil, STR_ARGS(name));
    return *number;
}
