// What handover.c and facts.c share.
#pragma once

#include "lower/lowering.h"
#include "opt/opt.h"

// A function between its lowering and the end of the file.
struct KeptFunction {
    Function heading; // its trees and lists of names are gone
    IrFunction *code;
    KeptNotes *notes; // under -g
    bool is_opaque;
};

typedef struct {
    Lowering *lowering;
    const Unit *source;
    OptUnit unit;
} Handover;

// Fills in the unit's facts and symbols.
void lower_state_facts(Handover *handover);
