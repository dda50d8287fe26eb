// The tuned code generator for AArch64: what its machine IR means. An instruction is the word in
// its details, and a MirOperand's field is the position in it of that operand's register. A use
// with FIELD_TIED or FIELD_IMPLIED has no bits. No operand is read from its slot.
#pragma once

#include "codegen/tuned/tuned.h"
#include "target/aarch64/quick.h"

extern const AsmBinder a64_asm_binder;
Mir *a64_select(Ssa *ssa, const Dialect *dialect, Arena *arena);
void a64_emit_tuned(CodeGenerator *generator, Mir *mir);

// The opcodes, besides those that all targets have.
//
// Memory is at the anchor, plus FIELD_BASE, plus the displacement or else FIELD_INDEX; `scale` is
// what a64_index_form makes. With a symbol or a literal, a base holds the page of the whole sum.
enum {
    TUNED_WORD = 1, // is taken to change the flags only if it has TUNED_FEEDS_FLAGS
    TUNED_ACCESS,   // a load or store, whose word has no address form
    TUNED_PAIR,     // the same for d and a
    TUNED_ADDRESS,  // of memory
    TUNED_PAGE,     // of a symbol or a literal, plus the displacement
    TUNED_STEP,     // a load or store at FIELD_BASE, which it moves; the word has its form
    TUNED_FLOAT,    // loads the immediate as the bits of a scalar of `size` bytes
    TUNED_THREAD,   // the address of the variable `anchor`; the immediate is its IrTlsModel
    // For an instruction that its own rule writes out: see A64Writer. It may change the flags,
    // x16, x17 and v31.
    TUNED_SEQUENCE,
};

enum {
    TUNED_STAYS_APART = TUNED_FIRST_TARGET_TRAIT,   // an access that is neither moved nor paired
    TUNED_MAY_STEP = TUNED_FIRST_TARGET_TRAIT << 1, // adds the immediate to a pointer, perhaps
};

// A TUNED_BRANCH's word is the whole of its instruction, with the register that it tests, if any,
// as d.

static inline unsigned a64_index_form(A64Extension extension, bool is_scaled) {
    return extension << 1 | is_scaled;
}

#define CALL_CLOBBERS                                                                              \
    ((GENERAL_REGISTERS | VECTOR_REGISTERS) & ~PRESERVED_REGISTERS & ~ONLY(A64_FP))
// What the quick generator may give to values in a delegated instruction.
#define DELEGATED_SCRATCH (ALWAYS_SCRATCH | LEAF_REGISTERS)
