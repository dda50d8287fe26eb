// Code for the x87, by the plan that select_x87.h describes.
#include "target/x86_64/select_x87.h"

enum { EXPONENT_BIAS = 0x3fff, DOUBLE_BIAS = 0x3ff, EXTRA_PRECISION = 11 };

// What is on the stack: a loop's homes, and `depth` values above them.
typedef struct {
    Selection *s;
    const X87Loop *held;
    unsigned depth;
} Stack;

// Loop 0 holds nothing.
static Stack present_stack(Selection *s) {
    LoopId loop = x87_plan(s)->is_detour[s->block] ? 0 : ssa_block(s->ssa, s->block)->loop;
    return (Stack){s, &x87_plan(s)->loops[loop], 0};
}

// A register as the operand stands for that Virtual's slot, and an immediate for %st(i).
static void add(Selection *s, X86Opcode opcode, Operand operand) {
    MirInstruction *instruction = select_begin(s, TUNED_X87, 0);
    details_of(instruction)->immediate = opcode;
    if (operand.kind == X86_REGISTER) {
        instruction->traits = MIR_NEEDS_FRAME;
        select_add(s, (MirOperand){operand.base,
                                   MIR_IN_SLOT | (opcode == X86_FSTPT ? MIR_DEFINES : MIR_USE),
                                   ANY_REGISTER, 0, 0});
    } else if (operand.kind == X86_IMMEDIATE) {
        details_of(instruction)->condition = operand.value + 1;
    } else {
        x86_add_source(s, 0, operand);
    }
}

void x87_pop(Selection *s, Operand to) {
    bool is_dropped = to.kind == X86_REGISTER && to.base == NO_VIRTUAL;
    add(s, is_dropped ? X86_FSTP_ST : X86_FSTPT, is_dropped ? immediate(0) : to);
}

void x87_move(Selection *s, Operand to, Operand from) {
    add(s, X86_FLDT, from);
    x87_pop(s, to);
}

// ---- Homes

static Operand transit(const Selection *s) {
    return anchored(ANCHOR_SLOT, x87_plan(s)->transit, 0);
}

// The `i` of the %st(i) that is the home of `value`, or -1.
static int place_on(const Stack *stack, IrValue value) {
    for (uint32_t i = 0; i < stack->held->count; i++)
        if (stack->held->homes[i] == x87_plan(stack->s)->values[value].home)
            return (int)(stack->held->count - 1 - i + stack->depth);
    return -1;
}

static Operand home_in_memory(Selection *s, IrValue value) {
    X87Value *home = &x87_plan(s)->values[x87_plan(s)->values[value].home];
    if (s->code[value].operation == IR_PARAMETER && !s->tuned->is_guarded)
        return anchored(ANCHOR_INCOMING, 0, s->tuned->places[s->code[value].a].offset);
    if (!home->is_in_frame) {
        Virtual reg = select_virtual(s, value);
        bool has_slot = s->mir->virtuals.items[reg].recipe == 0;
        return in_virtual(has_slot ? reg : x86_select_load(s, NO_VIRTUAL, IR_F80, pinned(reg)));
    }
    if (home->slot == 0)
        home->slot = x87_new_slot(s) + 1;
    return anchored(ANCHOR_SLOT, home->slot - 1, 0);
}

static void pop_home(Stack *stack, IrValue value) {
    int place = place_on(stack, value);
    if (place >= 0)
        add(stack->s, X86_FSTP_ST, immediate(place));
    else
        x87_pop(stack->s, home_in_memory(stack->s, value));
    stack->depth--;
}

