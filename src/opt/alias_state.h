// What the alias analysis knows of each value, shared by its files and the passes on memory.
#pragma once

#include "opt/alias.h"

// Marks on an object, and on the way there on a phi.
enum {
    OBJECT_ESCAPES = 1, // a pointer that was not seen to come from it may point into it
    OBJECT_IS_LENT = 2, // to a call or the like, which does not keep the address
    OBJECT_IS_READ = 4,
    OBJECT_IS_WRITTEN = 8,
};

struct Aliasing {
    const Optimizer *o;
    Ssa *ssa;
    uint32_t value_count;
    IrValue *objects; // IR_NO_VALUE for a value that is its own
    uint8_t *marks;
};

// What a standard function does to memory. None of these calls back or keeps an address.
typedef struct {
    bool is_known; // the rest says nothing of any other call
    uint8_t reads; // a bit for each argument that points to what it reads
    bool writes_first;
    bool sets_errno;
} LibraryEffect;

LibraryEffect alias_library_effect(const Aliasing *aliasing, const IrInstruction *call);

// The operand that an instruction's result points into the same object as, or IR_NO_VALUE.
static inline IrValue alias_derived_from(const Ssa *ssa, const IrInstruction *instruction) {
    return instruction->operation == IR_FORWARD || ssa_is_address_step(ssa, instruction)
               ? instruction->a
               : IR_NO_VALUE;
}

static inline IrValue alias_object(const Aliasing *aliasing, IrValue value) {
    for (;;) {
        IrValue from = value < aliasing->value_count ? aliasing->objects[value] : IR_NO_VALUE;
        const IrInstruction *instruction = ssa_at(aliasing->ssa, value);
        // The analysis has not seen what is new, or has been replaced since.
        if (!from &&
            UNLIKELY(value >= aliasing->value_count || instruction->operation == IR_FORWARD))
            from = alias_derived_from(aliasing->ssa, instruction);
        if (from == IR_NO_VALUE)
            return value;
        value = from;
    }
}

static inline unsigned alias_marks(const Aliasing *aliasing, IrValue object) {
    return object < aliasing->value_count ? aliasing->marks[object] : UINT8_MAX;
}
