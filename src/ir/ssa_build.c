// From the list that lowering makes to SSA form: cutting it into blocks, and then promoting its
// variables.
#include "ir/ssa_copy.h"
#include "ir/story.h"

typedef struct {
    Ssa *ssa;
    const IrFunction *list;
    IrValue *values;
    BlockId *labels;
    uint32_t *case_numbers; // for each label, one more than its index among a switch's successors
    BlockId current;        // NO_BLOCK after an instruction that ends flow
    BlockId dispatcher;
    IrSlot destination; // the variable that the dispatcher jumps to
} Builder;

bool ssa_can_build(const IrFunction *function) {
    for (uint32_t i = 0; i < function->asms.count; i++)
        if (function->asms.items[i].label_count != 0)
            return false;
    return function->personality == 0 && !function->has_deep_loops;
}

static BlockId block_for(Builder *b, IrLabel label) {
    if (b->labels[label] == NO_BLOCK)
        b->labels[label] = ssa_add_block(b->ssa);
    return b->labels[label];
}

static IrValue append(Builder *b, IrInstruction instruction) {
    IrValue value = ssa_create(b->ssa, instruction);
    ssa_move_to_end(b->ssa, value, b->current);
    return value;
}

static void jump(Builder *b, BlockId target, Position position) {
    append(b, (IrInstruction){IR_GOTO, .position = position});
    ssa_add_edge(b->ssa, b->current, target);
    b->current = NO_BLOCK;
}

static bool is_in_memory(const Builder *b, IrSlot slot) {
    return b->list->slots.items[slot].is_addressed;
}

// Appends a load or store of a variable that is in memory.
static IrValue reach_variable(Builder *b, IrSlot slot, IrInstruction instruction) {
    instruction.a = ssa_slot_address(b->ssa, slot);
    IrValue access = append(b, instruction);
    ssa_links(b->ssa, access)->access = b->list->slots.items[slot].access;
    return access;
}

static IrValue set_variable(Builder *b, IrSlot slot, IrValue value, Position position) {
    if (slot < b->list->slots.count && is_in_memory(b, slot))
        return reach_variable(b, slot, (IrInstruction){IR_STORE, .b = value, .position = position});
    return append(b, (IrInstruction){IR_SET, .a = slot, .b = value, .position = position});
}

static void receive_parameters(Builder *b) {
    Position position = b->list->instructions.items[0].position;
    for (uint32_t i = 0; i < b->list->parameters.count; i++) {
        const IrPassed *parameter = &b->list->parameters.items[i];
        if (parameter->shape)
            continue;
        IrValue value =
            append(b, (IrInstruction){IR_PARAMETER, parameter->type, .a = i, .position = position});
        set_variable(b, parameter->value, value, position);
    }
}

// All indirect jumps go through one block, so that their edges add up and do not multiply.
static BlockId dispatcher(Builder *b) {
    if (b->dispatcher != NO_BLOCK)
        return b->dispatcher;
    Ssa *ssa = b->ssa;
    BlockId resumed = b->current;
    b->current = b->dispatcher = ssa_add_block(ssa);
    b->destination = ssa_new_slot(ssa, IR_POINTER, 0, 0);
    IrValue address = append(b, (IrInstruction){IR_GET, IR_POINTER, .a = b->destination});
    append(b, (IrInstruction){IR_INDIRECT_JUMP, .a = address});
    for (IrLabel label = 1; label < b->list->labels.count; label++) {
        if (!b->list->labels.items[label].is_exported)
            continue;
        BlockId landing = ssa_add_block(ssa);
        ssa_block(ssa, landing)->symbol = b->list->labels.items[label].symbol;
        ssa_add_edge(ssa, b->dispatcher, landing);
        ssa_add_goto(ssa, landing, block_for(b, label));
    }
    b->current = resumed;
    return b->dispatcher;
}

static void number_successor(Builder *b, IrLabel *label) {
    BlockId target = block_for(b, *label);
    if (b->case_numbers[*label] == 0) {
        ssa_add_edge(b->ssa, b->current, target);
        b->case_numbers[*label] = ssa_block(b->ssa, b->current)->successors.count;
    }
    *label = b->case_numbers[*label] - 1;
}

