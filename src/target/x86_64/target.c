// x86-64 as the code generators' shared parts see it.
#include "target/x86_64/tuned.h"

const Target x86_target = {
    .machine = &machine_x86_64,
    .assembly = &x86_64_assembly,
    .create_quick_generator = x86_create_quick_generator,
    .is_register = x86_is_register,
    .mark_object = x86_note_hardening,
    .can_tune = x86_can_tune,
    .find_parts = abi_find_parts,
    .va_list_layout = &abi_va_list,
    .asm_values = x86_asm_values,
    .select = x86_select,
    .emit = x86_emit_tuned,
};
