// The operands of an AArch64 instruction, read from text. Which instruction they suit is not
// decided here.
#include "target/aarch64/parse.h"

#include "machine/floating.h"
#include "target/aarch64/fixup.h"

// ---- Registers

static int scale_of_letter(char letter) {
    static const uint8_t scales[32] = {
        ['b' & 31] = 1, ['h' & 31] = 2, ['s' & 31] = 3, ['d' & 31] = 4, ['q' & 31] = 5};
    return (letter | 0x20) >= 'a' ? scales[letter & 31] - 1 : -1;
}

// The value of one or two digits with no needless zero, or 100.
static unsigned small_number(const char *text, size_t length) {
    unsigned first = (unsigned)text[0] - '0';
    if (length == 1 && first < 10)
        return first;
    return length == 2 && first - 1 < 9 && char_is(text[1], CHAR_DIGIT) ? 10 * first + text[1] - '0'
                                                                        : 100;
}

static bool find_special_register(Str name, A64Operand *operand) {
    static const struct {
        char name[4];
        uint8_t reg;
        uint8_t scale;
    } specials[] = {{"sp", A64_WRITTEN_SP, 3},  {"xzr", A64_ZR, 3}, {"wzr", A64_ZR, 2},
                    {"wsp", A64_WRITTEN_SP, 2}, {"fp", A64_FP, 3},  {"lr", A64_LR, 3},
                    {"ip0", A64_X16, 3},        {"ip1", A64_X17, 3}};
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if ((name.text[0] | 0x20) == specials[i].name[0] && word_is(name, specials[i].name)) {
            operand->class = A64_IS_GENERAL;
            operand->reg = specials[i].reg;
            operand->scale = specials[i].scale;
            return true;
        }
    return false;
}

static bool find_register(Str name, A64Operand *operand) {
    if (name.length < 2 || name.length > 3)
        return false;
    unsigned number = small_number(name.text + 1, name.length - 1);
    char letter = (char)(name.text[0] | 0x20);
    bool is_general = letter == 'x' || letter == 'w';
    if (number >= 32u - is_general)
        return find_special_register(name, operand);
    int scale = is_general ? 2 + (letter == 'x') : letter == 'v' ? 0 : scale_of_letter(letter);
    if (scale < 0)
        return false;
    operand->class = is_general ? A64_IS_GENERAL : letter == 'v' ? A64_IS_VECTOR : A64_IS_SCALAR;
    operand->reg = number;
    operand->scale = scale;
    return true;
}

A64Register a64_register_named(Str name) {
    A64Operand operand = {0};
    if (!find_register(name, &operand))
        return A64_NO_REGISTER;
    return operand.class == A64_IS_GENERAL ? MIN(operand.reg, A64_SP) : A64_V0 + operand.reg;
}

static void read_lane(Assembler *assembler, A64Operand *operand) {
    operand->lane = A64_NO_LANE;
    if (!as_accept(assembler, '['))
        return;
    as_accept(assembler, '#');
    operand->lane = (uint8_t)as_constant_in(assembler, 0, 15, "a lane");
    as_expect(assembler, ']');
}

static void read_arrangement(Assembler *assembler, A64Operand *operand) {
    Str text = as_word(assembler);
    int scale = text.length != 0 ? scale_of_letter(text.text[text.length - 1]) : -1;
    unsigned lanes = text.length > 1 ? small_number(text.text, text.length - 1) : 0;
    if (scale < 0 || lanes << scale > 16 || (text.length > 1 && !is_power_of_two(lanes)))
        as_reject(assembler, "unknown arrangement of lanes '.%.*s'", STR_ARGS(text));
    operand->scale = scale;
    operand->lanes = lanes;
}

bool a64_read_register(Assembler *assembler, A64Operand *operand) {
    as_peek(assembler);
    const char *start = assembler->at, *end = start;
    while (char_is(*end, CHAR_NAME) && *end != '.')
        end++;
    Str name = {start, end - start};
    if (UNLIKELY(!find_register(name, operand))) {
        A64Syntax *syntax = assembler->target_state;
        const A64Operand *alias =
            syntax->aliases.count ? map_get(&syntax->aliases, as_lowered(assembler, name)) : NULL;
        if (!alias)
            return false;
        *operand = *alias;
    }
    operand->lane = A64_NO_LANE;
    if (*end == '.' && operand->class != A64_IS_VECTOR) {
        *operand = (A64Operand){0};
        return false;
    }
    assembler->at = end + (*end == '.');
    if (*end == '.')
        read_arrangement(assembler, operand);
    else if (operand->class == A64_IS_VECTOR)
        operand->scale = UINT8_MAX; // which suits nothing
    return true;
}

