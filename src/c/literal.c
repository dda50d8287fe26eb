// Numbers, character constants and string literals as expressions (C17 6.4.4 and 6.4.5). The value
// of a number or a lone string is worked out once, and kept on its Name.
#include "pp/literal.h"
#include "c/declaration.h"

#include <strings.h>

// Longer numbers seldom come twice, and plain decimal ones are quick to read again.
enum { LONGEST_KEPT_NUMBER = 6, LONGEST_KEPT_DECIMAL = 3 };

static Literal current_literal(const Parser *p) {
    return (Literal){p->diag, p->dialect, p->name, p->position};
}

Node *new_float(Parser *p, Position at, Type *type, FloatBits bits) {
    Node *node = new_node(p, NODE_FLOAT, at, type);
    node->bits = arena_copy(p->tree, &bits, sizeof bits);
    return node;
}

static Node *imaginary(Parser *p, Node *part) {
    Position at = part->position;
    PEDANTIC(p, at, "imaginary constants are a GCC extension");
    Node *zero = convert(p, new_integer(p, at, basic_type(p, TYPE_INT), 0), part->type);
    return new_linked(p, NODE_COMPLEX, at, type_complex_of(&p->types, part->type), zero, part);
}

// The first type in the list of C17 6.4.4.1p5 that holds the value.
static Type *integer_type(Parser *p, IntegerLiteral literal) {
    if (literal.is_bit_int) {
        unsigned width = literal.value ? 64 - (unsigned)__builtin_clzll(literal.value) : 1;
        return type_bit_int(&p->types, width + !literal.is_unsigned, !literal.is_unsigned);
    }
    for (TypeKind kind = TYPE_INT + 2 * literal.longs; kind <= TYPE_UNSIGNED_LONG_LONG; kind++) {
        Type *type = basic_type(p, kind);
        bool may_be_unsigned = literal.is_unsigned || !literal.is_decimal ||
                               (p->dialect->standard < STANDARD_C99 && kind > TYPE_LONG);
        if ((type->is_signed ? !literal.is_unsigned : may_be_unsigned) &&
            wrap_integer(type, literal.value) == literal.value)
            return type;
    }
    return NULL;
}

static void keep_integer(Parser *p, const Node *node) {
    p->name->decl = new_decl(p->arena, DECL_LITERAL, NULL, node->type, NO_POSITION);
    p->name->decl->value = node->value;
}

static NO_INLINE Node *read_integer(Parser *p) {
    unsigned errors = diag_error_count(p->diag);
    IntegerLiteral literal = literal_integer(current_literal(p));
    Type *type = integer_type(p, literal);
    if (!type) {
        violation_at(p, WARNING_ALWAYS, p->position,
                     "integer constant is so large that it is unsigned");
        type = basic_type(p, TYPE_INT128);
    }
    if (type->size > sizeof literal.value)
        return convert(
            p, new_integer(p, p->position, basic_type(p, TYPE_UNSIGNED_LONG), literal.value), type);
    Node *node = new_integer(p, p->position, type, literal.value);
    if (literal.is_imaginary)
        return imaginary(p, node);
    // A message about a literal belongs at each of its uses.
    if (p->name->length <= LONGEST_KEPT_NUMBER && !p->is_pedantic &&
        errors == diag_error_count(p->diag))
        keep_integer(p, node);
    return node;
}

// Returns TYPE_ERROR for an unknown suffix.
static TypeKind floating_kind(const Machine *machine, Str suffix) {
    static const struct {
        const char *suffix;
        TypeKind kind;
    } kinds[] = {{"", TYPE_DOUBLE},       {"f", TYPE_FLOAT},       {"l", TYPE_LONG_DOUBLE},
                 {"d", TYPE_DOUBLE},      {"w", TYPE_LONG_DOUBLE}, {"q", TYPE_FLOAT128},
                 {"f16", TYPE_FLOAT16},   {"f32", TYPE_FLOAT32},   {"f64", TYPE_FLOAT64},
                 {"f128", TYPE_FLOAT128}, {"f32x", TYPE_FLOAT32X}, {"f64x", TYPE_FLOAT64X}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strlen(kinds[i].suffix) == suffix.length &&
            strncasecmp(kinds[i].suffix, suffix.text, suffix.length) == 0)
            return *kinds[i].suffix == 'q' ? type_quadruple_kind(machine) : kinds[i].kind;
    }
    return TYPE_ERROR;
}

