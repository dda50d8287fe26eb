// AArch64 as the code generators' shared parts see it.
#include "codegen/tuned/asm.h"
#include "machine/aarch64_features.h"
#include "target/aarch64/quick_call.h"
#include "target/aarch64/tuned.h"

static bool can_tune(const IrFunction *function) {
    return !select_has_builtin_setjmp(&machine_aarch64, function) &&
           function->features & A64_HAS_SIMD;
}

// GNU's assembler takes only the instructions that it is told of, and any function may have more
// features than its file.
static void mark_object(Stream *stream, const Dialect *dialect) {
    if (stream->is_text)
        buffer_text(&stream->text, "\t.arch\tarmv8.6-a+crypto+sha3+sm4+fp16fml+rng\n");
    a64_note_hardening(stream, dialect);
}

const Target a64_target = {
    .machine = &machine_aarch64,
    .assembly = &aarch64_assembly,
    .create_quick_generator = a64_create_quick_generator,
    .is_register = a64_is_register,
    .mark_object = mark_object,
    .can_tune = can_tune,
    .find_parts = a64_find_parts,
    .va_list_layout = &a64_va_list,
    .asm_values = a64_asm_values,
    .select = a64_select,
    .emit = a64_emit_tuned,
};
