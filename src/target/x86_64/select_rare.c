// Leaving an instruction to the quick generator. That gets a copy of it whose operands are its own:
// fixed values as they are, and for each of the others a stand-in that says where it is. Until
// emission one that is IN_FRAME has, in place of its offset, the index of the operand that is in
// that slot.
#include "target/x86_64/select.h"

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
    return select_make(s, NO_VIRTUAL, X86_MOV_R_RM, 8, pinned(reg));
}

#define LIGHT_SCRATCH (REGISTERS_FROM(X86_RAX, X86_RCX) | ONLY(X86_XMM0))

static bool has_helper(IrType type) {
    return type == IR_I128 || type == IR_F16 || type == IR_F128;
}

static bool may_call(const Selection *s, const IrInstruction *instruction) {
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
        return has_helper(instruction->type) || has_helper(select_type(s, instruction->a)) ||
               (instruction->operation == IR_FLOAT_TO_UNSIGNED &&
                select_type(s, instruction->a) == IR_F80);
    default:
        return false;
    }
}

// Whether the quick generator needs no frame for it, and only LIGHT_SCRATCH unless it calls.
static bool is_light(const Selection *s, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_UNSIGNED_TO_FLOAT:
    case IR_FLOAT_TO_UNSIGNED:
        return !may_call(s, instruction) && instruction->type != IR_F80;
    default:
        return instruction->operation == IR_POPCOUNT || instruction->operation == IR_THREAD_ADDRESS;
    }
}

// Whether it may move the stack pointer, or follows the chain of frames. For any other that is not
// light, %rbp is pointed at the frame just while it runs.
static bool needs_frame_pointer(const Selection *s, const IrInstruction *instruction) {
    return may_call(s, instruction) ||
           (instruction->operation >= IR_ALLOCA && instruction->operation <= IR_RETURN_ADDRESS);
}

static X86Register first_for(IrType type) {
    return type <= IR_I64 ? X86_RAX : X86_XMM0;
}

static void begin_delegated(Selection *s, const IrInstruction *original, IrValue copy) {
    MirInstruction *instruction = select_begin(s, TUNED_DELEGATED, 0);
    details_of(instruction)->anchor = copy;
    instruction->traits = MIR_STAYS_SINGLE;
    instruction->clobbers = LIGHT_SCRATCH;
    if (!is_light(s, original)) {
        instruction->traits |= MIR_NEEDS_FRAME;
        instruction->clobbers = DELEGATED_SCRATCH | ONLY(SPARE_VECTOR) | ONLY(X86_RBP);
        s->tuned->has_frame_pointer |= needs_frame_pointer(s, original);
    }
    if (may_call(s, original)) {
        s->tuned->has_calls = true;
        instruction->traits |= MIR_CALLS | MIR_NEEDS_FRAME;
        instruction->clobbers |= CALL_CLOBBERS;
    }
    s->tuned->has_calls |=
        original->operation >= IR_ALLOCA && original->operation <= IR_STACK_RESTORE;
    if (original->operation == IR_ASM)
        instruction->clobbers |= quick_asm_registers(&s->ssa->function);
    if (original->operation == IR_CALL &&
        s->ssa->function.calls.items[original->b].flags & IR_CALL_RETURNS_TWICE)
        instruction->traits |= MIR_RETURNS_TWICE;
}

void select_delegate(Selection *s, IrValue value) {
    const IrInstruction *original = &s->code[value];
    bool is_asm = original->operation == IR_ASM;
    IrValue copy = ssa_clone(s->ssa, value);
    Vector(MirOperand) operands = {0};
    Virtual result = s->facts[value].reg;
    if (result != NO_VIRTUAL) {
        MirOperand defined = {result, MIR_DEFINES, first_for(original->type), 0, FIELD_IMPLIED};
        if (is_wide(original->type))
            defined =
                (MirOperand){result, MIR_DEFINES | MIR_IN_SLOT, ANY_REGISTER, 0, FIELD_IMPLIED};
        PUSH(s->ssa->scratch, &operands, defined);
    }
    uint32_t temporaries = SPARE_TEMPORARIES;
    FOR_EACH_OPERAND (operand, s->ssa, copy) {
        temporaries += is_asm ? TEMPORARIES_PER_ASM_OPERAND : TEMPORARIES_PER_OPERAND;
        if (is_known(s, *operand, is_asm)) {
            *operand = copy_known(s, *operand);
            continue;
        }
        IrType type = select_type(s, *operand);
        MirOperand used = {select_virtual(s, *operand), MIR_USE, first_for(type), 0, FIELD_IMPLIED};
        IrInstruction stand_in = {IN_REGISTER, type, .uses = 1, .a = used.reg};
        if (!is_light(s, original)) {
            used =
                (MirOperand){with_slot(s, *operand), MIR_IN_SLOT, ANY_REGISTER, 0, FIELD_IMPLIED};
            stand_in = (IrInstruction){IN_FRAME, type, .uses = UINT32_MAX, .a = operands.count};
        }
        *operand = ssa_create(s->ssa, stand_in);
        PUSH(s->ssa->scratch, &operands, used);
    }
    s->code[copy].uses = result != NO_VIRTUAL;
    s->code[copy].notes = 0;
    if (!is_light(s, original))
        s->tuned->temporaries = MAX(s->tuned->temporaries, temporaries);
    begin_delegated(s, original, copy);
    for (uint32_t i = 0; i < operands.count; i++)
        select_add(s, operands.items[i]);
}
