// Variable arguments, as in section 3.5.7 of the System V psABI, and under Windows.
#include "target/x86_64/quick.h"

// %al tells whether any vector register holds an argument.
void x86_save_argument_registers(Quick *quick, X86Operand area, uint32_t size) {
    for (unsigned i = quick->named.integers; i < MIN(size / 8, X86_INTEGER_ARGUMENTS); i++)
        x86_store(quick, IR_I64, x86_displaced(area, 8 * i),
                  x86_register(x86_integer_arguments[i]));
    if (size <= X86_SAVED_VECTORS_START || !x86_has_vectors(quick))
        return;
    ObjSymbol done = quick_new_label(quick);
    emit_registers(quick, X86_TEST_RM_R, 1, X86_RAX, X86_RAX);
    x86_jump(quick->stream, X86_CC_E, done);
    for (unsigned i = quick->named.vectors; i < X86_VECTOR_ARGUMENTS; i++)
        x86_store(quick, IR_I8X16, x86_displaced(area, X86_SAVED_VECTORS_START + 16 * i),
                  x86_register(X86_XMM0 + i));
    stream_define(quick->stream, done);
}

// Where the caller has put the arguments that go on the stack: above the stub's frame, if any.
static X86Operand caller_arguments(Quick *quick, X86Register spare) {
    if (!quick->function->realigns_stack)
        return x86_in_frame(FIRST_STACK_PARAMETER);
    x86_move(quick, IR_POINTER, spare, x86_in_frame(0));
    return x86_memory(spare, FIRST_STACK_PARAMETER);
}

// The unnamed arguments in registers join the others, in the room that the caller has left.
void x86_save_windows_arguments(Quick *quick) {
    X86Operand arguments = caller_arguments(quick, X86_R11);
    for (unsigned i = quick->named.position; i < X86_WINDOWS_ARGUMENTS; i++)
        x86_store(quick, IR_I64, x86_displaced(arguments, 8 * i),
                  x86_register(x86_windows_arguments[i]));
}

static X86Operand take_list(Quick *quick, IrValue address) {
    X86Plan plan;
    x86_plan_block(quick, &plan, address, 0);
    return x86_take(quick, &plan);
}

static void store_address(Quick *quick, X86Operand to, X86Operand memory, X86Register carrier) {
    emit_to(quick, X86_LEA, 8, carrier, memory);
    x86_store(quick, IR_POINTER, to, x86_register(carrier));
}

void x86_quick_va_start(Quick *quick, IrValue value) {
    const AbiState *named = &quick->named;
    X86Operand list = take_list(quick, quick->code[value].a);
    X86Register carrier = quick_allocate(quick, IR_POINTER, NO_HINT);
    if (named->is_windows) {
        X86Operand next =
            x86_displaced(caller_arguments(quick, carrier), 8 * (int64_t)named->position);
        store_address(quick, list, next, carrier);
        return;
    }
    x86_store(quick, IR_I32, x86_displaced(list, X86_VA_INTEGER_OFFSET),
              x86_immediate(8 * named->integers));
    x86_store(quick, IR_I32, x86_displaced(list, X86_VA_VECTOR_OFFSET),
              x86_immediate(X86_SAVED_VECTORS_START + 16 * named->vectors));
    X86Operand unnamed =
        x86_displaced(caller_arguments(quick, carrier), (int64_t)named->stack_size);
    store_address(quick, x86_displaced(list, X86_VA_STACK_AREA), unnamed, carrier);
    store_address(quick, x86_displaced(list, X86_VA_SAVE_AREA), x86_in_frame(quick->save_area),
                  carrier);
}

static void jump_unless_saved(Quick *quick, X86Operand offset, unsigned bytes, unsigned end,
                              ObjSymbol label) {
    if (bytes == 0)
        return;
    emit2(quick, X86_CMP_RM_I, 4, offset, x86_immediate(end - bytes));
    x86_jump(quick->stream, X86_CC_A, label);
}

