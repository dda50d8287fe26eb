// From an IR_INTRINSIC to its words, and to the fields that its values go in. Nothing here belongs
// to one code generator.
//
// An intrinsic's name is assembly text, in which %0 stands for the number of the result's register,
// %1 to %6 for those of the values, and %i for the immediate, or %i*N for a multiple of it. An
// instruction writes its first register. If that is a value's, the result starts as that value.
// Instructions before the last end in ';', and write %t. What follows a '|' is the text for the
// largest immediate.
#pragma once

#include "base/map.h"
#include "ir/ir.h"
#include "target/aarch64/instruction.h"

enum { MOST_MENTIONS = 4, MOST_STEPS = 3, LONGEST_LIST = 4 };
// What a mention is of, if not of a value by its index.
enum { OF_RESULT = IR_MOST_INTRINSIC_VALUES, OF_TEMPORARY };

// A register of an instruction, or a list of neighbouring ones.
typedef struct {
    uint8_t subject; // a list goes on with the values, or the results, after this
    uint8_t length;
    uint8_t field;
    bool is_general;
    bool is_lane; // only one lane of it takes part
    bool is_low;  // must be below v16
} Mention;

typedef struct {
    uint32_t word;
    uint8_t count;
    Mention mentions[MOST_MENTIONS];
} IntrinsicStep;

typedef struct {
    unsigned count;
    IntrinsicStep steps[MOST_STEPS];
} IntrinsicPlan;

// Finds the plan for the instruction `use` of `function`. `known` remembers plans, and must have an
// arena. Returns NULL, or else what is wrong.
const char *a64_plan_intrinsic(Map *known, const IrFunction *function, const IrInstruction *use,
                               const IntrinsicPlan **plan);

// The bits that make an fmov carry an integer of this type to or from a vector register.
static inline uint32_t a64_between_banks(IrType type) {
    return type == IR_I64 ? A64_WIDE | a64_precision(8) : 0;
}
