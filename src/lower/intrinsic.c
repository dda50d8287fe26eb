// Intrinsics: instructions that are asked for by name, in functions that have their features.
#include "lower/lowering.h"

// An intrinsic that is a function of its header is reported where the program calls it.
static Position position_for_user(const Lowering *l, Position position) {
    for (const Activation *open = l->activation;
         open->caller && open->function->attributes.flags & ATTRIBUTE_ARTIFICIAL;
         open = open->caller)
        position = open->call;
    return position;
}

bool lower_require_features(Lowering *l, FeatureSet needed, Position at, const char *what) {
    FeatureSet missing = needed & ~l->ir.features;
    if (missing == 0)
        return true;
    const char *name = feature_name(l->dialect->machine->features, missing);
    diag_error(l->diag, position_for_user(l, at),
               "%s needs '-m%s', or '__attribute__((target(\"%s\")))' on the function that uses it",
               what, name, name);
    return false;
}

static int64_t constant_of(const Lowering *l, Operand operand) {
    return ir_constant_bits(&l->ir.instructions.items[operand.value]);
}

static uint16_t immediate_of(const Lowering *l, Operand operand, unsigned largest) {
    int64_t number;
    int64_t lowest = largest == UINT8_MAX ? INT8_MIN : 0;
    bool fits =
        ir_is_constant(&l->ir, operand.value, &number) && number >= lowest && number <= largest;
    return fits ? (uint8_t)number : UINT16_MAX;
}

static FeatureSet needs_of_type(const Lowering *l, const Type *type) {
    return type->size == 32 ? l->dialect->machine->features->wide_vectors : 0;
}

// A vector of 8 bytes goes through an instruction as the low half of one of 16.
IrValue lower_instruction(Lowering *l, const Node *node, const Operand *operands, uint32_t count) {
    enum { LARGEST, FEATURES, FIRST_ARGUMENT };
    IrIntrinsic request = {.name = name_str(link_target(node, node->right)),
                           .largest = constant_of(l, operands[LARGEST])};
    request.value_count = count - FIRST_ARGUMENT - (request.largest != 0);
    if (request.largest != 0)
        request.immediate = immediate_of(l, operands[count - 1], request.largest);
    FeatureSet needed = constant_of(l, operands[FEATURES]) | needs_of_type(l, node->type);
    for (uint32_t i = 0; i < request.value_count; i++) {
        Operand argument = operands[FIRST_ARGUMENT + i];
        needed |= needs_of_type(l, argument.type);
        request.is_address[i] = argument.type->kind == TYPE_POINTER;
        request.values[i] = is_aggregate(l, argument.type)
                                ? ir_load(&l->ir, IR_F64, argument.value, 0, false)
                                : argument.value;
    }
    if (!lower_require_features(l, needed, node->position, "this intrinsic"))
        return node->type->kind == TYPE_VOID
                   ? IR_NO_VALUE
                   : lower_read(l, lower_temporary(l, node->type), node->type);
    l->ir.position = position_for_user(l, node->position);
    if (!is_aggregate(l, node->type))
        return ir_intrinsic(&l->ir, lower_type(l, node->type), &request);
    IrValue half = ir_intrinsic(&l->ir, IR_F64, &request);
    IrValue result = lower_temporary(l, node->type);
    ir_store(&l->ir, result, 0, half, false);
    return result;
}
