// What the passes that change branches share.
#pragma once

#include "opt/pass.h"

static inline uint32_t predecessor_count(const Ssa *ssa, BlockId block) {
    return ssa_block(ssa, block)->predecessors.count;
}

static inline uint32_t successor_count(const Ssa *ssa, BlockId block) {
    return ssa_block(ssa, block)->successors.count;
}

static inline Edge edge_out(const Ssa *ssa, BlockId block, uint32_t index) {
    return ssa_block(ssa, block)->successors.items[index];
}

static inline Edge edge_in(const Ssa *ssa, BlockId block, uint32_t index) {
    return ssa_block(ssa, block)->predecessors.items[index];
}

// False for a block that has been emptied.
static inline bool ends_in(const Ssa *ssa, BlockId block, IrOperation operation) {
    return ssa_terminator(ssa, block)->operation == operation;
}

static inline bool starts_with(const Ssa *ssa, BlockId block, IrOperation operation) {
    return ssa_at(ssa, ssa_block(ssa, block)->first)->operation == operation;
}

// As of the last analysis.
static inline bool is_loop_header(const Ssa *ssa, BlockId block) {
    LoopId loop = ssa_block(ssa, block)->loop;
    return loop != 0 && ssa->loops.items[loop].header == block;
}

static inline IrValue phi_input(const Ssa *ssa, IrValue phi, uint32_t index) {
    return ssa_resolve(ssa, ssa_inputs(ssa, phi)[index]);
}

// What a block's last instruction tests or returns.
static inline IrValue tested_value(const Ssa *ssa, BlockId block) {
    return ssa_resolve(ssa, ssa_terminator(ssa, block)->a);
}

static inline IrSwitch *switch_of(const Ssa *ssa, BlockId block) {
    return &ssa->function.switches.items[ssa_terminator(ssa, block)->b];
}

static inline IrCase *cases_of(const Ssa *ssa, const IrSwitch *choice) {
    return ssa->function.cases.items + choice->first_case;
}

// Whether two edges, given by their far ends, lead to one block and give its phis the same values.
bool branch_edges_agree(const Ssa *ssa, Edge a, Edge b);
// Gives the phis of a block the same inputs from predecessor number `index` as they have by
// `model`.
void branch_copy_inputs(Ssa *ssa, Edge model, uint32_t index);

// Whether the source says that an IR_IF nearly always goes one way.
static inline bool branch_is_predictable(const Ssa *ssa, BlockId block) {
    uint32_t chance = ssa_terminator(ssa, block)->b;
    return chance != CHANCE_UNKNOWN && MIN(chance, CHANCE_CERTAIN - chance) <= CHANCE_CERTAIN / 10;
}

// Whether a value is the address of something that certainly exists.
static inline bool branch_is_not_null(const Ssa *ssa, IrValue value) {
    const IrInstruction *address = ssa_at(ssa, value);
    return address->operation == IR_SLOT_ADDRESS ||
           (address->operation == IR_SYMBOL_ADDRESS &&
            ir_symbol_facts(ssa->symbols, address->a)->is_not_null);
}

enum { NO_SUCCESSOR = UINT32_MAX };
// The index of the successor that a block goes to if what it tests is `value`, or NO_SUCCESSOR if
// that value does not tell.
uint32_t branch_decide(const Ssa *ssa, BlockId block, IrValue value);
// Leaves a block only its successor number `index`, which may have been reached by its address.
void branch_settle(Ssa *ssa, BlockId block, uint32_t index);
// Once a switch's labels have changed: joins adjacent cases, and drops those that go where the
// default does and the successors that nothing names.
void branch_prune_switch(Ssa *ssa, BlockId block);
