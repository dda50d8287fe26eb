// Calls and the entry to a function in the quick generator, as far as all targets make them alike.
#pragma once

#include "codegen/quick/quick.h"

// From the frame pointer, past the saved one and the return address.
enum { FIRST_STACK_PARAMETER = 16 };

typedef struct {
    ObjSymbol symbol; // or zero to call the address `callee`
    bool is_direct;   // the symbol is known to be in this module
    IrValue callee;
    const IrPassed *arguments;
    // That of a staged aggregate has the offset in the frame that it is loaded from.
    AbiPlace *places;
    uint32_t count;
    IrValue hidden; // the address for a result in memory
    uint32_t flags; // as in an IrCall
    AbiState state;
} Call;

struct CallRules {
    RegisterSet preserved;  // by calls
    uint8_t callee;         // carries an address to call: it is no argument, and never a variable's
    uint8_t result_address; // carries the hidden pointer
    uint8_t integer_result;
    uint8_t vector_result;
    unsigned (*dwarf_register)(unsigned reg);
    // Places a result, which it returns, and the arguments.
    AbiPlace (*place)(AbiState *state, const IrPassed *result, const IrPassed *arguments,
                      uint32_t count, AbiPlace *places, bool is_windows);
    uint64_t (*size_of)(const IrPassed *passed); // as far as it is passed

    // Returns the offset of a copy in the frame of the `size` bytes at `address`, unless they are
    // there already. They fit a temporary.
    int32_t (*stage)(Quick *quick, IrValue address, uint64_t size);
    // Stores what `place` says is in registers, in whole eightbytes.
    void (*store_place)(Quick *quick, const AbiPlace *place, int32_t offset);
    void (*load)(Quick *quick, IrType type, unsigned to, int32_t offset);

    // Passes the prepared arguments, with quick_load_arguments, and calls.
    void (*emit)(Quick *quick, const Call *call);
    // Takes an aggregate result that is not in memory.
    void (*receive_aggregate)(Quick *quick, const AbiPlace *place, uint64_t size, IrValue address);
    // Stores a result of a wide type.
    void (*receive_wide)(Quick *quick, IrType type, int32_t offset);
    // Fills a parameter's slot from the caller's copy or from a row of registers, and changes no
    // register of an argument.
    void (*receive_large)(Quick *quick, const IrPassed *parameter, const AbiPlace *place);
};

// Whether an argument is copied to the frame as it is prepared, and loaded from there.
static inline bool is_staged(const IrPassed *argument, const AbiPlace *place) {
    return argument->shape && place->kind == ABI_REGISTERS && !place->is_reference &&
           place->followers == 0;
}

// ---- call.c

Action quick_call, quick_exception;
// Calls a function of libgcc on one or two values, and leaves its result where the ABI does.
void quick_call_helper(Quick *quick, const char *name, IrValue first, IrValue second);
// Defines `value` as the scalar that a call has just returned.
Action quick_define_result;

// Spills every value, and puts each scalar of one register, the hidden pointer and the callee where
// they go. Returns whether there are other or narrow arguments, which the target must see to.
bool quick_load_arguments(Quick *quick, const Call *call);
// Refuses a call whose arguments take `size` bytes of stack, if that is too many.
void quick_check_arguments_size(Quick *quick, const Call *call, uint64_t size);
// Whether `address` is that of a whole slot of `size` bytes, and so has room for whole eightbytes.
bool quick_is_whole_slot(const Quick *quick, IrValue address, uint64_t size);

// ---- entry.c

// What a target's registers are for, besides those that calls preserve.
typedef struct {
    const RegisterSet *for_type; // indexed by IrType: which can hold a variable of it
    RegisterSet scratch;         // never a variable's
    RegisterSet local;           // for the variables of scopes with no call
    RegisterSet leaf;            // for those of a function with no call; otherwise scratch
} RegisterRoles;

// Starts on the frame of the function in hand.
static inline void quick_begin_frame(Quick *quick) {
    frame_begin(&quick->frame, quick->function);
    if (quick->function->features & quick->dialect->machine->features->wide_vectors)
        quick->frame.large_size = size_of(IR_I8X32);
}

// Places the parameters, gives the slots their homes, and sets `scratch`, `variables` and `saved`.
// Below the frame pointer lie the saved registers, eight bytes each, and then any guard.
void quick_give_homes(Quick *quick, const RegisterRoles *roles);
// Keeps any hidden pointer, and moves the parameters to their homes.
void quick_receive_parameters(Quick *quick);
void quick_check_frame_size(Quick *quick);
// At least what the frame's size will be, once it has its temporaries.
uint64_t quick_frame_bound(const Quick *quick);
// For CodeGenerator.
DwarfHome quick_find_home(const CodeGenerator *generator, IrSlot slot);
