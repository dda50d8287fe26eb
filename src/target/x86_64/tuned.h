// The tuned code generator for x86-64: what its machine IR means. select.h makes that from SSA
// form, codegen/mir.h gives it registers and an order, and emit.h writes it out.
//
// Most instructions are rows of the instruction table, whose operands come from the MirOperands by
// their `field`, and from the details. A rare operation is not selected at all: its operands are
// left in their slots, and at emission the quick generator is asked for its code.
#pragma once

#include "target/x86_64/asm.h"

bool x86_can_tune(const IrFunction *function);
bool x86_expand_variadic(Ssa *ssa);
uint32_t x86_asm_values(const IrAsm *statement, const Dialect *dialect, Arena *scratch);
Mir *x86_select(Ssa *ssa, const Dialect *dialect, Arena *arena);
void x86_emit_tuned(CodeGenerator *generator, Mir *mir);

// The opcodes that are no row.
enum {
    TUNED_NOTHING = 0xff00, // defines its operands as whatever their registers hold
    TUNED_NUMBER,           // loads the immediate
    TUNED_VECTOR_ZERO,
    TUNED_FAR_ADDRESS, // of the symbol `anchor`, which may be in another module
    TUNED_CHOOSE,      // field 1 if the condition holds, and else the tied operand
    TUNED_SET,         // to 1 if the condition holds, and else to 0
    TUNED_SECOND_BYTE, // of field 1, with zeros above
    TUNED_DIVIDE,      // %rax by field 0; signed if the immediate is not 0
    TUNED_ATOMIC_LOOP, // the immediate is its IrOperation; field 0 by field 1, by way of field 2
    TUNED_X87,         // the immediate is its row; the condition is one more than any %st(i)'s i
    TUNED_CALL,        // of field 0 if there is one, and else of the anchor
    TUNED_ASM,         // the immediate points to a TunedAsm
    TUNED_DELEGATED,   // has the quick generator select the IR instruction `anchor`

    // These leave their blocks.
    TUNED_BRANCH,     // to the first successor if the condition holds
    TUNED_TABLE_JUMP, // by the literal `anchor` at field 1, indexed by field 0, by way of field 2
    TUNED_SEARCH,     // for field 0 among the cases of the switch `anchor`; may change fields 1, 2
    TUNED_TAIL_CALL,
    TUNED_RETURN, // first does as TUNED_DELEGATED, if it has an anchor
    TUNED_UNREACHABLE,
};

enum {
    // A later instruction reads its flags, so nothing up to there may change them.
    TUNED_FEEDS_FLAGS = MIR_FIRST_TARGET_TRAIT,
    TUNED_READS_FLAGS = MIR_FIRST_TARGET_TRAIT << 1,
    // Only sets flags, for the details' condition, and is left out if they are there already.
    TUNED_COMPARES = MIR_FIRST_TARGET_TRAIT << 2,
    // Would wait for what its result's register held, so that is cleared first.
    TUNED_MERGES = MIR_FIRST_TARGET_TRAIT << 3,
    // A call or return that passes 32 bytes in a register, and so clears no high halves.
    TUNED_PASSES_WIDE = MIR_FIRST_TARGET_TRAIT << 4,
};

// A MirOperand's field is the index of an X86Instruction's operand, or one of these.
enum { FIELD_BASE = X86_MAX_OPERANDS, FIELD_INDEX, FIELD_TIED, FIELD_IMPLIED };

// What a memory operand is relative to, besides its registers.
typedef enum {
    ANCHOR_NONE,
    ANCHOR_SYMBOL,
    ANCHOR_LITERAL,       // an index into `literals`
    ANCHOR_SLOT,          // an IrSlot
    ANCHOR_INCOMING,      // the parameters on the stack
    ANCHOR_SAVED,         // the registers that are saved for va_arg
    ANCHOR_OUTGOING,      // the arguments on the stack
    ANCHOR_SEGMENT,       // the thread's control block, and from there a local-exec symbol if any
    ANCHOR_THREAD_OFFSET, // the same symbol's distance from the control block
    ANCHOR_THREAD_ENTRY,  // the GOT's entry for an initial-exec symbol
    ANCHOR_ROUTINE,       // for a call: a Routine
} AnchorKind;

// The C library's functions that selection may call.
typedef enum { ROUTINE_MEMCPY, ROUTINE_MEMSET } Routine;

typedef struct __attribute__((may_alias)) {
    int64_t immediate;
    int32_t displacement;
    uint32_t anchor;
    uint8_t anchor_kind;
    uint8_t scale;
    uint8_t size;
    uint8_t vex_length;
    uint8_t prefix;
    uint8_t condition;       // an X86Condition, FLOATS_EQUAL or FLOATS_UNEQUAL
    uint8_t memory_field;    // one more than the index of that operand, or 0
    uint8_t immediate_field; // likewise
} Details;
_Static_assert(sizeof(Details) == sizeof((MirInstruction *)0)->details, "they lie there");

static inline Details *details_of(MirInstruction *instruction) {
    return (Details *)instruction->details;
}

// Where an operand of inline assembly is, by one more than the indices of MirOperands.
typedef struct {
    uint8_t base; // or the register itself
    uint8_t index;
    Details memory;
} AsmBinding;

typedef struct {
    Asm assembly;
    AsmBinding bindings[MOST_ASM_OPERANDS];
} TunedAsm;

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

// A function from selection to emission. Its switches' labels are BlockIds, and its slots are
// addressed only if they are mentioned.
typedef struct {
    Mir mir;
    Vector(Literal) literals; // which get their labels at emission
    AbiPlace result;
    AbiState named;         // what the parameters use up
    AbiPlace *places;       // of the parameters
    uint32_t outgoing_size; // of the arguments on the stack, in the call that has most
    uint32_t temporaries;   // how many the quick generator may want at once
    uint32_t saved_size;    // of the area for va_arg, as far as it is read
    IrType widest_vector;   // as in Quick
    bool has_frame_pointer;
    bool has_calls; // so the stack must be aligned, and has no red zone
    bool is_guarded;
    bool probes_in_loop; // its slots take many pages
} TunedFunction;
