// The IR as text: one line for each slot and instruction, driven by the table of operations.
#include "ir/ir.h"

#include <inttypes.h>

typedef struct {
    const IrFunction *function;
    Buffer *text;
    Str (*symbol_name)(void *, IrSymbol);
    void *context;
} Printer;

static void print_passed_type(Buffer *text, const IrPassed *passed) {
    const IrShape *shape = passed->shape;
    if (!shape) {
        buffer_text(text, ir_types[passed->type].name);
        if (passed->type == IR_I8 || passed->type == IR_I16)
            buffer_text(text, passed->is_signed ? " signed" : " unsigned");
        return;
    }
    buffer_format(text, "{%s%" PRIu64 " align %u", shape->is_complex ? "complex " : "", shape->size,
                  shape->alignment);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        buffer_format(text, ", %s at %u", ir_types[shape->leaves[i].type].name,
                      shape->leaves[i].offset);
    buffer_byte(text, '}');
}

static void print_passed_list(Buffer *text, const IrPassed *list, uint32_t first, uint32_t count,
                              const char *prefix, bool is_variadic) {
    buffer_byte(text, '(');
    for (uint32_t i = 0; i < count; i++) {
        buffer_text(text, i ? ", " : "");
        print_passed_type(text, &list[first + i]);
        buffer_format(text, " %s%u", prefix, list[first + i].value);
    }
    buffer_text(text, !is_variadic ? ")" : count ? ", ...)" : "...)");
}

static void print_call(const Printer *printer, const IrCall *call) {
    print_passed_type(printer->text, &call->result);
    buffer_byte(printer->text, ' ');
    print_passed_list(printer->text, printer->function->arguments.items, call->first_argument,
                      call->argument_count, "%", call->flags & IR_CALL_VARIADIC);
    if (call->flags & IR_CALL_RETURNS_TWICE)
        buffer_text(printer->text, " returns_twice");
    if (call->flags & IR_CALL_WINDOWS)
        buffer_text(printer->text, " windows");
    if (call->landing != IR_NO_LABEL)
        buffer_format(printer->text, " landing L%u", call->landing);
}

static void print_switch(const Printer *printer, const IrSwitch *choice) {
    buffer_text(printer->text, choice->is_signed ? "signed [" : "unsigned [");
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const IrCase *range = &printer->function->cases.items[choice->first_case + i];
        buffer_decimal(printer->text, (int64_t)range->low);
        if (range->high != range->low)
            buffer_format(printer->text, " ... %" PRId64, (int64_t)range->high);
        buffer_format(printer->text, ": L%u, ", range->label);
    }
    buffer_format(printer->text, "otherwise: L%u]", choice->otherwise);
}

static void print_quoted(Buffer *text, Str string) {
    buffer_byte(text, '"');
    for (size_t i = 0; i < string.length; i++) {
        unsigned char byte = string.text[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            buffer_format(text, "\\%03o", byte);
        else
            buffer_byte(text, byte);
    }
    buffer_byte(text, '"');
}

static void print_intrinsic(Buffer *text, const IrIntrinsic *request) {
    buffer_format(text, "%.*s", STR_ARGS(request->name));
    for (unsigned i = 0; i < request->value_count; i++)
        buffer_format(text, request->is_address[i] ? " [%%%u]" : " %%%u", request->values[i]);
    if (request->largest != 0)
        buffer_format(text, " %u", request->immediate);
}

static void print_asm(Buffer *text, const IrAsm *statement) {
    print_quoted(text, statement->text);
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const IrAsmOperand *operand = &statement->operands[i];
        buffer_text(text, ", ");
        print_quoted(text, operand->constraint);
        buffer_format(text, " %s %s%%%u", ir_types[operand->type].name,
                      operand->is_address ? "at " : "", operand->value);
    }
    for (uint32_t i = 0; i < statement->clobber_count; i++) {
        buffer_text(text, ", clobber ");
        print_quoted(text, statement->clobbers[i]);
    }
    for (uint32_t i = 0; i < statement->label_count; i++)
        buffer_format(text, ", L%u", statement->labels[i]);
}

