// AArch64 instructions as text, spelled as GNU objdump spells them: for a disassembler, and for a
// text stream, where a symbol takes the place of an immediate.
#include "target/aarch64/print.h"

#include "target/aarch64/fixup.h"
#include "target/aarch64/table.h"

static const char size_letters[] = "bhsdq";

static void print_numbered(Buffer *text, char letter, unsigned number) {
    char *out = buffer_reserve(text, 3);
    *out++ = letter;
    if (number >= 10)
        *out++ = (char)('0' + number / 10);
    *out++ = (char)('0' + number % 10);
    text->length = out - text->bytes;
}

static void print_general(Buffer *text, unsigned reg, unsigned scale) {
    if (reg < A64_ZR)
        print_numbered(text, scale == 3 ? 'x' : 'w', reg);
    else if (reg == A64_ZR)
        buffer_text(text, scale == 3 ? "xzr" : "wzr");
    else
        buffer_text(text, scale == 3 ? "sp" : "wsp");
}

static void print_vector(Buffer *text, const A64Operand *operand, unsigned offset) {
    print_numbered(text, 'v', (operand->reg + offset) % 32);
    if (operand->lanes)
        print_numbered(text, '.', operand->lanes);
    else
        buffer_byte(text, '.');
    buffer_byte(text, size_letters[operand->scale]);
}

static void print_lane(Buffer *text, const A64Operand *operand) {
    if (operand->lane == A64_NO_LANE)
        return;
    print_numbered(text, '[', operand->lane);
    buffer_byte(text, ']');
}

static void print_list(Buffer *text, const A64Operand *operand) {
    bool is_range = operand->count > 2 && operand->reg + operand->count <= 32;
    for (unsigned i = 0; i < operand->count; i += is_range ? operand->count - 1 : 1) {
        buffer_text(text, i == 0 ? "{" : is_range ? "-" : ", ");
        print_vector(text, operand, i);
    }
    buffer_byte(text, '}');
    print_lane(text, operand);
}

static void print_hexadecimal(Buffer *text, uint64_t value, unsigned least_digits) {
    unsigned digits = MAX((67 - (unsigned)__builtin_clzll(value | 1)) / 4, least_digits);
    buffer_text(text, "#0x");
    while (digits-- > 0)
        buffer_byte(text, "0123456789abcdef"[value >> 4 * digits & 15]);
}

static void print_decimal(Buffer *text, int64_t value) {
    buffer_byte(text, '#');
    buffer_decimal(text, value);
}

static void print_real(Buffer *text, int64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    buffer_format(text, bits ? "#%.18e" : "#%.1f", value);
}

static void print_shift(Buffer *text, const A64Operand *operand) {
    buffer_text(text, a64_shift_names[operand->shift]);
    if (operand->has_value) {
        buffer_byte(text, ' ');
        print_decimal(text, operand->value.addend);
    }
}

static void print_address(Buffer *text, const A64Operand *operand) {
    buffer_byte(text, '[');
    print_general(text, operand->reg, 3);
    if (operand->has_index) {
        buffer_text(text, ", ");
        print_general(text, operand->index, operand->scale);
        if (operand->has_value || operand->shift != A64_LSL) {
            buffer_text(text, ", ");
            print_shift(text, operand);
        }
    } else if (operand->has_value) {
        buffer_text(text, ", ");
        print_decimal(text, operand->value.addend);
    }
    buffer_text(text, operand->writes_back ? "]!" : "]");
}

static void print_name(Buffer *text, const A64Operand *operand) {
    unsigned value = (unsigned)operand->value.addend;
    if (operand->name.length != 0)
        buffer_str(text, operand->name);
    else
        buffer_format(text, "s%u_%u_c%u_c%u_%u", value >> 14, value >> 11 & 7, value >> 7 & 15,
                      value >> 3 & 15, value & 7);
}

