// Values as operands: in registers, as immediates, as loads that are folded, and as address modes.
#include "target/x86_64/select.h"

// No more than this is added to a slot or a symbol, whose own offset needs room too.
enum { LARGEST_ANCHORED_OFFSET = 1 << 24 };
// A sum of two registers is made anew by this many accesses of one block.
enum { MOST_SHARING_A_SUM = 3 };

static bool is_near(int64_t offset) {
    return offset > -LARGEST_ANCHORED_OFFSET && offset < LARGEST_ANCHORED_OFFSET;
}

// As under gcc, the linker copies into a program the data that it takes from a library.
bool select_is_direct(const Selection *s, const IrInstruction *symbol) {
    const IrSymbolFacts *facts = ir_symbol_facts(s->ssa->symbols, symbol->a);
    return symbol->mode || facts->is_direct ||
           (s->dialect->pic != PIC_LIBRARY && !facts->is_function && facts->is_not_null);
}

static bool is_realigned(const Selection *s, const IrInstruction *slot) {
    return s->ssa->function.slots.items[slot->a].alignment > FRAME_ALIGNMENT;
}

AnchorKind select_anchor_for(const Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    if (instruction->operation == IR_SLOT_ADDRESS && !is_realigned(s, instruction))
        return ANCHOR_SLOT;
    if (UNLIKELY(instruction->operation == IR_ARGUMENT_AREA))
        return instruction->a != 0 ? ANCHOR_SAVED : ANCHOR_INCOMING;
    return instruction->operation == IR_SYMBOL_ADDRESS && select_is_direct(s, instruction)
               ? ANCHOR_SYMBOL
               : ANCHOR_NONE;
}

// ---- Registers

Virtual select_number(Selection *s, IrType type, int64_t number) {
    Virtual result = select_make(s, NO_VIRTUAL, TUNED_NUMBER, 8,
                                 immediate((int64_t)zero_extended(type, number)));
    select_as_recipe(s);
    return result;
}

Operand select_literal(Selection *s, unsigned size, uint64_t low, uint64_t high) {
    PUSH(s->mir->arena, &s->tuned->literals, (Literal){.size = MAX(size, 4), .bits = {low, high}});
    return anchored(ANCHOR_LITERAL, s->tuned->literals.count - 1, 0);
}

IrWide select_constant_bits(const Selection *s, const IrInstruction *constant) {
    return constant->operation == IR_WIDE_CONSTANT ? s->ssa->function.wides.items[constant->a]
                                                   : (IrWide){ir_constant_bits(constant), 0};
}

static void make_vector_constant(Selection *s, Virtual result, const IrInstruction *constant) {
    IrWide bits = select_constant_bits(s, constant);
    if ((bits.low | bits.high) == 0)
        select_make(s, result, TUNED_VECTOR_ZERO, 0, (Operand){0});
    else
        select_load(s, result, constant->type,
                    select_literal(s, size_of(constant->type), bits.low, bits.high));
}

static Virtual make_fixed(Selection *s, IrValue value) {
    const IrInstruction *fixed = &s->code[value];
    if (fixed->operation == IR_CONSTANT && fixed->type <= IR_I64)
        return select_number(s, fixed->type, ir_constant_bits(fixed));
    Virtual result = select_temporary(s, fixed->type);
    AnchorKind kind = select_anchor_for(s, value);
    if (kind != ANCHOR_NONE) {
        select_make(s, result, X86_LEA, 8, anchored(kind, fixed->a, 0));
    } else if (fixed->operation == IR_SLOT_ADDRESS) {
        // A recipe may not change the flags, as aligning does.
        PUSH(s->ssa->scratch, &s->realigned, value);
        return result;
    } else if (fixed->operation == IR_SYMBOL_ADDRESS) {
        select_make(s, result, TUNED_FAR_ADDRESS, 8, anchored(ANCHOR_SYMBOL, fixed->a, 0));
    } else if (fixed->operation == IR_UNDEFINED) {
        select_make(s, result, TUNED_NOTHING, 0, (Operand){0});
    } else {
        make_vector_constant(s, result, fixed);
    }
    select_as_recipe(s);
    return result;
}

