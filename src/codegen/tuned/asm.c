// Inline assembly whose operands the allocator places. A statement that uses a stack or pairs of
// registers, alternatives or nearly every register is left to the quick generator.
#include "codegen/tuned/asm.h"

enum { MOST_WITH_INDICES = 6 };
_Static_assert(2 * MOST_ASM_OPERANDS <= 64, "the allocator ties only the first 64 operands");

// Where an operand is, by one more than the indices of MirOperands.
typedef struct {
    uint8_t base; // or the register itself
    uint8_t index;
    bool is_memory;
    Details memory;
} Bound;

// What the immediate of a TUNED_ASM points to.
typedef struct {
    Asm assembly;
    const AsmBinder *binder;
    Bound bindings[MOST_ASM_OPERANDS];
} TunedAsm;

typedef struct {
    Selection *s;
    TunedAsm *plan;
    RegisterSet taken; // by clobbers and by operands that have no choice
    Virtual inputs[MOST_ASM_OPERANDS];
    Virtual outputs[MOST_ASM_OPERANDS];
    Operand memory[MOST_ASM_OPERANDS];
    uint8_t registers[MOST_ASM_OPERANDS];
} Binding;

static bool is_in_register(const AsmOperand *operand) {
    return operand->registers != 0 && operand->place.kind != ASM_IMMEDIATE;
}

// An integer that may go in either kind of register goes in a general one.
static RegisterSet choices_for(const Asm *assembly, const AsmOperand *operand) {
    RegisterSet general = operand->registers & ~assembly->syntax->vector;
    return general != 0 ? general : operand->registers;
}

static bool wants_vector(const Asm *assembly, const AsmOperand *operand) {
    return choices_for(assembly, operand) & assembly->syntax->vector;
}

static bool is_plain(const Asm *assembly, const AsmBinder *binder, const AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    if (operand->is_pair || operand->level != NOT_STACKED ||
        memchr(source->constraint.text, ',', source->constraint.length))
        return false;
    if (operand->tie >= 0) {
        const AsmOperand *output = &assembly->operands[operand->tie];
        return output->registers != 0 && !output->is_read && source->type != IR_VOID &&
               source->type != IR_F16 &&
               (size_of(source->type) <= 8 || source->type == output->source->type);
    }
    if (operand->registers == 0)
        return source->is_address || !operand->allows_memory;
    return source->type != IR_F16 && source->type != IR_I128 &&
           operand->registers & ~binder->withheld;
}

// How many general registers the statement needs, or more than there are if it cannot be tuned.
static unsigned demand_of(const Asm *assembly, const AsmBinder *binder) {
    unsigned general = __builtin_popcountll(assembly->clobbered & assembly->syntax->general);
    unsigned vector = __builtin_popcountll(assembly->clobbered & assembly->syntax->vector);
    for (uint32_t i = 0; i < assembly->statement->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (!is_plain(assembly, binder, operand))
            return UINT32_MAX;
        if (wants_vector(assembly, operand))
            vector++;
        else
            general += operand->tie < 0 && (operand->registers != 0 || operand->allows_memory);
    }
    return assembly->clobbered_levels != 0 || vector > binder->most_vector ? UINT32_MAX : general;
}

static uint32_t addressed_values(const Asm *assembly) {
    uint32_t operands = 0;
    for (uint32_t i = 0; i < assembly->statement->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (operand->source->is_address && (operand->registers != 0 || operand->tie >= 0))
            operands |= 1U << i;
    }
    return operands;
}

uint32_t codegen_asm_values(const IrAsm *statement, const Dialect *dialect, Arena *scratch) {
    const AsmBinder *binder = target_for(dialect->machine)->asm_binder;
    Asm assembly = {binder->syntax, statement, .dialect = dialect, .arena = scratch};
    return asm_read(&assembly) && demand_of(&assembly, binder) <= binder->most_general
               ? addressed_values(&assembly)
               : 0;
}