static bool is_imaginary_suffix(char letter) {
    return letter && strchr("iIjJ", letter);
}

// Returns where the suffix of a floating constant begins, or NULL after an error.
static const char *find_suffix(Parser *p, bool *is_zero) {
    const char *text = p->name->text;
    bool is_hexadecimal = text[0] == '0' && (text[1] | 0x20) == 'x';
    const char *digits = is_hexadecimal ? "0123456789abcdefABCDEF'" : "0123456789'";
    const char *start = is_hexadecimal ? text + 2 : text;
    const char *end = start + strspn(start, digits);
    if (*end == '.')
        end += 1 + strspn(end + 1, digits);
    *is_zero = start + strspn(start, "0.'") >= end;
    const char *problem = *end == '.' ? "too many decimal points in number" : NULL;
    if (end == start || (end == start + 1 && *start == '.')) {
        problem = "no digits in hexadecimal floating constant";
    } else if ((*end | 0x20) == (is_hexadecimal ? 'p' : 'e')) {
        end += 1 + (end[1] == '+' || end[1] == '-');
        size_t length = strspn(end, "0123456789'");
        problem = length ? NULL : "exponent has no digits";
        end += length;
    } else if (is_hexadecimal) {
        problem = "hexadecimal floating constants require an exponent";
    }
    if (is_hexadecimal)
        PEDANTIC_BEFORE(p, STANDARD_C99, p->position, "use of C99 hexadecimal floating constant");
    if (problem)
        error_at(p, p->position, "%s", problem);
    return problem ? NULL : end;
}

static const char *without_separators(Parser *p, const Name *number) {
    if (!memchr(number->text, '\'', number->length))
        return number->text;
    Buffer digits = {.arena = &p->scratch};
    for (const char *digit = number->text; *digit; digit++) {
        if (*digit != '\'')
            buffer_byte(&digits, *digit);
    }
    return buffer_terminate(&digits);
}

static NO_INLINE Node *read_floating(Parser *p) {
    Position at = p->position;
    bool is_zero;
    const char *end = find_suffix(p, &is_zero);
    if (!end)
        return new_error(p, at);
    Str suffix = str_from(end);
    bool is_imaginary = suffix.length > 0 && (is_imaginary_suffix(end[0]) ||
                                              is_imaginary_suffix(end[suffix.length - 1]));
    if (is_imaginary)
        suffix = (Str){end + is_imaginary_suffix(end[0]), suffix.length - 1};
    bool is_single = suffix.length == 0 && p->dialect->single_precision_constants;
    Type *type = basic_type(p, is_single ? TYPE_FLOAT : floating_kind(p->dialect->machine, suffix));
    if (type->kind == TYPE_ERROR && suffix.length == 2 && (end[0] | 0x20) == 'd')
        return error_node(p, at, "decimal floating-point constants are not supported");
    if (type->kind == TYPE_ERROR)
        return error_node(p, at, "invalid suffix \"%s\" on floating constant", end);
    if (suffix.length > 1 || (suffix.length == 1 && !strchr("fFlL", suffix.text[0])))
        PEDANTIC(p, at, "non-standard suffix on floating constant");

    FloatBits bits;
    float_parse(type->format, without_separators(p, p->name), &bits);
    FloatClass class = float_classify(type->format, bits);
    if (class == FLOAT_INFINITE)
        warn_at(p, WARNING_OVERFLOW, at, "floating constant exceeds range of %s", quoted(p, type));
    else if (class == FLOAT_ZERO && !is_zero)
        warn_at(p, WARNING_OVERFLOW, at, "floating constant truncated to zero");
    if (type->kind == TYPE_FLOAT16 && !is_imaginary) {
        float_parse(FLOAT_BINARY32, without_separators(p, p->name), &bits);
        return with_excess_precision(p, new_float(p, at, basic_type(p, TYPE_FLOAT), bits));
    }
    Node *node = new_float(p, at, type, bits);
    return is_imaginary ? imaginary(p, node) : node;
}

Node *new_number(Parser *p) {
    uint32_t value;
    if (!literal_small_decimal(p->name, &value))
        return number_is_floating(p->name) ? read_floating(p) : read_integer(p);
    Node *node = new_integer(p, p->position, basic_type(p, TYPE_INT), value);
    if (p->name->length <= LONGEST_KEPT_DECIMAL)
        keep_integer(p, node);
    return node;
}

