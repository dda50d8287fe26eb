// Reading one instruction of IR text, driven by the table of operations.
#include "ir/reader.h"
#include "ir/signature.h"

#include <stdlib.h>

// A constant with no type before it has the type `implied`.
static IrValue read_value(Reader *r, IrType implied) {
    IrType type = read_optional_type(r);
    if (read_peek(r) == '%')
        return read_known_name(r, &r->values, "%");
    if (read_peek(r) == '$')
        return ssa_slot_address(r->ssa, read_known_name(r, &r->slots, "$"));
    if (read_peek(r) == '@')
        return ssa_symbol_address(r->ssa, read_symbol(r));
    type = type == IR_TYPE_COUNT ? implied : type;
    if (type == IR_VOID)
        READ_FAIL(r, "expected a value that has a type");
    if (read_accept(r, "undefined"))
        return ssa_undefined(r->ssa, type);
    IrWide bits = read_constant(r, type);
    return ssa_constant(r->ssa, type, bits.low, bits.high);
}

static BlockId read_block(Reader *r) {
    return read_known_name(r, &r->blocks, "");
}

// ---- Calls

static const IrShape *read_shape(Reader *r) {
    IrShape *shape = NEW(r->arena, IrShape);
    Vector(IrLeaf) leaves = {0};
    shape->is_complex = read_accept(r, "complex");
    shape->is_empty = read_accept(r, "empty");
    shape->size = read_number(r, 0, INT64_MAX);
    read_expect(r, "align");
    shape->alignment = read_alignment(r);
    shape->natural_alignment = read_accept(r, "natural") ? read_alignment(r) : shape->alignment;
    if (read_accept(r, "row")) {
        shape->uniform_count = read_number(r, 1, IR_SHAPE_MAX_DESCRIBED);
        shape->uniform_type = read_type(r);
    }
    while (read_accept(r, ",")) {
        IrLeaf leaf = {.type = read_type(r)};
        read_expect(r, "at");
        leaf.offset = read_number(r, 0, IR_SHAPE_MAX_DESCRIBED);
        leaf.is_repeat = read_accept(r, "repeat");
        PUSH(r->arena, &leaves, leaf);
    }
    read_expect(r, "}");
    shape->leaves = leaves.items;
    shape->leaf_count = leaves.count;
    return shape;
}

IrPassed read_passed_type(Reader *r) {
    IrPassed passed = {0};
    if (read_accept(r, "{")) {
        passed.shape = read_shape(r);
        passed.may_be_wide = read_accept(r, "wide");
    } else {
        passed.type = read_type(r);
        passed.is_signed = read_accept(r, "signed");
        passed.loan = read_accept(r, "lent_to_read") ? IR_LENT_TO_READ
                      : read_accept(r, "lent")       ? IR_LENT
                                                     : IR_GIVEN;
        passed.is_restricted = read_accept(r, "restrict");
        passed.role = read_accept(r, "starts_pair")      ? IR_STARTS_PAIR
                      : read_accept(r, "result_address") ? IR_RESULT_ADDRESS
                                                         : IR_NO_ROLE;
        passed.may_be_wide = ir_is_wide_vector(passed.type);
    }
    return passed;
}

// One with no type before it is passed as what it is.
static IrPassed read_argument(Reader *r) {
    Reader ahead = *r;
    if (read_peek(r) != '{' && read_optional_type(&ahead) == IR_TYPE_COUNT) {
        IrValue value = read_value(r, IR_I32);
        return (IrPassed){.value = value, .type = ssa_type(r->ssa, value)};
    }
    IrPassed argument = read_passed_type(r);
    argument.value = read_value(r, argument.shape ? IR_POINTER : argument.type);
    return argument;
}

static IrPassed read_result(Reader *r, IrInstruction *instruction) {
    IrPassed result = {.type = instruction->type,
                       .may_be_wide = ir_is_wide_vector(instruction->type)};
    if (read_accept(r, "gives"))
        result = read_passed_type(r);
    if (read_accept(r, "at"))
        instruction->c = read_value(r, IR_POINTER);
    return result;
}

