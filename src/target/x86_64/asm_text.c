// The text of an asm statement: filling in its operands, as its modifiers ask.
#include "target/x86_64/asm.h"

#include <ctype.h>

bool asm_error(Asm *assembly, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    assembly->fault = arena_vformat(assembly->arena, format, arguments);
    va_end(arguments);
    return false;
}

int asm_find_name(const IrAsm *statement, Str name) {
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (str_equal(statement->operands[i].name, name))
            return (int)i;
    for (uint32_t i = 0; i < statement->label_count; i++)
        if (str_equal(statement->label_names[i], name))
            return (int)(statement->operand_count + i);
    return -1;
}

// Prints an operand without the '$' or '%' that it starts with.
static void print_bare(Asm *assembly, Buffer *text, X86Operand operand, unsigned size) {
    Buffer whole = {.arena = text->arena};
    x86_format_operand(assembly->quick->stream, &whole, operand, size);
    size_t skipped = operand.kind != X86_MEMORY;
    buffer_append(text, whole.bytes + skipped, whole.length - skipped);
}

static void print_as_address(Asm *assembly, Buffer *text, X86Operand place) {
    if (place.kind == X86_REGISTER)
        place = x86_memory(place.base, 0);
    else if (place.symbol != 0)
        place = x86_symbol(place.symbol, X86_PLAIN, (int32_t)place.value);
    print_bare(assembly, text, place, 8);
}

static bool print_operand(Asm *assembly, Buffer *text, const AsmOperand *operand, char modifier) {
    static const char widths[] = "bwkqxtg"; // of 1 byte, 2, 4 and so on
    X86Operand place = operand->place;
    unsigned size =
        operand->source->type == IR_VOID || operand->is_pair ? 8 : size_of(operand->source->type);
    const char *width = modifier ? strchr(widths, modifier) : NULL;
    if (width) {
        size = 1U << (width - widths);
    } else if (modifier == 'h' && (place.kind != X86_REGISTER || place.base <= X86_RBX)) {
        place.base += place.kind == X86_REGISTER ? X86_AH : 0;
        size = 1;
    } else if (modifier == 'H' && place.kind == X86_MEMORY) {
        place.value += 8;
    } else if (modifier == 'A') {
        buffer_byte(text, '*');
    } else if (modifier == 'z' && size <= 8) {
        buffer_byte(text, "bwlq"[__builtin_ctz(size)]);
        return true;
    } else if (modifier == 'a') {
        print_as_address(assembly, text, place);
        return true;
    } else if (modifier == 'V' ||
               (modifier && strchr("cnpP", modifier) && place.kind == X86_IMMEDIATE)) {
        place.value = modifier == 'n' ? (int64_t) - (uint64_t)place.value : place.value;
        print_bare(assembly, text, place, size);
        return true;
    } else if (modifier && !strchr("pPXd", modifier)) {
        return asm_error(assembly, "invalid 'asm': invalid use of operand code '%c'", modifier);
    }
    if (place.kind == X86_REGISTER && is_vector_register(place.base))
        size = MAX(size, 16);
    x86_format_operand(assembly->quick->stream, text, place, size);
    if (modifier == 'd' && place.kind == X86_REGISTER &&
        assembly->quick->function->features & HAS_AVX) {
        buffer_text(text, ", ");
        x86_format_operand(assembly->quick->stream, text, place, size);
    }
    return true;
}

// Reads an operand's number or its name in brackets. Labels are numbered as if each '+' operand
// were an input too. Returns -1 if there is no such operand.
static int read_reference(Asm *assembly, const char **cursor, const char *end) {
    const IrAsm *statement = assembly->statement;
    const char *start = *cursor;
    const char *close = start < end && *start == '[' ? memchr(start, ']', end - start) : NULL;
    if (close) {
        *cursor = close + 1;
        return asm_find_name(statement, (Str){start + 1, close - start - 1});
    }
    uint32_t number = 0;
    for (; *cursor < end && isdigit((unsigned char)**cursor) && number < UINT16_MAX; ++*cursor)
        number = 10 * number + (**cursor - '0');
    for (uint32_t i = 0; i < statement->output_count && number >= statement->operand_count; i++) {
        if (assembly->operands[i].is_read && number-- == statement->operand_count)
            return (int)i;
    }
    return *cursor != start && number < statement->operand_count + statement->label_count
               ? (int)number
               : -1;
}

// `*cursor` is just past a '%'.
static bool expand_escape(Asm *assembly, Buffer *text, const char **cursor, const char *end) {
    char next = *cursor < end ? **cursor : '\0';
    if (next != '\0' && strchr("%{|}=", next)) {
        if (next == '=')
            buffer_decimal(text, assembly->quick->asm_count);
        else
            buffer_byte(text, next);
        ++*cursor;
        return true;
    }
    if (next == 'v') { // the first letter of a mnemonic, if AVX is in use
        if (assembly->quick->function->features & HAS_AVX)
            buffer_byte(text, 'v');
        ++*cursor;
        return true;
    }
    char modifier = isalpha((unsigned char)next) ? *(*cursor)++ : '\0';
    int number = read_reference(assembly, cursor, end);
    int label = number - (int)assembly->statement->operand_count;
    if (number < 0)
        return asm_error(assembly, "invalid 'asm': no such operand after '%%'");
    if (label < 0)
        return print_operand(assembly, text, &assembly->operands[number], modifier);
    print_bare(assembly, text,
               (X86Operand){.kind = X86_IMMEDIATE, .symbol = assembly->labels[label]}, 8);
    return true;
}

// Of "{att|intel}", only the first part counts.
bool asm_expand(Asm *assembly, Buffer *text) {
    Str source = assembly->statement->text;
    const char *end = source.text + source.length;
    bool is_in_braces = false;
    for (const char *cursor = source.text; cursor < end;) {
        char byte = *cursor++;
        if (byte == '%') {
            if (!expand_escape(assembly, text, &cursor, end))
                return false;
        } else if (byte == '{' || (byte == '}' && is_in_braces)) {
            is_in_braces = byte == '{';
        } else if (byte == '|' && is_in_braces) {
            while (cursor < end && *cursor != '}')
                cursor += *cursor == '%' && cursor + 1 < end ? 2 : 1;
        } else {
            buffer_byte(text, byte);
        }
    }
    return true;
}
