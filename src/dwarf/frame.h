// Unwind tables. The compiler and the assembler both describe a function's frame as a list of call
// frame operations, and this writes them out as .eh_frame or .debug_frame.
#pragma once

#include "dwarf/constants.h"
#include "obj/object.h"

// Each is the assembler directive of the same name. Registers have their DWARF numbers.
typedef enum {
    CFI_START,             // .cfi_startproc; an operand of 1 is "simple"
    CFI_END,               // .cfi_endproc
    CFI_DEF_CFA,           // register, operand
    CFI_DEF_CFA_REGISTER,  // register
    CFI_DEF_CFA_OFFSET,    // operand
    CFI_ADJUST_CFA_OFFSET, // operand
    CFI_OFFSET,            // register, operand
    CFI_REL_OFFSET,        // register, operand
    CFI_VAL_OFFSET,        // register, operand
    CFI_REGISTER,          // register, and another as the operand
    CFI_RESTORE,           // register
    CFI_UNDEFINED,         // register
    CFI_SAME_VALUE,        // register
    CFI_RETURN_COLUMN,     // register
    CFI_REMEMBER_STATE,
    CFI_RESTORE_STATE,
    CFI_SIGNAL_FRAME,
    CFI_NEGATE_RA_STATE, // the return address becomes signed, or plain again
    CFI_B_KEY_FRAME,     // it is signed with the second key
    CFI_ESCAPE,          // one byte as the operand
    CFI_PERSONALITY,     // an encoding as the register, an ObjSymbol as the operand
    CFI_LSDA,            // likewise
    CFI_KIND_COUNT
} CfiKind;

typedef enum { CFI_TAKES_REGISTER = 1, CFI_TAKES_OPERAND = 2 } CfiTakes;

typedef struct {
    const char *directive;
    unsigned takes;
} CfiSyntax;

extern const CfiSyntax cfi_syntax[CFI_KIND_COUNT];

typedef struct {
    ObjSymbol label; // where in the code it takes effect
    uint16_t kind;
    uint16_t reg;
    int64_t operand;
} CfiOperation;

// The state of a frame at a function's first instruction.
typedef struct {
    uint8_t code_alignment;
    int data_alignment;
    uint8_t return_column;
    uint8_t initial_count;
    CfiOperation initial[2];
} FrameConvention;

typedef Vector(CfiOperation) CfiList;

// Returns zero for an omitted pointer, and for an encoding that cannot be written.
unsigned eh_pointer_size(unsigned encoding);

// Appends the tables for `operations`, which are whole runs from CFI_START to CFI_END in code that
// is settled, to .eh_frame or else to .debug_frame.
void dwarf_write_frames(Object *object, const FrameConvention *convention,
                        const CfiList *operations, bool is_eh_frame);
