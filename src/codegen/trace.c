// Following a generator through a function.
#include "codegen/trace.h"

ObjSymbol trace_begin(Trace *trace, Position start, Position end) {
    trace->passed = 0;
    trace->position = NO_POSITION;
    trace->end = end;
    stream_line(trace->stream, start, LINE_STARTS_FUNCTION);
    return stream_mark(trace->stream);
}

void trace_instruction(Trace *trace, IrValue value, Position position) {
    while (trace->passed < trace->points.count && trace->points.items[trace->passed].value <= value)
        trace->points.items[trace->passed++].label = stream_mark(trace->stream);
    if (position == trace->position || position == NO_POSITION)
        return;
    unsigned flags = trace->position == NO_POSITION ? LINE_PROLOGUE_END : 0;
    trace->position = position;
    stream_line(trace->stream, position, flags);
}

void trace_end(Trace *trace, bool has_epilogue) {
    trace_instruction(trace, UINT32_MAX, has_epilogue ? trace->end : NO_POSITION);
}
