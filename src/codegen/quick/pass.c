// The quick generator's pass over a function.
#include "codegen/quick/call.h"

// Trees are selected by recursion, so after this many instructions in a row with no anchor, each is
// computed where it stands.
enum { LARGEST_TREE = 256 };

static COLD void refuse(Quick *quick, IrValue value) {
    diag_fatal(quick->stream->object->diag, quick->code[value].position,
               "this target has no code for the operation '%s'",
               ir_operations[quick->code[value].operation].name);
}

void quick_select(Quick *quick, IrValue value, unsigned hint) {
    Selector *selector = quick->rules->selectors[quick->code[value].operation];
    if (UNLIKELY(!selector))
        refuse(quick, value);
    else
        selector(quick, value, hint);
}

void quick_select_alone(Quick *quick, IrValue value, unsigned hint) {
    quick->occupied = quick->held = 0;
    Action *action = quick->rules->actions[quick->code[value].operation];
    if (action)
        action(quick, value);
    else
        quick_select(quick, value, hint);
    quick->held = 0;
}

void quick_assign(Quick *quick, unsigned reg, IrValue value) {
    if (UNLIKELY(quick->occupied & register_bit(reg)) &&
        (quick->code[value].operation != IN_REGISTER || quick->code[value].a != reg)) {
        quick_claim(quick, register_bit(reg));
        quick->held = 0;
    }
    quick_prepare(quick, value, reg);
    if (quick->code[value].operation != IN_REGISTER || quick->code[value].a != reg)
        quick->rules->load(quick, quick_type(quick, value), reg, value);
}

static void place_label(Quick *quick, IrLabel label) {
    if (!(quick->generator.flow.labels.items[label] & LABEL_TARGETED))
        return;
    quick_spill_all(quick);
    stream_define(quick->stream, quick_label(quick, label));
    const IrLabelFacts *facts = &quick->function->labels.items[label];
    if (facts->is_exported)
        stream_define(quick->stream, facts->symbol);
    if (facts->is_exported || quick_is_marked_case(quick, label))
        quick->rules->mark_landing(quick->stream, quick->dialect);
}

// Selects an instruction that control does not fall through, and returns where code goes on.
// Sets `*falls_off` if that is by falling into the epilogue.
static IrValue end_flow(Quick *quick, IrValue value, bool *falls_off) {
    IrOperation operation = quick->code[value].operation;
    IrValue next = flow_resumes_at(&quick->generator.flow, quick->function, value);
    *falls_off = false;
    Action *action = quick->rules->actions[operation];
    if (action)
        action(quick, value);
    else if (UNLIKELY(operation == IR_RETURN))
        refuse(quick, value);
    // Nothing runs after a call that does not return, but the return address must lie in the
    // function.
    else if (operation == IR_TRAP ||
             (operation == IR_UNREACHABLE && next == quick->function->instructions.count))
        quick->rules->trap(quick);
    quick_spill_all(quick);
    if (operation == IR_JUMP || operation == IR_RETURN) {
        IrLabel target = operation == IR_JUMP ? quick->code[value].a : IR_NO_LABEL;
        *falls_off = flow_falls_into(quick->function, next, target);
        if (!*falls_off)
            quick->rules->jump(quick, quick_label(quick, target));
    }
    return next;
}

// Whether an instruction that is not anchored must be computed where it stands all the same.
static bool cannot_wait(const Quick *quick, const IrInstruction *instruction) {
    if (instruction->operation == IR_GET)
        return instruction->notes & IR_OUTLASTS &&
               quick->function->slots.items[instruction->a].is_addressed;
    return instruction->operation > IR_GET && instruction->uses != 0;
}

// A value that is assigned and also used, as in `*++p`, is computed in the variable's register and
// stays there until that is wanted for something else.
static void select_anchored(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    const IrInstruction *next = instruction + 1;
    bool is_assigned = instruction->uses > 1 && instruction->operation > IR_GET &&
                       next->operation == IR_SET && next->b == value;
    unsigned reg = is_assigned ? quick->frame.homes.items[next->a].reg : NOT_IN_REGISTER;
    if (reg == NOT_IN_REGISTER) {
        quick_select(quick, value, NO_HINT);
        return;
    }
    quick_assign(quick, reg, value);
    if (instruction->operation == IN_REGISTER && instruction->a == reg)
        quick->occupied |= register_bit(reg);
}

// Returns whether control falls off the end.
static bool select_body(Quick *quick) {
    const IrInstruction *code = quick->code;
    IrValue count = quick->function->instructions.count;
    Action *const *actions = quick->rules->actions;
    IrValue limit = MIN(LARGEST_TREE, count);
    for (IrValue value = 1;; value++) {
        const IrInstruction *instruction = &code[value];
        for (; value < limit && instruction->notes == 0; value++)
            instruction++;
        if (value == count)
            return true;
        if (!(instruction->notes & IR_ANCHORED) && !cannot_wait(quick, instruction))
            continue;
        unsigned traits = ir_operations[instruction->operation].traits;
        if (!(traits & IR_PURE))
            limit = MIN(value + LARGEST_TREE, count);
        if (UNLIKELY(quick->frame.has_released))
            frame_recycle(&quick->frame);
        if (UNLIKELY(quick->generator.trace) && instruction->operation != IR_LABEL)
            trace_instruction(quick->generator.trace, value, instruction->position);
        if (instruction->operation == IR_LABEL) {
            place_label(quick, instruction->a);
        } else if (traits & IR_ENDS_FLOW) {
            bool falls_off;
            value = end_flow(quick, value, &falls_off) - 1;
            if (value + 1 == count)
                return falls_off;
        } else if (actions[instruction->operation]) {
            actions[instruction->operation](quick, value);
        } else {
            select_anchored(quick, value);
        }
        quick->held = 0;
    }
}

static void generate(CodeGenerator *generator, IrFunction *function) {
    Quick *quick = (Quick *)generator;
    quick->function = function;
    quick->code = function->instructions.items;
    quick->occupied = quick->held = 0;
    quick->moves_vectors = false;
    RESERVE(quick->arena, &quick->labels, function->labels.count);
    memset(quick->labels.items, 0, function->labels.count * sizeof(ObjSymbol));
    flow_analyse(&quick->generator.flow, quick->arena, function);
    if (quick_begin_marking_cases(quick, function->labels.count))
        quick_mark_cases(quick);

    stream_define(quick->stream, function->symbol);
    quick->rules->enter(quick);
    bool falls_off = select_body(quick);
    bool returns = falls_off || quick->labels.items[IR_NO_LABEL] != 0;
    if (UNLIKELY(generator->trace))
        trace_end(generator->trace, returns);
    if (UNLIKELY(quick->landings.sites.count != 0))
        landing_emit_table(&quick->landings, quick->stream, function->personality);
    quick_check_frame_size(quick);
    if (quick->labels.items[IR_NO_LABEL] != 0)
        stream_define(quick->stream, quick->labels.items[IR_NO_LABEL]);
    quick->rules->leave(quick, returns);
    stream_end_function(quick->stream, function->symbol);
    quick_emit_literals(quick);
}

void quick_init(Quick *quick, const QuickRules *rules, Stream *stream, const Dialect *dialect) {
    Arena *arena = stream->object->arena;
    quick->generator.generate = generate;
    quick->generator.find_home = quick_find_home;
    quick->rules = rules;
    quick->stream = stream;
    quick->arena = quick->frame.arena = quick->mnemonics.arena = quick->constants.arena = arena;
    quick->dialect = dialect;
    quick->widest_vector = IR_I8X16;
}