// A double is loaded several times as fast.
static void load_constant(Selection *s, const IrInstruction *constant) {
    IrWide bits = constant->operation == IR_UNDEFINED ? (IrWide){0}
                                                      : constant_bits(&s->ssa->function, constant);
    int exponent = (int)(bits.high & 0x7fff) - EXPONENT_BIAS + DOUBLE_BIAS;
    if ((bits.low | (uint16_t)bits.high) == 0)
        add(s, X86_FLDZ, (Operand){0});
    else if (bits.low >> 63 && bits.low % (1 << EXTRA_PRECISION) == 0 && exponent > 0 &&
             exponent <= 2 * DOUBLE_BIAS)
        add(s, X86_FLDL,
            select_literal(s, 8,
                           bits.high >> 15 << 63 | (uint64_t)exponent << 52 |
                               bits.low << 1 >> (EXTRA_PRECISION + 1),
                           0));
    else
        add(s, X86_FLDT, select_literal(s, size_of(IR_F80), bits.low, bits.high));
}

// ---- Trees

static void compute(Stack *stack, IrValue value);

static void push(Stack *stack, IrValue value) {
    Selection *s = stack->s;
    if (x87_plan(s)->values[value].is_folded) {
        compute(stack, value);
        return;
    }
    int place = place_on(stack, value);
    if (place >= 0)
        add(s, X86_FLD_ST, immediate(place));
    else if (s->code[value].operation <= IR_UNDEFINED)
        load_constant(s, &s->code[value]);
    else
        add(s, X86_FLDT, home_in_memory(s, value));
    stack->depth++;
}

static unsigned depth_of(const Selection *s, IrValue value) {
    return x87_plan(s)->values[value].is_folded ? x87_plan(s)->values[value].depth : 1;
}

// The deeper tree goes first. Returns whether that leaves `under` on top.
static bool push_pair(Stack *stack, IrValue under, IrValue top) {
    bool is_reversed = depth_of(stack->s, top) > depth_of(stack->s, under);
    push(stack, is_reversed ? top : under);
    push(stack, is_reversed ? under : top);
    return is_reversed;
}

static void load_converted(Selection *s, const IrInstruction *conversion) {
    static const uint16_t opcodes[] = {
        [IR_I32] = X86_FILDL, [IR_I64] = X86_FILDQ, [IR_F32] = X86_FLDS, [IR_F64] = X86_FLDL};
    bool is_unsigned = conversion->operation == IR_UNSIGNED_TO_FLOAT;
    IrType type = is_unsigned ? IR_I64 : select_type(s, conversion->a);
    Operand source = is_unsigned ? in_virtual(select_extended(s, conversion->a, false, 8))
                                 : x86_select_stored(s, conversion->a, size_of(type));
    if (source.kind == X86_REGISTER) {
        x86_select_store(s, type, transit(s), pinned(source.base));
        source = transit(s);
    }
    add(s, opcodes[type], source);
}

// For each operation, the rows whose result replaces its first operand, and its second.
static const uint16_t popping_rows[][2] = {{X86_FADDP_ST, X86_FADDP_ST},
                                           {X86_FSUBP_ST, X86_FSUBRP_ST},
                                           {X86_FMULP_ST, X86_FMULP_ST},
                                           {X86_FDIVP_ST, X86_FDIVRP_ST}};
static const uint16_t top_rows[][2] = {{X86_FADD_ST, X86_FADD_ST},
                                       {X86_FSUB_ST, X86_FSUBR_ST},
                                       {X86_FMUL_ST, X86_FMUL_ST},
                                       {X86_FDIV_ST, X86_FDIVR_ST}};

static void combine(Stack *stack, const IrInstruction *instruction) {
    IrValue operands[] = {instruction->a, instruction->b};
    unsigned row = instruction->operation - IR_FADD;
    for (unsigned i = 0; i < 2; i++) {
        if (place_on(stack, operands[!i]) < 0 && operands[0] != operands[1])
            continue;
        push(stack, operands[i]);
        add(stack->s, top_rows[row][i], immediate(MAX(place_on(stack, operands[!i]), 0)));
        return;
    }
    bool is_reversed = push_pair(stack, operands[0], operands[1]);
    add(stack->s, popping_rows[row][is_reversed], immediate(1));
    stack->depth--;
}

