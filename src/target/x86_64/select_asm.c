// Inline assembly whose operands the allocator places. A statement that uses the x87, pairs of
// registers, alternatives or nearly every register is left to the quick generator.
#include "target/x86_64/select.h"

enum { MOST_GENERAL = 14, MOST_VECTOR = 16, MOST_WITH_INDICES = 6 };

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
    return operand->registers != 0 && operand->place.kind != X86_IMMEDIATE;
}

// An integer that may go in either kind of register goes in a general one.
static RegisterSet choices_for(const AsmOperand *operand) {
    RegisterSet general = operand->registers & GENERAL_REGISTERS;
    return general != 0 ? general : operand->registers;
}

static bool is_plain(const Asm *assembly, const AsmOperand *operand) {
    const IrAsmOperand *source = operand->source;
    if (operand->is_pair || operand->x87 != X86_NO_REGISTER ||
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
           !(operand->registers & REGISTERS_FROM(X86_RSP, X86_RBP));
}

// How many general registers the statement needs, or more than there are if it cannot be tuned.
static unsigned demand_of(const Asm *assembly) {
    unsigned general = __builtin_popcountll(assembly->clobbered & ASM_ASSIGNABLE);
    unsigned vector = __builtin_popcountll(assembly->clobbered & VECTOR_REGISTERS);
    for (uint32_t i = 0; i < assembly->statement->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (!is_plain(assembly, operand))
            return UINT32_MAX;
        if (choices_for(operand) & VECTOR_REGISTERS)
            vector++;
        else
            general += operand->tie < 0 && (operand->registers != 0 || operand->allows_memory);
    }
    return assembly->x87_clobbers != 0 || vector > MOST_VECTOR ? UINT32_MAX : general;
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

uint32_t x86_asm_values(const IrAsm *statement, const Dialect *dialect, Arena *scratch) {
    Asm assembly = {.statement = statement, .dialect = dialect, .arena = scratch};
    return asm_read(&assembly) && demand_of(&assembly) <= MOST_GENERAL ? addressed_values(&assembly)
                                                                       : 0;
}

// ---- Operands

static bool is_vector(const Selection *s, Virtual value) {
    return s->mir->virtuals.items[value].bank == BANK_VECTOR;
}

static Virtual move(Selection *s, Virtual to, Virtual from) {
    if (!is_vector(s, to) && !is_vector(s, from))
        return select_make(s, to, X86_MOV_R_RM, 8, pinned(from));
    X86Opcode opcode = !is_vector(s, to)     ? X86_MOVQ_RM_X
                       : !is_vector(s, from) ? X86_MOVQ_X_RM
                                             : X86_MOVAPS_LOAD;
    return select_vector_make(s, to, opcode, s->mir->virtuals.items[to].size, pinned(from));
}

static Virtual temporary_for(Selection *s, const AsmOperand *operand) {
    IrType type = operand->source->type;
    return select_temporary(s,
                            choices_for(operand) & GENERAL_REGISTERS ? IR_I64 : MAX(type, IR_F64));
}

// `holder` is the operand whose register it is. An input that is overwritten early must not share
// its register with another that has the same value.
static Virtual input_for(Selection *s, IrValue value, const AsmOperand *holder) {
    Virtual own = select_virtual(s, value);
    bool wants_vector = choices_for(holder) & VECTOR_REGISTERS;
    return is_vector(s, own) == wants_vector && !holder->is_early
               ? own
               : move(s, temporary_for(s, holder), own);
}

static Operand memory_for(Selection *s, IrValue address, bool may_have_index) {
    Operand memory = select_address(s, address, 0);
    if (memory.anchor_kind == ANCHOR_SEGMENT || (memory.index != NO_VIRTUAL && !may_have_index))
        return (Operand){X86_MEMORY, .base = select_virtual(s, address)};
    return memory;
}

// An operand that may have only some registers is given one of them outright.
static bool choose_register(Binding *b, unsigned index) {
    RegisterSet choices = choices_for(&b->plan->assembly.operands[index]);
    b->registers[index] = ANY_REGISTER;
    if (choices == ASM_ASSIGNABLE || choices == VECTOR_REGISTERS)
        return true;
    if (!is_power_of_two(choices))
        choices &= ~b->taken;
    if (choices == 0 || choices & b->plan->assembly.clobbered)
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
                is_power_of_two(choices_for(operand)) == round)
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
            b->inputs[operand->tie] = input_for(b->s, value, &assembly->operands[operand->tie]);
        else if (is_in_register(operand) && operand->is_read)
            b->inputs[i] = input_for(b->s, value, operand);
        else if (operand->source->is_address)
            b->memory[i] = memory_for(b->s, value, may_have_indices);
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
    AsmBinding *bound = &b->plan->bindings[index];
    Operand memory = b->memory[index];
    if (memory.kind == X86_MEMORY) {
        bound->memory = (Details){.displacement = (int32_t)memory.value,
                                  .anchor = memory.anchor,
                                  .anchor_kind = memory.anchor_kind,
                                  .scale = memory.scale,
                                  .memory_field = 1};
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

// What is pushed must not land on a leaf function's data.
static bool uses_stack(Str text) {
    return memmem(text.text, text.length, "push", 4) || memmem(text.text, text.length, "call", 4);
}

static void begin_statement(Selection *s, TunedAsm *plan) {
    MirInstruction *instruction = select_begin(s, TUNED_ASM, 0);
    details_of(instruction)->immediate = (intptr_t)plan;
    instruction->traits = MIR_CLOBBERS_EARLY | MIR_STAYS_SINGLE;
    instruction->clobbers = plan->assembly.clobbered & ~ONLY(X86_RSP);
    if (uses_stack(plan->assembly.statement->text)) {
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
        bool wants_vector = choices_for(operand) & VECTOR_REGISTERS;
        if (operand->condition >= 0)
            flags += results[i] != NO_VIRTUAL;
        else if (is_in_register(operand))
            b->outputs[i] = results[i] && is_vector(s, results[i]) == wants_vector
                                ? results[i]
                                : temporary_for(s, operand);
    }
    begin_statement(s, b->plan);
    select_newest(s)->traits |= flags != 0 ? TUNED_FEEDS_FLAGS : 0;
    for (uint32_t i = 0; i < statement->operand_count; i++)
        add_operand(b, i);
    for (uint32_t i = 0; i < statement->output_count; i++) {
        if (results[i] == NO_VIRTUAL || results[i] == b->outputs[i])
            continue;
        if (assembly->operands[i].condition >= 0)
            select_flag(s, results[i], assembly->operands[i].condition,
                        --flags == 0 ? TUNED_READS_FLAGS : 0);
        else
            move(s, results[i], b->outputs[i]);
    }
}

// A statement with an error is kept, to report it, and defines its outputs as anything.
static void refuse(Selection *s, IrValue value, TunedAsm *plan) {
    Virtual results[MOST_ASM_OPERANDS] = {0};
    find_results(s, value, results);
    plan->assembly.clobbered = 0;
    begin_statement(s, plan);
    for (unsigned i = 0; i < MOST_ASM_OPERANDS; i++)
        if (results[i] != NO_VIRTUAL)
            select_make(s, results[i], TUNED_NOTHING, 0, (Operand){0});
}

void select_asm(Selection *s, IrValue value) {
    Arena *arena = s->mir->arena;
    const IrAsm *statement =
        arena_copy(arena, &s->ssa->function.asms.items[s->code[value].b], sizeof *statement);
    TunedAsm *plan = NEW(arena, TunedAsm);
    Asm *assembly = &plan->assembly;
    *assembly = (Asm){.statement = statement,
                      .dialect = s->dialect,
                      .arena = arena,
                      .position = s->code[value].position};
    unsigned demand = asm_read(assembly) ? demand_of(assembly) : UINT32_MAX;
    if (demand > MOST_GENERAL || addressed_values(assembly) != 0) {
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
