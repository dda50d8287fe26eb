// What emission asks of AArch64.
#include "target/aarch64/emit.h"

static void keep_result(Quick *quick, IrValue value, int32_t offset) {
    A64Memory from = a64_locate(quick, value);
    if (from.symbol != 0 || from.offset != offset)
        a64_copy_block(quick, a64_in_frame(offset), from, size_of(quick_type(quick, value)));
}

static DwarfHome find_place(const CodeGenerator *generator, bool is_spill, uint32_t number) {
    if (!is_spill)
        return (DwarfHome){(int32_t)a64_dwarf_register(number), .kind = HOME_REGISTER};
    return (DwarfHome){((const Quick *)generator)->spills + (int32_t)number - FIRST_STACK_PARAMETER,
                       .kind = HOME_FRAME};
}

static const EmissionTarget target = {
    .instruction = a64_emit_instruction,
    .keep_result = keep_result,
    .find_place = find_place,
};

void a64_emit_tuned(CodeGenerator *generator, Mir *mir) {
    emit_function(&(Emitter){.target = &target}, generator, mir);
}
