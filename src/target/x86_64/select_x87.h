// Where each IR_F80 lives: select_x87_plan.c decides that, and select_x87.c writes the code.
//
// A value with one use is computed as part of its user's tree, on the x87's stack. Any other has a
// home, which is its Virtual's slot, or for a phi a slot of the frame. An innermost loop that
// seldom calls holds its busiest homes at the bottom of the stack. Elsewhere that is empty between
// trees.
#pragma once

#include "target/x86_64/select.h"

enum { X87_REGISTERS = 8, X87_TREE_DEPTH = 3 };

typedef struct {
    IrValue home;       // itself, or the phi whose home it takes over
    IrValue root;       // with which it is computed
    uint32_t slot;      // one more than the IrSlot of a home, once it has one
    uint32_t last_read; // the order of the last tree that reads it
    BlockId reader;     // the block of those trees, unless `is_read_widely`
    float weight;       // of a home, in the loop that is being planned
    uint8_t depth;      // of the stack that it needs as a tree
    uint8_t height;
    bool is_folded;
    bool is_read_widely;
    bool is_in_frame; // its home is not a Virtual's
    bool leaves_loop; // a home that is read outside the loop that writes it
    bool has_foreign_use;
} X87Value;

typedef struct {
    IrValue homes[X87_REGISTERS]; // from the bottom of the stack
    uint32_t count;
} X87Loop;

struct X87Plan {
    X87Value *values;
    X87Loop *loops;
    bool *is_detour; // a rare block of a loop, which puts what that holds in memory while it runs
    IrSlot transit;  // between the stack and other registers
};

static inline IrSlot x87_new_slot(const Selection *s) {
    IrSlot slot = ssa_new_slot(s->ssa, IR_VOID, size_of(IR_F80), size_of(IR_F80));
    s->ssa->function.slots.items[slot].is_addressed = true;
    return slot;
}
