// Leaving an instruction to the quick generator. That gets a copy of it whose operands are its own:
// fixed values as they are, and for each of the others a stand-in that says where it is. Until
// emission one that is IN_FRAME has, in place of its offset, the index of the operand that is in
// that slot.
#include "codegen/tuned/asm.h"

// The quick generator takes no more temporaries than these, and these for each operand.
enum { SPARE_TEMPORARIES = 2, TEMPORARIES_PER_OPERAND = 1, TEMPORARIES_PER_ASM_OPERAND = 4 };

// A constant, an address, or such a value plus a constant: inline assembly may need to see those.
static bool is_known(const Selection *s, IrValue value, bool sees_sums) {
    while (sees_sums && s->code[value].operation == IR_ADD &&
           s->code[s->code[value].b].operation == IR_CONSTANT)
        value = s->code[value].a;
    return s->code[value].operation <= IR_SYMBOL_ADDRESS;
}

static IrValue copy_known(Selection *s, IrValue value) {
    IrInstruction copy = s->code[value];
    copy.uses = 1;
    copy.notes = 0;
    if (copy.operation == IR_SYMBOL_ADDRESS)
        copy.mode = select_is_direct(s, &copy);
    else if (copy.operation == IR_UNDEFINED)
        copy.operation = IR_CONSTANT;
    else if (copy.operation == IR_ADD)
        copy.a = copy_known(s, copy.a);
    return ssa_create(s->ssa, copy);
}

// Only a Virtual without a recipe has a slot.
static Virtual with_slot(Selection *s, IrValue value) {
    Virtual reg = select_virtual(s, value);
    if (s->mir->virtuals.items[reg].recipe == 0)
        return reg;
    MirInstruction recipe = s->mir->instructions.items[s->mir->virtuals.items[reg].recipe];
    unsigned field = mir_operands(s->mir, &recipe)->field;
    Virtual copy = select_temporary(s, select_type(s, value));
    MirInstruction *made = select_begin(s, recipe.opcode, 0);
    made->traits = recipe.traits;
    *details_of(made) = *details_of(&recipe);
    select_add_result(s, copy, field);
    return copy;
}

bool select_calls_helper(const Selection *s, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_CALL:
    case IR_ASM:
    case IR_THREAD_ADDRESS:
    case IR_SDIV ... IR_UREM:
        return true;
    case IR_FADD ... IR_FDIV:
    case IR_FEQ ... IR_UNORDERED:
        return select_type(s, instruction->a) == IR_F128;
    case IR_SIGNED_TO_FLOAT ... IR_FLOAT_TO_FLOAT:
        return converts_by_helper(instruction->type) ||
               converts_by_helper(select_type(s, instruction->a)) ||
               (instruction->operation == IR_FLOAT_TO_UNSIGNED &&
                select_type(s, instruction->a) == IR_F80);
    default:
        return false;
    }
}

static unsigned first_for(const Selection *s, IrType type) {
    return s->target->first_registers[type > IR_I64];
}

static void note_calls(Selection *s, const IrInstruction *original) {
    MirInstruction *instruction = select_newest(s);
    s->tuned->has_calls |=
        instruction->traits & MIR_CALLS ||
        (original->operation >= IR_ALLOCA && original->operation <= IR_STACK_RESTORE);
    if (original->operation == IR_CALL &&
        s->ssa->function.calls.items[original->b].flags & IR_CALL_RETURNS_TWICE)
        instruction->traits |= MIR_RETURNS_TWICE;
}

typedef Vector(MirOperand) OperandList;

static MirOperand in_slot(Virtual value, unsigned role) {
    return (MirOperand){value, role | MIR_IN_SLOT, ANY_REGISTER, 0, FIELD_IMPLIED};
}

// Gives `copy` operands of its own, and lists the machine's. Returns how many it has.
static uint32_t replace_operands(Selection *s, IrValue copy, bool is_light, OperandList *operands) {
    uint32_t count = 0;
    FOR_EACH_OPERAND (operand, s->ssa, copy) {
        unsigned position = count++;
        if (is_known(s, *operand, s->code[copy].operation == IR_ASM)) {
            *operand = copy_known(s, *operand);
            continue;
        }
        IrType type = select_type(s, *operand);
        MirOperand used = {select_virtual(s, *operand), MIR_USE, first_for(s, type) + position, 0,
                           FIELD_IMPLIED};
        IrInstruction stand_in = {IN_REGISTER, type, .uses = 1, .a = used.reg};
        if (!is_light) {
            used = in_slot(with_slot(s, *operand), MIR_USE);
            stand_in = (IrInstruction){IN_FRAME, type, .uses = UINT32_MAX, .a = operands->count};
        }
        *operand = ssa_create(s->ssa, stand_in);
        PUSH(s->ssa->scratch, operands, used);
    }
    return count;
}

void select_delegate(Selection *s, IrValue value) {
    const IrInstruction *original = &s->code[value];
    bool is_asm = original->operation == IR_ASM, is_light = s->target->is_light(s, original);
    IrValue copy = ssa_clone(s->ssa, value);
    OperandList operands = {0};
    Virtual result = s->facts[value].reg;
    if (result != NO_VIRTUAL) {
        MirOperand defined = {result, MIR_DEFINES, first_for(s, original->type), 0, FIELD_IMPLIED};
        PUSH(s->ssa->scratch, &operands,
             is_wide(original->type) ? in_slot(result, MIR_DEFINES) : defined);
    }
    uint32_t temporaries =
        SPARE_TEMPORARIES + replace_operands(s, copy, is_light, &operands) *
                                (is_asm ? TEMPORARIES_PER_ASM_OPERAND : TEMPORARIES_PER_OPERAND);
    s->code[copy].uses = result != NO_VIRTUAL;
    s->code[copy].notes = 0;
    if (!is_light)
        s->tuned->temporaries = MAX(s->tuned->temporaries, temporaries);

    MirInstruction *instruction = select_begin(s, TUNED_DELEGATED, 0);
    details_of(instruction)->anchor = copy;
    instruction->traits = MIR_STAYS_SINGLE;
    s->target->describe_delegated(s, original);
    if (is_asm)
        instruction->clobbers |=
            asm_preserved_registers(s->target->asm_binder->syntax, &s->ssa->function);
    note_calls(s, original);
    for (uint32_t i = 0; i < operands.count; i++)
        select_add(s, operands.items[i]);
}
