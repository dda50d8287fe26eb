// Integer arithmetic of up to 64 bits, apart from division.
#include "target/aarch64/quick.h"

enum {
    // What tells the operations of one form apart, and their widths.
    OPERATION_BITS = 7u << 29,
    IS_SUM = 1 << 24,  // an add or a sub, with a shifted register
    INVERTS = 1 << 21, // the second operand of a logical operation
    LONGEST_EXTENDED_SHIFT = 4,
};

uint32_t a64_arithmetic_opcode(IrOperation operation) {
    static const uint32_t opcodes[] = {[IR_ADD] = A64_ADD,
                                       [IR_SUB] = A64_SUB,
                                       [IR_AND] = A64_AND,
                                       [IR_OR] = A64_ORR,
                                       [IR_XOR] = A64_EOR};
    return opcodes[operation];
}

uint32_t a64_with_immediate(uint32_t opcode, int64_t number) {
    uint32_t word = (opcode & OPERATION_BITS) | A64_ADD_IMMEDIATE;
    return number < 0 ? (word ^ A64_SUBTRACTS) | a64_arithmetic_immediate(-(uint64_t)number)
                      : word | a64_arithmetic_immediate(number);
}

// Whether it shifts by a constant, and if so by which.
static bool is_fixed_shift(const Quick *quick, const IrInstruction *shift, unsigned *count) {
    if (shift->operation < IR_SHL || shift->operation > IR_SAR ||
        quick->code[shift->b].operation != IR_CONSTANT)
        return false;
    *count = quick->code[shift->b].a & (shift->type == IR_I64 ? 63 : 31);
    return true;
}

// Folds what can be done to a second operand into `*word`, and returns what that is done to.
static IrValue fold_second(const Quick *quick, uint32_t *word, IrValue value) {
    bool is_sum = *word & IS_SUM;
    if (!is_sum && quick->code[value].operation == IR_NOT) {
        *word |= INVERTS;
        value = quick->code[value].a;
    }
    const IrInstruction *instruction = &quick->code[value];
    unsigned count = 0;
    A64Shift shift = A64_LSL;
    if (instruction->type >= IR_I32 && is_fixed_shift(quick, instruction, &count)) {
        shift = A64_LSL + (instruction->operation - IR_SHL);
        value = instruction->a;
    }
    if (!is_sum || !is_extension(&quick->code[value]) || shift != A64_LSL ||
        count > LONGEST_EXTENDED_SHIFT) {
        *word |= a64_shifted(shift, count);
        return value;
    }
    bool is_signed;
    value = quick_extension_source(quick, value, &is_signed);
    A64Extension extension = (is_signed ? A64_SXTB : A64_UXTB) + (quick_type(quick, value) - IR_I8);
    *word = (*word & OPERATION_BITS) | A64_ADD_EXTENDED | a64_extended(extension, count);
    return value;
}

uint32_t a64_take_arithmetic(Quick *quick, uint32_t opcode, IrType type, IrValue a, IrValue b) {
    uint32_t word = opcode | a64_width_of(type);
    const IrInstruction *right = &quick->code[b];
    if (right->operation == IR_CONSTANT) {
        int64_t number = ir_constant_bits(right);
        uint32_t immediate = opcode & IS_SUM ? a64_with_immediate(word, number)
                                             : (word & OPERATION_BITS) | A64_AND_IMMEDIATE |
                                                   a64_logical_immediate(number, size_of(type));
        if (immediate != A64_NO_ENCODING)
            return a64_dn(immediate, 0, a64_operand(quick, a));
    } else if (right->operation > IR_LOAD && right->operation < IN_REGISTER) {
        b = fold_second(quick, &word, b);
    }
    return a64_take_pair(quick, word, a, b);
}

// A slot or a symbol plus a constant takes no more than the address itself.
static bool select_fixed_address(Quick *quick, IrValue value, unsigned hint) {
    int64_t offset = 0;
    const IrInstruction *base = &quick->code[peel_offset(quick, value, &offset)];
    if (base->operation != IR_SLOT_ADDRESS && (base->operation != IR_SYMBOL_ADDRESS || !base->mode))
        return false;
    A64Memory memory = a64_block(quick, value);
    unsigned reg = a64_result_register(quick, value, hint);
    a64_load_address_of(quick, reg, memory);
    quick_define(quick, value, reg);
    return true;
}

static uint32_t take_multiply_add(Quick *quick, uint32_t opcode, IrValue term,
                                  const IrInstruction *product) {
    term = a64_plan(quick, term, NO_HINT);
    uint32_t word = a64_take_pair(quick, opcode, product->a, product->b);
    return word | a64_field(quick_take_value(quick, term), A64_FIELD_A);
}

// Whether an instruction can do it on the way as a second operand, but not as a first.
static bool is_better_second(const IrInstruction *instruction) {
    return instruction->operation == IR_MUL ||
           (instruction->operation >= IR_SHL && instruction->operation <= IR_SAR);
}