// Whether another item follows in a list in parentheses, of which `count` have been read.
static bool has_item(Reader *r, uint32_t count) {
    if (count == 0)
        read_expect(r, "(");
    if (read_accept(r, ")"))
        return false;
    if (count != 0)
        read_expect(r, ",");
    return true;
}

static uint32_t read_call(Reader *r, IrInstruction *instruction) {
    IrFunction *function = &r->ssa->function;
    IrCall call = {.first_argument = function->arguments.count};
    for (; has_item(r, call.argument_count); call.argument_count++)
        PUSH(function->arena, &function->arguments, read_argument(r));
    call.result = read_result(r, instruction);
    call.flags = read_flags(r, ir_call_words);
    PUSH(function->arena, &function->calls, call);
    return function->calls.count - 1;
}

// ---- Other lists

static int compare_blocks(const void *a, const void *b) {
    return (int)(*(const BlockId *)a - *(const BlockId *)b);
}

// The successors come in the order of the text. Each label turns from a block into its index.
static void connect_switch(Reader *r, IrSwitch *choice) {
    IrCase *cases = r->ssa->function.cases.items;
    BlockId *targets = NEW_ARRAY(r->ssa->scratch, BlockId, choice->case_count + 1);
    for (uint32_t i = 0; i <= choice->case_count; i++)
        targets[i] = i == 0 ? choice->otherwise : cases[choice->first_case + i - 1].label;
    qsort(targets, choice->case_count + 1, sizeof *targets, compare_blocks);
    uint32_t count = 0;
    for (uint32_t i = 0; i <= choice->case_count; i++)
        if (count == 0 || targets[i] != targets[count - 1])
            ssa_add_edge(r->ssa, r->block, targets[count++] = targets[i]);
    for (uint32_t i = 0; i <= choice->case_count; i++) {
        IrLabel *label = i == 0 ? &choice->otherwise : &cases[choice->first_case + i - 1].label;
        *label =
            (BlockId *)bsearch(label, targets, count, sizeof *targets, compare_blocks) - targets;
    }
}

static uint32_t read_switch(Reader *r) {
    IrFunction *function = &r->ssa->function;
    IrSwitch choice = {function->cases.count, .is_signed = !read_accept(r, "unsigned")};
    if (choice.is_signed)
        read_accept(r, "signed");
    read_expect(r, "[");
    for (; !read_accept(r, "otherwise"); choice.case_count++) {
        IrCase range = {.low = read_constant(r, IR_I64).low};
        range.high = read_accept(r, "...") ? read_constant(r, IR_I64).low : range.low;
        read_expect(r, ":");
        range.label = read_block(r);
        read_expect(r, ",");
        PUSH(function->arena, &function->cases, range);
    }
    read_expect(r, ":");
    choice.otherwise = read_block(r);
    read_expect(r, "]");
    connect_switch(r, &choice);
    PUSH(function->arena, &function->switches, choice);
    return function->switches.count - 1;
}

static uint32_t read_intrinsic(Reader *r) {
    IrFunction *function = &r->ssa->function;
    IrIntrinsic request = {.name = read_peek(r) == '"' ? read_string(r) : read_word(r)};
    for (; has_item(r, request.value_count); request.value_count++) {
        if (request.value_count == IR_MOST_INTRINSIC_VALUES)
            READ_FAIL(r, "the intrinsic has too many values");
        request.is_address[request.value_count] = read_accept(r, "at");
        request.values[request.value_count] = read_value(r, IR_I32);
    }
    if (read_peek(r) >= '0' && read_peek(r) <= '9') {
        request.immediate = read_number(r, 0, UINT16_MAX);
        read_expect(r, "of");
        request.largest = read_number(r, 1, UINT8_MAX);
    }
    if (read_accept(r, "part"))
        request.part = read_number(r, 1, UINT8_MAX);
    PUSH(function->arena, &function->intrinsics, request);
    return function->intrinsics.count - 1;
}

