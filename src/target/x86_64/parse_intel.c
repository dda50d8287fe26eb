// Reading operands in Intel syntax. An operand is one expression, in which registers, brackets and
// words such as "DWORD PTR" may stand anywhere; they are set aside, and the rest is its value.
#include "target/x86_64/parse.h"

typedef struct {
    NamedRegister named;
    int64_t scale;
    bool is_scaled; // even if by one, which makes it the index
} Term;

typedef struct {
    Assembler *assembler;
    WrittenInstruction *instruction;
    WrittenOperand *written;
    Term terms[2];
    unsigned term_count;
    unsigned open_brackets;
    bool is_memory;
    bool is_offset;
} Reader;

typedef enum { KEY_SIZE, KEY_DISTANCE, KEY_OFFSET, KEY_FLAT, KEY_SHORT, KEY_NOT } KeywordKind;

typedef struct {
    char name[8];
    uint8_t kind;
    uint8_t bytes;
} Keyword;

static const Keyword keywords[] = {
    {"qword", KEY_SIZE, 8},    {"dword", KEY_SIZE, 4},    {"byte", KEY_SIZE, 1},
    {"word", KEY_SIZE, 2},     {"xmmword", KEY_SIZE, 16}, {"ymmword", KEY_SIZE, 32},
    {"zmmword", KEY_SIZE, 64}, {"oword", KEY_SIZE, 16},   {"mmword", KEY_SIZE, 8},
    {"tbyte", KEY_SIZE, 10},   {"fword", KEY_SIZE, 6},    {"near", KEY_DISTANCE, 0},
    {"far", KEY_DISTANCE, 6},  {"offset", KEY_OFFSET, 0}, {"flat", KEY_FLAT, 0},
    {"short", KEY_SHORT, 0},   {"not", KEY_NOT, 0},
};

// Each has the precedence of the symbol beside it.
static const struct {
    const char *word;
    const char *symbol;
} word_operators[] = {
    {"and", "&"}, {"or", "|"},  {"xor", "^"}, {"shl", "<<"}, {"shr", ">>"}, {"mod", "%"},
    {"eq", "=="}, {"ne", "!="}, {"lt", "<"},  {"le", "<="},  {"gt", ">"},   {"ge", ">="},
};

static const Keyword *accept_keyword(Assembler *assembler) {
    const char *start = assembler->at;
    Str word = as_word(assembler);
    char lowered[sizeof keywords->name] = {0};
    for (size_t i = 0; i < word.length && word.length < sizeof lowered; i++)
        lowered[i] = (char)(word.text[i] | 0x20);
    for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++)
        if (memcmp(keyword->name, lowered, sizeof lowered) == 0)
            return keyword;
    assembler->at = start;
    return NULL;
}

static ObjValue read_binary(Reader *reader, unsigned precedence);
static ObjValue read_unary(Reader *reader);

static ObjValue read_after_keyword(Reader *reader, const Keyword *keyword) {
    Assembler *assembler = reader->assembler;
    if (keyword->kind == KEY_NOT)
        return as_apply_unary(assembler, '~', read_unary(reader));
    if (keyword->kind == KEY_FLAT) {
        as_expect(assembler, ':');
        reader->is_memory |= !reader->is_offset;
    }
    reader->is_offset |= keyword->kind == KEY_OFFSET;
    if (keyword->kind == KEY_SIZE || keyword->kind == KEY_DISTANCE) {
        if (!as_accept_word(assembler, "ptr")) {
            if (!as_accept_word(assembler, "bcst")) // a size alone is its number of bytes
                return (ObjValue){.addend = keyword->bytes};
            reader->instruction->options.broadcasts = reader->instruction->needs_evex = true;
        }
        if (!reader->written->stated_bytes)
            reader->written->stated_bytes = keyword->bytes;
    }
    return read_unary(reader);
}

static ObjValue read_after_register(Reader *reader, NamedRegister named) {
    Assembler *assembler = reader->assembler;
    if (named.class == CLASS_SEGMENT && as_accept(assembler, ':')) {
        reader->written->segment = X86_SEGMENT_ES + (named.reg - X86_ES);
        reader->is_memory |= !reader->is_offset;
        return read_unary(reader);
    }
    if (reader->open_brackets == 0)
        as_error(assembler, "a register in an address must be in brackets");
    if (reader->term_count == COUNT_OF(reader->terms))
        as_error(assembler, "an address can have at most two registers");
    reader->terms[reader->term_count++] = (Term){named, 1, false};
    return (ObjValue){0};
}

static ObjValue read_group(Reader *reader, char opener) {
    bool is_bracket = opener == '[';
    reader->is_memory |= is_bracket && !reader->is_offset;
    reader->open_brackets += is_bracket;
    ObjValue value = read_binary(reader, 0);
    as_expect(reader->assembler, is_bracket ? ']' : ')');
    reader->open_brackets -= is_bracket;
    return value;
}

static _Noreturn void misused_register(const Reader *reader) {
    as_error(reader->assembler, "a register in an address can only be added or scaled");
}

