// Following a generator through a function.
#include "codegen/debug/trace.h"

ObjSymbol trace_begin(Trace *trace, Position start, Position end) {
    trace->passed = 0;
    trace->position = NO_POSITION;
    trace->end = end;
    trace->is_aside = false;
    stream_line(trace->stream, start, LINE_IS_STATEMENT | LINE_STARTS_FUNCTION);
    return stream_mark(trace->stream);
}

void trace_instruction(Trace *trace, IrValue value, Position position) {
    while (trace->passed < trace->points.count && trace->points.items[trace->passed].value <= value)
        trace->points.items[trace->passed++].label = stream_mark(trace->stream);
    if (position == trace->position || position == NO_POSITION)
        return;
    unsigned flags = trace->position == NO_POSITION ? LINE_PROLOGUE_END : 0;
    trace->position = position;
    stream_line(trace->stream, position, flags | LINE_IS_STATEMENT);
}

void trace_step(Trace *trace, MirTrail *trail) {
    TrailStep *step = &trail->steps.items[trace->passed++];
    if (step->flags & STEP_WANTS_LABEL)
        step->label = stream_mark(trace->stream);
    bool is_aside = step->flags & STEP_IS_ASIDE;
    if (step->position == NO_POSITION ||
        (step->position == trace->position && is_aside >= trace->is_aside))
        return;
    trace->position = step->position;
    trace->is_aside = is_aside;
    stream_line(trace->stream, step->position,
                (is_aside ? 0 : LINE_IS_STATEMENT) |
                    (step->flags & STEP_ENDS_PROLOGUE ? LINE_PROLOGUE_END : 0));
}

void trace_end(Trace *trace, bool has_epilogue) {
    trace_instruction(trace, UINT32_MAX, has_epilogue ? trace->end : NO_POSITION);
}
