// Planning and taking operands: matching trees to address modes, reaching memory at any offset, and
// loading values.
#include "target/aarch64/quick.h"

// A floating-point constant that takes more instructions than this to make is loaded from memory.
enum { LONGEST_MADE_CONSTANT = 2 };

void a64_load_page(Quick *quick, unsigned to, A64Memory memory) {
    a64_emit_symbol(quick->stream, a64_d(A64_ADRP, to), A64_PLAIN, memory.symbol, memory.offset);
}

// The linker can complete such an access only if the memory is aligned.
static void access_aligned_symbol(Quick *quick, uint32_t access, A64Memory memory) {
    a64_load_page(quick, ADDRESS_SPARE, memory);
    a64_emit_symbol(quick->stream, a64_dn(access | A64_SCALED, 0, ADDRESS_SPARE), A64_LO12,
                    memory.symbol, memory.offset);
}

void a64_load_address_of(Quick *quick, unsigned to, A64Memory memory) {
    if (!memory.symbol) {
        if (to != memory.base || memory.offset != 0)
            a64_add_constant(quick->stream, to, memory.base, memory.offset,
                             memory.base == ADDRESS_SPARE ? SPARE : ADDRESS_SPARE);
        return;
    }
    a64_load_page(quick, to, memory);
    a64_emit_symbol(quick->stream, a64_dn(A64_ADD_IMMEDIATE | A64_WIDE, to, to), A64_LO12,
                    memory.symbol, memory.offset);
}

void a64_access_slowly(Quick *quick, uint32_t access, A64Memory memory) {
    if (memory.index != A64_NO_REGISTER) {
        emit(quick, a64_dnm(access, 0, memory.base, memory.index) |
                        a64_indexed(memory.extension, memory.is_scaled));
        return;
    }
    if (memory.symbol && a64_access_scale(access) == 0) {
        access_aligned_symbol(quick, access, memory);
        return;
    }
    // One addition reaches the right 4096 bytes, and the access itself may do the rest.
    int64_t rest = memory.offset & 0xfff;
    if (memory.symbol || a64_at_offset(access, rest) == A64_NO_ENCODING)
        rest = 0;
    a64_load_address_of(quick, ADDRESS_SPARE, a64_displaced(memory, -rest));
    emit(quick, a64_dn(a64_at_offset(access, rest), 0, ADDRESS_SPARE));
}

void a64_access_pair(Quick *quick, uint32_t access, unsigned first, unsigned second,
                     A64Memory memory) {
    if (memory.symbol || a64_pair(access, A64_PAIR_OFFSET, memory.offset) == A64_NO_ENCODING) {
        a64_load_address_of(quick, ADDRESS_SPARE, memory);
        memory = a64_memory(ADDRESS_SPARE, 0);
    }
    emit(quick, a64_dn(a64_pair(access, A64_PAIR_OFFSET, memory.offset), first, memory.base) |
                    a64_field(second, A64_FIELD_A));
}

void a64_move(Quick *quick, IrType type, unsigned to, unsigned from) {
    if (to == from)
        return;
    if (!a64_is_vector(to | from)) {
        emit(quick, a64_dnm(A64_ORR | a64_width_of(type), to, A64_ZR, from));
    } else if (a64_is_vector(to & from)) {
        emit(quick, size_of(type) == 16 ? a64_dnm(A64_V_ORR | A64_FULL, to, from, from)
                                        : a64_dn(A64_FMOV | a64_precision(8), to, from));
    } else {
        unsigned size = MAX(size_of(type), 4);
        uint32_t opcode = a64_is_vector(to) ? A64_FMOV_FROM_GENERAL : A64_FMOV_TO_GENERAL;
        emit(quick, a64_dn(opcode | a64_width(size) | a64_precision(size), to, from));
    }
}

static A64Memory literal(Quick *quick, unsigned size, IrWide bits) {
    A64Memory memory = a64_memory(A64_NO_REGISTER, 0);
    memory.symbol = quick_add_literal(quick, (Literal){.size = size, .bits = bits});
    return memory;
}