static void connect_switch(Builder *b, const IrSwitch *original, IrSwitch *choice) {
    number_successor(b, &choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++)
        number_successor(b, &b->ssa->function.cases.items[choice->first_case + i].label);
    b->case_numbers[original->otherwise] = 0;
    for (uint32_t i = 0; i < original->case_count; i++)
        b->case_numbers[b->list->cases.items[original->first_case + i].label] = 0;
}

static void branch(Builder *b, const IrInstruction *original) {
    BlockId taken = block_for(b, original->a);
    BlockId next = ssa_add_block(b->ssa);
    append(b, (IrInstruction){IR_IF, .a = b->values[original->b], .position = original->position});
    ssa_add_edge(b->ssa, b->current, original->c ? taken : next);
    ssa_add_edge(b->ssa, b->current, original->c ? next : taken);
    b->current = next;
}

static IrValue copy(Builder *b, IrValue value) {
    Ssa *ssa = b->ssa;
    const IrInstruction *original = &b->list->instructions.items[value];
    unsigned traits = ir_operations[original->operation].traits;
    IrValue result = ssa_copy_instruction(ssa, b->list, value, 0);
    if (traits & IR_FIXED)
        return result;
    ssa_move_to_end(ssa, result, b->current);
    if (value < b->list->accesses.count)
        ssa_links(ssa, result)->access = b->list->accesses.items[value];
    FOR_EACH_OPERAND (operand, ssa, result)
        *operand = b->values[*operand];
    if (original->operation == IR_SWITCH)
        connect_switch(b, &b->list->switches.items[original->b], &LAST(&ssa->function.switches));
    if (traits & IR_ENDS_FLOW)
        b->current = NO_BLOCK;
    return result;
}

static IrValue translate(Builder *b, IrValue value) {
    const IrInstruction *original = &b->list->instructions.items[value];
    if (original->operation == IR_LABEL) {
        if (b->current != NO_BLOCK)
            jump(b, block_for(b, original->a), NO_POSITION);
        b->current = block_for(b, original->a);
        return IR_NO_VALUE;
    }
    if (b->current == NO_BLOCK)
        b->current = ssa_add_block(b->ssa);
    switch (original->operation) {
    case IR_NOTHING:
        return IR_NO_VALUE;
    case IR_GET:
        if (!is_in_memory(b, original->a))
            return copy(b, value);
        return reach_variable(
            b, original->a,
            (IrInstruction){IR_LOAD, original->type, .position = original->position});
    case IR_SET:
        return set_variable(b, original->a, b->values[original->b], original->position);
    case IR_JUMP:
        jump(b, block_for(b, original->a), original->position);
        return IR_NO_VALUE;
    case IR_BRANCH:
        branch(b, original);
        return IR_NO_VALUE;
    case IR_INDIRECT_JUMP:
        dispatcher(b);
        set_variable(b, b->destination, b->values[original->a], original->position);
        jump(b, b->dispatcher, original->position);
        return IR_NO_VALUE;
    default:
        return copy(b, value);
    }
}

void ssa_build(Ssa *ssa, const IrFunction *function) {
    ArenaMark mark = arena_mark(ssa->scratch);
    uint32_t count = function->instructions.count;
    ssa_clear(ssa);
    ssa_reserve(ssa, count + function->parameters.count);
    ssa_copy_heading(ssa, function);
    Builder b = {ssa,
                 function,
                 NEW_ARRAY(ssa->scratch, IrValue, count),
                 NEW_ARRAY(ssa->scratch, BlockId, function->labels.count),
                 NEW_ARRAY(ssa->scratch, uint32_t, function->labels.count),
                 .current = ssa_add_block(ssa)};
    receive_parameters(&b);
    for (IrValue value = 1; value < count; value++) {
        IrValue made = ssa_value_count(ssa);
        b.values[value] = translate(&b, value);
        for (; function->origin_of && made < ssa_value_count(ssa); made++)
            ssa_links(ssa, made)->origin = function->origin_of[value] + 1;
    }
    if (b.current != NO_BLOCK)
        append(&b, (IrInstruction){IR_RETURN, .position = function->position});
    arena_rewind(ssa->scratch, mark);
    if (function->origin_of)
        story_begin(ssa);
    ssa_promote(ssa);
    ssa_tidy(ssa);
}
