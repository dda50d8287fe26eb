// The tuned code generator, as far as all targets have it in common. select.h makes machine IR
// from SSA form, codegen/mir.h gives it registers and an order, and emit.h writes it out.
//
// A rare operation is not selected at all: its operands are left in their slots, and at emission
// the quick generator is asked for its code.
#pragma once

#include "codegen/quick/call.h"

// The opcodes that every target has. Those of its own instructions are lower.
enum {
    TUNED_NOTHING = 0xff00, // defines its operands as whatever their registers hold
    TUNED_NUMBER,           // loads the immediate
    TUNED_VECTOR_ZERO,
    TUNED_FAR_ADDRESS, // of the symbol `anchor`, which may be in another module
    TUNED_CHOOSE,      // field 1 if the condition holds, and else the tied operand
    TUNED_SET,         // to 1 if the condition holds, and else to 0
    TUNED_FIRST_OF_TARGET,

    TUNED_CALL = 0xff80, // of field 0 if there is one, and else of the anchor
    TUNED_ASM,           // see codegen/tuned/asm.h
    TUNED_DELEGATED,     // has the quick generator select the IR instruction `anchor`

    // These leave their blocks.
    TUNED_BRANCH, // to the first successor if the condition holds
    // By the literal `anchor` at field 1, indexed by field 0, by way of field 2. The index needs no
    // check if the condition is 0.
    TUNED_TABLE_JUMP,
    TUNED_SEARCH, // for field 0 among the cases of the switch `anchor`; may change fields 1, 2
    TUNED_TAIL_CALL,
    TUNED_RETURN,      // first does as TUNED_DELEGATED, if it has an anchor
    TUNED_UNREACHABLE, // traps if the condition is not 0
};

enum {
    // A later instruction reads its flags, so nothing up to there may change them.
    TUNED_FEEDS_FLAGS = MIR_FIRST_TARGET_TRAIT,
    TUNED_READS_FLAGS = MIR_FIRST_TARGET_TRAIT << 1,
    // Only sets flags, for the details' condition, and is left out if they are there already.
    TUNED_COMPARES = MIR_FIRST_TARGET_TRAIT << 2,
    TUNED_FIRST_TARGET_TRAIT = MIR_FIRST_TARGET_TRAIT << 3,
};

// A MirOperand's field is a lower number, which the target gives its meaning, or one of these.
enum { FIELD_BASE = 32, FIELD_INDEX, FIELD_TIED, FIELD_IMPLIED };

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
    uint8_t condition; // the target's; opposites differ in the lowest bit
    union {
        uint32_t word; // where instructions have one length: all but the operands' bits
        struct {
            uint8_t vector_length;
            uint8_t prefix;
            uint8_t memory_field;    // one more than the index of that operand, or 0
            uint8_t immediate_field; // likewise
        };
    };
} Details;
_Static_assert(sizeof(Details) == sizeof((MirInstruction *)0)->details, "they lie there");

static inline Details *details_of(MirInstruction *instruction) {
    return (Details *)instruction->details;
}

// A function from selection to emission; a target's own begins with this. Its switches' labels are
// BlockIds, and its slots are addressed only if they are mentioned.
typedef struct {
    Mir mir;
    Vector(Literal) literals; // which get their labels at emission
    AbiPlace result;
    AbiState named;         // what the parameters use up
    AbiPlace *places;       // of the parameters
    uint32_t outgoing_size; // of the arguments on the stack, in the call that has most
    uint32_t temporaries;   // how many the quick generator may want at once
    uint32_t saved_size;    // of the area for va_arg, as far as it is read
    bool has_frame_pointer;
    bool has_calls; // so the stack must be aligned, and has no red zone
    bool is_guarded;
    bool probes_in_loop; // its slots take many pages
} TunedFunction;
