// An asm statement on its way from constraints, through places for its operands, to text. Each
// generator chooses the places.
#pragma once

#include "target/x86_64/quick.h"

enum { MOST_ASM_OPERANDS = 30 };
#define ASM_ASSIGNABLE (GENERAL_REGISTERS & ~REGISTERS_FROM(X86_RSP, X86_RBP))
#define ASM_UNPRESERVED ((ASM_ASSIGNABLE & ~PRESERVED_REGISTERS) | VECTOR_REGISTERS)

// What an operand's constraint allows, and what was chosen for it.
typedef struct {
    const IrAsmOperand *source;
    RegisterSet registers; // general or vector ones that will do
    X86Register x87;       // %st(2) for any; or X86_NO_REGISTER
    int tie;               // the output whose place an input shares, or -1
    int condition;         // that a flag output tests, or -1
    bool is_pair;          // in %rdx and %rax
    bool allows_memory;
    bool is_read;
    bool is_matched; // an input is tied to it
    bool is_written;
    bool is_early; // written before all inputs have been read
    X86Operand place;
    bool has_address_register; // `place` is memory whose base is still to be loaded
} AsmOperand;

typedef struct {
    Quick *quick; // once code is being written
    const IrAsm *statement;
    const IrInstruction *code; // NULL presumes that any input that could be an immediate is one
    const Dialect *dialect;
    Arena *arena;
    const char *fault; // the first error
    Position position;
    AsmOperand operands[MOST_ASM_OPERANDS];
    ObjSymbol *labels;
    RegisterSet clobbered;
    unsigned x87_clobbers; // bit n for %st(n), of the top two

    // The quick generator's.
    RegisterSet usable;
    RegisterSet read;    // hold an input when the text begins
    RegisterSet written; // hold an output when it ends
    RegisterSet early;
} Asm;

// Notes an error, and returns false.
COLD PRINTF_LIKE(2) bool asm_error(Asm *assembly, const char *format, ...);
// The number of the operand or, after those, of the label that has this name, or -1.
int asm_find_name(const IrAsm *statement, Str name);
// Finds what `value` adds constants to, and their sum.
const IrInstruction *asm_base_of(const IrInstruction *code, IrValue value, int64_t *offset);
// For a function with a frame pointer. Returns false after an error.
bool asm_spares_frame_pointer(Asm *assembly);
// Fills in the clobbers and what each operand allows. Returns false after an error.
bool asm_read(Asm *assembly);
// Appends the statement's text with its operands filled in. Returns false after an error.
bool asm_expand(Asm *assembly, Buffer *text);
// Assembles a statement whose operands have their places, or reports its error and returns false.
bool quick_assemble_statement(Quick *quick, Asm *assembly);

// ---- quick_asm_place.c

// The part of a local that an operand's address is that of, or an absent operand.
X86Operand asm_local_of(const Quick *quick, const IrAsmOperand *source);
// Gives each operand a place. Returns false after an error.
bool asm_choose_places(Asm *assembly);
