// Building arithmetic. Constants are folded, and what remains is given one form, so that code
// generators have fewer patterns to match: constants second, no subtraction of a constant, and
// shifts and masks for powers of two.
#include "ir/arithmetic.h"

#include "ir/builder.h"

// Sign extension keeps the order of unsigned numbers too.
static bool holds(IrOperation comparison, int64_t left, int64_t right) {
    switch (comparison) {
    case IR_EQ:
        return left == right;
    case IR_NE:
        return left != right;
    case IR_SLT:
        return left < right;
    case IR_SGE:
        return left >= right;
    case IR_SGT:
        return left > right;
    case IR_SLE:
        return left <= right;
    case IR_ULT:
        return (uint64_t)left < (uint64_t)right;
    case IR_UGE:
        return (uint64_t)left >= (uint64_t)right;
    case IR_UGT:
        return (uint64_t)left > (uint64_t)right;
    default:
        return (uint64_t)left <= (uint64_t)right;
    }
}

bool ir_fold(IrOperation operation, IrType type, int64_t left, int64_t right, uint64_t *result) {
    uint64_t a = ir_without_sign(type, left);
    uint64_t b = ir_without_sign(type, right);
    bool may_trap = right == 0 || right == -1;
    bool shifts_too_far = (uint64_t)right >= 8 * (uint64_t)ir_types[type].size;
    switch (operation) {
    case IR_ADD:
        *result = a + b;
        return true;
    case IR_SUB:
        *result = a - b;
        return true;
    case IR_AND:
        *result = a & b;
        return true;
    case IR_OR:
        *result = a | b;
        return true;
    case IR_XOR:
        *result = a ^ b;
        return true;
    case IR_MUL:
        *result = a * b;
        return true;
    case IR_SDIV:
        *result = may_trap ? 0 : left / right;
        return !may_trap;
    case IR_SREM:
        *result = may_trap ? 0 : left % right;
        return !may_trap;
    case IR_UDIV:
        *result = b == 0 ? 0 : a / b;
        return b != 0;
    case IR_UREM:
        *result = b == 0 ? 0 : a % b;
        return b != 0;
    case IR_SHL:
        *result = a << (b & 63);
        return !shifts_too_far;
    case IR_SHR:
        *result = a >> (b & 63);
        return !shifts_too_far;
    case IR_SAR:
        *result = left >> (b & 63);
        return !shifts_too_far;
    case IR_EQ ... IR_ULE:
        *result = holds(operation, left, right);
        return true;
    default:
        return false;
    }
}

static ALWAYS_INLINE IrValue append_pair(IrFunction *function, IrOperation operation, IrType type,
                                         IrValue left, IrValue right) {
    ir_use(function, left);
    return ir_append(function, operation, type, false, left, ir_use(function, right), 0);
}

static ALWAYS_INLINE IrValue binary_with_constant(IrFunction *function, IrOperation operation,
                                                  IrType type, IrValue left, IrValue right,
                                                  int64_t bits) {
    int64_t left_bits;
    uint64_t result;
    if (ir_is_constant(function, left, &left_bits) &&
        ir_fold(operation, type, left_bits, bits, &result))
        return ir_integer(function, type, (int64_t)result);
    uint64_t number = ir_without_sign(type, bits);
    switch (operation) {
    case IR_SUB:
        operation = IR_ADD;
        right = ir_integer(function, type, (int64_t)-number);
        __attribute__((fallthrough));
    case IR_ADD:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
        if (bits == 0)
            return left;
        break;
    case IR_MUL:
    case IR_UDIV:
    case IR_SDIV:
        if (number == 1)
            return left;
        if (operation != IR_SDIV && is_power_of_two(number)) {
            operation = operation == IR_MUL ? IR_SHL : IR_SHR;
            right = ir_integer(function, IR_I32, __builtin_ctzll(number));
        }
        break;
    case IR_UREM:
        if (is_power_of_two(number)) {
            operation = IR_AND;
            right = ir_integer(function, type, (int64_t)(number - 1));
        }
        break;
    default:
        break;
    }
    return append_pair(function, operation, type, left, right);
}

IrValue ir_binary(IrFunction *function, IrOperation operation, IrValue left, IrValue right) {
    IrType type = ir_type_of(function, left);
    int64_t bits;
    if (ir_is_small_integer(type)) {
        if (ir_is_constant(function, right, &bits))
            return binary_with_constant(function, operation, type, left, right, bits);
        if (ir_is_constant(function, left, &bits) && ir_operations[operation].traits & IR_COMMUTES)
            return ir_binary(function, operation, right, left);
    }
    return append_pair(function, operation, type, left, right);
}

IrValue ir_compare(IrFunction *function, IrOperation operation, IrValue left, IrValue right) {
    int64_t left_bits;
    if (!ir_is_constant(function, left, &left_bits) || operation > IR_ULE)
        return append_pair(function, operation, IR_I32, left, right);
    int64_t right_bits;
    uint64_t result;
    if (ir_is_constant(function, right, &right_bits) &&
        ir_fold(operation, ir_type_of(function, left), left_bits, right_bits, &result))
        return ir_integer(function, IR_I32, (int64_t)result);
    return append_pair(function, ir_mirrored(operation), IR_I32, right, left);
}

IrValue ir_unary(IrFunction *function, IrOperation operation, IrValue operand) {
    IrType type = ir_type_of(function, operand);
    int64_t bits;
    if (operation <= IR_NOT && ir_is_constant(function, operand, &bits))
        return ir_integer(function, type, operation == IR_NOT ? ~bits : (int64_t) - (uint64_t)bits);
    return ir_append(function, operation, type, false, ir_use(function, operand), 0, 0);
}

IrValue ir_convert(IrFunction *function, IrOperation operation, IrType type, IrValue operand) {
    IrType from = ir_type_of(function, operand);
    if (from == type)
        return operand;
    int64_t bits;
    if (operation <= IR_TRUNCATE && ir_is_constant(function, operand, &bits))
        return operation == IR_ZEXT ? ir_constant(function, type, ir_without_sign(from, bits), 0)
                                    : ir_integer(function, type, bits);
    // A double holds exactly every integer that is within the range of an IR_F16.
    if (type == IR_F16 && ir_is_small_integer(from) && operation != IR_BITCAST)
        return ir_convert(function, IR_FLOAT_TO_FLOAT, type,
                          ir_convert(function, operation, IR_F64, operand));
    if (from == IR_F16 && ir_is_small_integer(type) && operation != IR_BITCAST)
        operand = ir_convert(function, IR_FLOAT_TO_FLOAT, IR_F32, operand);
    return ir_append(function, operation, type, false, ir_use(function, operand), 0, 0);
}
