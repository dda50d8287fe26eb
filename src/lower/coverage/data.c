// What libgcov is told of a unit: its `gcov_info`, and a `gcov_fn_info` for each function.
#include "lower/coverage/coverage.h"

enum {
    POINTER_BYTES = 8,
    COUNTER_KINDS = 8,   // of which only the first, for arcs, is used
    FUNCTION_BYTES = 40, // of a gcov_fn_info with one kind
    GCOV_PRIORITY = 100, // outside all that a program's own constructors may ask for
};

static void emit_word(Stream *stream, uint32_t word) {
    stream_bytes(stream, BYTES_OF(word));
}

static void emit_pointer(Stream *stream, ObjSymbol symbol, uint64_t offset) {
    stream_align(stream, POINTER_BYTES);
    stream_value(stream, POINTER_BYTES, (ObjValue){.symbol = symbol, .addend = (int64_t)offset});
}

static void start_in(Stream *stream, const char *section, ObjSymbol symbol) {
    stream_switch(stream, stream_section_named(stream, str_from(section)));
    stream_align(stream, POINTER_BYTES);
    stream_define(stream, symbol);
}

// Returns an array of pointers to the descriptions.
static ObjSymbol emit_functions(Stream *stream, const Coverage *coverage, ObjSymbol unit) {
    ObjSymbol descriptions = object_label(stream->object);
    start_in(stream, ".data", descriptions);
    for (uint32_t i = 0; i < coverage->graphs.count; i++) {
        const Graph *graph = &coverage->graphs.items[i];
        emit_pointer(stream, unit, 0);
        emit_word(stream, i + 1); // these three as in the notes
        emit_word(stream, 0);
        emit_word(stream, coverage_checksum(graph));
        stream_align(stream, POINTER_BYTES);
        emit_word(stream, graph->counter_count);
        emit_pointer(stream, coverage->counters, (uint64_t)graph->first_counter * COUNTER_BYTES);
    }
    ObjSymbol array = object_label(stream->object);
    stream_define(stream, array);
    for (uint32_t i = 0; i < coverage->graphs.count; i++)
        emit_pointer(stream, descriptions, (uint64_t)i * FUNCTION_BYTES);
    return array;
}

static ObjSymbol emit_unit(Stream *stream, const Coverage *coverage, const char *data_path,
                           uint32_t stamp) {
    ObjSymbol path = object_label(stream->object);
    start_in(stream, ".rodata", path);
    stream_bytes(stream, (Str){data_path, strlen(data_path) + 1});
    ObjSymbol unit = object_label(stream->object);
    ObjSymbol functions = emit_functions(stream, coverage, unit);
    start_in(stream, ".data", unit);
    emit_word(stream, GCOV_VERSION);
    emit_pointer(stream, 0, 0); // the next unit
    emit_word(stream, stamp);
    emit_word(stream, stamp); // as a checksum: counts with another are replaced, not added to
    emit_pointer(stream, path, 0);
    emit_pointer(stream, object_symbol(stream->object, STR("__gcov_merge_add")), 0);
    stream_zeros(stream, (uint64_t)(COUNTER_KINDS - 1) * POINTER_BYTES);
    emit_word(stream, coverage->graphs.count);
    emit_pointer(stream, functions, 0);
    return unit;
}

void coverage_emit_data(Lowering *l, const char *data_path, uint32_t stamp) {
    start_in(l->stream, ".bss", l->coverage->counters);
    stream_zeros(l->stream, (uint64_t)l->coverage->counter_count * COUNTER_BYTES);
    ObjSymbol unit = emit_unit(l->stream, l->coverage, data_path, stamp);

    lower_begin_helper(l, "kiln.start_coverage");
    IrPassed argument = {.value = ir_symbol_address(&l->ir, unit, true), .type = IR_POINTER};
    lower_runtime_call(l, "__gcov_init", (IrPassed){0}, &argument, 1);
    lower_end_helper(l, ".init_array", GCOV_PRIORITY);
    lower_begin_helper(l, "kiln.end_coverage");
    lower_runtime_call(l, "__gcov_exit", (IrPassed){0}, NULL, 0);
    lower_end_helper(l, ".fini_array", GCOV_PRIORITY);
}