void a64_refuse_scalable(Assembler *assembler) {
    const char *resume = assembler->at;
    as_accept(assembler, '{');
    Str name = as_word(assembler);
    const char *dot = memchr(name.text, '.', name.length);
    name.length = dot ? (size_t)(dot - name.text) : name.length;
    char letter = (char)(name.text[0] | 0x20);
    bool is_numbered = name.length > 1 && small_number(name.text + 1, name.length - 1) < 32;
    bool is_tile = name.length > 2 && strncasecmp(name.text, "za", 2) == 0 &&
                   char_is(name.text[2], CHAR_DIGIT);
    if ((is_numbered && (letter == 'z' || letter == 'p')) || is_tile || word_is(name, "za"))
        as_reject(assembler, "'%.*s' is a register of SVE or SME, which are not supported",
                  STR_ARGS(name));
    assembler->at = resume;
}

static A64Operand expect_register(Assembler *assembler, A64OperandClass class, const char *what) {
    A64Operand operand = {0};
    if (!a64_read_register(assembler, &operand) || operand.class != class) {
        a64_refuse_scalable(assembler);
        as_error(assembler, "expected %s", what);
    }
    return operand;
}

// {v0.4s, v1.4s} or {v0.4s - v3.4s}, and perhaps a lane.
static void read_list(Assembler *assembler, A64Operand *list) {
    *list = expect_register(assembler, A64_IS_VECTOR, "a vector register");
    list->class = A64_IS_LIST;
    list->count = 1;
    for (bool is_range; (is_range = as_accept(assembler, '-')) || as_accept(assembler, ',');) {
        A64Operand next = expect_register(assembler, A64_IS_VECTOR, "a vector register");
        unsigned count = (next.reg - list->reg + 32) % 32 + 1;
        if (next.scale != list->scale || next.lanes != list->lanes)
            as_error(assembler, "the registers of a list must have the same lanes");
        if (count > 4 || (is_range ? count < list->count : count != list->count + 1u))
            as_error(assembler, "a list must be up to four registers in a row");
        list->count = count;
    }
    as_expect(assembler, '}');
    read_lane(assembler, list);
}

// ---- Numbers

static uint8_t read_modifier(Assembler *assembler) {
    Str name = as_word(assembler);
    as_expect(assembler, ':');
    for (unsigned i = 1; i < A64_MODIFIER_COUNT; i++)
        if (word_is(name, a64_modifiers[i].name))
            return i;
    as_error(assembler, "unknown modifier ':%.*s:'", STR_ARGS(name));
}

static void read_value(Assembler *assembler, A64Operand *operand) {
    as_accept(assembler, '#');
    if (as_accept(assembler, ':'))
        operand->modifier = read_modifier(assembler);
    operand->value = as_expression(assembler);
    operand->has_value = true;
}

static void read_real(Assembler *assembler, A64Operand *operand) {
    as_accept(assembler, '#');
    bool is_negative = as_accept(assembler, '-');
    as_accept(assembler, '+');
    if (!char_is(as_peek(assembler), CHAR_DIGIT) && *assembler->at != '.') {
        a64_refuse_scalable(assembler);
        as_error(assembler, "expected a register or a floating-point number");
    }
    operand->is_hexadecimal = !is_negative && strncasecmp(assembler->at, "0x", 2) == 0;
    if (operand->is_hexadecimal) {
        operand->value.addend = as_constant(assembler);
        return;
    }
    FloatBits value;
    assembler->at += float_parse(FLOAT_BINARY64, assembler->at, &value);
    value = is_negative ? float_negate(FLOAT_BINARY64, value) : value;
    memcpy(&operand->value.addend, &value, sizeof operand->value.addend);
}