// Computes `value` in %st(place), if it is made by updating what is there once or more.
static bool update_home(Stack *stack, IrValue value, int place) {
    const X87Value *values = x87_plan(stack->s)->values;
    const IrInstruction *instruction = &stack->s->code[value];
    IrValue operands[] = {instruction->a, instruction->b};
    if (place < 0 || instruction->operation < IR_FADD || instruction->operation > IR_FDIV)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        IrValue old = operands[i], other = operands[!i];
        bool may_follow =
            values[old].is_folded && !values[other].is_folded && place_on(stack, other) != place;
        if (place_on(stack, old) != place && !(may_follow && update_home(stack, old, place)))
            continue;
        push(stack, other);
        add(stack->s, popping_rows[instruction->operation - IR_FADD][i], immediate(place + 1));
        stack->depth--;
        return true;
    }
    return false;
}

static void compute(Stack *stack, IrValue value) {
    static const uint16_t unary[] = {X86_FCHS, X86_FABS, X86_FSQRT};
    Selection *s = stack->s;
    const IrInstruction *instruction = &s->code[value];
    IrOperation operation = instruction->operation;
    if (operation <= IR_VOLATILE_LOAD) {
        add(s, X86_FLDT, x86_address(s, instruction->a, (int32_t)instruction->c));
        stack->depth++;
    } else if (operation <= IR_FDIV) {
        combine(stack, instruction);
    } else if (select_type(s, instruction->a) == IR_F80) {
        push(stack, instruction->a);
        if (operation <= IR_SQRT)
            add(s, unary[operation - IR_FNEG], (Operand){0});
    } else {
        load_converted(s, instruction);
        stack->depth++;
    }
}

static void pop_converted(Selection *s, IrValue value) {
    IrType type = select_type(s, value);
    if (ir_is_integer(type)) {
        Operand old_mode = further(transit(s), 8), new_mode = further(transit(s), 10);
        add(s, X86_FNSTCW, old_mode);
        Virtual mode = x86_select_load(s, NO_VIRTUAL, IR_I16, old_mode);
        mode = x86_update(s, NO_VIRTUAL, X86_OR_RM_I, 4, mode, immediate(X87_ROUND_TOWARD_ZERO));
        x86_select_store(s, IR_I16, new_mode, pinned(mode));
        add(s, X86_FLDCW, new_mode);
        add(s, type == IR_I32 ? X86_FISTPL : X86_FISTPQ, transit(s));
        add(s, X86_FLDCW, old_mode);
    } else {
        add(s, type == IR_F32 ? X86_FSTPS : X86_FSTPL, transit(s));
    }
    x86_select_load(s, select_virtual(s, value), type, transit(s));
}

// A copy that was made for the sake of a Virtual is passed over.
void x87_push(Selection *s, IrValue value) {
    Stack stack = present_stack(s);
    const IrInstruction *copy = &s->code[value];
    bool is_copy = copy->operation == IR_FLOAT_TO_FLOAT && select_type(s, copy->a) == IR_F80;
    push(&stack, is_copy ? copy->a : value);
}

void x87_select(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    Stack stack = present_stack(s);
    if (instruction->type == IR_F80) {
        if (update_home(&stack, value, place_on(&stack, value)))
            return;
        compute(&stack, value);
        pop_home(&stack, value);
    } else if (instruction->operation == IR_RETURN) {
        push(&stack, instruction->a);
        select_begin(s, TUNED_RETURN, 0);
    } else if (instruction->type == IR_VOID) {
        push(&stack, instruction->b);
        x87_pop(s, x86_address(s, instruction->a, (int32_t)instruction->c));
    } else if (instruction->operation <= IR_UNORDERED) {
        x86_select_truth(s, value);
    } else {
        push(&stack, instruction->a);
        pop_converted(s, value);
    }
}

bool x87_has_home(const Selection *s, IrValue value) {
    return x87_plan(s)->values[x87_plan(s)->values[value].home].is_in_frame;
}

bool x87_compares_here(const Selection *s, IrValue comparison) {
    return x87_plan(s)->values[comparison].root == s->value;
}