// __builtin_setjmp is assembly that control comes back into.
static bool has_builtin_setjmp(const Machine *machine, const IrFunction *function) {
    for (uint32_t i = 0; i < function->asms.count; i++)
        for (const MachineBuiltin *builtin = machine->builtins; builtin->name; builtin++)
            if (function->asms.items[i].text.text == builtin->text &&
                strcmp(builtin->name, "setjmp") == 0)
                return true;
    return false;
}

bool codegen_can_tune(const Target *target, const IrFunction *function) {
    return target->can_tune(function) && !has_builtin_setjmp(target->machine, function);
}

// ---- Operands

static Virtual temporary_for(Selection *s, const Asm *assembly, const AsmOperand *operand) {
    IrType type = operand->source->type;
    return select_temporary(s, wants_vector(assembly, operand) ? MAX(type, IR_F64) : IR_I64);
}

// `holder` is the operand whose register it is. An input that is overwritten early must not share
// its register with another that has the same value.
static Virtual input_for(const Binding *b, IrValue value, const AsmOperand *holder) {
    const Asm *assembly = &b->plan->assembly;
    Virtual own = select_virtual(b->s, value);
    return select_is_vector(b->s, own) == wants_vector(assembly, holder) && !holder->is_early
               ? own
               : b->plan->binder->move(b->s, temporary_for(b->s, assembly, holder), own);
}

static Operand memory_for(const Binding *b, IrValue address, bool may_have_index) {
    if (b->plan->binder->address) {
        Operand memory = b->plan->binder->address(b->s, address, 0);
        if (memory.anchor_kind != ANCHOR_SEGMENT && (memory.index == NO_VIRTUAL || may_have_index))
            return memory;
    }
    return (Operand){OPERAND_MEMORY, .base = select_virtual(b->s, address)};
}

// An operand that may have only some registers is given one of them outright.
static bool choose_register(Binding *b, unsigned index) {
    const Asm *assembly = &b->plan->assembly;
    RegisterSet choices = choices_for(assembly, &assembly->operands[index]);
    b->registers[index] = ANY_REGISTER;
    if (choices == assembly->syntax->general || choices == assembly->syntax->vector)
        return true;
    if (!is_power_of_two(choices))
        choices &= ~b->taken;
    if (choices == 0 || choices & assembly->clobbered)
        return false;
    b->registers[index] = first_register(choices);
    b->taken |= register_bit(b->registers[index]);
    return true;
}

// Returns false if two operands want one register at the same time.
static bool choose_registers(Binding *b) {
    const Asm *assembly = &b->plan->assembly;
    RegisterSet read = 0, written = 0;
    b->taken = assembly->clobbered;
    for (unsigned round = 0; round < 2; round++)
        for (uint32_t i = 0; i < assembly->statement->operand_count; i++) {
            const AsmOperand *operand = &assembly->operands[i];
            if (!is_in_register(operand) || operand->tie >= 0 ||
                is_power_of_two(choices_for(assembly, operand)) == round)
                continue;
            if (!choose_register(b, i))
                return false;
            RegisterSet own = b->registers[i] == ANY_REGISTER ? 0 : register_bit(b->registers[i]);
            RegisterSet own_read =
                operand->is_read || operand->is_matched || operand->is_early ? own : 0;
            RegisterSet own_written = operand->is_written ? own : 0;
            if (own_read & read || own_written & written)
                return false;
            read |= own_read;
            written |= own_written;
        }
    return true;
}

static void take_inputs(Binding *b, bool may_have_indices) {
    const Asm *assembly = &b->plan->assembly;
    for (uint32_t i = 0; i < assembly->statement->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        IrValue value = operand->source->value;
        if (operand->tie >= 0)
            b->inputs[operand->tie] = input_for(b, value, &assembly->operands[operand->tie]);
        else if (is_in_register(operand) && operand->is_read)
            b->inputs[i] = input_for(b, value, operand);
        else if (operand->source->is_address)
            b->memory[i] = memory_for(b, value, may_have_indices);
    }
}

