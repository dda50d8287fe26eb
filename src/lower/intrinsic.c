// Intrinsics: instructions that are asked for by name, in functions that have their features.
#include "c/builtin.h"
#include "lower/lowering.h"

bool lower_require_features(Lowering *l, FeatureSet needed, Position at) {
    IrIntrinsic refusal = {.name = STR("unavailable"), .lacks = needed & ~l->ir.features};
    l->ir.position = lower_position_for_user(l, at);
    if (refusal.lacks != 0)
        ir_intrinsic(&l->ir, IR_VOID, &refusal);
    return refusal.lacks == 0;
}

static int64_t constant_of(const Lowering *l, Operand operand) {
    return ir_constant_bits(&l->ir.instructions.items[operand.value]);
}

// An immediate that only an optimiser would find constant picks among copies of the instruction.
// The largest of most is all ones; any other is a scale, which is a power of 2.
static COLD IrValue for_each_immediate(Lowering *l, IrType type, IrIntrinsic request,
                                       IrValue immediate) {
    IrFunction *ir = &l->ir;
    bool is_scale = request.largest % 2 == 0;
    if (request.largest == UINT8_MAX)
        immediate = lower_with(l, IR_AND, immediate, UINT8_MAX);
    ir_begin_scope(ir);
    IrSlot result = ir_variable(ir, type == IR_VOID ? IR_I32 : type);
    IrLabel out_of_range = ir_new_label(ir);
    IrLabel end = ir_new_label(ir);
    uint32_t choice = ir_switch(ir, immediate, false);
    Vector(IrCase) cases = {0};
    for (unsigned number = is_scale; number <= request.largest; number += is_scale ? number : 1) {
        PUSH(&l->scratch, &cases, (IrCase){number, number, ir_new_label(ir)});
        ir_place_label(ir, LAST(&cases).label);
        request.immediate = number;
        IrValue value = ir_intrinsic(ir, type, &request);
        if (type != IR_VOID)
            ir_set(ir, result, value);
        ir_jump(ir, end);
    }
    ir_set_cases(ir, choice, cases.items, cases.count, out_of_range);
    ir_place_label(ir, out_of_range);
    ir_trap(ir);
    ir_place_label(ir, end);
    IrValue value = type == IR_VOID ? IR_NO_VALUE : ir_get(ir, result);
    ir_end_scope(ir);
    return value;
}

// `last` is the immediate, if the instruction has one.
static IrValue issue(Lowering *l, IrType type, IrIntrinsic request, Operand last) {
    int64_t number = 0;
    if (request.largest != 0 && !ir_is_constant(&l->ir, last.value, &number))
        return for_each_immediate(l, type, request, lower_resize(l, last.value, false, IR_I32));
    int64_t lowest = request.largest == UINT8_MAX ? INT8_MIN : 0;
    request.immediate =
        number >= lowest && number <= request.largest ? (uint8_t)number : UINT16_MAX;
    return ir_intrinsic(&l->ir, type, &request);
}

static FeatureSet needs_of_type(const Lowering *l, const Type *type) {
    return type->size == 32 ? l->dialect->machine->features->wide_vectors : 0;
}

// The optimiser knows more of a load or a store than of an intrinsic.
static bool is_whole_move(const Lowering *l, const IrIntrinsic *request) {
    return l->optimizes && request->is_address[0] &&
           feature_place_in(l->dialect->machine->whole_moves, request->name) >= 0;
}

// A vector of 8 bytes goes through an instruction as the low half of one of 16.
IrValue lower_instruction(Lowering *l, const Node *node, const Operand *operands, uint32_t count) {
    IrIntrinsic request = {.name = name_str(link_target(node, node->right)),
                           .largest = constant_of(l, operands[INSTRUCTION_LARGEST])};
    request.value_count = count - INSTRUCTION_FIRST_ARGUMENT - (request.largest != 0);
    FeatureSet needed =
        constant_of(l, operands[INSTRUCTION_FEATURES]) | needs_of_type(l, node->type);
    for (uint32_t i = 0; i < request.value_count; i++) {
        Operand argument = operands[INSTRUCTION_FIRST_ARGUMENT + i];
        needed |= needs_of_type(l, argument.type);
        request.is_address[i] = argument.type->kind == TYPE_POINTER;
        request.values[i] = is_aggregate(l, argument.type)
                                ? ir_load(&l->ir, IR_F64, argument.value, 0, false)
                                : argument.value;
    }
    if (!lower_require_features(l, needed, node->position))
        return node->type->kind == TYPE_VOID
                   ? IR_NO_VALUE
                   : lower_read(l, lower_temporary(l, node->type), node->type);
    if (is_whole_move(l, &request)) {
        if (node->type->kind != TYPE_VOID)
            return ir_load(&l->ir, lower_type(l, node->type), request.values[0], 0, false);
        ir_store(&l->ir, request.values[0], 0, request.values[1], false);
        return IR_NO_VALUE;
    }
    if (!is_aggregate(l, node->type))
        return issue(l, lower_type(l, node->type), request, operands[count - 1]);
    IrValue half = issue(l, IR_F64, request, operands[count - 1]);
    IrValue result = lower_temporary(l, node->type);
    ir_store(&l->ir, result, 0, half, false);
    return result;
}
