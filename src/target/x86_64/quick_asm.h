// An asm statement on its way from constraints, through places for its operands, to text.
#pragma once

#include "target/x86_64/quick.h"

enum { MOST_ASM_OPERANDS = 30 };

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
    Quick *quick;
    const IrAsm *statement;
    Position position;
    AsmOperand operands[MOST_ASM_OPERANDS];
    ObjSymbol *labels;
    RegisterSet usable;
    RegisterSet read;    // hold an input when the text begins
    RegisterSet written; // hold an output when it ends
    RegisterSet early;
    unsigned x87_clobbers; // bit n for %st(n), of the top two
} Asm;

// Reports an error at the statement, and returns false.
COLD PRINTF_LIKE(2) bool asm_error(const Asm *assembly, const char *format, ...);
// The number of the operand or, after those, of the label that has this name, or -1.
int asm_find_name(const IrAsm *statement, Str name);
// The part of a local that an operand's address is that of, or an absent operand.
X86Operand asm_local_of(const Quick *quick, const IrAsmOperand *source);
// Fills in `operands` and the register sets. Returns false after an error.
bool asm_choose_places(Asm *assembly);
// Appends the statement's text with its operands filled in. Returns false after an error.
bool asm_expand(const Asm *assembly, Buffer *text);
