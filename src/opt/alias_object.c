// Following each address back to the object that it points into, and finding the objects whose
// addresses get out of sight. An integer is an address like any other.
#include "opt/alias_state.h"
#include "opt/library.h"

enum { MOST_PHI_ROUNDS = 6 };

LibraryEffect alias_library_effect(const Aliasing *aliasing, const IrInstruction *call) {
    const LibraryFunction *function = library_callee(aliasing->o, call - ssa_at(aliasing->ssa, 0));
    if (!function)
        return (LibraryEffect){0};
    unsigned traits = function->traits;
    LibraryEffect effect = {.writes_first = traits & (LIBRARY_GIVES_FIRST | LIBRARY_GIVES_END),
                            .sets_errno = traits & (LIBRARY_ALLOCATES | LIBRARY_SETS_ERRNO)};
    // A failed check ends the program, which may look at anything.
    effect.is_known = (effect.writes_first || effect.sets_errno || traits & LIBRARY_READS) &&
                      function->kind != LIBRARY_CHECKED;
    for (unsigned i = 0; function->signature[i + 1]; i++)
        effect.reads |= (function->signature[i + 1] == 'p' || function->signature[i + 1] == 'a')
                        << i;
    return effect;
}

static inline void mark(Aliasing *aliasing, IrValue address, unsigned marks) {
    IrValue object = aliasing->objects[address];
    aliasing->marks[object ? object : address] |= marks;
}

// Whether a call can let no argument's address out, through memory or through its result. A narrow
// result may be part of an address, unless it is the library's.
static bool keeps_no_address(const Aliasing *aliasing, const IrInstruction *call, unsigned flags) {
    if (call->c != IR_NO_VALUE || (call->type >= IR_I64 && call->uses != 0))
        return false;
    return (call->uses == 0 && flags & (IR_CALL_PURE | IR_CALL_WRITES_NOTHING)) ||
           alias_library_effect(aliasing, call).is_known;
}

static void mark_call(Aliasing *aliasing, const IrInstruction *instruction) {
    const IrCall *call = ssa_call_of(aliasing->ssa, instruction);
    const IrPassed *arguments = ir_arguments(&aliasing->ssa->function, call);
    bool keeps_nothing = keeps_no_address(aliasing, instruction, call->flags);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        bool only_reads = arguments[i].shape || arguments[i].loan == IR_LENT_TO_READ;
        bool is_lent = only_reads || keeps_nothing || arguments[i].loan == IR_LENT;
        only_reads |= call->flags & IR_CALL_PURE;
        mark(aliasing, arguments[i].value,
             OBJECT_IS_READ | (only_reads ? 0 : OBJECT_IS_WRITTEN) |
                 (is_lent ? OBJECT_IS_LENT : OBJECT_ESCAPES));
    }
    mark(aliasing, instruction->a, OBJECT_ESCAPES);
    mark(aliasing, instruction->c, OBJECT_IS_LENT | OBJECT_IS_WRITTEN);
}

// An operand that must be in a register never shows its address to the assembly.
static void mark_assembly(Aliasing *aliasing, const IrAsm *statement) {
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const IrAsmOperand *operand = &statement->operands[i];
        bool is_hidden = operand->is_address;
        for (size_t j = 0; j < operand->constraint.length; j++)
            is_hidden &= strchr("=+&%rabcdSDqQRAxv", operand->constraint.text[j]) != NULL;
        mark(aliasing, operand->value,
             OBJECT_IS_READ | OBJECT_IS_WRITTEN | (is_hidden ? OBJECT_IS_LENT : OBJECT_ESCAPES));
    }
}

static inline void visit(Aliasing *aliasing, IrValue value) {
    const Ssa *ssa = aliasing->ssa;
    const IrInstruction *instruction = ssa_at(ssa, value);
    switch (instruction->operation) {
    case IR_ADD:
    case IR_SUB:
        if (alias_derived_from(ssa, instruction)) {
            IrValue object = aliasing->objects[instruction->a];
            aliasing->objects[value] = object ? object : instruction->a;
        } else {
            mark(aliasing, instruction->a, OBJECT_ESCAPES);
        }
        mark(aliasing, instruction->b, OBJECT_ESCAPES);
        return;
    case IR_LOAD:
        mark(aliasing, instruction->a, OBJECT_IS_READ);
        return;
    case IR_STORE:
        mark(aliasing, instruction->a, OBJECT_IS_WRITTEN);
        mark(aliasing, instruction->b, OBJECT_ESCAPES);
        return;
    case IR_COPY:
        mark(aliasing, instruction->a, OBJECT_IS_WRITTEN);
        mark(aliasing, instruction->b, OBJECT_IS_READ);
        return;
    case IR_ZERO:
        mark(aliasing, instruction->a, OBJECT_IS_WRITTEN);
        return;
    case IR_EQ ... IR_ULE:
    case IR_GOTO:
    case IR_IF:
    case IR_PREFETCH:
        return;
    case IR_RETURN:
        mark(aliasing, instruction->a,
             ssa->function.result.shape ? OBJECT_IS_READ : OBJECT_ESCAPES);
        return;
    case IR_CALL:
        mark_call(aliasing, instruction);
        return;
    case IR_ASM:
        mark_assembly(aliasing, &ssa->function.asms.items[instruction->b]);
        return;
    default:
        FOR_EACH_OPERAND (operand, ssa, value)
            mark(aliasing, *operand, OBJECT_ESCAPES);
    }
}

