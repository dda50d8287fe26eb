// Working out operations on constants. Floating point is folded only where that hides no exception
// but "inexact", and where the rounding mode cannot matter.
#include "opt/fold.h"

typedef unsigned __int128 Bits;

static FloatFormat format_of(IrType type) {
    return FLOAT_BINARY16 + (type - IR_F16);
}

// An integer is sign-extended, and a float has zeros above its bytes.
static bool read_constant(const Ssa *ssa, IrValue value, Bits *bits) {
    const IrInstruction *constant = ssa_at(ssa, value);
    if (constant->operation == IR_WIDE_CONSTANT) {
        IrWide wide = ssa->function.wides.items[constant->a];
        *bits = (Bits)wide.high << 64 | wide.low;
        return !ir_is_wide_vector(constant->type);
    }
    *bits = (Bits)(__int128)ir_constant_bits(constant);
    if (ir_is_float(constant->type))
        *bits &= ~(Bits)0 >> (128 - 8 * ir_types[constant->type].size);
    return constant->operation == IR_CONSTANT;
}

static IrValue make_constant(Ssa *ssa, IrType type, Bits bits) {
    return ssa_constant(ssa, type, (uint64_t)bits, (uint64_t)(bits >> 64));
}

// ---- Integers

static bool fold_wide_pair(IrOperation operation, Bits a, Bits b, Bits *result) {
    uint64_t truth;
    switch (operation) {
    case IR_ADD:
    case IR_SUB:
        *result = operation == IR_ADD ? a + b : a - b;
        return true;
    case IR_MUL:
        *result = a * b;
        return true;
    case IR_AND ... IR_XOR:
        *result = operation == IR_AND ? a & b : operation == IR_OR ? a | b : a ^ b;
        return true;
    case IR_SHL:
        *result = a << (b & 127);
        return b < 128;
    case IR_SHR:
    case IR_SAR:
        *result = operation == IR_SHR ? a >> (b & 127) : (Bits)((__int128)a >> (b & 127));
        return b < 128;
    case IR_EQ ... IR_ULE: {
        bool is_less = operation >= IR_ULT ? a < b : (__int128)a < (__int128)b;
        ir_fold(operation, IR_I32, a != b && !is_less, is_less, &truth);
        *result = truth;
        return true;
    }
    default:
        return false;
    }
}

static bool overflows(IrOperation operation, IrType type, Bits a, Bits b) {
    bool is_signed = (operation - IR_SADD_OVERFLOWS) % 2 == 0;
    if (!is_signed) {
        a = ir_without_sign(type, a);
        b = ir_without_sign(type, b);
    }
    Bits exact = operation >= IR_SMUL_OVERFLOWS   ? a * b
                 : operation >= IR_SSUB_OVERFLOWS ? a - b
                                                  : a + b;
    return exact != (is_signed ? (Bits)ir_with_sign(type, exact) : ir_without_sign(type, exact));
}

// `type` is that of the first operand.
static bool fold_integers(IrOperation operation, IrType type, Bits a, Bits b, Bits *result) {
    unsigned width = ir_width(type);
    Bits plain = a & ~(Bits)0 >> (128 - width);
    uint64_t small;
    switch (operation) {
    case IR_NEG:
    case IR_NOT:
        *result = ~a + (operation == IR_NEG);
        return true;
    case IR_SEXT ... IR_TRUNCATE:
        *result = operation == IR_ZEXT ? plain : a;
        return true;
    case IR_CLZ:
        *result = a == 0 ? 0 : __builtin_clzll(plain) - (64 - width);
        return a != 0;
    case IR_CTZ:
        *result = a == 0 ? 0 : __builtin_ctzll(plain);
        return a != 0;
    case IR_POPCOUNT:
        *result = __builtin_popcountll(plain);
        return true;
    case IR_BSWAP:
        *result = ((Bits)__builtin_bswap64(a) << 64 | __builtin_bswap64(a >> 64)) >> (128 - width);
        return true;
    case IR_ROTATE:
        *result = plain << (b & (width - 1)) | plain >> (-b & (width - 1));
        return true;
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        *result = (operation == IR_SMUL_HIGH ? a * b : plain * (uint64_t)b) >> 64;
        return true;
    case IR_SADD_OVERFLOWS ... IR_UMUL_OVERFLOWS:
        *result = overflows(operation, type, a, b);
        return true;
    default:
        if (type == IR_I128)
            return fold_wide_pair(operation, a, b, result);
        if (!ir_fold(operation, type, (int64_t)a, (int64_t)b, &small))
            return false;
        *result = small;
        return true;
    }
}

// ---- Floats

static FloatBits as_float(Bits bits) {
    return (FloatBits){(uint64_t)bits, (uint64_t)(bits >> 64)};
}

static Bits as_bits(FloatBits number) {
    return (Bits)number.high << 64 | number.low;
}

static bool fold_float_arithmetic(IrOperation operation, FloatFormat format, FloatBits a,
                                  FloatBits b, Bits *result) {
    FloatBits number = float_arithmetic(format, FLOAT_ADD + (operation - IR_FADD), a, b);
    *result = as_bits(number);
    FloatClass class = float_classify(format, number);
    bool has_not_underflowed = operation <= IR_FSUB || float_classify(format, a) == FLOAT_ZERO ||
                               float_classify(format, b) == FLOAT_ZERO;
    return class == FLOAT_NORMAL || (class == FLOAT_ZERO && has_not_underflowed);
}

