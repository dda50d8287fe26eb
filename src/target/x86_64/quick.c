// The rules of the quick generator for x86-64: what selects each operation, and the pass's hooks.
#include "target/x86_64/quick.h"

#include "codegen/quick/asm.h"

X86Operand x86_literal(Quick *quick, unsigned size, uint64_t low, uint64_t high) {
    Literal literal = {.size = MAX(size, 4), .bits = {low, high}};
    return x86_symbol(quick_add_literal(quick, literal), X86_PLAIN, 0);
}

IrType x86_widest_vector_in(const IrFunction *function) {
    if (UNLIKELY(function->features & X86_HAS_AVX))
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
    quick->widest_vector = x86_widest_vector_in(quick->function);
    x86_quick_enter(quick);
}

static void leave(Quick *quick, bool is_reached) {
    x86_quick_leave(quick, is_reached);
    if (UNLIKELY(!x86_has_vectors(quick)))
        refuse_vectors(quick);
}

static void jump(Quick *quick, ObjSymbol target) {
    x86_jump(quick->stream, X86_CC_ALWAYS, target);
}

static void trap(Quick *quick) {
    emit0(quick, X86_UD2);
}

static void move(Quick *quick, IrType type, unsigned to, unsigned from) {
    x86_move(quick, type, to, x86_register(from));
}

static void spill(Quick *quick, IrType type, int32_t offset, unsigned from) {
    x86_store(quick, type, x86_in_frame(offset), x86_register(from));
}

static const QuickRules rules = {
    .selectors =
        {
            [IR_GET] = x86_quick_get,
            [IR_LOAD... IR_VOLATILE_LOAD] = x86_quick_read,
            [IR_ADD... IR_XOR] = x86_quick_arithmetic,
            [IR_MUL] = x86_quick_multiply,
            [IR_SDIV... IR_UREM] = x86_quick_divide,
            [IR_SHL... IR_SAR] = x86_quick_shift,
            [IR_FADD... IR_FDIV] = x86_quick_float_arithmetic,
            [IR_EQ... IR_UMUL_OVERFLOWS] = x86_quick_truth,
            [IR_NEG... IR_NOT] = x86_quick_negate,
            [IR_CLZ... IR_POPCOUNT] = x86_quick_count_bits,
            [IR_BSWAP] = x86_quick_swap_bytes,
            [IR_FNEG... IR_FABS] = x86_quick_float_sign,
            [IR_SQRT] = x86_quick_square_root,
            [IR_SEXT... IR_ZEXT] = x86_quick_extend,
            [IR_TRUNCATE] = x86_quick_truncate,
            [IR_SIGNED_TO_FLOAT... IR_UNSIGNED_TO_FLOAT] = x86_quick_integer_to_float,
            [IR_FLOAT_TO_SIGNED... IR_FLOAT_TO_UNSIGNED] = x86_quick_float_to_integer,
            [IR_FLOAT_TO_FLOAT] = x86_quick_float_to_float,
            [IR_BITCAST] = x86_quick_bitcast,
            [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = x86_quick_intrinsic,
            [IR_ALLOCA] = x86_quick_alloca,
            [IR_STACK_SAVE] = x86_quick_stack_save,
            [IR_THREAD_ADDRESS] = x86_quick_thread_address,
            [IR_FRAME_ADDRESS... IR_RETURN_ADDRESS] = x86_quick_frame_address,
            [IR_VA_ARG] = x86_quick_va_arg,
            [IR_ATOMIC_LOAD] = x86_quick_read,
        },
    .actions =
        {
            [IR_SET] = x86_quick_set,
            [IR_STORE... IR_VOLATILE_STORE] = x86_quick_write,
            [IR_COPY] = x86_quick_copy,
            [IR_ZERO] = x86_quick_zero,
            [IR_BRANCH] = x86_quick_branch,
            [IR_SWITCH] = x86_quick_switch,
            [IR_INDIRECT_JUMP] = x86_quick_indirect_jump,
            [IR_RETURN] = x86_quick_return,
            [IR_CALL] = quick_call,
            [IR_EXCEPTION] = quick_exception,
            [IR_ASM] = quick_asm,
            [IR_STACK_RESTORE] = x86_quick_stack_restore,
            [IR_VA_START] = x86_quick_va_start,
            [IR_ATOMIC_STORE] = x86_quick_atomic_store,
            [IR_ATOMIC_EXCHANGE... IR_ATOMIC_NAND] = x86_quick_atomic_update,
            [IR_COMPARE_EXCHANGE] = x86_quick_compare_exchange,
            [IR_FENCE] = x86_quick_fence,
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
    .load = x86_load_value,
    .branch_on_case = x86_branch_on_case,
    .subtract_case = x86_subtract_case,
    .jump_through_table = x86_jump_through_table,
    .calls = &x86_call_rules,
    .asm_moves = &x86_asm_moves,
};

CodeGenerator *x86_create_quick_generator(Stream *stream, const Dialect *dialect) {
    Quick *quick = &NEW(stream->object->arena, X86Quick)->quick;
    quick_init(quick, &rules, stream, dialect);
    return &quick->generator;
}
