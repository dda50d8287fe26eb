// The rules of the quick generator for AArch64: what selects each operation, and the pass's hooks.
#include "target/aarch64/quick_call.h"

#include "codegen/quick/asm.h"

// The number that gcc's traps have.
enum { TRAP_CODE = 1000 };

static void jump(Quick *quick, ObjSymbol target) {
    a64_jump(quick->stream, A64_ALWAYS, target);
}

static void trap(Quick *quick) {
    emit(quick, A64_BRK | a64_half_word(TRAP_CODE, 0));
}

static void spill(Quick *quick, IrType type, int32_t offset, unsigned from) {
    a64_store_to(quick, type, a64_in_frame(offset), from);
}

static const QuickRules rules = {
    .selectors =
        {
            [IR_GET] = a64_quick_get,
            [IR_LOAD... IR_VOLATILE_LOAD] = a64_quick_read,
            [IR_ADD... IR_XOR] = a64_quick_arithmetic,
            [IR_MUL] = a64_quick_multiply,
            [IR_SDIV... IR_UREM] = a64_quick_divide,
            [IR_SHL... IR_SAR] = a64_quick_shift,
            [IR_FADD... IR_FDIV] = a64_quick_float_arithmetic,
            [IR_EQ... IR_UMUL_OVERFLOWS] = a64_quick_truth,
            [IR_NEG... IR_BSWAP] = a64_quick_unary,
            [IR_FNEG... IR_SQRT] = a64_quick_float_unary,
            [IR_SEXT... IR_ZEXT] = a64_quick_extend,
            [IR_TRUNCATE] = a64_quick_truncate,
            [IR_SIGNED_TO_FLOAT... IR_FLOAT_TO_FLOAT] = a64_quick_convert,
            [IR_BITCAST] = a64_quick_bitcast,
            [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = a64_quick_intrinsic,
            [IR_ALLOCA] = a64_quick_alloca,
            [IR_STACK_SAVE] = a64_quick_stack_save,
            [IR_THREAD_ADDRESS] = a64_quick_thread_address,
            [IR_FRAME_ADDRESS... IR_RETURN_ADDRESS] = a64_quick_frame_address,
            [IR_VA_ARG] = a64_quick_va_arg,
            [IR_ATOMIC_LOAD] = a64_quick_atomic_load,
        },
    .actions =
        {
            [IR_SET] = a64_quick_set,
            [IR_STORE... IR_VOLATILE_STORE] = a64_quick_write,
            [IR_COPY] = a64_quick_copy,
            [IR_ZERO] = a64_quick_zero,
            [IR_BRANCH] = a64_quick_branch,
            [IR_SWITCH] = a64_quick_switch,
            [IR_INDIRECT_JUMP] = a64_quick_indirect_jump,
            [IR_STACK_RESTORE] = a64_quick_stack_restore,
            [IR_RETURN] = a64_quick_return,
            [IR_CALL] = quick_call,
            [IR_EXCEPTION] = quick_exception,
            [IR_VA_START] = a64_quick_va_start,
            [IR_ASM] = quick_asm,
            [IR_ATOMIC_STORE] = a64_quick_atomic_store,
            [IR_ATOMIC_EXCHANGE... IR_COMPARE_EXCHANGE] = a64_quick_atomic_update,
            [IR_FENCE] = a64_quick_fence,
        },
    .general = GENERAL_REGISTERS,
    .vector = VECTOR_REGISTERS | ONLY(SPARE_VECTOR),
    .general_spare = SPARE,
    .vector_spare = SPARE_VECTOR,
    .enter = a64_quick_enter,
    .leave = a64_quick_leave,
    .mark_landing = a64_mark_landing,
    .marks_cases = true,
    .jump = jump,
    .trap = trap,
    .move = a64_move,
    .spill = spill,
    .load = a64_load_value,
    .branch_on_case = a64_branch_on_case,
    .subtract_case = a64_subtract_case,
    .jump_through_table = a64_jump_through_table,
    .calls = &a64_call_rules,
    .asm_moves = &a64_asm_moves,
};

CodeGenerator *a64_create_quick_generator(Stream *stream, const Dialect *dialect) {
    Quick *quick = &NEW(stream->object->arena, A64Quick)->quick;
    quick_init(quick, &rules, stream, dialect);
    return &quick->generator;
}
