// What the sanitizers' files share. The records and calls that they emit are those of gcc's libasan
// (interface version 8) and libubsan.
#pragma once

#include "lower/sanitize/hooks.h"

// One byte of shadow tells how many of the first bytes of a granule may be used: 0 means all.
enum { GRANULE_BITS = 3, GRANULE = 1 << GRANULE_BITS };
// The least gap between objects, which also begin on a multiple of it.
enum { RED_ZONE = 32 };

// A local that lies between red zones.
typedef struct {
    const Decl *decl;
    uint64_t offset;
    IrSlot address;
    uint32_t scope;
    IrLabel first_inner_label; // labels below it were made before the declaration
} GuardedLocal;

// The one block that holds all such locals of a function.
struct GuardedFrame {
    Vector(GuardedLocal) locals;
    Vector(uint32_t) in_scope; // those that will go out of scope before the function ends
    uint64_t size;
    uint32_t alignment;
    IrSlot shadow; // the address of the block's shadow
    IrLabel set_up;
    IrLabel body;
    bool has_alloca;
};

typedef struct {
    const Global *global;
    ObjSymbol start;
    uint64_t size;
} GuardedObject;

struct Sanitizer {
    Sources *sources;
    const char *path;
    Map texts; // the labels of those that have been emitted
    Map types; // the same for descriptions, by the address of the Type
    ObjSection *records;
    ObjSection *constants;
    Vector(GuardedObject) objects;
};

// ---- record.c

// Emits into a section of its own, so it comes before a record that refers to it.
ObjSymbol record_text(Lowering *l, const char *text);
// Begins writable data, with a place in the source unless `at` is NO_POSITION.
ObjSymbol record_begin(Lowering *l, Position at);
void record_address(Lowering *l, ObjSymbol symbol);
void record_number(Lowering *l, unsigned size, uint64_t number);

// Calls a function whose arguments are all the size of a pointer.
IrValue sanitize_call_library(Lowering *l, const char *name, IrType result, const IrValue *values,
                              uint32_t count);
#define CALL_LIBRARY(l, name, result, ...)                                                         \
    sanitize_call_library(l, name, result, (IrValue[]){__VA_ARGS__},                               \
                          sizeof((IrValue[]){__VA_ARGS__}) / sizeof(IrValue))

// Undefined behaviour, as its handler wants to be told of it.
typedef struct {
    uint32_t check;      // a SANITIZE_ bit
    const char *handler; // after "__ubsan_handle_"
    Position at;
    // The record holds the place, then the descriptions of these types, then `words`.
    const Type *types[2];
    uint64_t words[3];
    uint32_t word_count;
    Operand operands[2]; // the arguments after the record
} Fault;

// Reports a fault.
void report(Lowering *l, const Fault *fault);
// The same, if the truth of `condition` equals `when`.
void report_if(Lowering *l, IrValue condition, bool when, const Fault *fault);

// ---- access.c

// The address of the shadow of `address`, less the machine's offset.
static inline IrValue shadow_index(Lowering *l, IrValue address) {
    return lower_with(l, IR_SHR, address, GRANULE_BITS);
}

// Checks that `size` bytes may be used. They are thought to lie on a multiple of `alignment`.
void check_memory(Lowering *l, Position at, Lvalue place, uint64_t size, uint32_t alignment,
                  Access access);
