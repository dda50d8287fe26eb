// Emission for the tuned generator: machine IR with its registers goes into the stream. It works
// through the file's quick generator, whose labels are indexed by BlockId here.
#pragma once

#include "codegen/tuned/tuned.h"

// The comparison of registers, or of a register and a number, that the flags stand for.
typedef struct {
    uint32_t opcode; // 0 if there is none
    uint8_t size;
    uint8_t first;
    uint8_t second;  // ANY_REGISTER for the number
    bool is_partial; // only the flags for zero and the sign are right
    int32_t number;
} Flags;

typedef struct Emitter Emitter;

// What a target supplies.
typedef struct {
    // Decides the shape of the frame, with emit_lay_out_slots.
    void (*begin)(Emitter *e);
    // Writes what stands at the function's symbol.
    void (*mark_entry)(Emitter *e);
    // Makes the unwind information right for a block that starts with the frame open, or not.
    void (*frame_state)(Emitter *e, bool has_frame);
    void (*prologue)(Emitter *e);
    void (*instruction)(Emitter *e, MirInstruction *instruction);
    // Defines a label as code that ends the program.
    void (*report_smashing)(Quick *quick, ObjSymbol smashed);
    // Copies the wide result that the quick generator has just computed, unless it is there.
    void (*keep_result)(Quick *quick, IrValue value, int32_t offset);
    unsigned most_loop_padding; // to reach a multiple of 16
} EmissionTarget;

struct Emitter {
    const EmissionTarget *target;
    Quick *quick;
    Stream *stream;
    TunedFunction *tuned;
    Mir *mir;
    BlockId block; // whose code is being written
    BlockId next;  // in the layout, or NO_BLOCK

    Flags flags;
    bool are_flags_wanted;
    bool has_cleared;          // the result of the TUNED_SET that comes next
    bool is_next_done;         // by the instruction before it
    const MirInstruction *end; // of the block
    Flags *inherited;          // by each block from its only predecessor

    // Offsets in the frame are from where the frame pointer is or would be.
    RegisterSet saved;      // by the prologue, apart from a frame pointer
    int32_t depth;          // of the stack pointer, once the frame is open
    int32_t extension;      // how far the prologue lowers the stack pointer after its pushes
    int32_t spills;         // the offset of their area
    int32_t temporaries;    // the depth below which the quick generator's go
    ObjSymbol smashed;      // made when first needed
    bool has_record_on_top; // the saved frame pointer is there, where a target has a choice
    bool has_frame;         // here
    bool describes_frame;   // the unwind information says so of the stack pointer
    bool is_remembered;     // the unwind information can go back to that state
    bool describes_saves;   // and of the saved registers
};

// The offset in the frame of an operand's slot.
static inline int32_t emit_slot_of(const Emitter *e, const MirOperand *operand) {
    return e->spills + (int32_t)e->mir->virtuals.items[operand->value].slot;
}

// Notes that the flags no longer stand for what a register holds.
static inline void emit_note_write(Emitter *e, unsigned reg) {
    if (e->flags.first == reg || e->flags.second == reg)
        e->flags.opcode = 0;
}

// The offset in the frame of an ANCHOR_SLOT, an ANCHOR_INCOMING or an ANCHOR_SAVED.
static inline int32_t emit_anchor_offset(const Emitter *e, const Details *details) {
    if (details->anchor_kind == ANCHOR_SLOT)
        return e->quick->frame.homes.items[details->anchor].offset;
    return details->anchor_kind == ANCHOR_SAVED ? e->quick->save_area : FIRST_STACK_PARAMETER;
}

// The symbol of an ANCHOR_SYMBOL or an ANCHOR_LITERAL.
static inline ObjSymbol emit_anchor_symbol(const Emitter *e, const Details *details) {
    return details->anchor_kind == ANCHOR_LITERAL ? e->tuned->literals.items[details->anchor].label
                                                  : details->anchor;
}

// A type that covers all of a value's register or slot.
static inline IrType emit_moved_type(const Emitter *e, Virtual value) {
    const VirtualFacts *facts = &e->mir->virtuals.items[value];
    return facts->bank == BANK_GENERAL ? IR_I64
           : facts->size == 8          ? IR_F64
           : facts->size == 16         ? IR_I8X16
                                       : IR_I8X32;
}

// ---- emit.c

// Writes out a function. The caller has set `target`, and whatever is its own.
void emit_function(Emitter *e, CodeGenerator *generator, Mir *mir);
// Jumps to a block unless it comes next.
void emit_jump(Emitter *e, BlockId block);
// Returns which successor the block's branch is to go to; the caller then jumps to the other.
unsigned emit_choose_way(Emitter *e);
// Has the quick generator, with the registers `scratch`, write a TUNED_DELEGATED.
void emit_delegated(Emitter *e, MirInstruction *instruction, RegisterSet scratch);
// Writes a TUNED_ASM, a TUNED_SEARCH or a TUNED_UNREACHABLE.
void emit_shared_control(Emitter *e, MirInstruction *instruction);
// Jumps to the default, if need be, unless a TUNED_TABLE_JUMP's index is in its table. Returns
// that.
const Literal *emit_range_check(Emitter *e, MirInstruction *jump);
// The function that a call names, if it names one.
ObjSymbol emit_callee(const Emitter *e, const Details *details);
// Where to go if the guard has changed.
ObjSymbol emit_smashed_label(Emitter *e);

// ---- frame.c

// Gives places to all but the saved registers, which take the first `reserved` bytes. Returns the
// size of the whole.
int32_t emit_lay_out_slots(Emitter *e, int32_t reserved);