static void find_results(Selection *s, IrValue value, Virtual *results) {
    while ((value = ssa_links(s->ssa, value)->next) != IR_NO_VALUE &&
           s->code[value].operation != IR_ASM && s->code[value].operation != IR_CALL)
        if (s->code[value].operation == IR_RESULT)
            results[s->code[value].a] = s->facts[value].reg;
}

static uint8_t add(Selection *s, Virtual value, unsigned role, unsigned reg) {
    if (value == NO_VIRTUAL)
        return 0;
    select_add(s, (MirOperand){value, role, reg, 0, FIELD_IMPLIED});
    return select_newest(s)->operand_count;
}

static void add_operand(Binding *b, unsigned index) {
    Selection *s = b->s;
    MirInstruction *instruction = select_newest(s);
    const AsmOperand *operand = &b->plan->assembly.operands[index];
    Bound *bound = &b->plan->bindings[index];
    Operand memory = b->memory[index];
    if (memory.kind == OPERAND_MEMORY) {
        bound->memory = (Details){
            .displacement = (int32_t)memory.value,
            .anchor = memory.anchor,
            .anchor_kind = memory.anchor_kind,
            .scale = memory.scale,
        };
        bound->is_memory = true;
        bound->base = add(s, memory.base, MIR_USE, ANY_REGISTER);
        bound->index = add(s, memory.index, MIR_USE, ANY_REGISTER);
        instruction->traits |= memory.anchor_kind == ANCHOR_SLOT ? MIR_NEEDS_FRAME : 0;
        return;
    }
    unsigned reg = b->registers[index];
    uint8_t use = add(s, b->inputs[index], MIR_USE, reg);
    bool is_early = operand->is_early && use == 0 && reg == ANY_REGISTER;
    bound->base = add(s, b->outputs[index], MIR_DEFINES | (is_early ? MIR_EARLY : 0), reg);
    if (bound->base == 0)
        bound->base = use;
    else if (reg == ANY_REGISTER)
        LAST(&s->mir->operands).tie = use;
    else if (operand->is_early)
        instruction->clobbers |= register_bit(reg);
}

// What is pushed must not land on a leaf function's data, nor a call lose its return address.
static bool needs_frame(const TunedAsm *plan) {
    Str text = plan->assembly.statement->text;
    for (const char *const *word = plan->binder->stack_words; *word; word++)
        if (memmem(text.text, text.length, *word, strlen(*word)))
            return true;
    return plan->assembly.clobbered & plan->binder->link;
}

static void begin_statement(Selection *s, TunedAsm *plan) {
    MirInstruction *instruction = select_begin(s, TUNED_ASM, 0);
    details_of(instruction)->immediate = (intptr_t)plan;
    instruction->traits = MIR_CLOBBERS_EARLY | MIR_STAYS_SINGLE;
    instruction->clobbers =
        plan->assembly.clobbered & ~register_bit(plan->binder->syntax->stack_pointer);
    if (needs_frame(plan)) {
        instruction->traits |= MIR_NEEDS_FRAME;
        s->tuned->has_calls = true;
    }
}

static void bind_statement(Binding *b, IrValue value) {
    Selection *s = b->s;
    const Asm *assembly = &b->plan->assembly;
    const IrAsm *statement = assembly->statement;
    Virtual results[MOST_ASM_OPERANDS] = {0};
    unsigned flags = 0;
    find_results(s, value, results);
    for (uint32_t i = 0; i < statement->output_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];

        if (operand->condition >= 0)
            flags += results[i] != NO_VIRTUAL;
        else if (is_in_register(operand))
            b->outputs[i] =
                results[i] && select_is_vector(s, results[i]) == wants_vector(assembly, operand)
                    ? results[i]
                    : temporary_for(s, assembly, operand);
    }
    begin_statement(s, b->plan);
    select_newest(s)->traits |= flags != 0 ? TUNED_FEEDS_FLAGS : 0;
    for (uint32_t i = 0; i < statement->operand_count; i++)
        add_operand(b, i);
    for (uint32_t i = 0; i < statement->output_count; i++) {
        if (results[i] == NO_VIRTUAL || results[i] == b->outputs[i])
            continue;
        if (assembly->operands[i].condition >= 0)
            b->plan->binder->set(s, results[i], assembly->operands[i].condition,
                                 --flags == 0 ? TUNED_READS_FLAGS : 0);
        else
            b->plan->binder->move(s, results[i], b->outputs[i]);
    }
}