static ObjValue read_nested(Reader *reader) {
    Assembler *assembler = reader->assembler;
    char first = as_peek(assembler);
    if (first == '(' || first == '[') {
        assembler->at++;
        return read_group(reader, first);
    }
    if (first == '-' || first == '+' || first == '~' || first == '!') {
        assembler->at++;
        unsigned before = reader->term_count;
        ObjValue value = read_unary(reader);
        if (first != '+' && reader->term_count != before)
            misused_register(reader);
        return as_apply_unary(assembler, first, value);
    }
    if (first == '$' && !char_is(assembler->at[1], CHAR_NAME)) {
        assembler->at++;
        return (ObjValue){.symbol = stream_here(assembler->stream)};
    }
    if (char_is(first, CHAR_DIGIT))
        return as_primary(assembler);
    NamedRegister named = x86_accept_register(assembler);
    if (named.class != CLASS_NONE)
        return read_after_register(reader, named);
    const Keyword *keyword = first == '.' ? NULL : accept_keyword(assembler);
    return keyword ? read_after_keyword(reader, keyword) : as_primary(assembler);
}

static ObjValue read_unary(Reader *reader) {
    as_nest(reader->assembler);
    ObjValue value = read_nested(reader);
    reader->assembler->nesting--;
    as_accept_modifier(reader->assembler);
    return value;
}

// Returns the next operator, and sets `*length` to that of its text. A bracket adds what is in it.
static const Operator *peek_operator(Assembler *assembler, size_t *length) {
    char first = as_peek(assembler);
    *length = 0;
    if (first == '[')
        return as_operator_at("+");
    if (!char_is(first, CHAR_NAME)) {
        const Operator *found = as_operator_at(assembler->at);
        *length = found && found->text[1] ? 2 : 1;
        return found;
    }
    Str word = as_word(assembler);
    assembler->at = word.text;
    *length = word.length;
    for (size_t i = 0; i < COUNT_OF(word_operators); i++)
        if (word_is(word, word_operators[i].word))
            return as_operator_at(word_operators[i].symbol);
    return NULL;
}

// The left operand brought the terms from `first` up to `middle`, and the right one the rest.
static void apply_to_terms(Reader *reader, ObjOperator operation, unsigned first, unsigned middle,
                           ObjValue left, ObjValue right) {
    bool is_right_plain = middle == reader->term_count;
    if (operation == OBJ_ADD || (operation == OBJ_SUBTRACT && is_right_plain))
        return;
    ObjValue factor = is_right_plain ? right : left;
    if (operation != OBJ_MULTIPLY || (!is_right_plain && first != middle) ||
        !value_is_constant(factor))
        misused_register(reader);
    for (Term *term = reader->terms + first; term < reader->terms + reader->term_count; term++) {
        term->scale = (int64_t)((uint64_t)term->scale * (uint64_t)factor.addend);
        term->is_scaled = true;
    }
}

static ObjValue read_binary(Reader *reader, unsigned precedence) {
    Assembler *assembler = reader->assembler;
    unsigned first = reader->term_count;
    ObjValue left = read_unary(reader);
    size_t length;
    for (const Operator *next;
         (next = peek_operator(assembler, &length)) && next->precedence > precedence;) {
        assembler->at += length;
        unsigned middle = reader->term_count;
        ObjValue right = read_binary(reader, next->precedence);
        if (reader->term_count != first)
            apply_to_terms(reader, next->operation, first, middle, left, right);
        left = as_combine(assembler, next->operation, left, right);
    }
    return left;
}

static bool must_be_index(const Term *term) {
    return term->is_scaled || term->named.class == CLASS_VECTOR || term->named.class == CLASS_ZERO;
}

static void place_terms(const Reader *reader) {
    const Term *base = reader->term_count > 0 ? &reader->terms[0] : NULL;
    const Term *index = reader->term_count > 1 ? &reader->terms[1] : NULL;
    if (base && (must_be_index(base) || (index && index->named.reg == X86_RSP))) {
        base = index;
        index = &reader->terms[0];
    }
    if (base && base->scale != 1)
        as_error(reader->assembler, "only one register in an address can be scaled");
    if (base)
        x86_set_base(reader->assembler, reader->written, base->named);
    if (index) {
        x86_set_index(reader->assembler, reader->written, index->named);
        x86_set_scale(reader->assembler, reader->written, index->scale);
    }
}

// A symbol alone means what is stored there, but a distance or other formula is a number.
static bool names_a_place(const Assembler *assembler, ObjValue value) {
    const SymbolRecord *record = object_record(assembler->object, value.symbol);
    if (!value.symbol || value.minus)
        return false;
    return record->section != OBJ_EQUATED ||
           (record->details->expression->operation == OBJ_IDENTITY &&
            !record->details->expression->left.minus);
}

void x86_read_intel_operand(Assembler *assembler, WrittenInstruction *instruction,
                            WrittenOperand *written, bool is_branch) {
    *written = (WrittenOperand){0};
    const char *start = assembler->at;
    NamedRegister named = x86_accept_register(assembler);
    if (named.class != CLASS_NONE && as_peek(assembler) != ':') {
        x86_set_register(written, named);
        return;
    }
    assembler->at = start;
    assembler->modifier = assembler->nesting = 0;
    Reader reader = {.assembler = assembler, .instruction = instruction, .written = written};
    ObjValue value = read_binary(&reader, 0);
    if (assembler->modifier && !value.symbol)
        as_error(assembler, "an '@' modifier needs a symbol");
    bool is_memory = reader.is_memory || reader.term_count != 0;
    written->is_indirect = is_branch && (is_memory || written->stated_bytes);
    is_memory |= is_branch || (!reader.is_offset && names_a_place(assembler, value));
    written->operand = is_memory ? x86_memory(X86_NO_REGISTER, 0) : x86_immediate(0);
    x86_set_value(assembler, &written->operand, value, assembler->modifier);
    place_terms(&reader);
}
