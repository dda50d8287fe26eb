// Values as operands: in registers, as immediates, as loads that are folded, and as address modes.
#include "target/x86_64/select.h"

void x86_make_constant(Selection *s, Virtual result, const IrInstruction *constant) {
    IrWide bits = constant_bits(&s->ssa->function, constant);
    if ((bits.low | bits.high) == 0)
        select_zeros(s, result);
    else
        x86_select_load(s, result, constant->type,
                        select_literal(s, size_of(constant->type), bits.low, bits.high));
}

// ---- Memory operands and immediates

Operand x86_select_stored(Selection *s, IrValue value, unsigned size) {
    const IrInstruction *instruction = &s->code[value];
    IrValue load = select_foldable_load(s, value, size);
    if (load != IR_NO_VALUE)
        return x86_address(s, s->code[load].a, (int32_t)s->code[load].c);
    // In a loop a float may get a register to stay in.
    if (instruction->operation == IR_CONSTANT && instruction->type > IR_I64 &&
        ir_constant_bits(instruction) != 0 && size == size_of(instruction->type) &&
        ssa_block(s->ssa, s->block)->loop == 0)
        return select_literal(s, size, ir_constant_bits(instruction), 0);
    return in_virtual(select_virtual(s, value));
}

Operand x86_select_operand(Selection *s, IrValue value, unsigned size) {
    int64_t number;
    return select_is_immediate(s, value, &number) ? immediate(number)
                                                  : x86_select_stored(s, value, size);
}

Operand x86_select_unstored(Selection *s, IrValue value) {
    int64_t number;
    return select_is_immediate(s, value, &number) ? immediate(number)
                                                  : pinned(select_virtual(s, value));
}

// ---- Address modes

// The shift that an address mode can do for `value`, or zero.
static unsigned scale_of(const Selection *s, IrValue value) {
    int64_t count;
    const IrInstruction *shift = &s->code[value];
    bool is_scaled = shift->operation == IR_SHL && select_is_immediate(s, shift->b, &count);
    return is_scaled && count >= 1 && count <= 3 ? count : 0;
}

static Sum split_pair(const Selection *s, const IrInstruction *pair, int64_t offset) {
    Sum sum = {.offset = offset};
    IrValue left = select_peel(s, pair->a, 0, &sum.offset);
    IrValue right = select_peel(s, pair->b, 0, &sum.offset);
    bool is_swapped = select_anchor_for(s, right) != ANCHOR_NONE ||
                      (scale_of(s, left) != 0 && scale_of(s, right) == 0);
    sum.base = is_swapped ? right : left;
    sum.index = is_swapped ? left : right;
    sum.scale = scale_of(s, sum.index);
    if (sum.scale != 0)
        sum.index = select_peel(s, s->code[sum.index].a, sum.scale, &sum.offset);
    return sum;
}

static Sum split_address(const Selection *s, IrValue address, int64_t offset) {
    IrValue base = select_peel(s, address, 0, &offset);
    return select_may_split(s, base) ? split_pair(s, &s->code[base], offset)
                                     : (Sum){.base = base, .offset = offset};
}

Sum x86_select_split_sum(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    int64_t offset;
    if (!select_is_immediate(s, instruction->b, &offset))
        return split_pair(s, instruction, 0);
    Sum sum = split_address(s, instruction->a, offset);
    unsigned scale = scale_of(s, sum.base);
    if (sum.index != IR_NO_VALUE || scale == 0 || s->code[sum.base].uses != 1)
        return sum;
    IrValue scaled = s->code[sum.base].a;
    return scale == 1 ? (Sum){scaled, scaled, 0, sum.offset}
                      : (Sum){IR_NO_VALUE, scaled, scale, sum.offset};
}

Operand x86_select_sum_operand(Selection *s, Sum sum) {
    Operand memory = {.kind = X86_MEMORY, .scale = sum.scale, .value = sum.offset};
    if (sum.index != IR_NO_VALUE)
        memory.index = select_virtual(s, select_after_step(s, sum.index, sum.scale, &memory.value));
    if (sum.base == IR_NO_VALUE)
        return memory;
    AnchorKind kind = is_foldable(memory.value) ? select_anchor_for(s, sum.base) : ANCHOR_NONE;
    if (kind == ANCHOR_SYMBOL && sum.index != IR_NO_VALUE && s->dialect->pic != PIC_NONE)
        kind = ANCHOR_NONE;
    if (kind == ANCHOR_NONE) {
        memory.base = select_virtual(s, select_after_step(s, sum.base, 0, &memory.value));
        return memory;
    }
    if (kind == ANCHOR_SLOT && UNLIKELY(s->facts[sum.base].outgoing != 0))
        return anchored(ANCHOR_OUTGOING, 0, memory.value + s->facts[sum.base].outgoing - 1);
    memory.anchor_kind = kind;
    memory.anchor = s->code[sum.base].a;
    if (kind == ANCHOR_SYMBOL && sum.scale == 0) {
        memory.base = memory.index;
        memory.index = NO_VIRTUAL;
    }
    return memory;
}

Operand x86_address(Selection *s, IrValue address, int32_t offset) {
    Sum sum = split_address(s, address, offset);
    const IrInstruction *base = &s->code[sum.base];
    if (UNLIKELY(base->operation == IR_THREAD_ADDRESS) && base->b == IR_TLS_LOCAL_EXEC &&
        sum.index == IR_NO_VALUE && is_foldable(sum.offset))
        return anchored(ANCHOR_SEGMENT, base->a, sum.offset);
    return x86_select_sum_operand(s, sum);
}

Operand x86_block_address(Selection *s, IrValue address) {
    return x86_select_sum_operand(s, split_address(s, address, 0));
}