// A target is left to the caller.
static void print_operand(Buffer *text, const A64Kind *kind, const A64Operand *operand) {
    bool is_padded = kind->codec == A64_CODEC_NAME && !(kind->traits & A64_OPTIONAL);
    switch ((A64OperandClass)operand->class) {
    case A64_IS_GENERAL:
        print_general(text, operand->reg, operand->scale);
        break;
    case A64_IS_SCALAR:
        print_numbered(text, size_letters[operand->scale], operand->reg);
        break;
    case A64_IS_VECTOR:
        print_vector(text, operand, 0);
        break;
    case A64_IS_ELEMENT:
        print_vector(text, operand, 0);
        print_lane(text, operand);
        break;
    case A64_IS_LIST:
        print_list(text, operand);
        break;
    case A64_IS_NUMBER:
        if (operand->is_hexadecimal)
            print_hexadecimal(text, operand->value.addend, 1 + is_padded);
        else
            print_decimal(text, operand->value.addend);
        break;
    case A64_IS_REAL:
        print_real(text, operand->value.addend);
        break;
    case A64_IS_SHIFT:
        print_shift(text, operand);
        break;
    case A64_IS_NAME:
        print_name(text, operand);
        break;
    case A64_IS_ADDRESS:
        print_address(text, operand);
        break;
    case A64_IS_ABSENT:
    case A64_IS_TARGET:
        break;
    }
}

// Prints the mnemonic and the operands. Returns the index of the last.
static unsigned print_row(Buffer *text, const A64Row *row, const A64Operand *operands) {
    buffer_text(text, row->mnemonic);
    unsigned count = 0;
    for (; count < A64_MAX_OPERANDS && operands[count].class != A64_IS_ABSENT; count++) {
        buffer_text(text, count == 0 ? "\t" : ", ");
        print_operand(text, &a64_kinds[row->kinds[count]], &operands[count]);
    }
    return count - (count != 0);
}

// ---- For a disassembler

// objdump reminds the reader of a condition's other names, which are mostly SVE's.
static void remark_on_condition(Buffer *remark, unsigned condition, const char *prefix) {
    static const char others[16][3][6] = {
        [A64_EQ] = {"none"},        [A64_NE] = {"any"},
        [A64_HS] = {"hs", "nlast"}, [A64_LO] = {"lo", "ul", "last"},
        [A64_MI] = {"first"},       [A64_PL] = {"nfrst"},
        [A64_HI] = {"pmore"},       [A64_LS] = {"plast"},
        [A64_GE] = {"tcont"},       [A64_LT] = {"tstop"}};
    for (unsigned i = 0; i < 3 && others[condition][i][0]; i++) {
        if (i != 0)
            buffer_text(remark, ", ");
        else if (*prefix)
            buffer_text(remark, "  // ");
        else
            buffer_format(remark, "\t// %s = ", a64_name_of_value(A64_CONDITIONS, condition));
        buffer_format(remark, "%s%s", prefix, others[condition][i]);
    }
}

static void remark_on_move(Buffer *remark, const A64Operand *operands) {
    enum { PADDED_DIGITS = 20 };
    int64_t value = operands[1].value.addend;
    buffer_fill(remark, ' ', PADDED_DIGITS - (67 - __builtin_clzll(value | 1)) / 4);
    buffer_text(remark, "\t// ");
    print_decimal(remark, operands[0].scale == 3 ? value : (int32_t)value);
}

bool a64_print_word(Buffer *text, uint32_t word, uint64_t address, uint64_t *target,
                    Buffer *remark) {
    A64Operand operands[A64_MAX_OPERANDS];
    const A64Row *row = a64_decode(word, operands);
    if (!row) {
        buffer_format(text, ".inst\t0x%08x", word);
        if (remark)
            buffer_text(remark, " ; undefined");
        return false;
    }
    unsigned last = print_row(text, row, operands);
    const A64Kind *kind = &a64_kinds[row->kinds[last]];
    if (remark && (word & 0xff000000) == A64_B_IF)
        remark_on_condition(remark, word & 15, "b.");
    else if (remark && kind->codec == A64_CODEC_NAME && kind->style == A64_CONDITIONS)
        remark_on_condition(remark, (unsigned)operands[last].value.addend, "");
    else if (remark && kind->codec == A64_CODEC_MOVE)
        remark_on_move(remark, operands);
    if (kind->codec != A64_CODEC_TARGET)
        return false;
    *target = (kind->scale == 12 ? address >> 12 << 12 : address) + operands[last].value.addend;
    return true;
}

