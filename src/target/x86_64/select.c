// Selection's pass over a function, and the tables of the rules for each operation.
#include "target/x86_64/select.h"

#include "codegen/trail.h"

// Slots of up to this many pages are probed one by one, without a loop or a frame pointer.
enum { MOST_UNROLLED_PROBES = 8 };

// These rules take values of any type.
static Rule *const general_rules[IR_OPERATION_COUNT] = {
    [IR_LOAD... IR_VOLATILE_LOAD] = select_read,
    [IR_STORE... IR_VOLATILE_STORE] = select_write,
    [IR_COPY] = select_copy,
    [IR_ZERO] = select_zero,
    [IR_BITCAST] = select_bitcast,
    [IR_SELECT] = select_choice,
    [IR_ADD_LOW... IR_SMUL_LOW] = select_low,
    [IR_HIGH] = select_high,
    [IR_INSERT] = select_insert,
    [IR_EXTRACT] = select_extract,
    [IR_INTRINSIC... IR_INTRINSIC_EFFECT] = select_intrinsic,
    [IR_IF] = select_branch,
    [IR_SWITCH] = select_switch,
    [IR_INDIRECT_JUMP] = select_indirect_jump,
    [IR_RETURN] = select_return,
    [IR_TRAP... IR_UNREACHABLE] = select_stop,
    [IR_CALL] = select_call,
    [IR_TABLE] = select_table,
    [IR_ASM] = select_asm,
    [IR_THREAD_ADDRESS] = select_thread_address,
    [IR_ARGUMENT_AREA] = select_argument_area,
    [IR_ATOMIC_LOAD] = select_atomic_load,
    [IR_ATOMIC_STORE] = select_atomic_store,
    [IR_ATOMIC_EXCHANGE... IR_ATOMIC_NAND] = select_atomic_update,
    [IR_COMPARE_EXCHANGE] = select_compare_exchange,
    [IR_FENCE] = select_fence,
};

// These take integers of up to 64 bits, IR_F32 and IR_F64.
static Rule *const scalar_rules[IR_OPERATION_COUNT] = {
    [IR_ADD... IR_SUB] = select_add_or_subtract,
    [IR_AND... IR_XOR] = select_logic,
    [IR_MUL] = select_multiply,
    [IR_SDIV... IR_UREM] = select_with_twin,
    [IR_SHL... IR_SAR] = select_shift,
    [IR_FADD... IR_FDIV] = select_float_arithmetic,
    [IR_EQ... IR_UMUL_OVERFLOWS] = select_truth,
    [IR_NEG... IR_NOT] = select_negate,
    [IR_CLZ... IR_POPCOUNT] = select_count_bits,
    [IR_BSWAP] = select_swap_bytes,
    [IR_FNEG... IR_FABS] = select_float_sign,
    [IR_SQRT] = select_square_root,
    [IR_SEXT... IR_ZEXT] = select_extend,
    [IR_SIGNED_TO_FLOAT... IR_UNSIGNED_TO_FLOAT] = select_integer_to_float,
    [IR_FLOAT_TO_SIGNED... IR_FLOAT_TO_UNSIGNED] = select_float_to_integer,
    [IR_FLOAT_TO_FLOAT] = select_float_to_float,
    [IR_ROTATE] = select_shift,
    [IR_SMUL_HIGH... IR_UMUL_HIGH] = select_with_twin,
};

static bool is_scalar(IrType type) {
    return type <= IR_I64 || type == IR_F32 || type == IR_F64;
}

static Rule *rule_for(const Selection *s, const IrInstruction *instruction) {
    if (UNLIKELY(s->x87) && select_suits_x87(s->ssa, instruction))
        return select_x87;
    Rule *rule = scalar_rules[instruction->operation];
    if (rule && is_scalar(instruction->type) && is_scalar(select_type(s, instruction->a)))
        return rule;
    if (rule && instruction->type >= IR_I8X16)
        return select_vector_arithmetic;
    rule = general_rules[instruction->operation];
    return rule ? rule : select_delegate;
}

bool select_may_call(const Selection *s, IrValue value) {
    switch (s->code[value].operation) {
    case IR_PHI:
    case IR_GOTO:
    case IR_SEXT ... IR_TRUNCATE:
        return false;
    case IR_STORE:
        return select_type(s, s->code[value].b) == IR_F16;
    case IR_COPY ... IR_ZERO:
    case IR_INTRINSIC_EFFECT:
    case IR_CALL:
    case IR_ASM:
    case IR_THREAD_ADDRESS:
        return true;
    default:
        return rule_for(s, &s->code[value]) == select_delegate;
    }
}

