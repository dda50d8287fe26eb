// What a branch asks about integers, in a form in which two questions are easily compared.
#pragma once

#include "opt/branch.h"

// Either that `subject` stands in one of some relations to `other`, or if there is no other, that
// `subject - low` is at most `span`, in the unsigned arithmetic of its type.
typedef struct {
    IrValue subject;
    IrValue other;
    uint64_t low;
    uint64_t span;
    uint64_t mask; // the type's bits
    uint8_t relations;
} Predicate;

typedef enum { ANSWER_YES, ANSWER_NO, ANSWER_UNKNOWN } Answer;

// That `value` is not 0. It holds for some values of its subject, and not for all.
Predicate predicate_of(const Ssa *ssa, IrValue value);
Predicate predicate_negate(Predicate predicate);
// The same question about other values, or about what those are made from.
Predicate predicate_restate(const Ssa *ssa, Predicate predicate, IrValue subject, IrValue other);
// What is so on the way from a block to its successor number `index`. The subject is IR_NO_VALUE if
// nothing is known.
Predicate predicate_on_edge(const Ssa *ssa, BlockId block, uint32_t index);
// Whether `question` holds, given that `fact` does.
Answer predicate_implies(const Predicate *fact, const Predicate *question);

static inline uint64_t type_mask(IrType type) {
    return ir_all_ones(MIN(type, IR_I64));
}

static inline bool predicate_holds_for(const Predicate *predicate, uint64_t number) {
    return ((number - predicate->low) & predicate->mask) <= predicate->span;
}

static inline bool is_comparison(IrOperation operation) {
    return ir_is_comparison(operation) || ir_compares_floats(operation);
}

// Adds code before `before` that tests a predicate with no other value.
IrValue predicate_insert(Ssa *ssa, IrValue before, const Predicate *predicate);