static void print_list(const Printer *printer, IrOperation operation, uint32_t index) {
    const IrFunction *function = printer->function;
    if (operation == IR_CALL)
        print_call(printer, &function->calls.items[index]);
    else if (operation == IR_SWITCH)
        print_switch(printer, &function->switches.items[index]);
    else if (operation == IR_INTRINSIC || operation == IR_INTRINSIC_EFFECT)
        print_intrinsic(printer->text, &function->intrinsics.items[index]);
    else if (operation == IR_ASM)
        print_asm(printer->text, &function->asms.items[index]);
    else
        print_passed_type(printer->text, &function->arguments.items[index]);
}

static void print_wide(Buffer *text, IrWide wide) {
    if (wide.high == 0)
        buffer_format(text, "%" PRIu64, wide.low);
    else
        buffer_format(text, "0x%" PRIx64 "%016" PRIx64, wide.high, wide.low);
}

static void print_field(const Printer *printer, const IrInstruction *instruction, IrFieldKind kind,
                        uint32_t field) {
    static const char *const prefixes[] = {[IR_FIELD_VALUE] = "%",
                                           [IR_FIELD_NUMBER] = "",
                                           [IR_FIELD_SLOT] = "$",
                                           [IR_FIELD_LABEL] = "L"};
    Buffer *text = printer->text;
    if (kind == IR_FIELD_BITS)
        buffer_decimal(text, ir_constant_bits(instruction));
    else if (kind == IR_FIELD_WIDE)
        print_wide(text, printer->function->wides.items[field]);
    else if (kind == IR_FIELD_SYMBOL)
        buffer_format(text, "@%.*s", STR_ARGS(printer->symbol_name(printer->context, field)));
    else if (kind == IR_FIELD_LIST)
        print_list(printer, instruction->operation, field);
    else
        buffer_format(text, "%s%d", prefixes[kind], (int32_t)field);
}

static void print_instruction(const Printer *printer, IrValue value) {
    static const char *const orders[] = {"relaxed", "consume",         "acquire",
                                         "release", "acquire_release", "sequential"};
    const IrInstruction *instruction = &printer->function->instructions.items[value];
    const IrOperationFacts *facts = &ir_operations[instruction->operation];
    Buffer *text = printer->text;
    if (instruction->operation == IR_LABEL) {
        buffer_format(text, "L%u:\n", instruction->a);
        return;
    }
    if (instruction->type == IR_VOID)
        buffer_format(text, "    %s", facts->name);
    else
        buffer_format(text, "    %%%u = %s.%s", value, facts->name,
                      ir_types[instruction->type].name);
    const uint32_t fields[] = {instruction->a, instruction->b, instruction->c};
    const char *separator = " ";
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        IrFieldKind kind = facts->fields[i];
        if (kind == IR_FIELD_NONE || (kind == IR_FIELD_BITS && i != 0) ||
            (kind == IR_FIELD_VALUE && fields[i] == IR_NO_VALUE))
            continue;
        buffer_text(text, separator);
        print_field(printer, instruction, kind, fields[i]);
        separator = ", ";
    }
    if (instruction->operation >= IR_ATOMIC_LOAD)
        buffer_format(text, " %s", orders[instruction->mode]);
    buffer_byte(text, '\n');
}

void ir_print(const IrFunction *function, Buffer *text, Str (*symbol_name)(void *, IrSymbol),
              void *context) {
    const Printer printer = {function, text, symbol_name, context};
    buffer_text(text, "function ");
    print_passed_type(text, &function->result);
    buffer_format(text, " @%.*s", STR_ARGS(symbol_name(context, function->symbol)));
    print_passed_list(text, function->parameters.items, 0, function->parameters.count, "$",
                      function->is_variadic);
    buffer_text(text, " {\n");
    for (IrSlot i = 0; i < function->slots.count; i++) {
        const IrSlotFacts *slot = &function->slots.items[i];
        if (slot->type == IR_VOID)
            buffer_format(text, "    $%u = block %" PRIu64 " align %u", i, slot->size,
                          slot->alignment);
        else
            buffer_format(text, "    $%u = variable.%s", i, ir_types[slot->type].name);
        buffer_format(text, " in scope %u\n", slot->scope);
    }
    for (IrValue value = 1; value < function->instructions.count; value++)
        print_instruction(&printer, value);
    buffer_text(text, "}\n");
}