unsigned x87_compare(Selection *s, const IrInstruction *comparison) {
    const FloatComparison *row = &x86_float_comparisons[comparison->operation];
    Stack stack = present_stack(s);
    if (push_pair(&stack, row->is_swapped ? comparison->a : comparison->b,
                  row->is_swapped ? comparison->b : comparison->a))
        add(s, X86_FXCH, immediate(1));
    add(s, row->signals ? X86_FCOMIP : X86_FUCOMIP, immediate(1));
    add(s, X86_FSTP_ST, immediate(0));
    select_newest(s)->traits |= TUNED_FEEDS_FLAGS;
    return row->condition;
}

// ---- Edges

static bool is_written_in(const Selection *s, IrValue home, LoopId loop) {
    return ssa_in_loop(s->ssa, loop, ssa_block_of(s->ssa, home));
}

// If one phi's input is in another's home, all are read before any is written.
static void set_phis(Stack *stack, Edge edge) {
    Selection *s = stack->s;
    const X87Value *values = x87_plan(s)->values;
    Vector(IrValue) phis = {0};
    bool is_tangled = false;
    FOR_EACH_PHI (phi, s->ssa, edge.block) {
        IrValue home = values[ssa_inputs(s->ssa, phi)[edge.index]].home;
        if (select_type(s, phi) != IR_F80 || home == phi)
            continue;
        PUSH(s->ssa->scratch, &phis, phi);
        is_tangled |= s->code[home].operation == IR_PHI && ssa_block_of(s->ssa, home) == edge.block;
    }
    uint32_t room = X87_REGISTERS - stack->held->count;
    Virtual *parked = NEW_ARRAY(s->ssa->scratch, Virtual, phis.count);
    for (uint32_t i = 0; i < phis.count; i++) {
        push(stack, ssa_inputs(s->ssa, phis.items[i])[edge.index]);
        if (!is_tangled) {
            pop_home(stack, phis.items[i]);
        } else if (i + room < phis.count) {
            parked[i] = select_temporary(s, IR_F80);
            x87_pop(s, in_virtual(parked[i]));
            stack->depth--;
        }
    }
    for (uint32_t i = is_tangled ? phis.count : 0; i-- != 0;) {
        if (parked[i] != NO_VIRTUAL) {
            add(s, X86_FLDT, in_virtual(parked[i]));
            stack->depth++;
        }
        pop_home(stack, phis.items[i]);
    }
}

void x87_leave_block(Selection *s) {
    Edge edge = ssa_block(s->ssa, s->block)->successors.items[0];
    LoopId loop = ssa_block(s->ssa, edge.block)->loop;
    Stack stack = {s, &x87_plan(s)->loops[loop], 0};
    bool resumes = x87_plan(s)->is_detour[s->block];
    bool enters = loop != ssa_block(s->ssa, s->block)->loop;
    for (uint32_t i = 0; (enters || resumes) && i < stack.held->count; i++)
        if (enters && is_written_in(s, stack.held->homes[i], loop))
            add(s, X86_FLDZ, (Operand){0});
        else
            push(&(Stack){s, &x87_plan(s)->loops[0], 0}, stack.held->homes[i]);
    set_phis(&stack, edge);
}

void x87_enter_block(Selection *s) {
    const BasicBlock *block = ssa_block(s->ssa, s->block);
    bool is_detour = x87_plan(s)->is_detour[s->block];
    LoopId left = ssa_block(s->ssa, block->predecessors.items[0].block)->loop;
    if (!is_detour && (block->predecessors.count != 1 || left == block->loop))
        return;
    const X87Loop *held = &x87_plan(s)->loops[left];
    for (uint32_t i = held->count; i-- != 0;) {
        IrValue home = held->homes[i];
        bool is_wanted =
            is_written_in(s, home, left) && (is_detour || x87_plan(s)->values[home].leaves_loop);
        x87_pop(s, is_wanted ? home_in_memory(s, home) : in_virtual(NO_VIRTUAL));
    }
}
