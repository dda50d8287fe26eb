// Printing instructions in AT&T syntax, from the same rows that encode them.
#include "target/x86_64/print.h"

#include "target/x86_64/encode.h"
#include "target/x86_64/register.h"

static void print_value(Stream *stream, Buffer *text, X86Operand operand, bool shows_zero) {
    if (!operand.symbol) {
        if (operand.value != 0 || shows_zero)
            buffer_decimal(text, operand.value);
        return;
    }
    if (text == &stream->text)
        stream_print_symbol(stream, operand.symbol);
    else
        stream_spell_symbol(stream, text, operand.symbol);
    if (operand.modifier) {
        buffer_byte(text, '@');
        buffer_text(text, x86_modifier_names[operand.modifier]);
    }
    if (operand.value > 0)
        buffer_byte(text, '+');
    if (operand.value != 0)
        buffer_decimal(text, operand.value);
}

void x86_format_operand(Stream *stream, Buffer *text, X86Operand operand, unsigned size) {
    if (operand.kind == X86_REGISTER) {
        x86_append_register(text, operand.base, size);
        return;
    }
    if (operand.kind == X86_IMMEDIATE)
        buffer_byte(text, '$');
    bool has_registers = operand.kind == X86_MEMORY &&
                         (operand.base != X86_NO_REGISTER || operand.index != X86_NO_REGISTER);
    print_value(stream, text, operand, !has_registers);
    if (!has_registers)
        return;
    buffer_byte(text, '(');
    if (operand.base != X86_NO_REGISTER)
        x86_append_register(text, operand.base, 8);
    if (operand.index != X86_NO_REGISTER) {
        buffer_byte(text, ',');
        x86_append_register(text, operand.index, operand.index >= X86_XMM0 ? MAX(size, 16) : 8);
        buffer_append(text, (char[]){',', (char)('0' + (1 << operand.scale))}, 2);
    }
    buffer_byte(text, ')');
}

// The encoder keeps only the low bytes of a value that is too wide for its field.
static int64_t as_encoded(int64_t value, unsigned bytes) {
    if (fits_field(value, bytes, true))
        return value;
    return (int64_t)((uint64_t)value & (UINT64_MAX >> (64 - 8 * bytes)));
}

void x86_print(Stream *stream, const X86Instruction *instruction) {
    const X86Row *row = &x86_rows[instruction->opcode];
    Buffer *text = &stream->text;
    buffer_byte(text, '\t');
    if (instruction->prefix)
        buffer_text(text, instruction->prefix == X86_LOCK      ? "lock "
                          : instruction->prefix == X86_NOTRACK ? "notrack "
                          : instruction->prefix == X86_REP     ? "rep "
                                                               : "repne ");
    if (instruction->vex_length != 0 && row->flags & SSE)
        buffer_byte(text, 'v');
    buffer_text(text, row->mnemonic);
    unsigned size = (row->flags & BWLQ) == B                   ? 1
                    : row->flags & STACK && !instruction->size ? 8
                                                               : instruction->size;
    if (row->flags & BWLQ && !(row->flags & NO_SUFFIX))
        buffer_byte(text, " bw l   q"[size]);
    if (row->flags & LENGTH_SUFFIX && instruction->vex_length != 0 &&
        instruction->operands[1].kind == X86_MEMORY)
        buffer_byte(text, instruction->vex_length == 16 ? 'x' : 'y');

    uint16_t patterns[X86_MAX_OPERANDS];
    unsigned count = row_patterns(row, instruction->vex_length == 0, patterns);
    for (unsigned i = count; i-- > 0;) {
        X86Operand operand = instruction->operands[i];
        unsigned bytes = pattern_bytes(patterns[i], size, MAX(instruction->vex_length, 16));
        buffer_text(text, i + 1 == count ? "\t" : ", ");
        if (row->flags & INDIRECT)
            buffer_byte(text, '*');
        if (operand.kind == X86_MEMORY && instruction->segment) {
            x86_append_register(text, X86_ES + instruction->segment - X86_SEGMENT_ES, 0);
            buffer_byte(text, ':');
        }
        if (operand.kind == X86_IMMEDIATE && !operand.symbol)
            operand.value = as_encoded(operand.value, bytes);
        x86_format_operand(stream, text, operand,
                           PATTERN_CLASS(patterns[i]) == CLASS_LONG ? 4 : bytes);
    }
    buffer_byte(text, '\n');
}

void x86_print_branch(Stream *stream, const X86Row *row, ObjSymbol target) {
    buffer_byte(&stream->text, '\t');
    buffer_text(&stream->text, row->mnemonic);
    buffer_byte(&stream->text, '\t');
    stream_print_symbol(stream, target);
    stream_print_choice(stream, target, "\n", "@PLT\n");
}

void x86_print_load_address(Stream *stream, X86Register destination, ObjSymbol symbol) {
    stream_print_choice(stream, symbol, "\tleaq\t", "\tmovq\t");
    stream_print_symbol(stream, symbol);
    stream_print_choice(stream, symbol, "(%rip), ", "@GOTPCREL(%rip), ");
    x86_append_register(&stream->text, destination, 8);
    buffer_byte(&stream->text, '\n');
}
