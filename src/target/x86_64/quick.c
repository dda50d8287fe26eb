// The quick generator's pass over a function, and the table of what selects each operation.
#include "target/x86_64/quick.h"

// Trees are selected by recursion, so after this many instructions in a row with no anchor, each is
// computed where it stands.
enum { LARGEST_TREE = 256 };

static Selector *const selectors[IR_OPERATION_COUNT] = {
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
};

static Action *const actions[IR_OPERATION_COUNT] = {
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
};

void quick_select(Quick *quick, IrValue value, X86Register hint) {
    selectors[quick->code[value].operation](quick, value, hint);
}

void quick_select_alone(Quick *quick, IrValue value, X86Register hint) {
    quick->occupied = quick->held = 0;
    if (actions[quick->code[value].operation])
        actions[quick->code[value].operation](quick, value);
    else
        quick_select(quick, value, hint);
    quick->held = 0;
}

ObjSymbol quick_add_literal(Quick *quick, Literal literal) {
    if (literal.cluster.count != 0 || literal.bytes.length != 0) {
        literal.label = quick_new_label(quick);
        PUSH(quick->arena, &quick->literals, literal);
        return literal.label;
    }
    const uint64_t key[] = {(uintptr_t)quick->stream->section, literal.size, literal.bits.low,
                            literal.bits.high};
    MapEntry *entry = map_entry(&quick->constants, (Str){(const char *)key, sizeof key});
    if (!entry->value) {
        literal.label = quick_new_label(quick);
        PUSH(quick->arena, &quick->literals, literal);
        entry->key = arena_copy(quick->arena, key, sizeof key);
        entry->value = arena_copy(quick->arena, &literal.label, sizeof literal.label);
    }
    return *(const ObjSymbol *)entry->value;
}

X86Operand quick_literal(Quick *quick, unsigned size, uint64_t low, uint64_t high) {
    Literal literal = {.size = MAX(size, 4), .bits = {low, high}};
    return x86_symbol(quick_add_literal(quick, literal), X86_PLAIN, 0);
}

// A function in a section of its own gets one for its data too, so that the linker can drop both.
static ObjSection *literal_section(Quick *quick) {
    Str code = quick->stream->section->spec.name;
    if (!str_starts_with(code, STR(".text.")))
        return stream_section_named(quick->stream, STR(".rodata"));
    return stream_section_named(
        quick->stream, str_from(arena_format(quick->arena, ".rodata%.*s", STR_ARGS(code))));
}

void quick_emit_literals(Quick *quick) {
    if (quick->literals.count == 0)
        return;
    Stream *stream = quick->stream;
    ObjSection *code = stream->section;
    stream_switch(stream, literal_section(quick));
    for (uint32_t i = 0; i < quick->literals.count; i++) {
        const Literal *literal = &quick->literals.items[i];
        stream_align(stream, literal->size);
        stream_define(stream, literal->label);
        if (literal->cluster.count != 0) {
            quick_emit_jump_table(quick, literal);
            continue;
        }
        if (literal->bytes.length != 0) {
            stream_bytes(stream, literal->bytes);
            continue;
        }
        for (unsigned done = 0; done < literal->size; done += 8)
            stream_value(stream, MIN(literal->size, 8),
                         (ObjValue){.addend = (int64_t)(done % 16 ? literal->bits.high
                                                                  : literal->bits.low)});
    }
    quick->literals.count = 0;
    stream_switch(stream, code);
}

static void place_label(Quick *quick, IrLabel label) {
    if (!(quick->generator.flow.labels.items[label] & LABEL_TARGETED))
        return;
    quick_spill_all(quick);
    stream_define(quick->stream, quick_label(quick, label));
    const IrLabelFacts *facts = &quick->function->labels.items[label];
    if (facts->is_exported) {
        stream_define(quick->stream, facts->symbol);
        x86_mark_landing(quick->stream, quick->dialect);
    }
}

// Selects an instruction that control does not fall through, and returns where code goes on.
// Sets `*falls_off` if that is by falling into the epilogue.
static IrValue end_flow(Quick *quick, IrValue value, bool *falls_off) {
    IrOperation operation = quick->code[value].operation;
    IrValue next = flow_resumes_at(&quick->generator.flow, quick->function, value);
    *falls_off = false;
    if (actions[operation])
        actions[operation](quick, value);
    // Nothing runs after a call that does not return, but the return address must lie in the
    // function.
    else if (operation == IR_TRAP ||
             (operation == IR_UNREACHABLE && next == quick->function->instructions.count))
        emit0(quick, X86_UD2);
    quick_spill_all(quick);
    if (operation == IR_JUMP || operation == IR_RETURN) {
        IrLabel target = operation == IR_JUMP ? quick->code[value].a : IR_NO_LABEL;
        *falls_off = flow_falls_into(quick->function, next, target);
        if (!*falls_off)
            x86_jump(quick->stream, X86_CC_ALWAYS, quick_label(quick, target));
    }
    return next;
}

