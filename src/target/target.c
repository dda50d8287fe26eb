// The targets that Kiln generates code for.
#include "codegen/codegen.h"
#include "target/x86_64/tuned.h"

static const Target targets[] = {
    {&machine_x86_64, &x86_64_assembly, x86_create_quick_generator, x86_is_register,
     x86_note_hardening, x86_can_tune, abi_find_parts, &abi_va_list, x86_asm_values, x86_select,
     x86_emit_tuned},
    {
        .machine = &machine_aarch64,
    },
};

const Target *target_for(const Machine *machine) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].machine == machine)
            return &targets[i];
    return NULL;
}