static bool needs_code(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation == IR_PARAMETER || instruction->operation == IR_RESULT ||
        instruction->operation == IR_GOTO)
        return false;
    return s->facts[value].reg != NO_VIRTUAL ||
           !(ir_operations[instruction->operation].traits & IR_PURE) ||
           (UNLIKELY(s->x87) && select_x87_has_home(s, value));
}

// Turns round the instructions that one rule has added, as the block is built from its end.
static void reverse_from(Selection *s, uint32_t first) {
    for (uint32_t i = first, end = s->pending.count; i + 1 < end; i++) {
        MirInstruction other = s->pending.items[--end];
        s->pending.items[end] = s->pending.items[i];
        s->pending.items[i] = other;
    }
}

// Adds code that belongs to no value, before all that the block has so far.
static void add_at_edge(Selection *s, void (*add)(Selection *s)) {
    uint32_t first = s->pending.count;
    s->value = IR_NO_VALUE;
    add(s);
    reverse_from(s, first);
}

static void select_block(Selection *s, BlockId block) {
    Mir *mir = s->mir;
    s->block = block;
    if (UNLIKELY(s->x87) && ssa_terminator(s->ssa, block)->operation == IR_GOTO)
        add_at_edge(s, select_x87_leave_block);
    for (IrValue value = ssa_block(s->ssa, block)->last;
         value != IR_NO_VALUE && s->code[value].operation != IR_PHI;
         value = ssa_links(s->ssa, value)->previous) {
        if (!needs_code(s, value))
            continue;
        uint32_t first = s->pending.count;
        s->value = value;
        s->last_write = s->facts[value].last_write;
        rule_for(s, &s->code[value])(s, value);
        reverse_from(s, first);
    }
    if (block == ENTRY_BLOCK)
        add_at_edge(s, select_entry);
    else if (UNLIKELY(s->x87))
        add_at_edge(s, select_x87_enter_block);
    mir->blocks[block].first = mir->instructions.count;
    mir->blocks[block].count = s->pending.count;
    RESERVE(mir->arena, &mir->instructions, s->pending.count);
    while (s->pending.count != 0)
        mir->instructions.items[mir->instructions.count++] = s->pending.items[--s->pending.count];
}

static void select_phis(Selection *s, BlockId block) {
    Mir *mir = s->mir;
    mir->blocks[block].first_phi = mir->phis.count;
    FOR_EACH_PHI (phi, s->ssa, block) {
        if (UNLIKELY(select_type(s, phi) == IR_F80))
            continue;
        MirPhi added = {select_virtual(s, phi), .first_input = mir->inputs.count};
        PUSH(mir->arena, &mir->phis, added);
        for (uint32_t i = 0; i < ssa_block(s->ssa, block)->predecessors.count; i++) {
            Virtual input = select_virtual(s, ssa_inputs(s->ssa, phi)[i]);
            s->facts[ssa_inputs(s->ssa, phi)[i]].feeds_phi = true;
            PUSH(mir->arena, &mir->inputs, input);
        }
    }
    mir->blocks[block].phi_count = mir->phis.count - mir->blocks[block].first_phi;
}

// Leaves only the slots that are mentioned addressed, and decides what the frame needs for them.
// A second return from setjmp may find a slot's contents wanted after its scope has ended.
static void survey_slots(Selection *s) {
    IrFunction *function = &s->ssa->function;
    for (IrSlot slot = 0; slot < function->slots.count; slot++) {
        function->slots.items[slot].is_addressed = false;
        if (function->calls_returns_twice)
            function->slots.items[slot].scope = 0;
    }
    uint64_t pages = 0;
    for (uint32_t i = 0; i < s->ssa->fixed_capacity; i++) {
        const IrInstruction *fixed = &s->code[s->ssa->fixed[i]];
        if (fixed->operation == IR_SLOT_ADDRESS && fixed->uses != 0) {
            function->slots.items[fixed->a].is_addressed = true;
            pages += function->slots.items[fixed->a].size / X86_PROBE_INTERVAL;
        }
    }
    TunedFunction *tuned = s->tuned;
    tuned->has_calls = tuned->is_guarded = frame_needs_guard(function);
    tuned->probes_in_loop = s->dialect->hardening.probes_stack && pages > MOST_UNROLLED_PROBES;
    tuned->has_frame_pointer = tuned->probes_in_loop || function->moves_stack ||
                               !s->dialect->optimization.omits_frame_pointer;
}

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
        rbp ? with_rbp : without_rbp};
}