static Type *unit_type(Parser *p, Encoding encoding) {
    switch (encoding) {
    case ENCODING_UTF16:
        return basic_type(p, TYPE_UNSIGNED_SHORT);
    case ENCODING_UTF32:
        return basic_type(p, TYPE_UNSIGNED_INT);
    case ENCODING_WIDE:
        return p->types.wide_char;
    case ENCODING_UTF8:
        return basic_type(p, p->dialect->standard >= STANDARD_C23 ? TYPE_UNSIGNED_CHAR : TYPE_CHAR);
    default:
        return basic_type(p, TYPE_CHAR);
    }
}

Node *parse_character(Parser *p) {
    Encoding encoding = literal_encoding(p->name);
    Type *type = encoding == ENCODING_PLAIN ? basic_type(p, TYPE_INT) : unit_type(p, encoding);
    Node *node =
        new_integer(p, p->position, type,
                    (uint64_t)wrap_integer(type, (Wide)literal_character(current_literal(p))));
    advance(p);
    return node;
}

static Type *string_type(Parser *p, Type *element, uint64_t length) {
    Type **kept = &p->string_types[length % COUNT_OF(p->string_types)];
    if (!*kept || (*kept)->base != element || (*kept)->length != length)
        *kept = type_array_of(&p->types, element, length);
    return *kept;
}

Global *new_string(Parser *p, Type *element, Buffer units, Position at) {
    buffer_fill(&units, 0, element->size);
    Global *string =
        new_global(p, GLOBAL_STRING, string_type(p, element, units.length / element->size), at);
    string->is_defined = true;
    string->is_on_demand = true;
    string->data = NEW(p->arena, Data);
    string->data->size = units.length;
    string->data->bytes = (Buffer){arena_copy(p->arena, units.bytes, units.length), units.length,
                                   units.length, p->arena};
    return string;
}

static Global *read_strings(Parser *p) {
    ArenaMark mark = arena_mark(&p->scratch);
    Vector(Literal) parts = {0};
    Encoding encoding = ENCODING_PLAIN;
    do {
        Encoding own = literal_encoding(p->name);
        if (own != ENCODING_PLAIN && encoding != ENCODING_PLAIN && own != encoding)
            error_at(p, p->position, "unsupported non-standard concatenation of string literals");
        encoding = MAX(encoding, own);
        PUSH(&p->scratch, &parts, current_literal(p));
        advance(p);
    } while (p->kind == TOKEN_STRING);
    Buffer units = {.arena = &p->scratch};
    for (uint32_t i = 0; i < parts.count; i++)
        literal_append_string(parts.items[i], encoding, &units);
    unsigned qualifiers =
        p->lints && diag_wants(p->diag, WARNING_WRITE_STRINGS) ? QUALIFIER_CONST : 0;
    Global *string = new_string(p, type_qualify(&p->types, unit_type(p, encoding), qualifiers),
                                units, parts.items[0].position);
    arena_rewind(&p->scratch, mark);
    return string;
}

Node *parse_string(Parser *p) {
    Position at = p->position;
    Name *name = p->name;
    bool is_alone = peek(p)->kind != TOKEN_STRING && peek(p)->kind != TOKEN_PRAGMA;
    Global *string;
    if (is_alone && name->decl) {
        string = name->decl->global;
        advance(p);
    } else {
        string = read_strings(p);
    }
    if (is_alone && !name->decl) {
        name->decl = new_decl(p->arena, DECL_LITERAL, NULL, string->type, NO_POSITION);
        name->decl->global = string;
    }
    Node *node = new_node(p, NODE_GLOBAL, at, string->type);
    node->global = string;
    node->flags = NODE_BINDS_LOCALLY;
    return node;
}

Str parse_plain_string(Parser *p) {
    if (p->kind != TOKEN_STRING) {
        expected(p, "string literal");
        return STR("");
    }
    const Node *node = parse_string(p);
    if (node->type->base->size != 1) {
        error_at(p, node->position, "a wide string is invalid in this context");
        return STR("");
    }
    return (Str){node->global->data->bytes.bytes, node->global->data->size - 1};
}