void a64_quick_arithmetic(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *instruction = &quick->code[value];
    IrOperation operation = instruction->operation;
    IrType type = instruction->type;
    IrValue a = instruction->a;
    IrValue b = instruction->b;
    if (UNLIKELY(type > IR_I64)) {
        if (type == IR_I128)
            a64_quick_int128(quick, value);
        else
            a64_quick_float_arithmetic(quick, value, hint);
        return;
    }
    if (quick->code[b].operation == IR_CONSTANT) {
        if (operation == IR_ADD && select_fixed_address(quick, value, hint))
            return;
    } else if (operation != IR_SUB && is_better_second(&quick->code[a]) &&
               !is_better_second(&quick->code[b])) {
        a = instruction->b;
        b = instruction->a;
    }
    uint32_t word;
    if (operation <= IR_SUB && quick->code[b].operation == IR_MUL)
        word = take_multiply_add(quick,
                                 (operation == IR_ADD ? A64_MADD : A64_MSUB) | a64_width_of(type),
                                 a, &quick->code[b]);
    else
        word = a64_take_arithmetic(quick, a64_arithmetic_opcode(operation), type, a, b);
    a64_define_by(quick, value, word, hint);
}

void a64_quick_multiply(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *product = &quick->code[value];
    uint32_t width = a64_width_of(product->type);
    int64_t factor;
    if (product->type == IR_I128) {
        a64_quick_int128(quick, value);
    } else if (quick_is_immediate(quick, product->b, &factor) && factor > 1 &&
               is_power_of_two(factor - 1)) {
        unsigned reg = a64_operand(quick, product->a);
        a64_define_by(quick, value,
                      a64_dnm(A64_ADD | width, 0, reg, reg) |
                          a64_shifted(A64_LSL, __builtin_ctzll(factor - 1)),
                      hint);
    } else {
        a64_define_by(quick, value, a64_take_pair(quick, A64_MUL | width, product->a, product->b),
                      hint);
    }
}

static uint32_t take_fixed_shift(Quick *quick, const IrInstruction *shift, unsigned count) {
    unsigned size = MAX(size_of(shift->type), 4);
    bool is_signed = shift->operation == IR_SAR;
    if (shift->operation != IR_SHL) {
        unsigned reg = shift->type < IR_I32 ? a64_extended_operand(quick, shift->a, is_signed, 4)
                                            : a64_operand(quick, shift->a);
        return a64_dn(a64_shift(is_signed ? A64_ASR : A64_LSR, size, count), 0, reg);
    }
    IrValue source = is_extension(&quick->code[shift->a])
                         ? quick_extension_source(quick, shift->a, &is_signed)
                         : shift->a;
    unsigned kept = MIN(8 * size_of(quick_type(quick, source)), 8 * size - count);
    return a64_dn(a64_bits_up(is_signed ? A64_SBFM : A64_UBFM, size, count, kept), 0,
                  a64_operand(quick, source));
}

static uint32_t take_variable_shift(Quick *quick, const IrInstruction *shift) {
    static const uint32_t opcodes[] = {A64_LSLV, A64_LSRV, A64_ASRV};
    uint32_t opcode = opcodes[shift->operation - IR_SHL] | a64_width_of(shift->type);
    if (shift->type >= IR_I32 || shift->operation == IR_SHL)
        return a64_take_pair(quick, opcode, shift->a, shift->b);
    IrValue count = a64_plan(quick, shift->b, NO_HINT);
    unsigned reg = a64_extended_operand(quick, shift->a, shift->operation == IR_SAR, 4);
    return a64_dnm(opcode, 0, reg, quick_take_value(quick, count));
}

void a64_quick_shift(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *shift = &quick->code[value];
    unsigned count;
    if (shift->type == IR_I128)
        a64_quick_int128(quick, value);
    else if (is_fixed_shift(quick, shift, &count))
        a64_define_by(quick, value, take_fixed_shift(quick, shift, count), hint);
    else
        a64_define_by(quick, value, take_variable_shift(quick, shift), hint);
}

// Without vector registers: adds neighbouring fields of 1, 2 and 4 bits, and then all the bytes.
static uint32_t count_ones_in_fields(Quick *quick, unsigned reg, unsigned size) {
    static const uint8_t masks[] = {0x55, 0x33, 0x0f};
    const uint64_t each_byte = UINT64_MAX / 255;
    uint32_t width = a64_width(size);
    for (unsigned step = 0; step < COUNT_OF(masks); step++, reg = SPARE) {
        uint32_t mask =
            A64_AND_IMMEDIATE | width | a64_logical_immediate(each_byte * masks[step], size);
        emit(quick, a64_dn(a64_shift(A64_LSR, size, 1 << step), ADDRESS_SPARE, reg));
        emit(quick, a64_dn(mask, ADDRESS_SPARE, ADDRESS_SPARE));
        emit(quick, a64_dn(mask, SPARE, reg));
        emit(quick, a64_dnm(A64_ADD | width, SPARE, SPARE, ADDRESS_SPARE));
    }
    a64_load_constant(quick->stream, ADDRESS_SPARE, each_byte, size);
    emit(quick, a64_dnm(A64_MUL | width, SPARE, SPARE, ADDRESS_SPARE));
    return a64_dn(a64_shift(A64_LSR, size, 8 * size - 8), 0, SPARE);
}

