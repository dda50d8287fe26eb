// Which memory an instruction may read or write, and whether two pieces of memory overlap.
//
// Answers compare values as they are at one moment: `p[i]` and `p[i + 1]` are apart for the same
// `i`, which says nothing of different turns of a loop unless one of the places is invariant.
#pragma once

#include "ir/access.h"
#include "opt/pass.h"

typedef struct Aliasing Aliasing;

// Finds what each address points into and which objects escape, in one walk of a tidy function. The
// result is in the scratch arena, and stays right while instructions are moved or removed, and new
// addresses are only made by adding to old ones.
Aliasing *alias_analyse(Optimizer *o);

enum { INDEX_UNSIGNED = 1 << 30 };
enum { SIZE_UNKNOWN = UINT32_MAX }; // anywhere in the object, before the address or after it

// The `size` bytes at base + index * scale + offset. A narrow index is extended first.
typedef struct {
    IrValue base;
    IrValue index; // or IR_NO_VALUE
    int64_t offset;
    int32_t scale; // with INDEX_UNSIGNED added, if that is by zeros
    uint32_t size;
    IrValue object;  // what `base` was derived from, as far back as can be seen
    uint32_t access; // see ir/access.h
} Extent;

Extent alias_place_at(const Aliasing *aliasing, IrValue address, int64_t offset, uint64_t size,
                      uint32_t access);
// What a load reads, or a store, IR_COPY or IR_ZERO writes. Loads and stores may be volatile.
Extent alias_place(const Aliasing *aliasing, IrValue instruction);
// What an IR_COPY reads.
Extent alias_source(const Aliasing *aliasing, IrValue copy);

// For a read that is moved above a write, or a write that such a read seems to need. Memory may
// change its type, so to move a write past any access, make one place's `access` 0 first.
bool alias_may_overlap(const Aliasing *aliasing, const Extent *a, const Extent *b);

// Whether the two differ only by their offsets and sizes.
static inline bool alias_is_comparable(const Extent *a, const Extent *b) {
    return a->base == b->base && a->index == b->index && a->scale == b->scale &&
           a->size != SIZE_UNKNOWN && b->size != SIZE_UNKNOWN;
}

// Whether every byte of `part` is certainly in `whole`.
static inline bool alias_contains(const Extent *whole, const Extent *part) {
    return alias_is_comparable(whole, part) && part->size <= whole->size &&
           (uint64_t)part->offset - whole->offset <= whole->size - part->size;
}

static inline bool alias_is_same(const Extent *a, const Extent *b) {
    return a->size == b->size && alias_contains(a, b);
}

// Whether an instruction may write, or read, any memory at all. Atomics, fences and inline assembly
// count as doing both to all that is not local.
bool alias_writes_memory(const Ssa *ssa, IrValue instruction);
bool alias_reads_memory(const Ssa *ssa, IrValue instruction);
// The same for one place. A return reads all that outlives the function.
bool alias_may_write(const Aliasing *aliasing, IrValue instruction, const Extent *place);
bool alias_may_read(const Aliasing *aliasing, IrValue instruction, const Extent *place);

// What the function does with the address that an IR_PARAMETER may be.
IrLoan alias_loan(const Aliasing *aliasing, IrValue parameter);

// Whether nothing writes the place while the program runs.
bool alias_is_constant(const Aliasing *aliasing, const Extent *place);
// Whether it is in an object that no callee and no other thread can reach.
bool alias_is_local(const Aliasing *aliasing, const Extent *place);
// Whether it can be read without a fault anywhere in the function. If it is local too, it can be
// written.
bool alias_is_safe_to_load(const Ssa *ssa, const Extent *place);
// Gives the slot that the place is in, if it is in one, memory that no other scope shares. This is
// for a pass that makes the contents matter outside the scope, or across two entries of it. Returns
// false if the place may be in a slot that cannot be named.
bool alias_prolong(const Aliasing *aliasing, const Extent *place);
