// The text of an asm statement: filling in its operands, as its modifiers ask.
#include "codegen/asm/asm.h"

#include "as/as.h"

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
    const AsmSyntax *syntax = assembly->syntax;
    if (syntax->print_letter && syntax->print_letter(assembly, text, next)) {
        ++*cursor;
        return true;
    }
    char modifier = isalpha((unsigned char)next) ? *(*cursor)++ : '\0';
    int number = read_reference(assembly, cursor, end);
    int label = number - (int)assembly->statement->operand_count;
    if (number < 0)
        return asm_error(assembly, "invalid 'asm': no such operand after '%%'");
    if (label < 0)
        return syntax->print(assembly, text, &assembly->operands[number], modifier) ||
               asm_error(assembly, "invalid 'asm': invalid use of operand code '%c'", modifier);
    stream_spell_symbol(assembly->quick->stream, text, assembly->labels[label]);
    return true;
}

static bool expand(Asm *assembly, Buffer *text) {
    Str source = assembly->statement->text;
    const char *end = source.text + source.length;
    bool is_in_braces = false;
    for (const char *cursor = source.text; cursor < end;) {
        char byte = *cursor++;
        if (byte == '%') {
            if (!expand_escape(assembly, text, &cursor, end))
                return false;
        } else if ((byte == '{' && assembly->syntax->has_dialects) ||
                   (byte == '}' && is_in_braces)) {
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

bool asm_assemble(Asm *assembly, Quick *quick) {
    Buffer text = {.arena = quick->arena};
    assembly->quick = quick;
    quick->asm_count++;
    if (assembly->statement->is_basic) {
        buffer_str(&text, assembly->statement->text);
    } else if (assembly->fault || !expand(assembly, &text)) {
        diag_error(quick->stream->object->diag, assembly->position, "%s", assembly->fault);
        return false;
    }
    buffer_terminate(&text);
    as_assemble_inline(quick->stream, buffer_contents(&text), assembly->position);
    return true;
}
