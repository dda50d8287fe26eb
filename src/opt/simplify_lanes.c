// The lanes of vectors: those of constants, and those that are taken out after being put in.
#include "opt/bits.h"
#include "opt/simplifier.h"

enum { MOST_INSERTIONS_PASSED = 32 };

// A constant of 32 bytes has the same two halves.
static IrWide bits_of(const Ssa *ssa, const IrInstruction *vector) {
    return vector->operation == IR_UNDEFINED ? (IrWide){0} : ssa->function.wides.items[vector->a];
}

static bool is_known(const IrInstruction *vector) {
    return vector->operation == IR_WIDE_CONSTANT || vector->operation == IR_UNDEFINED;
}

static IrValue extract(Simplifier *s, IrInstruction *extraction) {
    Ssa *ssa = s->ssa;
    unsigned size = ir_types[extraction->type].size;
    IrValue vector = extraction->a;
    for (unsigned i = 0; i < MOST_INSERTIONS_PASSED; i++) {
        const IrInstruction *source = ssa_at(ssa, vector);
        if (is_known(source)) {
            IrWide bits = bits_of(ssa, source);
            unsigned offset = extraction->b * size % sizeof bits;
            return ssa_constant(ssa, extraction->type,
                                (offset < 8 ? bits.low : bits.high) >> offset % 8 * 8, 0);
        }
        bool is_cast = source->operation == IR_BITCAST && ssa_type(ssa, source->a) >= IR_I8X16;
        if (!is_cast &&
            (source->operation != IR_INSERT || ir_types[ssa_type(ssa, source->b)].size != size))
            break;
        if (!is_cast && source->c == extraction->b)
            return bits_convert(ssa, s->here, ssa_resolve(ssa, source->b), extraction->type);
        vector = ssa_resolve(ssa, source->a);
    }
    return vector == extraction->a
               ? IR_NO_VALUE
               : ssa_insert(ssa, s->here, IR_EXTRACT, extraction->type, vector, extraction->b, 0);
}

// Constants that are put into a constant.
static IrValue insert(Simplifier *s, const IrInstruction *last) {
    Ssa *ssa = s->ssa;
    uint8_t bytes[2 * sizeof(IrWide)];
    uint32_t known = 0;
    const IrInstruction *at = last;
    for (unsigned count = 0; at->operation == IR_INSERT;
         at = ssa_at(ssa, ssa_resolve(ssa, at->a))) {
        int64_t bits;
        unsigned size = ir_types[ssa_type(ssa, at->b)].size;
        if (++count > MOST_INSERTIONS_PASSED || !ssa_is_constant(ssa, at->b, &bits))
            return IR_NO_VALUE;
        for (unsigned i = 0, place = at->c * size; i < size; known |= 1U << place++, i++)
            if (!(known >> place & 1))
                bytes[place] = bits >> 8 * i;
    }
    if (!is_known(at))
        return IR_NO_VALUE;
    IrWide base = bits_of(ssa, at);
    unsigned size = ir_types[last->type].size;
    for (unsigned place = 0; place < size; place++)
        if (!(known >> place & 1))
            bytes[place] = (place & 8 ? base.high : base.low) >> place % 8 * 8;
    if (size > sizeof base && memcmp(bytes, bytes + sizeof base, sizeof base) != 0)
        return IR_NO_VALUE;
    memcpy(&base, bytes, sizeof base);
    return ssa_constant(ssa, last->type, base.low, base.high);
}

IrValue simplify_lanes(Simplifier *s) {
    IrInstruction *instruction = ssa_at(s->ssa, s->here);
    return instruction->operation == IR_EXTRACT ? extract(s, instruction) : insert(s, instruction);
}
