// What emission asks of x86-64.
#include "target/x86_64/emit.h"

static void begin(Emitter *e) {
    e->quick->widest_vector = x86_function(e->tuned)->widest_vector;
    x86_lay_out_frame(e);
}

static void mark_entry(Emitter *e) {
    x86_mark_landing(e->stream, e->quick->dialect);
}

static void keep_result(Quick *quick, IrValue value, int32_t offset) {
    X86Operand from = x86_locate(quick, value);
    if (from.value != offset)
        x86_copy_block(quick, x86_in_frame(offset), from, size_of(quick_type(quick, value)));
}

static const EmissionTarget target = {
    .begin = begin,
    .mark_entry = mark_entry,
    .frame_state = x86_frame_state,
    .prologue = x86_emit_prologue,
    .instruction = x86_emit_instruction,
    .report_smashing = x86_report_smashing,
    .keep_result = keep_result,
    .most_loop_padding = 10,
};

void x86_emit_tuned(CodeGenerator *generator, Mir *mir) {
    emit_function(&(Emitter){.target = &target}, generator, mir);
}
