// The two analyses behind a trail: which virtual registers the machine's places hold, whether or
// not they are still needed, and what the names of the story mean.
#pragma once

#include "codegen/mir.h"
#include "ir/story.h"

// A place is a register, or from MOST_REGISTERS on one of the first words of the area for spills.
enum { MOST_SPILL_PLACES = 128, MOST_PLACES = MOST_REGISTERS + MOST_SPILL_PLACES, NO_PLACE = 0xff };

// ---- contents.c

typedef struct {
    const Mir *mir;
    uint32_t place_count;
    Virtual **at_exit; // of each block, by place
    Virtual **at_copy; // the same at the top of a copied block, once it has been entered
} Contents;

Contents contents_find(const Mir *mir);
// Fills in `held` for the top of a block.
void contents_enter(const Contents *contents, BlockId block, Virtual *held);
// Takes `held` past an instruction.
void contents_pass(const Contents *contents, const MirInstruction *instruction, Virtual *held);

// ---- names.c

enum { MOST_KNOWN_NAMES = 24 };

typedef struct {
    uint32_t name;
    Meaning meaning; // settled, and no name
} Definition;

// The oldest is forgotten first.
typedef struct {
    Definition items[MOST_KNOWN_NAMES];
    uint32_t count;
} Glossary;

typedef struct {
    const Definition *items;
    uint32_t count;
} DefinitionList;

// What is known at the top of each block, before its marks.
const DefinitionList *names_find(const Ssa *ssa);
void glossary_load(Glossary *glossary, DefinitionList list);
// Takes a glossary past a ring of marks.
void glossary_pass(Glossary *glossary, const Ssa *ssa, uint32_t ring);
// A meaning without its name.
Meaning glossary_explain(const Glossary *glossary, Meaning meaning);
