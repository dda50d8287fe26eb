// Functions with the ms_abi attribute. Windows' convention has one word for each argument: an
// aggregate of 1, 2, 4 or 8 bytes goes as an integer, and anything else that does not fit as the
// address of a copy. A result that does not fit goes to an address that is passed first.
#include "lower/lowering.h"

enum { WORD_SIZE = 8 };

// The scalar in which something travels, or IR_VOID if it goes through memory.
static IrType carrier_of(IrPassed passed) {
    uint64_t size = passed.shape ? passed.shape->size : ir_types[passed.type].size;
    if (!is_integer_size(size, WORD_SIZE))
        return IR_VOID;
    return passed.shape || passed.type == IR_F16 ? ir_sized_integer(size) : passed.type;
}

static IrType result_carrier(IrPassed result) {
    return result.type == IR_I128 || (result.type >= IR_I8X16 && !ir_is_wide_vector(result.type))
               ? IR_I64X2
               : carrier_of(result);
}

static bool is_returned_in_memory(IrPassed result) {
    bool has_bytes = result.shape ? result.shape->size != 0 : result.type != IR_VOID;
    return has_bytes && result_carrier(result) == IR_VOID;
}

static IrPassed scalar(IrType type, IrValue value, bool is_signed) {
    return (IrPassed){.value = value, .type = type, .is_signed = is_signed};
}

static IrValue recast(Lowering *l, IrValue value, IrType type) {
    return ir_type_of(&l->ir, value) == type ? value : ir_convert(&l->ir, IR_BITCAST, type, value);
}

static IrValue packed(Lowering *l, IrPassed passed, IrType carrier) {
    return passed.shape ? ir_load(&l->ir, carrier, passed.value, 0, false)
                        : recast(l, passed.value, carrier);
}

static IrValue room_for(Lowering *l, IrPassed passed) {
    uint64_t size = passed.shape ? passed.shape->size : ir_types[passed.type].size;
    uint32_t alignment = MAX(passed.shape ? passed.shape->alignment : 1, 2 * WORD_SIZE);
    return ir_slot_address(&l->ir, ir_block(&l->ir, size, alignment));
}

static IrPassed as_word(Lowering *l, IrPassed argument) {
    IrType carrier = carrier_of(argument);
    if (carrier != IR_VOID)
        return scalar(carrier, packed(l, argument, carrier), argument.is_signed);
    IrValue copy = room_for(l, argument);
    if (!argument.shape)
        ir_store(&l->ir, copy, 0, argument.value, false);
    else if (argument.shape->size != 0)
        ir_copy(&l->ir, copy, argument.value, argument.shape->size);
    return scalar(IR_POINTER, copy, false);
}

IrValue lower_windows_call(Lowering *l, IrValue callee, const Type *type, IrValue destination,
                           uint32_t first, unsigned flags, IrValue *call) {
    IrPassed result = lower_passed(l, type, destination);
    IrPassed *words = NEW_ARRAY(&l->scratch, IrPassed, l->arguments.count - first + 1);
    uint32_t count = 0;
    bool is_in_memory = is_returned_in_memory(result);
    if (is_in_memory)
        words[count++] =
            scalar(IR_POINTER, result.shape ? destination : room_for(l, result), false);
    for (uint32_t i = first; i < l->arguments.count; i++)
        words[count++] = as_word(l, l->arguments.items[i]);
    IrType carrier = result_carrier(result);
    *call = ir_call(&l->ir, callee, scalar(carrier, IR_NO_VALUE, result.is_signed), words, count,
                    flags | IR_CALL_WINDOWS);
    if (is_in_memory)
        return lower_read(l, words[0].value, type);
    if (result.shape && carrier != IR_VOID)
        ir_store(&l->ir, destination, 0, *call, false);
    return result.type == IR_VOID ? destination : recast(l, *call, result.type);
}

static void receive(Lowering *l, const Decl *parameter, IrSlot slot) {
    const Type *type = parameter->type;
    IrPassed passed = lower_passed(l, type, IR_NO_VALUE);
    IrValue value = ir_get(&l->ir, slot);
    lower_allocate(l, parameter, l->ir.scope);
    Lvalue local = lower_local(l, parameter);
    if (carrier_of(passed) == IR_VOID)
        lower_store(l, local, type, lower_read(l, value, type));
    else if (passed.shape)
        ir_store(&l->ir, lower_address(l, local), 0, value, false);
    else
        lower_store(l, local, type, lower_wrap(l, recast(l, value, passed.type), type));
}

void lower_windows_entry(Lowering *l) {
    const Function *function = l->activation->function;
    IrFunction *ir = &l->ir;
    uint32_t hidden = is_returned_in_memory(ir->result);
    ir->result =
        scalar(hidden ? IR_POINTER : result_carrier(ir->result), IR_NO_VALUE, ir->result.is_signed);
    if (hidden)
        ir_parameter(ir, scalar(IR_POINTER, IR_NO_VALUE, false));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        IrType carrier = carrier_of(lower_passed(l, function->parameters[i]->type, IR_NO_VALUE));
        ir_parameter(ir, scalar(carrier != IR_VOID ? carrier : IR_POINTER, IR_NO_VALUE, false));
    }
    for (uint32_t i = 0; i < function->parameter_count; i++)
        receive(l, function->parameters[i], ir->parameters.items[hidden + i].value);
    lower_prepare_exit(l, l->activation->scope);
}

IrValue lower_windows_result(Lowering *l, IrValue value) {
    const Type *type = l->activation->function->type->base->unqualified;
    IrPassed result = lower_passed(l, type, value);
    if (l->ir.result.type == IR_VOID)
        return IR_NO_VALUE;
    if (!is_returned_in_memory(result))
        return packed(l, result, l->ir.result.type);
    IrValue address = ir_get(&l->ir, l->ir.parameters.items[0].value);
    lower_write(l, address, type, value);
    return address;
}

IrValue lower_windows_argument(Lowering *l, const Type *type, IrValue list) {
    IrValue word = ir_load(&l->ir, IR_POINTER, list, 0, false);
    ir_store(&l->ir, list, 0, lower_with(l, IR_ADD, word, WORD_SIZE), false);
    bool is_copy = carrier_of(lower_passed(l, type, IR_NO_VALUE)) == IR_VOID;
    return lower_read(l, is_copy ? ir_load(&l->ir, IR_POINTER, word, 0, false) : word, type);
}
