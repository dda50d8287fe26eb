// The tables of the rules for each operation, and the rest of what selection asks of AArch64.
#include "target/aarch64/select.h"

#include "target/aarch64/quick_call.h"

// These rules take values of any type.
static Rule *const general_rules[IR_OPERATION_COUNT] = {
    [IR_LOAD... IR_VOLATILE_LOAD] = a64_select_read,
    [IR_STORE... IR_VOLATILE_STORE] = a64_select_write,
    [IR_SIGNED_TO_FLOAT... IR_FLOAT_TO_FLOAT] = a64_select_conversion,
    [IR_BITCAST] = a64_select_bitcast,
    [IR_EXTRACT] = a64_select_extract,
    [IR_INSERT] = a64_select_insert,
    [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = a64_select_intrinsic,
    [IR_SELECT] = a64_select_choice,
    [IR_ADD_LOW... IR_SMUL_LOW] = a64_select_low,
    [IR_HIGH] = a64_select_high,
    [IR_IF] = a64_select_branch,
    [IR_INDIRECT_JUMP] = a64_select_indirect_jump,
    [IR_CALL] = a64_select_call,
    [IR_ALLOCA... IR_STACK_RESTORE] = a64_select_stack,
    [IR_PREFETCH] = a64_select_prefetch,
    [IR_THREAD_ADDRESS] = a64_select_thread_address,
    [IR_ATOMIC_LOAD] = a64_select_atomic_load,
    [IR_ATOMIC_STORE] = a64_select_atomic_store,
    [IR_ATOMIC_EXCHANGE... IR_COMPARE_EXCHANGE] = a64_select_atomic_update,
    [IR_FENCE] = a64_select_fence,
};

// These take integers of up to 64 bits, IR_F32 and IR_F64.
static Rule *const scalar_rules[IR_OPERATION_COUNT] = {
    [IR_ADD... IR_SUB] = a64_select_sum,
    [IR_AND... IR_XOR] = a64_select_logic,
    [IR_MUL] = a64_select_multiply,
    [IR_SDIV... IR_UREM] = a64_select_divide,
    [IR_SHL... IR_SAR] = a64_select_shift,
    [IR_FADD... IR_FDIV] = a64_select_float_arithmetic,
    [IR_EQ... IR_UMUL_OVERFLOWS] = a64_select_truth,
    [IR_NEG... IR_NOT] = a64_select_negate,
    [IR_CLZ... IR_POPCOUNT] = a64_select_count_bits,
    [IR_BSWAP] = a64_select_swap_bytes,
    [IR_FNEG... IR_SQRT] = a64_select_float_unary,
    [IR_SEXT... IR_ZEXT] = a64_select_extend,
    [IR_ROTATE] = a64_select_shift,
    [IR_SMUL_HIGH... IR_UMUL_HIGH] = a64_select_divide,
};

static RegisterFile registers_for(const TunedFunction *tuned) {
#define TWO(reg) reg, (reg) + 1
#define EIGHT(reg) TWO(reg), TWO((reg) + 2), TWO((reg) + 4), TWO((reg) + 6)
    // clang-format off
    static const uint8_t order[] = {
        EIGHT(A64_X8), A64_X18, EIGHT(A64_X0), EIGHT(A64_X19), TWO(A64_X19 + 8),
        EIGHT(A64_V16), EIGHT(A64_V31 - 8), EIGHT(A64_V0), EIGHT(A64_V8), ANY_REGISTER};
    // clang-format on
#undef TWO
#undef EIGHT
    RegisterSet reserved =
        REGISTERS_FROM(A64_X16, A64_X17) | a64_fixed_registers(&tuned->mir.ssa->function);
    return (RegisterFile){{REGISTERS_FROM(A64_X0, A64_FP - 1) & ~reserved, VECTOR_REGISTERS},
                          PRESERVED_REGISTERS,
                          order,
                          PRESERVED_REGISTERS & VECTOR_REGISTERS};
}

static bool follows_records(const IrInstruction *instruction) {
    return instruction->operation == IR_FRAME_ADDRESS ||
           instruction->operation == IR_RETURN_ADDRESS;
}

// The operands of libgcc's floating point are where the call wants them already.
static bool is_light(const Selection *s, const IrInstruction *instruction) {
    return follows_records(instruction) ||
           (instruction->operation >= IR_FADD && instruction->operation <= IR_FLOAT_TO_FLOAT &&
            instruction->type != IR_I128 && select_type(s, instruction->a) != IR_I128 &&
            select_calls_helper(s, instruction));
}

static void describe_delegated(Selection *s, const IrInstruction *original) {
    MirInstruction *instruction = select_newest(s);
    instruction->traits |= MIR_NEEDS_FRAME;
    instruction->clobbers = follows_records(original) ? ONLY(A64_X0) : DELEGATED_SCRATCH;
    s->tuned->has_frame_pointer = true;
    if (select_calls_helper(s, original)) {
        instruction->traits |= MIR_CALLS;
        instruction->clobbers = CALL_CLOBBERS;
    }
}

static unsigned recipe_length(MirInstruction *recipe) {
    const Details *details = details_of(recipe);
    uint64_t number = details->immediate;
    uint32_t words[A64_LONGEST_CONSTANT];
    if (recipe->opcode == TUNED_NUMBER)
        return number <= UINT16_MAX ? 1 : a64_constant_words(words, number, number >> 32 ? 8 : 4);
    bool is_paged = details->anchor_kind == ANCHOR_SYMBOL || details->anchor_kind == ANCHOR_LITERAL;
    return 1 + (recipe->opcode == TUNED_FAR_ADDRESS || recipe->opcode == TUNED_FLOAT ||
                (is_paged && recipe->opcode != TUNED_PAGE));
}

static const SelectionTarget target = {
    .general_rules = general_rules,
    .scalar_rules = scalar_rules,
    .vector_rule = a64_select_float_arithmetic,
    .calls = &a64_call_selection,
    .asm_binder = &a64_asm_binder,
    .registers = registers_for,
    .finish_block = a64_make_pairs,
    .finish = a64_merge_steps,
    .recipe_length = recipe_length,
    .take_address = a64_take_address,
    .load = a64_select_load,
    .store = a64_select_store,
    .make_constant = a64_make_constant,
    .extend = a64_extension,
    .add_number = a64_add_number,
    .block_address = a64_block_address,
    .test = a64_test_value,
    .is_light = is_light,
    .describe_delegated = describe_delegated,
    .first_registers = {A64_X0, A64_V0},
    .save_area_size = A64_SAVE_AREA_SIZE,
    .probe_interval = A64_PROBE_INTERVAL,
    .pieces_at_once = 2,
    .extends_table_indices = true,
};

Mir *a64_select(Ssa *ssa, const Dialect *dialect, Arena *arena) {
    TunedFunction *tuned = NEW(arena, TunedFunction);
    mir_begin(&tuned->mir, ssa, arena);
    select_reserve(ssa);
    return select_function(tuned, dialect, &target);
}
