// Planning and taking operands: matching trees to address modes, memory operands and immediates.
#include "target/x86_64/quick.h"

// The shift that an address mode can do for `value`, or zero.
static unsigned scale_of(const Quick *quick, IrValue value) {
    int64_t count;
    const IrInstruction *instruction = &quick->code[value];
    bool is_scaled = instruction->operation == IR_SHL &&
                     quick_is_immediate(quick, instruction->b, &count) && count >= 1 && count <= 3;
    return is_scaled ? count : 0;
}

static ALWAYS_INLINE void plan_base(Quick *quick, X86Plan *plan, IrValue base) {
    const IrInstruction *instruction = &quick->code[base];
    unsigned reg = quick_variable_register(quick, base);
    if (reg != NOT_IN_REGISTER) {
        plan->operand.base = reg;
        return;
    }
    bool is_near = is_foldable(plan->operand.value);
    if (instruction->operation == IR_SLOT_ADDRESS && is_near &&
        !quick->frame.homes.items[instruction->a].is_realigned) {
        plan->operand.base = X86_RBP;
        plan->operand.value += quick->frame.homes.items[instruction->a].offset;
    } else if (instruction->operation == IR_SYMBOL_ADDRESS && is_near && instruction->mode &&
               plan->index == IR_NO_VALUE) {
        plan->operand.base = X86_RIP;
        plan->operand.symbol = instruction->a;
    } else {
        quick_prepare(quick, base, NO_HINT);
        plan->base = base;
    }
}

void x86_plan_block(Quick *quick, X86Plan *plan, IrValue address, int32_t offset) {
    *plan = (X86Plan){.operand = x86_memory(X86_NO_REGISTER, offset)};
    plan_base(quick, plan, peel_offset(quick, address, &plan->operand.value));
}

void x86_plan_address(Quick *quick, X86Plan *plan, IrValue address, int32_t offset) {
    *plan = (X86Plan){.operand = x86_memory(X86_NO_REGISTER, offset)};
    IrValue base = peel_offset(quick, address, &plan->operand.value);
    const IrInstruction *sum = &quick->code[base];
    if (sum->operation != IR_ADD) {
        plan_base(quick, plan, base);
        return;
    }
    bool is_swapped =
        scale_of(quick, sum->a) != 0 || quick->code[sum->b].operation == IR_SLOT_ADDRESS;
    IrValue index = is_swapped ? sum->a : sum->b;
    unsigned scale = scale_of(quick, index);
    plan->operand.scale = scale;
    plan->index = peel_scaled_offset(quick, scale != 0 ? quick->code[index].a : index, scale,
                                     &plan->operand.value);
    plan_base(quick, plan, peel_offset(quick, is_swapped ? sum->b : sum->a, &plan->operand.value));
    quick_prepare(quick, plan->index, NO_HINT);
}

static ALWAYS_INLINE X86Operand home_of(const Quick *quick, IrSlot slot) {
    const SlotHome *home = &quick->frame.homes.items[slot];
    return home->reg != NOT_IN_REGISTER ? x86_register(home->reg) : x86_in_frame(home->offset);
}

void x86_plan(Quick *quick, X86Plan *plan, IrValue value, X86Register hint) {
    // The low part of a value is wherever the whole is.
    while (quick->code[value].operation == IR_TRUNCATE)
        value = quick->code[value].a;
    const IrInstruction *instruction = &quick->code[value];
    int64_t number;
    if (instruction->operation == IR_GET) {
        *plan = (X86Plan){.operand = home_of(quick, instruction->a)};
    } else if (quick_is_immediate(quick, value, &number)) {
        *plan = (X86Plan){.operand = x86_immediate(number)};
    } else if (instruction->operation == IR_LOAD && instruction->type != IR_F16) {
        if (UNLIKELY(is_wide(instruction->type)))
            x86_plan_block(quick, plan, instruction->a, (int32_t)instruction->c);
        else
            x86_plan_address(quick, plan, instruction->a, (int32_t)instruction->c);
    } else {
        quick_prepare(quick, value, hint);
        *plan = (X86Plan){.base = value};
    }
}

static COLD X86Operand locate_literal(Quick *quick, const IrInstruction *constant) {
    IrWide bits = constant_bits(quick->function, constant);
    return x86_literal(quick, size_of(constant->type), bits.low, bits.high);
}

X86Operand x86_locate(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    int64_t number;
    if (instruction->operation == IN_REGISTER)
        return x86_register(instruction->a);
    if (instruction->operation == IR_GET)
        return home_of(quick, instruction->a);
    if (instruction->operation == IN_FRAME)
        return x86_in_frame((int32_t)instruction->a);
    if (quick_is_immediate(quick, value, &number))
        return x86_immediate(number);
    return instruction->type > IR_I64 ? locate_literal(quick, instruction) : (X86Operand){0};
}

static void load_slot_address(Quick *quick, X86Register to, IrSlot slot) {
    const SlotHome *home = &quick->frame.homes.items[slot];
    int32_t alignment = home->is_realigned ? (int32_t)quick->function->slots.items[slot].alignment
                                           : FRAME_ALIGNMENT;
    emit_to(quick, X86_LEA, 8, to, x86_in_frame(home->offset + (alignment - FRAME_ALIGNMENT)));
    if (home->is_realigned)
        emit_number(quick, X86_AND_RM_I, 8, to, -alignment);
}

