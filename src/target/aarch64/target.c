// AArch64 as the code generators' shared parts see it.
#include "machine/aarch64_features.h"
#include "target/aarch64/asm.h"
#include "target/aarch64/quick_call.h"
#include "target/aarch64/tuned.h"

static bool can_tune(const IrFunction *function) {
    return function->features & A64_HAS_SIMD;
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
    .assembly = &a64_assembly,
    .create_quick_generator = a64_create_quick_generator,
    .asm_syntax = &a64_asm_syntax,
    .mark_object = mark_object,
    .can_tune = can_tune,
    .convention = &a64_convention,
    .asm_binder = &a64_asm_binder,
    .select = a64_select,
    .emit = a64_emit_tuned,
};