// A place in a slot or a symbol is as cheap to make again as its start is.
static Virtual make_first(Selection *s, IrValue value) {
    const IrInstruction *instruction = &s->code[value];
    int64_t offset;
    if (instruction->operation <= IR_SYMBOL_ADDRESS)
        return make_fixed(s, value);
    Virtual result = select_temporary(s, instruction->type);
    s->mir->virtuals.items[result].is_short =
        instruction->type <= IR_I32 || s->facts[value].bits <= 32;
    if (instruction->operation == IR_ADD && select_anchor_for(s, instruction->a) != ANCHOR_NONE &&
        select_is_immediate(s, instruction->b, &offset) && is_near(offset) &&
        !s->facts[value].feeds_flags) {
        select_make(
            s, result, X86_LEA, 8,
            anchored(select_anchor_for(s, instruction->a), s->code[instruction->a].a, offset));
        select_as_recipe(s);
    }
    return result;
}

Virtual select_virtual(Selection *s, IrValue value) {
    if (s->facts[value].reg != NO_VIRTUAL)
        return s->facts[value].reg;
    ValueFacts *facts = &s->facts[select_holder(s, value)];
    if (facts->reg == NO_VIRTUAL)
        facts->reg = make_first(s, facts - s->facts);
    return facts->reg;
}

// ---- Memory operands and immediates

IrValue select_foldable_load(const Selection *s, IrValue value, unsigned size) {
    while (is_single_use(s, value, IR_TRUNCATE))
        value = s->code[value].a;
    return is_single_use(s, value, IR_LOAD) && s->facts[value].order > s->last_write &&
                   size_of(select_type(s, value)) >= size
               ? value
               : IR_NO_VALUE;
}

Operand select_stored(Selection *s, IrValue value, unsigned size) {
    const IrInstruction *instruction = &s->code[value];
    IrValue load = select_foldable_load(s, value, size);
    if (load != IR_NO_VALUE)
        return select_address(s, s->code[load].a, (int32_t)s->code[load].c);
    // In a loop a float may get a register to stay in.
    if (instruction->operation == IR_CONSTANT && instruction->type > IR_I64 &&
        ir_constant_bits(instruction) != 0 && size == size_of(instruction->type) &&
        ssa_block(s->ssa, s->block)->loop == 0)
        return select_literal(s, size, ir_constant_bits(instruction), 0);
    return in_virtual(select_virtual(s, value));
}

Operand select_operand(Selection *s, IrValue value, unsigned size) {
    int64_t number;
    return select_is_immediate(s, value, &number) ? immediate(number)
                                                  : select_stored(s, value, size);
}

Operand select_unstored(Selection *s, IrValue value) {
    int64_t number;
    return select_is_immediate(s, value, &number) ? immediate(number)
                                                  : pinned(select_virtual(s, value));
}

// ---- Address modes

// Whether no user wants the sum itself. If one does, folding it would keep its parts alive too.
static bool only_addresses(const Selection *s, IrValue value) {
    return s->code[value].uses == 1 || s->code[value].uses == s->facts[value].address_uses;
}

// Moves the constants that are added to `value` into `*offset`, and returns what they are added to.
static IrValue peel(const Selection *s, IrValue value, unsigned scale, int64_t *offset) {
    int64_t number;
    while (s->code[value].operation == IR_ADD &&
           select_is_immediate(s, s->code[value].b, &number) &&
           (only_addresses(s, value) || s->code[s->code[value].a].operation <= IR_SYMBOL_ADDRESS) &&
           is_near(*offset + number * (1 << scale))) {
        *offset += number * (1 << scale);
        value = s->code[value].a;
    }
    return value;
}

// The shift that an address mode can do for `value`, or zero.
static unsigned scale_of(const Selection *s, IrValue value) {
    int64_t count;
    const IrInstruction *shift = &s->code[value];
    bool is_scaled = shift->operation == IR_SHL && select_is_immediate(s, shift->b, &count);
    return is_scaled && count >= 1 && count <= 3 ? count : 0;
}

