// The tuned code generator for x86-64: what its machine IR means. Most instructions are rows of the
// instruction table, whose operands come from the details and from the MirOperands, whose `field`
// is an index among them.
#pragma once

#include "codegen/tuned/tuned.h"
#include "target/x86_64/quick.h"

bool x86_can_tune(const IrFunction *function);
extern const AsmBinder x86_asm_binder;
Mir *x86_select(Ssa *ssa, const Dialect *dialect, Arena *arena);
void x86_emit_tuned(CodeGenerator *generator, Mir *mir);

// The opcodes that are no row, besides those that all targets have.
enum {
    TUNED_SECOND_BYTE = TUNED_FIRST_OF_TARGET, // of field 1, with zeros above
    TUNED_DIVIDE,                              // %rax by field 0; signed if the immediate is not 0
    TUNED_ATOMIC_LOOP, // the immediate is its IrOperation; field 0 by field 1, by way of field 2
    TUNED_X87,         // the immediate is its row; the condition is one more than any %st(i)'s i
};

enum {
    // Would wait for what its result's register held, so that is cleared first.
    TUNED_MERGES = TUNED_FIRST_TARGET_TRAIT,
    // A call that passes 32 bytes in a register, and so clears no high halves.
    TUNED_PASSES_WIDE = TUNED_FIRST_TARGET_TRAIT << 1,
};

// Whether the flags that arithmetic leaves answer this about its result as a comparison with 0
// does.
static inline bool suits_any_arithmetic(unsigned condition) {
    return (condition | 1) == X86_CC_NE || (condition | 1) == X86_CC_NS;
}

#define CALL_CLOBBERS                                                                              \
    ((GENERAL_REGISTERS | VECTOR_REGISTERS) & ~PRESERVED_REGISTERS &                               \
     ~REGISTERS_FROM(X86_RSP, X86_RBP))
// What the quick generator may give to values in a delegated instruction.
#define DELEGATED_SCRATCH (ALWAYS_SCRATCH | LEAF_REGISTERS)

typedef struct {
    TunedFunction tuned;
    IrType widest_vector; // as in Quick
    bool uses_x87;
} X86Function;

static inline X86Function *x86_function(TunedFunction *tuned) {
    return (X86Function *)tuned;
}
