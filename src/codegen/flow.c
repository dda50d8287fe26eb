// Reachability, and the tidying of jumps that costs nothing extra while finding it.
#include "codegen/flow.h"

// Bounds the look ahead from a label or jump, which keeps the flood linear and ends empty cycles.
enum { MOST_HOPS = 4, LONGEST_LOOK_AHEAD = 8 };

typedef struct {
    Flow *flow;
    IrFunction *function;
    IrValue last; // the last instruction that bears on the flow, which ends any search for the next
} Flood;

static bool makes_no_code(const IrInstruction *instruction) {
    return instruction->operation == IR_LABEL || instruction->operation == IR_NOTHING ||
           (instruction->uses == 0 && !(instruction->notes & IR_ANCHORED));
}

bool flow_falls_into(const IrFunction *function, IrValue value, IrLabel label) {
    IrValue goal =
        label == IR_NO_LABEL ? function->instructions.count : function->labels.items[label].place;
    if (goal - value > LONGEST_LOOK_AHEAD)
        return false;
    while (value < goal && makes_no_code(&function->instructions.items[value]))
        value++;
    return value == goal;
}

static IrLabel final_target(const IrFunction *function, IrLabel label) {
    const IrInstruction *code = function->instructions.items;
    for (unsigned hop = 0; hop < MOST_HOPS; hop++) {
        IrValue value = function->labels.items[label].place;
        IrValue last = MIN(value + LONGEST_LOOK_AHEAD, function->instructions.count - 1);
        while (value < last && code[value].operation == IR_LABEL)
            value++;
        if (code[value].operation != IR_JUMP)
            break;
        label = code[value].a;
    }
    return label;
}

static void reach(const Flood *flood, IrLabel label) {
    Flow *flow = flood->flow;
    if (flow->labels.items[label] == 0)
        flow->pending.items[flow->pending.count++] = label;
    flow->labels.items[label] |= LABEL_TARGETED;
}

static void follow(const Flood *flood, IrLabel *label) {
    *label = final_target(flood->function, *label);
    reach(flood, *label);
}

static void follow_switch(const Flood *flood, IrSwitch *choice) {
    for (uint32_t i = 0; i < choice->case_count; i++)
        follow(flood, &flood->function->cases.items[choice->first_case + i].label);
    follow(flood, &choice->otherwise);
}

// Goes on until control leaves, or comes to a label that has been passed before.
static void flood_from(const Flood *flood, IrValue start) {
    IrFunction *function = flood->function;
    IrInstruction *code = function->instructions.items;
    const IrInstruction *last = code + flood->last;
    for (IrInstruction *instruction = code + start; instruction <= last; instruction++) {
        while (instruction->operation < IR_LABEL)
            instruction++;
        switch (instruction->operation) {
        case IR_LABEL:
            if (flood->flow->labels.items[instruction->a] & LABEL_REACHED)
                return;
            flood->flow->labels.items[instruction->a] |= LABEL_REACHED;
            break;
        case IR_JUMP:
            follow(flood, &instruction->a);
            return;
        case IR_BRANCH:
            follow(flood, &instruction->a);
            break;
        case IR_SWITCH:
            follow_switch(flood, &function->switches.items[instruction->b]);
            return;
        case IR_CALL:
            if (UNLIKELY(function->personality) && function->calls.items[instruction->b].landing)
                reach(flood, function->calls.items[instruction->b].landing);
            break;
        case IR_ASM:
            for (uint32_t i = 0; i < function->asms.items[instruction->b].label_count; i++)
                reach(flood, function->asms.items[instruction->b].labels[i]);
            break;
        default:
            if (ir_operations[instruction->operation].traits & IR_ENDS_FLOW)
                return;
        }
    }
}

void flow_analyse(Flow *flow, Arena *arena, IrFunction *function) {
    uint32_t count = function->labels.count;
    RESERVE(arena, &flow->labels, count);
    RESERVE(arena, &flow->pending, count);
    memset(flow->labels.items, 0, count);
    IrValue last = function->instructions.count - 1;
    while (last != 0 && function->instructions.items[last].operation < IR_LABEL)
        last--;
    const Flood flood = {flow, function, last};
    for (IrLabel label = 1; label < count; label++)
        if (function->labels.items[label].is_exported)
            reach(&flood, label);
    flood_from(&flood, 1);
    while (flow->pending.count != 0) {
        IrLabel label = flow->pending.items[--flow->pending.count];
        if (!(flow->labels.items[label] & LABEL_REACHED))
            flood_from(&flood, function->labels.items[label].place);
    }
}

void flow_straighten_branch(const Flow *flow, IrFunction *function, IrValue value) {
    IrInstruction *code = function->instructions.items;
    IrValue last = function->instructions.count - 1;
    IrValue next = MIN(value + 1, last);
    while (next < last && code[next].operation == IR_LABEL &&
           !(flow->labels.items[code[next].a] & LABEL_TARGETED))
        next++;
    if (code[next].operation != IR_JUMP || !flow_falls_into(function, next + 1, code[value].a))
        return;
    code[value].a = code[next].a;
    code[value].c = !code[value].c;
    code[next] = (IrInstruction){.operation = IR_NOTHING};
}

IrValue flow_resumes_at(const Flow *flow, const IrFunction *function, IrValue value) {
    const IrInstruction *code = function->instructions.items;
    do
        value++;
    while (
        value < function->instructions.count &&
        !(code[value].operation == IR_LABEL && flow->labels.items[code[value].a] & LABEL_TARGETED));
    return value;
}

bool flow_reaches(const Flow *flow, const IrFunction *function, FlowCursor *cursor, IrValue value) {
    for (IrValue before = value; before > cursor->value; before--) {
        const IrInstruction *instruction = &function->instructions.items[before - 1];
        bool is_label = instruction->operation == IR_LABEL;
        // A generator may have overwritten a computed instruction with an operation of its own.
        if (is_label || (instruction->operation < IR_OPERATION_COUNT &&
                         ir_operations[instruction->operation].traits & IR_ENDS_FLOW)) {
            cursor->is_dead = !is_label || !(flow->labels.items[instruction->a] & LABEL_REACHED);
            break;
        }
    }
    cursor->value = value;
    return !cursor->is_dead;
}
