// What a debugger is told of a function of the tuned generator: the line and scope of each step of
// its code, and where its variables stay.
//
// The steps are, for each block of the layout, its start, each of its instructions and of its
// continuation's, and its jump; and last the end of the code. A step may turn out to be empty.
#pragma once

#include "codegen/mir.h"
#include "obj/object.h"

enum {
    STEP_IS_ASIDE = 1, // its code is not at its statement's place
    STEP_ENDS_PROLOGUE = 2,
    STEP_WANTS_LABEL = 4,
};

typedef struct {
    Position position; // or NO_POSITION if the line goes on
    uint32_t origin;
    ObjSymbol label; // set at emission, if it is wanted
    uint8_t flags;
} TrailStep;

typedef enum {
    STAY_NOWHERE,
    STAY_IN_REGISTER,
    STAY_IN_SPILL, // at an offset in their area
    STAY_AS_NUMBER,
    STAY_AS_SLOT,     // its address
    STAY_AS_SYMBOL,   // likewise
    STAY_AS_ON_ENTRY, // what a register held then, which the caller may know
} StayKind;

// From step `first` up to step `end`, a variable is what `kind` and `number` give plus `addend`.
typedef struct {
    int64_t addend;
    uint32_t number;
    uint32_t first;
    uint32_t end;
    uint32_t next;         // of the same variable, or 0
    uint8_t kind;          // a StayKind
    bool reaches_into_end; // it holds until that step starts to run, so not for a callee
} Stay;

// An argument in a register, and what it can be told from while the callee runs.
typedef struct {
    uint8_t reg;
    Stay value;
} TrailArgument;

typedef struct {
    uint32_t next_step;
    IrSymbol callee; // 0 if it is not known
    uint32_t first_argument;
    uint32_t argument_count;
    bool is_tail;
} TrailCall;

struct MirTrail {
    Vector(TrailStep) steps;
    Vector(Stay) stays;      // from 1
    uint32_t *first_stays;   // of each slot
    Vector(TrailCall) calls; // every tail call, and the others that have such arguments
    Vector(TrailArgument) arguments;
};

// Follows a function that has a story and has been laid out. `holders` has the virtual register of
// each value, if it has one.
MirTrail *trail_follow(const Mir *mir, const Virtual *holders);