// Emits all of the count but its last instruction, which it returns.
static uint32_t count_ones(Quick *quick, unsigned reg, IrType type) {
    if (!a64_has_vectors(quick))
        return count_ones_in_fields(quick, reg, size_of(type));
    a64_move(quick, type, SPARE_VECTOR, reg);
    emit(quick, a64_dn(A64_V_CNT, SPARE_VECTOR, SPARE_VECTOR));
    emit(quick, a64_dn(A64_V_ADDV, SPARE_VECTOR, SPARE_VECTOR));
    return a64_dn(A64_FMOV_TO_GENERAL, 0, SPARE_VECTOR);
}

void a64_quick_unary(Quick *quick, IrValue value, unsigned hint) {
    const IrInstruction *instruction = &quick->code[value];
    IrType type = instruction->type;
    if (type == IR_I128) {
        a64_quick_int128(quick, value);
        return;
    }
    uint32_t width = a64_width_of(type);
    unsigned reg = a64_operand(quick, instruction->a);
    uint32_t word;
    switch (instruction->operation) {
    case IR_NEG ... IR_NOT:
        word =
            a64_dnm((instruction->operation == IR_NEG ? A64_SUB : A64_ORN) | width, 0, A64_ZR, reg);
        break;
    case IR_CLZ:
        word = a64_dn(A64_CLZ | width, 0, reg);
        break;
    case IR_CTZ:
        emit(quick, a64_dn(A64_RBIT | width, SPARE, reg));
        word = a64_dn(A64_CLZ | width, 0, SPARE);
        break;
    case IR_POPCOUNT:
        word = count_ones(quick, reg, type);
        break;
    default:
        word = a64_dn(type == IR_I64 ? A64_REV64 : type == IR_I32 ? A64_REV32 : A64_REV16, 0, reg);
    }
    a64_define_by(quick, value, word, hint);
}

// Whether the instruction for an IR_I32 always writes its register, which clears the upper half.
static bool clears_upper_half(const IrInstruction *instruction) {
    return instruction->type == IR_I32 && instruction->operation >= IR_ADD &&
           instruction->operation <= IR_BSWAP;
}

// Holds and returns a register with `source` extended to `size` bytes.
static unsigned take_extended(Quick *quick, IrValue source, bool is_signed, unsigned size,
                              unsigned hint) {
    const IrInstruction *instruction = &quick->code[source];
    unsigned from_size = size_of(instruction->type);
    if (!is_signed && clears_upper_half(instruction))
        return a64_take_writable(quick, a64_plan(quick, source, hint), IR_I32, hint);
    A64Plan plan = {0};
    if (instruction->operation == IR_LOAD) {
        a64_plan_address(quick, &plan, instruction->a, (int32_t)instruction->c, from_size);
    } else if (instruction->operation == IR_GET &&
               quick_variable_register(quick, source) == NOT_IN_REGISTER) {
        plan.memory = a64_locate(quick, source);
    } else {
        unsigned from = a64_operand(quick, source);
        quick->held = 0;
        unsigned reg = quick_allocate(quick, IR_I64, hint);
        emit(quick, !is_signed && from_size == 4
                        ? a64_dnm(a64_mov(4), reg, 0, from)
                        : a64_dn(a64_extend(size, from_size, is_signed), reg, from));
        return reg;
    }
    A64Memory memory = a64_take_memory(quick, &plan);
    quick->held = 0;
    unsigned reg = quick_allocate(quick, IR_I64, hint);
    a64_access(
        quick,
        a64_d(is_signed ? a64_load_signed(from_size, size) : a64_load(from_size, false), reg),
        memory);
    return reg;
}

unsigned a64_extended_operand(Quick *quick, IrValue value, bool is_signed, unsigned size) {
    return size_of(quick_type(quick, value)) >= size
               ? a64_operand(quick, value)
               : take_extended(quick, value, is_signed, size, NO_HINT);
}

void a64_quick_extend(Quick *quick, IrValue value, unsigned hint) {
    IrType type = quick_type(quick, value);
    if (type == IR_I128) {
        a64_quick_int128(quick, value);
        return;
    }
    bool is_signed;
    IrValue source = quick_extension_source(quick, value, &is_signed);
    quick_define(quick, value,
                 take_extended(quick, source, is_signed, MAX(size_of(type), 4), hint));
}

void a64_quick_truncate(Quick *quick, IrValue value, unsigned hint) {
    IrValue whole = a64_plan(quick, quick->code[value].a, hint);
    quick_define(quick, value, a64_take_writable(quick, whole, quick_type(quick, value), hint));
}