// What a phi's inputs point into, given the guesses for other phis; IR_NO_VALUE if none has one
// yet.
static IrValue guess_object(const Aliasing *aliasing, const IrValue *guesses, IrValue phi) {
    const Ssa *ssa = aliasing->ssa;
    IrValue common = IR_NO_VALUE;
    for (uint32_t i = 0; i < ssa_input_count(ssa, phi); i++) {
        IrValue object = alias_object(aliasing, ssa_inputs(ssa, phi)[i]);
        if (ssa_at(ssa, object)->operation == IR_PHI)
            object = guesses[ssa_at(ssa, object)->a];
        if (object != IR_NO_VALUE && common != IR_NO_VALUE && object != common)
            return phi;
        common = object ? object : common;
    }
    return common;
}

// Guesses, which are kept by the index of a phi's first input, start from the best and get worse.
// Returns whether they have settled.
static bool guess_objects(const Aliasing *aliasing, IrValue *guesses, const IrValue *phis,
                          uint32_t count) {
    for (unsigned round = 0; round < MOST_PHI_ROUNDS; round++) {
        bool changed = false;
        for (uint32_t i = 0; i < count; i++) {
            IrValue *guess = &guesses[ssa_at(aliasing->ssa, phis[i])->a];
            IrValue object = *guess == phis[i] ? *guess : guess_object(aliasing, guesses, phis[i]);
            changed |= object != *guess;
            *guess = object;
        }
        if (!changed)
            return true;
    }
    return false;
}

static void settle_phis(Aliasing *aliasing, Arena *scratch, const IrValue *phis, uint32_t count) {
    const Ssa *ssa = aliasing->ssa;
    IrValue *guesses = NEW_ARRAY(scratch, IrValue, ssa->inputs.count);
    bool has_settled = guess_objects(aliasing, guesses, phis, count);
    for (uint32_t i = 0; has_settled && i < count; i++) {
        IrValue object = guesses[ssa_at(ssa, phis[i])->a];
        if (object != phis[i] && object != IR_NO_VALUE) {
            aliasing->objects[phis[i]] = object;
            aliasing->marks[object] |= aliasing->marks[phis[i]];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (aliasing->objects[phis[i]] != IR_NO_VALUE)
            continue;
        uint32_t input_count = ssa_input_count(ssa, phis[i]);
        for (uint32_t j = 0; j < input_count; j++)
            aliasing->marks[alias_object(aliasing, ssa_inputs(ssa, phis[i])[j])] |= OBJECT_ESCAPES;
    }
}

Aliasing *alias_analyse(Optimizer *o) {
    Ssa *ssa = o->ssa;
    uint32_t count = ssa_value_count(ssa);
    Aliasing *aliasing = NEW(o->scratch, Aliasing);
    *aliasing = (Aliasing){o, ssa, count, NEW_ARRAY(o->scratch, IrValue, count),
                           NEW_ARRAY(o->scratch, uint8_t, count)};
    Vector(IrValue) phis = {0};
    FOR_EACH_BLOCK (block, ssa)
        FOR_EACH_VALUE (value, ssa, block) {
            if (ssa_at(ssa, value)->operation != IR_PHI)
                visit(aliasing, value);
            else if (ssa_type(ssa, value) == IR_POINTER)
                PUSH(o->scratch, &phis, value);
        }
    if (phis.count != 0)
        settle_phis(aliasing, o->scratch, phis.items, phis.count);
    return aliasing;
}

IrLoan alias_loan(const Aliasing *aliasing, IrValue parameter) {
    unsigned marks = aliasing->marks[parameter];
    return marks & OBJECT_ESCAPES      ? IR_GIVEN
           : marks & OBJECT_IS_WRITTEN ? IR_LENT
                                       : IR_LENT_TO_READ;
}