static IrAsmOperand read_asm_operand(Reader *r) {
    IrAsmOperand operand = {0};
    if (read_accept(r, "[")) {
        operand.name = read_word(r);
        read_expect(r, "]");
    }
    operand.constraint = read_string(r);
    if (read_accept(r, "in"))
        operand.register_name = read_string(r);
    operand.type = read_type(r);
    operand.is_address = read_accept(r, "at");
    operand.value = read_value(r, operand.is_address ? IR_POINTER : operand.type);
    return operand;
}

static uint32_t read_asm(Reader *r) {
    IrFunction *function = &r->ssa->function;
    Vector(IrAsmOperand) operands = {0};
    Vector(Str) clobbers = {0};
    IrAsm statement = {.is_basic = read_accept(r, "basic")};
    statement.text = read_string(r);
    while (read_accept(r, ",")) {
        if (read_accept(r, "clobber")) {
            PUSH(function->arena, &clobbers, read_string(r));
            continue;
        }
        if (statement.output_count == operands.count)
            statement.output_count += read_accept(r, "output");
        PUSH(function->arena, &operands, read_asm_operand(r));
    }
    statement.operands = operands.items;
    statement.operand_count = operands.count;
    statement.clobbers = clobbers.items;
    statement.clobber_count = clobbers.count;
    PUSH(function->arena, &function->asms, statement);
    return function->asms.count - 1;
}

// With the fields that follow it.
static uint32_t read_list(Reader *r, IrInstruction *instruction) {
    IrFunction *function = &r->ssa->function;
    switch (instruction->operation) {
    case IR_CALL:
        return read_call(r, instruction);
    case IR_SWITCH:
        return read_switch(r);
    case IR_TABLE:
        return ir_add_table(function, read_string(r));
    case IR_ASM:
        return read_asm(r);
    case IR_VA_ARG:
        PUSH(function->arena, &function->arguments, read_result(r, instruction));
        return function->arguments.count - 1;
    default:
        return read_intrinsic(r);
    }
}

// ---- Instructions

static bool is_written(IrOperation operation, IrType type) {
    return ir_signatures[operation].result != 0 && !(ir_operations[operation].traits & IR_FIXED) &&
           (operation != IR_INTRINSIC || type != IR_VOID);
}

IrInstruction read_operation(Reader *r) {
    IrInstruction instruction = {.position = read_position(r)};
    Str name = read_word(r);
    const char *dot = memchr(name.text, '.', name.length);
    if (dot) {
        instruction.type = ir_type_named((Str){dot + 1, name.text + name.length - dot - 1});
        name.length = dot - name.text;
    }
    if (instruction.type == IR_TYPE_COUNT)
        diag_fatal(r->diag, instruction.position + name.length + 1, "expected a type");
    for (; instruction.operation < IR_OPERATION_COUNT; instruction.operation++)
        if (str_equal(name, str_from(ir_operations[instruction.operation].name)) &&
            is_written(instruction.operation, instruction.type))
            return instruction;
    diag_fatal(r->diag, instruction.position, "'%.*s' is not an instruction of SSA form",
               STR_ARGS(name));
}

static uint32_t read_field(Reader *r, const IrInstruction *instruction, unsigned index) {
    IrFunction *function = &r->ssa->function;
    const uint8_t *kinds = ir_operations[instruction->operation].fields;
    IrType first = kinds[0] == IR_FIELD_VALUE ? ssa_type(r->ssa, instruction->a) : IR_VOID;
    switch (kinds[index]) {
    case IR_FIELD_VALUE:
        return read_value(r, ir_implied_type(function, instruction, index, first));
    case IR_FIELD_WIDE:
        PUSH(function->arena, &function->wides, read_constant(r, IR_I64));
        return function->wides.count - 1;
    case IR_FIELD_SLOT:
        return read_known_name(r, &r->slots, "$");
    case IR_FIELD_SYMBOL:
        return read_symbol(r);
    default:
        return read_number(r, INT32_MIN, INT32_MAX);
    }
}