// Points `pointer` at the next saved register of the same kind as `reg`, and counts that as read.
static void next_saved_register(Quick *quick, X86Operand list, X86Register reg,
                                X86Register pointer) {
    X86Operand offset =
        x86_displaced(list, x86_is_vector(reg) ? X86_VA_VECTOR_OFFSET : X86_VA_INTEGER_OFFSET);
    x86_move(quick, IR_I32, pointer, offset);
    emit2(quick, X86_ADD_RM_I, 4, offset, x86_immediate(x86_is_vector(reg) ? 16 : 8));
    emit_to(quick, X86_ADD_R_RM, 8, pointer, x86_displaced(list, X86_VA_SAVE_AREA));
}

// Points `pointer` at an argument that came in registers. Two of them need not be neighbours.
static void find_saved_argument(Quick *quick, X86Operand list, const AbiPlace *place,
                                X86Register pointer) {
    if (place->registers[0] != X86_NO_REGISTER && place->registers[1] == X86_NO_REGISTER) {
        next_saved_register(quick, list, place->registers[0], pointer);
        return;
    }
    X86Operand copy = x86_temporary(quick);
    for (unsigned i = 0; i < 2; i++) {
        if (place->registers[i] == X86_NO_REGISTER)
            continue;
        next_saved_register(quick, list, place->registers[i], pointer);
        x86_move(quick, IR_I64, pointer, x86_memory(pointer, 0));
        x86_store(quick, IR_I64, x86_displaced(copy, 8 * i), x86_register(pointer));
    }
    emit_to(quick, X86_LEA, 8, pointer, copy);
}

static void find_stack_argument(Quick *quick, X86Operand list, const IrPassed *wanted,
                                X86Register pointer) {
    X86Operand next = x86_displaced(list, X86_VA_STACK_AREA);
    int64_t alignment = x86_stack_alignment(wanted);
    x86_move(quick, IR_POINTER, pointer, next);
    if (alignment > 8) {
        emit_number(quick, X86_ADD_RM_I, 8, pointer, alignment - 1);
        emit_number(quick, X86_AND_RM_I, 8, pointer, -alignment);
        x86_store(quick, IR_POINTER, next, x86_register(pointer));
    }
    emit2(quick, X86_ADD_RM_I, 8, next,
          x86_immediate((int32_t)align_up(x86_passed_size(wanted), 8)));
}

void x86_quick_va_arg(Quick *quick, IrValue value, X86Register hint) {
    const IrInstruction *instruction = &quick->code[value];
    const IrPassed *wanted = &quick->function->arguments.items[instruction->b];
    AbiState needs = {0};
    AbiPlace place = x86_place_argument(&needs, wanted);
    X86Plan target = {0};
    if (wanted->shape)
        x86_plan_block(quick, &target, instruction->c, 0);
    X86Operand list = take_list(quick, instruction->a);
    X86Register pointer = quick_allocate(quick, IR_POINTER, NO_HINT);
    ObjSymbol found = quick_new_label(quick);
    if (place.kind == ABI_REGISTERS) {
        ObjSymbol on_stack = quick_new_label(quick);
        jump_unless_saved(quick, x86_displaced(list, X86_VA_INTEGER_OFFSET), 8 * needs.integers,
                          X86_SAVED_VECTORS_START, on_stack);
        jump_unless_saved(quick, x86_displaced(list, X86_VA_VECTOR_OFFSET), 16 * needs.vectors,
                          X86_SAVE_AREA_SIZE, on_stack);
        find_saved_argument(quick, list, &place, pointer);
        x86_jump(quick->stream, X86_CC_ALWAYS, found);
        stream_define(quick->stream, on_stack);
    }
    find_stack_argument(quick, list, wanted, pointer);
    stream_define(quick->stream, found);
    quick->held = register_bit(pointer);
    if (wanted->shape)
        x86_copy_block(quick, x86_take(quick, &target), x86_memory(pointer, 0),
                       x86_passed_size(wanted));
    else
        x86_define_from(quick, value, x86_memory(pointer, 0), hint);
}
