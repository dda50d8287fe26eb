// GNU vectors, for the optimiser: the operations that one or a few of the machine's instructions do
// to all lanes at once. Each function here gives IR_NO_VALUE if the machine lacks the instructions.
#include "lower/lowering.h"

typedef struct {
    Lowering *l;
    IrType type;   // of the results
    unsigned size; // of a lane
} Lanes;

static bool find_lanes(Lowering *l, const Type *type, Lanes *lanes) {
    *lanes = (Lanes){l, lower_type(l, type), type->base->size};
    // Whatever lies above a vector of 8 bytes takes part, and as floats might raise exceptions.
    bool is_half = lanes->type == IR_F64 && !type_is_floating(type->base);
    bool has_registers =
        (lanes->type >= IR_I8X16 || is_half) && lanes->size <= 8 && !type_is_half(type->base);
    return l->optimizes && has_registers &&
           (!ir_is_wide_vector(lanes->type) || type_is_floating(type->base) ||
            l->ir.features & l->dialect->machine->features->wide_integers);
}

static const LaneInstruction *find(const Lanes *lanes, LaneOperation operation) {
    return lane_instruction(lanes->l->dialect->machine->lanes, lanes->l->ir.features, operation,
                            lanes->size);
}

static IrValue apply(const Lanes *lanes, LaneOperation operation, IrValue left, IrValue right) {
    const LaneInstruction *row = find(lanes, operation);
    if (!row)
        return IR_NO_VALUE;
    return ir_intrinsic(
        &lanes->l->ir, lanes->type,
        &(IrIntrinsic){str_from(row->name), .values = {left, right}, .value_count = right ? 2 : 1});
}

// For IR_ADD to IR_XOR.
static IrValue combine(const Lanes *lanes, IrOperation operation, IrValue left, IrValue right) {
    return lanes->type == IR_F64 ? apply(lanes, LANES_ADD + (operation - IR_ADD), left, right)
                                 : ir_binary(&lanes->l->ir, operation, left, right);
}

// A vector with the same bits in each lane.
static IrValue repeated(const Lanes *lanes, uint64_t bits) {
    for (unsigned width = 8 * lanes->size; width < 64; width *= 2)
        bits = (bits & (((uint64_t)1 << width) - 1)) | bits << width;
    return ir_constant(&lanes->l->ir, lanes->type, bits, lanes->type == IR_F64 ? 0 : bits);
}

static IrValue with(const Lanes *lanes, IrOperation operation, IrValue vector, uint64_t bits) {
    return combine(lanes, operation, vector, repeated(lanes, bits));
}

static IrValue flip_signs(const Lanes *lanes, IrValue vector) {
    return with(lanes, IR_XOR, vector, (uint64_t)1 << (8 * lanes->size - 1));
}

static IrValue compare_floats(const Lanes *lanes, NodeKind kind, IrValue left, IrValue right) {
    bool is_swapped = kind == NODE_GREATER || kind == NODE_GREATER_EQUAL;
    return apply(lanes,
                 kind == NODE_EQUAL       ? LANES_FLOAT_EQUAL
                 : kind == NODE_NOT_EQUAL ? LANES_FLOAT_UNEQUAL
                 : kind <= NODE_GREATER   ? LANES_FLOAT_LESS
                                          : LANES_FLOAT_NOT_GREATER,
                 is_swapped ? right : left, is_swapped ? left : right);
}

static IrValue compare_integers(const Lanes *lanes, NodeKind kind, bool is_signed, IrValue left,
                                IrValue right) {
    LaneOperation operation = kind >= NODE_EQUAL ? LANES_EQUAL : LANES_GREATER;
    if (!find(lanes, operation))
        return IR_NO_VALUE;
    if (operation == LANES_GREATER && !is_signed && find(lanes, LANES_GREATER_UNSIGNED)) {
        operation = LANES_GREATER_UNSIGNED;
    } else if (operation == LANES_GREATER && !is_signed) {
        left = flip_signs(lanes, left);
        right = flip_signs(lanes, right);
    }
    bool is_swapped = kind == NODE_LESS || kind == NODE_GREATER_EQUAL;
    IrValue mask = apply(lanes, operation, is_swapped ? right : left, is_swapped ? left : right);
    return kind <= NODE_GREATER || kind == NODE_EQUAL ? mask
                                                      : with(lanes, IR_XOR, mask, UINT64_MAX);
}

static IrValue shift_by_number(const Lanes *lanes, LaneOperation operation, IrValue vector,
                               unsigned count) {
    const LaneInstruction *row = find(lanes, operation);
    if (!row)
        return IR_NO_VALUE;
    return ir_intrinsic(&lanes->l->ir, lanes->type,
                        &(IrIntrinsic){str_from(row->name), .values = {vector}, .value_count = 1,
                                       .largest = UINT8_MAX, .immediate = count});
}

