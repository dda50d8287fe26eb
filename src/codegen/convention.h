// What any calling convention says: where each argument and result goes. A target's abi.h decides.
#pragma once

#include "ir/ir.h"

enum { ABI_NO_REGISTER = 0xb0, MOST_PASSED_PARTS = 4 };

typedef enum {
    ABI_REGISTERS, // also for what takes no room at all
    ABI_MEMORY,    // an argument on the stack; a result where the caller's hidden pointer says
    ABI_FIRST_TARGET_KIND,
} AbiKind;

typedef struct {
    uint8_t kind : 2;
    // This is the place of the address of a copy, which the callee may change.
    bool is_reference : 1;
    uint8_t followers : 2; // how many of the next registers hold one more `whole_type` each
    uint8_t registers[2];  // for each eightbyte, or ABI_NO_REGISTER
    uint8_t whole_type;    // if not IR_VOID, what the first register holds in place of an eightbyte
    int32_t offset;        // from the stack pointer at the call
} AbiPlace;
_Static_assert(sizeof(AbiPlace) == 8, "one is returned for every argument");

// What the arguments so far have used up.
typedef struct {
    unsigned integers;
    unsigned vectors;
    uint64_t stack_size;
    uint32_t stack_alignment; // the largest that an argument there needs, or zero
    bool is_windows;          // then no register is free for the usual rules
    bool has_references;      // some are passed so
    unsigned position;        // of the next argument, under Windows
} AbiState;

// The scalars that something is passed as, one for each register. None, if it goes another way.
// Two floats in one eightbyte are the first lanes of an IR_F32X4.
typedef struct {
    uint8_t types[MOST_PASSED_PARTS]; // IrType
    uint8_t stride;                   // between them in memory
    uint8_t role;                     // an IrRole, of the first or of the address
    // Its address is passed: an argument's is that of a copy. A result's comes first, and is
    // returned unless it has a role.
    bool is_indirect;
} PassedParts;

// The registers of one kind, and the offsets of a va_list's members for them.
typedef struct {
    uint8_t count;
    uint8_t offset; // an int: how far the next is from the base
    uint8_t base;
} VaBank;

// A variadic function saves its argument registers in one area: the general ones, of 8 bytes each,
// and then the vector ones, of 16.
typedef struct {
    VaBank integers;
    VaBank vectors;
    uint8_t stack; // the member that points to the next argument there
    // Each base is the end of its registers. Otherwise both are the area's start.
    bool counts_from_end;
} VaListLayout;

// A target's usual convention, as the optimiser sees it.
typedef struct {
    // Starts on a call or a function: places its result, and readies `state` for the arguments.
    AbiPlace (*place_result)(AbiState *state, const IrPassed *result);
    AbiPlace (*place_argument)(AbiState *state, const IrPassed *argument);
    PassedParts (*parts_of)(const IrPassed *passed, AbiPlace place);
    uint8_t result_address_role; // an IrRole
    VaListLayout list;
} Convention;

// Fills in the parts of a result and then those of each argument.
void convention_find_parts(const Convention *convention, const IrPassed *result,
                           const IrPassed *arguments, uint32_t count, PassedParts *parts);