A64Memory a64_locate(Quick *quick, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    if (instruction->operation == IN_FRAME)
        return a64_in_frame((int32_t)instruction->a);
    if (instruction->operation == IR_GET)
        return a64_in_frame(quick->frame.homes.items[instruction->a].offset);
    return literal(quick, size_of(instruction->type), constant_bits(quick->function, instruction));
}

// The one instruction, less d, that makes these bits in a vector register, or A64_NO_ENCODING.
static uint32_t vector_immediate(unsigned size, IrWide bits) {
    if (size == 16)
        return bits.low == bits.high ? a64_vector_constant(bits.low) | A64_FULL : A64_NO_ENCODING;
    if (bits.low == 0)
        return a64_vector_constant(0);
    return size == 2
               ? A64_NO_ENCODING
               : A64_FMOV_IMMEDIATE | a64_precision(size) | a64_float_immediate(bits.low, size);
}

static void load_vector_constant(Quick *quick, IrType type, unsigned to, IrWide bits) {
    unsigned size = size_of(type);
    uint32_t words[A64_LONGEST_CONSTANT];
    if (size < 8)
        bits.low = ir_without_sign(largest_integer_in(size), bits.low);
    uint32_t word = vector_immediate(size, bits);
    if (word != A64_NO_ENCODING) {
        emit(quick, a64_d(word, to));
    } else if (size <= 8 && a64_constant_words(words, bits.low, size) <= LONGEST_MADE_CONSTANT) {
        a64_load_constant(quick->stream, ADDRESS_SPARE, bits.low, size);
        a64_move(quick, type, to, ADDRESS_SPARE);
    } else {
        access_aligned_symbol(quick, a64_d(a64_load(size, true), to), literal(quick, size, bits));
    }
}

static void load_slot_address(Quick *quick, unsigned to, IrSlot slot) {
    const SlotHome *home = &quick->frame.homes.items[slot];
    int64_t alignment =
        home->is_realigned ? quick->function->slots.items[slot].alignment : FRAME_ALIGNMENT;
    a64_load_address_of(quick, to, a64_in_frame(home->offset + (alignment - FRAME_ALIGNMENT)));
    if (home->is_realigned)
        emit(quick,
             a64_dn(A64_AND_IMMEDIATE | A64_WIDE, to, to) | a64_logical_immediate(-alignment, 8));
}

void a64_load_value(Quick *quick, IrType type, unsigned to, IrValue value) {
    const IrInstruction *instruction = &quick->code[value];
    switch (instruction->operation) {
    case IN_REGISTER:
        a64_move(quick, type, to, instruction->a);
        break;
    case IN_FRAME:
        a64_load_from(quick, type, to, a64_in_frame((int32_t)instruction->a));
        break;
    case IR_GET: {
        const SlotHome *home = &quick->frame.homes.items[instruction->a];
        if (home->reg != NOT_IN_REGISTER)
            a64_move(quick, type, to, home->reg);
        else
            a64_load_from(quick, type, to, a64_in_frame(home->offset));
        break;
    }
    case IR_SLOT_ADDRESS:
        load_slot_address(quick, to, instruction->a);
        break;
    case IR_SYMBOL_ADDRESS:
        if (instruction->mode)
            a64_load_address_of(quick, to, (A64Memory){.symbol = instruction->a});
        else
            a64_load_address(quick->stream, to, instruction->a);
        break;
    default:
        if (a64_is_vector(to))
            load_vector_constant(quick, type, to, constant_bits(quick->function, instruction));
        else
            a64_load_constant(quick->stream, to, constant_bits(quick->function, instruction).low,
                              size_of(type));
    }
}

unsigned a64_take_writable(Quick *quick, IrValue value, IrType type, unsigned hint) {
    IrInstruction *instruction = &quick->code[value];
    if (instruction->operation != IN_REGISTER || instruction->uses != 1 ||
        !((quick->scratch | register_bit(hint)) & ~quick->held & register_bit(instruction->a)))
        return quick_take_loaded(quick, value, type, hint);
    quick->held |= register_bit(instruction->a);
    return quick_take_computed(quick, instruction);
}

