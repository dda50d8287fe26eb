// Which code can be reached, found in one flood over a function. On the way, jumps are sent
// straight to where they end up.
#pragma once

#include "ir/ir.h"

enum {
    LABEL_REACHED = 1,
    LABEL_TARGETED = 2, // by a jump that is reached, or from anywhere if it is exported
};

// Its arrays are used again for each function.
typedef struct {
    Vector(uint8_t) labels; // the LABEL_ bits of each
    Vector(IrLabel) pending;
} Flow;

// Fills in `flow->labels`. May change the targets of jumps, branches and switches.
void flow_analyse(Flow *flow, Arena *arena, IrFunction *function);

// If the IR_BRANCH `value` only skips a jump, makes the two into the opposite branch.
void flow_straighten_branch(const Flow *flow, IrFunction *function, IrValue value);

// The first label after instruction `value` that is jumped to, or the count of instructions.
IrValue flow_resumes_at(const Flow *flow, const IrFunction *function, IrValue value);

// Whether no code lies between the start of instruction `value` and `label`. IR_NO_LABEL stands
// for the end of the function.
bool flow_falls_into(const IrFunction *function, IrValue value, IrLabel label);

// What is known of one instruction. Zeroed, it stands at the start of a function.
typedef struct {
    IrValue value;
    bool is_dead;
} FlowCursor;

// Whether instruction `value`, which is not before the cursor, can be reached. Moves the cursor.
bool flow_reaches(const Flow *flow, const IrFunction *function, FlowCursor *cursor, IrValue value);
