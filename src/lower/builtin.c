// The built-in functions that are left for run time, except the atomic ones.
#include "c/builtin.h"
#include "lower/sanitize/hooks.h"

// All ones if the integer is negative, and otherwise zero.
static IrValue sign_mask(Lowering *l, Operand x) {
    return lower_with(l, IR_SAR, x.value, x.type->width - 1);
}

static IrValue bit_operation(Lowering *l, BuiltinOperation operation, Operand x) {
    IrFunction *ir = &l->ir;
    switch (operation) {
    case BUILTIN_CLZ:
        return ir_unary(ir, IR_CLZ, x.value);
    case BUILTIN_CTZ:
        return ir_unary(ir, IR_CTZ, x.value);
    case BUILTIN_CLRSB: {
        IrValue folded = ir_binary(ir, IR_XOR, x.value, sign_mask(l, x));
        return ir_unary(ir, IR_CLZ, lower_with(l, IR_OR, lower_with(l, IR_SHL, folded, 1), 1));
    }
    case BUILTIN_FFS: {
        // The top bit keeps the count defined, and the mask makes zero of zero.
        IrValue nonzero =
            lower_with(l, IR_OR, x.value, (int64_t)(UINT64_C(1) << (x.type->width - 1)));
        IrValue place =
            lower_with(l, IR_ADD, lower_resize(l, ir_unary(ir, IR_CTZ, nonzero), false, IR_I32), 1);
        return ir_binary(ir, IR_AND, place,
                         ir_unary(ir, IR_NEG, lower_truth(l, x.value, x.type, true)));
    }
    case BUILTIN_POPCOUNT:
        return ir_unary(ir, IR_POPCOUNT, x.value);
    case BUILTIN_PARITY:
        return lower_with(l, IR_AND, ir_unary(ir, IR_POPCOUNT, x.value), 1);
    case BUILTIN_BSWAP:
        return ir_unary(ir, IR_BSWAP, x.value);
    default: {
        IrValue sign = sign_mask(l, x);
        return ir_binary(ir, IR_SUB, ir_binary(ir, IR_XOR, x.value, sign), sign);
    }
    }
}

static IrValue checked_arithmetic(Lowering *l, BuiltinOperation operation, const Operand *x) {
    NodeKind kind = operation == BUILTIN_ADD_OVERFLOW        ? NODE_ADD
                    : operation == BUILTIN_SUBTRACT_OVERFLOW ? NODE_SUBTRACT
                                                             : NODE_MULTIPLY;
    bool stores = x[2].type->kind == TYPE_POINTER;
    const Type *type = stores ? x[2].type->base : x[2].type;
    IrValue result;
    IrValue overflows = lower_overflow(l, kind, type, x[0], x[1], &result);
    if (stores)
        lower_store(l, lvalue_at(x[2].value), type, result);
    return lower_resize(l, overflows, false, IR_I8);
}

static IrValue bits_of(Lowering *l, Operand x) {
    return ir_convert(&l->ir, IR_BITCAST, ir_sized_integer(x.type->size), x.value);
}

static IrValue copy_sign(Lowering *l, Operand size, Operand sign) {
    int64_t largest = INT64_MAX >> (64 - 8 * size.type->size);
    IrValue kept = lower_with(l, IR_AND, bits_of(l, size), largest);
    IrValue bits =
        ir_binary(&l->ir, IR_OR, kept, lower_with(l, IR_AND, bits_of(l, sign), ~largest));
    return ir_convert(&l->ir, IR_BITCAST, lower_type(l, size.type), bits);
}

static IrValue sign_bit(Lowering *l, Operand x) {
    if (x.type->format == FLOAT_BINARY32 || x.type->format == FLOAT_BINARY64)
        return lower_resize(l, lower_with(l, IR_SHR, bits_of(l, x), 8 * (int64_t)x.type->size - 1),
                            false, IR_I32);
    int32_t size =
        x.type->format == FLOAT_EXTENDED80 ? EXTENDED_FLOAT_BYTES : (int32_t)x.type->size;
    IrValue top = ir_load(&l->ir, IR_I8, lower_copy(l, x.type, x.value), size - 1, false);
    return lower_with(l, IR_SHR, lower_resize(l, top, false, IR_I32), 7);
}

static IrValue next_argument(Lowering *l, const Type *type, IrValue list) {
    IrValue copy = is_aggregate(l, type) ? lower_temporary(l, type) : IR_NO_VALUE;
    IrPassed wanted = lower_passed(l, type, copy);
    wanted.may_be_wide = false;
    IrValue value = ir_va_arg(&l->ir, list, wanted);
    return copy != IR_NO_VALUE ? copy : lower_wrap(l, value, type);
}

// The block lasts until the function returns, so no scope may now move the stack back past it.
static IrValue allocate_on_stack(Lowering *l, IrValue size, uint32_t alignment) {
    IrValue block = lower_alloca(l, size, alignment);
    for (uint32_t i = 0; i < l->guards.count; i++)
        if (!l->guards.items[i].guard->cleanup)
            ir_set(&l->ir, l->guards.items[i].saved_stack, ir_stack_save(&l->ir));
    return block;
}

