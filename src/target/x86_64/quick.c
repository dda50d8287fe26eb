// The rules of the quick generator for x86-64: what selects each operation, and the pass's hooks.
#include "target/x86_64/quick.h"

#include "codegen/quick/asm.h"

X86Operand quick_literal(Quick *quick, unsigned size, uint64_t low, uint64_t high) {
    Literal literal = {.size = MAX(size, 4), .bits = {low, high}};
    return x86_symbol(quick_add_literal(quick, literal), X86_PLAIN, 0);
}

IrType quick_widest_vector_in(const IrFunction *function) {
    if (UNLIKELY(function->features & HAS_AVX))
        for (IrValue value = 0; value < function->instructions.count; value++)
            if (ir_is_wide_vector(function->instructions.items[value].type))
                return IR_I8X32;
    return IR_I8X16;
}

// Without vector registers, a value that needs one is an error. So is a struct that is passed in
// them.
static COLD void refuse_vectors(Quick *quick) {
    bool is_refused = quick->moves_vectors;
    for (IrValue value = 0; value < quick->function->instructions.count; value++) {
        IrType type = quick->code[value].type;
        is_refused |= type > IR_I64 && type != IR_I128 && type != IR_F80;
    }
    if (is_refused)
        diag_error(quick->stream->object->diag, quick->function->position,
                   "this function needs SSE registers, which are switched off");
}

static void enter(Quick *quick) {
    quick->widest_vector = quick_widest_vector_in(quick->function);
    quick_enter(quick);
}

static void leave(Quick *quick, bool is_reached) {
    quick_leave(quick, is_reached);
    if (UNLIKELY(!quick_has_vectors(quick)))
        refuse_vectors(quick);
}

static void jump(Quick *quick, ObjSymbol target) {
    x86_jump(quick->stream, X86_CC_ALWAYS, target);
}

static void trap(Quick *quick) {
    emit0(quick, X86_UD2);
}

static void move(Quick *quick, IrType type, unsigned to, unsigned from) {
    quick_move(quick, type, to, x86_register(from));
}

static void spill(Quick *quick, IrType type, int32_t offset, unsigned from) {
    quick_store(quick, type, in_frame(offset), x86_register(from));
}

static const QuickRules rules = {
    .selectors =
        {
            [IR_GET] = quick_get,
            [IR_LOAD... IR_VOLATILE_LOAD] = quick_read,
            [IR_ADD... IR_XOR] = quick_arithmetic,
            [IR_MUL] = quick_multiply,
            [IR_SDIV... IR_UREM] = quick_divide,
            [IR_SHL... IR_SAR] = quick_shift,
            [IR_FADD... IR_FDIV] = quick_float_arithmetic,
            [IR_EQ... IR_UMUL_OVERFLOWS] = quick_truth,
            [IR_NEG... IR_NOT] = quick_negate,
            [IR_CLZ... IR_POPCOUNT] = quick_count_bits,
            [IR_BSWAP] = quick_swap_bytes,
            [IR_FNEG... IR_FABS] = quick_float_sign,
            [IR_SQRT] = quick_square_root,
            [IR_SEXT... IR_ZEXT] = quick_extend,
            [IR_TRUNCATE] = quick_truncate,
            [IR_SIGNED_TO_FLOAT... IR_UNSIGNED_TO_FLOAT] = quick_integer_to_float,
            [IR_FLOAT_TO_SIGNED... IR_FLOAT_TO_UNSIGNED] = quick_float_to_integer,
            [IR_FLOAT_TO_FLOAT] = quick_float_to_float,
            [IR_BITCAST] = quick_bitcast,
            [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = quick_intrinsic,
            [IR_ALLOCA] = quick_alloca,
            [IR_STACK_SAVE] = quick_stack_save,
            [IR_THREAD_ADDRESS] = quick_thread_address,
            [IR_FRAME_ADDRESS... IR_RETURN_ADDRESS] = quick_frame_address,
            [IR_VA_ARG] = quick_va_arg,
            [IR_ATOMIC_LOAD] = quick_read,
        },
    .actions =
        {
            [IR_SET] = quick_set,
            [IR_STORE... IR_VOLATILE_STORE] = quick_write,
            [IR_COPY] = quick_copy,
            [IR_ZERO] = quick_zero,
            [IR_BRANCH] = quick_branch,
            [IR_SWITCH] = quick_switch,
            [IR_INDIRECT_JUMP] = quick_indirect_jump,
            [IR_RETURN] = quick_return,
            [IR_CALL] = quick_call,
            [IR_EXCEPTION] = quick_exception,
            [IR_ASM] = quick_asm,
            [IR_STACK_RESTORE] = quick_stack_restore,
            [IR_VA_START] = quick_va_start,
            [IR_ATOMIC_STORE] = quick_atomic_store,
            [IR_ATOMIC_EXCHANGE... IR_ATOMIC_NAND] = quick_atomic_update,
            [IR_COMPARE_EXCHANGE] = quick_compare_exchange,
            [IR_FENCE] = quick_fence,
        },
    .general = GENERAL_REGISTERS,
    .vector = VECTOR_REGISTERS,
    .general_spare = X86_RAX,
    .vector_spare = SPARE_VECTOR,
    .enter = enter,
    .leave = leave,
    .jump = jump,
    .trap = trap,
    .mark_landing = x86_mark_landing,
    .move = move,
    .spill = spill,
    .load = quick_load,
    .branch_on_case = quick_branch_on_case,
    .subtract_case = quick_subtract_case,
    .jump_through_table = quick_jump_through_table,
    .calls = &x86_call_rules,
    .asm_moves = &x86_asm_moves,
};

CodeGenerator *x86_create_quick_generator(Stream *stream, const Dialect *dialect) {
    Quick *quick = &NEW(stream->object->arena, X86Quick)->quick;
    quick_init(quick, &rules, stream, dialect);
    return &quick->generator;
}