void a64_take_into(Quick *quick, IrValue value, IrType type, unsigned reg) {
    IrInstruction *instruction = &quick->code[value];
    if (instruction->operation == IN_REGISTER && instruction->a == reg && instruction->uses == 1) {
        quick_take_computed(quick, instruction);
        return;
    }
    quick_claim(quick, register_bit(reg));
    a64_load_value(quick, type, reg, value);
    quick_release(quick, value);
}

unsigned a64_operand(Quick *quick, IrValue value) {
    return quick_take_value(quick, a64_plan(quick, value, NO_HINT));
}

uint32_t a64_take_pair(Quick *quick, uint32_t opcode, IrValue a, IrValue b) {
    a = a64_plan(quick, a, NO_HINT);
    b = a64_plan(quick, b, NO_HINT);
    unsigned first = quick_take_value(quick, a);
    return a64_dnm(opcode, 0, first, quick_take_value(quick, b));
}

static ALWAYS_INLINE void plan_base(Quick *quick, A64Plan *plan, IrValue base) {
    const IrInstruction *instruction = &quick->code[base];
    unsigned reg = quick_variable_register(quick, base);
    if (reg != NOT_IN_REGISTER) {
        plan->memory.base = reg;
    } else if (instruction->operation == IR_SLOT_ADDRESS &&
               !quick->frame.homes.items[instruction->a].is_realigned) {
        plan->memory.base = A64_FP;
        plan->memory.offset += quick->frame.homes.items[instruction->a].offset;
    } else if (instruction->operation == IR_SYMBOL_ADDRESS && instruction->mode &&
               is_foldable(plan->memory.offset)) {
        plan->memory.symbol = instruction->a;
    } else {
        quick_prepare(quick, base, NO_HINT);
        plan->base = base;
    }
}

void a64_plan_block(Quick *quick, A64Plan *plan, IrValue address, int32_t offset) {
    *plan = (A64Plan){.memory = a64_memory(A64_NO_REGISTER, offset)};
    plan_base(quick, plan, peel_offset(quick, address, &plan->memory.offset));
}

// An index may be widened from four bytes, and scaled by the size of the access but by no other.
static bool plan_indexed(Quick *quick, A64Plan *plan, const IrInstruction *sum, unsigned size) {
    bool is_swapped = quick->code[sum->a].operation == IR_SHL;
    IrValue index = is_swapped ? sum->a : sum->b;
    int64_t count;
    if (quick->code[index].operation == IR_SHL &&
        quick_is_immediate(quick, quick->code[index].b, &count)) {
        if (count != __builtin_ctz(size))
            return false;
        plan->memory.is_scaled = true;
        index = quick->code[index].a;
    }
    const IrInstruction *extension = &quick->code[index];
    plan->memory.extension = A64_UXTX;
    if (is_extension(extension) && quick_type(quick, extension->a) == IR_I32) {
        plan->memory.extension = extension->operation == IR_SEXT ? A64_SXTW : A64_UXTW;
        index = extension->a;
    }
    plan->base = a64_plan(quick, is_swapped ? sum->b : sum->a, NO_HINT);
    plan->index = a64_plan(quick, index, NO_HINT);
    return true;
}

void a64_plan_address(Quick *quick, A64Plan *plan, IrValue address, int32_t offset, unsigned size) {
    *plan = (A64Plan){.memory = a64_memory(A64_NO_REGISTER, offset)};
    IrValue base = peel_offset(quick, address, &plan->memory.offset);
    if (quick->code[base].operation != IR_ADD || plan->memory.offset != 0 ||
        !plan_indexed(quick, plan, &quick->code[base], size))
        plan_base(quick, plan, base);
}

A64Memory a64_block(Quick *quick, IrValue address) {
    A64Plan plan;
    a64_plan_block(quick, &plan, address, 0);
    return a64_take_memory(quick, &plan);
}
