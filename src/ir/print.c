// The IR as text: one line for each slot and instruction, driven by the table of operations.
#include "ir/printer.h"
#include "ir/signature.h"
#include "ir/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t renumbered(const uint32_t *numbers, uint32_t index) {
    return numbers ? numbers[index] : index;
}

static void print_flags(Buffer *text, const IrWord *words, uint32_t flags) {
    for (; words->word; words++)
        if (flags & words->value)
            buffer_format(text, " %s", words->word);
}

void print_quoted(Buffer *text, Str string) {
    buffer_byte(text, '"');
    for (size_t i = 0; i < string.length; i++) {
        unsigned char byte = string.text[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            buffer_format(text, "\\%03o", byte);
        else
            buffer_byte(text, byte);
    }
    buffer_byte(text, '"');
}

void print_symbol(const Printer *p, IrSymbol symbol) {
    Str name = p->symbol_name(p->context, symbol);
    size_t plain = 0;
    while (plain < name.length && ir_is_name_byte(name.text[plain]))
        plain++;
    buffer_byte(p->text, '@');
    if (name.length == 0)
        buffer_format(p->text, ".L%u", symbol);
    else if (plain == name.length)
        buffer_str(p->text, name);
    else
        print_quoted(p->text, name);
}

// ---- Values

// With the fewest digits that read back the same. Returns false if it has none.
static bool print_float(Buffer *text, IrType type, uint64_t bits) {
    float single;
    double number;
    memcpy(&single, &(uint32_t){bits}, sizeof single);
    memcpy(&number, &bits, sizeof number);
    if (type == IR_F32)
        number = single;
    if (!isfinite(number))
        return false;
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (type == IR_F32 ? strtof(digits, NULL) == single : strtod(digits, NULL) == number)
            break;
    }
    buffer_format(text, strpbrk(digits, ".e") ? "%s" : "%s.0", digits);
    return true;
}

static void print_constant(const Printer *p, const IrInstruction *constant) {
    IrType type = constant->type;
    int64_t bits = ir_constant_bits(constant);
    IrWide wide = constant->operation == IR_CONSTANT ? (IrWide){bits, bits >> 63}
                                                     : p->function->wides.items[constant->a];
    if (ir_is_integer(type) && (int64_t)wide.high == (int64_t)wide.low >> 63)
        buffer_decimal(p->text, (int64_t)wide.low);
    else if ((type == IR_F32 || type == IR_F64) && print_float(p->text, type, wide.low))
        return;
    else if (ir_types[type].size <= sizeof wide.low || wide.high == 0)
        buffer_format(p->text, "0x%" PRIx64,
                      wide.low & UINT64_MAX >> (64 - 8 * MIN(ir_types[type].size, 8)));
    else
        buffer_format(p->text, "0x%" PRIx64 "%016" PRIx64, wide.high, wide.low);
}

void print_value(const Printer *p, IrValue value, IrType implied) {
    if (!p->ssa) {
        buffer_format(p->text, "%%%u", value);
        return;
    }
    value = value < ssa_value_count(p->ssa) ? ssa_resolve(p->ssa, value) : IR_NO_VALUE;
    const IrInstruction *instruction = ssa_at(p->ssa, value);
    if (!(ir_operations[instruction->operation].traits & IR_FIXED)) {
        buffer_format(p->text, p->values[value] ? "%%%u" : "%%lost", p->values[value]);
    } else if (instruction->operation == IR_SLOT_ADDRESS) {
        buffer_format(p->text, "$%u", p->slots[instruction->a]);
    } else if (instruction->operation == IR_SYMBOL_ADDRESS) {
        print_symbol(p, instruction->a);
    } else {
        if (instruction->type != implied)
            buffer_format(p->text, "%s ", ir_types[instruction->type].name);
        if (instruction->operation == IR_UNDEFINED)
            buffer_text(p->text, "undefined");
        else
            print_constant(p, instruction);
    }
}

// In SSA form a label is the index of a successor.
static void print_label(const Printer *p, IrValue user, IrLabel label) {
    if (!p->ssa) {
        buffer_format(p->text, "L%u", label);
        return;
    }
    const EdgeList *edges = &ssa_block(p->ssa, ssa_block_of(p->ssa, user))->successors;
    buffer_format(p->text, "B%u", label < edges->count ? p->blocks[edges->items[label].block] : 0);
}

