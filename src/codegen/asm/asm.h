// An asm statement on its way from constraints, through places for its operands, to text. A target
// gives the meaning of its letters and register names, and each generator chooses the places.
#pragma once

#include "codegen/quick/quick.h"

enum { MOST_ASM_OPERANDS = 30 };

typedef enum { ASM_NOWHERE, ASM_REGISTER, ASM_MEMORY, ASM_IMMEDIATE, ASM_STACKED } AsmPlaceKind;

// As the base of memory: the value is then the offset of a slot or a temporary.
enum { ASM_FRAME_BASE = 0xfe };

typedef struct {
    uint8_t kind;
    uint8_t base;  // or the register itself, or its level; NOT_IN_REGISTER at a symbol
    uint8_t index; // or NOT_IN_REGISTER
    uint8_t scale : 2;
    uint8_t modifier : 6; // of the symbol; the target's own
    ObjSymbol symbol;
    int64_t value; // the displacement or immediate
} AsmPlace;

// Where an operand must be on a stack of floating-point registers, if the target has one.
typedef enum { NOT_STACKED, STACK_TOP, STACK_SECOND, STACK_ANYWHERE } StackLevel;

// What a name in a constraint allows. It allows what any of its rows does.
typedef struct {
    const char *name; // NULL ends a list
    RegisterSet registers;
    bool is_memory;
    uint8_t level;     // a StackLevel
    bool takes_number; // from `lowest` to `highest`, if `suits` is NULL or agrees
    bool takes_symbol;
    int64_t lowest, highest;
    bool (*suits)(int64_t number);
} AsmConstraint;

#define ASM_NUMBERS(low, high) .takes_number = true, .lowest = (low), .highest = (high)
#define ASM_ANY_NUMBER ASM_NUMBERS(INT64_MIN, INT64_MAX)

// What a name in a list of clobbers, or of a register variable, stands for.
typedef struct {
    bool is_known;
    bool can_hold_variable;
    RegisterSet registers; // one or none
    unsigned levels;       // bit n for level n of the stack, of the top two
} AsmRegister;

typedef struct Asm Asm;
typedef struct AsmOperand AsmOperand;

// What a target supplies for reading a statement and for writing its text.
struct AsmSyntax {
    const AsmConstraint *constraints; // beside i, n, s, m, o, V, E and F
    RegisterSet general;              // what "r" allows
    RegisterSet vector;
    RegisterSet preserved; // by calls
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    // An IR_I128 takes one of these registers, and the one that is `pair_distance` higher.
    RegisterSet pair_starts;
    uint8_t pair_distance;
    bool has_dialects; // of "{att|intel}", only the first part counts

    AsmRegister (*register_called)(Str name);
    // What the flag output "=@ccNAME" tests, or -1.
    int (*condition_called)(Str name);
    // Appends an operand as `modifier`, a letter or 0, asks. Returns false if it cannot be so.
    bool (*print)(Asm *assembly, Buffer *text, const AsmOperand *operand, char modifier);
    // If there is one: appends what '%' and `letter` stand for alone, or returns false.
    bool (*print_letter)(Asm *assembly, Buffer *text, char letter);
};

// What an operand's constraint allows, and what was chosen for it.
struct AsmOperand {
    const IrAsmOperand *source;
    RegisterSet registers; // general or vector ones that will do
    uint8_t level;         // a StackLevel
    int tie;               // the output whose place an input shares, or -1
    int condition;         // that a flag output tests, or -1
    bool is_pair;          // then `registers` is empty
    bool allows_memory;
    bool is_read;
    bool is_matched; // an input is tied to it
    bool is_written;
    bool is_early; // written before all inputs have been read
    AsmPlace place;
    bool has_address_register; // `place` is memory whose base is still to be loaded
};

struct Asm {
    const AsmSyntax *syntax;
    const IrAsm *statement;
    const IrInstruction *code; // NULL presumes that any input that could be an immediate is one
    const Dialect *dialect;
    Arena *arena;
    Position position;
    Quick *quick;      // once code is being written
    const char *fault; // the first error
    AsmOperand operands[MOST_ASM_OPERANDS];
    ObjSymbol *labels;
    RegisterSet clobbered;
    unsigned clobbered_levels;
};

static inline AsmPlace asm_in_register(unsigned reg) {
    return (AsmPlace){ASM_REGISTER, .base = reg, .index = NOT_IN_REGISTER};
}

static inline AsmPlace asm_in_memory(unsigned base, int64_t offset) {
    return (AsmPlace){ASM_MEMORY, .base = base, .index = NOT_IN_REGISTER, .value = offset};
}

// An operand may name one of these two, but is never loaded into it.
static inline RegisterSet asm_pointers(const AsmSyntax *syntax) {
    return register_bit(syntax->stack_pointer) | register_bit(syntax->frame_pointer);
}

// ---- constraint.c

// Fills in the clobbers and what each operand allows. Returns false after an error.
bool asm_read(Asm *assembly);
// For a function with a frame pointer. Returns false after an error.
bool asm_spares_frame_pointer(Asm *assembly);
// The preserved registers that the function's statements may need.
RegisterSet asm_preserved_registers(const AsmSyntax *syntax, const IrFunction *function);
// Finds what `value` adds constants to, and their sum.
const IrInstruction *asm_base_of(const IrInstruction *code, IrValue value, int64_t *offset);

// ---- text.c

// Notes an error, and returns false.
COLD PRINTF_LIKE(2) bool asm_error(Asm *assembly, const char *format, ...);
// The number of the operand or, after those, of the label that has this name, or -1.
int asm_find_name(const IrAsm *statement, Str name);
// Assembles a statement whose operands have their places, or reports its error and returns false.
bool asm_assemble(Asm *assembly, Quick *quick);
