// What a debugger is told of a function in SSA form. No pass reads it, and nothing in it is an
// instruction or a use, so the code is the same without it.
//
// Each instruction keeps the moment of the source that it was made at, wherever it goes. A moment
// has a scope, and through the chain of those before it the value of every variable. So a variable
// is shown as it was at the line that is shown, if the machine holds that value anywhere.
//
// A value stops being one thing when its block is copied. It then gets a name, and each copy of the
// block has a mark that says what the name means from there on.
#pragma once

#include "ir/ssa.h"

typedef enum { MEANS_NOTHING, MEANS_VALUE, MEANS_NAME, MEANS_NUMBER, MEANS_SLOT } MeaningKind;

// A value, a name, zero or a slot's address, plus an addend. Only the low bytes may count.
typedef struct {
    int64_t addend;
    uint32_t index;
    uint8_t kind; // a MeaningKind
} Meaning;

#define NO_VARIABLE UINT32_MAX

// Moment 0 is unknown, and a moment comes after its parent.
typedef struct {
    uint32_t parent;
    uint32_t origin; // an index into `origins`
    IrSlot variable; // that is assigned here, or NO_VARIABLE
    Meaning meaning;
} Moment;

// The marks after an instruction, or at the top of a block, form a ring that is known by its last.
typedef struct {
    uint32_t next;
    uint32_t name;
    Meaning meaning;
} Mark;

struct Story {
    Vector(Moment) moments;
    Vector(Mark) marks; // from 1
    uint32_t name_count;
    uint32_t entry; // the moment when the parameters have their values
};

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare.
#define FOR_EACH_MARK(mark, story, ring)                                                           \
    for (uint32_t mark##_last = (ring),                                                            \
                  mark = mark##_last ? (story)->marks.items[mark##_last].next : 0;                 \
         mark != 0; mark = mark == mark##_last ? 0 : (story)->marks.items[mark].next)
// NOLINTEND(bugprone-macro-parentheses)

void story_begin(Ssa *ssa);
uint32_t story_add_moment(Ssa *ssa, Moment moment);
// The same, by a value that is still in the function if by any. With `exists`, only one for which
// that is not zero will do.
Meaning story_settle(const Ssa *ssa, Meaning meaning, const uint32_t *exists);

// ---- For the functions that change SSA form

// Leaves the marks of an instruction that is about to go at the place where it is.
void story_leave_marks(Ssa *ssa, IrValue value);
// The same for one that is about to move, which also settles whether it `is_moved`.
void story_move(Ssa *ssa, IrValue value, IrValue before);
// Moves the marks at the top of `next` to the end of `block`.
void story_join(Ssa *ssa, BlockId block, BlockId next);
// An edge that went to `old` goes to `to` from now on.
void story_redirect(Ssa *ssa, BlockId from, BlockId old, BlockId to);
// Names the values of the chosen blocks.
void story_name_values(Ssa *ssa, const bool *is_chosen);
// `values` has the copy of each instruction of the block.
void story_clone_marks(Ssa *ssa, BlockId block, BlockId copy, const IrValue *values);
// Adds what still matters of another function's story, whose code has been imported in place of
// `call`; or with IR_NO_VALUE, as the whole of `ssa`.
void story_import(Ssa *ssa, const Ssa *other, const SsaImport *import, IrValue call);

// ---- For passes

// `kept` stands for `other` too, so it knows only the variables that they agree on.
void story_unite(Ssa *ssa, IrValue kept, IrValue other);
// An instruction keeps its line and scope, but knows no variables.
void story_forget_variables(Ssa *ssa, IrValue value);
// Has each meaning refer straight to a value that is in the function, as it must before a pass sets
// `is_altered` or forgets a loop. Without a story, this and the rest do nothing.
void story_refresh(Ssa *ssa);
// The loop's rounds are not going to be done as they stand, so its names mean nothing from its top
// on. With `alters`, its instructions will not give their true values either.
void story_forget_loop(Ssa *ssa, LoopId loop, bool alters);
// A write to `address` is dropped or made later, so a variable there is not shown.
void story_lose_write(Ssa *ssa, IrValue address);