// ---- Lists

static void print_passed_type(Buffer *text, const IrPassed *passed) {
    const IrShape *shape = passed->shape;
    if (!shape) {
        buffer_text(text, ir_types[passed->type].name);
        if ((passed->type == IR_I8 || passed->type == IR_I16) && passed->is_signed)
            buffer_text(text, " signed");
        if (passed->loan != IR_GIVEN)
            buffer_text(text, passed->loan == IR_LENT ? " lent" : " lent_to_read");
        if (passed->is_restricted)
            buffer_text(text, " restrict");
        if (passed->role != IR_NO_ROLE)
            buffer_text(text, passed->role == IR_STARTS_PAIR ? " starts_pair" : " result_address");
        return;
    }
    buffer_format(text, "{%s%s%" PRIu64 " align %u", shape->is_complex ? "complex " : "",
                  shape->is_empty ? "empty " : "", shape->size, shape->alignment);
    if (shape->natural_alignment != shape->alignment)
        buffer_format(text, " natural %u", shape->natural_alignment);
    if (shape->uniform_count != 0)
        buffer_format(text, " row %u %s", shape->uniform_count, ir_types[shape->uniform_type].name);
    for (uint32_t i = 0; i < shape->leaf_count; i++)
        buffer_format(text, ", %s at %u%s", ir_types[shape->leaves[i].type].name,
                      shape->leaves[i].offset, shape->leaves[i].is_repeat ? " repeat" : "");
    buffer_text(text, passed->may_be_wide ? "} wide" : "}");
}

// The type of a call's result is told only if the instruction's does not say it all.
static void print_result(const Printer *p, const IrPassed *result, IrValue place) {
    if (result->shape || (result->is_signed && ir_types[result->type].size < 4)) {
        buffer_text(p->text, " gives ");
        print_passed_type(p->text, result);
    }
    if (place != IR_NO_VALUE) {
        buffer_text(p->text, " at ");
        print_value(p, place, IR_POINTER);
    }
}

static void print_call(const Printer *p, const IrInstruction *instruction) {
    const IrCall *call = &p->function->calls.items[instruction->b];
    buffer_byte(p->text, '(');
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrPassed *argument = &p->function->arguments.items[call->first_argument + i];
        buffer_text(p->text, i ? ", " : "");
        print_passed_type(p->text, argument);
        buffer_byte(p->text, ' ');
        print_value(p, argument->value, argument->shape ? IR_POINTER : argument->type);
    }
    buffer_byte(p->text, ')');
    print_result(p, &call->result, instruction->c);
    print_flags(p->text, ir_call_words, call->flags);
    if (call->landing != IR_NO_LABEL)
        buffer_format(p->text, " landing L%u", call->landing);
}

static void print_switch(const Printer *p, IrValue value, const IrSwitch *choice) {
    buffer_text(p->text, choice->is_signed ? " signed [" : " unsigned [");
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const IrCase *range = &p->function->cases.items[choice->first_case + i];
        buffer_decimal(p->text, (int64_t)range->low);
        if (range->high != range->low)
            buffer_format(p->text, " ... %" PRId64, (int64_t)range->high);
        buffer_text(p->text, ": ");
        print_label(p, value, range->label);
        buffer_text(p->text, ", ");
    }
    buffer_text(p->text, "otherwise: ");
    print_label(p, value, choice->otherwise);
    buffer_byte(p->text, ']');
}

static void print_intrinsic(const Printer *p, const IrIntrinsic *request) {
    buffer_byte(p->text, ' ');
    if (memchr(request->name.text, ' ', request->name.length))
        print_quoted(p->text, request->name);
    else
        buffer_append(p->text, request->name.text, request->name.length);
    buffer_byte(p->text, '(');
    for (unsigned i = 0; i < request->value_count; i++) {
        buffer_format(p->text, "%s%s", i ? ", " : "", request->is_address[i] ? "at " : "");
        print_value(p, request->values[i], IR_I32);
    }
    buffer_byte(p->text, ')');
    if (request->largest != 0)
        buffer_format(p->text, " %u of %u", request->immediate, request->largest);
    if (request->part != 0)
        buffer_format(p->text, " part %u", request->part);
}

