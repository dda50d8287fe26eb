// What emission asks of AArch64.
#include "target/aarch64/emit.h"

#include "target/aarch64/harden.h"

static void keep_result(Quick *quick, IrValue value, int32_t offset) {
    A64Memory from = a64_locate(quick, value);
    if (from.symbol != 0 || from.offset != offset)
        a64_copy_block(quick, a64_in_frame(offset), from, size_of(quick_type(quick, value)));
}

static const EmissionTarget target = {
    .begin = a64_lay_out_frame,
    .mark_entry = a64_mark_entry,
    .frame_state = a64_frame_state,
    .prologue = a64_emit_prologue,
    .report_smashing = a64_report_smashing,
    .instruction = a64_emit_instruction,
    .keep_result = keep_result,
};

void a64_emit_tuned(CodeGenerator *generator, Mir *mir) {
    emit_function(&(Emitter){.target = &target}, generator, mir);
}