void x86_load_value(Quick *quick, IrType type, X86Register to, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->operation == IR_SLOT_ADDRESS)
        load_slot_address(quick, to, instruction->a);
    else if (instruction->operation == IR_SYMBOL_ADDRESS && instruction->mode)
        emit_to(quick, X86_LEA, 8, to, x86_symbol(instruction->a, X86_PLAIN, 0));
    else if (instruction->operation == IR_SYMBOL_ADDRESS)
        x86_load_address(quick->stream, to, instruction->a);
    else if (instruction->operation == IR_CONSTANT && !x86_is_vector(to))
        x86_move(quick, type, to, x86_immediate(ir_constant_bits(instruction)));
    else if (is_zero_constant(instruction))
        emit_vectors(quick, X86_XORPS, 0, to, to);
    else
        x86_move(quick, type, to, x86_locate(quick, value));
}

static NO_INLINE X86Operand take_parts(Quick *quick, const X86Plan *plan) {
    X86Operand operand = plan->operand;
    if (operand.kind == X86_ABSENT) {
        operand = x86_locate(quick, plan->base);
        if (operand.kind == X86_ABSENT)
            return x86_register(quick_take_loaded(quick, plan->base, IR_I64, NO_HINT));
        quick_release(quick, plan->base);
        return operand;
    }
    if (plan->index != IR_NO_VALUE)
        operand.index = quick_take_value(quick, plan->index);
    if (plan->base != IR_NO_VALUE)
        operand.base = quick_take_value(quick, plan->base);
    return operand;
}

X86Operand x86_take(Quick *quick, const X86Plan *plan) {
    if ((plan->base | plan->index) == IR_NO_VALUE)
        return plan->operand;
    if (plan->operand.kind == X86_ABSENT && quick->code[plan->base].operation == IN_REGISTER)
        return x86_register(quick_take_computed(quick, &quick->code[plan->base]));
    return take_parts(quick, plan);
}

// Whether the plan is for a constant or an address, which is best loaded straight to where it goes.
static bool is_for_fixed(const Quick *quick, const X86Plan *plan) {
    return plan->operand.kind == X86_ABSENT && quick->code[plan->base].operation < IR_GET;
}

X86Register x86_take_writable(Quick *quick, const X86Plan *plan, IrType type, X86Register hint) {
    if (is_for_fixed(quick, plan))
        return quick_take_loaded(quick, plan->base, type, hint);
    RegisterSet held = quick->held;
    X86Operand operand = x86_take(quick, plan);
    quick->held = held;
    RegisterSet writable = (quick->scratch | register_bit(hint)) & ~quick->occupied & ~held;
    if (operand.kind == X86_REGISTER && writable & register_bit(operand.base)) {
        quick->held |= register_bit(operand.base);
        return operand.base;
    }
    X86Register reg = quick_allocate(quick, type, hint);
    x86_move(quick, type, reg, operand);
    return reg;
}

X86Register x86_take_register(Quick *quick, const X86Plan *plan, IrType type) {
    if (plan->operand.kind == X86_REGISTER)
        return plan->operand.base;
    if (plan->operand.kind == X86_ABSENT && quick->code[plan->base].operation == IN_REGISTER)
        return quick_take_computed(quick, &quick->code[plan->base]);
    return x86_take_writable(quick, plan, type, NO_HINT);
}

X86Operand x86_take_stored(Quick *quick, const X86Plan *plan, IrType type) {
    if (plan->operand.kind == X86_IMMEDIATE)
        return x86_register(x86_take_writable(quick, plan, type, NO_HINT));
    return x86_take(quick, plan);
}

void x86_take_into(Quick *quick, const X86Plan *plan, IrType type, X86Register reg,
                   RegisterSet also) {
    IrInstruction *instruction = &quick->code[plan->base];
    bool is_value = plan->operand.kind == X86_ABSENT;
    if (is_value && instruction->operation == IN_REGISTER && instruction->a == reg &&
        instruction->uses == 1) {
        quick_take_computed(quick, instruction);
        quick_claim(quick, also);
        return;
    }
    RegisterSet claimed = register_bit(reg) | also;
    RegisterSet held = quick->held | claimed;
    if (is_value) {
        quick_claim(quick, claimed);
        x86_load_value(quick, type, reg, plan->base);
        quick_release(quick, plan->base);
    } else {
        X86Operand operand = x86_take(quick, plan);
        quick_claim(quick, claimed);
        x86_move(quick, type, reg, operand);
    }
    quick->held = held;
}

X86Operand x86_operand(Quick *quick, IrValue value, X86Register hint) {
    X86Plan plan;
    x86_plan(quick, &plan, value, hint);
    return x86_take_stored(quick, &plan, quick_type(quick, value));
}

X86Register x86_writable_operand(Quick *quick, IrValue value, X86Register hint) {
    X86Plan plan;
    x86_plan(quick, &plan, value, hint);
    return x86_take_writable(quick, &plan, quick_type(quick, value), hint);
}
