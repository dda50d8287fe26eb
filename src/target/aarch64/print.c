// AArch64 instructions as text.
#include "target/aarch64/print.h"

#include "base/fail.h"

void a64_print_line(Stream *stream, uint32_t word, A64Modifier modifier, ObjValue value) {
    (void)stream, (void)word, (void)modifier, (void)value;
    fail("AArch64 assembly text is not supported");
}

void a64_print_branch(Stream *stream, uint32_t word, Stretch branch) {
    a64_print_line(stream, word, A64_PLAIN, branch.value);
}

void a64_print_address_load(Stream *stream, unsigned reg, ObjSymbol symbol) {
    a64_print_line(stream, a64_d(A64_ADRP, reg), A64_PLAIN, (ObjValue){.symbol = symbol});
}