// The functions of numbers and vectors, and the atomic ones.
static IrValue compute(Lowering *l, const Node *node, const Operand *x, uint32_t count) {
    IrFunction *ir = &l->ir;
    BuiltinOperation operation = node->operation;
    switch (operation) {
    case BUILTIN_CLZ ... BUILTIN_ABS:
        return lower_resize(l, bit_operation(l, operation, x[0]), false, lower_type(l, node->type));
    case BUILTIN_ADD_OVERFLOW ... BUILTIN_MULTIPLY_OVERFLOW:
        return checked_arithmetic(l, operation, x);
    case BUILTIN_FABS:
        return ir_convert(ir, IR_FLOAT_TO_FLOAT, lower_type(l, node->type),
                          ir_unary(ir, IR_FABS, lower_widen_half(l, x[0].value)));
    case BUILTIN_SIGNBIT:
        return sign_bit(l, x[0]);
    case BUILTIN_COPYSIGN:
        return copy_sign(l, x[0], x[1]);
    case BUILTIN_UNORDERED:
        return ir_compare(ir, IR_UNORDERED, x[0].value, x[1].value);
    case BUILTIN_CONVERT_VECTOR:
        return lower_convert_elements(l, node->type, x[0]);
    case BUILTIN_SHUFFLE:
        return lower_shuffle(l, node->type, x[0], count == 3 ? x[1] : (Operand){0}, x[count - 1]);
    case BUILTIN_INSTRUCTION:
        return lower_instruction(l, node, x, count);
    default:
        return lower_atomic_builtin(l, node, x, count);
    }
}

static NO_INLINE IrValue apply(Lowering *l, const Node *node, const Operand *x, uint32_t count) {
    IrFunction *ir = &l->ir;
    BuiltinOperation operation = node->operation;
    switch (operation) {
    case BUILTIN_VA_START:
        ir_va_start(ir, x[0].value);
        return IR_NO_VALUE;
    case BUILTIN_VA_ARG:
        return next_argument(l, node->type, x[0].value);
    case BUILTIN_WINDOWS_VA_ARG:
        return lower_windows_argument(l, node->type, x[0].value);
    case BUILTIN_VA_ARG_PACK:
    case BUILTIN_VA_ARG_PACK_LENGTH:
        if (operation == BUILTIN_VA_ARG_PACK || !l->activation->caller)
            diag_error(l->diag, node->position, "invalid use of '__builtin_va_arg_pack%s ()'",
                       operation == BUILTIN_VA_ARG_PACK ? "" : "_len");
        return ir_integer(ir, IR_I32, l->activation->extra_count);
    case BUILTIN_ALLOCA:
        return allocate_on_stack(l, x[0].value,
                                 count > 1 ? constant_of(l, x[1]) / 8
                                           : l->dialect->machine->largest_alignment);
    case BUILTIN_FRAME_ADDRESS:
        return ir_frame_address(ir, constant_of(l, x[0]));
    case BUILTIN_RETURN_ADDRESS:
        return ir_return_address(ir, constant_of(l, x[0]));
    case BUILTIN_OF_MACHINE:
        ir->position = node->position;
        return lower_machine_builtin(l, &l->dialect->machine->builtins[constant_of(l, x[0])],
                                     node->type, x + 1, count - 1);
    case BUILTIN_CLEAR_PADDING:
        lower_clear_padding(l, x[0].value, x[0].type->base);
        return IR_NO_VALUE;
    case BUILTIN_TRAP:
        ir_trap(ir);
        return IR_NO_VALUE;
    case BUILTIN_UNREACHABLE:
        ir_unreachable(ir);
        return IR_NO_VALUE;
    case BUILTIN_ARRAY_LENGTH:
        return x[0].value;
    case BUILTIN_COPY:
    case BUILTIN_ZERO:
        if (constant_of(l, x[2]) != 0 && operation == BUILTIN_COPY)
            ir_copy(ir, x[0].value, x[1].value, constant_of(l, x[2]));
        else if (constant_of(l, x[2]) != 0)
            ir_zero(ir, x[0].value, constant_of(l, x[2]));
        return x[0].value;
    default:
        return compute(l, node, x, count);
    }
}

NO_INLINE IrValue lower_builtin(Lowering *l, const Node *node) {
    if (node->operation >= BUILTIN_EXPECT && node->operation <= BUILTIN_PREFETCH)
        return lower_hint(l, node);
    Operand *operands = NEW_ARRAY(&l->scratch, Operand, BUILTIN_MOST_ARGUMENTS);
    uint32_t count = 0;
    for (const Node *argument = node_left(node); argument; argument = node_next(argument))
        operands[count++] = (Operand){lower_value(l, argument), argument->type};
    if (UNLIKELY(l->checks))
        sanitize_builtin(l, node, operands);
    return apply(l, node, operands, count);
}
