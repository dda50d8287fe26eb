// What emission asks of x86-64.
#include "target/x86_64/emit.h"

static void begin(Emitter *e) {
    Quick *quick = e->quick;
    const X86Function *function = x86_function(e->tuned);
    quick->widest_vector = function->widest_vector;
    quick->result = function->result;
    quick->named = function->named;
    quick->saved = quick->function->asms.count != 0 ? x86_asm_registers(quick->function) : 0;
    emit_lay_out_frame(e);
}

static void keep_result(Quick *quick, IrValue value, int32_t offset) {
    X86Operand from = quick_locate(quick, value);
    if (from.value != offset)
        quick_copy_block(quick, in_frame(offset), from, size_of(quick_type(quick, value)));
}

static DwarfHome find_place(const CodeGenerator *generator, bool is_spill, uint32_t number) {
    if (!is_spill)
        return (DwarfHome){(int32_t)x86_dwarf_register(number), .kind = HOME_REGISTER};
    return (DwarfHome){((const Quick *)generator)->spills + (int32_t)number - FIRST_STACK_PARAMETER,
                       .kind = HOME_FRAME};
}

static const EmissionTarget target = {
    .begin = begin,
    .mark_entry = x86_mark_landing,
    .frame_state = emit_frame_state,
    .prologue = emit_prologue,
    .instruction = emit_instruction,
    .end = emit_frame_end,
    .keep_result = keep_result,
    .find_place = find_place,
};

void x86_emit_tuned(CodeGenerator *generator, Mir *mir) {
    emit_function(&(Emitter){.target = &target}, generator, mir);
}
