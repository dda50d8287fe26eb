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

// An immediate that only an optimiser would find constant picks among copies of the instruction.
// A scale is a power of 2.
static COLD IrValue for_each_immediate(Lowering *l, IrType type, IrIntrinsic request,
                                       IrValue immediate, bool is_scale) {
    IrFunction *ir = &l->ir;
    if (request.largest == UINT8_MAX)
        immediate = lower_with(l, IR_AND, immediate, UINT8_MAX);
    ir_begin_scope(ir);
    IrSlot result = ir_variable(ir, type == IR_VOID ? IR_I32 : type);
    IrLabel out_of_range = ir_new_label(ir);
    IrLabel end = ir_new_label(ir);
    uint32_t choice = ir_switch(ir, immediate, false);
    Vector(IrCase) cases = {0};
    for (unsigned number = is_scale ? 1 : request.least; number <= request.largest;
         number += is_scale ? number : 1) {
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

// With no range given, the largest of most immediates is all ones, and any other is a scale.
static IrValue issue(Lowering *l, IrType type, IrIntrinsic request, IrValue immediate,
                     bool has_range) {
    int64_t number = 0;
    if (immediate != IR_NO_VALUE && !ir_is_constant(&l->ir, immediate, &number))
        return for_each_immediate(l, type, request, lower_resize(l, immediate, false, IR_I32),
                                  !has_range && request.largest % 2 == 0);
    int64_t lowest = request.largest == UINT8_MAX ? INT8_MIN : request.least;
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

// The values that an argument or a result is made of. A vector of 8 bytes goes through an
// instruction as the low half of one of 16.
typedef struct {
    IrType type;
    uint32_t count;
    IrValue values[INSTRUCTION_MOST_PARTS];
} Parts;

static Parts parts_of(const Lowering *l, const Type *type) {
    const Type *part = instruction_part(type);
    return (Parts){.type = is_aggregate(l, part) ? IR_F64 : lower_type(l, part),
                   .count = part == type ? 1 : type->size / part->size};
}

static Parts load_parts(Lowering *l, const Type *type, IrValue address) {
    Parts parts = parts_of(l, type);
    for (uint32_t i = 0; i < parts.count; i++)
        parts.values[i] =
            ir_load(&l->ir, parts.type, address, i * ir_types[parts.type].size, false);
    return parts;
}

static void store_parts(Lowering *l, IrValue address, const Parts *parts) {
    for (uint32_t i = 0; i < parts->count; i++)
        ir_store(&l->ir, address, i * ir_types[parts->type].size, parts->values[i], false);
}

static Parts take_apart(Lowering *l, Operand whole) {
    return is_aggregate(l, whole.type) ? load_parts(l, whole.type, whole.value)
                                       : (Parts){lower_type(l, whole.type), 1, {whole.value}};
}

static IrValue put_together(Lowering *l, const Type *type, const Parts *parts) {
    if (!is_aggregate(l, type))
        return parts->values[0];
    IrValue whole = lower_temporary(l, type);
    store_parts(l, whole, parts);
    return whole;
}

static IrValue move(Lowering *l, const Type *type, InstructionKind kind, const Operand *arguments) {
    if (kind == INSTRUCTION_SAME)
        return lower_convert(l, arguments[0].value, arguments[0].type, type);
    if (kind == INSTRUCTION_LOAD) {
        Parts loaded = load_parts(l, type, arguments[0].value);
        return put_together(l, type, &loaded);
    }
    Parts stored = take_apart(l, arguments[1]);
    store_parts(l, arguments[0].value, &stored);
    return IR_NO_VALUE;
}

static void add_argument(Lowering *l, IrIntrinsic *request, Operand argument) {
    _Static_assert((int)INSTRUCTION_MOST_VALUES <= IR_MOST_INTRINSIC_VALUES, "they must all fit");
    Parts parts = take_apart(l, argument);
    for (uint32_t i = 0; i < parts.count; i++) {
        request->is_address[request->value_count] = argument.type->kind == TYPE_POINTER;
        request->values[request->value_count++] = parts.values[i];
    }
}

IrValue lower_instruction(Lowering *l, const Node *node, const Operand *operands, uint32_t count) {
    const Name *name = link_target(node, node->right);
    const Operand *arguments = operands + INSTRUCTION_FIRST_ARGUMENT;
    int64_t least = constant_of(l, operands[INSTRUCTION_LEAST]);
    IrIntrinsic request = {.name = name_str(name),
                           .least = MAX(least, 0),
                           .largest = constant_of(l, operands[INSTRUCTION_LARGEST])};
    IrValue immediate = least >= 0 || request.largest != 0 ? operands[--count].value : IR_NO_VALUE;
    FeatureSet needed = constant_of(l, operands[INSTRUCTION_FEATURES]) |
                        needs_of_type(l, instruction_part(node->type));
    for (const Operand *argument = arguments; argument < operands + count; argument++)
        needed |= needs_of_type(l, instruction_part(argument->type));
    if (!lower_require_features(l, needed, node->position))
        return node->type->kind == TYPE_VOID
                   ? IR_NO_VALUE
                   : lower_read(l, lower_temporary(l, node->type), node->type);
    if (instruction_kind(name) != INSTRUCTION_OF_MACHINE)
        return move(l, node->type, instruction_kind(name), arguments);
    for (const Operand *argument = arguments; argument < operands + count; argument++)
        add_argument(l, &request, *argument);
    if (is_whole_move(l, &request))
        return move(l, node->type,
                    node->type->kind == TYPE_VOID ? INSTRUCTION_STORE : INSTRUCTION_LOAD,
                    arguments);
    Parts results = parts_of(l, node->type);
    for (; request.part < results.count; request.part++)
        results.values[request.part] = issue(l, results.type, request, immediate, least >= 0);
    return put_together(l, node->type, &results);
}
