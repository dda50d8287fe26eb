// AArch64 as the code generators' shared parts see it.
#include "target/aarch64/quick_call.h"

static bool can_tune(const IrFunction *function) {
    (void)function;
    return false;
}

const Target a64_target = {
    .machine = &machine_aarch64,
    .assembly = &aarch64_assembly,
    .create_quick_generator = a64_create_quick_generator,
    .mark_object = a64_note_hardening,
    .can_tune = can_tune,
    .find_parts = a64_find_parts,
    .va_list_layout = &a64_va_list,
};
