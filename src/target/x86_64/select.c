// The tables of the rules for each operation, and the rest of what selection asks of x86-64.
#include "target/x86_64/select.h"

// These rules take values of any type.
static Rule *const general_rules[IR_OPERATION_COUNT] = {
    [IR_LOAD... IR_VOLATILE_LOAD] = x86_select_read,
    [IR_STORE... IR_VOLATILE_STORE] = x86_select_write,
    [IR_BITCAST] = x86_select_bitcast,
    [IR_SELECT] = x86_select_choice,
    [IR_ADD_LOW... IR_SMUL_LOW] = x86_select_low,
    [IR_HIGH] = x86_select_high,
    [IR_INSERT] = x86_select_insert,
    [IR_EXTRACT] = x86_select_extract,
    [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = x86_select_intrinsic,
    [IR_IF] = x86_select_branch,
    [IR_INDIRECT_JUMP] = x86_select_indirect_jump,
    [IR_RETURN] = x86_select_return,
    [IR_CALL] = x86_select_call,
    [IR_THREAD_ADDRESS] = x86_select_thread_address,
    [IR_ATOMIC_LOAD] = x86_select_atomic_load,
    [IR_ATOMIC_STORE] = x86_select_atomic_store,
    [IR_ATOMIC_EXCHANGE... IR_ATOMIC_NAND] = x86_select_atomic_update,
    [IR_COMPARE_EXCHANGE] = x86_select_compare_exchange,
    [IR_FENCE] = x86_select_fence,
};

// These take integers of up to 64 bits, IR_F32 and IR_F64.
static Rule *const scalar_rules[IR_OPERATION_COUNT] = {
    [IR_ADD... IR_SUB] = x86_select_add_or_subtract,
    [IR_AND... IR_XOR] = x86_select_logic,
    [IR_MUL] = x86_select_multiply,
    [IR_SDIV... IR_UREM] = x86_select_with_twin,
    [IR_SHL... IR_SAR] = x86_select_shift,
    [IR_FADD... IR_FDIV] = x86_select_float_arithmetic,
    [IR_EQ... IR_UMUL_OVERFLOWS] = x86_select_truth,
    [IR_NEG... IR_NOT] = x86_select_negate,
    [IR_CLZ... IR_POPCOUNT] = x86_select_count_bits,
    [IR_BSWAP] = x86_select_swap_bytes,
    [IR_FNEG... IR_FABS] = x86_select_float_sign,
    [IR_SQRT] = x86_select_square_root,
    [IR_SEXT... IR_ZEXT] = x86_select_extend,
    [IR_SIGNED_TO_FLOAT... IR_UNSIGNED_TO_FLOAT] = x86_select_integer_to_float,
    [IR_FLOAT_TO_SIGNED... IR_FLOAT_TO_UNSIGNED] = x86_select_float_to_integer,
    [IR_FLOAT_TO_FLOAT] = x86_select_float_to_float,
    [IR_ROTATE] = x86_select_shift,
    [IR_SMUL_HIGH... IR_UMUL_HIGH] = x86_select_with_twin,
};

// Takes a small shift out of each multiplication by 3, 5 or 9 times that, for a sum to fold.
static void expose_scales(Ssa *ssa) {
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            IrInstruction *product = ssa_at(ssa, value);
            int64_t factor;
            if (product->operation != IR_MUL || product->type != IR_I64 ||
                !ssa_is_constant(ssa, product->b, &factor) || factor <= 0)
                continue;
            unsigned shift = __builtin_ctzll(factor);
            if (shift == 0 || shift > 3 || !suits_one_lea(factor >> shift))
                continue;
            ssa_at(ssa, product->a)->uses--;
            product->a = ssa_insert(ssa, value, IR_MUL, IR_I64, product->a,
                                    ssa_integer(ssa, IR_I64, factor >> shift), 0);
            ssa_at(ssa, product->a)->uses = 1;
            product->operation = IR_SHL;
            product->b = ssa_integer(ssa, IR_I32, shift);
        }
}

static RegisterFile registers_for(const TunedFunction *tuned) {
#define VECTORS(n) X86_XMM0 + (n), X86_XMM0 + (n) + 1, X86_XMM0 + (n) + 2, X86_XMM0 + (n) + 3
#define SCRATCH X86_RAX, X86_RDX, X86_RCX, X86_RSI, X86_RDI, X86_R8, X86_R9, X86_R10, X86_R11
#define REST X86_R12, X86_R13, X86_R14, X86_R15, VECTORS(0), VECTORS(4), VECTORS(8), VECTORS(12)
    static const uint8_t with_rbp[] = {SCRATCH, X86_RBX, X86_RBP, REST, ANY_REGISTER};
    static const uint8_t without_rbp[] = {SCRATCH, X86_RBX, REST, ANY_REGISTER};
#undef VECTORS
#undef SCRATCH
#undef REST
    RegisterSet rbp = tuned->has_frame_pointer ? 0 : ONLY(X86_RBP);
    return (RegisterFile){
        {(GENERAL_REGISTERS & ~REGISTERS_FROM(X86_RSP, X86_RBP)) | rbp, VECTOR_REGISTERS},
        PRESERVED_REGISTERS | rbp,
        rbp ? with_rbp : without_rbp,
        0};
}