// With no instruction for them, bytes are shifted in pairs, and lose the bits that have crossed
// over.
static IrValue shift_by_scalar(const Lanes *lanes, LaneOperation operation, IrValue vector,
                               IrValue count) {
    int64_t bits;
    count = lower_resize(lanes->l, count, false, IR_I32);
    if (!ir_is_constant(&lanes->l->ir, count, &bits) || bits <= 0 || bits >= 8 * lanes->size)
        return apply(lanes, operation + (LANES_SHIFT_ALL_LEFT - LANES_SHIFT_LEFT), vector, count);
    if (lanes->size != 1 || operation == LANES_SHIFT_SIGNED || find(lanes, operation))
        return shift_by_number(lanes, operation, vector, bits);
    vector = shift_by_number(&(Lanes){lanes->l, lanes->type, 2}, operation, vector, bits);
    return vector ? with(lanes, IR_AND, vector,
                         operation == LANES_SHIFT_LEFT ? UINT8_MAX << bits : UINT8_MAX >> bits)
                  : IR_NO_VALUE;
}

static IrValue shift(const Lanes *lanes, LaneOperation operation, IrValue vector, IrValue counts,
                     IrValue count) {
    return count ? shift_by_scalar(lanes, operation, vector, count)
                 : apply(lanes, operation + (LANES_SHIFT_EACH_LEFT - LANES_SHIFT_LEFT), vector,
                         counts);
}

// Multiplies the even and the odd lanes apart, each in lanes of twice the size.
static IrValue multiply(const Lanes *lanes, IrValue left, IrValue right) {
    Lanes pairs = {lanes->l, lanes->type, 2 * lanes->size};
    LaneOperation operation = lanes->size == 1 ? LANES_MULTIPLY : LANES_MULTIPLY_HALVES;
    if (find(lanes, LANES_MULTIPLY) || !find(&pairs, operation))
        return apply(lanes, LANES_MULTIPLY, left, right);
    IrFunction *ir = &lanes->l->ir;
    unsigned width = 8 * lanes->size;
    IrValue even =
        with(&pairs, IR_AND, apply(&pairs, operation, left, right), ((uint64_t)1 << width) - 1);
    left = shift_by_number(&pairs, LANES_SHIFT_RIGHT, left, width);
    right = shift_by_number(&pairs, LANES_SHIFT_RIGHT, right, width);
    return ir_binary(
        ir, IR_OR, even,
        shift_by_number(&pairs, LANES_SHIFT_LEFT, apply(&pairs, operation, left, right), width));
}

IrValue lower_lanes_operation(Lowering *l, NodeKind kind, const Type *type, Operand left,
                              IrValue right, IrValue right_element) {
    Lanes lanes;
    const Type *element = left.type->base;
    if (!find_lanes(l, left.type, &lanes))
        return IR_NO_VALUE;
    lanes.type = lower_type(l, type);
    if (type_is_floating(element))
        return is_comparison(kind) ? compare_floats(&lanes, kind, left.value, right) : IR_NO_VALUE;
    switch (kind) {
    case NODE_LESS ... NODE_NOT_EQUAL:
        return compare_integers(&lanes, kind, element->is_signed, left.value, right);
    case NODE_ADD:
        return apply(&lanes, LANES_ADD, left.value, right);
    case NODE_SUBTRACT:
        return apply(&lanes, LANES_SUBTRACT, left.value, right);
    case NODE_AND:
        return apply(&lanes, LANES_AND, left.value, right);
    case NODE_OR:
        return apply(&lanes, LANES_OR, left.value, right);
    case NODE_XOR:
        return apply(&lanes, LANES_XOR, left.value, right);
    case NODE_MULTIPLY:
        return multiply(&lanes, left.value, right);
    case NODE_SHIFT_LEFT:
        return shift(&lanes, LANES_SHIFT_LEFT, left.value, right, right_element);
    case NODE_SHIFT_RIGHT:
        return shift(&lanes, element->is_signed ? LANES_SHIFT_SIGNED : LANES_SHIFT_RIGHT,
                     left.value, right, right_element);
    default:
        return IR_NO_VALUE;
    }
}

IrValue lower_lanes_unary(Lowering *l, NodeKind kind, const Type *type, IrValue value) {
    Lanes lanes;
    if (!find_lanes(l, type, &lanes))
        return IR_NO_VALUE;
    if (!type_is_floating(type->base))
        return kind == NODE_NEGATE ? combine(&lanes, IR_SUB, repeated(&lanes, 0), value)
                                   : with(&lanes, IR_XOR, value, UINT64_MAX);
    Lanes bits = {l, lanes.type - (IR_F32X4 - IR_I32X4), lanes.size};
    value = flip_signs(&bits, ir_convert(&l->ir, IR_BITCAST, bits.type, value));
    return ir_convert(&l->ir, IR_BITCAST, lanes.type, value);
}

IrValue lower_lanes_conversion(Lowering *l, const Type *type, Operand vector) {
    const Type *from = vector.type->base, *to = type->base;
    bool to_float = type_is_floating(to);
    Lanes lanes;
    if (type->size < 16 || from->size != to->size || to_float == type_is_floating(from) ||
        !(to_float ? from : to)->is_signed || !find_lanes(l, type, &lanes))
        return IR_NO_VALUE;
    return apply(&lanes, to_float ? LANES_TO_FLOAT : LANES_FROM_FLOAT, vector.value, IR_NO_VALUE);
}