FloatOrder opt_order_to_zero(const Ssa *ssa, IrValue value) {
    Bits bits;
    return read_constant(ssa, value, &bits)
               ? float_compare(format_of(ssa_type(ssa, value)), as_float(bits), as_float(0))
               : FLOAT_GREATER;
}

static bool fold_to_integer(FloatFormat format, FloatBits a, IrType type, bool is_signed,
                            Bits *result) {
    Bits most = ~(Bits)0 >> (128 - ir_width(type) + is_signed);
    *result = float_to_integer(format, a, ir_width(type), is_signed);
    // A result at either end of the type may have been clamped.
    return float_classify(format, a) != FLOAT_NAN && *result != most &&
           (is_signed ? *result != ~most : !float_is_negative(format, a));
}

static bool fold_floats(const Dialect *dialect, const IrInstruction *instruction, IrType from,
                        FloatBits a, FloatBits b, Bits *result) {
    IrOperation operation = instruction->operation;
    FloatFormat format = format_of(from);
    switch (operation) {
    case IR_FADD ... IR_FDIV:
        return !dialect->rounding_math && fold_float_arithmetic(operation, format, a, b, result);
    case IR_FEQ ... IR_UNORDERED:
        *result = opt_orders_of(operation) >> float_compare(format, a, b) & 1;
        return float_compare(format, a, b) != FLOAT_UNORDERED;
    case IR_FNEG:
    case IR_FABS:
        *result = as_bits(
            operation == IR_FNEG || float_is_negative(format, a) ? float_negate(format, a) : a);
        return true;
    case IR_FLOAT_TO_SIGNED:
    case IR_FLOAT_TO_UNSIGNED:
        return fold_to_integer(format, a, instruction->type, operation == IR_FLOAT_TO_SIGNED,
                               result);
    case IR_FLOAT_TO_FLOAT: {
        FloatFormat to = format_of(instruction->type);
        FloatBits number = float_convert(to, format, a);
        FloatClass class = float_classify(to, number);
        *result = as_bits(number);
        return class == float_classify(format, a) && class != FLOAT_NAN &&
               class != FLOAT_SUBNORMAL && (to > format || !dialect->rounding_math);
    }
    default:
        return false;
    }
}

static bool fold_to_float(const Dialect *dialect, IrType type, IrType from, Bits a, bool is_signed,
                          Bits *result) {
    if (!is_signed)
        a &= ~(Bits)0 >> (128 - ir_width(from));
    FloatBits number = float_from_integer(format_of(type), a, is_signed);
    *result = as_bits(number);
    return float_classify(format_of(type), number) != FLOAT_INFINITE &&
           (!dialect->rounding_math ||
            (from != IR_I128 && float_to_integer(format_of(type), number, 128, true) == a));
}

IrValue opt_fold(const Optimizer *o, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    Bits a;
    Bits b = 0;
    if (!ir_is_arithmetic(operation) || !read_constant(o->ssa, instruction->a, &a))
        return IR_NO_VALUE;
    IrType from = ssa_type(o->ssa, instruction->a);
    if (operation == IR_SELECT)
        return !ir_is_integer(from) ? IR_NO_VALUE : a != 0 ? instruction->b : instruction->c;
    if (ir_operations[operation].fields[1] == IR_FIELD_VALUE &&
        !read_constant(o->ssa, instruction->b, &b))
        return IR_NO_VALUE;
    Bits result = a;
    bool is_folded = false;
    if (operation == IR_BITCAST)
        is_folded = instruction->type != IR_F80;
    else if (instruction->type > IR_F128)
        return IR_NO_VALUE;
    else if (operation == IR_SIGNED_TO_FLOAT || operation == IR_UNSIGNED_TO_FLOAT)
        is_folded = fold_to_float(o->dialect, instruction->type, from, a,
                                  operation == IR_SIGNED_TO_FLOAT, &result);
    else if (ir_is_integer(from))
        is_folded = fold_integers(operation, from, a, b, &result);
    else if (ir_is_float(from))
        is_folded = fold_floats(o->dialect, instruction, from, as_float(a), as_float(b), &result);
    return is_folded ? make_constant(o->ssa, instruction->type, result) : IR_NO_VALUE;
}

// ---- Constant data

// The first pointer that ends after `offset`, or NULL.
static const IrPointer *pointer_after(const IrSymbolFacts *facts, uint64_t offset) {
    uint32_t low = 0;
    for (uint32_t high = facts->pointer_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (facts->pointers[middle].offset + ir_types[IR_POINTER].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < facts->pointer_count ? &facts->pointers[low] : NULL;
}

IrValue opt_fold_load(const Optimizer *o, IrType type, IrSymbol symbol, int64_t offset,
                      int64_t *addend) {
    const IrSymbolFacts *facts = ir_symbol_facts(o->ssa->symbols, symbol);
    uint64_t start = offset;
    uint64_t size = ir_stored_size(type);
    *addend = 0;
    if (!facts->is_read_only || !facts->has_contents || ir_is_wide_vector(type) || offset < 0 ||
        start + size > facts->size)
        return IR_NO_VALUE;
    const IrPointer *pointer = pointer_after(facts, start);
    if (pointer && pointer->offset < start + size) {
        if (pointer->offset != start || type != IR_POINTER)
            return IR_NO_VALUE;
        *addend = pointer->addend;
        return ssa_symbol_address(o->ssa, pointer->symbol);
    }
    Bits bits = 0;
    for (uint64_t i = start; i < MIN(start + size, facts->bytes.length); i++)
        bits |= (Bits)(uint8_t)facts->bytes.text[i] << 8 * (i - start);
    return make_constant(o->ssa, type, bits);
}
