// What the tuned generator needs in order to bind the operands of inline assembly.
#include "codegen/tuned/asm.h"
#include "target/aarch64/asm.h"
#include "target/aarch64/select.h"

static Virtual move(Selection *s, Virtual to, Virtual from) {
    bool is_to_vector = select_is_vector(s, to);
    if (is_to_vector != select_is_vector(s, from))
        return a64_make(s, to,
                        (is_to_vector ? A64_FMOV_FROM_GENERAL : A64_FMOV_TO_GENERAL) | A64_WIDE |
                            a64_precision(8),
                        from, NO_VIRTUAL);
    return is_to_vector ? a64_make(s, to, A64_V_ORR | A64_FULL, from, from)
                        : a64_make(s, to, a64_mov(8), NO_VIRTUAL, from);
}

static void set_flag(Selection *s, Virtual result, unsigned condition, unsigned traits) {
    a64_make(s, result, a64_cset(condition), NO_VIRTUAL, NO_VIRTUAL);
    select_newest(s)->traits |= traits;
}

const AsmBinder a64_asm_binder = {
    .syntax = &a64_asm_syntax,
    .most_general = 25,
    .most_vector = 30,
    .withheld =
        REGISTERS_FROM(A64_X16, A64_X18) | REGISTERS_FROM(A64_FP, A64_SP) | ONLY(SPARE_VECTOR),
    .link = ONLY(A64_LR),
    .stack_words = (const char *const[]){"bl ", "bl\t", "blr", NULL},
    .move = move,
    .set = set_flag,
};