// ---- For a text stream

static void print_symbol(Stream *stream, A64Modifier modifier, ObjValue value) {
    if (modifier)
        buffer_format(&stream->text, ":%s:", a64_modifiers[modifier].name);
    stream_print_symbol(stream, value.symbol);
    if (value.addend > 0)
        buffer_byte(&stream->text, '+');
    if (value.addend != 0)
        buffer_decimal(&stream->text, value.addend);
}

// Prints all that comes before the symbol, and returns what comes after it.
static const char *print_lead(Buffer *text, uint32_t word) {
    A64Slot slot = a64_slot_of(word);
    uint64_t target;
    if (slot == A64_IN_ADD || slot == A64_IN_MOVE || slot == A64_IN_MOVK) {
        // With this for an immediate, no alias hides the instruction.
        A64Operand operands[A64_MAX_OPERANDS];
        const A64Row *row = a64_decode(word | (slot == A64_IN_ADD ? 1 << 10 : 1 << 21), operands);
        operands[1 + (slot == A64_IN_ADD)].class = A64_IS_ABSENT;
        print_row(text, row, operands);
        buffer_text(text, ", ");
    } else if (!a64_print_word(text, word, 0, &target, NULL)) {
        text->length--; // the bracket that ends the address
        buffer_text(text, ", ");
        return "]\n";
    }
    return "\n";
}

void a64_print_line(Stream *stream, uint32_t word, A64Modifier modifier, ObjValue value) {
    Buffer *text = &stream->text;
    const char *end = "\n";
    uint64_t distance;
    stream_count_bytes(stream, sizeof word);
    buffer_byte(text, '\t');
    if (value.symbol) {
        end = print_lead(text, word);
        print_symbol(stream, modifier, value);
    } else if (a64_print_word(text, word, 0, &distance, NULL)) {
        buffer_format(text, ".%+lld", (long long)distance);
    }
    buffer_text(text, end);
}

void a64_print_branch(Stream *stream, uint32_t word, Stretch branch) {
    if (word == A64_B) {
        a64_print_line(stream, word, A64_PLAIN, branch.value);
        return;
    }
    Buffer forms = {.arena = stream->object->arena};
    print_lead(&forms, word);
    buffer_byte(&forms, '\0');
    size_t long_form = forms.length;
    print_lead(&forms, a64_opposite_branch(word));
    buffer_text(&forms, ".+8\n\tb\t");
    buffer_terminate(&forms);
    stream_count_bytes(stream, sizeof word);
    buffer_byte(&stream->text, '\t');
    stream_print_branch(stream, branch, forms.bytes, forms.bytes + long_form);
    stream_print_symbol(stream, branch.value.symbol);
    buffer_byte(&stream->text, '\n');
}

void a64_print_address_load(Stream *stream, unsigned reg, ObjSymbol symbol) {
    Buffer *text = &stream->text;
    stream_count_bytes(stream, 2 * sizeof(uint32_t));
    buffer_format(text, "\tadrp\tx%u, ", reg);
    stream_print_choice(stream, symbol, "", ":got:");
    stream_print_symbol(stream, symbol);
    stream_print_choice(stream, symbol, "\n\tadd\t", "\n\tldr\t");
    print_general(text, reg, 3);
    stream_print_choice(stream, symbol, ", ", ", [");
    print_general(text, reg, 3);
    stream_print_choice(stream, symbol, ", :lo12:", ", :got_lo12:");
    stream_print_symbol(stream, symbol);
    stream_print_choice(stream, symbol, "\n", "]\n");
}