// What was moved out of a loop stays out.
static bool may_split(const Selection *s, IrValue value) {
    const IrInstruction *sum = &s->code[value];
    int64_t number;
    if (sum->operation != IR_ADD || !only_addresses(s, value) ||
        s->facts[value].reg != NO_VIRTUAL || select_is_immediate(s, sum->b, &number))
        return false;
    BlockId block = ssa_block_of(s->ssa, value);
    if (block == s->block && sum->uses <= MOST_SHARING_A_SUM)
        return true;
    if (select_anchor_for(s, sum->a) == ANCHOR_SLOT)
        return true;
    return sum->uses <= 2 && ssa_block(s->ssa, block)->loop == ssa_block(s->ssa, s->block)->loop;
}

static Sum split_pair(const Selection *s, const IrInstruction *pair, int64_t offset) {
    Sum sum = {.offset = offset};
    IrValue left = peel(s, pair->a, 0, &sum.offset);
    IrValue right = peel(s, pair->b, 0, &sum.offset);
    bool is_swapped = select_anchor_for(s, right) != ANCHOR_NONE ||
                      (scale_of(s, left) != 0 && scale_of(s, right) == 0);
    sum.base = is_swapped ? right : left;
    sum.index = is_swapped ? left : right;
    sum.scale = scale_of(s, sum.index);
    if (sum.scale != 0)
        sum.index = peel(s, s->code[sum.index].a, sum.scale, &sum.offset);
    return sum;
}

static Sum split_address(const Selection *s, IrValue address, int64_t offset) {
    IrValue base = peel(s, address, 0, &offset);
    return may_split(s, base) ? split_pair(s, &s->code[base], offset)
                              : (Sum){.base = base, .offset = offset};
}

Sum select_split_sum(const Selection *s, IrValue value) {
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

// Once a pointer has been stepped, counting back from the new value lets the old one die.
static IrValue after_step(Selection *s, IrValue value, unsigned scale, int64_t *offset) {
    ValueFacts *facts = &s->facts[value];
    while (facts->step != IR_NO_VALUE && s->facts[facts->step].order >= s->facts[s->value].order)
        facts->step = s->facts[facts->step].earlier_step;
    IrValue step = facts->step;
    if (step == IR_NO_VALUE || s->facts[step].reg == NO_VIRTUAL ||
        (facts->reg != NO_VIRTUAL && !s->facts[step].feeds_phi))
        return value;
    BlockId block = ssa_block_of(s->ssa, step);
    int64_t moved = *offset - ir_constant_bits(&s->code[s->code[step].b]) * (1 << scale);
    if (!is_near(moved) || !ssa_dominates(s->ssa, block, s->block) ||
        ssa_block(s->ssa, block)->loop != ssa_block(s->ssa, s->block)->loop)
        return value;
    *offset = moved;
    return step;
}

Operand select_sum_operand(Selection *s, Sum sum) {
    Operand memory = {.kind = X86_MEMORY, .scale = sum.scale, .value = sum.offset};
    if (sum.index != IR_NO_VALUE)
        memory.index = select_virtual(s, after_step(s, sum.index, sum.scale, &memory.value));
    if (sum.base == IR_NO_VALUE)
        return memory;
    AnchorKind kind = is_near(memory.value) ? select_anchor_for(s, sum.base) : ANCHOR_NONE;
    if (kind == ANCHOR_SYMBOL && sum.index != IR_NO_VALUE && s->dialect->pic != PIC_NONE)
        kind = ANCHOR_NONE;
    if (kind == ANCHOR_NONE) {
        memory.base = select_virtual(s, after_step(s, sum.base, 0, &memory.value));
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

Operand select_address(Selection *s, IrValue address, int32_t offset) {
    Sum sum = split_address(s, address, offset);
    const IrInstruction *base = &s->code[sum.base];
    if (UNLIKELY(base->operation == IR_THREAD_ADDRESS) && base->b == IR_TLS_LOCAL_EXEC &&
        sum.index == IR_NO_VALUE && is_near(sum.offset))
        return anchored(ANCHOR_SEGMENT, base->a, sum.offset);
    return select_sum_operand(s, sum);
}

Operand select_block_address(Selection *s, IrValue address) {
    return select_sum_operand(s, split_address(s, address, 0));
}