static void read_fields(Reader *r, IrInstruction *instruction) {
    uint32_t *const fields[] = {&instruction->a, &instruction->b, &instruction->c};
    if (instruction->operation == IR_RETURN && read_peek(r) == '\n')
        return;
    for (unsigned i = 0; i < COUNT_OF(fields); i++) {
        IrFieldKind kind = ir_operations[instruction->operation].fields[i];
        if (kind == IR_FIELD_LIST) {
            *fields[i] = read_list(r, instruction);
            return;
        }
        bool is_optional =
            kind == IR_FIELD_NUMBER
                ? i == 2
                : i != 0 && ir_signatures[instruction->operation].operands[i] >> IR_VOID & 1;
        if (kind == IR_FIELD_NONE || (instruction->operation == IR_IF && i != 0) ||
            (is_optional && read_peek(r) != ','))
            continue;
        if (i != 0)
            read_expect(r, ",");
        *fields[i] = read_field(r, instruction, i);
    }
}

static void read_successors(Reader *r, IrInstruction *instruction) {
    if (instruction->operation == IR_GOTO)
        ssa_add_edge(r->ssa, r->block, read_block(r));
    while (read_accept(r, ","))
        ssa_add_edge(r->ssa, r->block, read_block(r));
    if (instruction->operation == IR_IF && read_accept(r, "chance"))
        instruction->b = read_number(r, 1, CHANCE_CERTAIN - 1);
}

void read_instruction(Reader *r, IrValue value) {
    IrInstruction instruction = read_operation(r);
    if (value == IR_NO_VALUE)
        value = ssa_create(r->ssa, instruction);
    ssa_move_to_end(r->ssa, value, r->block);
    if (instruction.operation == IR_PHI) {
        *ssa_at(r->ssa, value) = instruction;
        ssa_at(r->ssa, value)->operation = IR_NOTHING; // so that new edges leave it alone
        PUSH(r->ssa->scratch, &r->phis, (PendingPhi){value, r->cursor});
        read_skip_line(r);
        return;
    }
    read_fields(r, &instruction);
    if (ir_operations[instruction.operation].traits & IR_ENDS_FLOW)
        read_successors(r, &instruction);
    if (ir_has_order(instruction.operation)) {
        const IrWord *order = read_word_of(r, ir_order_words);
        if (!order)
            READ_FAIL(r, "expected an order, such as 'sequential'");
        instruction.mode = order->value;
    }
    instruction.notes = read_flags(r, ir_promise_words);
    if (read_accept(r, "access"))
        ssa_links(r->ssa, value)->access = read_number(r, 0, UINT32_MAX);
    r->ssa->function.moves_stack |= instruction.operation == IR_ALLOCA;
    r->ssa->function.has_hints |=
        instruction.operation >= IR_EXPECT && instruction.operation <= IR_PREFETCH;
    *ssa_at(r->ssa, value) = instruction;
    read_end_of_line(r);
}

// The input for the first edge from the named block that has none yet.
static IrValue *read_input_place(Reader *r, IrValue phi) {
    Position position = read_position(r);
    const EdgeList *successors = &ssa_block(r->ssa, read_block(r))->successors;
    for (uint32_t i = 0; i < successors->count; i++) {
        Edge edge = successors->items[i];
        if (edge.block == ssa_block_of(r->ssa, phi) && !ssa_inputs(r->ssa, phi)[edge.index])
            return &ssa_inputs(r->ssa, phi)[edge.index];
    }
    diag_fatal(r->diag, position, "no further edge leads from this block to the phi");
}

void read_phi_inputs(Reader *r, IrValue phi) {
    Ssa *ssa = r->ssa;
    uint32_t count = ssa_input_count(ssa, phi);
    ssa_at(ssa, phi)->operation = IR_PHI;
    ssa_at(ssa, phi)->a = ssa->inputs.count;
    ssa_at(ssa, phi)->b = count;
    for (uint32_t i = 0; i < count; i++)
        PUSH(ssa->function.arena, &ssa->inputs, IR_NO_VALUE);
    do {
        IrValue *input = read_input_place(r, phi);
        read_expect(r, ":");
        *input = read_value(r, ssa_type(ssa, phi));
        count--;
    } while (read_accept(r, ","));
    if (count != 0)
        READ_FAIL(r, "expected an input for each predecessor");
    read_end_of_line(r);
}
