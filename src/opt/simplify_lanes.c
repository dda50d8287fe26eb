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

// A run of insertions, as far back as it matters.
typedef struct {
    IrValue first;
    uint32_t filled; // a bit for each byte
    bool is_full;
    bool is_constant;
    bool is_private; // nothing else uses the vectors on the way
    uint8_t bytes[2 * sizeof(IrWide)];
} Run;

static Run find_run(const Ssa *ssa, IrValue last) {
    Run run = {.is_constant = true, .is_private = true};
    uint32_t all = UINT32_MAX >> (32 - ir_types[ssa_type(ssa, last)].size);
    IrValue value = last;
    for (unsigned count = 0; count < MOST_INSERTIONS_PASSED && !run.is_full &&
                             ssa_at(ssa, value)->operation == IR_INSERT;
         count++) {
        const IrInstruction *at = ssa_at(ssa, run.first = value);
        int64_t bits;
        unsigned size = ir_types[ssa_type(ssa, at->b)].size;
        run.is_constant &= ssa_is_constant(ssa, at->b, &bits);
        run.is_private &= value == last || at->uses == 1;
        for (unsigned i = 0, place = at->c * size; i < size; run.filled |= 1U << place++, i++)
            if (!(run.filled >> place & 1))
                run.bytes[place] = bits >> 8 * i;
        run.is_full = run.filled == all;
        value = ssa_resolve(ssa, at->a);
    }
    return run;
}

static IrValue constant_for(Ssa *ssa, Run *run, IrType type) {
    const IrInstruction *start = ssa_at(ssa, ssa_resolve(ssa, ssa_at(ssa, run->first)->a));
    if (!run->is_constant || (!run->is_full && !is_known(start)))
        return IR_NO_VALUE;
    IrWide bits = run->is_full ? (IrWide){0} : bits_of(ssa, start);
    unsigned size = ir_types[type].size;
    for (unsigned place = 0; place < size; place++)
        if (!(run->filled >> place & 1))
            run->bytes[place] = (place & 8 ? bits.high : bits.low) >> place % 8 * 8;
    if (size > sizeof bits && memcmp(run->bytes, run->bytes + sizeof bits, sizeof bits) != 0)
        return IR_NO_VALUE;
    memcpy(&bits, run->bytes, sizeof bits);
    return ssa_constant(ssa, type, bits.low, bits.high);
}

// A run that fills a vector lets go of what it started from, which may be kept round a loop. Counts
// of uses are only a guide, so the run is made anew.
static IrValue insert(Simplifier *s) {
    Ssa *ssa = s->ssa;
    IrType type = ssa_type(ssa, s->here);
    Run run = find_run(ssa, s->here);
    IrValue vector = constant_for(ssa, &run, type);
    if (vector != IR_NO_VALUE || !run.is_full || !run.is_private ||
        is_known(ssa_at(ssa, ssa_resolve(ssa, ssa_at(ssa, run.first)->a))))
        return vector;
    IrValue steps[MOST_INSERTIONS_PASSED] = {s->here};
    unsigned count = 1;
    for (; steps[count - 1] != run.first; count++)
        steps[count] = ssa_resolve(ssa, ssa_at(ssa, steps[count - 1])->a);
    for (vector = ssa_undefined(ssa, type); count-- != 0;)
        vector = ssa_insert(ssa, s->here, IR_INSERT, type, vector, ssa_at(ssa, steps[count])->b,
                            ssa_at(ssa, steps[count])->c);
    return vector;
}

IrValue simplify_lanes(Simplifier *s) {
    IrInstruction *instruction = ssa_at(s->ssa, s->here);
    return instruction->operation == IR_EXTRACT ? extract(s, instruction) : insert(s);
}
