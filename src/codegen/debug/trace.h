// What a generator leaves behind for a debugger: a row of the line table wherever the position of
// its instructions changes, and the addresses of the points that it is asked about.
#pragma once

#include "as/stream.h"
#include "codegen/debug/trail.h"

typedef struct {
    IrValue value;   // the point lies before the code of this instruction
    ObjSymbol label; // set when it is passed
} TracePoint;

typedef struct {
    Stream *stream;
    Vector(TracePoint) points; // in order
    uint32_t passed;
    Position position; // of the latest row, or NO_POSITION in the prologue
    Position end;      // for the epilogue
    bool is_aside;     // the latest row is no statement
} Trace;

// Comes before the prologue, with the points set. Returns the function's address.
ObjSymbol trace_begin(Trace *trace, Position start, Position end);
// Comes before the code of each instruction, and of all that is folded into it.
void trace_instruction(Trace *trace, IrValue value, Position position);
// In place of that and of trace_end, comes before each step of a tuned function.
void trace_step(Trace *trace, MirTrail *trail);
// Comes after the last instruction, and before the epilogue if there is one.
void trace_end(Trace *trace, bool has_epilogue);