// __builtin_setjmp is assembly that control comes back into.
static bool is_builtin_setjmp(const IrAsm *statement) {
    for (const MachineBuiltin *builtin = machine_x86_64.builtins; builtin->name; builtin++)
        if (statement->text.text == builtin->text)
            return strcmp(builtin->name, "setjmp") == 0;
    return false;
}

// Such an aggregate may be in a register without being given scalars.
static bool starts_with_gap(const IrPassed *passed) {
    return passed->shape && passed->shape->leaf_count != 0 && passed->shape->leaves[0].offset >= 8;
}

bool x86_can_tune(const IrFunction *function) {
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (starts_with_gap(&function->parameters.items[i]))
            return false;
    for (uint32_t i = 0; i < function->asms.count; i++)
        if (is_builtin_setjmp(&function->asms.items[i]))
            return false;
    return !starts_with_gap(&function->result) && !function->is_windows &&
           !function->realigns_stack && function->features & HAS_SSE2;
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

static void delay_comparisons(const Mir *mir) {
    for (uint32_t i = 0; i < mir->layout.count; i++) {
        const MirBlock *block = &mir->blocks[mir->layout.items[i]];
        MirInstruction *end = &mir->instructions.items[block->first + block->count];
        for (MirInstruction *instruction = end - block->count; instruction != end; instruction++)
            if (instruction->traits & TUNED_COMPARES)
                delay_comparison(mir, instruction, end);
    }
}

static const Virtual *find_holders(const Selection *s, uint32_t count) {
    Virtual *holders = NEW_ARRAY(s->mir->arena, Virtual, ssa_value_count(s->ssa));
    for (IrValue value = 1; value < count; value++)
        if (s->facts[value].reg ||
            (ssa_block_of(s->ssa, value) != NO_BLOCK && s->code[value].type != IR_VOID))
            holders[value] =
                s->facts[value].reg ? s->facts[value].reg : s->facts[select_holder(s, value)].reg;
    return holders;
}

Mir *x86_select(Ssa *ssa, const Dialect *dialect, Arena *arena) {
    TunedFunction *tuned = NEW(arena, TunedFunction);
    Mir *mir = &tuned->mir;
    mir_begin(mir, ssa, arena);
    bool uses_x87 = select_prepare_x87(ssa);
    ssa_reserve(ssa, ssa->function.arguments.count + 64 * ssa->function.asms.count);
    expose_scales(ssa);
    ArenaMark mark = arena_mark(ssa->scratch);
    Selection s = {.tuned = tuned,
                   .mir = mir,
                   .ssa = ssa,
                   .dialect = dialect,
                   .features = ssa->function.features,
                   .mnemonics = {.arena = ssa->scratch},
                   .code = ssa->function.instructions.items,
                   .facts = NEW_ARRAY(ssa->scratch, ValueFacts, ssa_value_count(ssa))};
    uint32_t value_count = ssa_value_count(ssa);
    tuned->widest_vector = quick_widest_vector_in(&ssa->function);
    survey_slots(&s);
    select_place_parameters(&s);
    select_find_facts(&s);
    if (uses_x87)
        select_plan_x87(&s);
    FOR_EACH_BLOCK (block, ssa)
        select_phis(&s, block);
    for (uint32_t rank = ssa->order.count; rank-- != 0;)
        select_block(&s, ssa->order.items[rank]);
    const Virtual *holders = ssa->story ? find_holders(&s, value_count) : NULL;
    arena_rewind(ssa->scratch, mark);

    RegisterFile registers = registers_for(tuned);
    if (!mir_allocate(mir, &registers))
        return NULL;
    bool frames_all = tuned->is_guarded || tuned->probes_in_loop || tuned->saved_size != 0 ||
                      !dialect->optimization.omits_frame_pointer ||
                      ssa->function.calls_returns_twice;
    mir_lay_out(mir, &registers, !frames_all, select_favours_size(&s));
    delay_comparisons(mir);
    if (holders)
        mir->trail = trail_follow(mir, holders);
    return mir;
}