// A shift needs a count, and an extension may have one.
static bool read_shift(Assembler *assembler, A64Operand *operand) {
    const char *start = assembler->at, *end = start;
    char name[sizeof *a64_shift_names] = {0};
    for (; end < start + 4 && (*end | 0x20) >= 'a' && (*end | 0x20) <= 'z'; end++)
        name[end - start] = (char)(*end | 0x20);
    for (unsigned i = 0; i < A64_SHIFT_NAME_COUNT; i++) {
        if (memcmp(name, a64_shift_names[i], 4) != 0 ||
            (char_is(*end, CHAR_NAME) && !char_is(*end, CHAR_DIGIT)))
            continue;
        assembler->at = end;
        operand->shift = i;
        operand->has_value =
            i < A64_FIRST_EXTENSION || !(as_at_end(assembler) || *assembler->at == ']');
        as_accept(assembler, '#');
        operand->value.addend = operand->has_value ? as_constant(assembler) : 0;
        return true;
    }
    return false;
}

static void read_address(Assembler *assembler, A64Operand *address) {
    A64Operand base = expect_register(assembler, A64_IS_GENERAL, "a base register"), index = {0};
    if (base.scale != 3 || base.reg == A64_ZR)
        as_error(assembler, "the base must be one of x0 to x30, or sp");
    address->reg = base.reg;
    bool has_more = as_accept(assembler, ',');
    if (has_more && a64_read_register(assembler, &index)) {
        if (index.class != A64_IS_GENERAL || index.reg == A64_WRITTEN_SP)
            as_error(assembler, "the index must be a general register other than sp");
        address->has_index = true;
        address->index = index.reg;
        address->scale = index.scale;
        if (as_accept(assembler, ',') && !(as_peek(assembler) && read_shift(assembler, address)))
            as_error(assembler, "expected lsl, uxtw, sxtw or sxtx");
    } else if (has_more) {
        read_value(assembler, address);
    }
    as_expect(assembler, ']');
    address->writes_back = as_accept(assembler, '!');
}

// ---- Operands

enum {
    REGISTERS = 1 << A64_IS_GENERAL | 1 << A64_IS_SCALAR | 1 << A64_IS_VECTOR | 1 << A64_IS_ELEMENT
};

static A64OperandClass read_word(Assembler *assembler, unsigned classes, A64Operand *operand) {
    if (classes & REGISTERS && a64_read_register(assembler, operand)) {
        if (operand->class == A64_IS_VECTOR)
            read_lane(assembler, operand);
        return operand->lane == A64_NO_LANE ? operand->class : A64_IS_ELEMENT;
    }
    if (classes & 1 << A64_IS_SHIFT && read_shift(assembler, operand))
        return A64_IS_SHIFT;
    if (classes & 1 << A64_IS_NAME) {
        operand->name = as_word(assembler);
        return A64_IS_NAME;
    }
    if (!(classes & 1 << A64_IS_TARGET))
        a64_refuse_scalable(assembler);
    return A64_IS_ABSENT;
}

static A64OperandClass read_operand(Assembler *assembler, unsigned classes, A64Operand *operand) {
    char first = as_peek(assembler);
    if (char_is(first, CHAR_NAME) && !char_is(first, CHAR_DIGIT)) {
        A64OperandClass class = read_word(assembler, classes, operand);
        if (class != A64_IS_ABSENT)
            return class;
    } else if (as_accept(assembler, '[')) {
        read_address(assembler, operand);
        return A64_IS_ADDRESS;
    } else if (as_accept(assembler, '{')) {
        read_list(assembler, operand);
        return A64_IS_LIST;
    }
    if (classes & 1 << A64_IS_REAL) {
        read_real(assembler, operand);
        return A64_IS_REAL;
    }
    read_value(assembler, operand);
    return classes & 1 << A64_IS_TARGET ? A64_IS_TARGET : A64_IS_NUMBER;
}

void a64_read_operands(Assembler *assembler, const uint16_t *classes, A64Operand *operands) {
    bool has_more = !as_at_end(assembler);
    for (unsigned i = 0; has_more; i++, has_more = as_accept(assembler, ',')) {
        if (i == A64_MAX_OPERANDS || classes[i] == 1 << A64_IS_ABSENT)
            as_error(assembler, "too many operands");
        if (i == 1 && classes[i] & 1 << A64_IS_TARGET && classes[i] & 1 << A64_IS_ADDRESS &&
            operands[0].scale >= 2 && as_accept(assembler, '=')) {
            operands[i].class = A64_IS_TARGET;
            operands[i].value.symbol = a64_read_literal(assembler, 1 << MIN(operands[0].scale, 4));
        } else {
            operands[i].class = read_operand(assembler, classes[i], &operands[i]);
        }
    }
}
