// Machine IR: a target's instructions on virtual registers, in the blocks of a function in SSA
// form. The target selects them, the code here gives them registers and an order, and the target
// emits them. To that code an instruction is only its operands and what it clobbers.
//
// Each virtual register is defined once. The flags are no operand: all that the allocator adds must
// leave them alone, and they hold nothing from one block to the next.
#pragma once

#include "codegen/registers.h"
#include "ir/ssa.h"

typedef uint32_t Virtual;
enum { NO_VIRTUAL = 0, ANY_REGISTER = 0xff, IN_SLOT = 0xfe };
typedef enum { BANK_GENERAL, BANK_VECTOR, BANK_COUNT } Bank;

typedef struct {
    uint8_t bank;
    uint8_t size;      // of its slot, and of a move of it: 8, 16 or 32
    bool is_short;     // for the target: moving its low four bytes, with zeros above, will do
    uint8_t surcharge; // how many instructions its recipe takes beyond one
    // If not 0, the index of an instruction in no block, whose only operand defines it. Such a
    // value has no other definition and no slot: it is made again wherever it is wanted, outside a
    // loop if there is a register to spare.
    uint32_t recipe;
    uint32_t slot; // once allocated, if it is ever in one: its offset in the area for spills
} VirtualFacts;

enum {
    MIR_USE = 0,
    MIR_DEFINES = 1,
    MIR_EARLY = 2,          // a definition that shares no register with a use
    MIR_MAY_BE_IN_SLOT = 4, // a use; at most one of an instruction's will be
    MIR_IN_SLOT = 8,        // a use or a definition, of a value that has no recipe
    MIR_DIES = 16,          // set by liveness: the last use, or a definition with none
};

typedef struct {
    Virtual value;
    uint8_t role;
    uint8_t reg; // the one that it must be in, or ANY_REGISTER; once allocated, its own or IN_SLOT
    // For a definition, one more than the index of the use whose register it overwrites; or 0.
    // Neither is fixed, and that use is not in a slot.
    uint8_t tie;
    uint8_t field; // the target's: which part of the instruction it fills
} MirOperand;

// The opcodes that the allocator adds. Operand 0 is written and operand 1 is read, and their values
// give the bank, the size and the slot. A target's own opcodes are lower.
enum {
    MIR_MOVE = 0xfff0, // either operand, but not both, may be IN_SLOT
    MIR_SWAP,          // two registers
};

enum {
    // Operands 1 and 2, of which 0 is tied to the first, may trade values.
    MIR_COMMUTES = 1,
    MIR_TIE_IS_A_WISH = 2,  // it has a form, a little worse, that writes any register
    MIR_CLOBBERS_EARLY = 4, // so no operand but a fixed one is in a clobbered register
    MIR_CALLS = 8,
    MIR_RETURNS_TWICE = 16,
    MIR_NEEDS_FRAME = 32,  // as a call or a mention of a slot does; a tail call does not
    MIR_STAYS_SINGLE = 64, // must not be copied
    MIR_FIRST_TARGET_TRAIT = 256,
};

typedef struct {
    uint16_t opcode;
    uint16_t traits;
    uint32_t operand_count;
    uint32_t first_operand;
    IrValue source;       // what it was selected for, which has its position; may be IR_NO_VALUE
    RegisterSet clobbers; // once the uses have been read; fixed definitions need not be listed
    uint64_t details[3];  // the target's
} MirInstruction;

typedef struct {
    Virtual result;
    uint32_t first_input; // in `inputs`; there is one for each predecessor
    uint8_t reg;          // once allocated, its own or IN_SLOT; ANY_REGISTER if it is nowhere
} MirPhi;

// Its last instruction is the one that leaves it, and defines nothing that is used. A block that
// ends in IR_GOTO has no such instruction: the emitter adds a jump if it needs one.
typedef struct {
    uint32_t first;
    uint32_t count;
    uint32_t first_phi;
    uint32_t phi_count;

    // Set by mir_begin: on some way from the entry to a return, no block comes after a call or a
    // loop.
    bool is_early;
    // Set by mir_lay_out.
    BlockId destination;  // where a jump to it should go: itself, unless it does nothing
    BlockId continuation; // if not NO_BLOCK, a copy of that block's code stands for its jump
    bool is_copied;       // it is some block's continuation
    bool has_frame;       // the prologue has run by its first instruction
    bool opens_frame;     // the prologue comes right before that
    bool is_aligned;      // it is the top of a loop that repays padding
} MirBlock;

typedef struct {
    RegisterSet banks[BANK_COUNT]; // those that may be given out; a fixed operand's is among them
    RegisterSet preserved;         // by calls
    const uint8_t *order;          // all of them, the best first, and then ANY_REGISTER
    RegisterSet half_preserved;    // those of the preserved that keep only 8 bytes
} RegisterFile;

typedef struct MirTrail MirTrail; // see codegen/debug/trail.h

// Everything is allocated from `arena`, which lasts until the function has been emitted.
typedef struct {
    Ssa *ssa;
    Arena *arena;
    MirBlock *blocks; // by BlockId
    Vector(MirInstruction) instructions;
    Vector(MirOperand) operands;
    Vector(VirtualFacts) virtuals;
    Vector(MirPhi) phis;
    Vector(Virtual) inputs;

    // Set by mir_allocate.
    RegisterSet written; // all that any instruction defines or clobbers
    uint32_t spill_size; // of the area for spills, a multiple of 8; a slot may be misaligned
    // Set by mir_lay_out. Blocks that only pass control on are left out, unless they have symbols.
    Vector(BlockId) layout;
    MirTrail *trail; // if the function has a story
} Mir;

// Starts on a tidy function. Gives each early way out a return of its own and the others a shared
// one, splits the critical edges and estimates frequencies. The target then fills in each block, in
// any order.
void mir_begin(Mir *mir, Ssa *ssa, Arena *arena);

static inline Virtual mir_new_virtual(Mir *mir, Bank bank, unsigned size) {
    PUSH(mir->arena, &mir->virtuals, (VirtualFacts){.bank = bank, .size = size});
    return mir->virtuals.count - 1;
}

static inline MirOperand *mir_operands(const Mir *mir, const MirInstruction *instruction) {
    return &mir->operands.items[instruction->first_operand];
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare.
#define FOR_EACH_MIR_OPERAND(operand, mir, instruction)                                            \
    for (MirOperand *operand = mir_operands(mir, instruction),                                     \
                    *operand##_end = operand + (instruction)->operand_count;                       \
         operand < operand##_end; operand++)
// NOLINTEND(bugprone-macro-parentheses)

static inline MirInstruction *mir_instruction_in(const Mir *mir, BlockId block, uint32_t index) {
    return &mir->instructions.items[mir->blocks[block].first + index];
}

// The registers whose contents are lost across an instruction. A call that returns twice keeps
// none.
static inline RegisterSet mir_lost_across(const MirInstruction *instruction) {
    return instruction->traits & MIR_RETURNS_TWICE ? ~(RegisterSet)0 : instruction->clobbers;
}

// Gives every operand its place, and replaces the phis and the blocks' instructions with code that
// moves values between those places. The entry block's first instruction defines the parameters
// that come in registers. Returns false if some instruction wants more registers than there are.
bool mir_allocate(Mir *mir, const RegisterFile *registers);

// Orders the blocks, and finds those that need the frame: all do unless `may_shrink_wrap`.
void mir_lay_out(Mir *mir, const RegisterFile *registers, bool may_shrink_wrap, bool favours_size);