// Such an aggregate may be in a register without being given scalars.
static bool starts_with_gap(const IrPassed *passed) {
    return passed->shape && passed->shape->leaf_count != 0 && passed->shape->leaves[0].offset >= 8;
}

bool x86_can_tune(const IrFunction *function) {
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (starts_with_gap(&function->parameters.items[i]))
            return false;
    return !starts_with_gap(&function->result) && !function->is_windows &&
           !function->realigns_stack && function->features & X86_HAS_SSE2;
}

// Whether a move or a recipe writes nothing that `comparison` reads.
static bool may_precede(const Mir *mir, const MirInstruction *added,
                        const MirInstruction *comparison) {
    bool is_recipe =
        added->operand_count == 1 && (added->opcode == TUNED_NUMBER || added->opcode == X86_LEA);
    if (added->opcode != MIR_MOVE && !is_recipe)
        return false;
    for (uint32_t i = 0; i < comparison->operand_count; i++)
        if (mir_operands(mir, comparison)[i].reg == mir_operands(mir, added)->reg)
            return false;
    return true;
}

// A processor fuses a comparison with its branch only if nothing stands between them.
static void delay_comparison(const Mir *mir, MirInstruction *comparison,
                             const MirInstruction *end) {
    for (; comparison + 1 != end && may_precede(mir, comparison + 1, comparison); comparison++) {
        MirInstruction added = comparison[1];
        comparison[1] = *comparison;
        *comparison = added;
    }
}

static void delay_comparisons(TunedFunction *tuned) {
    const Mir *mir = &tuned->mir;
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        const MirBlock *block = &mir->blocks[mir->layout.items[i]];
        MirInstruction *end = &mir->instructions.items[block->first + block->count];
        for (MirInstruction *instruction = end - block->count; instruction != end; instruction++)
            if (instruction->traits & TUNED_COMPARES)
                delay_comparison(mir, instruction, end);
    }
}

static Virtual take_address(Selection *s, Virtual result, Operand memory) {
    return x86_make(s, result, X86_LEA, 8, memory);
}

static Virtual add_number(Selection *s, unsigned size, Virtual source, int32_t number) {
    Virtual sum = x86_update(s, NO_VIRTUAL, X86_ADD_RM_I, size, source, immediate(number));
    select_newest(s)->traits |= MIR_TIE_IS_A_WISH;
    return sum;
}

static void plan_x87(Selection *s) {
    if (x86_function(s->tuned)->uses_x87)
        x87_make_plan(s);
}

static const SelectionTarget target = {
    .general_rules = general_rules,
    .scalar_rules = scalar_rules,
    .vector_rule = x86_select_vector_arithmetic,
    .calls = &x86_call_selection,
    .asm_binder = &x86_asm_binder,
    .registers = registers_for,
    .finish = delay_comparisons,
    .take_address = take_address,
    .load = x86_select_load,
    .store = x86_select_store,
    .make_constant = x86_make_constant,
    .extend = x86_extension,
    .add_number = add_number,
    .block_address = x86_block_address,
    .test = x86_test_value,
    .is_light = x86_select_is_light,
    .describe_delegated = x86_select_describe_delegated,
    .first_registers = {X86_RAX, X86_XMM0},
    .save_area_size = X86_SAVE_AREA_SIZE,
    .probe_interval = X86_PROBE_INTERVAL,
    .pieces_at_once = 1,
    .has_absolute_tables = true,
    .copies_library_data = true,
    .make_plan = plan_x87,
    .is_planned = x87_suits,
    .planned_rule = x87_select,
    .has_home = x87_has_home,
    .enter_block = x87_enter_block,
    .leave_block = x87_leave_block,
};

Mir *x86_select(Ssa *ssa, const Dialect *dialect, Arena *arena) {
    X86Function *function = NEW(arena, X86Function);
    mir_begin(&function->tuned.mir, ssa, arena);
    function->uses_x87 = x87_prepare(ssa);
    select_reserve(ssa);
    expose_scales(ssa);
    function->widest_vector = x86_widest_vector_in(&ssa->function);
    return select_function(&function->tuned, dialect, &target);
}