// A statement with an error is kept, to report it, and defines its outputs as anything.
static void refuse(Selection *s, IrValue value, TunedAsm *plan) {
    Virtual results[MOST_ASM_OPERANDS] = {0};
    find_results(s, value, results);
    plan->assembly.clobbered = 0;
    begin_statement(s, plan);
    for (unsigned i = 0; i < MOST_ASM_OPERANDS; i++)
        if (results[i] != NO_VIRTUAL) {
            select_begin(s, TUNED_NOTHING, 0);
            select_add_result(s, results[i], 0);
        }
}

void select_asm(Selection *s, IrValue value) {
    const AsmBinder *binder = s->target->asm_binder;
    Arena *arena = s->mir->arena;
    const IrAsm *statement =
        arena_copy(arena, &s->ssa->function.asms.items[s->code[value].b], sizeof *statement);
    TunedAsm *plan = NEW(arena, TunedAsm);
    Asm *assembly = &plan->assembly;
    plan->binder = binder;
    *assembly = (Asm){.syntax = binder->syntax,
                      .statement = statement,
                      .dialect = s->dialect,
                      .arena = arena,
                      .position = s->code[value].position};
    unsigned demand = asm_read(assembly) ? demand_of(assembly, binder) : UINT32_MAX;
    if (demand > binder->most_general || addressed_values(assembly) != 0) {
        select_delegate(s, value);
        return;
    }
    Binding binding = {s, .plan = plan};
    assembly->code = s->code;
    if (asm_read(assembly) && !choose_registers(&binding))
        asm_error(assembly, "'asm' operand has impossible constraints");
    if (assembly->fault) {
        refuse(s, value, plan);
        return;
    }
    take_inputs(&binding, demand <= MOST_WITH_INDICES);
    bind_statement(&binding, value);
}

// ---- Emission

static unsigned register_of(const MirOperand *operands, unsigned number) {
    return number != 0 ? operands[number - 1].reg : NOT_IN_REGISTER;
}

static AsmPlace place_of(const Emitter *e, const TunedAsm *plan, const Bound *bound,
                         const MirOperand *operands) {
    unsigned base = register_of(operands, bound->base);
    if (!bound->is_memory) // a flag output has no register, and may be given any
        return asm_in_register(bound->base != 0 ? base : 0);
    AsmPlace memory = asm_in_memory(base, bound->memory.displacement);
    memory.index = register_of(operands, bound->index);
    memory.scale = bound->memory.scale;
    return plan->binder->resolve ? plan->binder->resolve(e, &bound->memory, memory) : memory;
}

void emit_asm(Emitter *e, MirInstruction *instruction) {
    TunedAsm *plan = (TunedAsm *)(intptr_t)details_of(instruction)->immediate;
    Asm *assembly = &plan->assembly;
    if (e->tuned->has_frame_pointer)
        asm_spares_frame_pointer(assembly);
    for (uint32_t i = 0; i < assembly->statement->operand_count && !assembly->fault; i++) {
        AsmOperand *operand = &assembly->operands[i];
        if (operand->tie >= 0)
            operand->place = assembly->operands[operand->tie].place;
        else if (operand->place.kind != ASM_IMMEDIATE)
            operand->place =
                place_of(e, plan, &plan->bindings[i], mir_operands(e->mir, instruction));
    }
    asm_assemble(assembly, e->quick);
}
