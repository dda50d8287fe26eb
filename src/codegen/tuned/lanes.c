// Finding what the lanes of a vector are made of.
#include "codegen/tuned/lanes.h"

bool select_find_lanes(const Selection *s, IrValue value, Lanes *lanes) {
    *lanes = (Lanes){.size = size_of(select_type(s, s->code[value].b))};
    uint64_t missing = ((uint64_t)1 << size_of(select_type(s, value)) / lanes->size) - 1;
    const IrInstruction *at = &s->code[value];
    for (; at->operation == IR_INSERT && missing >> at->c & 1 &&
           size_of(select_type(s, at->b)) == lanes->size;
         at = &s->code[at->a]) {
        int64_t bits;
        if (ssa_is_constant(s->ssa, at->b, &bits))
            memcpy(&lanes->bytes[at->c * lanes->size], &bits, lanes->size);
        else
            lanes->values[at->c] = at->b;
        missing &= ~((uint64_t)1 << at->c);
    }
    lanes->undefined = at->operation == IR_UNDEFINED ? missing : 0;
    if (at->operation != IR_WIDE_CONSTANT)
        return missing == 0 || at->operation == IR_UNDEFINED;
    const uint8_t *base = (const uint8_t *)&s->ssa->function.wides.items[at->a];
    for (unsigned i = 0; i < sizeof lanes->bytes; i++)
        if (missing >> i / lanes->size & 1)
            lanes->bytes[i] = base[i % HALF_SIZE];
    return true;
}

IrValue select_sole_source(const Selection *s, const IrValue *values, unsigned size, unsigned count,
                           uint8_t *places) {
    IrValue source = IR_NO_VALUE;
    for (unsigned i = 0; i < count * size; i++) {
        const IrInstruction *lane = &s->code[values[i / size]];
        if (lane->operation != IR_EXTRACT || (source && lane->a != source) ||
            ir_is_wide_vector(select_type(s, lane->a)))
            return IR_NO_VALUE;
        source = lane->a;
        places[i] = lane->b * size + i % size;
    }
    return source;
}
