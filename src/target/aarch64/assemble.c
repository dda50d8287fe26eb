// The assembler's AArch64 target.
#include "as/assembler.h"
#include "base/fail.h"
#include "target/aarch64/fixup.h"

static void start(Assembler *assembler) {
    (void)assembler;
    fail("AArch64 assembly text is not supported");
}

const AsTarget aarch64_assembly = {
    .object = &aarch64_object,
    .frame = {.code_alignment = 4,
              .data_alignment = -8,
              .return_column = A64_LR,
              .initial_count = 1,
              .initial = {{.kind = CFI_DEF_CFA, .reg = A64_SP}}},
    .start = start,
    .relocation_named = a64_relocation_named,
};