static void print_asm(const Printer *p, const IrAsm *statement) {
    Buffer *text = p->text;
    buffer_text(text, statement->is_basic ? " basic " : " ");
    print_quoted(text, statement->text);
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const IrAsmOperand *operand = &statement->operands[i];
        buffer_text(text, i < statement->output_count ? ", output " : ", ");
        if (operand->name.length != 0)
            buffer_format(text, "[%.*s] ", STR_ARGS(operand->name));
        print_quoted(text, operand->constraint);
        if (operand->register_name.length != 0) {
            buffer_text(text, " in ");
            print_quoted(text, operand->register_name);
        }
        buffer_format(text, " %s %s", ir_types[operand->type].name,
                      operand->is_address ? "at " : "");
        print_value(p, operand->value, operand->is_address ? IR_POINTER : operand->type);
    }
    for (uint32_t i = 0; i < statement->clobber_count; i++) {
        buffer_text(text, ", clobber ");
        print_quoted(text, statement->clobbers[i]);
    }
    for (uint32_t i = 0; i < statement->label_count; i++)
        buffer_format(text, ", L%u", statement->labels[i]);
}

static void print_table(const Printer *p, Str bytes) {
    buffer_byte(p->text, ' ');
    print_quoted(p->text, bytes);
}

// With the fields that follow it. The inputs of a phi are print_ssa.c's.
static void print_list(const Printer *p, IrValue value, uint32_t index) {
    const IrFunction *function = p->function;
    const IrInstruction *instruction = &function->instructions.items[value];
    IrOperation operation = instruction->operation;
    if (operation == IR_CALL)
        print_call(p, instruction);
    else if (operation == IR_SWITCH)
        print_switch(p, value, &function->switches.items[index]);
    else if (operation == IR_INTRINSIC || operation == IR_INTRINSIC_EFFECT)
        print_intrinsic(p, &function->intrinsics.items[index]);
    else if (operation == IR_TABLE)
        print_table(p, ir_table(function, index));
    else if (operation == IR_ASM)
        print_asm(p, &function->asms.items[index]);
    else if (operation == IR_VA_ARG)
        print_result(p, &function->arguments.items[index], instruction->c);
}

// ---- Lines

static void print_field(const Printer *p, const IrInstruction *instruction, unsigned index,
                        uint32_t field) {
    IrFieldKind kind = ir_operations[instruction->operation].fields[index];
    if (kind == IR_FIELD_VALUE) {
        bool has_first = index != 0 && instruction->a < p->function->instructions.count;
        IrType first = has_first ? p->function->instructions.items[instruction->a].type : IR_VOID;
        print_value(p, field, ir_implied_type(p->function, instruction, index, first));
    } else if (kind == IR_FIELD_BITS || instruction->operation == IR_WIDE_CONSTANT) {
        print_constant(p, instruction);
    } else if (kind == IR_FIELD_WIDE) {
        buffer_format(p->text, "%" PRIu64, p->function->wides.items[field].low);
    } else if (kind == IR_FIELD_SYMBOL) {
        print_symbol(p, field);
    } else if (kind == IR_FIELD_SLOT) {
        buffer_format(p->text, "$%u", renumbered(p->slots, field));
    } else {
        buffer_format(p->text, kind == IR_FIELD_LABEL ? "L%d" : "%d", (int32_t)field);
    }
}

// A last field that is a number is left out if it is 0, as most offsets are.
static void print_fields(const Printer *p, IrValue value) {
    const IrInstruction *instruction = &p->function->instructions.items[value];
    const uint32_t fields[] = {instruction->a, instruction->b, instruction->c};
    const char *separator = " ";
    for (unsigned i = 0; i < COUNT_OF(fields); i++) {
        IrFieldKind kind = ir_operations[instruction->operation].fields[i];
        if (kind == IR_FIELD_LIST) {
            print_list(p, value, fields[i]);
            return;
        }
        if (kind == IR_FIELD_NONE || (kind == IR_FIELD_BITS && i != 0) ||
            (kind == IR_FIELD_VALUE && fields[i] == IR_NO_VALUE) ||
            (kind == IR_FIELD_NUMBER && i == 2 && fields[i] == 0) ||
            (instruction->operation == IR_IF && i != 0))
            continue;
        buffer_text(p->text, separator);
        print_field(p, instruction, i, fields[i]);
        separator = ", ";
    }
}

