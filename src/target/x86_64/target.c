// x86-64 as the code generators' shared parts see it.
#include "target/x86_64/asm.h"
#include "target/x86_64/tuned.h"

const Target x86_target = {
    .machine = &machine_x86_64,
    .assembly = &x86_assembly,
    .create_quick_generator = x86_create_quick_generator,
    .asm_syntax = &x86_asm_syntax,
    .mark_object = x86_note_hardening,
    .can_tune = x86_can_tune,
    .convention = &x86_convention,
    .asm_binder = &x86_asm_binder,
    .select = x86_select,
    .emit = x86_emit_tuned,
};