// Whether an instruction that is not anchored must be computed where it stands all the same.
static bool cannot_wait(const Quick *quick, const IrInstruction *instruction) {
    if (instruction->operation == IR_GET)
        return instruction->notes & IR_OUTLASTS &&
               quick->function->slots.items[instruction->a].is_addressed;
    return instruction->operation > IR_GET && instruction->uses != 0;
}

// A value that is assigned and also used, as in `*++p`, is computed in the variable's register and
// stays there until that is wanted for something else.
static void select_anchored(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    const IrInstruction *next = instruction + 1;
    bool is_assigned = instruction->uses > 1 && instruction->operation > IR_GET &&
                       next->operation == IR_SET && next->b == value;
    unsigned reg = is_assigned ? quick->frame.homes.items[next->a].reg : NOT_IN_REGISTER;
    if (reg == NOT_IN_REGISTER) {
        quick_select(quick, value, NO_HINT);
        return;
    }
    quick_assign(quick, reg, value);
    if (instruction->operation == IN_REGISTER && instruction->a == reg)
        quick->occupied |= register_bit(reg);
}

// Returns whether control falls off the end.
static bool select_body(Quick *quick) {
    const IrInstruction *code = quick->code;
    IrValue count = quick->function->instructions.count;
    IrValue limit = LARGEST_TREE;
    for (IrValue value = 1; value < count; value++) {
        const IrInstruction *instruction = &code[value];
        if (instruction->notes == 0 && value < limit)
            continue;
        if (!(instruction->notes & IR_ANCHORED) && !cannot_wait(quick, instruction))
            continue;
        unsigned traits = ir_operations[instruction->operation].traits;
        if (!(traits & IR_PURE))
            limit = value + LARGEST_TREE;
        if (UNLIKELY(quick->frame.has_released))
            frame_recycle(&quick->frame);
        if (UNLIKELY(quick->generator.trace) && instruction->operation != IR_LABEL)
            trace_instruction(quick->generator.trace, value, instruction->position);
        if (instruction->operation == IR_LABEL) {
            place_label(quick, instruction->a);
        } else if (traits & IR_ENDS_FLOW) {
            bool falls_off;
            value = end_flow(quick, value, &falls_off) - 1;
            if (value + 1 == count)
                return falls_off;
        } else if (actions[instruction->operation]) {
            actions[instruction->operation](quick, value);
        } else {
            select_anchored(quick, value);
        }
        quick->held = 0;
    }
    return true;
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

static void generate(CodeGenerator *generator, IrFunction *function) {
    Quick *quick = (Quick *)generator;
    quick->function = function;
    quick->code = function->instructions.items;
    quick->occupied = quick->held = 0;
    quick->moves_vectors = false;
    quick->widest_vector = quick_widest_vector_in(function);
    RESERVE(quick->arena, &quick->labels, function->labels.count);
    memset(quick->labels.items, 0, function->labels.count * sizeof(ObjSymbol));
    flow_analyse(&quick->generator.flow, quick->arena, function);

    stream_define(quick->stream, function->symbol);
    FrameSizeField frame_size = quick_enter(quick);
    bool falls_off = select_body(quick);
    bool returns = falls_off || quick->labels.items[IR_NO_LABEL] != 0;
    if (UNLIKELY(generator->trace))
        trace_end(generator->trace, returns);
    if (UNLIKELY(quick->landings.sites.count != 0))
        landing_emit_table(&quick->landings, quick->stream, function->personality);
    quick_leave(quick, frame_size, returns);
    stream_end_function(quick->stream, function->symbol);
    if (UNLIKELY(!quick_has_vectors(quick)))
        refuse_vectors(quick);
    quick_emit_literals(quick);
}

CodeGenerator *x86_create_quick_generator(Stream *stream, const Dialect *dialect) {
    Arena *arena = stream->object->arena;
    Quick *quick = NEW(arena, Quick);
    quick->generator.generate = generate;
    quick->generator.find_home = quick_find_home;
    quick->stream = stream;
    quick->arena = quick->frame.arena = quick->mnemonics.arena = quick->constants.arena = arena;
    quick->dialect = dialect;
    return &quick->generator;
}