void print_instruction(const Printer *p, IrValue value) {
    const IrInstruction *instruction = &p->function->instructions.items[value];
    const char *name = ir_operations[instruction->operation].name;
    if (p->marks)
        PUSH(p->text->arena, p->marks, (IrMark){p->text->length, instruction->position});
    if (instruction->type == IR_VOID)
        buffer_format(p->text, "    %s", name);
    else
        buffer_format(p->text, "    %%%u = %s.%s", renumbered(p->values, value), name,
                      ir_types[instruction->type].name);
    print_fields(p, value);
    if (ir_has_order(instruction->operation))
        buffer_format(p->text, " %s", ir_order_words[instruction->mode].word);
    print_flags(p->text, ir_promise_words, instruction->notes);
}

void print_heading(const Printer *p) {
    const IrFunction *function = p->function;
    Buffer *text = p->text;
    buffer_text(text, "function ");
    print_passed_type(text, &function->result);
    buffer_byte(text, ' ');
    print_symbol(p, function->symbol);
    buffer_byte(text, '(');
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrPassed *parameter = &function->parameters.items[i];
        buffer_text(text, i ? ", " : "");
        print_passed_type(text, parameter);
        if (!p->ssa || parameter->shape)
            buffer_format(text, " $%u", renumbered(p->slots, parameter->value));
        else if (p->parameters[i] != IR_NO_VALUE)
            buffer_format(text, " %%%u", p->values[p->parameters[i]]);
    }
    buffer_text(text, !function->is_variadic       ? ")"
                      : function->parameters.count ? ", ...)"
                                                   : "...)");
    for (const IrWord *row = ir_function_words; row->word; row++)
        if (((const bool *)function)[row->value])
            buffer_format(text, " %s", row->word);
    buffer_text(text, " {\n");
}

void print_slot(const Printer *p, IrSlot slot) {
    const IrSlotFacts *facts = &p->function->slots.items[slot];
    buffer_format(p->text, "    $%u = ", renumbered(p->slots, slot));
    if (facts->type == IR_VOID)
        buffer_format(p->text, "block %" PRIu64 " align %u", facts->size, facts->alignment);
    else
        buffer_format(p->text, "variable.%s", ir_types[facts->type].name);
    if (facts->scope != 0)
        buffer_format(p->text, " in scope %u", renumbered(p->scopes, facts->scope));
    buffer_byte(p->text, '\n');
}

static void print_function(const Printer *p) {
    const IrFunction *function = p->function;
    Buffer *text = p->text;
    print_heading(p);
    for (IrSlot slot = 0; slot < function->slots.count; slot++)
        print_slot(p, slot);
    for (IrValue value = 1; value < function->instructions.count; value++) {
        const IrInstruction *instruction = &function->instructions.items[value];
        if (instruction->operation == IR_LABEL)
            buffer_format(text, "L%u:", instruction->a);
        else
            print_instruction(p, value);
        buffer_byte(text, '\n');
    }
    buffer_text(text, "}\n");
}

void ir_print(const IrFunction *function, Buffer *text, Str (*symbol_name)(void *, IrSymbol),
              void *context) {
    print_function(&(Printer){function, text, symbol_name, .context = context});
}

void ir_show(const IrFunction *function, IrWatcher *watcher, Str (*symbol_name)(void *, IrSymbol),
             void *context) {
    IrListing listing = {function->symbol, symbol_name(context, function->symbol),
                         function->position, .text = {.arena = &watcher->scratch}};
    print_function(
        &(Printer){function, &listing.text, symbol_name, context, .marks = &listing.marks});
    watcher->see(watcher, "lower", &listing);
    arena_reset(&watcher->scratch);
}
